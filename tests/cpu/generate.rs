//! `oreum generate`.

use oreum::generate::{materials, terrain};
use oreum::glam::{IVec2, UVec2};
use oreum::terrain::grid;

use crate::common::program::{Folder, Run};
use crate::formats::Info;

#[test]
fn a_seed_gives_the_same_bytes_on_any_number_of_cores_and_another_seed_others() {
    let folder = Folder::new();
    for (name, seed, cores) in [("a", 5, "1"), ("b", 5, "3"), ("c", -6, "3")] {
        Run::of(
            folder
                .command(&format!("generate -o {name}.r32 --samples 200 --seed {seed}"))
                .env("RAYON_NUM_THREADS", cores),
        )
        .succeeds();
    }
    assert!(folder.read("a.r32") == folder.read("b.r32") && folder.read("a.r32") != folder.read("c.r32"));
}

#[test]
fn every_format_comes_back_at_its_scale_and_nothing_is_replaced_unasked() {
    let folder = Folder::new();
    for (name, samples) in [("a.tif", 2), ("a.png", 3), ("a.r16", 33), ("a.r32", 10)] {
        let advice = folder.run(&format!("generate -o {name} --samples {samples}")).succeeds().stdout;
        let info = Info::of(&folder, advice.trim_start_matches("oreum "));
        assert_eq!(["min", "max"].map(|key| info.number(key)), [0.0, oreum::scene::RELIEF_METRES.into()]);
        info.assert_cell([oreum::scene::SIDE_METRES / f64::from(samples - 1); 2]);
    }
    let before = folder.read("a.png");
    folder.run("generate -o a.png --samples 9").fails(1, &["a.png", "--force"]);
    assert_eq!(folder.read("a.png"), before);
    folder.run("generate -o a.png --samples 9 --force").succeeds();
    folder.run("generate -o a.jpg").fails(2, &[".png"]);
    folder.run("generate -o b.png --samples 100000").fails(2, &["--samples"]);
}

#[test]
fn water_gathers_into_rivers_that_reach_the_border() {
    let map = terrain(257, 3).unwrap();
    let is_border = |at: UVec2| at.min_element() == 0 || at.max_element() == 256;
    let lowest_around = |at: UVec2| {
        let around = grid::points(UVec2::splat(5))
            .map(|to| (at.as_ivec2() + to.as_ivec2() - 2).clamp(IVec2::ZERO, IVec2::splat(256)).as_uvec2());
        around.min_by(|a, b| map.height(*a).total_cmp(&map.height(*b))).unwrap()
    };
    let pits = grid::points(map.size()).filter(|&at| !is_border(at) && lowest_around(at) == at).count();
    let peaks = grid::points(map.size() - 4)
        .filter(|&at| grid::points(UVec2::splat(5)).all(|to| map.height(at + to) <= map.height(at + 2)))
        .count();
    // Noise that nothing has eroded has as many pits as peaks.
    assert!(pits * 4 < peaks, "{pits} pits and {peaks} peaks");
}

#[test]
fn materials_tile() {
    let grey = |map: image::RgbImage| image::DynamicImage::from(map).into_luma8();
    let maps = materials(2).into_iter().flat_map(|it| [grey(it.albedo), grey(it.normal.unwrap()), it.height.unwrap()]);
    for (index, map) in maps.enumerate() {
        let step = |from: u32, to: u32| {
            (0..512)
                .map(|at| {
                    u32::from(map[(from, at)][0].abs_diff(map[(to, at)][0]))
                        + u32::from(map[(at, from)][0].abs_diff(map[(at, to)][0]))
                })
                .sum::<u32>()
        };
        let steepest_inside = (0..511).map(|line| step(line, line + 1)).max().unwrap();
        assert!(
            step(511, 0) <= steepest_inside + steepest_inside / 10 && (index % 3 < 2 || step(0, 200) > steepest_inside),
            "{index}"
        );
    }
}

#[test]
fn the_built_in_files_are_what_their_command_makes() {
    let (folder, assets) = (Folder::new(), std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("assets/built-in"));
    let readme = std::fs::read_to_string(assets.join("README.md")).unwrap();
    std::fs::create_dir_all(folder.path("assets/built-in")).unwrap();
    folder.run(readme.lines().find_map(|line| line.strip_prefix("oreum ")).unwrap()).succeeds();
    let maps = ["color.jpg", "normal_gl.jpg", "roughness.jpg", "height.jpg"];
    let in_materials = ["grass", "scrub", "heath", "scree", "rock", "snow"]
        .map(|material| maps.map(|map| format!("{material}/{map}")));
    for name in in_materials.as_flattened().iter().map(String::as_str).chain(["heights.png"]) {
        let [made, shipped] =
            [folder.path("assets/built-in"), assets.clone()].map(|root| image::open(root.join(name)).unwrap());
        assert!(made == shipped, "{name} is out of date");
    }
}
