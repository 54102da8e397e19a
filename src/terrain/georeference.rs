//! Where a survey lies on a map. It is kept from the file, to say where the cursor is and to be written again.

use glam::DVec2;

/// Map coordinates, with x eastward and y northward, in the units of `system`.
#[derive(Clone, Debug, PartialEq)]
pub struct Georeference {
    /// The outer corner of the first sample's cell.
    pub corner: DVec2,
    /// The step to the next column.
    pub across: DVec2,
    /// The step to the next row.
    pub down: DVec2,
    /// What the coordinates mean.
    pub system: GeoKeys,
}

/// A coordinate system, as GeoTIFF's three tags hold it.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct GeoKeys {
    /// Each key's id, the tag that holds its value or 0, a count, and the value or its index.
    pub keys: Vec<[u16; 4]>,
    /// The values that are numbers.
    pub doubles: Vec<f64>,
    /// The values that are text.
    pub text: String,
}

impl Georeference {
    /// The map coordinates of a point given in samples.
    pub fn locate(&self, point: DVec2) -> DVec2 {
        self.corner + self.across * (point.x + 0.5) + self.down * (point.y + 0.5)
    }
}
