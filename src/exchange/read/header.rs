//! Which lines at the top of a text are titles, which is the header, and where the data start.

use super::Known;
use super::cells::{Splitter, delimiter, is_blank};
use super::columns::{Columns, names_rows, parse_cell, parse_label};
use super::habits::{is_p, rises};
use super::records::{Record, is_object};
use crate::model::{Game, Ruleset, is_tuple, parse_tuple};

/// A header, and what it says.
pub(super) struct Header {
    pub delimiter: u8,
    pub names: Vec<String>,
    pub columns: Columns,
}

impl Header {
    pub fn new(delimiter: u8, names: Vec<String>) -> Result<Self, String> {
        Ok(Self { delimiter, columns: Columns::of(&names)?, names })
    }

    /// Whether the columns are just the rows, in order, so that any notation may follow.
    pub fn is_plain(&self) -> bool {
        !self.columns.has_whole_positions
            && self.columns.rows.iter().copied().eq(0..self.names.len())
    }
}

fn counts_up(cells: &[impl AsRef<str>]) -> bool {
    cells.iter().zip(0..).all(|(cell, n)| parse_cell(cell.as_ref()) == Ok(n))
}

/// How a text starts. Places are those in its sample.
pub(super) struct Top {
    pub header: Option<Header>,
    pub header_place: Option<usize>,
    pub first_data: usize,
    pub note: Option<String>,
}

impl Splitter {
    /// Settles the top of a text, from a sample of its records.
    pub fn top(&mut self, sample: &[Record], known: Known<'_>) -> Result<Top, String> {
        let lines: Vec<_> = sample.iter().map(Record::content).collect();
        let mut top = Top { header: None, header_place: None, first_data: 0, note: None };
        let Some(filled) = lines.iter().find(|line| !is_blank(line)).or(lines.first()) else {
            return Ok(top);
        };
        if !known.columns.is_empty() {
            top.header = Some(Header::new(delimiter(filled), known.columns.into())?);
            return Ok(top);
        }
        if self.is_grid(&lines, known.game) {
            return Err("it is a grid, with a cell for each position; write a line for each \
                        position instead, under a header such as a,b,outcome or a,b,grundy"
                .into());
        }
        let mut is_data =
            |line: usize| sample[line].fault.is_some() || self.is_data(&lines[line], known);
        let data: Vec<_> = (0..lines.len()).filter(|&line| is_data(line)).collect();
        let mut first = data.first().copied().unwrap_or(lines.len());
        if let Some(second) = data.get(1).filter(|_| known.is_whole) {
            let rest: Vec<_> = data[1..].iter().map(|&line| &lines[line][..]).collect();
            first = if is_size(&lines[first], &rest, known.game) { *second } else { first };
        }

        // A title may hold numbers, so one that is no position does not end the search.
        let rows_in = |line: usize| parse_tuple(&lines[line]).map_or(0, |rows| rows.len());
        let is_position = |line: &usize| rows_in(*line) > 1 && !lines[*line].contains('x');
        let end = data.iter().copied().find(is_position).unwrap_or(lines.len());
        let mut found = (0..end).find_map(|line| Some((line, self.header_in(&sample[line])?)));
        if found.is_none() {
            let counts = |line: &usize| {
                parse_tuple(&lines[*line])
                    .is_ok_and(|x| x.len() > 1 && x.into_iter().eq(0..rows_in(*line) as u64))
            };
            if let Some(line) = (0..first).find(counts) {
                let (number, text) = (sample[line].line, lines[line].trim());
                let is_header = is_numbering(&lines[line..], known).ok_or(format!(
                    "line {number}, {text}, could be a position or the numbers of the columns; \
                     name them a, b, c, ... there, or with --columns if it is a position"
                ))?;
                let what = [
                    "a position; if it is a header, name the columns a, b, ...",
                    "a header, not for a position",
                ];
                top.note = Some(format!(
                    "took line {number}, {text}, for {}",
                    what[usize::from(is_header)]
                ));
                let names = self.cells(text, delimiter(text));
                found = is_header.then(|| (line, Header::new(delimiter(text), names)));
                first = line;
            } else if data.is_empty() {
                // With no data, what would have been titles is better reported.
                let is_empty = lines.iter().all(|line| is_blank(line));
                let why = "no positions were found; is it a list of numbers?";
                return if is_empty || !known.is_whole { Ok(top) } else { Err(why.into()) };
            } else {
                found = self.unnamed_header(&sample[..first], &lines[..=first]);
            }
        }
        // Below a header, every line is a position or an error.
        top.header_place = found.as_ref().map(|&(line, _)| line);
        top.first_data = top.header_place.map_or(first, |line| line + 1);
        top.header = found.map(|(_, header)| header).transpose()?;
        Ok(top)
    }

    /// The header that a record is beyond doubt. A `#` in it is part of a name, if that names more.
    pub fn header_in(&mut self, record: &Record) -> Option<Result<Header, String>> {
        let uncommented = self.named_header(&record.content());
        let size = |header: &Header| (header.columns.rows.len(), header.names.len());
        let whole = self.named_header(&String::from_utf8_lossy(&record.text));
        match (uncommented, whole.filter(|_| !record.text.starts_with(b"# "))) {
            (Some(Ok(short)), Some(Ok(whole))) if size(&whole) <= size(&short) => Some(Ok(short)),
            (_, Some(Ok(whole))) => Some(Ok(whole)),
            (uncommented, _) => uncommented,
        }
    }

    fn named_header(&mut self, line: &str) -> Option<Result<Header, String>> {
        let delimiter = delimiter(line);
        let names = self.cells(line, delimiter);
        let is_report = names.len() > 2 && names[..2] == ["a", "count"];
        // pandas leaves its index unnamed, and numbers the columns that have no names.
        let is_pandas = names.len() > 2 && names[0].is_empty() && counts_up(&names[1..]);
        let is_sure = names_rows(&names) || is_report || is_pandas;
        let is_table = delimiter != b' ' && names.iter().all(|name| parse_cell(name).is_err());
        let header = (is_sure || is_table).then(|| Header::new(delimiter, names));
        let header = header.filter(|_| !is_object(line.as_bytes()));
        // A lone name that ends in a number is more likely a title.
        let is_named = |Header { names, columns, .. }: &Header| {
            let is_lone = |name: &str| name.ends_with(|mark: char| mark.is_ascii_digit());
            !columns.is_guess && (columns.rows.len() > 1 || !is_lone(&names[columns.rows[0]]))
        };
        header.filter(|header| is_sure || header.as_ref().is_ok_and(is_named))
    }

    /// The line above the data, if it has as many cells; or NumPy's header, which is a comment.
    fn unnamed_header(
        &mut self,
        above: &[Record],
        lines: &[String],
    ) -> Option<(usize, Result<Header, String>)> {
        let delimiter = delimiter(&lines[above.len()]);
        let width = self.cells(&lines[above.len()], delimiter).len();
        for (line, record) in above.iter().enumerate().rev() {
            let comment =
                String::from_utf8_lossy(record.text.strip_prefix(b"#").unwrap_or_default());
            if let Some(Ok(header)) = self.named_header(&comment)
                && header.names.len() == width
            {
                return Some((line, Ok(header)));
            }
        }
        let line = (0..above.len()).rfind(|&line| !is_blank(&lines[line]))?;
        let names = self.cells(&lines[line], delimiter);
        let is_prose = delimiter == b' ' && names.iter().any(|name| name.eq_ignore_ascii_case("a"));
        let fits = names.len() == width && !is_prose && width > 1 || names == ["position"];
        // R and pandas give a column of row names no heading.
        let is_one_short = names.len() + 1 == width && width > 2;
        let header = Header::new(delimiter, names);
        let is_sure = header.as_ref().is_ok_and(|header| !header.columns.is_guess)
            || lines[line].contains('"');
        (fits || is_one_short && is_sure).then_some((line, header))
    }

    /// Whether some lines are a value or a label for each pair of lengths, with or without axes.
    fn is_grid(&mut self, lines: &[String], game: &Ruleset) -> bool {
        let filled = lines.iter().filter(|line| !is_blank(line));
        let mut all: Vec<_> = filled.map(|line| self.cells(line, delimiter(line))).collect();
        if all.iter().any(|cells| names_rows(cells)) {
            return false;
        }
        let labels =
            |cells: &&Vec<String>| cells.iter().filter_map(|cell| parse_label(cell)).count() >= 3;
        if all.iter().filter(labels).count() >= 3 {
            return true;
        }
        let is_axis = |cells: &Vec<String>| cells.len() > 3 && counts_up(&cells[1..]);
        let has_axes = all.len() > 3
            && (is_axis(&all[0]) || counts_up(&all[0]) && all[0].len() + 1 == all[1].len())
            && counts_up(&Vec::from_iter(
                all[1..].iter().map(|cells| cells.first().map_or("", |x| x)),
            ));
        if has_axes {
            all = all[1..].iter().map(|cells| cells[1..].to_vec()).collect();
        }
        let numbers =
            |cells: &Vec<String>| cells.iter().map(|cell| parse_cell(cell).ok()).collect();
        let Some(body) = all.iter().map(numbers).collect::<Option<Vec<Vec<_>>>>() else {
            return false;
        };
        let side = body.iter().map(Vec::len).min().unwrap_or(0).min(body.len());
        let is_symmetric = (0..side).all(|x| (0..x).all(|y| body[x][y] == body[y][x]));
        let no_positions = side > 2 && game.check_rows(body[0].len()).is_err();
        side > 2 && (no_positions && has_axes || is_symmetric && (no_positions || side > 5))
    }

    /// Whether a line above the data is meant for a position, right or wrong, and is no title.
    pub fn is_data(&mut self, line: &str, known: Known<'_>) -> bool {
        let delimiter = delimiter(line);
        let cells = self.cells(line, delimiter);
        let filled: Vec<_> = cells.iter().filter(|cell| !cell.is_empty()).collect();
        // pandas names unnamed columns 0, 1, 2, ..., which as piles could also be a question.
        let could_be_asked = !known.is_whole && !known.game.is_chomp();
        if filled.len() >= 2 && counts_up(&filled) && (!could_be_asked || cells[0].is_empty()) {
            return false;
        }
        let is_number = |cell: &str| {
            let is_lost =
                ["nan", "inf", "infinity", "na", "n/a", "null"].contains(&&*cell.to_lowercase());
            is_lost || cell.starts_with(|mark: char| mark.is_ascii_digit())
        };
        let is_word = |cell: &str| cell.starts_with(char::is_alphabetic) && cell.len() > 2;
        let mut unlabelled = filled.iter().filter(|cell| parse_label(cell).is_none());
        let Some(first) = unlabelled.next() else { return false };
        let first = first.trim_start_matches(['(', '[', '{', '-', '+', ' ']);
        let is_date = first.matches(['-', '/', '.']).count() > 1 && !is_tuple(first);
        let is_prose = delimiter == b' ' && unlabelled.any(|cell| is_word(cell));
        let numbers = filled.iter().filter(|cell| parse_cell(cell).is_ok()).count();
        let are_ordinals = filled
            .iter()
            .all(|cell| ["st", "nd", "rd", "th"].iter().any(|end| cell.ends_with(end)));
        is_object(line.as_bytes())
            || is_number(first) && !are_ordinals && !is_date && !is_prose
            || 2 * numbers > filled.len() && (delimiter != b' ' || !is_word(first) && !is_prose)
    }
}

/// Whether a first line such as `0,1` is the numbers that pandas gives its columns, and not a position
/// written shortest first. It is `None` if the game and the lines below leave that in doubt.
fn is_numbering(lines: &[String], known: Known<'_>) -> Option<bool> {
    let mut all = lines.iter().filter_map(|line| parse_tuple(line).ok());
    let (first, rest) = (all.next()?, all.collect::<Vec<_>>());
    let mirrored: Vec<_> = first.iter().rev().copied().collect();
    let is_p = is_p(known.game, &mirrored) == Some(true);
    let is_quoted = |line: &String| line.contains('"');
    if rest.contains(&first)
        || is_quoted(&lines[0]) && !lines[1..].iter().any(is_quoted)
        || rest.is_empty() && !lines[1..].iter().all(|line| is_blank(line))
    {
        return Some(true);
    }
    let some_fall = rest.iter().any(|rows| !rows.is_sorted());
    let some_rise = rest.iter().any(|rows| rises(rows));
    if known.game.is_chomp() {
        // A sorted list starts with the least position, so nothing before that is part of it.
        let is_sorted = rest
            .first()
            .is_some_and(|rows| rows.iter().max() < Some(&3) && rows.iter().sum::<u64>() <= 2);
        return match (some_fall, is_p || !known.is_whole) {
            (true, _) => Some(true),
            (false, true) => Some(false),
            (false, false) => is_sorted.then_some(true),
        };
    }
    match (some_fall, some_rise) {
        (true, false) => (!is_p || rest.contains(&mirrored)).then_some(true),
        (true, true) => is_p.then_some(false),
        (false, _) => Some(false),
    }
}

/// Whether the first line of a whole list gives its board or its size, as `4x9`, `38` or `38 4` does.
fn is_size(first: &str, rest: &[&str], game: &Ruleset) -> bool {
    let Ok(numbers) = parse_tuple(first) else { return false };
    let is_rectangle = |line: &str| line.contains(['x', 'X', '×']);
    let widths: Vec<_> =
        rest.iter().filter_map(|line| Some(parse_tuple(line).ok()?.len())).collect();
    let is_narrower = widths.iter().all(|&width| width == widths[0] && width > numbers.len());
    // Only one position of Chomp with a single row is P.
    let is_no_p_position =
        game.is_chomp() && numbers.len() == 1 && widths.iter().any(|&width| width > 1);
    let could_be_p = game.is_chomp() && numbers == [1 + u64::from(game.is_misere())];
    is_rectangle(first) && !rest.iter().any(|line| is_rectangle(line))
        || !widths.is_empty() && (is_narrower || is_no_p_position) && !could_be_p
}
