//! Writes GeoTIFFs: heights as 32-bit floats in metres, and the copy of a draped image that a save may keep.

use std::borrow::Cow;
use std::io::{Cursor, Seek, Write};

use anyhow::Result;
use glam::DVec2;
use image::RgbaImage;
use tiff::encoder::colortype::{Gray32Float, RGBA8};
use tiff::encoder::{Compression, DeflateLevel, DirectoryEncoder, TiffEncoder, TiffKind};
use tiff::tags::Tag;

use super::tags::{GDAL_METADATA, OREUM_METADATA};
use crate::formats::geo::{Crs, ground_cell, keys};
use crate::memory;
use crate::terrain::{Georeference, Heightmap, Span, grid};

/// With room for what deflate adds to noise.
const MOST_SAMPLES_IN_PLAIN_TIFF: usize = 1_000_000_000;

/// For other programs. Voids are NaN. A map that does not [keep its place](keeps_its_place) gets metres, with its
/// south-west corner at 0, 0.
pub(in crate::formats) fn geotiff(map: &Heightmap) -> Result<Vec<u8>> {
    let value = |at| if map.is_void(at) { f32::NAN } else { map.height(at) };
    let values: Cow<[f32]> =
        if map.has_voids() { grid::points(map.size()).map(value).collect() } else { map.heights() };
    let local = || Georeference::north_up(map.cell().with_x(0.0) * f64::from(map.size().y), map.cell(), keys::local());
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
    let has_unit = Crs::of(&own.system).is_some();
    // Where the unit has no name, a reader guesses it from the span of the data too.
    let data = grid::points(map.size()).filter(|&at| !map.is_void(at)).map(|at| Span::of(&[map.height(at)]));
    let span = if !has_unit && map.has_voids() { data.collect() } else { map.span() };
    let gives_its_cells = |place: &Georeference| {
        (ground_cell(place, map.size(), span, &mut Vec::new()) / map.cell()).abs_diff_eq(DVec2::ONE, 1e-6)
    };
    let in_metres = (!has_unit).then(|| Georeference { system: keys::local(), ..*own });
    [own.clone()].into_iter().chain(in_metres).find(gives_its_cells)
}

/// An image with its place on the map.
pub fn image_tiff(pixels: &RgbaImage, place: &Georeference) -> Result<Vec<u8>> {
    const UNASSOCIATED_ALPHA: u16 = 2;
    let mut bytes = Cursor::new(Vec::new());
    let mut encoder = TiffEncoder::new(&mut bytes)?.with_compression(Compression::Deflate(DeflateLevel::Fast));
    let mut image = encoder.new_image::<RGBA8>(pixels.width(), pixels.height())?;
    image.encoder().write_tag(Tag::ExtraSamples, UNASSOCIATED_ALPHA)?;
    write_place(image.encoder(), place)?;
    image.write_data(pixels)?;
    Ok(bytes.into_inner())
}

/// For a saved scene: every height as it is, the voids' fill too, and a place only if it has one.
pub fn exact_tiff(map: &Heightmap) -> Result<Vec<u8>> {
    encode(map, &map.heights(), map.georeference())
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
    place.into_iter().try_for_each(|place| write_place(tags, place))?;
    Ok(image.write_data(values)?)
}

fn write_place(
    tags: &mut DirectoryEncoder<impl Write + Seek, impl TiffKind>,
    Georeference { corner, across, down, system }: &Georeference,
) -> Result<()> {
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
    Ok(())
}
