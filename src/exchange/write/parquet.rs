//! Parquet, a row group at a time.

use std::io::{self, Write};
use std::sync::Arc;

use parquet::basic::{Compression, Encoding, ZstdLevel};
use parquet::data_type::Int32Type;
use parquet::errors::ParquetError;
use parquet::file::metadata::KeyValue;
use parquet::file::properties::{EnabledStatistics, WriterProperties};
use parquet::file::writer::SerializedFileWriter;
use parquet::schema::parser::parse_message_type;

use super::Filter;
use crate::error::invalid;
use crate::layers::{Layers, Stream};
use crate::output::Output;
use crate::position::{Commas, row_name};
use crate::{Board, Digest, Error, Packing, Position, Result, Ruleset};

pub(crate) const GAME_KEY: &str = "game";
pub(crate) const WHERE_KEY: &str = "where";
pub(crate) const BOARD_KEY: &str = "board";

/// Rows in a row group, the unit that readers skip by its statistics.
const GROUP: usize = 1 << 20;

pub(crate) fn write_parquet(
    layers: &dyn Stream,
    game: &Ruleset,
    board: &Board,
    filter: &Filter,
    out: &mut Output,
) -> Result<()> {
    if board.length() > i32::MAX as u64 {
        invalid!("the Parquet columns hold at most {}; export this board as csv", i32::MAX);
    }
    let name = out.name().to_owned();
    let failed = |error: ParquetError| {
        let source = match error {
            ParquetError::External(inner) => {
                inner.downcast().map_or_else(io::Error::other, |error| *error)
            }
            other => io::Error::other(other),
        };
        Error::io("write", &name)(source)
    };
    let packing = board.packing();
    let mut writer = start(out.writer(), packing).map_err(failed)?;
    let (mut group, mut digest) = (Vec::new(), Digest::START);
    layers.fold(
        |layer| Ok((filter.apply(layer).into_owned(), Digest::of_layer(layer))),
        |(positions, layer)| {
            digest = digest.then(layer);
            group.extend(positions);
            let whole = group.len() / GROUP * GROUP;
            group[..whole]
                .chunks(GROUP)
                .try_for_each(|rows| write_group(&mut writer, packing, rows))
                .map_err(failed)?;
            group.drain(..whole);
            Ok(())
        },
    )?;
    if !group.is_empty() {
        write_group(&mut writer, packing, &group).map_err(failed)?;
    }
    // The digest stands for a whole table, so a part of one carries its filter instead.
    let last = match filter.is_everything() {
        true => ("digest", digest.to_string()),
        false => (WHERE_KEY, filter.to_string()),
    };
    for (key, value) in
        [(GAME_KEY, game.to_string()), (BOARD_KEY, Commas(board.bounds()).to_string()), last]
    {
        writer.append_key_value_metadata(KeyValue::new(key.into(), value));
    }
    writer.close().map(drop).map_err(failed)
}

fn start<W: Write + Send>(
    out: W,
    packing: Packing,
) -> Result<SerializedFileWriter<W>, ParquetError> {
    // Signed 32-bit columns: arithmetic on 16-bit ones overflows silently in pandas.
    let columns: String =
        (0..packing.rows()).map(|row| format!("required int32 {};", row_name(row))).collect();
    let schema = parse_message_type(&format!("message positions {{ {columns} }}"))?;
    let properties = WriterProperties::builder()
        .set_compression(Compression::ZSTD(ZstdLevel::default()))
        .set_dictionary_enabled(false)
        .set_encoding(Encoding::DELTA_BINARY_PACKED)
        .set_statistics_enabled(EnabledStatistics::Page);
    SerializedFileWriter::new(out, Arc::new(schema), Arc::new(properties.build()))
}

fn write_group<W: Write + Send>(
    writer: &mut SerializedFileWriter<W>,
    packing: Packing,
    positions: &[Position],
) -> Result<(), ParquetError> {
    let (mut group, mut row) = (writer.next_row_group()?, 0);
    while let Some(mut column) = group.next_column()? {
        let lengths: Vec<_> =
            positions.iter().map(|&position| packing.row(position, row) as i32).collect();
        column.typed::<Int32Type>().write_batch(&lengths, None, None)?;
        column.close()?;
        row += 1;
    }
    group.close().map(drop)
}
