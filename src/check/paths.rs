//! The benchmark's proof of every draw path, at each quality.

use anyhow::{Result, bail};
use glam::UVec2;

use super::Checks;
use super::scenes::landscape;
use crate::bench::proof::references::References;
use crate::options::Choice;
use crate::render::Renderer;
use crate::scene::{PathChoice, Quality};

pub(super) fn prove_all(checks: &mut Checks) -> Result<()> {
    let (mut scene, paths) = (landscape(UVec2::new(400, 300), None)?, checks.paths);
    let mut renderer = Renderer::new(checks.device, &scene)?;
    for &quality in Quality::ALL {
        scene.suit(quality, checks.device.limits().max_anisotropy);
        let references = References::of_views(&mut renderer, &scene, &[scene.view], &mut Vec::new())?;
        for info in paths {
            checks.check_path(&format!("{}/{}", quality.name(), info.name), info, || {
                let mut path = renderer.prepare(paths, &PathChoice { name: info.name.into(), ..scene.path })?;
                let (proof, _) = references[0].prove(&mut renderer, &scene, &mut path)?;
                if let Some(fault) = proof.fault(scene.view.size) {
                    bail!(fault);
                }
                let equality =
                    proof.reference.map(|other| format!("; {} pixels differ from {other}", proof.differing_pixels));
                Ok(format!(
                    "{:.2} px from the heights, of {:.2}{}",
                    proof.deviation_px,
                    proof.allowed_px,
                    equality.unwrap_or_default()
                ))
            });
        }
    }
    Ok(())
}
