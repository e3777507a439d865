//! Fails when the physics gains a public call that the `world` target does not make.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

/// Types that hold no part of a world, and cannot change one.
const EXEMPT: &[&str] = &["BodyMap", "Difference"];

/// The Rust files under `path`, without their comment lines.
fn sources(path: &Path) -> Vec<String> {
    if path.is_dir() {
        return fs::read_dir(path).unwrap().flat_map(|entry| sources(&entry.unwrap().path())).collect();
    }
    let text = fs::read_to_string(path).unwrap();
    vec![text.lines().filter(|line| !line.trim_start().starts_with("//")).collect::<Vec<_>>().join("\n")]
}

fn identifier(text: &str) -> &str {
    text.split(|letter: char| !letter.is_alphanumeric() && letter != '_').next().unwrap()
}

/// The types that have a public function of each name. It relies on rustfmt's layout.
fn public_calls(files: &[String]) -> BTreeMap<&str, Vec<&str>> {
    let (mut calls, mut owner) = (BTreeMap::<_, Vec<_>>::new(), "");
    for line in files.iter().flat_map(|file| file.lines()) {
        if let Some(rest) = line.strip_prefix("impl") {
            owner = identifier(rest.split_once(if rest.starts_with('<') { "> " } else { " " }).unwrap().1);
        } else if let Some(rest) =
            ["    pub fn ", "    pub const fn "].iter().find_map(|start| line.strip_prefix(start))
            && !EXEMPT.contains(&owner)
        {
            calls.entry(identifier(rest)).or_default().push(owner);
        }
    }
    calls
}

#[test]
fn the_world_target_makes_every_public_call() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let engine = ["physics", "snapshot"].map(|layer| sources(&root.join("../core/src").join(layer))).concat();
    let generator = ["src/world", "src/decode/delta.rs"].map(|path| sources(&root.join(path)).concat());
    let generator = generator.concat().replace("::<ROOM>", "");
    let calls = public_calls(&engine);
    assert_eq!(calls["step"], ["World"], "the scan no longer understands the source");

    // Text cannot tell `Body::tag` from `Shape::tag`, so a shared name must be used once for each type that has it.
    let uses = |name: &str| {
        [".", "::"].map(|before| generator.matches(&format!("{before}{name}(")).count()).iter().sum::<usize>()
    };
    let missing: Vec<_> = calls.iter().filter(|(name, owners)| owners.len() > uses(name)).collect();
    assert!(missing.is_empty(), "add these calls to fuzz/src/world: {missing:?}");
}
