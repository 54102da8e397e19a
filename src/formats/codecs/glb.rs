//! A mesh as binary glTF 2.0, which has Oreum's own axes: right-handed, in metres, with +Y up.

use std::io::Write;

use anyhow::{Context, Result, ensure};
use glam::{UVec2, Vec3, Vec3Swizzles};
use serde_json::json;

use crate::terrain::{Heightmap, Mesh, TileSource};

// OpenGL's numbers, which glTF took over.
const FLOAT: u32 = 5126;
const UNSIGNED_INT: u32 = 5125;
const VERTEX_BUFFER: u32 = 34962;
const INDEX_BUFFER: u32 = 34963;

/// Writes a mesh of `map`. Normals are from the slopes in `tiles`, and UVs run from (0, 0) in the north-west to (1, 1).
pub fn write_glb(to: &mut dyn Write, map: &Heightmap, tiles: &dyn TileSource, mesh: &Mesh) -> Result<()> {
    ensure!(!mesh.triangles.is_empty(), "every triangle touches a void; give --voids fill");
    let position = |sample: &UVec2| map.position(*sample).as_vec3();
    let (count, index_count) = (mesh.vertices.len(), 3 * mesh.triangles.len());
    let (min, max) =
        mesh.vertices.iter().map(position).fold((Vec3::MAX, Vec3::MIN), |(min, max), at| (min.min(at), max.max(at)));
    let (vertex_bytes, index_bytes) = (32 * count, 4 * index_count);
    let attribute = |offset: u32, kind: &str| json!({"bufferView": 0, "byteOffset": offset, "componentType": FLOAT, "count": count, "type": kind});
    let mut positions = attribute(0, "VEC3");
    (positions["min"], positions["max"]) = (json!(min.to_array()), json!(max.to_array()));
    let indices = json!({"bufferView": 1, "componentType": UNSIGNED_INT, "count": index_count, "type": "SCALAR"});
    let primitive = json!({"attributes": {"POSITION": 0, "NORMAL": 1, "TEXCOORD_0": 2}, "indices": 3, "material": 0});
    let document = json!({
        "asset": {"version": "2.0", "generator": "Oreum"},
        "scene": 0,
        "scenes": [{"nodes": [0]}],
        "nodes": [{"name": "terrain", "mesh": 0}],
        "meshes": [{"primitives": [primitive]}],
        // With no material it would be metal.
        "materials": [{"name": "ground", "pbrMetallicRoughness": {"metallicFactor": 0}}],
        "accessors": [positions, attribute(12, "VEC3"), attribute(24, "VEC2"), indices],
        "bufferViews": [
            {"buffer": 0, "byteLength": vertex_bytes, "byteStride": 32, "target": VERTEX_BUFFER},
            {"buffer": 0, "byteOffset": vertex_bytes, "byteLength": index_bytes, "target": INDEX_BUFFER},
        ],
        "buffers": [{"byteLength": vertex_bytes + index_bytes}],
    });
    let mut text = document.to_string().into_bytes();
    text.resize(text.len().next_multiple_of(4), b' ');

    let length = |bytes: usize| {
        u32::try_from(bytes).map(u32::to_le_bytes).ok().context("it would be over 4 GiB; give a larger --max-error")
    };
    let (total, binary) = (length(28 + text.len() + vertex_bytes + index_bytes)?, length(vertex_bytes + index_bytes)?);
    to.write_all([*b"glTF", 2_u32.to_le_bytes(), total, length(text.len())?, *b"JSON"].as_flattened())?;
    to.write_all(&text)?;
    to.write_all([binary, *b"BIN\0"].as_flattened())?;
    let slopes = tiles.slopes(map.region())?;
    for sample in &mesh.vertices {
        let normal = (-slopes.at(*sample)).as_dvec2().extend(1.0).xzy().normalize().as_vec3();
        let uv = sample.as_vec2() / map.last().as_vec2();
        let numbers = position(sample).to_array().into_iter().chain(normal.to_array()).chain(uv.to_array());
        numbers.map(f32::to_le_bytes).try_for_each(|bytes| to.write_all(&bytes))?;
    }
    Ok(mesh.triangles.as_flattened().iter().try_for_each(|index| to.write_all(&index.to_le_bytes()))?)
}
