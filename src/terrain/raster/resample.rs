//! Halving and doubling a window smoothly: the steps of a Gaussian pyramid.

use glam::IVec2;
use rayon::prelude::*;

use super::{region::Region, window::Window};

impl Window {
    /// Blurs it and keeps every second point. Point *i* of the result stands on point 2*i*.
    pub(crate) fn halved(&self) -> Self {
        const TAPS: [f32; 5] = [0.0625, 0.25, 0.375, 0.25, 0.0625];
        let coarse = Region { first: self.region.first / 2, last: (self.region.last + 1) / 2 };
        self.filtered(coarse, |point| (2 * point - 2, TAPS))
    }

    /// Upsamples with a cubic B-spline, whose slope has no kinks. The window must hold [`Region::under`] `fine`.
    pub(crate) fn doubled(&self, fine: Region) -> Self {
        self.filtered(fine, |point| {
            (point / 2 - 1, if point % 2 == 0 { [0.125, 0.75, 0.125] } else { [0.0, 0.5, 0.5] })
        })
    }

    /// A separable filter. `taps` gives, for a column or row of the result, the first of its sources and their weights.
    /// Beyond the window's border the values carry straight on, so that a plane stays that plane.
    fn filtered<const N: usize>(&self, region: Region, taps: impl Fn(i32) -> (i32, [f32; N]) + Sync) -> Self {
        const MARGIN: usize = 4;
        let (IVec2 { x: left, y: top }, bottom) = (self.region.first.as_ivec2(), self.region.last.y as i32);
        let (mut result, width) = (Self::filled(region, 0.0), self.region.size().x as usize);
        result.values.par_chunks_mut(region.size().x as usize).zip(region.first.y..region.last.y + 1).for_each(
            |(row, y)| {
                let mut line = vec![0.0; width + 2 * MARGIN];
                let (first, weights) = taps(y as i32);
                for (source, weight) in (first..).zip(weights) {
                    let edge = source.clamp(top, bottom);
                    let beyond = (source - edge).abs() as f32;
                    for (source, weight) in
                        [(edge, weight * (1.0 + beyond)), (edge - (source - edge).signum(), -weight * beyond)]
                    {
                        if weight != 0.0 {
                            line[MARGIN..]
                                .iter_mut()
                                .zip(self.row(source as u32))
                                .for_each(|(sum, value)| *sum += value * weight);
                        }
                    }
                }
                for step in 0..MARGIN {
                    let (west, east) = (MARGIN - 1 - step, MARGIN + width + step);
                    (line[west], line[east]) =
                        (line[west + 1] * 2.0 - line[west + 2], line[east - 1] * 2.0 - line[east - 2]);
                }
                for (x, slot) in (region.first.x as i32..).zip(row) {
                    let (first, weights) = taps(x);
                    let sources = &line[(first - left + MARGIN as i32) as usize..][..N];
                    *slot = sources.iter().zip(weights).fold(0.0, |sum, (value, weight)| sum + value * weight);
                }
            },
        );
        result
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn halving_a_plane_loses_nothing_at_any_size_and_place() {
        for (first, last) in [((0, 0), (1, 1)), ((0, 3), (2, 7)), ((5, 2), (36, 21))] {
            let region = Region { first: first.into(), last: last.into() };
            let plane = Window::from_fn(region, |at| 5.0 + at.x as f32 - 2.0 * at.y as f32);
            let lost = plane.halved().doubled(region).zip(&plane, |blurred, value| value - blurred);
            assert!(lost.values.iter().all(|value| value.abs() < 1e-4), "{region:?}");
            assert!((plane.halved().at(region.last / 2) - plane.at(region.last & !1)).abs() < 1e-4);
        }
    }
}
