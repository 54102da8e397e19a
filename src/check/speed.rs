//! Frame times for a bug report, and a check that frames in flight do not disturb one another.

use std::time::{Duration, Instant};

use anyhow::{Result, ensure};

use super::Checks;
use super::oracles::differing_pixels;
use super::scenes::Stage;
use crate::bench::Motion;
use crate::bench::statistics::median;
use crate::options::Choice;
use crate::scene::{Quality, Scene, View};

/// Each quality is timed for this long, or for so many frames if that takes longer.
const DURATION: Duration = Duration::from_secs(1);
const FEWEST_FRAMES: u32 = 3;

/// The built-in scene in orbit.
pub(super) fn frames(checks: &mut Checks) -> Result<()> {
    let mut scene = Scene::load(&Default::default(), &mut Vec::new())?;
    // At the full size, a software driver can take 15 s over a frame at `high`.
    if checks.device.adapter().is_software() {
        scene.view.size /= 2;
    }
    let mut stage = Stage::new(checks.device, &scene)?;
    stage.renderer.time_passes();
    for &quality in Quality::ALL {
        scene.suit(quality, checks.device.limits().max_anisotropy);
        let view =
            |frame| View { camera: Motion::Orbit.camera(scene.view.camera, &scene.terrain, frame), ..scene.view };
        checks.check(quality.name(), || {
            let Stage { renderer, path } = &mut stage;
            // This frame compiles the pipelines, and is not timed.
            let mut running = renderer.draw(path, &view(0))?;
            renderer.device().wait(running.ticket)?;
            let (start, mut frames, mut gpu_times) = (Instant::now(), 0, Vec::new());
            while frames < FEWEST_FRAMES || start.elapsed() < DURATION {
                frames += 1;
                let before = std::mem::replace(&mut running, renderer.draw(path, &view(frames))?);
                let passes = renderer.pass_times(&before)?.into_iter().map(|(_, time)| time);
                gpu_times.extend(passes.reduce(|sum, time| sum + time).filter(|_| frames > 1));
            }
            renderer.device().wait(running.ticket)?;
            let milliseconds = start.elapsed().as_secs_f64() * 1e3 / f64::from(frames);

            let last = renderer.read_color()?;
            renderer.invalidate_pages();
            let differing = differing_pixels(&last, &stage.color(&view(frames))?, 0);
            ensure!(
                differing == 0,
                "after {frames} frames in flight, {differing} pixels differ from the same frame alone"
            );
            let gpu = if gpu_times.is_empty() { "not timed".into() } else { format!("{:.2} ms", median(&gpu_times)) };
            let size = scene.view.size;
            Ok(format!("{milliseconds:.2} ms a frame at {}x{}, over {frames} frames; GPU {gpu}", size.x, size.y))
        });
    }
    Ok(())
}
