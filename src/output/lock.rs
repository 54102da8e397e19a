//! A lock between programs. The system releases it when its holder ends, however that happens.

use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use same_file::Handle;

/// Some network file systems never say that two handles are of one file.
const MAX_TRIES: u32 = 1000;

/// An exclusive lock on a file, which exists only while it is held or after its holder was killed.
pub struct Lock {
    path: PathBuf,
    _file: Handle,
}

impl Lock {
    /// Waits until no other program holds the lock. The file's folder is made if it is missing.
    pub fn wait(path: &Path) -> io::Result<Self> {
        Self::take(path, File::lock)
    }

    /// Fails with [`ErrorKind::WouldBlock`] if another program holds the lock.
    pub fn try_now(path: &Path) -> io::Result<Self> {
        Self::take(path, |file| Ok(file.try_lock()?))
    }

    fn take(path: &Path, lock: impl Fn(&File) -> io::Result<()>) -> io::Result<Self> {
        let folder = path.parent().ok_or(ErrorKind::InvalidInput)?;
        // Until the lock is held, the last holder may remove the file, and its folder too.
        for _ in 0..MAX_TRIES {
            fs::create_dir_all(folder)?;
            let file = match File::options().append(true).read(true).create(true).open(path) {
                Err(error) if error.kind() == ErrorKind::NotFound => continue,
                file => file?,
            };
            lock(&file)?;
            let file = Handle::from_file(file)?;
            if Handle::from_path(path).is_ok_and(|now| now == file) {
                return Ok(Self { path: path.to_owned(), _file: file });
            }
        }
        Err(ErrorKind::Unsupported.into())
    }
}

impl Drop for Lock {
    fn drop(&mut self) {
        let _ = fs::remove_file(&self.path);
    }
}
