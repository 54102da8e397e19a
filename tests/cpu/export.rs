//! `oreum export`, read back by GDAL, by other decoders and by brute force.

use std::collections::HashMap;

use fastrand::Rng;
use oreum::glam::{DVec2, DVec3, UVec2, Vec3Swizzles};
use oreum::scene::Weights;
use oreum::terrain::{Mesh, Span, grid};
use serde_json::Value;

use crate::common::program::Folder;
use crate::common::{strokes, terrains};

const SIZE: UVec2 = UVec2::new(50, 40);

fn with_survey() -> Folder {
    let folder = Folder::new();
    strokes::write_mixed_scene(&folder, SIZE);
    folder
}

/// By GDAL: the system, and every sample that has data, as thousandths of a cell east and north, and its value.
fn as_gdal_reads(folder: &Folder, name: &str, cell: f64) -> (String, HashMap<[i64; 2], f64>) {
    let info = folder.gdal(&format!("gdalinfo -json -proj4 {name}"));
    assert_eq!(info.stderr, "");
    let info = info.json();
    let numbers = |value: &Value| serde_json::from_value::<Vec<f64>>(value.clone()).unwrap();
    let (size, place) = (numbers(&info["size"]), numbers(&info["geoTransform"]));
    folder.gdal(&format!("gdal_translate -q -a_ullr 0 1 1 0 -of ENVI -ot Float64 {name} values.bin"));
    folder.gdal(&format!("gdal_translate -q -a_ullr 0 1 1 0 -of ENVI -ot Byte -b mask {name} mask.bin"));
    let (values, mask) = (folder.read("values.bin"), folder.read("mask.bin"));
    let samples = grid::points(DVec2::from_slice(&size).as_uvec2()).zip(values.as_chunks().0).zip(mask);
    let samples = samples.filter(|(_, mask)| *mask != 0).map(|((at, &value), _)| {
        let locate = |row: &[f64]| {
            ((row[0] + DVec2::from_slice(&row[1..]).dot(at.as_dvec2() + 0.5)) / cell * 1e3 + 0.123).round() as i64
        };
        ([locate(&place[..3]), locate(&place[3..])], f64::from_ne_bytes(value))
    });
    (info["coordinateSystem"]["proj4"].as_str().unwrap_or_default().to_owned(), samples.collect())
}

#[test]
fn gdal_finds_the_same_values_in_the_same_places_after_an_export_and_after_a_save() {
    let folder = with_survey();
    let sources = [
        ("utm.tif", "-a_srs EPSG:32610", 7.5),
        ("point.tif", "-a_srs EPSG:32610 -mo AREA_OR_POINT=Point", 7.5),
        ("degrees.tif", "-a_srs EPSG:4326 -a_ullr -122 47 -121.95 46.96", 0.001),
        ("south-up.tif", "-a_srs EPSG:3857 -a_ullr 1000 2000 1500 2400", 10.0),
        ("east-first.tif", "-a_srs EPSG:2926+5703 -a_ullr 1500 2400 1000 2000", 10.0),
        ("turned.tif", "-a_srs EPSG:32610", 5.0),
        ("world.tif", "-co PROFILE=BASELINE -co TFW=YES -a_srs EPSG:25832", 7.5),
        ("prj.asc", "-a_srs EPSG:2056", 7.5),
        ("bare.asc", "", 7.5),
        (
            "S34W071.hgt",
            "-outsize 1201 1201 -ot Int16 -a_srs EPSG:4326 -a_ullr -71.00041666666667 -32.99958333333333 -69.99958333333333 -34.00041666666667",
            1.0 / 1200.0,
        ),
    ];
    for (name, options, cell) in sources {
        folder.gdal(&format!("gdal_translate -q {options} survey.asc {name}"));
        if name == "turned.tif" {
            folder.gdal("gdal_translate -q -of VRT turned.tif turned.vrt");
            let text = String::from_utf8(folder.read("turned.vrt")).unwrap().replace("turned.tif", "utm.tif");
            let (start, end) = (text.find("<GeoTransform>").unwrap(), text.find("</GeoTransform>").unwrap());
            folder.write(
                "turned.vrt",
                format!("{}<GeoTransform>1000, 4, 3, 2000, 3, -4{}", &text[..start], &text[end..]),
            );
            folder.gdal("gdal_translate -q turned.vrt turned.tif");
        }
        let (system, samples) = as_gdal_reads(&folder, name, cell);
        assert!(system.is_empty() == (name == "bare.asc") && samples.len() > 1000);
        folder.run(&format!("export {name} -o saved.toml --force")).succeeds();
        for input in [name, "saved.toml"] {
            folder.run(&format!("export {input} -o out.tif --force")).succeeds();
            let exported = as_gdal_reads(&folder, "out.tif", cell);
            assert_eq!(exported.0, system, "{name}");
            assert!(exported.1 == samples, "{name} from {input}");
        }
        let cell_of = |name: &str| folder.run(&format!("info {name} --json")).json()["cell_size"][0].as_f64().unwrap();
        assert!((cell_of("out.tif") / cell_of(name) - 1.0).abs() < 1e-9, "{name}");
    }
}

#[test]
fn heights_in_feet_leave_as_metres_and_say_so() {
    let folder = with_survey();
    folder.gdal("gdal_translate -q -a_srs EPSG:2926+6360 survey.asc feet.tif");
    folder.run("export feet.tif -o out.tif").succeeds();
    let [feet, out] = ["feet.tif", "out.tif"].map(|name| strokes::open(&folder, name).scene.terrain);
    assert!(feet.span().high < 200.0 && feet.span() == out.span() && feet.cell() == out.cell());
    let info = folder.gdal("gdalinfo out.tif").stdout;
    assert!(info.contains("Unit Type: m") && info.contains("Washington North") && !info.contains("VERT"), "{info}");
}

#[test]
fn the_printed_ranges_give_the_heights_back_in_oreum_unity_and_unreal() {
    let folder = with_survey();
    let terrain = strokes::open(&folder, "survey.asc").scene.terrain;
    let Span { low, high } = terrain.span();
    for name in ["out.png", "out.r16", "out.r32"] {
        let run = folder.run(&format!("export survey.asc -o {name}")).succeeds();
        assert!(run.stderr.contains("voids are written filled"));
        let line = |start: &str| run.stdout.lines().find_map(|line| line.trim().strip_prefix(start)).unwrap();
        let (at, tolerance) =
            (UVec2::new(41, 7), if name == "out.r32" { 1e-4 } else { f64::from(high - low) / 131_000.0 + 1e-4 });
        let is_right = |height: f64| (height - f64::from(terrain.height(at))).abs() < tolerance;
        let info = folder.run(&format!("info {} --json --at 41,7", line("Oreum:  oreum"))).json();
        assert!(is_right(info["samples"][0]["height"].as_f64().unwrap()) && info["cell_size"][0] == 7.5, "{info}");
        if name == "out.png" {
            let stored = f64::from(image::open(folder.path(name)).unwrap().as_luma16().unwrap()[at.into()][0]);
            let numbers =
                |start| line(start).split([' ', ',']).filter_map(|word| word.parse().ok()).collect::<Vec<f64>>();
            let (unity, unreal) = (numbers("Unity:"), numbers("Unreal:"));
            assert!(unity[..2] == [367.5, 292.5] && is_right(unity[3] + unity[2] * stored / 65535.0));
            assert!(unreal[0] == 750.0 && is_right((unreal[3] + unreal[2] * (stored - 32768.0) / 128.0) / 100.0));
        }
    }
}

#[test]
fn splat_maps_add_up_and_give_the_same_weights_when_read_again() {
    let folder = with_survey();
    let run = folder.run("export mixed.toml --weights w.png").succeeds();
    assert!(
        run.stdout.contains("w_0.png: R is grass, G is clay, B is scree, A is rock")
            && run.stdout.contains("w_1.png: R is snow")
    );
    let [first, second] = ["w_0.png", "w_1.png"].map(|name| image::open(folder.path(name)).unwrap());
    let sum = |at: UVec2| {
        first.as_rgba8().unwrap()[at.into()]
            .0
            .iter()
            .chain(&second.as_rgb8().unwrap()[at.into()].0)
            .map(|&byte| u32::from(byte))
            .sum::<u32>()
    };
    assert!(grid::points(SIZE).all(|at| sum(at) == 255));

    let layers = "layer = [{}, {}, {}, {}, {}]";
    folder.write(
        "again.toml",
        format!("version = 1\nterrain.file = 'survey.asc'\nsurface.splat = ['w_0.png', 'w_1.png']\n{layers}"),
    );
    let [before, after] = ["mixed.toml", "again.toml"].map(|name| {
        let scene = strokes::open(&folder, name).scene;
        let lit = scene.tile_source().unwrap();
        let weights = Weights::new(&scene, &*lit, scene.terrain.region()).unwrap();
        grid::points(SIZE).flat_map(|at| weights.at(at.as_dvec2())).collect::<Vec<_>>()
    });
    assert!(before.iter().zip(after).all(|(before, after)| (before - after).abs() < 1.01 / 255.0));
}

#[test]
fn a_mesh_is_within_its_error_and_covers_the_map_once_with_no_open_edge() {
    let (mut closest, mut savings) = (0.0_f64, 0);
    for seed in 0..60 {
        let mut random = Rng::with_seed(seed);
        let map = terrains::random(&mut random, 90);
        let max_error = map.cell().x * random.choice([0.0, 0.05, 0.3, 3.0]).unwrap();
        let (mesh, mut area, mut edges) = (Mesh::within(&map, max_error, &[]), 0.0, HashMap::new());
        for triangle in &mesh.triangles {
            let samples = triangle.map(|index| mesh.vertices[index as usize]);
            let ([a, b, c], heights) =
                (samples.map(|at| at.as_dvec2()), DVec3::from(samples.map(|at| map.height(at).into())));
            area += (c - a).perp_dot(b - a) / 2.0;
            assert!((c - a).perp_dot(b - a) > 0.0);
            for (from, to) in [(0, 1), (1, 2), (2, 0)].map(|(from, to)| (triangle[from], triangle[to])) {
                edges.entry((from.min(to), from.max(to))).and_modify(|count| *count += 1).or_insert(1);
            }
            let first = a.min(b).min(c);
            for at in
                grid::points(((a.max(b).max(c) - first) * 2.0).as_uvec2() + 1).map(|step| first + step.as_dvec2() / 2.0)
            {
                let shares = DVec3::from([(b, c), (c, a), (a, b)].map(|(from, to)| (to - from).perp_dot(at - from)))
                    / (b - a).perp_dot(c - a);
                let error =
                    if shares.min_element() >= 0.0 { (shares.dot(heights) - map.surface(at)).abs() } else { 0.0 };
                assert!(error <= max_error + 1e-4, "seed {seed}: {error} is over {max_error}");
                closest = closest.max(error / max_error.max(0.1));
            }
        }
        assert_eq!(area, map.last().as_dvec2().element_product());
        for ((from, to), count) in edges {
            let [from, to] = [from, to].map(|index| mesh.vertices[index as usize]);
            let is_border = (from.cmpeq(to) & (from.cmpeq(UVec2::ZERO) | from.cmpeq(map.last()))).any();
            assert_eq!(count, if is_border { 1 } else { 2 }, "seed {seed}");
        }
        savings += u32::from(4 * mesh.triangles.len() < grid::triangle_count(map.last()) as usize);
    }
    assert!(closest > 0.9 && savings > 10, "{closest} {savings}");
}

/// `.ci/run` has Khronos's validator check the container.
#[test]
fn a_glb_holds_the_terrains_own_points_with_normals_and_uvs_and_leaves_cut_voids_out() {
    let folder = with_survey();
    let terrain = strokes::open(&folder, "mixed.toml").scene.terrain;
    folder.run("export mixed.toml -o out.glb --max-error 50").succeeds();
    let bytes = folder.read("out.glb");
    let text_length = u32::from_le_bytes(*bytes[12..].first_chunk().unwrap()) as usize;
    let document: Value = serde_json::from_slice(&bytes[20..][..text_length]).unwrap();
    let (vertices, indices) =
        bytes[28 + text_length..].split_at(document["bufferViews"][1]["byteOffset"].as_u64().unwrap() as usize);
    let floats: Vec<_> = vertices.as_chunks().0.iter().map(|&bytes| f64::from(f32::from_le_bytes(bytes))).collect();
    for vertex in floats.chunks(8) {
        let (position, normal, uv) =
            (DVec3::from_slice(vertex), DVec3::from_slice(&vertex[3..]), DVec2::from_slice(&vertex[6..]));
        let sample = (position.xz() / 7.5).as_uvec2();
        assert!(
            position == terrain.position(sample)
                && !terrain.is_void(sample)
                && uv.abs_diff_eq(position.xz() / terrain.extent(), 1e-6)
        );
        let [east, west] = [1.0, -1.0].map(|step| terrain.surface(sample.as_dvec2() + DVec2::X * step));
        assert!(sample.x % 49 == 0 || (normal.x / normal.y - (west - east) / 15.0).abs() < 0.14);
    }
    let corners: Vec<_> = indices
        .as_chunks()
        .0
        .iter()
        .map(|&bytes| DVec3::from_slice(&floats[8 * u32::from_le_bytes(bytes) as usize..]))
        .collect();
    let area: f64 = corners.chunks(3).map(|at| (at[1] - at[0]).cross(at[2] - at[0]).y / 2.0).sum();
    let whole =
        grid::triangles(terrain.last()).filter(|corners| !corners.iter().any(|&at| terrain.is_void(at))).count();
    assert!(area == whole as f64 * 7.5 * 7.5 / 2.0 && corners.len() < 3 * whole / 2);
}

#[test]
fn export_replaces_a_file_only_with_force_and_an_input_never() {
    let folder = with_survey();
    folder.write("w_1.png", "mine");
    let names = folder.names();
    folder.run("export mixed.toml -o out.r16 --weights w.png").fails(1, &["w_1.png exists", "--force"]);
    folder.run("export mixed.toml -o splat.png --force").fails(1, &["also an input"]);
    folder.run("export mixed.toml -o mixed.toml --force").fails(1, &["also an input"]);
    folder.run("export mixed.toml -o w_0.png --weights w.png --force").fails(1, &["another output"]);
    folder.run("export mixed.toml -o out.obj").fails(2, &[".glb", ".r16"]);
    folder.run("export mixed.toml -o out.png --max-error 1").fails(2, &[".glb"]);
    assert!(folder.names() == names && folder.read("w_1.png") == b"mine");
    folder.run("export mixed.toml -o w_1.png --force").succeeds();
    assert!(image::open(folder.path("w_1.png")).is_ok());
}
