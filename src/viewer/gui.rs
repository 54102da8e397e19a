//! egui, between winit's events and the overlay.

use std::time::Duration;

use anyhow::Result;
use egui::{ClippedPrimitive, Context, Order, Popup, Pos2, Theme, Ui, ViewportId};
use glam::DVec2;
use winit::event::WindowEvent;
use winit::keyboard::{Key, NamedKey};
use winit::window::Window;

use crate::viewer::overlay::Overlay;

/// Enough for the panel's glyphs at any scale, and little to upload again for each new one.
const ATLAS_SIDE: usize = 2048;

pub(super) struct Gui {
    pub context: Context,
    state: egui_winit::State,
    has_control: bool,
}

/// One frame of the interface.
pub(super) struct Laid {
    pub shapes: Vec<ClippedPrimitive>,
    /// Pixels to a point.
    pub scale: f32,
    /// When it wants the next.
    pub repaint_after: Duration,
}

impl Gui {
    pub fn new(window: &Window) -> Self {
        let context = Context::default();
        context.set_theme(Theme::Dark);
        context.global_style_mut(|style| {
            // On a software device, each frame of an animation is felt.
            (style.animation_time, style.visuals.text_cursor.blink) = (0.0, false);
            (style.visuals.window_shadow, style.interaction.selectable_labels) = (egui::Shadow::NONE, false);
            style.visuals.widgets.noninteractive.fg_stroke.color = egui::Color32::from_gray(190);
        });
        let scale = Some(window.scale_factor() as f32);
        let state = egui_winit::State::new(context.clone(), ViewportId::ROOT, window, scale, None, Some(ATLAS_SIDE));
        Self { context, state, has_control: false }
    }

    /// Hands egui an event, and returns whether egui claims it. `is_asking` is whether a dialog is open.
    pub fn take(&mut self, window: &Window, event: &WindowEvent, cursor: Option<DVec2>, is_asking: bool) -> bool {
        let has_keys = is_asking || self.context.egui_wants_keyboard_input() || Popup::is_any_open(&self.context);
        // egui would take every Tab, and all keys after it.
        let is_tab =
            matches!(event, WindowEvent::KeyboardInput { event, .. } if event.logical_key == Key::Named(NamedKey::Tab));
        if has_keys || !is_tab {
            let _ = self.state.on_window_event(window, event);
        }
        match event {
            // A field has no use for Ctrl-S or Ctrl-Q.
            WindowEvent::KeyboardInput { event, .. } => {
                let is_ours = self.has_control && matches!(event.logical_key.to_text(), Some("s" | "S" | "q" | "Q"));
                is_asking || (has_keys && !is_ours)
            }
            WindowEvent::ModifiersChanged(modifiers) => {
                self.has_control = modifiers.state().control_key() || modifiers.state().super_key();
                false
            }
            _ => is_asking || cursor.is_some_and(|cursor| self.covers(cursor)),
        }
    }

    /// By the cursor as it is now. egui's own answer goes by the last frame's, and a slow frame is long ago.
    pub fn covers(&self, cursor: DVec2) -> bool {
        let point = Pos2::from(cursor.as_vec2().to_array()) / self.context.pixels_per_point();
        Popup::is_any_open(&self.context)
            || self.context.layer_id_at(point).is_some_and(|layer| layer.order != Order::Background)
    }

    /// Drops what was typed since the last frame, which was not meant for a dialog that opens now.
    pub fn clear_typing(&mut self) {
        self.state.egui_input_mut().events.retain(|event| !matches!(event, egui::Event::Text(_)));
    }

    pub fn copy(&mut self, text: String) {
        self.state.set_clipboard_text(text);
    }

    pub fn lay_out(&mut self, window: &Window, overlay: &mut Overlay, show: impl FnMut(&mut Ui)) -> Result<Laid> {
        let mut output = self.context.run_ui(self.state.take_egui_input(window), show);
        self.state.handle_platform_output(window, output.platform_output);
        // The atlas is its only texture.
        if !output.textures_delta.is_empty() {
            output.textures_delta.clear();
            overlay.set_font_atlas(&self.context.fonts(|fonts| fonts.image()))?;
        }
        Ok(Laid {
            shapes: self.context.tessellate(output.shapes, output.pixels_per_point),
            scale: output.pixels_per_point,
            repaint_after: output
                .viewport_output
                .get(&ViewportId::ROOT)
                .map_or(Duration::MAX, |root| root.repaint_delay),
        })
    }
}
