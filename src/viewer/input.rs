//! Turns the window's events into actions.

use std::collections::HashSet;

use glam::{DVec2, DVec3};
use winit::event::{KeyEvent, MouseButton, MouseScrollDelta, WindowEvent};
use winit::keyboard::{Key, KeyCode, ModifiersState, NamedKey, PhysicalKey};

/// The window's controls, for `--help`.
pub const KEYS: &str = "\
In the window:
  Left drag    orbit        W A S D    fly          Tab  wireframe    F12  screenshot
  Right drag   pan          Q E        down, up     P    next path    F11  full screen
  Wheel        zoom         Shift      fly faster   T    turntable    Esc  quit
  R            reset the camera";

/// Touchpads scroll in pixels, and this many count as one notch of a wheel.
const PIXELS_PER_NOTCH: f64 = 40.0;

/// Flight keys go by their place on the keyboard, so that they lie under the same fingers in every layout.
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

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Action {
    /// By pixels.
    Orbit(DVec2),
    /// By pixels.
    Pan(DVec2),
    /// By notches, toward the target.
    Zoom(f64),
    /// A flight key went down or up; [`Input::heading`] says where to.
    Fly,
    Wireframe,
    Turntable,
    NextPath,
    ResetCamera,
    Screenshot,
    Fullscreen,
    Quit,
}

/// What is held down, and where the cursor was.
#[derive(Default)]
pub(super) struct Input {
    keys: HashSet<KeyCode>,
    buttons: HashSet<MouseButton>,
    modifiers: ModifiersState,
    cursor: Option<DVec2>,
}

impl Input {
    pub fn interpret(&mut self, event: &WindowEvent) -> Option<Action> {
        match event {
            WindowEvent::CloseRequested | WindowEvent::Destroyed => return Some(Action::Quit),
            // Synthetic presses are keys that were already down when the window gained focus, such as Alt-Tab's.
            WindowEvent::KeyboardInput { event, is_synthetic: false, .. } => return self.key(event),
            WindowEvent::CursorMoved { position, .. } => return self.drag(DVec2::new(position.x, position.y)),
            WindowEvent::MouseWheel { delta, .. } => {
                return Some(Action::Zoom(match delta {
                    MouseScrollDelta::LineDelta(_, notches) => f64::from(*notches),
                    MouseScrollDelta::PixelDelta(pixels) => pixels.y / PIXELS_PER_NOTCH,
                }));
            }
            WindowEvent::MouseInput { state, button, .. } if state.is_pressed() => _ = self.buttons.insert(*button),
            WindowEvent::MouseInput { button, .. } => _ = self.buttons.remove(button),
            WindowEvent::ModifiersChanged(modifiers) => self.modifiers = modifiers.state(),
            // Releases go to the window that has the focus.
            WindowEvent::Focused(false) => *self = Self::default(),
            _ => {}
        }
        None
    }

    /// Where the held keys fly to: rightward, upward and forward.
    pub fn heading(&self) -> DVec3 {
        let held = FLIGHT_KEYS.iter().filter(|(key, _)| self.keys.contains(key)).map(|(_, direction)| direction);
        held.sum::<DVec3>().normalize_or_zero() * if self.modifiers.shift_key() { 4.0 } else { 1.0 }
    }

    fn drag(&mut self, cursor: DVec2) -> Option<Action> {
        let moved = cursor - self.cursor.replace(cursor)?;
        let is_held = |button| self.buttons.contains(&button);
        if is_held(MouseButton::Left) {
            Some(Action::Orbit(moved))
        } else {
            (is_held(MouseButton::Right) || is_held(MouseButton::Middle)).then_some(Action::Pan(moved))
        }
    }

    fn key(&mut self, event: &KeyEvent) -> Option<Action> {
        let PhysicalKey::Code(place) = event.physical_key else { return None };
        let is_shortcut = self.modifiers.intersects(!ModifiersState::SHIFT);
        if !event.state.is_pressed() {
            return self.keys.remove(&place).then_some(Action::Fly);
        } else if event.repeat || is_shortcut {
            return None;
        } else if FLIGHT_KEYS.iter().any(|(key, _)| *key == place) {
            self.keys.insert(place);
            return Some(Action::Fly);
        }
        match (event.logical_key.as_ref(), place) {
            (Key::Named(NamedKey::Escape), _) => Some(Action::Quit),
            (_, KeyCode::Tab) => Some(Action::Wireframe),
            (_, KeyCode::KeyT) => Some(Action::Turntable),
            (_, KeyCode::KeyP) => Some(Action::NextPath),
            (_, KeyCode::KeyR) => Some(Action::ResetCamera),
            (_, KeyCode::F11) => Some(Action::Fullscreen),
            (_, KeyCode::F12) => Some(Action::Screenshot),
            _ => None,
        }
    }
}
