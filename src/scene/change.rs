//! What edits have changed in a scene.

use crate::terrain::Region;

/// What edits have changed, for a [renderer to follow](crate::render::Renderer::follow).
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Change {
    /// The samples whose heights have changed.
    pub heights: Option<Region>,
    /// The samples whose paint has changed.
    pub paint: Option<Region>,
    /// A stroke has ended, or been undone or redone.
    pub is_final: bool,
}

impl Change {
    pub(crate) fn add(&mut self, region: Region, is_paint: bool) {
        let changed = if is_paint { &mut self.paint } else { &mut self.heights };
        *changed = region.added_to(*changed);
    }
}
