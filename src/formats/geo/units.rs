//! Units of length and angle, as GeoTIFF's codes, GDAL's names and `.prj` files give them.

const FOOT: f64 = 0.3048;
const US_SURVEY_FOOT: f64 = 1200.0 / 3937.0;

/// What a map's coordinates count.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Unit {
    /// Longitude and latitude, in units of so many degrees.
    Degrees(f64),
    /// Easting and northing, in units of so many metres.
    Metres(f64),
}

/// The unit of the coordinates in a `.prj` file: the last `UNIT` of well-known text, or a line of ArcInfo's older form.
pub(super) fn unit_in_prj(text: &str) -> Option<Unit> {
    let text = text.to_uppercase();
    let horizontal = &text[..vertical_part(&text).unwrap_or(text.len())];
    let has = |keys: &[&str]| keys.iter().any(|key| horizontal.contains(key));
    if has(&["PROJCS[", "PROJCRS[", "LOCAL_CS["]) {
        wkt_number(horizontal, "UNIT[").map(Unit::Metres)
    } else if has(&["SPHEROID[", "ELLIPSOID["]) {
        // The lengths are those of the ellipsoid and the heights. A degree is given in radians, rounded.
        wkt_number(&horizontal.replace("LINUNIT", "").replace("LENGTHUNIT", ""), "UNIT[")
            .map(|radians| Unit::Degrees((radians.to_degrees() * 1e12).round() / 1e12))
    } else {
        match word_after(&text, "UNITS")? {
            "DD" => Some(Unit::Degrees(1.0)),
            name => unit_named(name).map(Unit::Metres),
        }
    }
}

/// The metres in the unit of heights that a `.prj` file names.
pub(super) fn height_unit_in_prj(text: &str) -> Option<f64> {
    let text = text.to_uppercase();
    vertical_part(&text)
        .map_or_else(|| unit_named(word_after(&text, "ZUNITS")?), |start| wkt_number(&text[start..], "UNIT["))
}

/// A `.prj` file's text or, if its heights are not in metres, only its horizontal system.
pub(super) fn without_heights_in_other_units(text: &str) -> &str {
    if height_unit_in_prj(text) == Some(1.0) { text } else { horizontal_part(text) }
}

/// Well-known text without the vertical system that it may be paired with.
pub(super) fn horizontal_part(text: &str) -> &str {
    let upper = text.to_ascii_uppercase();
    let Some(end) = vertical_part(&upper) else { return text };
    let start = ["PROJCS[", "PROJCRS[", "GEOGCS[", "GEOGCRS["].iter().find_map(|key| upper[..end].find(key));
    text[start.unwrap_or(0)..end].trim_end().trim_end_matches(',')
}

fn vertical_part(text: &str) -> Option<usize> {
    ["VERT_CS[", "VERTCS[", "VERTCRS["].iter().find_map(|key| text.find(key))
}

fn word_after<'a>(text: &'a str, key: &str) -> Option<&'a str> {
    text.split_whitespace().skip_while(|word| *word != key).nth(1)
}

/// The number in the last `KEY"name",number`.
fn wkt_number(text: &str, key: &str) -> Option<f64> {
    text.rsplit_once(key)?.1.split_once("\",")?.1.split([',', ']']).next()?.trim().parse().ok()
}

/// The metres in a unit that has this EPSG code. The many historic feet are within 0.001% of the international one.
pub(super) fn unit_coded(code: u16) -> Option<f64> {
    match code {
        9001 => Some(1.0),
        9003 => Some(US_SURVEY_FOOT),
        9002 | 9005 | 9041 | 9070 | 9080..=9083 | 9094 | 9095 => Some(FOOT),
        9014 => Some(6.0 * FOOT),
        9036 => Some(1000.0),
        1025 => Some(0.001),
        1033 => Some(0.01),
        _ => None,
    }
}

/// The metres in the unit of a vertical system that has this EPSG code, unless that is the metre.
pub(super) fn vertical_unit(code: u16) -> Option<f64> {
    match code {
        5702 | 6358..=6360 | 8052 | 8053 => Some(US_SURVEY_FOOT),
        5614 | 5754 | 6130..=6132 | 8050 | 8051 | 8228 => Some(FOOT),
        _ => None,
    }
}

/// Whether the vertical system with this EPSG code has its axis pointing down.
pub(super) fn counts_depth(code: u16) -> bool {
    matches!(code, 5336 | 5612 | 5614 | 5706 | 5715 | 5734 | 5739 | 5789 | 5831 | 5861..=5867 | 5873 | 6357..=6359 | 7976 | 8051 | 8053 | 8358)
}

pub(super) fn unit_named(name: &str) -> Option<f64> {
    let letters: String = name.to_lowercase().chars().filter(char::is_ascii_alphabetic).collect();
    match letters.trim_end_matches('s') {
        "m" | "metre" | "meter" => Some(1.0),
        "ft" | "foot" | "feet" | "internationalfoot" | "internationalfeet" => Some(FOOT),
        "usft" | "ftu" | "footu" | "usfoot" | "usfeet" | "ussurveyfoot" | "ussurveyfeet" => Some(US_SURVEY_FOOT),
        "km" | "kilometre" | "kilometer" => Some(1000.0),
        "dm" | "decimetre" | "decimeter" => Some(0.1),
        "cm" | "centimetre" | "centimeter" => Some(0.01),
        "mm" | "millimetre" | "millimeter" => Some(0.001),
        _ => None,
    }
}

pub(super) fn is_foot(metres: f64) -> bool {
    (metres - FOOT).abs() < 1e-4
}

pub(super) fn unit_name(metres: f64) -> String {
    if is_foot(metres) { "feet".into() } else { format!("units of {metres} m") }
}
