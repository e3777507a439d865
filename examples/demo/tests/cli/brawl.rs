//! Brawl in each command, and its asset file.

use std::fs;

use crate::{assert_refused, assert_refused_in, demo, demo_in};

const FILE: &str = include_str!("../../../games/assets/brawl.toml");

#[test]
fn brawl_passes_the_sync_test_with_each_toggle() {
    for toggles in ["--players 4", "--players 2 --no-hazards", "--players 3 --no-abilities"] {
        let run = demo(&format!("synctest --game brawl --frames 700 {toggles}"));
        assert_eq!(run.status, Some(0), "{toggles}: {}", run.stderr);
    }
    assert_refused("match --game brawl --players 5", "2 to 4");
}

#[test]
fn a_match_on_an_edited_stage_verifies_with_those_values_however_they_are_saved() {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    let edited = FILE.replace("countdown_ticks = 120", "countdown_ticks = 10").replace("planks = 12", "planks = 7");
    fs::write(folder.join("mine.toml"), &edited).unwrap();
    fs::write(folder.join("windows.toml"), format!("\u{feff}{}", edited.replace('\n', " \r\n"))).unwrap();
    let run = demo_in(folder, "match --game brawl --assets mine.toml --frames 180 --rtt-ms 80 --loss 5 --record m.tbr");
    assert_eq!(run.status, Some(0), "{}", run.stderr);
    for file in ["mine.toml", "windows.toml"] {
        let run = demo_in(folder, &format!("replay verify m.tbr --assets {file}"));
        assert_eq!(run.status, Some(0), "{file}: {}", run.stderr);
    }
    assert_refused_in(folder, "replay verify m.tbr", "give --assets");
}

#[test]
fn a_mistake_in_the_file_gets_its_line_and_cause_from_every_command() {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    let line = 1 + FILE.lines().position(|line| line.contains("restitution = 0.6")).unwrap();
    fs::write(folder.join("bad.toml"), FILE.replace("restitution = 0.6", "restitution = 6").replace('\n', "\r\n"))
        .unwrap();
    for command in ["match --game brawl", "synctest --game brawl", "play brawl"] {
        let cause = format!("bad.toml:{line}:16: restitution 6 is outside 0..=1; at `prop.shapes");
        assert_refused_in(folder, &format!("{command} --assets bad.toml"), &cause);
    }
}

#[test]
fn a_file_that_cannot_hold_assets_is_refused() {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    let cases = [
        (Vec::new(), "a.toml: missing field `gravity`"),
        (b"\xff\xfeg\0".to_vec(), "UTF-8"),
        ("gravity =\u{a0}30".into(), "at `gravity =<U+00A0>30`"),
        (vec![b'#'; 2 << 20], "larger than the limit"),
        ([&b"gravity = "[..], &[b'['; 100_000]].concat(), "a.toml:1:"),
    ];
    for (bytes, cause) in cases {
        fs::write(folder.join("a.toml"), bytes).unwrap();
        assert_refused_in(folder, "synctest --game brawl --assets a.toml", cause);
    }
    assert_refused_in(folder, "play brawl --assets none.toml", "cannot read none.toml");
    assert_refused_in(folder, "match --assets a.toml", "sumo has no asset file");
}
