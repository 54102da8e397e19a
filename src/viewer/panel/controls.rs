//! The panel's sections.

use clap::ValueEnum;
use egui::{Button, CollapsingHeader, Color32, ComboBox, DragValue, Grid, Rgba, Sense, Slider, SliderClamping, Ui};

use super::figures;
use crate::edit::Brush;
use crate::options::Choice;
use crate::render::paths::PathInfo;
use crate::scene::{Quality, Shading};
use crate::terrain::Span;
use crate::viewer::action::Action;
use crate::viewer::brushing::TOOLS;
use crate::viewer::input::KEYS;
use crate::viewer::workspace::Workspace;

pub(super) fn show(ui: &mut Ui, work: &mut Workspace, paths: &[PathInfo], actions: &mut Vec<Action>) {
    ui.spacing_mut().slider_width = 112.0;
    ui.horizontal(|ui| {
        let buttons =
            [("Open…", Action::AskWhatToOpen), ("Save", Action::Save(None)), ("Save as…", Action::AskWhereToSave)];
        actions.extend(buttons.into_iter().filter(|(label, _)| ui.button(*label).clicked()).map(|(_, action)| action));
        let copy = ui.button("Copy view").on_hover_text("Copy this view as a command line");
        actions.extend(copy.clicked().then_some(Action::CopyCommand));
    });
    let mut section = |title: &str, is_open: bool, contents: &mut dyn FnMut(&mut Ui)| {
        CollapsingHeader::new(title).default_open(is_open).show_unindented(ui, contents);
    };
    section("Edit", true, &mut |ui| edit(ui, work, actions));
    section("Layers", work.document.scene.ground.layers.len() <= 8, &mut |ui| layers(ui, work));
    section("Drawing", true, &mut |ui| drawing(ui, work, paths, actions));
    section("Frame", true, &mut |ui| figures::show(ui, work));
    section("Sun and water", false, &mut |ui| light(ui, work));
    section("Keys", false, &mut keys);
}

fn edit(ui: &mut Ui, work: &mut Workspace, actions: &mut Vec<Action>) {
    if let Err(reason) = work.document.check_editable() {
        ui.label(reason.to_string());
        return;
    }
    ui.horizontal_wrapped(|ui| {
        for (index, (label, _)) in TOOLS.into_iter().enumerate() {
            ui.selectable_value(&mut work.brushing.tool, index, label).on_hover_text(format!("Key {}", index + 1));
        }
        let [undo, redo] = work.document.undo_counts();
        actions.extend(ui.add_enabled(undo > 0, Button::new("Undo")).clicked().then_some(Action::Undo));
        actions.extend(ui.add_enabled(redo > 0, Button::new("Redo")).clicked().then_some(Action::Redo));
    });
    let (shape, radii) = (&mut work.brushing.shape, Brush::radii(&work.document.scene.terrain));
    ui.add(Slider::new(&mut shape.radius, radii).logarithmic(true).suffix(" m").text("radius"));
    ui.add(Slider::new(&mut shape.strength, 0.01..=1.0).text("strength"));
    ui.add(Slider::new(&mut shape.falloff, 0.0..=1.0).text("falloff"));
}

fn layers(ui: &mut Ui, work: &mut Workspace) {
    let mut is_retiled = false;
    Grid::new("layers").num_columns(3).min_col_width(12.0).show(ui, |ui| {
        for (index, layer) in work.document.scene.ground.layers.iter_mut().enumerate() {
            let color = work.swatches[index] * layer.tint;
            let (swatch, _) = ui.allocate_exact_size([14.0; 2].into(), Sense::hover());
            ui.painter().rect_filled(swatch, 2.0, Color32::from(Rgba::from_rgb(color.x, color.y, color.z)));
            let label: String = layer.material.name.chars().take(20).collect();
            if ui.radio_value(&mut work.brushing.layer, index, label).on_hover_text("Paint with this layer").clicked()
                && work.document.scene.terrain.stream().is_none()
            {
                work.brushing.tool = TOOLS.iter().position(|(name, _)| *name == "Paint").unwrap_or(0);
            }
            let speed = layer.tiling / 100.0;
            let tiling =
                DragValue::new(&mut layer.tiling).range(0.01..=1e6).clamp_existing_to_range(false).speed(speed);
            is_retiled |= ui.add(tiling.max_decimals(2).prefix("tiling ").suffix(" m")).changed();
            ui.end_row();
        }
    });
    if is_retiled {
        work.retile();
    }
}

fn drawing(ui: &mut Ui, work: &mut Workspace, paths: &[PathInfo], actions: &mut Vec<Action>) {
    let (scene, device) = (&work.document.scene, work.renderer.device().clone());
    ComboBox::from_label("draw path").width(112.0).height(400.0).selected_text(&scene.path.name).show_ui(ui, |ui| {
        for path in paths {
            let support = (path.support)(device.adapter());
            let button = ui.add_enabled(support.is_ok(), Button::selectable(path.name == scene.path.name, path.name));
            let button = button.on_hover_text(path.summary).on_disabled_hover_text(support.err().unwrap_or_default());
            actions.extend(button.clicked().then_some(Action::Path(Some(path.name))));
        }
    });
    let (view, quality) = (scene.view, work.quality());
    if let Some(quality) = choice::<Quality>(ui, quality) {
        work.ask(|drawing| drawing.quality = Some(quality));
    }
    let mut pixel_error = view.drawing.pixel_error;
    let slider = Slider::new(&mut pixel_error, 0.0..=32.0).logarithmic(true).smallest_positive(0.25).max_decimals(2);
    if ui.add(slider.clamping(SliderClamping::Edits).text("pixel error")).changed() {
        work.ask(|drawing| drawing.pixel_error = Some(pixel_error));
    }
    if let Some(shading) = choice::<Shading>(ui, view.drawing.shading) {
        work.ask(|drawing| drawing.shading = Some(shading));
    }
    ui.horizontal(|ui| {
        let switches = [
            ("wireframe", view.drawing.wireframe, Action::Wireframe),
            ("freeze culling", view.frozen.is_some(), Action::Freeze),
            ("walk", work.pilot.pace.is_some(), Action::Walk),
        ];
        for (label, mut is_on, action) in switches {
            actions.extend(ui.checkbox(&mut is_on, label).changed().then_some(action));
        }
    });
}

/// A row with each of a flag's values. It gives the one that was clicked.
fn choice<T: ValueEnum + Choice + PartialEq>(ui: &mut Ui, now: T) -> Option<T> {
    let row = ui.horizontal(|ui| {
        let mut is_clicked = |value: &T| {
            let help = value.to_possible_value().and_then(|value| Some(value.get_help()?.to_string()));
            ui.selectable_label(*value == now, value.name()).on_hover_text(help.unwrap_or_default()).clicked()
        };
        T::value_variants().iter().fold(None, |clicked, value| is_clicked(value).then_some(*value).or(clicked))
    });
    row.inner
}

fn light(ui: &mut Ui, work: &mut Workspace) {
    let (Span { low, high }, view) = (work.document.scene.terrain.span(), &mut work.document.scene.view);
    // A flag may have given more than a slider reaches.
    let mut slider = |value, range, suffix: &str, label: &str| {
        ui.add(Slider::new(value, range).clamping(SliderClamping::Edits).suffix(suffix).text(label));
    };
    slider(&mut view.light.azimuth, 0.0..=360.0, "°", "azimuth");
    slider(&mut view.light.elevation, -10.0..=90.0, "°", "elevation");
    slider(&mut view.light.exposure, -3.0..=3.0, "", "exposure");
    let (mut has_water, low, high) = (view.water.is_some(), f64::from(low), f64::from(high));
    if ui.checkbox(&mut has_water, "water").changed() {
        view.water = has_water.then(|| ((0.9 * low + 0.1 * high) * 100.0).round() / 100.0);
    }
    if let Some(level) = &mut view.water {
        ui.add(
            Slider::new(level, low..=high.max(low + 1.0)).clamping(SliderClamping::Edits).suffix(" m").text("level"),
        );
    }
}

fn keys(ui: &mut Ui) {
    Grid::new("keys").num_columns(2).min_row_height(0.0).show(ui, |ui| {
        for (keys, meaning) in KEYS {
            ui.strong(keys);
            ui.add(egui::Label::new(meaning).wrap());
            ui.end_row();
        }
    });
}
