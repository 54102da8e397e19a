//! The files that a GDAL virtual raster is made from.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use roxmltree::Document;

use crate::formats::extension;
use crate::formats::source::{damaged, read_text};

/// Each source, also of the VRTs among them, and nothing for a file that is no VRT. It fails unless all are local files.
pub(super) fn sources(path: &Path) -> Result<Vec<PathBuf>> {
    let (mut found, mut seen, mut unread) = (Vec::new(), BTreeSet::new(), vec![path.to_owned()]);
    while let Some(vrt) = unread.pop() {
        if extension(&vrt) != "vrt" {
            continue;
        }
        let (text, folder) = (read_text(&vrt)?, vrt.canonicalize()?.with_file_name(""));
        // GDAL takes these names in any case.
        let is = |name: &str, wanted: &[&str]| wanted.iter().any(|wanted| name.eq_ignore_ascii_case(wanted));
        for element in Document::parse(&text).map_err(damaged)?.descendants() {
            if !is(element.tag_name().name(), &["SourceFilename", "SourceDataset"]) {
                continue;
            }
            let name = element.text().unwrap_or_default().trim();
            let is_relative = element.attributes().any(|it| is(it.name(), &["relativeToVRT"]) && it.value() != "0");
            let source = if is_relative { folder.join(name) } else { name.into() };
            ensure!(
                source.is_file(),
                "its source {name:?} is not a file on this computer, and Oreum reads no other kind; fetch or unpack it, \
                 and build the VRT again"
            );
            if seen.insert(source.canonicalize()?) {
                found.push(source.clone());
                unread.push(source);
            }
        }
    }
    Ok(found)
}
