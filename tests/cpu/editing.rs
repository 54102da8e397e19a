//! Brushes, undo, and what must follow an edit.

use fastrand::Rng;
use oreum::edit::{Brush, Document, Tool};
use oreum::glam::{DVec2, UVec2};
use oreum::scene::Weights;
use oreum::terrain::{Heightmap, PatchSize, Quadtree, Region, Span};

use crate::common::program::Folder;
use crate::common::strokes::{self, Stroke, contents};
use crate::common::terrains;

const MIDDLE: DVec2 = DVec2::splat(32.0);
const HARD: Brush = Brush { tool: Tool::Raise, radius: 10.0, strength: 1.0, falloff: 0.0 };

fn document_of(height: impl FnMut(UVec2) -> f32) -> Document {
    let folder = Folder::new();
    folder.write_r32("a.r32", &Heightmap::from_fn(UVec2::splat(65), DVec2::ONE, height).unwrap());
    strokes::open(&folder, "a.r32")
}

fn survey() -> Document {
    let folder = Folder::new();
    strokes::write_survey(&folder, UVec2::new(130, 90));
    strokes::open(&folder, "survey.asc")
}

#[test]
fn raising_follows_its_closed_form_even_when_weak_and_at_altitude() {
    let mut document = document_of(|_| 8000.0);
    // 600 dabs of 0.4 mm, each less than a float at 8000 m can hold.
    Stroke::still(Brush { strength: 0.005, falloff: 0.5, ..HARD }, MIDDLE, 9.99).apply(&mut document);
    let rise = |col: u32| document.scene.terrain.height(UVec2::new(col, 32)) - 8000.0;
    for (col, expected) in [(32, 0.25), (37, 0.25), (39, 0.25 * 0.648), (42, 0.0), (50, 0.0)] {
        assert!((rise(col) - expected).abs() < 1e-3, "{} at {col}", rise(col));
    }
    Stroke::still(Brush { tool: Tool::Lower, ..HARD }, MIDDLE, 0.99).apply(&mut document);
    assert!((document.scene.terrain.height(UVec2::splat(32)) - 7995.25).abs() < 1e-2);
    assert_eq!(document.scene.terrain.span(), Span::of(&document.scene.terrain.heights()));
}

#[test]
fn flatten_levels_to_where_it_began_and_smooth_keeps_a_slope_and_drops_its_noise() {
    let mut document = document_of(|at| 2.0 * at.x as f32);
    let flatten =
        Stroke { velocity: DVec2::X * 2.0, ..Stroke::still(Brush { tool: Tool::Flatten, ..HARD }, MIDDLE, 2.0) };
    flatten.apply(&mut document);
    assert!((30..40).all(|col| (document.scene.terrain.height(UVec2::new(col, 32)) - 64.0).abs() < 1e-3));

    let mut random = Rng::with_seed(1);
    let mut document = document_of(|at| 2.0 * at.x as f32 + random.f32() - 0.5);
    Stroke::still(Brush { tool: Tool::Smooth, radius: 30.0, ..HARD }, DVec2::new(0.0, 32.0), 1.0).apply(&mut document);
    let off = |col: u32| {
        (25..40)
            .map(|row| (document.scene.terrain.height(UVec2::new(col, row)) - 2.0 * col as f32).abs())
            .fold(0.0, f32::max)
    };
    assert!(off(0) < 0.15 && off(10) < 0.1 && off(50) > 0.3, "{} {} {}", off(0), off(10), off(50));
}

#[test]
fn a_fast_stroke_leaves_no_gaps() {
    let mut document = document_of(|_| 5.0);
    let brush = Brush { radius: 2.0, falloff: 1.0, ..HARD };
    Stroke { velocity: DVec2::X * 600.0, ..Stroke::still(brush, DVec2::new(0.0, 32.0), 0.1) }.apply(&mut document);
    let Span { low, high } =
        Span::of(&document.scene.terrain.heights()[document.scene.terrain.region().index(UVec2::new(5, 32))..][..50]);
    assert!(low > 5.0 && high - 5.0 < 1.1 * (low - 5.0), "{low} to {high}");
}

#[test]
fn paint_covers_the_rules_and_erasing_uncovers_them() {
    let mut document = survey();
    let weights = |document: &Document| {
        let (scene, sample) = (&document.scene, UVec2::new(80, 40));
        Weights::new(scene, &*scene.tile_source().unwrap(), Region::at(sample)).unwrap().at(sample.as_dvec2())
    };
    let before = weights(&document);
    let mut paint = |tool, strength, seconds| {
        Stroke::still(Brush { tool, radius: 40.0, strength, falloff: 0.2 }, DVec2::new(600.0, 300.0), seconds)
            .apply(&mut document);
        weights(&document)
    };
    // Each dab is under half a step of a byte.
    assert!(before[5] == 0.0 && (paint(Tool::Paint(5), 0.01, 4.99)[5] - (1.0 - (-0.5_f32).exp())).abs() < 0.005);
    assert_eq!(paint(Tool::Paint(3), 1.0, 1.0)[3], 1.0);
    assert_eq!(paint(Tool::Erase, 1.0, 1.0), before);
    assert!(document.begin_stroke(Brush { tool: Tool::Paint(6), ..HARD }).is_err());
}

#[test]
fn a_stroke_gives_the_same_bits_at_any_frame_rate() {
    let [at_once, others @ ..] = [1e-3, 4.0, 60.0, 977.0].map(|rate: f64| {
        let (mut document, mut random, mut jitter) = (survey(), Rng::with_seed(1), Rng::with_seed(2));
        for turn in 0..14 {
            let (stroke, mut time) = (Stroke::random(&mut random, &document, turn), 0.0);
            document.begin_stroke(stroke.brush).unwrap();
            while time < stroke.seconds {
                time += (0.5 + jitter.f64()) / rate;
                stroke.extend(&mut document, time);
            }
        }
        contents(&document)
    });
    assert!(at_once != contents(&survey()) && others.iter().all(|other| *other == at_once));
}

#[test]
fn undo_and_redo_pass_through_the_exact_bytes_of_every_state() {
    let (mut document, mut random) = (survey(), Rng::with_seed(3));
    let (mut states, span) = (vec![contents(&document)], document.scene.terrain.span());
    for turn in 0..21 {
        Stroke::random(&mut random, &document, turn).apply(&mut document);
        // A stroke that changes nothing is no step.
        states.push(contents(&document));
        states.dedup();
    }
    assert!(states.len() > 15 && document.is_unsaved());
    assert!(states.iter().rev().skip(1).all(|state| document.undo() && contents(&document) == *state));
    assert!(!document.undo() && !document.is_unsaved() && document.scene.terrain.span() == span);
    assert!(states[1..].iter().all(|state| document.redo() && contents(&document) == *state));
    document.undo();
    Stroke::random(&mut random, &document, 0).apply(&mut document);
    assert!(!document.redo());
}

#[test]
fn undo_forgets_its_oldest_strokes_to_keep_within_its_memory() {
    let (mut document, mut random) = (survey(), Rng::with_seed(4));
    document.limit_undo(150_000);
    for _ in 0..40 {
        Stroke::random(&mut random, &document, 0).apply(&mut document);
        assert!(document.undo_bytes() <= 150_000);
    }
    assert!((2..20).contains(&document.undo_counts()[0]));
    while document.undo() {}
    assert!(document.is_unsaved());
}

#[test]
fn a_brush_with_absurd_numbers_or_off_the_map_does_no_harm() {
    let mut document = survey();
    let before = contents(&document);
    for from in [DVec2::NAN, DVec2::splat(-1e30), DVec2::splat(1e300), DVec2::INFINITY] {
        Stroke::still(HARD, from, 0.1).apply(&mut document);
    }
    assert!(contents(&document) == before && !document.is_unsaved());
    for number in [f64::NAN, -1.0, f64::INFINITY] {
        Stroke::still(Brush { radius: number, strength: number, falloff: number, ..HARD }, MIDDLE, 0.1)
            .apply(&mut document);
    }
    assert!(document.scene.terrain.heights().iter().all(|height| height.abs() < 1e4));
}

#[test]
fn a_quadtree_that_is_measured_again_equals_a_new_one() {
    for seed in 0..60 {
        let mut random = Rng::with_seed(seed);
        let (mut map, size) = (terrains::random(&mut random, 200), PatchSize::new(2 << random.u32(0..4)).unwrap());
        let mut tree = Quadtree::new(&map, size);
        let changed = terrains::dent(&mut random, &mut map);
        tree.follow(&map, changed);
        tree.measure_again(&map, changed);
        assert!(tree == Quadtree::new(&map, size), "seed {seed}");
    }
}
