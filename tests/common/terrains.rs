//! Seeded terrains and cameras, from gentle to hostile.

use fastrand::Rng;
use oreum::formats::ReadOptions;
use oreum::glam::{DVec2, DVec3, UVec2, Vec2};
use oreum::scene::Camera;
use oreum::scene::{Heights, TerrainOptions};
use oreum::terrain::{Heightmap, Region, grid};

pub fn hills(size: UVec2, cell: DVec2, seed: u32) -> Heightmap {
    oreum::check::scenes::hills(size, cell, seed).unwrap()
}

/// Hills or a plain, with any of cliffs, a trench and lone spikes.
pub fn random(random: &mut Rng, largest_side: u32) -> Heightmap {
    let mut side = || match random.u32(0..6) {
        0 => random.u32(2..6),
        1 => (1 << random.u32(3..=largest_side.ilog2())) + random.u32(0..3),
        _ => random.u32(20..largest_side),
    };
    let size = UVec2::new(side(), side());
    let cell = DVec2::new(0.5 + 20.0 * random.f64(), 0.5 + 20.0 * random.f64());
    let mut heights = if random.bool() {
        hills(size, cell, random.u32(..)).heights().to_vec()
    } else {
        vec![0.0; size.element_product() as usize]
    };

    for _ in 0..random.u32(0..3) {
        let normal = random.choice([Vec2::X, Vec2::Y, Vec2::ONE, Vec2::new(1.0, -1.0), Vec2::new(0.3, 1.0)]).unwrap();
        let through = size.as_vec2() * Vec2::new(random.f32(), random.f32());
        let (width, rise) = (if random.bool() { 3.0 } else { f32::MAX }, (random.f32() - 0.5) * 30.0 * cell.x as f32);
        for (at, height) in grid::points(size).zip(&mut heights) {
            *height += if (0.0..width).contains(&normal.dot(at.as_vec2() - through)) { rise } else { 0.0 };
        }
    }
    for _ in 0..random.u32(0..2) * 8 {
        let index = random.usize(..heights.len());
        heights[index] += (random.f32() - 0.3) * 10.0 * cell.x as f32;
    }
    Heightmap::new(size, cell, heights).unwrap()
}

/// Anywhere from just over the ground to far outside the map, looking at a point of it or straight down.
pub fn camera(random: &mut Rng, map: &Heightmap) -> Camera {
    let mut on_map = || map.position(UVec2::new(random.u32(..map.size().x), random.u32(..map.size().y)));
    let (under, target) = (on_map(), on_map());
    let reach = map.extent().length() * 10_f64.powf(3.0 * random.f64() - 2.0);
    let eye = under + reach * DVec3::new(random.f64() - 0.5, random.f64() * 0.6 + 0.01, random.f64() - 0.5);
    let target = if random.u32(0..8) == 0 { eye - DVec3::Y } else { target };
    Camera { eye, target, fov: 20.0 + 90.0 * random.f64() }
}

/// Lifts or sinks a small square, and returns it.
pub fn dent(random: &mut Rng, map: &mut Heightmap) -> Region {
    let middle = UVec2::new(random.u32(..map.size().x), random.u32(..map.size().y));
    let (region, rise) = (Region::at(middle).grown(random.u32(0..12), map.last()), (random.f32() - 0.5) * 40.0);
    let cell = map.cell().x as f32;
    map.edit(region, |_, height| height + rise * cell);
    region
}

/// Few samples, but so many tiles that a file of this size goes to the cache.
pub const LONG: UVec2 = UVec2::new(90_000, 9);

pub fn read_heightmap(
    path: &std::path::Path,
    read: &ReadOptions,
    notes: &mut Vec<String>,
) -> anyhow::Result<Heightmap> {
    TerrainOptions { heights: Some(Heights::File(path.into())), read: read.clone(), ..Default::default() }.load(notes)
}
