//! Saves what the window shows.

use std::path::PathBuf;

use anyhow::{Context, Result};
use image::RgbImage;

use crate::output::Output;

/// Writes `oreum-001.png`, or the first such name that is free, in the current folder.
pub(super) fn save(picture: RgbImage) -> Result<PathBuf> {
    let mut names = (1..u32::MAX).map(|number| PathBuf::from(format!("oreum-{number:03}.png")));
    let path = names.find(|path| path.symlink_metadata().is_err()).context("no name is free")?;
    Output::new(&path)?.write_png(&picture.into())?.commit()?;
    Ok(std::path::absolute(path)?)
}
