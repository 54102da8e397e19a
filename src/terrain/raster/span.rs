//! The range of some heights.

use bytemuck::{Pod, Zeroable};
use glam::Vec4;
use serde::{Deserialize, Serialize};

/// The lowest and highest of some heights.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable, Serialize, Deserialize)]
pub struct Span {
    /// The lowest.
    pub low: f32,
    /// The highest.
    pub high: f32,
}

impl Span {
    /// The span of no heights.
    pub const EMPTY: Self = Self { low: f32::INFINITY, high: f32::NEG_INFINITY };

    /// The span of those that are not NaN.
    pub fn of(heights: &[f32]) -> Self {
        let ((fours, rest), mut low, mut high) = (heights.as_chunks(), Vec4::INFINITY, Vec4::NEG_INFINITY);
        for four in fours.iter().copied().map(Vec4::from_array) {
            (low, high) = (Vec4::select(four.cmplt(low), four, low), Vec4::select(four.cmpgt(high), four, high));
        }
        let most = Self { low: low.min_element(), high: high.max_element() };
        rest.iter().fold(most, |span, &height| span.union(Self { low: height, high: height }))
    }

    /// The least span that holds both.
    pub fn union(self, other: Self) -> Self {
        Self { low: self.low.min(other.low), high: self.high.max(other.high) }
    }
}

/// The least span that holds them all.
impl FromIterator<Self> for Span {
    fn from_iter<I: IntoIterator<Item = Self>>(spans: I) -> Self {
        spans.into_iter().fold(Self::EMPTY, Self::union)
    }
}
