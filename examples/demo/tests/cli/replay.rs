//! Recording, and the `replay` commands.

use std::fs;
use std::path::Path;

use serde_json::{Value, json};
use tickback::{Simulation, Timeline, TimelineSettings, fx};
use tickback_games::sumo::{Pad, Rules, Sumo, Tuning};
use tickback_net::replay::{Header, Recorder};

use crate::{assert_refused, assert_refused_in, demo_in};

/// Records 300 frames of sumo. Whatever `tuning` it is played with, the header names the default, as a peer's would
/// if its memory were altered.
fn record(path: &Path, tuning: Tuning, first_seat: Option<Pad>, edit: impl FnOnce(&mut Header)) {
    let sim = |tuning| Simulation::<Sumo>::new(tuning, Rules::new(2), 1).unwrap();
    let mut header = Header::of(&sim(Tuning::default())).unwrap();
    edit(&mut header);
    let mut recorder = Recorder::create(header, path).unwrap().checksum_every(1).keyframe_every(10);
    let mut timeline = Timeline::new(sim(tuning), TimelineSettings::new()).unwrap();
    for frame in 1..=300 {
        recorder.record(&mut timeline);
        timeline.tick(&[first_seat, None]).unwrap();
        timeline.confirm(frame).unwrap();
        while timeline.poll_event().is_some() {}
    }
    recorder.finish(&mut timeline).unwrap();
}

/// A folder with a sound recording, and others that each differ from it in one way.
fn recordings() -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    let file = |name| folder.path().join(name);
    record(&file("good"), Tuning::default(), None, |_| ());
    record(&file("astray"), Tuning { closing_ticks: 900, grace_ticks: 100, ..Tuning::default() }, None, |_| ());
    record(&file("idle"), Tuning::default(), Some(Pad::default()), |_| ());
    record(&file("old"), Tuning { walk: fx!(9), ..Tuning::default() }, None, |header| header.build = "0".into());
    record(&file("chess"), Tuning::default(), None, |header| header.game = "chess".into());
    let mut bytes = fs::read(file("good")).unwrap();
    let middle = bytes.len() / 2;
    fs::write(file("cut"), &bytes[..middle]).unwrap();
    bytes[middle] ^= 1;
    fs::write(file("damaged"), bytes).unwrap();
    fs::write(file("text"), "not a replay at all").unwrap();
    folder
}

#[track_caller]
fn assert_says(folder: &Path, args: &str, status: i32, words: &[&str]) {
    let run = demo_in(folder, args);
    let said = run.stdout + &run.stderr;
    assert!(run.status == Some(status) && words.iter().all(|words| said.contains(words)), "{:?}: {said}", run.status);
}

#[test]
fn a_recorded_match_verifies_to_the_checksum_that_its_peers_ended_on() {
    let folder = tempfile::tempdir().unwrap();
    let [played, verified] =
        ["match --frames 150 --rtt-ms 80 --loss 5 --record m.tbr", "replay verify m.tbr"].map(|args| {
            let run = demo_in(folder.path(), &format!("{args} --json"));
            assert_eq!(run.status, Some(0), "{}", run.stderr);
            serde_json::from_str::<Value>(&run.stdout).unwrap()
        });
    assert_eq!((&verified["frames"], &verified["checksums"]), (&json!(150), &json!([played["checksums"][0]])));
    assert_says(folder.path(), "replay info m.tbr", 0, &["\"sumo\"", "0 to 150", "complete"]);
}

#[test]
fn a_recording_that_went_astray_fails_with_its_frame_and_field() {
    let folder = recordings();
    // The countdown takes 90 frames, and this ring starts to close 100 after it.
    for command in ["verify astray", "diff good astray"] {
        assert_says(folder.path(), &format!("replay {command}"), 1, &["at frame 191", "frame 200: game.ring"]);
    }
    let report: Value = serde_json::from_str(&demo_in(folder.path(), "replay verify astray --json").stdout).unwrap();
    assert_eq!((&report["frames"], &report["checksums"]), (&json!(190), &json!([])));
    assert_says(folder.path(), "replay diff good good", 0, &["agree up to frame 300"]);
    assert_says(folder.path(), "replay diff good idle", 1, &["frame 0: the inputs of seat 0 differ"]);
}

#[test]
fn a_cut_file_is_used_up_to_its_end_and_a_damaged_one_fails() {
    let folder = recordings();
    assert_says(folder.path(), "replay verify cut", 0, &["cut short", "in sync to frame 1"]);
    assert_says(folder.path(), "replay diff good cut", 0, &["cut short", "agree up to frame 1"]);
    assert_says(folder.path(), "replay verify damaged", 1, &["damaged after byte", "in sync to frame 1"]);
}

#[test]
fn another_build_or_game_is_described_but_never_called_a_desync() {
    let folder = recordings();
    assert_says(folder.path(), "replay info chess", 0, &["\"chess\""]);
    assert_refused_in(folder.path(), "replay verify chess", "does not have");
    assert_refused_in(folder.path(), "replay diff good chess", "\"chess\", not \"sumo\"");
    assert_refused_in(folder.path(), "replay verify old", "plays from its keyframes");
    assert_refused_in(folder.path(), "replay diff good old", "cannot be compared");
}

#[test]
fn an_unreadable_or_unwritable_file_is_named() {
    let folder = recordings();
    for command in ["info", "verify", "view", "diff good"] {
        assert_refused_in(folder.path(), &format!("replay {command} none"), "cannot read none");
        assert_refused_in(folder.path(), &format!("replay {command} text"), "text: this is not a Tickback replay");
    }
    assert_refused_in(folder.path(), "match --record none/m.tbr", "cannot write none/m.tbr");
    assert_refused("replay", "info, verify, diff, view");
}

#[test]
#[cfg(target_os = "linux")]
fn a_full_disk_is_reported_after_the_match_has_been_played() {
    assert_says(Path::new("."), "match --frames 90 --record /dev/full", 1, &["90 confirmed", "stopped early"]);
}
