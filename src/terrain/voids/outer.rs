//! Finds the large voids that reach a map's border, by connected-component labelling over runs of voids in each row.
//!
//! It holds two rows at a time, so it works on a map that is on disk. The first pass joins labels with a union-find, and
//! the second gives out the same labels again and writes the result.

use anyhow::Result;
use glam::UVec2;

use super::Void;
use crate::terrain::{LargeGrid, ReadGrid};

/// A large void has at least this fraction of the map's samples, and at least [`MIN_SAMPLES`].
const MIN_FRACTION: f64 = 0.005;
const MIN_SAMPLES: u64 = 64;

/// Voids side by side in one row, from `start` up to `end`.
#[derive(Clone, Copy)]
struct Run {
    start: u32,
    end: u32,
    label: usize,
}

/// Runs that touch. Only a component that is its own `parent` has true totals.
struct Component {
    parent: usize,
    samples: u64,
    reaches_border: bool,
}

/// [`Void::Outside`] for each NaN in such a void and 0 for the other samples, if there is any such void.
pub(super) fn find(heights: &LargeGrid) -> Result<Option<LargeGrid<u8>>> {
    let (all, last) = (heights.region(), heights.last());
    let edges = all.margins(all).map(|edge| heights.read(edge)).into_iter().collect::<Result<Vec<_>>>()?;
    if !edges.iter().flat_map(|edge| &edge.values).any(|height| height.is_nan()) {
        return Ok(None);
    }

    let mut components = Vec::new();
    for_each_run(heights, |y, run, above| {
        if run.label == components.len() {
            components.push(Component { parent: run.label, samples: 0, reaches_border: false });
        }
        let own = root(&mut components, run.label);
        components[own].samples += u64::from(run.end - run.start);
        components[own].reaches_border |= y == 0 || y == last.y || run.start == 0 || run.end > last.x;
        for other in above {
            let other = root(&mut components, other.label);
            if other != own {
                components[other].parent = own;
                components[own].samples += components[other].samples;
                components[own].reaches_border |= components[other].reaches_border;
            }
        }
        Ok(())
    })?;
    let least = MIN_SAMPLES.max((heights.region().count() as f64 * MIN_FRACTION) as u64);
    let is_outer = |component: &Component| component.reaches_border && component.samples >= least;
    if !components.iter().any(is_outer) {
        return Ok(None);
    }

    let (kinds, marks) =
        (LargeGrid::new(heights.size(), heights.folder())?, vec![Void::Outside as u8; last.x as usize + 1]);
    for_each_run(heights, |y, run, _| {
        let own = root(&mut components, run.label);
        let length = if is_outer(&components[own]) { run.end - run.start } else { return Ok(()) };
        kinds.write_run(kinds.region().index(UVec2::new(run.start, y)), &marks[..length as usize])
    })?;
    Ok(Some(kinds))
}

/// Gives each run its row, and the runs that it touches in the row above. It takes the label of the first of those, or
/// else the next new one.
fn for_each_run(heights: &LargeGrid, mut visit: impl FnMut(u32, Run, &[Run]) -> Result<()>) -> Result<()> {
    let (mut above, mut labels) = (Vec::<Run>::new(), 0..);
    for y in 0..heights.size().y {
        let (mut runs, mut start) = (Vec::new(), 0);
        for stretch in heights.row(y)?.values.chunk_by(|a, b| a.is_nan() == b.is_nan()) {
            let end = start + stretch.len() as u32;
            if stretch[0].is_nan() {
                let touched =
                    &above[above.partition_point(|run| run.end <= start)..above.partition_point(|run| run.start < end)];
                let label = touched.first().map(|run| run.label).or_else(|| labels.next()).unwrap_or_default();
                runs.push(Run { start, end, label });
                visit(y, Run { start, end, label }, touched)?;
            }
            start = end;
        }
        above = runs;
    }
    Ok(())
}

/// With path halving, which keeps later searches short.
fn root(components: &mut [Component], mut label: usize) -> usize {
    while components[label].parent != label {
        components[label].parent = components[components[label].parent].parent;
        label = components[label].parent;
    }
    label
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::terrain::{Region, grid};

    #[test]
    fn it_finds_what_a_flood_fill_finds() {
        let (mut random, mut with_outer) = (fastrand::Rng::with_seed(1), 0);
        for _ in 0..200 {
            // Near 59%, random voids just begin to join up across a map, in long and winding shapes.
            let (size, fraction) = (UVec2::new(random.u32(2..50), random.u32(2..50)), 0.4 + 0.3 * random.f32());
            let heights: Vec<_> =
                grid::points(size).map(|_| if random.f32() < fraction { f32::NAN } else { 0.0 }).collect();
            let (whole, mut expected) = (Region::up_to(size - 1), vec![0; heights.len()]);
            for seed in whole.points().filter(|at| at.min_element() == 0 || at.cmpeq(size - 1).any()) {
                let mut flooded = Vec::from_iter(heights[whole.index(seed)].is_nan().then_some(seed));
                let mut next = 0;
                while let Some(&at) = flooded.get(next).filter(|_| expected[whole.index(seed)] == 0) {
                    let around = Region::at(at).grown(1, size - 1).points().filter(|it| it.manhattan_distance(at) == 1);
                    let new: Vec<_> =
                        around.filter(|it| heights[whole.index(*it)].is_nan() && !flooded.contains(it)).collect();
                    flooded.extend(new);
                    next += 1;
                }
                if flooded.len() >= 64 {
                    flooded.iter().for_each(|&at| expected[whole.index(at)] = Void::Outside as u8);
                }
            }
            let found = find(&LargeGrid::of(size, heights)).unwrap().map(|kinds| kinds.into_values().unwrap());
            with_outer += u32::from(found.is_some());
            assert_eq!(found.unwrap_or(vec![0; expected.len()]), expected, "{size}");
        }
        assert!((50..190).contains(&with_outer), "{with_outer}");
    }
}
