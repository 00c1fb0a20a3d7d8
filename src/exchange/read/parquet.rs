//! Parquet with a column of numbers for each row.

use std::fs::File;
use std::panic::{self, AssertUnwindSafe};

use parquet::column::reader::{ColumnReader, ColumnReaderImpl};
use parquet::data_type::DataType;
use parquet::errors::ParquetError;
use parquet::file::reader::{FileReader, SerializedFileReader};

use super::{Expected, List, Spool, columns};
use crate::error::invalid;
use crate::export::{BOARD_KEY, GAME_KEY, WHERE_KEY};
use crate::position::Rows;
use crate::text::{parse_board, quote};
use crate::{Result, Ruleset};

const PIECE: usize = 1 << 14;

pub(super) fn read(file: File, expected: &Expected<'_>) -> Result<List> {
    // The parquet crate panics on some damaged files. Nothing else runs meanwhile, so the panic
    // hook can be silenced.
    let hook = panic::take_hook();
    panic::set_hook(Box::new(|_| ()));
    let list = panic::catch_unwind(AssertUnwindSafe(|| read_rows(file, expected)));
    panic::set_hook(hook);
    list.unwrap_or_else(|_| Err(expected.unreadable("its Parquet data is damaged; copy it again")))
}

fn read_rows(file: File, expected: &Expected<'_>) -> Result<List> {
    let failed = |error: ParquetError| {
        expected.unreadable(format!("{error}; copy it again, or save it as CSV or with zstd"))
    };
    let reader = SerializedFileReader::new(file).map_err(failed)?;
    let metadata = reader.metadata().file_metadata();
    let value = |key: &str| {
        metadata.key_value_metadata()?.iter().find(|pair| pair.key == key)?.value.as_deref()
    };
    let game = match (value(GAME_KEY).and_then(|name| name.parse::<Ruleset>().ok()), expected.game)
    {
        (Some(game), Some(asked)) if game != *asked => {
            invalid!("{} is about {game}, not {asked}; leave out --game", expected.name.display())
        }
        (game, asked) => game.or(asked.cloned()).unwrap_or_default(),
    };

    let schema = metadata.schema_descr();
    let names: Vec<_> = schema.columns().iter().map(|column| column.path().string()).collect();
    let columns = columns::by_name(&names).map_err(|cause| expected.unreadable(cause))?;
    let columns = columns.unwrap_or_else(|| {
        (0..names.len()).filter(|&column| !columns::is_no_row(&names[column])).collect()
    });
    let board = value(BOARD_KEY)
        .and_then(|text| parse_board(text, &game).ok())
        .filter(|board| board.rows() == columns.len());
    let mut positions = Spool::new(&game, columns.len(), expected)?;

    let (mut number, mut room) = (0, Rows::default());
    for group in 0..reader.num_row_groups() {
        let group = reader.get_row_group(group).map_err(failed)?;
        let readers = columns.iter().map(|&column| group.get_column_reader(column));
        let mut readers = readers.collect::<Result<Vec<_>, _>>().map_err(failed)?;
        loop {
            let mut pieces = Vec::new();
            for (reader, &column) in readers.iter_mut().zip(&columns) {
                let no_numbers = || {
                    expected.unreadable(format!(
                        "the column {} does not hold plain numbers; save it as integers",
                        quote(&names[column])
                    ))
                };
                let is_plain = schema.column(column).max_rep_level() == 0
                    && schema.column(column).type_scale() <= 0;
                pieces.push(
                    next_piece(reader)
                        .filter(|_| is_plain)
                        .ok_or_else(no_numbers)?
                        .map_err(failed)?,
                );
            }
            let count = pieces.iter().map(Vec::len).max().unwrap_or(0);
            if count == 0 {
                break;
            }
            for index in 0..count {
                number += 1;
                let at_row = |cause| expected.unreadable(format!("row {number}: {cause}"));
                let rows = &mut room[..columns.len()];
                for (length, piece) in rows.iter_mut().zip(&pieces) {
                    *length = match piece.get(index) {
                        Some(&value) if value == value as u64 as f64 => value as u64,
                        Some(value) if !value.is_nan() => {
                            return Err(at_row(format!("{value} is not a whole number from 0 up")));
                        }
                        _ => {
                            return Err(at_row(
                                "a value is missing; write 0 for an empty row".into(),
                            ));
                        }
                    };
                }
                positions.push(rows, at_row)?;
            }
        }
    }
    let filtered = value(WHERE_KEY).map(|filter| {
        format!("it was exported with --where {}, so it is only part of its board", quote(filter))
    });
    let notes = columns::passed_over(&names, &columns).into_iter().chain(filtered).collect();
    Ok(List { game, board, positions: positions.finish()?, notes })
}

/// The next values of a column of numbers, with NaN for a null.
fn next_piece(reader: &mut ColumnReader) -> Option<Result<Vec<f64>, ParquetError>> {
    fn read<T: DataType>(
        reader: &mut ColumnReaderImpl<T>,
        convert: fn(T::T) -> f64,
    ) -> Result<Vec<f64>, ParquetError> {
        let (mut levels, mut values) = (Vec::new(), Vec::new());
        reader.read_records(PIECE, Some(&mut levels), None, &mut values)?;
        let mut values = values.into_iter().map(convert);
        Ok(match levels.is_empty() {
            true => values.collect(),
            false => levels
                .iter()
                .map(|&level| (level > 0).then(|| values.next()).flatten().unwrap_or(f64::NAN))
                .collect(),
        })
    }
    Some(match reader {
        ColumnReader::Int32ColumnReader(reader) => read(reader, f64::from),
        ColumnReader::Int64ColumnReader(reader) => read(reader, |value| value as f64),
        ColumnReader::FloatColumnReader(reader) => read(reader, f64::from),
        ColumnReader::DoubleColumnReader(reader) => read(reader, |value| value),
        _ => return None,
    })
}
