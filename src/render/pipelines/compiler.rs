//! The threads that compile pipelines. A driver can take a second over one, so no frame's own thread does.

use std::sync::{Arc, LazyLock};

use anyhow::{Context, Result, anyhow};
use crossbeam_channel::Receiver;
use parking_lot::RwLock;
use rayon::{ThreadPool, ThreadPoolBuildError, ThreadPoolBuilder};

use super::recipe::Recipe;
use crate::gpu::{Device, Pipeline};

/// A frame has about this many pipelines that are slow to compile.
const MAX_THREADS: usize = 4;

/// Apart from rayon's global pool, where a frame's own parallel work would have to queue behind the compiles.
fn threads() -> Result<&'static ThreadPool> {
    static POOL: LazyLock<Result<ThreadPool, ThreadPoolBuildError>> = LazyLock::new(|| {
        let threads = rayon::current_num_threads().min(MAX_THREADS);
        ThreadPoolBuilder::new().num_threads(threads).thread_name(|_| "pipeline compiler".into()).build()
    });
    POOL.as_ref().map_err(|error| anyhow!("no thread can be started: {error}"))
}

/// Lends a device to those threads. A renderer and its paths share one, so that dropping a path never waits.
pub(super) struct Compiler {
    /// Each compile holds a read lock while it runs.
    device: Arc<RwLock<Option<Arc<Device>>>>,
}

/// A pipeline on its way. If this is dropped before its turn comes, it is not compiled.
pub(super) struct Job {
    result: Receiver<Result<Pipeline>>,
    _is_wanted: Arc<()>,
}

impl Compiler {
    pub fn new(device: &Arc<Device>) -> Self {
        Self { device: Arc::new(RwLock::new(Some(device.clone()))) }
    }

    pub fn start(&self, recipe: Recipe) -> Result<Job> {
        let ((sender, result), is_wanted) = (crossbeam_channel::bounded(1), Arc::new(()));
        let (lent, job) = (self.device.clone(), Arc::downgrade(&is_wanted));
        threads()?.spawn_fifo(move || {
            if let Some(device) = lent.read().as_ref().filter(|_| job.strong_count() > 0) {
                let _ = sender.send(recipe.compile(device));
                // Under the lock, because a pipeline that nobody receives goes with the channel, and holds the device.
                drop(sender);
            }
        });
        Ok(Job { result, _is_wanted: is_wanted })
    }
}

/// Waits for the compiles that are running, and takes the device back, so that it can close.
impl Drop for Compiler {
    fn drop(&mut self) {
        *self.device.write() = None;
    }
}

impl Job {
    pub fn has_ended(&self) -> bool {
        !self.result.is_empty()
    }

    pub fn wait(self) -> Result<Pipeline> {
        self.result.recv().context("the compiler's thread has ended")?
    }
}

/// Keeps every compiler thread busy until the result is dropped, as a very slow driver would.
#[cfg(feature = "internals")]
pub fn stall_compilers() -> Result<impl Sized> {
    let ((release, released), (start, started)) = (crossbeam_channel::bounded::<()>(0), crossbeam_channel::unbounded());
    threads()?.spawn_broadcast(move |_| {
        let _ = (start.send(()), released.recv());
    });
    started.iter().take(threads()?.current_num_threads()).count();
    Ok(release)
}
