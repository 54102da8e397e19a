//! The finest tiles that the CPU has lately needed, to pick and to stand on.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Weak};

use anyhow::Result;
use glam::UVec2;
use parking_lot::Mutex;

use super::pyramid::Pyramid;
use super::records::Damaged;
use crate::terrain::large::{Digest, Page, Pages};
use crate::terrain::{SpanTree, TileId};

/// Of about 520 KiB each.
const KEPT_PAGES: usize = 20;
/// Of about 11 KiB each: all that a ray across 65537² can cross.
const KEPT_SPANS: usize = 512;
/// Each has a thread.
const MOST_READS: usize = 6;

#[derive(Debug)]
pub(super) struct PageCache {
    pyramid: Arc<Pyramid>,
    pages: Recent<Page, KEPT_PAGES>,
    spans: Recent<SpanTree, KEPT_SPANS>,
    reading: Mutex<Vec<UVec2>>,
    waits: AtomicBool,
    has_missed: AtomicBool,
    is_damaged: AtomicBool,
    this: Weak<Self>,
}

/// Something for each of the last `N` tiles that were used, the latest last.
#[derive(Debug)]
struct Recent<T, const N: usize>(Mutex<Vec<(UVec2, Arc<T>)>>);

impl<T, const N: usize> Recent<T, N> {
    fn get(&self, tile: UVec2) -> Option<Arc<T>> {
        let mut all = self.0.lock();
        let index = all.iter().rposition(|&(at, _)| at == tile)?;
        all[index..].rotate_left(1);
        all.last().map(|(_, value)| value.clone())
    }

    fn keep(&self, tile: UVec2, value: T) -> Arc<T> {
        let (mut all, value) = (self.0.lock(), Arc::new(value));
        if all.len() == N {
            all.remove(0);
        }
        all.push((tile, value.clone()));
        value
    }
}

impl PageCache {
    pub fn new(pyramid: Arc<Pyramid>) -> Arc<Self> {
        let (pages, spans) = (Recent(Mutex::default()), Recent(Mutex::default()));
        let (reading, has_missed, is_damaged) = Default::default();
        Arc::new_cyclic(|this| Self {
            pyramid,
            pages,
            spans,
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
        let page = self.pyramid.read_page(TileId { level: 0, at });
        Some(self.pages.keep(at, page.inspect_err(|_| self.is_damaged.store(true, Relaxed)).ok()?))
    }

    fn spans_in(&self, page: &Page, tile: UVec2) -> Arc<SpanTree> {
        self.spans.get(tile).unwrap_or_else(|| self.spans.keep(tile, page.spans(tile, self.digest().size - 1)))
    }

    fn read_later(&self, at: UVec2) {
        self.has_missed.store(true, Relaxed);
        let mut reading = self.reading.lock();
        if let Some(this) = self.this.upgrade().filter(|_| reading.len() < MOST_READS && !reading.contains(&at)) {
            reading.push(at);
            std::thread::spawn(move || {
                if let Some(page) = this.read(at) {
                    this.spans_in(&page, at);
                }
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
        if let Some(page) = self.pages.get(tile) {
            return Some(page);
        }
        self.check().ok()?;
        if self.waits() {
            return self.read(tile);
        }
        self.read_later(tile);
        None
    }

    fn spans(&self, tile: UVec2) -> Option<Arc<SpanTree>> {
        self.spans.get(tile).or_else(|| Some(self.spans_in(&*self.page(tile)?, tile)))
    }
}
