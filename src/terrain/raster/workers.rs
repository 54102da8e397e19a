//! Work on all cores, with one job's memory on each.

use std::collections::BTreeMap;
use std::panic::resume_unwind;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use anyhow::Result;
use glam::UVec2;
use rayon::ThreadPoolBuilder;

use crate::terrain::{Region, grid};

/// Whole tiles. Wider is fewer reads, but the allocator keeps what each core has once used.
pub const BLOCK: UVec2 = UVec2::new(1024, 256);

/// Does jobs 0 to `count` - 1, until one fails, and gives their results in that order. Each core has its own `state`.
pub fn in_parallel<S, R: Send>(
    count: u32,
    state: impl Fn() -> Result<S> + Sync,
    job: impl Fn(&mut S, u32) -> Result<R> + Sync,
) -> Result<Vec<R>> {
    let next = AtomicU32::new(0);
    let work = || {
        let mut state = state()?;
        let jobs = std::iter::repeat_with(|| next.fetch_add(1, Relaxed)).take_while(|&index| index < count);
        let done: Result<Vec<(u32, R)>> = jobs.map(|index| Ok((index, job(&mut state, index)?))).collect();
        done.inspect_err(|_| next.store(count, Relaxed))
    };
    // A pool of one keeps a job's own parallel loops on its core. In a shared pool, a job that waited for them would
    // take up other jobs meanwhile, with no limit to how many.
    let alone = || ThreadPoolBuilder::new().num_threads(1).build()?.install(work);
    let on_all_cores = || {
        std::thread::scope(|scope| {
            let workers: Vec<_> =
                (0..rayon::current_num_threads().min(count as usize)).map(|_| scope.spawn(alone)).collect();
            workers.into_iter().map(|worker| worker.join().unwrap_or_else(|panic| resume_unwind(panic))).collect()
        })
    };
    let done: Result<Vec<_>> = if count <= 1 { work().map(|done| vec![done]) } else { on_all_cores() };
    Ok(BTreeMap::from_iter(done?.into_iter().flatten()).into_values().collect())
}

/// Cuts a grid of `size` into blocks that do not overlap.
pub fn blocks(size: UVec2, block: UVec2) -> Vec<Region> {
    let firsts = grid::points((size + block - 1) / block).map(|at| at * block);
    firsts.map(|first| Region { first, last: (first + block).min(size) - 1 }).collect()
}

/// Does a job for each of the [`blocks`] of a grid of `size`.
pub fn in_blocks<R: Send>(size: UVec2, block: UVec2, job: impl Fn(Region) -> Result<R> + Sync) -> Result<Vec<R>> {
    let blocks = blocks(size, block);
    in_parallel(blocks.len() as u32, || Ok(()), |(), index| job(blocks[index as usize]))
}
