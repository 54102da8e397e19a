//! The files beside a TIFF that stand in for its tags: `.tfw`, `.prj` and `.aux.xml`.

use anyhow::Result;
use glam::DVec2;

use crate::formats::crs::Crs;
use crate::formats::placement::Placement;
use crate::formats::source::Source;

/// Their texts. Each may be empty.
pub(super) struct Sidecars {
    world: String,
    pub projection: String,
    /// GDAL's `.aux.xml`, which overrides the tags.
    auxiliary: String,
}

impl Sidecars {
    pub fn read(source: &Source) -> Result<Self> {
        let auxiliary = format!("{}.aux.xml", source.path.extension().unwrap_or_default().display());
        Ok(Self {
            world: source.sidecar("tfw")?,
            projection: source.sidecar("prj")?,
            auxiliary: source.sidecar(&auxiliary)?,
        })
    }

    /// The first such element in the `.aux.xml`, which for a band's property is the first band's.
    pub fn element(&self, name: &str) -> Option<String> {
        let document = roxmltree::Document::parse(&self.auxiliary).ok()?;
        document.descendants().find(|element| element.has_tag_name(name))?.text().map(str::to_owned)
    }

    pub fn placement(&self, crs: Option<Crs>) -> Option<Placement> {
        let numbers = |text: &str| {
            text.split_whitespace()
                .map(|word| word.trim_end_matches(',').replace(',', ".").parse().ok())
                .collect::<Option<Vec<f64>>>()
        };
        if let Some(&[x, across_x, down_x, y, across_y, down_y]) =
            self.element("GeoTransform").and_then(|text| numbers(&text)).as_deref()
        {
            return Some(Placement {
                corner: DVec2::new(x, y),
                across: DVec2::new(across_x, across_y),
                down: DVec2::new(down_x, down_y),
                crs,
            });
        }
        // A world file has the steps across and down, then the middle of the first cell.
        let &[across, down, middle] = numbers(&self.world)?.as_chunks::<2>().0 else { return None };
        let [across, down, middle] = [across, down, middle].map(DVec2::from);
        Some(Placement { corner: middle - (across + down) / 2.0, across, down, crs })
    }
}
