//! A frame, from first to last: uploads, selection, and the list of passes.

use std::sync::Arc;
use std::time::Instant;

use anyhow::{Context, Result, ensure};

use super::{PreparedPath, Renderer};
use crate::gpu::{HostCommands, vk::ImageUsageFlags as Usage};
use crate::render::frame::camera::{FrameCamera, HostCamera};
use crate::render::frame::targets::{HostTargets, OffscreenTargets, Targets};
use crate::render::frame::{Frame, stats::FrameStats, uniforms::FrameUniforms};
use crate::render::gpu_terrain::tile_arrays::TileUpload;
use crate::render::passes::{resolve, select, sky, water};
use crate::render::paths::{Drawn, SurfaceKind};
use crate::render::pipelines::{plan, variant::Variant};
use crate::scene::{Camera, Drawing, View};
use crate::terrain::TerrainChange;

/// Records the caller's objects, with [`Frame::object_pass`].
type Objects<'a> = &'a mut dyn FnMut(&mut Frame) -> Result<()>;

impl Renderer {
    /// Records and submits one frame. It waits if the frame before the last is still being drawn. It waits for streamed
    /// tiles too, unless the stream has [stopped waiting](crate::terrain::Stream::stop_waiting).
    pub fn draw(&mut self, path: &mut PreparedPath, view: &View) -> Result<FrameStats> {
        self.draw_offscreen(path, view, None)
    }

    /// Draws a frame with objects among the terrain, which `objects` records with [`Frame::object_pass`]. All light stays
    /// linear until a resolve pass.
    pub fn draw_with(
        &mut self,
        path: &mut PreparedPath,
        view: &View,
        mut objects: impl FnMut(&mut Frame) -> Result<()>,
    ) -> Result<FrameStats> {
        self.draw_offscreen(path, view, Some(&mut objects))
    }

    /// Records one frame into a host program's command buffer, with the host's camera, size and samples in place of the view's.
    ///
    /// It replaces all that the targets hold, whatever their layouts. It leaves them in `COLOR_ATTACHMENT_OPTIMAL` and
    /// `DEPTH_STENCIL_ATTACHMENT_OPTIMAL`, ready for the host's next pass. Uploads are submitted before it returns.
    pub fn record(
        &mut self,
        commands: HostCommands,
        path: &mut PreparedPath,
        view: &View,
        camera: &HostCamera,
        HostTargets { color, depth }: HostTargets,
    ) -> Result<FrameStats> {
        let (size, msaa) = (color.size(), color.desc().samples);
        ensure!(
            (size, msaa) == (depth.size(), depth.desc().samples),
            "the colour and depth targets differ in size or samples"
        );
        for (target, usage) in [(color, Usage::COLOR_ATTACHMENT), (depth, Usage::DEPTH_STENCIL_ATTACHMENT)] {
            let desc = target.desc();
            ensure!(desc.usage.contains(usage), "a target lacks the usage {usage:?}");
            ensure!(desc.layers.is_none() && !desc.mipmapped, "a target must be a view of one layer and one level");
        }
        // So that no older frame is read back as the last one.
        self.offscreen = None;
        let mut view = View { size, drawing: Drawing { msaa, ..view.drawing }, ..*view };
        let camera = FrameCamera::of_host(camera, &view)?;
        view.camera =
            Camera { eye: camera.frustum.eye, target: camera.frustum.eye + camera.frustum.forward, ..view.camera };
        let targets = Targets { color, depth, resolve: None, reversed_z: camera.has_reversed_z(), is_hosts: true };
        self.frame(path, &view, &camera, targets, None, Some(commands))
    }

    /// Says that the command buffer of the last [`Self::record`] has been submitted, or abandoned. The next frame
    /// implies that, so call this only before a pause: until then, the device frees nothing that is dropped.
    pub fn host_has_submitted(&mut self) -> Result<()> {
        Ok(self.recorders.host_has_submitted()?)
    }

    fn draw_offscreen(&mut self, path: &mut PreparedPath, view: &View, objects: Option<Objects>) -> Result<FrameStats> {
        let wanted = (view.size, view.drawing.msaa, objects.is_some());
        // A frame that may be given up for its pipelines must leave the last picture to show meanwhile.
        let mut last = self.offscreen.take().filter(|targets| targets.made_for == wanted || !self.pipelines.waits);
        let kept = last.take_if(|targets| targets.made_for == wanted);
        let offscreen = kept.map_or_else(|| OffscreenTargets::new(&mut self.staging, wanted), Ok)?;
        let camera = FrameCamera::of(self.terrain.store.terrain(), view);
        let stats = self.frame(path, view, &camera, offscreen.targets(), objects, None);
        self.offscreen = last.filter(|_| stats.is_err()).or(Some(offscreen));
        stats.inspect(|_| self.near = camera.near())
    }

    fn frame(
        &mut self,
        path: &mut PreparedPath,
        view: &View,
        camera: &FrameCamera,
        targets: Targets,
        objects: Option<Objects>,
        host_commands: Option<HostCommands>,
    ) -> Result<FrameStats> {
        ensure!(Arc::ptr_eq(&path.owner, &self.identity), "the path was prepared by another renderer");
        self.host_has_submitted()?;
        let Self { terrain, selection, staging, cache, .. } = self;

        // Upload what this view and this path still lack. In a steady frame that is nothing.
        let needs = terrain.needs(view, camera, path.patch_size);
        let waits = terrain.store.terrain().stream().is_none_or(|stream| stream.waits());
        let (is_lod, gpu_culls) = (path.info.surface == SurfaceKind::Lod, path.path.culls_patches());
        if is_lod {
            terrain.store.ensure_quadtree(path.patch_size)?;
        }
        terrain.store.load(&needs, waits, selection, &mut TileUpload(&terrain.tiles, staging))?;
        terrain.ground.ensure_for(staging, view)?;
        terrain.sky.update(staging, &view.light)?;
        for change in terrain.store.changes.since(path.seen) {
            let TerrainChange::Heights(changed) = change else { continue };
            path.path.follow(staging, terrain.store.terrain(), changed)?;
        }
        path.seen = terrain.store.changes.end();
        let window =
            targets.has_readable_depth().then(|| cache.prepare(staging, terrain.store.terrain(), view, camera));
        let window = window.transpose()?.flatten();
        staging.flush()?;
        let (device, heights) = (staging.device(), terrain.store.terrain());
        let variant = Variant::new(
            device,
            terrain.contents(),
            heights,
            view,
            targets.formats(),
            path.patch_size,
            window.is_some(),
        );
        let is_new_variant = !path.variants.contains(&variant);
        if is_new_variant {
            plan::start(variant, &mut self.pipelines, &mut path.pipelines)?;
        }
        let recorder = match host_commands {
            Some(commands) => self.recorders.begin_in(commands)?,
            None => self.recorders.begin()?,
        };

        // Choose the triangles, and ask for the streamed tiles that they want.
        let start = Instant::now();
        let mut pixel_error = path.path.select(&camera.culling, view.drawing.pixel_error);
        if let Some(tree) = terrain.store.quadtree(path.patch_size).filter(|_| is_lod) {
            select::choose(selection, tree, terrain, view, camera, gpu_culls);
            pixel_error = selection.pixel_error();
        }
        let residency = terrain.store.request(&needs, selection);
        let selected = Instant::now();

        if self.is_timed && !targets.is_hosts {
            recorder.start_timing()?;
        }
        let (patches, patches_in_sight) =
            if is_lod { (selection.patches(), selection.in_sight()) } else { (&[][..], 0) };
        let tree = || {
            terrain.store.quadtree(path.patch_size).filter(|_| is_lod).context("only a lod path has patches to cull")
        };
        let uniforms = FrameUniforms::new(terrain.store.terrain(), view, camera, &terrain.sky.sky, window.as_ref());
        let mut frame = Frame {
            patch_buffer: gpu_culls.then(|| select::write_buffer(recorder, patches, tree()?, camera)).transpose()?,
            shared_set: terrain.write_set(recorder, view, uniforms)?,
            frustum: &camera.frustum,
            terrain: terrain.store.terrain(),
            path_pipelines: &mut path.pipelines,
            pipelines: &mut self.pipelines,
            depth_use: None,
            has_color: false,
            variant,
            recorder,
            patches,
            patches_in_sight,
            view,
            targets,
        };

        // The passes.
        let Drawn { triangles, draws } = path.path.record(&mut frame)?;
        water::record(&mut frame)?;
        let is_cached = cache.record(&mut frame, window.as_ref(), &terrain.store.changes)?;
        objects.map_or(Ok(()), |record| record(&mut frame))?;
        self.sides.record(&mut frame, path.path.squares())?;
        sky::record(&mut frame)?;
        resolve::record(&mut frame, &terrain.tiles.nearest)?;
        if is_new_variant {
            // Those of passes with nothing to draw too, so that no later frame of this variant has to wait.
            plan::shared(variant).try_for_each(|recipe| self.pipelines.get(recipe).map(drop))?;
        }
        path.variants.retain(|&other| other != variant);
        path.variants.push(variant);

        let (uploaded_bytes, recorded) = (recorder.uploaded_bytes(), Instant::now());
        let ticket = if targets.is_hosts { Default::default() } else { self.recorders.submit()? };
        if is_cached {
            cache.submitted(&terrain.store.changes);
        }
        let (select, record, submit) = (selected - start, recorded - selected, recorded.elapsed());
        Ok(FrameStats {
            triangles,
            draws,
            pixel_error,
            uploaded_bytes,
            residency,
            is_cached,
            select,
            record,
            submit,
            ticket,
        })
    }
}
