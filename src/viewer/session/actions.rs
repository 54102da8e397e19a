//! Carries out what the user asks for. A request that cannot be met is a notice, and changes nothing.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use glam::UVec2;
use winit::event_loop::ActiveEventLoop;
use winit::window::Fullscreen;

use super::Session;
use crate::edit::{Brush, Document};
use crate::gpu::{self, vk};
use crate::scene::is_scene_file;
use crate::viewer::action::{Action, Drag, Exit};
use crate::viewer::panel::Question;
use crate::viewer::screenshot;
use crate::viewer::workspace::Redraw;

impl Session<'_> {
    /// Fails only if the device is lost.
    pub(super) fn act(&mut self, event_loop: &ActiveEventLoop, action: Action) -> Result<()> {
        self.try_to(event_loop, action).or_else(|error| self.complain(error))
    }

    /// Shows an error and goes on, unless the device is lost.
    pub(super) fn complain(&mut self, error: anyhow::Error) -> Result<()> {
        if let Some(gpu::Error::Vulkan { result: vk::Result::ERROR_DEVICE_LOST, .. }) = error.downcast_ref() {
            return Err(error);
        }
        self.panel.complain(format!("{error:#}"));
        Ok(())
    }

    fn try_to(&mut self, event_loop: &ActiveEventLoop, action: Action) -> Result<()> {
        let work = &mut self.work;
        if !matches!(action, Action::Move(..) | Action::Steer | Action::Zoom(_) | Action::ScaleBrush(_)) {
            work.brushing.release(&mut work.document);
        }
        if matches!(action, Action::Tool(1..) | Action::Save(_) | Action::AskWhereToSave) {
            work.document.check_editable()?;
        }
        let is_unsaved = work.document.is_unsaved();
        let (scene, cursor) = (&mut work.document.scene, self.input.cursor);
        match action {
            Action::Press(Drag::Brush) => cursor.map_or(Ok(()), |cursor| work.begin_stroke(cursor))?,
            Action::Press(_) => work.pilot.grab(scene, cursor),
            Action::Move(Drag::Brush, _) => cursor.into_iter().for_each(|cursor| work.brushing.move_to(cursor)),
            Action::Move(drag, pixels) => work.pilot.drag(scene, drag, pixels),
            Action::Release => {}
            Action::Zoom(notches) => work.pilot.zoom(scene, cursor, notches),
            Action::Steer => work.pilot.step(scene, self.input.motion()),
            Action::Walk => work.pilot.toggle_walk(scene, cursor.filter(|&cursor| !self.gui.covers(cursor))),
            Action::Turntable => work.pilot.toggle_turntable(scene),
            Action::ResetCamera => work.pilot.reset(scene),
            Action::Tool(tool) => work.brushing.tool = tool,
            Action::ScaleBrush(factor) => {
                let shape = &mut work.brushing.shape;
                *shape = Brush { radius: shape.radius * factor, ..*shape }.fitting(&scene.terrain);
            }
            Action::Undo => _ = work.document.undo(),
            Action::Redo => _ = work.document.redo(),
            Action::Save(None) => self.save(None)?,
            Action::Save(Some(path)) => {
                let typed = path.display().to_string();
                self.save(Some(path)).inspect_err(|_| self.panel.ask(Question::SaveAs(typed)))?;
            }
            Action::AskWhereToSave => {
                self.panel.ask(Question::SaveAs(work.document.usual_file().display().to_string()))
            }
            Action::AskWhatToOpen => self.panel.ask(Question::Open(String::new())),
            Action::Escape if self.panel.close_error() => {}
            Action::Escape => self.try_to(event_loop, Action::Leave(Exit::Quit))?,
            Action::Recovery(choice) => self.answer_recovery(choice)?,
            Action::Leave(exit) if is_unsaved => {
                if let Exit::Open(file) = &exit {
                    // No question is worth asking for a file that cannot be opened.
                    Document::open(Some(file), &Default::default(), &mut Vec::new())?;
                }
                self.panel.ask(Question::Unsaved(exit, work.document.usual_file()));
            }
            Action::Leave(exit) => self.leave(event_loop, &exit)?,
            Action::LeaveNow(exit, saves) => {
                if saves {
                    self.save(None)?;
                }
                self.leave(event_loop, &exit)?;
            }
            Action::CopyCommand => self.copy_command(),
            Action::Path(Some(name)) => work.choose_path(self.paths, name)?,
            Action::Path(None) => self.next_path(),
            Action::Wireframe => {
                ensure!(self.device.features().fill_mode_non_solid, "this device cannot draw wireframes");
                let is_on = scene.view.drawing.wireframe;
                work.ask(|drawing| drawing.wireframe = Some(!is_on));
            }
            Action::Freeze => scene.view.frozen = scene.view.frozen.xor(Some(scene.view.camera)),
            Action::Panel => self.panel.is_shown ^= true,
            Action::Screenshot => {
                // Keys that came just before may not be in the picture yet.
                work.follow()?;
                work.draw(Redraw::Now)?;
                let path = screenshot::save(work.renderer.read_color()?)?;
                self.panel.tell(format!("saved {}", path.display()));
            }
            Action::Fullscreen => {
                self.window.set_fullscreen(self.window.fullscreen().xor(Some(Fullscreen::Borderless(None))))
            }
        }
        Ok(())
    }

    /// Scenes and flags give a window's size before it is scaled for HiDPI.
    fn with_logical_size<R>(&mut self, work: impl FnOnce(&mut Document) -> R) -> R {
        let document = &mut self.work.document;
        let size = document.scene.view.size;
        document.scene.view.size = (size.as_dvec2() / self.window.scale_factor()).round().as_uvec2().max(UVec2::ONE);
        let result = work(document);
        document.scene.view.size = size;
        result
    }

    fn save(&mut self, path: Option<PathBuf>) -> Result<()> {
        let path = path.unwrap_or_else(|| self.work.document.usual_file());
        let path = if is_scene_file(&path) { path } else { path.with_added_extension("toml") };
        self.with_logical_size(|document| document.save(&path))?;
        let watched = if self.watch.is_some() { ", which is now the scene that is watched" } else { "" };
        self.panel.tell(format!("saved {}{watched}", std::path::absolute(path)?.display()));
        Ok(())
    }

    fn copy_command(&mut self) {
        let line = self.with_logical_size(|document| document.command_line());
        let advice =
            if self.work.document.is_ahead_of_its_file() { "; save first for it to show this very ground" } else { "" };
        self.panel.tell(format!("copied this command{advice}:\n{line}"));
        self.gui.copy(line);
    }

    fn leave(&mut self, event_loop: &ActiveEventLoop, exit: &Exit) -> Result<()> {
        match exit {
            Exit::Quit => {
                self.work.is_given_up = true;
                event_loop.exit();
                Ok(())
            }
            Exit::Open(file) => self.open_file(file),
        }
    }

    fn open_file(&mut self, file: &Path) -> Result<()> {
        let mut notes = Vec::new();
        let other = self.work.open_another(file, self.paths, &mut notes)?;
        std::mem::replace(&mut self.work, other).is_given_up = true;
        self.panel
            .tell(notes.into_iter().fold(format!("opened {}", file.display()), |text, note| format!("{text}\n{note}")));
        self.find_recovery_copies();
        Ok(())
    }

    /// Passes over paths that this device or this terrain rules out, and says why.
    fn next_path(&mut self) {
        let now = self.paths.iter().position(|path| path.name == self.work.document.scene.path.name).unwrap_or(0);
        for path in self.paths[now + 1..].iter().chain(&self.paths[..now]) {
            match self.work.choose_path(self.paths, path.name) {
                Ok(()) => return,
                Err(error) => self.panel.tell(format!("{error:#}")),
            }
        }
    }
}
