//! Keeps a recovery copy of a document's unsaved work up to date, on another thread.

use std::path::PathBuf;
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use anyhow::{Result, anyhow};

use super::Document;
use super::recovery::RecoveryCopy;
use super::scene_copier::SceneCopier;

/// How long after an edit the window starts to write it. The writing fits well into the rest of a minute.
pub const AUTOSAVE_DELAY: Duration = Duration::from_secs(15);
/// How soon to look again whether the other thread has finished.
const WORKER_POLL: Duration = Duration::from_millis(100);
/// Copying takes this long in each call or, where frames are slow, a fraction of the time since the call before.
const LEAST_SLICE: Duration = Duration::from_millis(2);
const SLICES_IN_A_FRAME: u32 = 8;

/// What the other thread hands back: the copy that is on disk, and how its work went.
type Outcome = (Option<RecoveryCopy>, Result<()>);

/// Call [`Self::poll`] between frames, and [`Self::finish`] or [`Self::discard`] at the end.
pub struct Autosave {
    delay: Duration,
    /// When to start on edits that no copy has.
    due: Option<Instant>,
    last_poll: Instant,
    /// The layers' tiling at the last poll. The panel changes it without a stroke, so it is compared to notice the edit.
    tiling: Vec<f64>,
    copier: Option<SceneCopier>,
    /// While this runs, it has the copy.
    worker: Option<JoinHandle<Outcome>>,
    copy: Option<RecoveryCopy>,
}

impl Autosave {
    /// It starts to write an edit `delay` after it is made. `copy` is the one that the document was recovered from.
    pub fn new(delay: Duration, copy: Option<RecoveryCopy>) -> Self {
        let (due, tiling, copier, worker) = Default::default();
        Self { delay, due, last_poll: Instant::now(), tiling, copier, worker, copy }
    }

    /// Does a few milliseconds' work at most, and deletes the copy once nothing is unsaved. After an error it goes on,
    /// and tries again later.
    pub fn poll(&mut self, document: &mut Document) -> Result<()> {
        let outcome = self.step(document);
        self.last_poll = Instant::now();
        if outcome.is_err() {
            (self.copier, self.due) = (None, Some(self.last_poll + self.delay));
        }
        outcome
    }

    /// When it next has work to do. With `None`, the copy is up to date until the document is edited again.
    pub fn next_poll(&self) -> Option<Instant> {
        match (&self.worker, &self.copier) {
            (Some(_), _) => Some(self.last_poll + WORKER_POLL),
            (None, Some(_)) => Some(self.last_poll),
            (None, None) => self.due,
        }
    }

    /// Brings the copy up to date at once and leaves it on disk, if there is unsaved work. Returns its path.
    pub fn finish(&mut self, document: &mut Document) -> Result<Option<PathBuf>> {
        document.end_stroke();
        if !document.is_unsaved() {
            return self.discard().map(|()| None);
        }
        // If that write failed, this one takes its place.
        let _ = self.wait();
        let outcome = document.recoverable().write(&document.scene, &mut self.copy);
        match (outcome, self.copy.take().map(|copy| copy.path().to_owned())) {
            (Err(error), Some(path)) => Err(anyhow!("{error:#}; an earlier copy is in {}", path.display())),
            (outcome, path) => outcome.map(|()| path),
        }
    }

    /// Deletes the copy, for work that the user has given up.
    pub fn discard(&mut self) -> Result<()> {
        let _ = self.wait();
        self.copy.take().map_or(Ok(()), RecoveryCopy::delete)
    }

    fn step(&mut self, document: &mut Document) -> Result<()> {
        let now = Instant::now();
        let edited = document.take_edited();
        let old_tiling = std::mem::replace(&mut self.tiling, document.scene.ground.tiling());
        match (&mut self.copier, edited) {
            (Some(copier), Some(region)) => copier.note_edit(region),
            (None, _) if edited.is_some() || self.tiling != old_tiling => _ = self.due.get_or_insert(now + self.delay),
            _ => {}
        }
        if self.worker.as_ref().is_some_and(|worker| !worker.is_finished()) {
            return Ok(());
        }
        self.wait()?;

        if !document.is_unsaved() {
            (self.copier, self.due) = (None, None);
            return self.copy.take().map_or(Ok(()), |copy| self.spawn(move || (None, copy.delete())));
        } else if self.due.take_if(|due| *due <= now).is_some() {
            (self.copier, self.last_poll) = (Some(SceneCopier::new(&document.scene)?), now);
        }
        let Some(mut copier) = self.copier.take() else { return Ok(()) };
        let slice = ((now - self.last_poll) / SLICES_IN_A_FRAME).max(LEAST_SLICE);
        if !copier.advance(&document.scene, now + slice)? {
            self.copier = Some(copier);
            return Ok(());
        }
        let (scene, recoverable, mut copy) =
            (copier.finish(&document.scene)?, document.recoverable(), self.copy.take());
        self.spawn(move || {
            let outcome = recoverable.write(&scene, &mut copy);
            (copy, outcome)
        })
    }

    fn spawn(&mut self, work: impl FnOnce() -> Outcome + Send + 'static) -> Result<()> {
        self.worker = Some(std::thread::Builder::new().name("autosave".into()).spawn(work)?);
        Ok(())
    }

    /// Takes the copy back from the other thread.
    fn wait(&mut self) -> Result<()> {
        let Some(worker) = self.worker.take() else { return Ok(()) };
        let (copy, outcome) = worker.join().map_err(|_| anyhow!("the thread that writes it has failed"))?;
        self.copy = copy;
        outcome
    }
}
