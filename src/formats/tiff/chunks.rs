//! Decodes the strips or tiles that a region needs, on all cores.

use anyhow::Result;
use bytemuck::Pod;
use glam::UVec2;
use tiff::TiffResult;
use tiff::decoder::{DecodingResult, Limits};

use super::layout::{Layout, Photometric};
use super::{Tiff, explain, open_image, relabel};
use crate::formats::source::Source;
use crate::terrain::large::{BLOCK, Sheet, in_parallel};
use crate::terrain::{Region, Window};

/// Fills `sheet` with the pixels of `region`. `convert` gets the values of `bands`, of which there are up to four. In a
/// chunk that a sparse file leaves out, each is `missing`.
pub(super) fn read_chunks<T: Pod + Send + Sync>(
    source: &Source,
    layout: &Layout,
    (region, sheet): (Region, &Sheet<T>),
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
    // Tiles are joined into long rows, since each row is one write if the sheet is on disk.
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
        for y in top_left.y..=bottom_right.y {
            let mut values = Vec::with_capacity((bottom_right.x - top_left.x + 1) as usize);
            for chunk in &decoded {
                let last = chunk.first.x.saturating_add(layout.chunk.x - 1).min(bottom_right.x);
                for x in chunk.first.x.max(top_left.x)..=last {
                    values.push(convert(&chunk.pixel(layout, UVec2::new(x, y), bands, missing)[..bands.len()])?);
                }
            }
            let row = Region { first: top_left.with_y(y) - region.first, last: bottom_right.with_y(y) - region.first };
            sheet.write(&Window { region: row, values })?;
        }
        Ok(())
    })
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

    #[inline]
    fn pixel(&self, layout: &Layout, at: UVec2, bands: &[usize], missing: f64) -> [f64; 4] {
        let within = at - self.first;
        let value = |slot: usize, band: usize| {
            let (plane, band) = if layout.is_planar { (slot, 0) } else { (0, band) };
            let in_row = within.x as usize * layout.interleaved() + band;
            self.planes[plane].as_ref().map_or(missing, |samples| sample(samples, layout, within.y as usize, in_row))
        };
        let mut values = [0.0; 4];
        if layout.photometric == Photometric::YCbCr {
            // The library leaves a JPEG's colours as luma and chroma.
            let (luma, blue, red) = (value(0, 0), value(0, 1) - 128.0, value(0, 2) - 128.0);
            let rgb = [luma + 1.402 * red, luma - 0.344 * blue - 0.714 * red, luma + 1.772 * blue];
            values.iter_mut().zip(bands).for_each(|(value, &band)| *value = rgb[band]);
        } else {
            (0..bands.len()).for_each(|slot| values[slot] = value(slot, bands[slot]));
        }
        values
    }
}

#[inline]
fn sample(samples: &DecodingResult, layout: &Layout, row: usize, in_row: usize) -> f64 {
    let index = row * layout.chunk.x as usize * layout.interleaved() + in_row;
    match samples {
        DecodingResult::U8(bytes) if layout.bits < 8 => {
            // Each row starts on a byte, and a byte's first sample is in its highest bits.
            let (bits, bit) = (layout.bits as usize, in_row * layout.bits as usize);
            (bytes[row * layout.row_bytes() as usize + bit / 8] << (bit % 8) >> (8 - bits)).into()
        }
        DecodingResult::U8(samples) => samples[index].into(),
        DecodingResult::U16(samples) => samples[index].into(),
        DecodingResult::U32(samples) => samples[index].into(),
        DecodingResult::U64(samples) => samples[index] as f64,
        DecodingResult::I8(samples) => samples[index].into(),
        DecodingResult::I16(samples) => samples[index].into(),
        DecodingResult::I32(samples) => samples[index].into(),
        DecodingResult::I64(samples) => samples[index] as f64,
        DecodingResult::F16(samples) => samples[index].into(),
        DecodingResult::F32(samples) => samples[index].into(),
        DecodingResult::F64(samples) => samples[index],
    }
}
