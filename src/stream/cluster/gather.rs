//! What all ranks do together, through rank 0: agreeing, and merging their layers.

use std::sync::Mutex;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use ahash::AHashMap;
use bytemuck::cast_slice;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::{Cluster, Message, Topic};
use crate::model::{Error, Result};
use crate::stream::{Layer, Monitor, Sink, Words, lock};
use crate::tuning::cluster::POLL;

impl Message {
    /// Its first number is their length.
    fn of_bytes(bytes: &[u8]) -> Self {
        Self { packets: vec![Words::packet(bytes)], ..Self::of_numbers(&[bytes.len()]) }
    }

    fn bytes(&self) -> &[u8] {
        &cast_slice(&self.packets[0])[..self.numbers[0]]
    }

    pub(in crate::stream) fn of_value(value: &impl Serialize) -> Self {
        Self::of_bytes(&serde_json::to_vec(value).expect("numbers and text"))
    }

    pub(in crate::stream) fn value<T: DeserializeOwned>(&self) -> T {
        serde_json::from_slice(self.bytes()).expect("what the same program has sent")
    }
}

impl Cluster {
    /// Hears that the run has ended on a rank that this one cannot do without.
    #[cfg(feature = "mpi")]
    pub(in crate::stream) fn fail(&self) {
        self.0.has_failed.store(true, Relaxed);
    }

    pub(crate) fn check(&self) -> Result<()> {
        if self.0.has_failed.load(Relaxed) { Err(Error::Stopped) } else { Ok(()) }
    }

    fn wait_for_agreement<T: DeserializeOwned>(&self) -> Result<T> {
        loop {
            // What rank 0 decided before it ended still counts.
            let checked = self.check();
            if let Some(message) = self.receive(Topic::Agreement, POLL) {
                return Ok(message.value());
            }
            checked?;
        }
    }

    /// Every rank gives something, rank 0 decides from them all, and every rank gets the decision.
    pub(crate) fn agree<G: Serialize + DeserializeOwned, D: Serialize + DeserializeOwned>(
        &self,
        given: G,
        decide: impl FnOnce(Vec<G>) -> Result<D>,
    ) -> Result<D> {
        self.send(0, Topic::Agreement, Message::of_value(&given));
        if self.rank() != 0 {
            return self.wait_for_agreement();
        }
        let all = (0..self.ranks()).map(|_| self.wait_for_agreement()).collect::<Result<_>>()?;
        let decision = decide(all)?;
        for rank in self.others() {
            self.send(rank, Topic::Agreement, Message::of_value(&decision));
        }
        Ok(decision)
    }

    /// A [fold](super::Layers::fold) over layers from `first` on, of which `stream` delivers some on
    /// each rank. They are mapped there, and merged on rank 0, where `stream` must end last.
    pub(crate) fn fold(
        &self,
        first: u64,
        monitor: &dyn Monitor,
        map: &Map<'_>,
        merge: &mut Merge<'_>,
        stream: impl FnOnce(&dyn Sink) -> Result<()>,
    ) -> Result<()> {
        let queue = Mutex::new(Queue { next: first, ready: AHashMap::new(), merge });
        let gather = Gather { cluster: self, monitor, map, queue, closed: None.into() };
        let streamed = stream(&gather);
        if let Some(cause) = lock(&gather.closed).take() {
            return Err(cause);
        }
        streamed.and_then(|()| gather.merge_due())
    }
}

/// A layer's result is bytes, which can be made on any rank.
pub(crate) type Map<'a> = dyn Fn(Layer<'_>) -> Vec<u8> + Sync + 'a;
type Merge<'a> = dyn FnMut(&[u8]) -> Result<()> + Send + 'a;

struct Gather<'a> {
    cluster: &'a Cluster,
    monitor: &'a dyn Monitor,
    map: &'a Map<'a>,
    queue: Mutex<Queue<'a>>,
    closed: Mutex<Option<Error>>,
}

struct Queue<'a> {
    next: u64,
    ready: AHashMap<u64, Message>,
    merge: &'a mut Merge<'a>,
}

impl Gather<'_> {
    /// Rank 0's workers merge, so a slow consumer holds the whole run back.
    fn merge_due(&self) -> Result<()> {
        let queue = &mut *lock(&self.queue);
        while let Some(result) = self.cluster.receive(Topic::Results, Duration::ZERO) {
            queue.ready.insert(result.numbers[1] as u64, result);
        }
        while let Some(result) = queue.ready.remove(&queue.next) {
            (queue.merge)(result.bytes())?;
            queue.next += 1;
        }
        Ok(())
    }
}

impl Monitor for Gather<'_> {
    fn check(&self) -> Result<()> {
        if lock(&self.closed).is_some() {
            return Err(Error::Stopped);
        }
        self.cluster.check().and_then(|()| self.monitor.check())
    }

    fn advance(&self, done: f64, positions: u64) {
        self.monitor.advance(done, positions * self.cluster.ranks() as u64);
    }
}

impl Sink for Gather<'_> {
    fn deliver(&self, layer: Layer<'_>, _: u64) -> Result<()> {
        let mut message = Message::of_bytes(&(self.map)(layer));
        message.numbers.push(layer.a as usize);
        self.cluster.send(0, Topic::Results, message);
        self.merge_due()
    }

    fn close(&self, cause: Error) {
        let closed = &mut *lock(&self.closed);
        if matches!(closed, None | Some(Error::Stopped)) {
            *closed = Some(cause);
        }
    }
}
