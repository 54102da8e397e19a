//! SPIR-V reflection, to hold a shader against the pipeline layout that Rust gives it.

use ash::vk::DescriptorType as Kind;
use spirq::prelude::{DescriptorType, ReflectConfig, Variable};
use spirq::{parse::SpirvBinary, spirv::Op};

const HEADER_WORDS: usize = 5;

/// The descriptors, push constants and specialization constants that a shader declares.
pub(crate) fn reflect(words: &[u32]) -> Result<Vec<Variable>, String> {
    // spirq tries to evaluate expressions of specialization constants, and knows no comparison. No layout depends on one.
    let (mut kept, binary) = (words.get(..HEADER_WORDS).unwrap_or_default().to_vec(), SpirvBinary::from(words));
    let mut instructions = binary.instrs().map_err(|error| error.to_string())?;
    while let Some(instruction) = instructions.next().map_err(|error| error.to_string())? {
        if instruction.op() != Op::SpecConstantOp {
            kept.extend_from_slice(instruction.as_ref());
        }
    }
    let entry_points =
        ReflectConfig::new().spv(kept).ref_all_rscs(true).reflect().map_err(|error| error.to_string())?;
    Ok(entry_points.into_iter().flat_map(|entry_point| entry_point.vars).collect())
}

/// Fails if a shader reaches outside these descriptor sets, or past so many bytes of push constants.
pub(crate) fn check_layout(words: &[u32], sets: &[&[Kind]], push_bytes: usize) -> Result<(), String> {
    reflect(words)?.iter().try_for_each(|variable| match variable {
        Variable::PushConstant { ty, .. } if ty.nbyte().is_none_or(|bytes| bytes > push_bytes) => {
            Err(format!("has more than {push_bytes} bytes of push constants"))
        }
        Variable::Descriptor { desc_bind, desc_ty, nbind, .. } => {
            let (set, binding) = (desc_bind.set(), desc_bind.bind());
            let fits = match (desc_ty, sets.get(set as usize).and_then(|kinds| kinds.get(binding as usize).copied())) {
                (DescriptorType::UniformBuffer(), Some(Kind::UNIFORM_BUFFER))
                | (DescriptorType::StorageBuffer(_), Some(Kind::STORAGE_BUFFER))
                | (DescriptorType::CombinedImageSampler(), Some(Kind::COMBINED_IMAGE_SAMPLER))
                | (DescriptorType::StorageImage(_), Some(Kind::STORAGE_IMAGE)) => *nbind == 1,
                _ => false,
            };
            fits.then_some(()).ok_or_else(|| format!("reads what is not at set {set}, binding {binding}"))
        }
        _ => Ok(()),
    })
}
