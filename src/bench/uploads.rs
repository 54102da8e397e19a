//! The benchmark of ways to fill buffers and images.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Instant;

use anyhow::Result;
use glam::UVec2;

use super::BenchOptions;
use super::report::{Entry, Kind, Report, Sample, Status};
use super::rounds::{BUDGET_SECONDS, Plan};
use crate::gpu::{Buffer, Device, Heap, Image, ImageDesc, MappedImage, Staging, vk};

/// Sides of a square of four-byte texels, and the name of so many bytes.
const SIZES: [(u32, &str); 4] = [(32, "4 KiB"), (128, "64 KiB"), (512, "1 MiB"), (2048, "16 MiB")];
/// Uploads are timed in batches of about this many bytes, or of at most so many uploads, up to the batch's last copy.
const BATCH_BYTES: usize = 16 << 20;
const MOST_IN_BATCH: usize = 64;

#[derive(Clone, Copy, PartialEq)]
enum Method {
    /// Locks in the staging ring, with no wait until the batch ends.
    Ring,
    /// A new staging buffer, a submission and a wait for every upload.
    Fresh,
    /// Writes in place, with no copy.
    Mapped,
}

const METHODS: [(Method, &str); 3] = [(Method::Ring, "ring"), (Method::Fresh, "fresh"), (Method::Mapped, "mapped")];

enum Target {
    Buffer(Buffer<u32>),
    Image(Image),
    MappedImage(MappedImage),
}

struct Uploader {
    method: Method,
    staging: Staging,
    target: Target,
    entry: usize,
}

/// Times each way of uploading at several sizes, and checks the bytes by reading them back.
pub fn compare_uploads(device: &Arc<Device>, options: &BenchOptions) -> Result<Report> {
    let mut report = Report::new(Kind::Uploads, device, BTreeMap::new());
    let cases = ["buffer", "image"].into_iter().flat_map(|kind| SIZES.map(|size| (kind, size)));
    for (kind, (side, bytes)) in cases.take_while(|_| !options.is_stopped()) {
        let (name, size) = (format!("{kind} {bytes}"), UVec2::splat(side));
        let mut data = vec![0_u32; size.element_product() as usize];
        let (mut entries, mut uploaders) = (Vec::new(), Vec::new());
        // The last is the control.
        for (entry, (method, method_name)) in METHODS.into_iter().enumerate().chain([(0, METHODS[0])]) {
            if entry == entries.len() {
                entries.push(Entry {
                    memory_bytes: Some(size_of_val(&*data) as u64),
                    ..Entry::new(method_name, Some(name.clone()))
                });
            }
            match Uploader::new(device, method, kind == "image", size, entry) {
                Ok(uploader) => uploaders.push(uploader),
                Err(error) => entries[entry].fail(Status::Unsupported, format!("{error:#}")),
            }
        }

        fastrand::fill(bytemuck::cast_slice_mut(&mut data));
        let start = Instant::now();
        uploaders.iter_mut().try_for_each(|uploader| uploader.time_batch(&data).map(drop))?;
        let seconds = BUDGET_SECONDS / 2.0 / (2 * SIZES.len()) as f64;
        let plan = Plan::fitting(options, seconds, start.elapsed().as_secs_f64(), 0.0);
        // Other bytes than the warm-up's, so that a timed upload that does nothing is found out.
        data.iter_mut().for_each(|word| *word = !*word);
        let rounds = plan.run(&name, uploaders.len(), options, |index, _| {
            (0..plan.frames).map(|_| uploaders[index].time_batch(&data)).collect()
        })?;

        for uploader in uploaders.iter_mut().filter(|_| !rounds[0].is_empty()) {
            if uploader.read_back()? != data {
                entries[uploader.entry]
                    .fail(Status::Mismatch, "the bytes that were read back are not those uploaded".into());
            }
        }
        report.add_case(Some(name), entries, uploaders.iter().map(|uploader| uploader.entry).zip(rounds).collect());
    }
    report.finish(options)
}

impl Uploader {
    fn new(device: &Arc<Device>, method: Method, is_image: bool, size: UVec2, entry: usize) -> Result<Self> {
        let mut staging = if method == Method::Ring { Staging::new(device)? } else { Staging::without_ring(device)? };
        let (name, format) = ("upload target", vk::Format::R8G8B8A8_UNORM);
        let target = match (is_image, method) {
            (true, Method::Mapped) => Target::MappedImage(MappedImage::new(&mut staging, name, format, size)?),
            (true, _) => Target::Image(Image::new(&mut staging, &ImageDesc::texture(name, format, size))?),
            (false, _) => {
                let heap = if method == Method::Mapped { Heap::Mapped } else { Heap::Device };
                Target::Buffer(Buffer::vertices(device, name, size.element_product() as usize, heap)?)
            }
        };
        Ok(Self { method, staging, target, entry })
    }

    fn time_batch(&mut self, data: &[u32]) -> Result<Sample> {
        let (count, start) = ((BATCH_BYTES / size_of_val(data)).clamp(1, MOST_IN_BATCH), Instant::now());
        (0..count).try_for_each(|_| self.upload(data))?;
        self.finish()?;
        let frame_ms = start.elapsed().as_secs_f32() * 1e3 / count as f32;
        Ok(Sample { frame_ms, uploaded_bytes: size_of_val(data) as u64, ..Sample::default() })
    }

    fn upload(&mut self, data: &[u32]) -> Result<()> {
        match (&mut self.target, self.method) {
            (Target::Buffer(buffer), Method::Mapped) => buffer.write_in_place(data)?,
            (Target::Buffer(buffer), _) => self.staging.write(buffer, data)?,
            (Target::Image(image), _) => self.staging.fill_rect(image, image.rect(0), data)?,
            (Target::MappedImage(image), _) => image.write_in_place(data)?,
        }
        if self.method == Method::Fresh { self.finish() } else { Ok(()) }
    }

    fn finish(&mut self) -> Result<()> {
        let ticket = self.staging.flush()?;
        Ok(self.staging.device().wait(ticket)?)
    }

    fn read_back(&mut self) -> Result<Vec<u32>> {
        let image = match &self.target {
            Target::Buffer(buffer) => return Ok(self.staging.lock_read_only(buffer, 0..buffer.count())?.to_vec()),
            Target::Image(image) => image,
            Target::MappedImage(mapped) => mapped.image(),
        };
        Ok(self.staging.lock_rect_read_only(image, image.rect(0))?.to_vec())
    }
}
