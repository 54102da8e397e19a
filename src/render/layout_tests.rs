//! Holds each struct that Rust shares with GLSL against the offsets in the compiled SPIR-V.

use std::mem::offset_of;

use rspirv::dr::{Instruction, Operand};
use rspirv::spirv::{Decoration, Op};

use super::frame_uniforms::FrameUniforms;
use super::ground::{GroundUniforms, LayerUniforms};
use super::paths::Candidate;
use super::shaders;
use super::surface_cache::{PageWindow, StalePart, Work};
use super::tile_filters::{ChannelJob, Job};
use super::tiles::{LevelUniforms, TileUniforms};
use crate::gpu::{Draw, IndexedDraw, spirv};
use crate::terrain::{Patch, Sweep};

/// Each member's name, without case or underscores, and its offset.
type Layout = Vec<(String, usize)>;

fn plain(name: &str) -> String {
    name.replace('_', "").to_lowercase()
}

/// Every layout that any shader gives a struct or block of this name.
fn glsl_layouts(name: &str) -> Vec<Layout> {
    let mut layouts = Vec::new();
    for shader in shaders::ALL {
        let module = spirv::instructions(shader.words).unwrap();
        let names = |op: Op| module.iter().filter(move |named| named.class.opcode == op);
        for named in names(Op::Name).filter(|named| named.operands[1].unwrap_literal_string() == name) {
            let offset = |member: &Instruction| {
                let key = [&member.operands[..2], &[Operand::Decoration(Decoration::Offset)]].concat();
                let decoration = module.iter().find(|decoration| decoration.operands.starts_with(&key))?;
                Some((
                    plain(member.operands[2].unwrap_literal_string()),
                    decoration.operands[3].unwrap_literal_bit32() as usize,
                ))
            };
            // A struct that is also a local variable's type is declared again, without offsets.
            layouts.extend(
                names(Op::MemberName)
                    .filter(|member| member.operands[0] == named.operands[0])
                    .map(offset)
                    .collect::<Option<_>>(),
            );
        }
    }
    layouts
}

macro_rules! assert_layout {
    ($glsl:literal, $rust:ty: $($field:ident),*) => {
        let rust: Layout = vec![$((plain(stringify!($field)), offset_of!($rust, $field))),*];
        let found = glsl_layouts($glsl);
        assert!(!found.is_empty(), "no shader declares {}", $glsl);
        found.iter().for_each(|glsl| assert_eq!(glsl, &rust));
    };
}

#[test]
fn rust_and_glsl_agree_on_every_shared_struct() {
    assert_layout!("Frame", FrameUniforms: view_projection, origin_from_eye, origin_height, origin_sample, cell_size,
        ray_forward, ray_right, ray_down, to_sun, sun_color, ambient, ambient_lean, bounce, haze_colors, sun_bearing,
        haze_density, haze_thinning, eye_above_haze, water_level, water_clarity, block_base, cull_planes, eye_depth,
        pixel_width, picture_size, pages);
    assert_layout!("Pages", PageWindow: first_ray, near_plane, ray_step_x, least_width, ray_step_y, level_of_metre,
        eye_page, eye_in_page, page_samples, pages_per_metre, window_first, window_size, sample_level);
    assert_layout!("StalePart", StalePart: first, last, level);
    assert_layout!("Work", Work: from_cache, direct, fill, empty_count, living_count, missing_count, stale_count, stale);
    assert_layout!("Draw", Draw: vertex_count, instance_count, first_vertex, first_instance);
    assert_layout!("Job", Job: first, last, level, first_layer);
    assert_layout!("ChannelJob", ChannelJob: first, size, channel);
    assert_layout!("Sweep", Sweep: start, ahead, aside, drops, drift, steps, first_line, width, water_level);
    assert_layout!("Tiles", TileUniforms: levels, last_sample, top_level, height_step);
    assert_layout!("TileLevel", LevelUniforms: last_tile, first_slot, tiles_across);
    assert_layout!("Candidate", Candidate: part, low, high);
    assert_layout!("IndexedDraw", IndexedDraw: index_count, instance_count, first_index, vertex_offset, first_instance);
    assert_layout!("Patch", Patch: origin, level, stitch);
    assert_layout!("Ground", GroundUniforms: layers, splat_uv, draped_uv);
    assert_layout!("Layer", LayerUniforms: uv_from_eye, side_offset, variation, ruggedness, repeats_per_sample,
        tint, cover, mean_albedo,
        height_band, slope_band, curvature_band, lean, noise);
}
