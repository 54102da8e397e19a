//! Shadows, sky light, haze, water and the block's sides.

use fastrand::Rng;
use oreum::check::{oracles::ShadowTally, scenes};
use oreum::glam::{DVec2, DVec3, IVec2, UVec2, Vec3};
use oreum::render::Renderer;
use oreum::render::paths::BUILT_IN;
use oreum::scene::{Camera, Effect, Light, Scene, Shading};
use oreum::terrain::{Heightmap, grid};

use crate::common::terrains;
use crate::harness::{Picture, on_both_devices, on_device};
use crate::stage::*;

fn map_view(terrain: Heightmap, effects: &[Effect]) -> Scene {
    scenes::map_view(terrain, effects).unwrap()
}

fn square(side: u32, height: impl FnMut(UVec2) -> f32) -> Heightmap {
    Heightmap::from_fn(UVec2::splat(side), DVec2::ONE, height).unwrap()
}

#[test]
fn a_walls_shadow_has_the_length_that_the_suns_elevation_gives_in_eight_azimuths() {
    // A square tower in the middle of a map of four tiles.
    let tower =
        square(401, |at| if at.as_ivec2().chebyshev_distance(IVec2::splat(200)) <= 40 { 1030.0 } else { 1000.0 });
    let suns: [_; 8] = std::array::from_fn(|index| sun(45.0 * index as f64 + 10.0, 20.0 + 4.0 * index as f64));
    for (picture, sun) in under_suns(map_view(tower, &[Effect::Shadows]), suns).iter().zip(suns) {
        let (away, lit) = (-sun.bearing(), sun.elevation.to_radians().sin() as f32);
        let light_at = |metres: f64| {
            let at = (200.0 + away * (40.0 / away.abs().max_element() + metres)).round().as_uvec2();
            picture.light(at.x, at.y) / lit
        };
        let length = 30.0 / sun.elevation.to_radians().tan();
        let edge = (12..600).map(|step| f64::from(step) / 4.0).find(|&metres| light_at(metres) > 0.5).unwrap();
        assert!(
            (edge - length).abs() < 2.0 && light_at(length / 2.0) == 0.0,
            "{edge} m, not {length}, at {}",
            sun.azimuth
        );
        assert!((light_at(length + 8.0) - 1.0).abs() < 0.02);
    }
}

#[test]
fn shadows_agree_with_rays_outside_the_penumbra() {
    let terrain = terrains::hills(UVec2::new(300, 270), DVec2::splat(3.0), 4);
    let mut random = Rng::with_seed(1);
    let suns: [_; 4] =
        std::array::from_fn(|index| sun(90.0 * (index as f64 + random.f64()), 4.0 + 14.0 * random.f64()));
    let [shaded, open] =
        [&[Effect::Shadows][..], &[]].map(|effects| under_suns(map_view(terrain.clone(), effects), suns));
    for ((shaded, open), sun) in shaded.iter().zip(&open).zip(suns) {
        let tally = ShadowTally::of(&terrain, &sun, &shaded.color, &open.color);
        assert!(tally.is_good(), "{tally:?} under {sun:?}");
    }
}

#[test]
fn flat_ground_is_evenly_lit_under_any_sun() {
    let suns = [(0.0, 0.3), (37.0, 1.0), (135.0, 3.0), (260.0, 10.0), (300.0, 90.0)]
        .map(|(azimuth, elevation)| sun(azimuth, elevation));
    let scene = map_view(square(300, |_| 4000.0), &[Effect::Shadows, Effect::SkyOcclusion, Effect::NormalMaps]);
    for (picture, sun) in under_suns(scene, suns).iter().zip(suns) {
        grid::points(UVec2::splat(298)).for_each(|at| picture.assert_light(at.x + 1, at.y + 1, [sun.to_sun().y; 3]));
    }
}

#[test]
fn shadows_are_the_same_from_afar_and_at_any_level_of_detail() {
    let mut scene = map_view(terrains::hills(UVec2::splat(600), DVec2::ONE, 2), &[Effect::Shadows]);
    scene.view.light = sun(200.0, 12.0);
    on_both_devices(|device| {
        let mut renderer = Renderer::new(device, &scene).unwrap();
        let [fine, coarse, far] = [(600, 0.0), (600, 500.0), (150, 2.0)].map(|(side, pixel_error)| {
            let mut scene = scene.clone();
            (scene.view.size, scene.view.drawing.pixel_error) = (UVec2::splat(side), pixel_error);
            Picture::with(&mut renderer, &scene)
        });
        let (mut between_levels, mut between_ranges) = (0.0, 0.0);
        for at in grid::points(UVec2::splat(148)).map(|at| at + 1) {
            let mean = |picture: &Picture| {
                grid::points(UVec2::splat(4)).map(|to| picture.light(4 * at.x + to.x, 4 * at.y + to.y)).sum::<f32>()
                    / 16.0
            };
            between_levels += (mean(&fine) - mean(&coarse)).abs() / 148.0 / 148.0;
            between_ranges += (mean(&fine) - far.light(at.x, at.y)).abs() / 148.0 / 148.0;
        }
        assert!(between_levels < 0.002 && between_ranges < 0.035, "{between_levels} {between_ranges}");
    });
}

#[test]
fn a_valley_gets_less_sky_light_than_a_ridge() {
    let valleys = || square(129, |at| (at.x % 64).abs_diff(32) as f32);
    let [on, off] = [&[Effect::SkyOcclusion][..], &[]].map(|effects| draw(&map_view(valleys(), effects)));
    assert!(on.light(64, 64) > 0.85 && on.light(32, 64) < 0.7 && off.light(32, 64) == 1.0);
}

#[test]
fn an_8_bit_slope_shows_no_terraces_in_its_light_or_shadows() {
    let terrain = square(400, |at| (at.x as f32 * 0.07).round()).with_step(1.0);
    let spread = |effects: &[Effect]| {
        let [picture] = under_suns(map_view(terrain.clone(), effects), [sun(90.0, 15.0)]);
        let row = || (60..340).map(|x| picture.light(x, 200));
        row().fold(0.0, f32::max) - row().fold(1.0, f32::min)
    };
    assert!(spread(&[Effect::Shadows]) > 0.2 && spread(&[Effect::Shadows, Effect::SmoothTerraces]) < 0.03);
}

#[test]
fn haze_grows_with_distance_and_thins_with_height_on_maps_of_any_size() {
    for side in [200.0, 200_000.0] {
        // Black ground, whose eastern half is a high plateau, seen from the south and from high enough to see both.
        let terrain = Heightmap::from_fn(UVec2::splat(41), DVec2::splat(side / 40.0), |at| {
            if at.x > 20 { side as f32 / 10.0 } else { 0.0 }
        })
        .unwrap();
        let mut scene = map_view(terrain, &[Effect::Haze]);
        material(&mut scene, 0).albedo = plain([0; 3]);
        let haze = |x: f64, y: f64, z: f64| {
            let (mut scene, target) = (scene.clone(), side * DVec3::new(x, y, z));
            (scene.view.camera, scene.view.size) =
                (Camera { eye: side * DVec3::new(x, y + 0.05, 1.0), target, fov: 1.0 }, UVec2::splat(3));
            draw(&scene).light(1, 1)
        };
        let (near, far, high) = (haze(0.25, 0.0, 0.8), haze(0.25, 0.0, 0.1), haze(0.75, 0.1, 0.1));
        assert!(far > 3.0 * near && high < far / 2.0 && (0.02..0.4).contains(&far), "{near} {far} {high} at {side} m");
    }
}

#[test]
fn water_deepens_in_colour_has_its_own_depth_and_keeps_its_shore_at_any_level_of_detail() {
    let mut scene = map_view(terrains::hills(UVec2::splat(200), DVec2::ONE, 3), &[]);
    scene.view.water = Some(500.0);
    let [fine, coarse] = [0.0, 1000.0].map(|pixel_error| {
        scene.view.drawing.pixel_error = pixel_error;
        draw(&scene)
    });
    assert!(coarse.stats.triangles < fine.stats.triangles / 100);
    let (mut shallows, mut deeps) = (Vec::new(), Vec::new());
    for at in grid::points(UVec2::splat(198)).map(|at| at + 1) {
        let depth = 500.0 - scene.terrain.height(at);
        // Clear of the pixel that the shore runs through.
        if depth < -0.8 {
            [&fine, &coarse].into_iter().for_each(|picture| picture.assert_bytes(at.x, at.y, WHITE));
        } else if depth > 0.5 {
            let [red, _, blue] = coarse.color[(at.x, at.y)].0;
            assert!(
                red < 230 && blue > red && (fine.light(at.x, at.y) - coarse.light(at.x, at.y)).abs() < 0.03,
                "{at}"
            );
            assert!((f64::from(fine.depth_at(at.x, at.y)) - (scene.view.camera.eye.y - 500.0)).abs() < 0.3);
            if depth < 1.0 { &mut shallows } else { &mut deeps }.push(fine.light(at.x, at.y));
        }
    }
    let mean = |lights: &[f32]| lights.iter().sum::<f32>() / lights.len() as f32;
    assert!(mean(&shallows) > 2.0 * mean(&deeps));
}

#[test]
fn water_mirrors_the_sky_at_a_slant() {
    let mut scene = map_view(square(100, |at| at.x as f32 * 0.01 - 50.0), &[]);
    (scene.view.water, scene.view.size) = (Some(0.0), UVec2::splat(5));
    scene.view.light = Light { ambient: Some(Vec3::ZERO), sun_color: Some(Vec3::ZERO), ..sun(180.0, 40.0) };
    let [steep, slanting] = [80.0, 3.0].map(|height| {
        scene.view.camera =
            Camera { eye: DVec3::new(50.0, height, 90.0), target: DVec3::new(50.0, 0.0, 50.0), fov: 2.0 };
        draw(&scene).light(2, 2)
    });
    assert!(slanting > 10.0 * steep && steep > 0.0, "{slanting} {steep}");
}

#[test]
fn the_sides_meet_every_paths_edge_and_stay_out_of_flat_shading() {
    let mut scene = map_view(terrains::hills(UVec2::new(150, 131), DVec2::ONE, 6), &[Effect::Sides]);
    (scene.view.size, scene.view.drawing.pixel_error) = (UVec2::new(240, 160), 6.0);
    on_device(|device| {
        let mut renderer = Renderer::new(device, &scene).unwrap();
        for (path, corner) in
            BUILT_IN.iter().filter(|path| (path.support)(device.adapter()).is_ok()).zip(grid::CORNERS.iter().cycle())
        {
            let (middle, outward) = (scene.terrain.bounds().centre(), corner.as_dvec2() * 2.0 - 1.0);
            scene.view.camera = Camera {
                eye: middle + DVec3::new(170.0 * outward.x, 90.0, 140.0 * outward.y),
                target: middle,
                fov: 45.0,
            };
            scene.path.name = path.name.into();
            let [block, sheet] = [Shading::Full, Shading::Flat].map(|shading| {
                scene.view.drawing.shading = shading;
                Picture::with(&mut renderer, &scene)
            });
            assert!(block.coverage() > sheet.coverage() + 0.02, "{}", path.name);
            for x in 0..240 {
                let column: Vec<_> = (0..160).map(|y| block.depth_at(x, y).is_finite()).collect();
                assert!(column.chunk_by(|a, b| a == b).count() <= 3, "{} leaves a gap in column {x}", path.name);
            }
        }
    });
}

#[test]
fn the_film_rolls_off_dithers_and_follows_the_exposure() {
    let mut scene = flat();
    scene.view.light = Light { ambient: Some(Vec3::splat(0.1)), exposure: 1.0, ..scene.view.light };
    draw(&scene).assert_light(9, 9, [0.2; 3]);
    only(&mut scene, &[Effect::Dither]);
    let greens: Vec<_> = draw(&scene).color.pixels().map(|pixel| pixel[1]).collect();
    assert_eq!(greens.iter().max().unwrap() - greens.iter().min().unwrap(), 1);
    only(&mut scene, &[Effect::ToneMapping]);
    let [bright, brighter] = [4.0, 5.0].map(|exposure| {
        scene.view.light.exposure = exposure;
        draw(&scene).light(9, 9)
    });
    assert!(0.7 < bright && bright < brighter && brighter < 1.0);
}

#[test]
fn multisampling_softens_edges_and_leaves_the_depth_at_the_pixels_centres() {
    let mut scene =
        Scene::new(terrains::hills(UVec2::splat(60), DVec2::ONE, 1), &Default::default(), &mut Vec::new()).unwrap();
    (scene.view.size, scene.view.drawing.shading) = (UVec2::new(160, 90), Shading::Flat);
    for path in ["instanced", "threaded"] {
        scene.path.name = path.into();
        let [single, multiple] = [1, 4].map(|msaa| {
            scene.view.drawing.msaa = msaa;
            draw(&scene)
        });
        let contrast = |picture: &Picture| {
            grid::points(UVec2::new(160, 89))
                .map(|at| (picture.light(at.x, at.y) - picture.light(at.x, at.y + 1)).powi(2))
                .sum::<f32>()
        };
        assert!(single.depth == multiple.depth && contrast(&multiple) < 0.8 * contrast(&single));
    }
}

#[test]
fn an_open_slope_that_leans_away_from_the_sun_is_not_shadowed() {
    for tilt in [10.0_f32, 20.0, 27.0] {
        let plane = square(64, |at| 100.0 + at.x as f32 * tilt.to_radians().tan());
        let [picture] = under_suns(map_view(plane, &[Effect::Shadows]), [sun(90.0, 30.0)]);
        picture.assert_light(20, 32, [(30.0 - tilt).to_radians().sin(); 3]);
    }
}

#[test]
fn shadows_reach_the_far_end_of_a_long_map() {
    let wall = |at: UVec2| if at.x.abs_diff(14_900) < 3 { 30.0 } else { 0.0 };
    let mut scene =
        map_view(Heightmap::from_fn(UVec2::new(15_000, 258), DVec2::ONE, wall).unwrap(), &[Effect::Shadows]);
    let target = DVec3::new(14_920.0, 0.0, 256.0);
    (scene.view.camera, scene.view.size) =
        (Camera { eye: target + DVec3::Y * 1e4, target, fov: 0.01 }, UVec2::splat(8));
    let [picture] = under_suns(scene, [sun(270.0, 30.0)]);
    assert!((0..8).all(|y| picture.depth_at(4, y).is_finite() && picture.light(4, y) == 0.0));
}

#[test]
fn ground_at_just_the_waters_level_is_wet_and_an_eye_under_water_sees_no_sky_ahead() {
    let mut scene = map_view(square(64, |at| 1500.0 + at.x.saturating_sub(32) as f32), &[]);
    scene.view.water = Some(1500.0);
    let picture = draw(&scene);
    assert!(picture.light(10, 32) < 0.2 && picture.light(50, 32) > 0.5);

    let eye = DVec3::new(20.0, 1505.0, 32.0);
    (scene.view.water, scene.view.camera) = (Some(1520.0), Camera { eye, target: eye - DVec3::X, fov: 20.0 });
    let wet = draw(&scene).color[(32, 5)].0;
    assert!(wet[0] < wet[1] && wet[2] < 120, "{wet:?}");
}

#[test]
fn a_sea_that_is_stored_as_flat_ground_is_as_deep_blue_as_one_with_a_floor() {
    // From west to east: flat at 0, a deep floor, and land.
    let mut scene = overhead(|at| [0.0, -50.0, 10.0][(at.x / 43.0) as usize]);
    scene.view.water = Some(0.0);
    let picture = draw(&scene);
    picture.assert_bytes(20, 32, picture.color[(64, 32)].0);
    assert!(picture.color[(20, 32)][0] < 100 && picture.color[(110, 32)][0] > 250);
}
