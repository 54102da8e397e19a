//! Heights as 32-bit floats in metres, with their place on the map.

use std::io::{Cursor, Seek, Write};

use anyhow::Result;
use tiff::encoder::colortype::Gray32Float;
use tiff::encoder::{Compression, DeflateLevel, TiffEncoder, TiffKind};
use tiff::tags::Tag;

use super::geo::GDAL_METADATA;
use super::keys;
use crate::terrain::{Georeference, Heightmap, grid};

/// With room for what deflate adds to noise.
const MOST_SAMPLES_IN_PLAIN_TIFF: usize = 1_000_000_000;

/// For other programs: voids are NaN, and a map with no place gets metres with its south-west corner at 0, 0.
pub(in crate::formats) fn geotiff(map: &Heightmap) -> Result<Vec<u8>> {
    let value = |at| if map.is_void(at) { f32::NAN } else { map.height(at) };
    let local = Georeference {
        corner: map.cell().with_x(0.0) * f64::from(map.size().y),
        across: map.cell().with_y(0.0),
        down: -map.cell().with_x(0.0),
        system: keys::local(),
    };
    encode(map, &grid::points(map.size()).map(value).collect::<Vec<_>>(), Some(map.georeference().unwrap_or(&local)))
}

/// For a saved scene: every height as it is, the voids' fill too, and a place only if it has one.
pub fn exact_tiff(map: &Heightmap) -> Result<Vec<u8>> {
    encode(map, map.heights(), map.georeference())
}

fn encode(map: &Heightmap, values: &[f32], place: Option<&Georeference>) -> Result<Vec<u8>> {
    let mut bytes = Cursor::new(Vec::new());
    if values.len() > MOST_SAMPLES_IN_PLAIN_TIFF {
        write_image(TiffEncoder::new_big(&mut bytes)?, map, values, place)?;
    } else {
        write_image(TiffEncoder::new(&mut bytes)?, map, values, place)?;
    }
    Ok(bytes.into_inner())
}

fn write_image(
    encoder: TiffEncoder<impl Write + Seek, impl TiffKind>,
    map: &Heightmap,
    values: &[f32],
    place: Option<&Georeference>,
) -> Result<()> {
    let mut encoder = encoder.with_compression(Compression::Deflate(DeflateLevel::Fast));
    let mut image = encoder.new_image::<Gray32Float>(map.size().x, map.size().y)?;
    let tags = image.encoder();
    let unit = r#"<GDALMetadata><Item name="UNITTYPE" sample="0" role="unittype">m</Item></GDALMetadata>"#;
    tags.write_tag(GDAL_METADATA, unit)?;
    if values.iter().any(|value| value.is_nan()) {
        tags.write_tag(Tag::GdalNodata, "nan")?;
    }
    if let Some(Georeference { corner, across, down, system }) = place {
        if across.y == 0.0 && down.x == 0.0 {
            tags.write_tag(Tag::ModelPixelScaleTag, &[across.x, -down.y, 0.0][..])?;
            tags.write_tag(Tag::ModelTiepointTag, &[0.0, 0.0, 0.0, corner.x, corner.y, 0.0][..])?;
        } else {
            let rows =
                [[across.x, down.x, 0.0, corner.x], [across.y, down.y, 0.0, corner.y], [0.0; 4], [0.0, 0.0, 0.0, 1.0]];
            tags.write_tag(Tag::ModelTransformationTag, rows.as_flattened())?;
        }
        if !system.keys.is_empty() {
            tags.write_tag(Tag::GeoKeyDirectoryTag, &keys::directory(system)[..])?;
        }
        if !system.doubles.is_empty() {
            tags.write_tag(Tag::GeoDoubleParamsTag, &system.doubles[..])?;
        }
        if !system.text.is_empty() {
            tags.write_tag(Tag::GeoAsciiParamsTag, &*system.text)?;
        }
    }
    Ok(image.write_data(values)?)
}
