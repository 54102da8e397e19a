//! What a user can say about a file that the file does not say itself.

use glam::{DVec2, UVec2};

use crate::terrain::{Region, Void, VoidCounts};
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

    /// The metres that the sample type's 0 and maximum stand for; for floats, 0 and 1
    #[arg(long, value_name = "LO,HI", value_parser = values::height_range, allow_hyphen_values = true)]
    #[arg(conflicts_with_all = ["height_scale", "height_offset"])]
    pub height_range: Option<DVec2>,

    /// Multiplies the heights, once they are in metres
    #[arg(long, value_name = "K", value_parser = values::not_negative, allow_hyphen_values = true)]
    pub exaggeration: Option<f64>,

    /// Samples across and down a RAW file that is not square
    #[arg(long, value_name = "WxH", value_parser = values::size, allow_hyphen_values = true)]
    pub raw_size: Option<UVec2>,

    /// A RAW file's samples [default: from its extension and length]
    #[arg(long, value_name = "TYPE", ignore_case = true)]
    pub raw_type: Option<RawType>,

    /// A RAW file's byte order [default: the one that gives a terrain]
    #[arg(long, value_name = "ORDER", ignore_case = true)]
    pub byte_order: Option<ByteOrder>,

    /// How a coloured image holds heights
    #[arg(long, value_name = "NAME", ignore_case = true)]
    pub encoding: Option<Encoding>,

    /// The stored value that means no data, or none [default: markers such as -9999, if far from all other heights]
    #[arg(long, value_name = "VALUE|none", value_parser = values::nodata, allow_hyphen_values = true)]
    pub nodata: Option<Nodata>,

    /// What is drawn where the file has no data [default: auto]
    #[arg(long, value_name = "MODE", ignore_case = true)]
    pub voids: Option<Voids>,

    /// The file's first row is its southern one, as in a RAW from Unity
    #[arg(long, value_name = "BOOL", num_args = 0..=1, require_equals = true, default_missing_value = "true")]
    pub flip_rows: Option<bool>,

    /// Open only these samples, counted from 0,0 in the north-west
    #[arg(long, value_name = "COL,ROW,COLS,ROWS", value_parser = values::crop, allow_hyphen_values = true)]
    pub crop: Option<Region>,
}

impl ReadOptions {
    /// These options, with their gaps filled from `others`. A range and a scale or offset exclude each other.
    pub fn or(self, others: Self) -> Self {
        let has_scale = self.height_scale.or(self.height_offset).is_some();
        let has_range = self.height_range.is_some();
        Self {
            cell_size: self.cell_size.or(others.cell_size),
            height_scale: self.height_scale.or(others.height_scale.filter(|_| !has_range)),
            height_offset: self.height_offset.or(others.height_offset.filter(|_| !has_range)),
            height_range: self.height_range.or(others.height_range.filter(|_| !has_scale)),
            exaggeration: self.exaggeration.or(others.exaggeration),
            raw_size: self.raw_size.or(others.raw_size),
            raw_type: self.raw_type.or(others.raw_type),
            byte_order: self.byte_order.or(others.byte_order),
            encoding: self.encoding.or(others.encoding),
            nodata: self.nodata.or(others.nodata),
            voids: self.voids.or(others.voids),
            flip_rows: self.flip_rows.or(others.flip_rows),
            crop: self.crop.or(others.crop),
        }
    }

    /// Whether the file's first row is said to be its southern one.
    pub fn flips_rows(&self) -> bool {
        self.flip_rows == Some(true)
    }

    /// Whether the file is said to hold bare samples, whatever its name and the files beside it.
    pub(super) fn is_raw(&self) -> bool {
        self.raw_type.is_some()
    }
}

/// The type of a RAW file's samples.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum RawType {
    /// 8 bits, unsigned
    U8,
    /// 16 bits, unsigned
    U16,
    /// 16 bits, signed
    I16,
    /// 32-bit floats
    F32,
}

/// The order of a RAW sample's bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum ByteOrder {
    /// Least significant first, which terrain tools call Windows
    Little,
    /// Most significant first, which they call Mac
    Big,
}

/// How a pixel's colour becomes a height.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Encoding {
    /// Its brightness
    Luma,
    /// Its first channel
    Red,
    /// Mapbox's and MapTiler's tiles: tenths of a metre from -10000
    TerrainRgb,
    /// Mapzen's tiles: 256ths of a metre from -32768
    Terrarium,
}

/// Which stored value marks a void, in place of a guess. NaN and a value that the file declares always do.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Nodata {
    /// No other value does: -9999 is a height.
    None,
    /// This value does.
    Value(f64),
}

/// What is drawn where a file has no data.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Voids {
    /// Holes are filled. A large void that reaches the border is sea where its shore is low, and is cut out elsewhere
    #[default]
    Auto,
    /// A smooth surface that meets the data around it
    Fill,
    /// Nothing
    Cut,
}

impl Voids {
    /// The kinds of void that are not drawn.
    pub fn cut_kinds(self) -> &'static [Void] {
        match self {
            Self::Auto => &[Void::Outside],
            Self::Fill => &[],
            Self::Cut => &Void::ALL,
        }
    }
}

/// The note on what becomes of a terrain's voids, if it has any.
pub fn remark_on_voids(counts: VoidCounts, voids: Option<Voids>) -> Option<String> {
    let fate = match voids.unwrap_or_default() {
        Voids::Cut => "are cut out".into(),
        Voids::Auto if counts.holes < counts.total() => {
            let fates = [(counts.sea, "sea"), (counts.outside, "cut out"), (counts.holes, "filled as holes")];
            let fates = fates.iter().filter(|(count, _)| *count > 0).map(|(count, fate)| format!("{fate} ({count})"));
            format!("are {}; --voids fill or cut treats them all alike", Vec::from_iter(fates).join(" or "))
        }
        _ => "are filled; --voids cut leaves them out".into(),
    };
    (counts.total() > 0).then(|| format!("samples with no data ({}) {fate}", counts.total()))
}
