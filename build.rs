//! Compiles every shader under `shaders/` from GLSL to SPIR-V, and writes a Rust constant for each.
//!
//! `shaders/paths/grid.vert` becomes `PATHS_GRID_VERT` in `render::shaders`. A warning fails the build.

use std::error::Error;
use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::{env, fs};

use shaderc::{CompileOptions, Compiler, EnvVersion, OptimizationLevel, ResolvedInclude, ShaderKind, TargetEnv};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

const ROOT: &str = "shaders";

fn main() {
    println!("cargo::rerun-if-changed={ROOT}");
    if let Err(error) = compile_all() {
        error.to_string().lines().for_each(|line| println!("cargo::error={line}"));
    }
}

fn compile_all() -> Result<()> {
    let compiler = Compiler::new()?;
    let mut options = CompileOptions::new()?;
    // Every driver optimises too, but starts sooner on less. The names and the source stay, for debuggers.
    options.set_optimization_level(OptimizationLevel::Performance);
    options.set_generate_debug_info();
    options.set_target_env(TargetEnv::Vulkan, EnvVersion::Vulkan1_3 as u32);
    options.set_warnings_as_errors();
    options.set_include_callback(|name, _, _, _| {
        let resolved_name = format!("{ROOT}/include/{name}");
        let content = fs::read_to_string(&resolved_name).map_err(|error| format!("{resolved_name}: {error}"))?;
        Ok(ResolvedInclude { resolved_name, content })
    });

    let (mut code, mut constants) = (String::new(), Vec::new());
    for path in files_under(Path::new(ROOT))? {
        let Some((kind, stage)) = stage_of(&path) else { continue };
        let name = path.to_string_lossy().replace('\\', "/");
        let spirv = compiler.compile_into_spirv(&fs::read_to_string(&path)?, kind, &name, "main", Some(&options))?;
        let constant = name[ROOT.len() + 1..].replace(['/', '.', '-'], "_").to_uppercase();
        let words = spirv.as_binary();
        writeln!(code, "/// `{name}`")?;
        writeln!(
            code,
            "pub static {constant}: Shader = Shader {{ name: {name:?}, stage: Stage::{stage}, words: &{words:?} }};"
        )?;
        constants.push(constant);
    }
    writeln!(code, "/// Every shader.\npub static ALL: &[Shader] = &[{}];", constants.join(", "))?;
    Ok(fs::write(Path::new(&env::var("OUT_DIR")?).join("shaders.rs"), code)?)
}

/// Shaderc's and Vulkan's names for the stage that an extension stands for. Includes have none.
fn stage_of(path: &Path) -> Option<(ShaderKind, &'static str)> {
    match path.extension()?.to_str()? {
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

fn files_under(path: &Path) -> Result<Vec<PathBuf>> {
    if !path.is_dir() {
        return Ok(vec![path.to_owned()]);
    }
    let mut files = Vec::new();
    for entry in path.read_dir()? {
        files.extend(files_under(&entry?.path())?);
    }
    files.sort();
    Ok(files)
}
