//! Compiles the shaders that an edit reaches, and puts them in place of those that the program was built with.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow, ensure};
use rayon::prelude::*;

use super::Settling;
use crate::gpu::Spirv;
use crate::render::glsl::{self, Sources};
use crate::render::paths::PathInfo;
use crate::render::shaders::{ALL, SOURCES};
use crate::viewer::workspace::Workspace;

pub(super) struct Shaders {
    folder: PathBuf,
    /// The sources are few and small, so they are simply read at each look.
    on_disk: Settling<Option<Result<Sources, String>>>,
    /// What the picture is drawn with.
    sources: Sources,
    overrides: Spirv,
}

impl Shaders {
    pub fn new(folder: &Path) -> Result<Self> {
        ensure!(folder.join("include").is_dir(), "{} is not a copy of Oreum's shaders folder", folder.display());
        Ok(Self {
            folder: folder.to_owned(),
            on_disk: Settling::default(),
            sources: SOURCES.iter().map(|&(name, text)| (name.to_owned(), text.to_owned())).collect(),
            overrides: Spirv::new(),
        })
    }

    /// If the last edit `had_failed`, its undoing is news too.
    pub fn reload(&mut self, work: &mut Workspace, paths: &[PathInfo], had_failed: bool) -> Result<Option<String>> {
        let device = work.renderer.device().clone();
        // A pipeline is made when it is first needed, which may be long after the edit.
        device.take_refusal()?;
        let read = glsl::read(&self.folder).map_err(|error| format!("{error:#}"));
        let Some(Some(read)) = self.on_disk.take(Some(read)) else { return Ok(None) };

        let sources = read.clone().map_err(|error| anyhow!(error))?;
        let constants = "shaders/include/constants.glsl";
        ensure!(sources.get(constants) == self.sources.get(constants), "Rust reads {constants} too, so build again");
        let is_edited =
            |name: &&str| files_of(&sources, name).iter().any(|file| sources.get(file) != self.sources.get(file));
        let edited: Vec<_> = ALL.iter().map(|shader| shader.name).filter(is_edited).collect();
        if !edited.is_empty() {
            let compile = |&name: &&str| Ok((name.to_owned(), glsl::compile(&sources, name)?.into()));
            let mut overrides = self.overrides.clone();
            overrides.extend(edited.par_iter().map(compile).collect::<Result<Vec<_>>>()?);

            device.set_shader_overrides(overrides.clone());
            let check = || Ok(device.take_refusal()?);
            work.renew_renderer(paths, check).inspect_err(|_| device.set_shader_overrides(self.overrides.clone()))?;
            self.overrides = overrides;
        }
        self.sources = sources;
        Ok(match edited[..] {
            [] => had_failed.then(|| "the shaders are as they were".into()),
            [name] => Some(format!("reloaded {name}")),
            _ => Some(format!("reloaded {} shaders", edited.len())),
        })
    }
}

/// A shader and all that it includes, or may.
fn files_of(sources: &Sources, shader: &str) -> BTreeSet<String> {
    let (mut files, mut unread) = (BTreeSet::new(), vec![shader.to_owned()]);
    while let Some(file) = unread.pop() {
        if let (Some(text), true) = (sources.get(&file), files.insert(file)) {
            let includes = text
                .lines()
                .filter(|line| line.contains("include"))
                .filter_map(|line| line.split(['"', '<', '>']).nth(1));
            unread.extend(includes.map(|name| format!("shaders/include/{name}")));
        }
    }
    files
}
