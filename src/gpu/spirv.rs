//! SPIR-V as a list of instructions, for the checks that hold a shader against the Rust that feeds it.

use rspirv::binary::{Consumer, ParseAction, parse_words};
use rspirv::dr::{Instruction, ModuleHeader};

/// The words must be a compiler's.
pub(crate) fn instructions(words: &[u32]) -> Result<Vec<Instruction>, String> {
    let mut all = Instructions(Vec::new());
    parse_words(words, &mut all).map_err(|error| error.to_string())?;
    Ok(all.0)
}

/// In a plain list, since rspirv's own loader stops at a compute shader's size.
struct Instructions(Vec<Instruction>);

impl Consumer for Instructions {
    fn initialize(&mut self) -> ParseAction {
        ParseAction::Continue
    }

    fn consume_header(&mut self, _: ModuleHeader) -> ParseAction {
        ParseAction::Continue
    }

    fn consume_instruction(&mut self, instruction: Instruction) -> ParseAction {
        self.0.push(instruction);
        ParseAction::Continue
    }

    fn finalize(&mut self) -> ParseAction {
        ParseAction::Continue
    }
}
