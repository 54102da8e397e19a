//! Files to heights. One file per format turns bytes into a raster of stored numbers, and `calibrate` decides what
//! those numbers mean in metres.

mod calibrate;
mod geotiff;
mod options;
mod picture;
mod raster;
mod raw;

use std::fs::File;
use std::io::BufReader;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};

use crate::terrain::Heightmap;
pub use options::ReadOptions;
pub use picture::read_picture;

/// Reads a heightmap, in the format that its extension names. What had to be assumed is added to `notes`.
pub fn read_heightmap(path: &Path, options: &ReadOptions, notes: &mut Vec<String>) -> Result<Heightmap> {
    let mut read = || {
        let file = open(path)?;
        let raster = match extension(path).as_str() {
            "png" | "bmp" => picture::read(file, path)?,
            "r16" => raw::read::<u16>(file, options)?,
            "r32" => raw::read::<f32>(file, options)?,
            "tif" | "tiff" => geotiff::read(file)?,
            _ => bail!("its extension names no format that Oreum reads: png, bmp, r16, r32 or tif"),
        };
        calibrate::to_metres(raster, options, notes)
    };
    read().with_context(|| cannot_read(path))
}

/// A path's extension in lower case, or nothing.
pub fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

fn cannot_read(path: &Path) -> String {
    format!("cannot read {}", path.display())
}

fn open(path: &Path) -> Result<BufReader<File>> {
    ensure!(path.try_exists()?, "there is no such file; check the path");
    let metadata = path.metadata()?;
    ensure!(metadata.is_file(), "it is not a file");
    ensure!(metadata.len() > 0, "the file is empty; save or download it again");
    Ok(BufReader::new(File::open(path)?))
}

/// For a decoder's error, which seldom says more than "unexpected end of file".
fn damaged(error: impl std::fmt::Display) -> anyhow::Error {
    anyhow::anyhow!("the file is cut off or damaged ({}); save or download it again", error.to_string().trim())
}
