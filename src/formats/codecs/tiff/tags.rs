//! What GeoTIFF's and GDAL's tags say: where the raster lies, in which units, and which value means no data.

use glam::DVec2;
use roxmltree::Document;
use tiff::decoder::ifd::Value;
use tiff::tags::Tag;
use tiff::{TiffError, TiffResult};

use super::Tiff;
use crate::formats::geo::Metadata;
use crate::formats::geo::keys::{self, RASTER_TYPE, VERTICAL_CRS};
use crate::terrain::{GeoKeys, Georeference};

pub(super) const GDAL_METADATA: Tag = Tag::Unknown(42112);
/// GDAL's metadata in every TIFF that Oreum writes: its unit is the metre. GDAL and other programs lay the same
/// statement out differently, so these very bytes also tell that the file is as Oreum wrote it.
pub(super) const OREUM_METADATA: &str =
    r#"<GDALMetadata><Item name="UNITTYPE" sample="0" role="unittype">m</Item></GDALMetadata>"#;

/// The value of [`RASTER_TYPE`] in a file that ties the first sample's middle to the map, not its cell's corner.
const PIXEL_IS_POINT: u16 = 2;

pub(super) fn read(tiff: &mut Tiff) -> TiffResult<Metadata> {
    let (nodata, citations, items) =
        (text(tiff, Tag::GdalNodata)?, text(tiff, Tag::GeoAsciiParamsTag)?, text(tiff, GDAL_METADATA)?);
    let mut doubles = |tag| tiff.find_tag(tag)?.map_or(Ok(Vec::new()), Value::into_f64_vec);
    let (pixel_scale, tie_points) = (doubles(Tag::ModelPixelScaleTag)?, doubles(Tag::ModelTiepointTag)?);
    let (matrix, doubles) = (doubles(Tag::ModelTransformationTag)?, doubles(Tag::GeoDoubleParamsTag)?);
    let directory = tiff.find_tag_unsigned_vec(Tag::GeoKeyDirectoryTag)?.unwrap_or_default();
    let system = keys::from_tags(&directory, &doubles, &citations);

    // Each of GDAL's items has a role, and the band that it is for.
    let document = Document::parse(&items).ok();
    let with_role = |role: &'static str| {
        let items =
            document.iter().flat_map(Document::descendants).filter(move |it| it.attribute("role") == Some(role));
        items.filter_map(|item| Some((item.attribute("sample")?.parse::<usize>().ok()?, item.text()?.to_owned())))
    };
    let of_first_band = |role| with_role(role).find(|(band, _)| *band == 0).map(|(_, text)| text);
    let number = |role| of_first_band(role)?.trim().parse().ok();
    let (scale, offset) = match (number("scale"), number("offset"), &pixel_scale[..], &tie_points[..]) {
        // With a vertical system, GDAL keeps them in the third dimension of the placement.
        (None, None, &[_, _, scale], &[_, _, stored, _, _, height, ..])
            if scale != 0.0 && system.short(VERTICAL_CRS).is_some() =>
        {
            (Some(scale), Some(height - stored * scale))
        }
        (scale, offset, ..) => (scale, offset),
    };
    let inset = if system.short(RASTER_TYPE) == Some(PIXEL_IS_POINT) { 0.5 } else { 0.0 };
    Ok(Metadata {
        transform: transform(&matrix, &pixel_scale, &tie_points).map(|tied| tied.starting_at(DVec2::splat(-inset))),
        system,
        nodata: nodata.trim().replace(',', ".").parse().ok(),
        scale,
        offset,
        unit_name: of_first_band("unittype"),
        unit_in_prj: None,
        colours: with_role("colorinterp").collect(),
        is_from_oreum: items == OREUM_METADATA,
        has_control_points: pixel_scale.is_empty() && tie_points.len() > 6,
    })
}

fn transform(matrix: &[f64], pixel_scale: &[f64], tie_points: &[f64]) -> Option<Georeference> {
    if let [across_x, down_x, _, x, across_y, down_y, _, y, ..] = *matrix {
        return Some(Georeference::from_gdal([x, across_x, down_x, y, across_y, down_y]));
    }
    // GDAL reads a negative height as north up too, because the programs that write one mean that.
    let cell = DVec2::from(*pixel_scale.first_chunk()?);
    let cell = Some(cell.with_y(cell.y.abs())).filter(|cell| cell.element_product() != 0.0)?;
    let [col, row, _, x, y] = tie_points.first_chunk().copied().unwrap_or_default();
    Some(Georeference::north_up(DVec2::new(x - col * cell.x, y + row * cell.y), cell, GeoKeys::default()))
}

fn text(tiff: &mut Tiff, tag: Tag) -> TiffResult<String> {
    match tiff.find_tag(tag) {
        // A name in some old code page is no reason to refuse the heights.
        Err(TiffError::FormatError(_)) => Ok(String::new()),
        found => Ok(found?.and_then(|value| value.into_string().ok()).unwrap_or_default()),
    }
}
