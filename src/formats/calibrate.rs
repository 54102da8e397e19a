//! Decides what stored numbers mean in metres.

use anyhow::{Result, ensure};
use glam::DVec2;

use super::options::{ReadOptions, Voids};
use super::placement::Placement;
use super::raster::{Raster, Stored};
use crate::terrain::{Georeference, Heightmap, Span};

/// Values that programs write for "no data" and often fail to declare, each with how far from all real
/// ground it must lie to be taken for that. The deepest sea floor is at -10,935 m.
const SENTINELS: [(&[f32], f32); 4] = [
    (&[-2_147_483_648.0, -999_999.0, -99_999.0], 1e4),
    (&[-32768.0, -32767.0], 1e3),
    (&[-9999.0], 3e3),
    (&[32767.0, 65535.0], 2e4),
];
/// The other habit is the largest float, of either sign.
const HUGE: f32 = 1e30;

pub(super) fn to_metres(mut raster: Raster, options: &ReadOptions, notes: &mut Vec<String>) -> Result<Heightmap> {
    mark_undeclared_voids(&mut raster, notes);
    let span = Span::of(&raster.values);
    ensure!(span != Span::EMPTY, "every sample is a void (no data), so there is no terrain in it");
    let mut remarks = Vec::new();
    let own_cell = match &mut raster.placement {
        Some(placement) => {
            placement.turn_north_up(raster.size, &mut raster.values, notes);
            Some(placement.ground_cell(raster.size, span, &mut remarks))
        }
        None => raster.cell,
    };
    if options.cell_size.is_none() {
        notes.append(&mut remarks);
    }
    let cell = options.cell_size.or(own_cell).unwrap_or_else(|| {
        notes.push("the file gives no cell size, so cells are 1 m; set it with --cell-size".into());
        DVec2::ONE
    });

    let (scale, offset) = match (options.height_range, options.height_scale) {
        (Some(range), _) => ((range.y - range.x) / raster.stored.full_scale(), range.x),
        (None, Some(scale)) => (scale, 0.0),
        (None, None) => own_scale(&raster, span, cell, notes),
    };
    let (offset, exaggeration) = (offset + options.height_offset.unwrap_or(0.0), options.exaggeration.unwrap_or(1.0));
    let step = stored_step(&raster) * (scale * exaggeration).abs() as f32;
    // Adding 0 turns -0 into 0.
    raster
        .values
        .iter_mut()
        .for_each(|value| *value = ((f64::from(*value) * scale + offset) * exaggeration + 0.0) as f32);

    let georeference = (raster.placement.zip(raster.system))
        .map(|(Placement { corner, across, down, .. }, system)| Georeference { corner, across, down, system });
    let map = Heightmap::new(raster.size, cell, raster.values)?.with_step(step).with_georeference(georeference);
    if map.void_count() > 0 {
        let fate =
            if options.voids == Some(Voids::Cut) { "are cut out" } else { "are filled; --voids cut leaves them out" };
        notes.push(format!("samples with no data ({}) {fate}", map.void_count()));
    }
    Ok(map)
}

/// What the values are multiples of. Eight bits are often saved as sixteen, and a survey's whole metres as floats.
fn stored_step(raster: &Raster) -> f32 {
    let divides_all = |step: &f32| raster.values.iter().all(|value| value.is_nan() || value % step == 0.0);
    match raster.stored {
        Stored::Float => raster.placement.map(|_| 1.0).filter(divides_all).unwrap_or(0.0),
        _ => [257.0, 256.0].into_iter().find(divides_all).unwrap_or(1.0),
    }
}

fn own_scale(raster: &Raster, Span { low, high }: Span, cell: DVec2, notes: &mut Vec<String>) -> (f64, f64) {
    if let Some(declared) = raster.to_metres {
        return declared;
    }
    let has_no_unit = match raster.stored {
        Stored::Unsigned(_) => true,
        Stored::Signed(_) => false,
        Stored::Float => low >= 0.0 && high <= 1.0,
    };
    if !has_no_unit {
        notes
            .push("the file gives no unit, so its heights are taken as metres; change that with --height-scale".into());
        return (1.0, 0.0);
    }
    let relief = if low < high { ((raster.size - 1).as_dvec2() * cell).max_element() / 10.0 } else { 0.0 };
    notes.push(format!(
        "the heights have no unit, so the stored {low} to {high} stand for 0 to {} m; \
         set that with --height-range or --height-scale",
        relief as f32
    ));
    let scale = if low < high { relief / (f64::from(high) - f64::from(low)) } else { 0.0 };
    (scale, -f64::from(low) * scale)
}

fn mark_undeclared_voids(raster: &mut Raster, notes: &mut Vec<String>) {
    let values = &mut raster.values;
    let Span { low, high } = Span::of(values);
    if low < -HUGE || high > HUGE {
        values.iter_mut().filter(|value| value.abs() > HUGE).for_each(|value| *value = f32::NAN);
    }
    // In an image, the type's greatest value is simply the peak.
    let may_be_void = |sentinel: &f32| {
        (low..=high).contains(sentinel)
            && (*sentinel < 0.0 || raster.placement.is_some() && raster.to_metres == Some((1.0, 0.0)))
    };
    for (sentinels, gap) in SENTINELS.into_iter().filter(|(sentinels, _)| sentinels.iter().any(may_be_void)) {
        let Some(found) = values.iter().copied().find(|value| sentinels.contains(value)) else { continue };
        let is_among_others = values.iter().any(|value| (value - found).abs() < gap && !sentinels.contains(value));
        let is_impossible =
            raster.placement.is_some() && raster.to_metres.is_some_and(|(scale, _)| f64::from(found) * scale < -12e3);
        if is_impossible || !is_among_others {
            values.iter_mut().filter(|value| sentinels.contains(value)).for_each(|value| *value = f32::NAN);
            notes.push(format!("{found} is taken to mean no data, though the file does not say so"));
        }
    }
}
