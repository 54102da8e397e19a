//! Decodes the strips or tiles that a region needs, on all cores.

use anyhow::Result;
use bytemuck::Pod;
use glam::UVec2;
use tiff::TiffResult;
use tiff::decoder::{DecodingResult, Limits};

use super::layout::{Layout, Photometric};
use super::{Tiff, explain, open_image, relabel};
use crate::formats::source::Source;
use crate::terrain::{BLOCK, LargeGrid, Region, in_parallel};

/// Fills `grid`, which starts as zeros, with the pixels of `region`. `convert` gets the values of `bands`, of which there
/// are up to four. In a chunk that a sparse file leaves out, each is `missing`.
pub(super) fn read_chunks<T: Pod + Send + Sync>(
    source: &Source,
    layout: &Layout,
    (region, grid): (Region, &LargeGrid<T>),
    (bands, missing): (&[usize], f64),
    convert: impl Fn(&[f64]) -> Result<T> + Sync,
) -> Result<()> {
    let open = || {
        // No chunk is longer than the file, and the layout has checked what each unpacks to.
        let mut limits = Limits::default();
        (limits.decoding_buffer_size, limits.intermediate_buffer_size) =
            (limits.decoding_buffer_size.max(layout.unpacked_bytes()), usize::MAX);
        let mut tiff = open_image(source, layout.index)?.with_limits(limits);
        if layout.is_relabelled {
            relabel::as_grey(&mut tiff, layout.index).map_err(explain)?;
        }
        Ok(tiff)
    };
    // Tiles are joined into long rows, since each row is one write if the grid is on disk.
    let chunks = Region { first: region.first / layout.chunk, last: region.last / layout.chunk };
    let joined = (BLOCK.x / layout.chunk.x).max(1);
    let across = chunks.size().x.div_ceil(joined);
    in_parallel(across * chunks.size().y, open, |tiff, job| {
        let first = chunks.first + UVec2::new(job % across * joined, job / across);
        let run = Region { first, last: first.with_x((first.x + joined - 1).min(chunks.last.x)) };
        let read = |chunk| Chunk::read(tiff, layout, chunk, bands).map_err(explain);
        let decoded = run.points().map(read).collect::<Result<Vec<_>>>()?;
        let top_left = (run.first * layout.chunk).max(region.first);
        let bottom_right = (run.last * layout.chunk).saturating_add(layout.chunk - 1).min(region.last);
        let (mut pixels, mut values) = (Vec::new(), Vec::new());
        for y in top_left.y..=bottom_right.y {
            values.clear();
            for chunk in &decoded {
                let first = chunk.first.max(top_left).with_y(y);
                let last = chunk.first.x.saturating_add(layout.chunk.x - 1).min(bottom_right.x);
                pixels.resize((last - first.x + 1) as usize, [0.0; 4]);
                chunk.read_pixels(layout, first, (bands, missing), &mut pixels);
                for pixel in &pixels {
                    values.push(convert(&pixel[..bands.len()])?);
                }
            }
            grid.write_run(region.index(top_left.with_y(y)), &values)?;
        }
        Ok(())
    })
    .map(drop)
}

/// One strip or tile, decoded.
struct Chunk {
    /// Its top left pixel.
    first: UVec2,
    /// One for each band that is wanted or, where bands are interleaved, one for all. `None` is left out of the file.
    planes: Vec<Option<DecodingResult>>,
}

impl Chunk {
    fn read(tiff: &mut Tiff, layout: &Layout, chunk: UVec2, bands: &[usize]) -> TiffResult<Self> {
        let count = layout.chunk_count();
        let read = |&plane: &usize| {
            let index = (plane as u32 * count.y + chunk.y) * count.x + chunk.x;
            if layout.chunk_bytes.get(index as usize) == Some(&0) {
                return Ok(None);
            }
            // With its padding. Asked for less, the library reads row by row, and then loses the end of some LZW tiles.
            let mut samples = DecodingResult::U8(Vec::new());
            tiff.read_chunk_to_buffer(&mut samples, index, layout.row_bytes() as usize).map(|()| Some(samples))
        };
        let planes = if layout.is_planar { bands } else { &[0] };
        Ok(Self { first: chunk * layout.chunk, planes: planes.iter().map(read).collect::<TiffResult<_>>()? })
    }

    /// Fills `pixels` with the bands of those that start at `first` and run along its row.
    fn read_pixels(&self, layout: &Layout, first: UVec2, (bands, missing): (&[usize], f64), pixels: &mut [[f64; 4]]) {
        let (within, is_ycbcr) = (first - self.first, layout.photometric == Photometric::YCbCr);
        for (slot, &band) in if is_ycbcr { &[0, 1, 2] } else { bands }.iter().enumerate() {
            let (plane, band) = if layout.is_planar { (slot, 0) } else { (0, band) };
            let values = pixels.iter_mut().map(|pixel| &mut pixel[slot]);
            match &self.planes[plane] {
                Some(samples) => copy_band(samples, layout, within, band, values),
                None => values.for_each(|value| *value = missing),
            }
        }
        // The library leaves a JPEG's colours as luma and chroma.
        for pixel in pixels.iter_mut().filter(|_| is_ycbcr) {
            let (luma, blue, red) = (pixel[0], pixel[1] - 128.0, pixel[2] - 128.0);
            let rgb = [luma + 1.402 * red, luma - 0.344 * blue - 0.714 * red, luma + 1.772 * blue];
            pixel.iter_mut().zip(bands).for_each(|(value, &band)| *value = rgb[band]);
        }
    }
}

/// Copies one band of the pixels that start at `first` in a chunk.
fn copy_band<'a>(
    samples: &DecodingResult,
    layout: &Layout,
    first: UVec2,
    band: usize,
    values: impl Iterator<Item = &'a mut f64>,
) {
    let stride = layout.interleaved();
    let in_row = first.x as usize * stride + band;
    let start = first.y as usize * layout.chunk.x as usize * stride + in_row;
    macro_rules! copy {
        ($samples:expr, $to_f64:expr) => {
            values.zip($samples[start..].iter().step_by(stride)).for_each(|(value, &it)| *value = $to_f64(it))
        };
    }
    match samples {
        DecodingResult::U8(bytes) if layout.bits < 8 => {
            // Each row starts on a byte, and a byte's first sample is in its highest bits.
            let (bits, row) = (layout.bits as usize, &bytes[first.y as usize * layout.row_bytes() as usize..]);
            let places = (in_row * bits..).step_by(stride * bits);
            values.zip(places).for_each(|(value, bit)| *value = (row[bit / 8] << (bit % 8) >> (8 - bits)).into());
        }
        DecodingResult::U8(samples) => copy!(samples, f64::from),
        DecodingResult::U16(samples) => copy!(samples, f64::from),
        DecodingResult::U32(samples) => copy!(samples, f64::from),
        DecodingResult::U64(samples) => copy!(samples, |it| it as f64),
        DecodingResult::I8(samples) => copy!(samples, f64::from),
        DecodingResult::I16(samples) => copy!(samples, f64::from),
        DecodingResult::I32(samples) => copy!(samples, f64::from),
        DecodingResult::I64(samples) => copy!(samples, |it| it as f64),
        DecodingResult::F16(samples) => copy!(samples, f64::from),
        DecodingResult::F32(samples) => copy!(samples, f64::from),
        DecodingResult::F64(samples) => copy!(samples, f64::from),
    }
}
