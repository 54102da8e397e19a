//! Where a raster lies on a map, and so how large its cells are on the ground.

use glam::{BVec2, DVec2, UVec2};

use super::crs::Crs;
use crate::terrain::Span;

/// Map coordinates, with x eastward and y northward, in the units of `crs`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Placement {
    /// The outer corner of the first sample's cell.
    pub corner: DVec2,
    /// The step to the next column.
    pub across: DVec2,
    /// The step to the next row.
    pub down: DVec2,
    pub crs: Option<Crs>,
}

impl Placement {
    pub fn north_up(north_west: DVec2, cell: DVec2, crs: Option<Crs>) -> Self {
        Self { corner: north_west, across: DVec2::new(cell.x, 0.0), down: DVec2::new(0.0, -cell.y), crs }
    }

    /// Makes its columns run eastward and its rows southward, and returns which of the two it turned round.
    pub fn turn_north_up(&mut self, size: UVec2, notes: &mut Vec<String>) -> BVec2 {
        let runs_west = self.across.x < 0.0;
        // With x and y as on a map, east turns clockwise into south.
        let runs_north = (self.across.perp_dot(self.down) > 0.0) != runs_west;
        if runs_north {
            (self.corner, self.down) = (self.corner + self.down * f64::from(size.y), -self.down);
            notes.push("its rows are stored from south to north, and are turned over".into());
        }
        if runs_west {
            (self.corner, self.across) = (self.corner + self.across * f64::from(size.x), -self.across);
        }
        let rotation = (self.across.y / self.across.x).atan().to_degrees();
        if rotation.abs() > 0.01 {
            notes.push(format!("its grid is turned {rotation:.1}° from north, and is drawn as if it were not"));
        }
        BVec2::new(runs_west, runs_north)
    }

    /// A cell's sides in metres, at the raster's middle. `stored` is the span of its values.
    pub fn ground_cell(&self, size: UVec2, stored: Span, notes: &mut Vec<String>) -> DVec2 {
        let far_corner = self.corner + self.across * f64::from(size.x) + self.down * f64::from(size.y);
        let crs = self.crs.unwrap_or_else(|| {
            let is_degrees = self.looks_like_degrees(far_corner, stored);
            let unit = if is_degrees { "degrees" } else { "metres" };
            notes.push(format!(
                "the file names no known coordinate system, so its cells are taken as {unit}; --cell-size sets them"
            ));
            if is_degrees { Crs::DEGREES } else { Crs::METRES }
        });
        let (metres, unit) = crs.ground_metres(self.corner.midpoint(far_corner).y);
        let cell = DVec2::new((self.across * metres).length(), (self.down * metres).length());
        notes.extend(unit.map(|unit| format!("cells are in {unit}: {:.3} by {:.3} m of ground", cell.x, cell.y)));
        cell
    }

    /// It must fit on the globe, and make no sense in metres: cells under a centimetre, or a needle of a terrain.
    fn looks_like_degrees(&self, far_corner: DVec2, stored: Span) -> bool {
        let cell = self.across.length().max(self.down.length());
        let (reach, nearest) = (self.corner.abs().max(far_corner.abs()), self.corner.abs().min(far_corner.abs()));
        let relief = f64::from(stored.high) - f64::from(stored.low);
        // A made-up grid starts at 0, 0.
        let is_needle = nearest.max_element() > cell * 1e-6
            && relief > 5.0 * (far_corner - self.corner).abs().max_element()
            && (cell < 1.0 || relief > 1000.0);
        reach.cmple(DVec2::new(360.0, 90.0) + cell).all() && (cell < 0.01 || is_needle)
    }
}
