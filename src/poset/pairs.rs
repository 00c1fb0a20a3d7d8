//! Lists of pairs, as people write a graph's edges.

use std::io::Read;

use crate::model::quote;

/// The most bytes of a list. All the pairs of the most cells take far fewer.
const MOST_BYTES: u64 = 1 << 25;

/// First lines that name the columns, and are no pair.
const HEADERS: [&str; 7] = [
    "source target",
    "from to",
    "src dst",
    "node1 node2",
    "lower upper",
    "below above",
    "parent child",
];

/// The one or two names on each line, and notes on how they were read; or else what is wrong.
pub(crate) fn read_pairs(file: impl Read) -> Result<(Vec<Vec<String>>, Vec<String>), String> {
    let mut bytes = Vec::new();
    let mut decoded = encoding_rs_io::DecodeReaderBytes::new(file).take(MOST_BYTES);
    decoded.read_to_end(&mut bytes).map_err(|error| error.to_string())?;
    let text = String::from_utf8_lossy(&bytes);
    if decoded.limit() == 0 || text.contains(['\0', char::REPLACEMENT_CHARACTER]) {
        return Err(format!("it is not text in UTF-8 or UTF-16, of up to {MOST_BYTES} bytes"));
    }
    let mut lines = Vec::new();
    for (number, line) in (1..).zip(text.lines().flat_map(|line| line.split('\r'))) {
        // Markdown's fences and Excel's line for the separator are no names.
        if line.starts_with("```") || line.starts_with("sep=") {
            continue;
        }
        let names = names(line).map_err(|fault| {
            let form =
                "write a pair such as x y, or one name, and quote a name that has such marks";
            format!("line {number}: {} has {fault}; {form}", quote(line))
        })?;
        lines.extend((!names.is_empty()).then_some(names));
    }
    let mut notes = Vec::from_iter(header(&mut lines));
    if lines.iter().all(|names| names.len() == 1) {
        notes.push("no line is a pair, so each is a lone name".into());
    }
    let (numbers, words): (Vec<_>, Vec<_>) =
        lines.iter().flatten().partition(|name| name.parse::<i64>().is_ok());
    if let Some(word) = words.first().filter(|_| numbers.len() >= words.len()) {
        notes.push(format!(
            "most names are whole numbers, but {} is taken for a name too",
            quote(word)
        ));
    }
    let hashed = lines.iter().flatten().find(|name| name.contains('#'));
    notes.extend(hashed.map(|name| {
        format!("{} is a name, since a comment starts only after a space", quote(name))
    }));
    Ok((lines, notes))
}

/// The names before any comment, or before the data that NetworkX puts after an edge.
fn names(line: &str) -> Result<Vec<String>, &'static str> {
    let is_separator = |mark: char| mark.is_whitespace() || ",;\u{feff}".contains(mark);
    let (mut names, mut rest) = (Vec::new(), line.trim_start_matches(is_separator));
    // A pair may be written as a tuple, a list or a set.
    let bracket = ["()", "[]", "{}"].into_iter().find(|pair| rest.starts_with(&pair[..1]));
    if let Some((inner, after)) = bracket.and_then(|pair| rest[1..].split_once(&pair[1..]))
        && after.trim_start_matches(is_separator).chars().next().is_none_or(|mark| mark == '#')
    {
        rest = inner;
    }
    loop {
        rest = rest.trim_start_matches(is_separator);
        if rest.is_empty()
            || rest.starts_with(['#', '%'])
            || names.len() == 2 && rest.starts_with('{')
        {
            return if names.len() > 2 {
                Err("more than two names, or a weight")
            } else {
                Ok(names)
            };
        }
        let (name, is_quoted) = (rest, rest.starts_with(['"', '\'']));
        let (name, after) = match is_quoted {
            true => {
                name[1..].split_once(&name[..1]).ok_or("a quotation mark that is not closed")?
            }
            false => name.split_once(is_separator).unwrap_or((name, "")),
        };
        let count = |marks: [char; 3]| name.matches(marks).count();
        if !is_quoted
            && (name.contains(['<', '>']) || count(['(', '[', '{']) != count([')', ']', '}']))
        {
            return Err("an arrow or a stray bracket");
        }
        names.extend((!name.is_empty()).then(|| name.to_string()));
        rest = after;
    }
}

/// Takes out a first line whose two names never come again, if they are a usual header or the only ones
/// that are not numbers. It returns a note on any such choice.
fn header(lines: &mut Vec<Vec<String>>) -> Option<String> {
    let (first, rest) = lines.split_first().filter(|(first, _)| first.len() == 2)?;
    let is_number = |name: &String| name.parse::<f64>().is_ok();
    let (line, later) = (first.join(" "), || rest.iter().flatten());
    if later().any(|name| first.contains(name)) {
        None
    } else if HEADERS.contains(&&*line.to_lowercase())
        || !rest.is_empty() && !first.iter().any(is_number) && later().all(is_number)
    {
        lines.remove(0);
        Some(format!("the first line, {}, is taken for a header", quote(&line)))
    } else {
        ["u v", "x y"]
            .contains(&&*line)
            .then(|| format!("the first line, {line}, is taken for a pair, not a header"))
    }
}
