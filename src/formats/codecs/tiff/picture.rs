//! A TIFF's bands as the channels of a picture.

use anyhow::{Context, Result, ensure};
use bytemuck::Pod;
use image::metadata::Orientation;
use image::{DynamicImage, ImageBuffer, Pixel, Rgba};
use tiff::tags::Tag;

use super::chunks::read_chunks;
use super::layout::{Layout, Photometric};
use super::{decoder, is_nodata};
use crate::formats::geo::Metadata;
use crate::formats::imagery::{Channels, Decoded};
use crate::formats::raster::Stored;
use crate::formats::source::Source;
use crate::memory;
use crate::terrain::LargeGrid;

/// The wanted part of the picture. A pixel with no data is 0 in every channel.
pub(in crate::formats) fn read(
    source: &Source,
    metadata: &Metadata,
    channels: Channels,
    notes: &mut Vec<String>,
) -> Result<Decoded> {
    let mut tiff = decoder(source)?;
    let layout = Layout::read(&mut tiff, 0, source.bytes)?;
    let (colours, alpha) = choose_bands(&layout, metadata, channels, notes)?;
    let (has_palette, bands) = (!layout.palette.is_empty(), colours.iter().copied().chain(alpha).collect::<Vec<_>>());
    let full_scale = if has_palette { 255.0 } else { layout.stored.full_scale() };
    // Near infrared is often labelled as alpha, so in a survey only an alpha of 0 counts.
    let is_alpha_a_mask = metadata.transform.is_some() && channels != Channels::Stored;

    // Each channel from 0 to 1.
    let rgba = |values: &[f64]| {
        let (values, alpha) =
            (&values[..colours.len()], values.get(colours.len()).map(|it| it / layout.stored.full_scale()));
        if values.iter().all(|&it| is_nodata(it, metadata, &layout)) || values.iter().any(|it| it.is_nan()) {
            return [0.0; 4];
        }
        let rgb = match *values {
            [entry, ..] if has_palette => layout.palette.get(entry as usize).copied().unwrap_or_default(),
            [grey] if layout.photometric == Photometric::WhiteIsZero => [full_scale - grey; 3],
            [grey] => [grey; 3],
            _ => [values[0], values[1], values.get(2).copied().unwrap_or(0.0)],
        };
        let alpha = alpha.map_or(1.0, |alpha| if is_alpha_a_mask { f64::from(alpha != 0.0) } else { alpha });
        [rgb[0] / full_scale, rgb[1] / full_scale, rgb[2] / full_scale, alpha]
    };
    let wanted = (&bands[..], metadata.nodata.unwrap_or(0.0));
    let pixels: DynamicImage = match layout.stored {
        Stored::Unsigned(..=255.0) => {
            collect(source, &layout, wanted, |it| rgba(it).map(|it| (it * 255.0 + 0.5) as u8))?.into()
        }
        Stored::Unsigned(65535.0) => {
            collect(source, &layout, wanted, |it| rgba(it).map(|it| (it * 65535.0 + 0.5) as u16))?.into()
        }
        _ => collect(source, &layout, wanted, |it| rgba(it).map(|it| it as f32))?.into(),
    };
    let orientation = tiff.find_tag_unsigned(Tag::Orientation).ok().flatten().and_then(Orientation::from_exif);
    Ok(Decoded {
        pixels,
        full_scale: if has_palette && layout.bits > 8 { 65535.0 } else { full_scale },
        is_linear: false,
        is_grey: colours.len() == 1 && !has_palette,
        has_alpha: alpha.is_some(),
        is_placed: metadata.transform.is_some(),
        orientation: orientation.unwrap_or(Orientation::NoTransforms),
    })
}

/// One to three bands for the colour, and the band for the fourth channel.
fn choose_bands(
    layout: &Layout,
    metadata: &Metadata,
    channels: Channels,
    notes: &mut Vec<String>,
) -> Result<(Vec<usize>, Option<usize>)> {
    let others: Vec<_> = (0..layout.bands).filter(|&band| Some(band) != layout.alpha).collect();
    Ok(match channels {
        Channels::Stored if layout.bands > 3 => (vec![0, 1, 2], Some(3)),
        Channels::Stored => (others, layout.alpha),
        Channels::Colour(Some(bands)) => {
            let bands = Channels::check_bands(bands, layout.bands)?;
            (bands.to_vec(), layout.alpha.filter(|alpha| !bands.contains(alpha)))
        }
        Channels::Colour(None) => {
            let named = metadata.rgb_bands().filter(|bands| bands.iter().all(|band| others.contains(band)));
            let shown = named.map_or_else(|| others[..if others.len() < 3 { 1 } else { 3 }].to_vec(), Vec::from);
            if shown.len() < others.len() {
                let numbers: Vec<_> = shown.iter().map(|band| (band + 1).to_string()).collect();
                notes.push(format!(
                    "it has {} bands, and shows {}; --bands chooses others",
                    layout.bands,
                    numbers.join(",")
                ));
            }
            (shown, layout.alpha)
        }
    })
}

fn collect<T: Pod + Send + Sync>(
    source: &Source,
    layout: &Layout,
    bands: (&[usize], f64),
    convert: impl Fn(&[f64]) -> [T; 4] + Sync,
) -> Result<ImageBuffer<Rgba<T>, Vec<T>>>
where
    Rgba<T>: Pixel<Subpixel = T>,
{
    let region = source.region(layout.size)?;
    ensure!(!bands.0.is_empty(), "it has no band of colour");
    // Twice the pixels, since the caller converts them.
    memory::check_available(2 * size_of::<[T; 4]>() as u64 * region.count() as u64)?;
    let pixels = LargeGrid::new(region.size(), None)?;
    read_chunks(source, layout, (region, &pixels), bands, |values| Ok(convert(values)))?;
    ImageBuffer::from_raw(region.size().x, region.size().y, pixels.into_values()?.into_flattened())
        .context("it is too large")
}
