//! Secondary command buffers: one pass, recorded on several threads at once.

use arrayvec::ArrayVec;
use ash::vk;
use rayon::prelude::*;

use crate::gpu::commands::recorder::Recorder;
use crate::gpu::commands::rendering::{Attachments, Load, MAX_COLOR_ATTACHMENTS, Rendering, RenderingDesc};
use crate::gpu::error::{Error, Result};
use crate::gpu::resources::image::Image;

impl Recorder {
    /// `vkCmdExecuteCommands`: records one pass as `parts` secondary command buffers, each on a thread of its own.
    ///
    /// The parts run in order. `draw` gets its part's number. A part inherits no state, so each binds all that it needs.
    #[doc(alias = "vkCmdExecuteCommands")]
    pub fn render_in_parallel<'a, E: From<Error> + Send>(
        &mut self,
        desc: &RenderingDesc<'a, impl Copy + IntoIterator<Item = (&'a Image, Load)>>,
        parts: usize,
        draw: impl Fn(usize, &mut Rendering) -> std::result::Result<(), E> + Sync,
    ) -> std::result::Result<(), E> {
        let desc = &Attachments::of(desc);
        let record = |(part, secondary): (usize, &mut Self)| {
            secondary.begin_secondary(desc)?;
            let drawn = draw(part, &mut secondary.covering(desc));
            // SAFETY: it was begun above.
            let finished = unsafe { secondary.finish() }?;
            drawn.map(|()| finished)
        };
        let recorded = self.take_secondaries(parts)?.par_iter_mut().enumerate().map(record);
        let (buffers, traces): (Vec<_>, Vec<_>) = recorded.collect::<std::result::Result<_, E>>()?;

        self.in_pass(desc, vk::RenderingFlags::CONTENTS_SECONDARY_COMMAND_BUFFERS, |recorder| {
            let (device, commands) = recorder
                .command("execute_commands", |line| line.number("buffers", parts as u64).containing(traces.concat()));
            // SAFETY: see `Recorder`; all were recorded for these attachments, and live as long as this recording.
            unsafe { device.cmd_execute_commands(commands, &buffers) }
        });
        Ok(())
    }

    /// Secondary recorders that this recording has not used yet.
    fn take_secondaries(&mut self, count: usize) -> Result<&mut [Self]> {
        let (recorders, used) = (&mut self.secondaries, &mut self.secondaries_used);
        let taken = *used..*used + count;
        while recorders.len() < taken.end {
            recorders.push(Self::new(&self.device, "secondary", vk::CommandBufferLevel::SECONDARY)?);
        }
        *used = taken.end;
        recorders[taken.clone()].iter_mut().for_each(|secondary| secondary.part_of = self.recording);
        Ok(&mut recorders[taken])
    }

    fn begin_secondary(&mut self, desc: &Attachments) -> Result<()> {
        let formats: ArrayVec<_, MAX_COLOR_ATTACHMENTS> = desc.color.iter().map(|(color, _)| color.format()).collect();
        let mut attachments = vk::CommandBufferInheritanceRenderingInfo::default()
            .color_attachment_formats(&formats)
            .depth_attachment_format(desc.depth.map_or(vk::Format::UNDEFINED, |(depth, _)| depth.format()))
            .rasterization_samples(vk::SampleCountFlags::from_raw(desc.first().desc.samples));
        let inheritance = vk::CommandBufferInheritanceInfo::default().push_next(&mut attachments);
        let flags = vk::CommandBufferUsageFlags::ONE_TIME_SUBMIT | vk::CommandBufferUsageFlags::RENDER_PASS_CONTINUE;
        // SAFETY: its primary has waited for the submission that last ran it, and lends it once in each recording.
        unsafe { self.restart(&vk::CommandBufferBeginInfo::default().flags(flags).inheritance_info(&inheritance)) }
    }
}
