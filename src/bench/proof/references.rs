//! The pictures that every path is held against. The benchmark and `oreum check` share them.

use anyhow::{Context, Result, ensure};

use super::{Proof, picture::Picture, rays};
use crate::bench::motion::{FRAMES_PER_LAP, Motion};
use crate::render::paths::{BUILT_IN, PathInfo, SurfaceKind};
use crate::render::{PreparedPath, Renderer};
use crate::scene::{Drawing, PathChoice, Scene, View};

/// The paths that the others must equal. Both run on every device, at any size that fits its memory.
const FULL_REFERENCE: &str = "chunks";
pub const LOD_REFERENCE: &str = "instanced";

/// The two reference paths' pictures of one view, each with its own proof against the heightmap.
pub struct References {
    view: View,
    full: (Picture, Proof),
    lod: (Picture, Proof),
}

impl References {
    /// The first view must see terrain. What a small memory budget costs is added to `warnings`.
    pub fn of_views(
        renderer: &mut Renderer,
        scene: &Scene,
        views: &[View],
        warnings: &mut Vec<String>,
    ) -> Result<Vec<Self>> {
        let cannot = "the pictures cannot be proved";
        let mut prepare = |name: &str| renderer.prepare(BUILT_IN, &PathChoice { name: name.to_owned(), ..scene.path });
        let mut full_path =
            scene.terrain.stream().is_none().then(|| prepare(FULL_REFERENCE)).transpose().context(cannot)?;
        let mut lod_path = prepare(LOD_REFERENCE).context(cannot)?;
        let references = views.iter().enumerate().map(|(index, view)| {
            // Lines would say nothing of the surface between them.
            let view = View { drawing: Drawing { wireframe: false, ..view.drawing }, ..*view };
            let mut bound = view.drawing.pixel_error;
            if full_path.is_none() {
                let frame = renderer.draw(&mut lod_path, &view)?;
                let warning = frame.shortfall(&view).map(|cost| format!("The budget is too small: {cost}."));
                ensure!(frame.pixel_error.is_finite(), "{cannot}: {}", frame.shortfall(&view).unwrap_or_default());
                warnings.extend(warning.filter(|warning| !warnings.contains(warning)));
                bound = bound.max(frame.pixel_error);
            }
            let lod = Picture::draw(renderer, &mut lod_path, &view)?;
            let full = match &mut full_path {
                Some(path) => Picture::draw(renderer, path, &view)?,
                None => Picture { color: lod.color.clone(), depth: rays::depth(scene, &view)?, ..lod },
            };
            ensure!(
                index > 0 || full.shows_terrain(),
                "the camera sees no terrain, so there is nothing to compare; move it"
            );
            let prove = |picture, bound| Proof::of_surface(picture, &full, &scene.terrain, bound, false);
            let (full_proof, lod_proof) =
                (full_path.as_ref().map(|_| prove(&full, 0.0)).unwrap_or_default(), prove(&lod, bound));
            scene.terrain.check()?;
            Ok(Self { view, full: (full, full_proof), lod: (lod, lod_proof) })
        });
        references.collect()
    }

    /// Draws the view on a path, and measures that picture.
    pub fn prove(&self, renderer: &mut Renderer, scene: &Scene, path: &mut PreparedPath) -> Result<(Proof, Picture)> {
        let Self { view, full, lod } = self;
        // Hard on the heels of another view, to show any clash between frames in flight. Full paths are too dear.
        if path.info().surface != SurfaceKind::Full {
            let camera = Motion::Orbit.camera(view.camera, &scene.terrain, FRAMES_PER_LAP / 4);
            renderer.draw(path, &View { camera, ..*view })?;
        }
        let picture = Picture::draw(renderer, path, view)?;
        let proof = match path.info().surface {
            SurfaceKind::Full => full.1.of_copy(&picture, &full.0, FULL_REFERENCE),
            SurfaceKind::Lod => lod.1.of_copy(&picture, &lod.0, LOD_REFERENCE),
            SurfaceKind::Driver => {
                Proof::of_surface(&picture, &full.0, &scene.terrain, 2.0 * view.drawing.pixel_error, true)
            }
        };
        Ok((proof, picture))
    }

    /// The picture that a path's is shown against, and the name of the path that drew it.
    pub fn to_show_beside(&self, path: &PathInfo, scene: &Scene) -> (&Picture, &'static str) {
        match path.surface == SurfaceKind::Lod && (path.name != LOD_REFERENCE || scene.terrain.stream().is_some()) {
            true => (&self.lod.0, LOD_REFERENCE),
            false => (&self.full.0, FULL_REFERENCE),
        }
    }
}
