//! The sun and the ambient light. Colours are linear.

use glam::{DVec2, Vec3};

use crate::values;

/// A directional sun, and light that comes evenly from everywhere else.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Light {
    /// The sun's bearing, in degrees clockwise from north.
    pub azimuth: f64,
    /// The sun's height above the horizon, in degrees.
    pub elevation: f64,
    /// What a white surface that faces the sun shows of it.
    pub sun_color: Vec3,
    /// What a white surface shows in the shade.
    pub ambient: Vec3,
}

/// How a scene is lit.
#[derive(Clone, Debug, Default, clap::Args)]
#[command(next_help_heading = "Light")]
pub struct LightOptions {
    /// Where the sun stands, in degrees: clockwise from north, and above the horizon [default: 245,35]
    #[arg(long, value_name = "AZIMUTH,ELEVATION", value_parser = values::sun, allow_hyphen_values = true)]
    pub sun: Option<DVec2>,

    /// The sun's linear colour; 1,1,1 is white at full strength
    #[arg(long, value_name = "R,G,B", value_parser = values::color, allow_hyphen_values = true)]
    pub sun_color: Option<Vec3>,

    /// The strength of a neutral light from all sides; 0 leaves the shade black
    #[arg(long, value_name = "LEVEL", value_parser = values::light_level, allow_hyphen_values = true)]
    pub ambient: Option<f64>,
}

impl LightOptions {
    pub(super) fn or(self, others: Self) -> Self {
        Self {
            sun: self.sun.or(others.sun),
            sun_color: self.sun_color.or(others.sun_color),
            ambient: self.ambient.or(others.ambient),
        }
    }

    pub(super) fn resolve(&self) -> Light {
        let [azimuth, elevation] = self.sun.map_or([245.0, 35.0], DVec2::into);
        Light {
            azimuth,
            elevation,
            sun_color: self.sun_color.unwrap_or(Vec3::new(1.25, 1.17, 1.02)),
            ambient: self.ambient.map_or(Vec3::new(0.17, 0.22, 0.31), |level| Vec3::splat(level as f32)),
        }
    }
}

impl Light {
    /// The sun's colour, or black once it has set.
    pub fn sunlight(&self) -> Vec3 {
        if self.elevation < 0.0 { Vec3::ZERO } else { self.sun_color }
    }

    /// The unit vector toward the sun.
    pub fn to_sun(&self) -> Vec3 {
        let ((east, north), (up, level)) = (self.azimuth.to_radians().sin_cos(), self.elevation.to_radians().sin_cos());
        glam::DVec3::new(east * level, up, -north * level).as_vec3()
    }
}
