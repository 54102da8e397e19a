//! All that is drawn over the terrain: the controls, what lies under the cursor, notices and questions.

mod controls;
mod figures;
mod question;
mod ring;

use std::time::{Duration, Instant};

use egui::{Align2, Area, Color32, Context, Frame, Id, RichText, Ui, Window};
use glam::DVec2;

use super::action::Action;
use super::workspace::Workspace;
use crate::output::note;
use crate::render::paths::PathInfo;
use crate::scene::Pick;
pub(super) use question::Question;

/// In points.
const WIDTH: f32 = 264.0;
const MARGIN: f32 = 8.0;
const NOTICE_TIME: Duration = Duration::from_secs(8);

pub(super) struct Panel {
    pub is_shown: bool,
    question: Option<Question>,
    /// With the time at which it goes. An error has none, and stays until it is closed.
    notice: Option<(String, Option<Instant>)>,
}

impl Panel {
    pub fn new(is_shown: bool) -> Self {
        Self { is_shown, question: None, notice: None }
    }

    pub fn is_asking(&self) -> bool {
        self.question.is_some()
    }

    pub fn ask(&mut self, question: Question) {
        self.question = Some(question);
    }

    /// In the terminal too.
    pub fn tell(&mut self, text: String) {
        note(&text);
        self.notice = Some((text, Some(Instant::now() + NOTICE_TIME)));
    }

    pub fn complain(&mut self, text: String) {
        note(&text);
        self.notice = Some((text, None));
    }

    /// Closes the error that is showing, and returns whether there was one.
    pub fn close_error(&mut self) -> bool {
        self.notice.take_if(|(_, until)| until.is_none()).is_some()
    }

    /// The cursor is given if it is over the terrain's picture. Settings change in place; the rest become `actions`.
    pub fn show(
        &mut self,
        ui: &mut Ui,
        work: &mut Workspace,
        paths: &[PathInfo],
        (cursor, pick): (Option<DVec2>, Option<&Pick>),
        actions: &mut Vec<Action>,
    ) {
        let context = ui.ctx().clone();
        cursor.into_iter().for_each(|cursor| ring::show(ui, work, cursor));
        if self.is_shown {
            let room = (context.content_rect().height() - 2.0 * MARGIN - 50.0).max(40.0);
            Window::new("Oreum").fixed_pos([MARGIN; 2]).default_width(WIDTH).resizable(false).show(&context, |ui| {
                ui.set_width(WIDTH);
                let list =
                    egui::ScrollArea::vertical().max_height(room).min_scrolled_height(room).auto_shrink([false, true]);
                list.show(ui, |ui| controls::show(ui, work, paths, actions));
            });
        }
        if let Some(pick) = pick {
            let text = pick.in_words(&work.document.scene).join("\n");
            show_caption(&context, "cursor", Align2::RIGHT_TOP, [-MARGIN, MARGIN], &text);
        }
        if work.is_compiling() {
            show_caption(&context, "compiling", Align2::CENTER_TOP, [0.0, MARGIN], "compiling shaders");
        }
        self.show_notice(&context);
        self.question.take_if(|question| question.show(&context, actions));
    }

    fn show_notice(&mut self, context: &Context) {
        self.notice.take_if(|(text, until)| {
            let left = until.map(|until| until.saturating_duration_since(Instant::now()));
            if left == Some(Duration::ZERO) {
                return true;
            }
            left.into_iter().for_each(|left| context.request_repaint_after(left));
            let area =
                Area::new(Id::new(&*text)).anchor(Align2::RIGHT_BOTTOM, [-MARGIN; 2]).interactable(left.is_none());
            let contents = |ui: &mut Ui| {
                ui.set_max_width((context.content_rect().width() - 4.0 * MARGIN).clamp(40.0, 520.0));
                ui.label(RichText::new(&*text).color(if left.is_none() { Color32::LIGHT_RED } else { Color32::WHITE }));
                left.is_none() && ui.button("Close (Esc)").clicked()
            };
            area.show(context, |ui| Frame::popup(ui.style()).show(ui, contents).inner).inner
        });
    }
}

/// Text over the picture, which the mouse passes through.
fn show_caption(context: &Context, id: &str, anchor: Align2, offset: [f32; 2], text: &str) {
    let area = Area::new(Id::new(id)).anchor(anchor, offset).interactable(false);
    area.show(context, |ui| Frame::popup(ui.style()).show(ui, |ui| ui.add(egui::Label::new(text).extend())));
}
