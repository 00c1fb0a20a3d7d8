//! One pass over some layers, which may be a long run.

#[cfg(not(feature = "long-runs"))]
use std::marker::Send as Keepable;

use super::Options;
#[cfg(feature = "long-runs")]
use super::long_run::{Keepable, LongRun};
use super::source::Part;
use crate::engine::Solver;
use crate::model::{Board, Result};
use crate::stream::{Layer, Layers, Watched};

pub(super) enum Pass {
    Plain(Watched<Part>),
    #[cfg(feature = "long-runs")]
    Long(Box<LongRun>),
}

impl Pass {
    #[cfg_attr(not(feature = "long-runs"), expect(unused_variables))]
    pub fn solving(task: &str, board: &Board, solver: Solver, options: &Options) -> Result<Self> {
        #[cfg(feature = "long-runs")]
        if options.is_long_run() {
            let run = LongRun::begin(task, board, &solver, options, |_| 0.0)?;
            return Ok(Self::Long(Box::new(run)));
        }
        options.check_memory(&solver, |_| 0.0)?;
        Ok(Self::Plain(Part::Solver(solver).watched(&options.watch)))
    }

    /// As [`Layers::fold`].
    pub fn fold<T: Keepable>(
        self,
        map: impl Fn(Layer<'_>) -> T + Sync,
        merge: impl FnMut(T) -> Result<()> + Send,
    ) -> Result<()> {
        match self {
            Self::Plain(layers) => layers.fold(|layer| Ok(map(layer)), merge),
            #[cfg(feature = "long-runs")]
            Self::Long(run) => run.fold(map, merge),
        }
    }
}
