//! Seeded strokes, and scenes to make them on.

use fastrand::Rng;
use image::{GrayImage, Luma, Rgb, RgbImage};
use oreum::edit::{Brush, Document, Tool};
use oreum::glam::{DVec2, UVec2};
use oreum::scene::SceneOptions;

use super::program::Folder;
use super::terrains;

/// A brush that moves in a straight line.
#[derive(Clone, Copy, Debug)]
pub struct Stroke {
    pub brush: Brush,
    pub from: DVec2,
    pub velocity: DVec2,
    pub seconds: f64,
}

impl Stroke {
    /// Each `turn` takes the next tool. Some run over the map's border.
    pub fn random(random: &mut Rng, document: &Document, turn: usize) -> Self {
        let (terrain, layer) = (&document.scene.terrain, random.usize(..document.scene.ground.layers.len()));
        let tool =
            [Tool::Raise, Tool::Paint(layer), Tool::Lower, Tool::Smooth, Tool::Flatten, Tool::Paint(0), Tool::Erase]
                [turn % 7];
        let radius = terrain.cell().x * (2.0 + 30.0 * random.f64());
        let brush = Brush { tool, radius, strength: 0.2 + 0.8 * random.f64(), falloff: random.f64() };
        let from = terrain.extent() * DVec2::new(random.f64(), random.f64());
        let velocity = radius * 8.0 * DVec2::new(random.f64() - 0.5, random.f64() - 0.5);
        Self { brush, from, velocity, seconds: 0.1 + 0.5 * random.f64() }
    }

    pub fn still(brush: Brush, from: DVec2, seconds: f64) -> Self {
        Self { brush, from, velocity: DVec2::ZERO, seconds }
    }

    pub fn extend(&self, document: &mut Document, until: f64) {
        document.extend_stroke(until.min(self.seconds), |time, _| Some(self.from + self.velocity * time));
    }

    pub fn apply(&self, document: &mut Document) {
        document.begin_stroke(self.brush).unwrap();
        self.extend(document, self.seconds);
        document.end_stroke();
    }
}

pub fn open(folder: &Folder, name: &str) -> Document {
    let mut flags = SceneOptions::default();
    flags.camera.size = Some(UVec2::new(200, 120));
    Document::open(Some(&folder.path(name)), &flags, &mut Vec::new()).unwrap_or_else(|error| panic!("{error:#}"))
}

/// Writes `survey.asc`: hills in whole metres, so with terraces, and with a hole of voids.
pub fn write_survey(folder: &Folder, size: UVec2) {
    let hills = terrains::hills(size, DVec2::splat(7.5), 3);
    let height = |at: UVec2| {
        if at.as_vec2().distance(size.as_vec2() * 0.4) < (size.x as f32 / 5.0).min(6.0) {
            -9999.0
        } else {
            hills.height(at).round()
        }
    };
    let rows =
        (0..size.y).map(|y| (0..size.x).map(|x| format!("{} ", height(UVec2::new(x, y)))).collect::<String>() + "\n");
    let header = format!(
        "ncols {}\nnrows {}\nxllcorner 500000\nyllcorner 4100000\ncellsize 7.5\nnodata_value -9999\n",
        size.x, size.y
    );
    folder.write("survey.asc", header + &rows.collect::<String>());
}

/// Writes `mixed.toml`: that survey under layers that a splat map, an alpha map and a rule place.
pub fn write_mixed_scene(folder: &Folder, size: UVec2) {
    write_survey(folder, size);
    RgbImage::from_fn(20, 30, |x, y| Rgb([12 * x as u8, 8 * y as u8, 70])).save(folder.path("splat.png")).unwrap();
    GrayImage::from_fn(9, 9, |x, y| Luma([if x == y { 200 } else { 0 }])).save(folder.path("road.png")).unwrap();
    RgbImage::from_fn(4, 4, |x, y| Rgb([60 * x as u8, 90, 60 * y as u8])).save(folder.place("art/clay.png")).unwrap();
    let scene = r#"version = 1
        terrain = { file = "survey.asc", voids = "cut" }
        surface = { splat = "splat.png" }
        light = { sun = [100, 15], ambient = 0.3 }
        drawing = { water = 470, disable = ["haze"] }
        layer = [
            { built-in = "grass" },
            { material = "art/clay.png", tiling = 33.3, tint = [0.9, 0.8, 0.7] },
            { built-in = "scree" },
            { built-in = "rock", alpha = "road.png" },
            { built-in = "snow", rule = { min-height = 530, noise = 2 } },
        ]"#;
    folder.write("mixed.toml", scene);
}

/// A stroke with each tool.
pub fn scribble(document: &mut Document, seed: u64) {
    let mut random = Rng::with_seed(seed);
    (0..7).for_each(|turn| Stroke::random(&mut random, document, turn).apply(document));
}

/// Every bit that a stroke can change.
pub type Contents = (Vec<u32>, Option<oreum::scene::Paint>);

pub fn contents(document: &Document) -> Contents {
    let heights = document.scene.terrain.heights().iter().map(|height| height.to_bits()).collect();
    (
        heights,
        document
            .scene
            .paint
            .clone()
            .filter(|paint| paint.images.iter().any(|image| image.iter().any(|&weight| weight > 0))),
    )
}
