//! A line of CSV about each layer.

use super::histogram::Histogram;
use super::openings::{of_layer, widest};
use crate::model::{Board, Ruleset, row_name};
use crate::stream::{Digest, Layer};

pub(crate) fn header(game: &Ruleset, board: &Board) -> String {
    let mut columns =
        vec!["a".into(), "count".into(), format!("max_{}", row_name(board.rows() - 1))];
    columns.extend((1..board.rows()).map(|row| format!("median_{}", row_name(row))));
    if game.is_chomp() {
        columns.push("opening_row,opening_column".into());
    }
    columns.join(",") + ",digest"
}

/// A field is empty where there is nothing to say. Several openings are separated by spaces.
pub(crate) fn line(game: &Ruleset, board: &Board, layer: Layer<'_>) -> String {
    fn or_empty(value: Option<impl ToString>) -> String {
        value.map(|value| value.to_string()).unwrap_or_default()
    }
    let histograms: Vec<_> = (1..board.rows()).map(|row| Histogram::of_row(layer, row)).collect();
    let longest =
        histograms.last().map_or(layer.positions.first().map(|_| layer.a), Histogram::max);
    let mut fields =
        vec![layer.a.to_string(), layer.positions.len().to_string(), or_empty(longest)];
    fields.extend(histograms.iter().map(|lengths| or_empty(lengths.quantile(0.5))));
    if game.is_chomp() {
        let bites = if layer.a <= widest(board) { of_layer(game, layer) } else { Vec::new() };
        let (rows, columns): (Vec<_>, Vec<_>) =
            bites.iter().map(|bite| (bite.row.to_string(), bite.column.to_string())).unzip();
        fields.extend([rows.join(" "), columns.join(" ")]);
    }
    fields.push(Digest::of_layer(layer).to_string());
    fields.join(",")
}
