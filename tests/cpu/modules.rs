//! The top-level modules depend downward only, as `docs/architecture.md` says.

use std::collections::BTreeSet;
use std::path::Path;

use walkdir::WalkDir;

/// The first name in each path that starts with `crate::`, outside comments.
fn modules_named_in(code: &str) -> BTreeSet<String> {
    let code: String = code.lines().map(|line| line.split("//").next().unwrap()).collect();
    let name =
        |path: &str| path.trim().chars().take_while(|&letter| letter.is_alphanumeric() || letter == '_').collect();
    let paths = code.split("crate::").skip(1).flat_map(|rest| match rest.strip_prefix('{') {
        Some(list) => list.split('}').next().unwrap().split(',').collect(),
        None => vec![rest],
    });
    paths.map(name).filter(|name: &String| !name.is_empty()).collect()
}

#[test]
fn each_module_uses_only_those_that_the_architecture_page_lists_for_it_and_above_it() {
    assert_eq!(Vec::from_iter(modules_named_in("use crate::{a, b::c}; crate::d::e(); // crate::f")), ["a", "b", "d"]);
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let page = std::fs::read_to_string(root.join("docs/architecture.md")).unwrap();
    let quoted = |cell: &str| {
        Vec::from_iter(cell.split('`').skip(1).step_by(2).map(|name| name.trim_end_matches(".rs").replace('/', "")))
    };
    let rows =
        page.lines().skip_while(|line| !line.starts_with("| `src/`")).skip(2).take_while(|line| !line.is_empty());
    let (mut above, mut helpers) = (BTreeSet::new(), BTreeSet::new());
    for cells in rows.map(|row| Vec::from_iter(row.split('|'))) {
        let (modules, listed) = (quoted(cells[1]), BTreeSet::from_iter(quoted(cells[3])));
        for module in &modules {
            let files =
                WalkDir::new(root.join("src").join(module)).into_iter().flatten().map(|entry| entry.into_path());
            let files = files.chain([root.join(format!("src/{module}.rs"))]).filter(|path| path.is_file());
            let mut used =
                BTreeSet::from_iter(files.flat_map(|path| modules_named_in(&std::fs::read_to_string(path).unwrap())));
            used.remove(module);
            assert!(used.is_subset(&above), "{module} uses {used:?}, and only {above:?} are above it");
            assert_eq!(&used - &helpers, listed, "what {module} uses");
        }
        if above.is_empty() {
            helpers.extend(modules.clone());
        }
        above.extend(modules);
    }
    let names = root
        .join("src")
        .read_dir()
        .unwrap()
        .map(|entry| entry.unwrap().path().file_stem().unwrap().display().to_string());
    assert_eq!(BTreeSet::from_iter(names.filter(|name| name != "lib" && name != "main")), above);
}
