//! Copies a scene a few rows at a time, while it is being edited, so that no single frame pays for the whole copy.

use std::sync::Arc;
use std::time::Instant;

use anyhow::{Context, Result};
use image::RgbaImage;

use crate::memory::allocate;
use crate::scene::{Ground, Paint, Scene};
use crate::terrain::Region;

/// The samples that are copied between two looks at the clock.
const BAND_SAMPLES: u32 = 1 << 16;

pub(super) struct SceneCopier {
    heights: Vec<f32>,
    paint: Vec<Vec<u8>>,
    next_row: u32,
    /// What has been edited since the copy began, and so is copied again at its end.
    edited: Option<Region>,
}

impl SceneCopier {
    pub fn new(scene: &Scene) -> Result<Self> {
        let heights = allocate(scene.terrain.heights().len() as u64)?;
        Ok(Self { heights, paint: Vec::new(), next_row: 0, edited: None })
    }

    pub fn note_edit(&mut self, region: Region) {
        self.edited = region.added_to(self.edited);
    }

    /// Copies at least one band, and goes on until the deadline. Returns whether the last row has been copied.
    pub fn advance(&mut self, scene: &Scene, deadline: Instant) -> Result<bool> {
        // Paint may begin meanwhile. It starts clear, as these do.
        for image in scene.paint.iter().flat_map(|paint| &paint.images).skip(self.paint.len()) {
            self.paint.push(allocate(image.len() as u64)?);
        }
        let (whole, rows) = (scene.terrain.region(), BAND_SAMPLES.div_ceil(scene.terrain.size().x));
        while self.next_row <= whole.last.y {
            let last_row = (self.next_row + rows - 1).min(whole.last.y);
            self.copy(scene, Region { first: whole.first.with_y(self.next_row), last: whole.last.with_y(last_row) });
            self.next_row = last_row + 1;
            if Instant::now() >= deadline {
                break;
            }
        }
        Ok(self.next_row > whole.last.y)
    }

    /// The scene as it is now, less its splat weights, which a save takes from their files.
    pub fn finish(mut self, scene: &Scene) -> Result<Scene> {
        if let Some(edited) = self.edited {
            self.copy(scene, edited);
        }
        let size = scene.terrain.size();
        let images = self.paint.into_iter().map(|bytes| RgbaImage::from_raw(size.x, size.y, bytes));
        let images = images.collect::<Option<Vec<_>>>().context("the paint has another size than the terrain")?;
        Ok(Scene {
            terrain: Arc::new(scene.terrain.clone_around(self.heights)),
            paint: (!images.is_empty()).then_some(Paint { images }),
            ground: Ground { layers: scene.ground.layers.clone(), splat: None, image: scene.ground.image.clone() },
            layer_origins: scene.layer_origins.clone(),
            path: scene.path.clone(),
            drawing_options: scene.drawing_options.clone(),
            ..*scene
        })
    }

    fn copy(&mut self, scene: &Scene, region: Region) {
        for run in region.runs_in(scene.terrain.region()) {
            let bytes = 4 * run.start..4 * run.end;
            for (copy, image) in self.paint.iter_mut().zip(scene.paint.iter().flat_map(|paint| &paint.images)) {
                copy[bytes.clone()].copy_from_slice(&image.as_raw()[bytes.clone()]);
            }
            self.heights[run.clone()].copy_from_slice(&scene.terrain.heights()[run]);
        }
    }
}
