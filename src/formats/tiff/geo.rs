//! What GeoTIFF's and GDAL's tags say: where the raster lies, in which units, and which value means no data.

use glam::DVec2;
use tiff::TiffResult;
use tiff::decoder::ifd::Value;
use tiff::tags::Tag;

use super::Tiff;
use super::keys::{self, *};
use super::sidecars::Sidecars;
use crate::formats::crs::{self, Crs, EARTH_RADIUS, Mercator};
use crate::formats::placement::Placement;
use crate::formats::raster::{Raster, Stored};
use crate::terrain::GeoKeys;

pub(super) const GDAL_METADATA: Tag = Tag::Unknown(42112);
/// GDAL's metadata in every TIFF that Oreum writes: its unit is the metre. GDAL and other programs lay the same
/// statement out differently, so these very bytes also tell that the file is as Oreum wrote it.
pub(super) const OREUM_METADATA: &str =
    r#"<GDALMetadata><Item name="UNITTYPE" sample="0" role="unittype">m</Item></GDALMetadata>"#;

#[derive(Default)]
pub(super) struct Tags {
    pub nodata: Option<f64>,
    pixel_scale: Vec<f64>,
    tie_points: Vec<f64>,
    transformation: Vec<f64>,
    keys: Vec<u16>,
    doubles: Vec<f64>,
    citations: String,
    metadata: String,
    sidecars: Sidecars,
}

impl Tags {
    pub fn read(tiff: &mut Tiff, sidecars: Sidecars) -> TiffResult<Self> {
        let mut text = |tag| {
            Ok::<_, tiff::TiffError>(
                tiff.find_tag(tag).or_else(not_utf8)?.and_then(|value| value.into_string().ok()).unwrap_or_default(),
            )
        };
        let (nodata, citations, metadata) =
            (text(Tag::GdalNodata)?, text(Tag::GeoAsciiParamsTag)?, text(GDAL_METADATA)?);
        let sidecars = if metadata == OREUM_METADATA { sidecars.without_shared() } else { sidecars };
        let mut doubles = |tag| tiff.find_tag(tag)?.map_or(Ok(Vec::new()), Value::into_f64_vec);
        Ok(Self {
            nodata: sidecars.element("NoDataValue").unwrap_or(nodata).trim().replace(',', ".").parse().ok(),
            pixel_scale: doubles(Tag::ModelPixelScaleTag)?,
            tie_points: doubles(Tag::ModelTiepointTag)?,
            transformation: doubles(Tag::ModelTransformationTag)?,
            doubles: doubles(Tag::GeoDoubleParamsTag)?,
            keys: tiff.find_tag_unsigned_vec(Tag::GeoKeyDirectoryTag)?.unwrap_or_default(),
            citations,
            metadata,
            sidecars,
        })
    }

    /// The coordinate system that a reader finds in these keys.
    pub fn crs_in(system: &GeoKeys) -> Option<Crs> {
        let (keys, doubles, citations) = (keys::directory(system), system.doubles.clone(), system.text.clone());
        Self { keys, doubles, citations, ..Self::default() }.own_crs()
    }

    #[inline]
    pub fn is_nodata(&self, sample: f64, stored: Stored) -> bool {
        // The tag is decimal text, which a float may not hold exactly.
        self.nodata
            .is_some_and(|nodata| sample == nodata || (stored == Stored::Float && sample as f32 == nodata as f32))
    }

    /// Adds the raster's place and units.
    pub fn describe(&self, mut raster: Raster, notes: &mut Vec<String>) -> Raster {
        let projection = &self.sidecars.element("SRS").unwrap_or(self.sidecars.projection.clone());
        let crs = self.own_crs().or(Crs::from_prj(projection));
        raster.is_from_oreum = self.metadata == OREUM_METADATA;
        raster.placement = self.placement(crs).map(|tied| self.at_outer_corner(tied)).or(self.sidecars.placement(crs));

        let unit = self.height_unit(notes).or(crs::height_unit_in_prj(projection));
        raster.system = Some(if self.own_crs().is_none() && crs.is_some() {
            keys::from_prj(projection)
        } else {
            keys::from_tags(&self.keys, &self.doubles, &self.citations, unit.is_none_or(|unit| unit == 1.0))
        });
        notes.extend(crs::remark_on_heights(unit, crs));
        if self.short(VERTICAL_CRS).is_some_and(crs::counts_depth) {
            notes.push("its vertical system counts depth; if deep is positive, give a negative --height-scale".into());
        }
        let scaling = self.scale_and_offset();
        if raster.placement.is_some() || unit.is_some() || scaling.is_some() {
            let (unit, (scale, offset)) = (unit.unwrap_or(1.0), scaling.unwrap_or((1.0, 0.0)));
            raster.to_metres = Some((scale * unit, offset * unit));
        }
        raster
    }

    fn placement(&self, crs: Option<Crs>) -> Option<Placement> {
        if let [across_x, down_x, _, x, across_y, down_y, _, y, ..] = self.transformation[..] {
            let (across, down) = (DVec2::new(across_x, across_y), DVec2::new(down_x, down_y));
            return Some(Placement { corner: DVec2::new(x, y), across, down, crs });
        }
        // GDAL reads a negative height as north up too, because the programs that write one mean that.
        let cell = DVec2::from(*self.pixel_scale.first_chunk()?);
        let cell = Some(cell.with_y(cell.y.abs())).filter(|cell| cell.element_product() != 0.0)?;
        let [col, row, _, x, y] = self.tie_points.first_chunk().copied().unwrap_or_default();
        Some(Placement::north_up(DVec2::new(x - col * cell.x, y + row * cell.y), cell, crs))
    }

    /// A file may tie the first sample's middle to the map, not its cell's corner.
    fn at_outer_corner(&self, tied: Placement) -> Placement {
        let inset = if self.short(RASTER_TYPE) == Some(2) { 0.5 } else { 0.0 };
        Placement { corner: tied.corner - (tied.across + tied.down) * inset, ..tied }
    }

    /// From its keys or else its citations, and not from a sidecar.
    fn own_crs(&self) -> Option<Crs> {
        self.keyed_crs().or_else(|| keys::wkt_in(&self.citations).and_then(Crs::from_prj))
    }

    fn keyed_crs(&self) -> Option<Crs> {
        let code = self.short(PROJECTED_CRS);
        let citations = self.citations.to_lowercase().replace(['_', '-'], " ");
        let is_web = ["pseudo mercator", "web mercator", "google maps"].iter().any(|name| citations.contains(name));
        if self.short(MODEL_TYPE).map_or(code.is_none() && self.short(GEOGRAPHIC_CRS).is_some(), |model| model == 2) {
            let degrees = match self.short(ANGULAR_UNIT) {
                Some(9101) => 1.0_f64.to_degrees(),
                Some(9103) => 1.0 / 60.0,
                Some(9104) => 1.0 / 3600.0,
                Some(9105 | 9106) => 0.9,
                _ => 1.0,
            };
            return Some(Crs::Geographic { degrees, radius: self.double(SEMI_MAJOR_AXIS).unwrap_or(EARTH_RADIUS) });
        }
        let unit = self.short(LINEAR_UNIT).and_then(crs::unit_coded).or(self.double(LINEAR_UNIT_SIZE));
        let (implied_unit, mercator) = match code.and_then(Crs::from_epsg) {
            Some(Crs::Projected { metres, mercator }) => (Some(metres), mercator),
            _ if is_web => (Some(1.0), Some(Mercator::WEB)),
            _ if self.short(PROJECTION_METHOD) == Some(7) => {
                let [scale, parallel, northing] =
                    [SCALE_AT_ORIGIN, STANDARD_PARALLEL, FALSE_NORTHING].map(|key| self.double(key));
                (Some(1.0), Some(Mercator::new(scale, parallel, northing)))
            }
            _ => (None, None),
        };
        Some(Crs::Projected { metres: unit.or(implied_unit)?, mercator })
    }

    fn height_unit(&self, notes: &mut Vec<String>) -> Option<f64> {
        let named = self.band_item("UnitType").and_then(|name| {
            crs::unit_named(&name).or_else(|| {
                notes.push(format!(
                    "the unit of its heights, {name:?}, is unknown; if it is not the metre, give --height-scale"
                ));
                None
            })
        });
        let implied = || self.short(VERTICAL_CRS).map(|code| crs::vertical_unit(code).unwrap_or(1.0));
        named.or(self.short(VERTICAL_UNIT).and_then(crs::unit_coded)).or_else(implied)
    }

    fn scale_and_offset(&self) -> Option<(f64, f64)> {
        let number = |role| self.band_item(role)?.trim().parse().ok();
        if let (scale @ Some(_), offset) | (scale, offset @ Some(_)) = (number("Scale"), number("Offset")) {
            return Some((scale.unwrap_or(1.0), offset.unwrap_or(0.0)));
        }
        // With a vertical system, GDAL keeps them in the third dimension of the placement.
        self.short(VERTICAL_CRS)?;
        let (&[_, _, scale], &[_, _, stored, _, _, height, ..]) = (&self.pixel_scale[..], &self.tie_points[..]) else {
            return None;
        };
        (scale != 0.0).then_some((scale, height - stored * scale))
    }

    /// From GDAL's metadata for the first band.
    fn band_item(&self, name: &str) -> Option<String> {
        if let Some(text) = self.sidecars.element(name) {
            return Some(text);
        }
        let role = &*name.to_lowercase();
        let document = roxmltree::Document::parse(&self.metadata).ok()?;
        let mut items = document.descendants();
        items
            .find(|item| item.attribute("role") == Some(role) && item.attribute("sample") == Some("0"))?
            .text()
            .map(str::to_owned)
    }

    /// After a header, each key is four numbers: its id, the tag that holds it or 0, a count, and a value or index.
    fn key(&self, id: u16, holder: u16) -> Option<u16> {
        self.keys.as_chunks::<4>().0.iter().skip(1).find(|key| key[..2] == [id, holder]).map(|key| key[3])
    }

    fn short(&self, id: u16) -> Option<u16> {
        self.key(id, 0)
    }

    fn double(&self, id: u16) -> Option<f64> {
        self.doubles.get(usize::from(self.key(id, Tag::GeoDoubleParamsTag.to_u16())?)).copied()
    }
}

/// A name in some old code page is no reason to refuse the heights.
fn not_utf8(error: tiff::TiffError) -> TiffResult<Option<Value>> {
    if matches!(error, tiff::TiffError::FormatError(_)) { Ok(None) } else { Err(error) }
}
