//! Heights as 32-bit floats in metres, with their place on the map.

use std::borrow::Cow;
use std::io::{Cursor, Seek, Write};

use anyhow::Result;
use glam::DVec2;
use tiff::encoder::colortype::Gray32Float;
use tiff::encoder::{Compression, DeflateLevel, TiffEncoder, TiffKind};
use tiff::tags::Tag;

use super::geo::{GDAL_METADATA, OREUM_METADATA, Tags};
use super::keys;
use crate::formats::crs::Crs;
use crate::formats::placement::Placement;
use crate::memory;
use crate::terrain::{Georeference, Heightmap, Span, grid};

/// With room for what deflate adds to noise.
const MOST_SAMPLES_IN_PLAIN_TIFF: usize = 1_000_000_000;

/// For other programs. Voids are NaN. A map that does not [keep its place](keeps_its_place) gets metres, with its
/// south-west corner at 0, 0.
pub(in crate::formats) fn geotiff(map: &Heightmap) -> Result<Vec<u8>> {
    let value = |at| if map.is_void(at) { f32::NAN } else { map.height(at) };
    let values: Cow<[f32]> =
        if map.has_voids() { grid::points(map.size()).map(value).collect() } else { map.heights().into() };
    let local = || Georeference {
        corner: map.cell().with_x(0.0) * f64::from(map.size().y),
        across: map.cell().with_y(0.0),
        down: -map.cell().with_x(0.0),
        system: keys::local(),
    };
    encode(map, &values, Some(&exported_place(map).unwrap_or_else(local)))
}

/// Whether an exported GeoTIFF has the map's georeferencing. It cannot if the cells were given another size, since
/// readers take that size from the georeferencing.
pub fn keeps_its_place(map: &Heightmap) -> bool {
    exported_place(map).is_some()
}

/// The map's own place, if a reader would find the map's cells in it.
fn exported_place(map: &Heightmap) -> Option<Georeference> {
    let own = map.georeference()?;
    let crs = Tags::crs_in(&own.system);
    // Where the unit has no name, a reader guesses it from the span of the data too.
    let data = grid::points(map.size()).filter(|&at| !map.is_void(at)).map(|at| Span::of(&[map.height(at)]));
    let span = if crs.is_none() && map.has_voids() { data.fold(Span::EMPTY, Span::union) } else { map.span() };
    let gives_its_cells = |crs: Option<Crs>| {
        let placement = Placement { corner: own.corner, across: own.across, down: own.down, crs };
        (placement.ground_cell(map.size(), span, &mut Vec::new()) / map.cell()).abs_diff_eq(DVec2::ONE, 1e-9)
    };
    if gives_its_cells(crs) {
        Some(own.clone())
    } else {
        (crs.is_none() && gives_its_cells(Some(Crs::METRES))).then(|| Georeference { system: keys::local(), ..*own })
    }
}

/// For a saved scene: every height as it is, the voids' fill too, and a place only if it has one.
pub fn exact_tiff(map: &Heightmap) -> Result<Vec<u8>> {
    encode(map, map.heights(), map.georeference())
}

fn encode(map: &Heightmap, values: &[f32], place: Option<&Georeference>) -> Result<Vec<u8>> {
    // The encoder's buffer doubles as it grows, and noise does not shrink.
    memory::check_available(2 * size_of_val(values) as u64)?;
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
    tags.write_tag(GDAL_METADATA, OREUM_METADATA)?;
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
