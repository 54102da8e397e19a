//! A device that is lost in the middle of a stroke. This program is both the test and, since a window needs the main
//! thread, the `oreum` under test: one whose only draw path fails as a lost device does, once heights have changed.

#[path = "common/mod.rs"]
mod common;
#[cfg(target_os = "linux")]
#[path = "gpu/window/desktop.rs"]
#[allow(dead_code, reason = "the other window tests use the rest")]
mod desktop;

use std::process::ExitCode;

use anyhow::Result;
use oreum::gpu::{Error, Staging, vk};
use oreum::render::Frame;
use oreum::render::paths::{self, BUILT_IN, DrawPath, Drawn, PathInfo};
use oreum::terrain::{Heightmap, Region};

const UNDER_TEST: &str = "OREUM_TEST_LOSE_DEVICE";

struct Doomed(Box<dyn DrawPath>);

impl DrawPath for Doomed {
    fn follow(&mut self, _: &mut Staging, _: &Heightmap, _: Region) -> Result<()> {
        Err(Error::Vulkan { call: "vkQueueSubmit2", result: vk::Result::ERROR_DEVICE_LOST }.into())
    }

    fn record(&mut self, frame: &mut Frame) -> Result<Drawn> {
        self.0.record(frame)
    }
}

fn main() -> ExitCode {
    if std::env::var_os(UNDER_TEST).is_some() {
        let doomed = PathInfo {
            create: |setup| Ok(Box::new(Doomed((paths::find(BUILT_IN, "instanced")?.create)(setup)?))),
            ..*paths::find(BUILT_IN, "instanced").unwrap()
        };
        return oreum::cli::main(&[doomed]);
    }
    #[cfg(target_os = "linux")]
    a_lost_device_leaves_a_recovery_copy();
    ExitCode::SUCCESS
}

#[cfg(target_os = "linux")]
fn a_lost_device_leaves_a_recovery_copy() {
    let desktop = desktop::Desktop::new();
    let (folder, usual) = (&desktop.folder, desktop.command("--grid 30x30 --size 200x120 --quality low --panel=false"));
    let mut command = std::process::Command::new(std::env::current_exe().unwrap());
    command.args(usual.get_args()).current_dir(folder.path("")).env(UNDER_TEST, "1").env_remove("WAYLAND_DISPLAY");
    command.envs(usual.get_envs().filter_map(|(name, value)| Some((name, value?))));
    let window = desktop.open(command.stderr(std::fs::File::create(folder.path("errors")).unwrap()));
    window.xdotool("key 2 mousemove 100 60 mousedown 1");
    assert_eq!(window.status().code(), Some(1));

    let errors = String::from_utf8(folder.read("errors")).unwrap();
    assert!(errors.contains("ERROR_DEVICE_LOST") && errors.contains("oreum-recovered.toml"), "{errors}");
    assert!(common::strokes::open(folder, "oreum-recovered.toml").scene.terrain.span().high > 0.0);
    println!("test a_lost_device_leaves_a_recovery_copy ... ok");
}
