//! Finds the same place in two rasters, which may differ in extent, resolution and coordinate system.

use glam::{DMat2, DVec2, UVec2};

use super::crs::Crs;
use super::placement::{guess_crs, named_crs};
use crate::terrain::{Georeference, Span};

/// A raster's samples on a map. Its points count samples, with whole numbers at the samples' middles.
pub struct Grid {
    place: Georeference,
    /// Samples across and down.
    pub size: UVec2,
    crs: Option<Crs>,
}

impl Grid {
    /// `heights` is a terrain's span, which helps to tell degrees from metres where the file names no system.
    pub fn new(place: Georeference, size: UVec2, heights: Span) -> Self {
        Self { crs: named_crs(&place, size).or_else(|| guess_crs(&place, size, heights)), place, size }
    }

    /// One on a plane of its own, with x rightward and y downward. `corner` is the outer one.
    pub fn local(corner: DVec2, cell: DVec2, size: UVec2) -> Self {
        Self { place: Georeference::from_gdal([corner.x, cell.x, 0.0, corner.y, 0.0, cell.y]), size, crs: None }
    }

    /// Reprojects one of its points into another grid. It is `None` if that grid's system cannot hold the point. Where
    /// one of the two has no known projection, they are taken to have the same.
    pub fn find_in(&self, other: &Self, point: DVec2) -> Option<DVec2> {
        let mut on_map = self.place.locate(point);
        if let (Some(own), Some(other)) = (&self.crs, &other.crs) {
            on_map = own.convert(on_map, other)?;
        }
        // Longitudes may be counted from -180°, from 0° or across 180°. Take the turn that is nearest to the grid.
        if let Some(turn) = other.full_turn().filter(|_| self.is_on_the_globe()) {
            let middle = other.place.middle(other.size);
            on_map.x -= ((on_map.x - middle.x) / turn).round() * turn;
        }
        let Georeference { corner, across, down, .. } = other.place;
        Some(DMat2::from_cols(across, down).inverse() * (on_map - corner) - 0.5).filter(|point| point.is_finite())
    }

    /// Its bounds in words: in its own coordinates, and as longitude and latitude where those are known.
    pub fn describe_extent(&self) -> String {
        let corners = [DVec2::ZERO, DVec2::X, DVec2::Y, DVec2::ONE];
        let corners = corners.map(|corner| self.place.locate(corner * self.size.as_dvec2() - 0.5));
        let words = |points: &[DVec2], [x, y]: [&str; 2], decimals: usize| {
            let (low, high) =
                points.iter().fold((DVec2::MAX, DVec2::MIN), |(low, high), &at| (low.min(at), high.max(at)));
            format!(
                "{x} {:.decimals$} to {:.decimals$}, {y} {:.decimals$} to {:.decimals$}",
                low.x, high.x, low.y, high.y
            )
        };
        let in_degrees = || {
            let (crs, wgs_84) =
                (self.crs.as_ref().filter(|crs| crs.is_on_the_globe())?, Crs::of(&super::keys::wgs_84())?);
            let corners = corners.iter().map(|&corner| crs.convert(corner, &wgs_84)).collect::<Option<Vec<_>>>()?;
            Some(words(&corners, ["longitude", "latitude"], 4))
        };
        let own = words(&corners, ["x", "y"], 1);
        match in_degrees() {
            Some(degrees) if self.full_turn().is_some() => degrees,
            Some(degrees) => format!("{own} ({degrees})"),
            None => format!("{own}, in no coordinate system that Oreum knows"),
        }
    }

    fn full_turn(&self) -> Option<f64> {
        self.crs.as_ref()?.full_turn()
    }

    /// Whether its projection is known.
    pub fn is_on_the_globe(&self) -> bool {
        self.crs.as_ref().is_some_and(Crs::is_on_the_globe)
    }

    /// What [`Self::find_in`] has to assume between two grids, if anything. It calls them by the two names.
    pub fn remark(&self, other: &Self, [from, to]: [&str; 2]) -> Option<String> {
        let assumed =
            |unknown, known| format!("the projection of {unknown} is unknown, and is taken to be that of {known}");
        match (self.is_on_the_globe(), other.is_on_the_globe()) {
            (true, false) => Some(assumed(to, from)),
            (false, true) => Some(assumed(from, to)),
            _ => self.crs.as_ref()?.lacks_datum_shift(other.crs.as_ref()?).then(|| {
                format!(
                    "the shift between the datums of {from} and {to} is unknown, so they may lie some hundred metres \
                     apart; give both files an EPSG code with gdal_translate -a_srs"
                )
            }),
        }
    }
}
