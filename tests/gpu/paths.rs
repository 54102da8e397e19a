//! Every draw path, held against the heightmap and against the others.

use std::num::NonZeroU32;
use std::sync::Arc;

use fastrand::Rng;
use oreum::bench::{BenchOptions, compare_paths};
use oreum::glam::{DVec2, DVec3, UVec2, Vec3Swizzles};
use oreum::gpu::Device;
use oreum::render::Renderer;
use oreum::render::paths::{BUILT_IN, PathInfo, SurfaceKind};
use oreum::scene::{Camera, Scene, Shading, VertexMemory, View};
use oreum::terrain::{Heightmap, PatchSize, Quadtree, Selection, grid};

use crate::common::terrains;
use crate::harness::{Picture, on_both_devices, on_device};

fn scene_of(terrain: Heightmap) -> Scene {
    let mut scene = Scene::new(terrain, &Default::default(), &mut Vec::new()).unwrap();
    (scene.view.size, scene.view.drawing.shading) = (UVec2::new(161, 90), Shading::Flat);
    scene
}

fn on_each_path(device: &Arc<Device>, scene: &Scene) -> Vec<(&'static PathInfo, Picture)> {
    let mut renderer = Renderer::new(device, scene).unwrap();
    let mut scene = scene.clone();
    let draw = |path: &'static PathInfo| {
        scene.path.name = path.name.to_owned();
        (path, Picture::with(&mut renderer, &scene))
    };
    BUILT_IN.iter().filter(|path| (path.support)(device.adapter()).is_ok()).map(draw).collect()
}

/// The share of pixels whose depths differ by more than rounding explains, and snapping by a tenth of a pixel.
fn disagreement(expected: &[f32], picture: &Picture) -> f64 {
    let width = picture.color.width() as usize;
    let differs = |&index: &usize| {
        let (depth, found) = (expected[index], picture.depth[index]);
        let steps = [index.wrapping_sub(1), index + 1, index.wrapping_sub(width), index + width]
            .map(|near| expected.get(near).map_or(0.0, |near| (near - depth).abs()));
        let gradient = steps[0].min(steps[1]) + steps[2].min(steps[3]);
        depth != found && (depth.is_infinite() || (depth - found).abs() > 1e-3 * depth + 0.1 * gradient)
    };
    (0..expected.len()).filter(differs).count() as f64 / expected.len() as f64
}

/// To within what a driver's different routes for vertex and mesh shaders round to.
fn is_same(a: &Picture, b: &Picture) -> bool {
    a.color.iter().zip(b.color.iter()).all(|(a, b)| a.abs_diff(*b) <= 2)
        && a.depth.iter().zip(&b.depth).all(|(a, b)| a == b || (a - b).abs() < 1e-4 * a.min(*b))
}

/// A z-buffer in `f64`: each pixel's ray against each front face.
fn ray_cast(scene: &Scene, triangles: impl Iterator<Item = [UVec2; 3]>) -> Vec<f32> {
    let (size, frustum) = (scene.view.size, scene.view.camera.frustum(scene.view.size));
    let mut depths = vec![f32::INFINITY; size.element_product() as usize];
    for corners in triangles {
        let [a, b, c] = corners.map(|corner| frustum.to_view(scene.terrain.position(corner)));
        let to_pixel =
            |point: DVec3| point.xy() * DVec2::new(1.0, -1.0) * frustum.focal / point.z + size.as_dvec2() / 2.0;
        let (first, last) = match a.z.min(b.z).min(c.z) > 0.0 {
            true => (
                to_pixel(a).min(to_pixel(b)).min(to_pixel(c)).as_uvec2(),
                to_pixel(a).max(to_pixel(b)).max(to_pixel(c)).as_uvec2(),
            ),
            false => (UVec2::ZERO, size),
        };
        for y in first.y..=last.y.min(size.y - 1) {
            for x in first.x..=last.x.min(size.x - 1) {
                let ray = ((UVec2::new(x, y).as_dvec2() + 0.5 - size.as_dvec2() / 2.0) * DVec2::new(1.0, -1.0)
                    / frustum.focal)
                    .extend(1.0);
                let shares = DVec3::from([(b, c), (c, a), (a, b)].map(|(from, to)| from.cross(to).dot(ray)));
                let depth = a.cross(b).dot(c) / shares.element_sum();
                if shares.min_element() >= 0.0 && depth > 0.0 {
                    let nearest = &mut depths[(y * size.x + x) as usize];
                    *nearest = nearest.min(depth as f32);
                }
            }
        }
    }
    depths
}

#[test]
fn every_path_draws_the_triangles_that_the_cpu_says_it_does() {
    on_device(|device| {
        for seed in 0..12 {
            let mut random = Rng::with_seed(seed);
            let mut scene = scene_of(terrains::random(&mut random, 300));
            scene.view.camera = terrains::camera(&mut random, &scene.terrain);
            (scene.path.patch_size, scene.view.drawing.pixel_error) = (PatchSize::new(4 << (seed % 2)).unwrap(), 8.0);

            let (size, last) = (scene.path.patch_size, scene.terrain.last());
            let mut selection = Selection::default();
            selection.choose(&Quadtree::new(&scene.terrain, size), &scene.view.camera.frustum(scene.view.size), 8.0);
            let full = ray_cast(&scene, grid::triangles(last));
            let lod = ray_cast(&scene, selection.patches().iter().flat_map(|patch| patch.triangles(size, last)));
            for (path, picture) in on_each_path(device, &scene) {
                let expected = match path.surface {
                    SurfaceKind::Full => &full,
                    SurfaceKind::Lod => &lod,
                    // No CPU knows its triangles. The next test holds it against the heightmap.
                    SurfaceKind::Driver => continue,
                };
                let share = disagreement(expected, &picture);
                assert!(share < 0.005, "seed {seed}, {}: {share} of the pixels differ", path.name);
            }
        }
    });
}

#[test]
fn tessellation_keeps_twice_the_bound_with_no_cracks_on_hostile_ground() {
    let options = BenchOptions {
        paths: vec!["tessellation".into()],
        rounds: NonZeroU32::new(1),
        frames: NonZeroU32::new(1),
        ..Default::default()
    };
    on_device(|device| {
        for seed in 0..16 {
            let mut random = Rng::with_seed(seed);
            // Creases on coarse grid lines cost no error inside a block, and are what a seam can cut across.
            let creases =
                |at: UVec2| (at.x % 32).abs_diff(16) as f32 + if at.y > 130 { (at.x * at.y % 7) as f32 } else { 0.0 };
            let terrain = if seed % 4 == 0 {
                Heightmap::from_fn(UVec2::splat(200), DVec2::ONE, creases).unwrap()
            } else {
                terrains::random(&mut random, 300)
            };
            let mut scene = scene_of(terrain);
            scene.view.size = UVec2::new(400, 300);
            scene.view.camera.eye.y += scene.terrain.extent().length() * random.f64();
            let entry = compare_paths(device, &scene, BUILT_IN, &options).unwrap().results.remove(0);
            assert_eq!(
                entry.reason.is_none(),
                device.features().tessellation_shader,
                "seed {seed}: {:?}",
                entry.reason
            );
        }
    });
}

#[test]
fn with_no_pixel_error_all_paths_draw_one_picture_on_either_side_of_16_bit_indices() {
    let sizes = [(2, 2), (70, 3), (255, 257), (256, 256), (530, 270)].map(UVec2::from);
    let [plain, harsh] = on_both_devices(|device| {
        sizes.map(|size| {
            let mut scene = scene_of(terrains::hills(size, DVec2::new(2.0, 7.0), 5));
            (scene.view.drawing.pixel_error, scene.view.drawing.shading) = (0.0, Shading::Full);
            let pictures = on_each_path(device, &scene);
            let (_, list) = &pictures[0];
            assert!(list.coverage() > 0.005 && list.stats.triangles == 2 * u64::from((size - 1).element_product()));
            for (path, picture) in &pictures {
                assert!(is_same(picture, list) || path.surface == SurfaceKind::Driver, "{} at {size}", path.name);
                assert_eq!(picture.stats.pixel_error, 0.0);
            }
            list.color.clone()
        })
    });
    // The harsh device packs its tiles and has no `precise`, so a texel of a page may round to the next byte.
    for (plain, harsh) in plain.iter().zip(&harsh) {
        assert_eq!(oreum::check::oracles::differing_pixels(plain, harsh, 2), 0);
    }
}

#[test]
fn back_faces_are_culled() {
    let mut scene = scene_of(terrains::hills(UVec2::new(40, 30), DVec2::ONE, 1));
    on_device(|device| {
        for (height, coverage) in [(1e4, 1.0), (-1e4, 0.0)] {
            let target = DVec3::new(20.0, 500.0, 15.0);
            scene.view.camera = Camera { eye: target + DVec3::Y * height, target, fov: 0.1 };
            on_each_path(device, &scene)
                .iter()
                .for_each(|(path, picture)| assert_eq!(picture.coverage(), coverage, "{}", path.name));
        }
    });
}

#[test]
fn the_nearer_of_two_ridges_hides_the_other_whichever_is_drawn_first() {
    let ridges = |at: UVec2| if at.y == 10 || at.y == 30 { 10.0 } else { 0.0 };
    let mut scene = scene_of(Heightmap::from_fn(UVec2::splat(41), DVec2::ONE, ridges).unwrap());
    scene.view.size = UVec2::splat(31);
    on_device(|device| {
        for z in [-10.0, 50.0] {
            scene.view.camera =
                Camera { eye: DVec3::new(20.3, 5.0, z), target: DVec3::new(20.3, 5.0, 20.0), fov: 20.0 };
            for (path, picture) in on_each_path(device, &scene) {
                assert!((picture.depth_at(15, 15) - 19.5).abs() < 0.01, "{} from {z}", path.name);
            }
        }
    });
}

#[test]
fn a_view_of_nothing_is_all_sky_even_after_a_view_of_something() {
    let mut scene = scene_of(terrains::hills(UVec2::splat(20), DVec2::ONE, 1));
    on_device(|device| {
        let mut renderer = Renderer::new(device, &scene).unwrap();
        assert!(Picture::with(&mut renderer, &scene).coverage() > 0.03);
        scene.view.camera.target = scene.view.camera.eye + DVec3::Y;
        let picture = Picture::with(&mut renderer, &scene);
        assert_eq!((picture.coverage(), picture.stats.triangles, picture.stats.draws), (0.0, 0, 0));
        assert!(picture.color.pixels().all(|pixel| pixel[2] > pixel[0]));
    });
}

#[test]
fn frames_in_flight_do_not_disturb_each_other_or_grow() {
    let scene = scene_of(terrains::hills(UVec2::splat(200), DVec2::ONE, 1));
    on_both_devices(|device| {
        let mut renderer = Renderer::new(device, &scene).unwrap();
        let mut path = renderer.prepare(BUILT_IN, &scene.path).unwrap();
        let mut random = Rng::with_seed(3);
        let mut counts = Vec::new();
        for _ in 0..2 {
            for frame in 0..20 {
                let camera = terrains::camera(&mut random, &scene.terrain);
                renderer.draw(&mut path, &View { camera, size: UVec2::splat(30 + frame / 4), ..scene.view }).unwrap();
            }
            renderer.draw(&mut path, &scene.view).unwrap();
            assert!(renderer.read_color().unwrap() == Picture::of(device, &scene).color);
            device.wait_idle().unwrap();
            counts.push(device.allocations().len());
        }
        assert_eq!(counts[0], counts[1]);
    });
}

#[test]
fn the_compute_pass_keeps_just_the_patches_that_the_cpu_finds_in_sight() {
    let mut scene = scene_of(terrains::hills(UVec2::splat(300), DVec2::ONE, 1));
    scene.view.camera =
        Camera { eye: DVec3::new(150.0, 530.0, 150.0), target: DVec3::new(90.0, 500.0, 70.0), fov: 40.0 };
    scene.path.name = "gpu-cull".into();
    on_device(|device| {
        let mut renderer = Renderer::new(device, &scene).unwrap();
        match renderer.prepare(BUILT_IN, &scene.path) {
            Ok(mut path) => {
                let frames = [(); 3].map(|()| renderer.draw(&mut path, &scene.view).unwrap());
                assert_eq!(renderer.read_triangle_count(&path).unwrap(), Some(frames[2].triangles));
            }
            Err(error) => assert!(!device.features().draw_indirect_count, "{error}"),
        }
    });
}

#[test]
fn paths_agree_at_every_patch_size_and_in_either_memory() {
    let mut scene = scene_of(terrains::hills(UVec2::new(270, 150), DVec2::ONE, 2));
    scene.view.camera =
        Camera { eye: DVec3::new(100.0, 540.0, 140.0), target: DVec3::new(150.0, 500.0, 70.0), fov: 50.0 };
    on_device(|device| {
        for (cells, memory) in [(2, VertexMemory::Device), (32, VertexMemory::Host), (128, VertexMemory::Device)] {
            (scene.path.patch_size, scene.path.vertex_memory) = (PatchSize::new(cells).unwrap(), memory);
            let pictures = on_each_path(device, &scene);
            for (path, picture) in &pictures {
                let (_, first) = pictures.iter().find(|(other, _)| other.surface == path.surface).unwrap();
                assert!(is_same(picture, first), "{} with {cells} cells", path.name);
            }
        }
    });
}
