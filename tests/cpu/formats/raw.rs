use oreum::glam::UVec2;

use super::{Info, hill};
use crate::common::program::Folder;

fn bytes<const N: usize>(heights: &[f32], of: impl Fn(f32) -> [u8; N]) -> Vec<u8> {
    heights.iter().flat_map(|&height| of(height)).collect()
}

#[test]
fn a_square_needs_no_flags_in_any_type_or_byte_order() {
    let folder = Folder::new();
    for side in [16, 33] {
        let (low, tall) = (hill(UVec2::splat(side), 250.0), hill(UVec2::splat(side), 60_000.0));
        let middling = hill(UVec2::splat(side), 1500.0);
        for (name, heights, contents) in [
            ("r8", &low, bytes(&low, |height| [height as u8])),
            ("r16", &tall, bytes(&tall, |height| (height as u16).to_le_bytes())),
            ("r16", &tall, bytes(&tall, |height| (height as u16).to_be_bytes())),
            ("r16", &middling, bytes(&middling, |height| (height as u16).to_be_bytes())),
            ("r16", &low, bytes(&low, |height| (height as u16).to_le_bytes())),
            ("r32", &tall, bytes(&tall, f32::to_le_bytes)),
            ("r32", &tall, bytes(&tall, f32::to_be_bytes)),
        ] {
            for name in [format!("a.{name}"), "a.raw".into()] {
                folder.write(&name, &contents);
                Info::of(&folder, &format!("{name} --height-scale 1")).assert_heights(heights.clone());
            }
        }
    }
}

#[test]
fn flags_have_the_last_word() {
    let folder = Folder::new();
    folder.write("a.bin", [255, 254, 0, 1, 1, 0, 128, 1, 0, 2, 0, 3]);
    Info::of(&folder, "a.bin --raw-type i16 --byte-order big --raw-size 2x3 --height-offset 1").assert_heights([
        -1.0,
        2.0,
        257.0,
        f64::NAN,
        3.0,
        4.0,
    ]);
    Info::of(&folder, "a.bin --raw-type u8 --raw-size 6x2 --height-scale 1").assert_heights(folder.read("a.bin"));
}

#[test]
fn a_length_that_fits_no_square_gives_the_sizes_that_would() {
    let folder = Folder::new();
    folder.write("oblong.raw", vec![0; 2 * 257 * 193]);
    folder.run("info oblong.raw").fails(1, &["99202 bytes", "257x193", "193x257", "--raw-size"]);
    folder.write("long.r16", vec![0; 2 * 65 * 65 + 1]);
    folder.run("info long.r16").fails(1, &["8451 bytes", "65x65 takes 8450", "--raw-size"]);
    // These have the length of a square: one of bytes or floats, and one of 16 bits.
    for (size, fits) in [(UVec2::new(128, 64), "128x64"), (UVec2::new(256, 64), "256x64")] {
        folder.write("wide.raw", bytes(&hill(size, 60_000.0), |height| (height as u16).to_le_bytes()));
        folder.run("info wide.raw").fails(1, &[fits, "--raw-size"]);
    }
}

#[test]
fn sentinels_are_voids_and_the_sea_floor_is_not() {
    let folder = Folder::new();
    let read = |heights: [f32; 4]| {
        folder.write("a.r32", bytes(&heights, f32::to_le_bytes));
        Info::of(&folder, "a.r32")
    };
    for void in [f32::NAN, f32::INFINITY, f32::MIN, -32767.0, -32768.0, -9999.0] {
        read([void, -400.0, 5.0, 7.0]).assert_heights([f32::NAN, -400.0, 5.0, 7.0]);
    }
    read([-10_900.0, -9999.0, -9500.0, 0.0]).assert_heights([-10_900, -9999, -9500, 0]);
    folder.write("a.r32", bytes(&[f32::NAN, -32768.0, f32::MIN, -32767.0], f32::to_le_bytes));
    folder.run("info a.r32").fails(1, &["a.r32", "every sample is a void"]);
}

#[test]
fn voids_do_not_sway_the_byte_order_and_noise_is_not_taken_for_terrain() {
    let folder = Folder::new();
    let with = |void: f32| {
        hill(UVec2::splat(40), 3000.0)
            .into_iter()
            .enumerate()
            .map(move |(index, height)| if index % 23 == 0 { void } else { height })
    };
    for order in [i16::to_le_bytes, i16::to_be_bytes] {
        folder.write("a.raw", bytes(&with(-32768.0).collect::<Vec<_>>(), |height| order(height as i16)));
        Info::of(&folder, "a.raw --raw-type i16").assert_heights(with(f32::NAN));
    }
    folder.write("a.raw", bytes(&hill(UVec2::splat(40), 3000.0), |height| (height as i16 - 900).to_le_bytes()));
    assert!(Info::of(&folder, "a.raw").notes().contains("--raw-type i16"));
    folder.write("a.raw", bytes(&hill(UVec2::new(64, 32), 3000.0), f32::to_le_bytes));
    folder.run("info a.raw").fails(1, &["noise", "--raw-type f32", "64x32"]);
    folder.write("a.r16", bytes(&hill(UVec2::new(32, 128), 60_000.0), |height| (height as u16).to_le_bytes()));
    assert!(Info::of(&folder, "a.r16").notes().contains("--raw-size 32x128"));
}
