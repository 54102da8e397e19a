//! Turns the window's events into actions.

use std::collections::HashSet;
use std::iter::Sum;

use glam::{DVec2, DVec3};
use winit::event::{KeyEvent, MouseButton, MouseScrollDelta, WindowEvent};
use winit::keyboard::{Key, KeyCode, ModifiersState, NamedKey, PhysicalKey};

use super::action::{Action, Drag, Exit};

/// The window's controls, and what each does.
pub const KEYS: [(&str, &str); 24] = [
    ("Left drag", "orbit, or use the brush"),
    ("Middle or Alt drag", "orbit"),
    ("Right drag", "pan"),
    ("Wheel", "zoom, or walking pace"),
    ("W A S D, Q E", "move; down, up"),
    ("Shift", "move faster"),
    ("G", "walk on the ground"),
    ("T", "turntable"),
    ("R", "reset the camera"),
    ("J L, I K", "turn the sun; up, down"),
    ("1", "no brush"),
    ("2 3 4 5", "raise, lower, smooth, flatten"),
    ("6 7", "paint, erase paint"),
    ("[ ]", "smaller, larger brush"),
    ("Ctrl-Z, Ctrl-Y", "undo, redo"),
    ("Ctrl-S, Ctrl-Shift-S", "save, save as"),
    ("Ctrl-O", "open; or drop a file"),
    ("Ctrl-C", "copy as a command line"),
    ("P", "next draw path"),
    ("Tab", "wireframe"),
    ("F", "freeze culling"),
    ("F1", "hide or show the panel"),
    ("F11, F12", "full screen, screenshot"),
    ("Esc, Ctrl-Q", "close an error, or quit"),
];

/// Touchpads scroll in pixels, and this many count as one notch of a wheel.
const PIXELS_PER_NOTCH: f64 = 40.0;

/// Keys go by their place on the keyboard, so that they lie under the same fingers in every layout.
const FLIGHT_KEYS: [(KeyCode, DVec3); 10] = [
    (KeyCode::KeyW, DVec3::Z),
    (KeyCode::KeyA, DVec3::NEG_X),
    (KeyCode::KeyS, DVec3::NEG_Z),
    (KeyCode::KeyD, DVec3::X),
    (KeyCode::KeyQ, DVec3::NEG_Y),
    (KeyCode::KeyE, DVec3::Y),
    (KeyCode::ArrowUp, DVec3::Z),
    (KeyCode::ArrowLeft, DVec3::NEG_X),
    (KeyCode::ArrowDown, DVec3::NEG_Z),
    (KeyCode::ArrowRight, DVec3::X),
];
const SUN_KEYS: [(KeyCode, DVec2); 4] = [
    (KeyCode::KeyJ, DVec2::NEG_X),
    (KeyCode::KeyL, DVec2::X),
    (KeyCode::KeyI, DVec2::Y),
    (KeyCode::KeyK, DVec2::NEG_Y),
];
const TOOL_KEYS: [KeyCode; 7] = [
    KeyCode::Digit1,
    KeyCode::Digit2,
    KeyCode::Digit3,
    KeyCode::Digit4,
    KeyCode::Digit5,
    KeyCode::Digit6,
    KeyCode::Digit7,
];

/// Where held keys lead.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Motion {
    /// Rightward, upward and forward.
    pub camera: DVec3,
    /// Clockwise and upward.
    pub sun: DVec2,
}

/// What is held down, and where the cursor is.
#[derive(Default)]
pub(super) struct Input {
    /// In pixels.
    pub cursor: Option<DVec2>,
    pub drag: Option<(MouseButton, Drag)>,
    keys: HashSet<KeyCode>,
    modifiers: ModifiersState,
}

impl Input {
    /// If the panel has claimed the event, it can only end something.
    pub fn interpret(&mut self, event: &WindowEvent, is_claimed: bool, has_brush: bool) -> Option<Action> {
        match event {
            WindowEvent::CloseRequested => return Some(Action::Leave(Exit::Quit)),
            WindowEvent::DroppedFile(path) => return Some(Action::Leave(Exit::Open(path.clone()))),
            // Synthetic presses are keys that were already down when the window gained focus, such as Alt-Tab's.
            WindowEvent::KeyboardInput { event, is_synthetic: false, .. } => return self.key(event, is_claimed),
            WindowEvent::CursorMoved { position, .. } => {
                let cursor = DVec2::new(position.x, position.y);
                let moved = cursor - self.cursor.replace(cursor)?;
                return self.drag.map(|(_, drag)| Action::Move(drag, moved));
            }
            WindowEvent::CursorLeft { .. } if self.drag.is_none() => self.cursor = None,
            WindowEvent::MouseWheel { delta, .. } if !is_claimed => {
                return Some(Action::Zoom(match delta {
                    MouseScrollDelta::LineDelta(_, notches) => f64::from(*notches),
                    MouseScrollDelta::PixelDelta(pixels) => pixels.y / PIXELS_PER_NOTCH,
                }));
            }
            WindowEvent::MouseInput { state, button, .. } if !state.is_pressed() => {
                return self.drag.take_if(|(held, _)| held == button).map(|_| Action::Release);
            }
            WindowEvent::MouseInput { button, .. } if !is_claimed && self.drag.is_none() => {
                let drag = match button {
                    MouseButton::Left if has_brush && !self.modifiers.alt_key() => Drag::Brush,
                    MouseButton::Left | MouseButton::Middle => Drag::Orbit,
                    MouseButton::Right => Drag::Pan,
                    _ => return None,
                };
                self.drag = Some((*button, drag));
                return Some(Action::Press(drag));
            }
            WindowEvent::ModifiersChanged(modifiers) => self.modifiers = modifiers.state(),
            // Releases go to the window that has the focus.
            WindowEvent::Focused(false) => {
                *self = Self { cursor: self.cursor, ..Self::default() };
                return Some(Action::Release);
            }
            _ => {}
        }
        None
    }

    pub fn motion(&self) -> Motion {
        let pace = if self.modifiers.shift_key() { 4.0 } else { 1.0 };
        Motion { camera: self.sum_of(&FLIGHT_KEYS).normalize_or_zero() * pace, sun: self.sum_of(&SUN_KEYS) * pace }
    }

    fn sum_of<T: Copy + Sum>(&self, keys: &[(KeyCode, T)]) -> T {
        keys.iter().filter(|(key, _)| self.keys.contains(key)).map(|&(_, direction)| direction).sum()
    }

    fn key(&mut self, event: &KeyEvent, is_claimed: bool) -> Option<Action> {
        let PhysicalKey::Code(place) = event.physical_key else { return None };
        if !event.state.is_pressed() {
            return self.keys.remove(&place).then_some(Action::Steer);
        } else if is_claimed || self.modifiers.alt_key() {
            return None;
        } else if self.modifiers.control_key() || self.modifiers.super_key() {
            return self
                .shortcut(event, place)
                .filter(|action| !event.repeat || matches!(action, Action::Undo | Action::Redo));
        } else if FLIGHT_KEYS.iter().any(|(key, _)| *key == place) || SUN_KEYS.iter().any(|(key, _)| *key == place) {
            return self.keys.insert(place).then_some(Action::Steer);
        }
        Some(match (event.logical_key.as_ref(), place) {
            (_, KeyCode::BracketLeft) => Action::ScaleBrush(0.8),
            (_, KeyCode::BracketRight) => Action::ScaleBrush(1.25),
            _ if event.repeat => return None,
            (Key::Named(NamedKey::Escape), _) => Action::Escape,
            (_, KeyCode::Tab) => Action::Wireframe,
            (_, KeyCode::KeyF) => Action::Freeze,
            (_, KeyCode::KeyG) => Action::Walk,
            (_, KeyCode::KeyT) => Action::Turntable,
            (_, KeyCode::KeyP) => Action::Path(None),
            (_, KeyCode::KeyR) => Action::ResetCamera,
            (_, KeyCode::F1) => Action::Panel,
            (_, KeyCode::F11) => Action::Fullscreen,
            (_, KeyCode::F12) => Action::Screenshot,
            _ => Action::Tool(TOOL_KEYS.iter().position(|key| *key == place)?),
        })
    }

    /// Shortcuts go by their letters, as in every program; by place only in a layout that has no Latin ones.
    fn shortcut(&self, event: &KeyEvent, place: KeyCode) -> Option<Action> {
        let letter = event.logical_key.to_text().filter(|text| text.is_ascii()).map(str::to_lowercase);
        let is = |name: &str, key: KeyCode| letter.as_ref().map_or(place == key, |letter| letter == name);
        let is_shifted = self.modifiers.shift_key();
        let shortcuts = [
            (is("z", KeyCode::KeyZ), if is_shifted { Action::Redo } else { Action::Undo }),
            (is("y", KeyCode::KeyY), Action::Redo),
            (is("s", KeyCode::KeyS), if is_shifted { Action::AskWhereToSave } else { Action::Save(None) }),
            (is("o", KeyCode::KeyO), Action::AskWhatToOpen),
            (is("c", KeyCode::KeyC), Action::CopyCommand),
            (is("q", KeyCode::KeyQ), Action::Leave(Exit::Quit)),
        ];
        shortcuts.into_iter().find_map(|(is_pressed, action)| is_pressed.then_some(action))
    }
}
