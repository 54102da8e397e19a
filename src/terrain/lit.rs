//! The surface as the light sees it: without terraces, with its slopes, its curvature and its view of the sky.
//!
//! Each of these depends only on heights within a fixed reach. So after an edit, a window around the change gives the
//! very numbers that the whole map would.

use glam::{UVec2, Vec2};

use super::field::Field;
use super::heightmap::Heightmap;
use super::landform::{self, CURVATURE_REACH, SKY_REACH};
use super::region::Region;
use super::slopes::Slopes;
use super::terraces;
use super::window::Window;

/// How far a filter looks, in samples.
#[derive(Clone, Copy)]
pub(super) struct Reach {
    pub samples: u32,
    /// The step of its coarsest level. A window starts on a multiple, so that its levels are parts of the map's.
    pub alignment: u32,
}

/// What the light needs of one heightmap, which every method must be given again.
#[derive(Debug)]
pub struct LitSurface {
    /// What smoothing adds to each height, in the map's steps, as a [`signed`] byte. Empty if it has no terraces.
    smoothing: Vec<u8>,
    smooths: bool,
    slopes: Slopes,
}

impl LitSurface {
    /// With slopes for so many levels of tiles. Terraces are taken out only if `smooths`.
    ///
    /// A streamed map has all this in its tiles, and answers only for slopes of level 0 and for curvature.
    pub fn new(map: &Heightmap, smooths: bool, levels: usize) -> Self {
        let mut smoothing = Vec::new();
        if smooths && is_terraced(map) && !map.is_streamed() {
            smoothing =
                terraces::smoothing(&map.crop(map.region()), map.step()).values.into_iter().map(signed).collect();
        }
        let slopes = Slopes::new(map.size(), map.cell().as_vec2(), levels, |at| height(map, &smoothing, at));
        Self { smoothing, smooths, slopes }
    }

    /// False if edits have changed whether the map counts as terraced, so that a new one would differ.
    pub fn suits(&self, map: &Heightmap) -> bool {
        self.smoothing.is_empty() != (self.smooths && is_terraced(map))
    }

    /// Brings the slopes up to date with changed heights. The smoothing stays as it was.
    pub fn follow(&mut self, map: &Heightmap, changed: Region) {
        self.slopes.update(changed, |at| height(map, &self.smoothing, at));
    }

    /// Smooths anew around changed heights, and returns where that made a difference.
    pub fn smooth_again(&mut self, map: &Heightmap, changed: Region) -> Option<Region> {
        if self.smoothing.is_empty() {
            return None;
        }
        let part = around(map, changed, terraces::REACH, |window, wanted| {
            part_of(terraces::smoothing(&map.crop(window), map.step()), wanted)
        });
        let mut differs = None;
        for at in part.region.points() {
            let byte = signed(part.at(at));
            if std::mem::replace(&mut self.smoothing[map.index(at)], byte) != byte {
                differs = Region::at(at).added_to(differs);
            }
        }
        differs.inspect(|&region| self.follow(map, region))
    }

    /// What smoothing adds to a height, as the light tiles hold it: 128 is nothing, and 127 more is one of the map's steps.
    pub fn smoothing(&self, map: &Heightmap, sample: UVec2) -> u8 {
        self.smoothing.get(map.index(sample)).copied().unwrap_or(signed(0.0))
    }

    /// ∂h/∂x and ∂h/∂z at a point of a level, which stands on sample `point << level`.
    pub fn slope(&self, map: &Heightmap, level: u32, point: UVec2) -> Vec2 {
        match map.digest() {
            Some(digest) => map.page_at(point).map_or(Vec2::ZERO, |page| page.slope(digest, point)),
            None => self.slopes.at(level, point, |at| height(map, &self.smoothing, at)),
        }
    }

    /// For every sample that `changed` bears on: from -1 in the map's deepest gullies to 1 on its sharpest ridges.
    pub fn curvature(&self, map: &Heightmap, changed: Region) -> Window {
        if map.is_streamed() {
            let stored = |at| map.page_at(at).map_or(0.0, |page| (f32::from(page.light.at(at)[2]) - 128.0) / 127.0);
            return Window::from_fn(changed.grown(1, map.last()), stored);
        }
        let scale = map.curvature_scale();
        around(map, changed, CURVATURE_REACH, |window, wanted| {
            part_of(landform::curvature(&self.crop(map, window), map.cell(), scale), wanted)
        })
    }

    /// For every sample that `changed` bears on: the share of the sky that it sees.
    pub fn sky_visibility(&self, map: &Heightmap, changed: Region) -> Window {
        around(map, changed, SKY_REACH, |window, wanted| {
            landform::sky_visibility(self.crop(map, window), map.cell(), wanted)
        })
    }

    fn crop(&self, map: &Heightmap, window: Region) -> Field {
        if self.smoothing.is_empty() {
            return map.crop(window);
        }
        Field::from_fn(window.size(), |at| height(map, &self.smoothing, window.first + at))
    }
}

#[inline]
fn height(map: &Heightmap, smoothing: &[u8], sample: UVec2) -> f32 {
    let index = map.index(sample);
    let height = map.heights()[index];
    smoothing.get(index).map_or(height, |&byte| smoothed(height, byte, map.step()))
}

fn is_terraced(map: &Heightmap) -> bool {
    terraces::are_visible(map.step(), map.span(), map.cell())
}

/// A height with a [`signed`] byte of steps added.
#[inline]
pub(crate) fn smoothed(height: f32, byte: u8, step: f32) -> f32 {
    height + (f32::from(byte) - 128.0) * (step / 127.0)
}

/// From 0 to 1, as a byte of the light tiles.
#[inline]
pub(crate) fn unsigned(value: f32) -> u8 {
    (0.5 + 255.0 * value) as u8
}

/// From -1 to 1, for `SIGNED` in the shaders.
#[inline]
pub(crate) fn signed(value: f32) -> u8 {
    (128.5 + 127.0 * value) as u8
}

fn part_of(field: Field, wanted: Region) -> Window {
    Window::new(UVec2::ZERO, field).into_part(wanted)
}

/// `filter` gets the window of the map to work on, and the part of that window whose values are wanted.
fn around(map: &Heightmap, changed: Region, reach: Reach, filter: impl FnOnce(Region, Region) -> Window) -> Window {
    let region = changed.grown(reach.samples, map.last());
    let mut window = region.grown(reach.samples, map.last());
    window.first -= window.first % reach.alignment;
    let wanted = Region { first: region.first - window.first, last: region.last - window.first };
    Window { region, ..filter(window, wanted) }
}
