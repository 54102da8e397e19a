//! The threads that read tiles, so that the one that draws never does.

use std::collections::VecDeque;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use anyhow::{Result, anyhow};
use parking_lot::{Condvar, Mutex, MutexGuard};

use super::pyramid::{TILE_CELLS, TileId};
use super::shadows::Shadows;
use super::texels::{Plane, TexelSource};
use crate::terrain::disk::disk_tiles::NodeFile;
use crate::terrain::lod::quadtree::Node;
use crate::terrain::{Region, Stream, Void, Window};

/// Tiles that are being read, or that wait for the GPU. This bounds their memory.
const MOST_IN_HAND: usize = 12;

/// A tile that is wanted.
pub struct Request {
    pub tile: TileId,
    /// One that is in the pool already needs only its new shadows.
    pub planes: &'static [Plane],
    /// One for each quadtree.
    pub nodes: Arc<[Arc<NodeFile>]>,
    pub shadows: Option<Arc<Shadows>>,
    /// The kinds of void that are not drawn.
    pub cut: &'static [Void],
}

/// The answer to a [`Request`], in its order.
pub struct Tile {
    pub planes: Vec<Window<u32>>,
    pub nodes: Vec<Window<Node>>,
}

/// Dropping it lets its threads end, and does not wait for them.
pub(crate) struct Loader(Arc<Shared>);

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
    pub fn new(stream: &Arc<Stream>) -> Result<Self> {
        let loader = Self(Arc::default());
        for _ in 0..rayon::current_num_threads().clamp(2, 4) {
            let (shared, stream) = (loader.0.clone(), stream.clone());
            std::thread::Builder::new().name("tile loader".into()).spawn(move || shared.serve(&stream))?;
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
    fn serve(&self, stream: &Stream) {
        let mut queues = self.queues.lock();
        while !queues.is_closed {
            let has_room = queues.in_hand.len() < MOST_IN_HAND;
            let Some(request) = queues.waiting.pop_front_if(|_| has_room) else {
                self.changed.wait(&mut queues);
                continue;
            };
            queues.in_hand.push(request.tile);
            // A thread that died would be waited for without end.
            let result =
                MutexGuard::unlocked(&mut queues, || catch_unwind(AssertUnwindSafe(|| load(stream, &request))));
            queues.loaded.push_back((request, result.unwrap_or_else(|_| Err(anyhow!("its loader panicked")))));
            self.changed.notify_all();
        }
    }
}

fn load(stream: &Stream, request @ &Request { tile, cut, .. }: &Request) -> Result<Tile> {
    stream.before_load.get().map_or(Ok(()), |hook| hook(tile))?;
    let source = TexelSource { source: &*stream.tiles, shadows: request.shadows.as_deref(), cut };
    let level = stream.tiles.layout.pyramid.levels()[tile.level as usize];
    let points = Region::of_square(tile.at, TILE_CELLS, glam::UVec2::MAX);
    Ok(Tile {
        planes: request.planes.iter().map(|&plane| source.texels(plane, level, points)).collect::<Result<_>>()?,
        nodes: request.nodes.iter().map(|file| stream.tiles.read_nodes(file, tile)).collect::<Result<_>>()?,
    })
}
