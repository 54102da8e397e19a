//! A device that is lost in the middle of a stroke: the only draw path fails so, once heights have changed.

use std::process::ExitCode;

use anyhow::Result;
use oreum::gpu::{Error, Staging, vk};
use oreum::render::Frame;
use oreum::render::paths::{self, BUILT_IN, DrawPath, Drawn, PathInfo};
use oreum::terrain::{Heightmap, Region};

use super::ROLE;
use super::desktop::Desktop;
use crate::common::strokes;

struct Doomed(Box<dyn DrawPath>);

impl DrawPath for Doomed {
    fn follow(&mut self, _: &mut Staging, _: &Heightmap, _: Region) -> Result<()> {
        Err(Error::Vulkan { call: "vkQueueSubmit2", result: vk::Result::ERROR_DEVICE_LOST }.into())
    }

    fn record(&mut self, frame: &mut Frame) -> Result<Drawn> {
        self.0.record(frame)
    }
}

pub fn program() -> ExitCode {
    let doomed = PathInfo {
        create: |setup| Ok(Box::new(Doomed((paths::find(BUILT_IN, "instanced")?.create)(setup)?))),
        ..*paths::find(BUILT_IN, "instanced").unwrap()
    };
    oreum::cli::main(&[doomed])
}

pub fn leaves_a_recovery_copy() {
    let (desktop, flags) = (Desktop::new(), "--grid 30x30 --size 200x120 --quality low --panel=false");
    let (folder, mut command) = (&desktop.folder, desktop.command_of(&std::env::current_exe().unwrap(), flags));
    let window =
        desktop.open(command.env(ROLE, "lost_device").stderr(std::fs::File::create(folder.path("errors")).unwrap()));
    window.xdotool("key 2 mousemove 100 60 mousedown 1");
    assert_eq!(window.status().code(), Some(1));

    let errors = String::from_utf8(folder.read("errors")).unwrap();
    assert!(errors.contains("ERROR_DEVICE_LOST") && errors.contains("oreum-recovered.toml"), "{errors}");
    assert!(strokes::open(folder, "oreum-recovered.toml").scene.terrain.span().high > 0.0);
}
