//! `oreum generate`.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use image::DynamicImage;
use image::codecs::jpeg::JpegEncoder;

use super::{bad_usage, print};
use crate::formats::{HeightFormat, write_heightmap};
use crate::generate::{self, MAX_SIDE};
use crate::output::Output;

#[derive(clap::Args)]
#[command(args_override_self = true)]
pub(super) struct Args {
    /// The heightmap to write: .tif, which keeps the scale, or .png, .r16, .raw or .r32
    #[arg(short, long, value_name = "OUT", required_unless_present = "materials")]
    output: Option<PathBuf>,

    /// Samples a side
    #[arg(long, value_name = "N", default_value_t = 1025, value_parser = clap::value_parser!(u32).range(2..=i64::from(MAX_SIDE)))]
    samples: u32,

    /// The same seed gives the same bytes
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
    if let Some(path) = &args.output {
        let format = HeightFormat::of(path).map_err(bad_usage)?;
        let output = args.open(path)?;
        let terrain = generate::terrain(args.samples, seed)?;
        output.write(|to| write_heightmap(to, &terrain, format))?.commit()?;
        print(&format!("oreum {} {}", path.display(), format.flags(&terrain)))?;
    }
    args.materials.as_ref().map_or(Ok(()), |folder| write_materials(args, folder, seed))
}

fn write_materials(args: &Args, folder: &Path, seed: u32) -> Result<()> {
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
    let write = |(output, map): &(Output, DynamicImage)| {
        output.write(|to| Ok(map.write_with_encoder(JpegEncoder::new_with_quality(to, 85))?))?.commit()
    };
    files.iter().try_for_each(write)
}

impl Args {
    fn open(&self, path: &Path) -> Result<Output> {
        ensure!(
            self.force || path.symlink_metadata().is_err(),
            "{} exists; give --force to replace it",
            path.display()
        );
        Output::new(path)
    }
}
