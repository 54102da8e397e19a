//! Mip chains of grids. Point *i* of a level stands on point 2*i* of the level below, so tiles keep their shared borders.

use std::path::Path;

use anyhow::Result;
use bytemuck::{Pod, bytes_of_mut, cast_slice};
use glam::UVec2;

use super::large_grid::LargeGrid;
use super::read::ReadGrid;
use super::region::Region;
use super::window::Window;

/// Computes a region of a level from the level below. It is also given that level's last point that lies on the map.
pub type Downsample<T> = fn(&dyn ReadGrid<T>, UVec2, Region) -> Result<Window<T>>;

/// Levels 1 and up of a grid. Level 0 stays with the caller, who may have it in any form.
pub struct Mipmap<T> {
    levels: Vec<LargeGrid<T>>,
    downsample: Downsample<T>,
}

impl<T: Pod + Send + Sync> Mipmap<T> {
    /// Zeros, for `count` levels above a grid of `size`. They are in scratch files if there is a `folder`.
    pub fn zeros(size: UVec2, count: u32, downsample: Downsample<T>, folder: Option<&Path>) -> Result<Self> {
        let sizes = std::iter::successors(Some(size / 2 + 1), |size| Some(size / 2 + 1)).take(count as usize);
        Ok(Self { levels: sizes.map(|size| LargeGrid::new(size, folder)).collect::<Result<_>>()?, downsample })
    }

    /// Computes `count` levels above `finest`.
    pub fn of(finest: &dyn ReadGrid<T>, count: u32, downsample: Downsample<T>, folder: Option<&Path>) -> Result<Self> {
        let mipmap = Self::zeros(finest.size(), count, downsample, folder)?;
        mipmap.update(finest, finest.region()).map(|()| mipmap)
    }

    /// Carries a change to `finest` into all levels.
    pub fn update(&self, finest: &dyn ReadGrid<T>, mut changed: Region) -> Result<()> {
        for (below, level) in (0..).zip(&self.levels) {
            changed = changed.halved(level.last());
            level.fill(changed, |block| (self.downsample)(self.level(finest, below), finest.last() >> below, block))?;
        }
        Ok(())
    }

    /// One level, where 0 is `finest`.
    pub fn level<'a>(&'a self, finest: &'a dyn ReadGrid<T>, level: u32) -> &'a dyn ReadGrid<T> {
        level.checked_sub(1).map_or(finest, |index| &self.levels[index as usize])
    }
}

/// A grid of bytes with all its levels.
pub struct ByteMipmap {
    /// Call [`Self::update`] after writing to it.
    pub finest: LargeGrid<u8>,
    coarser: Mipmap<u8>,
}

impl ByteMipmap {
    /// Computes `count` levels above `finest`, and keeps them where that is kept.
    pub fn new(finest: LargeGrid<u8>, count: u32) -> Result<Self> {
        Ok(Self { coarser: Mipmap::of(&finest, count, tent_filter, finest.folder())?, finest })
    }

    /// Carries a change to the finest level, if there is one, into all levels. It returns that change.
    pub fn update(&self, changed: Option<Region>) -> Result<Option<Region>> {
        changed.map(|changed| self.coarser.update(&self.finest, changed).map(|()| changed)).transpose()
    }

    pub fn read(&self, level: u32, region: Region) -> Result<Window<u8>> {
        self.coarser.level(&self.finest, level).read(region)
    }
}

/// A 3×3 tent filter for texels whose every byte is a channel.
pub fn tent_filter<T: Pod>(fine: &dyn ReadGrid<T>, last: UVec2, region: Region) -> Result<Window<T>> {
    let fine = fine.read(region.doubled(last).grown(1, last))?;
    let taps = |at: u32, last: u32| [(2 * at).saturating_sub(1), 2 * at, 2 * at + 1].map(|tap| tap.min(last));
    let (mut coarse, mut sums) = (Window::filled(region, T::zeroed()), Vec::<u16>::new());
    for (y, row) in (region.first.y..).zip(coarse.values.chunks_mut(region.size().x as usize)) {
        let [north, middle, south] = taps(y, last.y).map(|y| cast_slice::<T, u8>(fine.row(y)));
        let columns = north.iter().zip(middle).zip(south);
        sums.clear();
        sums.extend(columns.map(|((&a, &b), &c)| u16::from(a) + 2 * u16::from(b) + u16::from(c)));
        for (x, texel) in (region.first.x..).zip(row) {
            let [west, own, east] = taps(x, last.x).map(|x| (x - fine.region.first.x) as usize * size_of::<T>());
            for (channel, byte) in bytes_of_mut(texel).iter_mut().enumerate() {
                *byte = ((sums[west + channel] + 2 * sums[own + channel] + sums[east + channel] + 8) / 16) as u8;
            }
        }
    }
    Ok(coarse)
}
