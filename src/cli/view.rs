//! `oreum` with no command: the window.

use std::num::NonZeroU32;
use std::path::PathBuf;

use anyhow::Result;

use super::args::scene::SceneArgs;
use super::args::vulkan::{VulkanArgs, pipeline_cache};
use super::{mending_the_cache, print};
use crate::gpu::vk;
use crate::output::note;
use crate::render::paths::PathInfo;
use crate::viewer::{self, WindowOptions};

#[derive(clap::Args)]
pub(super) struct Args {
    #[command(flatten)]
    scene: SceneArgs,
    #[command(flatten)]
    vulkan: VulkanArgs,

    /// How pictures reach the screen; one that is not offered falls back to fifo
    #[arg(long, value_name = "MODE", default_value = "fifo", help_heading = "Window")]
    present_mode: PresentMode,

    /// Fill the screen
    #[arg(long, help_heading = "Window")]
    fullscreen: bool,

    /// Show the panel at the start; F1 hides and shows it [default: true, unless --frames is given]
    #[arg(long, value_name = "BOOL", num_args = 0..=1, require_equals = true, default_missing_value = "true", help_heading = "Window")]
    panel: Option<bool>,

    /// Redraw without pause, close after N frames, and print how long they took
    #[arg(long, value_name = "N", help_heading = "Window")]
    frames: Option<NonZeroU32>,

    /// Reload the scene and its images when they change; a broken edit shows its error and changes nothing
    #[arg(long, help_heading = "Window")]
    watch: bool,

    /// Reload the GLSL in this folder too, in a build with the feature watch-shaders [default: the one it was built from]
    #[arg(long, value_name = "FOLDER", requires = "watch", help_heading = "Window")]
    shaders: Option<PathBuf>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
#[repr(i32)]
enum PresentMode {
    /// Wait for the display's refresh
    Fifo = vk::PresentModeKHR::FIFO.as_raw(),
    /// Show the newest picture at each refresh
    Mailbox = vk::PresentModeKHR::MAILBOX.as_raw(),
    /// Show each picture at once, even if it tears
    Immediate = vk::PresentModeKHR::IMMEDIATE.as_raw(),
}

impl Args {
    pub fn names_no_file(&self) -> bool {
        self.scene.input.as_ref().is_some_and(|input| !input.exists())
    }
}

pub(super) fn run(args: &Args, paths: &[PathInfo]) -> Result<()> {
    let options = WindowOptions {
        vulkan: args.vulkan.options(),
        present_mode: vk::PresentModeKHR::from_raw(args.present_mode as i32),
        fullscreen: args.fullscreen,
        panel: args.panel.unwrap_or(args.frames.is_none()),
        frames: args.frames,
        watch: args.watch,
        shaders: args.shaders.clone().or_else(own_shaders),
        pipeline_cache: pipeline_cache(),
    };
    if args.watch
        && options.shaders.is_none()
        && args.scene.input.is_none()
        && args.scene.options(paths)?.files().next().is_none()
    {
        note("this scene has no files to watch until another is opened; give a heightmap or a scene");
    }
    let open = || {
        mending_the_cache(|| {
            let document = args.scene.open(paths)?;
            // Here, under a progress bar, and not behind a window that does not answer.
            document
                .scene
                .terrain
                .stream()
                .iter()
                .try_for_each(|stream| stream.measure(document.scene.path.patch_size))?;
            Ok(document)
        })
    };
    match viewer::run(open, paths, &options, |_| Ok(()))? {
        Some(summary) => print(&summary),
        None => Ok(()),
    }
}

/// The folder that this program's shaders were compiled from, if it can compile them again and that is still there.
fn own_shaders() -> Option<PathBuf> {
    cfg!(feature = "watch-shaders")
        .then(|| PathBuf::from(env!("CARGO_MANIFEST_DIR")).join("shaders"))
        .filter(|folder| folder.is_dir())
}
