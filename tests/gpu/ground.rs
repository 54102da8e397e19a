//! How layers meet, repeat and lie on cliffs.

use image::{GrayImage, Luma, Rgb, RgbImage};
use oreum::glam::{DVec3, UVec2, Vec2};
use oreum::scene::{Band, Camera, Cover, Effect, Rule};
use oreum::terrain::{Noise, grid};

use crate::harness::Picture;
use crate::stage::*;

fn mottled() -> RgbImage {
    RgbImage::from_fn(64, 64, |x, y| {
        Rgb([(140.0 + 110.0 * Noise::tiling(1, 8).at(Vec2::new(x as f32, y as f32) / 8.0)) as u8; 3])
    })
}

/// The mean difference between pixels so far apart.
fn change(picture: &Picture, step: UVec2) -> f32 {
    let size = UVec2::from(picture.color.dimensions()) - step;
    grid::points(size)
        .map(|at| (picture.light(at.x, at.y) - picture.light(at.x + step.x, at.y + step.y)).abs())
        .sum::<f32>()
        / size.element_product() as f32
}

#[test]
fn grass_fills_the_cracks_of_rock() {
    let mut scene = flat();
    scene.ground.layers = vec![layer(plain(GREEN), Cover::Base), layer(plain(RED), Cover::Over)];
    material(&mut scene, 1).height = Some(GrayImage::from_fn(32, 32, |x, _| Luma([if x < 8 { 0 } else { 200 }])));
    splat(&mut scene, &[None, grey(170)]);
    let [plain, blended] = [&[][..], &[Effect::HeightBlending]].map(|effects| {
        only(&mut scene, effects);
        draw(&scene)
    });
    assert!((plain.light(4, 9) - 0.33).abs() < 0.02 && plain.light(4, 9) == plain.light(20, 9));
    assert!(blended.light(4, 9) > 0.85 && blended.light(20, 9) < 0.2);
}

#[test]
fn only_the_four_strongest_layers_show() {
    let mut scene = flat();
    let cover = |index| if index == 0 { Cover::Base } else { Cover::Beside };
    scene.ground.layers = (0..6).map(|index| layer(plain(if index < 4 { GREEN } else { RED }), cover(index))).collect();
    splat(&mut scene, &[60, 60, 50, 50, 20, 15].map(grey));
    draw(&scene).assert_bytes(9, 9, GREEN);
}

#[test]
fn anti_tiling_hides_the_repeat() {
    let mut scene = flat();
    scene.ground.layers = vec![layer(mottled(), Cover::Base)];
    scene.ground.layers[0].tiling = 16.0;
    scene.view.size = UVec2::new(512, 256);
    let [repeating, shuffled] = [&[][..], &[Effect::AntiTiling]].map(|effects| {
        only(&mut scene, effects);
        let picture = draw(&scene);
        change(&picture, UVec2::new(128, 0)) / change(&picture, UVec2::new(100, 0))
    });
    assert!(repeating < 0.05 && shuffled > 0.7, "{repeating} {shuffled}");
}

#[test]
fn a_cliff_is_not_stretched() {
    let mut scene = overhead(|at| if at.y < 30.0 { 80.0 } else { 0.0 });
    scene.ground.layers = vec![layer(mottled(), Cover::Base)];
    scene.view.camera = Camera { eye: DVec3::new(64.0, 40.0, 130.0), target: DVec3::new(64.0, 40.0, 30.0), fov: 20.0 };
    // The cliff is one cell deep, and half of its slope is smoothed into each neighbour: 84°.
    let [stretched, projected] = [&[][..], &[Effect::CliffProjection]].map(|effects| {
        only(&mut scene, effects);
        let picture = draw(&scene);
        change(&picture, UVec2::Y) / change(&picture, UVec2::X)
    });
    assert!(stretched < 0.2 && (0.7..1.4).contains(&projected), "{stretched} {projected}");
}

#[test]
fn anisotropy_keeps_slanting_ground_sharp() {
    let mut scene = flat();
    scene.ground.layers = vec![layer(mottled(), Cover::Base)];
    scene.ground.layers[0].tiling = 2.0;
    scene.view.camera = Camera { eye: DVec3::new(64.0, 2.0, 63.0), target: DVec3::new(64.0, 0.0, 35.0), fov: 3.0 };
    scene.view.size = UVec2::new(64, 16);
    let [blurred, sharp] = [1, 16].map(|anisotropy| {
        scene.view.drawing.anisotropy = anisotropy;
        change(&draw(&scene), UVec2::X)
    });
    assert!(sharp > 1.2 * blurred, "{sharp} {blurred}");
}

#[test]
fn rules_read_curvature_and_noise_ruffles_their_borders() {
    let mut scene = overhead(|at| (at.x % 64.0 - 32.0).abs() / 2.0);
    let ridges = Rule { curvature: Band { from: 0.5, fade: 0.1, ..Band::ALL }, ..Rule::ALL };
    scene.ground.layers = vec![layer(plain(RED), Cover::Base), layer(plain(GREEN), Cover::Rule(ridges))];
    let picture = draw(&scene);
    [(64, GREEN), (48, RED), (32, RED)].into_iter().for_each(|(x, color)| picture.assert_bytes(x, 32, color));

    let [straight, ruffled] = [0.0, 8.0].map(|noise| {
        scene.ground.layers[1].cover =
            Cover::Rule(Rule { height: Band { from: 8.0, ..Band::ALL }, noise, ..Rule::ALL });
        change(&draw(&scene), UVec2::Y)
    });
    assert!(straight < 1e-3 && ruffled > 0.01, "{straight} {ruffled}");
}
