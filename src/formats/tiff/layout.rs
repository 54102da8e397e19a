//! How a TIFF's samples lie in its strips or tiles, checked against the length of the file.

use std::path::Path;

use anyhow::{Result, ensure};
use glam::UVec2;
use tiff::TiffResult;
use tiff::decoder::{ChunkType, DecodingResult};
use tiff::tags::Tag;

use super::{Tiff, explain};
use crate::formats::png::DEFLATE_RATIO;
use crate::formats::raster::Stored;
use crate::formats::source::{damaged, unsupported};
use crate::memory::allocate;

pub(super) struct Layout {
    pub size: UVec2,
    pub stored: Stored,
    /// The bands that the library yields.
    pub bands: usize,
    /// How many of them, from the first, are a colour: 1 or 3.
    pub colours: usize,
    pub alpha: Option<usize>,
    /// Pixels across and down a strip or tile.
    pub chunk: UVec2,
    /// The size of one chunk, decoded.
    pub unpacked_bytes: usize,
    /// Each band has chunks of its own.
    is_planar: bool,
    sample_bytes: usize,
    photometric: u64,
    chunk_bytes: Vec<u64>,
}

const WHITE_IS_ZERO: u64 = 0;
const Y_CB_CR: u64 = 6;

impl Layout {
    pub fn read(tiff: &mut Tiff, size: UVec2, path: &Path, file_bytes: u64) -> Result<Self> {
        let UVec2 { x: width, y: height } = size;
        let (offset_tag, length_tag) = match tiff.get_chunk_type() {
            ChunkType::Strip => (Tag::StripOffsets, Tag::StripByteCounts),
            ChunkType::Tile => (Tag::TileOffsets, Tag::TileByteCounts),
        };
        let mut list = |tag| tiff.find_tag_unsigned_vec::<u64>(tag).map(Option::unwrap_or_default).map_err(damaged);
        let (offsets, chunk_bytes, extras) = (list(offset_tag)?, list(length_tag)?, list(Tag::ExtraSamples)?);
        let mut first = |tag, default| anyhow::Ok(list(tag)?.first().copied().unwrap_or(default));
        let (bits, band_count) = (first(Tag::BitsPerSample, 1)?, first(Tag::SamplesPerPixel, 1)? as usize);
        let (photometric, predictor) = (first(Tag::PhotometricInterpretation, 1)?, first(Tag::Predictor, 1)?);
        let is_planar = first(Tag::PlanarConfiguration, 1)? == 2;

        let stored = match (first(Tag::SampleFormat, 1)?, bits) {
            (1 | 4, 8 | 16 | 32 | 64) => Stored::unsigned(bits as u32),
            (2, 8 | 16 | 32 | 64) => Stored::signed(bits as u32),
            (3, 16 | 32 | 64) => Stored::Float,
            (1..=4, _) => return Err(unsupported(path, format!("TIFF samples of {bits} bits"), "-ot Float32")),
            _ => return Err(unsupported(path, "complex samples", "-ot Float32")),
        };
        ensure!(predictor != 3 || stored == Stored::Float, damaged("integers with a predictor for floats"));
        let ratio = best_ratio(first(Tag::Compression, 1)?)
            .map_err(|name| unsupported(path, format!("{name} compression"), ""))?;
        let colours = match photometric {
            0 | 1 => 1,
            2 | Y_CB_CR if band_count.saturating_sub(extras.len()) >= 3 => 3,
            3 => return Err(unsupported(path, "a TIFF with a palette", "-expand rgb")),
            _ => {
                return Err(unsupported(
                    path,
                    "a TIFF that is neither grey nor RGB",
                    "-b 1 -b 2 -b 3 -co PHOTOMETRIC=RGB",
                ));
            }
        };
        let alpha = Some(band_count.saturating_sub(extras.len())).filter(|_| matches!(extras.first(), Some(1 | 2)));
        let chunk = UVec2::from(tiff.chunk_dimensions());
        let chunk = chunk.with_y(chunk.y.min(size.y));
        let kept =
            if colours == 3 { 3 + usize::from(alpha.is_some() || band_count - extras.len() == 4) } else { band_count };
        let in_file = if is_planar { 1 } else { band_count as u64 };
        let row_bytes = u64::from(chunk.x) * in_file * (bits / 8);
        let (held, promised) = (0..).zip(offsets.iter().zip(&chunk_bytes)).try_fold(
            (0_u64, 0_u64),
            |(held, promised), (index, (&offset, &bytes))| {
                ensure!(
                    offset.saturating_add(bytes) <= file_bytes,
                    damaged(format!("part {index} lies beyond its {file_bytes} bytes"))
                );
                let rows = if bytes == 0 {
                    0
                } else {
                    tiff.chunk_data_dimensions(index % (offsets.len() / if is_planar { band_count } else { 1 }) as u32)
                        .1
                };
                Ok((held.saturating_add(bytes), promised.saturating_add(row_bytes.saturating_mul(rows.into()))))
            },
        )?;
        ensure!(
            promised <= held.saturating_mul(ratio),
            damaged(format!("it cannot hold the {width}x{height} samples that its header promises"))
        );
        // The library's own allocation cannot fail softly, so try for as much first.
        drop(allocate::<u8>(row_bytes.saturating_mul(chunk.y.into()))?);

        Ok(Self {
            size,
            stored,
            bands: kept,
            colours,
            alpha: alpha.filter(|&band| band >= colours && band < kept.min(4)),
            unpacked_bytes: row_bytes as usize * chunk.y as usize,
            is_planar,
            sample_bytes: bits as usize / 8,
            photometric,
            chunk,
            chunk_bytes,
        })
    }

    /// Strips or tiles across and down.
    pub fn chunks(&self) -> UVec2 {
        UVec2::new(self.size.x.div_ceil(self.chunk.x), self.size.y.div_ceil(self.chunk.y))
    }

    /// Converts the first `count` bands, up to four, of each pixel in a chunk, and gives each row with its first
    /// pixel's place. A chunk that a sparse file leaves out is `missing`.
    pub fn for_each_row<T>(
        &self,
        tiff: &mut Tiff,
        path: &Path,
        chunk: UVec2,
        (count, missing): (usize, f64),
        convert: impl Fn(&[f64]) -> Result<T>,
        mut visit: impl FnMut(UVec2, &[T]) -> Result<()>,
    ) -> Result<()> {
        let (chunks, mut row) = (self.chunks(), Vec::new());
        let (plane_count, interleaved) = if self.is_planar { (count, 1) } else { (1, self.bands) };
        let read = |plane: u32| self.read_chunk(tiff, (plane * chunks.y + chunk.y) * chunks.x + chunk.x, interleaved);
        let planes =
            (0..plane_count as u32).map(read).collect::<TiffResult<Vec<_>>>().map_err(|error| explain(path, error))?;
        let first = chunk * self.chunk;
        let size = self.chunk.min(self.size - first);
        for y in 0..size.y {
            row.clear();
            for pixel in (y as usize * self.chunk.x as usize..).take(size.x as usize) {
                let mut bands = [0.0; 4];
                for (band, value) in bands[..count].iter_mut().enumerate() {
                    let (plane, index) = if self.is_planar { (band, pixel) } else { (0, pixel * interleaved + band) };
                    *value = planes[plane].as_ref().map_or(missing, |samples| sample(samples, index));
                }
                row.push(convert(&self.as_stored(bands)[..count])?);
            }
            visit(first + UVec2::Y * y, &row)?;
        }
        Ok(())
    }

    fn read_chunk(&self, tiff: &mut Tiff, index: u32, interleaved: usize) -> TiffResult<Option<DecodingResult>> {
        if self.chunk_bytes[index as usize] == 0 {
            return Ok(None);
        }
        // With its padding. Asked for less, the library reads row by row, and then loses the end of some LZW tiles.
        let mut samples = DecodingResult::U8(Vec::new());
        tiff.read_chunk_to_buffer(&mut samples, index, self.chunk.x as usize * interleaved * self.sample_bytes)?;
        Ok(Some(samples))
    }

    /// The library turns white-is-zero samples over, and leaves a JPEG's colours as luma and chroma.
    #[inline]
    fn as_stored(&self, [first, second, third, fourth]: [f64; 4]) -> [f64; 4] {
        match self.photometric {
            WHITE_IS_ZERO => [self.stored.full_scale() - first, second, third, fourth],
            Y_CB_CR => {
                let (blue, red) = (second - 128.0, third - 128.0);
                [first + 1.402 * red, first - 0.344 * blue - 0.714 * red, first + 1.772 * blue, fourth]
            }
            _ => [first, second, third, fourth],
        }
    }
}

#[inline]
fn sample(samples: &DecodingResult, index: usize) -> f64 {
    match samples {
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

/// The most that a compression can shrink anything, or the name of one that cannot be decoded.
fn best_ratio(compression: u64) -> Result<u64, String> {
    match compression {
        1 => Ok(1),
        32773 => Ok(64),
        8 | 32946 => Ok(DEFLATE_RATIO),
        // LZW and JPEG.
        5 | 7 => Ok(4096),
        // Zstandard.
        50000 => Ok(1 << 16),
        34887 => Err("LERC".into()),
        34925 => Err("LZMA".into()),
        50001 => Err("WebP".into()),
        50002 | 52546 => Err("JPEG XL".into()),
        34712 => Err("JPEG 2000".into()),
        code => Err(format!("TIFF's number {code}")),
    }
}
