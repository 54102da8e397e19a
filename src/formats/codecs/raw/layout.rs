//! One way to read bare bytes as samples, and how much like a terrain it makes them look.

use glam::UVec2;

use super::sample_bytes;
use crate::formats::options::{ByteOrder, RawType, ReadOptions};

/// A large file is judged on bands of this length, which need not adjoin.
pub(super) const BAND_BYTES: usize = 2 << 20;
/// Fewer samples than this can look like anything by chance.
const FEWEST_TO_JUDGE: usize = 16;
const PROBES: usize = 8000;
/// See [`Layout::roughness`].
pub(super) const NOISE: f64 = 0.25;

#[derive(Clone, Copy, Debug)]
pub(in crate::formats) struct Layout {
    pub size: UVec2,
    pub kind: RawType,
    pub order: ByteOrder,
}

impl Layout {
    pub fn value(&self, bytes: &[u8], index: usize) -> f32 {
        let is_big = self.order == ByteOrder::Big;
        let short = || if is_big { u16::from_be_bytes } else { u16::from_le_bytes }(bytes.as_chunks().0[index]);
        match self.kind {
            RawType::U8 => bytes[index].into(),
            RawType::U16 => short().into(),
            RawType::I16 => short().cast_signed().into(),
            RawType::F32 => (if is_big { f32::from_be_bytes } else { f32::from_le_bytes })(bytes.as_chunks().0[index]),
        }
    }

    fn count(&self, bytes: &[u8]) -> usize {
        bytes.len() / sample_bytes(self.kind) as usize
    }

    /// Some thousands of samples from all over the file. The step is a prime, so that it falls in every column.
    fn probes(&self, bytes: &[u8]) -> impl Iterator<Item = usize> + use<> {
        let count = self.count(bytes);
        (0..count.min(PROBES)).map(move |probe| if count <= PROBES { probe } else { probe * 1_000_003 % count })
    }

    /// Whether its floats have the sizes of heights. Bytes in the wrong order have any exponent at all.
    pub fn is_plausible(&self, bytes: &[u8]) -> bool {
        self.kind != RawType::F32 || self.implausible_share(bytes) < 0.6
    }

    fn implausible_share(&self, bytes: &[u8]) -> f64 {
        let sizes = self.probes(bytes).map(|index| self.value(bytes, index).abs());
        let (odd, all) = (sizes.filter(|size| *size > 0.0 && *size < 3e38))
            .fold((0_u32, 0_u32), |(odd, all), size| (odd + u32::from(!(1e-12..1e9).contains(&size)), all + 1));
        f64::from(odd) / f64::from(all.max(1))
    }

    /// How much samples that are `step` apart differ, against how much any two do: near 0 for terrain, 1 for noise.
    pub fn roughness(&self, bytes: &[u8], step: usize) -> f64 {
        variance_ratio(&self.pairs(bytes, step))
    }

    /// [`Self::roughness`] of the samples' ranks. A few spikes outweigh all the ground in a variance, but not in ranks.
    fn rank_roughness(&self, bytes: &[u8], step: usize) -> f64 {
        let mut pairs = self.pairs(bytes, step);
        let mut values: Vec<_> = pairs.as_flattened_mut().iter_mut().collect();
        values.sort_unstable_by(|a, b| a.total_cmp(b));
        let mut lower = 0.0;
        for equals in values.chunk_by_mut(|a, b| a == b) {
            let count = equals.len() as f64;
            equals.iter_mut().for_each(|value| **value = lower + count / 2.0);
            lower += count;
        }
        variance_ratio(&pairs)
    }

    /// Samples from all over the file, each with the one that is `step` further on.
    fn pairs(&self, bytes: &[u8], step: usize) -> Vec<[f64; 2]> {
        let value = |index| {
            Some(f64::from(self.value(bytes, index)))
                .filter(|value| value.abs() < 1e30 && !self.may_be_void(bytes, index))
        };
        // The end of a row is no neighbour to the start of the next.
        let has_neighbour = |index: &usize| {
            let band = |index: usize| index * sample_bytes(self.kind) as usize / BAND_BYTES;
            index + step < self.count(bytes)
                && band(*index) == band(index + step)
                && (step > 1 || !(index + 1).is_multiple_of(self.size.x as usize))
        };
        self.probes(bytes)
            .filter(has_neighbour)
            .filter_map(|index| Some([value(index)?, value(index + step)?]))
            .collect()
    }

    /// A few voids would outweigh all the terrain, so their bytes are passed over in either order.
    fn may_be_void(&self, bytes: &[u8], index: usize) -> bool {
        let is_marker = |order| {
            [-32768.0, -32767.0, -9999.0].contains(&Self { kind: RawType::I16, order, ..*self }.value(bytes, index))
        };
        sample_bytes(self.kind) == 2 && (is_marker(ByteOrder::Little) || is_marker(ByteOrder::Big))
    }

    /// Another type that makes terrain of bytes that this one makes noise of.
    pub fn better_kind(&self, bytes: &[u8]) -> Option<RawType> {
        let is_terrain_as = |&kind: &RawType| {
            let count = bytes.len() as u64 / sample_bytes(kind);
            let row = Self { size: UVec2::new(count.min(u32::MAX.into()) as u32, 1), kind, order: ByteOrder::Little };
            kind != self.kind
                && row.is_plausible(bytes)
                && (f64::MIN_POSITIVE..NOISE / 5.0).contains(&row.roughness(bytes, 1))
        };
        let is_noise =
            self.count(bytes) >= 64 && self.roughness(bytes, 1) > NOISE && self.rank_roughness(bytes, 1) > NOISE;
        [RawType::F32, RawType::U16, RawType::U8].iter().filter(|_| is_noise).copied().find(is_terrain_as)
    }

    /// Readings that are likelier than this one, though not so surely that it should be refused.
    pub fn doubts(&self, bytes: &[u8], options: &ReadOptions) -> Vec<String> {
        let mut doubts = Vec::new();
        if self.kind == RawType::U16 && options.raw_type.is_none() {
            if (Self { kind: RawType::I16, ..*self }).roughness(bytes, 1) < self.roughness(bytes, 1) / 4.0 {
                doubts.push(
                    "it is smoother as signed numbers; if low ground shows as a plateau, give --raw-type i16".into(),
                );
            }
            let narrow = Self { size: self.size * UVec2::new(2, 1), kind: RawType::U8, ..*self };
            if narrow.roughness(bytes, 1) < NOISE / 5.0
                && self.probes(bytes).any(|index| bytes[2 * index] != bytes[2 * index + 1])
            {
                doubts.push(
                    "it is smooth as bytes too; if it is an 8-bit oblong, give --raw-type u8 and --raw-size".into(),
                );
            }
        }
        let (side, down) = (self.size.x, |width: u32| self.roughness(bytes, width as usize));
        let is_narrower = |&parts: &u32| {
            side % parts == 0 && down(side / parts) < (down(side) / 2.0).min(4.0 * self.roughness(bytes, 1))
        };
        if let Some(parts) = (2..=4).rev().filter(|_| options.raw_size.is_none() && side >= 32).find(is_narrower) {
            doubts.push(format!(
                "if the terrain repeats from west to east, try --raw-size {}x{}",
                side / parts,
                side * parts
            ));
        }
        doubts
    }

    /// Little-endian, unless the other order is plainly better.
    pub fn in_likelier_order(self, bytes: &[u8]) -> Self {
        let big = Self { order: ByteOrder::Big, ..self };
        let roughness =
            |layout: Self| layout.rank_roughness(bytes, 1) + layout.rank_roughness(bytes, self.size.x as usize);
        let is_big = match self.kind {
            RawType::U8 => false,
            RawType::F32 => big.implausible_share(bytes) < self.implausible_share(bytes) / 4.0,
            RawType::U16 | RawType::I16 => {
                self.count(bytes) >= FEWEST_TO_JUDGE
                    && roughness(big) < roughness(self) / if self.count(bytes) < 64 { 8.0 } else { 3.0 }
            }
        };
        if is_big { big } else { self }
    }

    /// A wide map that happens to have a square number of samples: its true rows are several of these.
    pub fn is_too_narrow(&self, bytes: &[u8]) -> bool {
        if self.size.x < 32 {
            return false;
        }
        let down = |rows: usize| self.rank_roughness(bytes, rows * self.size.x as usize);
        let next_row = down(1);
        (2..=4).map(down).any(|further| further < next_row / 10.0 && further > 0.0)
    }

    pub fn describe(&self) -> String {
        let Self { size: UVec2 { x, y }, kind, order } = self;
        let order = if *kind == RawType::U8 { String::new() } else { format!(", {order:?}-endian") };
        format!("{x}x{y} samples of {kind:?}{order}").to_lowercase()
    }
}

/// The variance within the pairs, over that of all their values: Geary's C.
fn variance_ratio(pairs: &[[f64; 2]]) -> f64 {
    let mean = pairs.as_flattened().iter().sum::<f64>() / (2 * pairs.len()) as f64;
    let spread: f64 = pairs.as_flattened().iter().map(|value| (value - mean).powi(2)).sum();
    if spread > 0.0 { pairs.iter().map(|[first, second]| (first - second).powi(2)).sum::<f64>() / spread } else { 0.0 }
}
