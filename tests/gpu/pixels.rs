//! Each part of the shading, held against a closed form.

use image::{GrayImage, Luma, Rgb, RgbImage, Rgba, RgbaImage};
use oreum::formats::Voids;
use oreum::glam::{DVec2, DVec3, UVec2, Vec3};
use oreum::render::Renderer;
use oreum::scene::{Band, Camera, Cover, DrapedImage, Effect, Layer, Light, Material, Paint, Rule, Scene, Shading};
use oreum::terrain::Heightmap;

use crate::harness::{Picture, on_both_devices, on_device};
use crate::stage::*;

#[test]
fn albedo_comes_back_as_it_was_and_ambient_and_tint_scale_it_as_light() {
    let mut scene = flat();
    material(&mut scene, 0).albedo = plain([200, 90, 17]);
    draw(&scene).assert_bytes(5, 60, [200, 90, 17]);

    scene.ground.layers[0] = Layer { tint: Vec3::new(1.0, 0.5, 0.0), ..layer(plain(WHITE), Cover::Base) };
    scene.view.light.ambient = Some(Vec3::splat(0.4));
    draw(&scene).assert_light(64, 32, [0.4, 0.2, 0.0]);
}

#[test]
fn the_sun_has_its_colour_and_follows_lamberts_law_from_its_azimuth() {
    let orange = Light { sun_color: Some(Vec3::new(1.0, 0.5, 0.1)), ..sun(77.0, 30.0) };
    let [low, set] = under_suns(flat(), [orange, sun(0.0, -5.0)]);
    low.assert_light(64, 32, [0.5, 0.25, 0.05]);
    set.assert_light(64, 32, [0.0; 3]);

    // This plane rises to the west and the south, so it faces north-east.
    let normal = DVec3::new(0.5, 1.0, -0.25).normalize();
    let azimuths = [0.0, 90.0, 180.0, 270.0];
    let pictures =
        under_suns(overhead(|at| 0.25 * at.y - 0.5 * at.x + 24.0), azimuths.map(|azimuth| sun(azimuth, 45.0)));
    for (picture, toward) in pictures.iter().zip([DVec3::NEG_Z, DVec3::X, DVec3::Z, DVec3::NEG_X]) {
        let expected = normal.dot((toward + DVec3::Y).normalize()) as f32;
        [(2, 2), (64, 32), (125, 61)].into_iter().for_each(|(x, y)| picture.assert_light(x, y, [expected; 3]));
    }
}

#[test]
fn a_normal_map_leans_east_with_red_and_north_with_green() {
    // 204 is a tilt of 0.6, which leaves 0.8 upright.
    for (texel, azimuth) in [([204, 128, 230], 90.0), ([128, 204, 230], 0.0)] {
        let mut scene = flat();
        material(&mut scene, 0).normal = Some(plain(texel));
        let [facing, behind, across] = under_suns(scene, [0.0, 180.0, 90.0].map(|turn| sun(azimuth + turn, 45.0)));
        for (picture, sum) in [(facing, 1.4), (behind, 0.2), (across, 0.8)] {
            picture.assert_light(64, 32, [sum * 0.5_f32.sqrt(); 3]);
        }
    }
}

#[test]
fn a_highlight_needs_a_map_and_is_as_bright_as_ggx_says() {
    let shine = |roughness, specular, light| {
        let mut scene = flat();
        *material(&mut scene, 0) = Material { roughness, specular, ..Material::from_albedo("black", plain([0; 3])) };
        let [picture] = under_suns(scene, [light]);
        picture
    };
    // Head-on, GGX reflects F0 / (4 roughness⁴).
    let overhead = sun(0.0, 90.0);
    shine(None, None, overhead).assert_light(64, 32, [0.0; 3]);
    shine(None, grey(255), overhead).assert_light(64, 32, [0.08 / (4.0 * 0.502_f32.powi(4)); 3]);
    shine(grey(102), None, overhead).assert_light(64, 32, [0.04 / (4.0 * 0.4_f32.powi(4)); 3]);
    shine(grey(102), grey(0), overhead).assert_light(64, 32, [0.0; 3]);
    assert!(shine(grey(102), None, sun(0.0, 30.0)).color[(64, 32)][0] < 15);
}

fn quarters(side: u32) -> RgbImage {
    RgbImage::from_fn(side, side, |x, y| Rgb([RED, GREEN, BLUE, WHITE][(2 * x / side + 2 * (2 * y / side)) as usize]))
}

#[test]
fn a_draped_texture_has_its_top_left_in_the_north_west_and_so_has_the_picture() {
    let mut scene = flat();
    drape(&mut scene, quarters(64));
    let picture = draw(&scene);
    for (x, y, color) in [(0, 0, RED), (61, 29, RED), (127, 0, GREEN), (0, 63, BLUE), (66, 34, WHITE), (127, 63, WHITE)]
    {
        picture.assert_bytes(x, y, color);
    }

    let picture = draw(&overhead(|at| if at.x < 20.0 && at.y < 20.0 { 10.0 } else { 0.0 }));
    let depths = [(5, 5), (122, 5), (5, 58), (122, 58)].map(|(x, y)| picture.depth_at(x, y).round());
    assert_eq!(depths, [9990.0, 10_000.0, 10_000.0, 10_000.0]);
}

#[test]
fn layers_show_beside_and_through_a_draped_image_and_paint_lies_over_it() {
    let mut scene = flat();
    scene.ground.layers = vec![layer(plain(GREEN), Cover::Base), layer(plain(BLUE), Cover::Over)];
    // From 16 to 112 m eastward: red, then half red, then white with no data. It ends 8 m from the north and the south.
    let pixel = |x: u32, _| Rgba([[255, 0, 0, 255], [255, 0, 0, 128], [255, 255, 255, 0]][x as usize / 32]);
    let (corner, extent) = (DVec2::new(8.0, 2.0), DVec2::new(48.0, 12.0));
    scene.ground.image = Some(DrapedImage { pixels: RgbaImage::from_fn(96, 48, pixel), corner, extent }.into());
    // South of 40 m, the blue layer has half of the ground.
    let mut paint = Paint::clear(scene.terrain.size(), 2);
    paint.images[0].enumerate_pixels_mut().filter(|(_, y, _)| *y >= 10).for_each(|(_, _, shares)| shares[1] = 128);
    scene.paint = Some(paint);
    for effects in [&[][..], &[Effect::SurfaceCache]] {
        only(&mut scene, effects);
        let picture = draw(&scene);
        for (x, y) in [(13, 20), (30, 5), (84, 20), (120, 20)] {
            picture.assert_light(x, y, [0.0, 1.0, 0.0]);
        }
        picture.assert_light(19, 11, [1.0, 0.0, 0.0]);
        picture.assert_light(64, 20, [0.5, 0.5, 0.0]);
        picture.assert_light(30, 48, [0.5, 0.0, 0.5]);
        picture.assert_light(64, 48, [0.25, 0.25, 0.5]);
        // The colour of pixels with no data does not leak into their neighbours.
        assert!((70..90).all(|x| picture.color[(x, 20)][2] == 0));
    }
}

#[test]
fn each_layer_repeats_at_its_own_scale() {
    let mut scene = flat();
    scene.ground.layers =
        vec![layer(quarters(32), Cover::Base), Layer { tiling: 16.0, ..layer(quarters(16), Cover::Over) }];
    splat(&mut scene, &[None, Some(GrayImage::from_fn(8, 16, |_, y| Luma([if y < 8 { 0 } else { 255 }])))]);
    let picture = draw(&scene);
    for repeat in 0..4 {
        for (x, y, color) in [(8, 8, RED), (24, 8, GREEN), (8, 24, BLUE), (4, 52, RED), (12, 52, GREEN), (20, 60, BLUE)]
        {
            picture.assert_bytes(32 * repeat + x, y, color);
        }
    }
}

#[test]
fn a_fine_pattern_fades_to_its_mean() {
    let mut scene = flat();
    let checks = RgbImage::from_fn(64, 64, |x, y| Rgb([255 * ((x + y) % 2) as u8; 3]));
    scene.ground.layers[0] = Layer { tiling: 7.0, ..layer(checks, Cover::Base) };
    let picture = draw(&scene);
    (0..128).for_each(|x| picture.assert_light(x, x / 2, [0.5; 3]));
}

#[test]
fn alpha_maps_lay_each_layer_over_all_before_it() {
    let mut scene = flat();
    scene.ground.layers =
        vec![layer(plain(RED), Cover::Base), layer(plain(GREEN), Cover::Over), layer(plain(BLUE), Cover::Over)];
    splat(&mut scene, &[None, grey(128), grey(102)]);
    draw(&scene).assert_light(64, 32, [0.3, 0.3, 0.4]);
}

#[test]
fn normals_and_specular_blend_with_the_weights_too() {
    let mut scene = flat();
    scene.ground.layers = vec![layer(plain(WHITE), Cover::Base), layer(plain(WHITE), Cover::Over)];
    splat(&mut scene, &[None, grey(128)]);
    material(&mut scene, 1).normal = Some(plain([230, 128, 204]));
    let [leaning] = under_suns(scene.clone(), [sun(90.0, 30.0)]);
    leaning.assert_light(64, 32, [0.4 * 0.866 + 0.917 * 0.5; 3]);

    scene.ground.layers = vec![layer(plain([0; 3]), Cover::Base), layer(plain([0; 3]), Cover::Over)];
    material(&mut scene, 1).specular = grey(255);
    let [shining] = under_suns(scene, [sun(0.0, 90.0)]);
    shining.assert_light(64, 32, [0.04 / (4.0 * 0.502_f32.powi(4)); 3]);
}

#[test]
fn sixteen_layers_each_show_where_their_channel_says_and_no_weight_shows_the_first() {
    let mut scene = flat();
    let color = |index: u32| [15 * index as u8, 255 - 15 * index as u8, 99];
    let cover = |index: u32| if index == 0 { Cover::Base } else { Cover::Beside };
    scene.ground.layers = (0..16).map(|index| layer(plain(color(index)), cover(index))).collect();
    let stripe =
        |index: u32| Some(GrayImage::from_fn(128, 64, |x, y| Luma([if x / 8 == index && y < 32 { 77 } else { 0 }])));
    splat(&mut scene, &(0..16).map(stripe).collect::<Vec<_>>());
    let picture = draw(&scene);
    for index in 0..16 {
        picture.assert_bytes(8 * index + 4, 10, color(index));
        picture.assert_bytes(8 * index + 4, 50, color(0));
    }
}

#[test]
fn rules_read_height_and_slope() {
    let mut scene = overhead(|at| (at.x - 48.0).clamp(0.0, 32.0));
    let above = |from| Band { from, ..Band::ALL };
    scene.ground.layers = vec![
        layer(plain(RED), Cover::Base),
        layer(plain(GREEN), Cover::Rule(Rule { height: above(20.0), ..Rule::ALL })),
        layer(plain(BLUE), Cover::Rule(Rule { slope: Band { from: 43.0, to: 47.0, fade: 1.0 }, ..Rule::ALL })),
    ];
    for shading in [Shading::Full, Shading::Weights] {
        scene.view.drawing.shading = shading;
        let picture = draw(&scene);
        for (x, color) in [(20, RED), (56, BLUE), (74, BLUE), (110, GREEN)] {
            picture.assert_bytes(x, 32, color);
        }
    }
}

#[test]
fn normals_come_from_the_surface_across_tiles_and_at_any_level_of_detail() {
    let (size, cell) = (UVec2::new(700, 300), DVec2::new(2.0, 3.0));
    let wave = |at: DVec2| 20.0 * (at.x / 90.0).sin() + 25.0 * (at.y / 70.0).cos();
    let terrain = Heightmap::from_fn(size, cell, |at| wave(at.as_dvec2() * cell) as f32).unwrap();
    let mut scene = Scene::new(terrain, &Default::default(), &mut Vec::new()).unwrap();
    let target = DVec3::new(699.0, 0.0, 448.0);
    scene.view.camera =
        Camera { eye: target + DVec3::Y * 1e5, target, fov: 2.0 * (440.0_f64 / 1e5).atan().to_degrees() };
    scene.view.drawing.shading = Shading::Normals;
    on_device(|device| {
        let mut renderer = Renderer::new(device, &scene).unwrap();
        for (rows, pixel_error) in [(400, 0.0), (400, 50.0), (100, 2.0)] {
            (scene.view.size, scene.view.drawing.pixel_error) = (UVec2::new(rows * 3 / 2, rows), pixel_error);
            let picture = Picture::with(&mut renderer, &scene);
            for (x, y, _) in picture.color.enumerate_pixels() {
                let from_middle = UVec2::new(x, y).as_dvec2() + 0.5 - scene.view.size.as_dvec2() / 2.0;
                let at = DVec2::new(target.x, target.z) + from_middle * 880.0 / f64::from(rows);
                let normal =
                    DVec3::new(-20.0 / 90.0 * (at.x / 90.0).cos(), 1.0, 25.0 / 70.0 * (at.y / 70.0).sin()).normalize();
                picture.assert_bytes(x, y, (normal * 127.5 + 127.5).round().as_u8vec3().into());
            }
        }
    });
}

#[test]
fn flat_shading_uses_no_texture_and_a_wireframe_leaves_the_cells_open() {
    let mut scene = overhead(|at| 0.75 * (at.x - 64.0));
    material(&mut scene, 0).albedo = plain(RED);
    scene.view.drawing.shading = Shading::Flat;
    let [lit] = under_suns(scene, [sun(0.0, 90.0)]);
    lit.assert_light(64, 32, [0.25 * 0.8; 3]);

    let mut scene = flat();
    (scene.view.drawing.wireframe, scene.view.drawing.pixel_error) = (true, 2.0);
    let coverage = draw(&scene).coverage();
    assert!(coverage > 0.05 && coverage < 0.6, "{coverage}");
}

#[test]
fn voids_are_filled_or_cut_out() {
    let mut scene =
        overhead(|at| if (20.0..=40.0).contains(&at.x) && (8.0..=16.0).contains(&at.y) { f64::NAN } else { 5.0 });
    assert!(draw(&scene).depth.iter().all(|depth| (depth - 9995.0).abs() < 0.1));
    scene.voids = Voids::Cut;
    // Each void takes the ground that is nearer to it than to any other sample.
    for picture in on_both_devices(|device| Picture::of(device, &scene)) {
        for (x, y, _) in picture.color.enumerate_pixels() {
            assert_eq!(picture.depth_at(x, y).is_infinite(), (19..41).contains(&x) && (6..18).contains(&y), "{x},{y}");
        }
    }
}
