//! Layers as a pipeline over threads.
//!
//! A thread claims the next few layers and takes them through the slabs, a *tile* of slabs at a
//! time. It receives each slab from the thread with the layers before, and sends it on to the
//! thread with the layers after, so a slab has one owner and a thread that must wait is parked.

use std::collections::VecDeque;
use std::sync::Mutex;
use std::sync::mpsc::{Receiver, Sender, channel};

use super::blocks::Blocks;
use super::planes::Planes;
use super::{Bits, Lane, Sieve, Slab, Slabs};
use crate::model::{Error, Result};
use crate::stream::{Layer, Sink, lock, on_threads};
use crate::tuning::sieve::TILE;

/// Some slabs, in order. The last handover to a set of layers says so: a channel that closes
/// before it means that the thread upstream has failed.
struct Handover {
    slabs: Vec<Slab>,
    is_last: bool,
}

pub(super) fn run(sieve: &Sieve, slabs: Slabs, first: usize, sink: &dyn Sink) -> Result<()> {
    let (sender, receiver) = channel();
    _ = sender.send(Handover { slabs: slabs.0.into(), is_last: true });
    let unclaimed = Mutex::new((first, receiver));
    let threads = rayon::current_num_threads();

    on_threads(threads.min(sieve.last_a.div_ceil(sieve.lanes())), sink, &|| {
        let mut worker = None;
        loop {
            let (downstream, receiver) = channel();
            let (first, upstream) = {
                let mut unclaimed = lock(&unclaimed);
                if unclaimed.0 > sieve.last_a {
                    return Ok(());
                }
                let next = (unclaimed.0 + sieve.lanes(), receiver);
                std::mem::replace(&mut *unclaimed, next)
            };
            let worker = worker.get_or_insert_with(|| Worker::new(sieve, threads));
            worker.solve(first, &upstream, &downstream, sink)?;
            for lane in &worker.lanes {
                let layer =
                    Layer { a: lane.a as u64, packing: sieve.packing, positions: &lane.positions };
                sink.deliver(layer, (threads * sieve.lanes()) as u64)?;
            }
        }
    })
}

struct Worker<'a> {
    sieve: &'a Sieve,
    threads: usize,
    lanes: Vec<Lane>,
    method: Method,
}

/// How a tile is solved.
enum Method {
    Planes(Planes),
    Blocks(Blocks),
}

impl<'a> Worker<'a> {
    fn new(sieve: &'a Sieve, threads: usize) -> Self {
        let row2 = || Bits::closed(sieve.layout.size(0, sieve.last_b));
        let lane = |_| Lane { a: 0, row2: row2(), cap: 0, positions: Vec::new() };
        let method = match sieve.layout.dimensions() {
            2 => Method::Planes(Planes::default()),
            _ => Method::Blocks(Blocks::new(sieve)),
        };
        Self { sieve, threads, lanes: (0..sieve.lanes()).map(lane).collect(), method }
    }

    /// Solves the layers from `first` on, one in each lane.
    fn solve(
        &mut self,
        first: usize,
        upstream: &Receiver<Handover>,
        downstream: &Sender<Handover>,
        sink: &dyn Sink,
    ) -> Result<()> {
        let Sieve { layout, last_a, last_b, .. } = self.sieve;
        self.lanes.truncate(last_a + 1 - first);
        for (lane, a) in self.lanes.iter_mut().zip(first..) {
            lane.a = a;
            lane.cap = usize::MAX;
            lane.positions.clear();
        }
        let tile_size = match layout.dimensions() {
            1 => 4 * TILE,
            2 => (first / (4 * self.threads)).clamp(TILE / 4, TILE),
            _ => 1,
        };

        let mut waiting = VecDeque::new();
        let mut all_here = false;
        let mut started = false;
        let mut passed_any = false;
        loop {
            while !all_here && waiting.len() <= tile_size {
                let handover = upstream.recv().map_err(|_| Error::Stopped)?;
                waiting.extend(handover.slabs);
                all_here = handover.is_last;
            }
            let mut tile: Vec<Slab> = waiting.drain(..tile_size.min(waiting.len())).collect();
            let is_last = waiting.is_empty();
            if is_last {
                // Layer a makes the slab b = a + 1.
                let made = first + 1..=(first + self.lanes.len()).min(*last_b);
                tile.extend(made.map(|b| Slab::closed(layout, b)));
            }
            if let Some(slab) = tile.first().filter(|_| !started) {
                // The slabs before this one were exhausted, so nothing has closed in row 2.
                self.lanes.iter_mut().for_each(|lane| lane.row2[..layout.size(0, slab.b)].fill(!0));
                started = true;
            }

            sink.check()?;
            match &mut self.method {
                Method::Planes(planes) => planes.solve(self.sieve, &mut self.lanes, &mut tile),
                Method::Blocks(blocks) => blocks.solve(self.sieve, &mut self.lanes, &mut tile),
            }

            tile.retain_mut(|slab| {
                slab.skip_closed();
                passed_any |= !slab.is_exhausted();
                passed_any
            });
            downstream.send(Handover { slabs: tile, is_last }).map_err(|_| Error::Stopped)?;
            if is_last {
                return Ok(());
            }
        }
    }
}
