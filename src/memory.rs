//! Large allocations that fail with a message. When an ordinary `Vec` cannot get its memory, the process aborts.

use anyhow::{Context, Result};
use bytemuck::Zeroable;

/// Zeros. No page is touched until it is written.
pub fn allocate<T: Zeroable>(count: u64) -> Result<Vec<T>> {
    let zeros = usize::try_from(count).ok().and_then(|count| bytemuck::try_zeroed_vec(count).ok());
    let mebibytes = count.saturating_mul(size_of::<T>() as u64) >> 20;
    zeros.with_context(|| format!("it needs {mebibytes} MiB of memory, and there is not so much; make it smaller"))
}

/// Fails at once if the system would not grant so many bytes. Call it before work whose own allocations cannot fail
/// softly, such as a decoder's or a driver's.
pub fn check_available(bytes: u64) -> Result<()> {
    // Without `black_box`, the optimiser removes an allocation that is never used, and takes it to have succeeded.
    allocate::<u8>(bytes).map(|block| drop(std::hint::black_box(block)))
}
