//! A long run that writes a table.

use std::path::Path;

use super::{LongRun, Results};
use crate::engine::Solver;
use crate::model::{Error, Result};
use crate::operations::Options;
use crate::stream::{Digest, Draft};
use crate::table::{Encoded, Leave, Table, Writer, encode};

/// Every rank encodes its layers, and rank 0 writes them.
pub(in crate::operations) fn write_long(
    path: &Path,
    solver: &Solver,
    leave: Leave<'_>,
    run: LongRun,
    options: &Options,
) -> Result<Table> {
    let map = |layer: Draft<'_>| encode(layer).into_bytes();
    if options.cluster.rank() > 0 {
        return run.run(&map, &mut Blocks(None)).and(Err(Error::Stopped));
    }
    let (checkpoint, next) = (run.checkpoint.clone(), run.next_layer());
    let leave = Leave { checkpoint: checkpoint.as_ref().map(|folder| (folder, next)), ..leave };
    Table::write(path, solver.game(), solver.board(), leave, &options.watch, |writer| {
        run.run(&map, &mut Blocks(Some(writer)))
    })
}

/// The table holds the layers, so a checkpoint keeps only their digests. Only rank 0 has a writer.
struct Blocks<'a, 'b>(Option<&'a mut Writer<'b>>);

impl Results for Blocks<'_, '_> {
    fn merge(&mut self, result: &[u8]) -> Result<Vec<u8>> {
        let layer = Encoded::from_bytes(result);
        if let Some(writer) = &mut self.0
            && !writer.pass(layer.digest)
        {
            writer.append(&layer)?;
        }
        Ok(serde_json::to_vec(&layer.digest.0).expect("numbers"))
    }

    fn recall(&mut self, line: &[u8]) -> Result<bool> {
        let digest = serde_json::from_slice(line).map(Digest).ok();
        Ok(self.0.as_mut().zip(digest).is_some_and(|(writer, digest)| writer.pass(digest)))
    }

    fn secure(&mut self) -> Result<()> {
        self.0.as_mut().map_or(Ok(()), |writer| writer.sync())
    }
}
