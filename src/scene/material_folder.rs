//! Finds a material's maps in a folder, by the words in their names.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use image::{DynamicImage, ImageFormat};

use super::material::Material;
use crate::formats::read_picture;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Kind {
    Albedo,
    Normal,
    NormalDirectX,
    Roughness,
    Specular,
    /// A map that is not used, named so that an earlier word does not decide: `rough_rock_ao.png`.
    Other,
}

/// Reads a folder of maps, or one image as an albedo.
pub(super) fn read(path: &Path) -> Result<Material> {
    let name = path.file_stem().unwrap_or_default().to_string_lossy();
    if !path.is_dir() {
        return Ok(Material::from_albedo(&name, read_picture(path)?.into_rgb8()));
    }
    let maps = list_maps(path).with_context(|| format!("cannot read {}", path.display()))?;
    let find =
        |wanted: Kind| maps.iter().find(|(kind, _)| *kind == wanted).map(|(_, path)| read_picture(path)).transpose();
    let Some(albedo) = find(Kind::Albedo)? else {
        bail!("{} has no albedo map: an image with color, albedo or diffuse in its name", path.display());
    };
    let normal = match find(Kind::Normal)? {
        Some(normal) => Some(normal.into_rgb8()),
        None => find(Kind::NormalDirectX)?.map(|normal| {
            let mut normal = normal.into_rgb8();
            normal.pixels_mut().for_each(|pixel| pixel[1] = !pixel[1]);
            normal
        }),
    };
    Ok(Material {
        normal,
        roughness: find(Kind::Roughness)?.map(DynamicImage::into_luma8),
        specular: find(Kind::Specular)?.map(DynamicImage::into_luma8),
        ..Material::from_albedo(&name, albedo.into_rgb8())
    })
}

/// In the order of their names, so that the choice between two of a kind does not depend on the file system.
fn list_maps(folder: &Path) -> Result<Vec<(Kind, PathBuf)>> {
    let mut paths = folder.read_dir()?.map(|entry| Ok(entry?.path())).collect::<Result<Vec<_>>>()?;
    paths.retain(|path| ImageFormat::from_path(path).is_ok());
    paths.sort();
    Ok(paths.into_iter().filter_map(|path| Some((kind_of(&path.file_stem()?.to_string_lossy())?, path))).collect())
}

/// The last word that names a kind decides, because the material's own name comes first.
fn kind_of(name: &str) -> Option<Kind> {
    // macOS leaves a `._` twin, which is no image, beside each file that it copies.
    if name.starts_with('.') {
        return None;
    }
    name.to_lowercase().rsplit(|letter: char| !letter.is_alphabetic()).find_map(|word| match word {
        "color" | "colour" | "col" | "albedo" | "basecolor" | "diffuse" | "diff" => Some(Kind::Albedo),
        "normal" | "normals" | "normalgl" | "nor" | "norm" | "nrm" => Some(Kind::Normal),
        "normaldx" | "dx" | "directx" => Some(Kind::NormalDirectX),
        "roughness" | "rough" => Some(Kind::Roughness),
        "specular" | "spec" => Some(Kind::Specular),
        "displacement" | "disp" | "height" | "bump" | "ao" | "ambientocclusion" | "metal" | "metalness" => {
            Some(Kind::Other)
        }
        _ => None,
    })
}
