//! Tests that steer the window from within its own process, which needs the main thread. So this program is both the
//! tests and, started again with a role, the `oreum` under test.

#[path = "../common/mod.rs"]
mod common;
#[cfg(target_os = "linux")]
mod linux;

#[cfg(target_os = "linux")]
use linux::main;

#[cfg(not(target_os = "linux"))]
fn main() {
    println!("The window tests need Xvfb and Weston, so they run on Linux only.");
}
