//! The threads that read tiles, so that the one that draws never does.

use std::collections::HashSet;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use anyhow::{Result, anyhow};
use crossbeam_channel::{Receiver, Select, Sender, bounded, unbounded};

use super::pyramid::{TILE_CELLS, TileId};
use super::shadows::Shadows;
use super::texels::{Plane, TexelSource};
use crate::terrain::disk::disk_tiles::NodeFile;
use crate::terrain::lod::quadtree::Node;
use crate::terrain::{Region, Stream, Void, Window};

/// Tiles that wait for the GPU, besides one in each thread. This bounds their memory.
const MOST_LOADED: usize = 8;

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
pub(crate) struct Loader {
    requests: Sender<Request>,
    /// The threads' end of `requests`, through which those that have yet to start are taken back.
    unstarted: Receiver<Request>,
    loaded: Receiver<(Request, Result<Tile>)>,
    /// The tiles that have been asked for and not yet taken.
    pending: HashSet<TileId>,
}

impl Loader {
    pub fn new(stream: &Arc<Stream>) -> Result<Self> {
        let ((requests, unstarted), (results, loaded)) = (unbounded::<Request>(), bounded(MOST_LOADED));
        for _ in 0..rayon::current_num_threads().clamp(2, 4) {
            let (stream, unstarted, results) = (stream.clone(), unstarted.clone(), results.clone());
            let serve = move |request: Request| {
                // A thread that died would be waited for without end.
                let result = catch_unwind(AssertUnwindSafe(|| load(&stream, &request)));
                results.send((request, result.unwrap_or_else(|_| Err(anyhow!("its loader panicked"))))).ok()
            };
            std::thread::Builder::new()
                .name("tile loader".into())
                .spawn(move || unstarted.iter().try_for_each(serve))?;
        }
        Ok(Self { requests, unstarted, loaded, pending: HashSet::new() })
    }

    /// Replaces all that has yet to start. The most urgent comes first.
    pub fn ask(&mut self, requests: Vec<Request>) {
        self.unstarted.try_iter().for_each(|request| _ = self.pending.remove(&request.tile));
        for request in requests.into_iter().filter(|request| self.pending.insert(request.tile)) {
            self.requests.send(request).expect("the loader itself holds a receiver");
        }
    }

    pub fn take(&mut self) -> Option<(Request, Result<Tile>)> {
        self.loaded.try_recv().ok().inspect(|(request, _)| _ = self.pending.remove(&request.tile))
    }

    /// Until there is something to take, or nothing to wait for.
    pub fn wait(&self) {
        if !self.pending.is_empty() {
            let mut select = Select::new();
            select.recv(&self.loaded);
            select.ready();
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
