//! What a user can say about a file that the file does not say itself.

use glam::{DVec2, UVec2};

use crate::values;

/// How to read a heightmap. Whatever is `None` comes from the file, or is assumed.
#[derive(Clone, Debug, Default, clap::Args)]
#[command(next_help_heading = "Terrain")]
pub struct ReadOptions {
    /// Metres between samples, eastward and, if different, southward
    #[arg(long, value_name = "X[,Z]", value_parser = values::cell_size, allow_hyphen_values = true)]
    pub cell_size: Option<DVec2>,

    /// S in: height in metres = stored value × S + O
    #[arg(long, value_name = "S", value_parser = values::number, allow_hyphen_values = true)]
    pub height_scale: Option<f64>,

    /// O in: height in metres = stored value × S + O
    #[arg(long, value_name = "O", value_parser = values::number, allow_hyphen_values = true)]
    pub height_offset: Option<f64>,

    /// Samples across and down a RAW file that is not square
    #[arg(long, value_name = "WxH", value_parser = values::size, allow_hyphen_values = true)]
    pub raw_size: Option<UVec2>,
}
