//! Images that are not heights: textures, splat maps and the maps of materials.

mod decode;
mod stretch;

use std::path::Path;

use anyhow::{Context, Result, ensure};
use glam::UVec2;
use image::DynamicImage;

use super::convert;
use super::geo::Outline;
use super::request::Request;
use super::room::Room;
use super::source::{Source, cannot_read};
use crate::terrain::Region;
pub(super) use decode::Decoded;
use decode::{decode, read_header};

/// No GPU takes a larger texture.
const MAX_TEXTURE_SIDE: u32 = 32768;
/// The most pixels in a texture, a material's map or a splat map: 16384². On the GPU, that is 1.3 GiB.
pub const MAX_TEXTURE_PIXELS: u64 = 1 << 28;

/// Which of an image's bands are read, and as what.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Channels {
    /// Up to four, as numbers.
    Stored,
    /// Red, green and blue in sRGB, with an alpha that is 0 where there is no data. They are these bands, counted from 1,
    /// or else the image's own.
    Colour(Option<[u32; 3]>),
}

impl Channels {
    /// The bands counted from 0.
    pub(super) fn check_bands(bands: [u32; 3], count: usize) -> Result<[usize; 3]> {
        let last = bands.into_iter().fold(0, u32::max);
        ensure!(!bands.contains(&0) && last as usize <= count, "--bands asks for band {last}, and it has {count}");
        Ok(bands.map(|band| band as usize - 1))
    }
}

/// Fails for an image that is too large to be used whole.
pub fn check_texture_size(UVec2 { x: width, y: height }: UVec2) -> Result<()> {
    ensure!(
        width.max(height) <= MAX_TEXTURE_SIDE && u64::from(width) * u64::from(height) <= MAX_TEXTURE_PIXELS,
        "it is {width}x{height}, and the limit is {MAX_TEXTURE_SIDE} a side and 16384x16384 pixels in all; scale it down"
    );
    Ok(())
}

/// An image's stored size and its place, from its header and sidecars alone.
pub fn image_outline(path: &Path) -> Result<Outline> {
    let outline = convert::outline(path, false, &|source| {
        let (_, size, metadata) = read_header(source, &mut Vec::new())?;
        Ok(Outline { size, place: metadata.place() })
    });
    outline.with_context(|| cannot_read(path))
}

/// Decodes a material's map as it is stored: no gamma, colour profile or premultiplication is applied.
pub fn read_picture(path: &Path) -> Result<DynamicImage> {
    let mut read = |source: &mut Source| {
        let decoded = decode(source, Channels::Stored, &check_texture_size, &mut Vec::new())?;
        // Whoever takes a picture of floats takes it for linear light.
        let is_misleading = decoded.pixels.as_flat_samples_f32().is_some() && !decoded.is_linear;
        Ok(if is_misleading { decoded.pixels.into_rgba16().into() } else { decoded.pixels })
    };
    convert::decode(path, Request::all(Room::Memory), false, &mut read).with_context(|| cannot_read(path))
}

/// Reads a picture that has a pixel for each of so many samples. If the terrain is cropped, the picture may be of all
/// of it.
pub fn read_sample_map(path: &Path, samples: UVec2, crop: Option<Region>) -> Result<DynamicImage> {
    let read = || {
        let mut source = Source::open(path)?;
        let (_, size, _) = read_header(&mut source, &mut Vec::new())?;
        source.request.part = crop.filter(|crop| size != samples && crop.last.cmplt(size).all());
        let is_its_own = size == samples || source.request.part.is_some();
        ensure!(is_its_own, "it is {}x{}, and the terrain has {}x{} samples", size.x, size.y, samples.x, samples.y);
        Ok(decode(&mut source, Channels::Stored, &|_| Ok(()), &mut Vec::new())?.pixels)
    };
    read().with_context(|| cannot_read(path))
}

/// Reads a texture or a splat map, or `part` of its stored pixels, with 8 bits in each channel. One with no place on a
/// map is turned as its EXIF data says. What had to be assumed is added to `notes`, under the file's name.
pub fn read_image(
    path: &Path,
    part: Option<Region>,
    channels: Channels,
    notes: &mut Vec<String>,
) -> Result<DynamicImage> {
    let mut read = |source: &mut Source| {
        let mut remarks = Vec::new();
        let decoded = decode(source, channels, &check_texture_size, &mut remarks)?;
        let Decoded { orientation, is_placed, .. } = decoded;
        let mut image = match channels {
            Channels::Stored => stretch::weights(decoded, &mut remarks),
            Channels::Colour(_) => stretch::colours(decoded, &mut remarks).into(),
        };
        if !is_placed {
            image.apply_orientation(orientation);
        }
        notes.extend(remarks.iter().map(|remark| format!("{}: {remark}", path.display())));
        Ok(image)
    };
    let request = Request { part, ..Request::all(Room::Memory) };
    convert::decode(path, request, false, &mut read).with_context(|| cannot_read(path))
}
