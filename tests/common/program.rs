//! Runs the `oreum` program in a folder of its own.

use std::path::{Path, PathBuf};
use std::process::Command;

use oreum::glam::DVec2;
use oreum::terrain::Heightmap;

pub struct Folder(tempfile::TempDir);

pub struct Run {
    pub status: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Folder {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    /// The same, with its folder made.
    pub fn place(&self, name: &str) -> PathBuf {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        self.path(name)
    }

    pub fn write(&self, name: &str, bytes: impl AsRef<[u8]>) -> PathBuf {
        std::fs::write(self.place(name), bytes).unwrap();
        self.path(name)
    }

    pub fn write_r32(&self, name: &str, map: &Heightmap) -> PathBuf {
        self.write(name, map.heights().iter().flat_map(|height| height.to_le_bytes()).collect::<Vec<_>>())
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        std::fs::read(self.path(name)).unwrap()
    }

    pub fn names(&self) -> Vec<String> {
        let entries = self.0.path().read_dir().unwrap();
        let mut names: Vec<_> = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }

    /// `oreum` with these space-separated arguments, and no display.
    pub fn command(&self, arguments: &str) -> Command {
        self.command_of(env!("CARGO_BIN_EXE_oreum").as_ref(), arguments)
    }

    /// The same for another program that takes `--validate` and `--device`.
    pub fn command_of(&self, program: &Path, arguments: &str) -> Command {
        let mut command = Command::new(program);
        command.args(arguments.split_whitespace()).current_dir(self.0.path());
        if let Some(device) = std::env::var_os("OREUM_TEST_DEVICE")
            .filter(|_| arguments.contains("--validate") && !arguments.contains("--device"))
        {
            command.arg("--device").arg(device);
        }
        command.env("OREUM_CACHE", self.path("cache"));
        command.env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY").env_remove("WAYLAND_SOCKET");
        command
    }

    pub fn run(&self, arguments: &str) -> Run {
        Run::of(&mut self.command(arguments))
    }

    /// Runs one of GDAL's programs, named by the first word. It must succeed.
    #[track_caller]
    pub fn gdal(&self, command: &str) -> Run {
        let mut words = command.split_whitespace();
        Run::of(Command::new(words.next().unwrap()).args(words).current_dir(self.0.path())).succeeds()
    }

    /// Has GDAL turn points from one coordinate system into another. Longitudes come before latitudes.
    #[track_caller]
    pub fn gdaltransform<const N: usize>(&self, [from, to]: [&str; 2], points: [DVec2; N]) -> [DVec2; N] {
        let input = self.write("points.txt", points.map(|point| format!("{} {}\n", point.x, point.y)).concat());
        let mut command = Command::new("gdaltransform");
        command.args(["-output_xy", "-s_srs", from, "-t_srs", to]).stdin(std::fs::File::open(input).unwrap());
        let printed = Run::of(&mut command).succeeds().stdout;
        let mut numbers = printed.split_whitespace().map(|number| number.parse().unwrap());
        points.map(|_| DVec2::new(numbers.next().unwrap(), numbers.next().unwrap()))
    }
}

impl Run {
    pub fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap();
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        Self { status: output.status.code(), stdout: text(&output.stdout), stderr: text(&output.stderr) }
    }

    #[track_caller]
    pub fn succeeds(self) -> Self {
        assert_eq!(self.status, Some(0), "{}", self.stderr);
        self
    }

    #[track_caller]
    pub fn json(self) -> serde_json::Value {
        serde_json::from_str(&self.succeeds().stdout).unwrap()
    }

    /// It ended with this status, printed no result, and said all of these.
    #[track_caller]
    pub fn fails(self, status: i32, phrases: &[&str]) {
        assert_eq!((self.status, self.stdout.as_str()), (Some(status), ""), "{}", self.stderr);
        assert!(!self.stderr.contains("; and then"), "closing the device failed too: {}", self.stderr);
        for phrase in phrases {
            assert!(self.stderr.contains(phrase), "{phrase:?} is not in: {}", self.stderr);
        }
    }
}
