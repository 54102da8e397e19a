//! The manual against the program. Its Rust is compiled by `cargo test --doc`.

use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use crate::common::program::{Folder, Run};

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

/// Each with its text.
fn files(places: &[&str], extension: &str) -> Vec<(PathBuf, String)> {
    let all = places
        .iter()
        .flat_map(|place| WalkDir::new(Path::new(ROOT).join(place)))
        .map(|entry| entry.unwrap().into_path());
    let wanted = all.filter(|path| path.extension().is_some_and(|found| found == extension));
    wanted.map(|path| (path.clone(), std::fs::read_to_string(path).unwrap())).collect()
}

fn pages() -> Vec<(PathBuf, String)> {
    files(&["README.md", "CHANGELOG.md", "docs", "examples", "assets"], "md")
}

/// The part of a line from `oreum` on, if it is an example of a command.
fn command_in(line: &str) -> Option<&str> {
    let words = line.trim().strip_prefix("oreum ")?;
    words.split(['#', '|', '>', '\\']).next()
}

/// Clap checks each flag and value before it comes to a `--help` at the end.
#[track_caller]
fn assert_parses(folder: &Folder, words: &str) {
    assert_eq!(folder.run(&format!("{words} --help")).status, Some(0), "oreum {words}");
}

#[test]
fn every_link_leads_to_a_file_and_a_heading() {
    let mut count = 0;
    for (page, text) in pages() {
        for link in text.split("](").skip(1).map(|rest| rest.split_once(')').unwrap().0) {
            let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() { page.clone() } else { page.with_file_name(file) };
            let is_heading = |line: &str| {
                let title = line.trim_start_matches('#').trim().to_lowercase().replace(' ', "-");
                line.starts_with('#')
                    && title.replace(|letter: char| !letter.is_alphanumeric() && letter != '-', "") == anchor
            };
            let is_found = target.exists()
                && (anchor.is_empty() || std::fs::read_to_string(&target).unwrap().lines().any(is_heading));
            assert!(is_found, "{}: {link}", page.display());
            count += 1;
        }
    }
    assert!(count > 100);
}

#[test]
fn every_function_that_is_named_exists_in_a_file_of_its_type() {
    let (sources, mut count) = (files(&["src", "build.rs"], "rs"), 0);
    for (page, text) in pages() {
        let names =
            text.split('`').filter(|span| span.chars().all(|letter| letter.is_alphanumeric() || "_:".contains(letter)));
        for (owner, member) in names.filter_map(|name| name.rsplit_once("::")) {
            let owner = owner.rsplit("::").next().unwrap();
            let forms = [
                format!("fn {member}("),
                format!("fn {member}<"),
                format!(" {member}:"),
                format!(" {member},"),
                format!(" {member}("),
                format!("mod {member};"),
            ];
            let has_it = |(path, code): &(PathBuf, String)| {
                (owner == "oreum" || code.contains(owner) || path.to_string_lossy().contains(owner))
                    && forms.iter().any(|form| code.contains(form))
            };
            assert!(sources.iter().any(has_it), "{}: {owner}::{member}", page.display());
            count += 1;
        }
    }
    assert!(count > 50);
}

#[test]
fn every_command_line_parses_and_the_scene_is_read() {
    let (folder, pages) = (Folder::new(), pages());
    let commands: Vec<_> = pages.iter().flat_map(|(_, text)| text.lines().filter_map(command_in)).collect();
    commands.iter().for_each(|words| assert_parses(&folder, words));
    assert!(commands.len() > 20 && folder.run("render --no-such-flag --help").status == Some(2));

    let (_, text) = pages.iter().find(|(page, _)| page.ends_with("scenes.md")).unwrap();
    folder.write("scene.toml", text.split_once("```toml").unwrap().1.split_once("```").unwrap().0);
    for name in ["maps/island.png", "maps/paths.png", "materials/gravel/color.png"] {
        image::GrayImage::new(3, 3).save(folder.place(name)).unwrap();
    }
    assert_eq!(folder.run("info scene.toml --json").json()["min"], -20.0);
}

#[test]
fn every_command_has_examples_a_man_page_and_completions() {
    let folder = Folder::new();
    let help = folder.run("--help").succeeds().stdout;
    let listed = help.split_once("Commands:\n").unwrap().1.split_once("\n\n").unwrap().0;
    let commands: Vec<_> = listed
        .lines()
        .filter_map(|line| line.strip_prefix("  ")?.split(' ').next())
        .filter(|name| !["", "help"].contains(name))
        .collect();
    assert!(commands.len() > 10);

    folder.run("man -o pages").succeeds();
    assert_eq!(
        folder.run("man").succeeds().stdout.trim(),
        String::from_utf8(folder.read("pages/oreum.1")).unwrap().trim()
    );
    for command in commands {
        let help = folder.run(&format!("{command} --help")).succeeds().stdout;
        let examples = help.split_once("Examples:").unwrap().1;
        assert!(examples.contains(&format!("oreum {command}")), "{command}");
        examples.lines().filter_map(command_in).for_each(|words| assert_parses(&folder, words));
        assert!(String::from_utf8(folder.read(&format!("pages/oreum-{command}.1"))).unwrap().contains("EXAMPLES"));
    }
    help.split_once("Examples:")
        .unwrap()
        .1
        .lines()
        .filter_map(command_in)
        .for_each(|words| assert_parses(&folder, words));

    // As the scripts for fish and zsh ask.
    folder.write("hill.tif", "");
    for (words, offered) in [
        ("hi", "hill.tif"),
        ("ren", "render"),
        ("hill.tif --wat", "--watch --water"),
        ("--path str", "strip strip-restart"),
        ("render --tra", "--trace"),
        ("render --trace f", ""),
        ("render --full", ""),
    ] {
        let run = Run::of(folder.command(&format!("-- oreum {words}")).env("OREUM_COMPLETE", "fish")).succeeds();
        let mut found: Vec<_> = run.stdout.lines().filter_map(|line| line.split('\t').next()).collect();
        found.sort_unstable();
        assert_eq!(found.join(" "), offered, "{words}");
    }
    if cfg!(unix) {
        let script = folder.run("completions bash").succeeds().stdout;
        let ask = "COMP_WORDS=(oreum render --path str); COMP_CWORD=3; _oreum oreum str --path; echo ${COMPREPLY[*]}";
        folder.write("ask.sh", format!("{script}\n{ask}"));
        assert_eq!(
            Run::of(std::process::Command::new("bash").arg(folder.path("ask.sh"))).stdout.trim(),
            "strip strip-restart"
        );
    }
}
