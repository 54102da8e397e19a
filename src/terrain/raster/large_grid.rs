//! A grid of values that may be larger than memory. It is in memory or in a scratch file, and is used alike either way.

use std::path::{Path, PathBuf};

use anyhow::Result;
use bytemuck::{Pod, cast_slice, cast_slice_mut};
use glam::UVec2;
use parking_lot::RwLock;
use positioned_io::{RandomAccessFile, ReadAt, WriteAt};
use rayon::prelude::*;

use super::read::ReadGrid;
use super::workers::{blocks, in_blocks, in_parallel};
use crate::memory::allocate;
use crate::terrain::{Region, Span, Window};

/// The values that a scan takes at a time.
const RUN: usize = 1 << 17;

/// Values row by row. Several threads may read and write at once.
#[derive(Debug)]
pub struct LargeGrid<T = f32> {
    size: UVec2,
    place: Place<T>,
}

#[derive(Debug)]
enum Place<T> {
    Memory(RwLock<Vec<T>>),
    /// The file has no name, so it goes with the process, however that ends.
    Disk {
        file: RandomAccessFile,
        folder: PathBuf,
    },
}

impl<T: Pod + Send + Sync> LargeGrid<T> {
    /// These values, in memory.
    pub fn of(size: UVec2, values: Vec<T>) -> Self {
        Self { size, place: Place::Memory(values.into()) }
    }

    /// Zeros, in a scratch file in `folder`, or else in memory.
    pub fn new(size: UVec2, folder: Option<&Path>) -> Result<Self> {
        let count = size.as_u64vec2().element_product();
        let Some(folder) = folder else { return Ok(Self::of(size, allocate(count)?)) };
        let file = tempfile::tempfile_in(folder)?;
        file.set_len(count * size_of::<T>() as u64)?;
        Ok(Self { size, place: Place::Disk { file: RandomAccessFile::try_new(file)?, folder: folder.to_owned() } })
    }

    /// Computes it block by block, on all cores.
    pub fn from_blocks(
        size: UVec2,
        folder: Option<&Path>,
        block: impl Fn(Region) -> Result<Window<T>> + Sync,
    ) -> Result<Self> {
        let grid = Self::new(size, folder)?;
        grid.fill(grid.region(), block).map(|()| grid)
    }

    /// Computes a region anew, block by block, on all cores.
    pub fn fill(&self, region: Region, block: impl Fn(Region) -> Result<Window<T>> + Sync) -> Result<()> {
        let job = |part: Region| self.write(&block(part.moved_to(region.first + part.first))?);
        match self.place {
            // Wide blocks take few reads and writes.
            Place::Disk { .. } => in_blocks(region.size(), UVec2::new(4096, 64), job).map(drop),
            Place::Memory(_) => blocks(region.size(), UVec2::new(1024, 128)).into_par_iter().try_for_each(job),
        }
    }

    /// Combines it with a grid of bytes of its size, in place.
    pub fn zip(&self, other: &LargeGrid<u8>, combine: impl Fn(T, u8) -> T + Sync) -> Result<()> {
        self.fill(self.region(), |block| Ok(self.read(block)?.zip(&other.read(block)?, &combine)))
    }

    /// Where its file is, if it has one.
    pub fn folder(&self) -> Option<&Path> {
        if let Place::Disk { folder, .. } = &self.place { Some(folder) } else { None }
    }

    /// The value at a point.
    pub fn at(&self, point: UVec2) -> Result<T> {
        let mut value = [T::zeroed()];
        self.read_run(self.region().index(point), &mut value).map(|()| value[0])
    }

    /// A copy of one row.
    pub fn row(&self, y: u32) -> Result<Window<T>> {
        self.read(Region { first: UVec2::new(0, y), last: self.last().with_y(y) })
    }

    /// Replaces part of it.
    pub fn write(&self, Window { region, values }: &Window<T>) -> Result<()> {
        let rows = values.chunks(region.size().x as usize);
        region.runs_in(self.region()).zip(rows).try_for_each(|(run, row)| self.write_run(run.start, row))
    }

    /// Replaces values from the one with this index on.
    pub fn write_run(&self, index: usize, values: &[T]) -> Result<()> {
        match &self.place {
            Place::Memory(all) => all.write()[index..][..values.len()].copy_from_slice(values),
            Place::Disk { file, .. } => {
                (&mut &*file).write_all_at((index * size_of::<T>()) as u64, cast_slice(values))?
            }
        }
        Ok(())
    }

    /// What `look` makes of each run of its values, in their order.
    pub fn scan<R: Send>(&self, look: impl Fn(&[T]) -> R + Sync) -> Result<Vec<R>> {
        if let Place::Memory(all) = &self.place {
            return Ok(all.read().par_chunks(RUN).map(&look).collect());
        }
        let count = self.region().count();
        let look_at_run = |buffer: &mut Vec<T>, number: u32| {
            let index = number as usize * RUN;
            let run = &mut buffer[..RUN.min(count - index)];
            self.read_run(index, run).map(|()| look(run))
        };
        in_parallel(count.div_ceil(RUN) as u32, || Ok(vec![T::zeroed(); RUN]), look_at_run)
    }

    /// Whether any value passes a test.
    pub fn any(&self, test: impl Fn(T) -> bool + Sync) -> Result<bool> {
        let mut first = vec![T::zeroed(); self.region().count().min(RUN)];
        self.read_run(0, &mut first)?;
        let passes = |run: &[T]| run.iter().fold(false, |any, &value| any | test(value));
        Ok(passes(&first) || self.scan(passes)?.contains(&true))
    }

    /// Changes every value.
    pub fn update(&mut self, change: impl Fn(T) -> T + Sync) -> Result<()> {
        let Place::Memory(all) = &mut self.place else {
            return self.fill(self.region(), |block| Ok(self.read(block)?.map(&change)));
        };
        all.get_mut().par_chunks_mut(RUN).for_each(|run| run.iter_mut().for_each(|value| *value = change(*value)));
        Ok(())
    }

    /// All of its values, in memory.
    pub fn into_values(self) -> Result<Vec<T>> {
        match self.place {
            Place::Memory(all) => Ok(all.into_inner()),
            Place::Disk { .. } => Ok(self.read(self.region())?.values),
        }
    }

    fn read_run(&self, index: usize, values: &mut [T]) -> Result<()> {
        match &self.place {
            Place::Memory(all) => values.copy_from_slice(&all.read()[index..][..values.len()]),
            Place::Disk { file, .. } => file.read_exact_at((index * size_of::<T>()) as u64, cast_slice_mut(values))?,
        }
        Ok(())
    }
}

impl LargeGrid {
    /// The span of its values that are not NaN.
    pub fn span(&self) -> Result<Span> {
        Ok(self.scan(Span::of)?.into_iter().collect())
    }
}

impl<T: Pod + Send + Sync> ReadGrid<T> for LargeGrid<T> {
    fn size(&self) -> UVec2 {
        self.size
    }

    fn read(&self, region: Region) -> Result<Window<T>> {
        if let Place::Memory(all) = &self.place {
            return Ok(Window::copied(region, self.region(), &all.read()));
        }
        let mut window = Window::filled(region, T::zeroed());
        for (run, row) in region.runs_in(self.region()).zip(window.values.chunks_mut(region.size().x as usize)) {
            self.read_run(run.start, row)?;
        }
        Ok(window)
    }
}
