//! The parts of the map whose pages no longer show what is there.

use bytemuck::{Pod, Zeroable};
use glam::Vec2;

use crate::terrain::Region;

/// As in `shaders/include/page_pool.glsl`.
pub(super) const MAX_STALE: usize = 16;

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(in crate::render) struct StalePart {
    pub first: Vec2,
    pub last: Vec2,
    pub level: u32,
    padding: u32,
}

/// What has changed since the cache was last used.
#[derive(Default)]
pub(in crate::render) struct Stale {
    pub(super) is_all: bool,
    /// Samples, and the coarsest level of tiles that has changed there.
    parts: Vec<(Region, u32)>,
}

impl Stale {
    pub fn add_all(&mut self) {
        self.is_all = true;
    }

    /// Some samples have changed in every level of tiles.
    pub fn add(&mut self, samples: Region) {
        self.add_up_to(samples, u32::MAX);
    }

    /// They have changed in this level of tiles, which finer levels may have fallen back on.
    pub fn add_up_to(&mut self, samples: Region, level: u32) {
        let is_full = self.parts.len() == MAX_STALE;
        let (other, other_level) = self.parts.pop_if(|_| is_full).unwrap_or((samples, level));
        self.parts.push((samples.union(other), level.max(other_level)));
    }

    pub(super) fn clear(&mut self) {
        self.is_all = false;
        self.parts.clear();
    }

    /// With how many of them count.
    pub(super) fn parts(&self) -> ([StalePart; MAX_STALE], u32) {
        let mut all = [StalePart::zeroed(); MAX_STALE];
        for (slot, &(Region { first, last }, level)) in all.iter_mut().zip(&self.parts) {
            (slot.first, slot.last, slot.level) = (first.as_vec2(), last.as_vec2(), level);
        }
        (all, self.parts.len() as u32)
    }
}
