//! PNG, a row at a time, so that a colour image never exists whole.

use anyhow::{Result, ensure};
use glam::UVec2;
use png::{ColorType, Decoder, InterlaceInfo, Limits, Transformations};

use crate::formats::codecs::encoding::PixelDecoder;
use crate::formats::options::ReadOptions;
use crate::formats::raster::{Raster, Stored};
use crate::formats::source::{Source, damaged};
use crate::memory::allocate;

/// The most that deflate can shrink anything.
pub(in crate::formats) const DEFLATE_RATIO: u64 = 1032;

pub(in crate::formats) fn size(source: &mut Source) -> Result<UVec2> {
    Ok(Decoder::new(&mut source.reader).read_header_info().map_err(damaged)?.size().into())
}

pub(in crate::formats) fn read(source: &mut Source, options: &ReadOptions, notes: &mut Vec<String>) -> Result<Raster> {
    let header = Decoder::new(&mut source.reader).read_header_info().map_err(damaged)?.clone();
    let size = source.check_size(header.width.into(), header.height.into())?;
    source.check_holds(size.x, size.y, 8 * DEFLATE_RATIO / header.bits_per_pixel() as u64)?;
    source.rewind()?;
    // The passes of an interlaced image each run over all of it, so only memory will do for that.
    let target = source.target(size)?;
    let mut woven = if header.interlaced { allocate(size.as_u64vec2().element_product())? } else { Vec::new() };

    let uses_alpha = source.request.uses_alpha;
    let mut decoder = Decoder::new_with_limits(&mut source.reader, Limits { bytes: 256 << 20 });
    // Looks up palettes and widens narrow samples to bytes. Gamma and colour profiles are never applied.
    decoder.set_transformations(Transformations::EXPAND);
    decoder.set_ignore_iccp_chunk(true);
    decoder.set_ignore_text_chunk(true);
    let mut reader = decoder.read_info().map_err(damaged)?;
    let bits = if header.color_type == ColorType::Indexed { 8 } else { header.bit_depth as u32 };
    let widening = if bits < 8 { 255 / ((1 << bits) - 1) } else { 1 };
    let (channel_count, sample_bytes) = (reader.output_color_type().0.samples(), bits.div_ceil(8) as usize);

    let pixels = PixelDecoder::new(options.encoding, Stored::unsigned(bits), uses_alpha)?;
    let (width, mut next_row, mut decoded) = (size.x as usize, 0, Vec::new());
    while let Some(row) = reader.next_interlaced_row().map_err(damaged)? {
        if !header.interlaced && next_row < target.region.first.y {
            next_row += 1;
            continue;
        }
        decoded.clear();
        for pixel in row.data().chunks_exact(channel_count * sample_bytes) {
            let mut channels = [0.0; 4];
            for (channel, bytes) in channels.iter_mut().zip(pixel.chunks_exact(sample_bytes)) {
                *channel = match *bytes {
                    [high, low] => u16::from_be_bytes([high, low]).into(),
                    _ if widening > 1 => (bytes[0] / widening).into(),
                    _ => bytes[0].into(),
                };
            }
            decoded.push(pixels.value(&channels[..channel_count])?);
        }
        if decoded.len() > width || (decoded.len() < width && !header.interlaced) {
            return Err(damaged("a row is not as wide as the image"));
        } else if let InterlaceInfo::Adam7(pass) = row.interlace() {
            let (image, row) = (bytemuck::cast_slice_mut(&mut woven), bytemuck::cast_slice(&decoded));
            png::expand_interlaced_row(image, width * size_of::<f32>(), row, pass, 32);
        } else {
            ensure!(next_row < size.y, "it has too many rows");
            target.write_row(next_row, &decoded)?;
            next_row += 1;
            // A whole image is read to its end, where its checksum is.
            if next_row > target.region.last.y && next_row < size.y {
                break;
            }
        }
    }
    drop(reader);
    let values = if header.interlaced { source.wanted_part(size, woven)? } else { target.values };
    Ok(Raster { has_alpha: channel_count % 2 == 0, ..pixels.finish(values, (source.path, size), notes)? })
}
