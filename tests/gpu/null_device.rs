//! RADV's null device: AMD's real compiler and pipeline cache, with no GPU.

use std::path::Path;
use std::process::Command;

use oreum::gpu::{DeviceOptions, OpenOptions};
use oreum::render::{compile_pipelines, paths::BUILT_IN};
use oreum::scene::{Scene, SceneOptions};

use crate::common::program::{Folder, Run};

fn on_null_device(command: &mut Command) -> Run {
    // The system's Mesa, also where the tests run on another.
    for name in ["VK_DRIVER_FILES", "VK_LAYER_PATH", "LD_LIBRARY_PATH"] {
        command.env_remove(name);
    }
    Run::of(command.env("RADV_FORCE_FAMILY", "navi21").env("MESA_SHADER_CACHE_DISABLE", "true"))
}

#[test]
fn drawing_on_it_is_a_clear_error() {
    on_null_device(&mut Folder::new().command("render -o a.png --device null"))
        .fails(1, &["cannot draw", "oreum shaders"]);
}

#[test]
fn the_shaders_command_gives_its_statistics_and_they_follow_the_flags() {
    let instructions = |flags: &str| {
        let rows =
            on_null_device(&mut Folder::new().command(&format!("shaders --grid 8x8 --json --device null {flags}")))
                .json();
        let row =
            rows.as_array().unwrap().iter().find(|row| row["pipeline"] == "instanced" && row["stage"] == "fragment");
        assert!(row.unwrap()["statistics"]["VGPRs"].as_u64() > Some(0));
        row.unwrap()["statistics"]["Instructions"].as_u64().unwrap()
    };
    assert!(instructions("--quality high") > 3 * instructions("--shading flat"));
}

/// The test runs again as a child process, which compiles a scene's pipelines through the cache.
#[test]
fn the_pipeline_cache_is_kept_grows_and_survives_any_damage() {
    const FOLDER: &str = "OREUM_TEST_PIPELINES_IN";
    const WATER: &str = "OREUM_TEST_WATER";
    if let Some(folder) = std::env::var_os(FOLDER) {
        let mut options = SceneOptions::default();
        (options.terrain.grid, options.drawing.water) = (Some([8, 8].into()), std::env::var_os(WATER).map(|_| 1.0));
        let behaviour = DeviceOptions { compiles_only: true, ..Default::default() };
        let device = OpenOptions { device: Some("null".into()), validate: true, behaviour }.open().unwrap();
        device.keep_pipelines_in(Path::new(&folder)).unwrap();
        compile_pipelines(&device, &Scene::load(&options, &mut Vec::new()).unwrap(), BUILT_IN).unwrap();
        return device.close().unwrap();
    }
    let folder = Folder::new();
    let compile = |cache: &str, variables: &[(&str, &str)]| {
        let mut child = Command::new(std::env::current_exe().unwrap());
        child.arg("the_pipeline_cache_is_kept").env(FOLDER, folder.path(cache)).envs(variables.iter().copied());
        on_null_device(&mut child).succeeds();
    };
    compile("cache/pipelines", &[]);
    let file = folder.path("cache/pipelines").read_dir().unwrap().next().unwrap().unwrap().path();
    let (read, handle) = (|| std::fs::read(&file).unwrap(), || same_file::Handle::from_path(&file).unwrap());
    let (good, written) = (read(), handle());

    compile("cache/pipelines", &[]);
    assert!(good.len() > 10_000 && handle() == written, "with nothing new, the file is left alone");
    // What is in the file is loaded, or the first scene's pipelines would be gone after the second.
    compile("cache/pipelines", &[(WATER, "1")]);
    let both = read().len();
    compile("cache/pipelines", &[]);
    assert!(both > good.len() * 3 / 2 && read().len() == both);

    let mut flipped = good.clone();
    flipped[good.len() / 2] ^= 1;
    let scrambled = [&good[..40], &vec![0xFF; good.len()][..]].concat();
    for damaged in [&[][..], &good[..3], &good[..good.len() / 2], &flipped, &scrambled] {
        std::fs::write(&file, damaged).unwrap();
        compile("cache/pipelines", &[]);
        assert!(read().len() == good.len() && read() != damaged);
    }
    folder.write("a file", "");
    compile("a file/pipelines", &[]);
    folder.run("cache --clear").succeeds();
    assert!(!file.exists());
}
