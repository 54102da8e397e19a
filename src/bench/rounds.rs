//! Plans the rounds and runs them, with the contenders in a new order each time, so that drift favours none.

use std::num::NonZeroU32;
use std::sync::atomic::Ordering;

use anyhow::Result;

use super::BenchOptions;
use super::report::Sample;
use crate::progress::Progress;

/// What a run with no flags aims at, in all.
pub(super) const BUDGET_SECONDS: f64 = 55.0;
/// Enough for tight intervals. Time beyond these goes into longer rounds.
const USUAL_ROUNDS: f64 = 24.0;
const MOST_ROUNDS: f64 = 40.0;
const FEWEST_ROUNDS: f64 = 3.0;
const MOST_FRAMES: f64 = 200.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Plan {
    pub rounds: u32,
    pub frames: u32,
}

impl Plan {
    /// Fills in what the options leave open. A round takes `overhead` seconds, and `per_frame` for each of its frames.
    pub fn fitting(options: &BenchOptions, seconds: f64, per_frame: f64, overhead: f64) -> Self {
        let rounds = options.rounds.map_or(USUAL_ROUNDS, |rounds| rounds.get().into());
        let frames = options
            .frames
            .map_or(((seconds / rounds - overhead) / per_frame).clamp(1.0, MOST_FRAMES) as u32, NonZeroU32::get);
        let fitting = seconds / (overhead + f64::from(frames) * per_frame);
        Self {
            rounds: options.rounds.map_or(fitting.clamp(FEWEST_ROUNDS, MOST_ROUNDS) as u32, NonZeroU32::get),
            frames,
        }
    }

    /// Returns each contender's rounds. `take_turn` runs one contender in one round; a round that is stopped part-way is dropped.
    pub fn run(
        self,
        label: &str,
        contenders: usize,
        options: &BenchOptions,
        mut take_turn: impl FnMut(usize, u32) -> Result<Vec<Sample>>,
    ) -> Result<Vec<Vec<Vec<Sample>>>> {
        let progress = Progress::start(format!("timing {label}"), Some(u64::from(self.rounds) * contenders as u64));
        let (mut finished, mut order) = (vec![Vec::new(); contenders], Vec::from_iter(0..contenders));
        for number in 0..self.rounds {
            fastrand::shuffle(&mut order);
            let mut round = Vec::new();
            for &contender in &order {
                round.push((contender, take_turn(contender, number)?));
                if options.is_stopped() {
                    return Ok(finished);
                }
                progress.advance(1);
            }
            round.into_iter().for_each(|(contender, samples)| finished[contender].push(samples));
        }
        Ok(finished)
    }
}

impl BenchOptions {
    pub(super) fn is_stopped(&self) -> bool {
        self.stop.load(Ordering::Relaxed)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_plan_fills_its_time_on_fast_and_slow_devices_and_obeys_the_flags() {
        let plan = |options: &BenchOptions, per_frame| Plan::fitting(options, 48.0, per_frame, 0.0);
        let plans = [0.001, 0.1, 3.0, 100.0].map(|per_frame| plan(&BenchOptions::default(), per_frame));
        assert_eq!(plans.map(|plan| (plan.rounds, plan.frames)), [(40, 200), (24, 20), (16, 1), (3, 1)]);
        assert_eq!(
            plan(&BenchOptions { rounds: NonZeroU32::new(2), ..Default::default() }, 1.0),
            Plan { rounds: 2, frames: 24 }
        );
    }

    #[test]
    fn rounds_are_shuffled_and_a_stop_keeps_only_whole_ones() {
        let (options, mut turns) = (BenchOptions::default(), Vec::new());
        let rounds = Plan { rounds: 50, frames: 1 }.run("", 5, &options, |contender, _| {
            turns.push(contender);
            options.stop.store(turns.len() == 103, Ordering::Relaxed);
            Ok(vec![Sample { draws: contender as u32, ..Default::default() }])
        });
        for (contender, rounds) in rounds.unwrap().iter().enumerate() {
            assert!(rounds.len() == 20 && rounds.iter().all(|round| round[0].draws == contender as u32));
        }
        assert!(turns.chunks_exact(5).any(|order| order != &turns[..5]));
    }
}
