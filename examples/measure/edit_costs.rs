//! What picking and editing cost on a small map and on a large one, in one run.
//!
//! `cargo run --release --example edit_costs -- small.tif large.tif`

use std::hint::black_box;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::Result;
use clap::Parser;
use oreum::edit::{Autosave, Brush, Document, Tool};
use oreum::glam::{DVec2, UVec2};
use oreum::gpu::OpenOptions;
use oreum::render::paths::BUILT_IN;
use oreum::render::{PreparedPath, Renderer};
use oreum::scene::Scene;
use oreum::terrain::{Heightmap, Ray, grid};

const ROUNDS: usize = 5;
const STEPS: u32 = 30;

#[derive(Parser)]
struct Flags {
    small: PathBuf,
    large: PathBuf,
}

struct Open {
    document: Document,
    renderer: Renderer,
    path: PreparedPath,
}

/// Milliseconds and bytes, for each step of the strokes and for each end of one.
#[derive(Default)]
struct Costs {
    steps: [Vec<f64>; 2],
    ends: [Vec<f64>; 2],
}

fn main() -> Result<()> {
    let (flags, device) = (Flags::parse(), OpenOptions::default().open()?);
    let open = |file: &PathBuf| {
        let document = Document::open(Some(file), &Default::default(), &mut Vec::new())?;
        let mut renderer = Renderer::new(&device, &document.scene)?;
        let path = renderer.prepare(BUILT_IN, &document.scene.path)?;
        anyhow::Ok(Open { document, renderer, path })
    };
    let mut maps = [open(&flags.small)?, open(&flags.large)?];
    maps.iter().for_each(|map| time_picks(&map.document.scene));

    for tool in [Tool::Raise, Tool::Smooth, Tool::Paint(1)] {
        let mut costs: [Costs; 2] = Default::default();
        for _ in 0..ROUNDS {
            maps.iter_mut().zip(&mut costs).try_for_each(|(map, costs)| map.stroke(tool, costs))?;
        }
        let heightmap_bytes = size_of_val(&*maps[1].document.scene.terrain.heights()) as f64;
        let [small, large] = costs.map(|Costs { steps, ends }| [steps, ends].map(|pair| pair.map(median)));
        for ((what, [small_time, _]), [time, bytes]) in ["step", "end"].into_iter().zip(small).zip(large) {
            let (ratio, share) = (time / small_time, 100.0 * bytes / heightmap_bytes);
            println!(
                "{tool:?} {what}: {small_time:.2} and {time:.2} ms, {ratio:.2} times; {bytes} bytes, {share:.2}% of the heights"
            );
        }
    }
    maps.iter_mut().try_for_each(|map| time_autosave(&mut map.document))
}

/// The longest that one poll holds the window's thread, against a save on that thread. Paint is in the copy too.
fn time_autosave(document: &mut Document) -> Result<()> {
    let (cell, middle) = (document.scene.terrain.cell().x, document.scene.terrain.extent() / 2.0);
    document.begin_stroke(Brush { tool: Tool::Paint(1), radius: 32.0 * cell, strength: 0.5, falloff: 1.0 })?;
    document.extend_stroke(0.5, |_, _| Some(middle));
    let (mut autosave, mut longest, start) = (Autosave::new(Duration::ZERO, None), Duration::ZERO, Instant::now());
    while longest.is_zero() || autosave.next_poll().is_some() {
        let before = Instant::now();
        autosave.poll(document)?;
        longest = longest.max(before.elapsed());
        // As between the frames of a window at 60 Hz.
        std::thread::sleep(Duration::from_millis(14));
    }
    let (whole, folder) = (start.elapsed(), tempfile::tempdir()?);
    autosave.discard()?;
    let start = Instant::now();
    document.save_copy(&folder.path().join("a.toml"))?;
    let (save, size) = (start.elapsed(), document.scene.terrain.size());
    println!("{size}: a recovery copy takes {whole:.2?}, and its longest poll {longest:.2?}; a save takes {save:.2?}");
    Ok(())
}

impl Open {
    /// A brush 64 samples across. Each time runs until the GPU has finished the uploads.
    fn stroke(&mut self, tool: Tool, costs: &mut Costs) -> Result<()> {
        let frame = self.renderer.draw(&mut self.path, &self.document.scene.view)?;
        self.renderer.device().wait(frame.ticket)?;
        let (cell, middle) = (self.document.scene.terrain.cell().x, self.document.scene.terrain.extent() / 2.0);
        self.document.begin_stroke(Brush { tool, radius: 32.0 * cell, strength: 0.5, falloff: 1.0 })?;
        for step in 0..STEPS {
            let aim = |time: f64, _: &Scene| Some(middle + DVec2::X * cell * 120.0 * (time - 0.25));
            self.time(&mut costs.steps, |document| document.extend_stroke(f64::from(step) / 60.0, aim))?;
        }
        self.time(&mut costs.ends, Document::end_stroke)?;
        self.time(&mut Default::default(), |document| _ = document.undo())
    }

    fn time(&mut self, [times, bytes]: &mut [Vec<f64>; 2], edit: impl FnOnce(&mut Document)) -> Result<()> {
        let (start, before) = (Instant::now(), self.renderer.staged_bytes());
        edit(&mut self.document);
        if let Some(change) = self.document.take_change() {
            self.renderer.follow(&self.document.scene, change)?;
        }
        self.renderer.device().wait_idle()?;
        times.push(start.elapsed().as_secs_f64() * 1e3);
        bytes.push((self.renderer.staged_bytes() - before) as f64);
        Ok(())
    }
}

fn time_picks(scene: &Scene) {
    let (frustum, start) = (scene.view.camera.frustum(scene.view.size), Instant::now());
    scene.terrain.prepare_for_edits();
    let preparing = start.elapsed();
    let pixels: Vec<UVec2> =
        grid::points(scene.view.size / 8).map(|at| 8 * at).filter(|&at| scene.pick(at).is_some()).collect();
    let start = Instant::now();
    pixels.iter().for_each(|&pixel| _ = black_box(scene.pick(pixel)));
    let pick = start.elapsed() / pixels.len() as u32;

    let start = Instant::now();
    for &pixel in pixels.iter().step_by(pixels.len().div_ceil(5)) {
        let along = brute_force(&scene.terrain, &frustum.ray(pixel.as_dvec2() + 0.5));
        assert!(scene.pick(pixel).is_some_and(|hit| (hit.along / along - 1.0).abs() < 1e-9));
    }
    let (brute, size) = (start.elapsed() / 5, scene.terrain.size());
    let ratio = brute.div_duration_f64(pick);
    println!(
        "{size}: a pick {pick:.2?}, brute force {brute:.2?}, {ratio:.0} times as long; {preparing:.2?} before the first edit"
    );
}

/// Möller and Trumbore's test on every triangle.
fn brute_force(map: &Heightmap, ray: &Ray) -> f64 {
    let hit = |corners: [UVec2; 3]| {
        let [a, b, c] = corners.map(|corner| map.position(corner));
        let (across, from) = (ray.direction.cross(c - a), ray.origin - a);
        let (area, u) = ((b - a).dot(across), from.dot(across));
        let back = (u >= 0.0 && u <= area).then(|| from.cross(b - a))?;
        (0.0..=area - u).contains(&ray.direction.dot(back)).then(|| (c - a).dot(back) / area)
    };
    grid::triangles(map.last()).filter_map(hit).fold(f64::INFINITY, f64::min)
}

fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}
