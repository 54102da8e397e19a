//! Sculpting, painting, undoing and saving a scene. No Vulkan.
//!
//! ```
//! use oreum::edit::{Brush, Document};
//! use oreum::glam::{DVec2, UVec2};
//! use oreum::scene::SceneOptions;
//!
//! let mut flags = SceneOptions::default();
//! flags.terrain.grid = Some(UVec2::splat(64));
//! let mut document = Document::open(None, &flags, &mut Vec::new())?;
//!
//! // Two seconds with the brush, moving east at 10 m/s.
//! document.begin_stroke(Brush::for_terrain(&document.scene.terrain))?;
//! document.extend_stroke(2.0, |seconds, _| Some(DVec2::new(20.0 + 10.0 * seconds, 32.0)));
//! document.end_stroke();
//! assert!(document.scene.terrain.span().high > 0.0);
//!
//! document.undo();
//! assert_eq!(document.scene.terrain.span().high, 0.0);
//! # anyhow::Ok(())
//! ```

mod autosave;
mod brush;
mod command_line;
mod document;
mod history;
mod map_store;
mod origin;
mod recovery;
mod save;
mod scene_copier;
mod sources;
mod stroke;

pub use autosave::{AUTOSAVE_DELAY, Autosave};
pub use brush::{Brush, Tool};
pub use document::Document;
pub use history::UNDO_BYTES;
pub use recovery::RecoveryCopy;
