//! The brush's ring, laid on the ground and projected by the CPU, so that moving it redraws no terrain.

use std::f64::consts::TAU;

use egui::{Color32, Pos2, Stroke, Ui};
use glam::{DVec2, Vec3Swizzles};

use crate::terrain::Ray;
use crate::viewer::pilot::ground_at;
use crate::viewer::workspace::Workspace;

const SEGMENTS: u32 = 96;

pub(super) fn show(ui: &Ui, work: &Workspace, cursor: DVec2) {
    let scene = &work.document.scene;
    let Some(brush) = work.brushing.brush() else { return };
    let Some(middle) = work.brushing.place().or_else(|| Some(ground_at(scene, cursor)?.position.xz())) else { return };
    let frustum = scene.view.camera.frustum(scene.view.size);
    // Its place on the screen, and whether the ground hides it.
    let project = |place: DVec2| {
        let point = place.extend(scene.terrain.ground_under(place.extend(0.0).xzy())?).xzy();
        let pixel = Pos2::from(frustum.project(point)?.as_vec2().to_array()) / ui.ctx().pixels_per_point();
        let hit = scene.cast(&Ray { origin: frustum.eye, direction: point - frustum.eye });
        Some((pixel, hit.is_some_and(|hit| hit.along < 0.995)))
    };
    // The inner one is where it has half its strength.
    for (radius, width) in [(brush.radius, 2.0), (brush.radius * (1.0 - brush.falloff / 2.0), 1.0)] {
        let around = (0..=SEGMENTS).map(|step| DVec2::from_angle(TAU * f64::from(step) / f64::from(SEGMENTS)));
        let points: Vec<_> = around.map(|outward| project(middle + radius * outward)).collect();
        // A dark edge shows on snow.
        for (width, color) in [(width + 1.5, Color32::from_black_alpha(150)), (width, Color32::from_rgb(255, 214, 64))]
        {
            for ((from, is_hidden), (to, _)) in points.windows(2).filter_map(|ends| ends[0].zip(ends[1])) {
                ui.painter().line_segment(
                    [from, to],
                    Stroke::new(width, color.gamma_multiply(if is_hidden { 0.3 } else { 1.0 })),
                );
            }
        }
    }
}
