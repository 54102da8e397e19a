//! What the program hands to its user: notes, and files that are written whole or not at all.

use std::borrow::Cow;
use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use image::RgbImage;
use image::codecs::png::PngEncoder;
use tempfile::NamedTempFile;

/// A stream even when it leads to a file, which the shell is writing to as well.
const STDOUT: &str = "/dev/stdout";

/// Starts the name of a file that is still being written.
pub const TEMPORARY_PREFIX: &str = ".oreum-";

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

/// A place that has been checked for writing, so that a mistake in its name is found before the work is done.
pub struct Output {
    path: PathBuf,
    /// Where `path` leads, through any links.
    target: PathBuf,
}

/// An output that is written, and not yet in its place. Dropping it leaves no trace.
#[must_use = "the file is in its place only after `commit`"]
pub struct Written<'a> {
    output: &'a Output,
    /// `None` for a pipe or a device, which cannot be replaced and was written directly.
    temporary: Option<NamedTempFile>,
}

impl Output {
    pub fn new(path: &Path) -> Result<Self> {
        let check = || {
            let names_folder = path.is_dir() || path.to_string_lossy().ends_with(std::path::is_separator);
            ensure!(!names_folder, "it is a folder; name a file");
            let output = Self { path: path.to_owned(), target: resolve(path)? };
            if !output.is_stream() {
                let is_read_only = fs::metadata(path).is_ok_and(|old| old.permissions().readonly());
                ensure!(!is_read_only, "it is read-only; choose another name");
                output.temporary()?;
            }
            Ok(output)
        };
        check().with_context(|| cannot_write(path))
    }

    /// Several, none of which may replace another or one of the `inputs`.
    pub fn all<const N: usize>(
        paths: [Option<&Path>; N],
        inputs: impl Iterator<Item = PathBuf>,
    ) -> Result<[Option<Self>; N]> {
        let (mut taken, mut outputs) = (inputs.collect::<Vec<_>>(), [const { None }; N]);
        for (slot, path) in outputs.iter_mut().zip(paths) {
            *slot = path.map(|path| Self::other_than(path, &taken)).transpose()?;
            taken.extend(path.map(Path::to_owned));
        }
        Ok(outputs)
    }

    /// One that is none of the `taken` files, by any name.
    pub fn other_than(path: &Path, taken: &[PathBuf]) -> Result<Self> {
        let output = Self::new(path)?;
        let is_taken =
            !output.is_stream() && taken.iter().any(|other| resolve(other).is_ok_and(|other| other == output.target));
        ensure!(!is_taken, "{} is also an input or another output; choose another name", path.display());
        Ok(output)
    }

    /// For commands that replace a file only with `--force`.
    pub fn unless_it_exists(self, force: bool) -> Result<Self> {
        ensure!(
            force || self.path.symlink_metadata().is_err(),
            "{} exists; give --force to replace it",
            self.path.display()
        );
        Ok(self)
    }

    pub fn is_stdout(&self) -> bool {
        self.path == Path::new(STDOUT) || self.path == Path::new("-")
    }

    /// Writes beside the final place. Several outputs can be written first and committed together.
    pub fn write(&self, contents: impl FnOnce(&mut dyn Write) -> Result<()>) -> Result<Written<'_>> {
        let write = || {
            let temporary = if self.is_stream() { None } else { Some(self.temporary()?) };
            let file: Box<dyn Write> = match &temporary {
                Some(temporary) => Box::new(temporary.as_file().try_clone()?),
                None if self.is_stdout() => Box::new(io::stdout()),
                None => Box::new(File::options().write(true).open(&self.path)?),
            };
            let mut writer = BufWriter::new(file);
            contents(&mut writer)?;
            writer.flush()?;
            anyhow::Ok(Written { output: self, temporary })
        };
        write().with_context(|| cannot_write(&self.path))
    }

    pub fn write_png(&self, picture: &RgbImage) -> Result<Written<'_>> {
        self.write(|to| Ok(picture.write_with_encoder(PngEncoder::new(to))?))
    }

    fn is_stream(&self) -> bool {
        self.is_stdout() || fs::metadata(&self.path).is_ok_and(|metadata| !metadata.is_file())
    }

    /// In the target's folder, because only a rename within one file system is atomic.
    fn temporary(&self) -> Result<NamedTempFile> {
        let folder = self.target.parent().context("it has no folder")?;
        // Made by `File`, so that it has the permissions of any other new file.
        let temporary = (tempfile::Builder::new()
            .prefix(TEMPORARY_PREFIX)
            .make_in(folder, |path| File::create_new(path)))
        .map_err(|error| anyhow::anyhow!("no file can be made in its folder ({}); choose another", error.kind()))?;
        if let Ok(old) = fs::metadata(&self.target) {
            temporary.as_file().set_permissions(old.permissions())?;
        }
        Ok(temporary)
    }
}

impl Written<'_> {
    pub fn commit(self) -> Result<()> {
        let Some(temporary) = self.temporary else { return Ok(()) };
        let replace = || {
            temporary.as_file().sync_all()?;
            temporary.persist(&self.output.target).map(drop).map_err(io::Error::from)
        };
        replace().with_context(|| cannot_write(&self.output.path))
    }
}

/// Puts the outputs in their places only if all were written.
pub fn commit_all<const N: usize>(written: [Option<Result<Written>>; N]) -> Result<()> {
    written.into_iter().flatten().collect::<Result<Vec<_>>>()?.into_iter().try_for_each(Written::commit)
}

fn cannot_write(path: &Path) -> String {
    format!("cannot write {}", path.display())
}

/// The absolute path of a file that need not exist yet.
fn resolve(path: &Path) -> Result<PathBuf> {
    if let Ok(existing) = path.canonicalize() {
        return Ok(existing);
    }
    let path = std::path::absolute(path)?;
    let (Some(folder), Some(name)) = (path.parent(), path.file_name()) else { bail!("it names no file") };
    ensure!(folder.is_dir(), "there is no folder {}; create it first", folder.display());
    Ok(folder.canonicalize().unwrap_or(folder.to_owned()).join(name))
}
