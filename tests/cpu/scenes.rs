//! Scene files.

use clap::Parser;
use image::{GrayImage, Luma, Rgb, RgbImage};
use oreum::formats::Voids;
use oreum::glam::{DVec2, DVec3, UVec2, Vec3};
use oreum::scene::{Cover, Drawing, Effect, Scene, SceneOptions};

use crate::common::program::Folder;

#[derive(Parser)]
struct Flags {
    #[command(flatten)]
    options: SceneOptions,
}

fn flags(flags: &str) -> SceneOptions {
    Flags::parse_from(["oreum"].into_iter().chain(flags.split_whitespace())).options
}

fn load(folder: &Folder, text: &str, over: &str) -> Scene {
    let options = flags(over).with_input(&folder.write("scenes/a.toml", text)).unwrap();
    Scene::load(&options, &mut Vec::new()).unwrap()
}

const WHOLE: &str = r#"version = 1
[terrain]
file = "../maps/terrain.r8"
raw-size = [3, 2]
cell_size = [2, 4.5]
height-range = [0, 510]
voids = "cut"
[camera]
eye = [-5, 200, 1_000]
target = "1,2,3"
fov = 60
size = "64x48"
[light]
sun = [90, 10]
sun-color = [1, 0.5, 0]
ambient = 0.25
exposure = -1
[drawing]
path = "strip"
pixel-error = 0.5
patch-size = 16
wireframe = true
shading = "lod"
quality = "high"
disable = ["haze", "shadows"]
msaa = 2
water = 3
"#;

#[test]
fn a_scene_holds_what_the_flags_hold_and_flags_override_it() {
    let folder = Folder::new();
    folder.write("maps/terrain.r8", [0, 1, 2, 3, 4, 5]);
    let same = "--grid 2x1 --eye -5,200,1000 --target 1,2,3 --fov 60 --size 64x48 --sun 90,10 --sun-color 1,0.5,0 \
                --ambient 0.25 --path strip --pixel-error 0.5 --patch-size 16 --wireframe --shading lod \
                --exposure -1 --quality high --disable haze,shadows --msaa 2 --water 3";
    let by_flags = Scene::load(&flags(same), &mut Vec::new()).unwrap();
    let windows = |slash: &str| format!("\u{FEFF}{}", WHOLE.replace('/', slash).replace('\n', "\r\n"));
    for text in [
        WHOLE.into(),
        windows(r"\"),
        windows(r"\\"),
        WHOLE.replace("/terrain", r"\terrain"),
        windows(r"\").replace('"', "'"),
    ] {
        let scene = load(&folder, &text, "");
        assert_eq!((scene.view, scene.path, scene.voids), (by_flags.view, by_flags.path.clone(), Voids::Cut));
        assert_eq!(
            (scene.terrain.heights(), scene.terrain.cell()),
            (vec![0.0, 2.0, 4.0, 6.0, 8.0, 10.0].into(), DVec2::new(2.0, 4.5))
        );
    }

    let scene = load(&folder, WHOLE, "--height-scale 3 --eye 9,99,9 --wireframe=false --enable haze");
    assert_eq!(
        (scene.terrain.span().high, scene.view.camera.eye, scene.view.camera.fov),
        (15.0, DVec3::new(9.0, 99.0, 9.0), 60.0)
    );
    let Drawing { wireframe, effects, .. } = scene.view.drawing;
    assert!(
        !wireframe && effects.has(Effect::Haze) && !effects.has(Effect::Shadows) && effects.has(Effect::AntiTiling)
    );
    assert_eq!(load(&folder, WHOLE, "--grid 7x5").terrain.size(), UVec2::new(8, 6));
}

#[test]
fn heights_in_the_file_are_metres() {
    let scene = load(&Folder::new(), "version = 1\nterrain.heights = [[0, 0.5, 1], [0, nan, 1]]", "--exaggeration 2");
    assert_eq!((&scene.terrain.heights()[..3], scene.terrain.void_counts().total()), (&[0.0, 1.0, 2.0][..], 1));
}

#[test]
fn layers_have_their_own_maps_tiling_tint_and_place() {
    let folder = Folder::new();
    RgbImage::from_pixel(1, 1, Rgb([10, 200, 30])).save(folder.place("scenes/colour.png")).unwrap();
    GrayImage::from_pixel(1, 1, Luma([77])).save(folder.path("scenes/grey.png")).unwrap();
    let text = r#"version = 1
        terrain.grid = [4, 4]
        surface.tiling = 9
        [[layer]]
        built-in = "rock"
        roughness = "grey.png"
        [[layer]]
        albedo = "colour.png"
        normal-directx = "colour.png"
        tiling = 2
        alpha = "grey.png"
        [[layer]]
        tint = [1, 0, 0]
        rule = { min-height = 5, min-slope = 0, max-slope = 30 }"#;
    let ground = load(&folder, text, "").ground;
    let [rock, painted, red] = &ground.layers[..] else { panic!("{} layers", ground.layers.len()) };
    assert_eq!((rock.tiling, rock.material.roughness.as_deref()), (9.0, Some(&[77][..])));
    assert_eq!((painted.tiling, painted.cover), (2.0, Cover::Over));
    assert_eq!(
        (painted.material.normal.as_deref(), ground.splat.unwrap().images[0][(0, 0)][1]),
        (Some(&[10, 55, 30][..]), 77)
    );
    let Cover::Rule(rule) = red.cover else { panic!("no rule") };
    assert!(red.tint == Vec3::X && rule.height.from == 5.0 && rule.slope.from < -90.0 && rule.slope.to == 30.0);

    let splat = format!("--tiling 5 --splat {}", folder.path("scenes/colour.png").display());
    let layers = load(&folder, text, &splat).ground.layers;
    assert!(layers[1..].iter().all(|layer| layer.cover == Cover::Beside && layer.tiling == 5.0));
}

#[test]
fn a_mistake_gives_its_line_and_the_cure() {
    let folder = Folder::new();
    for (text, phrases) in [
        ("[terrain]\n\ncel-size = 3", &["line 4", "cel-size", "\"cell-size\""][..]),
        ("[camra]", &["line 2", "\"camera\""]),
        ("[[layers]]", &["line 2", "\"layer\""]),
        ("[camera]\nsun = [1, 2]", &["line 3", "belongs in [light]"]),
        ("[camera]\nfov = \"wide\"", &["line 3", "fov", "expected a number"]),
        ("[camera]\neye = [1, 2]", &["line 3", "three numbers"]),
        ("[camera]\nfov = 4,5", &["line 3"]),
        ("[camera]\nfov =\u{a0}45", &["line 3", "no-break space"]),
        ("[drawing]\nshading = \"ful\"", &["line 3", "full, flat"]),
        ("[drawing]\npath = \"fan\"", &["line 3", "instanced"]),
        ("[terrain]\nfile = \"gone.png\"", &["line 3", "gone.png"]),
        ("[terrain]\ngrid = [2, 2]\nheights = [[1, 2], [3, 4]]", &["line 4", "cannot go with grid"]),
        ("[terrain]\nheights = [\n[1, 2],\n[3],\n]", &["line 5", "has 1 values"]),
        ("[[layer]]\nrule = {}", &["line 2", "base"]),
        ("[[layer]]\n[[layer]]\nrule = { min-hight = 1 }", &["line 4", "\"min-height\""]),
        ("[[layer]]\nbuilt-in = \"lava\"", &["line 3", "grass"]),
    ] {
        folder.write("a.toml", format!("version = 1\n{text}"));
        folder.run("render a.toml -o out.png").fails(1, &[&["a.toml"], phrases].concat());
    }
    for (text, phrase) in [("version = 3\nnew = 1", "newer Oreum"), ("[camera]", "version = 2")] {
        folder.write("a.toml", text);
        folder.run("info a.toml").fails(1, &["line 1", phrase]);
    }
}

#[test]
fn the_shipped_scenes_and_those_in_the_manual_load() {
    let root = std::path::Path::new(env!("CARGO_MANIFEST_DIR"));
    let mut paths: Vec<_> = root.join("assets/scenes").read_dir().unwrap().map(|entry| entry.unwrap().path()).collect();
    assert!(paths.len() >= 3);

    let folder = Folder::new();
    for name in ["maps/island.png", "maps/paths.png", "materials/gravel/gravel_color.png"] {
        GrayImage::new(4, 4).save(folder.place(name)).unwrap();
    }
    let manual = std::fs::read_to_string(root.join("docs/scenes.md")).unwrap();
    paths.push(folder.write("manual.toml", manual.split("```toml").nth(1).unwrap().split("```").next().unwrap()));
    for path in paths {
        Scene::load(&SceneOptions::default().with_input(&path).unwrap(), &mut Vec::new()).unwrap();
    }
}
