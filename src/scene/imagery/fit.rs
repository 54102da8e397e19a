//! Finds where an image lies on a terrain, and reads the part of it that is there.

use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use glam::{DVec2, UVec2};
use image::DynamicImage;

use super::span_of;
use crate::formats::{Channels, Grid, cannot_read, check_texture_size, image_outline, read_image};
use crate::scene::materials::picture_limits;
use crate::terrain::{Heightmap, Region, Span, grid};

/// Points along each side of the lattice by which one raster's bounds are found in the other. Projections bend edges.
const LATTICE: u32 = 33;

/// The ground that images are laid on.
pub(in crate::scene) struct Footprint<'a> {
    pub terrain: &'a Heightmap,
    /// If the terrain is cropped: its first sample in the whole map, and that map's size.
    pub whole: Option<(UVec2, UVec2)>,
    /// Whether an image that misses the terrain is stretched over it, so that a saved scene opens whatever it names.
    pub is_lenient: bool,
}

/// How part of an image lies on a terrain.
pub(in crate::scene) struct Fit {
    pub(super) terrain: Grid,
    image: Grid,
    /// The pixels that have been read.
    pub(super) part: Region,
    /// The bounds of those pixels, in samples.
    pub(super) low: DVec2,
    pub(super) high: DVec2,
    /// Pixels for each cell, eastward and southward.
    pub(super) density: DVec2,
    /// Whether the image's axes are the terrain's, with one scale all over.
    pub(super) is_aligned: bool,
    /// Otherwise the image spans the map that the terrain is cropped from.
    pub is_georeferenced: bool,
}

impl Footprint<'_> {
    /// The pixels, and how they lie unless they simply span the terrain.
    pub fn read(
        &self,
        path: &Path,
        channels: Channels,
        notes: &mut Vec<String>,
    ) -> Result<(DynamicImage, Option<Fit>)> {
        let (outline, samples, name) = (image_outline(path)?, self.terrain.size(), path.display());
        let mut fit = None;
        match (outline.place, self.terrain.georeference()) {
            (Some(place), Some(own)) => {
                let terrain = Grid::new(own.clone(), samples, self.terrain.span());
                let image = Grid::new(place, outline.size, Span::EMPTY);
                notes.extend(terrain.remark(&image, ["the terrain", &name.to_string()]));
                let miss = describe_miss(path, "does not lie on", &terrain, &image);
                let advice = if terrain.is_on_the_globe() && image.is_on_the_globe() {
                    "to stretch it over the terrain anyway, save it as a plain PNG"
                } else {
                    "if the two are in different systems, put both in a common one, such as a UTM zone, with gdalwarp -t_srs"
                };
                fit = Fit::new(terrain, image);
                match fit {
                    None if self.is_lenient => notes.push(format!("{miss}; it is stretched over the terrain instead")),
                    None => bail!("{miss}; {advice}"),
                    Some(_) => {}
                }
            }
            (Some(_), None) => notes
                .push(format!("{name} is georeferenced and the terrain is not, so it is stretched from edge to edge")),
            (None, _) => {}
        }
        let size = fit.as_ref().map_or(outline.size, |fit| fit.part.size());
        check_texture_size(size)
            .and_then(|()| picture_limits::check_memory(size))
            .with_context(|| cannot_read(path))?;
        let image = read_image(path, fit.as_ref().map(|fit| fit.part), channels, notes)?;
        let fit = fit.or_else(|| self.fit_to_crop(UVec2::new(image.width(), image.height())));
        Ok((image, fit))
    }

    /// Fails for a georeferenced image that has no data on the terrain, unless any image will do.
    pub fn reject_empty(&self, path: &Path, fit: &Fit) -> Result<()> {
        ensure!(self.is_lenient, describe_miss(path, "has no data on", &fit.terrain, &fit.image));
        Ok(())
    }

    /// An image with no place spans the whole map, unless it has a pixel for each sample of the crop.
    fn fit_to_crop(&self, size: UVec2) -> Option<Fit> {
        let samples = self.terrain.size();
        let (first, whole) = self.whole.filter(|_| size != samples)?;
        let (corner, extent) = span_of(size, whole);
        let terrain = Grid::local(first.as_dvec2() - 0.5, DVec2::ONE, samples);
        let image = Grid::local(corner, extent / size.as_dvec2(), size);
        Some(Fit { part: Region::up_to(size - 1), is_georeferenced: false, ..Fit::new(terrain, image)? })
    }
}

impl Fit {
    /// It is `None` if the image misses the terrain.
    fn new(terrain: Grid, image: Grid) -> Option<Self> {
        let (last, size) = ((terrain.size - 1).as_dvec2(), image.size);
        let forward = |sample| terrain.find_in(&image, sample);
        let (low, high) = bounds(DVec2::ZERO, last, forward)?;
        if high.cmplt(DVec2::splat(-0.5)).any() || low.cmpgt(size.as_dvec2() - 0.5).any() {
            return None;
        }
        // For the filter, and for edges that bulge between the lattice's points.
        let margin = 2.0 + (high - low) / 100.0;
        let part = Region { first: (low - margin).as_uvec2(), last: (high + margin).as_uvec2().min(size - 1) };
        let (low, high) =
            bounds(part.first.as_dvec2() - 0.5, part.last.as_dvec2() + 0.5, |it| image.find_in(&terrain, it))?;
        let (near, far) = (low.max(DVec2::ZERO), high.min(last));
        if near.cmpge(far).any() {
            return None;
        }

        let steps_at = |point: DVec2| {
            let step = |axis: DVec2| Some(forward(point + axis / 2.0)? - forward(point - axis / 2.0)?);
            Some([step(DVec2::X)?, step(DVec2::Y)?])
        };
        // A little off the middle, where a map across 180° may have its seam.
        let steps @ [east, south] = steps_at(near.lerp(far, 0.47))?;
        let is_the_same =
            |other: [DVec2; 2]| (0..2).all(|axis| other[axis].distance(steps[axis]) <= 1e-6 * steps[axis].length());
        let is_aligned = [near, far].into_iter().all(|corner| steps_at(corner).is_some_and(is_the_same))
            && [east, south].iter().all(|step| step.abs().min_element() <= 1e-6 * step.length());
        let density = Some(DVec2::new(east.length(), south.length())).filter(|it| it.min_element() > 0.0)?;
        Some(Self { terrain, image, part, low, high, density, is_aligned, is_georeferenced: true })
    }

    /// Where a point of the terrain, in samples, lies among the pixels that have been read.
    pub(super) fn to_pixel(&self, sample: DVec2) -> Option<DVec2> {
        Some(self.terrain.find_in(&self.image, sample)? - self.part.first.as_dvec2())
    }

    /// Whether those pixels reach a point.
    pub(super) fn holds(&self, pixel: DVec2) -> bool {
        const EDGE: f64 = 0.5 + 1e-6;
        pixel.cmpge(DVec2::splat(-EDGE)).all() && pixel.cmple((self.part.size() - 1).as_dvec2() + EDGE).all()
    }
}

/// The least and greatest coordinates that a rectangle has after `map`.
fn bounds(low: DVec2, high: DVec2, map: impl Fn(DVec2) -> Option<DVec2>) -> Option<(DVec2, DVec2)> {
    let lattice =
        grid::points(UVec2::splat(LATTICE)).map(|at| low + (high - low) * at.as_dvec2() / f64::from(LATTICE - 1));
    lattice
        .filter_map(map)
        .map(|point| (point, point))
        .reduce(|(low, high), (point, _)| (low.min(point), high.max(point)))
}

fn describe_miss(path: &Path, fault: &str, terrain: &Grid, image: &Grid) -> String {
    let [terrain, image] = [terrain, image].map(Grid::describe_extent);
    format!("{} {fault} the terrain: it spans {image}, and the terrain {terrain}", path.display())
}

/// The note for an image that covers only a fraction of the terrain. `elsewhere` says what the rest shows.
pub(in crate::scene) fn remark_on_coverage(path: &Path, fraction: f64, elsewhere: &str) -> Option<String> {
    let percent = if fraction < 0.01 { "less than 1%".into() } else { format!("{:.0}%", fraction * 100.0) };
    (fraction < 0.995).then(|| format!("{} covers {percent} of the terrain, and {elsewhere} elsewhere", path.display()))
}
