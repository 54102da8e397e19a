//! egui's triangles, over the window's picture: the usual job of a discard lock.
//!
//! The crates that do this make their own Vulkan calls. They wait for an idle queue at each new glyph, and leak when an
//! allocation fails.

use std::mem::offset_of;
use std::sync::Arc;

use egui::epaint::{Primitive, Vertex};
use egui::{ClippedPrimitive, ColorImage, Mesh, TextureId};
use glam::{UVec2, Vec2};

use crate::gpu::{
    Descriptor, Device, Error, GraphicsPipelineDesc, Image, ImageDesc, Load, Pipeline, Recorder, RenderingDesc, Result,
    Sampler, Staging, Use, VertexBinding, is_srgb, vk,
};
use crate::render::shaders;

const VERTEX_BINDING: VertexBinding = VertexBinding::per_vertex::<Vertex>(&[
    (vk::Format::R32G32_SFLOAT, offset_of!(Vertex, pos)),
    (vk::Format::R32G32_SFLOAT, offset_of!(Vertex, uv)),
    (vk::Format::R8G8B8A8_UNORM, offset_of!(Vertex, color)),
]);

pub(super) struct Overlay {
    pub pipeline: Pipeline,
    /// The panel's only texture.
    atlas: Option<Image>,
    sampler: Sampler,
    staging: Staging,
}

impl Overlay {
    pub fn new(device: &Arc<Device>, format: vk::Format) -> Result<Self> {
        let sampler = Sampler::new(device, "font atlas", vk::Filter::LINEAR, vk::SamplerAddressMode::CLAMP_TO_EDGE)?;
        Ok(Self {
            pipeline: new_pipeline(device, format)?,
            atlas: None,
            sampler,
            staging: Staging::without_ring(device)?,
        })
    }

    pub fn set_font_atlas(&mut self, glyphs: &ColorImage) -> Result<()> {
        let desc =
            ImageDesc::texture("font atlas", vk::Format::R8G8B8A8_UNORM, glyphs.size.map(|side| side as u32).into());
        let atlas = Image::new(&mut self.staging, &ImageDesc { resting: Use::FragmentRead, ..desc })?;
        self.staging.fill_rect(&atlas, atlas.rect(0), &glyphs.pixels)?;
        self.atlas = Some(atlas);
        self.staging.flush().map(drop)
    }

    /// Records a pass over `target`, which has `scale` pixels to a point, unless there is nothing to draw.
    pub fn record(
        &mut self,
        recorder: &mut Recorder,
        target: &Image,
        shapes: &[ClippedPrimitive],
        scale: f32,
    ) -> Result<()> {
        let mut draws = Vec::new();
        for ClippedPrimitive { clip_rect, primitive } in shapes {
            let in_pixels =
                |point: egui::Pos2| (Vec2::new(point.x, point.y) * scale).round().as_uvec2().min(target.size());
            let (first, end): (UVec2, _) = (in_pixels(clip_rect.min), in_pixels(clip_rect.max));
            let Primitive::Mesh(mesh @ Mesh { texture_id: TextureId::Managed(0), .. }) = primitive else {
                return Err(Error::Unsupported(
                    "an interface can have no picture but its font, and no callback".into(),
                ));
            };
            if !mesh.indices.is_empty() && first.cmplt(end).all() {
                draws.push((
                    first,
                    end - first,
                    recorder.write_discard(&mesh.vertices)?,
                    recorder.write_discard(&mesh.indices)?,
                ));
            }
        }
        let Some(atlas) = self.atlas.as_ref().filter(|_| !draws.is_empty()) else { return Ok(()) };
        let pipeline = &self.pipeline;

        recorder.image_barrier(target, Use::ColorAttachment, Use::ColorAttachment);
        let desc = RenderingDesc { label: c"panel", color: Some((target, Load::Keep)), depth: None, resolve: None };
        recorder.render(&desc, |pass| {
            pass.bind_pipeline(pipeline);
            pass.bind_descriptors(pipeline, 0, &[Descriptor::Texture(atlas, &self.sampler)])?;
            pass.push_constants(pipeline, &(target.size().as_vec2() / scale));
            for (origin, size, vertices, indices) in draws {
                pass.set_scissor(origin, size);
                pass.bind_vertex_buffer(0, vertices);
                pass.bind_index_buffer(indices);
                pass.draw_indexed(indices.count() as u32, 1);
            }
            Ok(())
        })
    }
}

pub(super) fn new_pipeline(device: &Arc<Device>, format: vk::Format) -> Result<Pipeline> {
    let stages = [shaders::WINDOW_OVERLAY_VERT, shaders::WINDOW_OVERLAY_FRAG];
    let desc = GraphicsPipelineDesc {
        constants: &[is_srgb(format).into()],
        sets: &[&[vk::DescriptorType::COMBINED_IMAGE_SAMPLER]],
        push_constant_bytes: size_of::<Vec2>(),
        vertex_bindings: &[VERTEX_BINDING],
        // egui winds its triangles either way.
        culls: false,
        blends: true,
        ..GraphicsPipelineDesc::new("panel", &stages, Some(format))
    };
    Pipeline::graphics(device, &desc)
}
