//! What can go wrong in the backend, worded for the person who ran the program.

use std::env::consts::OS;

use ash::vk;

use crate::gpu::device::loader::{driver_advice, layer_advice};

/// A result of the backend.
pub type Result<T> = std::result::Result<T, Error>;

/// A failure of the backend.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// There is no Vulkan loader, or it found no driver.
    #[error("no Vulkan driver was found ({0}); {advice}", advice = driver_advice(OS))]
    NoDriver(String),
    /// Validation was asked for, and the layer is missing.
    #[error("the Khronos validation layer is not installed; {}", layer_advice(OS))]
    NoValidationLayer,
    /// No device fits the request.
    #[error("{0}")]
    NoDevice(String),
    /// The device cannot do what was asked: a limit is passed, or a feature is missing.
    #[error("{0}")]
    Unsupported(String),
    /// The caller broke a rule of this interface, such as locking past the end of a buffer.
    #[error("{0}")]
    Misuse(String),
    /// Memory for a resource could not be had.
    #[error("no GPU memory for the {name} ({} MiB): {reason}", bytes.div_ceil(1 << 20))]
    OutOfMemory {
        /// The resource's debug name.
        name: String,
        /// The bytes that the resource needed.
        bytes: u64,
        /// What the allocator said.
        reason: String,
    },
    /// Something still held the device when it was closed.
    #[error("the device was closed while still in use; live allocations: {0:?}")]
    Leaked(Vec<String>),
    /// The validation layer found fault.
    #[error("the validation layer printed {} message(s)", .0.len())]
    Validation(Vec<String>),
    /// A Vulkan call failed.
    #[error("{call} failed with {result:?}")]
    Vulkan {
        /// The call's name.
        call: &'static str,
        /// What the call returned.
        result: vk::Result,
    },
}

/// Names the Vulkan call that a `VkResult` came from.
pub(super) trait During<T> {
    fn during(self, call: &'static str) -> Result<T>;
}

impl<T> During<T> for std::result::Result<T, vk::Result> {
    fn during(self, call: &'static str) -> Result<T> {
        self.map_err(|result| Error::Vulkan { call, result })
    }
}
