//! A window that draws frame after frame, until it is closed or Esc is pressed.

use std::num::NonZeroU32;
use std::sync::Arc;
use std::time::Instant;

use anyhow::{Result, anyhow};
use oreum::glam::UVec2;
use oreum::gpu::{Device, Image, OpenOptions, Presented, Staging, Swapchain, vk};
use winit::application::ApplicationHandler;
use winit::dpi::LogicalSize;
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, EventLoop};
use winit::keyboard::NamedKey;
use winit::window::{Window, WindowId};

use super::{Draw, SIZE, depth_buffer, record};

pub fn show<D: Draw>(
    vulkan: &OpenOptions,
    frames: Option<NonZeroU32>,
    set_up: impl FnOnce(&mut Staging, vk::Format) -> Result<D>,
) -> Result<()> {
    let event_loop =
        EventLoop::new().map_err(|_| anyhow!("there is no display; give -o OUT.png to write a picture"))?;
    let mut app = App { vulkan, frames, set_up: Some(set_up), screen: None, outcome: Ok(()) };
    event_loop.run_app(&mut app)?;
    app.outcome
}

struct Screen<D> {
    draw: D,
    depth: Image,
    swapchain: Swapchain,
    staging: Staging,
    window: Arc<Window>,
    start: Instant,
    frames: u32,
}

impl<D: Draw> Screen<D> {
    fn open(
        event_loop: &ActiveEventLoop,
        vulkan: &OpenOptions,
        set_up: impl FnOnce(&mut Staging, vk::Format) -> Result<D>,
    ) -> Result<Self> {
        let attributes = Window::default_attributes().with_inner_size(LogicalSize::new(SIZE.x, SIZE.y));
        let window = Arc::new(event_loop.create_window(attributes.with_title(env!("CARGO_CRATE_NAME")))?);
        let (device, surface) = vulkan.open_for(&vulkan.instance_for(&window)?, window.clone())?;
        let (swapchain, mut staging) =
            (Swapchain::new(&device, surface, vk::PresentModeKHR::FIFO)?, Staging::new(&device)?);
        let (draw, depth) = (set_up(&mut staging, swapchain.format())?, depth_buffer(&mut staging, SIZE)?);
        Ok(Self { draw, depth, swapchain, staging, window, start: Instant::now(), frames: 0 })
    }

    fn redraw(&mut self) -> Result<()> {
        let size = UVec2::from(<[u32; 2]>::from(self.window.inner_size()));
        let presented = self.swapchain.present(size, |recorder, color| {
            if self.depth.size() != color.size() {
                // The old one is only queued for deletion, since the frame before may be using it.
                self.depth = depth_buffer(&mut self.staging, color.size())?;
            }
            self.staging.flush()?;
            record(recorder, color, &self.depth, self.start.elapsed().as_secs_f32(), &mut self.draw)
        })?;
        let trace = self.staging.device().take_trace();
        if self.frames == 0 {
            print!("{}", trace.folded());
        }
        self.frames += u32::from(matches!(presented, Presented::Shown(_)));
        if presented != Presented::Hidden {
            self.window.request_redraw();
        }
        Ok(())
    }
}

struct App<'a, S, D> {
    vulkan: &'a OpenOptions,
    frames: Option<NonZeroU32>,
    set_up: Option<S>,
    screen: Option<Screen<D>>,
    outcome: Result<()>,
}

impl<S: FnOnce(&mut Staging, vk::Format) -> Result<D>, D: Draw> ApplicationHandler for App<'_, S, D> {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        let Some(set_up) = self.set_up.take() else { return };
        self.outcome = Screen::open(event_loop, self.vulkan, set_up).map(|screen| self.screen = Some(screen));
        if self.outcome.is_err() {
            event_loop.exit();
        }
    }

    fn window_event(&mut self, event_loop: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        let Some(screen) = self.screen.as_mut().filter(|_| !event_loop.exiting()) else { return };
        let is_over = match event {
            WindowEvent::RedrawRequested => {
                self.outcome = screen.redraw();
                self.outcome.is_err() || self.frames.is_some_and(|last| screen.frames == last.get())
            }
            WindowEvent::KeyboardInput { event, .. } => event.logical_key == NamedKey::Escape,
            event => event == WindowEvent::CloseRequested,
        };
        if is_over {
            event_loop.exit();
        }
    }

    /// The surface must go while the display is still open.
    fn exiting(&mut self, _: &ActiveEventLoop) {
        let device: Option<Arc<Device>> = self.screen.take().map(|screen| screen.staging.device().clone());
        if let (Some(device), Ok(())) = (device, &self.outcome) {
            self.outcome = device.close().map_err(Into::into);
        }
    }
}
