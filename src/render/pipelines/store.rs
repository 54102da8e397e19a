//! Compiled pipelines, and those on their way.

use std::collections::HashMap;
use std::sync::Arc;

use anyhow::Result;

use super::compiler::{Compiler, Job};
use super::recipe::{Geometry, Key, Recipe};
use crate::gpu::{Device, Pipeline};

/// Why a frame that must not wait has been given up.
#[derive(Debug, thiserror::Error)]
#[error("a pipeline is still being compiled")]
pub(crate) struct StillCompiling;

pub(crate) struct Pipelines {
    /// Dropped before the compiler, so that what is still queued is called off.
    slots: HashMap<Key, (Recipe, Slot)>,
    compiler: Arc<Compiler>,
    /// If false, [`Self::get`] fails with [`StillCompiling`] instead of waiting.
    pub waits: bool,
}

enum Slot {
    Compiling(Job),
    Ready(Arc<Pipeline>),
}

impl Pipelines {
    pub fn new(device: &Arc<Device>) -> Self {
        Self { slots: HashMap::new(), compiler: Arc::new(Compiler::new(device)), waits: true }
    }

    /// An empty store with the same compiler.
    pub fn sibling(&self) -> Self {
        Self { slots: HashMap::new(), compiler: self.compiler.clone(), waits: true }
    }

    /// Queues a pipeline for compilation, unless it is known already.
    pub fn start(&mut self, recipe: Recipe) -> Result<()> {
        if !self.slots.contains_key(&recipe.key()) {
            self.slots.insert(recipe.key(), (recipe, Slot::Compiling(self.compiler.start(recipe)?)));
        }
        Ok(())
    }

    /// A pipeline, which is compiled if need be. After a failure, the next call tries again.
    pub fn get(&mut self, recipe: Recipe) -> Result<Arc<Pipeline>> {
        let key = recipe.key();
        match self.slots.get(&key) {
            Some((_, Slot::Ready(pipeline))) => return Ok(pipeline.clone()),
            Some((_, slot)) if !self.waits && slot.is_compiling() => return Err(StillCompiling.into()),
            _ => {}
        }
        let Some((_, Slot::Compiling(job))) = self.slots.remove(&key) else {
            return self.start(recipe).and_then(|()| self.get(recipe));
        };
        let pipeline = Arc::new(job.wait()?);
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
        matches!(self, Self::Compiling(job) if !job.has_ended())
    }
}
