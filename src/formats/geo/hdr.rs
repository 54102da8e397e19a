//! The place that an ENVI or ESRI `.hdr` gives to an image beside it. Bare samples with such a header are left to GDAL.

use std::path::{Path, PathBuf};

use glam::{DVec2, UVec2};

use super::keys;
use super::metadata::Metadata;
use crate::formats::extension;
use crate::formats::source::{added, find_beside};
use crate::terrain::Georeference;

/// The extensions of the files that a `.hdr` is made for.
const OWNERS: [&str; 8] = ["bil", "bip", "bsq", "flt", "img", "dat", "bin", ""];

/// A raster's header: `a.png.hdr`, or `a.hdr` unless that belongs to another file, such as `a.bil`.
pub(in crate::formats) fn find(path: &Path) -> Option<PathBuf> {
    let is_shared = || OWNERS.iter().any(|owner| find_beside(path, owner).is_some());
    let own = find_beside(path, &added(path, "hdr"));
    own.or_else(|| find_beside(path, "hdr").filter(|_| OWNERS.contains(&&*extension(path)) || !is_shared()))
}

/// Sets the transform and system, if the header has a place for a raster of this size.
pub(super) fn add_place(metadata: &mut Metadata, text: &str, size: UVec2) {
    // ENVI writes `key = value`, and ESRI `KEY value`. A value in braces may take several lines.
    let value = |key: &str| {
        let lower = text.to_ascii_lowercase();
        let starts_a_line = |&(at, _): &(usize, &str)| lower[..at].trim_end_matches(' ').ends_with('\n') || at == 0;
        let rest =
            text[lower.match_indices(key).find(starts_a_line)?.0 + key.len()..].trim_start_matches([' ', '\t', '=']);
        rest.strip_prefix('{').map_or(rest.lines().next(), |braced| braced.split('}').next()).map(str::trim)
    };
    let number = |keys: &[&str]| keys.iter().find_map(|key| value(key)?.parse::<f64>().ok());
    let pair = |x: &[&str], y: &[&str]| Some(DVec2::new(number(x)?, number(y)?));
    if pair(&["samples", "ncols"], &["lines", "nrows"]).is_some_and(|own| own != size.as_dvec2()) {
        return;
    }

    if let Some(info) = value("map info") {
        // The projection's name; a pixel, counted from 1; its corner on the map; the cell; then details of the system.
        let fields: Vec<_> = info.split(',').map(|field| field.trim().to_lowercase()).collect();
        let field = |index: usize| fields.get(index)?.parse::<f64>().ok();
        let pair = |index: usize| Some(DVec2::new(field(index)?, field(index + 1)?));
        let (Some(pixel), Some(point), Some(cell)) = (pair(1), pair(3), pair(5)) else { return };
        let degrees = fields.iter().find_map(|field| field.strip_prefix("rotation=")?.trim().parse::<f64>().ok());
        let east = DVec2::from_angle(degrees.unwrap_or(0.0).to_radians());
        let (across, down) = (east * cell.x, -east.perp() * cell.y);
        let corner = point - across * (pixel.x - 1.0) - down * (pixel.y - 1.0);
        metadata.transform = Some(Georeference { corner, across, down, system: Default::default() });
        let named = || match &*fields[0] {
            "utm" if fields.contains(&"wgs-84".into()) => keys::utm(field(7)? as u16, fields.get(8)? == "south"),
            "geographic lat/lon" => Some(keys::wgs_84()),
            _ => None,
        };
        metadata.system = value("coordinate system string").map(keys::from_prj).or_else(named).unwrap_or_default();
    } else if let Some(cell) = pair(&["xdim", "cellsize"], &["ydim", "cellsize"]) {
        let by_middle = pair(&["ulxmap"], &["ulymap"]).map(|middle| middle + cell * DVec2::new(-0.5, 0.5));
        let by_corner = pair(&["xllcorner"], &["yllcorner"]).map(|it| it + DVec2::Y * cell.y * f64::from(size.y));
        metadata.transform =
            by_middle.or(by_corner).map(|corner| Georeference::north_up(corner, cell, Default::default()));
    }
}
