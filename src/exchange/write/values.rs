//! Positions with their values, a line at a time.

use std::io::Write;

use crate::model::{Board, Error, Filter, Result, Ruleset, row_names};

pub(crate) enum ValueWriter<'a> {
    Csv {
        out: &'a mut (dyn Write + Send),
        text: Vec<u8>,
    },
    #[cfg(feature = "parquet")]
    Parquet(Box<super::parquet::ParquetWriter<'a>>),
}

impl<'a> ValueWriter<'a> {
    pub fn csv(out: &'a mut (dyn Write + Send), board: &Board, more: &[&str]) -> Self {
        Self::Csv {
            out,
            text: format!("{},{}\n", row_names(0..board.rows()), more.join(",")).into(),
        }
    }

    #[cfg(feature = "parquet")]
    pub fn parquet(out: &'a mut (dyn Write + Send), board: &Board, more: &[&str]) -> Result<Self> {
        Ok(Self::Parquet(Box::new(super::parquet::ParquetWriter::new(out, board, more)?)))
    }

    #[cfg(not(feature = "parquet"))]
    pub fn parquet(_: &'a mut (dyn Write + Send), _: &Board, _: &[&str]) -> Result<Self> {
        Err(Error::Invalid(crate::exchange::NO_PARQUET.into()))
    }

    pub fn line(&mut self, cells: &[u64]) -> Result<()> {
        match self {
            Self::Csv { out, text } => {
                for &cell in cells {
                    text.extend_from_slice(itoa::Buffer::new().format(cell).as_bytes());
                    text.push(b',');
                }
                text.pop();
                text.push(b'\n');
                if text.len() >= 1 << 16 {
                    out.write_all(text).map_err(Error::writing)?;
                    text.clear();
                }
                Ok(())
            }
            // No value reaches the number of cells, which the engines keep below 2^31.
            #[cfg(feature = "parquet")]
            Self::Parquet(writer) => writer.append(&[cells], |cells, column| cells[column] as i32),
        }
    }

    #[cfg_attr(not(feature = "parquet"), expect(unused_variables))]
    pub fn finish(self, game: &Ruleset, board: &Board, filter: &Filter) -> Result<()> {
        match self {
            Self::Csv { out, text } => out.write_all(&text).map_err(Error::writing),
            #[cfg(feature = "parquet")]
            Self::Parquet(writer) => writer.finish(game, board, filter, None),
        }
    }
}
