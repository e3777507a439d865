//! Kill-cams beside peers, spectators, replays and simulations with no session.

use std::cell::Cell;
use std::time::Duration;

use serde::{Deserialize, Deserializer, Serialize, Serializer};
use tickback::{EventStatus, Game, InputRow, Simulation, Start, Tick, Timeline, TimelineSettings};
use tickback_net::replay::{Playback, Replay, ReplayError};
use tickback_net::*;

use crate::pucks::*;
use crate::replay::record_pucks;
use crate::rig::{Rig, SECOND};
use crate::shown::*;
use crate::table::*;
use crate::tally::*;

const NOW: Duration = Duration::ZERO;

/// Plays `frames` with no session, and returns each one's checksum.
fn play_alone(sim: &mut PuckSim, cam: &mut KillCam<Pucks>, frames: u32) -> Checksums {
    let mut live = Checksums::from([(sim.frame(), sim.checksum())]);
    for _ in 0..frames {
        let row = InputRow::from_seats(sim.layout(), &[0, 1].map(|seat| Some(scripted(seat, sim.frame())))).unwrap();
        cam.record_tick(sim, row.inputs());
        sim.advance(row.inputs(), &mut |_, _| ()).unwrap();
        live.insert(sim.frame(), sim.checksum());
    }
    live
}

fn alone(kept: Duration) -> (PuckSim, KillCam<Pucks>) {
    let sim = pucks(2, Faults::default());
    let cam = KillCam::new(&sim, kept).unwrap();
    (sim, cam)
}

#[test]
fn started_on_a_prediction_it_shows_what_was_confirmed_and_the_match_never_notices() {
    for (settings, kill) in
        [(SessionSettings::new(), 20), (SessionSettings::new(), 200), (SessionSettings::lockstep(), 200)]
    {
        let start = || puck_match(&[Faults::default(); 2], link(120, 10, 0.05), settings.end_at(300), 1);
        let (mut machines, mut unwatched) = (start(), start());
        let mut cam = KillCam::new(machines[0].sim(), 2 * SECOND).unwrap();
        cam.follow(&mut machines[0] as &mut dyn Participant<Sim = PuckSim>);
        // Fast enough to catch up with the confirmed frame, and have to wait for it.
        cam.set_speed(4.0).unwrap();
        let (mut live, mut shown, mut taps, mut taps_shown) = (Checksums::new(), Checksums::new(), vec![], vec![]);
        let is_confirmed = |report: &tickback::EventReport<usize>| report.status == EventStatus::Confirmed;
        run(&mut machines, |index, machine| {
            update_scripted(machine, STEP);
            if index > 0 {
                return;
            }
            note_confirmed(&mut live, machine.timeline());
            taps.extend(
                std::iter::from_fn(|| machine.poll_event()).filter(is_confirmed).map(|it| (it.frame, it.event)),
            );
            if shown.is_empty() && machine.frame() > kill {
                assert!(cam.play(kill, SECOND, SECOND).unwrap());
            }
            if cam.is_playing() {
                shown.insert(cam.frame(), cam.checksum());
                cam.update(STEP).unwrap();
                assert!(cam.frame() <= machine.confirmed());
                taps_shown.extend(
                    std::iter::from_fn(|| cam.poll_event()).filter(is_confirmed).map(|it| (it.frame, it.event)),
                );
            }
        });
        let frames = kill.saturating_sub(60)..=kill + 61;
        assert_eq!(shown, live.range(frames.clone()).map(|(&frame, &checksum)| (frame, checksum)).collect());
        taps.retain(|(frame, _)| (*frames.start()..*frames.end()).contains(frame));
        assert!(taps == taps_shown && taps.len() > 3, "{taps:?} {taps_shown:?}");

        run_scripted(&mut unwatched);
        assert_eq!(agreed_end(&mut machines), agreed_end(&mut unwatched));
        let [with, without] = [&machines, &unwatched].map(|it| (it[0].stats().rollbacks, it[0].stats().sent.bytes));
        assert!(with == without && (with.0 > 0) == (settings != SessionSettings::lockstep()));
    }
}

#[test]
fn a_late_joiner_and_a_spectator_show_only_what_they_have_seen() {
    let mut rig = Rig::of(vec![tally(2)], link(100, 10, 0.05), SessionSettings::new().end_at(300), 0);
    rig.run_to_frame(100);
    rig.machines[0].session.invite(PeerId(1), 1).unwrap();
    rig.machines[0].session.add_spectator(PeerId(2)).unwrap();
    rig.machines.extend([rig.player(1, 2, tally(2)), rig.player(2, 1, tally(2))]);
    let mut cams = [1, 2].map(|index| {
        let mut cam = KillCam::new(&tally(2), 5 * SECOND).unwrap();
        cam.follow(&mut rig.machines[index].session);
        (index, cam)
    });
    let live = run_noting(&mut rig, 300);
    rig.finish_in_agreement();
    for (index, cam) in &mut cams {
        let joined = *rig.machines[*index].rows.keys().next().unwrap();
        assert!(joined > 100 && !cam.play(joined - 1, SECOND, SECOND).unwrap());
        assert!(cam.play(joined + 5, 3 * SECOND, NOW).unwrap());
        assert_eq!(watch(cam, &live), joined..=joined + 6);
        // The match has ended, so the rest never comes.
        assert!(cam.play(290, SECOND, SECOND).unwrap());
        assert_eq!(watch(cam, &live), 230..=300);
    }
}

/// The first machine's checksums up to `frame`.
fn run_noting(rig: &mut Rig, frame: u32) -> Checksums {
    let mut live = Checksums::new();
    while rig.machines[0].session.confirmed() < frame {
        rig.step();
        note_confirmed(&mut live, rig.machines[0].session.timeline());
    }
    live
}

#[test]
fn frames_played_apart_from_the_others_are_dropped_on_rejoining_even_in_mid_clip() {
    let mut rig = Rig::new(3, link(100, 10, 0.0), SessionSettings::new(), 0);
    let mut cam = KillCam::new(&tally(3), 20 * SECOND).unwrap();
    cam.follow(&mut rig.machines[2].session);
    rig.run_to_frame(100);
    rig.split(&[0, 1], &[2]);
    rig.run_for(5 * SECOND);
    let apart = rig.machines[2].session.confirmed() - 10;
    assert!(apart > 200 && cam.play(apart, SECOND, NOW).unwrap() && cam.update(STEP).unwrap());
    rig.heal();
    let live = run_noting(&mut rig, 600);
    assert!(rig.machines[2].was_replaced() && !cam.update(NOW).unwrap());
    assert!(!cam.play(apart, SECOND, NOW).unwrap());
    assert!(cam.play(560, 20 * SECOND, NOW).unwrap());
    assert!(*watch(&mut cam, &live).start() > apart);
}

#[test]
fn slow_motion_outlasts_what_is_kept_and_draws_between_the_live_poses() {
    let (mut sim, mut cam) = alone(SECOND);
    let position = |sim: &PuckSim| sim.world().bodies().next().unwrap().position().x.to_f64();
    let mut places = vec![position(&sim)];
    for _ in 0..200 {
        play_alone(&mut sim, &mut cam, 1);
        places.push(position(&sim));
    }
    cam.set_speed(0.25).unwrap();
    assert!(cam.play(199, SECOND, NOW).unwrap());
    let mut pictures = 0;
    while cam.update(SECOND / 60).unwrap() {
        play_alone(&mut sim, &mut cam, 2);
        pictures += 1;
        let time = 139.0 + f64::from(pictures) / 4.0;
        let (frame, drawn) = ((time as usize).min(199), cam.view().bodies().next().unwrap().position.x.to_f64());
        let expected = places[frame] + (places[frame + 1] - places[frame]) * (time - frame as f64);
        assert!((drawn - expected).abs() < 1e-4, "at {time}: {drawn}, not {expected}");
    }
    assert_eq!((pictures, cam.frame()), (4 * 61, 200));
    assert!(cam.replay().unwrap().first_frame() > 400);
}

#[test]
fn it_follows_a_timeline_of_ones_own_and_starts_again_after_a_jump() {
    let (sim, mut cam) = alone(SECOND);
    let (mut timeline, mut live) = (Timeline::new(sim, TimelineSettings::new()).unwrap(), Checksums::new());
    cam.record(&timeline);
    for frame in 0..90 {
        timeline.tick(&[None]).and_then(|()| timeline.rewind(frame)).unwrap();
        timeline.tick(&[Some(scripted(0, frame))]).and_then(|()| timeline.confirm(frame + 1)).unwrap();
        cam.record(&timeline);
        note_confirmed(&mut live, &timeline);
    }
    assert!(cam.play(80, SECOND, NOW).unwrap());
    assert_eq!(watch(&mut cam, &live), 20..=81);

    let live = play_alone(&mut pucks(2, Faults::default()), &mut cam, 40);
    assert!(cam.play(30, SECOND, NOW).unwrap());
    assert_eq!(watch(&mut cam, &live), 0..=31);
    cam.clear();
    assert!(!cam.play(30, SECOND, NOW).unwrap());
}

#[test]
fn beside_a_replay_it_has_the_seconds_before_a_seek_and_the_jumps_of_another_build() {
    let other_build = Faults { nudge_on: Some(10), ..Faults::default() };
    for faults in [Faults::default(), other_build] {
        let replay = Replay::from_bytes(&record_pucks(faults, 400, |_| ()).0).unwrap();
        let mut playback = Playback::<Pucks>::new(&replay, Faults::default()).unwrap();
        let mut live = Checksums::new();
        while playback.step(&mut |_, _| ()).unwrap() {
            live.insert(playback.frame(), playback.checksum());
        }
        let mut cam = KillCam::new(playback.sim(), SECOND).unwrap();
        cam.follow(&mut playback);
        for frame in [150, 390, 245, 270] {
            playback.seek(frame).unwrap();
            assert!(playback.checksum() == live[&frame] && cam.play(frame - 1, SECOND, NOW).unwrap());
            assert_eq!(watch(&mut cam, &live), frame - 61..=frame);
        }
    }
}

#[test]
fn a_short_seek_fetches_the_seconds_from_before_it_followed() {
    let replay = Replay::from_bytes(&record_pucks(Faults::default(), 220, |_| ()).0).unwrap();
    let mut playback = Playback::<Pucks>::new(&replay, Faults::default()).unwrap();
    playback.seek(200).unwrap();
    let mut cam = KillCam::new(playback.sim(), SECOND).unwrap();
    cam.follow(&mut playback);
    playback.seek(210).unwrap();
    assert!(cam.play(209, SECOND, SECOND).unwrap());
    assert_eq!(cam.frame(), 149);

    // Now it has them, so the next seek only adds to the clip.
    playback.seek(215).unwrap();
    cam.update(2 * SECOND).unwrap();
    assert_eq!(cam.checksum(), playback.checksum());
}

#[test]
fn neither_a_slow_picture_nor_a_held_one_counts_as_waiting() {
    let (mut sim, mut cam) = alone(SECOND);
    play_alone(&mut sim, &mut cam, 100);
    assert!(cam.play(99, SECOND, SECOND).unwrap());
    assert!(cam.update(SECOND * 11 / 10).unwrap() && cam.frame() == 100);
    cam.set_speed(0.0).unwrap();
    assert!(cam.update(5 * SECOND).unwrap());
    cam.set_speed(1.0).unwrap();
    assert!(cam.update(SECOND * 9 / 10).unwrap() && !cam.update(SECOND / 5).unwrap());
}

thread_local! {
    static LOADS: Cell<u32> = const { Cell::new(0) };
    static WRITES: Cell<u32> = const { Cell::new(0) };
}

/// A game that counts how often its state is encoded and decoded.
#[derive(Clone, Serialize, Deserialize)]
struct Counted(#[serde(serialize_with = "count_write", deserialize_with = "count_load")] u8);

fn count_write<S: Serializer>(value: &u8, serializer: S) -> Result<S::Ok, S::Error> {
    WRITES.set(WRITES.get() + 1);
    value.serialize(serializer)
}

fn count_load<'de, D: Deserializer<'de>>(deserializer: D) -> Result<u8, D::Error> {
    LOADS.set(LOADS.get() + 1);
    u8::deserialize(deserializer)
}

impl Game for Counted {
    const NAME: &'static str = "loads";
    type Assets = ();
    type Setup = ();
    type Input = [u8; 1];
    type Command = ();
    type Event = ();

    fn seats((): &()) -> usize {
        1
    }

    fn start((): &(), _: &mut Start<Self>) -> Result<Self, tickback::Error> {
        Ok(Self(0))
    }

    fn tick(&mut self, _: &mut Tick<Self>) {}
}

impl tickback::view::Visible for Counted {}

/// Loading a large level takes as long as thousands of ticks.
#[test]
fn a_clip_of_a_live_match_loads_no_state_once_it_has_started() {
    let mut sim = Simulation::<Counted>::new((), (), 0).unwrap();
    let (mut cam, row) = (KillCam::new(&sim, 3 * SECOND).unwrap(), InputRow::new(sim.layout()));
    for _ in 0..200 {
        cam.record_tick(&sim, row.inputs());
        sim.advance(row.inputs(), &mut |_, _| ()).unwrap();
    }
    assert!(cam.play(199, 3 * SECOND, NOW).unwrap() && LOADS.take() > 0);
    while cam.update(SECOND / 60).unwrap() {}
    assert_eq!((cam.checksum(), LOADS.get()), (sim.checksum(), 0));
}

#[test]
fn a_keyframe_is_written_in_one_pass() {
    let mut timeline = Timeline::new(Simulation::<Counted>::new((), (), 0).unwrap(), TimelineSettings::new()).unwrap();
    let writes_in = |work: &mut dyn FnMut()| {
        WRITES.set(0);
        work();
        WRITES.get()
    };
    let one_pass = writes_in(&mut || _ = timeline.sim().write_bytes(&mut [0; 1024]).unwrap());
    let [mut by_tick, mut by_timeline] = [(); 2].map(|()| KillCam::new(timeline.sim(), SECOND).unwrap());
    let row = InputRow::new(timeline.sim().layout());
    for frame in 0..=60 {
        let writes = [
            writes_in(&mut || by_tick.record_tick(timeline.sim(), row.inputs())),
            writes_in(&mut || by_timeline.record(&timeline)),
        ];
        assert!(frame == 0 || writes == [if frame == 60 { one_pass } else { 0 }; 2], "{writes:?} on {frame}");
        timeline.advance(row.inputs()).and_then(|()| timeline.confirm(frame + 1)).unwrap();
    }
}

#[test]
fn misuse_is_refused_with_its_cause() {
    let (sim, mut cam) = alone(SECOND);
    let refusal = |outcome: Result<bool, ReplayError>| outcome.unwrap_err().to_string();
    for kept in [NOW, 601 * SECOND, Duration::MAX] {
        assert!(refusal(KillCam::new(&sim, kept).map(|_| true)).starts_with("milliseconds to keep"));
    }
    assert!(refusal(cam.play(0, SECOND, NOW)).contains("follows no match"));
    assert!(refusal(cam.play(0, 2 * SECOND, NOW)).starts_with("milliseconds before the frame 2000"));
    assert!(refusal(cam.play(0, NOW, Duration::MAX)).starts_with("milliseconds after"));
    for speed in [-1.0, f32::NAN, f32::INFINITY] {
        assert!(refusal(cam.set_speed(speed).map(|()| true)).contains("outside 0 to 64"));
    }
    let mut machines = puck_match(&[Faults::default(); 3], link(0, 0, 0.0), SessionSettings::new().end_at(30), 0);
    cam.follow(&mut machines[0]);
    run_scripted(&mut machines);
    assert!(refusal(cam.play(10, SECOND, NOW)).contains("another setup"));
    assert_eq!(agreed_end(&mut machines).0, 30);
}
