//! A frame's colour and depth, read back to be proved and shown.

use anyhow::Result;
use glam::UVec2;
use image::{GrayImage, Luma, RgbImage};

use crate::render::{PreparedPath, Renderer};
use crate::scene::{Drawing, Effect, Shading, View};
use crate::terrain::{Frustum, grid};

pub struct Picture {
    pub color: RgbImage,
    pub depth: Vec<f32>,
    pub frustum: Frustum,
}

impl Picture {
    pub fn draw(renderer: &mut Renderer, path: &mut PreparedPath, view: &View) -> Result<Self> {
        renderer.draw(path, view)?;
        let color = renderer.read_color()?;
        // The depth must be the terrain's alone, without water or the block's sides.
        let bare = View { drawing: Drawing { shading: Shading::Flat, msaa: 1, ..view.drawing }, ..*view };
        if view.water.is_some() || view.drawing.applies(Effect::Sides) || view.drawing.msaa > 1 {
            renderer.draw(path, &bare)?;
        }
        Ok(Self { color, depth: renderer.read_depth(path, &bare)?, frustum: view.camera.frustum(view.size) })
    }

    pub fn shows_terrain(&self) -> bool {
        self.depth.iter().any(|depth| depth.is_finite())
    }

    /// Bright where the colours differ, at no more than `width` pixels across. Shrinking keeps a lone pixel.
    pub fn difference(&self, other: &Self, width: u32) -> GrayImage {
        let step = self.size().x.div_ceil(width);
        let mut difference = GrayImage::new(self.size().x.div_ceil(step), self.size().y.div_ceil(step));
        for (index, pixel) in grid::points(self.size()).enumerate() {
            let Luma([brightest]) = &mut difference[(pixel / step).into()];
            *brightest = self.color_difference(other, index).saturating_mul(8).max(*brightest);
        }
        difference
    }

    pub fn size(&self) -> UVec2 {
        self.color.dimensions().into()
    }

    pub fn color_difference(&self, other: &Self, index: usize) -> u8 {
        let [mine, theirs] = [self, other].map(|picture| &picture.color.as_raw()[3 * index..][..3]);
        mine.iter().zip(theirs).map(|(a, b)| a.abs_diff(*b)).max().unwrap_or(0)
    }
}
