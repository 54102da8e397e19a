//! Three materials from texture arrays, blended by a splat map, and lit through their normal maps by way of tangents.
//!
//! `cargo run --example 04_splatting`

mod common;

use std::mem::offset_of;

use anyhow::Result;
use bytemuck::{Pod, Zeroable};
use clap::Parser;
use image::RgbaImage;
use oreum::glam::{Mat4, UVec2, Vec2, Vec3, Vec3Swizzles};
use oreum::gpu::{
    Buffer, DepthTest, Descriptor, GraphicsPipelineDesc, Heap, Image, ImageDesc, Pipeline, Rendering, Sampler, Staging,
    VertexBinding, vk,
};
use oreum::scene::{Scene, SceneOptions, mipmaps};
use oreum::terrain::grid;

/// The part of the built-in scene that is drawn: its north-west sample, and its cells.
const CORNER: UVec2 = UVec2::new(290, 220);
const CELLS: UVec2 = UVec2::splat(400);

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct Vertex {
    position: Vec3,
    normal: Vec3,
    /// Along the ground, to the textures' right: eastward.
    tangent: Vec3,
}

const VERTEX_SHADER: &str = "#version 460
    layout(location = 0) in vec3 position;
    layout(location = 1) in vec3 normal;
    layout(location = 2) in vec3 tangent;
    layout(location = 0) out vec2 outPlace;
    layout(location = 1) out mat3 outAxes;
    layout(push_constant) uniform Pushed { mat4 viewProjection; mat4 world; };

    void main() {
        gl_Position = viewProjection * world * vec4(position, 1.0);
        outPlace = 0.5 + 0.5 * position.xz;
        // A normal map's red, green and blue: to the image's right, to its top, and out of the ground.
        outAxes = mat3(world) * mat3(tangent, cross(normal, tangent), normal);
    }";

const FRAGMENT_SHADER: &str = "#version 460
    layout(location = 0) in vec2 place;
    layout(location = 1) in mat3 axes;
    layout(location = 0) out vec4 outColor;
    layout(set = 0, binding = 0) uniform sampler2D splat;
    layout(set = 0, binding = 1) uniform sampler2DArray colors;
    layout(set = 0, binding = 2) uniform sampler2DArray normals;

    void main() {
        // The splat map has a texel on each vertex, so it reaches half a texel past the edge.
        vec2 texels = textureSize(splat, 0);
        vec3 weights = texture(splat, (place * (texels - 1.0) + 0.5) / texels).rgb;

        vec3 color = vec3(0.0);
        vec2 lean = vec2(0.0);
        for (int layer = 0; layer < 3; layer++) {
            color += weights[layer] * texture(colors, vec3(3.0 * place, layer)).rgb;
            lean += weights[layer] * (2.0 * texture(normals, vec3(3.0 * place, layer)).xy - 1.0);
        }
        vec3 normal = normalize(axes * vec3(lean, sqrt(max(1.0 - dot(lean, lean), 0.0))));
        float sun = max(dot(normal, normalize(vec3(-2.0, 1.2, 0.8))), 0.0);
        outColor = vec4(color * (vec3(0.2, 0.25, 0.35) + 1.3 * sun), 1.0);
    }";

fn main() -> Result<()> {
    common::run(&common::Flags::parse(), set_up)
}

/// One image with a layer for each picture, so that a shader can loop over them through one descriptor.
fn texture_array(staging: &mut Staging, name: &str, pictures: Vec<RgbaImage>, is_color: bool) -> Result<Image> {
    let format = if is_color { vk::Format::R8G8B8A8_SRGB } else { vk::Format::R8G8B8A8_UNORM };
    let desc = ImageDesc::texture(name, format, pictures[0].dimensions().into());
    let array = Image::new(staging, &ImageDesc { layers: Some(pictures.len() as u32), mipmapped: true, ..desc })?;
    for (layer, picture) in (0..).zip(pictures) {
        for (level, picture) in (0..).zip(mipmaps::chain(picture, is_color)) {
            staging.fill_rect::<[u8; 4]>(&array, array.level_rect(layer, level), picture.as_chunks().0)?;
        }
    }
    Ok(array)
}

/// Grass, rock where it is steep, and snow where it is high, as red, green and blue. It is written straight into the lock.
fn splat_map(staging: &mut Staging, vertex: impl Fn(UVec2) -> Vertex) -> Result<Image> {
    let map = Image::new(staging, &ImageDesc::texture("splat map", vk::Format::R8G8B8A8_UNORM, CELLS + 1))?;
    let mut lock = staging.lock_rect::<[u8; 4]>(&map, map.rect(0))?;
    for (y, row) in (0..).zip(lock.rows_mut()) {
        for (x, texel) in (0..).zip(row) {
            let Vertex { position, normal, .. } = vertex(UVec2::new(x, y));
            let rock = (8.0 * (0.76 - normal.y)).clamp(0.0, 1.0);
            let snow = (12.0 * (position.y - 0.15)).clamp(0.0, 1.0) * (1.0 - 0.8 * rock);
            *texel = [(1.0 - rock) * (1.0 - snow), rock * (1.0 - snow), snow, 0.0]
                .map(|weight| (255.0 * weight).round() as u8);
        }
    }
    lock.unlock()?;
    Ok(map)
}

fn set_up(staging: &mut Staging, format: vk::Format) -> Result<impl common::Draw + use<>> {
    // The built-in scene only supplies heights and pictures.
    let (device, scene) = (staging.device().clone(), Scene::load(&SceneOptions::default(), &mut Vec::new())?);

    let half_side = (CELLS.x as f64 * scene.terrain.cell().x / 2.0) as f32;
    let position = |at: UVec2| {
        let ground = 2.0 * (at.as_vec2() - CORNER.as_vec2()) / CELLS.as_vec2() - Vec2::ONE;
        ground.extend(scene.terrain.height(at) / half_side - 0.15).xzy()
    };
    // The step to the east is the tangent, and its cross product with the step to the south is the normal.
    let vertex = |offset: UVec2| {
        let at = CORNER + offset;
        let [east, south] = [UVec2::X, UVec2::Y].map(|step| position(at + step) - position(at - step));
        Vertex { position: position(at), normal: south.cross(east).normalize(), tangent: east.normalize() }
    };
    let vertices = Buffer::vertices(&device, "vertices", (CELLS + 1).element_product() as usize, Heap::Device)?;
    staging.fill(&vertices, grid::points(CELLS + 1).map(vertex))?;
    let indices = Buffer::indices(&device, "strip", grid::strip_index_count(CELLS) as usize, Heap::Device)?;
    staging.fill(&indices, grid::strip_indices(CELLS))?;

    let materials = scene.ground.layers.iter().map(|layer| &layer.material);
    let materials = materials.filter(|material| ["grass", "rock", "snow"].contains(&&*material.name));
    // Two RGBA pictures for each: its colour, and its normal map's x and y in red and green.
    let (colors, normals) = materials.map(|it| (it.pack_albedo(it.size()), it.pack_finish(it.size()))).unzip();
    let images = [
        splat_map(staging, vertex)?,
        texture_array(staging, "colours", colors, true)?,
        texture_array(staging, "normals", normals, false)?,
    ];
    let sampler = Sampler::new(&device, "trilinear", vk::Filter::LINEAR, vk::SamplerAddressMode::REPEAT)?;

    let shaders =
        [common::glsl::compile("splat.vert", VERTEX_SHADER)?, common::glsl::compile("splat.frag", FRAGMENT_SHADER)?];
    let offsets = [offset_of!(Vertex, position), offset_of!(Vertex, normal), offset_of!(Vertex, tangent)];
    let attributes = offsets.map(|offset| (vk::Format::R32G32B32_SFLOAT, offset));
    let desc = GraphicsPipelineDesc {
        sets: &[&[vk::DescriptorType::COMBINED_IMAGE_SAMPLER; 3]],
        vertex_bindings: &[VertexBinding::per_vertex::<Vertex>(&attributes)],
        push_constant_bytes: size_of::<[Mat4; 2]>(),
        topology: vk::PrimitiveTopology::TRIANGLE_STRIP,
        depth: DepthTest::Nearest,
        ..GraphicsPipelineDesc::new("splat", &shaders, Some(format))
    };
    let pipeline = Pipeline::graphics(&device, &desc)?;

    Ok(move |pass: &mut Rendering, view_projection: Mat4, seconds: f32| {
        pass.bind_pipeline(&pipeline);
        pass.push_constants(&pipeline, &[view_projection, Mat4::from_rotation_y(0.3 * seconds)]);
        pass.bind_descriptors(&pipeline, 0, &images.each_ref().map(|image| Descriptor::Texture(image, &sampler)))?;
        pass.bind_vertex_buffer(0, vertices.slice());
        pass.bind_index_buffer(indices.slice());
        pass.draw_indexed(indices.count() as u32, 1);
        Ok(())
    })
}
