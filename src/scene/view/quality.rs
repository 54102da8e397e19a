//! Quality levels, and the effects that they switch on.

use crate::constants;
use crate::options::{Choice, choice};

choice! {
    /// A set of effects, with a pixel error, multisampling and anisotropy to match.
    #[derive(PartialOrd, Ord)]
    pub enum Quality {
        /// Splatted albedo, sun, sky and haze
        Low,
        /// Adds normal and specular maps, height blending, shadows and sky occlusion
        Medium,
        /// Adds anti-tiling, cliff projection, anisotropy and multisampling, at half the pixel error
        High,
    }
}

choice! {
    /// Something that can be switched off, and then costs nothing.
    #[repr(u32)]
    pub enum Effect {
        /// Air that fades the distance
        Haze = constants::HAZE_BIT,
        /// Bright light rolls off instead of clipping
        ToneMapping = constants::TONE_MAPPING_BIT,
        /// A step of noise that hides bands in gradients
        Dither = constants::DITHER_BIT,
        /// The map's edges, as the cut sides of a block
        Sides = constants::SIDES_BIT,
        /// Light from smoothed heights, where the file has few levels
        SmoothTerraces = constants::SMOOTH_TERRACES_BIT,
        /// Bumps from the layers' normal maps
        NormalMaps = constants::NORMAL_MAPS_BIT,
        /// Highlights
        Specular = constants::SPECULAR_BIT,
        /// Layers meet by their height maps
        HeightBlending = constants::HEIGHT_BLENDING_BIT,
        /// The terrain shades itself from the sun
        Shadows = constants::SHADOWS_BIT,
        /// Ambient occlusion: valleys get less of the sky's light
        SkyOcclusion = constants::SKY_OCCLUSION_BIT,
        /// Layers are shuffled so that they do not visibly repeat
        AntiTiling = constants::ANTI_TILING_BIT,
        /// Triplanar mapping: steep ground is textured from the side
        CliffProjection = constants::CLIFF_PROJECTION_BIT,
        /// A runtime virtual texture: ground is blended and lit once, and kept; not with MSAA, anisotropy or cliff projection
        SurfaceCache = constants::SURFACE_CACHE_BIT,
        /// The surface cache is filtered between its levels too
        PageBlending = constants::PAGE_BLENDING_BIT,
        /// Patches behind nearer ridges are not drawn; it changes no pixel
        HorizonCulling = constants::HORIZON_CULLING_BIT,
    }
}

/// A set of [`Effect`]s.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Effects(u32);

impl Effect {
    fn least_quality(self) -> Quality {
        match self {
            Self::Haze
            | Self::ToneMapping
            | Self::Dither
            | Self::Sides
            | Self::SmoothTerraces
            | Self::SurfaceCache
            | Self::HorizonCulling => Quality::Low,
            Self::NormalMaps
            | Self::Specular
            | Self::HeightBlending
            | Self::Shadows
            | Self::SkyOcclusion
            | Self::PageBlending => Quality::Medium,
            Self::AntiTiling | Self::CliffProjection => Quality::High,
        }
    }
}

impl Effects {
    /// The effects of a quality level.
    pub fn of(quality: Quality) -> Self {
        Effect::ALL.iter().copied().filter(|effect| effect.least_quality() <= quality).collect()
    }

    /// Whether an effect is on.
    pub fn has(self, effect: Effect) -> bool {
        self.0 >> effect as u32 & 1 == 1
    }

    /// This set, with some effects switched on or off.
    pub fn switched(self, effects: &[Effect], is_on: bool) -> Self {
        let Self(bits) = effects.iter().copied().collect();
        Self(if is_on { self.0 | bits } else { self.0 & !bits })
    }

    /// The effects that are on.
    pub fn iter(self) -> impl Iterator<Item = Effect> {
        Effect::ALL.iter().copied().filter(move |&effect| self.has(effect))
    }

    /// The set as shaders take it, with a bit for each effect.
    pub fn bits(self) -> u32 {
        self.0
    }
}

impl FromIterator<Effect> for Effects {
    fn from_iter<I: IntoIterator<Item = Effect>>(effects: I) -> Self {
        Self(effects.into_iter().fold(0, |bits, effect| bits | 1 << effect as u32))
    }
}
