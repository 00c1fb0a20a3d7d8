//! Text cut into records of bounded length: its lines, or the elements of a bracketed list as JSON
//! and Python write one, which may be all on one line or each on several.

use std::io::{self, BufRead, BufReader, Read};

use crate::model::quote;

/// The longest record that is read.
const LONGEST: usize = 1 << 16;

/// How much of a longer one is passed over in search of the next.
const LONGEST_SKIP: usize = 1 << 26;

#[derive(Clone, Default)]
pub(super) struct Record {
    /// Where it starts, from 1.
    pub line: u64,
    pub text: Vec<u8>,
    /// Why it is not to be read.
    pub fault: Option<String>,
}

/// Reads lines that end in LF, CRLF or CR.
pub(super) struct Records<R> {
    reader: BufReader<R>,
    line: u64,
    after_cr: bool,
    gave_up: bool,
    /// The brackets that are open round the next element.
    depth: usize,
}

pub(super) fn opens(mark: u8) -> bool {
    matches!(mark, b'(' | b'[' | b'{')
}

pub(super) fn closes(mark: u8) -> bool {
    matches!(mark, b')' | b']' | b'}')
}

/// Where the first bracket of a list is, if one starts here, as in `P = [(1, 0), ...` or `[` alone.
fn start_of_list(text: &[u8]) -> Option<usize> {
    let is_name = |mark: &&u8| mark.is_ascii_alphabetic() || b" \t_.=".contains(mark);
    let bracket = text.iter().take_while(is_name).count();
    let (&first, rest) = text[bracket..].split_first()?;
    if !opens(first) {
        return None;
    }
    let &next = rest.iter().find(|mark| !b" \t".contains(mark))?;
    (opens(next) || b"\r\n".contains(&next)).then_some(bracket)
}

impl<R: Read> Records<R> {
    pub fn new(reader: BufReader<R>) -> Self {
        Self { reader, line: 1, after_cr: false, gave_up: false, depth: 0 }
    }

    /// Whether another line has arrived, so that reading it will not wait.
    pub fn is_ready(&self) -> bool {
        self.reader.buffer().trim_ascii_start().iter().any(|mark| b"\r\n".contains(mark))
    }

    /// Fills `record`, and says whether there was one.
    pub fn next(&mut self, record: &mut Record) -> io::Result<bool> {
        record.text.clear();
        record.fault = None;
        if self.after_cr && self.reader.fill_buf()?.starts_with(b"\n") {
            self.reader.consume(1);
        }
        self.after_cr = false;
        // Files joined end to end have a byte order mark at each joint.
        if self.reader.fill_buf()?.starts_with("\u{feff}".as_bytes()) {
            self.reader.consume(3);
        }
        let buffer = self.reader.fill_buf()?;
        if buffer.is_empty() || self.gave_up {
            let is_cut = std::mem::take(&mut self.depth) > 0;
            record.line = self.line;
            record.fault = is_cut.then(|| "the list is cut short".into());
            return Ok(is_cut);
        }
        record.line = self.line;
        let list = if self.depth > 0 { Some(0) } else { start_of_list(buffer) };
        let length = match list {
            Some(start) => {
                self.reader.consume(start);
                self.element(record)?
            }
            None => self.line(&mut record.text)?,
        };
        self.gave_up = length > LONGEST_SKIP;
        if length > LONGEST {
            let rest = if self.gave_up { "; nothing after it was read" } else { "" };
            record.fault = Some(format!("the line is longer than the limit of 65,536 bytes{rest}"));
        }
        Ok(true)
    }

    /// Returns the length of the line, of which only so much is kept.
    fn line(&mut self, text: &mut Vec<u8>) -> io::Result<usize> {
        let mut length = 0;
        while length <= LONGEST_SKIP {
            let buffer = self.reader.fill_buf()?;
            let end = memchr::memchr2(b'\n', b'\r', buffer);
            let part = end.unwrap_or(buffer.len());
            length += part;
            if length <= LONGEST {
                text.extend_from_slice(&buffer[..part]);
            }
            self.after_cr = end.is_some_and(|end| buffer[end] == b'\r');
            self.reader.consume(part + usize::from(end.is_some()));
            if end.is_some() || part == 0 {
                break;
            }
        }
        self.line += 1;
        Ok(length)
    }

    /// Reads the next innermost pair of brackets, or the next JSON object. Where the list ends
    /// instead, the record is blank.
    fn element(&mut self, Record { line, text, fault }: &mut Record) -> io::Result<usize> {
        let mut object_depth = None;
        let mut length = 0;
        while let Some(&mark) = self.reader.fill_buf()?.first().filter(|_| length <= LONGEST_SKIP) {
            let in_element = text.first().copied().is_some_and(opens);
            if object_depth.is_none() && (opens(mark) || closes(mark) && !in_element) {
                let between = String::from_utf8_lossy(&text[usize::from(in_element)..]);
                let stray = between.trim_matches([' ', ',']);
                if !stray.is_empty() && !stray.starts_with("dtype=") {
                    *fault = Some(format!("{} is not understood in a list", quote(stray)));
                    return Ok(length);
                }
                text.clear();
                *line = self.line;
            }
            if b"#\r\n".contains(&mark) {
                self.line(&mut Vec::new())?;
                if std::mem::take(&mut self.after_cr) && self.reader.fill_buf()?.starts_with(b"\n")
                {
                    self.reader.consume(1);
                }
            } else {
                self.reader.consume(1);
            }
            if mark == b'"' && text.trim_ascii() == b"{" {
                object_depth = Some(self.depth);
            }
            length += 1;
            if length <= LONGEST && (in_element || !closes(mark)) {
                text.push(if b"#\t\r\n".contains(&mark) { b' ' } else { mark });
            }
            if opens(mark) {
                self.depth += 1;
            } else if closes(mark) {
                self.depth -= 1;
                if object_depth.is_none_or(|depth| self.depth < depth) {
                    return Ok(length);
                }
            }
        }
        // The next call says that the list is cut short.
        text.clear();
        Ok(length)
    }
}

/// A line without its `#` comment. The end-of-file mark of DOS programs and the fence round a block
/// copied from Markdown count as comments; a spreadsheet's `#N/A` or `#REF!` does not.
pub(super) fn uncommented(line: &[u8]) -> &[u8] {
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
