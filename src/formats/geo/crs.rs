//! A coordinate reference system: what a map's coordinates mean on the Earth, or on another body.

use glam::{DVec2, DVec3};
use proj4rs::Proj;
use proj4rs::adaptors::transform_xyz;

use super::keys::{ANGULAR_UNIT, LINEAR_UNIT, LINEAR_UNIT_SIZE};
use super::proj_string::{self, ASSUMED_SHIFT};
use super::units::{self, Unit};
use crate::terrain::GeoKeys;

/// WGS 84's, in metres.
pub(in crate::formats) const EARTH_RADIUS: f64 = 6_378_137.0;

pub(in crate::formats) struct Crs {
    pub(super) unit: Unit,
    /// It is `None` if the file names only a unit, or a projection that the library lacks.
    projection: Option<Proj>,
    /// The projection with no datum, if its shift to WGS 84 is 0, which may only mean that the file gave none.
    without_datum: Option<Proj>,
    /// Its PROJ string, or nothing.
    definition: String,
}

impl Crs {
    /// It is `None` if the keys do not even give a unit.
    pub fn of(system: &GeoKeys) -> Option<Self> {
        let keyed_metres = system.short(LINEAR_UNIT).and_then(units::unit_coded).or(system.number(LINEAR_UNIT_SIZE));
        let mut definition = proj_string::of_keys(system, keyed_metres).unwrap_or_default();
        let unshifted = definition.replace(ASSUMED_SHIFT, "");
        let without_datum =
            Some(&unshifted).filter(|it| **it != definition).and_then(|it| Proj::from_proj_string(it).ok());
        // No datum on another ellipsoid lies where WGS 84 does.
        if without_datum.as_ref().is_some_and(|it| (it.ellipse_parameters().0 - EARTH_RADIUS).abs() > 1.0) {
            definition = unshifted;
        }
        let projection = Proj::from_proj_string(&definition).ok().filter(|projection| !projection.is_geocent());
        let unit = if system.is_geographic() {
            Unit::Degrees(match system.short(ANGULAR_UNIT) {
                Some(9101) => 1.0_f64.to_degrees(),
                Some(9103) => 1.0 / 60.0,
                Some(9104) => 1.0 / 3600.0,
                Some(9105 | 9106) => 0.9,
                _ => 1.0,
            })
        } else {
            let implied = |it: &Proj| if it.is_latlong() { Unit::Degrees(1.0) } else { Unit::Metres(it.to_meter()) };
            (keyed_metres.map(Unit::Metres))
                .or_else(|| units::unit_in_prj(system.wkt()?))
                .or(projection.as_ref().map(implied))?
        };
        let projection = projection.filter(|it| it.is_latlong() == matches!(unit, Unit::Degrees(_)));
        Some(Self { unit, projection, without_datum, definition })
    }

    /// Whether its coordinates can be turned into those of another system.
    pub fn is_on_the_globe(&self) -> bool {
        self.projection.is_some()
    }

    /// Whether the two count in the same unit.
    pub fn has_unit_of(&self, other: &Self) -> bool {
        match (self.unit, other.unit) {
            (Unit::Degrees(own), Unit::Degrees(other)) | (Unit::Metres(own), Unit::Metres(other)) => {
                (own / other - 1.0).abs() < 1e-9
            }
            _ => false,
        }
    }

    /// The length of a full turn of longitude in its coordinates, if they are angles.
    pub fn full_turn(&self) -> Option<f64> {
        if let Unit::Degrees(degrees) = self.unit { Some(360.0 / degrees) } else { None }
    }

    /// A point's coordinates in another system. Where one of the two is not on the globe, they are taken to be the same.
    pub fn convert(&self, point: DVec2, to: &Self) -> Option<DVec2> {
        let (Some(source), Some(target)) = (&self.projection, &to.projection) else { return Some(point) };
        let by = |source, target| Some(self.transform(point, [source, target])?.truncate() / to.library_unit(target));
        // Two files of one national grid may differ only in that one of them has lost its datum shift.
        let is_one_grid = || {
            let unshifted =
                by(self.without_datum.as_ref().unwrap_or(source), to.without_datum.as_ref().unwrap_or(target));
            unshifted.is_some_and(|it| it.distance(point) < if to.full_turn().is_some() { 1e-9 } else { 1e-3 })
        };
        let is_in_doubt = self.without_datum.is_some() || to.without_datum.is_some();
        let is_same = (self.unit, &self.definition) == (to.unit, &to.definition) || (is_in_doubt && is_one_grid());
        if is_same { Some(point) } else { by(source, target) }
    }

    /// Whether the two lie on different ellipsoids, and the shift between them is unknown.
    pub fn lacks_datum_shift(&self, other: &Self) -> bool {
        let has_shift = |crs: &Self| ["+towgs84", "+datum", "+nadgrids"].iter().any(|it| crs.definition.contains(it));
        // A sphere stands for WGS 84, as in Web Mercator and the MODIS grid.
        let radius = |crs: &Self| {
            let (major, minor) = crs.projection.as_ref()?.ellipse_parameters();
            Some(if major == minor { EARTH_RADIUS } else { major })
        };
        let differ = radius(self).zip(radius(other)).is_some_and(|(own, other)| (own - other).abs() > 1.0);
        differ && !(has_shift(self) && has_shift(other))
    }

    /// The ground that a step from `point` covers, as a vector in metres from the body's centre. It is `None` if the
    /// system is not on the globe, or `point` is off it.
    pub fn ground_step(&self, point: DVec2, step: DVec2) -> Option<DVec3> {
        // About 500 m: long against a projection's rounding, and short against the Earth's curve.
        let reach = match self.unit {
            Unit::Degrees(degrees) => 0.004 / degrees,
            Unit::Metres(metres) => 500.0 / metres,
        };
        // Spherical projections of the Earth take WGS 84's latitudes, so the ground is that ellipsoid for all.
        let source = self.projection.as_ref()?;
        let (major, minor) = source.ellipse_parameters();
        let is_earth = (major / EARTH_RADIUS - 1.0).abs() < 0.01;
        let body = if is_earth { "+ellps=WGS84".into() } else { format!("+a={major} +b={minor}") };
        let geocentric = Proj::from_proj_string(&format!("+proj=geocent {body}")).ok()?;
        let half = step.try_normalize()? * reach / 2.0;
        let chord = self.transform(point + half, [source, &geocentric])?
            - self.transform(point - half, [source, &geocentric])?;
        Some(chord * step.length() / reach)
    }

    fn transform(&self, point: DVec2, [source, target]: [&Proj; 2]) -> Option<DVec3> {
        let DVec2 { x, y } = Some(point * self.library_unit(source)).filter(|point| point.is_finite())?;
        transform_xyz(source, target, x, y, 0.0).ok().map(DVec3::from).filter(|point| point.is_finite())
    }

    /// Its unit in the library's terms: radians, or the unit of the PROJ string, which a file's keys may override.
    fn library_unit(&self, projection: &Proj) -> f64 {
        match self.unit {
            Unit::Degrees(degrees) => degrees.to_radians(),
            Unit::Metres(metres) => metres / projection.to_meter(),
        }
    }
}
