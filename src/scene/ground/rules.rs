//! Places layers by height, slope and curvature, where no map places them.

use glam::Vec3;

use crate::scene::ground::Cover;
use crate::scene::materials::material::Material;
use crate::terrain::{Heightmap, Probe, Span};

/// The fraction of a map's relief over which a layer fades, to either side of its limit.
pub(in crate::scene) const HEIGHT_FADE: f32 = 0.02;
/// The fractions of a mountainous map that lie below the tree line and the snow line.
const BELOW_TREE_LINE: f32 = 0.62;
const BELOW_SNOW: f32 = 0.88;
/// The fraction of a map that is too gentle for bare rock, as long as that gives a believable angle.
const NOT_STEEP: f32 = 0.84;

/// A layer lies where all three bands hold.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Rule {
    /// In metres.
    pub height: Band,
    /// In degrees from level.
    pub slope: Band,
    /// From -1 in the map's deepest gullies to 1 on its sharpest ridges.
    pub curvature: Band,
    /// How far noise moves the bands' ends, in fades.
    pub noise: f32,
    /// What a curvature of 1 adds to the height and to the slope that the bands see, and what facing north at 45° adds
    /// to the height, all in fades. So snow can lie lower in gullies and on the shady side.
    pub bias: Vec3,
}

/// A range of values with soft ends.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Band {
    /// The low end, where the layer has half its weight.
    pub from: f32,
    /// The high end, likewise.
    pub to: f32,
    /// How far to either side of an end the layer fades. More than 0.
    pub fade: f32,
}

impl Band {
    /// Every value. Its ends are finite, because GPUs need not respect infinities.
    pub const ALL: Self = Self { from: -1e15, to: 1e15, fade: 1.0 };
}

impl Rule {
    /// It holds everywhere.
    pub const ALL: Self =
        Self { height: Band::ALL, slope: Band::ALL, curvature: Band::ALL, noise: 0.0, bias: Vec3::ZERO };
}

/// The kind of ground that a material stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::scene) enum Role {
    Lowland,
    Woods,
    Scree,
    Rock,
    Snow,
}

impl Role {
    /// How broken such ground is, at scales between its texture and the heightmap.
    pub fn ruggedness(self) -> f32 {
        match self {
            Self::Snow => 0.15,
            Self::Lowland | Self::Scree => 0.35,
            Self::Woods => 0.8,
            Self::Rock => 1.0,
        }
    }
}

/// Gives each material a place on the land above `water`. Several with one role divide it, from the lowest ground upward.
pub(in crate::scene) fn fit(terrain: &Heightmap, roles: &[Role], water: Option<f32>) -> Vec<Cover> {
    let survey = Survey::of(terrain, water);
    let (steep, tree_line, snow_line) = (survey.steep(), survey.height(BELOW_TREE_LINE), survey.height(BELOW_SNOW));

    let cover = |(index, &role): (usize, &Role)| {
        let count = |roles: &[Role]| roles.iter().filter(|&&other| other == role).count() as f32;
        let rank = (count(&roles[..index]) / count(roles)).sqrt();
        let mut height = Band { fade: survey.relief * HEIGHT_FADE, ..Band::ALL };
        let (mut slope, mut curvature) = (Band { fade: steep * 0.08, ..Band::ALL }, Band { fade: 0.2, ..Band::ALL });
        if rank > 0.0 {
            height.from =
                survey.height(if role == Role::Snow { BELOW_SNOW + (1.0 - BELOW_SNOW) * rank } else { 0.82 * rank });
        }
        let (noise, bias) = match role {
            Role::Lowland => {
                height.fade *= 2.0;
                (3.5, Vec3::new(3.0, 0.0, -1.0))
            }
            Role::Woods => {
                (height.to, slope.from) = (tree_line, survey.slope(0.22).min(steep / 2.5));
                slope.fade *= 1.6;
                (2.6, Vec3::new(3.0, -1.0, -1.5))
            }
            Role::Scree => {
                height.from = height.from.max(survey.height(0.78));
                curvature.to = 0.35;
                (3.5, Vec3::new(-7.0, 0.0, 1.0))
            }
            Role::Rock => {
                slope.from = steep;
                (3.0, Vec3::new(0.0, 4.0, 0.0))
            }
            Role::Snow => {
                (height.from, height.fade) = (height.from.max(snow_line), height.fade / 2.0);
                slope.fade /= 2.5;
                (7.0, Vec3::new(-12.0, 8.0, 8.0))
            }
        };
        // A layer hides those before it, so it must leave them their places.
        let is_over = |other: Role| role != other && roles[..index].contains(&other);
        if is_over(Role::Rock) {
            slope.to = if role == Role::Snow { (steep * 1.15).max(survey.summit_slope + 4.0) } else { steep };
        }
        if is_over(Role::Snow) && role != Role::Rock {
            height.to = height.to.min(snow_line);
        }
        if role == Role::Snow && !survey.is_mountainous {
            height.from = Band::ALL.to;
        }
        if index == 0 { Cover::Base } else { Cover::Rule(Rule { height, slope, curvature, noise, bias }) }
    };
    roles.iter().enumerate().map(cover).collect()
}

/// From the lowest ground to the highest, in metres; never 0.
pub(in crate::scene) fn relief(terrain: &Heightmap) -> f32 {
    let Span { low, high } = terrain.span();
    if low < high { high - low } else { 1.0_f32.max(high.abs()) }
}

/// By the material's name.
pub(in crate::scene) fn role(material: &Material) -> Role {
    const HINTS: [(Role, &[&str]); 4] = [
        (Role::Snow, &["snow", "ice", "glacier"]),
        (Role::Scree, &["scree", "gravel", "pebble", "talus"]),
        (Role::Rock, &["rock", "cliff", "stone", "granite"]),
        (Role::Woods, &["scrub", "forest", "moss", "bush"]),
    ];
    let name = material.name.to_lowercase();
    let has = |hint: &&str| name.split(|letter: char| !letter.is_alphabetic()).any(|word| word.starts_with(hint));
    HINTS.into_iter().find(|(_, hints)| hints.iter().any(has)).map_or(Role::Lowland, |(role, _)| role)
}

/// Where no name says so, the second layer is the steep one.
pub(in crate::scene) fn with_a_rock(mut roles: Vec<Role>) -> Vec<Role> {
    if roles.get(1) == Some(&Role::Lowland) && !roles.contains(&Role::Rock) {
        roles[1] = Role::Rock;
    }
    roles
}

/// Sorted heights and slopes from all over a map's land.
struct Survey {
    heights: Vec<f32>,
    slopes: Vec<f32>,
    relief: f32,
    /// The median slope above the snow line.
    summit_slope: f32,
    /// High enough for snow, or shaped like mountains at whatever scale.
    is_mountainous: bool,
}

impl Survey {
    fn of(terrain: &Heightmap, water: Option<f32>) -> Self {
        let all = terrain.probes();
        let is_land = |probe: &Probe| !probe.is_void && water.is_none_or(|level| probe.height > level);
        let has_land = all.iter().any(is_land);
        let mut probes = Vec::from_iter(all.iter().filter(|probe| !has_land || is_land(probe)));
        probes.sort_by(|a, b| a.height.total_cmp(&b.height));
        let (heights, mut slopes): (Vec<_>, Vec<_>) = probes.iter().map(|probe| (probe.height, probe.slope)).unzip();
        let mut summit = slopes[(slopes.len() as f32 * BELOW_SNOW) as usize..].to_vec();
        slopes.sort_by(f32::total_cmp);
        summit.sort_by(f32::total_cmp);
        let Span { low, high } = terrain.span();
        let is_mountainous = high - low > 900.0 || f64::from(high - low) > 0.095 * terrain.extent().max_element();
        Self { heights, slopes, relief: relief(terrain), summit_slope: quantile(&summit, 0.5), is_mountainous }
    }

    /// The height that `fraction` of the map lies below, but well above the lowest ground, so that a plain stays one.
    fn height(&self, fraction: f32) -> f32 {
        quantile(&self.heights, fraction).max(self.heights[0] + 0.46 * fraction * self.relief)
    }

    /// The slope that `fraction` of the map is gentler than, but never so low that noise would reach level ground.
    fn slope(&self, fraction: f32) -> f32 {
        quantile(&self.slopes, fraction).max(7.0)
    }

    fn steep(&self) -> f32 {
        (self.slope(NOT_STEEP) + 4.0).clamp(24.0, 41.0)
    }
}

fn quantile(sorted: &[f32], fraction: f32) -> f32 {
    sorted[((sorted.len() - 1) as f32 * fraction) as usize]
}
