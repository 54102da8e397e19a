//! Tiles that say where they lie on a map.

use std::path::PathBuf;

use anyhow::{Result, bail, ensure};
use glam::{DMat2, DVec2, I64Vec2, UVec2};

use super::{Layout, Tile, name};
use crate::formats::geo::{Crs, Outline};
use crate::terrain::{Georeference, Region};

/// In cells: how far a tile's corners may lie off the common grid.
const TOLERANCE: f64 = 0.05;
/// The rectangle around the tiles may have this many times their samples.
const MOST_EMPTY: f64 = 16.0;
/// Towards the poles, Copernicus's tiles have up to ten times fewer columns than at the equator.
const MOST_NARROWING: f64 = 10.0;

struct Header {
    path: PathBuf,
    size: UVec2,
    place: Georeference,
    crs: Option<Crs>,
}

/// A tile's first and last sample on the common grid, and [`Tile::columns`].
#[derive(Clone, Copy)]
struct Placed {
    first: I64Vec2,
    last: I64Vec2,
    columns: Option<(f64, f64)>,
}

pub(super) fn lay_out(outlines: Vec<(PathBuf, Outline)>, notes: &mut Vec<String>) -> Result<Layout> {
    let header = |(path, Outline { size, place }): (PathBuf, Outline)| match place {
        Some(place) => Ok(Header { path, size, crs: Crs::of(&place.system), place }),
        None => bail!(
            "{} does not say where it lies, so it cannot be joined to others; move it out of the folder",
            name(&path)
        ),
    };
    let mut headers = outlines.into_iter().map(header).collect::<Result<Vec<_>>>()?;
    unwrap_longitudes(&mut headers);

    // The grid that most tiles fit, so that it is the odd ones that are named. The finest may be the only one that all fit.
    let misfits = |model: &Header| {
        let fault = |tile: &Header| Some(format!("{} {}", name(&tile.path), place(tile, model).err()?));
        headers.iter().filter_map(fault).collect::<Vec<_>>()
    };
    let finest = headers.iter().min_by(|a, b| a.place.across.length().total_cmp(&b.place.across.length()));
    let candidates = headers.iter().step_by(headers.len().div_ceil(16)).chain(finest);
    let model = candidates.min_by_key(|model| misfits(model).len()).unwrap_or(&headers[0]);
    let faults = misfits(model);
    ensure!(
        faults.is_empty(),
        "some tiles do not fit together with {}: {}{}; move them out of the folder, or join all with gdalwarp",
        name(&model.path),
        faults[..faults.len().min(5)].join("; "),
        if faults.len() > 5 { format!("; and {} more", faults.len() - 5) } else { String::new() }
    );

    let placed: Vec<_> = headers.iter().flat_map(|tile| place(tile, model)).collect();
    let (first, last) = (placed.iter())
        .fold((I64Vec2::MAX, I64Vec2::MIN), |(first, last), tile| (first.min(tile.first), last.max(tile.last)));
    let size = last - first + 1;
    check_neighbours(&headers, &placed, size.as_dvec2().element_product())?;
    ensure!(size.max_element() <= i32::MAX.into(), "it would have {}x{} samples, which are too many", size.x, size.y);
    if placed.iter().any(|tile| tile.columns.is_some()) {
        notes.push("some of its tiles have fewer columns than others, and are interpolated to match them".into());
    }
    let whole = Outline { size: size.as_uvec2(), place: Some(model.place.starting_at(first.as_dvec2())) };
    let tile = |(Header { path, size, .. }, placed): (Header, Placed)| {
        let region = Region { first: (placed.first - first).as_uvec2(), last: (placed.last - first).as_uvec2() };
        Tile { path, size, region, columns: placed.columns }
    };
    Ok(Layout { whole, tiles: headers.into_iter().zip(placed).map(tile).collect() })
}

/// Moves tiles east by a full turn where that brings them together, as on the two sides of 180°.
fn unwrap_longitudes(tiles: &mut [Header]) {
    let Some(turn) = tiles[0].crs.as_ref().and_then(Crs::full_turn) else { return };
    let mut wests: Vec<_> = tiles.iter().map(|tile| tile.place.corner.x).collect();
    wests.sort_by(f64::total_cmp);
    // The widest gap between tiles is to be the outside. Tiles all round the globe stay as they are.
    let outside = wests[0] + turn - wests[wests.len() - 1];
    let widest = wests.windows(2).max_by(|a, b| (a[1] - a[0]).total_cmp(&(b[1] - b[0])));
    if let Some(&[before, _]) = widest.filter(|pair| pair[1] - pair[0] > 1.5 * outside) {
        tiles.iter_mut().filter(|tile| tile.place.corner.x <= before).for_each(|tile| tile.place.corner.x += turn);
    }
}

/// Where a tile lies on another's grid, or why it does not.
fn place(tile: &Header, model: &Header) -> Result<Placed, String> {
    let (own, grid) = (&tile.place, &model.place);
    let in_cells = |step: DVec2| DMat2::from_cols(grid.across, grid.down).inverse() * step;
    let is_one_system = match (&tile.crs, &model.crs) {
        (Some(crs), Some(other)) => {
            let is_unmoved = |corner: DVec2| in_cells(corner - own.corner).length() <= TOLERANCE;
            crs.has_unit_of(other) && crs.convert(own.corner, other).is_some_and(is_unmoved)
        }
        (crs, other) => crs.is_none() && other.is_none(),
    };
    if !is_one_system {
        return Err("has another coordinate system".into());
    }
    let drift = |step: DVec2, axis: UVec2| (in_cells(step) - axis.as_dvec2()).length() * f64::from(tile.size.dot(axis));
    let (ratio, cols) = (in_cells(own.across), f64::from(tile.size.x));
    let is_narrowed = tile.crs.as_ref().is_some_and(|crs| crs.full_turn().is_some())
        && ratio.y == 0.0
        && (1.0..=MOST_NARROWING + TOLERANCE).contains(&ratio.x);
    let fits_across = drift(own.across, UVec2::X) <= TOLERANCE;
    if !((fits_across || is_narrowed) && drift(own.down, UVec2::Y) <= TOLERANCE) {
        let sides = |it: &Georeference| format!("{} by {}", it.across.length() as f32, it.down.length() as f32);
        return Err(format!("has cells of {}, not {}", sides(own), sides(grid)));
    }

    // A narrowed tile meets the grid with its first cell's corner or, like Copernicus's and SRTM's, with that cell's middle.
    let corner = in_cells(own.corner - grid.corner);
    let middle = corner + DVec2::X * (ratio.x - 1.0) / 2.0;
    let is_on_grid = |point: &DVec2| point.abs_diff_eq(point.round(), TOLERANCE) && point.length() < 1e12;
    let is_whole_degree = |degrees: f64| (degrees - degrees.round()).abs() <= TOLERANCE * grid.across.x;
    let is_by_middle = !fits_across && is_whole_degree(own.locate(DVec2::ZERO).x);
    let choices = if is_by_middle { [middle, corner] } else { [corner, middle] };
    let Some(first) = choices.into_iter().find(is_on_grid).map(DVec2::round) else {
        return Err(format!("lies {:.2} of a cell off the grid", (corner - corner.round()).abs().max_element()));
    };
    // SRTM's last column is its neighbour's first.
    let shares_edge = is_by_middle && is_whole_degree(own.locate(DVec2::X * (cols - 1.0)).x);
    let width = if shares_edge { (cols - 1.0) * ratio.x + 1.0 } else { cols * ratio.x };
    let size = I64Vec2::new(width.round() as i64, tile.size.y.into());
    let columns = (!fits_across).then(|| ((first.x - middle.x) / ratio.x, 1.0 / ratio.x));
    Ok(Placed { first: first.as_i64vec2(), last: first.as_i64vec2() + size - 1, columns })
}

/// No two tiles may be of one place, and none far from all the rest.
fn check_neighbours(headers: &[Header], tiles: &[Placed], samples_around: f64) -> Result<()> {
    let samples = |tile: &Placed| (tile.last - tile.first + 1).as_dvec2().element_product();
    for (index, tile) in tiles.iter().enumerate() {
        for (other, header) in tiles[..index].iter().zip(headers) {
            let shared = (tile.last.min(other.last) - tile.first.max(other.first) + 1).max(I64Vec2::ZERO);
            ensure!(
                shared.as_dvec2().element_product() <= samples(tile).max(samples(other)) * 0.75,
                "{} and {} cover the same ground; move one out of the folder",
                name(&header.path),
                name(&headers[index].path)
            );
        }
    }
    let middle = tiles.iter().map(|tile| tile.first.as_dvec2()).sum::<DVec2>() / tiles.len() as f64;
    let furthest = tiles.iter().zip(headers).max_by_key(|(tile, _)| tile.first.as_dvec2().distance(middle) as u64);
    match furthest.filter(|_| samples_around > MOST_EMPTY * tiles.iter().map(samples).sum::<f64>()) {
        Some((_, header)) => bail!("{} lies far from the other tiles; move it out of the folder", name(&header.path)),
        None => Ok(()),
    }
}
