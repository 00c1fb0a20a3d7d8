//! A tile, whichever way it is solved.

use std::io::Read;
use std::ops::Range;
use std::sync::mpsc::{Receiver, Sender};

use super::{Packet, Shape, faces, lines};
use crate::model::{Error, Position, Result};
use crate::stream::{Draft, Form, Layer, Put};

pub(super) struct Tile {
    /// The layers of one batch, or the part of them that is to be solved.
    pub layers: Range<usize>,
    pub batch: usize,
    pub stack: usize,
}

/// For each layer of a tile, its P-positions in the form that [`assemble`] reads.
pub(super) type Found = Vec<Vec<u32>>;

/// How row 2's tables reach a tile, and leave it. Before a batch's first tile they are all open,
/// and every packet is empty.
pub(super) struct Link {
    pub inbox: Option<Receiver<Packet>>,
    pub outbox: Sender<Packet>,
}

pub(super) enum Stack {
    Faces(faces::Stack),
    Lines(lines::Stack),
}

/// Does the same to either kind of stack.
macro_rules! either {
    ($either:expr, $stack:ident => $action:expr) => {
        match $either {
            Stack::Faces($stack) => $action,
            Stack::Lines($stack) => $action,
        }
    };
}

impl Link {
    /// Waits for the next packet. This fails only if the tile before has failed.
    pub fn receive(&self) -> Result<Packet> {
        self.inbox.as_ref().map_or(Ok(Packet::new()), |inbox| inbox.recv().or(Err(Error::Stopped)))
    }

    /// Nothing receives from a batch's last tile.
    pub fn send(&self, packet: Packet) {
        _ = self.outbox.send(packet);
    }
}

impl Tile {
    pub fn is_diagonal(&self) -> bool {
        self.stack == self.batch
    }

    /// The stack that this tile's batch makes, if any.
    pub fn new_stack(&self, shape: &Shape) -> Option<usize> {
        let first = self.layers.start;
        (first.is_multiple_of(shape.side()) && first <= shape.bounds[1]).then_some(self.batch)
    }

    /// Whether the tile's stack can be freed: it is exhausted, and no new slab is to start from it.
    pub fn may_drop(&self, shape: &Shape, stack: &Stack) -> bool {
        let b = self.layers.start - 1;
        either!(stack, stack => stack.is_exhausted())
            && (b >= shape.bounds[1] || self.stack < b / shape.side())
    }
}

impl Stack {
    pub fn new(shape: &Shape, number: usize) -> Self {
        match shape.has_faces() {
            true => Self::Faces(faces::Stack::new(number * shape.side())),
            false => Self::Lines(lines::Stack::default()),
        }
    }

    /// The first stack, as the first layer finds it.
    pub fn origin(shape: &Shape) -> Self {
        let mut stack = Self::new(shape, 0);
        either!(&mut stack, stack => stack.sow(shape, 0, &Packet::new()));
        stack
    }

    /// A new slab starts from its *seed*, the one before it as the layer before left that. From one
    /// stack to the next, the seed is the first packet.
    fn prepare(&mut self, shape: &Shape, tile: &Tile, link: &Link) -> Result<()> {
        let b = tile.layers.start - 1;
        let new_stack = tile.new_stack(shape);
        let is_seed = new_stack == Some(tile.stack + 1);
        if let Self::Faces(stack) = self
            && (is_seed || tile.is_diagonal())
        {
            stack.recall_all(shape)?;
        }
        if is_seed {
            link.send(either!(self, stack => stack.seed(shape, b)));
        } else if tile.is_diagonal() && b < shape.bounds[1] {
            let seed = match new_stack {
                Some(_) => link.receive()?,
                None => either!(self, stack => stack.seed(shape, b)),
            };
            either!(self, stack => stack.sow(shape, b, &seed));
        }
        Ok(())
    }

    pub fn solve(&mut self, shape: &Shape, tile: &Tile, link: &Link) -> Result<Found> {
        self.prepare(shape, tile, link)?;
        either!(self, stack => stack.solve(shape, tile, link))
    }

    /// Does to the stack what solving a tile did, from each layer's P-positions in it.
    pub fn replay(
        &mut self,
        shape: &Shape,
        tile: &Tile,
        link: &Link,
        layers: &[&[Position]],
    ) -> Result<()> {
        self.prepare(shape, tile, link)?;
        either!(self, stack => stack.replay(shape, tile, layers))
    }

    pub fn save(&self, shape: &Shape, put: &mut Put<'_>) -> Result<()> {
        either!(self, stack => stack.save(shape, put))
    }

    /// The stack of this number, if its bytes make sense.
    pub fn load(
        shape: &Shape,
        number: usize,
        next_layer: usize,
        saved: &mut dyn Read,
    ) -> Result<Option<Self>> {
        let first_b = number * shape.side();
        let slabs = first_b..next_layer.min(shape.bounds[1] + 1).min(first_b + shape.side());
        let mut stack = match shape.has_faces() {
            true => faces::Stack::load(shape, first_b, next_layer / shape.side(), saved)
                .map(Self::Faces),
            false => lines::Stack::load(shape, slabs, saved).map(Self::Lines),
        };
        if let Some(Self::Faces(stack)) = &mut stack {
            stack.shelve(shape)?;
        }
        Ok(stack.filter(|_| matches!(saved.read(&mut [0]), Ok(0))))
    }
}

/// Gives `take` a layer, from what each stack has found for it, in order of the stacks.
pub(super) fn assemble(
    shape: &Shape,
    a: usize,
    found: &[(usize, Vec<u32>)],
    take: impl FnOnce(Draft<'_>) -> Result<()>,
) -> Result<()> {
    let (a, packing) = (a as u64, shape.packing);
    if !shape.has_faces() {
        let mut positions = Vec::with_capacity(found.iter().map(|(_, list)| list.len() / 2).sum());
        found.iter().for_each(|(_, list)| positions.extend(lines::read(list)));
        return take(Layer { a, packing, positions: &positions }.into());
    }
    let mut count = 0;
    let mut slabs = Vec::new();
    for (stack, list) in found {
        let (in_tile, by_slab) = faces::read(list);
        count += u64::from(in_tile);
        let by_b = ((stack * shape.side()) as u64..).zip(by_slab);
        slabs.extend(by_b.filter(|(_, lower)| !lower.is_empty()));
    }
    take(Draft { a, packing, count, form: Form::Slabs(&slabs) })
}
