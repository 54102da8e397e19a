//! Compiles every shader under `shaders/` from GLSL to SPIR-V, and writes a Rust constant for each.
//!
//! `shaders/paths/grid.vert` becomes `PATHS_GRID_VERT` in `render::shaders`. A warning fails the build.

#[path = "src/render/glsl.rs"]
mod glsl;

use std::fmt::Write;
use std::path::Path;
use std::{env, fs};

use anyhow::Result;

fn main() {
    println!("cargo::rerun-if-changed=shaders");
    if let Err(error) = compile_all() {
        format!("{error:#}").lines().for_each(|line| println!("cargo::error={line}"));
    }
}

fn compile_all() -> Result<()> {
    let sources = glsl::read(Path::new("shaders"))?;
    let (mut code, mut constants) = (String::new(), Vec::new());
    for name in sources.keys() {
        let Some((_, stage)) = glsl::stage_of(name) else { continue };
        let words = glsl::compile(&sources, name)?;
        let constant = name.trim_start_matches("shaders/").replace(['/', '.', '-'], "_").to_uppercase();
        writeln!(code, "/// `{name}`")?;
        writeln!(
            code,
            "pub static {constant}: Shader = Shader {{ name: {name:?}, stage: Stage::{stage}, words: &{words:?} }};"
        )?;
        constants.push(constant);
    }
    writeln!(code, "/// Every shader.\npub static ALL: &[Shader] = &[{}];", constants.join(", "))?;
    writeln!(
        code,
        "/// The name and text of every shader and include, so that a shader of your own can include them."
    )?;
    writeln!(code, "pub static SOURCES: &[(&str, &str)] = &{:?};", Vec::from_iter(&sources))?;
    Ok(fs::write(Path::new(&env::var("OUT_DIR")?).join("shaders.rs"), code)?)
}
