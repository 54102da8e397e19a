//! Where a survey lies on a map. It is kept from the file, to say where the cursor is and to be written again.

use glam::{DVec2, UVec2};
use serde::{Deserialize, Serialize};

/// Map coordinates, with x eastward and y northward, in the units of `system`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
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
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct GeoKeys {
    /// Each key's id, the tag that holds its value or 0, a count, and the value or its index.
    pub keys: Vec<[u16; 4]>,
    /// The values that are numbers.
    pub doubles: Vec<f64>,
    /// The values that are text.
    pub text: String,
}

impl Georeference {
    /// Columns run eastward from `corner`, and rows southward.
    pub fn north_up(corner: DVec2, cell: DVec2, system: GeoKeys) -> Self {
        Self { corner, across: cell.with_y(0.0), down: -cell.with_x(0.0), system }
    }

    /// From the six numbers that GDAL calls a geotransform, in no known system.
    pub fn from_gdal([x, across_x, down_x, y, across_y, down_y]: [f64; 6]) -> Self {
        let [corner, across, down] = [[x, y], [across_x, across_y], [down_x, down_y]].map(DVec2::from);
        Self { corner, across, down, system: GeoKeys::default() }
    }

    /// The place of a raster which starts at this one's sample `first`.
    pub fn starting_at(&self, first: DVec2) -> Self {
        Self { corner: self.corner + self.across * first.x + self.down * first.y, ..self.clone() }
    }

    /// The map coordinates of the middle of a raster of this size.
    pub fn middle(&self, size: UVec2) -> DVec2 {
        self.locate((size - 1).as_dvec2() / 2.0)
    }

    /// The map coordinates of a point given in samples.
    pub fn locate(&self, point: DVec2) -> DVec2 {
        self.corner + self.across * (point.x + 0.5) + self.down * (point.y + 0.5)
    }
}
