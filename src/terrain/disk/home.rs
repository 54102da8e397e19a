//! Where one terrain's files are kept: in a folder of the cache, or nowhere once the program ends.

use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow};
use serde::de::DeserializeOwned;

use super::records::{Damaged, Records};
use crate::cache::{CACHE_VARIABLE, Cache};

#[derive(Clone, Debug)]
pub(crate) enum Home {
    Cached(PathBuf),
    /// Files with no name, in this folder.
    Temporary(PathBuf),
}

impl Home {
    /// The folder of its files, and of scratch files too.
    pub fn folder(&self) -> &Path {
        let (Self::Cached(folder) | Self::Temporary(folder)) = self;
        folder
    }

    /// Opens a file, if it is there, sound, and has a head that `is_current`.
    pub fn open<H: DeserializeOwned>(&self, name: &str, is_current: impl Fn(&H) -> bool) -> Option<(Records, H)> {
        let Self::Cached(folder) = self else { return None };
        Records::open(File::open(folder.join(name)).ok()?).filter(|(_, head)| is_current(head))
    }

    /// Opens a file of records, which `write` makes if there is none. Of several programs, one does that and the others wait.
    pub fn open_or_make<H: DeserializeOwned>(
        &self,
        name: &str,
        is_current: impl Fn(&H) -> bool,
        write: impl FnOnce(&File) -> Result<()>,
    ) -> Result<(Records, H)> {
        if let Some(found) = self.open(name, &is_current) {
            return Ok(found);
        }
        let cannot_write = || self.cannot_write();
        let file = match self {
            Self::Temporary(folder) => {
                let file = tempfile::tempfile_in(folder).with_context(cannot_write)?;
                write(&file).map(|()| file)
            }
            Self::Cached(folder) => {
                let _lock = Cache::lock(folder).with_context(cannot_write)?;
                if let Some(found) = self.open(name, &is_current) {
                    return Ok(found);
                }
                replace(&folder.join(name), write).and_then(|file| Cache::make_way_for(folder).map(|()| file))
            }
        };
        Records::open(file.map_err(|error| self.explain(error))?).with_context(cannot_write)
    }

    /// Drops a file, so that it is made anew.
    pub fn condemn(&self, name: &str) -> Damaged {
        if let Self::Cached(folder) = self {
            let _ = fs::remove_file(folder.join(name));
        }
        Damaged
    }

    /// A full disk is not the fault of whichever file was being read just then.
    pub fn explain(&self, error: anyhow::Error) -> anyhow::Error {
        let is_full = |cause: &&io::Error| {
            matches!(cause.kind(), ErrorKind::StorageFull | ErrorKind::QuotaExceeded | ErrorKind::FileTooLarge)
        };
        match error.root_cause().downcast_ref().filter(is_full) {
            Some(cause) => {
                anyhow!("there is no room for the tiles in {} ({cause}){}", self.folder().display(), self.advice())
            }
            None => error,
        }
    }

    pub fn cannot_write(&self) -> String {
        format!("cannot write tiles in {}; {} names another folder", self.folder().display(), self.variable())
    }

    pub fn advice(&self) -> String {
        format!("; free some space there, or set {} to another folder", self.variable())
    }

    fn variable(&self) -> &str {
        if let Self::Cached(_) = self { CACHE_VARIABLE } else { "TMPDIR" }
    }
}

/// It gets its name only when it is whole, and a program that reads the old one keeps that.
fn replace(path: &Path, write: impl FnOnce(&File) -> Result<()>) -> Result<File> {
    let part = path.with_extension("part");
    for old in [path, &part] {
        let _ = fs::remove_file(old);
    }
    let file = File::create_new(&part)?;
    let written = write(&file).and_then(|()| Ok(fs::rename(&part, path)?));
    written.map(|()| file).inspect_err(|_| drop(fs::remove_file(&part)))
}
