//! The numbers that Rust and GLSL must agree on, which `build.rs` reads from `shaders/include/constants.glsl`.

include!(concat!(env!("OUT_DIR"), "/constants.rs"));

/// Puts each value at the index that it comes with: a binding, or a constant's id. Every index must come once.
pub const fn by_index<T: Copy, const N: usize>(entries: [(u32, T); N]) -> [T; N] {
    let (mut values, mut is_set, mut next) = ([entries[0].1; N], [false; N], 0);
    while next < N {
        let (index, value) = entries[next];
        assert!(!is_set[index as usize], "two entries have one index");
        (values[index as usize], is_set[index as usize]) = (value, true);
        next += 1;
    }
    values
}
