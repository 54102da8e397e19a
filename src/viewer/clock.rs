//! Frame times, for the title and for `--frames`.

use std::time::{Duration, Instant};

/// How often the title changes while frames follow one another.
const TITLE_PERIOD: Duration = Duration::from_millis(500);

/// Times the frames of each run of back-to-back frames. A pause between runs is not a slow frame.
#[derive(Default)]
pub(super) struct Clock {
    /// When the current average began, and its frames so far.
    average: Option<(Instant, u32)>,
    /// When the first frame had been drawn. That frame compiles the pipelines, so the summary leaves it out.
    warm: Option<Instant>,
    frames: u32,
}

impl Clock {
    pub fn begin_frame(&mut self) {
        self.average.get_or_insert((Instant::now(), 0));
    }

    /// Returns the mean frame time when a new one is due. The last frame of a run must have finished on the GPU.
    pub fn end_frame(&mut self, is_last_of_run: bool) -> Option<Duration> {
        self.frames += 1;
        self.warm.get_or_insert_with(Instant::now);
        let (start, frames) = self.average.as_mut()?;
        *frames += 1;
        let (elapsed, frames) = (start.elapsed(), *frames);
        (is_last_of_run || elapsed >= TITLE_PERIOD).then(|| {
            self.average = (!is_last_of_run).then(|| (Instant::now(), 0));
            elapsed / frames
        })
    }

    /// Forgets a run that was cut short, as by minimising.
    pub fn pause(&mut self) {
        self.average = None;
    }

    pub fn frames(&self) -> u32 {
        self.frames
    }

    pub fn summary(&self) -> String {
        match self.warm.filter(|_| self.frames > 1).map(|warm| warm.elapsed() / (self.frames - 1)) {
            Some(mean) => format!("{} frames, {:.2} ms each after the first", self.frames, mean.as_secs_f64() * 1e3),
            None => format!("{} frame", self.frames),
        }
    }
}
