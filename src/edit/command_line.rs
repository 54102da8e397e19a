//! The command that shows a scene as it is now.

use std::path::Path;

use glam::DVec3;

use super::origin::Origin;
use crate::options::settings::Settings;
use crate::output::quoted;
use crate::scene::{Scene, settings};

impl Origin {
    pub fn command_line(&self, scene: &Scene) -> String {
        let mut view = scene.view;
        // To about a hundredth of a pixel.
        let scale = 10_f64.powf((5.0 - view.camera.eye.distance(view.camera.target).log10()).ceil().max(2.0));
        let rounded = |point: DVec3| (point * scale).round() / scale;
        (view.camera.eye, view.camera.target) = (rounded(view.camera.eye), rounded(view.camera.target));
        // No flag takes a scene's water away, but it can lie under all the ground.
        view.water = view.water.or(self.view.water.map(|_| f64::from(scene.terrain.span().low).floor() - 1.0));
        let tiling =
            Some(scene.ground.tiling()).filter(|now| *now != self.tiling).unwrap_or(self.flags.ground.tiling.clone());

        let absolute = |path: &Path| std::path::absolute(path).unwrap_or(path.to_owned()).display().to_string();
        let mut ground = Settings::default().some("texture", self.flags.ground.texture.as_deref().map(absolute));
        ground = ground.some("bands", self.flags.ground.bands.map(Vec::from));
        for layer in &self.flags.ground.layers {
            ground = ground.some("layer", layer.material.as_deref().map(absolute).or(layer.built_in.clone()));
        }
        ground = self.flags.ground.splats.iter().fold(ground, |ground, path| ground.with("splat", absolute(path)));
        let all = [
            settings::terrain(&self.flags.terrain),
            ground.list("tiling", tiling),
            settings::camera(&view),
            settings::light(&view),
            settings::drawing(scene, &view).some("memory-budget", self.flags.stream.memory_budget.map(u32::from)),
        ];
        let words = self.input.as_deref().map(absolute).into_iter().chain(all.iter().flat_map(Settings::to_flags));
        words.fold("oreum".into(), |line, word| format!("{line} {}", quoted(&word)))
    }
}
