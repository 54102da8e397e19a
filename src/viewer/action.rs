//! What a user can ask of the window. `input` and the panel make these, and `session` carries them out.

use std::path::PathBuf;

use glam::DVec2;

/// What a drag does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Drag {
    Orbit,
    Pan,
    Brush,
}

/// What the user asks for, by a key, the mouse or the panel.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum Action {
    Press(Drag),
    /// By pixels.
    Move(Drag, DVec2),
    Release,
    /// By notches.
    Zoom(f64),
    /// A key that moves the camera or the sun went down or up; [`Input::motion`](super::input::Input::motion) says where to.
    Steer,
    Walk,
    Turntable,
    ResetCamera,
    /// By its place among the tools.
    Tool(usize),
    ScaleBrush(f64),
    Undo,
    Redo,
    /// To its usual file, unless one is given.
    Save(Option<PathBuf>),
    AskWhereToSave,
    AskWhatToOpen,
    /// Closes the error that is showing or, with none, asks to quit.
    Escape,
    /// The answer about the recovery copy that is offered.
    Recovery(RecoveryChoice),
    /// After asking what to do with unsaved strokes.
    Leave(Exit),
    /// The answer: whether to save them first.
    LeaveNow(Exit, bool),
    CopyCommand,
    /// The next one that works, unless one is named.
    Path(Option<&'static str>),
    Wireframe,
    Freeze,
    Panel,
    Screenshot,
    Fullscreen,
}

/// What to do with unsaved work that an earlier window has left.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum RecoveryChoice {
    Recover,
    Delete,
    /// Leave it on disk, to be offered again.
    Later,
}

/// A way to stop working on a scene.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum Exit {
    Quit,
    Open(PathBuf),
}
