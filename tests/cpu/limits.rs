//! Inputs that ask for more than there is are refused from their headers, also where the address space is small.

use std::process::Command;

use image::GrayImage;

use crate::common::program::{Folder, Run};

/// A PNG that is long enough for its header to be believed, and whose pixels could not be decoded.
fn write_png_header(folder: &Folder, name: &str, side: u32) {
    let mut bytes = Vec::new();
    let mut writer = png::Encoder::new(&mut bytes, side, side).write_header().unwrap();
    writer.write_chunk(png::chunk::IDAT, &vec![0; 1 << 20]).unwrap();
    drop(writer);
    folder.write(name, bytes);
}

#[test]
fn under_four_gibibytes_each_is_an_error_that_names_the_limit_or_the_memory() {
    let folder = Folder::new();
    GrayImage::new(16000, 1).save(folder.path("wide.png")).unwrap();
    GrayImage::new(1, 16000).save(folder.path("tall.png")).unwrap();
    [8192, 16384, 30000].into_iter().for_each(|side| write_png_header(&folder, &format!("{side}.png"), side));
    folder.write("many.toml", format!("version = 2\nsurface.splat = [{}]", "'8192.png', ".repeat(200)));
    for (arguments, phrases) in [
        ("--layer grass --layer rock --layer snow --splat wide.png --splat tall.png", &["16000x16000", "limit"][..]),
        ("--texture 16384.png", &["16384.png", "MiB of memory"]),
        ("--splat 16384.png", &["16384x16384", "MiB of memory"]),
        ("--texture 30000.png", &["30000x30000", "limit"]),
        ("--layer 30000.png", &["30000x30000", "limit"]),
        ("--grid 30000x30000", &["grid", "MiB of memory"]),
        ("--grid 4x4 --size 16384x16384", &["16384x16384", "MiB of memory"]),
        ("many.toml", &["200 splat maps", "limit is 16"]),
    ] {
        let script = format!("ulimit -v {}; exec \"$0\" render -o out.png {arguments}", 4 << 20);
        Run::of(Command::new("sh").args(["-c", &script, env!("CARGO_BIN_EXE_oreum")]).current_dir(folder.path("")))
            .fails(1, phrases);
    }
}
