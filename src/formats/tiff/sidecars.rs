//! The files beside a TIFF that stand in for its tags: `.tfw`, `.prj` and `.aux.xml`.

use std::path::{Path, PathBuf};

use anyhow::Result;
use glam::DVec2;

use crate::formats::crs::Crs;
use crate::formats::placement::Placement;
use crate::formats::source::{Source, beside};

/// Their texts. Each may be empty.
#[derive(Default)]
pub(super) struct Sidecars {
    world: String,
    pub projection: String,
    /// GDAL's `.aux.xml`, which overrides the tags.
    auxiliary: String,
}

fn extensions(path: &Path) -> [String; 3] {
    ["tfw".into(), "prj".into(), format!("{}.aux.xml", path.extension().unwrap_or_default().display())]
}

/// Every file that may stand beside a heightmap and change its meaning. An ESRI grid's `.prj` is among them.
pub fn sidecar_paths(path: &Path) -> impl Iterator<Item = PathBuf> {
    extensions(path).into_iter().flat_map(move |extension| beside(path, &extension))
}

impl Sidecars {
    pub fn read(source: &Source) -> Result<Self> {
        let [world, projection, auxiliary] = extensions(source.path);
        Ok(Self {
            world: source.sidecar(&world)?,
            projection: source.sidecar(&projection)?,
            auxiliary: source.sidecar(&auxiliary)?,
        })
    }

    /// Only the `.aux.xml`. The others have no `.tif` in their names, and may belong to another file beside it.
    pub fn without_shared(self) -> Self {
        Self { auxiliary: self.auxiliary, ..Self::default() }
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
