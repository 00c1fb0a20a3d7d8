//! The sieve's state to and from a checkpoint.

use std::io::Read;

use super::{Sieve, Stack};
use crate::model::Result;
use crate::stream::{Put, in_order, in_parallel};
use crate::tuning::checkpoints::SAVERS;

impl Sieve {
    pub fn next_layer(&self) -> u64 {
        self.next_layer as u64
    }

    /// Gives `keep` the number of each of this rank's stacks, and a function that puts out its bytes.
    /// Those depend on no kernel, number of threads or ranks, or later layer.
    pub fn save(
        &self,
        keep: impl Fn(usize, &dyn Fn(&mut Put<'_>) -> Result<()>) -> Result<()> + Sync,
    ) -> Result<()> {
        let stacks: Vec<_> = self.stacks.iter().collect();
        in_parallel(shares(&stacks), |share| {
            share
                .iter()
                .try_for_each(|&(&number, stack)| keep(number, &|put| stack.save(&self.shape, put)))
        })
    }

    /// Becomes the state in which these stacks were saved, on any ranks, and says whether they make
    /// sense. `read` gives the bytes of the one at some place in `numbers`, which ascend.
    pub fn load<R: Read>(
        &mut self,
        next_layer: u64,
        numbers: &[usize],
        read: impl Fn(usize) -> Result<R> + Sync,
    ) -> Result<bool> {
        let Self { shape, cluster, .. } = &*self;
        let next_layer = next_layer as usize;
        let end = (next_layer - 1).min(shape.bounds[1]) / shape.side() + 1;
        let front = end.saturating_sub(numbers.len());
        if next_layer > shape.bounds[0] + 1 || !numbers.iter().copied().eq(front..end) {
            return Ok(false);
        }
        let is_ours = |&number: &usize| shape.owner(number, cluster.ranks()) == cluster.rank();
        let ours: Vec<_> = (front..end).filter(is_ours).collect();
        let load = |&number: &usize| {
            let stack = Stack::load(shape, number, next_layer, &mut read(number - front)?)?;
            Ok(stack.map(|stack| (number, stack)))
        };
        let mut loaded = Vec::new();
        let load_share = |share: &[usize]| share.iter().map(load).collect::<Result<Vec<_>>>();
        in_order(shares(&ours), load_share, |share| loaded.extend(share))?;
        let Some(stacks) = loaded.into_iter().collect() else { return Ok(false) };
        self.stacks = stacks;
        self.front = front;
        self.next_layer = next_layer;
        Ok(true)
    }
}

/// Shares out the stacks that are to be saved or loaded.
fn shares<T>(stacks: &[T]) -> std::slice::Chunks<'_, T> {
    stacks.chunks(stacks.len().div_ceil(SAVERS).max(1))
}
