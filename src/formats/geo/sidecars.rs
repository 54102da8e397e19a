//! The files beside a raster that say where it lies: `.aux.xml`, a world file, `.hdr` and `.prj`.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use glam::{DVec2, UVec2};
use roxmltree::Document;

use super::crs::Crs;
use super::metadata::Metadata;
use super::{hdr, keys, units};
use crate::formats::source::{added, beside, find_beside, read_text};
use crate::terrain::Georeference;

/// The extensions that a raster's world file may have. For a PNG they are `pgw`, `pngw` and `wld`.
fn world_extensions(path: &Path) -> [String; 3] {
    let own = crate::formats::extension(path);
    let ends: String = own.chars().take(1).chain(own.chars().next_back()).collect();
    [format!("{ends}w"), format!("{own}w"), "wld".into()]
}

/// Every file that may stand beside a raster and change its meaning, its mask among them.
pub fn sidecar_paths(path: &Path) -> impl Iterator<Item = PathBuf> {
    let others = ["prj".into(), "hdr".into(), added(path, "hdr"), added(path, "aux.xml"), added(path, "msk")];
    world_extensions(path).into_iter().chain(others).flat_map(move |extension| beside(path, &extension))
}

pub(in crate::formats) fn find_world_file(path: &Path) -> Option<PathBuf> {
    world_extensions(path).iter().find_map(|extension| find_beside(path, extension))
}

impl Metadata {
    /// Adds the sidecars of the raster at `path`, in GDAL's order: the `.aux.xml` overrides the raster's own tags, and
    /// the others stand in for tags that it lacks.
    pub fn with_sidecars(self, path: &Path, size: UVec2, notes: &mut Vec<String>) -> Result<Self> {
        let mut all = self.with_aux_xml(path, notes)?;
        // Only the `.aux.xml` has the raster's whole name in its own. The others may belong to a file beside it.
        if all.is_from_oreum {
            return Ok(all);
        }
        if all.transform.is_none() {
            all.transform = find_world_file(path).map(|world| read_world_file(&world)).transpose()?;
        }
        if let Some(header) = hdr::find(path).filter(|_| all.transform.is_none()) {
            hdr::add_place(&mut all, &read_text(&header)?, size);
        }
        if let Some(projection) = find_beside(path, "prj").filter(|_| all.transform.is_some()) {
            let text = read_text(&projection)?;
            all.unit_in_prj = all.unit_in_prj.or(units::height_unit_in_prj(&text));
            if Crs::of(&all.system).is_none() {
                all.system = keys::from_prj(&text);
            }
        }
        if all.has_control_points && all.transform.is_none() {
            notes.push("it has only control points, which do not place it; gdalwarp makes a grid of them".into());
        }
        Ok(all)
    }

    fn with_aux_xml(mut self, path: &Path, notes: &mut Vec<String>) -> Result<Self> {
        let Some(path) = find_beside(path, &added(path, "aux.xml")) else { return Ok(self) };
        let text = read_text(&path)?;
        let Ok(document) = Document::parse(&text) else {
            notes.push(format!("{} is not XML, and is passed over", path.display()));
            return Ok(self);
        };
        // For a band's property, the first such element is the first band's.
        let element = |name: &str| document.descendants().find(|element| element.has_tag_name(name))?.text();
        let number = |name: &str| number(element(name)?.trim());
        let transform = element("GeoTransform").and_then(six_numbers);
        self.transform = transform.map(Georeference::from_gdal).or(self.transform);
        if let Some(text) = element("SRS") {
            self.system = Some(keys::from_prj(text)).filter(|it| !it.keys.is_empty()).unwrap_or(self.system);
            self.unit_in_prj = units::height_unit_in_prj(text);
        }
        self.nodata = number("NoDataValue").or(self.nodata);
        (self.scale, self.offset) = (number("Scale").or(self.scale), number("Offset").or(self.offset));
        self.unit_name = element("UnitType").map(str::to_owned).or(self.unit_name);
        let colours =
            document.descendants().filter(|element| element.has_tag_name("ColorInterp")).filter_map(|colour| {
                let band: usize = colour.parent()?.attribute("band")?.parse().ok()?;
                Some((band.checked_sub(1)?, colour.text()?.to_owned()))
            });
        self.colours.splice(..0, colours);
        Ok(self)
    }
}

/// A world file has the steps across and down, and then the middle of the first cell.
fn read_world_file(path: &Path) -> Result<Georeference> {
    let [across_x, across_y, down_x, down_y, x, y] = six_numbers(&read_text(path)?)
        .with_context(|| format!("its world file {} does not hold six numbers; mend or remove it", path.display()))?;
    Ok(Georeference::from_gdal([x, across_x, down_x, y, across_y, down_y]).starting_at(DVec2::splat(-0.5)))
}

/// The first six words. Some programs write more after them.
fn six_numbers(text: &str) -> Option<[f64; 6]> {
    let words =
        text.split(|letter: char| letter.is_whitespace() || letter.is_control()).filter(|word| !word.is_empty());
    words.take(6).map(number).collect::<Option<Vec<_>>>()?.try_into().ok()
}

/// A comma at its end parts it from the next number, and one within it is a decimal comma.
fn number(word: &str) -> Option<f64> {
    word.trim_end_matches(',').replace(',', ".").parse().ok()
}
