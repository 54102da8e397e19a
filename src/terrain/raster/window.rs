//! A rectangle cut from a larger grid, which keeps that grid's coordinates.

use glam::UVec2;
use rayon::prelude::*;

use super::{region::Region, span::Span};

/// Values for the points of a region, row by row.
#[derive(Clone, Debug, PartialEq)]
pub struct Window<T = f32> {
    /// The points that it has.
    pub region: Region,
    /// A value for each point of the region, row by row.
    pub values: Vec<T>,
}

impl<T: Copy> Window<T> {
    /// Computes every point.
    pub fn from_fn(region: Region, mut value: impl FnMut(UVec2) -> T) -> Self {
        let mut values = Vec::with_capacity(region.count());
        for y in region.first.y..=region.last.y {
            values.extend((region.first.x..region.last.x + 1).map(|x| value(UVec2::new(x, y))));
        }
        Self { region, values }
    }

    /// Computes every point, on all cores.
    pub(crate) fn par_from_fn(region: Region, value: impl Fn(UVec2) -> T + Sync) -> Self
    where
        T: Send,
    {
        let (indices, width) = ((0..region.count() as u32).into_par_iter(), region.size().x);
        Self {
            region,
            values: indices.map(|index| value(region.first + UVec2::new(index % width, index / width))).collect(),
        }
    }

    /// Its values, for a region that starts at `first`.
    pub fn moved_to(self, first: UVec2) -> Self {
        Self { region: self.region.moved_to(first), ..self }
    }

    /// One value everywhere.
    pub fn filled(region: Region, value: T) -> Self {
        Self { region, values: vec![value; region.count()] }
    }

    /// The value at a point of its region.
    #[inline]
    pub fn at(&self, point: UVec2) -> T {
        self.values[self.region.index(point)]
    }

    /// The value at the nearest point that it has.
    #[inline]
    pub fn clamped(&self, point: UVec2) -> T {
        self.at(point.clamp(self.region.first, self.region.last))
    }

    /// One of its rows, whole.
    pub fn row(&self, y: u32) -> &[T] {
        self.run(self.region.first.with_y(y), self.region.size().x)
    }

    /// So many values eastward from a point.
    #[inline]
    pub(crate) fn run(&self, first: UVec2, count: u32) -> &[T] {
        &self.values[self.region.index(first)..][..count as usize]
    }

    /// A copy of part of it.
    pub fn cut(&self, region: Region) -> Self {
        Self::copied(region, self.region, &self.values)
    }

    /// A copy of a region, from the values of an `outer` region that holds it.
    pub fn copied(region: Region, outer: Region, outer_values: &[T]) -> Self {
        let mut values = Vec::with_capacity(region.count());
        region.runs_in(outer).for_each(|run| values.extend_from_slice(&outer_values[run]));
        Self { region, values }
    }

    /// Takes another's values where the two overlap.
    pub fn paste(&mut self, other: &Self) {
        let Some(shared) = self.region.intersection(other.region) else { return };
        for (to, from) in shared.runs_in(self.region).zip(shared.runs_in(other.region)) {
            self.values[to].copy_from_slice(&other.values[from]);
        }
    }

    /// Converts each value.
    pub fn map<U>(&self, convert: impl Fn(T) -> U) -> Window<U> {
        Window { region: self.region, values: self.values.iter().map(|&value| convert(value)).collect() }
    }

    /// Combines it with another of the same region, in place.
    pub fn zip<U: Copy>(mut self, other: &Window<U>, combine: impl Fn(T, U) -> T) -> Self {
        self.values.iter_mut().zip(&other.values).for_each(|(mine, &theirs)| *mine = combine(*mine, theirs));
        self
    }
}

impl Window {
    /// The lowest and highest value in part of it.
    pub(crate) fn span_in(&self, region: Region) -> Span {
        region.runs_in(self.region).map(|run| Span::of(&self.values[run])).collect()
    }
}
