//! A record cut into cells, as CSV has it.

use csv_core::ReadRecordResult;

use super::columns::bare;
use super::records::{closes, opens};

/// What separates the cells of a line. A space stands for any run of white space.
pub(super) fn delimiter(line: &str) -> u8 {
    let unquoted: String = line.split('"').step_by(2).collect();
    // A tab after another separator only pads.
    let unquoted = unquoted.trim().replace(",\t", ",");
    b";\t|,".iter().copied().find(|mark| unquoted.as_bytes().contains(mark)).unwrap_or(b' ')
}

/// Whether a line holds nothing, or only a rule under a header.
pub(super) fn is_blank(text: &str) -> bool {
    text.chars().all(|mark| mark.is_whitespace() || ",;|-=:\"".contains(mark))
}

/// Splits lines into cells.
#[derive(Default)]
pub(super) struct Splitter {
    /// A CSV reader and its delimiter. It is kept, since making one takes far longer than a line.
    csv: Option<(u8, csv_core::Reader)>,
}

impl Splitter {
    fn csv(&mut self, delimiter: u8) -> &mut csv_core::Reader {
        self.csv.take_if(|(built_for, _)| *built_for != delimiter);
        let build = || (delimiter, csv_core::ReaderBuilder::new().delimiter(delimiter).build());
        let (_, csv) = self.csv.get_or_insert_with(build);
        csv.reset();
        csv
    }

    /// Whether a line ends inside quotes, so that its row goes on in the next. `is_inside` says the
    /// same of the line before.
    pub fn ends_inside(&mut self, line: &[u8], delimiter: u8, is_inside: bool) -> bool {
        if !line.contains(&b'"') {
            return is_inside;
        }
        let line = [&b"\""[..is_inside.into()], line, b"\n"].concat();
        let (mut text, mut ends) = (vec![0; line.len()], vec![0; line.len() + 1]);
        self.csv(delimiter).read_record(&line, &mut text, &mut ends).0 != ReadRecordResult::Record
    }

    /// The bare cells of a line, without brackets round it or empty cells at its end.
    pub fn cells(&mut self, line: &str, delimiter: u8) -> Vec<String> {
        let line = match line.trim_end_matches([',', ' ']).trim_start().as_bytes() {
            [first, inner @ .., last] if opens(*first) && closes(*last) => inner,
            _ => line.as_bytes(),
        };
        let mut line = line.to_vec();
        if delimiter == b' ' {
            let words = line.split(u8::is_ascii_whitespace).filter(|word| !word.is_empty());
            line = words.collect::<Vec<_>>().join(&b' ');
        }
        let csv = self.csv(delimiter);
        let mut text = vec![0; line.len() + 1];
        let mut ends = vec![0; line.len() + 2];
        let (_, _, written, mut count) = csv.read_record(&line, &mut text, &mut ends);
        count += csv.read_record(&[], &mut text[written..], &mut ends[count..]).3;

        let mut start = 0;
        let mut cell = |&end: &usize| {
            let bytes = &text[std::mem::replace(&mut start, end)..end];
            bare(&String::from_utf8_lossy(bytes)).to_owned()
        };
        let mut cells: Vec<_> = ends[..count].iter().map(&mut cell).collect();
        while cells.pop_if(|cell| cell.is_empty()).is_some() {}
        cells
    }
}
