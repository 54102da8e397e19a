//! What tiles really take on a device, against the memory budget. The harsh device pads images as NVK does.

use std::sync::Arc;

use oreum::glam::{DVec2, UVec2};
use oreum::gpu::{Device, DeviceOptions, ImageDesc, vk};
use oreum::render::Renderer;
use oreum::scene::{Scene, SceneOptions};
use oreum::terrain::Heightmap;

use crate::harness::{Picture, closing, open_with};

/// The texels of one tile, in its three arrays.
const TILE_BYTES: f64 = 3.0 * 4.0 * 257.0 * 257.0;

/// A map of 127 tiles.
fn scene(budget: Option<u32>) -> Scene {
    let mut options = SceneOptions::default();
    (options.camera.size, options.stream.memory_budget) =
        (Some(UVec2::splat(16)), budget.and_then(|it| it.try_into().ok()));
    Scene::new(Heightmap::from_fn(UVec2::new(64 * 256, 2), DVec2::ONE, |_| 0.0).unwrap(), &options, &mut Vec::new())
        .unwrap()
}

fn on_both_devices<T>(test: impl Fn(&Arc<Device>) -> T) -> [T; 2] {
    [false, true].map(|harsh| closing(open_with(DeviceOptions { harsh, trace: true, ..Default::default() }), &test))
}

/// The bytes of the scene's arrays of tiles, and their slots if it streams.
fn measure(device: &Arc<Device>, scene: &Scene) -> (f64, Option<f64>) {
    let mut renderer = Renderer::new(device, scene).unwrap();
    let trace = device.take_trace().to_string();
    let arrays = trace
        .lines()
        .filter(|line| line.starts_with("create_image") && line.contains(" tiles\"") && !line.contains("paint"));
    let bytes: u64 = arrays.map(|line| line.rsplit_once("bytes=").unwrap().1.parse::<u64>().unwrap()).sum();
    (bytes as f64, Picture::with(&mut renderer, scene).stats.residency.map(|tiles| tiles.capacity.into()))
}

#[test]
fn tiles_keep_within_their_budget_and_waste_little_however_the_device_pads_them() {
    let [_, harsh_padding] = on_both_devices(|device| {
        for mebibytes in [7, 20, 64, 90] {
            let ((bytes, slots), budget) = (measure(device, &scene(Some(mebibytes))), f64::from(mebibytes << 20));
            assert!(
                bytes <= budget && slots.unwrap() * TILE_BYTES > 0.75 * budget,
                "{bytes} for {slots:?} in {mebibytes} MiB"
            );
        }
        let (held, _) = measure(device, &scene(None));
        assert!((1.0..1.15).contains(&(held / (127.0 * TILE_BYTES))), "{held}");

        let plain = ImageDesc { layers: Some(9), ..ImageDesc::texture("", vk::Format::R32_SFLOAT, UVec2::splat(257)) };
        device.image_bytes(&plain).unwrap() as f64 / (3.0 * TILE_BYTES)
    });
    assert!(harsh_padding > 2.0);
}

#[test]
fn the_default_budget_leaves_half_of_the_free_video_memory() {
    let scene = Scene { memory_budget: None, ..scene(Some(7)) };
    let [(_, plain), (harsh_bytes, harsh)] = on_both_devices(|device| measure(device, &scene));
    // The harsh device has 160 MiB free.
    assert!(plain == Some(127.0) && harsh_bytes <= f64::from(80 << 20) && harsh > Some(85.0), "{plain:?} {harsh:?}");
}
