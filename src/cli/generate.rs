//! `oreum generate`.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use image::DynamicImage;
use image::codecs::jpeg::JpegEncoder;

use super::{bad_usage, print};
use crate::formats::{HeightFormat, write_heightmap};
use crate::generate::{self, MAX_SIDE};
use crate::output::Output;

#[derive(clap::Args)]
pub(super) struct Args {
    /// The heightmap to write: .tif, which keeps the scale, or .png, .r16, .raw or .r32
    #[arg(short, long, value_name = "OUT", required_unless_present = "materials")]
    output: Option<PathBuf>,

    /// Samples a side
    #[arg(long, value_name = "N", default_value_t = 1025, value_parser = clap::value_parser!(u32).range(2..=i64::from(MAX_SIDE)))]
    samples: u32,

    /// One seed always gives the same bytes
    #[arg(long, value_name = "S", default_value_t = 1, allow_hyphen_values = true)]
    seed: i128,

    /// Write six tileable materials, each in a folder within this one
    #[arg(long, value_name = "FOLDER")]
    materials: Option<PathBuf>,

    /// Replace files that exist
    #[arg(long)]
    force: bool,
}

pub(super) fn run(args: &Args) -> Result<()> {
    // Folded, so that every bit of a long seed counts.
    let seed = (0..4)
        .fold(0_u32, |seed, part| seed.wrapping_mul(0x9E37_79B1).wrapping_add((args.seed >> (96 - 32 * part)) as u32));
    let heights = args.output.as_deref().map(|path| {
        anyhow::Ok((path, HeightFormat::of(path).map_err(bad_usage)?, args.open(path)?.without_old_sidecars()))
    });
    let heights = heights.transpose()?;
    // First, so that a refusal comes before anything is written.
    let maps = args.materials.as_ref().map_or(Ok(Vec::new()), |folder| material_maps(args, folder, seed))?;
    let mut command = None;
    if let Some((path, format, output)) = heights {
        let terrain = generate::terrain(args.samples, seed)?;
        output.write(|to| write_heightmap(to, &terrain, format))?.commit()?;
        command = Some(format.command(path, &terrain));
    }
    for (output, map) in &maps {
        output.write(|to| Ok(map.write_with_encoder(JpegEncoder::new_with_quality(to, 85))?))?.commit()?;
    }
    command.map_or(Ok(()), |command| print(&command))
}

fn material_maps(args: &Args, folder: &Path, seed: u32) -> Result<Vec<(Output, DynamicImage)>> {
    let mut files = Vec::new();
    for material in generate::materials(seed) {
        let folder = folder.join(&material.name);
        std::fs::create_dir_all(&folder).with_context(|| format!("cannot make {}", folder.display()))?;
        let maps: [(_, Option<DynamicImage>); 4] = [
            ("color.jpg", Some(material.albedo.into())),
            ("normal_gl.jpg", material.normal.map(Into::into)),
            ("roughness.jpg", material.roughness.map(Into::into)),
            ("height.jpg", material.height.map(Into::into)),
        ];
        for (name, map) in maps.into_iter().filter_map(|(name, map)| Some((name, map?))) {
            files.push((args.open(&folder.join(name))?, map));
        }
    }
    Ok(files)
}

impl Args {
    fn open(&self, path: &Path) -> Result<Output> {
        Output::new(path)?.unless_it_exists(self.force)
    }
}
