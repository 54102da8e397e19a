//! Locks, mipmaps, deletion and validation.

use fastrand::Rng;
use oreum::glam::UVec2;
use oreum::gpu::{Buffer, Error, Heap, Image, ImageDesc, RecorderRing, Rect, Staging, Use, vk};

use crate::harness::{on_both_devices, open};

#[test]
fn a_buffer_holds_what_random_locks_wrote() {
    on_both_devices(|device| {
        let mut random = Rng::with_seed(1);
        let mut staging = Staging::new(device).unwrap();
        let mut model: Vec<u32> = (0..20_000).collect();
        let buffer = Buffer::<u32>::indices(device, "test", model.len(), Heap::Device).unwrap();
        staging.fill(&buffer, model.iter().copied()).unwrap();
        for _ in 0..200 {
            // Some are larger than a harsh device's whole ring.
            let (start, most) = (random.usize(..15_000), random.choice([3, 500, 5000]).unwrap());
            let range = start..start + random.usize(1..most);
            let written: Vec<_> = range.clone().map(|_| random.u32(..)).collect();
            let mut lock = staging.lock(&buffer, range.clone()).unwrap();
            lock.copy_from_slice(&written);
            // A lock that is dropped uploads nothing.
            if random.u32(0..4) > 0 {
                lock.unlock().unwrap();
                model[range].copy_from_slice(&written);
            }
        }
        assert!(*staging.lock_read_only(&buffer, 0..model.len()).unwrap() == model);
        assert_eq!(*staging.lock_read_only(&buffer, 7..10).unwrap(), model[7..10]);
    });
}

#[test]
fn an_array_holds_what_random_rectangles_wrote_at_any_pitch() {
    let [_, harsh_pitch] = on_both_devices(|device| {
        let (mut random, size) = (Rng::with_seed(2), UVec2::new(131, 77));
        let mut staging = Staging::new(device).unwrap();
        let desc = ImageDesc { layers: Some(3), ..ImageDesc::texture("test", vk::Format::R8_UNORM, size) };
        let image = Image::new(&mut staging, &desc).unwrap();
        let mut model = [0, 1, 2].map(|layer| vec![layer; size.element_product() as usize]);
        (0..)
            .zip(&model)
            .for_each(|(layer, texels)| staging.fill_rect::<u8>(&image, image.rect(layer), texels).unwrap());
        for _ in 0..100 {
            let origin = UVec2::new(random.u32(..size.x), random.u32(..size.y));
            let extent = UVec2::new(random.u32(1..=size.x - origin.x), random.u32(1..=size.y - origin.y));
            let rect = Rect { origin, size: extent, layer: random.u32(..3), level: 0 };
            let mut lock = staging.lock_rect::<u8>(&image, rect).unwrap();
            for (y, row) in (origin.y..).zip(lock.rows_mut()) {
                let written = &mut model[rect.layer as usize][(y * size.x + origin.x) as usize..][..row.len()];
                random.fill(written);
                row.copy_from_slice(written);
            }
            lock.unlock().unwrap();
        }
        for (layer, texels) in (0..).zip(&model) {
            assert!(staging.lock_rect_read_only::<u8>(&image, image.rect(layer)).unwrap().to_vec() == *texels);
        }
        staging.lock_rect::<u8>(&image, image.rect(0)).unwrap().pitch()
    });
    assert_eq!(harsh_pitch, 256);
}

#[test]
fn every_mip_level_of_every_layer_can_be_locked_by_itself() {
    on_both_devices(|device| {
        let mut staging = Staging::new(device).unwrap();
        let texture = ImageDesc::texture("test", vk::Format::R8G8B8A8_SRGB, UVec2::new(8, 4));
        let image = Image::new(&mut staging, &ImageDesc { layers: Some(2), mipmapped: true, ..texture }).unwrap();
        let parts = || (0..2).flat_map(|layer| (0..4).map(move |level| (layer, level)));
        let texels = |layer: u32, level: u32| vec![[(10 * layer + level) as u8; 4]; [32, 8, 2, 1][level as usize]];
        for (layer, level) in parts() {
            staging.fill_rect(&image, image.level_rect(layer, level), &texels(layer, level)).unwrap();
        }
        for (layer, level) in parts() {
            let read = staging.lock_rect_read_only::<[u8; 4]>(&image, image.level_rect(layer, level)).unwrap();
            assert_eq!(read.to_vec(), texels(layer, level));
        }
    });
}

#[test]
fn misuse_and_limits_are_errors() {
    on_both_devices(|device| {
        let mut staging = Staging::new(device).unwrap();
        let buffer = Buffer::<u16>::indices(device, "test", 10, Heap::Device).unwrap();
        assert!(matches!(staging.lock(&buffer, 5..11).err(), Some(Error::Misuse(_))));
        assert!(matches!(staging.fill(&buffer, 0..9), Err(Error::Misuse(_))));
        assert!(matches!(staging.fill(&buffer, 0..11), Err(Error::Misuse(_))));
        assert!(matches!(
            Buffer::<u32>::indices(device, "test", usize::MAX / 2, Heap::Device).err(),
            Some(Error::Unsupported(_))
        ));

        let desc = ImageDesc::texture("test", vk::Format::R32_SFLOAT, UVec2::splat(4));
        let image = Image::new(&mut staging, &desc).unwrap();
        assert!(matches!(staging.lock_rect::<u16>(&image, image.rect(0)).err(), Some(Error::Misuse(_))));
        assert!(matches!(staging.lock_rect::<f32>(&image, image.rect(1)).err(), Some(Error::Misuse(_))));
        let size = UVec2::new(device.limits().max_image_side + 1, 1);
        assert!(matches!(Image::new(&mut staging, &ImageDesc { size, ..desc }).err(), Some(Error::Unsupported(_))));
    });
}

#[test]
fn a_dropped_buffer_lives_until_its_upload_has_run() {
    on_both_devices(|device| {
        let is_alive = || device.allocations().contains(&"doomed".to_owned());
        let mut staging = Staging::new(device).unwrap();
        staging.fill(&Buffer::<u32>::indices(device, "doomed", 100, Heap::Device).unwrap(), 0..100).unwrap();
        device.wait_idle().unwrap();
        assert!(is_alive(), "its copy is recorded and not yet submitted");
        device.wait(staging.flush().unwrap()).unwrap();
        assert!(!is_alive());
    });
}

#[test]
fn a_leak_fails_the_close() {
    let device = open(false);
    let _kept = Buffer::<u32>::indices(&device, "kept", 1, Heap::Device).unwrap();
    assert!(matches!(device.close(), Err(Error::Leaked(names)) if names == ["kept"]));
}

/// Without this, a layer that failed to load would make every other test pass.
#[test]
fn synchronization_validation_sees_a_deliberate_hazard() {
    let device = open(false);
    {
        let mut staging = Staging::new(&device).unwrap();
        // A lock's barriers lead from and to the resting use, and this one orders nothing.
        let buffer = Buffer::<u32>::new(&device, "unguarded", 4, vk::BufferUsageFlags::empty(), Use::Nothing).unwrap();
        staging.fill(&buffer, 0..4).unwrap();
        staging.fill(&buffer, 0..4).unwrap();
        staging.flush().unwrap();
    }
    let Err(Error::Validation(messages)) = device.close() else { panic!("the layer said nothing") };
    assert!(messages.iter().any(|message| message.contains("SYNC-HAZARD-WRITE-AFTER-WRITE")), "{messages:?}");
}

#[test]
fn a_recorder_cannot_be_submitted_by_another_ring() {
    let device = open(false);
    let (mut staging, mut recorders) = (Staging::new(&device).unwrap(), RecorderRing::new(&device, "test").unwrap());
    std::mem::swap(staging.recorder().unwrap(), recorders.begin().unwrap());
    for refused in [recorders.submit(), staging.flush()] {
        assert!(refused.unwrap_err().to_string().contains("another ring"));
    }
}

#[test]
#[should_panic = "kept beyond its recording"]
fn discard_space_cannot_be_used_in_a_later_frame() {
    let mut recorders = RecorderRing::new(&open(false), "test").unwrap();
    let stale = recorders.begin().unwrap().write_discard(&[0_u32]).unwrap();
    recorders.submit().unwrap();
    recorders.begin().unwrap().buffer_barrier(&stale, Use::Nothing, Use::ShaderRead);
}

#[test]
fn one_pass_draws_to_views_of_two_layers_of_one_level_and_to_nothing_else() {
    use oreum::gpu::{Barrier, GraphicsPipelineDesc, Load, Pipeline, RenderingDesc};
    let fragment = "#version 460
        layout(location = 0) in vec2 position;
        layout(location = 0) out vec4 colors[2];
        void main() { colors[0] = vec4(1, 0, 0, 1); colors[1] = vec4(0, 1, 0, 1); }";
    let shaders = [oreum::render::shaders::FULLSCREEN_VERT, crate::glsl::compile("two.frag", fragment).unwrap()];
    on_both_devices(|device| {
        let (mut staging, format) = (Staging::new(device).unwrap(), vk::Format::R8G8B8A8_UNORM);
        let mut desc =
            ImageDesc { layers: Some(3), mipmapped: true, ..ImageDesc::texture("array", format, UVec2::new(16, 8)) };
        desc.usage |= vk::ImageUsageFlags::COLOR_ATTACHMENT;
        let array = Image::new(&mut staging, &desc).unwrap();
        let views = [2..3, 0..1].map(|layers| array.view(1..2, layers).unwrap());
        assert!(
            views[0].size() == UVec2::new(8, 4) && array.view(0..6, 0..1).is_err() && array.view(0..1, 3..4).is_err()
        );
        let pipeline = Pipeline::graphics(device, &GraphicsPipelineDesc::new("two", &shaders, [format; 2])).unwrap();

        let recorder = staging.recorder().unwrap();
        recorder.image_barrier(&array, Use::ShaderRead, Use::CopyTarget);
        recorder.clear_image(&array);
        recorder.image_barrier(&array, Use::CopyTarget, Use::ShaderRead);
        assert!(recorder.dispatch(&pipeline, &[], [1; 3].into()).unwrap_err().to_string().contains("graphics"));
        recorder.barriers(&views.each_ref().map(|view| Barrier::discard(view, Use::ShaderRead, Use::ColorAttachment)));
        let color = views.each_ref().map(|view| (view, Load::DontCare));
        recorder.render(&RenderingDesc { label: c"two", color, depth: None, resolve: None }, |pass| {
            pass.bind_pipeline(&pipeline);
            pass.draw(0..3);
        });
        recorder.barriers(&views.each_ref().map(|view| Barrier::image(view, Use::ColorAttachment, Use::ShaderRead)));

        let mut is_all = |image: &Image, rect, color: [u8; 4]| {
            staging.lock_rect_read_only::<[u8; 4]>(image, rect).unwrap().to_vec().iter().all(|&texel| texel == color)
        };
        assert!(
            is_all(&array, array.level_rect(2, 1), [255, 0, 0, 255])
                && is_all(&array, array.level_rect(0, 1), [0, 255, 0, 255])
        );
        assert!(is_all(&array, array.level_rect(1, 1), [0; 4]) && is_all(&array, array.rect(2), [0; 4]));
        drop(array);
        assert!(is_all(&views[0], views[0].rect(0), [255, 0, 0, 255]));
    });
}
