use std::io::{Cursor, Write};

use super::Info;
use crate::common::program::Folder;

pub fn tile(side: usize) -> Vec<u8> {
    (0..side * side)
        .flat_map(|index| if index == 1 { i16::MIN } else { (index % 3000) as i16 - 100 }.to_be_bytes())
        .collect()
}

pub fn zipped(entries: &[(&str, &[u8])]) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in entries {
        zip.start_file(*name, zip::write::SimpleFileOptions::default()).unwrap();
        zip.write_all(bytes).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

#[test]
fn a_tile_is_placed_by_its_name_zipped_or_not() {
    let (folder, tile) = (Folder::new(), tile(1201));
    folder.write("s46W071.HGT", &tile);
    folder.write("download.hgt.zip", zipped(&[("__MACOSX/._N45E001.hgt", b"x"), ("tiles/N45E001.hgt", &tile)]));
    for name in ["s46W071.HGT", "download.hgt.zip"] {
        let info = Info::of(&folder, name);
        assert_eq!(["width", "min", "max", "voids"].map(|key| info.number(key)), [1201.0, -100.0, 2899.0, 1.0]);
        // A degree at latitude 45.5.
        info.assert_cell([78_158.0 / 1200.0, 111_141.5 / 1200.0]);
    }
}

#[test]
fn a_zip_must_hold_one_tile_and_no_more_bytes_than_that() {
    let folder = Folder::new();
    folder.write("two.zip", zipped(&[("N00E000.hgt", &tile(3)), ("N00E001.hgt", &tile(3))]));
    folder.run("info two.zip").fails(1, &["2 .hgt tiles"]);
    folder.write("big.hgt.zip", zipped(&[("N00E000.hgt", &vec![0; 2 * 3602 * 3602])]));
    folder.run("info big.hgt.zip").fails(1, &["more than the largest SRTM tile"]);
    folder.write("N00E000.hgt", &tile(1201)[..1_000_000]);
    folder.run("info N00E000.hgt").fails(1, &["cut off"]);
}
