//! Compiled pipelines, and those on their way. A driver can take a second over one, so all are compiled on other threads.

use std::collections::HashMap;
use std::sync::{Arc, LazyLock};

use anyhow::{Context, Result, anyhow};
use crossbeam_channel::Receiver;
use rayon::{ThreadPool, ThreadPoolBuildError, ThreadPoolBuilder};

use super::recipe::{Geometry, Key, Recipe};
use crate::gpu::{Device, Pipeline};

/// A frame has about this many pipelines that are slow to compile.
const MAX_THREADS: usize = 4;

/// Apart from rayon's global pool, where a frame's own parallel work would have to queue behind the compiles.
static COMPILERS: LazyLock<Result<ThreadPool, ThreadPoolBuildError>> = LazyLock::new(|| {
    let threads = rayon::current_num_threads().min(MAX_THREADS);
    ThreadPoolBuilder::new().num_threads(threads).thread_name(|_| "pipeline compiler".into()).build()
});

/// Why a frame that must not wait has been given up.
#[derive(Debug, thiserror::Error)]
#[error("a pipeline is still being compiled")]
pub(crate) struct StillCompiling;

pub(crate) struct Pipelines {
    device: Arc<Device>,
    slots: HashMap<Key, (Recipe, Slot)>,
    /// If false, [`Self::get`] fails with [`StillCompiling`] instead of waiting.
    pub waits: bool,
}

enum Slot {
    Compiling(Receiver<Result<Pipeline>>),
    Ready(Arc<Pipeline>),
}

impl Pipelines {
    pub fn new(device: &Arc<Device>) -> Self {
        Self { device: device.clone(), slots: HashMap::new(), waits: true }
    }

    /// Queues a pipeline for compilation, unless it is known already.
    pub fn start(&mut self, recipe: Recipe) -> Result<()> {
        if !self.slots.contains_key(&recipe.key()) {
            let compilers = COMPILERS.as_ref().map_err(|error| anyhow!("no thread can be started: {error}"))?;
            let (device, (sender, receiver)) = (self.device.clone(), crossbeam_channel::bounded(1));
            compilers.spawn_fifo(move || {
                let pipeline = recipe.compile(&device);
                // First, because whoever receives the pipeline may close the device at once.
                drop(device);
                let _ = sender.send(pipeline);
            });
            self.slots.insert(recipe.key(), (recipe, Slot::Compiling(receiver)));
        }
        Ok(())
    }

    /// A pipeline, which is compiled if need be. After a failure, the next call tries again.
    pub fn get(&mut self, recipe: Recipe) -> Result<Arc<Pipeline>> {
        let key = recipe.key();
        let compiled = match self.slots.get(&key) {
            Some((_, Slot::Ready(pipeline))) => return Ok(pipeline.clone()),
            Some((_, slot)) if !self.waits && slot.is_compiling() => return Err(StillCompiling.into()),
            Some((_, Slot::Compiling(receiver))) => receiver.recv(),
            None => return self.start(recipe).and_then(|()| self.get(recipe)),
        };
        self.slots.remove(&key);
        let pipeline = Arc::new(compiled.context("the compiler's thread has ended")??);
        self.slots.insert(key, (recipe, Slot::Ready(pipeline.clone())));
        Ok(pipeline)
    }

    pub fn is_compiling(&self) -> bool {
        self.slots.values().any(|(_, slot)| slot.is_compiling())
    }

    /// The geometry of each graphics pipeline that has been asked for.
    pub fn geometries(&self) -> Vec<Geometry> {
        let geometry = |(recipe, _): &(Recipe, Slot)| match recipe {
            Recipe::Graphics(geometry, ..) => Some(*geometry),
            Recipe::Compute(..) => None,
        };
        self.slots.values().filter_map(geometry).collect()
    }
}

impl Slot {
    fn is_compiling(&self) -> bool {
        matches!(self, Self::Compiling(receiver) if receiver.is_empty())
    }
}

/// A compile holds the device, so it must have ended before the device can close.
impl Drop for Pipelines {
    fn drop(&mut self) {
        for (_, slot) in self.slots.values() {
            if let Slot::Compiling(receiver) = slot {
                let _ = receiver.recv();
            }
        }
    }
}
