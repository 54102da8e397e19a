//! The user's cache of tile pyramids and converted files: a folder for each source, under a limit on their size.

use std::fs::{self, File};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::{Context, Result};

use crate::progress::Progress;

/// Names the cache's folder, in place of the user's usual one.
pub(crate) const CACHE_VARIABLE: &str = "OREUM_CACHE";
/// In each entry. Whoever builds or removes the entry holds it.
const LOCK: &str = "lock";
/// In an entry of tiles, once they are whole.
pub(crate) const TILES: &str = "tiles";
/// In an entry of converted files: what their source was like when they were made.
pub(crate) const CONVERSION_STAMP: &str = "stamp";
/// In each entry: the path of the terrain. It was last written when that was last opened.
const SOURCE: &str = "source";
const LIMIT: &str = "limit";
/// In MiB: room for six maps of 16385².
const USUAL_LIMIT: u64 = 20 << 10;

/// The cache. Nothing is made on disk until something is kept in it.
#[derive(Clone, Debug)]
pub struct Cache {
    folder: PathBuf,
}

/// One terrain's tiles, or what has been converted from one file.
#[derive(Clone, Debug)]
pub struct CacheEntry {
    /// The file or folder that they were built from, and the flags that it was read under.
    pub source: String,
    /// Their size on disk.
    pub bytes: u64,
    /// When the terrain was last opened.
    pub used: SystemTime,
    /// False while they are built, and if that was cut short.
    pub is_whole: bool,
    folder: PathBuf,
}

impl Cache {
    /// In `$OREUM_CACHE`, or else in `oreum` in the system's place for caches.
    pub fn of_user() -> Result<Self> {
        let named = std::env::var_os(CACHE_VARIABLE).filter(|folder| !folder.is_empty()).map(PathBuf::from);
        let folder = named.or_else(|| Some(dirs::cache_dir()?.join("oreum")));
        Ok(Self {
            folder: folder
                .with_context(|| format!("there is no home folder to keep tiles in; set {CACHE_VARIABLE}"))?
                .join("tiles"),
        })
    }

    /// Where it is.
    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// The folder beside it that keeps compiled pipelines: a file for each GPU.
    pub fn pipelines(&self) -> PathBuf {
        self.folder.with_file_name("pipelines")
    }

    /// What it holds, most recently used first.
    pub fn entries(&self) -> Vec<CacheEntry> {
        let in_folder = |folder: &Path| folder.read_dir().into_iter().flatten().flatten();
        let entry = |folder: PathBuf| {
            let is_ours = folder
                .file_name()?
                .to_str()
                .is_some_and(|name| name.len() == 16 && u64::from_str_radix(name, 16).is_ok());
            let made = folder.join(LOCK).metadata().ok().filter(|_| is_ours)?;
            Some(CacheEntry {
                source: fs::read_to_string(folder.join(SOURCE)).unwrap_or_default(),
                bytes: in_folder(&folder).filter_map(|file| Some(file.metadata().ok()?.len())).sum(),
                used: folder.join(SOURCE).metadata().unwrap_or(made).modified().ok()?,
                is_whole: [TILES, CONVERSION_STAMP].iter().any(|name| folder.join(name).exists()),
                folder,
            })
        };
        let mut entries: Vec<_> = in_folder(&self.folder).filter_map(|found| entry(found.path())).collect();
        entries.sort_by_key(|entry| std::cmp::Reverse(entry.used));
        entries
    }

    /// The most that it keeps, in bytes.
    pub fn limit(&self) -> u64 {
        let set = fs::read_to_string(self.folder.join(LIMIT)).ok().and_then(|text| text.trim().parse().ok());
        set.unwrap_or(USUAL_LIMIT).saturating_mul(1 << 20)
    }

    /// Sets the most that it keeps, in MiB, and drops the least recently used entries to meet it.
    pub fn set_limit(&self, mebibytes: u32) -> Result<()> {
        let write = || {
            fs::create_dir_all(&self.folder).and_then(|()| fs::write(self.folder.join(LIMIT), format!("{mebibytes}\n")))
        };
        write().with_context(|| format!("cannot write in {}", self.folder.display()))?;
        self.trim(self.limit(), None)
    }

    /// Drops the compiled pipelines, and every entry but those that are being built. A program that has one open keeps working.
    pub fn clear(&self) -> Result<()> {
        // `$OREUM_CACHE` may name a folder that has other things in it, so only files with our own names go.
        for file in self.pipelines().read_dir().into_iter().flatten().flatten().map(|found| found.path()) {
            if file.extension().is_some_and(|extension| extension == "vkcache") {
                fs::remove_file(&file).with_context(|| format!("cannot remove {}", file.display()))?;
            }
        }
        self.entries().iter().try_for_each(|entry| entry.remove())
    }

    /// The folder for the terrain that `key` stands for.
    pub(crate) fn entry_for(&self, key: &str) -> PathBuf {
        let mut hasher = DefaultHasher::new();
        key.hash(&mut hasher);
        self.folder.join(format!("{:016x}", hasher.finish()))
    }

    /// Makes an entry if need be, and waits until no other program holds it. The system lets go of it when the file is
    /// closed, however the program ends.
    pub(crate) fn lock(entry: &Path) -> std::io::Result<File> {
        let _progress = Progress::start("waiting for another program that reads the same file".into(), None);
        loop {
            fs::create_dir_all(entry)?;
            // At any moment until it is held, another program may clear the folder away.
            let lock = match File::create(entry.join(LOCK)) {
                Err(error) if error.kind() == ErrorKind::NotFound && !entry.exists() => continue,
                lock => lock?,
            };
            lock.lock()?;
            if entry.join(LOCK).exists() {
                return Ok(lock);
            }
        }
    }

    /// Notes that an entry is in use. A cache that cannot be written to can still be read.
    pub(crate) fn touch(entry: &Path, source: &str) {
        let _ = fs::write(entry.join(SOURCE), source);
    }

    /// Drops others to meet the limit, after an entry has grown.
    pub(crate) fn make_way_for(entry: &Path) -> Result<()> {
        let cache = Self { folder: entry.with_file_name("") };
        let own: u64 = cache.entries().iter().filter(|other| other.folder == entry).map(|own| own.bytes).sum();
        cache.trim(cache.limit().saturating_sub(own), Some(entry))
    }

    /// Drops what was left half built, then the least recently used, until the others than `spared` have at most `bytes`.
    pub(crate) fn trim(&self, bytes: u64, spared: Option<&Path>) -> Result<()> {
        let mut kept = 0;
        for entry in self.entries().into_iter().filter(|entry| Some(&*entry.folder) != spared) {
            kept += if entry.is_whole { entry.bytes } else { 0 };
            if !entry.is_whole || kept > bytes {
                entry.remove()?;
            }
        }
        Ok(())
    }
}

impl CacheEntry {
    fn remove(&self) -> Result<()> {
        let Some(_lock) = File::open(self.folder.join(LOCK)).ok().filter(|lock| lock.try_lock().is_ok()) else {
            return Ok(());
        };
        match fs::remove_dir_all(&self.folder) {
            // Another program has removed it too, or has begun to build it again.
            Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::DirectoryNotEmpty) => Ok(()),
            result => result.with_context(|| format!("cannot remove {}", self.folder.display())),
        }
    }
}
