//! The window. It draws only when something has changed, so a still view costs nothing.

mod action;
mod brushing;
mod clock;
mod flight;
mod gui;
mod input;
mod overlay;
mod panel;
mod pilot;
mod present;
mod screenshot;
mod session;
mod watch;
mod workspace;

use std::num::NonZeroU32;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Result, anyhow};
use winit::application::ApplicationHandler;
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, EventLoop};
use winit::window::WindowId;

use crate::edit::Document;
use crate::gpu::{Instance, OpenOptions, vk};
use crate::render::paths::PathInfo;
pub use input::KEYS;
pub use session::Remote;
use session::Session;

const PATIENCE: Duration = Duration::from_secs(2);

/// How to open the window.
#[derive(Clone, Debug)]
pub struct WindowOptions {
    /// The device.
    pub vulkan: OpenOptions,
    /// Falls back to FIFO where it is not offered.
    pub present_mode: vk::PresentModeKHR,
    /// Start by filling the screen.
    pub fullscreen: bool,
    /// Start with the panel showing.
    pub panel: bool,
    /// Redraw without pause, and close after this many frames.
    pub frames: Option<NonZeroU32>,
    /// Read the scene and its images again when they change.
    pub watch: bool,
    /// While watching, compile the shaders in this folder too. That takes the cargo feature `watch-shaders`.
    pub shaders: Option<PathBuf>,
    /// The folder that keeps compiled pipelines from run to run.
    pub pipeline_cache: Option<PathBuf>,
}

/// Shows a scene until the window closes. With [`WindowOptions::frames`], it returns a line on how long they took.
///
/// It keeps a recovery copy of unsaved strokes, which stays on disk unless the user saves them or gives them up.
///
/// `open` gives the scene. It runs on another thread, while this one loads the drivers. `steer` runs before each redraw.
pub fn run(
    open: impl FnOnce() -> Result<Document> + Send,
    paths: &[PathInfo],
    options: &WindowOptions,
    mut steer: impl FnMut(&mut Remote) -> Result<()>,
) -> Result<Option<String>> {
    let (document, display) = std::thread::scope(|scope| {
        let (document, display) = (scope.spawn(open), connect(options));
        (document.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)), display)
    });
    let (document, (instance, event_loop)) = (document?, display?);
    let (proxy, mut first_signal) = (event_loop.create_proxy(), None);
    // It fails if the calling program has a handler of its own, which then stays.
    let _ = ctrlc::set_handler(move || {
        // A closing terminal may signal twice at once, and only a later signal means that the user has given up.
        if first_signal.get_or_insert_with(Instant::now).elapsed() > PATIENCE || proxy.send_event(()).is_err() {
            crate::output::exit_at_once(1);
        }
    });
    let mut app =
        App { start: Some((document, instance)), paths, options, steer: &mut steer, session: None, outcome: Ok(None) };
    event_loop.run_app(&mut app)?;
    app.outcome
}

/// The instance is first, to be dropped while the display is still open.
fn connect(options: &WindowOptions) -> Result<(Arc<Instance>, EventLoop<()>)> {
    let mut builder = EventLoop::builder();
    // The default menu's Quit takes Cmd-Q, and ends the program with no question about unsaved work. Without the menu,
    // Cmd-Q comes as a key.
    #[cfg(target_os = "macos")]
    winit::platform::macos::EventLoopBuilderExtMacOS::with_default_menu(&mut builder, false);
    let event_loop = builder.build().map_err(|error| {
        // winit puts its own source position before the cause.
        let cause = error.to_string().rsplit(": ").next().unwrap_or_default().trim_end_matches('.').to_owned();
        anyhow!("there is no display to open a window on ({cause}); `oreum render -o OUT.png` needs none")
    })?;
    Ok((options.vulkan.instance_for(&event_loop)?, event_loop))
}

struct App<'a> {
    /// Until the window opens.
    start: Option<(Document, Arc<Instance>)>,
    paths: &'a [PathInfo],
    options: &'a WindowOptions,
    steer: &'a mut dyn FnMut(&mut Remote) -> Result<()>,
    session: Option<Session<'a>>,
    outcome: Result<Option<String>>,
}

impl App<'_> {
    fn fail(&mut self, event_loop: &ActiveEventLoop, error: anyhow::Error) {
        self.outcome = match self.session.take() {
            Some(session) => session.close(Err(error)),
            None => Err(error),
        };
        event_loop.exit();
    }
}

impl ApplicationHandler for App<'_> {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        let Some((document, instance)) = self.start.take() else { return };
        match Session::open(event_loop, &instance, document, self.paths, self.options) {
            Ok(session) => self.session = Some(session),
            Err(error) => self.fail(event_loop, error),
        }
    }

    fn about_to_wait(&mut self, event_loop: &ActiveEventLoop) {
        if let Some(session) = self.session.as_mut().filter(|_| !event_loop.exiting())
            && let Err(error) = session.rest(event_loop)
        {
            self.fail(event_loop, error);
        }
    }

    /// Ctrl-C in the terminal, its closing, or `kill`.
    fn user_event(&mut self, event_loop: &ActiveEventLoop, (): ()) {
        self.fail(event_loop, anyhow!("interrupted"));
    }

    fn window_event(&mut self, event_loop: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        let Some(session) = self.session.as_mut().filter(|_| !event_loop.exiting()) else { return };
        let steered =
            if event == WindowEvent::RedrawRequested { (self.steer)(&mut session.remote(event_loop)) } else { Ok(()) };
        if let Err(error) = steered.and_then(|()| session.handle(event_loop, &event)) {
            self.fail(event_loop, error);
        }
    }

    /// The surface must go while the connection to the display is still open.
    fn exiting(&mut self, _: &ActiveEventLoop) {
        if let Some(session) = self.session.take() {
            self.outcome = session.close(Ok(()));
        }
    }
}
