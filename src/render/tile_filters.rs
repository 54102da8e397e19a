//! Compute passes over arrays of RGBA tiles. The array must be in [`Use::ComputeWrite`].

use std::sync::Arc;

use anyhow::Result;
use bytemuck::{Pod, Zeroable};
use glam::UVec2;

use super::shaders;
use crate::gpu::vk::DescriptorType as Kind;
use crate::gpu::{ComputePipeline, Descriptor, Device, Image, Recorder, Use};
use crate::terrain::{Region, TilePyramid};

/// `local_size_x` and `local_size_y` in both shaders.
const WORKGROUP_SIDE: u32 = 8;
/// Far below the least that a device allows a storage buffer.
const BAND_BYTES: u32 = 1 << 22;

/// As in `shaders/tiles/average.comp`.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(super) struct Job {
    pub first: UVec2,
    pub last: UVec2,
    pub level: u32,
    pub first_layer: u32,
    padding: [u32; 2],
}

/// As in `shaders/tiles/channel.comp`.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(super) struct ChannelJob {
    pub first: UVec2,
    pub size: UVec2,
    pub channel: u32,
    padding: [u32; 3],
}

/// An array of tiles, or one of several that an image holds.
#[derive(Clone, Copy)]
pub(super) struct TileArray<'a> {
    pub image: &'a Image,
    pub first_layer: u32,
    pub pyramid: &'a TilePyramid,
    pub table: Descriptor<'a>,
}

pub(super) struct TileFilters {
    average: ComputePipeline,
    channel: ComputePipeline,
}

impl TileFilters {
    pub fn new(device: &Arc<Device>) -> Result<Self> {
        let bindings = [Kind::UNIFORM_BUFFER, Kind::UNIFORM_BUFFER, Kind::STORAGE_BUFFER, Kind::STORAGE_IMAGE];
        let pipeline = |shader| ComputePipeline::new(device, shader, &[&bindings], &[]);
        Ok(Self { average: pipeline(&shaders::TILES_AVERAGE_COMP)?, channel: pipeline(&shaders::TILES_CHANNEL_COMP)? })
    }

    /// Carries a change to the finest level into all the others.
    pub fn average(&self, recorder: &mut Recorder, tiles: TileArray, changed: Region) -> Result<()> {
        for (level, points @ Region { first, last }) in tiles.pyramid.reached_by(changed).skip(1) {
            let job = Job { first, last, level: level.level, first_layer: tiles.first_layer, padding: [0; 2] };
            dispatch(recorder, &self.average, tiles, (job, &[0]), points)?;
        }
        Ok(())
    }

    /// Replaces one channel of some samples in the finest level.
    pub fn set_channel(
        &self,
        recorder: &mut Recorder,
        tiles: TileArray,
        (channel, samples): (u32, Region),
        byte: impl Fn(UVec2) -> u8,
    ) -> Result<()> {
        let rows = (BAND_BYTES / samples.size().x).max(1);
        for y in (samples.first.y..=samples.last.y).step_by(rows as usize) {
            let band =
                Region { first: samples.first.with_y(y), last: samples.last.with_y(samples.last.y.min(y + rows - 1)) };
            let mut words = vec![0_u32; band.size().element_product().div_ceil(4) as usize];
            let bytes = bytemuck::cast_slice_mut(&mut words);
            band.points().enumerate().for_each(|(index, at)| bytes[index] = byte(at));
            let job = ChannelJob { first: band.first, size: band.size(), channel, padding: [0; 3] };
            dispatch(recorder, &self.channel, tiles, (job, &words), band)?;
        }
        Ok(())
    }
}

fn dispatch(
    recorder: &mut Recorder,
    pipeline: &ComputePipeline,
    tiles: TileArray,
    (job, words): (impl Pod, &[u32]),
    points: Region,
) -> Result<()> {
    let (job, words) = (recorder.write_discard(&[job])?.untyped(), recorder.write_discard(words)?.untyped());
    let descriptors =
        [Descriptor::Uniform(job), tiles.table, Descriptor::Storage(words), Descriptor::StorageImage(tiles.image)];
    recorder.image_barrier(tiles.image, Use::ComputeWrite, Use::ComputeWrite);
    Ok(recorder.dispatch(
        pipeline,
        &[&descriptors],
        points.size().map(|side| side.div_ceil(WORKGROUP_SIDE)).extend(1),
    )?)
}
