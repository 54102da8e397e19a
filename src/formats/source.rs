//! An open file, and the words for what can be wrong with one.

use std::fmt::Display;
use std::fs::File;
use std::io::{BufReader, Read, Seek};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, ensure};
use encoding_rs_io::DecodeReaderBytesBuilder;

use super::request::Request;
use super::room::Room;
use crate::progress::{Counted, Progress};
use crate::terrain::Region;

/// A scene or a sidecar is never near this size.
const MAX_TEXT_BYTES: u64 = 16 << 20;

pub(super) type Reader = BufReader<Counted>;

pub(super) struct Source<'a> {
    pub path: &'a Path,
    pub bytes: u64,
    pub reader: Reader,
    pub request: Request<'a>,
    /// For a file that is converted from a VRT with gaps: the only samples that have data.
    pub covered: Option<Vec<Region>>,
    progress: Progress,
}

impl<'a> Source<'a> {
    pub fn open(path: &'a Path) -> Result<Self> {
        ensure!(path.try_exists()?, "there is no such file; check the path");
        let metadata = path.metadata()?;
        ensure!(metadata.is_file(), "it is not a file");
        let bytes = metadata.len();
        ensure!(bytes > 0, "the file is empty; save or download it again");
        let progress = Progress::start(format!("reading {}", super::file_name(path)), Some(bytes));
        let reader = reader(path, &progress)?;
        Ok(Self { path, bytes, reader, request: Request::all(Room::Memory), covered: None, progress })
    }

    pub fn with(self, request: Request<'a>) -> Self {
        Self { request, ..self }
    }

    /// Another reader of the same file, for another core.
    pub fn reopen(&self) -> Result<Reader> {
        reader(self.path, &self.progress)
    }

    pub fn rewind(&mut self) -> Result<()> {
        Ok(self.reader.rewind()?)
    }

    /// The file as UTF-8, whatever byte-order mark it starts with.
    pub fn text(&mut self) -> impl Read + use<'_> {
        as_utf8(&mut self.reader)
    }

    /// Refuses a header that promises more than any file of this length could hold, before anything is allocated.
    pub fn check_holds(&self, width: u32, height: u32, most_samples_per_byte: u64) -> Result<()> {
        let promised = u64::from(width) * u64::from(height);
        let too_short = || {
            damaged(format!("{} bytes cannot hold the {width}x{height} samples that its header promises", self.bytes))
        };
        (promised <= self.bytes.saturating_mul(most_samples_per_byte)).then_some(()).ok_or_else(too_short)
    }
}

/// An extension that follows the raster's own, as in `a.tif.aux.xml`.
pub(super) fn added(path: &Path, extension: &str) -> String {
    format!("{}.{extension}", path.extension().unwrap_or_default().display())
}

/// A sidecar's path, in either case.
pub(super) fn beside(path: &Path, extension: &str) -> [PathBuf; 2] {
    [extension, &extension.to_uppercase()].map(|extension| path.with_extension(extension))
}

/// The sidecar with this extension, if there is one and it is not empty.
pub(super) fn find_beside(path: &Path, extension: &str) -> Option<PathBuf> {
    beside(path, extension).into_iter().find(|path| path.metadata().is_ok_and(|it| it.is_file() && it.len() > 0))
}

fn reader(path: &Path, progress: &Progress) -> Result<Reader> {
    Ok(BufReader::with_capacity(64 << 10, progress.counting(File::open(path)?)))
}

/// Reads a small text file.
pub fn read_text(path: &Path) -> Result<String> {
    read_text_up_to(path, MAX_TEXT_BYTES)
}

/// Reads a text file of at most so many bytes.
pub fn read_text_up_to(path: &Path, most: u64) -> Result<String> {
    let read = || {
        let mut source = Source::open(path)?;
        ensure!(source.bytes <= most, "it is over {} MiB, the limit for such a file", most >> 20);
        std::io::read_to_string(source.text()).context("it is not text in UTF-8; save it as that")
    };
    read().with_context(|| cannot_read(path))
}

/// A file's text if it could be a scene, whatever its name: it is small enough, and starts as text does. A byte that
/// is not UTF-8 does not rule it out.
pub(crate) fn read_if_text(path: &Path) -> std::io::Result<Option<String>> {
    const HEAD_BYTES: u64 = 512;
    let metadata = path.metadata()?;
    if !metadata.is_file() || metadata.len() > MAX_TEXT_BYTES {
        return Ok(None);
    }
    let (mut text, mut bytes) = (as_utf8(File::open(path)?), Vec::new());
    text.by_ref().take(HEAD_BYTES).read_to_end(&mut bytes)?;
    if bytes.iter().any(|byte| byte.is_ascii_control() && !byte.is_ascii_whitespace()) {
        return Ok(None);
    }
    text.read_to_end(&mut bytes)?;
    Ok(Some(String::from_utf8_lossy(&bytes).into_owned()))
}

fn as_utf8(reader: impl Read) -> impl Read {
    DecodeReaderBytesBuilder::new().strip_bom(true).utf8_passthru(true).build(reader)
}

pub(crate) fn cannot_read(path: &Path) -> String {
    format!("cannot read {}", path.display())
}

/// For a decoder's error, which seldom says more than "unexpected end of file".
pub(super) fn damaged(error: impl Display) -> anyhow::Error {
    anyhow!("the file is cut off or damaged ({}); save or download it again", error.to_string().trim())
}
