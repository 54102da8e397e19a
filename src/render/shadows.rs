//! The sun's shadows, swept across the heights by a compute shader whenever the sun moves.
//!
//! They belong to the samples, not to the triangles, so every path and level of detail has the same ones, at any range.

use std::sync::Arc;

use anyhow::Result;
use glam::UVec3;

use super::shaders;
use super::tiles::Tiles;
use crate::gpu::vk::DescriptorType as Kind;
use crate::gpu::{ComputePipeline, Descriptor, Device, Image, Recorder, Use};
use crate::scene::View;
use crate::terrain::{Heightmap, Sweep};

pub(super) struct Shadows {
    device: Arc<Device>,
    sweep: Option<ComputePipeline>,
    /// What the light tiles show. The inner `None` is no shadows, and the outer that the tiles are new.
    shown: Option<Option<Sweep>>,
}

const BINDINGS: [Kind; 4] =
    [Kind::UNIFORM_BUFFER, Kind::UNIFORM_BUFFER, Kind::COMBINED_IMAGE_SAMPLER, Kind::STORAGE_IMAGE];

impl Shadows {
    pub fn new(device: &Arc<Device>) -> Self {
        Self { device: device.clone(), sweep: None, shown: None }
    }

    pub fn forget(&mut self) {
        self.shown = None;
    }

    /// Brings the light tiles up to date. While the sun stands still, this records nothing.
    pub fn record(
        &mut self,
        recorder: &mut Recorder,
        tiles: &Tiles,
        light: &Image,
        terrain: &Heightmap,
        view: &View,
    ) -> Result<()> {
        let wanted = view.sun(terrain).map(|sun| Sweep::new(terrain.size(), terrain.cell(), sun));
        // Shadows that are switched off may stay in the tiles, since no shader reads them.
        if self.shown.is_some_and(|shown| wanted.is_none() || shown == wanted) {
            return Ok(());
        }
        let [table, heights, _] = tiles.descriptors();
        let descriptors = |own| [Descriptor::Uniform(own), table, heights, Descriptor::StorageImage(light)];
        recorder.labelled(c"shadows", |recorder| {
            recorder.image_barrier(light, Use::ShaderRead, Use::ComputeWrite);
            if let Some(sweep) = wanted {
                let pipeline = match self.sweep.take() {
                    Some(pipeline) => pipeline,
                    None => ComputePipeline::new(&self.device, &shaders::SHADOWS_SWEEP_COMP, &[&BINDINGS], &[])?,
                };
                let (own, lines) =
                    (recorder.write_discard(&[sweep])?.untyped(), (sweep.width - sweep.first_line) as u32);
                recorder.dispatch(
                    self.sweep.insert(pipeline),
                    &[&descriptors(own)],
                    UVec3::new(lines.div_ceil(32), 1, 1),
                )?;
            }
            tiles.filters.average(recorder, tiles.array(light, 0), terrain.region())?;
            recorder.image_barrier(light, Use::ComputeWrite, Use::ShaderRead);
            recorder.end_span("shadows");
            self.shown = Some(wanted);
            Ok(())
        })
    }
}
