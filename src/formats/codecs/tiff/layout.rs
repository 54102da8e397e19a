//! How a TIFF's samples lie in its strips or tiles, checked against the length of the file.

use anyhow::{Result, bail, ensure};
use glam::UVec2;
use tiff::decoder::ChunkType;
use tiff::tags::Tag;

use super::{Tiff, needs_gdal};
use crate::formats::codecs::png::DEFLATE_RATIO;
use crate::formats::raster::Stored;
use crate::formats::source::damaged;
use crate::memory::check_available;

const JPEG_COMPRESSION: u64 = 7;

pub(super) struct Layout {
    /// The image's number in its file.
    pub index: usize,
    pub size: UVec2,
    pub stored: Stored,
    pub bits: u32,
    pub photometric: Photometric,
    pub bands: usize,
    /// The band that says how opaque a pixel is.
    pub alpha: Option<usize>,
    /// For a palette image: each value's red, green and blue, from 0 to 255.
    pub palette: Vec<[f64; 3]>,
    /// Pixels across and down a strip or tile.
    pub chunk: UVec2,
    pub chunk_bytes: Vec<u64>,
    /// Each band has chunks of its own.
    pub is_planar: bool,
    /// Whether the library must be shown it [as grey bands](super::relabel).
    pub is_relabelled: bool,
}

/// What the first bands of a pixel mean.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Photometric {
    Grey,
    WhiteIsZero,
    Palette,
    Rgb,
    YCbCr,
}

impl Layout {
    /// The layout of the decoder's current image, whose number is `index`.
    pub fn read(tiff: &mut Tiff, index: usize, file_bytes: u64) -> Result<Self> {
        let size = UVec2::from(tiff.dimensions().map_err(damaged)?);
        let (offset_tag, length_tag) = match tiff.get_chunk_type() {
            ChunkType::Strip => (Tag::StripOffsets, Tag::StripByteCounts),
            ChunkType::Tile => (Tag::TileOffsets, Tag::TileByteCounts),
        };
        let chunk = UVec2::from(tiff.chunk_dimensions());
        let mut list = |tag| tiff.find_tag_unsigned_vec::<u64>(tag).map(Option::unwrap_or_default).map_err(damaged);
        let (offsets, chunk_bytes) = (list(offset_tag)?, list(length_tag)?);
        let (extras, colour_map) = (list(Tag::ExtraSamples)?, list(Tag::ColorMap)?);
        let mut first = |tag, default| anyhow::Ok(list(tag)?.first().copied().unwrap_or(default));
        let (bits, bands) = (first(Tag::BitsPerSample, 1)? as u32, first(Tag::SamplesPerPixel, 1)? as usize);
        let (compression, is_planar) = (first(Tag::Compression, 1)?, first(Tag::PlanarConfiguration, 1)? == 2);

        let stored = sample_type(first(Tag::SampleFormat, 1)?, bits)?;
        let is_predictor_sound = first(Tag::Predictor, 1)? != 3 || stored == Stored::Float;
        ensure!(is_predictor_sound, damaged("integers with a predictor for floats"));
        let ratio = best_ratio(compression)?;
        let (code, colours) = (first(Tag::PhotometricInterpretation, 1)?, bands.saturating_sub(extras.len()));
        let photometric = match code {
            0 => Photometric::WhiteIsZero,
            // Black is zero, and a mask.
            1 | 4 => Photometric::Grey,
            3 => Photometric::Palette,
            2 if colours >= 3 => Photometric::Rgb,
            6 if bands == 3 && extras.is_empty() && !is_planar => Photometric::YCbCr,
            _ => bail!(needs_gdal("a TIFF that is neither grey nor RGB", &["-colorinterp", "red,green,blue"])),
        };
        // The library's JPEG decoder needs the true interpretation, and then yields only the bands that it knows.
        let is_relabelled = code != 1 && photometric != Photometric::YCbCr && compression != JPEG_COMPRESSION;
        let alpha = extras.iter().position(|kind| matches!(kind, 1 | 2)).map(|extra| colours + extra);
        let is_decodable = is_relabelled
            || code == 1
            || photometric == Photometric::YCbCr
            || (photometric == Photometric::Rgb && bands == 3 + usize::from(alpha.is_some()));
        ensure!(is_decodable, needs_gdal("a JPEG-compressed TIFF of an unusual kind", &[]));

        let layout = Self {
            index,
            size,
            stored,
            bits,
            photometric,
            bands,
            alpha: alpha.filter(|&band| band > 0 && band < bands),
            palette: if photometric == Photometric::Palette { palette(&colour_map)? } else { Vec::new() },
            chunk: chunk.with_y(chunk.y.min(size.y)),
            chunk_bytes,
            is_planar,
            is_relabelled,
        };
        layout.check_lengths(tiff, &offsets, file_bytes, ratio)?;
        Ok(layout)
    }

    /// Strips or tiles across and down.
    pub fn chunk_count(&self) -> UVec2 {
        UVec2::new(self.size.x.div_ceil(self.chunk.x), self.size.y.div_ceil(self.chunk.y))
    }

    /// The bands in each chunk.
    #[inline]
    pub fn interleaved(&self) -> usize {
        if self.is_planar { 1 } else { self.bands }
    }

    /// The length of one row of a chunk, decoded.
    #[inline]
    pub fn row_bytes(&self) -> u64 {
        (u64::from(self.chunk.x) * self.interleaved() as u64 * u64::from(self.bits)).div_ceil(8)
    }

    /// The length of one chunk, decoded.
    pub fn unpacked_bytes(&self) -> usize {
        self.row_bytes().saturating_mul(self.chunk.y.into()) as usize
    }

    /// `ratio` is the most that its compression can shrink anything.
    fn check_lengths(&self, tiff: &Tiff, offsets: &[u64], file_bytes: u64, ratio: u64) -> Result<()> {
        let in_plane = (offsets.len() / if self.is_planar { self.bands } else { 1 }).max(1) as u32;
        let (mut held, mut promised) = (0_u64, 0_u64);
        for (index, (&offset, &bytes)) in (0..).zip(offsets.iter().zip(&self.chunk_bytes)) {
            ensure!(
                offset.saturating_add(bytes) <= file_bytes,
                damaged(format!("part {index} lies beyond its {file_bytes} bytes"))
            );
            let rows = if bytes == 0 { 0 } else { tiff.chunk_data_dimensions(index % in_plane).1 };
            held = held.saturating_add(bytes);
            promised = promised.saturating_add(self.row_bytes().saturating_mul(rows.into()));
        }
        let UVec2 { x, y } = self.size;
        ensure!(
            promised <= held.saturating_mul(ratio),
            damaged(format!("it cannot hold the {x}x{y} samples that its header promises"))
        );
        // The library's own allocation cannot fail softly, so try for as much first.
        check_available(self.unpacked_bytes() as u64)
    }
}

fn sample_type(format: u64, bits: u32) -> Result<Stored> {
    let odd = |options| needs_gdal(format!("a TIFF with samples of {bits} bits"), options).into();
    match (format, bits) {
        (1 | 4, 1 | 2 | 4 | 8 | 16 | 32 | 64) => Ok(Stored::unsigned(bits)),
        (2, 8 | 16 | 32 | 64) => Ok(Stored::signed(bits)),
        (3, 16 | 32 | 64) => Ok(Stored::Float),
        (1 | 4, ..16) => Err(odd(&["-ot", "UInt16"])),
        (1..=4, _) => Err(odd(&["-ot", "Float32"])),
        _ => bail!(needs_gdal("a TIFF with complex samples", &["-ot", "Float32"])),
    }
}

/// The tag has all the reds, then the greens and then the blues, in 16 bits. Some programs write bytes there.
fn palette(colour_map: &[u64]) -> Result<Vec<[f64; 3]>> {
    let (count, is_wide) = (colour_map.len() / 3, colour_map.iter().any(|&level| level > 255));
    ensure!(count > 0, damaged("its palette is missing"));
    let level = |index: usize| (colour_map[index] >> if is_wide { 8 } else { 0 }) as f64;
    Ok((0..count).map(|entry| [0, 1, 2].map(|channel| level(channel * count + entry))).collect())
}

/// The most that a compression can shrink anything. It fails for one that the library cannot decode.
fn best_ratio(compression: u64) -> Result<u64> {
    let name = match compression {
        1 => return Ok(1),
        32773 => return Ok(64),
        8 | 32946 => return Ok(DEFLATE_RATIO),
        // LZW and JPEG.
        5 | JPEG_COMPRESSION => return Ok(4096),
        // Zstandard and WebP.
        50000 | 50001 => return Ok(1 << 16),
        2..=4 => "fax".into(),
        34887 => "LERC".into(),
        34925 => "LZMA".into(),
        50002 | 52546 => "JPEG XL".into(),
        34712 => "JPEG 2000".into(),
        code => format!("number {code}"),
    };
    bail!(needs_gdal(format!("a TIFF with {name} compression"), &[]))
}
