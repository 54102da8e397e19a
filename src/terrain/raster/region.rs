//! A rectangle of samples: what a brush changes, and what must follow it.

use std::ops::Range;

use glam::UVec2;

use crate::terrain::grid;

/// The points from `first` to `last`, inclusive, so it is never empty.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Region {
    /// Its north-west point.
    pub first: UVec2,
    /// Its south-east point.
    pub last: UVec2,
}

impl Region {
    /// All of a grid whose south-east point is `last`.
    pub fn up_to(last: UVec2) -> Self {
        Self { first: UVec2::ZERO, last }
    }

    /// One point.
    pub fn at(point: UVec2) -> Self {
        Self { first: point, last: point }
    }

    /// Points across and down.
    pub fn size(self) -> UVec2 {
        self.last - self.first + 1
    }

    /// The number of its points.
    pub fn count(self) -> usize {
        self.size().x as usize * self.size().y as usize
    }

    /// The place of one of its points among them.
    #[inline]
    pub fn index(self, point: UVec2) -> usize {
        let within = point - self.first;
        within.y as usize * self.size().x as usize + within.x as usize
    }

    /// The places of each of its rows among the points of a region that holds it.
    pub fn runs_in(self, outer: Self) -> impl Iterator<Item = Range<usize>> {
        let starts = (self.first.y..=self.last.y).map(move |y| outer.index(self.first.with_y(y)));
        starts.map(move |start| start..start + self.size().x as usize)
    }

    /// Its points, row by row.
    pub fn points(self) -> impl Iterator<Item = UVec2> {
        grid::points(self.size()).map(move |offset| self.first + offset)
    }

    /// Whether it holds a point.
    pub fn contains(self, point: UVec2) -> bool {
        point.cmpge(self.first).all() && point.cmple(self.last).all()
    }

    /// With a margin all round, within a grid whose south-east point is `limit`.
    pub fn grown(self, margin: u32, limit: UVec2) -> Self {
        Self { first: self.first.saturating_sub(UVec2::splat(margin)), last: (self.last + margin).min(limit) }
    }

    /// Its north, south, west and east strips, each up to and with the border of `inner`. If that is the region itself,
    /// they are its four edges.
    pub(crate) fn margins(self, inner: Self) -> [Self; 4] {
        let Self { first, last } = self;
        let strips = [
            (first, last.with_y(inner.first.y)),
            (first.with_y(inner.last.y), last),
            (first, last.with_x(inner.first.x)),
            (first.with_x(inner.last.x), last),
        ];
        strips.map(|(first, last)| Self { first, last })
    }

    /// A region of the same size that starts at `first`.
    pub fn moved_to(self, first: UVec2) -> Self {
        Self { first, last: first + (self.last - self.first) }
    }

    /// The least region that holds both.
    pub fn union(self, other: Self) -> Self {
        Self { first: self.first.min(other.first), last: self.last.max(other.last) }
    }

    /// Its union with a region that may not exist yet.
    pub fn added_to(self, other: Option<Self>) -> Option<Self> {
        Some(other.map_or(self, |other| other.union(self)))
    }

    /// The points that lie in both regions.
    pub fn intersection(self, other: Self) -> Option<Self> {
        let (first, last) = (self.first.max(other.first), self.last.min(other.last));
        first.cmple(last).all().then_some(Self { first, last })
    }

    /// The points of a grid of every second point, up to `limit`, that a filter of three taps carries it into.
    pub fn halved(self, limit: UVec2) -> Self {
        Self { first: (self.first / 2).min(limit), last: (self.last / 2 + 1).min(limit) }
    }

    /// The points of such a grid that it is interpolated from.
    pub fn under(self, limit: UVec2) -> Self {
        self.halved(limit).grown(1, limit)
    }

    /// The points of a grid that is twice as fine, up to `limit`, that its own stand on and between.
    pub fn doubled(self, limit: UVec2) -> Self {
        Self { first: (2 * self.first).min(limit), last: (2 * self.last).min(limit) }
    }

    /// Of `count` squares of `side` cells, which share their border points, those that hold any of it.
    pub fn squares(self, side: u32, count: UVec2) -> Self {
        Self {
            first: (self.first.saturating_sub(UVec2::ONE) / side).min(count - 1),
            last: (self.last / side).min(count - 1),
        }
    }

    /// The points of one such square, up to `limit`.
    pub fn of_square(square: UVec2, side: u32, limit: UVec2) -> Self {
        Self { first: square * side, last: ((square + 1) * side).min(limit) }
    }
}
