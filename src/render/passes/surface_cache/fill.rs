//! The virtual texture's update, in three dispatches: keep the pages that are still wanted, claim slots for the missing
//! ones, and fill those.

use std::mem::offset_of;

use anyhow::Result;
use glam::UVec3;

use super::{Pages, Work};
use crate::constants::{self as binding, CLAIM_GROUP_SIDE, PAGE_LEVELS, by_index};
use crate::gpu::{Barrier, Descriptor, Use};
use crate::render::frame::Frame;

pub(super) fn record(frame: &mut Frame, &Pages { pool, programs, window, table, .. }: &Pages) -> Result<()> {
    let own_set = frame.recorder.write_descriptors(&by_index([
        (binding::TABLE_BINDING, Descriptor::Storage(table.untyped())),
        (binding::LIGHT_PAGES_BINDING, Descriptor::StorageImage(&pool.light)),
        (binding::NORMAL_ROUGHNESS_PAGES_BINDING, Descriptor::StorageImage(&pool.normal_roughness)),
        (binding::SLOTS_BINDING, Descriptor::Storage(pool.slots.slice().untyped())),
        (binding::LISTS_BINDING, Descriptor::Storage(pool.lists.slice().untyped())),
        (binding::WORK_BINDING, Descriptor::Storage(pool.work.slice().untyped())),
    ]))?;
    let sets = [frame.shared_set, own_set];
    let entries = window.window_size.map(|side| side.div_ceil(CLAIM_GROUP_SIDE)).extend(PAGE_LEVELS);
    let images = |from, to| [&pool.light, &pool.normal_roughness].map(|image| Barrier::image(image, from, to));
    let (before, after) =
        (|from| Barrier::memory(from, Use::ComputeWrite), |to| Barrier::memory(Use::ComputeWrite, to));

    frame.recorder.labelled(c"fill", |recorder| {
        let [light, normals] = images(Use::FragmentRead, Use::ComputeWrite);
        recorder.barriers(&[light, normals, before(Use::CopyTarget), before(Use::FragmentWrite)]);
        recorder.dispatch(&programs.keep, &sets, UVec3::new(pool.shape.rows, 1, 1))?;
        recorder.barriers(&[after(Use::ComputeWrite)]);
        recorder.dispatch(&programs.claim, &sets, entries)?;
        recorder.barriers(&[after(Use::ComputeWrite), after(Use::Indirect)]);
        recorder.dispatch_indirect(&programs.fill, &sets, pool.work.slice().field(offset_of!(Work, fill)))?;
        let [light, normals] = images(Use::ComputeWrite, Use::FragmentRead);
        recorder.barriers(&[light, normals, after(Use::FragmentRead)]);
        recorder.end_span("fill");
        Ok(())
    })
}
