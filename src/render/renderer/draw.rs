//! The sequence of a frame.

use std::sync::Arc;
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use glam::Vec3Swizzles;

use super::{PreparedPath, Renderer};
use crate::gpu::Use;
use crate::render::frame::Frame;
use crate::render::frame_stats::FrameStats;
use crate::render::frame_uniforms::FrameUniforms;
use crate::render::near_plane::near_plane;
use crate::render::paths::{Drawn, Square};
use crate::render::streaming::{self, Arrays, Streaming};
use crate::render::surface_cache::PageWindow;
use crate::render::targets::Targets;
use crate::scene::{Effect, Shading, View};
use crate::stream::Residency;
use crate::terrain::{Culling, Frustum, Heightmap, Patch, Selection, grid};

impl Renderer {
    /// Records and submits one frame. It waits if the frame before the last is still being drawn, and it
    /// [settles](Self::settle) first unless the stream has [stopped waiting](crate::stream::Stream::stop_waiting).
    pub fn draw(&mut self, path: &mut PreparedPath, view: &View) -> Result<FrameStats> {
        ensure!(Arc::ptr_eq(&path.owner, &self.identity), "the path was prepared by another renderer");
        self.upload(path, view)?;
        self.near = near_plane(&self.terrain, view);
        let window = self.cache.prepare(&mut self.staging, &self.terrain, view, self.near)?;
        self.staging.flush()?;

        self.recorders.begin()?;
        let start = Instant::now();
        let (pixel_error, residency) = self.select(path, view);
        let selected = Instant::now();
        // A frame that is never submitted has swept no shadows.
        let (Drawn { triangles, draws }, is_cached) =
            self.record(path, view, window.as_ref()).inspect_err(|_| self.shadows.forget())?;
        let (uploaded_bytes, recorded) = (self.recorders.resume()?.uploaded_bytes(), Instant::now());
        let ticket = self.recorders.submit()?;
        if is_cached {
            self.cache.submitted();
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

    /// Brings the GPU all that this view and this path still lack. In a steady frame that is nothing.
    fn upload(&mut self, path: &mut PreparedPath, view: &View) -> Result<()> {
        if let Some(streaming) = self.streaming.as_mut().filter(|streaming| !streaming.stream.waits()) {
            let mut arrays = Arrays { staging: &mut self.staging, maps: &self.maps, stale: &mut self.cache.stale };
            let streamer = streaming.suit(&mut arrays, &self.terrain, path.patch_size)?;
            arrays.receive(streamer)?;
            streaming.settled = None;
        } else {
            self.settle(path, view)?;
        }
        // Flat shading reads neither slopes nor light.
        if view.drawing.shading != Shading::Flat {
            self.lit_surface(view)?;
        }
        self.targets.take_if(|targets| (targets.color.size(), targets.samples) != (view.size, view.drawing.msaa));
        if self.targets.is_none() {
            self.targets = Some(Targets::new(&mut self.staging, view.size, view.drawing.msaa)?);
        }
        for changed in self.edits.since(path.edits_seen, self.terrain.region()) {
            path.path.follow(&mut self.staging, &self.terrain, changed)?;
        }
        path.edits_seen = self.edits.count();
        self.maps.ground.suit(&mut self.staging, view)?;
        self.maps.dome.update(&mut self.staging, &view.light)
    }

    /// Chooses the triangles, and asks for the tiles that they want. Returns the pixel error that they meet.
    fn select(&mut self, path: &mut PreparedPath, view: &View) -> (f64, Option<Residency>) {
        let (asked, frustum) = (view.drawing.pixel_error, view.frozen.unwrap_or(view.camera).frustum(view.size));
        let own_bound = path.path.select(&frustum, asked);
        let streamer = self.streaming.as_mut().and_then(Streaming::streamer);
        let held = path.quadtree.map(|index| &self.quadtrees[index]);
        let Some(quadtree) = streamer.as_ref().map(|streamer| streamer.tree()).or(held) else {
            return (own_bound, None);
        };

        let cuts_voids = self.maps.tiles.cuts_voids;
        let by_horizon = view.drawing.applies(Effect::HorizonCulling)
            && !cuts_voids
            && is_in_the_open(&self.terrain, &frustum, self.near);
        let culling = Culling { by_frustum: !path.path.culls_patches(), by_horizon };
        self.selection.choose_culled(quadtree, &frustum, asked, culling);

        let needs = || streaming::needs(&self.terrain, view, cuts_voids);
        let residency = streamer.map(|streamer| streamer.request(&self.terrain, needs(), self.selection.tiles()));
        (self.selection.pixel_error(), residency)
    }

    /// Returns also whether the surface cache had anything to shade.
    fn record(&mut self, path: &mut PreparedPath, view: &View, window: Option<&PageWindow>) -> Result<(Drawn, bool)> {
        let (recorder, terrain) = (self.recorders.resume()?, &*self.terrain);
        let targets = self.targets.as_ref().context("the targets are not made")?;
        if self.is_timed {
            recorder.start_timing()?;
        }
        // Streamed tiles come with their shadows.
        if view.drawing.shading != Shading::Flat && self.streaming.is_none() {
            self.shadows.record(recorder, &self.maps.tiles, &self.maps.light.light, terrain, view)?;
        }

        let streamed = self.streaming.as_mut().and_then(Streaming::streamer).map(|streamer| streamer.tree());
        let quadtree = streamed.or(path.quadtree.map(|index| &self.quadtrees[index]));
        let selection = quadtree.map(|_| &self.selection);
        let patches = selection.map_or(&[][..], Selection::patches);
        let uniforms = FrameUniforms::new(terrain, view, self.near, &self.maps.dome.sky, window);
        let mut frame = Frame {
            variant: self.maps.variant(terrain, view, path.patch_size, window.is_some()),
            shared: self.maps.descriptors(recorder, view, uniforms)?,
            recorder,
            frustum: &view.camera.frustum(view.size),
            patches,
            quadtree,
            patches_in_sight: selection.map_or(0, Selection::in_sight),
            pipelines: &mut path.pipelines,
            targets,
            has_depth: false,
            has_color: false,
        };

        let drawn = path.path.record(&mut frame)?;
        self.scenery.record_water(&mut frame, terrain, view)?;
        let window = window.filter(|_| frame.has_depth);
        if let Some(window) = window {
            self.cache.record(&mut frame, window, terrain, view)?;
        }
        let square =
            |&Patch { origin, level, .. }| Square { origin, side: path.patch_size.get() << level, step: 1 << level };
        let squares = patches.iter().map(square).chain(path.path.squares().iter().copied());
        self.scenery.record(&mut frame, terrain, view, squares)?;
        recorder.image_barrier(&targets.color, Use::ColorAttachment, Use::FragmentRead);
        recorder.end_span("scenery");
        Ok((drawn, window.is_some()))
    }
}

/// Whether the eye is over the map, and so far above its ground that the near plane cuts no hole in it.
fn is_in_the_open(terrain: &Heightmap, frustum: &Frustum, near: f64) -> bool {
    let reach = near * frustum.tangents.extend(1.0).length();
    let corners = grid::CORNERS.map(|corner| frustum.eye + reach * (2.0 * corner.as_dvec2() - 1.0).extend(-1.0).xzy());
    corners.into_iter().all(|corner| terrain.ground_under(corner).is_some_and(|ground| corner.y > ground))
}
