//! The frame-time graph, and what the last frame held.

use egui::{Align2, Color32, FontId, Grid, Sense, Shape, Ui, pos2, vec2};
use indicatif::{HumanBytes, HumanCount};

use crate::viewer::workspace::{TIMED_FRAMES, Workspace};

const CPU: Color32 = Color32::from_rgb(255, 176, 64);
const GPU: Color32 = Color32::from_rgb(96, 186, 255);

pub(super) fn show(ui: &mut Ui, work: &Workspace) {
    let (Some(frame), Some(&(cpu, gpu))) = (work.last_frame, work.times.back()) else { return };
    let (rect, _) = ui.allocate_exact_size(vec2(ui.available_width(), 44.0), Sense::hover());
    let top = work.times.iter().map(|&(cpu, gpu)| cpu.max(gpu.unwrap_or(0.0))).fold(0.1, f64::max) * 1.1;
    let painter = ui.painter_at(rect);
    painter.rect_filled(rect, 2.0, ui.visuals().extreme_bg_color);
    let point = |age: usize, time: f64| {
        pos2(
            rect.right() - 2.0 - rect.width() * age as f32 / TIMED_FRAMES as f32,
            rect.bottom() - 1.0 - rect.height() * (time / top) as f32,
        )
    };
    let newest_first = || work.times.iter().rev().enumerate();
    painter
        .add(Shape::line(newest_first().filter_map(|(age, (_, gpu))| Some(point(age, (*gpu)?))).collect(), (1.5, GPU)));
    painter.add(Shape::line(newest_first().map(|(age, &(cpu, _))| point(age, cpu)).collect(), (1.5, CPU)));
    painter.text(
        rect.left_top() + vec2(3.0, 1.0),
        Align2::LEFT_TOP,
        format!("{top:.1} ms"),
        FontId::proportional(10.0),
        Color32::GRAY,
    );

    let device = work.renderer.device();
    Grid::new("figures").num_columns(2).min_col_width(125.0).min_row_height(0.0).show(ui, |ui| {
        ui.colored_label(CPU, format!("CPU {cpu:.2} ms"))
            .on_hover_text("To select, record and submit the terrain's frame");
        ui.colored_label(GPU, gpu.map_or("GPU not timed".into(), |gpu| format!("GPU {gpu:.2} ms")))
            .on_hover_text(&device.adapter().name);
        ui.end_row();
        ui.label(format!("{} triangles", HumanCount(frame.triangles)));
        ui.label(format!(
            "{} draw{}, {:.2} px off",
            frame.draws,
            if frame.draws == 1 { "" } else { "s" },
            frame.pixel_error
        ));
        ui.end_row();
        ui.label(format!("{} uploaded", HumanBytes(frame.uploaded_bytes)));
        ui.label(format!("{} memory", HumanBytes(device.allocated_bytes())));
        if let Some(tiles) = frame.residency {
            ui.end_row();
            ui.label(format!("{} of {} tiles held", tiles.held, tiles.capacity));
            match frame.shortfall(&work.document.scene.view) {
                _ if tiles.pending > 0 => ui.label(format!("{} to load", tiles.pending)),
                _ if tiles.failed > 0 => ui.colored_label(Color32::LIGHT_RED, format!("{} unreadable", tiles.failed)),
                Some(cost) => ui.colored_label(CPU, "over the budget").on_hover_text(cost),
                None => ui.label("all loaded"),
            };
        }
    });
}
