//! A tile of a four-row board, whose slabs are planes.
//!
//! Every step of the tile crosses one *band* of c before any goes on. A slab's band then stays in
//! cache for all the layers, and the bands of row 2 for all the slabs, however large the planes.

use super::kernel::{Progress, Run};
use super::{Lane, Sieve, Slab};
use crate::model::Position;
use crate::tuning::sieve::BAND;

/// The progress of each step of a tile, lane by lane.
#[derive(Default)]
pub(super) struct Planes(Vec<Progress>);

impl Planes {
    pub fn solve(&mut self, sieve: &Sieve, lanes: &mut [Lane], tile: &mut [Slab]) {
        let layout = &sieve.layout;
        let (Some(first), Some(last)) = (tile.first(), tile.last()) else { return };
        let first_b = first.b;
        let last_b = last.b;
        let width = tile.len();
        let starts = layout.starts(0);
        let end = layout.top(0, last_b) + 1;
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
            let band_end = (layout.sub_block_at(0, starts[from] + BAND) + 1).next_multiple_of(16);
            let to = if makes_slabs { end } else { band_end.min(end) };
            for column in 0..width {
                let (slab, later) =
                    tile[column..].split_first_mut().expect("a slab in each column");
                let b = slab.b;
                let lines = from.max(first_open[column])..to.min(layout.top(0, b) + 1);
                let steps = self.0[column..].iter_mut().step_by(width);
                for (lane, progress) in lanes.iter_mut().zip(steps).filter(|(lane, _)| b <= lane.a)
                {
                    if !lines.is_empty() && !sieve.skips(lane.a, b) {
                        let planes = [&mut *slab.bits, &mut *lane.row2];
                        sieve.kernel.sweep(Run { planes, starts, lines: lines.clone(), progress });
                    }
                    if (from..to).contains(&b) {
                        layout.grow(&mut lane.row2, 0, b);
                    }
                    if let (true, Some(next)) = (b == lane.a, later.first_mut()) {
                        next.inherit(layout, slab);
                    }
                }
            }
            from = to;
        }

        for (lane, steps) in lanes.iter_mut().zip(self.0.chunks(width)) {
            for (b, step) in (first_b..=lane.a).zip(steps) {
                let prefix = sieve.prefix(lane.a, b);
                let found = step.found();
                lane.positions.extend(found.iter().map(|&cd| Position(prefix | u64::from(cd))));
                if found.last().is_some_and(|&cd| usize::from(cd as u16) == b) {
                    lane.cap = b;
                }
            }
        }
    }
}
