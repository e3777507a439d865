//! A recording never costs a file that was there.

use std::fs;
use std::io::ErrorKind;
use std::path::Path;

use tickback::{Timeline, TimelineSettings};
use tickback_net::replay::{Header, Recorder, Replay, ReplayError};

use crate::mines::{Mine, minefield};

fn start(path: &Path, notes: &str) -> Result<Recorder<fs::File>, ReplayError> {
    Recorder::create(Header::of(&minefield(Mine::None)).unwrap().with_notes(notes), path)
}

/// Leaves the replay unfinished, as a crash would.
fn write(mut recorder: Recorder<fs::File>) {
    recorder.record(&mut Timeline::new(minefield(Mine::None), TimelineSettings::new()).unwrap());
}

fn notes(path: impl AsRef<Path>) -> String {
    Replay::open(path).unwrap().header().notes.clone()
}

#[test]
fn each_earlier_replay_is_moved_to_a_name_that_is_free() {
    let folder = tempfile::tempdir().unwrap();
    let file = |name| folder.path().join(name);
    fs::write(file("m.2.replay"), "in the way").unwrap();
    for notes in ["first", "second", "third"] {
        write(start(&file("m.replay"), notes).unwrap());
    }
    assert_eq!(["m.1.replay", "m.3.replay", "m.replay"].map(file).map(notes), ["first", "second", "third"]);
    assert_eq!(fs::read(file("m.2.replay")).unwrap(), b"in the way");
}

#[test]
fn two_recorders_given_one_path_keep_a_file_each() {
    let folder = tempfile::tempdir().unwrap();
    let file = |name| folder.path().join(name);
    ["first", "second"].map(|notes| start(&file("m"), notes).unwrap()).into_iter().for_each(write);
    assert_eq!(["m.1", "m"].map(file).map(notes), ["first", "second"]);
}

#[test]
fn a_file_that_is_not_a_replay_is_refused_and_left_alone() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("thesis.txt");
    for content in ["x", "years of work"] {
        fs::write(&path, content).unwrap();
        let Err(ReplayError::Io(error)) = start(&path, "") else { panic!("it was accepted") };
        assert!(error.kind() == ErrorKind::AlreadyExists && error.to_string().contains("not a replay"), "{error}");
        assert_eq!((fs::read_to_string(&path).unwrap(), fs::read_dir(&folder).unwrap().count()), (content.into(), 1));
    }
    assert!(start(folder.path(), "").is_err());
}

#[test]
#[cfg(unix)]
fn a_link_is_moved_aside_and_what_it_leads_to_is_kept() {
    let folder = tempfile::tempdir().unwrap();
    let file = |name| folder.path().join(name);
    write(start(&file("final"), "old").unwrap());
    fs::hard_link(file("final"), file("hard")).unwrap();
    for (link, target) in [("soft", "final"), ("dangling", "made")] {
        std::os::unix::fs::symlink(target, file(link)).unwrap();
    }
    for name in ["hard", "soft", "dangling"] {
        write(start(&file(name), "new").unwrap());
    }
    assert_eq!(["final", "hard.1", "soft.1"].map(file).map(notes), ["old"; 3]);
    assert_eq!(["hard", "soft", "made"].map(file).map(notes), ["new"; 3]);
}

#[test]
#[cfg(unix)]
fn two_recordings_that_have_not_begun_do_not_share_a_file() {
    let folder = tempfile::tempdir().unwrap();
    let create = || tickback_net::replay::create_file(folder.path().join("m.replay"));
    let first = create().unwrap();
    assert_eq!(create().unwrap_err().kind(), ErrorKind::AlreadyExists);
    drop(first);
}
