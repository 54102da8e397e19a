//! Row pitch: where the rows of a locked rectangle lie in its bytes. No Vulkan here.

use bytemuck::Pod;
use glam::UVec2;

/// The layout of a rectangle whose rows start at multiples of an alignment.
#[derive(Clone, Copy, Debug)]
pub(in crate::gpu) struct Pitch {
    /// From the start of one row to the start of the next.
    pub(in crate::gpu) bytes: usize,
    texel_bytes: usize,
    size: UVec2,
}

impl Pitch {
    /// The size of `T` and `alignment` must be powers of two, so that a pitch is a whole number of texels.
    pub(in crate::gpu) fn of<T>(size: UVec2, alignment: u64) -> Self {
        let texel_bytes = size_of::<T>();
        Self { bytes: (size.x as usize * texel_bytes).next_multiple_of(alignment as usize), texel_bytes, size }
    }

    pub(in crate::gpu) fn texels(self) -> u32 {
        (self.bytes / self.texel_bytes) as u32
    }

    pub(in crate::gpu) fn total_bytes(self) -> usize {
        self.bytes * self.size.y as usize
    }

    /// Each row's texels, without its padding.
    pub(in crate::gpu) fn rows<T: Pod>(self, bytes: &[u8]) -> impl ExactSizeIterator<Item = &[T]> {
        bytes.chunks_exact(self.bytes).map(move |row| &bytemuck::cast_slice(row)[..self.size.x as usize])
    }

    pub(in crate::gpu) fn rows_mut<T: Pod>(self, bytes: &mut [u8]) -> impl ExactSizeIterator<Item = &mut [T]> {
        bytes.chunks_exact_mut(self.bytes).map(move |row| &mut bytemuck::cast_slice_mut(row)[..self.size.x as usize])
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rows_land_where_vulkan_addresses_them() {
        let mut rng = fastrand::Rng::with_seed(1);
        for _ in 0..300 {
            let (size, alignment) = (UVec2::new(rng.u32(1..90), rng.u32(1..9)), 1 << rng.u32(0..10));
            let pitch = Pitch::of::<u32>(size, alignment);
            let padding = pitch.bytes - 4 * size.x as usize;
            assert!(pitch.bytes.is_multiple_of(alignment as usize) && padding < alignment as usize);

            let mut memory = vec![0_u32; pitch.total_bytes() / 4];
            for (y, row) in (0..).zip(pitch.rows_mut::<u32>(bytemuck::cast_slice_mut(&mut memory))) {
                (0..).zip(row).for_each(|(x, texel)| *texel = 1 + x + 1000 * y);
            }
            for (address, &texel) in (0..).zip(&memory) {
                let (x, y) = (address % pitch.texels(), address / pitch.texels());
                assert_eq!(texel, if x < size.x { 1 + x + 1000 * y } else { 0 });
            }
        }
    }
}
