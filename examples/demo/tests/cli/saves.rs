//! `--save` and `--resume`.

use std::fs;
use std::path::Path;

use serde_json::Value;
use tickback_net::replay::Save;

use crate::{assert_refused_in, demo_in, games};

fn succeed(folder: &Path, args: &str) -> String {
    let run = demo_in(folder, args);
    assert_eq!(run.status, Some(0), "{args}: {}", run.stderr);
    run.stdout
}

#[test]
fn every_game_resumes_to_the_checksum_of_a_match_that_never_stopped() {
    for game in games() {
        let folder = tempfile::tempdir().unwrap();
        // So each bot's input depends on the state alone.
        let play = |flags: &str| {
            let report = succeed(folder.path(), &format!("match --mode lockstep --input-delay 0 --json {flags}"));
            let report: Value = serde_json::from_str(&report).unwrap();
            (report["frames"].clone(), report["checksums"].clone())
        };
        let rules = format!("--game {game} --players 2 --seed 7");
        play(&format!("{rules} --frames 6 --save s"));
        assert_eq!(play("--resume s --frames 4"), play(&format!("{rules} --frames 10")), "{game}");
    }
}

#[test]
fn one_file_goes_on_through_every_mode_and_a_dedicated_server() {
    let folder = tempfile::tempdir().unwrap();
    succeed(folder.path(), "match --game brawl --players 2 --frames 5 --save s");
    for (command, frame) in [
        ("match --mode server", 10),
        ("match --mode ggrs", 15),
        ("match --mode rollback", 20),
        ("serve --bind 127.0.0.1:0 --humans 0 --matches 1", 25),
    ] {
        let said = succeed(folder.path(), &format!("{command} --resume s --save s --frames 5"));
        let save = Save::open(folder.path().join("s")).unwrap();
        assert_eq!((save.header().game.as_str(), save.frame()), ("brawl", frame));
        let checksum = format!("{:016x}", save.checksum());
        assert!(said.contains(&checksum) && said.contains(&format!("Saved frame {frame} to s")), "{said}");
    }
}

#[test]
fn a_file_that_cannot_be_resumed_or_replaced_is_refused_before_play() {
    let folder = tempfile::tempdir().unwrap();
    succeed(folder.path(), "match --players 2 --frames 5 --save s");
    let save = fs::read(folder.path().join("s")).unwrap();
    let files = [("s", &save[..]), ("cut", &save[..save.len() - 1]), ("notes", b"keep me")];
    files.iter().for_each(|(name, contents)| fs::write(folder.path().join(name), contents).unwrap());
    for (args, cause) in [
        ("match --resume missing", "missing"),
        ("play --resume cut", "cut short or damaged"),
        ("serve --resume notes", "not a Tickback save"),
        ("match --resume s --game brawl", "of the game \"sumo\""),
        ("match --resume s --players 3", "cannot be used with"),
        ("serve --resume s --seed 3", "cannot be used with"),
        ("play --resume s --goal 3", "cannot be used with"),
        ("match --resume s --drop 1@2", "resumes at frame 5"),
        ("match --save notes", "not a save"),
        ("play brawl --save s", "another game"),
        ("serve sumo --save no/s", "cannot save to no/s"),
        ("match --save new --record new", "the same file"),
    ] {
        assert_refused_in(folder.path(), args, cause);
    }
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), files.len());
    assert!(files.iter().all(|(name, contents)| fs::read(folder.path().join(name)).unwrap() == *contents));
}
