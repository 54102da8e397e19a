//! An open window: its renderer, and what the user has changed.

use std::f64::consts::PI;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use glam::{DVec2, DVec3, UVec2};
use winit::dpi::LogicalSize;
use winit::event::WindowEvent;
use winit::event_loop::ActiveEventLoop;
use winit::window::{Fullscreen, Window};

use super::clock::Clock;
use super::input::{Action, Input};
use super::{WindowOptions, flight, screenshot};
use crate::gpu::{Device, Presented, vk};
use crate::output::note;
use crate::render::paths::PathInfo;
use crate::render::{FrameStats, PreparedPath, Presenter, Renderer, usual_quality};
use crate::scene::{Camera, PathChoice, Scene, View};
use crate::terrain::Heightmap;

/// Radians per second.
const TURNTABLE_SPEED: f64 = 0.3;
/// After a stall the camera moves on as if no more time than this had passed.
const LONGEST_STEP: Duration = Duration::from_millis(500);
/// X11 counts a window's pixels in 16 bits, and no GPU draws more than this.
const MAX_WINDOW_SIDE: u32 = 32767;

pub(super) struct Session<'a> {
    paths: &'a [PathInfo],
    options: &'a WindowOptions,
    terrain: Arc<Heightmap>,
    choice: PathChoice,
    view: View,
    home: Camera,
    is_turning: bool,
    is_occluded: bool,
    /// When the camera last moved by itself, while it does.
    last_step: Option<Instant>,
    /// Where it has been flying to since then.
    heading: DVec3,
    input: Input,
    clock: Clock,
    summary: Option<String>,
    path: PreparedPath,
    renderer: Renderer,
    presenter: Presenter,
    device: Arc<Device>,
    window: Arc<Window>,
}

impl<'a> Session<'a> {
    pub fn open(
        event_loop: &ActiveEventLoop,
        scene: &mut Scene,
        paths: &'a [PathInfo],
        options: &'a WindowOptions,
    ) -> Result<Self> {
        let UVec2 { x, y } = scene.view.size;
        ensure!(x.max(y) <= MAX_WINDOW_SIDE, "a window cannot be {x}x{y}; give a smaller --size");
        let attributes = Window::default_attributes()
            .with_title("Oreum")
            .with_inner_size(LogicalSize::new(x, y))
            .with_fullscreen(options.fullscreen.then_some(Fullscreen::Borderless(None)));
        let window = Arc::new(event_loop.create_window(attributes).context("cannot open a window")?);
        let (device, surface) = options.vulkan.open_for(window.clone())?;
        let presenter = Presenter::new(&device, surface, options.present_mode)?;
        if presenter.mode() != options.present_mode {
            note(format!("this display does not offer {:?}, so the present mode is FIFO", options.present_mode));
        }
        scene.suit(usual_quality(&device), device.limits().max_anisotropy);
        let mut renderer = Renderer::new(&device, scene)?;
        let path = renderer.prepare(paths, &scene.path)?;
        window.request_redraw();
        Ok(Self {
            paths,
            options,
            terrain: scene.terrain.clone(),
            choice: scene.path.clone(),
            view: scene.view,
            home: scene.view.camera,
            is_turning: false,
            is_occluded: false,
            last_step: None,
            heading: DVec3::ZERO,
            input: Input::default(),
            clock: Clock::default(),
            summary: None,
            path,
            renderer,
            presenter,
            device,
            window,
        })
    }

    pub fn handle(&mut self, event_loop: &ActiveEventLoop, event: &WindowEvent) -> Result<()> {
        match event {
            WindowEvent::RedrawRequested => return self.redraw(event_loop),
            WindowEvent::Occluded(is_occluded) => self.is_occluded = *is_occluded,
            WindowEvent::Resized(_) | WindowEvent::ScaleFactorChanged { .. } => {}
            _ => match self.input.interpret(event) {
                Some(action) => self.act(event_loop, action),
                None => return Ok(()),
            },
        }
        self.window.request_redraw();
        Ok(())
    }

    /// Fails if anything leaked, or if the validation layer spoke.
    pub fn close(mut self) -> Result<Option<String>> {
        let (device, summary) = (self.device.clone(), self.summary.take());
        drop(self);
        device.close()?;
        Ok(summary)
    }

    fn act(&mut self, event_loop: &ActiveEventLoop, action: Action) {
        let View { camera, size, drawing, .. } = &mut self.view;
        match action {
            Action::Orbit(pixels) => flight::orbit(camera, pixels * PI / f64::from(size.y)),
            Action::Pan(pixels) => flight::pan(camera, pixels, *size),
            Action::Zoom(notches) => flight::zoom(camera, notches, &self.terrain),
            Action::Fly => self.step_camera(),
            Action::Wireframe if self.device.features().fill_mode_non_solid => drawing.wireframe ^= true,
            Action::Wireframe => note("this device cannot draw wireframes"),
            Action::Turntable => self.is_turning ^= true,
            Action::NextPath => self.next_path(),
            Action::ResetCamera => *camera = self.home,
            Action::Screenshot => match self.screenshot() {
                Ok(path) => note(format!("saved {}", path.display())),
                Err(error) => note(format!("{error:#}")),
            },
            Action::Fullscreen => {
                self.window.set_fullscreen(self.window.fullscreen().xor(Some(Fullscreen::Borderless(None))));
            }
            Action::Quit => event_loop.exit(),
        }
        if matches!(action, Action::Orbit(_) | Action::Pan(_) | Action::Zoom(_)) {
            flight::keep_above_ground(&mut self.view.camera, &self.terrain);
        }
    }

    /// Draws first, because keys that came just before may not be in the picture yet.
    fn screenshot(&mut self) -> Result<PathBuf> {
        self.renderer.draw(&mut self.path, &self.view)?;
        screenshot::save(&self.renderer.read_color()?)
    }

    /// Passes over paths that this device or this terrain rules out, and says why.
    fn next_path(&mut self) {
        let others = self.paths.iter().cycle().skip_while(|path| path.name != self.choice.name).skip(1);
        for path in others.take(self.paths.len() - 1) {
            let choice = PathChoice { name: path.name.to_owned(), ..self.choice };
            match self.renderer.prepare(self.paths, &choice) {
                Ok(prepared) => return (self.path, self.choice) = (prepared, choice),
                Err(error) => note(format!("{error:#}")),
            }
        }
    }

    /// Moves the camera by the time since its last step, so that its speed does not depend on the frame rate.
    fn step_camera(&mut self) {
        let (now, heading) = (Instant::now(), self.input.heading());
        let seconds = self.last_step.map_or(0.0, |last| (now - last).min(LONGEST_STEP).as_secs_f64());
        flight::fly(&mut self.view.camera, std::mem::replace(&mut self.heading, heading), seconds);
        if self.is_turning {
            flight::orbit(&mut self.view.camera, DVec2::X * TURNTABLE_SPEED * seconds);
        }
        if seconds > 0.0 {
            flight::keep_above_ground(&mut self.view.camera, &self.terrain);
        }
        self.last_step = (self.is_turning || heading != DVec3::ZERO).then_some(now);
    }

    fn redraw(&mut self, event_loop: &ActiveEventLoop) -> Result<()> {
        let size = UVec2::from(<[u32; 2]>::from(self.window.inner_size()));
        let is_hidden = self.is_occluded || self.window.is_minimized() == Some(true);
        if size.min_element() == 0 || (is_hidden && self.options.frames.is_none()) {
            self.last_step = None;
            self.clock.pause();
            return Ok(());
        }
        self.step_camera();
        self.view.size = size;

        self.clock.begin_frame();
        let stats = self.renderer.draw(&mut self.path, &self.view)?;
        if self.presenter.mode() == vk::PresentModeKHR::FIFO {
            // On Wayland this holds back the next redraw until the compositor wants one.
            self.window.pre_present_notify();
        }
        match self.presenter.present(&self.renderer, size)? {
            Presented::Shown(_) => self.finish_frame(event_loop, &stats)?,
            Presented::OutOfDate => self.window.request_redraw(),
            Presented::Hidden => self.clock.pause(),
        }
        Ok(())
    }

    fn finish_frame(&mut self, event_loop: &ActiveEventLoop, stats: &FrameStats) -> Result<()> {
        let is_final = self.options.frames.is_some_and(|frames| self.clock.frames() + 1 == frames.get());
        let goes_on = !is_final && (self.last_step.is_some() || self.options.frames.is_some());
        // Only frames that follow one another overlap. Any other has a time only once it has finished.
        if !goes_on || self.clock.frames() == 0 {
            self.device.wait(stats.ticket)?;
        }
        if let Some(time) = self.clock.end_frame(!goes_on) {
            let name = self.options.name.as_ref().map(|name| format!("{name} - ")).unwrap_or_default();
            let (path, milliseconds) = (&self.choice.name, time.as_secs_f64() * 1e3);
            self.window
                .set_title(&format!("{name}Oreum - {path}, {} triangles, {milliseconds:.1} ms", stats.triangles));
        }
        if is_final {
            self.summary = Some(self.clock.summary());
            event_loop.exit();
        } else if goes_on {
            self.window.request_redraw();
        }
        Ok(())
    }
}
