//! A flat wireframe grid with a colour at each vertex: lock a vertex buffer and an index buffer, and draw them.
//!
//! `cargo run --example 01_grid`, with `-- -o grid.png` for a picture or `-- --trace` for what it records.

mod common;

use std::mem::offset_of;

use anyhow::Result;
use bytemuck::{Pod, Zeroable};
use clap::Parser;
use oreum::glam::{Mat4, Vec3};
use oreum::gpu::{Buffer, DepthTest, GraphicsPipelineDesc, Heap, Pipeline, Rendering, Staging, VertexBinding, vk};

const CELLS: usize = 16;
const SIDE: usize = CELLS + 1;

/// `D3DFVF_XYZ | D3DFVF_DIFFUSE`.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct Vertex {
    position: Vec3,
    color: [u8; 4],
}

const VERTEX_SHADER: &str = "#version 460
    layout(location = 0) in vec3 position;
    layout(location = 1) in vec4 color;
    layout(location = 0) out vec4 outColor;
    layout(push_constant) uniform Pushed { mat4 viewProjection; };

    void main() {
        gl_Position = viewProjection * vec4(position, 1.0);
        outColor = color;
    }";

const FRAGMENT_SHADER: &str = "#version 460
    layout(location = 0) in vec4 color;
    layout(location = 0) out vec4 outColor;

    void main() {
        outColor = color;
    }";

fn main() -> Result<()> {
    common::run(&common::Flags::parse(), set_up)
}

fn set_up(staging: &mut Staging, format: vk::Format) -> Result<impl common::Draw + use<>> {
    let device = staging.device().clone();

    // The buffer is in video memory, which the CPU may not be able to reach. A lock is space in system memory, and
    // unlocking records a copy from there.
    let vertices = Buffer::<Vertex>::vertices(&device, "grid vertices", SIDE * SIDE, Heap::Device)?;
    let mut lock = staging.lock(&vertices, 0..vertices.count())?;
    for (index, vertex) in lock.iter_mut().enumerate() {
        let [east, south] = [index % SIDE, index / SIDE].map(|step| step as f32 / CELLS as f32);
        let color = [east, south, 1.0 - east, 1.0].map(|share| (255.0 * share) as u8);
        *vertex = Vertex { position: Vec3::new(2.0 * east - 1.0, 0.0, 2.0 * south - 1.0), color };
    }
    lock.unlock()?;

    // Two triangles for each cell. Seen from above they run counter-clockwise, or they would be culled.
    let indices = Buffer::<u16>::indices(&device, "grid indices", 6 * CELLS * CELLS, Heap::Device)?;
    let mut lock = staging.lock(&indices, 0..indices.count())?;
    for (cell, six) in lock.as_chunks_mut().0.iter_mut().enumerate() {
        let north = cell / CELLS * SIDE + cell % CELLS;
        let south = north + SIDE;
        *six = [north, south, north + 1, south, south + 1, north + 1].map(|index| index as u16);
    }
    lock.unlock()?;

    // All that was a render state or a vertex format is fixed here, once.
    let shaders =
        [common::glsl::compile("grid.vert", VERTEX_SHADER)?, common::glsl::compile("grid.frag", FRAGMENT_SHADER)?];
    let attributes = [
        (vk::Format::R32G32B32_SFLOAT, offset_of!(Vertex, position)),
        (vk::Format::R8G8B8A8_UNORM, offset_of!(Vertex, color)),
    ];
    let desc = GraphicsPipelineDesc {
        vertex_bindings: &[VertexBinding::per_vertex::<Vertex>(&attributes)],
        push_constant_bytes: size_of::<Mat4>(),
        wireframe: true,
        depth: DepthTest::Nearest,
        ..GraphicsPipelineDesc::new("grid", &shaders, Some(format))
    };
    let pipeline = Pipeline::graphics(&device, &desc)?;

    Ok(move |pass: &mut Rendering, view_projection: Mat4, _| {
        pass.bind_pipeline(&pipeline);
        pass.push_constants(&pipeline, &view_projection);
        pass.bind_vertex_buffer(0, vertices.slice());
        pass.bind_index_buffer(indices.slice());
        pass.draw_indexed(indices.count() as u32, 1);
        Ok(())
    })
}
