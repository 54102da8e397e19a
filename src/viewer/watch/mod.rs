//! `--watch`: reads the scene and the shaders again when their files change. What fails to load replaces nothing.
//!
//! It looks a few times a second, and takes no events from the system: those name inodes and folders, and miss an
//! editor that saves by renaming, a link that is pointed elsewhere, and a network share.

#[cfg(feature = "watch-shaders")]
mod shaders;

use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow, ensure};

use super::workspace::Workspace;
use crate::render::paths::PathInfo;

const PERIOD: Duration = Duration::from_millis(150);

pub(super) struct Watch {
    pub next_look: Instant,
    /// How often the scene or the shaders have been replaced, or found as they were after a fault.
    pub reloads: u32,
    /// Why the picture is not that of the scene's files, and why not that of the shaders'.
    scene_fault: Option<String>,
    shader_fault: Option<String>,
    scene: Settling<(Option<String>, bool)>,
    #[cfg(feature = "watch-shaders")]
    shaders: Option<shaders::Shaders>,
}

impl Watch {
    pub fn new(shaders: Option<&Path>) -> Result<Self> {
        ensure!(
            shaders.is_none() || cfg!(feature = "watch-shaders"),
            "this program cannot compile shaders; build it with --features watch-shaders"
        );
        Ok(Self {
            next_look: Instant::now(),
            reloads: 0,
            scene_fault: None,
            shader_fault: None,
            scene: Settling::default(),
            #[cfg(feature = "watch-shaders")]
            shaders: shaders.map(shaders::Shaders::new).transpose()?,
        })
    }

    /// Returns what to tell the user, if anything has happened. It does nothing until it is time to look.
    pub fn look(&mut self, work: &mut Workspace, paths: &[PathInfo]) -> Result<Option<String>> {
        if Instant::now() < self.next_look {
            return Ok(None);
        }
        let news = if work.brushing.is_down() { Ok(None) } else { self.reload(work, paths) };
        self.reloads += u32::from(matches!(news, Ok(Some(_))));
        self.next_look = Instant::now() + PERIOD;
        news
    }

    /// What has been refused, and not mended since.
    pub fn faults(&self) -> impl Iterator<Item = &str> {
        self.scene_fault.iter().chain(&self.shader_fault).map(String::as_str)
    }

    fn reload(&mut self, work: &mut Workspace, paths: &[PathInfo]) -> Result<Option<String>> {
        #[cfg(feature = "watch-shaders")]
        if let Some(shaders) = &mut self.shaders
            && let Some(news) = shaders.reload(work, paths, self.shader_fault.is_some()).transpose()
        {
            return noting(&mut self.shader_fault, news.context("the shaders are not reloaded"));
        }

        let changed = work.document.changed_files();
        let is_held = changed.is_some() && work.document.is_unsaved();
        let news = match self.scene.take((changed, is_held)) {
            None => return Ok(None),
            Some((None, _)) => {
                let file = work.document.file().unwrap_or("the scene".as_ref()).display();
                return Ok(self
                    .scene_fault
                    .take()
                    .map(|_| format!("watching {file}, which is as it was read or saved")));
            }
            Some((Some(_), true)) => Err(anyhow!(
                "the scene's files have changed; undo your edits to read them, or save to go on from what you see"
            )),
            Some((Some(_), false)) => {
                let mut notes = vec!["reloaded the scene".to_owned()];
                work.reload(paths, &mut notes).map(|()| notes.join("\n")).context("the scene is not reloaded")
            }
        };
        noting(&mut self.scene_fault, news)
    }
}

fn noting(fault: &mut Option<String>, news: Result<String>) -> Result<Option<String>> {
    *fault = news.as_ref().err().map(|error| format!("{error:#}"));
    news.map(Some)
}

/// Holds back a state that is still changing, as a file is while it is written.
#[derive(Default)]
struct Settling<T> {
    last_seen: T,
    is_new: bool,
}

impl<T: PartialEq> Settling<T> {
    /// Gives a new state once, the second time that it is seen.
    fn take(&mut self, now: T) -> Option<&T> {
        let has_changed = now != self.last_seen;
        self.last_seen = now;
        (std::mem::replace(&mut self.is_new, has_changed) && !has_changed).then_some(&self.last_seen)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_state_counts_once_and_only_when_it_has_stopped_changing() {
        let mut settling = Settling::default();
        let taken = [0, 0, 1, 2, 2, 2, 3, 2, 2].map(|state| settling.take(state).copied());
        assert_eq!(taken, [None, None, None, None, Some(2), None, None, None, Some(2)]);
    }
}
