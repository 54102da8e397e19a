//! Checks that hold the GPU's results against the CPU's.

use std::num::NonZeroU32;

use anyhow::{Result, ensure};
use glam::{DVec2, DVec3, UVec2, Vec3};

use super::Checks;
use super::oracles::{ShadowTally, depth_against_picks, weights_against_picks};
use super::scenes::{Stage, hills, landscape, map_view, plain_ground, white_sun};
use crate::bench::{self, BenchOptions, Motion};
use crate::scene::{Camera, Effect, Effects, Shading};
use crate::srgb;
use crate::terrain::Heightmap;

/// One round of the benchmark of uploads, which reads every target back.
pub(super) fn uploads(checks: &mut Checks) -> Result<()> {
    let once = BenchOptions { rounds: Some(NonZeroU32::MIN), frames: Some(NonZeroU32::MIN), ..Default::default() };
    let report = bench::compare_uploads(checks.device, &once)?;
    for method in report.cases.iter().take(1).flat_map(|case| report.entries(case)).map(|entry| &entry.path) {
        let entries = || report.results.iter().filter(|entry| entry.path == *method);
        let reason = |status| {
            let entry = entries().find(|entry| entry.status == status)?;
            Some(format!("{}: {}", entry.case.as_ref()?, entry.reason.as_ref()?))
        };
        match (reason(bench::Status::Mismatch), reason(bench::Status::Unsupported)) {
            (Some(fault), _) => checks.check(method, || Err(anyhow::anyhow!(fault))),
            (None, Some(lack)) => checks.unsupported(method, lack),
            (None, None) => {
                checks.check(method, || Ok(format!("{} buffers and images came back as they went", entries().count())))
            }
        }
    }
    Ok(())
}

pub(super) fn light(checks: &mut Checks) -> Result<()> {
    let device = checks.device;
    checks.check("sun", || {
        // Lambert's law, on a tilted plane of one colour.
        let (slope, albedo) = (DVec2::new(0.3, -0.2), [200, 120, 60]);
        let plane = Heightmap::from_fn(UVec2::splat(65), DVec2::ONE, |at| slope.dot(at.as_dvec2()) as f32)?;
        let mut scene = map_view(plane, &[])?;
        (scene.ground, scene.view.light) = (plain_ground(albedo), white_sun(230.0, 35.0));
        let facing = Vec3::new(-slope.x as f32, 1.0, -slope.y as f32).normalize().dot(scene.view.light.to_sun());
        let expected =
            albedo.map(|byte| (255.0 * srgb::encode(facing * srgb::decode(f32::from(byte) / 255.0))).round() as u8);
        let drawn = Stage::new(device, &scene)?.color(&scene.view)?[(32, 32)].0;
        let text = format!("the colour is {drawn:?}, and Lambert's law gives {expected:?}");
        ensure!(drawn.iter().zip(expected).all(|(drawn, expected)| drawn.abs_diff(expected) <= 2), text);
        Ok(text)
    });
    checks.check("shadows", || {
        let mut scene = map_view(hills(UVec2::new(300, 270), DVec2::splat(3.0), 4)?, &[Effect::Shadows])?;
        scene.view.light = white_sun(125.0, 11.0);
        let mut stage = Stage::new(device, &scene)?;
        let shaded = stage.color(&scene.view)?;
        scene.view.drawing.effects = Effects::default();
        let tally = ShadowTally::of(&scene.terrain, &scene.view.light, &shaded, &stage.color(&scene.view)?);
        let text =
            format!("{} of {} points agree with their rays, and {} are dark", tally.agreeing, tally.all, tally.dark);
        ensure!(tally.is_good(), text);
        Ok(text)
    });
    Ok(())
}

pub(super) fn picks(checks: &mut Checks) -> Result<()> {
    let mut scene = landscape(UVec2::new(300, 270), None)?;
    (scene.view.drawing.shading, scene.view.drawing.pixel_error) = (Shading::Flat, 0.0);
    let (mut stage, sub_pixel_bits) = (Stage::new(checks.device, &scene)?, checks.device.limits().sub_pixel_bits);
    checks.check("depth", || {
        scene.view.camera = Motion::Flyover.camera(scene.view.camera, &scene.terrain, 200);
        let (hits, wrong) = depth_against_picks(&scene, &stage.picture(&scene.view)?.depth);
        // The coarser the grid that vertices snap to, the more pixels' centres an outline moves past.
        let allowed = hits / if sub_pixel_bits < 8 { 250 } else { 1000 };
        let text = format!("{wrong} pixels differ from {hits} rays that hit, and {allowed} may");
        ensure!(hits > 0 && wrong <= allowed, text);
        Ok(text)
    });
    checks.check("weights", || {
        // Near enough for the finest level of every map, and over the corner of four tiles.
        let target = scene.terrain.position(UVec2::splat(240));
        scene.view.camera = Camera { eye: target + 3000.0 * DVec3::Y, target, fov: 7.0 };
        (scene.view.size, scene.view.drawing.shading) = (UVec2::splat(900), Shading::Weights);
        let colors = weights_against_picks(&scene, &stage.color(&scene.view)?, 30)?;
        let wrong = colors.iter().filter(|(expected, drawn)| (expected - drawn).abs().max_element() > 0.05).count();
        let text = format!("{wrong} of {} points are more than 5% off, and {} may be", colors.len(), colors.len() / 50);
        ensure!(!colors.is_empty() && wrong <= colors.len() / 50, text);
        Ok(text)
    });
    Ok(())
}
