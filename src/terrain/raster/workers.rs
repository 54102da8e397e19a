//! Work on all cores, with one job's memory on each.

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use anyhow::Result;
use glam::UVec2;
use rayon::ThreadPoolBuilder;

use crate::terrain::{Region, grid};

/// Whole tiles. Wider is fewer reads, but the allocator keeps what each core has once used.
pub const BLOCK: UVec2 = UVec2::new(1024, 256);

/// Does jobs 0 to `count` - 1, until one fails. Each core gets a `state` of its own.
pub fn in_parallel<S>(
    count: u32,
    state: impl Fn() -> Result<S> + Sync,
    job: impl Fn(&mut S, u32) -> Result<()> + Sync,
) -> Result<()> {
    let next = AtomicU32::new(0);
    let work = || {
        let mut state = state()?;
        let mut jobs = std::iter::repeat_with(|| next.fetch_add(1, Relaxed)).take_while(|&index| index < count);
        jobs.try_for_each(|index| job(&mut state, index)).inspect_err(|_| next.store(count, Relaxed))
    };
    if count <= 1 {
        return work();
    }
    // A pool of one keeps a job's own parallel loops on its core. In a shared pool, a job that waited for them would
    // take up other jobs meanwhile, with no limit to how many.
    let alone = || ThreadPoolBuilder::new().num_threads(1).build()?.install(work);
    std::thread::scope(|scope| {
        let workers: Vec<_> =
            (0..rayon::current_num_threads().min(count as usize)).map(|_| scope.spawn(alone)).collect();
        workers
            .into_iter()
            .try_for_each(|worker| worker.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
    })
}

/// Cuts a grid of `size` into blocks that do not overlap.
pub fn blocks(size: UVec2, block: UVec2) -> Vec<Region> {
    let firsts = grid::points((size + block - 1) / block).map(|at| at * block);
    firsts.map(|first| Region { first, last: (first + block).min(size) - 1 }).collect()
}

/// Does a job for each of the [`blocks`] of a grid of `size`.
pub fn in_blocks(size: UVec2, block: UVec2, job: impl Fn(Region) -> Result<()> + Sync) -> Result<()> {
    let blocks = blocks(size, block);
    in_parallel(blocks.len() as u32, || Ok(()), |(), index| job(blocks[index as usize]))
}
