//! Places layers by height and slope, where no map places them.

use glam::UVec2;

use super::ground::Cover;
use super::material::Material;
use crate::terrain::{Heightmap, SlopeLevel, Span, grid};

/// The share of a map that lies below the snow line.
const BELOW_SNOW: f32 = 0.9;
/// The share of a map that is too gentle for bare rock, as long as that gives a believable angle.
const NOT_STEEP: f32 = 0.82;

/// The share of a map's relief over which a layer fades, to either side of its limit.
pub(super) const HEIGHT_FADE: f32 = 0.035;

/// A layer lies where both bands hold.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Rule {
    /// In metres.
    pub height: Band,
    /// In degrees from level.
    pub slope: Band,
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

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Role {
    Lowland,
    Steep,
    Summit,
}

/// Gives each material a place on this terrain. Several with one role share it, from the lowest ground upward.
pub(super) fn fit(terrain: &Heightmap, materials: &[Material]) -> Vec<Cover> {
    let roles = roles(materials);
    let survey = Survey::of(terrain);
    let (snow_line, steep) = (survey.height(BELOW_SNOW), survey.steep());

    let cover = |(index, &role): (usize, &Role)| {
        if index == 0 {
            return Cover::Base;
        }
        let count = |roles: &[Role]| roles.iter().filter(|&&other| other == role).count() as f32;
        let rank = (count(&roles[..index]) / count(&roles)).sqrt();
        let mut height = Band { fade: survey.relief * HEIGHT_FADE, ..Band::ALL };
        let mut slope = Band { fade: steep * 0.14, ..Band::ALL };
        match role {
            Role::Summit => height.from = survey.height(BELOW_SNOW + (1.0 - BELOW_SNOW) * rank),
            _ if rank > 0.0 => height.from = survey.height(BELOW_SNOW * rank),
            _ => {}
        }
        // A layer hides those before it, so it must leave them their places.
        let is_over = |other: Role| role != other && roles[..index].contains(&other);
        match role {
            Role::Steep => slope.from = steep,
            Role::Summit if is_over(Role::Steep) => slope.to = steep * 1.2,
            Role::Lowland if is_over(Role::Steep) => slope.to = steep,
            _ => {}
        }
        if role == Role::Lowland && is_over(Role::Summit) {
            height.to = snow_line;
        }
        Cover::Rule(Rule { height, slope })
    };
    roles.iter().enumerate().map(cover).collect()
}

/// From the lowest ground to the highest, in metres; never 0.
pub(super) fn relief(terrain: &Heightmap) -> f32 {
    let Span { low, high } = terrain.span();
    if low < high { high - low } else { 1.0_f32.max(high.abs()) }
}

/// By name; and where no name says so, the second layer is the steep one.
fn roles(materials: &[Material]) -> Vec<Role> {
    let role = |material: &Material| {
        let name = material.name.to_lowercase();
        let is_any = |hints: &[&str]| {
            name.split(|letter: char| !letter.is_alphabetic())
                .any(|word| hints.iter().any(|hint| word.starts_with(hint)))
        };
        if is_any(&["snow", "ice", "glacier"]) {
            Role::Summit
        } else if is_any(&["rock", "cliff", "stone", "granite"]) {
            Role::Steep
        } else {
            Role::Lowland
        }
    };
    let mut roles: Vec<_> = materials.iter().map(role).collect();
    if roles.get(1) == Some(&Role::Lowland) && !roles.contains(&Role::Steep) {
        roles[1] = Role::Steep;
    }
    roles
}

/// Sorted heights and slopes from all over a map.
struct Survey {
    heights: Vec<f32>,
    slopes: Vec<f32>,
    relief: f32,
}

impl Survey {
    fn of(terrain: &Heightmap) -> Self {
        let stride = terrain.size() / 128 + 1;
        let samples = || grid::points(terrain.last() / stride + 1).map(|probe: UVec2| probe * stride);
        let gradients = SlopeLevel::finest(terrain);
        let mut heights: Vec<_> = samples().map(|sample| terrain.height(sample)).collect();
        let mut slopes: Vec<_> = samples().map(|sample| gradients.at(sample).length().atan().to_degrees()).collect();
        heights.sort_by(f32::total_cmp);
        slopes.sort_by(f32::total_cmp);
        Self { heights, slopes, relief: relief(terrain) }
    }

    /// The height that `share` of the map lies below, but well above the lowest ground, so that a plain stays one.
    fn height(&self, share: f32) -> f32 {
        quantile(&self.heights, share).max(self.heights[0] + 0.25 * share * self.relief)
    }

    fn steep(&self) -> f32 {
        quantile(&self.slopes, NOT_STEEP).clamp(15.0, 38.0)
    }
}

fn quantile(sorted: &[f32], share: f32) -> f32 {
    sorted[((sorted.len() - 1) as f32 * share) as usize]
}
