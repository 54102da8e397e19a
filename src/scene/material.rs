//! A material: the images that describe a kind of ground.

use glam::{UVec2, Vec3};
use image::imageops::{self, FilterType};
use image::{GrayImage, ImageBuffer, Pixel, RgbImage, Rgba, RgbaImage};

/// Sixteen layers of this size already take 680 MiB.
const MAX_SIDE: u32 = 2048;

/// The maps of one kind of ground. They may differ in size.
#[derive(Clone, Debug)]
pub struct Material {
    /// For messages, and a hint to where it belongs.
    pub name: String,
    /// Its colour, in sRGB.
    pub albedo: RgbImage,
    /// Its bumps, in OpenGL's convention: green points to the top of the image.
    pub normal: Option<RgbImage>,
    /// How wide its highlights are. White is rough.
    pub roughness: Option<GrayImage>,
    /// How strong they are. Mid-grey is the 4% that most stone and water reflect.
    pub specular: Option<GrayImage>,
    /// Which of its parts stand proud, and so show first where it meets another layer.
    pub height: Option<GrayImage>,
}

impl Material {
    /// A flat, matte material.
    pub fn from_albedo(name: &str, albedo: RgbImage) -> Self {
        Self { name: name.to_owned(), albedo, normal: None, roughness: None, specular: None, height: None }
    }

    /// The least size that loses nothing of any map.
    pub fn size(&self) -> UVec2 {
        let greys = [&self.roughness, &self.specular, &self.height].into_iter().flatten().map(GrayImage::dimensions);
        let sizes = greys.chain(self.normal.as_ref().map(RgbImage::dimensions));
        sizes.map(UVec2::from).fold(self.albedo.dimensions().into(), UVec2::max)
    }

    /// Whether it has a normal, roughness or specular map.
    pub fn has_finish(&self) -> bool {
        self.normal.is_some() || self.roughness.is_some() || self.specular.is_some()
    }

    /// The albedo as the GPU holds it, with the height in its alpha.
    ///
    /// Heights get a mean of a half and a common spread, so that no layer wins a blend by its map's brightness.
    pub fn pack_albedo(&self, size: UVec2) -> RgbaImage {
        const SPREAD: f64 = 42.0;
        let (albedo, height) = (resized(&self.albedo, size), self.height.as_ref().map(|map| resized(map, size)));
        let values = || height.iter().flat_map(|map| map.iter()).map(|&value| f64::from(value));
        let mean = values().sum::<f64>() / size.as_dvec2().element_product();
        let spread =
            (values().map(|value| (value - mean).powi(2)).sum::<f64>() / size.as_dvec2().element_product()).sqrt();
        RgbaImage::from_fn(size.x, size.y, |x, y| {
            let [red, green, blue] = albedo[(x, y)].0;
            let above =
                height.as_ref().map_or(0.0, |map| (f64::from(map[(x, y)][0]) - mean) * SPREAD / spread.max(4.0));
            Rgba([red, green, blue, (128.0 + above) as u8])
        })
    }

    /// Its colour from afar, in linear light.
    pub fn mean_albedo(&self) -> Vec3 {
        let linear = |byte: u8| ((f32::from(byte) / 255.0 + 0.055) / 1.055).powf(2.4);
        let some =
            self.albedo.pixels().step_by((self.albedo.len() / 30_000) | 1).map(|pixel| Vec3::from(pixel.0.map(linear)));
        some.clone().sum::<Vec3>() / some.count() as f32
    }

    /// The other maps as the GPU holds them: the normal's x and y, roughness, and specular strength.
    pub fn pack_finish(&self, size: UVec2) -> RgbaImage {
        let normal = self.normal.as_ref().map(|map| resized(map, size));
        let [roughness, specular] =
            [&self.roughness, &self.specular].map(|map| map.as_ref().map(|map| resized(map, size)));
        // With neither map the material is matte; either one makes it shine.
        let plain_specular = if roughness.is_some() { 128 } else { 0 };
        RgbaImage::from_fn(size.x, size.y, |x, y| {
            let [east, north, _] = normal.as_ref().map_or([128; 3], |map| map[(x, y)].0);
            let grey = |map: &Option<GrayImage>, plain: u8| map.as_ref().map_or(plain, |map| map[(x, y)][0]);
            Rgba([east, north, grey(&roughness, 128), grey(&specular, plain_specular)])
        })
    }

    pub(super) fn limit_size(&mut self, notes: &mut Vec<String>) {
        if self.size().max_element() <= MAX_SIDE {
            return;
        }
        notes.push(format!("the maps of {} are reduced to {MAX_SIDE} pixels a side", self.name));
        [Some(&mut self.albedo), self.normal.as_mut()].into_iter().flatten().for_each(shrink);
        [self.roughness.as_mut(), self.specular.as_mut(), self.height.as_mut()].into_iter().flatten().for_each(shrink);
    }
}

fn shrink<P: Pixel<Subpixel = u8> + 'static>(map: &mut ImageBuffer<P, Vec<u8>>) {
    let size = UVec2::from(map.dimensions()).as_dvec2();
    let scale = (f64::from(MAX_SIDE) / size.max_element()).min(1.0);
    *map = resized(map, (size * scale).round().as_uvec2().max(UVec2::ONE));
}

fn resized<P: Pixel<Subpixel = u8> + 'static>(map: &ImageBuffer<P, Vec<u8>>, size: UVec2) -> ImageBuffer<P, Vec<u8>> {
    imageops::resize(map, size.x, size.y, FilterType::Triangle)
}
