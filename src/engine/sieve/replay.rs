//! The sieve's state from the layers of a table, which is quicker than solving them again.

use std::sync::mpsc::{channel, sync_channel};

use super::{Link, Sieve, Stack, Tile};
use crate::model::{Error, Position, Result};
use crate::stream::{Layers, Stream};
use crate::tuning::sieve::REPLAYED;

impl Sieve {
    /// Goes past `known`, which must be the next layers. One thread replays while the rest read.
    pub(in crate::engine) fn replay(&mut self, known: &dyn Stream) -> Result<()> {
        let together = REPLAYED.min(self.shape.side());
        let (sender, runs) = sync_channel::<Vec<_>>(0);
        std::thread::scope(|scope| {
            let replay = || runs.into_iter().try_for_each(|run| self.replay_run(&run));
            let replayer = std::thread::Builder::new().spawn_scoped(scope, replay);
            let no_thread = |error| Error::NoThreads { threads: 1, cause: format!("{error}") };
            let replayer = replayer.map_err(no_thread)?;
            let mut run = Vec::new();
            let read = known.fold(
                |layer| Ok((layer.a as usize, layer.positions.to_vec())),
                |(a, positions)| {
                    run.push(positions);
                    if (a + 1).is_multiple_of(together) {
                        sender.send(std::mem::take(&mut run)).or(Err(Error::Stopped))?;
                    }
                    Ok(())
                },
            );
            if !run.is_empty() {
                _ = sender.send(run);
            }
            drop(sender);
            replayer.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)).and(read)
        })
    }

    /// Replays some consecutive layers of one batch.
    fn replay_run<'a>(&mut self, run: &'a [Vec<Position>]) -> Result<()> {
        let shape = &self.shape;
        let layers = self.next_layer..self.next_layer + run.len();
        let batch = layers.start / shape.side();
        let mut rest: Vec<_> = run.iter().map(Vec::as_slice).collect();
        let mut inbox = None;
        for number in self.front..=batch.min(shape.bounds[1] / shape.side()) {
            let tile = Tile { layers: layers.clone(), batch, stack: number };
            let stack = self.stacks.entry(number).or_insert_with(|| Stack::new(shape, number));
            if number == self.front && tile.may_drop(shape, stack) {
                self.stacks.remove(&number);
                self.front += 1;
                continue;
            }
            let take = |(a, rest): (usize, &mut &'a [Position])| {
                let start = |stack: usize| match stack * shape.side() {
                    b if b > a.min(shape.bounds[1]) => rest.len(),
                    b => rest.partition_point(|position| position.0 < shape.prefix(a, b)),
                };
                let [start, end] = [start(number), start(number + 1)];
                let in_stack = &rest[start..end];
                *rest = &rest[end..];
                in_stack
            };
            let in_tile: Vec<_> = layers.clone().zip(&mut rest).map(take).collect();
            let (outbox, next) = channel();
            stack.replay(shape, &tile, &Link { inbox: inbox.replace(next), outbox }, &in_tile)?;
        }
        self.next_layer = layers.end;
        Ok(())
    }
}
