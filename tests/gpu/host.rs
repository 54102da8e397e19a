//! A host's command buffer, targets and camera; and objects among the terrain.
#![allow(unsafe_code)]

use std::sync::{Arc, LazyLock};

use half::f16;
use oreum::glam::dcamera::rh::view::look_at_mat4;
use oreum::glam::{DMat4, DVec2, DVec3, DVec4, UVec2, Vec3Swizzles};
use oreum::gpu::vk::{self, ImageUsageFlags as Usage};
use oreum::gpu::{Device, HostCommands, Image, ImageDesc, Load, RecorderRing, RenderingDesc, Shader, Staging, Use};
use oreum::render::paths::BUILT_IN;
use oreum::render::{FrameStats, Geometry, HostCamera, HostTargets, Renderer};
use oreum::scene::{Effect, Scene, Shading};
use oreum::terrain::{Ray, grid};

use crate::common::terrains;
use crate::glsl;
use crate::harness::{Picture, on_both_devices, on_device};

const SIZE: UVec2 = UVec2::new(240, 160);

fn scene() -> Scene {
    let map = terrains::hills(UVec2::new(400, 300), DVec2::splat(10.0), 5);
    let mut scene = Scene::new(map, &Default::default(), &mut Vec::new()).unwrap();
    let at = |sample: [u32; 2]| scene.terrain.position(sample.into());
    (scene.view.camera.eye, scene.view.camera.target) = (at([200, 280]) + 700.0 * DVec3::Y, at([200, 100]));
    scene.view.size = SIZE;
    scene
}

/// The scene's own camera, rolled and moved off its centre. Depth is 1 at the first of `planes`, and 0 at the second.
fn camera(scene: &Scene, roll: f64, shift: DVec2, [one, zero]: [f64; 2]) -> HostCamera {
    let (own, aspect) = (scene.view.camera, f64::from(SIZE.x) / f64::from(SIZE.y));
    let (focal, depth) = ((own.fov.to_radians() / 2.0).tan().recip(), one / (zero - one));
    let columns =
        [DVec4::X * focal / aspect, DVec4::NEG_Y * focal, shift.extend(depth).extend(-1.0), DVec4::Z * zero * depth];
    let view = DMat4::from_rotation_z(roll.to_radians()) * look_at_mat4(own.eye, own.target, DVec3::Y);
    HostCamera { view, projection: DMat4::from_cols_array_2d(&columns.map(Into::into)) }
}

/// A host's colour and depth targets.
fn targets(staging: &mut Staging, formats: [vk::Format; 2], samples: u32) -> [Image; 2] {
    let uses = [
        (formats[0], Usage::COLOR_ATTACHMENT, Use::ColorAttachment),
        (formats[1], Usage::DEPTH_STENCIL_ATTACHMENT | Usage::SAMPLED, Use::DepthAttachment),
    ];
    let images = uses.map(|(format, usage, resting)| {
        Image::new(staging, &ImageDesc { usage, resting, samples, ..ImageDesc::texture("target", format, SIZE) })
            .unwrap()
    });
    staging.flush().unwrap();
    images
}

/// Records and submits three frames, as a host would. Returns the renderer, and the last frame's figures.
fn record_into(
    device: &Arc<Device>,
    scene: &Scene,
    camera: &HostCamera,
    [color, depth]: &[Image; 2],
) -> anyhow::Result<(Renderer, FrameStats)> {
    let (mut own, mut renderer) = (RecorderRing::new(device, "host")?, Renderer::new(device, scene)?);
    let mut path = renderer.prepare(BUILT_IN, &scene.path)?;
    let mut frame = || {
        // SAFETY: it is recording, and is submitted before the renderer is used again.
        let commands = unsafe { HostCommands::new(own.begin()?.raw()) };
        let stats = renderer.record(commands, &mut path, &scene.view, camera, HostTargets { color, depth })?;
        anyhow::Ok(own.submit().map(|_| stats)?)
    };
    let stats = frame().and_then(|_| frame()).and_then(|_| frame())?;
    Ok((renderer, stats))
}

/// The colours, and the depths as they are stored, of the last of three frames.
fn record<T: bytemuck::Pod>(
    device: &Arc<Device>,
    scene: &Scene,
    camera: &HostCamera,
    format: vk::Format,
) -> anyhow::Result<(Vec<T>, Vec<f32>, FrameStats)> {
    let mut staging = Staging::new(device)?;
    let images @ [color, depth] = &targets(&mut staging, [format, vk::Format::D32_SFLOAT], 1);
    // The renderer is dropped while the GPU may still be drawing with all that it holds.
    let (_, stats) = record_into(device, scene, camera, images)?;
    let colors = staging.lock_rect_read_only(color, color.rect(0))?.to_vec();
    Ok((colors, staging.lock_rect_read_only(depth, depth.rect(0))?.to_vec(), stats))
}

#[test]
fn under_any_roll_shift_and_depth_range_the_ground_is_within_the_pixel_bound_and_has_no_holes() {
    let mut scene = scene();
    scene.view.drawing.effects = scene.view.drawing.effects.switched(&[Effect::Sides], false);
    let cases = [
        (0.0, [0.0, 0.0], [1.0, 1e5]),
        (35.0, [0.6, -0.4], [1.0, 1e5]),
        (90.0, [1.2, 0.3], [1e4, 50.0]),
        (200.0, [0.0, 0.9], [1e4, 50.0]),
    ];
    on_both_devices(|device| {
        for (roll, shift, planes) in cases {
            let camera = camera(&scene, roll, shift.into(), planes);
            let (_, depths, stats) = record::<[u8; 4]>(device, &scene, &camera, vk::Format::R8G8B8A8_SRGB).unwrap();
            let (is_reversed, to_clip, eye) =
                (planes[0] < planes[1], camera.projection * camera.view, scene.view.camera.eye);
            assert_eq!(stats.is_cached, is_reversed);
            let (mut ground, mut holes) = (0, 0);
            for (pixel, stored) in grid::points(SIZE).zip(depths) {
                let centre = 2.0 * (pixel.as_dvec2() + 0.5) / SIZE.as_dvec2() - 1.0;
                let point = to_clip.inverse().project_point3(centre.extend(stored.into()));
                if stored == f32::from(!is_reversed) {
                    holes += u32::from(scene.cast(&Ray { origin: eye, direction: point - eye }).is_some());
                } else if let Some(height) = scene.terrain.ground_under(point) {
                    let error =
                        ((to_clip.project_point3(point.with_y(height)).xy() - centre) * SIZE.as_dvec2() / 2.0).length();
                    assert!(
                        error <= stats.pixel_error + 0.15 && stats.pixel_error <= 2.0,
                        "roll {roll}: {error} px at {pixel}"
                    );
                    ground += 1;
                }
            }
            // Level of detail moves the skyline a little.
            assert!(ground > 5000 && holes < SIZE.x, "roll {roll}: {ground} of ground, {holes} holes");
        }
    });
}

#[test]
fn a_hosts_target_gets_the_usual_picture_upside_down_when_rolled_or_else_linear_light() {
    let mut scene = scene();
    let off = [Effect::Dither, Effect::ToneMapping, Effect::SurfaceCache];
    scene.view.drawing.effects = scene.view.drawing.effects.switched(&off, false);
    on_device(|device| {
        let usual = Picture::of(device, &scene);
        let [upright, rolled] = [0.0, 180.0].map(|roll| camera(&scene, roll, DVec2::ZERO, [1.0, 1e6]));
        for format in [vk::Format::R8G8B8A8_SRGB, vk::Format::R8G8B8A8_UNORM] {
            let (colors, ..) = record::<[u8; 4]>(device, &scene, &rolled, format).unwrap();
            let differing =
                colors.iter().rev().zip(usual.color.pixels()).filter(|(a, b)| (0..3).any(|i| a[i].abs_diff(b[i]) > 3));
            // Derivatives come from the other side of each quad.
            let differing = differing.count();
            assert!(differing < colors.len() / 50, "{format:?}: {differing}");
        }
        scene.view.drawing.effects = scene.view.drawing.effects.switched(&[Effect::ToneMapping], true);
        let (light, ..) = record::<[f16; 4]>(device, &scene, &upright, vk::Format::R16G16B16A16_SFLOAT).unwrap();
        let is_wrong =
            |(at, light): &(UVec2, [f16; 4])| (light[1].to_f32().min(1.0) - usual.light(at.x, at.y)).abs() > 0.01;
        assert!(grid::points(SIZE).zip(light).filter(is_wrong).count() < 20);
    });
}

#[test]
fn a_camera_that_is_mirrored_or_not_in_perspective_is_refused() {
    let scene = scene();
    let good = camera(&scene, 0.0, DVec2::ZERO, [1.0, 1e5]);
    let flipped = DMat4::from_scale(DVec3::new(1.0, -1.0, 1.0)) * good.projection;
    on_device(|device| {
        for (projection, cause) in
            [(flipped, "Y points down"), (DMat4::IDENTITY, "perspective"), (DMat4::NAN, "finite")]
        {
            let refusal = record::<u32>(device, &scene, &HostCamera { projection, ..good }, vk::Format::R8G8B8A8_SRGB);
            assert!(refusal.unwrap_err().to_string().contains(cause), "{cause}");
        }
    });
}

#[test]
fn other_depth_formats_and_multisampled_targets_get_the_usual_picture() {
    use vk::Format as F;
    let mut scene = scene();
    scene.view.drawing.effects = scene.view.drawing.effects.switched(&[Effect::Dither, Effect::SurfaceCache], false);
    let camera = camera(&scene, 0.0, DVec2::ZERO, [1e4, 100.0]);
    on_device(|device| {
        for (depth, samples) in [(F::D16_UNORM, 1), (F::D32_SFLOAT, 4), (F::D32_SFLOAT_S8_UINT, 1)] {
            let mut staging = Staging::new(device).unwrap();
            let images = targets(&mut staging, [F::R8G8B8A8_SRGB, depth], samples);
            record_into(device, &scene, &camera, &images).unwrap();
            let [resolved, _] = targets(&mut staging, [F::R8G8B8A8_SRGB, depth], 1);
            if samples > 1 {
                let (color, resolve) = (Some((&images[0], Load::Keep)), Some(&resolved));
                staging
                    .recorder()
                    .unwrap()
                    .render(&RenderingDesc { label: c"resolve", color, depth: None, resolve }, |_| ());
            }
            let picture = if samples > 1 { &resolved } else { &images[0] };
            let colors = staging.lock_rect_read_only::<[u8; 4]>(picture, picture.rect(0)).unwrap().to_vec();

            let mut usual = scene.clone();
            usual.view.drawing.msaa = samples;
            let usual = Picture::of(device, &usual);
            let pairs = colors.iter().zip(usual.color.pixels());
            let differing = pairs.filter(|(a, b)| (0..3).any(|i| a[i].abs_diff(b[i]) > 2)).count();
            // With 16 bits, ground just behind a ridge can tie with it.
            assert!(differing < 40, "{depth:?}, {samples} samples: {differing}");
        }
    });
}

#[test]
fn targets_that_do_not_fit_together_are_refused() {
    let scene = scene();
    let camera = camera(&scene, 0.0, DVec2::ZERO, [1.0, 1e5]);
    on_device(|device| {
        let mut staging = Staging::new(device).unwrap();
        let plain = ImageDesc::texture("target", vk::Format::R8G8B8A8_SRGB, SIZE);
        let good = ImageDesc { usage: Usage::COLOR_ATTACHMENT, resting: Use::ColorAttachment, ..plain };
        let cases = [
            (ImageDesc { size: SIZE / 2, ..good }, "differ in size"),
            (ImageDesc { samples: 4, ..good }, "or samples"),
            (ImageDesc { layers: Some(2), ..good }, "one layer"),
            (ImageDesc { mipmapped: true, ..good }, "one level"),
            (plain, "lacks the usage"),
        ];
        for (desc, cause) in cases {
            let color = Image::new(&mut staging, &desc).unwrap();
            let [_, depth] = targets(&mut staging, [good.format, vk::Format::D32_SFLOAT], 1);
            let refusal = record_into(device, &scene, &camera, &[color, depth]).err().unwrap().to_string();
            assert!(refusal.contains(cause), "{refusal}");
        }
    });
}

#[test]
fn a_host_that_pauses_gets_its_memory_back_once_it_says_that_it_has_submitted() {
    let scene = scene();
    let camera = camera(&scene, 0.0, DVec2::ZERO, [1.0, 1e5]);
    on_device(|device| {
        let formats = [vk::Format::R8G8B8A8_SRGB, vk::Format::D32_SFLOAT];
        let images = targets(&mut Staging::new(device).unwrap(), formats, 1);
        let (mut renderer, _) = record_into(device, &scene, &camera, &images).unwrap();
        drop(images);
        let held = || device.wait_idle().map(|()| device.allocations().iter().filter(|name| *name == "target").count());
        assert_eq!(held().unwrap(), 2);
        renderer.host_has_submitted().unwrap();
        assert_eq!(held().unwrap(), 0);
    });
}

#[test]
fn each_fragment_shader_has_its_own_pipeline_and_debug_views_are_not_tone_mapped() {
    static SHADERS: LazyLock<[Shader; 3]> = LazyLock::new(|| {
        let vertex = "#version 460
            void main() { gl_Position = vec4(gl_VertexIndex == 2 ? 3.0 : -1.0, gl_VertexIndex == 1 ? 3.0 : -1.0, 1.0, 1.0); }";
        let plain = |rgb| {
            format!("#version 460\nlayout(location = 0) out vec4 color; void main() {{ color = vec4({rgb}, 1.0); }}")
        };
        let sources =
            [("cover.vert", vertex.into()), ("red.frag", plain("0.5, 0, 0")), ("blue.frag", plain("0, 0, 0.25"))];
        sources.map(|(name, source)| glsl::compile(name, &source).unwrap())
    });
    let mut scene = scene();
    scene.view.drawing.shading = Shading::Normals;
    on_device(|device| {
        let mut renderer = Renderer::new(device, &scene).unwrap();
        let mut path = renderer.prepare(BUILT_IN, &scene.path).unwrap();
        for (fragment, light) in [(SHADERS[1], [0.5, 0.0, 0.0]), (SHADERS[2], [0.0, 0.0, 0.25])] {
            let cover = |frame: &mut oreum::render::Frame| {
                frame.object_pass(&Geometry::new("cover", &SHADERS[..1]), fragment, |pass, _| {
                    anyhow::Ok(()).map(|()| pass.draw(0..3))
                })
            };
            let stats = renderer.draw_with(&mut path, &scene.view, cover).unwrap();
            Picture { color: renderer.read_color().unwrap(), depth: Vec::new(), stats }.assert_light(100, 100, light);
        }
    });
}

#[test]
fn an_object_is_hidden_by_nearer_ground_and_tone_mapped_with_it() {
    // A wall across the left half of the picture, 1500 m away.
    static WALL: LazyLock<[Shader; 2]> = LazyLock::new(|| {
        let vertex = "#version 460
            #include \"frame.glsl\"
            void main() {
                vec2 at = vec2(gl_VertexIndex == 0 ? -9.0 : 0.0, gl_VertexIndex == 1 ? 9.0 : gl_VertexIndex == 2 ? -9.0 : 0.0);
                gl_Position = toClip(1500.0 * (frame.rayCentre + at.x * frame.rayRight + at.y * frame.rayDown));
            }";
        let fragment =
            "#version 460\nlayout(location = 0) out vec4 color; void main() { color = vec4(4.0, 1.0, 0.25, 1.0); }";
        [glsl::compile("wall.vert", vertex).unwrap(), glsl::compile("wall.frag", fragment).unwrap()]
    });
    let tonemap = |light: f32| 1.03 / (1.0 + 0.57 / (light * (0.86 * light.sqrt() + 0.46)));
    let scene = scene();
    on_both_devices(|device| {
        for msaa in [1, 4] {
            let mut view = scene.view;
            view.drawing.msaa = msaa;
            let mut renderer = Renderer::new(device, &scene).unwrap();
            let mut path = renderer.prepare(BUILT_IN, &scene.path).unwrap();
            let bare = Picture::by(&mut renderer, &mut path, &view);
            let mut draw = |vertices: u32| {
                let wall = |frame: &mut oreum::render::Frame| {
                    frame.object_pass(&Geometry::new("wall", &WALL[..1]), WALL[1], |pass, _| {
                        anyhow::Ok(()).map(|()| pass.draw(0..vertices))
                    })
                };
                let stats = renderer.draw_with(&mut path, &view, wall).unwrap();
                Picture { color: renderer.read_color().unwrap(), depth: Vec::new(), stats }
            };
            let (without, with, mut counts) = (draw(0), draw(3), [0, 0]);
            for at in grid::points(SIZE - 2).map(|at| at + 1) {
                let (x, y) = at.into();
                without.assert_bytes(x, y, bare.color[(x, y)].0);
                let around =
                    Vec::from_iter(grid::points(UVec2::splat(3)).map(|to| bare.depth_at(x + to.x - 1, y + to.y - 1)));
                if x < SIZE.x / 2 - 1 && around.iter().all(|&depth| depth > 1510.0) {
                    with.assert_light(x, y, [4.0, 1.0, 0.25].map(tonemap));
                    counts[0] += 1;
                } else if x < SIZE.x / 2 && around.iter().all(|&depth| depth < 1490.0) {
                    with.assert_bytes(x, y, bare.color[(x, y)].0);
                    counts[1] += 1;
                }
            }
            assert!(counts[0] > 1000 && counts[1] > 1000, "{counts:?}");
        }
    });
}
