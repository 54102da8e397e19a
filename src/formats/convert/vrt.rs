//! The files that a GDAL virtual raster is made from, and the ground that they cover.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use glam::DVec2;
use roxmltree::{Document, Node};

use crate::formats::extension;
use crate::formats::source::{damaged, read_text};
use crate::terrain::Region;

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

/// The samples that each source covers, if a VRT has no nodata value. GDAL then gives zeros for the gaps between them.
pub(super) fn coverage(path: &Path) -> Option<Vec<Region>> {
    let text = (extension(path) == "vrt").then(|| read_text(path).ok())??;
    let document = Document::parse(&text).ok()?;
    let is_source = |node: &Node| {
        node.children().any(|child| child.has_tag_name("SourceFilename")) && node.tag_name().name().ends_with("Source")
    };
    let region = |source: Node| {
        let rectangle = source.children().find(|child| child.has_tag_name("DstRect"))?;
        let pair =
            |x, y| Some(DVec2::new(rectangle.attribute(x)?.parse().ok()?, rectangle.attribute(y)?.parse().ok()?));
        let (corner, size) = (pair("xOff", "yOff")?, pair("xSize", "ySize")?);
        let first = corner.round().as_uvec2();
        Some(Region { first, last: ((corner + size).round() - 1.0).as_uvec2().max(first) })
    };
    let regions = document.descendants().filter(is_source).map(region).collect::<Option<Vec<_>>>()?;
    let has_nodata = document.descendants().any(|node| node.has_tag_name("NoDataValue"));
    (!regions.is_empty() && !has_nodata).then_some(regions)
}
