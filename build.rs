//! Compiles every shader under `shaders/` from GLSL to SPIR-V, and writes a Rust constant for each.
//!
//! `shaders/paths/grid.vert` becomes `PATHS_GRID_VERT` in `render::shaders`. A warning fails the build.
//! The numbers in `shaders/include/constants.glsl` become `crate::constants`.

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
    let folder = env::var("OUT_DIR")?;
    fs::write(Path::new(&folder).join("constants.rs"), shared_constants(&sources["shaders/include/constants.glsl"])?)?;
    Ok(fs::write(Path::new(&folder).join("shaders.rs"), code)?)
}

/// Each line `const uint A = 1, B = A + 1;` becomes Rust constants. The layout tests get a list of them too.
fn shared_constants(glsl: &str) -> Result<String> {
    let (mut code, mut names) = (String::new(), String::new());
    let declarations = glsl.lines().filter_map(|line| line.strip_prefix("const uint ")?.split(';').next());
    for (name, value) in declarations.flat_map(|list| list.split(", ")).filter_map(|item| item.split_once(" = ")) {
        writeln!(code, "pub const {name}: u32 = {value};")?;
        write!(names, "({name:?}, {name}),")?;
    }
    Ok(code + &format!("#[cfg(test)]\npub const ALL: &[(&str, u32)] = &[{names}];"))
}
