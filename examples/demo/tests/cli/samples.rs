//! The gallery, and the manual's links to it.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use super::{assert_refused, demo};

const SCENES: &str = "examples/demo/src/samples/scenes/";

/// The files in a folder of the repository that have this extension.
fn files(folder: &str, extension: &str) -> Vec<PathBuf> {
    let entries = fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").join(folder)).unwrap();
    entries.map(|entry| entry.unwrap().path()).filter(|path| path.extension() == Some(extension.as_ref())).collect()
}

fn sample_names() -> BTreeSet<String> {
    let names = files(SCENES, "rs").into_iter().map(|path| path.file_stem().unwrap().to_str().unwrap().to_owned());
    names.filter(|name| name != "mod").collect()
}

#[test]
fn every_sample_file_passes_the_sync_test() {
    let run = demo("samples --check");
    assert_eq!(run.status, Some(0), "{}", run.stderr);
    let passed = run.stdout.lines().filter_map(|line| Some(line.strip_suffix("in sync")?.trim().to_owned()));
    assert_eq!(passed.collect::<BTreeSet<_>>(), sample_names());
}

#[test]
fn the_manual_links_to_every_sample_and_to_no_other() {
    let manual: String = files("docs", "md").iter().map(|page| fs::read_to_string(page).unwrap()).collect();
    let start = format!("](../{SCENES}");
    let linked = manual.split(&start).skip(1).filter_map(|rest| rest.split_once(')')?.0.strip_suffix(".rs"));
    assert_eq!(linked.map(String::from).collect::<BTreeSet<_>>(), sample_names());
}

#[test]
fn a_name_may_have_any_letter_case_and_anything_between_its_words() {
    for name in ["hit_boxes", "Hit-Boxes", "HIT boxes", "hitboxes", "hit_boxes.rs"] {
        let run = demo(&format!("samples --check {name}"));
        assert_eq!((run.status, run.stdout.lines().count()), (Some(0), 2), "{name}: {}", run.stderr);
        assert!(run.stdout.starts_with("hit_boxes "), "{name}: {}", run.stdout);
    }
}

#[test]
fn an_unknown_name_lists_the_samples() {
    let names = Vec::from_iter(sample_names()).join(", ");
    assert_refused("samples teapot", &names);
    assert_refused("samples --check teapot", &names);
}
