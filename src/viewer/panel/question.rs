//! Dialogs that take all input until they are answered.

use std::path::PathBuf;

use egui::text::{CCursor, CCursorRange};
use egui::text_edit::TextEditState;
use egui::{Context, Id, Key, Modal, TextEdit, Ui};

use crate::viewer::action::{Action, Exit, RecoveryChoice};

pub(in crate::viewer) enum Question {
    /// With the file that a save would go to.
    Unsaved(Exit, PathBuf),
    /// With what has been typed.
    SaveAs(String),
    Open(String),
    /// With the recovery copy's path, and how long ago it was written.
    Recover(PathBuf, String),
}

impl Question {
    /// Returns whether it is over.
    pub(super) fn show(&mut self, context: &Context, actions: &mut Vec<Action>) -> bool {
        // The key that raised it is among the events of its first frame.
        let (id, pass) = (Id::new("question"), context.cumulative_frame_nr());
        let last_shown = context.data_mut(|data| std::mem::replace(data.get_temp_mut_or(id, u64::MAX - 1), pass));
        let is_new = pass != last_shown + 1 && pass != last_shown;
        let is_pressed =
            |key: Key| !is_new && context.input(|input| input.key_pressed(key) && input.modifiers.is_none());
        let contents = |ui: &mut Ui| {
            ui.set_width((context.content_rect().width() - 40.0).clamp(100.0, 420.0));
            let answers = self.prompt(ui, is_new);
            let escape = match self {
                Self::Recover(..) => ("Later (Esc)", Key::Escape, Some(Action::Recovery(RecoveryChoice::Later))),
                _ => ("Cancel (Esc)", Key::Escape, None),
            };
            ui.add_space(6.0);
            ui.horizontal_wrapped(|ui| {
                let mut is_over = false;
                for (label, key, action) in answers.into_iter().chain([escape]) {
                    if (ui.button(label).clicked() || is_pressed(key)) && !std::mem::replace(&mut is_over, true) {
                        actions.extend(action);
                    }
                }
                is_over
            })
            .inner
        };
        let is_over = Modal::new(id).show(context, contents).inner;
        if is_over {
            context.data_mut(|data| data.remove::<u64>(id));
            context.request_repaint();
        }
        is_over
    }

    fn prompt(&mut self, ui: &mut Ui, is_new: bool) -> Vec<(&'static str, Key, Option<Action>)> {
        match self {
            Self::Unsaved(exit, file) => {
                ui.heading("There is unsaved work");
                ui.label(format!("Saving puts it in {}.", file.display()));
                let leave = |saves| Some(Action::LeaveNow(exit.clone(), saves));
                vec![("Save (Enter)", Key::Enter, leave(true)), ("Discard (Delete)", Key::Delete, leave(false))]
            }
            Self::Recover(file, age) => {
                ui.heading("Recover unsaved work?");
                ui.label(format!(
                    "A window ended before this was saved. A copy from {age} ago is in {}.",
                    file.display()
                ));
                let choose = |choice| Some(Action::Recovery(choice));
                vec![
                    ("Recover (Enter)", Key::Enter, choose(RecoveryChoice::Recover)),
                    ("Delete it (Delete)", Key::Delete, choose(RecoveryChoice::Delete)),
                ]
            }
            Self::SaveAs(text) => {
                let path = typed_path(ui, "Save the scene as", text, is_new);
                vec![("Save (Enter)", Key::Enter, path.map(|path| Action::Save(Some(path))))]
            }
            Self::Open(text) => {
                let path = typed_path(ui, "Open a heightmap or a scene", text, is_new);
                vec![("Open (Enter)", Key::Enter, path.map(|path| Action::Leave(Exit::Open(path))))]
            }
        }
    }
}

/// As it is pasted from a file manager or typed for a shell: perhaps in quotes, or starting with `~`.
fn typed_path(ui: &mut Ui, heading: &str, text: &mut String, is_new: bool) -> Option<PathBuf> {
    ui.heading(heading);
    let id = Id::new("path");
    if is_new {
        // The file's name is selected, so that typing replaces it and keeps its folder.
        let folder = text.rfind(std::path::is_separator).map_or(0, |end| text[..=end].chars().count());
        let mut state = TextEditState::default();
        state.cursor.set_char_range(Some(CCursorRange::two(CCursor::new(folder), CCursor::new(text.chars().count()))));
        state.store(ui.ctx(), id);
    }
    if is_new || ui.memory(|memory| memory.focused().is_none()) {
        ui.memory_mut(|memory| memory.request_focus(id));
    }
    ui.add(TextEdit::singleline(text).id(id).desired_width(f32::INFINITY).hint_text("its path"));
    let text = text.trim().trim_matches(['"', '\'']);
    let in_home = text.strip_prefix("~/").and_then(|rest| Some(std::env::home_dir()?.join(rest)));
    in_home.or((!text.is_empty()).then(|| text.into()))
}
