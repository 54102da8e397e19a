//! The terrain as one indexed mesh for another program: the level-of-detail surface, chosen by metres, not by pixels.

use glam::UVec2;

use super::patch::PatchSize;
use super::quadtree::Quadtree;
use super::selection::Selection;
use crate::terrain::heightmap::Heightmap;
use crate::terrain::raster::region::Region;
use crate::terrain::voids::Void;

/// Triangles between samples, with no cracks and no vertex twice.
#[derive(Clone, Debug, Default)]
pub struct Mesh {
    /// The sample that each vertex stands on.
    pub vertices: Vec<UVec2>,
    /// Anticlockwise from above.
    pub triangles: Vec<[u32; 3]>,
}

impl Mesh {
    /// No point of it is more than `max_error` metres above or below the full-resolution surface. It leaves out
    /// the full-resolution triangles that touch a void of the kinds `cut`.
    pub fn within(map: &Heightmap, max_error: f64, cut: &[Void]) -> Self {
        let cuts_voids = map.void_counts().has_any(cut);
        let is_cut = |sample: UVec2| map.void_at(sample).is_some_and(|kind| cut.contains(&kind));
        let has_shore = |samples: Region| cuts_voids && samples.points().any(|at| is_cut(at) != is_cut(samples.first));
        // The smallest patches follow the ground most closely, and no draw call pays for their number here.
        let tree = Quadtree::new(map, PatchSize::SMALLEST);
        let mut selection = Selection::default();
        selection.choose_where(&tree, |samples, error| error > max_error || has_shore(samples));

        let (mut mesh, mut numbers) = (Self::default(), vec![u32::MAX; map.region().count()]);
        for corners in selection.patches().iter().flat_map(|patch| patch.triangles(PatchSize::SMALLEST, map.last())) {
            let [a, b, c] = corners.map(|corner| corner.as_i64vec2());
            if (b - a).perp_dot(c - a) == 0 || corners.into_iter().any(is_cut) {
                continue;
            }
            mesh.triangles.push(corners.map(|sample| {
                let number = &mut numbers[map.region().index(sample)];
                if *number == u32::MAX {
                    *number = mesh.vertices.len() as u32;
                    mesh.vertices.push(sample);
                }
                *number
            }));
        }
        mesh
    }
}
