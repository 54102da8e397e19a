//! Measures a quadtree that is too large for memory.

use std::path::Path;

use anyhow::Result;
use glam::UVec2;

use crate::terrain::lod::quadtree::{Node, NodeId};
use crate::terrain::lod::shape::TreeShape;
use crate::terrain::raster::large_grid::LargeGrid;
use crate::terrain::raster::workers::in_blocks;
use crate::terrain::{PatchSize, Quadtree, ReadGrid, Region, Span, Window};

/// In cells. Nodes up to this wide are measured, with one such square in memory on each core.
const MEASURED_SIDE: u32 = 1024;

/// Every level's nodes, finest first, for a map whose south-east sample is `last`. `read` gives some of its heights,
/// and `report` hears how many more cells are done.
///
/// A wider node takes its span for its error, which is safe. It spans so many pixels that it would be split anyway.
pub fn measure_nodes(
    last: UVec2,
    patch_size: PatchSize,
    folder: &Path,
    read: impl Fn(Region) -> Result<Window> + Sync,
    report: impl Fn(u64) + Sync,
) -> Result<Vec<LargeGrid<Node>>> {
    let shape = TreeShape { patch_size, last };
    let grids = (0..shape.levels())
        .map(|level| LargeGrid::new(shape.nodes(level), Some(folder)))
        .collect::<Result<Vec<_>>>()?;
    let widest = (MEASURED_SIDE / patch_size.get()).ilog2().min(shape.levels() - 1);
    in_blocks(shape.nodes(widest), UVec2::ONE, |block| {
        let top = NodeId { level: widest, at: block.first };
        let levels = Quadtree::measure_under(&read(shape.samples(top))?, shape, top);
        report((shape.footprint(top).size() - 1).element_product().into());
        levels.iter().zip(&grids).try_for_each(|(nodes, grid)| grid.write(nodes))
    })?;

    let blocks = grids[widest as usize].read(grids[widest as usize].region())?;
    for (level, grid) in (0..).zip(&grids).skip(widest as usize + 1) {
        grid.write(&Window::from_fn(grid.region(), |at| {
            let under = shape.samples(NodeId { level, at }).squares(MEASURED_SIDE, blocks.region.size());
            let span: Span = under.points().map(|block| blocks.at(block).span).collect();
            Node { error: span.high - span.low, span }
        }))?;
    }
    Ok(grids)
}
