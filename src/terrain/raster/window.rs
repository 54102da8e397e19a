//! A rectangle cut from a larger grid, which keeps that grid's coordinates.

use glam::UVec2;

use super::field::{Field, Value};
use super::region::Region;

/// Values for the points of a region, row by row.
#[derive(Clone, Debug, PartialEq)]
pub struct Window<T = f32> {
    /// The points that it has.
    pub region: Region,
    /// One for each.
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
        &self.values[self.region.index(self.region.first.with_y(y))..][..self.region.size().x as usize]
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

impl<T: Value> Window<T> {
    /// A field whose north-west point is `first`.
    pub fn new(first: UVec2, Field { size, values }: Field<T>) -> Self {
        Self { region: Region { first, last: first + size - 1 }, values }
    }

    /// Without its place.
    pub fn into_field(self) -> Field<T> {
        Field { size: self.region.size(), values: self.values }
    }

    /// The part of [`Field::doubled`] that is `fine`. It must hold [`Region::under`] that.
    pub(crate) fn doubled(self, fine: Region) -> Self {
        let first = 2 * self.region.first;
        Self::new(first, self.into_field().doubled(fine.last - first + 1)).into_part(fine)
    }

    /// As [`Self::cut`], with no copy if that is all of it.
    pub(crate) fn into_part(self, region: Region) -> Self {
        if region == self.region { self } else { self.cut(region) }
    }
}
