//! What ranks say to each other.
//!
//! Stacks never move. A batch visits them in order of b, and its packets cross to another rank at
//! the end of each run of stacks. What it finds goes to the rank that delivers the layer, which is a
//! modulo the number of ranks. Rank 0 says how many batches may have begun.

use std::ops::Range;
use std::sync::mpsc::channel;
use std::time::Duration;

use bytemuck::cast_slice;

use super::schedule::Schedule;
use crate::stream::{Cluster, Message, Packet, Topic, Words};

/// The first number of each kind of message, with those that follow it.
mod kind {
    /// The batch and the stack that the packets are for. Without any, it is the new front.
    pub const PACKETS: usize = 0;
    /// The batch, and then the layer, stack and length of each packet of findings.
    pub const FOUND: usize = 1;
    /// The rank, the batches that it has ended, and whether it wants a pause.
    pub const RETIRED: usize = 2;
    /// The batches that may have begun, and whether they are the last.
    pub const ADMITTED: usize = 3;
}

/// Keeps the number of batches under way to a limit, and has all ranks pause after the same one.
pub(super) struct Gate<'a> {
    cluster: &'a Cluster,
    pub admitted: usize,
    is_shut: bool,
    end: usize,
    under_way: usize,
    pause: &'a (dyn Fn() -> bool + Sync),
    /// On rank 0, the batches that each rank has ended.
    retired: Vec<usize>,
}

impl<'a> Gate<'a> {
    pub fn new(
        cluster: &'a Cluster,
        batches: Range<usize>,
        under_way: usize,
        pause: &'a (dyn Fn() -> bool + Sync),
    ) -> Self {
        let Range { start, end } = batches;
        let retired = vec![start; if cluster.rank() == 0 { cluster.ranks() } else { 0 }];
        let mut gate =
            Self { cluster, admitted: start, is_shut: false, end, under_way, pause, retired };
        gate.admit(false);
        gate
    }

    pub fn has_ended(&self, retired: usize) -> bool {
        self.is_shut && self.retired.iter().chain([&retired]).all(|&ended| ended == self.admitted)
    }

    pub fn retired(&self, batches: usize) {
        let numbers = vec![kind::RETIRED, self.cluster.rank(), batches, (self.pause)().into()];
        self.cluster.send(0, Topic::Sieve, Message { numbers, packets: Vec::new() });
    }

    fn admit(&mut self, wants_pause: bool) {
        let Some(slowest) = self.retired.iter().min().filter(|_| !self.is_shut) else { return };
        let admitted =
            if wants_pause { self.admitted } else { self.end.min(slowest + self.under_way) };
        self.is_shut = wants_pause || admitted == self.end;
        if std::mem::replace(&mut self.admitted, admitted) < admitted || self.is_shut {
            for rank in self.cluster.others() {
                let numbers = vec![kind::ADMITTED, admitted, self.is_shut.into()];
                self.cluster.send(rank, Topic::Sieve, Message { numbers, packets: Vec::new() });
            }
        }
    }
}

impl Schedule<'_> {
    pub(super) fn pass_on(&self, batch: usize, stack: usize, packets: Vec<Packet>) {
        let message = Message { numbers: vec![kind::PACKETS, batch, stack], packets };
        self.cluster.send(self.shape.owner(stack, self.cluster.ranks()), Topic::Sieve, message);
    }

    /// Sends off what this rank's tiles of a batch have found for the layers of other ranks.
    pub(super) fn share(&mut self, number: usize) {
        let cluster = self.cluster;
        let batch = self.batch(number);
        batch.missing -= 1;
        for rank in cluster.others() {
            let mut message = Message { numbers: vec![kind::FOUND, number], packets: Vec::new() };
            for (layer, a) in batch.layers.clone().enumerate() {
                if a % cluster.ranks() == rank {
                    for (stack, found) in std::mem::take(&mut batch.found[layer]) {
                        message.numbers.extend([layer, stack, found.len()]);
                        message.packets.push(Words::packet(cast_slice(&found)));
                    }
                }
            }
            cluster.send(rank, Topic::Sieve, message);
        }
    }

    pub(super) fn read_mail(&mut self) {
        while let Some(Message { numbers, packets }) =
            self.cluster.receive(Topic::Sieve, Duration::ZERO)
        {
            match numbers[..] {
                [kind::PACKETS, _, stack] if packets.is_empty() => *self.front = stack,
                [kind::PACKETS, batch, stack] => {
                    let (sender, inbox) = channel();
                    packets.into_iter().for_each(|packet| _ = sender.send(packet));
                    let batch = self.batch(batch);
                    batch.next = stack;
                    batch.inbox = Some(inbox);
                }
                [kind::FOUND, batch, ref places @ ..] => {
                    let batch = self.batch(batch);
                    batch.missing -= 1;
                    for (&[layer, stack, length], found) in places.as_chunks().0.iter().zip(packets)
                    {
                        batch.found[layer].push((stack, cast_slice(&found)[..length].to_vec()));
                    }
                }
                [kind::RETIRED, rank, batches, wants_pause] => {
                    self.gate.retired[rank] = batches;
                    self.gate.admit(wants_pause != 0);
                }
                [kind::ADMITTED, batches, is_last] => {
                    self.gate.admitted = batches;
                    self.gate.is_shut = is_last != 0;
                }
                _ => unreachable!("a message of no known kind"),
            }
        }
    }
}
