//! GPU time, from timestamps written between the passes of a recording.

use ash::vk;

use crate::gpu::commands::barrier::{Barrier, Use};
use crate::gpu::commands::recorder::Recorder;
use crate::gpu::error::{During, Result};
use crate::gpu::resources::handle::Owned;

/// Later spans are merged into the last.
const MAX_STAMPS: u32 = 32;

/// How a queue counts time.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Clock {
    /// Nanoseconds in a tick.
    pub period: f64,
    /// The counter wraps round after this many bits, from 36 to 64.
    pub valid_bits: u32,
}

impl Clock {
    fn milliseconds(&self, from: u64, to: u64) -> f64 {
        let ticks = to.wrapping_sub(from) & (u64::MAX >> (64 - self.valid_bits));
        // A step of more than half the counter is a small one backward, which stamps with nothing between can take.
        if ticks >> (self.valid_bits - 1) == 1 { 0.0 } else { ticks as f64 * self.period / 1e6 }
    }
}

/// A recorder's query pool, and the names of the spans in this recording.
#[derive(Default)]
pub(in crate::gpu) struct Stopwatch {
    pool: Option<Owned<vk::QueryPool>>,
    /// Whether this recording is timed.
    pub(in crate::gpu) is_running: bool,
    spans: Vec<&'static str>,
}

impl Recorder {
    /// Starts the first span, once all earlier work has finished. On a device with no clock, nothing is timed.
    pub fn start_timing(&mut self) -> Result<()> {
        if self.device.adapter().clock.is_none() {
            return Ok(());
        }
        let pool = match self.stopwatch.pool.take() {
            Some(pool) => pool,
            None => {
                let info =
                    vk::QueryPoolCreateInfo::default().query_type(vk::QueryType::TIMESTAMP).query_count(MAX_STAMPS);
                // SAFETY: `info` points to nothing.
                let create = |raw: &ash::Device| unsafe { raw.create_query_pool(&info, None) };
                Owned::new(&self.device, "timestamps", "vkCreateQueryPool", create)?
            }
        };
        let (device, commands) = self.command("reset_query_pool", |line| line.object(pool.raw));
        // SAFETY: see `Recorder`; no pass is open.
        unsafe { device.cmd_reset_query_pool(commands, pool.raw, 0, MAX_STAMPS) };
        (self.stopwatch.pool, self.stopwatch.is_running) = (Some(pool), true);
        self.stopwatch.spans.clear();
        self.stamp();
        // A timestamp holds nothing back, so without this a compute pass could finish before the clock has started.
        self.barriers(&[Barrier::memory(Use::Anything, Use::Anything)]);
        Ok(())
    }

    /// Names the work since the last span, and starts the next. It does nothing unless timing has started.
    pub fn end_span(&mut self, name: &'static str) {
        if self.stopwatch.is_running && self.stopwatch.spans.len() + 1 < MAX_STAMPS as usize {
            self.stopwatch.spans.push(name);
            self.stamp();
        }
    }

    /// Each span's name and milliseconds, or none if the driver has lost a timestamp. The last recording must have finished.
    pub(in crate::gpu) fn read_spans(&self) -> Result<Vec<(&'static str, f64)>> {
        let (Some(clock), Stopwatch { pool: Some(pool), is_running: true, spans }) =
            (self.device.adapter().clock, &self.stopwatch)
        else {
            return Ok(Vec::new());
        };
        let mut stamps = vec![0_u64; spans.len() + 1];
        let flags = vk::QueryResultFlags::TYPE_64 | vk::QueryResultFlags::WAIT;
        // SAFETY: the recording wrote these queries, and was submitted.
        unsafe { self.device.raw.get_query_pool_results(pool.raw, 0, &mut stamps, flags) }
            .during("vkGetQueryPoolResults")?;
        if self.device.harsh && self.last_submission.0.is_multiple_of(3) {
            stamps[0] = 0;
        }
        if !are_readings(&stamps) {
            return Ok(Vec::new());
        }
        let span = |(&name, ends): (_, &[u64])| (name, clock.milliseconds(ends[0], ends[1]));
        Ok(spans.iter().zip(stamps.windows(2)).map(span).collect())
    }

    fn stamp(&mut self) {
        if let Stopwatch { pool: Some(pool), is_running: true, spans } = &self.stopwatch {
            let (pool, query) = (pool.raw, spans.len() as u32);
            let (device, commands) = self.command("write_timestamp", |line| line.number("query", query));
            // SAFETY: see `Recorder`; this query was reset and is written once.
            unsafe { device.cmd_write_timestamp2(commands, vk::PipelineStageFlags2::ALL_COMMANDS, pool, query) };
        }
    }
}

/// Whether a recording's timestamps all come from the GPU's clock. Metal gives 0 or all ones for a sample that it did
/// not take. On a GPU that takes none, MoltenVK gives every stamp the time at which the command buffer ended.
fn are_readings(stamps: &[u64]) -> bool {
    !stamps.contains(&0) && !stamps.contains(&u64::MAX) && stamps.first() != stamps.last()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_recording_with_a_lost_timestamp_has_no_times() {
        let recordings = [[5, 5, 9], [0, 7, 9], [5, 0, 9], [5, 7, u64::MAX], [5, 5, 5]];
        assert_eq!(recordings.map(|stamps| are_readings(&stamps)), [true, false, false, false, false]);
    }

    #[test]
    fn ticks_are_scaled_by_the_period_and_survive_the_counter_wrapping() {
        let narrow = Clock { period: 52.5, valid_bits: 36 };
        assert_eq!(narrow.milliseconds(1000, 21_000), 1.05);
        assert_eq!(narrow.milliseconds((1 << 36) - 5000, 15_000), 1.05);
        assert_eq!(narrow.milliseconds(1000, 999), 0.0);
        assert_eq!(Clock { period: 1.0, valid_bits: 64 }.milliseconds(u64::MAX, 1_999_999), 2.0);
    }
}
