//! Devices under validation, and pictures from them.

use std::sync::Arc;

use image::RgbImage;
use oreum::gpu::{Device, DeviceOptions, OpenOptions};
use oreum::render::paths::BUILT_IN;
use oreum::render::{FrameStats, PreparedPath, Renderer};
use oreum::scene::{Scene, View};

pub fn open(harsh: bool) -> Arc<Device> {
    open_with(DeviceOptions { harsh, ..Default::default() })
}

pub fn open_with(behaviour: DeviceOptions) -> Arc<Device> {
    let device = std::env::var("OREUM_TEST_DEVICE").ok();
    OpenOptions { device, validate: true, behaviour }.open().unwrap_or_else(|error| panic!("{error}"))
}

pub fn on_device<T>(test: impl FnOnce(&Arc<Device>) -> T) -> T {
    closing(open(false), test)
}

/// Once as the device is, and once under harsh limits.
pub fn on_both_devices<T>(test: impl Fn(&Arc<Device>) -> T) -> [T; 2] {
    [false, true].map(|harsh| closing(open(harsh), &test))
}

pub fn closing<T>(device: Arc<Device>, test: impl FnOnce(&Arc<Device>) -> T) -> T {
    let result = test(&device);
    device.close().unwrap();
    result
}

pub struct Picture {
    pub color: RgbImage,
    pub depth: Vec<f32>,
    pub stats: FrameStats,
}

impl Picture {
    pub fn of(device: &Arc<Device>, scene: &Scene) -> Self {
        Self::with(&mut Renderer::new(device, scene).unwrap(), scene)
    }

    /// `renderer` must have been made for this scene's terrain and ground.
    pub fn with(renderer: &mut Renderer, scene: &Scene) -> Self {
        let mut path = renderer.prepare(BUILT_IN, &scene.path).unwrap();
        Self::by(renderer, &mut path, &scene.view)
    }

    pub fn by(renderer: &mut Renderer, path: &mut PreparedPath, view: &View) -> Self {
        let stats = renderer.draw(path, view).unwrap();
        Self { color: renderer.read_color().unwrap(), depth: renderer.read_depth(path, view).unwrap(), stats }
    }

    pub fn depth_at(&self, x: u32, y: u32) -> f32 {
        self.depth[(y * self.color.width() + x) as usize]
    }

    /// A pixel's green, in linear light.
    pub fn light(&self, x: u32, y: u32) -> f32 {
        let encoded = f32::from(self.color[(x, y)][1]) / 255.0;
        if encoded < 0.040_45 { encoded / 12.92 } else { ((encoded + 0.055) / 1.055).powf(2.4) }
    }

    /// The share of pixels that show terrain.
    pub fn coverage(&self) -> f64 {
        self.depth.iter().filter(|depth| depth.is_finite()).count() as f64 / self.depth.len() as f64
    }

    /// A pixel is this linear colour, to within two steps of sRGB.
    #[track_caller]
    pub fn assert_light(&self, x: u32, y: u32, linear: [f32; 3]) {
        let encode =
            |light: f32| if light < 0.003_130_8 { 12.92 * light } else { 1.055 * light.powf(1.0 / 2.4) - 0.055 };
        self.assert_bytes(x, y, linear.map(|light| (255.0 * encode(light)).round() as u8));
    }

    #[track_caller]
    pub fn assert_bytes(&self, x: u32, y: u32, expected: [u8; 3]) {
        let found = self.color[(x, y)].0;
        assert!((0..3).all(|i| found[i].abs_diff(expected[i]) <= 2), "pixel {x},{y} is {found:?}, not {expected:?}");
    }
}
