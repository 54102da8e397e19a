//! Tiles that are placed by their names, such as `height_x0_y0.png`, as Gaea and World Machine export them.
//!
//! Neither the names nor the files say whether neighbours share a line of samples, or whether y runs north or south.
//! The tiles' edges tell both.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};
use glam::UVec2;

use super::{Layout, Tile, name, read_tile};
use crate::formats::geo::Outline;
use crate::formats::options::ReadOptions;
use crate::formats::request::Request;
use crate::formats::room::Room;
use crate::terrain::{ReadGrid, Region};

/// The seams that are looked at for each axis, at most, until one is not flat.
const MAX_SEAMS: usize = 8;
/// The rectangle around the tiles may have this many times as many places as there are tiles.
const MOST_EMPTY: u64 = 16;

/// The name of a tile's set, such as `height_*.png`, and its x and y.
pub(super) fn parse(path: &Path) -> Option<(String, UVec2)> {
    let name = name(path);
    let index = |part: &str, axis: char| {
        let digits = part.strip_prefix([axis, axis.to_ascii_uppercase()])?;
        digits.parse::<u16>().ok().filter(|_| digits.bytes().all(|byte| byte.is_ascii_digit())).map(u32::from)
    };
    let parts: Vec<_> = name.split_inclusive(['_', '-', ' ', '.']).collect();
    (1..parts.len()).rev().find_map(|second| {
        let [a, b] = [parts[second - 1], parts[second]].map(|part| part.trim_end_matches(['_', '-', ' ', '.']));
        let (x, y) = index(a, 'x').zip(index(b, 'y')).or(index(b, 'x').zip(index(a, 'y')))?;
        let set =
            format!("{}*{}{}", parts[..second - 1].concat(), &parts[second][b.len()..], parts[second + 1..].concat());
        Some((set, UVec2::new(x, y)))
    })
}

/// Each path must be one that [`parse`] takes.
pub(super) fn lay_out(
    outlines: Vec<(PathBuf, Outline)>,
    options: &ReadOptions,
    notes: &mut Vec<String>,
) -> Result<Layout> {
    let (size, mut tiles) = (outlines[0].1.size, BTreeMap::new());
    for (path, outline) in &outlines {
        ensure!(
            outline.size == size,
            "{} has {}x{} samples, and {} has {}x{}; tiles that are placed by their names must be of one size",
            name(path),
            outline.size.x,
            outline.size.y,
            name(&outlines[0].0),
            size.x,
            size.y
        );
        if let Some(other) = parse(path).and_then(|(_, index)| tiles.insert(index.to_array(), path)) {
            bail!("{} and {} cover the same ground; move one out of the folder", name(other), name(path));
        }
    }
    let Some(indices) = tiles.keys().map(|&index| Region::at(index.into())).reduce(Region::union) else {
        bail!("none of its tiles is named like height_x0_y0.png")
    };
    ensure!(
        indices.count() as u64 <= MOST_EMPTY * tiles.len() as u64,
        "its {} tiles lie far apart, from x{}_y{} to x{}_y{}; move the strays out of the folder",
        tiles.len(),
        indices.first.x,
        indices.first.y,
        indices.last.x,
        indices.last.y
    );

    let (across, down) = (find_seam(&tiles, UVec2::X, options)?, find_seam(&tiles, UVec2::Y, options)?);
    // With no evidence: a side of 2ⁿ + 1 is made to be shared, and the tiles run the way that their rows do.
    let is_shared = across.or(down).map_or(size.x > 2 && (size.x - 1).is_power_of_two(), |seam| seam.is_shared);
    let runs_north = down.map_or(options.flips_rows(), |seam| seam.is_reversed);
    notes.push(format!(
        "its tiles are placed by their names, with y running {}, and {}",
        if runs_north { "north" } else { "south" },
        if is_shared { "share their edges" } else { "do not share their edges" }
    ));

    let step = size - u32::from(is_shared);
    let whole = (indices.size() - 1).as_u64vec2() * step.as_u64vec2() + size.as_u64vec2();
    ensure!(
        whole.max_element() <= i32::MAX as u64,
        "it would have {}x{} samples, which are too many",
        whole.x,
        whole.y
    );
    let tile = |(&[x, y], path): (&[u32; 2], &&PathBuf)| {
        let row = if runs_north { indices.last.y - y } else { y - indices.first.y };
        let first = UVec2::new(x - indices.first.x, row) * step;
        Tile { path: path.to_path_buf(), size, region: Region { first, last: first + size - 1 }, columns: None }
    };
    Ok(Layout { whole: Outline { size: whole.as_uvec2(), place: None }, tiles: tiles.iter().map(tile).collect() })
}

/// How neighbours along one axis meet.
#[derive(Clone, Copy)]
struct Seam {
    /// Both have the same line of samples.
    is_shared: bool,
    /// The tile with the higher number lies north of the other.
    is_reversed: bool,
}

/// It is `None` if the tiles have no neighbours along `axis`, or are flat where they meet.
fn find_seam(tiles: &BTreeMap<[u32; 2], &PathBuf>, axis: UVec2, options: &ReadOptions) -> Result<Option<Seam>> {
    // A tile's first and last line across the axis.
    let edges = |path: &Path| {
        let values = read_tile(path, options, Request::all(Room::Tile), &mut Vec::new())?.values;
        let [north, south, west, east] = values.region().margins(values.region());
        let lines = if axis == UVec2::X { [west, east] } else { [north, south] };
        anyhow::Ok([values.read(lines[0])?.values, values.read(lines[1])?.values])
    };
    let gap = |a: &[f32], b: &[f32]| {
        a.iter().zip(b).map(|(a, b)| f64::from((a - b).abs())).filter(|it| !it.is_nan()).sum::<f64>()
    };
    let mut pairs: Vec<_> = (tiles.iter())
        .filter_map(|(&index, path)| Some((index, path, tiles.get(&(UVec2::from(index) + axis).to_array())?)))
        .collect();
    // From the middle outward, since an island's outer tiles are flat sea.
    let middle = pairs.iter().map(|pair| UVec2::from(pair.0).as_dvec2()).sum::<glam::DVec2>() / pairs.len() as f64;
    pairs.sort_by_key(|pair| (UVec2::from(pair.0).as_dvec2().distance_squared(middle) * 16.0) as u64);
    for (_, lower, higher) in pairs.into_iter().take(MAX_SEAMS) {
        let ([lower_first, lower_last], [higher_first, higher_last]) = (edges(lower)?, edges(higher)?);
        let (forward, backward) = (gap(&lower_last, &higher_first), gap(&higher_last, &lower_first));
        let is_reversed = axis == UVec2::Y && backward < forward / 2.0;
        let (line, gap_there) = if is_reversed { (&lower_first, backward) } else { (&lower_last, forward) };
        // A flat line matches by chance: two tiles of an island both end in sea.
        if gap_there > 0.0 || gap(line, &line[1..]) > 0.0 {
            return Ok(Some(Seam { is_shared: gap_there == 0.0, is_reversed }));
        }
    }
    Ok(None)
}
