//! The sun's shadows, swept across the heights by a compute shader whenever the sun moves.
//!
//! They belong to the samples, not to the triangles, so every path and level of detail has the same ones, at any range.

use std::sync::Arc;

use anyhow::Result;
use bytemuck::{Pod, Zeroable};
use glam::{DVec2, IVec2, UVec3, Vec2};

use super::shaders;
use super::tiles::Tiles;
use crate::gpu::vk::DescriptorType as Kind;
use crate::gpu::{ComputePipeline, Descriptor, Device, Image, Recorder, Use};
use crate::scene::{Effect, View};
use crate::terrain::Heightmap;

/// In degrees: twice the real sun's, as the air around it is bright too.
const SUN_RADIUS: f64 = 0.55;

/// As in `shaders/shadows/sweep.comp`.
#[repr(C)]
#[derive(Clone, Copy, PartialEq, Pod, Zeroable)]
pub(super) struct Sweep {
    pub start: IVec2,
    pub ahead: IVec2,
    pub aside: IVec2,
    pub drops: Vec2,
    pub drift: f32,
    pub steps: i32,
    pub first_line: i32,
    pub width: i32,
    pub water_level: f32,
    padding: [u32; 3],
}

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
        let wanted =
            (view.drawing.applies(Effect::Shadows) && view.light.elevation > -1.0).then(|| Sweep::new(terrain, view));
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
                    None => ComputePipeline::new(&self.device, &shaders::SHADOWS_SWEEP_COMP, &BINDINGS, &[])?,
                };
                let (own, lines) =
                    (recorder.write_discard(&[sweep])?.untyped(), (sweep.width - sweep.first_line) as u32);
                recorder.dispatch(
                    self.sweep.insert(pipeline),
                    &descriptors(own),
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

impl Sweep {
    /// Lines start at the corner nearest the sun, and step a whole sample along the axis that they follow most.
    fn new(terrain: &Heightmap, view: &View) -> Self {
        let away = -view.light.bearing() / terrain.cell();
        let signs = IVec2::select(away.cmplt(DVec2::ZERO), IVec2::NEG_ONE, IVec2::ONE);
        let major = if away.x.abs() >= away.y.abs() { IVec2::X } else { IVec2::Y };
        let (minor, size) = (IVec2::ONE - major, terrain.size().as_ivec2());
        let step_metres = 1.0 / away.abs().max_element();
        let (drift, steps) = (away.abs().min_element() * step_metres, size.dot(major));

        // Near the horizon the sun shrinks, so that level ground is never half in its own shadow.
        let elevation = view.light.elevation.clamp(0.02, 89.0);
        let radius = SUN_RADIUS.min(elevation / 3.0);
        Self {
            start: (size - 1) * (1 - signs) / 2,
            ahead: major * signs,
            aside: minor * signs,
            drops: (step_metres
                * DVec2::new(elevation - radius, elevation + radius).map(|angle| angle.to_radians().tan()))
            .as_vec2(),
            drift: drift as f32,
            steps,
            first_line: -(drift * f64::from(steps)).ceil() as i32 - 1,
            width: size.dot(minor),
            water_level: view.water_level(terrain).unwrap_or(f32::MIN),
            padding: [0; 3],
        }
    }
}
