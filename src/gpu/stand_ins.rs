//! SPIR-V that takes the place of shaders in the pipelines made from now on, for `--watch`.
//!
//! Layouts are written in Rust, and stay as they were built. A shader that reaches outside its layout may crash the
//! driver, so each stand-in is held against the layout first.

use std::collections::HashMap;
use std::sync::Arc;

use ash::vk::DescriptorType as Kind;
use rspirv::dr::{Instruction, Operand};
use rspirv::spirv::{Decoration, Op, StorageClass};

use super::device::Device;
use super::error::Error;
use super::layout::Layout;
use super::spirv;

/// By the name of the [`Shader`](super::Shader) that each stands in for.
pub(crate) type Spirv = HashMap<String, Arc<[u32]>>;

#[derive(Default)]
pub(super) struct StandIns {
    spirv: Spirv,
    refusal: Option<String>,
}

impl Device {
    pub(crate) fn set_stand_ins(&self, spirv: Spirv) {
        *self.stand_ins.lock() = StandIns { spirv, refusal: None };
    }

    /// Fails, once, if a pipeline has got the shader that it asked for because the stand-in does not fit.
    pub(crate) fn take_refusal(&self) -> Result<(), Error> {
        self.stand_ins.lock().refusal.take().map_or(Ok(()), |reason| Err(Error::Misuse(reason)))
    }

    pub(super) fn stand_in(&self, name: &str, layout: &Layout) -> Option<Arc<[u32]>> {
        let words = self.stand_ins.lock().spirv.get(name)?.clone();
        let Err(reason) = check_fit(&words, layout) else { return Some(words) };
        self.stand_ins.lock().refusal = Some(format!("{name} {reason}"));
        None
    }
}

fn check_fit(words: &[u32], layout: &Layout) -> Result<(), String> {
    const CURE: &str = "its pipeline's layout is in Rust, so change that too and build again";
    let module = Module(spirv::instructions(words)?);
    for variable in module.0.iter().filter(|it| it.class.opcode == Op::Variable) {
        let (class, held) = (variable.operands[0].unwrap_storage_class(), module.type_held_by(variable));
        if class == StorageClass::PushConstant
            && module.numbers(held, Decoration::Offset).any(|at| at as usize >= layout.push_bytes)
        {
            return Err(format!("has more than {} bytes of push constants; {CURE}", layout.push_bytes));
        }
        let number = |decoration| module.numbers(Some(variable), decoration).next();
        let Some((set, binding)) = number(Decoration::DescriptorSet).zip(number(Decoration::Binding)) else { continue };
        let kind = match (class, held.map(|held| held.class.opcode)) {
            (StorageClass::Uniform, Some(Op::TypeStruct)) => Some(Kind::UNIFORM_BUFFER),
            (StorageClass::StorageBuffer, Some(Op::TypeStruct)) => Some(Kind::STORAGE_BUFFER),
            (_, Some(Op::TypeSampledImage)) => Some(Kind::COMBINED_IMAGE_SAMPLER),
            (_, Some(Op::TypeImage)) => Some(Kind::STORAGE_IMAGE),
            _ => None,
        };
        let offered = layout.sets.get(set as usize).and_then(|set| set.kinds.get(binding as usize));
        if offered.is_none_or(|&offered| kind != Some(offered)) {
            return Err(format!("reads what is not at set {set}, binding {binding}; {CURE}"));
        }
    }
    Ok(())
}

struct Module(Vec<Instruction>);

impl Module {
    /// A variable's type is a pointer to that.
    fn type_held_by(&self, variable: &Instruction) -> Option<&Instruction> {
        let find = |id: Option<u32>| self.0.iter().find(|it| id.is_some() && it.result_id == id);
        find(find(variable.result_type)?.operands.get(1)?.id_ref_any())
    }

    /// The number in each such decoration of a variable, or of a struct's members.
    fn numbers(&self, of: Option<&Instruction>, decoration: Decoration) -> impl Iterator<Item = u32> {
        let id = of.and_then(|it| it.result_id);
        self.0.iter().filter_map(move |it| match it.operands[..] {
            [Operand::IdRef(target), .., Operand::Decoration(found), Operand::LiteralBit32(number)] => {
                (Some(target) == id && found == decoration).then_some(number)
            }
            _ => None,
        })
    }
}
