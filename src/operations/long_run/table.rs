//! A long run that writes a table.

use std::path::Path;

use super::{LongRun, Results};
use crate::engine::Solver;
use crate::model::{Error, Result, printable};
use crate::operations::Options;
use crate::stream::{Digest, Draft};
use crate::table::{Checkpoint, Encoded, Leave, Table, Writer, encode, partial_path};

/// Every rank encodes its layers, and rank 0 writes them.
pub(in crate::operations) fn write_long(
    path: &Path,
    solver: &Solver,
    mut leave: Leave,
    run: LongRun,
    options: &Options,
) -> Result<Table> {
    let map = |layer: Draft<'_>| encode(layer).into_bytes();
    if options.cluster.rank() > 0 {
        return run.run(&map, &mut Blocks(None)).and(Err(Error::Stopped));
    }
    let saved = run.next_layer();
    let checkpoint = options.checkpoint.clone();
    // The same command goes on, also after a kill that came before the first save.
    leave.resume |= saved > 1 || checkpoint.is_some() && partial_path(path).exists();
    Table::write(path, solver.game(), solver.board(), leave, &options.watch, |writer| {
        if let Some(folder) = checkpoint.filter(|_| writer.first_new_layer() < saved) {
            return Err(Checkpoint(folder).refusal(format!(
                "it has come to a = {}, but the table {} only to a = {}",
                saved - 1,
                printable(path),
                writer.first_new_layer() - 1
            )));
        }
        writer.check_old(options.watch.begin())?;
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
