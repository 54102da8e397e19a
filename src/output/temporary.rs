//! A file that is still being written, and that leaves nothing behind if the program is stopped.
//!
//! On Linux it has no name until it is whole (`O_TMPFILE`), so even `kill -9` leaves no trace. Other systems, and file
//! systems such as NFS, need a name from the start. There a signal handler removes it.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};

use parking_lot::Mutex;
use tempfile::{Builder, TempPath};

const PREFIX: &str = ".oreum-";
const SUFFIX: &str = ".part";
/// What a shell reports for a program that Ctrl-C has ended.
const INTERRUPTED: i32 = 130;

/// The temporary files that have a name just now.
static NAMED: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());
static WANTS_HANDLER: AtomicBool = AtomicBool::new(false);

/// Dropping it deletes it, unless [`Self::persist`] has succeeded.
pub(super) struct Temporary {
    pub file: File,
    folder: PathBuf,
    name: Option<TempPath>,
}

impl Temporary {
    /// `folder` must be that of its final place, because only a rename within one file system is atomic.
    pub fn new(folder: &Path) -> io::Result<Self> {
        match unnamed::create(folder) {
            Ok(file) => Ok(Self { file, folder: folder.to_owned(), name: None }),
            Err(_) => Self::named(folder),
        }
    }

    fn named(folder: &Path) -> io::Result<Self> {
        #[cfg(feature = "cli")]
        if WANTS_HANDLER.swap(false, Ordering::Relaxed) {
            // This fails where a signal is ignored, as under `nohup`, and then it must stay ignored.
            let _ = ctrlc::try_set_handler(|| exit_at_once(INTERRUPTED));
        }
        // Made by `File`, so that it has the permissions of any other new file.
        let (file, name) = with_new_name(folder, |path| File::create_new(path))?;
        Ok(Self { file, folder: folder.to_owned(), name: Some(name) })
    }

    /// Puts it at `target` in one step. If that fails, it can be tried again with another target.
    pub fn persist(&mut self, target: &Path, may_replace: bool) -> io::Result<()> {
        let name = match self.name.take() {
            Some(name) => name,
            None if !may_replace => return unnamed::link(&self.file, target).map(|()| self.sync_folder()),
            None => with_new_name(&self.folder, |path| unnamed::link(&self.file, path))?.1,
        };
        let path = name.to_path_buf();
        let outcome = if may_replace { name.persist(target) } else { name.persist_noclobber(target) };
        // Some network file systems can neither link nor rename on a condition.
        let outcome = outcome.or_else(|failure| {
            if may_replace || target.symlink_metadata().is_ok() { Err(failure) } else { failure.path.persist(target) }
        });
        if let Err(failure) = outcome {
            self.name = Some(failure.path);
            return Err(failure.error);
        }
        NAMED.lock().retain(|named| *named != path);
        self.sync_folder();
        Ok(())
    }

    /// A new name must reach the disk before anything that relies on it. Not every system can open a folder.
    fn sync_folder(&self) {
        let _ = File::open(&self.folder).and_then(|folder| folder.sync_all());
    }
}

impl Drop for Temporary {
    fn drop(&mut self) {
        if let Some(name) = self.name.take() {
            let mut named = NAMED.lock();
            named.retain(|path| *path != *name);
            drop(name);
        }
    }
}

fn with_new_name<T>(folder: &Path, make: impl FnMut(&Path) -> io::Result<T>) -> io::Result<(T, TempPath)> {
    // Held meanwhile, so that no file appears after `exit_at_once` has gone through the list.
    let mut named = NAMED.lock();
    let (made, name) = Builder::new().prefix(PREFIX).suffix(SUFFIX).make_in(folder, make)?.into_parts();
    named.push(name.to_path_buf());
    Ok((made, name))
}

/// Whether a file name is one that Oreum gives to a file while it writes it.
pub fn is_temporary_name(name: &str) -> bool {
    name.starts_with(PREFIX) && name.ends_with(SUFFIX)
}

/// For commands with no signal handler of their own: from now on, Ctrl-C and `kill` leave no temporary file.
pub fn clean_up_on_interrupt() {
    WANTS_HANDLER.store(true, Ordering::Relaxed);
}

/// Ends the process from a signal handler, where no destructor runs, and removes its temporary files first.
pub fn exit_at_once(status: i32) -> ! {
    let named = NAMED.lock();
    for path in named.iter() {
        let _ = fs::remove_file(path);
    }
    std::process::exit(status)
}

#[cfg(target_os = "linux")]
mod unnamed {
    use std::fs::File;
    use std::io;
    use std::os::fd::AsRawFd;
    use std::path::Path;

    use rustix::fs::{AtFlags, CWD, Mode, OFlags};

    /// Without privileges, only its entry in here can give such a file a name.
    const OPEN_FILES: &str = "/proc/self/fd";

    pub fn create(folder: &Path) -> io::Result<File> {
        std::fs::metadata(OPEN_FILES)?;
        let flags = OFlags::TMPFILE | OFlags::WRONLY | OFlags::CLOEXEC;
        Ok(rustix::fs::open(folder, flags, Mode::from_raw_mode(0o666))?.into())
    }

    pub fn link(file: &File, path: &Path) -> io::Result<()> {
        let entry = format!("{OPEN_FILES}/{}", file.as_raw_fd());
        Ok(rustix::fs::linkat(CWD, entry, CWD, path, AtFlags::SYMLINK_FOLLOW)?)
    }
}

#[cfg(not(target_os = "linux"))]
mod unnamed {
    use std::fs::File;
    use std::io::{self, ErrorKind};
    use std::path::Path;

    pub fn create(_: &Path) -> io::Result<File> {
        Err(ErrorKind::Unsupported.into())
    }

    pub fn link(_: &File, _: &Path) -> io::Result<()> {
        Err(ErrorKind::Unsupported.into())
    }
}

#[cfg(all(test, unix))]
mod tests {
    use std::process::Command;

    use super::*;

    /// The test runs again as a child process, which makes the file and signals itself.
    #[test]
    fn a_signal_removes_a_temporary_file_that_has_a_name() {
        const FOLDER: &str = "OREUM_TEST_INTERRUPT_IN";
        if let Some(folder) = std::env::var_os(FOLDER) {
            // As `Temporary::named` does, but also where the test runner has left a signal ignored.
            ctrlc::set_handler(|| exit_at_once(INTERRUPTED)).unwrap();
            let _temporary = Temporary::named(folder.as_ref()).unwrap();
            assert_eq!(fs::read_dir(&folder).unwrap().count(), 1);
            Command::new("sh").args(["-c", "kill -INT $PPID"]).status().unwrap();
            return std::thread::sleep(std::time::Duration::from_secs(60));
        }
        let folder = tempfile::tempdir().unwrap();
        let mut child = Command::new(std::env::current_exe().unwrap());
        let run = child.arg("a_signal_removes_a_temporary_file").env(FOLDER, folder.path()).output().unwrap();
        assert_eq!((run.status.code(), folder.path().read_dir().unwrap().count()), (Some(INTERRUPTED), 0));
    }
}
