//! What the aids do to whole matches, and that the match never notices them.

use std::collections::HashMap;
use std::time::Duration;

use tickback::view::{Feel, Remote, View, Visible};
use tickback::{BodyRef, Fx, Simulation, Stick, Vec2, World};
use tickback_games::barrage::{self, Barrage, Shot};
use tickback_games::sumo::{Pad, Phase, Rules, Sumo, Tuning};
use tickback_games::{Bot, bot_input};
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

fn play_bots<G: Bot>(machines: &mut [Machine<G>], elapsed: Duration) {
    for machine in machines {
        machine.update_with(elapsed, |seat, sim| bot_input(sim, seat)).unwrap();
    }
}

/// What is followed from picture to picture, by a name that rollbacks do not change.
trait Followed: Visible + Bot {
    /// Each one's place in a world, and on the tick before if it has only now appeared.
    fn simulated(world: &World) -> impl Iterator<Item = (u64, Place, Vec2)>;
    fn drawn(view: &View<Self>) -> HashMap<u64, Vec2>;
}

#[derive(Clone, Copy)]
struct Place {
    position: Vec2,
    teleports: u64,
}

impl Followed for Sumo {
    fn simulated(world: &World) -> impl Iterator<Item = (u64, Place, Vec2)> {
        // A piece that returns is a new body, which the view treats as it does a teleport.
        let teleports = |body: BodyRef| body.teleports() ^ body.id().to_bits().rotate_left(16);
        world.bodies().map(move |body| {
            (body.tag(), Place { position: body.position(), teleports: teleports(body) }, body.position())
        })
    }

    fn drawn(view: &View<Self>) -> HashMap<u64, Vec2> {
        view.bodies().map(|body| (body.tag, body.position)).collect()
    }
}

/// The ships' darts, each of which has a word of its own.
impl Followed for Barrage {
    fn simulated(world: &World) -> impl Iterator<Item = (u64, Place, Vec2)> {
        world.projectiles().filter(|shot| shot.kind() == Shot::Dart as u16).map(|dart| {
            let muzzle = dart.position() - dart.velocity() * dart.age() as i32 / 60;
            (dart.word().into(), Place { position: dart.position(), teleports: 0 }, muzzle)
        })
    }

    fn drawn(view: &View<Self>) -> HashMap<u64, Vec2> {
        view.projectiles()
            .filter(|shot| shot.kind == Shot::Dart as u16)
            .map(|dart| (dart.word.into(), dart.position))
            .collect()
    }
}

/// Where the timeline has everything at a moment. `reader` gets at its frames without the view's help.
fn places<G: Followed>(reader: &mut Simulation<'static, G>, machine: &Machine<G>, time: f64) -> HashMap<u64, Place> {
    let to = (time as u32 + 1).min(machine.frame());
    let from = to.saturating_sub(1);
    reader.restore(machine.timeline().saved(from).unwrap()).unwrap();
    let before: HashMap<_, _> = G::simulated(reader.world()).map(|(name, place, _)| (name, place)).collect();
    reader.restore(machine.timeline().saved(to).unwrap()).unwrap();
    let between = |(name, place, start): (u64, Place, Vec2)| {
        let before = before.get(&name).filter(|before| before.teleports == place.teleports);
        let start = before.map_or(start, |before| before.position);
        (name, Place { position: start.lerp(place.position, Fx::from_f64(time - f64::from(from))), ..place })
    };
    G::simulated(reader.world()).map(between).collect()
}

/// The worst of anything in any picture of a match, in metres.
#[derive(Debug, Default)]
struct Worst {
    /// The move that a rollback made, which is the jump without smoothing.
    correction: f64,
    /// How far the drawn move differs from the move that the simulation, as it is then known, made in that time.
    jump: f64,
    /// The distance from the drawn position to the true one.
    offset: f64,
}

/// Watches four bots on a bad link at the default feel, and holds everything in every picture to the smoothing law.
///
/// An offset keeps the share `fade` in each picture and gains that picture's correction, so its length is at most the
/// faded sum of the corrections' lengths. The correction itself is not seen, so the jump is what the fade takes away.
fn worst_of_match<G: Followed>(sim: impl Fn() -> Simulation<'static, G>, seed: u64, pictures: u32) -> Worst {
    const ROUNDING: f64 = 0.0001;
    let fade = 0.5f64.powf(PICTURE.as_secs_f64() / 0.2);
    let owners = [0, 1, 2, 3].map(Some);
    let mut machines = connect(owners.map(|_| sim()), &owners, link(150, 10, 0.02), SessionSettings::new(), seed);
    let (mut presenter, mut reader) = (Presenter::new(machines[0].sim(), Feel::new()).unwrap(), sim());
    let (mut worst, mut then) = (Worst::default(), 0.0);
    // For each: its true place, where it was drawn, and the bound on its offset.
    let mut last: HashMap<u64, (Place, Vec2, f64)> = HashMap::new();
    for picture in 0..pictures {
        play_bots(&mut machines, PICTURE);
        let view = &presenter.update(&machines[0], PICTURE).unwrap().view;
        let (now, drawn) = (view.time(None), G::drawn(view));
        let [revised, current] = [then, now].map(|time| places(&mut reader, &machines[0], time));
        assert_eq!(drawn.len(), current.len());
        let check = |(name, place): (u64, Place)| {
            let mut bound = 0.0;
            // What has just appeared or teleported is drawn in its place.
            if let Some(&(was, was_drawn, last_bound)) = last.get(&name)
                && let Some(revised) = revised.get(&name)
                && [was.teleports, revised.teleports] == [place.teleports; 2]
            {
                let correction = was.position.distance(revised.position).to_f64();
                let jump = (drawn[&name] - was_drawn).distance(place.position - revised.position).to_f64();
                assert!(jump <= (1.0 - fade) * last_bound + ROUNDING, "{name} jumps {jump} m in picture {picture}");
                bound = fade * last_bound + correction;
                (worst.correction, worst.jump) = (worst.correction.max(correction), worst.jump.max(jump));
            }
            let offset = drawn[&name].distance(place.position).to_f64();
            assert!(offset <= bound + ROUNDING, "{name} is {offset} m off in picture {picture}, and may be {bound}");
            worst.offset = worst.offset.max(offset);
            (name, (place, drawn[&name], bound))
        };
        (last, then) = (current.into_iter().map(check).collect(), now);
    }
    println!("{}, seed {seed}: {worst:.3?}", G::NAME);
    worst
}

/// The defaults must cut the worst jump to a quarter. A jump is 5.6% of an offset, so this allows an offset of 4.4 times
/// the worst correction; it is held to twice, which is what one such correction in every half-life would build up.
fn assert_smooth(worst: Worst) {
    assert!(worst.correction > 0.1, "the match has too little to smooth: {worst:?}");
    assert!(worst.jump <= worst.correction / 4.0 && worst.offset <= 2.0 * worst.correction, "{worst:?}");
}

#[test]
fn smoothing_bounds_the_worst_jump_and_offset_of_any_body() {
    (1..=5).for_each(|seed| assert_smooth(worst_of_match(|| sumo(4, seed), seed, 3600)));
}

#[test]
fn smoothing_bounds_the_worst_jump_and_offset_of_any_dart() {
    for seed in 1..=3 {
        let rules = barrage::Rules { density: 1, ..barrage::Rules::new(4) };
        let sim = || Simulation::<Barrage>::new(barrage::Tuning::default(), rules, seed).unwrap();
        assert_smooth(worst_of_match(sim, seed, 1200));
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
