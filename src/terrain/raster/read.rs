//! Reading a rectangle of any grid, so that one filter serves grids in memory, on disk and computed on demand.

use anyhow::Result;
use bytemuck::Pod;
use glam::UVec2;

use super::region::Region;
use super::window::Window;

/// A grid of values that is read one rectangle at a time.
pub trait ReadGrid<T: Pod = f32>: Sync {
    /// Points across and down.
    fn size(&self) -> UVec2;

    /// A copy of part of it.
    fn read(&self, region: Region) -> Result<Window<T>>;

    /// Its south-east point.
    fn last(&self) -> UVec2 {
        self.size() - 1
    }

    /// All of its points.
    fn region(&self) -> Region {
        Region::up_to(self.last())
    }

    /// Part of the grid that keeps every 2^`level`-th point, and the last.
    fn subsampled(&self, level: u32, region: Region) -> Result<Window<T>> {
        if level == 0 {
            return self.read(region);
        }
        let (mut values, last) = (Vec::with_capacity(region.count()), self.last());
        let full = |x: u32, y: u32| (UVec2::new(x, y) << level).min(last);
        for y in region.first.y..=region.last.y {
            let row = self.read(Region { first: full(region.first.x, y), last: full(region.last.x, y) })?;
            values.extend((region.first.x..=region.last.x).map(|x| row.at(full(x, y))));
        }
        Ok(Window { region, values })
    }
}

/// A grid of some size whose values a function gives.
impl<T: Pod, F: Fn(Region) -> Result<Window<T>> + Sync> ReadGrid<T> for (UVec2, F) {
    fn size(&self) -> UVec2 {
        self.0
    }

    fn read(&self, region: Region) -> Result<Window<T>> {
        self.1(region)
    }
}
