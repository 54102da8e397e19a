//! The two promises of level of detail, checked by brute force over the triangles that are drawn.

use std::collections::HashSet;

use fastrand::Rng;
use oreum::glam::{DVec2, DVec3, UVec2, Vec3Swizzles};
use oreum::terrain::{Frustum, Heightmap, Patch, PatchSize, Quadtree, Selection, grid};

use crate::common::terrains;

struct Case {
    seed: u64,
    map: Heightmap,
    size: PatchSize,
    frustum: Frustum,
    asked: f64,
    met: f64,
    patches: Vec<Patch>,
}

fn cases() -> impl Iterator<Item = Case> {
    // One selection serves them all, as it serves frame after frame.
    let mut selection = Selection::default();
    (0..400).map(move |seed| {
        let mut random = Rng::with_seed(seed);
        let size = PatchSize::new(1 << random.choice([1, 1, 2, 2, 2, 3, 3, 3, 4, 4, 5, 6, 7]).unwrap()).unwrap();
        let mut map = terrains::random(&mut random, 150.max(3 * size.get()));
        let mut tree = Quadtree::new(&map, size);
        // Some are in the middle of a stroke.
        for _ in 0..if seed % 4 == 3 { 3 } else { 0 } {
            let changed = terrains::dent(&mut random, &mut map);
            tree.follow(&map, changed);
        }
        let frustum = terrains::camera(&mut random, &map).frustum(UVec2::new(random.u32(50..700), random.u32(50..400)));
        let asked = random.choice([0.5, 2.0, 4.0, 16.0]).unwrap();
        selection.choose(&tree, &frustum, asked);
        Case { seed, map, size, frustum, asked, met: selection.pixel_error(), patches: selection.patches().to_vec() }
    })
}

impl Case {
    fn triangles(&self) -> impl Iterator<Item = [UVec2; 3]> {
        let all = self.patches.iter().flat_map(|patch| patch.triangles(self.size, self.map.last()));
        all.filter(|[a, b, c]| a != b && b != c && a != c)
    }

    /// Written out again here, so that a mistake in the library's surface cannot hide itself.
    fn true_height(&self, at: DVec2) -> f64 {
        let cell = at.as_uvec2().min(self.map.last() - 1);
        let (u, v) = (at - cell.as_dvec2()).into();
        let height = |col, row| f64::from(self.map.height(cell + UVec2::new(col, row)));
        if u + v < 1.0 {
            (1.0 - u - v) * height(0, 0) + u * height(1, 0) + v * height(0, 1)
        } else {
            (u + v - 1.0) * height(1, 1) + (1.0 - v) * height(1, 0) + (1.0 - u) * height(0, 1)
        }
    }

    fn in_view(&self, at: DVec2, height: f64) -> DVec3 {
        self.frustum.to_view((at * self.map.cell()).extend(height).xzy())
    }

    fn sees(&self, point: DVec3) -> bool {
        point.z > 0.0 && point.xy().abs().cmple(self.frustum.tangents * point.z).all()
    }

    /// Over every sample, edge middle and cell centre under each triangle, and many points along its edges.
    fn worst_error(&self) -> f64 {
        let mut worst = 0.0_f64;
        for corners in self.triangles() {
            let [a, b, c] = corners.map(|corner| corner.as_dvec2());
            let heights = DVec3::from(corners.map(|corner| f64::from(self.map.height(corner))));
            let (first, steps) = (a.min(b).min(c), ((a.max(b).max(c) - a.min(b).min(c)) * 2.0).as_uvec2());
            let inside = grid::points(steps + 1).map(|step| first + step.as_dvec2() / 2.0);
            let along = 3 * steps.element_sum();
            let on_edges = (0..along).flat_map(|step| {
                [(a, b), (b, c), (c, a)].map(|(from, to)| from.lerp(to, f64::from(step) / f64::from(along)))
            });
            for at in inside.chain(on_edges) {
                let shares = DVec3::from([(b, c), (c, a), (a, b)].map(|(from, to)| (to - from).perp_dot(at - from)))
                    / (b - a).perp_dot(c - a);
                let [drawn, truth] = [shares.dot(heights), self.true_height(at)].map(|height| self.in_view(at, height));
                if shares.min_element() >= -1e-9 && (self.sees(drawn) || self.sees(truth)) {
                    assert!(drawn.z > 0.0 && truth.z > 0.0, "seed {}", self.seed);
                    worst = worst.max(self.frustum.focal * (drawn.xy() / drawn.z).distance(truth.xy() / truth.z));
                }
            }
        }
        worst
    }

    /// Edges in sight that no other triangle runs along the other way, apart from the map's border.
    fn open_edges(&self) -> usize {
        let edges: Vec<_> = self.triangles().flat_map(|[a, b, c]| [(a, b), (b, c), (c, a)]).collect();
        let distinct: HashSet<_> = edges.iter().copied().collect();
        assert_eq!(distinct.len(), edges.len(), "triangles overlap, seed {}", self.seed);
        let is_border =
            |from: UVec2, to: UVec2| (from.cmpeq(to) & (from.cmpeq(UVec2::ZERO) | from.cmpeq(self.map.last()))).any();
        let is_seen = |at: UVec2| self.sees(self.frustum.to_view(self.map.position(at)));
        let is_open = |&&(from, to): &&(UVec2, UVec2)| {
            !distinct.contains(&(to, from)) && !is_border(from, to) && (is_seen(from) || is_seen(to))
        };
        edges.iter().filter(is_open).count()
    }
}

#[test]
fn no_point_strays_further_than_the_bound() {
    let mut closest = 0.0_f64;
    for case in cases() {
        let worst = case.worst_error();
        assert!(case.met <= case.asked, "seed {}", case.seed);
        assert!(worst <= case.met + 1e-3, "seed {}: {worst} px against {}", case.seed, case.met);
        closest = closest.max(worst / case.asked);
    }
    assert!(closest > 0.9, "the cases never come near the bound ({closest}), so they show little");
}

#[test]
fn there_are_no_cracks_unless_stitching_is_off() {
    let mut cracked_without = 0;
    for mut case in cases() {
        assert_eq!(case.open_edges(), 0, "seed {}", case.seed);
        case.patches.iter_mut().for_each(|patch| patch.stitch = 0);
        cracked_without += usize::from(case.open_edges() > 0);
    }
    assert!(cracked_without > 100, "only {cracked_without} cases need stitching");
}

#[test]
fn every_sample_in_sight_is_covered_and_every_triangle_faces_up() {
    for case in cases() {
        let covered: HashSet<_> = (case.patches.iter())
            .flat_map(|patch| grid::points((case.size.cells() << patch.level) + 1).map(|offset| patch.origin + offset))
            .collect();
        for at in grid::points(case.map.size()) {
            assert!(
                covered.contains(&at) || !case.sees(case.frustum.to_view(case.map.position(at))),
                "seed {}",
                case.seed
            );
        }
        for [a, b, c] in case.triangles().map(|corners| corners.map(|corner| case.map.position(corner))) {
            assert!((b - a).cross(c - a).y > 0.0, "seed {}", case.seed);
        }
    }
}

#[test]
fn along_any_line_from_the_eye_nearer_patches_come_first() {
    for case in cases().take(100) {
        let eye = case.frustum.eye.xz() / case.map.cell();
        let place_of = |at: DVec2| {
            case.patches.iter().position(|patch| {
                let within = (at - patch.origin.as_dvec2()) / f64::from(case.size.get() << patch.level);
                within.min_element() > 0.0 && within.max_element() < 1.0
            })
        };
        let mut random = Rng::with_seed(case.seed);
        let far = DVec2::new(random.f64(), random.f64()) * case.map.last().as_dvec2();
        assert!(
            (0..=500).filter_map(|step| place_of(eye.lerp(far, f64::from(step) / 500.0))).is_sorted(),
            "seed {}",
            case.seed
        );
    }
}

#[test]
fn a_plane_takes_one_patch_unless_every_sample_is_asked_for() {
    let map = Heightmap::from_fn(UVec2::new(65, 33), DVec2::ONE, |at| at.x as f32 * 0.25).unwrap();
    let tree = Quadtree::new(&map, PatchSize::new(8).unwrap());
    let mut selection = Selection::default();
    let mut count = |direction: DVec3, pixel_error: f64| {
        selection.choose(
            &tree,
            &Frustum::new(DVec3::new(32.0, 200.0, 16.0), direction, 45.0, UVec2::splat(100)),
            pixel_error,
        );
        selection.patches().len()
    };
    assert_eq!([count(DVec3::NEG_Y, 0.1), count(DVec3::NEG_Y, 0.0), count(DVec3::Y, 0.0)], [1, 32, 0]);
}
