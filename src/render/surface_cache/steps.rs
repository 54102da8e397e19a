//! What one frame records of the cache, with every barrier between its steps.

use std::ffi::CStr;
use std::mem::offset_of;

use anyhow::Result;
use glam::UVec3;

use super::pool::{Pool, Work};
use super::programs::Programs;
use super::window::{PAGE_LEVELS, PageWindow};
use crate::gpu::{BufferSlice, Descriptor, Image, Load, Pipeline, Rendering, RenderingDesc, Use};
use crate::render::frame::{Frame, bind};

/// `local_size_x` and `local_size_y` in `claim.comp`.
const CLAIM_SIDE: u32 = 8;

pub(super) struct Steps<'a> {
    pub pool: &'a Pool,
    pub programs: &'a Programs,
    pub window: &'a PageWindow,
    pub table: BufferSlice<'a, u32>,
    pub start: Work,
}

impl Steps<'_> {
    pub fn record(&self, frame: &mut Frame, is_all_stale: bool) -> Result<()> {
        self.reset(frame, is_all_stale);
        frame.recorder.image_barrier(&frame.targets.depth, Use::DepthAttachment, Use::DepthRead);
        self.over_ground(frame, c"request", None, |pass, bind| {
            bind(pass, &self.programs.request).map(|()| pass.draw(0..3))
        })?;
        self.fill(frame)?;
        // The GPU has left one of the two draws empty.
        let color = frame.next_color();
        self.over_ground(frame, c"shade", Some(color), |pass, bind| {
            bind(pass, &self.programs.from_cache)?;
            pass.draw_indirect(self.pool.work.slice().field(offset_of!(Work, from_cache)));
            bind(pass, &self.programs.direct)?;
            pass.draw_indirect(self.pool.work.slice().field(offset_of!(Work, direct)));
            Ok(())
        })?;
        frame.recorder.image_barrier(&frame.targets.depth, Use::DepthRead, Use::DepthAttachment);
        Ok(())
    }

    fn reset(&self, frame: &mut Frame, is_all_stale: bool) {
        // The frame before may still be at its steps.
        frame.recorder.memory_barrier(Use::FragmentRead, Use::CopyTarget);
        frame.recorder.memory_barrier(Use::ComputeWrite, Use::CopyTarget);
        frame.recorder.clear_buffer(&self.table);
        frame.recorder.update_buffer(&self.pool.work.slice(), &self.start);
        if is_all_stale {
            frame.recorder.clear_buffer(&self.pool.slots.slice());
        }
        frame.recorder.memory_barrier(Use::CopyTarget, Use::FragmentWrite);
    }

    fn fill(&self, frame: &mut Frame) -> Result<()> {
        let Pool { shape, light, finish, slots, lists, work, .. } = self.pool;
        let buffers = [self.table.untyped(), slots.slice().untyped(), lists.slice().untyped(), work.slice().untyped()];
        let ([table, slots, lists, counts], images) = (buffers.map(Descriptor::Storage), [light, finish]);
        let [light, finish] = images.map(Descriptor::StorageImage);
        let sets = [&frame.shared[..], &[table, slots, lists, counts, light, finish]];
        let entries = self.window.window_size.map(|side| side.div_ceil(CLAIM_SIDE)).extend(PAGE_LEVELS);

        frame.recorder.labelled(c"fill", |recorder| {
            images.iter().for_each(|image| recorder.image_barrier(image, Use::FragmentRead, Use::ComputeWrite));
            recorder.memory_barrier(Use::CopyTarget, Use::ComputeWrite);
            recorder.memory_barrier(Use::FragmentWrite, Use::ComputeWrite);
            recorder.dispatch(&self.programs.keep, &sets, UVec3::new(shape.rows, 1, 1))?;
            recorder.memory_barrier(Use::ComputeWrite, Use::ComputeWrite);
            recorder.dispatch(&self.programs.claim, &sets, entries)?;
            recorder.memory_barrier(Use::ComputeWrite, Use::ComputeWrite);
            recorder.memory_barrier(Use::ComputeWrite, Use::Indirect);
            recorder.dispatch_indirect(&self.programs.fill, &sets, work.slice().field(offset_of!(Work, fill)))?;
            recorder.memory_barrier(Use::ComputeWrite, Use::FragmentRead);
            images.iter().for_each(|image| recorder.image_barrier(image, Use::ComputeWrite, Use::FragmentRead));
            recorder.end_span("fill");
            Ok(())
        })
    }

    /// A pass in which the depth test leaves the sky out. `draw` gets a function that binds a pipeline and its sets.
    fn over_ground(
        &self,
        frame: &mut Frame,
        label: &'static CStr,
        color: Option<(&Image, Load)>,
        draw: impl FnOnce(&mut Rendering, &dyn Fn(&mut Rendering, &Pipeline) -> Result<()>) -> Result<()>,
    ) -> Result<()> {
        let (depth, pool) = (&frame.targets.depth, self.pool);
        let own = [
            Descriptor::Storage(self.table.untyped()),
            Descriptor::Depth(depth, &pool.nearest),
            Descriptor::Texture(&pool.light, &pool.linear),
            Descriptor::Texture(&pool.finish, &pool.linear),
        ];
        let bind_all = |pass: &mut Rendering, pipeline: &Pipeline| {
            bind(pass, pipeline, &frame.shared).and_then(|()| Ok(pass.bind_descriptors(pipeline, 1, &own)?))
        };
        let desc = RenderingDesc { label, color, depth: Some((depth, Load::ReadOnly)), resolve: None };
        frame.recorder.render(&desc, |pass| draw(pass, &bind_all))?;
        frame.recorder.end_span(label.to_str()?);
        Ok(())
    }
}
