//! A trace of what a device is asked to do: `oreum render --trace`.
//!
//! A recorder gives out its command buffer only in exchange for a description of the command, so the trace cannot
//! leave one out. A description is a closure, which is not called unless the device was opened for tracing.

mod event;
mod fold;

use std::collections::HashMap;
use std::fmt;

use ash::vk::{self, Handle};
use parking_lot::Mutex;

use super::device::Device;
pub(super) use event::{Event, Line};

/// The buffers and images that a device has created, and what it has submitted and waited for, in order.
///
/// Each line starts with a lock, or with a Vulkan call as ash names it, less the `cmd_`. It holds no address, offset
/// or time, so two traces can be compared line by line.
#[derive(Debug, Default)]
pub struct Trace(Vec<Event>);

impl Trace {
    /// This trace, with each run of repeating lines given once. Numbers that vary within a run become ranges.
    pub fn folded(self) -> Self {
        Self(fold::fold(self.0))
    }
}

impl fmt::Display for Trace {
    fn fmt(&self, to: &mut fmt::Formatter) -> fmt::Result {
        self.0.iter().try_for_each(|event| event.write(to, 0))
    }
}

/// What a device keeps while it is traced.
#[derive(Default)]
pub(super) struct Tracer {
    /// Vulkan takes debug names, and never gives them back.
    names: Mutex<HashMap<(vk::ObjectType, u64), String>>,
    events: Mutex<Vec<Event>>,
}

impl Tracer {
    pub(super) fn set_name<H: Handle>(&self, handle: H, name: &str) {
        self.names.lock().insert((H::TYPE, handle.as_raw()), name.to_owned());
    }

    fn name_of<H: Handle>(&self, handle: H) -> String {
        self.names.lock().get(&(H::TYPE, handle.as_raw())).cloned().unwrap_or_default()
    }
}

impl Device {
    /// All that has happened since the last call. It is empty without [`DeviceOptions::trace`](super::DeviceOptions).
    pub fn take_trace(&self) -> Trace {
        Trace(self.tracer.as_ref().map(|tracer| std::mem::take(&mut *tracer.events.lock())).unwrap_or_default())
    }

    /// Traces what happens at once, and is not recorded for later.
    pub(super) fn trace(&self, call: &'static str, describe: impl FnOnce(Line) -> Line) {
        if let Some(tracer) = &self.tracer {
            let event = Event::new(tracer, call, describe);
            tracer.events.lock().push(event);
        }
    }
}
