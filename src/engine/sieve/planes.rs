//! A tile of a four-row board, whose slabs are planes.
//!
//! Each line of a step waits for the one before it, so one step alone leaves the processor mostly
//! idle. Steps with equal a + b are independent: a *wave* of them goes to the kernel together.
//!
//! ```text
//!            b  b+1 b+2 b+3
//!     a      0   1   2   3        the wave that each step belongs to
//!     a+1    1   2   3   4
//!     a+2    2   3   4   5
//! ```
//!
//! All waves cross one *band* of c before any goes on, which keeps the tables in cache.

use super::kernel::{Progress, Run};
use super::{Lane, Sieve, Slab};
use crate::Position;

/// The bytes of a plane in one band. A wave works on two such pieces for each lane.
const BAND: usize = 32768;

/// The progress of each step of a tile, lane by lane.
#[derive(Default)]
pub(super) struct Planes(Vec<Progress>);

impl Planes {
    pub fn solve(&mut self, sieve: &Sieve, lanes: &mut [Lane], tile: &mut [Slab]) {
        let layout = &sieve.layout;
        let (Some(first), Some(last)) = (tile.first(), tile.last()) else { return };
        let (first_b, last_b, width) = (first.b, last.b, tile.len());
        let (starts, end) = (layout.starts(0), layout.top(0, last_b) + 1);
        if self.0.len() < lanes.len() * width {
            self.0.resize_with(lanes.len() * width, || Progress::new(layout, 0, sieve.last_b));
        }
        for (lane, steps) in lanes.iter().zip(self.0.chunks_mut(width)) {
            steps.iter_mut().for_each(|step| step.restart(layout.top(1, lane.cap.min(last_b))));
        }

        // A slab can be inherited only from one that a layer has finished and the next has not
        // begun, so a tile that makes new slabs is a single band.
        let makes_slabs = last_b > lanes[0].a;
        let first_open: Vec<_> = tile.iter().map(|slab| slab.first_open(layout)).collect();
        let mut from = first_open.iter().fold(layout.top(0, first_b), |from, &c| from.min(c));
        while from < end {
            let band_end = starts.partition_point(|&start| start <= starts[from] + BAND);
            let to = if makes_slabs { end } else { band_end.min(end) };
            for wave in 0..lanes.len() + width - 1 {
                // Lane i has the slab at `wave - i`, if there is one and its b is at most a.
                let lowest = (wave + 1).saturating_sub(width);
                let lowest = lowest.max((first_b + wave).saturating_sub(lanes[0].a).div_ceil(2));
                let active = lowest..lanes.len().min(wave + 1);
                if active.is_empty() {
                    continue;
                }
                let columns = wave + 1 - active.end..wave + 1 - active.start;
                let open_from = first_open[columns.clone()].iter().fold(to, |from, &c| from.min(c));

                let steps = self.0.chunks_mut(width).enumerate().skip(active.start);
                let slabs = tile[columns].iter_mut().rev();
                let runs = lanes[active.clone()].iter_mut().zip(slabs).zip(steps);
                let runs = runs.map(|((lane, slab), (i, steps))| Run {
                    end: to.min(layout.top(0, slab.b) + 1),
                    planes: [&mut slab.bits, &mut lane.row2],
                    progress: &mut steps[wave - i],
                });
                sieve.kernel.sweep(&mut runs.collect::<Vec<_>>(), starts, from.max(open_from));

                for i in active {
                    let (lane, b) = (&mut lanes[i], first_b + wave - i);
                    if (from..to).contains(&b) && b < sieve.last_b {
                        layout.grow(&mut lane.row2, 0, b);
                    }
                    if let (true, [slab, next, ..]) = (b == lane.a, &mut tile[wave - i..]) {
                        next.inherit(layout, slab);
                    }
                }
            }
            from = to;
        }

        for (lane, steps) in lanes.iter_mut().zip(self.0.chunks(width)) {
            for (b, step) in (first_b..=lane.a).zip(steps) {
                let (prefix, found) = (sieve.prefix(lane.a, b), step.found());
                lane.positions.extend(found.iter().map(|&cd| Position(prefix | u64::from(cd))));
                if found.last().is_some_and(|&cd| usize::from(cd as u16) == b) {
                    lane.cap = b;
                }
            }
        }
    }
}
