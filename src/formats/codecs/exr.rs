//! OpenEXR: RGB, or a lone channel of any name.

use anyhow::{Context, Result, anyhow, ensure};
use bytemuck::Zeroable;
use exr::compression::Compression;
use exr::meta::MetaData;
use exr::prelude::{Error, ReadChannels, ReadLayers, ReadSpecificChannel, Text, Vec2};
use glam::UVec2;
use image::{DynamicImage, Rgba32FImage};

use crate::formats::codecs::encoding::PixelDecoder;
use crate::formats::options::ReadOptions;
use crate::formats::raster::{Raster, Stored};
use crate::formats::source::{Source, damaged};
use crate::memory::{allocate, check_available};
use crate::terrain::check_size;

pub(in crate::formats) fn read(source: &mut Source, options: &ReadOptions, notes: &mut Vec<String>) -> Result<Raster> {
    let layer = Layer::find(source)?;
    check_size(layer.size.x.into(), layer.size.y.into())?;
    source.admit(layer.size)?;
    let pixels = PixelDecoder::new(options.encoding, Stored::Float, source.request.uses_alpha)?;
    let values = layer.decode(source, move |rgba| pixels.value(&rgba.map(f64::from)))?;
    let raster = pixels.finish(source.wanted_part(layer.size, values)?, (source.path, layer.size), notes)?;
    Ok(Raster { has_alpha: layer.has_alpha, ..raster })
}

pub(in crate::formats) fn read_picture(source: &mut Source) -> Result<DynamicImage> {
    let layer = Layer::find(source)?;
    // Twice the pixels, since the caller converts them.
    check_available(2 * size_of::<[f32; 4]>() as u64 * layer.size.as_u64vec2().element_product())?;
    let pixels = layer.decode(source, Ok)?.into_flattened();
    Ok(Rgba32FImage::from_raw(layer.size.x, layer.size.y, pixels).context("it is too large")?.into())
}

pub(in crate::formats) fn size(source: &mut Source) -> Result<UVec2> {
    Ok(Layer::find(source)?.size)
}

struct Layer {
    size: UVec2,
    /// Red, green, blue and alpha. All but the first may be missing.
    channels: [String; 4],
    has_alpha: bool,
}

impl Layer {
    fn find(source: &mut Source) -> Result<Self> {
        let meta = MetaData::read_from_buffered(&mut source.reader, false).map_err(explain)?;
        ensure!(meta.headers.len() == 1, "it has {} parts; save the heights alone", meta.headers.len());
        let header = &meta.headers[0];
        let side = |side: usize| u32::try_from(side).unwrap_or(u32::MAX);
        let size = UVec2::new(side(header.layer_size.0), side(header.layer_size.1));
        // Each block has 8 bytes in a table and 8 of its own, and the best coder here reaches about 20,000 to 1.
        let most_per_byte = if header.compression == Compression::Uncompressed { 1 } else { 32_768 };
        source.check_holds(size.x, size.y, most_per_byte)?;
        ensure!(header.chunk_count as u64 <= source.bytes / 16, damaged("it is too short for its table of blocks"));

        let names: Vec<_> = header.channels.list.iter().map(|channel| channel.name.to_string()).collect();
        let ending = |ends: &[&str]| {
            let is_one =
                |name: &&String| ends.iter().any(|end| name.rsplit('.').next().unwrap_or("").eq_ignore_ascii_case(end));
            names.iter().filter(is_one).min_by_key(|name| name.len()).cloned()
        };
        let first =
            ending(&["R"]).or(ending(&["Y", "height", "Z"])).or(names.first().filter(|_| names.len() == 1).cloned());
        let first = first.with_context(|| {
            format!("none of its channels ({}) is R or Y; save the heights alone", names.join(", "))
        })?;
        let sibling = |end: &str| first.strip_suffix('R').map_or(format!("no {end}"), |layer| format!("{layer}{end}"));
        let has_alpha = names.contains(&sibling("A"));
        Ok(Self { size, channels: [first.clone(), sibling("G"), sibling("B"), sibling("A")], has_alpha })
    }

    /// Converts each pixel's RGBA. A missing colour channel repeats the first.
    fn decode<T: Zeroable + 'static>(
        &self,
        source: &mut Source,
        convert: impl Fn([f32; 4]) -> Result<T> + 'static,
    ) -> Result<Vec<T>> {
        source.rewind()?;
        let text = |name: &str| Text::new_or_none(name).context("a channel's name is not Latin");
        let [red, green, blue, alpha] = &self.channels;
        let (width, count) = (self.size.x as usize, self.size.as_u64vec2().element_product());
        let set = move |(pixels, seen): &mut (Result<Vec<T>>, u64),
                        Vec2(x, y),
                        (red, green, blue, alpha): (f32, f32, f32, f32)| {
            let Ok(converted) = pixels else { return };
            let [green, blue] = [green, blue].map(|channel| if channel.is_nan() { red } else { channel });
            match convert([red, green, blue, alpha]) {
                Ok(pixel) => (converted[y * width + x], *seen) = (pixel, *seen + 1),
                Err(error) => *pixels = Err(error),
            }
        };
        let image = exr::prelude::read()
            .no_deep_data()
            .largest_resolution_level()
            .specific_channels()
            .required(text(red)?)
            .optional(text(green)?, f32::NAN)
            .optional(text(blue)?, f32::NAN)
            .optional(text(alpha)?, 1.0)
            .collect_pixels(move |_, _| (allocate(count), 0), set)
            .first_valid_layer()
            .all_attributes()
            .non_parallel()
            .from_buffered(&mut source.reader)
            .map_err(explain)?;
        let (pixels, seen) = image.layer_data.channel_data.pixels;
        pixels
            .and_then(|pixels| if seen == count { Ok(pixels) } else { Err(damaged("some of its pixels are missing")) })
    }
}

fn explain(error: Error) -> anyhow::Error {
    match error {
        Error::NotSupported(what) => {
            anyhow!("Oreum cannot decode this kind of EXR ({what}); save it with ZIP compression")
        }
        error => damaged(error),
    }
}
