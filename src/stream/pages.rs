//! The finest tiles that the CPU has lately needed, to pick and to stand on.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Weak};

use anyhow::Result;
use glam::UVec2;
use parking_lot::Mutex;

use super::pyramid::{Plane, Pyramid};
use super::records::Damaged;
use crate::terrain::TileId;
use crate::terrain::large::{Digest, Page, Pages};

/// Of about 0.8 MiB each.
const KEPT_PAGES: usize = 48;
/// Each has a thread.
const MOST_READS: usize = 6;

#[derive(Debug)]
pub(super) struct PageCache {
    pyramid: Arc<Pyramid>,
    /// The most recently used is last.
    pages: Mutex<Vec<(UVec2, Arc<Page>)>>,
    reading: Mutex<Vec<UVec2>>,
    waits: AtomicBool,
    has_missed: AtomicBool,
    is_damaged: AtomicBool,
    this: Weak<Self>,
}

impl PageCache {
    pub fn new(pyramid: Arc<Pyramid>) -> Arc<Self> {
        let (pages, reading, has_missed, is_damaged) = Default::default();
        Arc::new_cyclic(|this| Self {
            pyramid,
            pages,
            reading,
            waits: true.into(),
            has_missed,
            is_damaged,
            this: this.clone(),
        })
    }

    pub fn stop_waiting(&self) {
        self.waits.store(false, Relaxed);
    }

    pub fn waits(&self) -> bool {
        self.waits.load(Relaxed)
    }

    pub fn take_miss(&self) -> bool {
        self.has_missed.swap(false, Relaxed)
    }

    pub fn check(&self) -> Result<()> {
        if self.is_damaged.load(Relaxed) { Err(Damaged.into()) } else { Ok(()) }
    }

    fn read(&self, at: UVec2) -> Option<Arc<Page>> {
        let (pyramid, tile) = (&self.pyramid, TileId { level: 0, at });
        let read =
            || Page::new(self.digest(), at, pyramid.read(tile, Plane::Heights)?, pyramid.read(tile, Plane::Light)?);
        let page = Arc::new(read().inspect_err(|_| self.is_damaged.store(true, Relaxed)).ok()?);
        let mut pages = self.pages.lock();
        if pages.len() == KEPT_PAGES {
            pages.remove(0);
        }
        pages.push((at, page.clone()));
        Some(page)
    }

    fn read_later(&self, at: UVec2) {
        self.has_missed.store(true, Relaxed);
        let mut reading = self.reading.lock();
        if let Some(this) = self.this.upgrade().filter(|_| reading.len() < MOST_READS && !reading.contains(&at)) {
            reading.push(at);
            std::thread::spawn(move || {
                this.read(at);
                this.reading.lock().retain(|&other| other != at);
            });
        }
    }
}

impl Pages for PageCache {
    fn digest(&self) -> &Digest {
        &self.pyramid.head.digest
    }

    fn page(&self, tile: UVec2) -> Option<Arc<Page>> {
        let mut pages = self.pages.lock();
        if let Some(index) = pages.iter().rposition(|&(at, _)| at == tile) {
            pages[index..].rotate_left(1);
            return pages.last().map(|(_, page)| page.clone());
        }
        drop(pages);
        self.check().ok()?;
        if self.waits() {
            return self.read(tile);
        }
        self.read_later(tile);
        None
    }
}
