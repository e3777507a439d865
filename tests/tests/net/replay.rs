use std::io::{self, Write};

use tickback::{Game, InputRow, Simulation, Timeline, TimelineSettings};
use tickback_games::bot_input;
use tickback_games::sumo::{Rules as SumoRules, Sumo, Tuning};
use tickback_net::replay::*;
use tickback_net::*;

use crate::pucks::*;
use crate::rig::{Rig, SECOND};
use crate::table::*;
use crate::tally::{Quirks, Stage, Tally, tally};

/// Records `frames` frames with no network, and returns the file and every frame's checksum.
fn record<G: Game>(
    sim: Simulation<'static, G>,
    mut recorder: Recorder<Vec<u8>>,
    frames: u32,
    input: impl Fn(&Simulation<'static, G>, usize) -> Option<G::Input>,
) -> (Vec<u8>, Vec<u64>) {
    let mut timeline = Timeline::new(sim, TimelineSettings::new()).unwrap();
    let mut checksums = vec![timeline.checksum(0).unwrap()];
    for frame in 1..=frames {
        recorder.record(&mut timeline);
        let seats: Vec<_> = (0..timeline.sim().layout().seats()).map(|seat| input(timeline.sim(), seat)).collect();
        timeline.tick(&seats).unwrap();
        timeline.confirm(frame).unwrap();
        checksums.extend(timeline.checksum(frame));
    }
    (recorder.finish(&mut timeline).unwrap(), checksums)
}

/// The frame and the checksum up to which a replay was found to match.
#[track_caller]
fn matched(verdict: Verdict) -> (u32, u64) {
    let Verdict::Matches { frame, checksum, .. } = verdict else { panic!("{verdict}") };
    (frame, checksum)
}

/// Five seats, the last of which is taken only now and then, with a keyframe every 120 frames.
pub(crate) fn record_pucks(faults: Faults, frames: u32, edit: impl FnOnce(&mut Header)) -> (Vec<u8>, Vec<u64>) {
    let sim = pucks(5, faults);
    let mut header = Header::of(&sim).unwrap();
    edit(&mut header);
    let input = |sim: &PuckSim, seat| (seat < 4 || sim.frame() % 100 < 50).then(|| scripted(seat, sim.frame()));
    record(sim, Recorder::new(header, Vec::new()).keyframe_every(120), frames, input)
}

fn open(bytes: &[u8]) -> Replay {
    Replay::from_bytes(bytes).unwrap()
}

fn check(replay: &Replay) -> Verdict {
    verify::<Pucks>(replay, Faults::default(), |_, _| ()).unwrap()
}

fn sumo(players: u8) -> Simulation<'static, Sumo> {
    Simulation::new(Tuning::default(), SumoRules::new(players), 3).unwrap()
}

#[test]
fn sumo_recorded_at_200_ms_and_20_percent_loss_replays_offline_to_the_same_checksum() {
    let owners = [0, 1, 2, 3].map(Some);
    let mut machines =
        connect(owners.map(|_| sumo(4)), &owners, link(200, 20, 0.2), SessionSettings::new().end_at(2000), 0);
    let files = [(); 2].map(|()| tempfile::NamedTempFile::new().unwrap());
    let header = Header::of(machines[0].sim()).unwrap().with_notes("semi-final");
    machines[0].record(Recorder::create(header.clone(), &files[0]).unwrap());
    let mut late = Some(Recorder::create(header.clone(), &files[1]).unwrap());
    run(&mut machines, |index, machine| {
        machine.update_with(STEP, |seat, sim| bot_input(sim, seat)).unwrap();
        if let Some(recorder) = late.take_if(|_| index == 3 && machine.confirmed() > 700) {
            machine.record(recorder);
        }
    });
    let (frame, checksum) = agreed_end(&mut machines);

    let [whole, late] = files.map(|file| Replay::open(file).unwrap());
    assert_eq!((whole.header(), whole.ending(), whole.first_frame()), (&header, Ending::Complete, 0));
    assert!(late.first_frame() > 700 && machines[0].stats().rollbacks > 100);
    for replay in [&whole, &late] {
        let mut progress = (0, 0);
        let verdict = verify::<Sumo>(replay, Tuning::default(), |done, all| progress = (done, all)).unwrap();
        let frames = 2000 - replay.first_frame();
        assert_eq!((matched(verdict), progress), ((frame, checksum), (frames, frames)));
    }
    let comparison = diff::<Sumo>(&whole, &late, Tuning::default()).unwrap();
    assert!(matches!(comparison, Comparison::Same { frame: last, .. } if last == frame));
}

#[test]
fn ten_minutes_of_four_player_sumo_fit_in_300_kb() {
    let recorder = Recorder::new(Header::of(&sumo(4)).unwrap(), Vec::new());
    let (bytes, checksums) = record(sumo(4), recorder, 36_000, |sim, seat| Some(bot_input(sim, seat)));
    let replay = open(&bytes);
    println!("{} bytes", bytes.len());
    assert!(bytes.len() <= 300_000, "{} bytes", bytes.len());
    assert_eq!((replay.checksums().len(), replay.keyframes().len()), (601, 21));
    let verdict = verify::<Sumo>(&replay, Tuning::default(), |_, _| ()).unwrap();
    assert_eq!(matched(verdict), (36_000, checksums[36_000]));
}

#[test]
fn playback_seeks_to_any_frame_in_any_order_and_steps_with_events() {
    let (bytes, checksums) = record_pucks(Faults::default(), 333, |_| ());
    let replay = open(&bytes);
    let mut playback = Playback::<Pucks>::new(&replay, Faults::default()).unwrap();
    for frame in (0..334).map(|index| index * 131 % 334).chain([333, 332, 120, 119, 0]) {
        playback.seek(frame).unwrap();
        assert_eq!((playback.frame(), playback.checksum()), (frame, checksums[frame as usize]));
    }
    assert_eq!(playback.seek(334).unwrap_err().to_string(), "frame 334 is outside 0..=333");
    let mut taps = 0;
    while playback.step(&mut |_, _| taps += 1).unwrap() {}
    assert_eq!((playback.frame(), taps), (333, playback.sim().game().pucks.iter().map(|puck| puck.taps).sum()));
}

#[test]
fn file_cut_or_damaged_at_any_byte_keeps_every_whole_chunk_before_it() {
    let (bytes, checksums) = record_pucks(Faults::default(), 200, |_| ());
    let mut reached = Vec::new();
    for at in 0..bytes.len() {
        let mut flipped = bytes.clone();
        flipped[at] ^= 1 << (at % 8);
        let Ok(cut) = Replay::from_bytes(&bytes[..at]) else {
            assert!(reached.is_empty() && Replay::from_bytes(&flipped).is_err());
            continue;
        };
        let (damaged, Ending::Cut { offset, .. }) = (open(&flipped), cut.ending()) else { panic!("{cut}") };
        assert!(offset <= at && damaged.last_frame() == cut.last_frame());
        assert!(
            matches!(damaged.ending(), Ending::Cut { offset: flaw, .. } | Ending::Damaged { offset: flaw, .. } if flaw == offset)
        );
        if reached.last() != Some(&cut.last_frame()) {
            let frame = cut.last_frame();
            assert_eq!(matched(check(&cut)), (frame, checksums[frame as usize]));
            reached.push(frame);
        }
    }
    assert_eq!(reached, [0, 60, 120, 180, 200]);
}

#[test]
fn killed_process_loses_under_a_second_and_a_dropped_session_nothing() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let mut machine = puck_match(&[Faults::default()], link(0, 0, 0.0), SessionSettings::new(), 0).remove(0);
    machine.record(Recorder::create(Header::of(machine.sim()).unwrap(), &file).unwrap());
    while machine.confirmed() < 170 {
        update_scripted(&mut machine, STEP);
    }
    let on_disk = || Replay::open(&file).map(|replay| (replay.last_frame(), replay.ending())).unwrap();
    assert!(matches!(on_disk(), (120, Ending::Cut { .. })));
    drop(machine);
    assert_eq!(on_disk(), (170, Ending::Complete));
}

#[test]
fn recording_goes_on_through_rejoins_whether_the_machine_fell_behind_or_ran_ahead() {
    let mut rig = Rig::new(3, link(100, 10, 0.05), SessionSettings::new().end_at(1300), 0);
    let file = tempfile::NamedTempFile::new().unwrap();
    rig.machines[2].session.record(Recorder::create(Header::of(&tally(3)).unwrap(), &file).unwrap());
    rig.run_to_frame(100);
    for sleepers in [2..3, 0..2] {
        rig.split(&[0, 1], &[2]);
        rig.run_for(4 * SECOND);
        rig.machines[sleepers].iter_mut().for_each(|machine| machine.paused = true);
        rig.run_for(2 * SECOND);
        rig.machines.iter_mut().for_each(|machine| machine.paused = false);
        rig.heal();
        rig.run_for(4 * SECOND);
    }
    rig.finish_in_agreement();

    let (replay, checksum) = (Replay::open(&file).unwrap(), rig.machines[0].session.checksum());
    assert_eq!((replay.first_frame(), replay.ending()), (0, Ending::Complete));
    let verdict = verify::<Tally>(&replay, Quirks::default(), |_, _| ()).unwrap();
    assert_eq!(matched(verdict), (1300, checksum));
    let absences: Vec<_> = replay.absences().collect();
    let missed: Vec<_> = (0..1300).filter(|&frame| replay.inputs(frame).is_none()).collect();
    assert!(absences.len() == 2 && missed.len() > 100 && missed.iter().all(|frame| absences[0].contains(frame)));

    // Outside its absences, the replay is the match that the others played.
    let (mut truth, mut checksums) = (tally(3), Vec::new());
    for row in rig.machines[0].rows.values() {
        checksums.push(truth.checksum());
        truth.tick(row).unwrap();
    }
    checksums.push(truth.checksum());
    let (mut playback, mut shown) = (Playback::<Tally>::new(&replay, Quirks::default()).unwrap(), Vec::new());
    while playback.step(&mut |_, _| ()).unwrap() {
        let frame = playback.frame();
        let is_absent = absences.iter().any(|absence| absence.contains(&frame));
        assert!(is_absent || playback.checksum() == checksums[frame as usize], "frame {frame}");
        shown.push((frame, playback.checksum()));
    }
    assert_eq!(shown.len(), 1300 - missed.len() + 1);
    for frame in (1..=1300).map(|index| 1 + index * 131 % 1300) {
        playback.seek(frame).unwrap();
        let expected = shown[shown.partition_point(|&(at, _)| at <= frame) - 1].1;
        assert_eq!((playback.frame(), playback.checksum()), (frame, expected));
    }

    let bytes = std::fs::read(&file).unwrap();
    for cut in (0..bytes.len()).step_by(7).filter_map(|len| Replay::from_bytes(&bytes[..len]).ok()) {
        assert!(matches!(verify::<Tally>(&cut, Quirks::default(), |_, _| ()), Ok(Verdict::Matches { .. })));
    }
}

#[test]
fn spectator_s_recording_starts_where_it_began_to_watch() {
    let mut rig = Rig::new(1, link(100, 10, 0.05), SessionSettings::new().end_at(300), 0);
    rig.run_to_frame(100);
    rig.machines[0].session.add_spectator(PeerId(1)).unwrap();
    rig.machines.push(rig.player(1, 1, tally(1)));
    let file = tempfile::NamedTempFile::new().unwrap();
    rig.machines[1].session.record(Recorder::create(Header::of(&tally(1)).unwrap(), &file).unwrap());
    rig.finish_in_agreement();
    let (replay, first) = (Replay::open(&file).unwrap(), *rig.machines[1].rows.keys().next().unwrap());
    assert_eq!((replay.first_frame(), replay.last_frame(), replay.absences().count()), (first, 300, 0));
}

/// Has room for this many more bytes.
struct SmallDisk(usize);

impl Write for SmallDisk {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0 = self.0.checked_sub(bytes.len()).ok_or(io::ErrorKind::StorageFull)?;
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

#[test]
fn full_disk_is_reported_and_the_match_goes_on() {
    let mut machines = puck_match(&[Faults::default(); 2], link(50, 0, 0.0), SessionSettings::new().end_at(1200), 0);
    let header = Header::of(machines[0].sim()).unwrap();
    machines[0].record(Recorder::new(header, SmallDisk(2000)));
    assert!(machines[0].recording_error().is_none());
    run_scripted(&mut machines);
    assert_eq!(agreed_end(&mut machines).0, 1200);
    let error = machines[0].recording_error();
    assert!(matches!(error, Some(ReplayError::Io(error)) if error.kind() == io::ErrorKind::StorageFull), "{error:?}");
}

#[test]
fn replay_from_another_revision_plays_from_its_keyframes_and_is_no_desync() {
    // The nudge stands for physics that gave other results.
    let old_physics = Faults { nudge_on: Some(10), ..Faults::default() };
    let (bytes, checksums) = record_pucks(old_physics, 250, |header| header.revision += 1);
    let (replay, ours) = (open(&bytes), tickback::SIMULATION_REVISION);
    assert_eq!(check(&replay), Verdict::OtherBuild(Mismatch::Revision(ours + 1, ours)));
    assert!(replay.last_frame() == 250 && replay.to_string().contains("plays it from its keyframes"));

    let mut playback = Playback::<Pucks>::new(&replay, Faults::default()).unwrap();
    while playback.step(&mut |_, _| ()).unwrap() {
        let frame = playback.frame();
        if [11, 120, 250].contains(&frame) {
            assert_eq!(playback.checksum() == checksums[frame as usize], frame != 11, "frame {frame}");
        }
    }
    let current = open(&record_pucks(Faults::default(), 250, |_| ()).0);
    assert!(matches!(diff::<Pucks>(&replay, &current, Faults::default()), Err(ReplayError::Incomparable(_))));
}

#[test]
fn other_games_builds_assets_and_files_are_named() {
    let edited = |edit: fn(&mut Header)| open(&record_pucks(Faults::default(), 1, edit).0);
    assert!(
        check(&edited(|header| header.build = "0.9".into())).to_string().starts_with(r#"recorded with build "0.9""#)
    );
    assert!(matches!(check(&edited(|header| header.asset_hash ^= 1)), Verdict::OtherBuild(Mismatch::Assets(..))));
    let error = verify::<Sumo>(&edited(|_| ()), Tuning::default(), |_, _| ()).unwrap_err();
    assert_eq!(error.to_string(), r#"the replay is of the game "pucks", not "sumo""#);
    assert!(!edited(|header| header.notes = "\x1b[2J\n".into()).to_string().contains('\x1b'));
    assert!(matches!(Replay::from_bytes(b"GIF89a"), Err(ReplayError::NotAReplay)));
    assert!(matches!(Replay::from_bytes(b"TBKR\x03\x00"), Err(ReplayError::NewerFormat { found: 3, .. })));

    let huge = tempfile::NamedTempFile::new().unwrap();
    huge.as_file().set_len(MAX_FILE_BYTES as u64 + 1).unwrap();
    assert!(matches!(Replay::open(&huge), Err(ReplayError::TooLarge { .. })));
}

#[test]
fn plain_recordings_bracket_a_fault_by_checksums_and_name_it_at_the_next_keyframe() {
    let flip = Faults { flip_charge_on: Some(130), ..Faults::default() };
    let [faulty, sound] = [flip, Faults::default()].map(|faults| open(&record_pucks(faults, 300, |_| ()).0));
    let report = "the runs differ at frame 180, and last agreed at frame 120\n\
                  frame 240: game.pucks[1].charge: 0.5000000002 vs 0.5";
    assert_eq!(diff::<Pucks>(&faulty, &sound, Faults::default()).unwrap().to_string(), report);
    assert!(check(&faulty).to_string().ends_with(report));
}

#[test]
fn matches_with_different_inputs_are_not_called_a_desync() {
    let [a, b] = [u32::MAX, 70].map(|slip| {
        let recorder = Recorder::new(Header::of(&pucks(2, Faults::default())).unwrap(), Vec::new());
        let input = |sim: &PuckSim, seat| Some(Pad { tap: seat == 1 && sim.frame() == slip, ..Pad::default() });
        open(&record(pucks(2, Faults::default()), recorder, 200, input).0)
    });
    assert!(matches!(diff::<Pucks>(&a, &b, Faults::default()), Ok(Comparison::Inputs { frame: 70, seat: 1, .. })));
}

#[test]
fn recorder_that_is_called_too_late_says_so() {
    let mut timeline = Timeline::new(pucks(1, Faults::default()), TimelineSettings::new()).unwrap();
    let mut recorder = Recorder::new(Header::of(timeline.sim()).unwrap(), Vec::new());
    recorder.record(&mut timeline);
    for frame in 1..20 {
        timeline.tick(&[]).unwrap();
        timeline.confirm(frame).unwrap();
    }
    assert!(matches!(recorder.finish(&mut timeline), Err(ReplayError::Gap(0))));
}

#[test]
fn chunks_altered_under_a_valid_crc_give_an_error_or_a_usable_replay() {
    let (bytes, _) = record_pucks(Faults::default(), 130, |_| ());
    let (original, mut rng, mut caught) = (open(&bytes), tickback::Rng::new(9), 0);
    let chunk_at = |at: usize| Some(at..at + 4 + u32::from_le_bytes(*bytes[at..].first_chunk()?) as usize);
    for chunk in std::iter::successors(chunk_at(6), |chunk| chunk_at(chunk.end + 4)) {
        for _ in 0..100 {
            let mut altered = bytes.clone();
            // Lengths and frame numbers sit near the start.
            let at = chunk.start + 4 + rng.below((chunk.len() as u32 - 4).min(32)) as usize;
            altered[at] = rng.next_u32() as u8;
            let crc = crc::Crc::<u32>::new(&crc::CRC_32_ISCSI).checksum(&altered[chunk.clone()]);
            altered[chunk.end..][..4].copy_from_slice(&crc.to_le_bytes());
            let Ok(replay) = Replay::from_bytes(&altered) else { continue };
            assert!(replay.to_string().starts_with("game"));
            let _ = diff::<Pucks>(&replay, &original, Faults::default());
            caught +=
                u32::from(matches!(verify::<Pucks>(&replay, Faults::default(), |_, _| ()), Ok(Verdict::Departs(_))));
        }
    }
    assert!(caught > 100, "only {caught} alterations got past the reader");
}

/// Seat 2 gives a command, miscounts on frame 100, and is repaired.
fn record_a_repair(path: &std::path::Path) {
    let sim = |miscount_on| Simulation::new(Quirks { tuning: 0, miscount_on }, Stage::of(3), 1).unwrap();
    let settings = SessionSettings::new().on_desync(OnDesync::Repair).end_at(400);
    let mut rig = Rig::of(vec![sim(None), sim(None), sim(Some(100))], link(40, 0, 0.0), settings, 1);
    rig.machines[2].session.record(Recorder::create(Header::of(&tally(3)).unwrap(), path).unwrap());
    rig.run_to_frame(30);
    rig.machines[2].session.send_command(2, &777).unwrap();
    rig.finish_in_agreement();
}

#[test]
fn the_stored_replay_with_a_command_a_rival_and_a_rejoin_opens_whole() {
    let path = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("stored/1-repair.replay");
    if std::env::var_os("TICKBACK_STORE").is_some() && !path.exists() {
        record_a_repair(&path);
    }
    let replay = Replay::open(path).unwrap();
    assert_eq!((replay.ending(), replay.last_frame(), replay.absences().count()), (Ending::Complete, 400, 1));
    assert!(replay.rivals().any(|rival| rival.keyframes().any(|(frame, _)| frame == 101)));
    let mut playback = Playback::<Tally>::new(&replay, Quirks::default()).unwrap();
    for frame in [60, 400] {
        playback.seek(frame).unwrap();
        assert!(matches!(playback.sim().game().picks[..], [(30..60, 2, 777)]));
    }
}

/// Adds up its commands, in builds that differ only in their constants.
#[derive(Clone, serde::Serialize, serde::Deserialize)]
struct Till<const COMMAND_BYTES: usize, const STATE_VERSION: u32>(u32);

impl<const BYTES: usize, const VERSION: u32> Game for Till<BYTES, VERSION> {
    const NAME: &'static str = "till";
    const COMMAND_BYTES: usize = BYTES;
    const STATE_VERSION: u32 = VERSION;
    type Assets = ();
    type Setup = ();
    type Input = [u8; 1];
    type Command = u32;
    type Event = ();

    fn seats(_: &()) -> usize {
        2
    }

    fn capacity(_: &()) -> tickback::Capacity {
        tickback::Capacity::bodies(1)
    }

    fn start(_: &(), _: &mut tickback::Start<Self>) -> Result<Self, tickback::Error> {
        Ok(Self(0))
    }

    fn tick(&mut self, tick: &mut tickback::Tick<Self>) {
        self.0 += tick.commands().map(|(_, amount)| amount).sum::<u32>();
        tick.world.set_settings(tickback::Settings::new().tick_rate(240)).unwrap();
    }
}

/// Three frames, on each of which seat 1 pays `amount`.
fn record_till(amount: u32) -> Replay {
    let sim = Simulation::<Till<4, 0>>::new((), (), 1).unwrap();
    let (mut recorder, mut row) = (Recorder::new(Header::of(&sim).unwrap(), Vec::new()), InputRow::new(sim.layout()));
    let mut timeline = Timeline::new(sim, TimelineSettings::new()).unwrap();
    recorder.record(&mut timeline);
    row.set(1, Some(&[0])).and_then(|()| row.set_command(1, &amount)).unwrap();
    (0..3).for_each(|_| timeline.advance(row.inputs()).unwrap());
    timeline.confirm(3).unwrap();
    open(&recorder.finish(&mut timeline).unwrap())
}

#[test]
fn matches_with_different_commands_are_not_called_a_desync() {
    let found = diff::<Till<4, 0>>(&record_till(300), &record_till(301), ()).unwrap();
    assert!(matches!(found, Comparison::Inputs { frame: 0, seat: 1, .. }), "{found}");
}

#[test]
fn a_replay_outlasts_a_change_of_room_for_commands_and_is_refused_by_another_state_version() {
    let replay = record_till(300);
    let mut playback = Playback::<Till<9, 0>>::new(&replay, ()).unwrap();
    playback.seek(2).unwrap();
    assert_eq!(playback.sim().game().0, 600);
    let refusal = Playback::<Till<4, 1>>::new(&replay, ()).err().unwrap().to_string();
    assert_eq!(refusal, "the bytes hold version 0 of the game's state, and this build has STATE_VERSION 1");
}

#[test]
fn a_tick_that_changes_the_worlds_rate_leaves_that_of_the_frames() {
    let mut sim = Simulation::<Till<4, 0>>::new((), (), 1).unwrap();
    sim.tick(&[]).unwrap();
    assert_eq!((sim.world().tick_rate(), Header::of(&sim).unwrap().tick_rate), (240, 60));
}
