//! The threads that read tiles, so that the one that draws never does.

use std::collections::VecDeque;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use anyhow::{Result, anyhow};
use parking_lot::{Condvar, Mutex, MutexGuard};

use super::tile::{Request, Tile, TileSource};
use crate::terrain::TileId;

/// Tiles that are being read, or that wait for the GPU. This bounds their memory.
const MOST_IN_HAND: usize = 12;

/// Dropping it lets its threads end, and does not wait for them.
pub(super) struct Loader(Arc<Shared>);

#[derive(Default)]
struct Shared {
    queues: Mutex<Queues>,
    changed: Condvar,
}

#[derive(Default)]
struct Queues {
    /// The most urgent first.
    waiting: VecDeque<Request>,
    in_hand: Vec<TileId>,
    loaded: VecDeque<(Request, Result<Tile>)>,
    is_closed: bool,
}

impl Loader {
    pub fn new(source: &Arc<dyn TileSource>) -> Result<Self> {
        let loader = Self(Arc::default());
        for _ in 0..rayon::current_num_threads().clamp(2, 4) {
            let (shared, source) = (loader.0.clone(), source.clone());
            std::thread::Builder::new().name("tile loader".into()).spawn(move || shared.serve(&*source))?;
        }
        Ok(loader)
    }

    /// Replaces all that has yet to start. The most urgent comes first.
    pub fn ask(&self, requests: impl Iterator<Item = Request>) {
        let Queues { waiting, in_hand, .. } = &mut *self.0.queues.lock();
        waiting.clear();
        waiting.extend(requests.filter(|request| !in_hand.contains(&request.tile)));
        self.0.changed.notify_all();
    }

    pub fn take(&self) -> Option<(Request, Result<Tile>)> {
        let mut queues = self.0.queues.lock();
        let (request, result) = queues.loaded.pop_front()?;
        queues.in_hand.retain(|&tile| tile != request.tile);
        self.0.changed.notify_all();
        Some((request, result))
    }

    /// Until there is something to take, or nothing to wait for.
    pub fn wait(&self) {
        let is_due = |queues: &mut Queues| queues.loaded.is_empty() && queues.waiting.len() + queues.in_hand.len() > 0;
        self.0.changed.wait_while(&mut self.0.queues.lock(), is_due);
    }
}

impl Drop for Loader {
    fn drop(&mut self) {
        self.0.queues.lock().is_closed = true;
        self.0.changed.notify_all();
    }
}

impl Shared {
    fn serve(&self, source: &dyn TileSource) {
        let mut queues = self.queues.lock();
        while !queues.is_closed {
            let has_room = queues.in_hand.len() < MOST_IN_HAND;
            let Some(request) = queues.waiting.pop_front_if(|_| has_room) else {
                self.changed.wait(&mut queues);
                continue;
            };
            queues.in_hand.push(request.tile);
            // A thread that died would be waited for without end.
            let result = MutexGuard::unlocked(&mut queues, || catch_unwind(AssertUnwindSafe(|| source.load(&request))));
            queues.loaded.push_back((request, result.unwrap_or_else(|_| Err(anyhow!("its loader panicked")))));
            self.changed.notify_all();
        }
    }
}
