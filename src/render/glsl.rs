//! GLSL to SPIR-V, with shaderc. `build.rs` includes this file, and so does the program if it is to watch its shaders.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Context, Result, anyhow};
use shaderc::{CompileOptions, Compiler, EnvVersion, OptimizationLevel, ResolvedInclude, ShaderKind, TargetEnv};
use walkdir::WalkDir;

/// Each file's text, by a name such as `shaders/include/frame.glsl`.
pub type Sources = BTreeMap<String, String>;

/// The shaders and includes under a folder, and none of an editor's backups or hidden files.
pub fn read(folder: &Path) -> Result<Sources> {
    let mut sources = Sources::new();
    for entry in WalkDir::new(folder) {
        let entry = entry?;
        let name = format!("shaders/{}", entry.path().strip_prefix(folder)?.display()).replace('\\', "/");
        if (stage_of(&name).is_some() || name.ends_with(".glsl")) && !name.contains("/.") {
            let bytes =
                std::fs::read(entry.path()).with_context(|| format!("cannot read {}", entry.path().display()))?;
            // Outside comments GLSL is ASCII, and shaderc takes a byte order mark for a mistake.
            sources.insert(name, String::from_utf8_lossy(&bytes).trim_start_matches('\u{FEFF}').to_owned());
        }
    }
    Ok(sources)
}

/// Shaderc's and Vulkan's names for the stage that an extension stands for. Includes have none.
pub fn stage_of(name: &str) -> Option<(ShaderKind, &'static str)> {
    match name.rsplit_once('.')?.1 {
        "vert" => Some((ShaderKind::Vertex, "VERTEX")),
        "tesc" => Some((ShaderKind::TessControl, "TESSELLATION_CONTROL")),
        "tese" => Some((ShaderKind::TessEvaluation, "TESSELLATION_EVALUATION")),
        "task" => Some((ShaderKind::Task, "TASK_EXT")),
        "mesh" => Some((ShaderKind::Mesh, "MESH_EXT")),
        "comp" => Some((ShaderKind::Compute, "COMPUTE")),
        "frag" => Some((ShaderKind::Fragment, "FRAGMENT")),
        _ => None,
    }
}

/// One shader, for Vulkan 1.3. A warning is an error.
pub fn compile(sources: &Sources, name: &str) -> Result<Vec<u32>> {
    let (source, (kind, _)) = sources.get(name).zip(stage_of(name)).with_context(|| format!("there is no {name}"))?;
    let mut options = CompileOptions::new()?;
    // Every driver optimises too, but starts sooner on less. The names and the source stay, for debuggers.
    options.set_optimization_level(OptimizationLevel::Performance);
    options.set_generate_debug_info();
    options.set_target_env(TargetEnv::Vulkan, EnvVersion::Vulkan1_3 as u32);
    options.set_warnings_as_errors();
    options.set_include_callback(|include, _, _, _| {
        let resolved_name = format!("shaders/include/{include}");
        let content = sources.get(&resolved_name).cloned().ok_or_else(|| format!("there is no {resolved_name}"))?;
        Ok(ResolvedInclude { resolved_name, content })
    });

    match Compiler::new()?.compile_into_spirv(source, kind, name, "main", Some(&options)) {
        Ok(spirv) => Ok(spirv.as_binary().to_vec()),
        Err(shaderc::Error::CompilationError(_, messages)) => Err(anyhow!("{}", messages.trim())),
        Err(error) => Err(error).with_context(|| format!("cannot compile {name}")),
    }
}
