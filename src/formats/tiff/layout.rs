//! How a TIFF's samples lie in its strips or tiles, checked against the length of the file.

use std::path::Path;

use anyhow::{Result, ensure};
use glam::UVec2;
use tiff::TiffResult;
use tiff::decoder::{ChunkType, DecodingResult};
use tiff::tags::Tag;

use super::Tiff;
use crate::formats::png::DEFLATE_RATIO;
use crate::formats::raster::{Stored, allocate};
use crate::formats::source::{damaged, unsupported};
use crate::terrain::check_size;

pub(super) struct Layout {
    pub size: UVec2,
    pub stored: Stored,
    /// Samples in each pixel of a chunk: 1 if each band has chunks of its own.
    interleaved: usize,
    /// The bands that are read, by index: one, or red, green and blue.
    pub bands: Vec<usize>,
    pub alpha: Option<usize>,
    /// The library turns white-is-zero samples over.
    is_inverted: bool,
    pub chunk: UVec2,
    chunk_bytes: Vec<u64>,
}

impl Layout {
    pub fn read(tiff: &mut Tiff, path: &Path, file_bytes: u64, notes: &mut Vec<String>) -> Result<Self> {
        let (width, height) = tiff.dimensions().map_err(damaged)?;
        let size = check_size(width.into(), height.into())?;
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
            (1..=4, _) => return Err(unsupported(path, format!("TIFF samples of {bits} bits"))),
            _ => return Err(unsupported(path, "complex samples")),
        };
        ensure!(predictor != 3 || stored == Stored::Float, damaged("integers with a predictor for floats"));
        let ratio =
            best_ratio(first(Tag::Compression, 1)?).map_err(|name| unsupported(path, format!("{name} compression")))?;
        let colours = match photometric {
            0 | 1 => 1,
            2 if band_count >= 3 => 3,
            3 => return Err(unsupported(path, "a TIFF with a palette")),
            _ => return Err(unsupported(path, "a TIFF that is neither grey nor RGB")),
        };
        let alpha = Some(band_count.saturating_sub(extras.len())).filter(|_| matches!(extras.first(), Some(1 | 2)));
        if band_count > colours + usize::from(alpha.is_some()) {
            notes.push(format!("it has {band_count} bands, and the first is taken as the heights"));
        }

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
            interleaved: if is_planar { 1 } else { kept },
            bands: (0..colours).collect(),
            alpha: alpha.filter(|&band| band >= colours && band < kept),
            is_inverted: photometric == 0,
            chunk,
            chunk_bytes,
        })
    }

    /// One chunk of each band that is needed, or one of them all. A sparse file leaves out chunks with no data.
    pub fn read_planes(
        &self,
        tiff: &mut Tiff,
        index: u32,
        chunks_per_band: u32,
    ) -> TiffResult<Vec<Option<DecodingResult>>> {
        let planes = if self.interleaved > 1 { 1 } else { self.bands.len().max(self.alpha.map_or(0, |band| band + 1)) };
        let read = |plane: u32| {
            let chunk = index + plane * chunks_per_band;
            (self.chunk_bytes[chunk as usize] > 0).then(|| tiff.read_chunk(chunk)).transpose()
        };
        (0..planes as u32).map(read).collect()
    }

    #[inline]
    pub fn sample(&self, planes: &[Option<DecodingResult>], band: usize, pixel: usize, nodata: Option<f64>) -> f64 {
        let (plane, index) = if self.interleaved > 1 { (0, pixel * self.interleaved + band) } else { (band, pixel) };
        let Some(samples) = &planes[plane] else { return nodata.unwrap_or(0.0) };
        let value = match samples {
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
        };
        if self.is_inverted { self.stored.full_scale() - value } else { value }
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
