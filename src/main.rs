//! The `oreum` program.

fn main() -> std::process::ExitCode {
    oreum::cli::main(oreum::render::paths::BUILT_IN)
}
