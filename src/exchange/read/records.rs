//! Text cut into records of bounded length: its lines; the rows of a table, whose quoted cells may
//! span lines; or the elements of a bracketed list as JSON and Python write one.

use std::collections::VecDeque;
use std::io::{self, BufRead, BufReader, Read};

use serde::Deserialize;
use serde::de::IgnoredAny;

use super::cells::Splitter;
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
    /// The lines after the first that its quotes take in.
    pub more_lines: u64,
    /// Why it is not to be read.
    pub fault: Option<String>,
}

impl Record {
    /// The text without its comment.
    pub fn content(&self) -> String {
        let text = if is_object(&self.text) { &self.text } else { uncommented(&self.text) };
        String::from_utf8_lossy(text).into()
    }
}

/// Whether some text starts as a JSON object does.
pub(super) fn is_object(text: &[u8]) -> bool {
    let rest = text.trim_ascii_start().strip_prefix(b"{");
    rest.is_some_and(|rest| rest.trim_ascii_start().starts_with(b"\"") && rest.contains(&b':'))
}

/// Reads lines that end in LF, CRLF or CR.
pub(super) struct Records<R> {
    reader: BufReader<R>,
    line: u64,
    after_cr: bool,
    gave_up: bool,
    /// The brackets that are open round the next element.
    depth: usize,
    /// Records that are to be read again.
    pub unread: VecDeque<Record>,
    /// The delimiter of the table that is being read, in which no list starts.
    pub table: Option<u8>,
    splitter: Splitter,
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
        let (unread, table, splitter) = Default::default();
        Self { reader, line: 1, after_cr: false, gave_up: false, depth: 0, unread, table, splitter }
    }

    /// Whether another line has arrived, so that reading it will not wait.
    pub fn is_ready(&self) -> bool {
        self.reader.buffer().trim_ascii_start().iter().any(|mark| b"\r\n".contains(mark))
    }

    /// As [`Records::next`], but a table's row takes in all the lines that its quotes span.
    pub fn next_row(&mut self, row: &mut Record) -> io::Result<bool> {
        let is_there = self.next(row)?;
        self.finish_row(row).map(|()| is_there)
    }

    /// Adds to a table's row the lines that its quotes span.
    pub fn finish_row(&mut self, row: &mut Record) -> io::Result<()> {
        // A comment's quotes need not close.
        let Some(delimiter) = self.table.filter(|_| !row.text.starts_with(b"# ")) else {
            return Ok(());
        };
        let mut is_inside = self.splitter.ends_inside(&row.text, delimiter, false);
        let mut more = Record::default();
        while is_inside && row.fault.is_none() {
            if !self.next(&mut more)? || row.text.len() > LONGEST {
                row.fault =
                    Some("a quote opens here, and is not closed within 65,536 bytes".into());
            }
            is_inside = self.splitter.ends_inside(&more.text, delimiter, true);
            row.text.extend(b" ".iter().chain(&more.text));
            row.fault = row.fault.take().or(more.fault.take());
            row.more_lines += 1;
        }
        Ok(())
    }

    /// Fills `record`, and says whether there was one.
    pub fn next(&mut self, record: &mut Record) -> io::Result<bool> {
        if let Some(unread) = self.unread.pop_front() {
            *record = unread;
            return Ok(true);
        }
        record.text.clear();
        record.fault = None;
        record.more_lines = 0;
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
        let list = if self.depth > 0 {
            Some(0)
        } else {
            start_of_list(buffer).filter(|_| self.table.is_none())
        };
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
    /// instead, the record is blank. A fault takes the rest of its list with it.
    fn element(&mut self, Record { line, text, fault, .. }: &mut Record) -> io::Result<usize> {
        let mut length = 0;
        while let Some(&mark) = self.reader.fill_buf()?.first().filter(|_| length <= LONGEST_SKIP) {
            if mark == b'"' && text.trim_ascii() == b"{" && fault.is_none() {
                self.depth -= 1;
                match self.object(text) {
                    Ok(()) => return Ok(text.len()),
                    Err(error) if error.is_io() => return Err(error.into()),
                    Err(error) => *fault = Some(format!("its JSON is not understood: {error}")),
                }
                self.depth += 1;
                continue;
            }
            let in_element = text.first().copied().is_some_and(opens);
            if fault.is_none() && (opens(mark) || closes(mark) && !in_element) {
                let between = String::from_utf8_lossy(&text[usize::from(in_element)..]);
                let stray = between.trim_matches([' ', ',']);
                if !stray.is_empty() && !stray.starts_with("dtype=") {
                    *fault = Some(format!("{} is not understood in a list", quote(stray)));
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
            length += 1;
            if length <= LONGEST && (in_element || !closes(mark)) {
                text.push(if b"#\t\r\n".contains(&mark) { b' ' } else { mark });
            }
            self.depth = self.depth + usize::from(opens(mark)) - usize::from(closes(mark));
            if closes(mark) && (fault.is_none() || self.depth == 0) {
                return Ok(if fault.is_none() { length } else { 0 });
            }
        }
        // Unless there has been a fault, the next call says that the list is cut short.
        self.depth *= usize::from(fault.is_none());
        text.clear();
        Ok(length)
    }

    /// Adds the rest of a JSON object to its first brace. Only JSON's parser can say where it ends.
    fn object(&mut self, text: &mut Vec<u8>) -> serde_json::Result<()> {
        struct Copying<'a, R>(R, &'a mut Vec<u8>);
        impl<R: Read> Read for Copying<'_, R> {
            fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
                self.0.read(buffer).inspect(|&length| self.1.extend(&buffer[..length]))
            }
        }
        let rest = Copying((&mut self.reader).take(LONGEST as u64), text);
        let parsed =
            IgnoredAny::deserialize(&mut serde_json::Deserializer::from_reader(b"{".chain(rest)));
        self.line += memchr::memchr_iter(b'\n', text).count() as u64;
        parsed.map(drop)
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
