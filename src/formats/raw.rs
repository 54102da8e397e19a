//! RAW: bare little-endian samples, with no header.

use std::fs::File;
use std::io::{BufReader, Read};

use anyhow::{Result, ensure};
use bytemuck::Pod;
use glam::UVec2;

use super::options::ReadOptions;
use super::raster::Raster;
use crate::terrain::check_size;

pub(super) fn read<T: Pod + Into<f32>>(mut file: BufReader<File>, options: &ReadOptions) -> Result<Raster> {
    let (bytes, each) = (file.get_ref().metadata()?.len(), size_of::<T>() as u64);
    let size = options.raw_size.unwrap_or(UVec2::splat((bytes / each).isqrt() as u32));
    let count = size.as_u64vec2().element_product();
    ensure!(
        count.saturating_mul(each) == bytes,
        "its {bytes} bytes are not {size} samples; give its size with --raw-size"
    );
    check_size(size.x.into(), size.y.into())?;
    let mut stored = vec![T::zeroed(); count as usize];
    file.read_exact(bytemuck::cast_slice_mut(&mut stored))?;
    Ok(Raster { size, values: stored.into_iter().map(T::into).collect(), is_unsigned: each == 2, cell: None })
}
