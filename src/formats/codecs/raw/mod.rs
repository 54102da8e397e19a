//! RAW: bare samples with no header, so their size, type and byte order are told by the user or by the data itself.

mod layout;

use std::io::{Read, Seek, SeekFrom};

use anyhow::{Result, bail, ensure};
use glam::{U64Vec2, UVec2};

use crate::formats::extension;
use crate::formats::options::{ByteOrder, RawType, ReadOptions};
use crate::formats::raster::{Raster, Stored};
use crate::formats::room::MAX_STREAMED_SAMPLES;
use crate::formats::source::{Source, damaged};
use crate::terrain::Region;
pub(in crate::formats) use layout::Layout;
use layout::{BAND_BYTES, NOISE};

pub(in crate::formats) fn read(source: &mut Source, layout: Layout) -> Result<Raster> {
    let (target, each) = (source.target(layout.size)?, sample_bytes(layout.kind));
    let (Region { first, last }, cols) = (target.region, target.region.size().x);
    let (mut bytes, mut row) = (vec![0; cols as usize * each as usize], vec![0.0; cols as usize]);
    source.reader.seek(SeekFrom::Start(Region::up_to(layout.size - 1).index(first) as u64 * each))?;
    for y in first.y..=last.y {
        source.reader.read_exact(&mut bytes).map_err(damaged)?;
        source.reader.seek_relative((u64::from(layout.size.x - cols) * each) as i64)?;
        row.iter_mut().enumerate().for_each(|(index, value)| *value = layout.value(&bytes, index));
        target.values.write_run(target.region.index(first.with_y(y)), &row)?;
    }
    let stored = match layout.kind {
        RawType::U8 => Stored::unsigned(8),
        RawType::U16 => Stored::unsigned(16),
        RawType::I16 => Stored::signed(16),
        RawType::F32 => Stored::Float,
    };
    Ok(Raster::new(target.values, stored))
}

pub(in crate::formats) fn find_layout(
    source: &mut Source,
    options: &ReadOptions,
    notes: &mut Vec<String>,
) -> Result<Layout> {
    let kinds: &[RawType] = match (&options.raw_type, extension(source.path).as_str()) {
        (Some(kind), _) => std::slice::from_ref(kind),
        (None, "r8") => &[RawType::U8],
        (None, "r16") => &[RawType::U16],
        (None, "r32") => &[RawType::F32],
        (None, _) => &[RawType::U16, RawType::F32, RawType::U8],
    };
    let fitting = fitting_sizes(source, kinds, options.raw_size)?;
    let bytes = excerpt(source)?;

    let layouts = fitting.iter().map(|&(kind, size)| {
        let little = Layout { size, kind, order: ByteOrder::Little };
        options.byte_order.map_or_else(|| little.in_likelier_order(&bytes), |order| Layout { order, ..little })
    });
    let layouts: Vec<_> = layouts.collect();
    // A square of floats is as long as a square of bytes, and as some oblongs of 16 bits.
    let layout = match layouts[..] {
        [only] => only,
        _ => match layouts.iter().find(|layout| layout.is_plausible(&bytes) && layout.roughness(&bytes, 1) < NOISE) {
            Some(&layout) => layout,
            None => bail!("{}; or, if it is square, give --raw-type u8 or f32", no_square(source.bytes, kinds[0])),
        },
    };
    if options.raw_size.is_none() && layout.is_too_narrow(&bytes) {
        bail!("as a square its rows do not line up, so {}", no_square(source.bytes, layout.kind));
    }
    if let Some(kind) = layout.better_kind(&bytes).filter(|_| kinds.len() > 1) {
        let name = format!("{kind:?}").to_lowercase();
        bail!("as {} it is noise; give --raw-type {name}, and {}", layout.describe(), advice(source.bytes, kind));
    }
    notes.extend(layout.doubts(&bytes, options));
    ensure!(
        layout.is_plausible(&bytes) || (options.raw_type.is_some() && options.byte_order.is_some()),
        "its bytes are not heights as 32-bit floats; check --raw-type and --byte-order"
    );
    if options.raw_size.is_none() || kinds.len() > 1 || (options.byte_order.is_none() && layout.kind != RawType::U8) {
        notes.push(format!("it is read as {}; --raw-size, --raw-type and --byte-order change that", layout.describe()));
    }
    Ok(layout)
}

/// What the layout is judged on: all of a small file, and bands from all over a large one.
fn excerpt(source: &mut Source) -> Result<Vec<u8>> {
    const MOST_BANDS: u64 = 12;
    let (bands, mut bytes) = (source.bytes.div_ceil(BAND_BYTES as u64), Vec::new());
    for band in (0..bands).step_by(bands.div_ceil(MOST_BANDS) as usize) {
        source.reader.seek(SeekFrom::Start(band * BAND_BYTES as u64))?;
        source.reader.by_ref().take(BAND_BYTES as u64).read_to_end(&mut bytes).map_err(damaged)?;
    }
    Ok(bytes)
}

fn sample_bytes(kind: RawType) -> u64 {
    match kind {
        RawType::U8 => 1,
        RawType::U16 | RawType::I16 => 2,
        RawType::F32 => 4,
    }
}

/// The types, each with its size, that fill the file exactly. There is at least one.
fn fitting_sizes(source: &Source, kinds: &[RawType], given: Option<UVec2>) -> Result<Vec<(RawType, UVec2)>> {
    let bytes = source.bytes;
    ensure!(
        bytes / 4 <= MAX_STREAMED_SAMPLES || source.request.part.is_some(),
        "it has {bytes} bytes, and the limit is {MAX_STREAMED_SAMPLES} samples; crop it or scale it down"
    );
    let size_as = |kind| given.map_or(U64Vec2::splat((bytes / sample_bytes(kind)).isqrt()), |size| size.as_u64vec2());
    let fits = |&&kind: &&RawType| size_as(kind).element_product().saturating_mul(sample_bytes(kind)) == bytes;
    let sizes: Vec<_> = kinds
        .iter()
        .filter(fits)
        .map(|&kind| Ok((kind, source.check_size(size_as(kind).x, size_as(kind).y)?)))
        .collect();
    if sizes.iter().any(Result::is_ok) {
        return Ok(sizes.into_iter().flatten().collect());
    }
    match (sizes.into_iter().next(), given) {
        (Some(Err(error)), _) => Err(error),
        (_, Some(UVec2 { x, y })) => {
            bail!("{x}x{y} samples do not fill its {bytes} bytes; {}", advice(bytes, kinds[0]))
        }
        (_, None) => bail!(no_square(bytes, kinds[0])),
    }
}

fn no_square(bytes: u64, kind: RawType) -> String {
    format!("its {bytes} bytes are not a square of {}-bit samples; {}", 8 * sample_bytes(kind), advice(bytes, kind))
}

fn advice(bytes: u64, kind: RawType) -> String {
    let each = sample_bytes(kind);
    let (count, side) = (bytes / each, (bytes / each).isqrt());
    let oblongs = (2..=side).rev().filter(|rows| count % rows == 0 && bytes.is_multiple_of(each)).take(4);
    let oblongs: Vec<_> = oblongs
        .flat_map(|rows| [(count / rows, rows), (rows, count / rows)])
        .filter(|(cols, rows)| cols != rows)
        .collect();
    let oblongs: Vec<_> = oblongs.iter().map(|(cols, rows)| format!("{cols}x{rows}")).collect();
    let fits = if oblongs.is_empty() { "no oblong fits".into() } else { format!("these fit: {}", oblongs.join(", ")) };
    let square = |side: u64| format!("{side}x{side} takes {} bytes", side * side * each);
    format!("give its size with --raw-size ({fits}; {}, and {})", square(side), square(side + 1))
}
