//! An open window: its events, and the sequence of a redraw. What the user asks for is carried out in `actions`.

mod actions;
mod recovery;
// Only the tests steer a window.
#[cfg_attr(not(feature = "internals"), allow(dead_code))]
mod remote;

use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};
use glam::UVec2;
use winit::dpi::LogicalSize;
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, ControlFlow};
use winit::window::{Fullscreen, Window};

use super::WindowOptions;
use super::action::Drag;
use super::clock::Clock;
use super::gui::{Gui, Laid};
use super::input::Input;
use super::panel::Panel;
use super::watch::Watch;
use super::workspace::{Redraw, Workspace};
use crate::edit::{Document, RecoveryCopy};
use crate::gpu::{Device, Instance, Presented, vk};
use crate::output::note;
use crate::render::paths::PathInfo;
use crate::viewer::present::Presenter;
pub use remote::Remote;

/// X11 counts a window's pixels in 16 bits, and no GPU draws more than this.
const MAX_WINDOW_SIDE: u32 = 32767;
/// How soon to look again for ground that is being read, or for pipelines that are being compiled.
const POLL_TIME: Duration = Duration::from_millis(20);

pub(super) struct Session<'a> {
    /// First, so that it is dropped first: a recovery copy must not wait for a device that hangs.
    work: Workspace,
    paths: &'a [PathInfo],
    options: &'a WindowOptions,
    is_occluded: bool,
    /// The renderer has drawn a frame that has not reached the screen yet.
    has_new_frame: bool,
    watch: Option<Watch>,
    /// The recovery copies that are still to be offered, the newest last.
    offers: Vec<RecoveryCopy>,
    /// Why the recovery copy could not be written, as the user was last told.
    autosave_fault: Option<String>,
    /// When the panel wants to be drawn again.
    repaint_at: Option<Instant>,
    input: Input,
    panel: Panel,
    clock: Clock,
    /// The frames' mean milliseconds, and the title that shows them.
    title: (Option<f64>, String),
    summary: Option<String>,
    gui: Gui,
    presenter: Presenter,
    device: Arc<Device>,
    window: Arc<Window>,
}

impl<'a> Session<'a> {
    pub fn open(
        event_loop: &ActiveEventLoop,
        instance: &Arc<Instance>,
        document: Document,
        paths: &'a [PathInfo],
        options: &'a WindowOptions,
    ) -> Result<Self> {
        let UVec2 { x, y } = document.scene.view.size;
        ensure!(x.max(y) <= MAX_WINDOW_SIDE, "a window cannot be {x}x{y}; give a smaller --size");
        let watch = options.watch.then(|| Watch::new(options.shaders.as_deref())).transpose()?;
        let attributes = Window::default_attributes()
            .with_title("Oreum")
            .with_inner_size(LogicalSize::new(x, y))
            .with_fullscreen(options.fullscreen.then_some(Fullscreen::Borderless(None)));
        let window = Arc::new(event_loop.create_window(attributes).context("cannot open a window")?);
        let (device, surface) = options.vulkan.open_for(instance, window.clone())?;
        let parts = (options.pipeline_cache.iter().try_for_each(|folder| Ok(device.keep_pipelines_in(folder)?)))
            .and_then(|()| Presenter::new(&device, surface, options.present_mode))
            .and_then(|presenter| Ok((presenter, Workspace::new(&device, document, paths)?)));
        let (presenter, work) = match parts {
            Ok(parts) => parts,
            Err(error) => return device.close_after(Err(error)),
        };
        if presenter.swapchain.mode() != options.present_mode {
            note(format!("this display does not offer {:?}, so the present mode is FIFO", options.present_mode));
        }
        window.request_redraw();
        let mut session = Self {
            work,
            paths,
            options,
            is_occluded: false,
            has_new_frame: false,
            watch,
            offers: Vec::new(),
            autosave_fault: None,
            repaint_at: None,
            input: Input::default(),
            panel: Panel::new(options.panel),
            clock: Clock::default(),
            title: Default::default(),
            summary: None,
            gui: Gui::new(&window),
            presenter,
            device,
            window,
        };
        session.find_recovery_copies();
        Ok(session)
    }

    pub fn handle(&mut self, event_loop: &ActiveEventLoop, event: &WindowEvent) -> Result<()> {
        match event {
            WindowEvent::RedrawRequested => return self.redraw(event_loop),
            WindowEvent::Destroyed => bail!("the window was destroyed"),
            WindowEvent::Occluded(is_occluded) => self.is_occluded = *is_occluded,
            WindowEvent::AxisMotion { .. } | WindowEvent::Moved(_) => return Ok(()),
            _ => {}
        }
        let is_claimed = self.gui.take(&self.window, event, self.input.cursor, self.panel.is_asking());
        if let Some(action) = self.input.interpret(event, is_claimed, self.work.brushing.brush().is_some()) {
            let was_asking = self.panel.is_asking();
            self.act(event_loop, action)?;
            if self.panel.is_asking() && !was_asking {
                self.gui.clear_typing();
                // egui takes a frame to measure a dialog, and drops what is typed meanwhile. So have that frame now.
                self.lay_out(event_loop)?;
                self.lay_out(event_loop)?;
            }
        }
        self.window.request_redraw();
        Ok(())
    }

    pub fn remote<'s>(&'s mut self, event_loop: &'s ActiveEventLoop) -> Remote<'s, 'a> {
        Remote { session: self, event_loop }
    }

    /// With no event left: does what its time has come for, and sleeps until the next such thing.
    pub fn rest(&mut self, event_loop: &ActiveEventLoop) -> Result<()> {
        let news = self.watch.as_mut().and_then(|watch| watch.look(&mut self.work, self.paths).transpose());
        if news.is_some() || self.repaint_at.take_if(|then| *then <= Instant::now()).is_some() {
            self.window.request_redraw();
        }
        match news {
            Some(Ok(news)) => {
                if self.options.shaders.is_some() {
                    self.presenter.renew_pipelines(&self.device).or_else(|error| self.complain(error))?;
                }
                self.panel.tell(news);
                for fault in self.watch.iter().flat_map(Watch::faults) {
                    self.panel.complain(fault.to_owned());
                }
            }
            Some(Err(error)) => self.complain(error)?,
            None => {}
        }
        self.keep_recovery_copy();
        let next_look = self.watch.as_ref().map(|watch| watch.next_look);
        let then = [self.repaint_at, next_look, self.work.autosave.next_poll()].into_iter().flatten().min();
        event_loop.set_control_flow(then.map_or(ControlFlow::Wait, ControlFlow::WaitUntil));
        Ok(())
    }

    /// Passes on why it ends, and fails too if anything leaked or the validation layer spoke.
    pub fn close(mut self, ending: Result<()>) -> Result<Option<String>> {
        let (device, summary) = (self.device.clone(), self.summary.take());
        drop(self);
        device.close_after(ending.map(|()| summary))
    }

    /// The terrain is drawn again only if it has changed. The panel and the brush's ring go over its last picture.
    fn redraw(&mut self, event_loop: &ActiveEventLoop) -> Result<()> {
        let size = UVec2::from(<[u32; 2]>::from(self.window.inner_size()));
        let is_hidden = self.is_occluded || self.window.is_minimized() == Some(true);
        if size.min_element() == 0 || (is_hidden && self.options.frames.is_none()) {
            self.work.pilot.pause();
            self.clock.pause();
            return Ok(());
        }
        self.clock.begin_frame();
        self.work.resize(size);
        self.work.pilot.step(&mut self.work.document.scene, self.input.motion());
        self.work.follow()?;
        // The caption "compiling shaders" is laid out before the frame is drawn, so it needs one more redraw to go.
        let was_compiling = self.work.is_compiling();
        let laid = self.lay_out(event_loop)?;
        self.work.resize(size);
        self.has_new_frame |=
            self.work.draw(if self.options.frames.is_some() { Redraw::Always } else { Redraw::IfChanged })?;

        if self.presenter.swapchain.mode() == vk::PresentModeKHR::FIFO {
            // On Wayland this holds back the next redraw until the compositor wants one.
            self.window.pre_present_notify();
        }
        match (self.presenter.present(&self.work.renderer, size, (&laid.shapes, laid.scale))?, self.has_new_frame) {
            (Presented::Shown(_), true) => self.finish_frame(event_loop)?,
            (Presented::OutOfDate, _) => self.window.request_redraw(),
            _ => self.clock.pause(),
        }
        self.update_title();
        if let Some(error) = self.work.take_failure() {
            self.panel.complain(format!("{error:#}"));
            self.window.request_redraw();
        }
        // Compiling would disturb frames that are timed.
        if self.options.frames.is_none() {
            self.work.compile_ahead()?;
        }
        let is_waiting = self.work.take_miss() || was_compiling || self.work.is_compiling();
        let repaint_after = laid.repaint_after.min(if is_waiting { POLL_TIME } else { Duration::MAX });
        if self.is_in_motion() || repaint_after.is_zero() {
            self.window.request_redraw();
        } else {
            self.work.take_time()?;
            self.repaint_at = Instant::now().checked_add(repaint_after);
        }
        Ok(())
    }

    fn lay_out(&mut self, event_loop: &ActiveEventLoop) -> Result<Laid> {
        let is_free = |cursor: &_| match self.input.drag {
            Some((_, drag)) => drag == Drag::Brush,
            None => !self.gui.covers(*cursor) && !self.panel.is_asking(),
        };
        let cursor = self.input.cursor.filter(is_free);
        let is_still = !self.work.pilot.is_moving() && self.panel.is_shown;
        let pick = cursor.filter(|_| is_still).map(|cursor| self.work.pick(cursor)).transpose()?.flatten();
        let mut actions = Vec::new();
        let laid = self.gui.lay_out(&self.window, &mut self.presenter.overlay, |ui| {
            self.panel.show(ui, &mut self.work, self.paths, (cursor, pick.as_ref()), &mut actions);
        })?;
        for action in actions {
            self.act(event_loop, action)?;
            self.window.request_redraw();
        }
        Ok(laid)
    }

    fn is_in_motion(&self) -> bool {
        self.work.pilot.is_moving() || self.work.brushing.is_down() || self.work.is_loading()
    }

    fn finish_frame(&mut self, event_loop: &ActiveEventLoop) -> Result<()> {
        self.has_new_frame = false;
        let is_final = self.options.frames.is_some_and(|frames| self.clock.frames() + 1 == frames.get());
        let goes_on = !is_final && (self.is_in_motion() || self.options.frames.is_some());
        // Only frames that follow one another overlap. Any other has a time only once it has finished.
        if !goes_on || self.clock.frames() == 0 {
            self.work.take_time()?;
        }
        self.title.0 = self.clock.end_frame(!goes_on).map(|time| time.as_secs_f64() * 1e3).or(self.title.0);
        if is_final {
            self.summary = Some(self.clock.summary());
            event_loop.exit();
        } else if goes_on || self.panel.is_shown {
            // The panel has yet to show this frame's figures.
            self.window.request_redraw();
        }
        Ok(())
    }

    fn update_title(&mut self) {
        let (Some(milliseconds), Some(frame), document) = (self.title.0, self.work.last_frame, &self.work.document)
        else {
            return;
        };
        let name = document.file().and_then(|file| file.file_name()).map(|name| format!("{} - ", name.display()));
        let (mark, name) = (if document.is_unsaved() { "* " } else { "" }, name.unwrap_or_default());
        let title = format!(
            "{mark}{name}Oreum - {}, {} triangles, {milliseconds:.1} ms",
            document.scene.path.name, frame.triangles
        );
        if title != self.title.1 {
            self.window.set_title(&title);
            self.title.1 = title;
        }
    }
}
