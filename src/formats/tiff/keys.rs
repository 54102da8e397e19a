//! The keys of the GeoTIFF standard that matter here, and coordinate systems put into them.

use tiff::tags::Tag;

use crate::formats::crs::{self, Crs};
use crate::terrain::GeoKeys;

pub const MODEL_TYPE: u16 = 1024;
pub const RASTER_TYPE: u16 = 1025;
pub const GEOGRAPHIC_CRS: u16 = 2048;
pub const ANGULAR_UNIT: u16 = 2054;
pub const SEMI_MAJOR_AXIS: u16 = 2057;
pub const PROJECTED_CRS: u16 = 3072;
const PROJECTED_CITATION: u16 = 3073;
pub const PROJECTION_METHOD: u16 = 3075;
pub const LINEAR_UNIT: u16 = 3076;
pub const LINEAR_UNIT_SIZE: u16 = 3077;
pub const STANDARD_PARALLEL: u16 = 3078;
pub const FALSE_NORTHING: u16 = 3083;
pub const SCALE_AT_ORIGIN: u16 = 3092;
pub const VERTICAL_CRS: u16 = 4096;
pub const VERTICAL_UNIT: u16 = 4099;

const USER_DEFINED: u16 = 32767;
/// After these words, GDAL and ArcGIS take a citation for well-known text.
const WKT_MARK: &str = "ESRI PE String = ";

/// Metres, from no known origin.
pub fn local() -> GeoKeys {
    of_shorts(&[(LINEAR_UNIT, 9001)])
}

/// Longitude and latitude on WGS 84.
pub fn wgs_84() -> GeoKeys {
    of_shorts(&[(MODEL_TYPE, 2), (GEOGRAPHIC_CRS, 4326)])
}

/// From a `.prj` file, which may be empty. Of ArcInfo's older lines, only the unit is kept.
pub fn from_prj(text: &str) -> GeoKeys {
    let text = ascii(&format!("{WKT_MARK}{}|", crs::without_heights_in_other_units(text.trim())));
    match (Crs::from_prj(&text), u16::try_from(text.len())) {
        (Some(_), Ok(length)) if text.contains('[') => {
            let citation = [PROJECTED_CITATION, Tag::GeoAsciiParamsTag.to_u16(), length, 0];
            GeoKeys { keys: vec![[MODEL_TYPE, 0, 1, USER_DEFINED], citation], doubles: Vec::new(), text }
        }
        (Some(Crs::Geographic { .. }), _) => of_shorts(&[(MODEL_TYPE, 2), (ANGULAR_UNIT, 9102)]),
        (Some(Crs::Projected { metres, .. }), _) => {
            let size = [LINEAR_UNIT_SIZE, Tag::GeoDoubleParamsTag.to_u16(), 1, 0];
            GeoKeys { keys: vec![[LINEAR_UNIT, 0, 1, USER_DEFINED], size], doubles: vec![metres], text: String::new() }
        }
        (None, _) => GeoKeys::default(),
    }
}

/// A file's own, less what no longer holds once it is read: that it ties a sample's middle, and, unless
/// `is_in_metres`, its vertical system.
pub fn from_tags(directory: &[u16], doubles: &[f64], text: &str, is_in_metres: bool) -> GeoKeys {
    let is_whole = |&[_, holder, count, first]: &[u16; 4]| {
        let end = usize::from(first) + usize::from(count);
        match Tag::from_u16_exhaustive(holder) {
            Tag::GeoDoubleParamsTag => end <= doubles.len(),
            Tag::GeoAsciiParamsTag => end <= text.len(),
            _ => holder == 0 && count == 1,
        }
    };
    let holds = |key: &[u16; 4]| key[0] != RASTER_TYPE && (is_in_metres || key[0] < VERTICAL_CRS);
    // The header ends with their number, and padding may follow them.
    let count = directory.get(3).map_or(0, |&count| count.min(1000).into());
    let keys = directory.as_chunks().0.iter().skip(1).take(count).copied().filter(is_whole).filter(holds).collect();
    GeoKeys { keys, doubles: doubles.to_vec(), text: ascii(text) }
}

/// The well-known text among a file's citations.
pub fn wkt_in(citations: &str) -> Option<&str> {
    citations.split_once(WKT_MARK)?.1.split('|').next()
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
        let system = from_tags(&[1, 1, 0, 1, MODEL_TYPE, 0, 1, 2, 0, 0, 0, 0], &[], "", true);
        assert_eq!(directory(&system), [1, 1, 0, 2, MODEL_TYPE, 0, 1, 2, RASTER_TYPE, 0, 1, 1]);
    }
}
