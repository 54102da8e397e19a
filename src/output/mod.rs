//! What the program hands to its user: notes, and files that are written whole or not at all.

mod file;
mod lock;
mod paths;
mod set;
mod sidecars;
mod temporary;

use std::borrow::Cow;
use std::io::{self, Write};

pub use file::{Output, Written, all_of, commit_all};
pub use lock::Lock;
pub use paths::{first_free, in_real_folder, numbered, resolve};
pub use set::Outputs;
pub use sidecars::gdal_sidecars;
pub use temporary::{clean_up_on_interrupt, exit_at_once, is_temporary_name};

/// A word as a POSIX shell must be given it.
pub fn quoted(word: &str) -> Cow<'_, str> {
    // shlex would quote a comma too, which no shell needs.
    let is_plain =
        !word.is_empty() && word.chars().all(|letter| letter.is_ascii_alphanumeric() || ",=-./_".contains(letter));
    if is_plain { word.into() } else { shlex::try_quote(word).unwrap_or(word.into()) }
}

/// Tells the user something that is neither the result nor a failure.
pub fn note(text: impl std::fmt::Display) {
    let _ = writeln!(io::stderr(), "note: {text}");
}
