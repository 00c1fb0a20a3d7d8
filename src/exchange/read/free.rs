//! Positions that stand in no table: typed freely, or as JSON objects.

use super::cells::{Splitter, delimiter};
use super::columns::{Columns, Label, parse_cell, parse_label};
use super::records::{closes, opens, uncommented};
use crate::model::{is_tuple, parse_tuple, quote};

pub(super) type Parsed = Result<(Vec<u64>, Label), String>;

/// The parts of a line such as `(1, 0), (2, 1),`; or else the line.
pub(super) fn bracketed(line: &str) -> Vec<&str> {
    let is_bracket = |is: fn(u8) -> bool| move |mark: char| u8::try_from(mark).is_ok_and(is);
    let parts: Vec<_> = line
        .split_inclusive(is_bracket(closes))
        .map(|part| part.trim_matches([' ', '\t', ',', ';']))
        .filter(|part| !part.is_empty())
        .collect();
    let all_bracketed = parts.iter().all(|part| part.starts_with(is_bracket(opens)));
    if all_bracketed && !line.contains('^') { parts } else { vec![line] }
}

/// What follows the number of an item in a list, as in `12. 5 3 1`.
pub(super) fn after_number(line: &str) -> Option<&str> {
    let (number, rest) = line.trim_start().split_once(['.', ')', ':'])?;
    let is_item = number.parse::<u64>().is_ok() && rest.starts_with(' ') && !rest.contains('.');
    (is_item && is_tuple(rest)).then_some(rest)
}

/// A position in any notation, perhaps with a label before or after it.
pub(super) fn parse_free(line: &str, splitter: &mut Splitter) -> Parsed {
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
    Ok((rows, Label { outcome: label, ..Label::default() }))
}

/// A JSON object, as its columns, their names, and one line of cells.
pub(super) fn parse_object(line: &str) -> Result<(Columns, Vec<String>, Vec<String>), String> {
    let mut objects = serde_json::Deserializer::from_str(line).into_iter();
    let object = objects.next().transpose();
    let object: Option<serde_json::Map<_, _>> =
        object.map_err(|error| format!("its JSON is not understood: {error}"))?;
    let rest = &line[objects.byte_offset()..];
    if uncommented(rest.as_bytes()).iter().any(|mark| !b" \t,".contains(mark)) {
        return Err(format!("{} follows its JSON object", quote(rest)));
    }
    let object = object.unwrap_or_default();
    let names: Vec<_> = object.keys().cloned().collect();
    let columns = Columns::of(&names)?;
    let is_nested = |value: &serde_json::Value| value.is_object() || value[0].is_array();
    let values: Vec<_> = object.values().collect();
    if columns.is_guess || columns.rows.iter().any(|&column| is_nested(values[column])) {
        return Err("a JSON object must be one position, under the key \"position\" or the keys \
                    a, b, c, ...; write a list of those, or a list of lists"
            .into());
    }
    let cells: Vec<_> = values.iter().map(ToString::to_string).collect();
    Ok((columns, names, cells))
}
