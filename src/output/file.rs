//! One output: checked before the work, written beside its place, and put there in one step.

use std::fs::{self, File};
use std::io::{self, BufWriter, ErrorKind, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, ensure};
use image::DynamicImage;
use image::codecs::png::PngEncoder;

use super::paths::{first_free, resolve, with_suffix};
use super::temporary::Temporary;
use super::{note, sidecars};

/// A stream even when it leads to a file, which the shell is writing to as well.
const STDOUT: &str = "/dev/stdout";

/// A place that has been checked for writing, so that a mistake in its name is found before the work is done.
pub struct Output {
    path: PathBuf,
    /// Where `path` leads, through any links.
    target: PathBuf,
    may_replace: bool,
    is_raster: bool,
}

/// An output that is written, and not yet in its place. Dropping it leaves no trace.
#[must_use = "the file is in its place only after `commit`"]
pub struct Written<'a> {
    output: &'a Output,
    /// `None` for a pipe or a device, which cannot be replaced and was written directly.
    temporary: Option<Temporary>,
}

impl Output {
    pub fn new(path: &Path) -> Result<Self> {
        let check = || {
            let names_folder = path.is_dir() || path.to_string_lossy().ends_with(std::path::is_separator);
            ensure!(!names_folder, "it is a folder; name a file");
            let target = if is_stdout(path) { resolve(STDOUT.as_ref()).or(Ok(STDOUT.into())) } else { resolve(path) };
            let output = Self { path: path.to_owned(), target: target?, may_replace: true, is_raster: false };
            if !output.is_stream() {
                let is_read_only = fs::metadata(path).is_ok_and(|old| old.permissions().readonly());
                ensure!(!is_read_only, "it is read-only; choose another name");
                output.temporary()?;
            }
            Ok(output)
        };
        check().with_context(|| cannot_write(path))
    }

    /// For commands that replace a file only with `--force`. That holds for a file that appears meanwhile too.
    pub fn unless_it_exists(self, force: bool) -> Result<Self> {
        ensure!(
            force || self.path.symlink_metadata().is_err(),
            "{} exists; give --force to replace it",
            self.path.display()
        );
        Ok(Self { may_replace: force, ..self })
    }

    /// For heights and weights: GDAL's sidecars of an older file of this name are renamed, or they would apply to it.
    pub fn without_old_sidecars(self) -> Self {
        Self { is_raster: true, ..self }
    }

    /// As the user gave it.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The absolute path of the file that is written, through any links.
    pub fn target(&self) -> &Path {
        &self.target
    }

    pub fn is_stdout(&self) -> bool {
        is_stdout(&self.path)
    }

    /// Writes beside the final place. Several outputs can be written first and committed together.
    pub fn write(&self, contents: impl FnOnce(&mut dyn Write) -> Result<()>) -> Result<Written<'_>> {
        let write = || {
            let temporary = if self.is_stream() { None } else { Some(self.temporary()?) };
            let file: Box<dyn Write> = match &temporary {
                Some(temporary) => Box::new(temporary.file.try_clone()?),
                None if self.is_stdout() => Box::new(io::stdout()),
                None => Box::new(File::options().write(true).open(&self.path)?),
            };
            let mut writer = BufWriter::new(file);
            contents(&mut writer)?;
            writer.flush()?;
            temporary.iter().try_for_each(|temporary| temporary.file.sync_all())?;
            anyhow::Ok(Written { output: self, temporary })
        };
        write().with_context(|| cannot_write(&self.path))
    }

    pub fn write_bytes(&self, bytes: &[u8]) -> Result<Written<'_>> {
        self.write(|to| Ok(to.write_all(bytes)?))
    }

    pub fn write_png(&self, picture: &DynamicImage) -> Result<Written<'_>> {
        self.write(|to| Ok(picture.write_with_encoder(PngEncoder::new(to))?))
    }

    /// Writes and commits a result that cannot be made again. If its own place cannot be written, it goes to the
    /// temporary folder, with this extension, and the error says so.
    pub fn deliver(&self, bytes: &[u8], extension: &str) -> Result<()> {
        let error = match self.write_bytes(bytes) {
            Ok(written) => return written.commit(),
            Err(error) => error,
        };
        let rescue = || {
            let path = first_free(&std::env::temp_dir().join("oreum-kept").with_extension(extension));
            Self::new(&path)?.unless_it_exists(false)?.write_bytes(bytes)?.commit_or_discard().map(|()| path)
        };
        Err(with_kept_path(error, rescue().ok()))
    }

    fn is_stream(&self) -> bool {
        self.is_stdout() || fs::metadata(&self.path).is_ok_and(|metadata| !metadata.is_file())
    }

    fn temporary(&self) -> Result<Temporary> {
        let temporary = Temporary::new(self.target.parent().context("it has no folder")?)
            .map_err(|error| anyhow!("no file can be made in its folder ({}); choose another", error.kind()))?;
        if let Ok(old) = fs::metadata(&self.target) {
            temporary.file.set_permissions(old.permissions())?;
        }
        Ok(temporary)
    }
}

impl Written<'_> {
    /// Puts the file in its place. If that cannot be done, as when Windows has the old one open, it is kept beside it
    /// as `NAME-kept`, and the error says so.
    pub fn commit(mut self) -> Result<()> {
        self.replace().map_err(|error| {
            let kept = first_free(&with_suffix(&self.output.target, "-kept"));
            let is_kept = self.temporary.as_mut().is_some_and(|file| file.persist(&kept, false).is_ok());
            with_kept_path(error, is_kept.then_some(kept))
        })
    }

    /// Puts the file in its place or, if that fails, leaves nothing. For what the caller can write again.
    pub fn commit_or_discard(mut self) -> Result<()> {
        self.replace()
    }

    fn replace(&mut self) -> Result<()> {
        let Some(temporary) = &mut self.temporary else { return Ok(()) };
        let (output, mut renamed) = (self.output, Vec::new());
        let mut rasters = [&output.path, &output.target].into_iter().filter(|_| output.is_raster);
        let outcome = rasters.try_for_each(|raster| sidecars::set_aside(raster, &mut renamed)).and_then(|()| {
            temporary.persist(&output.target, output.may_replace).map_err(|error| match error.kind() {
                ErrorKind::AlreadyExists => anyhow!("another program has made it meanwhile"),
                _ => error.into(),
            })
        });
        for (sidecar, aside) in renamed {
            if outcome.is_ok() || fs::rename(&aside, &sidecar).is_err() {
                note(format!("{} described an older file, and is now {}", sidecar.display(), aside.display()));
            }
        }
        outcome.with_context(|| cannot_write(&output.path))
    }
}

/// Puts the outputs in their places, but only if all were written.
pub fn commit_all<'a>(written: impl IntoIterator<Item = Result<Written<'a>>>) -> Result<()> {
    all_of(written.into_iter().collect::<Result<Vec<_>>>()?.into_iter().map(Written::commit))
}

/// Goes on after a failure, so that one output does not take the others with it, and then reports every failure.
pub fn all_of(outcomes: impl IntoIterator<Item = Result<()>>) -> Result<()> {
    let errors = outcomes.into_iter().filter_map(Result::err);
    errors.reduce(|first, next| anyhow!("{first:#}; and {next:#}")).map_or(Ok(()), Err)
}

fn with_kept_path(error: anyhow::Error, kept: Option<PathBuf>) -> anyhow::Error {
    match kept {
        Some(path) => anyhow!("{error:#}; the result is kept in {}", path.display()),
        None => error,
    }
}

fn is_stdout(path: &Path) -> bool {
    ["-", STDOUT, "/dev/fd/1", "/proc/self/fd/1"].iter().any(|name| path == Path::new(name))
}

fn cannot_write(path: &Path) -> String {
    format!("cannot write {}", path.display())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_result_that_cannot_take_its_place_is_kept_beside_it_and_the_others_are_committed() {
        let folder = tempfile::tempdir().unwrap();
        let path = |name: &str| folder.path().join(name);
        let outputs = [
            Output::new(&path("open.tif")).unwrap().without_old_sidecars(),
            Output::new(&path("raced.json")).unwrap().unless_it_exists(false).unwrap(),
            Output::new(&path("fine.csv")).unwrap(),
        ];
        let written: Vec<_> = outputs.iter().map(|output| output.write_bytes(b"result")).collect();
        // No system renames a file over a folder, as Windows does not over a file that is open.
        fs::create_dir(path("open.tif")).unwrap();
        for name in ["open.tif.aux.xml", "raced.json", "raced-kept.json"] {
            fs::write(path(name), "theirs").unwrap();
        }
        let message = format!("{:#}", commit_all(written).unwrap_err());
        assert!(message.contains("open-kept.tif") && message.contains("raced-kept-2.json"), "{message}");
        for name in ["open-kept.tif", "raced-kept-2.json", "fine.csv"] {
            assert_eq!(fs::read(path(name)).unwrap(), b"result");
        }
        for name in ["open.tif.aux.xml", "raced.json", "raced-kept.json"] {
            assert_eq!(fs::read(path(name)).unwrap(), b"theirs");
        }
        assert_eq!(folder.path().read_dir().unwrap().count(), 7);
    }
}
