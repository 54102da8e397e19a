//! What a user can say about a file that the file does not say itself.

use anyhow::{Context, Result};
use glam::{DVec2, UVec2};

use crate::options::{Options, choice, options, settings::ToToml, values};
use crate::terrain::{Region, Void, VoidCounts};

options! {
    /// How to read a heightmap. Whatever is `None` comes from the file, or is assumed.
    pub struct ReadOptions under "Terrain" {
        /// Metres between samples, eastward and, if different, southward
        cell_size: DVec2 = "X[,Z]", values::cell_size;
        /// S in: height in metres = stored value × S + O
        height_scale: f64 = "S", values::number;
        /// O in: height in metres = stored value × S + O
        height_offset: f64 = "O", values::number;
        /// The metres that the sample type's 0 and maximum stand for; for floats, 0 and 1
        height_range: DVec2 = "LO,HI" [conflicts_with_all = ["height_scale", "height_offset"]], values::height_range;
        /// Multiplies the heights, once they are in metres
        exaggeration: f64 = "K", values::not_negative;
        /// Samples across and down a RAW file that is not square
        raw_size: UVec2 = "WxH", values::size;
        /// A RAW file's samples [default: from its extension and length]
        raw_type: RawType = "TYPE";
        /// A RAW file's byte order [default: the one that gives a terrain]
        byte_order: ByteOrder = "ORDER";
        /// How a coloured image holds heights
        encoding: Encoding = "NAME";
        /// The stored value that means no data, or none [default: markers such as -9999, if far from all other heights]
        nodata: Nodata = "VALUE|none", Nodata::parse;
        /// What is drawn where the file has no data [default: auto]
        voids: Voids = "MODE";
        /// The file's first row is its southern one, as in a RAW from Unity
        flip_rows: bool = "BOOL" [ignore_case = false, num_args = 0..=1, require_equals = true, default_missing_value = "true"];
        /// Open only these samples, counted from 0,0 in the north-west
        crop: Region = "COL,ROW,COLS,ROWS", values::crop;
    }
}

impl ReadOptions {
    /// These options, with their gaps filled from `others`. A range and a scale or offset exclude each other.
    pub fn or(self, mut others: Self) -> Self {
        others.height_range.take_if(|_| self.height_scale.or(self.height_offset).is_some());
        if self.height_range.is_some() {
            (others.height_scale, others.height_offset) = (None, None);
        }
        self.with_gaps_from(&others)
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

choice! {
    /// The type of a RAW file's samples.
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
}

choice! {
    /// The order of a RAW sample's bytes.
    pub enum ByteOrder {
        /// Least significant first, which terrain tools call Windows
        Little,
        /// Most significant first, which they call Mac
        Big,
    }
}

choice! {
    /// How a pixel's colour becomes a height.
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
}

/// Which stored value marks a void, in place of a guess. NaN and a value that the file declares always do.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Nodata {
    /// No undeclared value marks a void: -9999 is a height.
    None,
    /// This value marks a void.
    Value(f64),
}

impl Nodata {
    fn parse(text: &str) -> Result<Nodata> {
        if text.trim().eq_ignore_ascii_case("none") {
            return Ok(Nodata::None);
        }
        text.trim().parse().map(Nodata::Value).ok().context("expected a number, or none")
    }
}

impl ToToml for Nodata {
    fn to_toml(&self) -> toml::Value {
        if let Self::Value(value) = *self { value.into() } else { "none".into() }
    }
}

choice! {
    /// What is drawn where a file has no data.
    #[derive(Default)]
    pub enum Voids {
        /// Holes are filled. A large void that reaches the border is sea where its shore is low, and is cut out elsewhere
        #[default]
        Auto,
        /// A smooth surface that meets the data around it
        Fill,
        /// Nothing
        Cut,
    }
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
