//! What ends each command's `--help` and its man page: examples, and the window's keys.

use crate::viewer::KEYS;

/// As `--help` shows them.
pub fn help(command: &str) -> String {
    of(command).iter().fold("Examples:".into(), |text, (purpose, line)| format!("{text}\n  # {purpose}\n  {line}"))
}

/// Each one's purpose and command line.
pub fn of(command: &str) -> &'static [(&'static str, &'static str)] {
    match command {
        "render" => &[
            ("A heightmap in evening light", "oreum render mountain.tif -o mountain.png --sun 270,8"),
            (
                "A RAW file with 2 m cells, from 0 to 600 m",
                "oreum render island.r16 -o island.png --cell-size 2 --height-range 0,600",
            ),
            ("What one path records", "oreum render --trace --path indirect"),
        ],
        "bench" => &[
            ("All paths, with charts", "oreum bench --html report.html"),
            (
                "Where draw calls begin to cost",
                "oreum bench --paths direct,instanced --shading flat --sweep patch-size=2,8,32",
            ),
        ],
        "compare" => {
            &[("Fail if a path has become 10% slower", "oreum compare before.json after.json --fail-above 10")]
        }
        "generate" => &[("A mountain range", "oreum generate -o range.tif --samples 1025 --seed 7")],
        "export" => &[
            (
                "Heights and splat maps for an engine",
                "oreum export island-edited.toml -o island.r16 --weights splat.png",
            ),
            ("A mesh within 2 m", "oreum export mountain.tif -o mountain.glb --max-error 2"),
        ],
        "pick" => &[("The ground in the middle of the picture", "oreum pick mountain.tif --pixel 640,360")],
        "info" => &[("A tile, and one of its samples", "oreum info N42E001.hgt --at 600,600")],
        "cache" => &[("Keep at most 4 GiB", "oreum cache --limit 4096")],
        "devices" => &[
            ("For a script", "oreum devices --json"),
            ("Whether a GPU that you do not have would do", "oreum devices --requirements profile.json"),
        ],
        "check" => &[
            ("A report to attach to a bug", "oreum check > report.txt"),
            ("Only the draw paths, under the validation layer", "oreum check --only paths --validate"),
        ],
        "shaders" => &[
            ("The registers of one path at one quality", "oreum shaders --path direct --quality high"),
            ("AMD's compiler with no AMD GPU, on Linux with Mesa", "RADV_FORCE_FAMILY=navi21 oreum shaders"),
        ],
        "paths" => &[("What the first device supports", "oreum paths --device 0")],
        "completions" => &[("Complete in this bash", "source <(oreum completions bash)")],
        "man" => &[("Read the page without installing it", "oreum man | man -l -")],
        _ => &[
            ("A heightmap in a window", "oreum mountain.tif"),
            ("Its level-of-detail patches", "oreum mountain.tif --shading lod --wireframe"),
            ("A scene, reloaded whenever it is saved", "oreum island.toml --watch"),
            ("A picture of the built-in scene, with no display", "oreum render -o oreum.png"),
        ],
    }
}

/// The window's controls, in two columns.
pub fn key_help() -> String {
    let (left, right) = KEYS.split_at(KEYS.len() / 2);
    let lines =
        left.iter().zip(right).map(|((a, a_does), (b, b_does))| format!("\n  {a:19} {a_does:30} {b:21} {b_does}"));
    lines.fold("In the window:".into(), |text, line| text + &line)
}
