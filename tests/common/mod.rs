//! What both test programs use: made-up terrains, and a way to run `oreum`.
#![allow(dead_code, reason = "each test program uses its own part")]

pub mod program;
pub mod strokes;
pub mod terrains;
