//! GeoTIFF.

use std::fs::File;
use std::io::BufReader;

use anyhow::{Result, bail};
use glam::DVec2;
use tiff::decoder::{Decoder, DecodingResult, Limits};
use tiff::tags::Tag;

use super::damaged;
use super::raster::Raster;
use crate::terrain::check_size;

pub(super) fn read(file: BufReader<File>) -> Result<Raster> {
    let mut decoder = Decoder::new(file).map_err(damaged)?.with_limits(Limits::unlimited());
    let (width, height) = decoder.dimensions().map_err(damaged)?;
    let size = check_size(width.into(), height.into())?;
    let scale = decoder.get_tag_f64_vec(Tag::ModelPixelScaleTag).ok();
    let cell = scale.and_then(|scale| scale.first_chunk().copied().map(DVec2::from));
    let (values, is_unsigned) = match decoder.read_image().map_err(damaged)? {
        DecodingResult::F32(values) => (values, false),
        DecodingResult::I16(values) => (values.into_iter().map(f32::from).collect(), false),
        DecodingResult::U16(values) => (values.into_iter().map(f32::from).collect(), true),
        _ => bail!("its samples are not 16-bit integers or 32-bit floats"),
    };
    Ok(Raster { size, values, is_unsigned, cell })
}
