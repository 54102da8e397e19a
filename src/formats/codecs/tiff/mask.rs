//! GDAL's masks: a further image inside a TIFF, or a `.msk` file beside any raster. Both are 0 where there is no data.
//! The gaps in a VRT make a mask too.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use glam::UVec2;
use tiff::tags::Tag;

use super::chunks::read_chunks;
use super::layout::Layout;
use super::{decoder, open_image};
use crate::formats::source::{Source, added, cannot_read, find_beside};
use crate::terrain::{LargeGrid, Region};

/// The value of `NewSubfileType` for a mask at full resolution.
const MASK: u32 = 4;
/// A mask comes after its image and, at the latest, after that image's overviews.
const MAX_IMAGES: usize = 40;

/// The mask of `region` of a raster of this size, if it has one. It is in a scratch file in `folder`, or in memory.
pub(in crate::formats) fn read(
    source: &Source,
    is_tiff: bool,
    (size, region): (UVec2, Region),
    folder: Option<&Path>,
    notes: &mut Vec<String>,
) -> Result<Option<LargeGrid<u8>>> {
    let read = |source: &Source, index| {
        let layout = Layout::read(&mut open_image(source, index)?, index, source.bytes)?;
        ensure!(
            layout.size == size,
            "its mask is {}x{}, and it is {}x{}",
            layout.size.x,
            layout.size.y,
            size.x,
            size.y
        );
        let mask = LargeGrid::new(region.size(), folder)?;
        read_chunks(source, &layout, (region, &mask), (&[0], 0.0), |bands| Ok(u8::from(bands[0] != 0.0)))?;
        Ok(mask)
    };
    if is_tiff && let Some(index) = find_inside(source, notes)? {
        return read(source, index).map(Some);
    }
    if let Some(covered) = &source.covered {
        let (mask, ones) = (LargeGrid::new(region.size(), folder)?, vec![1; region.size().x as usize]);
        let mut runs = covered.iter().filter_map(|it| it.intersection(region)).flat_map(|it| it.runs_in(region));
        return runs.try_for_each(|run| mask.write_run(run.start, &ones[..run.len()])).map(|()| Some(mask));
    }
    let beside =
        |path: &Path| Source::open(path).and_then(|source| read(&source, 0)).with_context(|| cannot_read(path));
    find_beside(source.path, &added(source.path, "msk")).as_deref().map(beside).transpose()
}

/// The number of the image that is the first one's mask.
fn find_inside(source: &Source, notes: &mut Vec<String>) -> Result<Option<usize>> {
    let mut tiff = decoder(source)?;
    for index in 1..MAX_IMAGES {
        if !tiff.more_images() {
            break;
        } else if tiff.next_image().is_err() {
            notes.push("what follows its first image is damaged, so a mask there would be lost".into());
            break;
        }
        match tiff.find_tag_unsigned::<u32>(Tag::NewSubfileType) {
            Ok(Some(MASK)) => return Ok(Some(index)),
            // The next page of a document has masks of its own.
            Ok(Some(kind)) if kind % 2 == 1 => {}
            _ => break,
        }
    }
    Ok(None)
}
