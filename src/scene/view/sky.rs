//! The sky, from sunlight scattered by the air: once exactly, and roughly thereafter.
//!
//! All colours are linear and already exposed: 1 is what a white surface shows at full strength.

use std::f32::consts::PI;

use glam::{UVec2, Vec2, Vec3, vec3};

use crate::constants::{SKY_LUT_HEIGHT, SKY_LUT_WIDTH};
use crate::scene::view::light::Light;
use crate::terrain::{Region, Window, grid};

// The Earth's air, in kilometres and per kilometre, at the wavelengths of red, green and blue.
const GROUND_RADIUS: f32 = 6360.0;
const TOP_RADIUS: f32 = 6440.0;
const EYE_ALTITUDE: f32 = 1.0;
const RAYLEIGH: Vec3 = vec3(0.0058, 0.0135, 0.0331);
const MIE: f32 = 0.012;
const OZONE: Vec3 = vec3(0.00065, 0.00188, 0.000085);
/// How strongly dust scatters forward.
const MIE_ASYMMETRY: f32 = 0.72;

const LUMA: Vec3 = vec3(0.2126, 0.7152, 0.0722);
/// Makes the sun of mid-morning white, as a camera set for daylight does.
const WHITE_BALANCE: Vec3 = vec3(0.95, 0.99, 1.09);
/// What bounces off the ground around a point.
const GROUND_ALBEDO: Vec3 = vec3(0.15, 0.14, 0.10);

/// The light of one position of the sun.
#[derive(Clone, Debug)]
pub struct Sky {
    /// The sky's colour. Across, sin(a / 2) for the bearing a from the sun's; down, the root of the elevation's sine.
    pub lut: Window<Vec3>,
    /// What a white surface that faces the sun shows of it.
    pub sun: Vec3,
    /// What a level one shows of the sky.
    pub ambient: Vec3,
    /// How much more than that one shows when it is upright and faces the sun's side.
    pub ambient_gradient: Vec3,
    /// What takes the sky's place where ground hides it.
    pub bounce: Vec3,
}

impl Sky {
    /// The size of its lookup table.
    pub const SIZE: UVec2 = UVec2::new(SKY_LUT_WIDTH, SKY_LUT_HEIGHT);

    /// Computes the sky, which takes a few milliseconds.
    pub fn new(light: &Light) -> Self {
        let (rise, level) = (light.elevation as f32).to_radians().sin_cos();
        let to_sun = vec3(level, rise, 0.0);
        let direction = |at: UVec2| {
            let Vec2 { x: half_sine, y: root } = at.as_vec2() / (Self::SIZE - 1).as_vec2();
            let (cos, level) = (1.0 - 2.0 * half_sine * half_sine, (1.0 - root.powi(4)).sqrt());
            vec3(cos * level, root * root, (1.0 - cos * cos).max(0.0).sqrt() * level)
        };
        let mut lut = Window::par_from_fn(Region::up_to(Self::SIZE - 1), |at| scattered(direction(at), to_sun));

        let (mut ambient, mut gradient, mut total) = (Vec3::ZERO, Vec3::ZERO, 0.0);
        for at in grid::points(Self::SIZE - 1) {
            let (this, next) = (direction(at), direction(at + 1));
            let area = (next.y - this.y) * (next.z.atan2(next.x) - this.z.atan2(this.x)).abs().min(0.3);
            ambient += lut.at(at) * area * this.y;
            gradient += lut.at(at) * area * this.x / 2.0;
            total += area * this.y;
        }
        // A clear sky alone leaves the shade darker and bluer than an eye that adapts finds it.
        let (ambient, gradient) = (
            (2.1 - 0.7 * rise.max(0.0).sqrt()) * (ambient / total).lerp(Vec3::splat(LUMA.dot(ambient / total)), 0.25),
            gradient / total,
        );
        let has_risen = ((light.elevation as f32 + 0.5) * 2.0).clamp(0.0, 1.0);
        let sun = transmittance(Vec3::Y * (GROUND_RADIUS + EYE_ALTITUDE), to_sun) * has_risen;

        // As a camera would, it makes up for most of the fading light, and not for the night.
        let metered = LUMA.dot(ambient + sun * (0.15 + 1.1 * rise.max(0.0))).max(0.02);
        let brightening = light.exposure.exp2() as f32;
        let exposure = WHITE_BALANCE * 1.62 / metered.powf(0.8) * brightening;
        // Seen directly, a high sun's sky would be as dark as through a polariser.
        lut.values.iter_mut().for_each(|color| *color *= exposure * (1.0 + 0.6 * rise.max(0.0)));
        // The glow around a low sun would turn white in tone mapping.
        lut.values.iter_mut().for_each(|color| *color /= 1.0 + 0.9 * (LUMA.dot(*color) / brightening - 0.45).max(0.0));
        let sun = light.sun_color.map_or(sun * exposure, |color| color * has_risen * brightening);
        match light.ambient.map(|ambient| ambient * brightening) {
            Some(ambient) => {
                Self { lut, sun, ambient, ambient_gradient: Vec3::ZERO, bounce: ambient * LUMA.dot(GROUND_ALBEDO) }
            }
            None => {
                let (ambient, bounce) =
                    (ambient * exposure, GROUND_ALBEDO * (ambient * exposure + sun * (0.2 + 0.6 * rise.max(0.0))));
                Self {
                    lut,
                    sun,
                    ambient,
                    ambient_gradient: (gradient * exposure).clamp(-ambient / 2.0, ambient / 2.0),
                    bounce,
                }
            }
        }
    }

    /// The colour of far haze toward the sun, across it, and away from it.
    pub fn haze(&self) -> [Vec3; 3] {
        // Clear of the sun's own glow.
        [0.3, 0.707, 1.0]
            .map(|half_sine: f32| self.lut.at(UVec2::new((half_sine * (Self::SIZE.x - 1) as f32) as u32, 7)))
    }
}

/// The light that comes from a direction, under a sun of strength 1.
fn scattered(direction: Vec3, to_sun: Vec3) -> Vec3 {
    const STEPS: u32 = 16;
    let (eye, cos) = (Vec3::Y * (GROUND_RADIUS + EYE_ALTITUDE), direction.dot(to_sun));
    let rayleigh_phase = 3.0 / (16.0 * PI) * (1.0 + cos * cos);
    let g = MIE_ASYMMETRY;
    let mie_phase = (1.0 - g * g) / (4.0 * PI * (1.0 + g * g - 2.0 * g * cos).powf(1.5));
    // Light that was scattered before comes from the whole sky, which is lit high up and is blue.
    let diffuse = 0.034
        * vec3(0.55, 0.76, 1.25)
        * transmittance(Vec3::Y * (GROUND_RADIUS + 18.0), to_sun)
        * (0.25 + to_sun.y).clamp(0.0, 1.0).sqrt();

    let (mut light, mut through) = (Vec3::splat(2e-4) * vec3(0.5, 0.7, 1.2), Vec3::ONE);
    for (point, length) in march(eye, direction, STEPS) {
        let (rayleigh, mie, extinction) = air(point);
        let source =
            (rayleigh * rayleigh_phase + mie * mie_phase) * transmittance(point, to_sun) + (rayleigh + mie) * diffuse;
        let kept = (-extinction * length).exp();
        light += through * source * (1.0 - kept) / extinction.max(Vec3::splat(1e-12));
        through *= kept;
    }
    light * PI
}

fn transmittance(from: Vec3, direction: Vec3) -> Vec3 {
    (-march(from, direction, 8).map(|(point, length)| air(point).2 * length).sum::<Vec3>()).exp()
}

/// The middles and lengths of steps to the top of the air. They are short at first, where it is dense.
fn march(from: Vec3, direction: Vec3, steps: u32) -> impl Iterator<Item = (Vec3, f32)> {
    let along = from.dot(direction);
    let reach = (along * along + (TOP_RADIUS - from.length()) * (TOP_RADIUS + from.length())).max(0.0).sqrt() - along;
    (0..steps).map(move |step| {
        let [start, end] = [step, step + 1].map(|step| reach * (step as f32 / steps as f32).powi(2));
        (from + direction * start.midpoint(end), end - start)
    })
}

/// Scattering by molecules and by dust, and all that is lost. Below the ground the air goes on thickening, and so
/// serves as the Earth's shadow.
fn air(point: Vec3) -> (Vec3, f32, Vec3) {
    let altitude = (point.length() - GROUND_RADIUS).max(-20.0);
    let (rayleigh, mie) = (RAYLEIGH * (-altitude / 8.0).exp(), MIE * (-altitude / 1.2).exp());
    (rayleigh, mie, rayleigh + 1.1 * mie + OZONE * (1.0 - (altitude - 25.0).abs() / 15.0).max(0.0))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn under(elevation: f64) -> Sky {
        Sky::new(&Light { azimuth: 0.0, elevation, sun_color: None, ambient: None, exposure: 0.0 })
    }

    #[test]
    fn noon_is_white_under_blue_and_dusk_is_red_toward_the_sun() {
        let (noon, dusk) = (under(70.0), under(2.0));
        assert!(noon.sun.x / noon.sun.z < 1.4 && dusk.sun.x / dusk.sun.z > 5.0);
        assert!(
            noon.ambient.z > 1.5 * noon.ambient.x
                && dusk.haze()[0].x > dusk.haze()[0].z
                && dusk.haze()[0].x > dusk.haze()[2].x
        );
        for sky in (-18..=18).map(|step| under(5.0 * f64::from(step))) {
            assert!(
                sky.lut
                    .values
                    .iter()
                    .chain([&sky.sun, &sky.ambient])
                    .all(|color| color.is_finite() && color.min_element() >= 0.0)
            );
        }
        assert!(under(-3.0).sun == Vec3::ZERO && under(-3.0).ambient.z > 0.02);
    }
}
