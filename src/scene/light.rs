//! Where the sun stands, and what the user says in place of what the sky would give. Colours are linear.

use glam::{DVec2, DVec3, Vec3};

use crate::values;

/// The sun. The [`Sky`](super::Sky) follows from it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Light {
    /// The sun's bearing, in degrees clockwise from north.
    pub azimuth: f64,
    /// The sun's height above the horizon, in degrees.
    pub elevation: f64,
    /// What a white surface that faces the sun shows of it, if not what comes through the air.
    pub sun_color: Option<Vec3>,
    /// What a white surface shows in open shade, if not the sky's own light.
    pub ambient: Option<Vec3>,
    /// Stops by which all light is brightened.
    pub exposure: f64,
}

/// How a scene is lit.
#[derive(Clone, Debug, Default, clap::Args)]
#[command(next_help_heading = "Light")]
pub struct LightOptions {
    /// Where the sun stands, in degrees: clockwise from north, and above the horizon [default: 250,24]
    #[arg(long, value_name = "AZIMUTH,ELEVATION", value_parser = values::sun, allow_hyphen_values = true)]
    pub sun: Option<DVec2>,

    /// The sun's linear colour; 1,1,1 shows a surface's own colour [default: what comes through the air]
    #[arg(long, value_name = "R,G,B", value_parser = values::color, allow_hyphen_values = true)]
    pub sun_color: Option<Vec3>,

    /// The strength of a neutral light from all sides; 0 leaves the shade black [default: the sky's light]
    #[arg(long, value_name = "LEVEL", value_parser = values::light_level, allow_hyphen_values = true)]
    pub ambient: Option<f64>,

    /// Brightens the picture by so many stops, or darkens it [default: 0]
    #[arg(long, value_name = "STOPS", value_parser = values::exposure, allow_hyphen_values = true)]
    pub exposure: Option<f64>,
}

impl LightOptions {
    pub(super) fn or(self, others: Self) -> Self {
        Self {
            sun: self.sun.or(others.sun),
            sun_color: self.sun_color.or(others.sun_color),
            ambient: self.ambient.or(others.ambient),
            exposure: self.exposure.or(others.exposure),
        }
    }

    pub(super) fn resolve(&self) -> Light {
        let [azimuth, elevation] = self.sun.map_or([250.0, 24.0], DVec2::into);
        let ambient = self.ambient.map(|level| Vec3::splat(level as f32));
        Light { azimuth, elevation, sun_color: self.sun_color, ambient, exposure: self.exposure.unwrap_or(0.0) }
    }
}

impl Light {
    /// The unit vector toward the sun's place on the horizon: east, then south.
    pub fn bearing(&self) -> DVec2 {
        let (east, north) = self.azimuth.to_radians().sin_cos();
        DVec2::new(east, -north)
    }

    /// The unit vector toward the sun.
    pub fn to_sun(&self) -> Vec3 {
        let (up, level) = self.elevation.to_radians().sin_cos();
        DVec3::new(self.bearing().x * level, up, self.bearing().y * level).as_vec3()
    }
}
