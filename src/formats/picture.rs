//! Ordinary image files: heightmaps, materials and splat maps.

use std::fs::File;
use std::io::BufReader;
use std::path::Path;

use anyhow::{Context, Result, bail};
use glam::UVec2;
use image::{DynamicImage, ImageDecoder, ImageFormat, ImageReader};

use super::raster::Raster;
use super::{cannot_read, damaged, open};
use crate::terrain::check_size;

/// Decodes an image as it is stored: no gamma, colour profile or premultiplication is applied.
pub fn read_picture(path: &Path) -> Result<DynamicImage> {
    open(path).and_then(|file| decode(file, path)).with_context(|| cannot_read(path))
}

pub(super) fn read(file: BufReader<File>, path: &Path) -> Result<Raster> {
    let picture = decode(file, path)?;
    let size: UVec2 = check_size(picture.width().into(), picture.height().into())?;
    let channels = usize::from(picture.color().channel_count());
    let values = match (picture.as_flat_samples_u8(), picture.as_flat_samples_u16()) {
        (Some(flat), _) => flat.samples.iter().step_by(channels).map(|&value| value.into()).collect(),
        (_, Some(flat)) => flat.samples.iter().step_by(channels).map(|&value| value.into()).collect(),
        _ => bail!("its samples are not 8 or 16 bits"),
    };
    Ok(Raster { size, values, is_unsigned: true, cell: None })
}

fn decode(file: BufReader<File>, path: &Path) -> Result<DynamicImage> {
    let format = ImageFormat::from_path(path).ok().context("its extension names no image format")?;
    let decoder = ImageReader::with_format(file, format).with_guessed_format()?.into_decoder().map_err(damaged)?;
    let (width, height) = decoder.dimensions();
    check_size(width.max(2).into(), height.max(2).into())?;
    DynamicImage::from_decoder(decoder).map_err(damaged)
}
