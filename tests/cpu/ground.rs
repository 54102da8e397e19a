//! How material folders and splat maps become layers.

use image::{GrayImage, Luma, Rgb, RgbImage, Rgba, RgbaImage};
use oreum::glam::{DVec2, UVec2};
use oreum::scene::{Cover, Ground, GroundOptions, Scene, SceneOptions};

use crate::common::program::Folder;
use crate::common::terrains;

fn load(folder: &Folder, layers: &[&str], splats: &[&str]) -> anyhow::Result<Ground> {
    let ground = GroundOptions {
        layers: layers.iter().map(|name| folder.path(name).into()).collect(),
        splats: splats.iter().map(|name| folder.path(name)).collect(),
        ..Default::default()
    };
    let terrain = terrains::hills(UVec2::splat(64), DVec2::ONE, 1);
    Ok(Scene::new(terrain, &SceneOptions { ground, ..Default::default() }, &mut Vec::new())?.ground)
}

/// The stored weights of `layers` plain layers under maps of one colour each, and how they cover.
fn weights(layers: usize, maps: &[[u8; 4]]) -> anyhow::Result<(Vec<u8>, Vec<Cover>)> {
    let folder = Folder::new();
    RgbImage::new(1, 1).save(folder.path("layer.png"))?;
    let names = ["0.png", "1.png", "2.png"];
    for (name, &pixel) in names.iter().zip(maps) {
        RgbaImage::from_pixel(2, 2, Rgba(pixel)).save(folder.path(name))?;
    }
    let ground = load(&folder, &vec!["layer.png"; layers], &names[..maps.len()])?;
    let stored = ground.splat.unwrap().images.iter().flat_map(|image| image[(0, 0)].0).take(layers).collect();
    Ok((stored, ground.layers.iter().map(|layer| layer.cover).collect()))
}

#[test]
fn splat_maps_are_read_in_order() {
    use Cover::{Base, Beside, Over};
    let (grey, opaque) = ([51, 51, 51, 255], [10, 20, 20, 255]);
    assert_eq!(weights(3, &[opaque]).unwrap(), (vec![51, 102, 102], vec![Base, Beside, Beside]));
    assert_eq!(weights(4, &[[255, 0, 0, 0]]).unwrap().0, [255, 0, 0, 0]);
    assert_eq!(weights(2, &[[0, 9, 0, 255]]).unwrap().0, [0, 255]);
    assert_eq!(weights(6, &[[100, 0, 0, 100], [0, 50, 0, 0]]).unwrap().0, [102, 0, 0, 102, 0, 51]);
    assert_eq!(weights(6, &[opaque, [0, 0, 0, 255]]).unwrap().0, [51, 102, 102, 0, 0, 0]);
    assert_eq!(weights(3, &[grey, grey]).unwrap(), (vec![0, 51, 51], vec![Base, Over, Over]));
    assert_eq!(weights(4, &[opaque, grey]).unwrap().1, [Base, Beside, Beside, Over]);
    assert_eq!(weights(5, &[grey, opaque]).unwrap(), (vec![0, 51, 10, 20, 20], vec![Base, Over, Over, Beside, Beside]));
}

#[test]
fn a_count_that_does_not_fit_gives_both_numbers() {
    for (layers, expected) in [(2, "for 3 layers, and there are 2"), (4, "for 3 layers, and there are 4")] {
        let message = weights(layers, &[[10, 20, 20, 255]]).unwrap_err().to_string();
        assert!(message.contains(expected), "{message}");
    }
}

#[test]
fn a_folder_gives_each_map_by_its_name() {
    let folder = Folder::new();
    let save = |name: &str, pixel| RgbImage::from_pixel(2, 2, Rgb(pixel)).save(folder.place(name)).unwrap();
    save("m/Rough_Color.png", [1, 2, 3]);
    save("m/Rough_Displacement.png", [9; 3]);
    save("m/Rough_NormalDX.png", [128, 55, 200]);
    save("m/Rough_Roughness.png", [70; 3]);
    GrayImage::from_pixel(4, 4, Luma([80])).save(folder.path("m/rough-spec.PNG")).unwrap();
    folder.write("m/._Rough_Color.png", "not an image");

    let material = &load(&folder, &["m"], &[]).unwrap().layers[0].material;
    assert_eq!(material.pack_albedo(material.size())[(3, 3)].0[..3], [1, 2, 3]);
    assert_eq!(material.pack_finish(material.size())[(3, 3)].0, [128, 200, 70, 80]);
}

#[test]
fn rules_put_rock_on_slopes_and_snow_on_top_in_any_order() {
    let folder = Folder::new();
    for name in ["meadow.png", "Rock023.png", "snow_02.png"] {
        RgbImage::new(1, 1).save(folder.path(name)).unwrap();
    }
    let rules = |layers: &[&str]| {
        let layers = load(&folder, layers, &[]).unwrap().layers;
        [1, 2].map(|index| if let Cover::Rule(rule) = layers[index].cover { rule } else { panic!("no rule") })
    };
    let [rock, snow] = rules(&["meadow.png", "Rock023.png", "snow_02.png"]);
    assert!((24.0..=41.0).contains(&rock.slope.from) && rock.height.from < 0.0);
    assert!(snow.height.from > 500.0 && snow.slope.to < 90.0);
    let [snow_first, meadow] = rules(&["Rock023.png", "snow_02.png", "meadow.png"]);
    assert_eq!((meadow.slope.to, meadow.height.to), (rock.slope.from, snow_first.height.from));
}

#[test]
fn a_poly_haven_folder_works_with_its_exr_and_packed_maps() {
    let folder = Folder::new();
    let save = |name: &str, pixel| RgbImage::from_pixel(2, 2, Rgb(pixel)).save(folder.place(name)).unwrap();
    save("rough_rock_1k/textures/rough_rock_diff_1k.png", [1, 2, 3]);
    save("rough_rock_1k/textures/rough_rock_arm_1k.png", [255, 70, 0]);
    save("rough_rock_1k/textures/rough_rock_nor_dx_1k.png", [0; 3]);
    let normal = [("R", vec![0.2; 4]), ("G", vec![0.6; 4]), ("B", vec![1.0; 4])];
    crate::formats::pictures::exr(&folder, "rough_rock_1k/textures/rough_rock_nor_gl_1k.exr", UVec2::splat(2), &normal);
    let material = &load(&folder, &["rough_rock_1k"], &[]).unwrap().layers[0].material;
    assert_eq!(
        (material.albedo[(0, 0)].0, material.pack_finish(UVec2::ONE)[(0, 0)].0),
        ([1, 2, 3], [51, 153, 70, 128])
    );
}

#[test]
fn a_normal_map_whose_name_does_not_say_is_told_by_its_own_slopes() {
    let folder = Folder::new();
    RgbImage::new(1, 1).save(folder.place("m/albedo.png")).unwrap();
    // The normals of the height sin x · sin y, with y running down the image.
    let normals = |green_up: f32| {
        RgbImage::from_fn(32, 32, |x, y| {
            let ((sin_x, cos_x), (sin_y, cos_y)) = ((x as f32 / 3.0).sin_cos(), (y as f32 / 3.0).sin_cos());
            Rgb([-cos_x * sin_y, green_up * sin_x * cos_y, 1.0].map(|tilt| (127.5 + 60.0 * tilt).round() as u8))
        })
    };
    for green_up in [1.0, -1.0] {
        normals(green_up).save(folder.path("m/normal.png")).unwrap();
        let read = load(&folder, &["m"], &[]).unwrap().layers[0].material.normal.clone().unwrap();
        assert!(read.iter().zip(normals(1.0).iter()).all(|(read, expected)| read.abs_diff(*expected) <= 1));
    }
}
