//! A scene before it is loaded: flags, over what a scene file says.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};

use super::file::saved_maps;
use super::materials::material_files::is_map_name;
use super::open::{StreamOptions, budget_to_hold};
use super::{
    CameraOptions, DrawingOptions, Effect, GroundOptions, Heights, LightOptions, Quality, RecoveryOf, TerrainOptions,
    file,
};
use crate::formats::{companions, extension, full_size, is_heightmap_name, is_tile_name, read_if_text, tiles_in};
use crate::options::Options;
use crate::output::{gdal_sidecars, resolve};

/// All that flags or a scene file can say. Whatever is left out has a default.
#[derive(Clone, Debug, Default)]
#[cfg_attr(feature = "cli", derive(clap::Args))]
pub struct SceneOptions {
    #[cfg_attr(feature = "cli", command(flatten))]
    /// The heights.
    pub terrain: TerrainOptions,
    #[cfg_attr(feature = "cli", command(flatten))]
    /// What covers the terrain.
    pub ground: GroundOptions,
    #[cfg_attr(feature = "cli", command(flatten))]
    /// Where the terrain is seen from.
    pub camera: CameraOptions,
    #[cfg_attr(feature = "cli", command(flatten))]
    /// The sun and the sky.
    pub light: LightOptions,
    #[cfg_attr(feature = "cli", command(flatten))]
    /// How triangles are chosen and coloured.
    pub drawing: DrawingOptions,
    #[cfg_attr(feature = "cli", command(flatten))]
    /// How much may be held in memory.
    pub stream: StreamOptions,
    /// Whether the options come from a file that Oreum saved, and so may replace.
    #[cfg_attr(feature = "cli", arg(skip))]
    pub is_saved: bool,
    /// Whether Oreum saved the options' file, even if the user has since protected it from being replaced.
    #[cfg_attr(feature = "cli", arg(skip))]
    pub was_saved: bool,
    /// Whose work the scene file holds, if it is a recovery copy.
    #[cfg_attr(feature = "cli", arg(skip))]
    pub recovery_of: Option<RecoveryOf>,
}

impl SceneOptions {
    /// These options over a scene file's, or applied to a heightmap.
    pub fn with_input(mut self, input: &Path) -> Result<Self> {
        if !holds_scene(input) {
            saved_maps::record_use(input, None);
            self.terrain.heights = Some(Heights::File(input.to_owned()));
            return Ok(self);
        }
        let mut scene = file::read(input)?;
        let (given, placed) = (self.ground.layers.len(), scene.ground.layers.iter().rposition(|it| it.splat.is_some()));
        let needed = placed.filter(|_| given > 0 && self.ground.splats.is_empty()).map_or(0, |last| last + 1);
        ensure!(
            given >= needed,
            "the splat maps have weights for {needed} layers, and there are {given}; give one layer for each"
        );
        ensure!(
            !(scene.was_saved && self.terrain.read.flips_rows()),
            "--flip-rows is for a heightmap, and a saved scene's paint and maps would not turn with its heights; leave it out"
        );
        if self.terrain.grid.is_some() || self.terrain.rescales() {
            // What was fitted to other heights would not suit these.
            (scene.terrain.saved.height_step, scene.terrain.saved.curvature_scale) = (None, None);
            scene.ground.layers.iter_mut().for_each(|layer| layer.fitted = None);
            scene.ground.paint.retain(|_| self.terrain.grid.is_none());
        }
        Ok(Self {
            is_saved: scene.is_saved,
            was_saved: scene.was_saved,
            recovery_of: scene.recovery_of,
            stream: self.stream,
            terrain: self.terrain.or(scene.terrain),
            ground: self.ground.or(scene.ground),
            camera: self.camera.with_gaps_from(&scene.camera),
            light: self.light.with_gaps_from(&scene.light),
            drawing: self.drawing.or(scene.drawing),
        })
    }

    /// The files that they lead to.
    pub fn files(&self) -> impl Iterator<Item = PathBuf> {
        let heightmap = if let Some(Heights::File(path)) = &self.terrain.heights { Some(path.clone()) } else { None };
        let tiles = heightmap.as_deref().and_then(|folder| tiles_in(folder).ok()).unwrap_or_default();
        self.ground.files().chain(heightmap).chain(tiles).chain(self.terrain.saved.void_mask.clone())
    }

    /// Whether they read the file at this absolute path, or would read one that was put there: a sidecar, a tile in a
    /// folder of tiles, or a map in a material's folder.
    pub fn would_read(&self, path: &Path) -> bool {
        // A folder of tiles has thousands of possible sidecars. Few exist, and the rest can match only by their names.
        let may_be_it = |file: &Path| file.file_name() == path.file_name() || file.symlink_metadata().is_ok();
        let is_it = |file: PathBuf| may_be_it(&file) && resolve(&file).is_ok_and(|file| file == path);
        let is_in = |folder: &Path| folder.canonicalize().is_ok_and(|folder| Some(&*folder) == path.parent());
        let is_tile =
            matches!(&self.terrain.heights, Some(Heights::File(folder)) if is_in(folder) && is_tile_name(path));
        let mut materials = self.ground.layers.iter().flat_map(|layer| &layer.material);
        let is_material = is_map_name(path) && materials.any(|folder| is_in(folder) || is_in(&folder.join("textures")));
        is_tile
            || is_material
            || self
                .files()
                .any(|file| companions(&file).into_iter().chain(gdal_sidecars(&file)).any(is_it) || is_it(file))
    }

    /// Runs `read`, and runs it again if another program's save has meanwhile moved one of these options' maps away.
    pub(crate) fn reading<T>(&self, mut read: impl FnMut() -> Result<T>) -> Result<T> {
        const MAX_RETRIES: u32 = 20;
        for _ in 0..MAX_RETRIES {
            match read() {
                Err(_) if self.files().filter(|file| saved_maps::bring_back(file)).count() > 0 => {}
                outcome => return outcome,
            }
        }
        read()
    }

    /// A saved scene may have been made for editing, so however large it is, a budget that can hold it whole does so.
    pub(super) fn is_saved_and_within_budget(&self) -> bool {
        let (Some(Heights::File(path)), Some(budget)) = (&self.terrain.heights, self.stream.memory_budget) else {
            return false;
        };
        let size =
            || self.terrain.read.crop.map_or_else(|| full_size(path, &self.terrain.read), |crop| Ok(crop.size()));
        self.was_saved && size().is_ok_and(|size| budget_to_hold(size) <= budget.get().into())
    }

    pub(super) fn smooths(&self) -> bool {
        self.drawing.resolve(Quality::Medium, 1).effects.has(Effect::SmoothTerraces)
    }
}

/// Whether an input is a scene. So is a copy of one under a name that no heightmap has, such as `hill.bak`.
pub fn holds_scene(path: &Path) -> bool {
    let is_a_copy = || read_if_text(path).is_ok_and(|text| text.is_some_and(|text| text.contains("[terrain]")));
    is_scene_file(path) || (!is_heightmap_name(path) && is_a_copy())
}

/// Whether a path has a scene's extension.
pub fn is_scene_file(path: &Path) -> bool {
    extension(path) == "toml"
}
