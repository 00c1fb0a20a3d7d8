//! Layers as an iterator.

use std::sync::mpsc::{Receiver, sync_channel};
use std::thread::JoinHandle;

use super::{Layer, Layers, Stream, Watch};
use crate::model::{Error, Packing, Position, Result};

/// A [`Layer`] that owns its positions.
#[derive(Clone, Debug)]
pub struct OwnedLayer {
    a: u64,
    packing: Packing,
    positions: Vec<Position>,
}

impl OwnedLayer {
    /// The layer's a, packing and positions.
    pub fn as_layer(&self) -> Layer<'_> {
        Layer { a: self.a, packing: self.packing, positions: &self.positions }
    }
}

/// The iterator of [`Layers::pull`]. An error is its last item.
#[derive(Debug)]
pub struct Pull {
    layers: Option<Receiver<OwnedLayer>>,
    watch: Watch,
    /// The thread that makes the layers, until it has ended.
    producer: Option<Result<JoinHandle<Result<()>>>>,
}

impl Pull {
    pub(super) fn start(source: impl Stream + Send + 'static) -> Self {
        let (sender, layers) = sync_channel(1);
        let watch = Watch::default();
        let source = source.watched(&watch);
        let threads = rayon::current_num_threads();
        let no_threads = move |cause: String| Error::NoThreads { threads, cause };
        let produce = move || {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build();
            pool.map_err(|error| no_threads(error.to_string()))?.install(|| {
                source.fold(
                    |Layer { a, packing, positions }| {
                        Ok(OwnedLayer { a, packing, positions: positions.into() })
                    },
                    |layer| sender.send(layer).map_err(|_| Error::Stopped),
                )
            })
        };
        let producer = std::thread::Builder::new().spawn(produce);
        let producer = producer.map_err(|error| no_threads(error.to_string()));
        Self { layers: Some(layers), watch, producer: Some(producer) }
    }
}

impl Iterator for Pull {
    type Item = Result<OwnedLayer>;

    fn next(&mut self) -> Option<Self::Item> {
        if let Ok(layer) = self.layers.as_ref()?.recv() {
            return Some(Ok(layer));
        }
        let ended = self.producer.take()?.and_then(|producer| {
            producer.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
        });
        ended.err().map(Err)
    }
}

impl Drop for Pull {
    /// Waits for the producer, so that its memory is free when this returns.
    fn drop(&mut self) {
        self.watch.cancel();
        self.layers = None;
        if let Some(Ok(producer)) = self.producer.take() {
            _ = producer.join();
        }
    }
}
