//! Saving a match, and going on with it between peers.

use std::fs;
use std::io::ErrorKind;

use tickback::Simulation;
use tickback_net::replay::{Header, Mismatch, Recorder, Replay, ReplayError, Save};
use tickback_net::*;

use crate::pucks::{Faults, Pucks, pucks, scripted};
use crate::rig::*;
use crate::table::{STEP, agreed_end, connect, link, run_scripted};
use crate::tally::*;

fn fresh(stage: &Stage) -> TallySim {
    Simulation::new(Quirks::default(), stage.clone(), 1).unwrap()
}

/// A match that has never met a session or a file.
fn played(stage: &Stage, frames: u32) -> TallySim {
    let mut sim = fresh(stage);
    for frame in 0..frames {
        sim.tick(&Vec::from_iter((0..stage.seats).map(|seat| Some(press(seat, frame))))).unwrap();
    }
    sim
}

fn save_at(stage: &Stage, frame: u32) -> Save {
    Save::of(&played(stage, frame)).unwrap()
}

fn load(save: &Save) -> TallySim {
    save.load(Quirks::default()).unwrap()
}

fn save_of(machine: &mut Watched) -> Result<Save, ReplayError> {
    machine.session.save(Header::of(machine.session.sim())?)
}

/// With no delay, each frame's input is the script's for that frame.
fn until(end: u32) -> SessionSettings {
    SessionSettings::new().input_delay(0).end_at(end)
}

#[test]
fn a_match_saved_in_mid_rollback_and_resumed_by_any_one_player_ends_as_one_that_never_stopped() {
    let (folder, owners, conditions) = (tempfile::tempdir().unwrap(), [0, 1, 2].map(Some), link(150, 20, 0.05));
    let (path, new) = (folder.path().join("pucks.save"), || pucks(3, Faults::default()));
    let mut unbroken = new();
    (0..150).for_each(|frame| unbroken.tick(&[0, 1, 2].map(|seat| Some(scripted(seat, frame)))).unwrap());

    let mut machines = connect([new(), new(), new()], &owners, conditions, until(150), 0);
    while machines[1].confirmed() < 60 {
        machines.iter_mut().for_each(|machine| crate::table::update_scripted(machine, STEP));
    }
    let player: &mut dyn Participant<Sim = Simulation<'static, Pucks>> = &mut machines[1];
    assert!(player.frame() > player.confirmed(), "nothing is being predicted");
    player.save(Header::of(player.sim()).unwrap()).unwrap().write(&path).unwrap();
    drop(machines);

    for holder in [0, 2] {
        let loaded = || Save::open(&path).unwrap().load(Faults::default()).unwrap();
        let sims = (0..3).map(|index| if index == holder { loaded() } else { new() });
        let mut machines = connect(sims, &owners, conditions, until(150), holder);
        run_scripted(&mut machines);
        assert_eq!(agreed_end(&mut machines), (150, unbroken.checksum()));
        assert!(machines.iter().all(|machine| machine.stats().frames <= 90), "frames before the save were counted");
    }
}

#[test]
fn a_save_that_is_on_its_way_still_counts_when_a_third_machine_restarts() {
    let stage = Stage { ballast: 200_000, ..Stage::of(3) };
    let settings = SessionSettings::new().evidence_frames(0).end_at(12).load_timeout(20 * SECOND);
    let mut rig = Rig::of(vec![played(&stage, 10), fresh(&stage), fresh(&stage)], link(100, 0, 0.0), settings, 0);
    rig.run_until(|rig| rig.machines[1].session.download().is_some_and(|download| download.received_bytes > 5000));
    rig.machines[2].paused = true;
    let mut lobby = Lobby::new(&seating(2, 3, 3), rig.wire(2), settings).unwrap();
    for _ in 0..1000 {
        lobby.update(STEP).unwrap();
        rig.step();
    }
    rig.machines[2] = Watched::new(lobby.start(fresh(&stage)).unwrap());
    rig.run_out();
    assert!(rig.machines.iter().all(|machine| machine.session.status() == Status::Finished));
}

#[test]
fn a_megabyte_reaches_the_others_over_a_lossy_link_before_anyone_plays() {
    let stage = Stage { ballast: 1 << 20, ..Stage::of(3) };
    let mut saved = played(&stage, 1);
    let settings = SessionSettings::lockstep().evidence_frames(0).end_at(2).connect_timeout(SECOND);
    let sims = vec![fresh(&stage), load(&Save::of(&saved).unwrap()), fresh(&stage)];
    let mut rig = Rig::of(sims, link(150, 20, 0.05), settings, 0);
    rig.run_until(|rig| rig.machines[0].session.download().is_some_and(|it| it.received_bytes > 1 << 19));
    assert!(rig.machines.iter().all(|machine| machine.session.status() == Status::Connecting));
    assert!(matches!(save_of(&mut rig.machines[0]), Err(ReplayError::NothingToSave)));
    rig.finish_in_agreement();
    // The first frames after a start are those that the input delay leaves with no button held.
    saved.tick(&[Some([0; 2]); 3]).unwrap();
    assert_eq!(rig.machines[0].session.checksum(), saved.checksum());
    assert!(rig.now < 20 * SECOND, "{:?}", rig.now);
}

#[test]
fn a_resumed_match_takes_back_a_restarted_player_with_or_without_the_file_and_is_recorded_from_its_first_frame() {
    let (stage, file) = (Stage::of(4), tempfile::NamedTempFile::new().unwrap());
    let save = save_at(&stage, 100);
    let sims = vec![load(&save), fresh(&stage), load(&save), fresh(&stage)];
    let mut rig = Rig::of(sims, link(60, 10, 0.05), until(600), 0);
    rig.machines[1].session.record(Recorder::create(Header::of(&fresh(&stage)).unwrap(), &file).unwrap());
    for (seat, sim) in [(0, fresh(&stage)), (3, load(&save))] {
        rig.run_for(SECOND);
        rig.machines[seat] = rig.player(seat, 4, sim);
        rig.run_until(|rig| rig.machines[seat].session.status() == Status::Playing);
    }
    rig.finish_in_agreement();
    let replay = Replay::open(&file).unwrap();
    assert_eq!((replay.first_frame(), replay.absences().count()), (100, 0));
    assert_eq!(Save::open(&file).unwrap().checksum(), rig.machines[0].session.checksum());
}

#[test]
fn every_peer_is_told_when_the_files_or_the_setups_differ() {
    let (stage, other) = (Stage::of(3), Stage { ballast: 1, ..Stage::of(3) });
    for (sims, what) in [
        ([load(&save_at(&stage, 100)), fresh(&stage), load(&save_at(&stage, 101))], "starting state"),
        ([fresh(&stage), load(&save_at(&other, 100)), fresh(&stage)], "setup or capacity"),
    ] {
        let mut rig = Rig::of(sims.into(), link(100, 10, 0.05), until(200), 0);
        rig.run_out();
        for Watched { session, rows, .. } in &rig.machines {
            assert!(matches!(session.status(), Status::Refused { .. }) && rows.is_empty(), "{}", rig.describe());
            assert_eq!(session.refusal().unwrap().what, what);
        }
    }
}

#[test]
fn a_save_that_does_not_fit_the_queue_ends_both_sides_with_that_cause() {
    let stage = Stage { ballast: 5000, ..Stage::of(2) };
    let sims = vec![fresh(&stage), load(&save_at(&stage, 9))];
    let mut rig = Rig::of(sims, link(100, 10, 0.2), until(200).queue_bytes(4096), 0);
    rig.run_out();
    let too_large = Status::Dismissed { reason: Dismissal::StateTooLarge };
    assert!(rig.machines.iter().all(|machine| machine.session.status() == too_large), "{}", rig.describe());
}

#[test]
fn a_lobby_takes_its_terms_from_the_player_who_has_the_save() {
    let stage = Stage { ballast: 7, ..Stage::of(3) };
    let save = save_at(&stage, 100);
    for holder in [0, 2] {
        let mut rig = Rig::empty(link(100, 10, 0.1), until(130), 0);
        let mut lobbies = [0, 1, 2].map(|id| Lobby::new(&seating(id, 3, 3), rig.wire(id), rig.settings).unwrap());
        lobbies[holder].resume(&save).unwrap();
        for _ in 0..500 {
            lobbies.iter_mut().for_each(|lobby| lobby.update(STEP).unwrap());
        }
        for (seat, lobby) in lobbies.into_iter().enumerate() {
            assert_eq!(lobby.terms().unwrap(), Some((stage.clone(), 1)));
            let sim = if seat == holder { load(&save) } else { fresh(&stage) };
            rig.machines.push(Watched::new(lobby.start(sim).unwrap()));
        }
        rig.finish_in_agreement();
        assert_eq!(rig.machines[1].rows.keys().next(), Some(&100));
        assert_eq!(rig.machines[1].session.checksum(), played(&stage, 130).checksum());
    }
}

#[test]
fn a_save_of_another_game_build_revision_or_assets_is_refused_by_name() {
    let mut rig = Rig::new(1, link(0, 0, 0.0), until(5), 0);
    rig.run_out();
    let mut refusal = |edit: fn(&mut Header), quirks| {
        let mut header = Header::of(&tally(1)).unwrap();
        edit(&mut header);
        let bytes = rig.machines[0].session.save(header).unwrap().to_bytes().unwrap();
        Save::from_bytes(&bytes).unwrap().load::<Tally>(quirks).err().expect("a refusal")
    };
    let (usual, tuned) = (Quirks::default(), Quirks { tuning: 1, miscount_on: None });
    assert!(matches!(refusal(|it| it.game = "chess".into(), usual), ReplayError::OtherGame { .. }));
    assert!(matches!(refusal(|it| it.build = "old".into(), usual), ReplayError::OtherBuild(Mismatch::Build(..))));
    assert!(matches!(refusal(|it| it.revision = 1, usual), ReplayError::OtherBuild(Mismatch::Revision(1, _))));
    assert!(matches!(refusal(|_| (), tuned), ReplayError::OtherBuild(Mismatch::Assets(..))));
    assert!(refusal(|it| it.setup.clear(), usual).to_string().contains("its setup"));
}

#[test]
fn a_save_that_is_cut_or_changed_anywhere_is_refused() {
    let bytes = save_at(&Stage::of(2), 50).to_bytes().unwrap();
    assert_eq!(Save::from_bytes(&bytes).unwrap().frame(), 50);
    for index in 0..bytes.len() {
        let mut changed = bytes.clone();
        changed[index] ^= 0x10;
        for file in [&bytes[..index], &changed] {
            let error = Save::from_bytes(file).expect_err("a refusal").to_string();
            // The first six bytes say what the file is, and its version.
            assert!(error.contains("cut short or damaged") || index < 6, "byte {index}: {error}");
        }
    }
}

#[test]
fn saving_replaces_only_a_save_of_the_same_game() {
    let (folder, stage) = (tempfile::tempdir().unwrap(), Stage::of(2));
    let (path, save) = (folder.path().join("slot"), save_at(&stage, 20));
    save_at(&stage, 10).write(&path).unwrap();
    save.write(&path).unwrap();
    assert_eq!(Save::open(&path).unwrap().frame(), 20);

    let (bytes, recording) = (save.to_bytes().unwrap(), include_bytes!("../../stored/1-repair.replay"));
    let of_pucks = Save::of(&pucks(2, Faults::default())).unwrap().to_bytes().unwrap();
    for (contents, cause) in [
        (&b"my thesis"[..], "not a save"),
        (recording, "a recording is there"),
        (&of_pucks, "another game"),
        (&bytes[..bytes.len() - 1], "damaged"),
    ] {
        fs::write(&path, contents).unwrap();
        for outcome in [Save::check_path(&path, "tally"), save.write(&path)] {
            let Err(ReplayError::Io(error)) = outcome else { panic!("{cause}: {outcome:?}") };
            assert!(error.kind() == ErrorKind::AlreadyExists && error.to_string().contains(cause), "{error}");
        }
        assert!(fs::read(&path).unwrap() == contents, "{cause}");
    }
    assert!(save.write(folder.path()).is_err() && Save::check_path(path.with_file_name("no/slot"), "tally").is_err());
    Save::check_path(path.with_file_name("new"), "tally").unwrap();
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
}

#[test]
#[cfg(unix)]
fn saving_through_a_link_keeps_the_link() {
    let (folder, stage) = (tempfile::tempdir().unwrap(), Stage::of(2));
    let [target, link] = ["slot", "latest"].map(|name| folder.path().join(name));
    save_at(&stage, 10).write(&target).unwrap();
    std::os::unix::fs::symlink(&target, &link).unwrap();
    save_at(&stage, 20).write(&link).unwrap();
    assert_eq!((link.is_symlink(), Save::open(&target).unwrap().frame()), (true, 20));
}
