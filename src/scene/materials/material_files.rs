//! Reads a material's maps, and finds them in a folder by the words in their names.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use image::{DynamicImage, GrayImage, Luma, RgbImage};

use crate::formats::{extension, is_picture, read_picture};
use crate::scene::materials::material::Material;
use crate::srgb;
use MaterialMap as Kind;

/// What a picture of a material shows. They are in order of preference, where two give the same map.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, strum::IntoStaticStr)]
#[strum(serialize_all = "kebab-case")]
pub enum MaterialMap {
    /// Colour, in sRGB.
    Albedo,
    /// Normals whose green points up.
    NormalOpengl,
    /// Normals whose green points down.
    NormalDirectx,
    /// Normals in either convention.
    Normal,
    /// White is rough.
    Roughness,
    /// The opposite of roughness.
    Gloss,
    /// Occlusion, roughness and metalness, one a channel.
    Packed,
    /// Mid-grey reflects 4%.
    Specular,
    /// White stands proud.
    Height,
    /// A map that is not used, named so that an earlier word does not decide: `rough_rock_ao.png`.
    Other,
}

impl MaterialMap {
    /// The maps that a layer in a scene file can name, each by its own key.
    pub(crate) const KEYS: [Self; 6] =
        [Self::Albedo, Self::Normal, Self::NormalDirectx, Self::Roughness, Self::Specular, Self::Height];

    fn gives(self) -> Self {
        match self {
            Self::NormalOpengl | Self::NormalDirectx => Self::Normal,
            Self::Gloss | Self::Packed => Self::Roughness,
            kind => kind,
        }
    }
}

/// The folder's or image's name, or its parent's where that is only `textures`.
pub(in crate::scene) fn name_of(path: &Path) -> String {
    let path = std::path::absolute(path).unwrap_or(path.to_owned());
    let path = if path.ends_with("textures") { path.parent().unwrap_or(&path) } else { &path };
    path.file_stem().unwrap_or_default().to_string_lossy().into_owned()
}

/// The maps to read from a folder, or one image as an albedo.
pub(in crate::scene) fn find_maps(path: &Path, notes: &mut Vec<String>) -> Result<Vec<(Kind, PathBuf)>> {
    if !path.is_dir() {
        return Ok(vec![(Kind::Albedo, path.to_owned())]);
    }
    let mut maps = list_maps(path)?;
    // Poly Haven's archives keep the maps one folder down.
    if path.join("textures").is_dir() {
        maps.extend(list_maps(&path.join("textures"))?);
    }
    // By name too, so that the choice between two of a kind does not depend on the file system.
    maps.sort_by_key(|(kind, path)| (*kind, extension(path) == "exr", path.clone()));
    if let [(Kind::Albedo, first), (Kind::Albedo, second), ..] = &maps[..]
        && first.file_stem() != second.file_stem()
    {
        notes.push(format!(
            "{} has more than one albedo map, and the first of each kind is taken; give each material a folder",
            path.display()
        ));
    }
    maps.dedup_by_key(|(kind, _)| kind.gives());
    let has_albedo = maps.first().is_some_and(|(kind, _)| *kind == Kind::Albedo);
    ensure!(has_albedo, "{} has no albedo map: an image with color, albedo or diffuse in its name", path.display());
    maps.retain(|(kind, _)| *kind != Kind::Other);
    Ok(maps)
}

pub(in crate::scene) fn read_map(
    material: &mut Material,
    kind: Kind,
    path: &Path,
    notes: &mut Vec<String>,
) -> Result<()> {
    let picture = read_picture(path)?;
    let channel = |picture: DynamicImage, of: fn([u8; 3]) -> u8| {
        let pixels = picture.into_rgb8();
        Some(GrayImage::from_fn(pixels.width(), pixels.height(), |x, y| Luma([of(pixels[(x, y)].0)])))
    };
    match kind {
        Kind::Albedo => material.albedo = into_srgb(picture),
        Kind::Normal | Kind::NormalOpengl | Kind::NormalDirectx => {
            let mut normal = picture.into_rgb8();
            let is_seen_as_directx = kind == Kind::Normal && is_directx(&normal);
            if is_seen_as_directx {
                notes.push(format!(
                    "{} has its green pointing down, so it is read as a DirectX normal map",
                    path.display()
                ));
            }
            if is_seen_as_directx || kind == Kind::NormalDirectx {
                normal.pixels_mut().for_each(|pixel| pixel[1] = !pixel[1]);
            }
            material.normal = Some(normal);
        }
        Kind::Roughness | Kind::Packed => material.roughness = channel(picture, |[_, green, _]| green),
        Kind::Gloss => material.roughness = channel(picture, |[_, green, _]| !green),
        Kind::Specular => material.specular = channel(picture, |[_, green, _]| green),
        Kind::Height => material.height = channel(picture, |[_, green, _]| green),
        Kind::Other => {}
    }
    Ok(())
}

/// Floats hold linear light, and integers sRGB already.
pub(in crate::scene) fn into_srgb(picture: DynamicImage) -> RgbImage {
    if picture.as_flat_samples_f32().is_none() {
        return picture.into_rgb8();
    }
    let mut linear = picture.into_rgb32f();
    linear.iter_mut().for_each(|light| *light = srgb::encode(*light));
    DynamicImage::from(linear).into_rgb8()
}

/// Normals are the gradient of a height, so red changes down the image as the southward tilt changes across it.
/// Green is that tilt in DirectX's convention, and its opposite in OpenGL's.
fn is_directx(normal: &RgbImage) -> bool {
    let (mut agreement, mut total) = (0_i64, 0_i64);
    for (x, y) in (1..normal.height().min(512)).flat_map(|y| (1..normal.width().min(512)).map(move |x| (x, y))) {
        let block =
            |channel: usize| [(x - 1, y - 1), (x, y - 1), (x - 1, y), (x, y)].map(|at| i64::from(normal[at][channel]));
        let (red, green) = (block(0), block(1));
        let (down, across) = (red[2] + red[3] - red[0] - red[1], green[1] + green[3] - green[0] - green[2]);
        agreement += 2 * down * across;
        total += down * down + across * across;
    }
    4 * agreement > total
}

/// Whether a file of this name, in a material's folder, could be taken as one of its maps.
pub(in crate::scene) fn is_map_name(path: &Path) -> bool {
    let kind = kind_of(&path.file_stem().unwrap_or_default().to_string_lossy());
    is_picture(path) && kind.is_some_and(|kind| kind != Kind::Other)
}

fn list_maps(folder: &Path) -> Result<Vec<(Kind, PathBuf)>> {
    let paths = folder
        .read_dir()
        .and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect::<std::io::Result<Vec<_>>>());
    let pictures =
        paths.with_context(|| format!("cannot read {}", folder.display()))?.into_iter().filter(|path| is_picture(path));
    Ok(pictures.filter_map(|path| Some((kind_of(&path.file_stem()?.to_string_lossy())?, path))).collect())
}

/// The last word that names a kind decides, because the material's own name comes first.
fn kind_of(name: &str) -> Option<Kind> {
    // macOS leaves a `._` twin, which is no image, beside each file that it copies.
    if name.starts_with('.') {
        return None;
    }
    // A capital starts a word too: `RockNormalDX`.
    let mut spaced = String::new();
    for (before, letter) in " ".chars().chain(name.chars()).zip(name.chars()) {
        spaced.extend(
            (before.is_lowercase() && letter.is_uppercase()).then_some(' ').into_iter().chain(letter.to_lowercase()),
        );
    }
    // Unreal's suffixes count only at the very end.
    let by_suffix = match spaced.rsplit_once('_').map(|(_, suffix)| suffix) {
        Some("d" | "bc") => Some(Kind::Albedo),
        Some("n") => Some(Kind::Normal),
        Some("r") => Some(Kind::Roughness),
        _ => None,
    };
    let by_word = spaced.rsplit(|letter: char| !letter.is_alphabetic()).find_map(|word| match word {
        "color" | "colour" | "col" | "albedo" | "basecolor" | "diffuse" | "diff" => Some(Kind::Albedo),
        "normalgl" | "gl" | "ogl" | "opengl" => Some(Kind::NormalOpengl),
        "normaldx" | "dx" | "directx" | "direct" => Some(Kind::NormalDirectx),
        "normal" | "normals" | "nor" | "norm" | "nrm" => Some(Kind::Normal),
        "roughness" | "rough" => Some(Kind::Roughness),
        "gloss" | "glossiness" | "smoothness" => Some(Kind::Gloss),
        "arm" | "orm" => Some(Kind::Packed),
        "specular" | "spec" => Some(Kind::Specular),
        "displacement" | "disp" | "height" | "bump" => Some(Kind::Height),
        "ao" | "occlusion" | "metal" | "metalness" | "metallic" | "mask" | "opacity" | "preview" => Some(Kind::Other),
        _ => None,
    });
    by_word.or(by_suffix)
}
