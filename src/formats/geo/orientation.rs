//! Turns a raster so that its first sample is the north-west one, however its file stores it.

use anyhow::Result;
use glam::{BVec2, UVec2, Vec2Swizzles};

use super::placement::Outline;
use crate::terrain::{Georeference, LargeGrid, ReadGrid, Region, Window};

/// How stored samples become a north-up raster: the axes are swapped first, and then mirrored.
#[derive(Clone, Copy, PartialEq)]
pub(in crate::formats) struct Orientation {
    swaps: bool,
    mirrors: BVec2,
    /// The size of the north-up raster.
    size: UVec2,
}

impl Orientation {
    /// Changes an outline to that of the north-up raster, and returns how to get there. `is_south_first` is whether
    /// the user says that the first row is the southern one, whatever the file says.
    pub fn turn(Outline { size, place }: &mut Outline, is_south_first: bool, notes: &mut Vec<String>) -> Self {
        let (mut swaps, mut mirrors) = (false, BVec2::FALSE);
        if let Some(Georeference { corner, across, down, .. }) = place {
            swaps = across.y.abs() > across.x.abs();
            if swaps {
                (*across, *down, *size) = (*down, *across, size.yx());
                notes.push("its rows are stored along its north-south axis, and are turned round".into());
            }
            mirrors.x = across.x < 0.0;
            // With x and y as on a map, east turns clockwise into south.
            mirrors.y = (across.perp_dot(*down) > 0.0) != mirrors.x;
            if mirrors.y {
                (*corner, *down) = (*corner + *down * f64::from(size.y), -*down);
                notes.extend((!swaps).then(|| "its rows are stored from south to north, and are turned over".into()));
            }
            if mirrors.x {
                (*corner, *across) = (*corner + *across * f64::from(size.x), -*across);
            }
            let rotation = (across.y / across.x).atan().to_degrees();
            if rotation.abs() > 0.01 {
                notes
                    .push(format!("its grid is turned {rotation:.1}° from north, and the sun's azimuth turns with it"));
            }
        }
        mirrors.y |= is_south_first;
        Self { swaps, mirrors, size: *size }
    }

    /// The stored samples that make up a region of the north-up raster.
    pub fn stored_region(self, region: Region) -> Region {
        Region::at(self.stored_point(region.first)).union(Region::at(self.stored_point(region.last)))
    }

    /// The north-up raster.
    pub fn apply(self, stored: LargeGrid) -> Result<LargeGrid> {
        if !self.swaps && !self.mirrors.any() {
            return Ok(stored);
        }
        LargeGrid::from_blocks(self.size, stored.folder(), |region| {
            let block = stored.read(self.stored_region(region))?;
            Ok(Window::from_fn(region, |at| block.at(self.stored_point(at))))
        })
    }

    fn stored_point(self, at: UVec2) -> UVec2 {
        let mirrored = UVec2::select(self.mirrors, self.size - 1 - at, at);
        if self.swaps { mirrored.yx() } else { mirrored }
    }
}
