//! A material: the images that describe a kind of ground.

use std::borrow::Cow;

use glam::{UVec2, Vec3};
use image::imageops::{self, FilterType};
use image::{GrayImage, ImageBuffer, Pixel, RgbImage, RgbaImage};

use crate::srgb;

/// Sixteen layers of this size already take 680 MiB.
const MAX_SIDE: u32 = 2048;

type Map<P> = ImageBuffer<P, Vec<u8>>;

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
    pub fn has_normal_roughness(&self) -> bool {
        self.normal.is_some() || self.roughness.is_some() || self.specular.is_some()
    }

    /// The albedo as the GPU holds it, with the height in its alpha.
    ///
    /// Heights get a mean of a half and a common spread, so that no layer wins a blend by its map's brightness.
    pub fn pack_albedo(&self, size: UVec2) -> RgbaImage {
        const SPREAD: f64 = 42.0;
        let (albedo, height) = (resized(&self.albedo, size), self.height.as_ref().map(|map| resized(map, size)));
        let mut counts = [0_u32; 256];
        height.iter().flat_map(|map| map.iter()).for_each(|&value| counts[usize::from(value)] += 1);
        let mean_of = |of: &dyn Fn(f64) -> f64| {
            let sum: f64 = (0..).zip(counts).map(|(value, count)| of(f64::from(value)) * f64::from(count)).sum();
            sum / size.as_dvec2().element_product()
        };
        let mean = mean_of(&|value| value);
        let spread = mean_of(&|value| (value - mean).powi(2)).sqrt();
        let levelled: [u8; 256] =
            std::array::from_fn(|value| (128.0 + (value as f64 - mean) * SPREAD / spread.max(4.0)) as u8);
        packed(size, |index| {
            let [red, green, blue] = albedo.as_chunks().0[index];
            [red, green, blue, height.as_ref().map_or(128, |map| levelled[usize::from(map.as_raw()[index])])]
        })
    }

    /// Its colour from afar, in linear light.
    pub fn mean_albedo(&self) -> Vec3 {
        let linear = |byte: u8| srgb::decode(f32::from(byte) / 255.0);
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
        packed(size, |index| {
            let [east, north, _] = normal.as_ref().map_or([128; 3], |map| map.as_chunks().0[index]);
            let grey = |map: &Option<Cow<GrayImage>>, plain: u8| map.as_ref().map_or(plain, |map| map.as_raw()[index]);
            [east, north, grey(&roughness, 128), grey(&specular, plain_specular)]
        })
    }

    pub(in crate::scene) fn limit_size(&mut self, notes: &mut Vec<String>) {
        if self.size().max_element() <= MAX_SIDE {
            return;
        }
        notes.push(format!("the maps of {} are reduced to {MAX_SIDE} pixels a side", self.name));
        [Some(&mut self.albedo), self.normal.as_mut()].into_iter().flatten().for_each(shrink);
        [self.roughness.as_mut(), self.specular.as_mut(), self.height.as_mut()].into_iter().flatten().for_each(shrink);
    }
}

fn shrink<P: Pixel<Subpixel = u8> + 'static>(map: &mut Map<P>) {
    let size = UVec2::from(map.dimensions()).as_dvec2();
    let scale = (f64::from(MAX_SIDE) / size.max_element()).min(1.0);
    *map = resized(map, (size * scale).round().as_uvec2().max(UVec2::ONE)).into_owned();
}

fn resized<P: Pixel<Subpixel = u8> + 'static>(map: &Map<P>, size: UVec2) -> Cow<'_, Map<P>> {
    if UVec2::from(map.dimensions()) == size {
        return Cow::Borrowed(map);
    }
    Cow::Owned(imageops::resize(map, size.x, size.y, FilterType::Triangle))
}

fn packed(size: UVec2, pixel: impl Fn(usize) -> [u8; 4]) -> RgbaImage {
    let mut image = RgbaImage::new(size.x, size.y);
    image.as_chunks_mut().0.iter_mut().enumerate().for_each(|(index, slot)| *slot = pixel(index));
    image
}
