//! Refuses textures and splat maps that are too large, from their headers, before any of them is decoded.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use glam::UVec2;

use crate::formats::{MAX_TEXTURE_PIXELS, Outline, cannot_read, check_texture_size, image_outline};
use crate::memory;

/// Weights may grow to this many pixels to match each other, however small their maps are.
const FREE_GROWTH_PIXELS: u64 = 4096 * 4096;
/// Beyond that, to this many times the pixels of the largest.
const MAX_GROWTH: u64 = 4;

// Bytes for each pixel at the peak, with half as much again for the rest of the program. A software device's copy and
// the mip levels count.
const TEXTURE_BYTES: u64 = 24;
const SPLAT_MAP_BYTES: u64 = 12;
const PACKED_WEIGHT_BYTES: u64 = 24;

/// For a texture that spans the terrain. Of a georeferenced one only a part may be read, so it is checked later.
pub(in crate::scene) fn check_texture(path: &Path) -> Result<()> {
    size_if_read_whole(path)?.map_or(Ok(()), check_memory).with_context(|| cannot_read(path))
}

/// For so many pixels of a texture or a splat map.
pub(in crate::scene) fn check_memory(size: UVec2) -> Result<()> {
    memory::check_available(TEXTURE_BYTES * pixels(size))
}

fn size_if_read_whole(path: &Path) -> Result<Option<UVec2>> {
    let Outline { size, place: None } = image_outline(path)? else { return Ok(None) };
    check_texture_size(size).map(|()| Some(size)).with_context(|| cannot_read(path))
}

/// `files` are the splat and alpha maps of so many layers, which are packed into images of one size.
pub(in crate::scene) fn check_weights(files: &[&PathBuf], layers: usize) -> Result<()> {
    let sizes = files.iter().filter_map(|file| size_if_read_whole(file).transpose()).collect::<Result<Vec<_>>>()?;
    check_weight_sizes(sizes, layers)
}

/// `sizes` are those of the weights of so many layers, each of which spans the terrain.
pub(in crate::scene) fn check_weight_sizes(sizes: Vec<UVec2>, layers: usize) -> Result<()> {
    let common @ UVec2 { x, y } = sizes.iter().copied().fold(UVec2::ZERO, UVec2::max);
    let largest = sizes.iter().copied().map(pixels).max().unwrap_or(0);
    let limit = (MAX_GROWTH * largest).clamp(FREE_GROWTH_PIXELS, MAX_TEXTURE_PIXELS);
    ensure!(
        pixels(common) <= limit,
        "the splat and alpha maps all span the terrain, so each would grow to {x}x{y}, and the limit for these maps \
         is {limit} pixels; give them one shape"
    );
    let decoded = SPLAT_MAP_BYTES * sizes.into_iter().map(pixels).sum::<u64>();
    let packed = PACKED_WEIGHT_BYTES * pixels(common) * layers.div_ceil(4) as u64;
    memory::check_available(decoded.max(packed))
        .with_context(|| format!("cannot hold splat maps of {x}x{y} for {layers} layers"))
}

fn pixels(size: UVec2) -> u64 {
    size.as_u64vec2().element_product()
}
