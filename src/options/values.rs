//! Parsers for the values of options. Each error says what was expected.

use std::num::NonZeroU32;
use std::ops::RangeInclusive;

use anyhow::{Context, Result, ensure};
use glam::{DVec2, DVec3, UVec2, Vec3};

use crate::terrain::{PatchSize, Region};

/// Beyond this, a coordinate has no metres left in its `f64`.
const LARGEST: f64 = 1e15;

pub fn number(text: &str) -> Result<f64> {
    numbers(text, "a number").map(|[number]| number)
}

pub fn not_negative(text: &str) -> Result<f64> {
    number(text).ok().filter(|&number| number >= 0.0).context("expected a number that is 0 or more")
}

pub fn within(range: RangeInclusive<f64>) -> impl Fn(&str) -> Result<f64> + Clone {
    move |text| {
        let expected = || format!("expected a number from {} to {}", range.start(), range.end());
        number(text).ok().filter(|number| range.contains(number)).with_context(expected)
    }
}

pub fn tiling(text: &str) -> Result<f64> {
    within(0.000_001..=1e9)(text)
}

pub fn msaa(text: &str) -> Result<u32> {
    text.trim()
        .parse()
        .ok()
        .filter(|&count: &u32| count.is_power_of_two() && count <= 64)
        .context("expected 1, 2, 4, 8, 16, 32 or 64")
}

pub fn point(text: &str) -> Result<DVec3> {
    numbers(text, "three numbers, as in 100,50,-20").map(DVec3::from)
}

pub fn cell_size(text: &str) -> Result<DVec2> {
    let (x, z) = text.split_once(',').unwrap_or((text, text));
    let cell = number(x).ok().zip(number(z).ok()).map(DVec2::from).filter(|cell| cell.min_element() > 0.0);
    cell.context("expected one or two numbers above 0, as in 30,25")
}

pub fn height_range(text: &str) -> Result<DVec2> {
    numbers(text, "two numbers, as in 0,600").map(DVec2::from)
}

/// A sample's or a pixel's column and row.
pub fn position(text: &str) -> Result<UVec2> {
    whole_numbers(text).map(UVec2::from).context("expected two whole numbers that are 0 or more, as in 10,20")
}

/// The first column and row, and then the numbers of columns and rows.
pub fn crop(text: &str) -> Result<Region> {
    let [col, row, cols, rows] = whole_numbers(text).context("expected four whole numbers, as in 100,200,1025,1025")?;
    ensure!(cols.min(rows) >= 2, "the last two numbers count columns and rows, and a terrain needs at least 2 of each");
    let first = UVec2::new(col, row);
    Ok(Region { first, last: first + UVec2::new(cols, rows) - 1 })
}

/// Counted from 1, as GDAL counts them.
pub fn bands(text: &str) -> Result<[u32; 3]> {
    let bands = whole_numbers(text).or(whole_numbers(text).map(|[grey]| [grey; 3]));
    bands
        .filter(|bands| !bands.contains(&0))
        .context("expected three bands, counted from 1, as in 4,3,2; or one for grey")
}

/// Each is small enough for two of them to be added.
fn whole_numbers<const N: usize>(text: &str) -> Option<[u32; N]> {
    let numbers = text.split(',').map(|part| u32::try_from(part.trim().parse::<i32>().ok()?).ok());
    numbers.collect::<Option<Vec<_>>>()?.try_into().ok()
}

pub fn sun(text: &str) -> Result<DVec2> {
    let [azimuth, elevation] = numbers(text, "an azimuth and an elevation in degrees, as in 250,30")?;
    ensure!(elevation.abs() <= 90.0, "the elevation, which comes second, must be from -90 to 90");
    Ok(DVec2::new(azimuth, elevation))
}

pub fn color(text: &str) -> Result<Vec3> {
    let color = DVec3::from(numbers(text, "three numbers, as in 1,0.9,0.8")?);
    let is_plausible = color.min_element() >= 0.0 && color.max_element() <= 10.0;
    ensure!(is_plausible, "expected linear values from 0 to 10, where 1 is full strength; divide bytes by 255");
    Ok(color.as_vec3())
}

/// `WxH`, neither of them 0.
pub fn size(text: &str) -> Result<UVec2> {
    let side = |text: &str| text.trim().parse().ok().filter(|&side: &u32| side > 0);
    let sides = text.split_once(['x', 'X', '×', ',']).and_then(|(width, height)| side(width).zip(side(height)));
    sides.map(UVec2::from).context("expected two whole numbers above 0, as in 1280x720")
}

pub fn count_up_to(most: u32) -> impl Fn(&str) -> Result<NonZeroU32> + Clone {
    move |text| {
        let count = text.trim().parse().ok().filter(|count: &NonZeroU32| count.get() <= most);
        count.with_context(|| format!("expected a whole number from 1 to {most}"))
    }
}

pub fn mebibytes(text: &str) -> Result<NonZeroU32> {
    text.trim().parse().map_err(|_| anyhow::anyhow!("expected a whole number of MiB, 1 or more, such as 256"))
}

pub fn patch_size(text: &str) -> Result<PatchSize> {
    PatchSize::new(text.trim().parse().unwrap_or(0))
}

pub fn numbers<const N: usize>(text: &str, expected: &str) -> Result<[f64; N]> {
    let parsed = text.split(',').map(|part| part.trim().parse().ok().filter(|number: &f64| number.abs() <= LARGEST));
    let numbers = parsed.collect::<Option<Vec<_>>>().and_then(|numbers| numbers.try_into().ok());
    numbers.with_context(|| format!("expected {expected}"))
}
