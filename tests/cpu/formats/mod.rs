//! Heightmap files, each written by its test.

mod asc;
mod converted;
mod crop;
mod damage;
mod geotiff;
mod mosaic;
pub mod pictures;
mod place;
mod projections;
mod raw;
mod srtm;
mod voids;

use oreum::glam::UVec2;
use oreum::terrain::grid;
use serde_json::Value;

use crate::common::program::Folder;

/// What `oreum info` says of a file.
pub struct Info(Value);

impl Info {
    /// `arguments` start with the file's name. Every sample of a small file is asked for.
    #[track_caller]
    pub fn of(folder: &Folder, arguments: &str) -> Self {
        let info = Self(folder.run(&format!("info --json {arguments}")).json());
        if info.size().element_product() > 2000 {
            return info;
        }
        let all: String = grid::points(info.size()).map(|at| format!(" --at {},{}", at.x, at.y)).collect();
        Self(folder.run(&format!("info --json {arguments}{all}")).json())
    }

    pub fn number(&self, key: &str) -> f64 {
        self.0[key].as_f64().unwrap()
    }

    pub fn size(&self) -> UVec2 {
        UVec2::new(self.number("width") as u32, self.number("height") as u32)
    }

    pub fn notes(&self) -> String {
        self.0["notes"].to_string()
    }

    /// NaN stands for a void.
    #[track_caller]
    pub fn assert_heights(&self, expected: impl IntoIterator<Item = impl Into<f64>>) {
        let found =
            self.0["samples"].as_array().unwrap().iter().map(|sample| sample["height"].as_f64().unwrap_or(f64::NAN));
        let (found, expected): (Vec<_>, Vec<f64>) = (found.collect(), expected.into_iter().map(Into::into).collect());
        let is_same = |(a, b): (&f64, &f64)| (a - b).abs() <= 2e-7 * b.abs().max(1.0) || (a.is_nan() && b.is_nan());
        assert!(
            found.len() == expected.len() && found.iter().zip(&expected).all(is_same),
            "{found:?} is not {expected:?}"
        );
        assert_eq!(self.number("voids") as usize, expected.iter().filter(|height| height.is_nan()).count());
    }

    #[track_caller]
    pub fn assert_cell(&self, expected: [f64; 2]) {
        let found = [0, 1].map(|axis| self.0["cell_size"][axis].as_f64().unwrap());
        assert!((0..2).all(|axis| (found[axis] / expected[axis] - 1.0).abs() < 1e-4), "{found:?} is not {expected:?}");
    }
}

/// A smooth hill that no mirroring or transposing leaves the same.
fn hill(size: UVec2, peak: f32) -> Vec<f32> {
    let height = |at: UVec2| {
        (peak / (1.0 + 9.0 * (at.as_vec2() / size.as_vec2() - oreum::glam::vec2(0.3, 0.6)).length_squared())).round()
    };
    grid::points(size).map(height).collect()
}

#[test]
fn flags_turn_stored_numbers_into_metres() {
    let folder = Folder::new();
    folder.write("a.r8", [10, 20, 30, 50, 50, 50]);
    let heights = |flags: &str| Info::of(&folder, &format!("a.r8 --raw-size 3x2 {flags}"));
    heights("").assert_heights([0.0, 0.05, 0.1, 0.2, 0.2, 0.2]);
    assert!(heights("").notes().contains("no unit") && heights("").notes().contains("cells are 1 m"));
    heights("--cell-size 100,400 --height-offset -1").assert_heights([-1, 9, 19, 39, 39, 39]);
    heights("--height-scale 2 --height-offset -30 --exaggeration 3").assert_heights([-30, 30, 90, 210, 210, 210]);
    heights("--height-range -255,255").assert_heights([-235, -215, -195, -155, -155, -155]);
    assert_eq!([heights("--height-scale 1").number("mean"), heights("--height-scale -1").number("min")], [35.0, -50.0]);
    folder.run("info a.r8 --height-range 0,1 --height-scale 2").fails(2, &["--height-range"]);
    folder.run("info a.r8 --raw-size 3x2 --at 3,0").fails(1, &["3,0", "2,1"]);
}

#[test]
fn names_may_have_any_case_spaces_and_script() {
    let folder = Folder::new();
    let path = folder.write("제주 오름/Höhe 1.R8", [0, 1, 2, 3]);
    let run = crate::common::program::Run::of(folder.command("info --height-scale 1").arg(path));
    assert!(run.succeeds().stdout.contains("heights  0 to 3 m"));
}
