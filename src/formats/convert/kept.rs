//! What has been made from a file, kept in the cache for as long as that file stays as it is.

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use bytesize::ByteSize;

use crate::cache::{CACHE_VARIABLE, CONVERSION_STAMP, Cache};
use crate::formats::stamp;
use crate::output::in_real_folder;

/// Every file that is kept has a name that starts with this.
const PREFIX: &str = "converted";

/// A file in the cache. No other program removes or replaces it while this lives.
pub(super) struct KeptFile {
    pub path: PathBuf,
    _lock: File,
}

/// The file that is kept for `source` under a name that ends in `ending`. If there is none, `make` writes it to the
/// path that it is given, and may put sidecars beside that.
pub(super) fn kept(source: &Path, ending: &str, make: impl FnOnce(&Path) -> Result<()>) -> Result<KeptFile> {
    let (cache, source) = (Cache::of_user()?, in_real_folder(source)?);
    let folder = cache.entry_for(&format!("{PREFIX} {source:?}"));
    let cannot_write = || format!("cannot keep a copy in {}; {CACHE_VARIABLE} names another folder", folder.display());
    let lock = Cache::lock(&folder).with_context(cannot_write)?;
    Cache::touch(&folder, &format!("{} (converted)", source.display()));

    let (stamp_path, stamp_now) = (folder.join(CONVERSION_STAMP), || stamp([source.clone()]));
    let remove_all = |prefix: &str| {
        let files = folder.read_dir().into_iter().flatten().flatten();
        files
            .filter(|file| file.file_name().to_string_lossy().starts_with(prefix))
            .try_for_each(|it| fs::remove_file(it.path()))
    };
    let current = stamp_now();
    if !fs::read_to_string(&stamp_path).is_ok_and(|kept| kept == current) {
        remove_all(PREFIX).and_then(|()| fs::write(&stamp_path, &current)).with_context(cannot_write)?;
    }
    // Written last, so that a file that was cut short is made again.
    let name = format!("{PREFIX}{ending}");
    let (path, done) = (folder.join(&name), folder.join(format!("{name}.done")));
    if !(done.exists() && path.exists()) {
        let made = make(&path).and_then(|()| {
            ensure!(stamp_now() == current, "it changed while it was read; open it again");
            File::options()
                .write(true)
                .open(&path)
                .and_then(|file| file.sync_all())
                .and_then(|()| fs::write(done, ""))
                .with_context(cannot_write)
        });
        // Without its stamp, the entry counts as unfinished, and the cache drops it.
        made.inspect_err(|_| drop(remove_all(&name).and(fs::remove_file(&stamp_path))))?;
        Cache::make_way_for(&folder)?;
    }
    Ok(KeptFile { path, _lock: lock })
}

/// Fails if the disk that is to hold `path` has no room for so many bytes.
pub(super) fn check_room(path: &Path, bytes: u64) -> Result<()> {
    let free = fs4::available_space(path.with_file_name(""))?;
    ensure!(
        bytes <= free,
        "its converted copy takes {}, and the cache's disk has {} free; free some space, or set {CACHE_VARIABLE} to \
         another folder",
        ByteSize(bytes),
        ByteSize(free)
    );
    Ok(())
}
