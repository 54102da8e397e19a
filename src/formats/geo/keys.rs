//! The keys of the GeoTIFF standard that matter here, and coordinate systems put into them.

use tiff::tags::Tag;

use super::units::{self, Unit};
use crate::terrain::GeoKeys;

pub const MODEL_TYPE: u16 = 1024;
pub const RASTER_TYPE: u16 = 1025;
pub const GEOGRAPHIC_CRS: u16 = 2048;
pub const ANGULAR_UNIT: u16 = 2054;
pub const PROJECTED_CRS: u16 = 3072;
const PROJECTED_CITATION: u16 = 3073;
pub const LINEAR_UNIT: u16 = 3076;
pub const LINEAR_UNIT_SIZE: u16 = 3077;
pub const VERTICAL_CRS: u16 = 4096;
pub const VERTICAL_UNIT: u16 = 4099;

/// EPSG's code for the projection of web maps.
pub const WEB_MERCATOR: u16 = 3857;

// Values of `MODEL_TYPE`.
const PROJECTED: u16 = 1;
const GEOGRAPHIC: u16 = 2;
const USER_DEFINED: u16 = 32767;
/// After these words, GDAL and ArcGIS take a citation for well-known text.
const WKT_MARK: &str = "ESRI PE String = ";

/// Metres, from no known origin.
pub fn local() -> GeoKeys {
    of_shorts(&[(LINEAR_UNIT, 9001)])
}

/// Longitude and latitude on WGS 84.
pub fn wgs_84() -> GeoKeys {
    of_shorts(&[(MODEL_TYPE, GEOGRAPHIC), (GEOGRAPHIC_CRS, 4326)])
}

/// The projected system that has this EPSG code.
pub fn projected(code: u16) -> GeoKeys {
    of_shorts(&[(MODEL_TYPE, PROJECTED), (PROJECTED_CRS, code)])
}

/// A zone of the Universal Transverse Mercator grid, on WGS 84.
pub fn utm(zone: u16, is_south: bool) -> Option<GeoKeys> {
    (1..=60).contains(&zone).then(|| projected(zone + if is_south { 32700 } else { 32600 }))
}

/// From the text of a `.prj` file. It has no keys if the text names no system. Of ArcInfo's older lines, only the unit
/// is kept.
pub fn from_prj(text: &str) -> GeoKeys {
    let text = ascii(&format!("{WKT_MARK}{}|", units::without_heights_in_other_units(text.trim())));
    match (units::unit_in_prj(&text.replace('|', " ")), u16::try_from(text.len())) {
        (Some(_), Ok(length)) if text.contains('[') => {
            let citation = [PROJECTED_CITATION, Tag::GeoAsciiParamsTag.to_u16(), length, 0];
            GeoKeys { keys: vec![[MODEL_TYPE, 0, 1, USER_DEFINED], citation], doubles: Vec::new(), text }
        }
        (Some(Unit::Degrees(_)), _) => of_shorts(&[(MODEL_TYPE, GEOGRAPHIC), (ANGULAR_UNIT, 9102)]),
        (Some(Unit::Metres(metres)), _) => {
            let size = [LINEAR_UNIT_SIZE, Tag::GeoDoubleParamsTag.to_u16(), 1, 0];
            GeoKeys { keys: vec![[LINEAR_UNIT, 0, 1, USER_DEFINED], size], doubles: vec![metres], text: String::new() }
        }
        (None, _) => GeoKeys::default(),
    }
}

/// From a TIFF's three tags. Keys that point beyond the other two tags are left out.
pub fn from_tags(directory: &[u16], doubles: &[f64], text: &str) -> GeoKeys {
    let is_whole = |&[_, holder, count, first]: &[u16; 4]| {
        let end = usize::from(first) + usize::from(count);
        match Tag::from_u16_exhaustive(holder) {
            Tag::GeoDoubleParamsTag => end <= doubles.len(),
            Tag::GeoAsciiParamsTag => end <= text.len(),
            _ => holder == 0 && count == 1,
        }
    };
    // The header ends with their number, and padding may follow them.
    let count = directory.get(3).map_or(0, |&count| count.min(1000).into());
    let keys = directory.as_chunks().0.iter().skip(1).take(count).copied().filter(is_whole).collect();
    GeoKeys { keys, doubles: doubles.to_vec(), text: ascii(text) }
}

impl GeoKeys {
    /// The value of a key that is a code.
    pub(in crate::formats) fn short(&self, id: u16) -> Option<u16> {
        Some(self.keys.iter().find(|key| key[..2] == [id, 0])?[3])
    }

    /// The values of a key that holds numbers. It is empty if there is no such key.
    pub(in crate::formats) fn numbers(&self, id: u16) -> &[f64] {
        let key = self.keys.iter().find(|key| key[..2] == [id, Tag::GeoDoubleParamsTag.to_u16()]);
        key.and_then(|&[_, _, count, first]| self.doubles.get(first.into()..)?.get(..count.into())).unwrap_or_default()
    }

    pub(in crate::formats) fn number(&self, id: u16) -> Option<f64> {
        self.numbers(id).first().copied()
    }

    /// Whether its keys say that coordinates are longitude and latitude.
    pub(in crate::formats) fn is_geographic(&self) -> bool {
        let is_implied = self.short(PROJECTED_CRS).is_none() && self.short(GEOGRAPHIC_CRS).is_some();
        self.short(MODEL_TYPE).map_or(is_implied, |model| model == GEOGRAPHIC)
    }

    /// The well-known text among its citations.
    pub(in crate::formats) fn wkt(&self) -> Option<&str> {
        self.text.split_once(WKT_MARK)?.1.split('|').next()
    }
}

/// A header, then the keys in order.
pub fn directory(system: &GeoKeys) -> Vec<u16> {
    let mut keys = [&system.keys[..], &[[RASTER_TYPE, 0, 1, 1]]].concat();
    keys.sort_unstable();
    // Only from version 1.1 on does GDAL read a vertical system unasked.
    let minor_version = keys.iter().any(|key| key[0] == VERTICAL_CRS).into();
    [&[[1, 1, minor_version, keys.len() as u16]], &keys[..]].concat().into_flattened()
}

fn of_shorts(shorts: &[(u16, u16)]) -> GeoKeys {
    GeoKeys { keys: shorts.iter().map(|&(id, value)| [id, 0, 1, value]).collect(), ..GeoKeys::default() }
}

/// Byte for byte, since keys point into it.
fn ascii(text: &str) -> String {
    text.bytes().map(|byte| if byte.is_ascii() && byte != 0 { byte.into() } else { '?' }).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn padding_after_a_files_keys_is_no_key() {
        let system = from_tags(&[1, 1, 0, 1, MODEL_TYPE, 0, 1, 2, 0, 0, 0, 0], &[], "");
        assert_eq!(directory(&system), [1, 1, 0, 2, MODEL_TYPE, 0, 1, 2, RASTER_TYPE, 0, 1, 1]);
    }
}
