//! Decides what stored numbers mean in metres.

use anyhow::{Result, ensure};
use glam::DVec2;

use super::geo::ground_cell;
use super::options::{Nodata, ReadOptions, Voids};
use super::raster::{Raster, Stored};
use crate::terrain::{Elevations, LargeGrid, ReadGrid, Span, check_metres, voids};

/// Values that programs write for "no data" and often fail to declare, each with how far from all real
/// ground it must lie to be taken for that. The deepest sea floor is at -10,935 m.
const SENTINELS: [(&[f32], f32); 4] = [
    (&[-2_147_483_648.0, -999_999.0, -99_999.0], 1e4),
    (&[-32768.0, -32767.0], 1e3),
    (&[SEA_FLOOR_SENTINEL], 5e2),
    (&[32767.0, 65535.0], 2e4),
];
/// The one such value that real sea floor can have.
const SEA_FLOOR_SENTINEL: f32 = -9999.0;
/// In metres: more than any mountain of any planet.
const HIGHEST_MOUNTAIN: f32 = 30e3;
/// The other habit is the largest float, of either sign.
const HUGE: f32 = 1e30;

pub(super) fn to_metres(mut raster: Raster, options: &ReadOptions, notes: &mut Vec<String>) -> Result<Elevations> {
    if let Some(Nodata::Value(nodata)) = options.nodata {
        raster.values.update(|value| if value == nodata as f32 { f32::NAN } else { value })?;
    }
    let guesses = options.nodata.is_none() && !raster.is_from_oreum;
    let span = mark_undeclared_voids(&mut raster, guesses, notes)?;
    ensure!(span != Span::EMPTY, "every sample is a void (no data), so there is no terrain in it");
    let mut remarks = Vec::new();
    let size = raster.values.size();
    let own_cell = raster.place.as_ref().map(|place| ground_cell(place, size, span, &mut remarks)).or(raster.cell);
    if options.cell_size.is_none() {
        notes.append(&mut remarks);
    }
    let cell = options.cell_size.or(own_cell).unwrap_or_else(|| {
        notes.push("the file gives no cell size, so cells are 1 m; set it with --cell-size".into());
        DVec2::ONE
    });

    let (scale, offset) = match (options.height_range, options.height_scale) {
        (Some(range), _) => scale_for_range(&raster, span, range, notes)?,
        (None, Some(scale)) => (scale, 0.0),
        (None, None) => own_scale(&raster, span, cell, notes),
    };
    let is_unit_made_up =
        options.height_range.is_none() && options.height_scale.is_none() && has_no_unit(&raster, span);
    if is_unit_made_up && options.crop.is_some() {
        notes.push("that scale fits this crop alone; with --height-range, all crops of the file share one".into());
    }
    let (offset, exaggeration) = (offset + options.height_offset.unwrap_or(0.0), options.exaggeration.unwrap_or(1.0));
    let step = stored_step(&raster)? * (scale * exaggeration).abs() as f32;
    let in_metres = |value: f32| ((f64::from(value) * scale + offset) * exaggeration) as f32;
    check_metres(size, cell, Span::of(&[span.low, span.high].map(in_metres)))?;
    // Adding 0 turns -0 into 0.
    let is_negative_zero = |value: f32| value.to_bits() == (-0.0_f32).to_bits();
    if (scale, offset, exaggeration) != (1.0, 0.0, 1.0) || (span.low <= 0.0 && raster.values.any(is_negative_zero)?) {
        raster.values.update(|value| in_metres(value) + 0.0)?;
    }

    let is_auto = options.voids.unwrap_or_default() == Voids::Auto;
    let metre = (!is_unit_made_up).then_some(exaggeration as f32);
    let outer = if is_auto { voids::mark_outer_voids(&raster.values, cell, metre)? } else { None };
    let (kinds, sea_level) = outer.map_or((None, None), |outer| (Some(outer.kinds.into()), outer.sea_level));
    Ok(Elevations {
        heights: raster.values,
        cell,
        step,
        georeference: raster.place,
        voids: kinds,
        sea_level,
        curvature_scale: None,
    })
}

/// For floats, the range stands for 0 and 1. Floats far beyond those are most likely metres already, and would grow
/// by the whole range for each metre.
fn scale_for_range(raster: &Raster, span: Span, range: DVec2, notes: &mut Vec<String>) -> Result<(f64, f64)> {
    let Span { low, high } = span;
    if raster.is_from_oreum || (raster.stored == Stored::Float && (low < -1.0 || high > 2.0)) {
        let scale = if low < high { (range.y - range.x) / (f64::from(high) - f64::from(low)) } else { 0.0 };
        let advice = format!(
            "to stretch them to {} to {} m, give --height-scale {scale} --height-offset {} instead",
            range.x,
            range.y,
            range.x - f64::from(low) * scale
        );
        ensure!(
            !raster.is_from_oreum,
            "--height-range is for heights with no unit, and these are metres already, from {low} to {high}; \
             leave it out or, {advice}"
        );
        notes.push(format!(
            "--height-range says what 0 and 1 stand for, and the stored values run from {low} to {high}; {advice}"
        ));
    }
    Ok(((range.y - range.x) / raster.stored.full_scale(), range.x))
}

/// Whether a height, in a file that does not declare its voids, might be taken for one.
pub(super) fn looks_like_a_void(height: f32) -> bool {
    height < 0.0 && SENTINELS.iter().any(|(sentinels, _)| sentinels.contains(&height))
}

/// What the values are multiples of. Eight bits are often saved as sixteen, and a survey's whole metres as floats.
fn stored_step(raster: &Raster) -> Result<f32> {
    let (steps, otherwise): (&[f32], _) = match raster.stored {
        Stored::Float => (if raster.place.is_some() { &[1.0] } else { &[] }, 0.0),
        _ => (&[257.0, 256.0], 1.0),
    };
    for &step in steps {
        if !raster.values.any(|value| !value.is_nan() && (value / step) as i64 as f32 * step != value)? {
            return Ok(step);
        }
    }
    Ok(otherwise)
}

/// Whether the stored values say nothing about metres.
fn has_no_unit(raster: &Raster, Span { low, high }: Span) -> bool {
    match (raster.stored, raster.to_metres) {
        // For an engine, a survey is often stretched to fill 16 bits, and keeps its place.
        (Stored::Unsigned(_), None | Some((1.0, 0.0))) if high > HIGHEST_MOUNTAIN => true,
        (_, Some(_)) | (Stored::Signed(_), _) => false,
        (Stored::Unsigned(_), None) => raster.place.is_none(),
        (Stored::Float, None) => low >= 0.0 && high <= 1.0,
    }
}

fn own_scale(raster: &Raster, span @ Span { low, high }: Span, cell: DVec2, notes: &mut Vec<String>) -> (f64, f64) {
    if !has_no_unit(raster, span) {
        return raster.to_metres.unwrap_or_else(|| {
            notes.push(
                "the file gives no unit, so its heights are taken as metres; change that with --height-scale".into(),
            );
            (1.0, 0.0)
        });
    }
    let relief = if low < high { (raster.values.last().as_dvec2() * cell).max_element() / 10.0 } else { 0.0 };
    notes.push(format!(
        "the heights have no unit, so the stored {low} to {high} stand for 0 to {} m; \
         set that with --height-range or --height-scale",
        relief as f32
    ));
    let scale = if low < high { relief / (f64::from(high) - f64::from(low)) } else { 0.0 };
    (scale, -f64::from(low) * scale)
}

/// Returns the span of what is left. Values that no terrain can have go in any case, and markers only if it `guesses`.
fn mark_undeclared_voids(raster: &mut Raster, guesses: bool, notes: &mut Vec<String>) -> Result<Span> {
    let values = &mut raster.values;
    let mut span @ Span { low, high } = values.span()?;
    if low < -HUGE || high > HUGE {
        values.update(|value| if value.abs() > HUGE { f32::NAN } else { value })?;
        span = values.span()?;
    }
    // In an image, the type's greatest value is simply the peak.
    let may_be_void = |sentinel: &f32| {
        (low..=high).contains(sentinel)
            && (*sentinel < 0.0 || raster.place.is_some() && raster.to_metres == Some((1.0, 0.0)))
    };
    for (sentinels, gap) in SENTINELS.into_iter().filter(|(sentinels, _)| guesses && sentinels.iter().any(may_be_void))
    {
        let finds = values.scan(|run| run.iter().copied().find(|value| sentinels.contains(value)))?;
        let Some(found) = finds.into_iter().flatten().next() else { continue };
        let is_impossible =
            raster.place.is_some() && raster.to_metres.is_some_and(|(scale, _)| f64::from(found) * scale < -12e3);
        let is_apart = || values.any(|value| (value - found).abs() < gap && !sentinels.contains(&value)).map(|it| !it);
        if is_impossible || is_apart()? || (found == SEA_FLOOR_SENTINEL && is_a_plain(values, found)?) {
            values.update(|value| if sentinels.contains(&value) { f32::NAN } else { value })?;
            notes.push(format!("{found} is taken to mean no data, though the file does not say so"));
            span = values.span()?;
        }
    }
    Ok(span)
}

/// Whether far more samples have this very value than have those around it, which no real slope gives.
fn is_a_plain(values: &LargeGrid, height: f32) -> Result<bool> {
    let count = |test: &(dyn Fn(f32) -> bool + Sync)| {
        anyhow::Ok(values.scan(|run| run.iter().filter(|&&value| test(value)).count())?.into_iter().sum::<usize>())
    };
    Ok(count(&|value| value == height)? > 3 + count(&|value| value != height && (value - height).abs() <= 5.0)?)
}
