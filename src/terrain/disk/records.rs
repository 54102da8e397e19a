//! A file of numbered records, each with a checksum, so that no damage is ever taken for data.
//!
//! The records come in any order. After them come an index and a head, then the length and checksum of those two.

use std::fs::File;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use anyhow::Result;
use bytemuck::{Pod, cast_slice, cast_slice_mut};
use parking_lot::Mutex;
use positioned_io::{RandomAccessFile, ReadAt, WriteAt};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::terrain::{Region, Window};

/// A length and a checksum, of 8 bytes each.
const TRAILER_BYTES: u64 = 16;
const MAX_FOOTER_BYTES: u64 = 256 << 20;

/// Some cached tiles are not as they were written. They have been dropped, so opening the terrain again mends that.
#[derive(Clone, Copy, Debug, thiserror::Error)]
#[error("the terrain's cached tiles are damaged; they are built anew when it is next opened")]
pub struct Damaged;

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
struct Place {
    offset: u64,
    checksum: u32,
}

/// Any thread may add a record.
pub(crate) struct RecordWriter {
    file: RandomAccessFile,
    end: AtomicU64,
    index: Mutex<Vec<Place>>,
}

#[derive(Debug)]
pub(crate) struct Records {
    file: RandomAccessFile,
    index: Vec<Place>,
}

impl RecordWriter {
    pub fn new(file: &File, count: usize) -> Result<Self> {
        let file = RandomAccessFile::try_new(file.try_clone()?)?;
        Ok(Self { file, end: 0.into(), index: vec![Place::default(); count].into() })
    }

    pub fn add<T: Pod>(&self, number: usize, window: &Window<T>) -> Result<()> {
        let place = self.append(cast_slice(&window.values))?;
        self.index.lock()[number] = place;
        Ok(())
    }

    pub fn finish(self, head: &impl Serialize) -> Result<()> {
        let footer = postcard::to_stdvec(&(&*self.index.lock(), head))?;
        let trailer = [footer.len() as u64, self.append(&footer)?.checksum.into()];
        self.append(cast_slice(&trailer)).map(drop)
    }

    fn append(&self, bytes: &[u8]) -> Result<Place> {
        let offset = self.end.fetch_add(bytes.len() as u64, Relaxed);
        (&mut &self.file).write_all_at(offset, bytes)?;
        Ok(Place { offset, checksum: crc32fast::hash(bytes) })
    }
}

impl Records {
    /// `None` if it is cut off, or its index or head is damaged.
    pub fn open<H: DeserializeOwned>(file: File) -> Option<(Self, H)> {
        let end = file.metadata().ok()?.len().checked_sub(TRAILER_BYTES)?;
        let (file, mut trailer) = (RandomAccessFile::try_new(file).ok()?, [0_u64; 2]);
        file.read_exact_at(end, cast_slice_mut(&mut trailer)).ok()?;
        let [length, checksum] = Some(trailer).filter(|&[length, _]| length <= end.min(MAX_FOOTER_BYTES))?;
        let mut footer = vec![0; length as usize];
        file.read_exact_at(end - length, &mut footer).ok()?;
        let footer = Some(footer).filter(|footer| u64::from(crc32fast::hash(footer)) == checksum)?;
        let (index, head) = postcard::from_bytes(&footer).ok()?;
        Some((Self { file, index }, head))
    }

    /// `region` is that of the window that was added.
    pub fn read<T: Pod>(&self, number: usize, region: Region) -> Result<Window<T>, Damaged> {
        let (place, mut window) = (self.index.get(number).ok_or(Damaged)?, Window::filled(region, T::zeroed()));
        let bytes = cast_slice_mut(&mut window.values);
        let is_sound = self.file.read_exact_at(place.offset, bytes).is_ok() && crc32fast::hash(bytes) == place.checksum;
        is_sound.then_some(window).ok_or(Damaged)
    }
}
