//! Where the sun stands, and what the user says in place of what the sky would give. Colours are linear.

use glam::{DVec2, DVec3, Vec3};

use crate::options::{options, values};

/// The sun. The [`Sky`](crate::scene::Sky) follows from it.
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

options! {
    /// How a scene is lit.
    pub struct LightOptions under "Light" {
        /// Where the sun stands, in degrees: clockwise from north, and above the horizon [default: 250,24]
        sun: DVec2 = "AZIMUTH,ELEVATION", values::sun;
        /// The sun's linear colour; 1,1,1 shows a surface's own colour [default: what comes through the air]
        sun_color: Vec3 = "R,G,B", values::color;
        /// The strength of a neutral light from all sides; 0 leaves the shade black [default: the sky's light]
        ambient: f64 = "LEVEL", values::within(0.0..=10.0);
        /// Brightens the picture by so many stops, or darkens it [default: 0]
        exposure: f64 = "STOPS", values::within(-10.0..=10.0);
    }
}

impl LightOptions {
    pub(in crate::scene) fn resolve(&self) -> Light {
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
