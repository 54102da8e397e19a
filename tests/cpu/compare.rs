//! `oreum compare`, on a saved result of version 1 and changed copies of it.

use serde_json::{Value, json};

use crate::common::program::Folder;

fn with_later(change: impl FnOnce(&mut Value)) -> Folder {
    let (folder, mut report) =
        (Folder::new(), serde_json::from_str::<Value>(include_str!("../saved/bench-v1.json")).unwrap());
    report["results"][0]["frame_ms"] = json!({"median": 10.0, "p95": 11.0, "p99": 12.0, "ci95": [9.9, 10.1]});
    folder.write("a.json", report.to_string());
    change(&mut report);
    folder.write("b.json", format!("\u{FEFF}{report:#}"));
    folder
}

#[test]
fn it_gives_ratios_names_what_differs_and_gates() {
    let folder = with_later(|report| {
        report["results"][0]["frame_ms"] = json!({"median": 12.0, "p95": 13.0, "p99": 14.0, "ci95": [11.9, 12.1]});
        report["settings"]["pixel-error"] = json!(0.5);
    });
    let text = folder.run("compare a.json b.json --fail-above 25%").succeeds().stdout;
    assert!(text.contains("1.20x (1.18 to 1.22)") && text.contains("pixel-error: 2.0 in A, 0.5 in B"), "{text}");
    let gated = folder.run("compare a.json b.json --fail-above 10");
    assert!(gated.status == Some(1) && gated.stderr.trim_end().ends_with(": list"), "{}", gated.stderr);
    assert_eq!(
        folder.run("compare b.json a.json --fail-above 0 --json").json()["changes"][0]["ratio"]["call"],
        "faster"
    );
    assert!(folder.run("compare a.json a.json").succeeds().stdout.contains("are the same"));
}

#[test]
fn noise_passes_the_gate_and_a_wrong_picture_does_not() {
    let noisy = with_later(|report| {
        report["results"][0]["frame_ms"] = json!({"median": 12.0, "p95": 0, "p99": 0, "ci95": [8, 20]})
    });
    noisy.run("compare a.json b.json --fail-above 10").succeeds();
    let wrong = with_later(|report| report["results"][0]["status"] = json!("mismatch"));
    let shorter = with_later(|report| drop(report["results"].as_array_mut().unwrap().remove(0)));
    assert_eq!(shorter.run("compare a.json b.json --fail-above 1000").status, Some(1));
    assert_eq!(wrong.run("compare a.json b.json --fail-above 1000").status, Some(1));
}

#[test]
fn other_files_are_refused() {
    let folder = with_later(|report| report["version"] = json!(2));
    folder.run("compare a.json b.json").fails(1, &["b.json", "version 2"]);
    for contents in ["[1, 2]", "{\"version\": 1}", "path,ms", &include_str!("../saved/bench-v1.json")[..500]] {
        folder.write("b.json", contents);
        folder.run("compare a.json b.json").fails(1, &["b.json", "not a result"]);
    }
    with_later(|report| report["results"] = json!([]))
        .run("compare a.json b.json")
        .fails(1, &["no timed path in common"]);
}
