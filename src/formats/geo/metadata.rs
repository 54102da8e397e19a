//! What a raster's tags and sidecars say about its numbers: their place, their unit, and which one means no data.

use super::crs::Crs;
use super::keys::{RASTER_TYPE, VERTICAL_CRS, VERTICAL_UNIT};
use super::units::{self, Unit};
use crate::formats::raster::Raster;
use crate::terrain::{GeoKeys, Georeference};

/// Whatever is `None` or empty is not said.
#[derive(Default)]
pub(in crate::formats) struct Metadata {
    /// Its own `system` is not used: a file may give the two apart.
    pub transform: Option<Georeference>,
    pub system: GeoKeys,
    pub nodata: Option<f64>,
    /// A height is the stored value times this, plus `offset`.
    pub scale: Option<f64>,
    pub offset: Option<f64>,
    /// The name of the heights' unit.
    pub unit_name: Option<String>,
    /// The metres in that unit, by a `.prj` file.
    pub unit_in_prj: Option<f64>,
    /// Bands, counted from 0, each with GDAL's name for its colour, such as `Red`.
    pub colours: Vec<(usize, String)>,
    /// Whether Oreum wrote the file.
    pub is_from_oreum: bool,
    /// Whether it is tied to the map only at some points, with no transform between them.
    pub has_control_points: bool,
}

impl Metadata {
    /// Where the raster lies, if that is said.
    pub fn place(&self) -> Option<Georeference> {
        Some(Georeference { system: self.system.clone(), ..self.transform.clone()? })
    }

    /// The bands that are named red, green and blue, if there are all three.
    pub fn rgb_bands(&self) -> Option<[usize; 3]> {
        let band = |colour: &str| Some(self.colours.iter().find(|(_, name)| name.eq_ignore_ascii_case(colour))?.0);
        Some([band("red")?, band("green")?, band("blue")?])
    }

    /// Gives a raster of heights its place, and the scale and offset that make metres of its values.
    pub fn describe(&self, mut raster: Raster, notes: &mut Vec<String>) -> Raster {
        let unit = self.declared_unit(notes).or_else(|| self.unit_of_cells(notes));
        if self.system.short(VERTICAL_CRS).is_some_and(units::counts_depth) {
            notes.push("its vertical system counts depth; if deep is positive, give a negative --height-scale".into());
        }
        if unit.or(self.scale).or(self.offset).is_some() {
            let unit = unit.unwrap_or(1.0);
            raster.to_metres = Some((self.scale.unwrap_or(1.0) * unit, self.offset.unwrap_or(0.0) * unit));
        }
        // From here on the corner is the outer one and heights are metres, so keys that say otherwise go.
        (raster.place, raster.is_from_oreum) = (self.place(), self.is_from_oreum);
        let still_holds = |key: &[u16; 4]| key[0] != RASTER_TYPE && (key[0] < VERTICAL_CRS || unit == Some(1.0));
        raster.place.iter_mut().for_each(|place| place.system.keys.retain(still_holds));
        raster
    }

    fn declared_unit(&self, notes: &mut Vec<String>) -> Option<f64> {
        let named = self.unit_name.as_ref().and_then(|name| {
            units::unit_named(name).or_else(|| {
                notes.push(format!(
                    "the unit of its heights, {name:?}, is unknown; if it is not the metre, give --height-scale"
                ));
                None
            })
        });
        let unit = (named.or(self.system.short(VERTICAL_UNIT).and_then(units::unit_coded)))
            .or(self.system.short(VERTICAL_CRS).map(|code| units::vertical_unit(code).unwrap_or(1.0)))
            .or(self.unit_in_prj)?;
        if unit != 1.0 {
            notes.push(format!("its heights are in {}, and are turned into metres", units::unit_name(unit)));
        }
        Some(unit)
    }

    /// A survey whose cells are in feet has its heights in feet too, as `gdaldem` assumes.
    fn unit_of_cells(&self, notes: &mut Vec<String>) -> Option<f64> {
        let Unit::Metres(metres) = Crs::of(&self.place()?.system)?.unit else { return None };
        units::is_foot(metres).then(|| {
            notes.push(
                "its cells are in feet and it gives no unit for its heights, so they are taken as feet too; \
                 if they are metres, give --height-scale 1"
                    .into(),
            );
            metres
        })
    }
}
