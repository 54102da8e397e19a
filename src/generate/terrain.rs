//! A mountain range: ridges are raised, rivers cut into them, and their slopes crumble, at ever finer scales.

use anyhow::{Result, ensure};
use glam::{DVec2, IVec2, UVec2, Vec2};

use super::{droplets, rivers};
use crate::progress::Progress;
use crate::scene::{RELIEF_METRES, SIDE_METRES};
use crate::terrain::{Heightmap, Noise, Region, Span, Window, check_size};

/// The most samples a side. Rivers need the whole map in memory several times over.
pub const MAX_SIDE: u32 = 8193;

/// The valleys are laid out on a grid of about this size, where many steps are cheap.
const COARSEST: u32 = 140;
/// The steepest that loose ground stands, as a rise over a run.
const TALUS: f32 = 0.72;

/// An eroded terrain of `samples` by `samples`.
pub fn terrain(samples: u32, seed: u32) -> Result<Heightmap> {
    ensure!(samples <= MAX_SIDE, "{samples} samples a side are over the limit of {MAX_SIDE}");
    let size = check_size(samples.into(), samples.into())?;
    let mut sides: Vec<_> =
        std::iter::successors(Some(samples), |&side| (side > COARSEST).then_some(side / 2 + 1)).collect();
    sides.reverse();
    let steps = |level: usize| [120_u32, 40, 20, 10].get(level).copied().unwrap_or(6);
    let work = |level: usize| u64::from(sides[level]).pow(2);
    let total =
        (0..sides.len()).map(|level| work(level) * u64::from(steps(level))).sum::<u64>() + 8 * work(sides.len() - 1);
    let progress = Progress::start("eroding".into(), Some(total));

    let noise = Noise::new(seed);
    let mut heights = over_map(sides[0], |point| {
        900.0 * uplift(&noise, point) + 240.0 * noise.other(25).fractal(point * 7.0, 4, 0.6)
    });
    for (level, &side) in sides.iter().enumerate() {
        let cell = SIDE_METRES as f32 / (side - 1) as f32;
        if level > 0 {
            let crags =
                over_map(side, |point| noise.other(40 + level as u32).fractal(point * side as f32 / 9.0, 3, 0.55));
            let smooth = warped(&heights.doubled(crags.region), &noise.other(50 + level as u32));
            heights = Window::par_from_fn(smooth.region, |at| {
                smooth.at(at) + crags.at(at) * cell * (0.03 + 2.4 * steepness(&smooth, at, cell))
            });
        }
        let rising = over_map(side, |point| uplift(&noise, point));
        let hardness = over_map(side, |point| noise.other(30).fractal(point * 9.0, 5, 0.65));
        // Finer levels only carve detail, so their steps are shorter.
        let time = [0.8, 0.4, 0.3, 0.22].get(level).copied().unwrap_or(0.2);
        for step in 0..steps(level) {
            heights = heights.zip(&rising, |height, rising| height + 0.24 * cell * time * rising);
            rivers::cut(&mut heights, cell, 0.075 * time, &noise.other(1000 * level as u32 + step), step % 6 == 0);
            heights = crumble(&heights, &hardness, cell);
            progress.advance(work(level));
        }
        heights = silt(heights, cell);
        normalise(&mut heights);
    }
    let cell = SIDE_METRES / f64::from(samples - 1);
    droplets::rain(&mut heights, cell as f32, seed, || progress.advance(work(sides.len() - 1)));
    heights = break_cliffs(&heights, cell as f32, &noise.other(60));
    normalise(&mut heights);
    Heightmap::new(size, DVec2::splat(cell), heights.values)
}

/// `value` takes points from (0, 0) to (1, 1).
fn over_map(side: u32, value: impl Fn(Vec2) -> f32 + Sync) -> Window {
    Window::par_from_fn(Region::up_to(UVec2::splat(side - 1)), |at| value(at.as_vec2() / (side - 1) as f32))
}

/// How fast the ground rises: most along winding ridges in the north, and hardly at all in the south.
fn uplift(noise: &Noise, point: Vec2) -> f32 {
    let point = point + 0.12 * Vec2::new(noise.other(20).at(point * 2.5), noise.other(21).at(point * 2.5));
    let ridge = |octave: u32, scale: f32| 1.0 - noise.other(octave).at(point * scale).abs().min(1.0);
    let crest = 0.7 * ridge(0, 2.2) + 0.3 * ridge(1, 4.7);
    let massif = 1.0 / (1.0 + ((point - Vec2::new(0.5, 0.32)) * Vec2::new(2.0, 3.6)).length_squared());
    0.04 + massif * (0.3 + crest * crest)
}

/// Bends the valleys, which a grid makes too straight.
fn warped(heights: &Window, noise: &Noise) -> Window {
    Window::par_from_fn(heights.region, |at| {
        let shift = 3.2 * Vec2::from([0, 1].map(|axis| noise.other(axis).fractal(at.as_vec2() / 26.0, 2, 0.5)));
        let point = (at.as_vec2() + shift).max(Vec2::ZERO);
        let (first, Vec2 { x, y }) = (point.as_uvec2(), point.fract());
        let row = |west: UVec2| heights.clamped(west) * (1.0 - x) + heights.clamped(west + UVec2::X) * x;
        row(first) * (1.0 - y) + row(first + UVec2::Y) * y
    })
}

fn steepness(heights: &Window, at: UVec2, cell: f32) -> f32 {
    let rise = |step: IVec2| {
        heights.clamped(at.saturating_add_signed(step)) - heights.clamped(at.saturating_add_signed(-step))
    };
    (Vec2::new(rise(IVec2::X), rise(IVec2::Y)).length() / (2.0 * cell)).min(1.2)
}

/// Thermal erosion: ground slides wherever it is steeper than it can stand. Hard rock stands as cliffs.
fn crumble(heights: &Window, hardness: &Window, cell: f32) -> Window {
    Window::par_from_fn(heights.region, |at| {
        let (height, limit) = (heights.at(at), TALUS * (1.45 + 3.0 * hardness.at(at).max(-0.15)) * cell);
        let slid = rivers::NEIGHBOURS.into_iter().map(|(step, distance)| {
            let rise = heights.clamped(at.saturating_add_signed(step)) - height;
            // Soil also creeps a little on any slope, which rounds the hills.
            rise - 0.96 * rise.clamp(-limit * distance, limit * distance)
        });
        height + 0.07 * slid.sum::<f32>()
    })
}

/// Bare rock does not wear smooth: it breaks into buttresses, and into ledges along its beds.
fn break_cliffs(heights: &Window, cell: f32, noise: &Noise) -> Window {
    Window::par_from_fn(heights.region, |at| {
        let (height, point) = (heights.at(at), at.as_vec2() * cell);
        let bare = ((steepness(heights, at, cell) - 0.55) * 2.0).clamp(0.0, 1.0) * (0.3 + height / RELIEF_METRES);
        let buttresses = 0.25 - noise.fractal(point / 210.0, 3, 0.6).abs();
        let ledges = noise.other(1).at(Vec2::new((height + 0.2 * point.x) / 55.0, point.element_sum() / 900.0));
        height + bare * (46.0 * buttresses + 13.0 * ledges)
    })
}

/// Low valleys fill with what the mountains shed, which gives them floors.
fn silt(heights: Window, cell: f32) -> Window {
    let half = heights.halved();
    let around = half.halved().doubled(half.region).doubled(heights.region);
    heights
        .zip(&around, |height, around| height + 0.8 * (around - height - cell * 2.2 * height / RELIEF_METRES).max(0.0))
}

fn normalise(heights: &mut Window) {
    let Span { low, high } = Span::of(&heights.values);
    heights.values.iter_mut().for_each(|height| *height = (*height - low) / (high - low).max(1e-6) * RELIEF_METRES);
}
