//! `oreum export`: heights, a mesh, splat maps or a whole scene, for another program.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use image::{DynamicImage, RgbaImage};

use super::args::scene::{self, SceneArgs};
use super::{bad_usage, print};
use crate::formats::{HeightFormat, Voids, extension, keeps_its_place, write_glb, write_heightmap};
use crate::memory;
use crate::options::values;
use crate::output::{Output, Written, commit_all, note};
use crate::render::paths::PathInfo;
use crate::scene::file::saved_maps;
use crate::scene::{GroundOptions, LayerOptions, Scene, SceneOptions, Weights, is_scene_file};
use crate::terrain::{Heightmap, Mesh, Span};

// Bytes for each sample at the peak, beyond the heights: for a mesh, and for each file of weights.
const MESH_BYTES: u64 = 24;
const WEIGHT_BYTES: u64 = 16;

#[derive(clap::Args)]
pub(super) struct Args {
    /// What to write: heights as .png, .r16, .raw, .r32 or .tif, a mesh as .glb, or a scene with its maps as .toml
    #[arg(short, long, value_name = "OUT", required_unless_present = "weights")]
    output: Option<PathBuf>,

    /// Write the layers' weights as splat maps, four layers in each: OUT.png, or OUT_0.png, OUT_1.png and so on
    #[arg(long, value_name = "OUT.png")]
    weights: Option<PathBuf>,

    /// How far the mesh may lie above or below the terrain [default: a thousandth of the relief]
    #[arg(long, value_name = "METRES", value_parser = values::not_negative, allow_hyphen_values = true)]
    max_error: Option<f64>,

    /// Replace files that exist
    #[arg(long)]
    force: bool,

    #[command(flatten)]
    scene: SceneArgs,
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Heights(HeightFormat),
    Mesh,
    Scene,
}

pub(super) fn run(args: &mut Args, paths: &[PathInfo]) -> Result<()> {
    args.scene.hold_whole();
    let kind = args.output.as_deref().map(kind_of).transpose()?;
    if args.max_error.is_some() && kind != Some(Kind::Mesh) {
        return Err(bad_usage("--max-error is for a mesh, whose name ends in .glb"));
    } else if args.weights.as_ref().is_some_and(|path| extension(path) != "png") {
        return Err(bad_usage("splat maps are PNGs; give --weights the extension .png"));
    }
    let options = args.scene.options(paths)?;
    let mut outputs = args.scene.outputs(&options);
    let mut open = |path: &Path| outputs.open(path)?.unless_it_exists(args.force).map(Output::without_old_sidecars);
    let output = args.output.as_deref().map(&mut open).transpose()?.zip(kind);
    // Heights and meshes need no layers, so they can be got out whatever has become of those.
    let needs_layers = args.weights.is_some() || kind == Some(Kind::Scene);
    let mut document = needs_layers.then(|| args.scene.open(paths)).transpose()?;
    let bare;
    let scene = match &document {
        Some(document) => &document.scene,
        None => {
            let ground = GroundOptions { layers: vec![LayerOptions::default()], ..GroundOptions::default() };
            bare = scene::load(&SceneOptions { ground, ..options })?;
            &bare
        }
    };
    let splat_paths = args.weights.as_deref().map(|path| splat_paths(path, scene)).unwrap_or_default();
    let splat_outputs = splat_paths.iter().map(|path| open(path)).collect::<Result<Vec<_>>>()?;

    let (mut written, mut lines) = write_splats(scene, &splat_outputs)?;
    if let Some((output, kind)) = &output {
        let line = match *kind {
            Kind::Heights(format) => {
                written.push(output.write(|to| write_heightmap(to, &scene.terrain, format))?);
                describe_heights(scene, format, output.path())
            }
            Kind::Mesh => {
                let (mesh, line) = write_mesh(scene, args.max_error, output)?;
                written.push(mesh);
                line
            }
            Kind::Scene => {
                document.iter_mut().try_for_each(|document| document.export(output))?;
                let beside = if output.path().is_symlink() { output.target() } else { output.path() };
                format!("a scene, with its maps in {}", saved_maps::folder_of(beside).display())
            }
        };
        lines.push(format!("{}: {line}", output.path().display()));
    }
    commit_all(written.into_iter().map(Ok))?;
    print(&lines.join("\n"))
}

/// Returns the written mesh, and a line that describes it to the user.
fn write_mesh<'a>(scene: &Scene, max_error: Option<f64>, output: &'a Output) -> Result<(Written<'a>, String)> {
    let (terrain, Span { low, high }) = (&scene.terrain, scene.terrain.span());
    check_memory(terrain, MESH_BYTES).context("cannot make the mesh")?;
    let max_error = max_error.unwrap_or(f64::from(high - low) / 1000.0);
    let mesh = Mesh::within(terrain, max_error, scene.voids.cut_kinds());
    let written = output.write(|to| write_glb(to, terrain, &*scene.tile_source()?, &mesh))?;
    let (triangles, vertices) = (mesh.triangles.len(), mesh.vertices.len());
    Ok((written, format!("{triangles} triangles and {vertices} vertices, within {} m", max_error as f32)))
}

fn check_memory(terrain: &Heightmap, bytes_a_sample: u64) -> Result<()> {
    memory::check_available(bytes_a_sample * terrain.size().as_u64vec2().element_product())
}

fn kind_of(path: &Path) -> Result<Kind> {
    match extension(path).as_str() {
        "glb" => Ok(Kind::Mesh),
        _ if is_scene_file(path) => Ok(Kind::Scene),
        _ => HeightFormat::of(path)
            .map(Kind::Heights)
            .map_err(|error| bad_usage(format!("{error}, or in .glb or .toml"))),
    }
}

fn splat_paths(path: &Path, scene: &Scene) -> Vec<PathBuf> {
    let numbered =
        |index| path.with_file_name(format!("{}_{index}.png", path.file_stem().unwrap_or_default().display()));
    match scene.ground.layers.len().div_ceil(4) {
        1 => vec![path.to_owned()],
        count => (0..count).map(numbered).collect(),
    }
}

/// Returns the written splat maps, and for each a line that describes it to the user.
fn write_splats<'a>(scene: &Scene, outputs: &'a [Output]) -> Result<(Vec<Written<'a>>, Vec<String>)> {
    check_memory(&scene.terrain, WEIGHT_BYTES * outputs.len() as u64).context("cannot make the weights")?;
    let images: Vec<RgbaImage> = match outputs {
        [] => Vec::new(),
        _ => Weights::new(scene, &*scene.tile_source()?, scene.terrain.region())?.to_images(),
    };
    let (mut written, mut lines) = (Vec::new(), Vec::new());
    for ((image, output), layers) in images.into_iter().zip(outputs).zip(scene.ground.layers.chunks(4)) {
        // An alpha of 0 that is no layer's would only make the picture look empty.
        let image = DynamicImage::from(image);
        let image = if layers.len() == 4 { image } else { image.into_rgb8().into() };
        written.push(output.write_png(&image)?);
        let channels: Vec<_> = "RGBA"
            .chars()
            .zip(layers)
            .map(|(channel, layer)| format!("{channel} is {}", layer.material.name))
            .collect();
        lines.push(format!("{}: {}", output.path().display(), channels.join(", ")));
    }
    Ok((written, lines))
}

/// With what an engine's import dialog asks for.
fn describe_heights(scene: &Scene, format: HeightFormat, path: &Path) -> String {
    let terrain = &scene.terrain;
    let (Span { low, high }, size, extent) = (terrain.span(), terrain.size(), terrain.extent().as_vec2());
    if terrain.has_voids() && format != HeightFormat::GeoTiff {
        note(format!("its {} voids are written filled; only a .tif keeps them", terrain.void_counts().total()));
    }
    if format == HeightFormat::GeoTiff && terrain.georeference().is_some() && !keeps_its_place(terrain) {
        note(
            "its cells are not those of the source's map, so it is written in plain metres, with no coordinate system",
        );
    }
    let mut text = format!("{}x{} samples, from {low} to {high} m\n", size.x, size.y);
    if matches!(format, HeightFormat::Png | HeightFormat::R16) {
        let (relief, centimetres) = (f64::from(high) - f64::from(low), (100.0 * terrain.cell()).as_vec2());
        text += &format!("  Unity:  width {}, length {}, height {}, at y = {low}", extent.x, extent.y, relief as f32);
        text += if format == HeightFormat::R16 { "; 16 bits, Windows byte order, flipped vertically\n" } else { "\n" };
        // Unreal takes (stored - 32768) / 128 times its Z scale for centimetres.
        let step = 100.0 * relief / 65535.0;
        let (scale, middle) = ((128.0 * step) as f32, (100.0 * f64::from(low) + 32768.0 * step) as f32);
        text += &format!("  Unreal: scale {}, {}, {scale}, at z = {middle}\n", centimetres.x, centimetres.y);
        if size.x != size.y || !(size.x - 1).is_power_of_two() {
            note("Unity takes only square heightmaps with a side such as 513, 1025 or 2049; resample this one for it");
        }
    }
    // Where no void is sea or outside, they may have been filled by choice, and the default might not fill them all.
    let counts = terrain.void_counts();
    let voids = match scene.voids {
        _ if format != HeightFormat::GeoTiff || counts.total() == 0 => "",
        Voids::Cut => " --voids cut",
        Voids::Auto if counts.holes < counts.total() => "",
        _ => " --voids fill",
    };
    format!("{text}  Oreum:  {}{voids}", format.command(path, terrain))
}
