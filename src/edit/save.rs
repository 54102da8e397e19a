//! Saving a scene so that a failure, or a kill, at any moment leaves the last save whole.
//!
//! Maps go into a folder beside the scene file, under names made from their contents, so none ever replaces a map that
//! differs. The scene file is replaced last, in one rename. Only then are the maps that nothing names any more deleted.

use std::fs::{self, File};
use std::hash::{DefaultHasher, Hasher};
use std::io::Cursor;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use glam::UVec2;
use image::{DynamicImage, GrayImage, ImageFormat, Luma};

use crate::formats::{exact_tiff, extension, stamp};
use crate::output::{Output, TEMPORARY_PREFIX};
use crate::scene::{GroundOptions, SavedMaps, Scene, is_scene_file, scene_text};

const KINDS: [&str; 4] = ["heights", "voids", "paint", "splat"];

/// What a scene's layers were made from.
pub(super) struct Sources {
    ground: GroundOptions,
    /// The splat and alpha maps, as they were read. Their files may be gone by the time of a save.
    maps: Vec<(PathBuf, Vec<u8>)>,
    material_stamp: String,
}

impl Sources {
    /// The stamp is from before the materials were read.
    pub fn new(ground: GroundOptions, material_stamp: String) -> Result<Self> {
        let paths = ground.splats.iter().chain(ground.layers.iter().flat_map(|layer| &layer.alpha));
        let read = |path: &PathBuf| {
            Ok((path.clone(), fs::read(path).with_context(|| format!("cannot read {}", path.display()))?))
        };

        Ok(Self { maps: paths.map(read).collect::<Result<_>>()?, material_stamp, ground })
    }

    pub fn have_materials_changed(&self) -> bool {
        stamp(self.ground.material_files()) != self.material_stamp
    }
}

/// `NAME-suffix.toml` beside `file`, or in the current folder if nothing can be written there, with a number if need be.
pub(super) fn free_name(file: Option<&Path>, suffix: &str) -> PathBuf {
    let stem = file.and_then(Path::file_stem).map_or("oreum".into(), |stem| stem.to_string_lossy());
    let free_beside = |file: &Path| {
        let number = |count: u32| if count == 1 { String::new() } else { format!("-{count}") };
        let mut names = (1..).map(|count| file.with_file_name(format!("{stem}-{suffix}{}.toml", number(count))));
        names.find(|path| path.symlink_metadata().is_err()).unwrap_or_default()
    };
    file.map(free_beside).filter(|path| Output::new(path).is_ok()).unwrap_or_else(|| free_beside(Path::new("")))
}

pub(super) fn write(scene: &Scene, sources: &Sources, path: &Path) -> Result<()> {
    ensure!(is_scene_file(path), "a scene's name ends in .toml, and {} does not", path.display());
    let (output, folder) = (Output::new(path)?, path.with_extension("maps"));
    let write = || {
        fs::create_dir_all(&folder).with_context(|| format!("cannot make {}", folder.display()))?;
        let maps = write_maps(scene, sources, &folder)?;
        let text = scene_text(scene, &sources.ground, &maps, &folder.with_file_name(""))?;
        // The maps' names must reach the disk before a scene that needs them. Not every system can open a folder.
        let _ = File::open(&folder).and_then(|folder| folder.sync_all());
        output.write(|to| Ok(to.write_all(text.as_bytes())?))?.commit()
    };
    let outcome = write().context("the scene is not saved");
    // What is left over does no harm, so a failure to tidy is none to save.
    let _ = tidy(&folder);
    outcome
}

fn write_maps(scene: &Scene, sources: &Sources, folder: &Path) -> Result<SavedMaps> {
    let [heights, voids, paint, splat] = KINDS;
    let put = |kind: &str, extension: &str, bytes: &[u8]| {
        let mut hasher = DefaultHasher::new();
        hasher.write(bytes);
        let path = folder.join(format!("{kind}-{:016x}.{extension}", hasher.finish()));
        Output::new(&path)?.write(|to| Ok(to.write_all(bytes)?))?.commit().map(|()| path)
    };
    let put_png = |kind: &str, picture: DynamicImage| {
        let mut bytes = Cursor::new(Vec::new());
        picture.write_to(&mut bytes, ImageFormat::Png)?;
        put(kind, "png", bytes.get_ref())
    };
    let (terrain, size) = (&scene.terrain, scene.terrain.size());
    let mask = || GrayImage::from_fn(size.x, size.y, |x, y| Luma([255 * u8::from(terrain.is_void(UVec2::new(x, y)))]));
    let painted = scene.paint.iter().filter(|paint| !paint.is_clear()).flat_map(|paint| &paint.images);
    let copy = |(path, bytes): &(PathBuf, Vec<u8>)| Ok((path.clone(), put(splat, &extension(path), bytes)?));
    Ok(SavedMaps {
        heights: put(heights, "tif", &exact_tiff(terrain)?)?,
        voids: terrain.has_voids().then(|| put_png(voids, mask().into())).transpose()?,
        paint: painted.map(|image| put_png(paint, image.clone().into())).collect::<Result<_>>()?,
        copies: sources.maps.iter().map(copy).collect::<Result<_>>()?,
    })
}

/// Deletes the maps that no scene beside the folder names. One of those may be the user's copy of an earlier save,
/// such as `a.toml.bak`.
fn tidy(folder: &Path) -> Result<()> {
    let mut scenes = String::new();
    for entry in folder.join("..").read_dir()? {
        let path = entry?.path();
        let is_scene = path.file_name().is_some_and(|name| name.to_string_lossy().to_lowercase().contains(".toml"));
        if is_scene && path.metadata().is_ok_and(|file| file.is_file() && file.len() > 0) {
            scenes += &String::from_utf8_lossy(&fs::read(&path)?);
        }
    }
    for entry in folder.read_dir()? {
        let name = entry?.file_name().to_string_lossy().into_owned();
        let is_hash = |text: &str| text.len() == 16 && text.bytes().all(|byte| byte.is_ascii_hexdigit());
        let is_map = matches!(name.split(['-', '.']).collect::<Vec<_>>()[..], [kind, hash, _] if KINDS.contains(&kind) && is_hash(hash));
        if name.starts_with(TEMPORARY_PREFIX) || (is_map && !scenes.contains(&name)) {
            fs::remove_file(folder.join(name))?;
        }
    }
    // Only if it is empty, as after a first save that failed.
    Ok(fs::remove_dir(folder)?)
}
