//! The window, as a program steers it.

use anyhow::Result;
use glam::UVec2;
use winit::dpi::PhysicalSize;
use winit::event_loop::ActiveEventLoop;

use super::{Session, Watch};
use crate::edit::Document;
use crate::gpu::Device;
use crate::scene::DrawingOptions;

/// What [`run`](crate::viewer::run) hands to its caller before each frame, to do what a user could.
pub struct Remote<'s, 'a> {
    pub(super) session: &'s mut Session<'a>,
    pub(super) event_loop: &'s ActiveEventLoop,
}

impl Remote<'_, '_> {
    /// The frames that have been shown.
    pub fn frames(&self) -> u32 {
        self.session.clock.frames()
    }

    /// How often [watching](crate::viewer::WindowOptions::watch) has replaced the scene or the shaders, or found a fault undone.
    pub fn reloads(&self) -> u32 {
        self.session.watch.as_ref().map_or(0, |watch| watch.reloads)
    }

    /// Why watching has refused the scene or the shaders, until they are mended.
    pub fn faults(&self) -> impl Iterator<Item = &str> {
        self.session.watch.iter().flat_map(Watch::faults)
    }

    /// The device that draws.
    pub fn device(&self) -> &Device {
        &self.session.device
    }

    /// What is open. The next frame shows its strokes and its view.
    pub fn document(&mut self) -> &mut Document {
        &mut self.session.work.document
    }

    /// Asks the window system for another size, in pixels.
    pub fn resize(&mut self, size: UVec2) {
        let _ = self.session.window.request_inner_size(PhysicalSize::new(size.x, size.y));
    }

    /// Closes the window after this frame. Unsaved strokes go to a recovery copy.
    pub fn close(&mut self) {
        self.event_loop.exit();
    }

    /// Goes over to another draw path.
    pub fn choose_path(&mut self, name: &str) -> Result<()> {
        self.session.work.choose_path(self.session.paths, name)
    }

    /// Changes the quality, the shading or anything else of the drawing but its path.
    pub fn ask(&mut self, change: impl FnOnce(&mut DrawingOptions)) {
        self.session.work.ask(change);
    }
}
