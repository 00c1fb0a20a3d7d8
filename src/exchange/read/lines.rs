//! Lines of text, whatever saved them, and never of unbounded length.

use std::io::{self, BufRead, BufReader, Read};

use encoding_rs_io::{DecodeReaderBytes, DecodeReaderBytesBuilder};

/// The longest line that is read.
pub(crate) const LONGEST_LINE: usize = 1 << 16;

/// How much of a longer line is passed over in search of the next one.
const LONGEST_SKIP: usize = 1 << 26;

/// Reads UTF-8, or UTF-16 with a byte order mark, with LF, CRLF or CR line ends.
pub(crate) struct Lines<R> {
    reader: BufReader<DecodeReaderBytes<R, Vec<u8>>>,
    line: Vec<u8>,
    after_cr: bool,
    gave_up: bool,
    /// Of the last line read, from 1.
    pub number: u64,
}

/// A line past [`LONGEST_LINE`].
#[derive(Debug, thiserror::Error)]
#[error("the line is longer than the limit of 65,536 bytes{}", if *.0 { "; nothing after it was read" } else { "" })]
pub(crate) struct TooLong(bool);

impl<R: Read> Lines<R> {
    pub fn new(reader: R) -> Self {
        let decoder =
            DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(reader);
        let reader = BufReader::with_capacity(1 << 16, decoder);
        Self { reader, line: Vec::new(), after_cr: false, gave_up: false, number: 0 }
    }

    pub fn next(&mut self) -> io::Result<Option<Result<&[u8], TooLong>>> {
        self.line.clear();
        let (mut length, mut ended) = (0, false);
        while !ended && !self.gave_up {
            let buffer = self.reader.fill_buf()?;
            if buffer.is_empty() {
                break;
            }
            let start = usize::from(std::mem::take(&mut self.after_cr) && buffer[0] == b'\n');
            let end = memchr::memchr2(b'\n', b'\r', &buffer[start..]).map(|end| start + end);
            let text = &buffer[start..end.unwrap_or(buffer.len())];
            length += text.len();
            if length <= LONGEST_LINE {
                self.line.extend_from_slice(text);
            }
            (ended, self.gave_up) = (end.is_some(), length > LONGEST_SKIP);
            self.after_cr = end.is_some_and(|end| buffer[end] == b'\r');
            let read = end.map_or(buffer.len(), |end| end + 1);
            self.reader.consume(read);
        }
        if length == 0 && !ended {
            return Ok(None);
        }
        self.number += 1;
        // Files joined end to end have a byte order mark at each joint.
        let line = self.line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&self.line);
        Ok(Some(if length > LONGEST_LINE { Err(TooLong(self.gave_up)) } else { Ok(line) }))
    }
}

/// A line without its `#` comment. The end-of-file mark of DOS programs and the fence round a block
/// copied from Markdown count as comments; a spreadsheet's `#N/A` or `#REF!` does not.
pub(crate) fn uncommented(line: &[u8]) -> &[u8] {
    let is_failed_cell = |rest: &[u8]| {
        let name = rest
            .iter()
            .take_while(|mark| mark.is_ascii_uppercase() || b"/0".contains(mark))
            .count();
        rest.starts_with(b"N/A") || name >= 3 && matches!(rest.get(name), Some(b'!' | b'?'))
    };
    let starts_comment = |&at: &usize| match line[at] {
        b'#' => !is_failed_cell(&line[at + 1..]),
        b'`' => line.starts_with(b"```"),
        _ => true,
    };
    &line[..memchr::memchr3_iter(b'#', b'`', 0x1a, line).find(starts_comment).unwrap_or(line.len())]
}
