//! A private X server or Wayland compositor, and `oreum`'s window on it.

use std::cell::Cell;
use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::time::{Duration, Instant};

use image::{Rgb, RgbImage};

use crate::common::program::{Folder, Run};

/// A process that ends with the test, however that ends.
pub struct Process(pub Child);

impl Process {
    pub fn start(command: &mut Command) -> Self {
        Self(command.spawn().unwrap_or_else(|error| panic!("{command:?}: {error}; scripts/test installs it")))
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        // SIGTERM, so that a server takes its socket and lock file with it.
        if let Ok(None) = self.0.try_wait() {
            let _ = Command::new("sh").args(["-c", &format!("kill {}", self.0.id())]).status();
        }
        let _ = self.0.wait();
    }
}

/// Asks until there is an answer. The limit only keeps a failure from hanging.
#[track_caller]
pub fn wait_for<T>(what: &str, mut ask: impl FnMut() -> Option<T>) -> T {
    let start = Instant::now();
    loop {
        if let Some(answer) = ask() {
            return answer;
        }
        assert!(start.elapsed() < Duration::from_secs(90), "gave up waiting for {what}");
        std::thread::sleep(Duration::from_millis(30));
    }
}

pub fn is_alike(a: &RgbImage, b: &RgbImage) -> bool {
    a.dimensions() == b.dimensions() && a.iter().zip(b.iter()).all(|(a, b)| a.abs_diff(*b) <= 1)
}

/// Headless, at twice the usual scale.
pub struct Weston {
    _server: Process,
    pub folder: Folder,
}

impl Weston {
    pub fn new() -> Self {
        let (folder, mut command) = (Folder::new(), Command::new("weston"));
        command.args("--backend=headless-backend.so --socket=test --scale=2 --no-config --idle-time=0".split(' '));
        let server = Process::start(command.env("XDG_RUNTIME_DIR", folder.path("")).stderr(Stdio::null()));
        wait_for("Weston", || folder.path("test").exists().then_some(()));
        Self { _server: server, folder }
    }

    pub fn command_of(&self, program: &Path, arguments: &str) -> Command {
        let mut command = self.folder.command_of(program, &format!("{arguments} --validate --device llvmpipe"));
        command.env("XDG_RUNTIME_DIR", self.folder.path("")).env("WAYLAND_DISPLAY", "test");
        command
    }
}

pub struct Desktop {
    _server: Process,
    display: String,
    pub folder: Folder,
}

pub struct Window<'a> {
    desktop: &'a Desktop,
    process: Process,
    id: String,
    screenshots: Cell<u32>,
}

impl Desktop {
    pub fn new() -> Self {
        let folder = Folder::new();
        let mut command = Command::new("Xvfb");
        command.args("-displayfd 1 -nolisten tcp -noreset -screen 0 800x600x24 -fbdir".split(' ')).arg(folder.path(""));
        let mut server = Process::start(command.stdout(Stdio::piped()).stderr(Stdio::null()));
        let number = BufReader::new(server.0.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        Self { _server: server, display: format!(":{number}"), folder }
    }

    pub fn window_manager(&self) -> Process {
        let mut command = Command::new("openbox");
        command
            .env("DISPLAY", &self.display)
            .env("HOME", self.folder.path(""))
            .stdout(Stdio::null())
            .stderr(Stdio::null());
        let manager = Process::start(&mut command);
        wait_for("the window manager", || self.try_xdotool("get_desktop"));
        manager
    }

    /// Only a software driver can present to Xvfb.
    pub fn command(&self, arguments: &str) -> Command {
        self.command_of(env!("CARGO_BIN_EXE_oreum").as_ref(), arguments)
    }

    pub fn command_of(&self, program: &Path, arguments: &str) -> Command {
        let mut command = self.folder.command_of(program, &format!("{arguments} --validate --device llvmpipe"));
        command.env("DISPLAY", &self.display).env("WINIT_X11_SCALE_FACTOR", "1");
        command
    }

    /// Returns when the first frame has been drawn.
    pub fn open(&self, command: &mut Command) -> Window<'_> {
        let mut process = Process::start(command);
        let id = wait_for("the first frame", || {
            assert_eq!(process.0.try_wait().unwrap(), None);
            self.try_xdotool("search --name triangles")
        });
        let window = Window { desktop: self, process, id, screenshots: Cell::new(0) };
        window.xdotool("windowfocus --sync ID");
        window
    }

    /// The top-left part of the screen, from the server's own frame buffer: an XWD file.
    pub fn screen(&self, width: u32, height: u32) -> RgbImage {
        let dump = self.folder.read("Xvfb_screen0");
        let pixels = &dump[dump.len() - 800 * 600 * 4..].as_chunks::<4>().0;
        RgbImage::from_fn(width, height, |x, y| {
            let [blue, green, red, _] = pixels[(y * 800 + x) as usize];
            Rgb([red, green, blue])
        })
    }

    fn try_xdotool(&self, arguments: &str) -> Option<String> {
        let run = Run::of(Command::new("xdotool").args(arguments.split(' ')).env("DISPLAY", &self.display));
        (run.status == Some(0)).then(|| run.stdout.trim().to_owned())
    }
}

impl Window<'_> {
    /// `ID` stands for this window.
    #[track_caller]
    pub fn xdotool(&self, arguments: &str) -> String {
        self.desktop
            .try_xdotool(&arguments.replace("ID", &self.id))
            .unwrap_or_else(|| panic!("xdotool {arguments} failed"))
    }

    pub fn screenshot(&self) -> RgbImage {
        self.xdotool("key F12");
        self.screenshots.set(self.screenshots.get() + 1);
        let path = self.desktop.folder.path(&format!("oreum-{:03}.png", self.screenshots.get()));
        wait_for("a screenshot", || image::open(&path).ok()).into_rgb8()
    }

    /// Returns once the process has used no CPU at all for a while.
    pub fn wait_until_idle(&self) {
        let ticks = || {
            let stat = std::fs::read_to_string(format!("/proc/{}/stat", self.process.0.id())).unwrap();
            stat.split(' ').skip(13).take(2).map(str::to_owned).collect::<Vec<_>>()
        };
        wait_for("the window to fall idle", || {
            let before = ticks();
            std::thread::sleep(Duration::from_millis(600));
            (ticks() == before).then_some(())
        });
    }

    /// A validation message or a leak would make the status 1.
    pub fn quit(self) {
        self.xdotool("key Escape");
        assert!(self.status().success());
    }

    pub fn status(mut self) -> ExitStatus {
        wait_for("the window to close", || self.process.0.try_wait().unwrap())
    }

    pub fn signal(&self, name: &str) {
        Run::of(Command::new("sh").args(["-c", &format!("kill -{name} {}", self.process.0.id())])).succeeds();
    }

    /// Clicks on the panel, and lets it draw what follows.
    pub fn click(&self, x: u32, y: u32) {
        self.wait_until_idle();
        self.xdotool(&format!("mousemove {x} {y} click 1"));
        self.wait_until_idle();
    }

    /// Presses a key that raises a question, and then one that answers it, if any.
    pub fn answer(&self, key: &str, answer: &str) {
        for key in [key, answer].into_iter().filter(|key| !key.is_empty()) {
            self.xdotool(&format!("key {key}"));
            self.wait_until_idle();
        }
    }

    #[track_caller]
    pub fn wait_for_title(&self, part: &str) {
        wait_for(part, || self.xdotool("getwindowname ID").contains(part).then_some(()));
    }
}
