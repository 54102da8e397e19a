//! The outputs of one command, none of which may replace another or change what the command reads.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};

use super::Output;
use super::paths::in_real_folder;

const NULL_DEVICE: &str = "/dev/null";

/// Checks each output against the inputs, and against the outputs before it.
pub struct Outputs<F> {
    is_input: F,
    targets: Vec<PathBuf>,
    has_stdout: bool,
}

impl<F: Fn(&Path) -> bool> Outputs<F> {
    /// `is_input` says whether the command reads a file at an absolute path, or would read one if it were there.
    pub fn new(is_input: F) -> Self {
        Self { is_input, targets: Vec::new(), has_stdout: false }
    }

    pub fn open(&mut self, path: &Path) -> Result<Output> {
        let (output, name) = (Output::new(path)?, path.display());
        let (target, is_stdout) = (output.target().to_owned(), output.is_stdout());
        ensure!(
            !(is_stdout && self.has_stdout),
            "only one output can go to standard output; name a file for the other"
        );
        ensure!(
            target == Path::new(NULL_DEVICE) || !self.targets.contains(&target),
            "{name} is also another output; choose another name"
        );
        // A link may stand among the inputs, or lead to one.
        let named = if is_stdout { target.clone() } else { in_real_folder(path)? };
        let is_input = (self.is_input)(&target) || (named != target && (self.is_input)(&named));
        ensure!(
            !is_input,
            "{name} is also an input, or would be read as one (a sidecar, a tile or a material's map); \
             choose another name or folder"
        );
        self.has_stdout |= is_stdout;
        self.targets.push(target);
        Ok(output)
    }

    /// Opens an output for each path that is given.
    pub fn open_all<const N: usize>(&mut self, paths: [&Option<PathBuf>; N]) -> Result<[Option<Output>; N]> {
        let mut outputs = [const { None }; N];
        for (output, path) in outputs.iter_mut().zip(paths) {
            *output = path.as_deref().map(|path| self.open(path)).transpose()?;
        }
        Ok(outputs)
    }
}
