//! Shows an image to the TIFF library as plain grey bands, so that it yields the samples as they are stored.
//!
//! The library refuses palettes and masks, drops the bands after red, green and blue, and inverts white-is-zero, all by
//! one tag: the photometric interpretation. This reader changes that tag's value on its way in.

use std::io::{Read, Result, Seek, SeekFrom};

use tiff::TiffResult;
use tiff::tags::{ByteOrder, Tag};

use super::Tiff;
use crate::formats::source::Reader;

const BLACK_IS_ZERO: u8 = 1;
const BIG_TIFF_VERSION: u16 = 43;
const LONG_TYPE: u16 = 4;

pub(super) struct Relabelled {
    file: Reader,
    position: u64,
    /// Where the lowest byte of the tag's value lies.
    tag_at: Option<u64>,
}

impl Relabelled {
    pub fn new(file: Reader) -> Self {
        Self { file, position: 0, tag_at: None }
    }
}

/// Has the decoder read its current image again, as grey bands. `index` is that image's number in the file.
pub(super) fn as_grey(tiff: &mut Tiff, index: usize) -> TiffResult<()> {
    tiff.goto_offset_u64(2)?;
    let is_big = tiff.read_short()? == BIG_TIFF_VERSION;
    let directory = tiff.ifd_pointer().map_or(0, |pointer| pointer.0);
    tiff.goto_offset_u64(directory)?;
    // A count, and then entries of a tag, a type, a count and a value. BigTIFF's counts and values are wider.
    let (count, first, entry_bytes, value_at) =
        if is_big { (tiff.read_long8()?, 8, 20, 12) } else { (tiff.read_short()?.into(), 2, 12, 8) };
    for entry in (0..count).map(|entry| directory + first + entry * entry_bytes) {
        tiff.goto_offset_u64(entry)?;
        if tiff.read_short()? == Tag::PhotometricInterpretation.to_u16() {
            let last_byte = if tiff.read_short()? == LONG_TYPE { 3 } else { 1 };
            let lowest_byte = if tiff.byte_order() == ByteOrder::BigEndian { last_byte } else { 0 };
            tiff.inner().tag_at = Some(entry + value_at + lowest_byte);
            break;
        }
    }
    tiff.seek_to_image(index)
}

impl Read for Relabelled {
    fn read(&mut self, buffer: &mut [u8]) -> Result<usize> {
        let count = self.file.read(buffer)?;
        if let Some(offset) = self.tag_at.and_then(|at| at.checked_sub(self.position)).filter(|&it| it < count as u64) {
            buffer[offset as usize] = BLACK_IS_ZERO;
        }
        self.position += count as u64;
        Ok(count)
    }
}

impl Seek for Relabelled {
    fn seek(&mut self, to: SeekFrom) -> Result<u64> {
        self.position = self.file.seek(to)?;
        Ok(self.position)
    }
}
