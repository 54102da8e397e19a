//! A draw path of your own, proved and timed against the built-in ones.
//!
//! `pulled` has no vertex buffer and no index buffer: the vertex shader works out its patch and its corner from
//! `gl_VertexIndex`. That spares the input assembler, and shades a vertex once for each of the six triangles around it.
//!
//! This program is `oreum` with one more path, so it takes every command and flag:
//!
//! ```sh
//! cargo run --release --example 05_draw_path -- --path pulled
//! cargo run --release --example 05_draw_path -- render --path pulled -o pulled.png --trace
//! cargo run --release --example 05_draw_path -- bench --paths pulled,instanced,direct --shading flat
//! ```

#[path = "common/glsl.rs"]
mod glsl;

use std::process::ExitCode;

use anyhow::Result;
use oreum::gpu::{Descriptor, vk};
use oreum::render::paths::{BUILT_IN, DrawPath, Drawn, PathInfo, Setup, SurfaceKind, everywhere};
use oreum::render::{Frame, Geometry};
use oreum::terrain::grid;

const PULLED: PathInfo = PathInfo {
    name: "pulled",
    summary: "No buffers but the list of patches: each vertex finds its place from its number",
    // So the renderer selects its patches, and the benchmark holds its picture against `instanced`'s.
    surface: SurfaceKind::Lod,
    support: everywhere,
    create,
};

/// A path brings only the stages before the fragment shader. The includes give it the heights and the camera.
const VERTEX_SHADER: &str = r#"#version 460
    #include "patch.glsl"
    #include "vertex.glsl"

    // Set 0 is the renderer's, and set 1 the path's own.
    layout(set = 1, binding = 0) readonly buffer Patches { Patch patches[]; };

    // `grid::CELL_TRIANGLES`. With the other diagonal, the benchmark would call this path a mismatch.
    const uvec2 CORNERS[6] = {{0, 0}, {0, 1}, {1, 0}, {0, 1}, {1, 1}, {1, 0}};

    void main() {
        uint cell = gl_VertexIndex / 6;
        Patch part = patches[cell / (PATCH_SIZE * PATCH_SIZE)];
        uvec2 vertex = uvec2(cell, cell / PATCH_SIZE) % PATCH_SIZE + CORNERS[gl_VertexIndex % 6];
        emitVertex(patchVertexFromEye(part, vertex), part.level);
    }"#;

struct Pulled {
    geometry: Geometry,
    triangles_per_patch: u64,
}

fn create(setup: &mut Setup) -> Result<Box<dyn DrawPath>> {
    // A geometry names its shaders for good, since pipelines are made from it whenever the quality changes.
    let shaders = vec![glsl::compile("pulled.vert", VERTEX_SHADER)?].leak();
    Ok(Box::new(Pulled {
        geometry: Geometry { own_set: &[vk::DescriptorType::STORAGE_BUFFER], ..Geometry::new("pulled", shaders) },
        triangles_per_patch: grid::triangle_count(setup.patch_size.cells()),
    }))
}

impl DrawPath for Pulled {
    fn record(&mut self, frame: &mut Frame) -> Result<Drawn> {
        let triangles = frame.patches.len() as u64 * self.triangles_per_patch;
        // Vulkan has no empty buffer to bind.
        if triangles == 0 {
            return Ok(Drawn::default());
        }
        // `D3DLOCK_DISCARD`: space for this frame only, which the GPU reads in place.
        let patches = frame.recorder.write_discard(frame.patches)?;
        frame.terrain_pass(&self.geometry, |pass, pipeline| {
            pass.bind_descriptors(pipeline, 1, &[Descriptor::Storage(patches.untyped())])?;
            pass.draw(0..u32::try_from(3 * triangles)?);
            Ok(Drawn { triangles, draws: 1 })
        })
    }
}

fn main() -> ExitCode {
    oreum::cli::main(&[BUILT_IN, &[PULLED]].concat())
}
