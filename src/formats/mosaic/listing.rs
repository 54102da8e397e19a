//! Which files in a folder are its tiles. Downloads and exports come with previews, masks and colour maps beside them.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};

use super::{by_name, name};
use crate::formats::convert::{gdal_format, unpacked_name};
use crate::formats::file::is_raw_name;
use crate::formats::geo::find_world_file;
use crate::formats::{extension, is_picture};

/// A folder's tiles are all of one kind. Of two kinds with as many files, the earlier is taken.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Kind {
    HgtOrTiff,
    OtherSurvey,
    Named,
    WithWorldFile,
}

/// Every file in a folder that could be a tile, by name.
pub fn tiles_in(folder: &Path) -> Result<Vec<PathBuf>> {
    let mut paths = folder.read_dir()?.map(|entry| Ok(entry?.path())).collect::<Result<Vec<_>>>()?;
    paths.retain(|path| is_tile_name(path) && !path.is_dir());
    paths.sort();
    Ok(paths)
}

/// Whether a file of this name could count as a tile, in a folder of tiles.
pub fn is_tile_name(path: &Path) -> bool {
    kind_of(path).is_some()
}

fn kind_of(path: &Path) -> Option<Kind> {
    let unpacked = unpacked_name(path).unwrap_or(path.to_owned());
    let is_image_or_raw = is_picture(&unpacked) || is_raw_name(&unpacked);
    match &*extension(&unpacked) {
        _ if name(path).starts_with('.') => None,
        "zip" => (extension(&path.with_extension("")) == "hgt").then_some(Kind::HgtOrTiff),
        "hgt" | "tif" | "tiff" => Some(Kind::HgtOrTiff),
        // A VRT beside tiles is made from them, and the files of an ArcInfo grid are the parts of one raster.
        "vrt" | "adf" => None,
        "asc" => Some(Kind::OtherSurvey),
        _ if gdal_format(&unpacked).is_some() => Some(Kind::OtherSurvey),
        _ if is_image_or_raw && by_name::parse(path).is_some() => Some(Kind::Named),
        _ => (is_image_or_raw && find_world_file(&unpacked).is_some()).then_some(Kind::WithWorldFile),
    }
}

/// The tiles that are joined.
pub(super) fn choose(folder: &Path, notes: &mut Vec<String>) -> Result<Vec<PathBuf>> {
    let mut all = tiles_in(folder)?;
    ensure!(
        !all.is_empty(),
        "it is a folder with no .hgt, GeoTIFF, .asc or other georeferenced tiles in it, and none named like height_x0_y0.png"
    );
    // Terrain tools export a set of tiles for each of their outputs.
    let set_of = |path: &PathBuf| Some(by_name::parse(path)?.0);
    let sets: BTreeSet<_> = all.iter().filter_map(set_of).collect();
    let chosen: Vec<_> = match Vec::from_iter(sets.iter().filter(|set| set.to_lowercase().contains("height")))[..] {
        [heights] => all.extract_if(.., |path| set_of(path).as_ref() == Some(heights)).collect(),
        _ => {
            // Images with world files are most often previews, however many they are.
            let kinds: Vec<_> = all.iter().filter_map(|path| kind_of(path)).collect();
            let count = |kind: Kind| kinds.iter().filter(|&&it| it == kind && it != Kind::WithWorldFile).count();
            let kind = BTreeSet::from_iter(&kinds).into_iter().copied().min_by_key(|&kind| Reverse(count(kind)));
            ensure!(
                sets.len() < 2 || !all.iter().any(|path| kind_of(path) == Some(Kind::Named)),
                "it has more than one set of tiles ({}); move the heights to a folder of their own",
                Vec::from_iter(sets).join(", ")
            );
            all.extract_if(.., |path| kind_of(path) == kind).collect()
        }
    };
    if let Some(first) = all.first() {
        let others = if all.len() > 1 { format!(" and {} more", all.len() - 1) } else { String::new() };
        notes.push(format!("only tiles like {} are joined, and not {}{others}", name(&chosen[0]), name(first)));
    }
    Ok(chosen)
}
