//! How triangles are chosen and coloured.

use crate::constants;
use crate::options::{Options, choice, options, values};
use crate::scene::view::quality::{Effect, Effects, Quality};
use crate::terrain::{LandformOptions, PatchSize};

choice! {
    /// What the fragment shader shows.
    #[derive(Default, Hash)]
    #[repr(u32)]
    pub enum Shading {
        /// The lit ground
        #[default]
        Full = constants::FULL,
        /// Grey triangles, each lit by its own face, with no texture: the cheapest pixel
        Flat = constants::FLAT,
        /// The surface's normal: red is east, green is up and blue is south
        Normals = constants::NORMALS,
        /// A colour for each level of detail
        Lod = constants::LOD,
        /// A colour for each layer, mixed by its weight
        Weights = constants::WEIGHTS,
    }
}

/// A draw path, and what it must know before it builds its buffers.
#[derive(Clone, Debug, PartialEq)]
pub struct PathChoice {
    /// The path's name.
    pub name: String,
    /// The size of the level-of-detail patches.
    pub patch_size: PatchSize,
    /// Where its vertex and index buffers live.
    pub vertex_memory: VertexMemory,
}

choice! {
    /// Where a path's vertex and index buffers live.
    #[derive(Default)]
    pub enum VertexMemory {
        /// The GPU's own memory
        #[default]
        Device,
        /// System memory, which a discrete GPU reads across the bus in every frame
        Host,
    }
}

/// How one frame is drawn, on whichever path.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Drawing {
    /// The most that level of detail may move a point on screen, in pixels.
    pub pixel_error: f64,
    /// Draw the triangles' edges only.
    pub wireframe: bool,
    /// What the pixels show.
    pub shading: Shading,
    /// What is switched on.
    pub effects: Effects,
    /// Samples in each pixel.
    pub msaa: u32,
    /// The most texture samples along a surface that is seen at a slant.
    pub anisotropy: u32,
}

impl Drawing {
    /// Whether an effect is on, and shows: all but tone mapping and dither belong to solid, fully shaded ground.
    pub fn applies(&self, effect: Effect) -> bool {
        let shows = match effect {
            Effect::ToneMapping | Effect::Dither => true,
            Effect::SmoothTerraces => self.shading != Shading::Flat,
            Effect::HorizonCulling => !self.wireframe,
            Effect::Sides => self.shading == Shading::Full && !self.wireframe,
            // Its pages lie flat, have square texels, and are read once for each pixel.
            Effect::SurfaceCache => {
                let needs_more = self.msaa > 1 || self.anisotropy > 1 || self.effects.has(Effect::CliffProjection);
                self.shading == Shading::Full && !self.wireframe && !needs_more
            }
            _ => self.shading == Shading::Full,
        };
        shows && self.effects.has(effect)
    }

    pub(crate) fn landform(&self) -> LandformOptions {
        LandformOptions {
            smooths: self.effects.has(Effect::SmoothTerraces),
            has_sky: self.effects.has(Effect::SkyOcclusion),
        }
    }
}

options! {
    /// [`PathChoice`] and [`Drawing`], with gaps for defaults.
    pub struct DrawingOptions under "Drawing" {
        /// How triangles reach the GPU; `oreum paths` lists the ways [default: instanced]
        path: String = "NAME" [allow_hyphen_values = false], str::parse::<String>;
        /// The most that level of detail may move a point on screen; 0 draws every sample [default: 2, or 1 at high]
        pixel_error: f64 = "PX", values::not_negative;
        /// Cells along the side of a level-of-detail patch: a power of two from 2 to 128 [default: 8]
        patch_size: PatchSize = "N", values::patch_size;
        /// Where vertex and index buffers live [default: device]
        vertex_memory: VertexMemory = "WHERE";
        /// Draw the triangles' edges only
        wireframe: bool = "BOOL" [ignore_case = false, num_args = 0..=1, require_equals = true, default_missing_value = "true"];
        /// What the pixels show [default: full]
        shading: Shading = "MODE";
        /// A set of effects [default: high on a GPU, but in a window less on an integrated one or with very many
        /// pixels; medium on a software device, and for bench]
        quality: Quality = "LEVEL";
        /// Samples in each pixel [default: 1, or 4 at high]
        msaa: u32 = "N", values::msaa;
        /// The most texture samples along slanting ground [default: 1, or 8 at high]
        anisotropy: u32 = "N", |text: &str| values::count_up_to(64)(text).map(u32::from);
        /// The height of a sea or lake, in metres
        water: f64 = "LEVEL", values::number;
    }
    others {
        /// The line of a scene file that names the path, for a message if there is no such path.
        #[cfg_attr(feature = "cli", arg(skip))]
        pub path_given_at: Option<String>,
        /// Effects to switch on, besides the quality level's
        #[cfg_attr(feature = "cli", arg(long, value_name = "EFFECT,...", value_delimiter = ',', ignore_case = true))]
        pub enable: Vec<Effect>,
        /// Effects to switch off; they are listed under --enable
        #[cfg_attr(feature = "cli", arg(long, value_name = "EFFECT,...", value_delimiter = ',', ignore_case = true, hide_possible_values = true))]
        pub disable: Vec<Effect>,
    }
}

impl DrawingOptions {
    pub(in crate::scene) fn or(mut self, others: Self) -> Self {
        self.path_given_at = others.path_given_at.clone().filter(|_| self.path.is_none());
        // Of an effect in both lists, `disable` has the last word.
        self.disable.splice(..0, others.disable.iter().copied().filter(|effect| !self.enable.contains(effect)));
        self.enable.splice(..0, others.enable.iter().copied());
        self.with_gaps_from(&others)
    }

    /// The path, with defaults filled in.
    pub fn path_choice(&self) -> PathChoice {
        let name = self.path.clone().unwrap_or("instanced".into());
        PathChoice {
            name,
            patch_size: self.patch_size.unwrap_or_default(),
            vertex_memory: self.vertex_memory.unwrap_or_default(),
        }
    }

    /// `usual` is the quality if none is given. A level never asks for more anisotropy than `max_anisotropy`.
    pub fn resolve(&self, usual: Quality, max_anisotropy: u32) -> Drawing {
        let quality = self.quality.unwrap_or(usual);
        let (pixel_error, msaa, anisotropy) =
            if quality == Quality::High { (1.0, 4, max_anisotropy.clamp(1, 8)) } else { (2.0, 1, 1) };
        Drawing {
            pixel_error: self.pixel_error.unwrap_or(pixel_error),
            wireframe: self.wireframe.unwrap_or(false),
            shading: self.shading.unwrap_or_default(),
            effects: Effects::of(quality).switched(&self.enable, true).switched(&self.disable, false),
            msaa: self.msaa.unwrap_or(msaa),
            anisotropy: self.anisotropy.unwrap_or(anisotropy),
        }
    }
}
