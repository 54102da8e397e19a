//! Image warping by inverse mapping, with a bilinear filter.
//!
//! A map projection costs about a microsecond a point. So each row is cut into spans over which the mapping is nearly
//! linear, and only their ends and middles are projected.

use anyhow::Result;
use glam::{DVec2, UVec2, Vec4};
use rayon::prelude::*;

use super::Fit;
use crate::memory::allocate;
use crate::terrain::grid;

/// The longest span, in pixels of the result.
const MAX_SPAN: usize = 128;
/// In pixels of the source: how far a span's middle may lie from the line between its ends.
const TOLERANCE: f64 = 0.05;

/// The pixels of a grid with this size, outer corner and extent in samples. Those that `source` does not reach are 0.
/// `blend` gets four neighbours and their weights.
pub(super) fn resample<const N: usize>(
    source: &[[u8; N]],
    fit: &Fit,
    (size, corner, extent): (UVec2, DVec2, DVec2),
    blend: impl Fn([[u8; N]; 4], Vec4) -> [u8; N] + Sync,
) -> Result<Vec<[u8; N]>> {
    let mut result = allocate::<[u8; N]>(size.as_u64vec2().element_product())?;
    let (last, width) = (fit.part.size() - 1, fit.part.size().x as usize);
    result.par_chunks_mut(size.x as usize).enumerate().for_each(|(y, row)| {
        let locate = |x: f64| fit.to_pixel(corner + (DVec2::new(x, y as f64) + 0.5) * extent / size.as_dvec2());
        for (index, span) in row.chunks_mut(MAX_SPAN).enumerate() {
            fill_span(span, index * MAX_SPAN, &locate, &|point| {
                if !fit.holds(point) {
                    return [0; N];
                }
                let point = point.clamp(DVec2::ZERO, last.as_dvec2());
                let first = point.as_uvec2();
                let (x, y) = (point - first.as_dvec2()).as_vec2().into();
                let at = grid::CORNERS.map(|corner| (first + corner).min(last));
                let weights = Vec4::new(1.0 - x, x, 1.0 - x, x) * Vec4::new(1.0 - y, 1.0 - y, y, y);
                blend(at.map(|at| source[at.y as usize * width + at.x as usize]), weights)
            });
        }
    });
    Ok(result)
}

/// `first` is the span's first column, and `locate` gives a column's place in the source.
fn fill_span<T>(span: &mut [T], first: usize, locate: &impl Fn(f64) -> Option<DVec2>, filter: &impl Fn(DVec2) -> T) {
    let steps = (span.len() - 1) as f64;
    match [0.0, 0.5, 1.0].map(|fraction| locate(first as f64 + fraction * steps)) {
        [Some(start), Some(middle), Some(end)]
            if span.len() == 1 || middle.distance(start.midpoint(end)) <= TOLERANCE =>
        {
            let step = (end - start) / steps.max(1.0);
            span.iter_mut().zip(0..).for_each(|(pixel, x)| *pixel = filter(start + step * f64::from(x)));
        }
        _ if span.len() == 1 => {}
        _ => {
            let (left, right) = span.split_at_mut(span.len() / 2);
            fill_span(right, first + left.len(), locate, filter);
            fill_span(left, first, locate, filter);
        }
    }
}

pub(super) fn blend_weights(pixels: [[u8; 1]; 4], weights: Vec4) -> [u8; 1] {
    [(weights.dot(pixels.map(|[weight]| f32::from(weight)).into()) + 0.5) as u8]
}

/// A pixel counts by its alpha, so that the black of those with no data does not darken their neighbours.
pub(super) fn blend_colours(pixels: [[u8; 4]; 4], weights: Vec4) -> [u8; 4] {
    let pixels = pixels.map(|pixel| Vec4::from(pixel.map(f32::from)));
    let sum: Vec4 = (0..4).map(|index| pixels[index].with_w(1.0) * pixels[index].w * weights[index]).sum();
    ((sum / sum.w.max(1e-6)).with_w(sum.w) + 0.5).as_u8vec4().to_array()
}
