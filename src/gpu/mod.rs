//! The Vulkan 1.3 backend: one file per concept, no knowledge of terrain, and all of Oreum's `unsafe`.
//!
//! In the order in which a program meets them:
//!
//! 1. An [`Instance`] lists [`Adapter`]s, and a [`Device`] opens one. [`OpenOptions`] takes those steps at once.
//! 2. [`Buffer`]s and [`Image`]s live in device-local memory. [`Staging`] fills them and reads them back, in
//!    the manner of Direct3D's `Lock` and `LockRect`.
//! 3. A [`RecorderRing`] hands out a [`Recorder`] per frame in flight. Every command goes through one, and so
//!    can be [traced](Trace).
//! 4. A [`Swapchain`] shows the result on a [`Surface`].
//!
//! The safe interface answers for lifetimes and for mapped memory: anything may be dropped at any time, and the CPU
//! never touches bytes that the GPU is using. It does not repeat the validation layer. A wrong barrier, an index
//! past the end of a buffer, bad SPIR-V or another device's resource is the caller's to avoid,
//! and [`OpenOptions::validate`] finds most of them.
#![allow(unsafe_code)]

mod commands;
mod device;
mod error;
mod locks;
pub(crate) mod pipelines;
mod present;
mod resources;
mod trace;

pub use ash::vk;
pub use commands::barrier::{Barrier, Use};
pub use commands::draw::{Draw, IndexedDraw};
pub use commands::recorder::Recorder;
pub use commands::recorder_ring::{FRAMES_IN_FLIGHT, RecorderRing};
pub use commands::rendering::{Load, MAX_COLOR_ATTACHMENTS, Rendering, RenderingDesc};
pub use commands::timeline::TimelineValue;
pub use commands::timestamps::Clock;
pub use device::adapter::Adapter;
pub use device::features::Features;
pub use device::host::{HostCommands, HostDevice};
pub use device::instance::Instance;
pub use device::limits::Limits;
pub use device::open::OpenOptions;
pub use device::requirements::{REQUIREMENTS, Requirement, first_shortfall};
pub use device::validation::ValidationLog;
pub use device::workarounds::Workarounds;
pub use device::{Device, DeviceOptions};
pub use error::{Error, Result};
pub use locks::discard::DiscardLock;
pub use locks::lock::{BufferLock, RectLock};
pub use locks::mapped::MappedImage;
pub use locks::readback::{ReadLock, ReadRectLock};
pub use locks::staging::Staging;
pub use pipelines::compute::MAX_WORKGROUPS;
pub use pipelines::descriptors::{Descriptor, DescriptorSet};
pub use pipelines::graphics::{DepthTest, GraphicsPipelineDesc, VertexBinding};
#[cfg(feature = "watch-shaders")]
pub(crate) use pipelines::overrides::Spirv;
pub use pipelines::pipeline::Pipeline;
pub use pipelines::shader::Shader;
pub use pipelines::statistics::ShaderStatistics;
pub use present::surface::Surface;
pub(crate) use present::swapchain::is_srgb;
pub use present::swapchain::{Presented, Swapchain};
pub use resources::buffer::{Buffer, BufferSlice, Index};
pub use resources::image::{Image, ImageDesc, Rect};
pub use resources::memory::Heap;
pub use resources::sampler::Sampler;
pub use trace::Trace;
