//! Files that are cut off, changed at random, or lie about their size.

use fastrand::Rng;
use image::{DynamicImage, GrayImage};
use oreum::formats::{Encoding, ReadOptions, read_picture};
use oreum::glam::UVec2;

use super::{geotiff, hill, pictures, srtm};
use crate::common::program::Folder;
use crate::common::terrains::read_heightmap;

/// A small sound file of every kind.
fn samples(folder: &Folder) -> Vec<String> {
    let (size, heights) = (UVec2::new(37, 21), hill(UVec2::new(37, 21), 250.0));
    let grey =
        DynamicImage::from(GrayImage::from_raw(37, 21, heights.iter().map(|&height| height as u8).collect()).unwrap());
    for name in ["a.png", "a.bmp", "a.tga", "a.jpg", "a.webp", "a.pgm"] {
        grey.save(folder.path(name)).unwrap();
    }
    grey.to_rgba16().save(folder.path("deep.png")).unwrap();
    pictures::exr(folder, "a.exr", size, &[("Y", heights.clone())]);
    for (name, options) in [
        ("plain.tif", "-ot Int16 -a_nodata 250 -a_scale 2"),
        ("tiled.tif", "-co COMPRESS=DEFLATE -co PREDICTOR=3 -co TILED=YES -co BLOCKXSIZE=16 -co BLOCKYSIZE=16"),
        ("bands.tif", "-ot Byte -b 1 -b 1 -b 1 -b 1 -co COMPRESS=LZW -co BIGTIFF=YES -co INTERLEAVE=BAND"),
        ("zstd.tif", "-ot UInt16 -b 1 -b 1 -b 1 -co PHOTOMETRIC=RGB -co COMPRESS=ZSTD"),
    ] {
        geotiff::translate(folder, &heights, &format!("-a_srs EPSG:4326 -a_ullr 10 60 11 59 {options}"));
        std::fs::rename(folder.path("a.tif"), folder.path(name)).unwrap();
    }
    folder.write("N10E010.hgt", srtm::tile(11));
    folder.write("a.hgt.zip", srtm::zipped(&[("N10E010.hgt", &srtm::tile(11))]));
    folder.write("a.raw", srtm::tile(12));
    folder.write(
        "a.r32",
        srtm::tile(8).repeat(2).iter().map(|byte| byte | 0x40).map(|byte| byte & 0x47).collect::<Vec<_>>(),
    );
    folder.names()
}

/// `OREUM_TEST_MUTATIONS` sets how many changed copies of each file are tried.
#[test]
fn no_change_to_a_file_panics_or_hangs() {
    let folder = Folder::new();
    let count = std::env::var("OREUM_TEST_MUTATIONS").map_or(300, |count| count.parse().unwrap());
    let options = ReadOptions { encoding: Some(Encoding::Red), ..Default::default() };
    for name in samples(&folder) {
        let (sound, mut refused) = (folder.read(&name), 0);
        read_heightmap(&folder.path(&name), &options, &mut Vec::new()).unwrap();
        for seed in 0..count {
            let (mut random, mut bytes) = (Rng::with_seed(seed), sound.clone());
            for _ in 0..random.u32(1..4) {
                // Headers are where a change does the most harm.
                let reach = if random.bool() { bytes.len() } else { bytes.len().min(300) };
                let any = random.u8(..);
                bytes[random.usize(..reach)] = random.choice([0, 1, 2, 127, 128, 255, any, any]).unwrap();
            }
            if random.u32(..10) == 0 {
                bytes.truncate(random.usize(..bytes.len()));
            }
            let path = folder.write(&name, bytes);
            let read = || (read_heightmap(&path, &options, &mut Vec::new()).is_err(), read_picture(&path).is_err());
            refused += u64::from(std::panic::catch_unwind(read).unwrap_or_else(|_| panic!("{name}, seed {seed}")).0);
        }
        assert!(refused > 0, "{name}");
    }
}

#[test]
fn a_file_that_is_cut_off_is_refused_unless_nothing_was_lost() {
    let folder = Folder::new();
    // With no header, a shorter RAW file can be a smaller terrain; and a number in text can lose its last digits.
    for name in samples(&folder)
        .into_iter()
        .filter(|name| !name.contains(".r") && !name.ends_with("hgt") && !name.ends_with("asc"))
    {
        let sound = folder.read(&name);
        let read = |bytes: &[u8]| read_heightmap(&folder.write(&name, bytes), &Default::default(), &mut Vec::new());
        let whole = read(&sound).unwrap();
        for length in (0..sound.len()).rev().step_by(3) {
            if let Ok(cut) = read(&sound[..length]) {
                assert!(
                    cut.heights() == whole.heights() && cut.cell() == whole.cell(),
                    "{name} at {length} of {} bytes",
                    sound.len()
                );
            }
        }
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_header_that_promises_too_much_is_refused_under_a_cap_on_memory() {
    use std::process::Command;

    use crate::common::program::Run;

    let folder = Folder::new();
    for (side, phrase) in [(30_000_u32, "cut off"), (70_000, "limit")] {
        let mut png = Vec::new();
        png::Encoder::new(&mut png, side, side)
            .write_header()
            .unwrap()
            .write_chunk(png::chunk::IDAT, &[0x78, 1])
            .unwrap();
        folder.write("a.png", png);
        let bmp = [100, 0, 54, 40, side, side, 24 << 16 | 1, 0, 0, 0, 0, 0, 0].map(u32::to_le_bytes);
        folder.write("a.bmp", [b"BM", bmp.as_flattened(), &[0; 50]].concat());
        let [low, high, ..] = side.min(u16::MAX.into()).to_le_bytes();
        folder.write("a.tga", [0, 0, 11, 0, 0, 0, 0, 0, 0, 0, 0, 0, low, high, low, high, 8, 0, 255, 1]);
        folder.write("a.pgm", format!("P5 {side} {side} 255 abc"));
        folder.write("a.asc", format!("ncols {side}\nnrows {side}\ncellsize 1\n1 2 3"));
        let tags = [(256, side), (257, side), (258, 16), (259, 8), (262, 1), (273, 8), (279, 20)];
        let entries = tags.map(|(tag, value)| [4 << 16 | tag, 1, value].map(u32::to_le_bytes));
        folder.write("a.tif", [b"II*\0\x08\0\0\0\x07\0", entries.as_flattened().as_flattened(), &[0; 4]].concat());

        for name in folder.names() {
            let capped = format!("ulimit -v 1048576; exec '{}' info {name}", env!("CARGO_BIN_EXE_oreum"));
            Run::of(Command::new("sh").args(["-c", &capped]).current_dir(folder.path(""))).fails(1, &[&name, phrase]);
        }
    }
}
