//! The shaders as MoltenVK would give them to Metal.

use std::process::Command;

use super::shaders;
use crate::gpu::pipelines::shader::without_precise;

/// SPIRV-Cross is the translator inside MoltenVK.
fn in_metal(words: &[u32]) -> String {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, bytemuck::cast_slice(words)).unwrap();
    let run = Command::new("spirv-cross").arg(file.path()).args(["--msl", "--msl-version", "20400"]).output();
    let run = run.expect("scripts/test installs spirv-cross");
    assert!(run.status.success(), "{}", String::from_utf8_lossy(&run.stderr));
    String::from_utf8(run.stdout).unwrap()
}

#[test]
fn without_precise_every_shader_turns_into_metal_with_no_unoptimised_call_and_positions_stay_invariant() {
    use crate::gpu::vk::ShaderStageFlags as Stage;
    let mut mended = 0;
    // MoltenVK has no mesh shaders.
    for shader in shaders::ALL.iter().filter(|shader| !(Stage::TASK_EXT | Stage::MESH_EXT).contains(shader.stage)) {
        let [before, after] = [shader.words, &without_precise(shader.words)].map(in_metal);
        assert!(!after.contains("optnone"), "{}", shader.name);
        assert_eq!(before.contains("position, invariant"), after.contains("position, invariant"));
        mended += u32::from(before.contains("optnone"));
    }
    assert!(mended >= 7, "{mended}");
}
