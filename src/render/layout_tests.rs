//! Holds each struct that Rust shares with GLSL against the offsets in the compiled SPIR-V.

use std::mem::offset_of;

use rspirv::dr::{Instruction, Operand};
use rspirv::spirv::{Decoration, Op};

use super::frame_uniforms::FrameUniforms;
use super::ground::{GroundUniforms, LayerUniforms};
use super::shaders;
use super::tiles::{LevelUniforms, TileUniforms};

/// Each member's name, without case or underscores, and its offset.
type Layout = Vec<(String, usize)>;

fn plain(name: &str) -> String {
    name.replace('_', "").to_lowercase()
}

/// Every layout that any shader gives a struct or block of this name.
fn glsl_layouts(name: &str) -> Vec<Layout> {
    let mut layouts = Vec::new();
    for shader in shaders::ALL {
        let module = rspirv::dr::load_words(shader.words).unwrap();
        let names = |op: Op| module.debug_names.iter().filter(move |named| named.class.opcode == op);
        for named in names(Op::Name).filter(|named| named.operands[1].unwrap_literal_string() == name) {
            let offset = |member: &Instruction| {
                let key = [&member.operands[..2], &[Operand::Decoration(Decoration::Offset)]].concat();
                let decoration = module.annotations.iter().find(|decoration| decoration.operands.starts_with(&key))?;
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
        ray_forward, ray_right, ray_down, to_sun, sun_color, ambient);
    assert_layout!("Tiles", TileUniforms: levels, last_sample, top_level);
    assert_layout!("TileLevel", LevelUniforms: last_tile, first_slot, tiles_across);
    assert_layout!("Ground", GroundUniforms: layers, splat_uv_from_eye);
    assert_layout!("Layer", LayerUniforms: uv_from_eye, tint, cover, height_band, slope_band);
}
