//! Positions in text, as people and their programs write them.

use std::io::{BufReader, Read};

use super::columns::{Cell, Columns, missing, parse_cell, parse_label};
use super::layout::{
    Habits, Header, Splitter, delimiter, is_b_file, is_digits, is_object, is_size,
};
use super::records::{Record, Records, closes, opens, uncommented};
use super::{Item, Known, Place, Take};
use crate::model::{Error, Outcome, Result, is_tuple, parse_tuple, quote};

pub(super) const BINARY: &str = "binary data, or UTF-16 without a byte order mark";

/// The records, not counting blank ones and comments, from which the layout is settled; and the
/// most bytes that they may take.
const SAMPLE: usize = 200;
const SAMPLE_BYTES: usize = 1 << 24;

pub(super) fn read(
    stream: BufReader<impl Read>,
    known: Known<'_>,
    take: &mut Take<'_>,
) -> Result<()> {
    let mut records = Records::new(stream);
    let mut record = Record::default();
    let mut parser = Parser::new(known);
    let mut sample = Vec::new();
    let mut filled = 0;
    let mut bytes = 0;
    let mut has_data = false;
    // Whoever asks a question may be waiting for the answer before sending more.
    while filled < SAMPLE
        && bytes < SAMPLE_BYTES
        && (known.is_whole || !has_data || records.is_ready())
        && records.next(&mut record).map_err(|error| known.failed(error))?
    {
        if record.text.contains(&0) {
            return Err(known.unreadable(format!("it is {BINARY}; save it as UTF-8")));
        }
        let text = content(&record);
        has_data = has_data || record.fault.is_some() || parser.splitter.is_data(&text, known);
        filled += usize::from(!is_blank(&text));
        bytes += record.text.len() + size_of_val(&record);
        sample.push(record.clone());
    }

    let start = parser.settle(&sample, take)?;
    sample[start..].iter().try_for_each(|record| parser.give(record, take))?;
    while records.next(&mut record).map_err(|error| known.failed(error))? {
        parser.give(&record, take)?;
    }
    Ok(())
}

fn content(record: &Record) -> String {
    String::from_utf8_lossy(uncommented(&record.text)).into()
}

/// Whether a line holds nothing, or only a rule under a header.
fn is_blank(text: &str) -> bool {
    text.chars().all(|mark| mark.is_whitespace() || ",;|-=:\"".contains(mark))
}

type Parsed = Result<(Vec<u64>, Option<Outcome>), String>;

struct Parser<'a> {
    known: Known<'a>,
    splitter: Splitter,
    header: Option<Header>,
    habits: Habits,
    /// Room for a plain line's numbers, and for its rows.
    numbers: Vec<u64>,
    rows: Vec<u64>,
}

impl<'a> Parser<'a> {
    fn new(known: Known<'a>) -> Self {
        let (splitter, habits) = Default::default();
        Self { known, splitter, header: None, habits, numbers: Vec::new(), rows: Vec::new() }
    }

    /// Settles the header and the habits, and returns where in the sample the data start.
    fn settle(&mut self, sample: &[Record], take: &mut Take<'_>) -> Result<usize> {
        let known = self.known;
        let lines: Vec<_> = sample.iter().map(content).collect();
        let (header_line, start) =
            self.find_header(sample, &lines).map_err(|why| known.unreadable(why))?;
        for title in (0..start).filter(|&line| !is_blank(&lines[line]) && Some(line) != header_line)
        {
            let line = sample[title].line;
            let text = quote(lines[title].trim());
            take(Item::Note(format!("took line {line} for a heading: {text}")))?;
        }
        if let Some(note) = self.header.as_ref().and_then(|header| header.columns.note.clone()) {
            take(Item::Note(note))?;
        }

        let data = lines[start..].iter().filter(|line| !is_blank(line));
        let parsed: Vec<_> = data.flat_map(|line| self.parse(line)).flatten().collect();
        let positions: Vec<_> = parsed.iter().map(|(rows, _)| &rows[..]).collect();
        let has_names = self.header.as_ref().is_some_and(|header| !header.columns.is_guess);
        if known.is_whole && self.header.is_none() {
            let is_spaced = lines[start..].iter().all(|line| !line.contains([',', ';']));
            if known.game.is_chomp() && is_spaced && is_b_file(&positions) {
                return Err(Error::BFile(known.name.into()));
            }
            if known.rows != Some(1) && is_digits(&positions) {
                return Err(known.unreadable(
                    "it seems to have one digit to a row, as in 210; put commas between the rows, \
                     as in 2,1,0, and each position on its own line",
                ));
            }
        }
        self.habits = Habits::of(positions, has_names, known);
        self.habits.notes().try_for_each(|note| take(Item::Note(note.into())))?;
        Ok(start)
    }

    /// Returns the header's place in the sample, if there is one, and that of the first data.
    fn find_header(
        &mut self,
        sample: &[Record],
        lines: &[String],
    ) -> Result<(Option<usize>, usize), String> {
        let Self { known, splitter, .. } = self;
        let mut is_data =
            |line: usize| sample[line].fault.is_some() || splitter.is_data(&lines[line], *known);
        let data: Vec<_> = (0..lines.len()).filter(|&line| is_data(line)).collect();
        let rows_in = |line: usize| parse_tuple(&lines[line]).map_or(0, |rows| rows.len());
        let mut first = data.first().copied().unwrap_or(lines.len());
        if let Some(second) = data.get(1).filter(|_| known.is_whole) {
            let rest: Vec<_> = data[1..].iter().map(|&line| &lines[line][..]).collect();
            first = if is_size(&lines[first], &rest, known.game) { *second } else { first };
        }
        // `0,1` is pandas' header, unless what follows is shortest first or counts on from it.
        let numbers = |line: usize| parse_tuple(lines.get(line)?).ok();
        if numbers(first).is_some_and(|next| {
            matches!(next[..], [b, a] if b < a) || matches!(next[..], [1, a, _, ..] if a > 1)
        }) {
            first = (0..first).rfind(|&line| numbers(line) == Some(vec![0, 1])).unwrap_or(first);
        }

        // A title may hold numbers, so one that is no position does not end the search.
        let is_position = |line: &usize| rows_in(*line) > 1 && !lines[*line].contains('x');
        let end = data.iter().copied().find(is_position).unwrap_or(lines.len());
        let named = (0..end).find_map(|line| Some((line, splitter.named_header(&lines[line])?)));
        let (place, header) = match named {
            // Below such a header, every line is a position or an error.
            Some((line, header)) => {
                first = line + 1;
                (line, header)
            }
            None if data.is_empty() && lines.iter().all(|line| is_blank(line)) => {
                return Ok((None, first));
            }
            // With no data, what would have been titles is better reported.
            None if data.is_empty() && !known.is_whole => return Ok((None, 0)),
            None if data.is_empty() => {
                return Err("no positions were found; is it a list of numbers?".into());
            }
            None => match self.unnamed_header(&sample[..first], &lines[..=first]) {
                Some(found) => found,
                None => return Ok((None, first)),
            },
        };

        let mut header = header?;
        let below = lines[first..].iter().filter(|line| !is_blank(line));
        let widths: Vec<_> =
            below.map(|line| self.splitter.cells(line, header.delimiter)).collect();
        let is_one_short = widths.iter().all(|cells| cells.len() == header.names.len() + 1);
        let row_names: std::collections::HashSet<_> =
            widths.iter().map(|cells| cells.first()).collect();
        if is_one_short && row_names.len() == widths.len() && !widths.is_empty() {
            // R gives its row names no heading.
            header.names.insert(0, String::new());
            header = Header::new(header.delimiter, header.names)?;
        }
        let cells = |line: usize| {
            let cells: &Vec<String> = &widths[line];
            move |column| Cell::Text(cells.get(column).map_or("", String::as_str).into())
        };
        header.columns.settle_label(&header.names, (0..widths.len()).map(cells));
        self.header = Some(header);
        Ok((Some(place), first))
    }

    /// The line above the data, if it has as many cells; or NumPy's header, which is a comment.
    fn unnamed_header(
        &mut self,
        above: &[Record],
        lines: &[String],
    ) -> Option<(usize, Result<Header, String>)> {
        let delimiter = delimiter(&lines[above.len()]);
        let width = self.splitter.cells(&lines[above.len()], delimiter).len();
        for (line, record) in above.iter().enumerate().rev() {
            let comment =
                String::from_utf8_lossy(record.text.strip_prefix(b"#").unwrap_or_default());
            if let Some(Ok(header)) = self.splitter.named_header(&comment)
                && header.names.len() == width
            {
                return Some((line, Ok(header)));
            }
        }
        let line = (0..above.len()).rfind(|&line| !is_blank(&lines[line]))?;
        let names = self.splitter.cells(&lines[line], delimiter);
        let is_prose = delimiter == b' ' && names.iter().any(|name| name.eq_ignore_ascii_case("a"));
        let fits = names.len() == width && !is_prose && (width > 1 || names == ["position"]);
        // R and pandas give a column of row names no heading.
        let is_one_short = names.len() + 1 == width && width > 2;
        let header = Header::new(delimiter, names);
        let is_sure = header.as_ref().is_ok_and(|header| !header.columns.is_guess)
            || lines[line].contains('"');
        (fits || is_one_short && is_sure).then_some((line, header))
    }

    fn give(&mut self, record: &Record, take: &mut Take<'_>) -> Result<()> {
        let place = Place::Line(record.line);
        let habits = self.habits;
        let mut give = |parsed: Result<(&mut [u64], Option<Outcome>), String>| match parsed
            .and_then(|(rows, label)| Ok((habits.undo(rows)?, label)))
        {
            Ok((rows, label)) => take(Item::Position(place, rows, label)),
            Err(cause) => take(Item::Bad(place, cause)),
        };
        if let Some(fault) = &record.fault {
            return give(Err(fault.clone()));
        }
        if self.parse_plain(&record.text).is_some() {
            return give(Ok((&mut self.rows, None)));
        }
        let text = content(record);
        if is_blank(&text) {
            return Ok(());
        }
        for parsed in self.parse(&text) {
            match parsed {
                Ok((mut rows, label)) => give(Ok((&mut rows, label)))?,
                Err(_) if self.follow_header(&text) => (),
                Err(cause) => give(Err(cause))?,
            }
        }
        Ok(())
    }

    /// Whether a line is another header, as where files were joined. It then holds from here on.
    fn follow_header(&mut self, line: &str) -> bool {
        if let Some(header) = &self.header {
            let names = self.splitter.cells(line, header.delimiter);
            let filled = |name: &&String| !name.is_empty();
            if names.iter().filter(filled).eq(header.names.iter().filter(filled)) {
                return true;
            }
        }
        let Some(Ok(header)) = self.splitter.named_header(line) else { return false };
        self.header = Some(header);
        true
    }

    /// The quick way for the commonest line: short numbers between commas, and nothing else.
    fn parse_plain(&mut self, line: &[u8]) -> Option<()> {
        self.numbers.clear();
        for cell in line.split(|&mark| mark == b',') {
            let is_short = matches!(cell, [b'0'] | [b'1'..=b'9', ..]) && cell.len() < 19;
            let digit = |number: u64, mark: &u8| {
                mark.is_ascii_digit().then(|| 10 * number + u64::from(mark - b'0'))
            };
            self.numbers.push(is_short.then_some(cell)?.iter().try_fold(0, digit)?);
        }
        self.rows.clear();
        match &self.header {
            None => self.rows.extend(&self.numbers),
            Some(Header { names, columns, delimiter })
                if names.len() == self.numbers.len()
                    && *delimiter == b','
                    && columns.label.is_none() =>
            {
                self.rows.extend(columns.rows.iter().map(|&column| self.numbers[column]));
            }
            Some(_) => return None,
        }
        Some(())
    }

    /// The positions on a line: nearly always one.
    fn parse(&mut self, line: &str) -> Vec<Parsed> {
        let is_whole = self.known.is_whole;
        let by_columns = |columns: &Columns, cells: &[String]| {
            let cell = |column| Cell::Text(cells.get(column).map_or("", String::as_str).into());
            let mut rows = Vec::new();
            columns.position(cell, &mut rows)?;
            // A question's label is beside the point.
            Ok((rows, if is_whole { columns.outcome(cell)? } else { None }))
        };
        if is_object(line) {
            let parsed = parse_object(line);
            return vec![parsed.and_then(|(columns, cells)| by_columns(&columns, &cells))];
        }
        let too_many = |width| {
            format!(
                "there are more than the {width} fields of the header; if numbers have thousands \
                 separators, remove them"
            )
        };
        match &self.header {
            Some(header) if !header.is_plain() => {
                let has_ours = line.as_bytes().contains(&header.delimiter);
                let cells = self
                    .splitter
                    .cells(line, if has_ours { header.delimiter } else { delimiter(line) });
                if cells.len() > header.names.len() {
                    return vec![Err(too_many(header.names.len()))];
                }
                vec![by_columns(&header.columns, &cells)]
            }
            header => {
                // A rectangle or a sum has no columns to count.
                let has_columns =
                    |_: &_| !line.replace("e+", "").contains(['x', 'X', '×', '^', '+']);
                let width = header.as_ref().filter(has_columns).map(|header| header.names.len());
                let to_width = |(rows, label): (Vec<u64>, _)| match width {
                    Some(width) if rows.len() < width && is_whole => Err(missing(rows.len())),
                    Some(width)
                        if rows.iter().skip(width).any(|&length| length > 0 || is_whole) =>
                    {
                        Err(too_many(width))
                    }
                    _ => Ok((rows, label)),
                };
                let parse = |text| parse_free(text, &mut self.splitter).and_then(to_width);
                bracketed(line).into_iter().map(parse).collect()
            }
        }
    }
}

/// The parts of a line such as `(1, 0), (2, 1),`; or else the line.
fn bracketed(line: &str) -> Vec<&str> {
    let is_bracket = |is: fn(u8) -> bool| move |mark: char| u8::try_from(mark).is_ok_and(is);
    let parts: Vec<_> = line
        .split_inclusive(is_bracket(closes))
        .map(|part| part.trim_matches([' ', '\t', ',', ';']))
        .filter(|part| !part.is_empty())
        .collect();
    let all_bracketed = parts.iter().all(|part| part.starts_with(is_bracket(opens)));
    if all_bracketed && !line.contains('^') { parts } else { vec![line] }
}

/// A position in any notation, perhaps with a label before or after it.
fn parse_free(line: &str, splitter: &mut Splitter) -> Parsed {
    // The number of an item in a list, as in `12. 5 3 1`.
    let numbered = line.trim_start().split_once(['.', ')', ':']).filter(|(number, rest)| {
        number.parse::<u64>().is_ok()
            && rest.starts_with(' ')
            && !rest.contains('.')
            && is_tuple(rest)
    });
    let line = numbered.map_or(line, |(_, rest)| rest);
    // What `query` says after the outcome.
    let answer = [" P ", " N "].iter().filter_map(|outcome| line.find(outcome)).min();
    let line = answer.map_or(line, |at| &line[..at + 2]);
    let is_joint = |mark: char| mark.is_whitespace() || ",;:|>=".contains(mark);
    let line = line.trim_end_matches(is_joint);
    let last = line.rsplit_once(is_joint).and_then(|(rest, word)| {
        Some((rest.trim_end_matches(|mark| is_joint(mark) || mark == '-'), parse_label(word)?))
    });
    let first = line.trim_start().split_once(is_joint);
    let first = first.and_then(|(word, rest)| Some((rest, parse_label(word)?)));
    let (text, label) = last.or(first).map_or((line, None), |(text, label)| (text, Some(label)));

    let delimiter = delimiter(text);
    let has_decimal_commas = delimiter != b',' && delimiter != b' ' && text.contains(',');
    let rows = if delimiter == b'|' || has_decimal_commas {
        let cells = splitter.cells(text.trim_start_matches([' ', '|']), delimiter);
        cells.iter().map(|cell| parse_cell(cell)).collect::<Result<_, _>>()?
    } else if delimiter == b'\t' && text.contains("\t\t") {
        return Err(format!("a number is missing in {}", quote(text)));
    } else {
        parse_tuple(text).map_err(|error| error.to_string())?
    };
    Ok((rows, label))
}

/// A JSON object, as the names of columns and one line of cells.
fn parse_object(line: &str) -> Result<(Columns, Vec<String>), String> {
    let object: serde_json::Map<_, _> = serde_json::from_str(line.trim_end_matches([' ', ',']))
        .map_err(|error| format!("its JSON is not understood: {error}"))?;
    let names: Vec<_> = object.keys().cloned().collect();
    let mut columns = Columns::of(&names)?;
    let is_nested = |value: &serde_json::Value| value.is_object() || value[0].is_array();
    let values: Vec<_> = object.values().collect();
    if columns.is_guess || columns.rows.iter().any(|&column| is_nested(values[column])) {
        return Err("a JSON object must be one position, under the key \"position\" or the keys \
                    a, b, c, ...; write a list of those, or a list of lists"
            .into());
    }
    let cells: Vec<_> = values.iter().map(ToString::to_string).collect();
    columns.settle_label(
        &names,
        [|column: usize| Cell::Text(cells[column].as_str().into())].into_iter(),
    );
    Ok((columns, cells))
}
