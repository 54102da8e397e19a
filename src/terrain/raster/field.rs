//! A grid of values that can be halved and doubled smoothly: the steps of every pyramid that is built on the CPU.

use std::ops::{Add, Mul, Sub};

use glam::{IVec2, UVec2, Vec2};
use rayon::prelude::*;

/// A number, or a vector of them.
pub trait Value:
    Copy + Default + Send + Sync + Add<Output = Self> + Sub<Output = Self> + Mul<f32, Output = Self>
{
}

impl<T: Copy + Default + Send + Sync + Add<Output = T> + Sub<Output = T> + Mul<f32, Output = T>> Value for T {}

/// Values row by row, on at least 2 by 2 points.
#[derive(Clone, Debug, PartialEq)]
pub struct Field<T = f32> {
    /// Points across and down.
    pub size: UVec2,
    /// One for each.
    pub values: Vec<T>,
}

impl<T: Value> Field<T> {
    /// Computes every point, on all cores.
    pub fn from_fn(size: UVec2, value: impl Fn(UVec2) -> T + Sync) -> Self {
        Self::by_rows(size, |y, row| (0..).zip(row).for_each(|(x, slot)| *slot = value(UVec2::new(x, y))))
    }

    /// The value at a point.
    #[inline]
    pub fn at(&self, point: UVec2) -> T {
        self.values[point.y as usize * self.size.x as usize + point.x as usize]
    }

    /// The value at the nearest point that there is.
    #[inline]
    pub fn clamped(&self, point: IVec2) -> T {
        self.at(point.clamp(IVec2::ZERO, self.size.as_ivec2() - 1).as_uvec2())
    }

    /// The value between points. Outside, it is that on the border.
    #[inline]
    pub fn bilinear(&self, point: Vec2) -> T {
        let point = point.max(Vec2::ZERO);
        let (first, within) = (point.as_ivec2(), point - point.as_ivec2().as_vec2());
        let row = |y: i32| {
            self.clamped(first + IVec2::new(0, y)) * (1.0 - within.x)
                + self.clamped(first + IVec2::new(1, y)) * within.x
        };
        row(0) * (1.0 - within.y) + row(1) * within.y
    }

    /// Combines it with another of its size, in place.
    pub fn zip<U: Value>(mut self, other: &Field<U>, combine: impl Fn(T, U) -> T + Sync) -> Self {
        self.values
            .par_iter_mut()
            .zip(&other.values)
            .with_min_len(4096)
            .for_each(|(mine, &theirs)| *mine = combine(*mine, theirs));
        self
    }

    /// Blurs it and keeps every second point. Point *i* of the result stands on point 2*i*.
    pub fn halved(&self) -> Self {
        const TAPS: [f32; 5] = [0.0625, 0.25, 0.375, 0.25, 0.0625];
        self.filtered(self.size / 2 + 1, |point| (2 * point - 2, TAPS))
    }

    /// Upsamples to a field of `size`, with a cubic B-spline, whose slope has no kinks.
    pub fn doubled(&self, size: UVec2) -> Self {
        self.filtered(size, |point| {
            (point / 2 - 1, if point % 2 == 0 { [0.125, 0.75, 0.125] } else { [0.0, 0.5, 0.5] })
        })
    }

    /// What halving loses, and the half.
    pub fn split(&self) -> (Self, Self) {
        let coarse = self.halved();
        (coarse.doubled(self.size).zip(self, |smooth, value| value - smooth), coarse)
    }

    fn by_rows(size: UVec2, fill: impl Fn(u32, &mut [T]) + Sync) -> Self {
        let mut values = vec![T::default(); size.x as usize * size.y as usize];
        values.par_chunks_mut(size.x as usize).enumerate().for_each(|(y, row)| fill(y as u32, row));
        Self { size, values }
    }

    /// `taps` gives, for a column or row of the result, the first of its sources and their weights. Beyond the border
    /// the field carries straight on, so that a plane stays that plane.
    fn filtered<const N: usize>(&self, size: UVec2, taps: impl Fn(i32) -> (i32, [f32; N]) + Sync) -> Self {
        const MARGIN: usize = 4;
        let (width, last_row) = (self.size.x as usize, self.size.y as i32 - 1);
        Self::by_rows(size, |y, row| {
            let mut line = vec![T::default(); width + 2 * MARGIN];
            let (first, weights) = taps(y as i32);
            for (source, weight) in (first..).zip(weights) {
                let edge = source.clamp(0, last_row);
                let beyond = (source - edge).abs() as f32;
                for (source, weight) in
                    [(edge, weight * (1.0 + beyond)), (edge - (source - edge).signum(), -weight * beyond)]
                {
                    if weight != 0.0 {
                        let source = &self.values[source as usize * width..][..width];
                        line[MARGIN..].iter_mut().zip(source).for_each(|(sum, &value)| *sum = *sum + value * weight);
                    }
                }
            }
            for step in 0..MARGIN {
                let (west, east) = (MARGIN - 1 - step, MARGIN + width + step);
                (line[west], line[east]) =
                    (line[west + 1] * 2.0 - line[west + 2], line[east - 1] * 2.0 - line[east - 2]);
            }
            for (x, slot) in (0..).zip(row) {
                let (first, weights) = taps(x);
                let sources = &line[(first + MARGIN as i32) as usize..][..N];
                *slot = sources.iter().zip(weights).fold(T::default(), |sum, (&value, weight)| sum + value * weight);
            }
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn halving_a_plane_loses_nothing_at_any_size() {
        for size in [(2, 2), (3, 8), (37, 22)].map(UVec2::from) {
            let (detail, coarse) = Field::from_fn(size, |at| 5.0 + at.x as f32 - 2.0 * at.y as f32).split();
            assert!(detail.values.iter().all(|value| value.abs() < 1e-4), "{size}");
            assert!((coarse.at(UVec2::ONE) - 3.0).abs() < 1e-4);
        }
    }
}
