//! Random sequences of all that users and other programs do to saved scenes, against a model of what each file holds.
//!
//! strace kills a saving program at the start of a chosen system call, so every step of a save is reached.

use std::collections::BTreeMap;
use std::fs;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::process::Command;

use fastrand::Rng;
use oreum::edit::Document;
use oreum::glam::UVec2;

use crate::common::is_long;
use crate::common::program::{Folder, Run};
use crate::common::strokes::{Contents, Stroke, contents};

/// The calls by which a save changes the disk. With `?`, strace passes over a name that this processor lacks.
const CALLS: [&str; 8] =
    ["?mkdir,mkdirat", "flock", "write", "fsync", "linkat", "?rename,renameat,renameat2", "?unlink,unlinkat", "?rmdir"];
const FOLDERS: [&str; 3] = ["", "near", "near/far"];
const STEMS: [&str; 3] = ["a", "b", "c"];

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Step {
    Edit,
    Save,
    SaveAs,
    Open,
    Copy,
    CopyToAnotherFolder,
    Rename,
    LinkScene,
    HardLink,
    LinkMaps,
    Export,
    KilledExport,
    /// Two windows, one after the other, with no word between them.
    SwitchWindow,
}

struct Model {
    folder: Folder,
    root: PathBuf,
    random: Rng,
    windows: [Document; 2],
    /// What each real file must hold.
    files: BTreeMap<PathBuf, Contents>,
    links: Vec<PathBuf>,
    done: Vec<Step>,
}

fn open(path: &Path) -> Document {
    Document::open(Some(path), &Default::default(), &mut Vec::new()).unwrap_or_else(|error| panic!("{error:#}"))
}

/// Small, and with plain layers that need no decoding, so that it opens in a millisecond.
fn with_source() -> Folder {
    let folder = Folder::new();
    crate::common::strokes::write_survey(&folder, UVec2::new(24, 20));
    folder.write("source.toml", "version = 2\nterrain.file = 'survey.asc'\nlayer = [{}, {}, {}]");
    folder
}

/// Runs `oreum export`, which is killed when it is about to make one of `calls` for the `nth` time.
fn export(folder: &Folder, from: &Path, to: &Path, kill: Option<(&str, u32)>) -> Run {
    let mut command = Command::new(if kill.is_some() { "strace" } else { env!("CARGO_BIN_EXE_oreum") });
    if let Some((calls, nth)) = kill {
        command.args(["-o", "/dev/null", "-e", &format!("inject={calls}:signal=KILL:when={nth}")]);
        command.arg(env!("CARGO_BIN_EXE_oreum"));
    }
    Run::of(command.arg("export").arg(from).arg("-o").arg(to).arg("--force").current_dir(folder.path("")))
}

impl Model {
    fn new(seed: u64) -> Self {
        let folder = with_source();
        let root = folder.path("").canonicalize().unwrap();
        fs::create_dir_all(root.join(FOLDERS[2])).unwrap();
        let windows = [(); 2].map(|()| open(&root.join("source.toml")));
        let files = [(root.join("source.toml"), contents(&windows[0]))].into();
        Self { folder, root, random: Rng::with_seed(seed), windows, files, links: Vec::new(), done: Vec::new() }
    }

    /// Among few, so that names meet again and again.
    fn any_name(&mut self, extension: &str) -> PathBuf {
        let (folder, stem) = (self.random.choice(FOLDERS).unwrap(), self.random.choice(STEMS).unwrap());
        self.root.join(folder).join(stem).with_extension(extension)
    }

    /// Half of the time it is the one in the window, since what happens to that is followed by saves over it.
    fn any_scene(&mut self) -> PathBuf {
        if let Some(own) = self.windows[0].file().filter(|own| own.exists() && self.random.bool()) {
            return own.to_owned();
        }
        let all: Vec<_> = self.files.keys().chain(self.links.iter().filter(|link| link.exists())).collect();
        self.random.choice(all).unwrap().clone()
    }

    fn record(&mut self, path: &Path, contents: Contents) {
        self.files.insert(path.canonicalize().unwrap(), contents);
    }

    /// Returns whether the step could be taken.
    fn take(&mut self, step: Step) -> bool {
        let (scene, name) = (self.any_scene(), self.any_name("toml"));
        let real = scene.canonicalize().unwrap();
        let (held, is_source) = (self.files[&real].clone(), real.ends_with("source.toml"));
        let extension = self.random.choice(["toml", "bak", "toml.old", ""]).unwrap();
        let beside = real.with_file_name(self.any_name(extension).file_name().unwrap());
        let is_free = |path: &Path| path.symlink_metadata().is_err();
        match step {
            Step::Edit => {
                let turn = self.random.usize(..7);
                Stroke::random(&mut self.random, &self.windows[0], turn).apply(&mut self.windows[0]);
            }
            Step::Save | Step::SaveAs => {
                // So that there are maps to replace.
                self.take(Step::Edit);
                let path = if step == Step::Save { self.windows[0].usual_file() } else { name };
                if let Err(error) = self.windows[0].save(&path) {
                    assert!(step == Step::SaveAs && !is_free(&path), "{error:#}");
                    return false;
                }
                self.record(&path, contents(&self.windows[0]));
            }
            Step::Open => self.windows[0] = open(&scene),
            Step::SwitchWindow => self.windows.swap(0, 1),
            Step::Copy | Step::HardLink | Step::Rename if is_source || !is_free(&beside) => return false,
            Step::Copy | Step::HardLink | Step::Rename => {
                match step {
                    Step::Copy => fs::copy(&real, &beside).map(drop),
                    Step::HardLink => fs::hard_link(&real, &beside),
                    _ => fs::rename(&real, &beside).inspect(|()| _ = self.files.remove(&real)),
                }
                .unwrap();
                self.record(&beside, held);
            }
            Step::CopyToAnotherFolder | Step::LinkScene if is_source || !is_free(&name) => return false,
            Step::CopyToAnotherFolder => {
                let prefix = format!("= \"{}/", real.parent().unwrap().display());
                let is_relative = |line: &str| line.contains(".maps/") && !line.contains("= \"/");
                let moved = |line: &str| if is_relative(line) { line.replace("= \"", &prefix) } else { line.into() };
                fs::write(
                    &name,
                    fs::read_to_string(&real).unwrap().lines().map(|line| moved(line) + "\n").collect::<String>(),
                )
                .unwrap();
                self.record(&name, held);
            }
            Step::LinkScene => {
                symlink(&real, &name).unwrap();
                self.links.push(name);
            }
            Step::LinkMaps => {
                let (link, target) = (name.with_extension("maps"), self.any_name("maps"));
                if !is_free(&link) || link == target {
                    return false;
                }
                fs::create_dir_all(&target).unwrap();
                // A save into a folder of another's must not leave that empty and remove it.
                fs::write(target.join("notes"), "").unwrap();
                symlink(target, link).unwrap();
            }
            Step::Export | Step::KilledExport => {
                if name.canonicalize().is_ok_and(|name| name == real) {
                    return false;
                }
                let kill =
                    (step == Step::KilledExport).then(|| (self.random.choice(CALLS).unwrap(), self.random.u32(1..4)));
                let before = fs::read(&name).ok();
                let run = export(&self.folder, &scene, &name, kill);
                assert!(run.status == Some(0) || (kill.is_some() && run.status.is_none()), "{}", run.stderr);
                if run.status == Some(0) || fs::read(&name).ok() != before {
                    self.record(&name, held);
                }
                return run.status.is_none() == kill.is_some();
            }
        }
        true
    }

    fn check(&self, seed: u64) {
        // A scene must not rely on the folder that users are told they may delete.
        for entry in FOLDERS.iter().flat_map(|folder| self.root.join(folder).read_dir().unwrap()) {
            let _ = fs::remove_dir_all(entry.unwrap().path().join("old"));
        }
        for path in self.files.keys().chain(self.links.iter().filter(|link| link.exists())) {
            let opened = Document::open(Some(path), &Default::default(), &mut Vec::new()).map(|it| contents(&it));
            let fault = match opened {
                Ok(found) if found == self.files[&path.canonicalize().unwrap()] => continue,
                Ok(_) => "it holds something else".into(),
                Err(error) => format!("{error:#}"),
            };
            panic!("seed {seed}, {} after {:?}: {fault}", path.display(), self.done);
        }
    }
}

#[test]
fn every_scene_that_ever_opened_and_was_not_replaced_opens_with_its_own_content() {
    use Step::*;
    let steps = [
        Edit,
        Edit,
        Edit,
        Save,
        Save,
        Save,
        SaveAs,
        Open,
        Copy,
        CopyToAnotherFolder,
        Rename,
        LinkScene,
        HardLink,
        LinkMaps,
        Export,
        KilledExport,
        KilledExport,
        SwitchWindow,
    ];
    let mut counts = BTreeMap::new();
    for seed in 0..if is_long() { 200 } else { 12 } {
        let mut model = Model::new(seed);
        for _ in 0..60 {
            let step = model.random.choice(steps).unwrap();
            if model.take(step) {
                model.done.push(step);
                *counts.entry(step).or_insert(0) += 1;
            }
            model.check(seed);
        }
    }
    assert!(steps.iter().all(|step| counts.get(step) >= Some(&10)), "{counts:?}");
}

#[test]
fn a_kill_at_each_system_call_of_a_save_leaves_the_old_scene_or_the_new_and_the_next_save_cleans_up() {
    let (folder, mut random) = (with_source(), Rng::with_seed(1));
    let mut document = open(&folder.path("source.toml"));
    let [old, new] = ["old.toml", "new.toml"].map(|name| {
        (0..3).for_each(|turn| Stroke::random(&mut random, &document, turn).apply(&mut document));
        document.save_copy(&folder.path(name)).unwrap();
        contents(&document)
    });
    let (scene, mut outcomes) = (folder.path("a.toml"), [0, 0]);
    let maps = || folder.path("a.maps").read_dir().unwrap().filter(|it| it.as_ref().unwrap().path().is_file()).count();
    for calls in CALLS {
        for nth in 1.. {
            open(&folder.path("old.toml")).save_copy(&scene).unwrap();
            assert_eq!(maps(), folder.path("old.maps").read_dir().unwrap().count(), "before {calls} {nth}");
            let run = export(&folder, &folder.path("new.toml"), &scene, Some((calls, nth)));
            let found = contents(&open(&scene));
            if run.status.is_some() {
                assert!(run.status == Some(0) && found == new, "{}", run.stderr);
                break;
            }
            outcomes[[&old, &new].iter().position(|it| **it == found).expect("it is neither")] += 1;
            // Just before its rename, the new scene has a temporary name. Like any file, it keeps the maps that it names.
            for name in folder.names().iter().filter(|name| name.starts_with('.')) {
                assert!(calls.contains("rename") && contents(&open(&folder.path(name))) == new, "{name}");
                fs::remove_file(folder.path(name)).unwrap();
            }
        }
    }
    assert!(outcomes[0] > 10 && outcomes[1] > 3, "{outcomes:?}");
}

#[test]
fn an_export_that_is_stopped_while_it_writes_leaves_no_file() {
    let folder = with_source();
    let names = folder.names();
    for (signal, name) in [("INT", "a.tif"), ("TERM", "a.r16"), ("KILL", "a.glb")] {
        let mut command = Command::new("strace");
        command.args(["-o", "/dev/null", "-e", &format!("inject=fsync:signal={signal}"), env!("CARGO_BIN_EXE_oreum")]);
        let run = Run::of(command.args(["export", "source.toml", "-o", name]).current_dir(folder.path("")));
        // A test runner in the background may have Ctrl-C ignored, and then the export goes through.
        if run.status == Some(0) && signal == "INT" {
            fs::remove_file(folder.path(name)).unwrap();
        } else {
            assert_eq!(run.status, None, "{signal} did not end it: {}", run.stderr);
        }
        assert_eq!(folder.names(), names, "{signal}");
    }
}
