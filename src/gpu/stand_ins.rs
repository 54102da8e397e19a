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
    /// The last of each that a pipeline has taken.
    fitting: Spirv,
    refusal: Option<String>,
}

impl Device {
    pub(crate) fn set_stand_ins(&self, spirv: Spirv) {
        let mut stand_ins = self.stand_ins.lock();
        (stand_ins.spirv, stand_ins.refusal) = (spirv, None);
    }

    /// Fails, once, if a pipeline has got an earlier shader because the stand-in does not fit.
    pub(crate) fn take_refusal(&self) -> Result<(), Error> {
        self.stand_ins.lock().refusal.take().map_or(Ok(()), |reason| Err(Error::Misuse(reason)))
    }

    pub(super) fn stand_in(&self, name: &str, layout: &Layout) -> Option<Arc<[u32]>> {
        let mut stand_ins = self.stand_ins.lock();
        let words = stand_ins.spirv.get(name)?.clone();
        match check_fit(&words, layout) {
            Ok(()) => _ = stand_ins.fitting.insert(name.to_owned(), words),
            Err(reason) => stand_ins.refusal = Some(format!("{name} {reason}")),
        }
        stand_ins.fitting.get(name).cloned()
    }
}

fn check_fit(words: &[u32], layout: &Layout) -> Result<(), String> {
    const CURE: &str = "its pipeline's layout is in Rust, so change that too and build again";
    let module = Module(spirv::instructions(words)?);
    for variable in module.0.iter().filter(|it| it.class.opcode == Op::Variable) {
        let (class, held) = (variable.operands[0].unwrap_storage_class(), module.type_held_by(variable));
        if class == StorageClass::PushConstant
            && module.bytes_of(held).is_none_or(|bytes| bytes as usize > layout.push_bytes)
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
    fn find(&self, id: u32) -> Option<&Instruction> {
        self.0.iter().find(|it| it.result_id == Some(id))
    }

    /// A variable's type is a pointer to that.
    fn type_held_by(&self, variable: &Instruction) -> Option<&Instruction> {
        self.find(self.find(variable.result_type?)?.operands.get(1)?.id_ref_any()?)
    }

    /// How far a type reaches in a block of push constants.
    fn bytes_of(&self, of: Option<&Instruction>) -> Option<u32> {
        use Operand::{IdRef, LiteralBit32};
        match (of?.class.opcode, &of?.operands[..]) {
            (Op::TypeInt | Op::TypeFloat, &[LiteralBit32(bits), ..]) => Some(bits / 8),
            (Op::TypeVector, &[IdRef(part), LiteralBit32(count)]) => Some(self.bytes_of(self.find(part))? * count),
            (Op::TypeMatrix, &[IdRef(column), LiteralBit32(count)]) => {
                Some(self.bytes_of(self.find(column))?.next_power_of_two() * count)
            }
            (Op::TypeArray, &[_, IdRef(length)]) => match self.find(length)?.operands[..] {
                [LiteralBit32(length)] => self.numbers(of, Decoration::ArrayStride).next()?.checked_mul(length),
                _ => None,
            },
            (Op::TypeStruct, &[.., IdRef(last)]) => {
                self.numbers(of, Decoration::Offset).max()?.checked_add(self.bytes_of(self.find(last))?)
            }
            _ => None,
        }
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
