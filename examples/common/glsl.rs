//! Compiles an example's GLSL as it starts, so that the GLSL can stand beside the Rust that feeds it.

use oreum::gpu::{Shader, vk};
use oreum::render::shaders::SOURCES;
use shaderc::{CompileOptions, Compiler, EnvVersion, ResolvedInclude, ShaderKind, TargetEnv};

/// A vertex shader if its name ends in `.vert`, and otherwise a fragment shader. It may include Oreum's own GLSL.
pub fn compile(name: &'static str, source: &str) -> anyhow::Result<Shader<'static>> {
    let (kind, stage) = match name.ends_with(".vert") {
        true => (ShaderKind::Vertex, vk::ShaderStageFlags::VERTEX),
        false => (ShaderKind::Fragment, vk::ShaderStageFlags::FRAGMENT),
    };
    let mut options = CompileOptions::new()?;
    options.set_target_env(TargetEnv::Vulkan, EnvVersion::Vulkan1_3 as u32);
    options.set_include_callback(|include, _, _, _| {
        let resolved_name = format!("shaders/include/{include}");
        let (_, text) = SOURCES.iter().find(|(name, _)| *name == resolved_name).ok_or("Oreum has no such file")?;
        Ok(ResolvedInclude { resolved_name, content: text.to_string() })
    });
    let spirv = Compiler::new()?.compile_into_spirv(source, kind, name, "main", Some(&options))?;
    Ok(Shader { name, stage, words: spirv.as_binary().to_vec().leak() })
}
