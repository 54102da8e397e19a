//! TIFF and GeoTIFF, a strip or tile at a time.

mod geo;
mod layout;

use anyhow::Result;
use glam::UVec2;
use tiff::TiffError;
use tiff::decoder::{Decoder, Limits};
use tiff::tags::Tag;

use super::encoding::PixelDecoder;
use super::options::ReadOptions;
use super::raster::{Raster, allocate_values};
use super::source::{Reader, Source, damaged, unsupported};
use crate::terrain::grid;
use layout::Layout;

type Tiff<'a> = Decoder<&'a mut Reader>;

pub(super) fn read(source: &mut Source, options: &ReadOptions, notes: &mut Vec<String>) -> Result<Raster> {
    let (path, bytes) = (source.path, source.bytes);
    let sidecars = geo::Sidecars { world: source.sidecar("tfw")?, projection: source.sidecar("prj")? };
    let explain = |error: TiffError| match error {
        TiffError::UnsupportedError(what) => unsupported(path, what),
        error => damaged(error),
    };
    // No tag or chunk is longer than the file, and `Layout::read` checks what a chunk unpacks to.
    let mut limits = Limits::unlimited();
    (limits.ifd_value_size, limits.intermediate_buffer_size) = (bytes as usize, bytes as usize);
    let mut tiff = Decoder::new(&mut source.reader).map_err(explain)?;
    let geo = geo::Tags::read(&mut tiff).map_err(explain)?;
    let layout = Layout::read(&mut tiff, path, bytes, notes)?;
    let mut tiff = tiff.with_limits(limits);

    let pixels = PixelDecoder::new(options.encoding, layout.stored)?;
    let mut values = allocate_values(layout.size)?;
    let chunks = UVec2::new(layout.size.x.div_ceil(layout.chunk.x), layout.size.y.div_ceil(layout.chunk.y));
    for (index, at) in (0..).zip(grid::points(chunks)) {
        let first = at * layout.chunk;
        let extent = layout.chunk.min(layout.size - first);
        let planes = layout.read_planes(&mut tiff, index, chunks.element_product()).map_err(explain)?;
        for (pixel, offset) in grid::points(extent).enumerate() {
            let sample = |band: usize| layout.sample(&planes, band, pixel, geo.nodata);
            let mut channels = [0.0; 3];
            channels.iter_mut().zip(&layout.bands).for_each(|(channel, &band)| *channel = sample(band));
            let channels = &channels[..layout.bands.len()];
            let is_void = channels.iter().all(|&channel| geo.is_nodata(channel, layout.stored))
                || layout.alpha.is_some_and(|band| sample(band) == 0.0);
            let at = first + offset;
            values[at.y as usize * layout.size.x as usize + at.x as usize] =
                if is_void { f32::NAN } else { pixels.value(channels)? };
        }
    }
    if has_mask(&mut tiff) {
        notes.push(
            "its mask is not read; if it has holes, make them nodata with: gdalwarp -dstnodata -32768 -ot Float32"
                .into(),
        );
    }
    Ok(geo.describe(pixels.finish(layout.size, values, path), &sidecars, notes))
}

/// GDAL puts a mask straight after its image, in a form that the library cannot decode.
fn has_mask(tiff: &mut Tiff) -> bool {
    const MASK: u32 = 4;
    tiff.more_images()
        && tiff.next_image().is_ok()
        && tiff.get_tag_unsigned(Tag::NewSubfileType).is_ok_and(|kind: u32| kind == MASK)
}
