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
//! and [`InstanceOptions::validate`] finds most of them.
#![allow(unsafe_code)]

mod adapter;
mod barrier;
mod buffer;
mod compute;
mod deletion;
mod descriptors;
mod device;
mod discard;
mod draw;
mod error;
mod features;
mod handle;
mod host;
mod image;
mod instance;
mod layout;
mod limits;
mod lock;
mod mapped;
mod memory;
mod open;
#[cfg(feature = "watch-shaders")]
mod overrides;
mod pipeline;
mod pitch;
mod readback;
mod recorder;
mod recorder_ring;
#[cfg(any(test, feature = "watch-shaders"))]
pub(crate) mod reflection;
mod rendering;
mod ring;
mod sampler;
mod secondary;
mod shader;
mod staging;
mod surface;
mod swapchain;
mod timeline;
mod timestamps;
mod trace;
mod transfer;
mod validation;
mod workarounds;

pub use adapter::Adapter;
pub use ash::vk;
pub use barrier::{Barrier, Use};
pub use buffer::{Buffer, BufferSlice, Heap, Index};
pub use compute::{ComputePipeline, MAX_WORKGROUPS};
pub use descriptors::{Descriptor, DescriptorSet};
pub use device::{Device, DeviceOptions};
pub use discard::DiscardLock;
pub use draw::{Draw, IndexedDraw};
pub use error::{Error, Result};
pub use features::Features;
pub use host::{HostCommands, HostDevice};
pub use image::{Image, ImageDesc, Rect};
pub use instance::{Instance, InstanceOptions};
pub use limits::Limits;
pub use lock::{BufferLock, RectLock};
pub use mapped::MappedImage;
pub use open::OpenOptions;
#[cfg(feature = "watch-shaders")]
pub(crate) use overrides::Spirv;
pub use pipeline::{DepthTest, GraphicsPipelineDesc, Pipeline, VertexBinding};
pub use readback::{ReadLock, ReadRectLock};
pub use recorder::Recorder;
pub use recorder_ring::{FRAMES_IN_FLIGHT, RecorderRing};
pub use rendering::{Load, MAX_COLOR_ATTACHMENTS, Rendering, RenderingDesc};
pub use sampler::Sampler;
pub use shader::Shader;
pub use staging::Staging;
pub use surface::Surface;
pub(crate) use swapchain::is_srgb;
pub use swapchain::{Presented, Swapchain};
pub use timeline::TimelineValue;
pub use timestamps::Clock;
pub use trace::Trace;
pub use validation::ValidationLog;
pub use workarounds::Workarounds;
