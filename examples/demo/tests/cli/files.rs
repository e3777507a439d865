//! The demo destroys no file, and minds a closed output.

use std::collections::BTreeMap;
use std::fs;
use std::net::UdpSocket;
use std::path::Path;
use std::process::{Command, Output, Stdio};

use tickback_net::replay::{Ending, Replay};

use crate::{assert_refused_in, demo_in};

fn contents(folder: &Path) -> BTreeMap<String, Vec<u8>> {
    let read = |entry: fs::DirEntry| (entry.file_name().into_string().unwrap(), fs::read(entry.path()).unwrap());
    fs::read_dir(folder).unwrap().map(|entry| read(entry.unwrap())).collect()
}

fn record(folder: &Path, seed: u64) -> String {
    let run = demo_in(folder, &format!("match --players 2 --frames 5 --seed {seed} --record m.replay"));
    assert_eq!(run.status, Some(0), "{}", run.stderr);
    run.stderr
}

#[test]
fn a_refused_command_touches_no_file() {
    let (folder, socket) = (tempfile::tempdir().unwrap(), UdpSocket::bind("127.0.0.1:0").unwrap());
    record(folder.path(), 1);
    let before = contents(folder.path());
    for (args, cause) in [
        ("match --input-delay 200", "input delay"),
        ("match --mode server --input-delay 200", "input delay"),
        ("match --mode lockstep --input-delay 200", "input delay"),
        ("match --players 9", "2 to 8"),
        ("match --drop 7@1", "0 to 3"),
        ("serve sumo --humans 9", "raise --players"),
        (&format!("serve sumo --bind {}", socket.local_addr().unwrap()), "cannot listen"),
    ] {
        for file in ["m.replay", "new.replay"] {
            assert_refused_in(folder.path(), &format!("{args} --record {file}"), cause);
            assert!(contents(folder.path()) == before, "{args} --record {file}");
        }
    }
}

#[test]
fn recording_over_the_assets_or_another_file_is_refused() {
    let folder = tempfile::tempdir().unwrap();
    let file = |name| folder.path().join(name);
    fs::write(file("mine.toml"), include_str!("../../../games/assets/brawl.toml")).unwrap();
    fs::write(file("notes"), "keep me").unwrap();
    fs::hard_link(file("mine.toml"), file("hard")).unwrap();
    let mut names = vec![("mine.toml", "--assets"), ("./mine.toml", "--assets"), ("hard", "not a replay")];
    names.push(("notes", "not a replay"));
    #[cfg(unix)]
    {
        std::os::unix::fs::symlink("mine.toml", file("soft")).unwrap();
        names.push(("soft", "--assets"));
    }
    let before = contents(folder.path());
    for (name, cause) in names {
        for command in
            ["match --game brawl --frames 5", "serve brawl --bind 127.0.0.1:0 --humans 0 --frames 5 --matches 1"]
        {
            assert_refused_in(folder.path(), &format!("{command} --assets mine.toml --record {name}"), cause);
            assert!(contents(folder.path()) == before, "{command} --record {name}");
        }
    }
}

#[test]
fn an_earlier_recording_is_moved_aside_and_its_new_name_is_told() {
    let folder = tempfile::tempdir().unwrap();
    assert_eq!(record(folder.path(), 1), "");
    assert!(record(folder.path(), 2).contains("is now m.1.replay"));
    let seeds = ["m.1.replay", "m.replay"].map(|name| Replay::open(folder.path().join(name)).unwrap().header().seed);
    assert_eq!(seeds, [1, 2]);
}

fn closed_pipe() -> Stdio {
    std::io::pipe().unwrap().1.into()
}

fn run_into(folder: &Path, args: &str, stdout: Stdio, stderr: Stdio) -> Output {
    let mut command = Command::new(env!("CARGO_BIN_EXE_tickback-demo"));
    command.current_dir(folder).args(args.split(' ')).stdout(stdout).stderr(stderr).output().unwrap()
}

#[test]
fn every_command_ends_quietly_when_its_output_is_closed() {
    let folder = tempfile::tempdir().unwrap();
    for args in [
        "match --players 2 --frames 5 --record m.replay",
        "match --players 2 --frames 5 --json",
        "synctest --frames 5",
        "serve sumo --bind 127.0.0.1:0 --humans 0 --record s.replay",
        "replay info m.replay",
        "replay verify m.replay",
        "replay verify m.replay --json",
        "replay diff m.replay m.replay",
        "--help",
    ] {
        let run = run_into(folder.path(), args, closed_pipe(), Stdio::piped());
        assert_eq!((run.status.code(), String::from_utf8(run.stderr).unwrap().as_str()), (Some(0), ""), "{args}");
    }
    assert_eq!(Replay::open(folder.path().join("s.replay")).unwrap().ending(), Ending::Complete);
    assert_eq!(run_into(folder.path(), "match --players 9", closed_pipe(), closed_pipe()).status.code(), Some(2));
}

#[test]
#[cfg(target_os = "linux")]
fn output_that_is_lost_to_a_full_disk_is_a_failure() {
    let full = fs::File::options().write(true).open("/dev/full").unwrap();
    let run = run_into(Path::new("."), "synctest --frames 5", full.into(), Stdio::piped());
    assert_eq!(run.status.code(), Some(1));
    assert!(String::from_utf8(run.stderr).unwrap().contains("cannot write the output"));
}
