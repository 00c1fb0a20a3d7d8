//! A result as named fields, from which its CSV and its JSON are both made.

use serde_json::Value;

/// The names and values of the columns, in order.
pub(super) struct Record(pub Vec<(String, Value)>);

impl Record {
    pub fn header(&self) -> String {
        Vec::from_iter(self.0.iter().map(|(name, _)| name.as_str())).join(",")
    }

    pub fn csv(&self) -> String {
        Vec::from_iter(self.0.iter().map(|(_, value)| cell(value))).join(",")
    }

    pub fn json(self) -> String {
        Value::from_iter(self.0).to_string()
    }
}

/// A cell is empty where there is nothing to say, and a list has spaces between its numbers.
fn cell(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) => text.clone(),
        Value::Array(list) => Vec::from_iter(list.iter().map(cell)).join(" "),
        number => number.to_string().trim_end_matches(".0").into(),
    }
}
