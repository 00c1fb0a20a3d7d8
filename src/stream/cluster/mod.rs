//! Several processes, or *ranks*, that share one run. One process is a cluster of one rank.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::mpsc::{Receiver, Sender, channel};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use ahash::AHashMap;
use bytemuck::cast_slice;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::{Layer, Monitor, Packet, Sink, Words, lock};
use crate::model::{Error, Result};
use crate::tuning::cluster::POLL;

/// Each has its own mailbox. Messages from one rank to another keep their order.
#[derive(Clone, Copy)]
pub(crate) enum Topic {
    Sieve,
    Results,
    Agreement,
}

#[derive(Default)]
pub(crate) struct Message {
    pub numbers: Vec<usize>,
    pub packets: Vec<Packet>,
    pub lists: Vec<Vec<u32>>,
}

impl Message {
    pub fn of_numbers(numbers: &[usize]) -> Self {
        Self { numbers: numbers.into(), ..Self::default() }
    }

    /// Its first number is their length.
    fn of_bytes(bytes: &[u8]) -> Self {
        Self { packets: vec![Words::packet(bytes)], ..Self::of_numbers(&[bytes.len()]) }
    }

    fn bytes(&self) -> &[u8] {
        &cast_slice(&self.packets[0])[..self.numbers[0]]
    }

    pub(super) fn of_value(value: &impl Serialize) -> Self {
        Self::of_bytes(&serde_json::to_vec(value).expect("numbers and text"))
    }

    pub(super) fn value<T: DeserializeOwned>(&self) -> T {
        serde_json::from_slice(self.bytes()).expect("what the same program has sent")
    }
}

/// A message on its way to a rank.
pub(super) type Letter = (usize, Topic, Message);

/// The ranks of a run, as one of them sees it. Rank 0 has the results.
#[derive(Clone)]
pub struct Cluster(Arc<Shared>);

struct Shared {
    rank: usize,
    ranks: usize,
    /// Those on this machine.
    here: usize,
    outgoing: Sender<Letter>,
    mailboxes: [(Sender<Message>, Mutex<Receiver<Message>>); 3],
    has_failed: AtomicBool,
}

impl Default for Cluster {
    /// This process alone.
    fn default() -> Self {
        Self::new(0, 1, 1).0
    }
}

impl std::fmt::Debug for Cluster {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Cluster(rank {} of {})", self.rank(), self.ranks())
    }
}

impl Cluster {
    /// One rank, and the letters that it sends to the others.
    pub(super) fn new(rank: usize, ranks: usize, here: usize) -> (Self, Receiver<Letter>) {
        let (outgoing, letters) = channel();
        let mailboxes = [(); 3].map(|()| channel()).map(|(to, from)| (to, Mutex::new(from)));
        let has_failed = AtomicBool::new(false);
        (Self(Arc::new(Shared { rank, ranks, here, outgoing, mailboxes, has_failed })), letters)
    }

    /// Runs `work` as each of some ranks, on threads of this process.
    #[cfg(test)]
    pub(crate) fn simulate<T: Send>(ranks: usize, work: impl Fn(Self) -> T + Sync) -> Vec<T> {
        let (all, posts): (Vec<_>, Vec<_>) = (0..ranks).map(|r| Self::new(r, ranks, ranks)).unzip();
        let has_ended = AtomicBool::new(false);
        std::thread::scope(|scope| {
            scope.spawn(|| {
                let posts = posts;
                while !has_ended.load(Relaxed) {
                    for (rank, topic, message) in posts.iter().flat_map(Receiver::try_iter) {
                        all[rank].arrive(topic, message);
                    }
                    std::thread::sleep(POLL);
                }
            });
            let working: Vec<_> =
                all.iter().map(|rank| scope.spawn(|| work(rank.clone()))).collect();
            let ended: Vec<_> = working.into_iter().map(|thread| thread.join()).collect();
            has_ended.store(true, Relaxed);
            ended.into_iter().map(|result| result.unwrap()).collect()
        })
    }

    /// This process's number, from 0.
    pub fn rank(&self) -> usize {
        self.0.rank
    }

    /// The number of processes.
    pub fn ranks(&self) -> usize {
        self.0.ranks
    }

    pub(crate) fn ranks_here(&self) -> usize {
        self.0.here
    }

    pub(crate) fn others(&self) -> impl Iterator<Item = usize> {
        (0..self.ranks()).filter(|&rank| rank != self.rank())
    }

    /// Never waits.
    pub(crate) fn send(&self, rank: usize, topic: Topic, message: Message) {
        if rank == self.rank() {
            self.arrive(topic, message);
        } else {
            _ = self.0.outgoing.send((rank, topic, message));
        }
    }

    pub(super) fn arrive(&self, topic: Topic, message: Message) {
        _ = self.0.mailboxes[topic as usize].0.send(message);
    }

    /// Hears that the run has ended on a rank that this one cannot do without.
    #[cfg(feature = "mpi")]
    pub(super) fn fail(&self) {
        self.0.has_failed.store(true, Relaxed);
    }

    pub(crate) fn check(&self) -> Result<()> {
        if self.0.has_failed.load(Relaxed) { Err(Error::Stopped) } else { Ok(()) }
    }

    pub(crate) fn receive(&self, topic: Topic, patience: Duration) -> Option<Message> {
        lock(&self.0.mailboxes[topic as usize].1).recv_timeout(patience).ok()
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
