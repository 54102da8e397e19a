//! What both test programs use: made-up terrains, and a way to run `oreum`.
#![allow(dead_code, reason = "each test program uses its own part")]

pub mod program;
pub mod strokes;
pub mod terrains;

/// Whether `OREUM_TEST_LONG` asks for the long form of the tests that have one.
pub fn is_long() -> bool {
    std::env::var_os("OREUM_TEST_LONG").is_some()
}
