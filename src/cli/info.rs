use std::path::PathBuf;

use serde_json::json;

use super::Options;
use super::source::open_table;
use crate::layers::Stream;
use crate::output::Output;
use crate::table::VERSION;
use crate::text::grouped;
use crate::{Result, Table};

/// Describe a table, finished or partial, without decoding it
#[derive(clap::Args)]
pub(super) struct Info {
    /// The table
    table: PathBuf,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

impl Info {
    pub fn run(self, options: &Options) -> Result<()> {
        let table = open_table(&self.table, options, Table::open_any)?;
        let last_layer = (table.next_layer() > table.first_layer()).then(|| table.next_layer() - 1);
        let digest = table.is_complete().then(|| table.digest().to_string());
        if self.json {
            return Output::print(json!({
                "game": table.game().to_string(),
                "board": table.board().bounds(),
                "positions": table.positions(),
                "complete": table.is_complete(),
                "last_layer": last_layer,
                "format_version": VERSION,
                "digest": digest,
            }));
        }
        let complete = match last_layer {
            _ if table.is_complete() => "yes".into(),
            Some(a) => format!("no: partial, whole up to a = {a}; `solve --resume` finishes it"),
            None => "no: partial, with no whole layer; `solve --resume` finishes it".into(),
        };
        Output::print(format_args!(
            "game:           {}\nboard:          {}\npositions:      {}\ncomplete:       {complete}\n\
             format_version: {VERSION}\ndigest:         {}",
            table.game(),
            table.board(),
            grouped(table.positions()),
            digest.as_deref().unwrap_or("none")
        ))
    }
}
