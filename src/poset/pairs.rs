//! Lists of pairs, as people write a graph's edges.

use std::io::Read;

use crate::model::quote;

/// The most bytes of a list. All the pairs of the most cells take far fewer.
const MOST_BYTES: u64 = 1 << 25;

/// First lines that name the columns, and are no pair.
const HEADERS: [[&str; 2]; 5] =
    [["source", "target"], ["from", "to"], ["src", "dst"], ["node1", "node2"], ["lower", "upper"]];

/// The one or two names on each line, and a note if a line was passed over; or else what is wrong.
pub(crate) fn read_pairs(file: impl Read) -> Result<(Vec<Vec<String>>, Option<String>), String> {
    let mut text = String::new();
    let mut decoded = encoding_rs_io::DecodeReaderBytes::new(file).take(MOST_BYTES);
    decoded.read_to_string(&mut text).map_err(|error| format!("{error}; save it as UTF-8 text"))?;
    if decoded.limit() == 0 || text.contains('\0') {
        return Err(format!("it is not text, or is past the limit of {MOST_BYTES} bytes"));
    }
    let mut lines = Vec::new();
    for (number, line) in (1..).zip(text.lines().flat_map(|line| line.split('\r'))) {
        let names =
            names(line).ok_or_else(|| format!("line {number}: a quotation mark is not closed"))?;
        if names.len() > 2 {
            let advice = "write a pair or one name, without weights, and quote a name that has spaces or commas";
            return Err(format!(
                "line {number}: {} has {} names; {advice}",
                quote(line),
                names.len()
            ));
        }
        lines.extend((!names.is_empty()).then_some(names));
    }
    let header = is_header(&lines).then(|| lines.remove(0).join(" "));
    Ok((
        lines,
        header.map(|header| format!("the first line, {}, is taken for a header", quote(&header))),
    ))
}

/// The names before any comment, or before the data that NetworkX puts after an edge.
fn names(line: &str) -> Option<Vec<String>> {
    let is_separator = |mark: char| mark.is_whitespace() || ",;\u{feff}".contains(mark);
    let (mut names, mut rest) = (Vec::new(), line);
    loop {
        rest = rest.trim_start_matches(is_separator);
        if rest.is_empty()
            || rest.starts_with(['#', '%'])
            || names.len() == 2 && rest.starts_with('{')
        {
            return Some(names);
        }
        let name;
        (name, rest) = match rest.strip_prefix('"') {
            Some(quoted) => quoted.split_once('"')?,
            None => rest.split_once(is_separator).unwrap_or((rest, "")),
        };
        names.extend((!name.is_empty()).then(|| name.to_string()));
    }
}

/// Whether the first line has two names that never come again, and are either a usual header or the only
/// ones that are not numbers.
fn is_header(lines: &[Vec<String>]) -> bool {
    let [first, rest @ ..] = lines else { return false };
    let is_number = |name: &String| name.parse::<f64>().is_ok();
    let later = || rest.iter().flatten();
    let is_named = |header: &[&str; 2]| {
        first.iter().map(|name| name.to_lowercase()).eq(header.iter().copied())
    };
    let is_usual = HEADERS.iter().any(is_named);
    let stands_out = first.len() == 2 && !first.iter().any(is_number) && later().all(is_number);
    !rest.is_empty() && (is_usual || stands_out) && !later().any(|name| first.contains(name))
}
