//! A heightmap image, read through a read-only lock and its pitch, then textured, lit and turned.
//!
//! `cargo run --example 03_heightmap`, with `-- FILE` for a grey image of your own.

mod common;

use std::mem::offset_of;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use bytemuck::{Pod, Zeroable};
use clap::Parser;
use image::DynamicImage;
use oreum::glam::{Mat4, UVec2, Vec3};
use oreum::gpu::{
    Buffer, DepthTest, Descriptor, GraphicsPipelineDesc, Heap, Image, ImageDesc, Pipeline, Rendering, Sampler, Staging,
    VertexBinding, vk,
};
use oreum::scene::mipmaps;
use oreum::terrain::grid;

/// Every sample becomes a vertex, so a larger image is reduced.
const MAX_SIDE: u32 = 300;
/// From black to white, on a map whose longer side is 2.
const RELIEF: f32 = 0.35;

#[derive(Parser)]
struct Arguments {
    /// A grey image [default: the built-in scene's]
    heightmap: Option<PathBuf>,
    #[command(flatten)]
    flags: common::Flags,
}

/// `D3DFVF_XYZ | D3DFVF_NORMAL`.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct Vertex {
    position: Vec3,
    normal: Vec3,
}

const VERTEX_SHADER: &str = "#version 460
    layout(location = 0) in vec3 position;
    layout(location = 1) in vec3 normal;
    layout(location = 0) out vec2 outUv;
    layout(location = 1) out vec3 outNormal;
    layout(push_constant) uniform Pushed { mat4 viewProjection; mat4 world; };

    void main() {
        gl_Position = viewProjection * world * vec4(position, 1.0);
        outUv = 1.5 * position.xz;
        outNormal = mat3(world) * normal;
    }";

const FRAGMENT_SHADER: &str = "#version 460
    layout(location = 0) in vec2 uv;
    layout(location = 1) in vec3 normal;
    layout(location = 0) out vec4 outColor;
    layout(set = 0, binding = 0) uniform sampler2D ground;

    void main() {
        float sun = max(dot(normalize(normal), normalize(vec3(-2.0, 1.2, 0.5))), 0.0);
        outColor = vec4(texture(ground, uv).rgb * (0.3 + 3.0 * sun), 1.0);
    }";

fn main() -> Result<()> {
    let Arguments { heightmap, flags } = Arguments::parse();
    let mut map = match &heightmap {
        Some(path) => image::open(path).with_context(|| format!("cannot read {}", path.display()))?,
        None => image::load_from_memory(include_bytes!("../assets/built-in/heights.png"))?,
    };
    if map.width().max(map.height()) > MAX_SIDE {
        map = map.resize(MAX_SIDE, MAX_SIDE, image::imageops::FilterType::Triangle);
    }
    ensure!(map.width().min(map.height()) > 1, "a heightmap has at least 2x2 pixels");
    common::run(&flags, |staging, format| set_up(staging, format, &map))
}

/// The way of a Direct3D tutorial: load the image as a texture, then `LockRect` it with `D3DLOCK_READONLY`.
///
/// Here that goes to the GPU and back, and waits. Oreum itself keeps its heights on the CPU.
fn read_heights(staging: &mut Staging, map: &DynamicImage) -> Result<Vec<Vec<f32>>> {
    let size = UVec2::new(map.width(), map.height());
    let texture = Image::new(staging, &ImageDesc::texture("heightmap", vk::Format::R16_UINT, size))?;
    staging.fill_rect::<u16>(&texture, texture.rect(0), &map.to_luma16())?;

    // Rows start where the device copies them fastest, so y * width + x would shear the map. The lock knows its pitch,
    // and hands out each row without the padding.
    let lock = staging.lock_rect_read_only::<u16>(&texture, texture.rect(0))?;
    println!("a row has {} bytes, and the pitch is {}", 2 * size.x, lock.pitch());
    Ok(lock.rows().map(|row| row.iter().map(|&stored| RELIEF * f32::from(stored) / 65535.0).collect()).collect())
}

/// Each mip level has a lock of its own.
fn ground_texture(staging: &mut Staging) -> Result<Image> {
    let picture = image::load_from_memory(include_bytes!("../assets/built-in/heath/color.jpg"))?.into_rgba8();
    let desc = ImageDesc::texture("ground", vk::Format::R8G8B8A8_SRGB, picture.dimensions().into());
    let texture = Image::new(staging, &ImageDesc { mipmapped: true, ..desc })?;
    for (level, picture) in (0..).zip(mipmaps::chain(picture, true)) {
        staging.fill_rect::<[u8; 4]>(&texture, texture.level_rect(0, level), picture.as_chunks().0)?;
    }
    Ok(texture)
}

fn set_up(staging: &mut Staging, format: vk::Format, map: &DynamicImage) -> Result<impl common::Draw + use<>> {
    let (device, heights) = (staging.device().clone(), read_heights(staging, map)?);
    let cells = UVec2::new(map.width(), map.height()) - 1;

    let position = |at: UVec2| {
        let ground = (2.0 * at.as_vec2() - cells.as_vec2()) / cells.max_element() as f32;
        Vec3::new(ground.x, heights[at.y as usize][at.x as usize], ground.y)
    };
    // The normal comes from the neighbours to either side, or from the sample itself on the border.
    let along = |at: UVec2, step: UVec2| position((at + step).min(cells)) - position(at.saturating_sub(step));
    let vertex =
        |at| Vertex { position: position(at), normal: along(at, UVec2::Y).cross(along(at, UVec2::X)).normalize() };
    let vertices = Buffer::vertices(&device, "vertices", (cells + 1).element_product() as usize, Heap::Device)?;
    staging.fill(&vertices, grid::points(cells + 1).map(vertex))?;

    // The strip of the second example. With more than 65,535 vertices, its indices need 32 bits.
    let indices = Buffer::<u32>::indices(&device, "strip", grid::strip_index_count(cells) as usize, Heap::Device)?;
    staging.fill(&indices, grid::strip_indices(cells))?;

    let texture = ground_texture(staging)?;
    let sampler = Sampler::new(&device, "trilinear", vk::Filter::LINEAR, vk::SamplerAddressMode::REPEAT)?;

    let shaders =
        [common::glsl::compile("lit.vert", VERTEX_SHADER)?, common::glsl::compile("lit.frag", FRAGMENT_SHADER)?];
    let attributes =
        [offset_of!(Vertex, position), offset_of!(Vertex, normal)].map(|at| (vk::Format::R32G32B32_SFLOAT, at));
    let desc = GraphicsPipelineDesc {
        // What the shaders will be given is declared beforehand.
        sets: &[&[vk::DescriptorType::COMBINED_IMAGE_SAMPLER]],
        push_constant_bytes: size_of::<[Mat4; 2]>(),
        vertex_bindings: &[VertexBinding::per_vertex::<Vertex>(&attributes)],
        topology: vk::PrimitiveTopology::TRIANGLE_STRIP,
        depth: DepthTest::Nearest,
        ..GraphicsPipelineDesc::new("lit", &shaders, Some(format))
    };
    let pipeline = Pipeline::graphics(&device, &desc)?;

    Ok(move |pass: &mut Rendering, view_projection: Mat4, seconds: f32| {
        pass.bind_pipeline(&pipeline);
        pass.bind_descriptors(&pipeline, 0, &[Descriptor::Texture(&texture, &sampler)])?;
        pass.push_constants(&pipeline, &[view_projection, Mat4::from_rotation_y(0.3 * seconds)]);
        pass.bind_vertex_buffer(0, vertices.slice());
        pass.bind_index_buffer(indices.slice());
        pass.draw_indexed(indices.count() as u32, 1);
        Ok(())
    })
}
