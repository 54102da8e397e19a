//! Where a raster lies on a map, and so how large its cells are on the ground.

use glam::{DVec2, UVec2};

use super::crs::Crs;
use super::keys;
use super::units::{self, Unit};
use crate::terrain::{Georeference, Span};

/// A projection that is this near to true scale counts as true, so that a survey's 10 m cells in UTM stay 10 m.
const TRUE_SCALE_TOLERANCE: f64 = 0.002;
/// In degrees: how far from a right angle a grid's axes may meet on the ground before a note says so.
const SKEW_TOLERANCE: f64 = 2.0;

/// What a raster's header says of its grid.
#[derive(Clone, Debug)]
pub struct Outline {
    /// Samples across and down.
    pub size: UVec2,
    /// Where it lies on a map, if it says.
    pub place: Option<Georeference>,
}

/// A cell's sides in metres, at the raster's middle. `stored` is the span of its values.
pub(in crate::formats) fn ground_cell(
    place: &Georeference,
    size: UVec2,
    stored: Span,
    notes: &mut Vec<String>,
) -> DVec2 {
    let middle = place.middle(size);
    let crs = named_crs(place, size).or_else(|| {
        let guess = guess_crs(place, size, stored);
        let unit = if guess.is_some() { "degrees" } else { "metres" };
        notes.push(format!(
            "the file names no known coordinate system, so its cells are taken as {unit}; --cell-size sets them"
        ));
        guess
    });
    let steps = DVec2::new(place.across.length(), place.down.length());
    let Some(crs) = crs else { return steps };

    let ground = crs.ground_step(middle, place.across).zip(crs.ground_step(middle, place.down));
    let measured = ground.map(|(across, down)| DVec2::new(across.length(), down.length()));
    let (cell, cause) = match (crs.unit, measured) {
        (Unit::Degrees(degrees), _) => {
            (measured.unwrap_or(steps), Some(format!("degrees, at latitude {:.2}", middle.y * degrees)))
        }
        (Unit::Metres(metres), Some(cell))
            if !(cell / steps / metres).abs_diff_eq(DVec2::ONE, TRUE_SCALE_TOLERANCE) =>
        {
            (cell, Some("a projection that is not true to scale here".into()))
        }
        (Unit::Metres(metres), _) => (steps * metres, (metres != 1.0).then(|| units::unit_name(metres))),
    };
    notes.extend(cause.map(|cause| format!("cells are in {cause}: {:.3} by {:.3} m of ground", cell.x, cell.y)));
    match ground.map(|(across, down)| (across.angle_between(down).to_degrees() - 90.0).abs()) {
        Some(skew) if skew > SKEW_TOLERANCE => notes.push(format!(
            "on the ground its rows and columns are {skew:.0}° from a right angle, and they are drawn at one; \
             gdalwarp -t_srs can put it in a local projection"
        )),
        None if place.system.short(keys::MODEL_TYPE).is_some() => notes.push(
            "its projection is unknown, or does not reach its coordinates, so it counts as true to scale; \
             --cell-size sets the cells"
                .into(),
        ),
        _ => {}
    }
    cell
}

/// The system that a raster names, unless it names degrees and lies off the globe: metres are sometimes labelled so.
pub(super) fn named_crs(place: &Georeference, size: UVec2) -> Option<Crs> {
    Crs::of(&place.system)
        .filter(|crs| crs.full_turn().is_none() || crs.ground_step(place.middle(size), place.down).is_some())
}

/// Longitude and latitude, for a raster that names no system and whose numbers look like degrees. It must fit on the
/// globe, and make no sense in metres: cells under a centimetre, or a needle of a terrain.
pub(super) fn guess_crs(place: &Georeference, size: UVec2, stored: Span) -> Option<Crs> {
    let (corner, far_corner) = (place.corner, place.locate(size.as_dvec2() - 0.5));
    let cell = place.across.length().max(place.down.length());
    let (reach, nearest) = (corner.abs().max(far_corner.abs()), corner.abs().min(far_corner.abs()));
    let relief = f64::from(stored.high) - f64::from(stored.low);
    // A made-up grid starts at 0, 0.
    let is_needle = nearest.max_element() > cell * 1e-6
        && relief > 5.0 * (far_corner - corner).abs().max_element()
        && (cell < 1.0 || relief > 1000.0);
    let is_degrees = reach.cmple(DVec2::new(360.0, 90.0) + cell).all() && (cell < 0.01 || is_needle);
    is_degrees.then(|| Crs::of(&keys::wgs_84()))?
}
