//! Holds what Rust shares with GLSL against the compiled SPIR-V: structs, strides, bindings and constant ids.

use std::mem::offset_of;

use spirq::prelude::Variable;
use spirq::ty::{StructType, Type};

use super::frame::uniforms::FrameUniforms;
use super::gpu_terrain::ground::{GroundUniforms, LayerUniforms};
use super::gpu_terrain::tile_arrays::{LevelUniforms, TileUniforms};
use super::passes::surface_cache::pool::{StalePart, Work};
use super::passes::surface_cache::programs::{PIXEL_SET, POOL_SET};
use super::passes::surface_cache::window::PageWindow;
use super::{Candidate, SHARED_SET, shaders};
use crate::constants;
use crate::gpu::pipelines::reflection::{check_layout, reflect};
use crate::gpu::{Draw, IndexedDraw, vk::DescriptorType as Kind};
use crate::terrain::Patch;

fn plain(name: &str) -> String {
    name.replace('_', "").to_lowercase()
}

fn all_variables() -> impl Iterator<Item = Variable> {
    shaders::ALL.iter().flat_map(|shader| reflect(shader.words).unwrap())
}

/// Each struct within a type, with the stride of the array that it is an element of.
fn structs_in(ty: &Type, stride: Option<usize>) -> Vec<(StructType, Option<usize>)> {
    match ty {
        Type::Struct(own) => {
            own.members.iter().flat_map(|member| structs_in(&member.ty, None)).chain([(own.clone(), stride)]).collect()
        }
        Type::Array(array) => structs_in(&array.element_ty, array.stride),
        _ => Vec::new(),
    }
}

#[test]
fn rust_and_glsl_agree_on_the_offsets_and_strides_of_every_shared_struct() {
    let all: Vec<_> = all_variables().flat_map(|variable| structs_in(variable.ty(), None)).collect();
    macro_rules! assert_layout {
        ($glsl:literal, $rust:ty: $($field:ident),*) => {
            let rust = [$((plain(stringify!($field)), offset_of!($rust, $field))),*];
            let found: Vec<_> = all.iter().filter(|(glsl, _)| glsl.name.as_deref() == Some($glsl)).collect();
            assert!(!found.is_empty(), "no shader declares {}", $glsl);
            for (glsl, stride) in found {
                let members = glsl.members.iter().map(|it| (plain(it.name.as_ref().unwrap()), it.offset.unwrap()));
                assert_eq!(Vec::from_iter(members), rust);
                assert!(stride.is_none_or(|stride| stride == size_of::<$rust>()), "{} has the stride {stride:?}", $glsl);
            }
        };
    }
    assert_layout!("Frame", FrameUniforms: view_projection, origin_from_eye, origin_height, origin_sample, cell_size,
        forward, ray_centre, ray_right, ray_down, to_sun, sun_color, ambient, ambient_gradient, bounce, haze_colors,
        sun_bearing, haze_density, haze_thinning, eye_above_haze, water_level, water_clarity, block_base, cull_planes,
        eye_depth, pixel_width, picture_size, pages);
    assert_layout!("Pages", PageWindow: first_ray, depth_scale, ray_step_x, least_width, ray_step_y, level_of_metre,
        eye_page, eye_in_page, page_samples, pages_per_metre, window_first, window_size, sample_level, depth_offset);
    assert_layout!("StalePart", StalePart: first, last, level);
    assert_layout!("Work", Work: from_cache, direct, fill, empty_count, living_count, missing_count, stale_count, stale);
    assert_layout!("Draw", Draw: vertex_count, instance_count, first_vertex, first_instance);
    assert_layout!("Tiles", TileUniforms: levels, last_sample, top_level, grid, per_grid);
    assert_layout!("TileLevel", LevelUniforms: last_tile, first_slot, tiles_across);
    assert_layout!("Candidate", Candidate: part, low, high);
    assert_layout!("IndexedDraw", IndexedDraw: index_count, instance_count, first_index, vertex_offset, first_instance);
    assert_layout!("Patch", Patch: origin, level, stitch);
    assert_layout!("Ground", GroundUniforms: layers, splat_uv, draped_uv);
    assert_layout!("Layer", LayerUniforms: uv_from_eye, side_offset, variation, ruggedness, repeats_per_sample, tint,
        cover, mean_albedo, height_band, slope_band, curvature_band, bias, noise);
}

/// `skyLut` must be at `SKY_LUT_BINDING`, and `HAS_WATER` at `HAS_WATER_ID`. One that has no such constant must be at 0.
#[test]
fn every_binding_and_constant_id_is_the_one_that_is_declared_under_its_name() {
    let mut unused: Vec<_> =
        constants::ALL.iter().filter(|(name, _)| name.ends_with("_BINDING") || name.ends_with("_ID")).collect();
    for variable in all_variables() {
        let (name, found) = match &variable {
            Variable::Descriptor { ty: Type::Struct(block), desc_bind, .. } => {
                (block.name.clone().unwrap() + "binding", desc_bind.bind())
            }
            Variable::Descriptor { name, desc_bind, .. } => (name.clone().unwrap() + "binding", desc_bind.bind()),
            Variable::SpecConstant { name, spec_id, .. } => (name.clone().unwrap() + "id", *spec_id),
            _ => continue,
        };
        let declared = constants::ALL.iter().find(|(declared, _)| plain(declared) == plain(&name));
        assert_eq!(found, declared.map_or(0, |&(_, number)| number), "{name}");
        unused.retain(|&constant| Some(constant) != declared);
    }
    assert!(unused.is_empty(), "no shader uses {unused:?}");
}

#[test]
fn every_shader_of_a_frame_fits_the_descriptor_sets_that_rust_gives_it() {
    for shader in shaders::ALL.iter().filter(|shader| !shader.name.contains("/window/")) {
        let own_set: &[Kind] = match shader.name {
            name if name.contains("/cache/") => {
                if name.ends_with(".comp") {
                    &POOL_SET
                } else {
                    &PIXEL_SET
                }
            }
            name if name.contains("/resolve") => &[Kind::COMBINED_IMAGE_SAMPLER],
            _ => &[Kind::STORAGE_BUFFER; 3],
        };
        assert_eq!(check_layout(shader.words, &[&SHARED_SET, own_set], 128), Ok(()), "{}", shader.name);
    }
    assert!(check_layout(shaders::CACHE_FILL_COMP.words, &[&SHARED_SET, &PIXEL_SET], 0).is_err());
}
