//! Values as the bytes that tiles hold.

/// From 0 to 1.
#[inline]
pub fn to_unorm(value: f32) -> u8 {
    (0.5 + 255.0 * value) as u8
}

/// From -1 to 1, with 0 at 128. `SIGNED` in the shaders is the way back.
#[inline]
pub fn to_signed(value: f32) -> u8 {
    (128.5 + 127.0 * value) as u8
}
