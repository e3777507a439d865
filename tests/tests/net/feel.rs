//! What the aids do to whole matches of sumo, and that the match never notices them.

use std::collections::HashMap;
use std::time::Duration;

use tickback::view::{Feel, Remote};
use tickback::{Fx, Simulation, Stick, Vec2, fx};
use tickback_games::bot_input;
use tickback_games::sumo::{Pad, Phase, Piece, Rules, Sumo, Tuning};
use tickback_net::*;

use crate::table::{MS, Machine, agreed_end, connect, link};

const PICTURE: Duration = Duration::from_nanos(16_666_667);

fn sumo(players: u8, seed: u64) -> Simulation<'static, Sumo> {
    let rules = Rules { players, goal: 0, rounds: false, hazards: true, abilities: true };
    Simulation::new(Tuning::default(), rules, seed).unwrap()
}

fn sumo_match(players: u8, link: LinkConditions, settings: SessionSettings, seed: u64) -> Vec<Machine<Sumo>> {
    let owners: Vec<_> = (0..players.into()).map(Some).collect();
    connect(owners.iter().map(|_| sumo(players, seed)), &owners, link, settings, seed)
}

fn play_bots(machines: &mut [Machine<Sumo>], elapsed: Duration) {
    for machine in machines {
        machine.update_with(elapsed, |seat, sim| bot_input(sim, seat)).unwrap();
    }
}

/// How far each body's drawn move differs from the move that the simulation, as it is now known, made in that time.
struct Jumps {
    presenter: Presenter<Sumo>,
    /// Reads the timeline's frames without the view's help.
    reader: Simulation<'static, Sumo>,
    /// For each picture, each body's tag and jump.
    pictures: Vec<Vec<(u64, Fx)>>,
    /// How far each body was drawn from its place, in every picture.
    offsets: Vec<Fx>,
}

impl Jumps {
    fn simulated(&mut self, machine: &Machine<Sumo>, time: f64) -> HashMap<u64, Vec2> {
        let [from, to] = [time.floor(), time.ceil()].map(|frame| {
            self.reader.restore(machine.timeline().saved(frame as u32).unwrap()).unwrap();
            self.reader.world().bodies().map(|body| (body.tag(), body.position())).collect::<HashMap<_, _>>()
        });
        let share = Fx::from_f64(time.fract());
        from.into_iter().filter_map(|(tag, from)| Some((tag, from.lerp(*to.get(&tag)?, share)))).collect()
    }

    fn watch(&mut self, machine: &Machine<Sumo>, elapsed: Duration) {
        let drawn = |picture: &Picture<Sumo>| {
            let bodies: HashMap<_, _> = picture.view.bodies().map(|body| (body.tag, body.position)).collect();
            (picture.view.time(None), bodies)
        };
        let (then, before) = drawn(self.presenter.picture());
        let (now, after) = drawn(self.presenter.update(machine, elapsed).unwrap());
        let (start, end) = (self.simulated(machine, then), self.simulated(machine, now));
        let jump = |tag| Some((*after.get(tag)? - *before.get(tag)?).distance(*end.get(tag)? - *start.get(tag)?));
        if machine.sim().game().phase == Phase::Fight {
            self.pictures.push(after.keys().filter_map(|tag| Some((*tag, jump(tag)?))).collect());
            self.offsets.extend(after.iter().filter_map(|(tag, drawn)| Some(drawn.distance(*end.get(tag)?))));
        }
    }

    /// The 99th percentile of the jump for each picture's worst body, for a remote player's body and for any body at
    /// all, and then that of the offset.
    fn percentiles(self) -> [f64; 4] {
        let all = || self.pictures.iter().flatten();
        let is_remote = |tag| matches!(Piece::from_tag(tag), Piece::Wrestler(1..));
        let samples: [Vec<Fx>; 4] = [
            self.pictures.iter().filter_map(|bodies| bodies.iter().map(|&(_, jump)| jump).max()).collect(),
            all().filter(|&&(tag, _)| is_remote(tag)).map(|&(_, jump)| jump).collect(),
            all().map(|&(_, jump)| jump).collect(),
            self.offsets.clone(),
        ];
        samples.map(|mut jumps| {
            jumps.sort();
            jumps[jumps.len() * 99 / 100].to_f64()
        })
    }
}

#[test]
fn smoothing_cuts_the_unexplained_jump_to_under_a_quarter() {
    let feels = [Feel::new().half_life(Duration::ZERO), Feel::new(), Feel::new().half_life(1600 * MS)];
    for seed in 1..=5 {
        let mut machines = sumo_match(4, link(150, 10, 0.02), SessionSettings::new(), seed);
        let mut watchers = feels.map(|feel| Jumps {
            presenter: Presenter::new(machines[0].sim(), feel).unwrap(),
            reader: sumo(4, seed),
            pictures: Vec::new(),
            offsets: Vec::new(),
        });
        for _ in 0..3600 {
            play_bots(&mut machines, PICTURE);
            watchers.iter_mut().for_each(|watcher| watcher.watch(&machines[0], PICTURE));
        }
        let jumps = || watchers[0].pictures.iter().flatten();
        let untouched = jumps().filter(|(_, jump)| *jump < fx!(0.000001)).count() as f64 / jumps().count() as f64;
        let [off, default, slow] = watchers.map(Jumps::percentiles);
        let [by_default, by_slow] = [default, slow].map(|on| [0, 1, 2].map(|kind| on[kind] / off[kind]));
        println!("seed {seed}: {off:.4?} m without smoothing, and {untouched:.3} of the samples have no jump");
        println!("  200 ms: {default:.4?} m, ratios {by_default:.2?}\n  1.6 s: {slow:.4?} m, ratios {by_slow:.2?}");
        // The view adds no jump of its own, and honest motion is not counted as one.
        assert!(untouched > 0.95 && off[1] > 0.02);
        assert!(by_default[0] <= 0.25 && by_default[1] <= 0.25);
        // Among all bodies, the percentile without smoothing misses the large jumps, so it takes a slower fade.
        assert!(by_slow.iter().all(|&ratio| ratio <= 0.25));
    }
}

#[test]
fn with_an_input_delay_of_4_a_press_moves_the_drawn_player_on_the_next_tick() {
    let mut machines = sumo_match(2, link(100, 0, 0.0), SessionSettings::new().input_delay(4), 1);
    let mut presenters =
        [true, false].map(|hide| Presenter::new(machines[0].sim(), Feel::new().hide_input_delay(hide)).unwrap());
    let mut step = |machines: &mut [Machine<Sumo>]| {
        machines.iter_mut().for_each(|machine| _ = machine.update(MS).unwrap());
        presenters.each_mut().map(|presenter| {
            let view = &presenter.update(&machines[0], MS).unwrap().view;
            view.body(view.game().wrestlers[0].body.unwrap()).unwrap().position
        })
    };
    while machines[0].sim().game().phase != Phase::Fight {
        step(&mut machines);
    }
    let (mark, pressed) = (step(&mut machines), machines[0].frame());
    machines[0].set_input(0, Pad { stick: Stick::from_vec2(Vec2::Y), ..Pad::default() }).unwrap();
    let mut ticks_to_move = [None; 2];
    for _ in 0..200 {
        for (index, drawn) in step(&mut machines).into_iter().enumerate() {
            ticks_to_move[index] =
                ticks_to_move[index].or((drawn != mark[index]).then(|| machines[0].frame() - pressed));
        }
    }
    assert_eq!(ticks_to_move, [Some(1), Some(5)]);
    // The preview foresaw just what the match then did.
    assert_eq!(presenters[0].picture().view.stats().corrections, 0);
}

#[test]
fn no_aid_changes_a_checksum() {
    let mut machines = sumo_match(3, link(150, 20, 0.05), SessionSettings::new().input_delay(4).end_at(900), 5);
    let mut presenter = Presenter::new(machines[0].sim(), Feel::new()).unwrap();
    let mut unwatched = sumo(3, 5);
    // Machine 0 goes through every mix of aids; the others, and a plain simulation of the inputs, use none.
    for picture in 0..2000 {
        let on = |aid: u32| (picture / 20) >> aid & 1 == 1;
        let feel = Feel::new().interpolate(on(0)).hide_input_delay(on(1)).half_life(u32::from(on(2)) * 100 * MS);
        presenter.set_feel(feel.remote(1, if on(3) { Remote::Confirmed } else { Remote::Predicted }));
        play_bots(&mut machines, PICTURE);
        presenter.update(&machines[0], PICTURE).unwrap();
        for (_, inputs) in machines[0].confirmed_inputs() {
            unwatched.advance(inputs, &mut |_, _| ()).unwrap();
        }
        assert_eq!(machines[0].checksum(), unwatched.checksum());
    }
    assert_eq!(agreed_end(&mut machines), (900, unwatched.checksum()));
    assert!(presenter.picture().view.stats().corrections > 0);
}

#[test]
fn the_picture_never_goes_back_when_a_peer_stalls_or_vanishes() {
    let mut machines = sumo_match(3, link(100, 10, 0.05), SessionSettings::new(), 4);
    let feel = Feel::new().hide_input_delay(true).remote(1, Remote::Confirmed);
    let mut presenter = Presenter::new(machines[0].sim(), feel).unwrap();
    let mut last = [0.0; 3];
    for picture in 0..1500 {
        let awake = if (400..440).contains(&picture) || picture >= 700 { 2 } else { 3 };
        play_bots(&mut machines[..awake], PICTURE);
        let view = &presenter.update(&machines[0], PICTURE).unwrap().view;
        let times = [0, 1, 2].map(|seat| view.time(Some(seat)));
        let steps = [0, 1, 2].map(|seat| times[seat] - last[seat]);
        assert!(picture < 200 || steps.iter().all(|step| (0.0..2.01).contains(step)), "{steps:?} in picture {picture}");
        last = times;
    }
    assert!(machines[0].stats().stalls >= 2);
    assert!(last.iter().all(|time| (time - f64::from(machines[0].frame())).abs() < 20.0), "{last:?}");
}

#[test]
fn the_monitor_follows_a_link_that_changes() {
    let mut machines = sumo_match(4, link(20, 0, 0.0), SessionSettings::new(), 2);
    let mut presenter = Presenter::new(machines[0].sim(), Feel::new()).unwrap();
    for (round_trip_ms, loss, depths) in [(200, 0.2, 5..=16), (20, 0.0, 0..=3)] {
        for machine in &mut machines {
            machine.transport_mut().set_conditions(link(round_trip_ms, 0, loss)).unwrap();
        }
        let mut sent = Vec::new();
        for _ in 0..3000 {
            play_bots(&mut machines, 4 * MS);
            presenter.update(&machines[0], 4 * MS).unwrap();
            sent.push(machines[0].stats().sent);
        }
        let monitor = &presenter.picture().monitor;
        let bytes = |traffic: Traffic| (traffic.bytes + 50 * traffic.datagrams) as f64;
        let up = (bytes(sent[2999]) - bytes(sent[2499])) / 2.0;
        assert!((monitor.up_bytes_per_s() / up - 1.0).abs() < 0.05, "{} for {up}", monitor.up_bytes_per_s());
        assert!(monitor.round_trip().abs_diff(round_trip_ms * MS) < 25 * MS, "{:?}", monitor.round_trip());
        assert!((monitor.loss() - loss).abs() <= loss / 2.0, "{}", monitor.loss());
        let deepest = monitor.readings().map(|reading| reading.rollback).max().unwrap();
        assert!(depths.contains(&deepest), "{deepest}");
        assert!(loss == 0.0 || monitor.readings().any(|reading| reading.correction > 0.05));
    }
}
