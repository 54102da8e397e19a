//! Ten by ten heights from an array, drawn as one triangle strip.
//!
//! `cargo run --example 02_strip`

mod common;

use anyhow::Result;
use clap::Parser;
use oreum::glam::{Mat4, Vec3};
use oreum::gpu::{Buffer, DepthTest, GraphicsPipelineDesc, Heap, Pipeline, Rendering, Staging, VertexBinding, vk};

const SIDE: usize = 10;

/// An oreum: a small cone with a crater. The first row is the northern one.
const HEIGHTS: [[u8; SIDE]; SIDE] = [
    [0, 0, 0, 1, 1, 1, 1, 0, 0, 0],
    [0, 1, 2, 3, 4, 4, 3, 2, 1, 0],
    [0, 2, 5, 8, 9, 9, 7, 4, 1, 0],
    [1, 3, 7, 7, 5, 5, 7, 6, 2, 0],
    [1, 3, 7, 4, 2, 2, 4, 6, 2, 1],
    [1, 3, 6, 4, 2, 2, 4, 5, 2, 1],
    [0, 2, 5, 5, 3, 3, 4, 4, 2, 0],
    [0, 1, 3, 4, 4, 3, 3, 2, 1, 0],
    [0, 0, 1, 2, 2, 2, 1, 1, 0, 0],
    [0, 0, 0, 0, 1, 1, 0, 0, 0, 0],
];

const VERTEX_SHADER: &str = "#version 460
    layout(location = 0) in vec3 position;
    layout(location = 0) out vec3 outPosition;
    layout(push_constant) uniform Pushed { mat4 viewProjection; };

    void main() {
        gl_Position = viewProjection * vec4(position, 1.0);
        outPosition = position;
    }";

const FRAGMENT_SHADER: &str = "#version 460
    layout(location = 0) in vec3 position;
    layout(location = 0) out vec4 outColor;

    void main() {
        // Coloured by height. Each face has a shade of its own, so that the triangles show.
        vec3 face = normalize(cross(dFdy(position), dFdx(position)));
        vec3 color = mix(vec3(0.1, 0.3, 0.05), vec3(0.7, 0.5, 0.25), 2.0 * position.y);
        outColor = vec4(color * (0.6 - 0.5 * face.x + 0.2 * face.z), 1.0);
    }";

fn main() -> Result<()> {
    common::run(&common::Flags::parse(), set_up)
}

/// A strip zigzags along each row of cells, and every index after its first two makes a triangle.
///
/// Repeating the last index of one row and the first of the next makes four triangles with no area, which draw nothing
/// and lead back to the west. A row that ran westward instead would have its diagonals the other way round.
fn strip() -> Vec<u16> {
    let mut indices = Vec::new();
    for row in 0..SIDE - 1 {
        if let Some(&last) = indices.last() {
            indices.extend([last, (row * SIDE) as u16]);
        }
        indices.extend((row * SIDE..(row + 1) * SIDE).flat_map(|north| [north as u16, (north + SIDE) as u16]));
    }
    indices
}

fn set_up(staging: &mut Staging, format: vk::Format) -> Result<impl common::Draw + use<>> {
    let device = staging.device().clone();

    // `fill` is the lock, the loop and the unlock of the first example.
    let across = |step: usize| 2.0 * step as f32 / (SIDE - 1) as f32 - 1.0;
    let heights = HEIGHTS.as_flattened().iter().enumerate();
    let vertices = Buffer::vertices(&device, "positions", SIDE * SIDE, Heap::Device)?;
    staging.fill(
        &vertices,
        heights.map(|(at, &height)| Vec3::new(across(at % SIDE), 0.06 * f32::from(height), across(at / SIDE))),
    )?;

    let strip = strip();
    println!("{} indices, where a list takes {}", strip.len(), 6 * (SIDE - 1) * (SIDE - 1));
    let indices = Buffer::indices(&device, "strip", strip.len(), Heap::Device)?;
    staging.fill(&indices, strip)?;

    let shaders =
        [common::glsl::compile("strip.vert", VERTEX_SHADER)?, common::glsl::compile("strip.frag", FRAGMENT_SHADER)?];
    let desc = GraphicsPipelineDesc {
        // Direct3D 9 took this with the draw call.
        topology: vk::PrimitiveTopology::TRIANGLE_STRIP,
        vertex_bindings: &[VertexBinding::per_vertex::<Vec3>(&[(vk::Format::R32G32B32_SFLOAT, 0)])],
        push_constant_bytes: size_of::<Mat4>(),
        depth: DepthTest::Nearest,
        ..GraphicsPipelineDesc::new("strip", &shaders, Some(format))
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
