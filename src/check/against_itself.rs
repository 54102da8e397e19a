//! Checks that hold a quick way to draw against a plain way that must give the same picture.

use std::num::NonZeroU32;
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use glam::{DVec3, UVec2};

use super::Checks;
use super::oracles::{blurred_difference, differing_pixels};
use super::scenes::{Stage, landscape};
use crate::bench::Motion;
use crate::bench::proof::picture::Picture;
use crate::render::{Renderer, TileLayout};
use crate::scene::{Camera, Change, Effect, Paint, PaintWeights, PathChoice, Scene, View};
use crate::terrain::Region;

/// From afar, in low flight, and standing on the ground.
fn three_views(scene: &Scene) -> [(&'static str, View); 3] {
    let summit =
        scene.terrain.region().points().map(|at| scene.terrain.position(at)).max_by(|a, b| a.y.total_cmp(&b.y));
    let (eye, middle) = (summit.unwrap_or_default() + 2.0 * DVec3::Y, scene.view.camera.target);
    let standing = Camera { eye, target: eye + (middle - eye).with_y(0.0).normalize() - 0.5 * DVec3::Y, fov: 70.0 };
    let flying = Motion::Flyover.camera(scene.view.camera, &scene.terrain, 200);
    [("afar", scene.view.camera), ("flying", flying), ("standing", standing)]
        .map(|(name, camera)| (name, View { camera, ..scene.view }))
}

/// Fails unless two pictures have the same depth, and the same colours but for so many `steps` of sRGB.
fn ensure_same(picture: &Picture, expected: &Picture, steps: u8) -> Result<()> {
    let depths = picture.depth.iter().zip(&expected.depth).filter(|(a, b)| a != b).count();
    let colors = differing_pixels(&picture.color, &expected.color, steps);
    ensure!(expected.shows_terrain(), "no terrain was drawn");
    ensure!(depths + colors == 0, "{depths} pixels differ in depth, and {colors} in colour");
    Ok(())
}

pub(super) fn surface_cache(checks: &mut Checks) -> Result<()> {
    let scene = landscape(UVec2::new(530, 300), None)?;
    let mut stage = Stage::new(checks.device, &scene)?;
    for (name, mut view) in three_views(&scene) {
        checks.check(name, || {
            let frame = stage.renderer.draw(&mut stage.path, &view)?;
            let cached = stage.renderer.read_color()?;
            let pages = stage.renderer.read_page_counts(&frame)?.context("the cache was not used")?;
            ensure!(
                (1..=pages.capacity).contains(&pages.wanted),
                "{} pages were asked for, of {}",
                pages.wanted,
                pages.capacity
            );
            // A pixel that reads a page which it did not ask for shows whatever was in that slot before.
            stage.renderer.invalidate_pages();
            let strays = differing_pixels(&cached, &stage.color(&view)?, 0);
            ensure!(strays == 0, "{strays} pixels depend on what the cache held before");

            view.drawing.effects = view.drawing.effects.switched(&[Effect::SurfaceCache], false);
            let (mean, _) = blurred_difference(&cached, &stage.color(&view)?, 2.0);
            let text =
                format!("{} pages are {mean:.2} steps of sRGB from direct shading, and may be 1.5", pages.wanted);
            ensure!(mean < 1.5, text);
            Ok(text)
        });
    }
    Ok(())
}

pub(super) fn streaming(checks: &mut Checks) -> Result<()> {
    // The map has 27 tiles, and a view needs up to 16. What 18 slots take depends on how the device pads them.
    let [held, streamed] = [None, Some(14)].map(|budget| landscape(UVec2::new(1200, 1000), budget));
    let (held, mut streamed) = (held?, streamed?);
    for mebibytes in 14..200 {
        streamed.memory_budget = NonZeroU32::new(mebibytes);
        if TileLayout::choose(checks.device, &streamed)?.slots >= 18 {
            break;
        }
    }
    let (mut whole, mut pool) = (Stage::new(checks.device, &held)?, Stage::new(checks.device, &streamed)?);
    for (name, view) in three_views(&held) {
        // Water takes its depth from the finest tile that is in the pool, and so differs from afar.
        let view = View { water: None, ..view };
        checks.check(name, || {
            let frame = pool.renderer.draw(&mut pool.path, &view)?;
            let tiles = frame.residency.context("the map was not streamed")?;
            ensure!(
                tiles.wanted <= tiles.capacity,
                "the view needs {} tiles, and {} fit",
                tiles.wanted,
                tiles.capacity
            );
            // Where tiles share layers, filtering can depend on the slot, and move a texel of a page to the next byte.
            ensure_same(&pool.picture(&view)?, &whole.picture(&view)?, 2)?;
            Ok(format!("{} tiles in {} slots draw what the whole map does", tiles.wanted, tiles.capacity))
        });
    }
    Ok(())
}

pub(super) fn edits(checks: &mut Checks) -> Result<()> {
    let (mut scene, paths) = (landscape(UVec2::new(300, 270), None)?, checks.paths);
    let (mut edited, first) = (Renderer::new(checks.device, &scene)?, scene.path.clone());
    let choice = |name: &str| PathChoice { name: name.to_owned(), ..first };
    let prepared = Vec::from_iter(paths.iter().map(|info| edited.prepare(paths, &choice(info.name))));
    let mut plain = edited.prepare(crate::render::paths::BUILT_IN, &first)?;
    let before = Picture::draw(&mut edited, &mut plain, &scene.view)?;

    // A painted mound over the corner of four tiles.
    let (middle, radius) = (UVec2::splat(245), 22);
    let region = Region::at(middle).grown(radius, scene.terrain.last());
    let weight = |at: UVec2| (1.0 - at.as_vec2().distance(middle.as_vec2()) / radius as f32).max(0.0);
    Arc::make_mut(&mut scene.terrain).edit(region, |at, height| height + 250.0 * weight(at));
    let paint = scene.paint.insert(Paint::clear(scene.terrain.size(), scene.ground.layers.len()));
    for at in region.points() {
        let mut weights = PaintWeights::default();
        weights[1] = (500.0 * weight(at)) as u8;
        paint.set(at, weights);
    }
    edited.follow(&scene, Change { heights: Some(region), paint: Some(region), is_final: true })?;

    let mut fresh = Renderer::new(checks.device, &scene)?;
    for (info, path) in paths.iter().zip(prepared) {
        checks.check_path(info.name, info, || {
            let mut new_path = fresh.prepare(paths, &choice(info.name))?;
            let expected = Picture::draw(&mut fresh, &mut new_path, &scene.view)?;
            ensure_same(&Picture::draw(&mut edited, &mut path?, &scene.view)?, &expected, 1)?;
            let mound = expected
                .frustum
                .project(scene.terrain.position(middle + UVec2::Y * radius / 3))
                .context("the edit is out of sight")?;
            let pixel = (mound.y as u32 * scene.view.size.x + mound.x as u32) as usize;
            ensure!(expected.depth[pixel] < 0.99 * before.depth[pixel], "the edit does not show");
            Ok("a painted mound is drawn as after a fresh load".into())
        });
    }
    Ok(())
}
