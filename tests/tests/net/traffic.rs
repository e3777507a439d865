//! What travels: how much, and what damaged, repeated and foreign datagrams do.

use std::collections::VecDeque;
use std::io;

use tickback::{Game, Rng, Simulation};
use tickback_games::bot_input;
use tickback_games::sumo::{Rules, Sumo, Tuning};
use tickback_net::*;

use crate::rig::{Rig, SECOND, effort, seating};
use crate::table::*;
use crate::tally::*;

/// Plays 30 s at 100 ms and 5% loss. It prints and returns the busiest direction's bytes a second, and the lowest fps.
fn measure<G: Game>(
    label: &str,
    players: u64,
    settings: SessionSettings,
    sim: impl Fn() -> Simulation<'static, G>,
    input: impl Fn(usize, &Simulation<'static, G>) -> G::Input,
) -> (f64, f64) {
    let owners: Vec<_> = (0..players).map(Some).collect();
    let mut machines = connect(owners.iter().map(|_| sim()), &owners, link(100, 0, 0.05), settings.end_at(1800), 0);
    run(&mut machines, |_, machine| _ = machine.update_with(STEP, &input).unwrap());
    agreed_end(&mut machines);
    let stats = || machines.iter().map(Session::stats);
    let bytes = stats().map(|stats| stats.up_bytes_per_s().max(stats.down_bytes_per_s())).fold(0.0, f64::max);
    let fps = stats().map(|stats| stats.fps()).fold(f64::MAX, f64::min);
    println!("{label}, {players} players: {bytes:.0} B/s, {fps:.1} fps");
    (bytes, fps)
}

fn sumo(label: &str, players: u64, settings: SessionSettings) -> (f64, f64) {
    let sim = || Simulation::<Sumo>::new(Tuning::default(), Rules::new(players as u8), 3).unwrap();
    measure(label, players, settings, sim, |seat, sim| bot_input(sim, seat))
}

fn noise<const N: usize>(seat: usize, frame: u32) -> [u8; N] {
    let mut rng = Rng::new(u64::from(frame) << 8 | seat as u64);
    std::array::from_fn(|_| rng.next_u32() as u8)
}

#[test]
fn bandwidth_of_sumo_is_within_its_budget_at_59_fps() {
    for (players, budget) in [(2, 2500.0), (4, 8000.0)] {
        let (bytes, fps) = sumo("sumo", players, SessionSettings::new());
        assert!(bytes <= budget && fps >= 59.0);
    }
}

#[test]
fn bandwidth_of_the_presets_and_of_a_busy_input_keeps_59_fps() {
    for &players in effort(&[2][..], &[2, 4, 8]) {
        let sim = || TallySim::<8>::new(Quirks::default(), Stage::of(players as usize), 1).unwrap();
        let figures = [
            sumo("sumo, thrifty", players, SessionSettings::thrifty()),
            sumo("sumo, default", players, SessionSettings::new()),
            sumo("sumo, low latency", players, SessionSettings::low_latency()),
            measure("8 changing bytes", players, SessionSettings::new(), sim, |seat, sim| noise(seat, sim.frame())),
        ];
        assert!(figures[..3].is_sorted() && figures.iter().all(|&(_, fps)| fps >= 59.0));
    }
}

#[test]
fn inputs_too_large_for_one_datagram_are_split() {
    // Each frame's 32 inputs of 32 changing bytes exceed a datagram by themselves.
    let owners: Vec<_> = (0..64).map(|seat| Some(seat % 2)).collect();
    let sim = || TallySim::<32>::new(Quirks::default(), Stage::of(64), 1).unwrap();
    let mut machines =
        connect([sim(), sim()], &owners, link(60, 10, 0.05), SessionSettings::new().input_delay(0).end_at(120), 0);
    run(&mut machines, |_, machine| _ = machine.update_with(STEP, |seat, sim| noise(seat, sim.frame())).unwrap());
    let mut offline = sim();
    (0..120).for_each(|frame| offline.tick(&std::array::from_fn::<_, 64, _>(|seat| Some(noise(seat, frame)))).unwrap());
    assert_eq!(agreed_end(&mut machines), (120, offline.checksum()));
    assert!((1000..=MAX_DATAGRAM_BYTES).contains(&machines[0].stats().sent.largest));
}

/// Keeps what arrives. If `spoils`, it delivers before each datagram every flip and cut of it and one from another
/// match, and after it a copy.
struct Spoiler {
    inner: MemoryTransport,
    spoils: bool,
    foreign: Vec<Vec<u8>>,
    genuine: Vec<Vec<u8>>,
    waiting: VecDeque<(PeerId, Vec<u8>)>,
    spoilt: u64,
}

impl Transport for Spoiler {
    fn send(&mut self, to: PeerId, datagram: &[u8]) -> io::Result<()> {
        self.inner.send(to, datagram)
    }

    fn receive(&mut self, buffer: &mut [u8]) -> io::Result<Option<(PeerId, usize)>> {
        if let Some((from, len)) = self.inner.receive(buffer)? {
            let datagram = buffer[..len].to_vec();
            let mut batch = vec![datagram.clone()];
            // The larger ones of the greeting would not fit in one update.
            if self.spoils && self.genuine.len() >= 10 {
                let flip =
                    |bit: usize| (0..len).map(|at| datagram[at] ^ u8::from(at == bit / 8) << (bit % 8)).collect();
                let (flips, cuts) = ((0..8 * len).map(flip), (0..len).map(|cut| datagram[..cut].to_vec()));
                let foreign = self.foreign.get(self.genuine.len() + 1).cloned();
                batch = flips.chain(cuts).chain(foreign).chain([datagram.clone(), datagram.clone()]).collect();
            }
            self.spoilt += batch.len() as u64 - 1;
            self.genuine.push(datagram);
            self.waiting.extend(batch.into_iter().map(|bytes| (from, bytes)));
        }
        Ok(self.waiting.pop_front().map(|(from, bytes)| {
            buffer[..bytes.len()].copy_from_slice(&bytes);
            (from, bytes.len())
        }))
    }
}

#[test]
fn every_flip_and_cut_of_a_datagram_a_repeat_and_one_from_another_match_change_nothing() {
    let play = |spoils, foreign: &[Vec<u8>], salt| {
        let network = MemoryNetwork::new();
        let mut sessions = [0, 1].map(|index| {
            let (spoils, foreign, (genuine, waiting, spoilt)) =
                (spoils && index == 0, foreign.to_vec(), Default::default());
            let transport = Spoiler { inner: network.join(), spoils, foreign, genuine, waiting, spoilt };
            Session::new(tally(2), &seating(index, 2, 2), transport, SessionSettings::new().end_at(300)).unwrap()
        });
        while !sessions.iter().all(|session| session.status().is_over()) {
            for session in &mut sessions {
                session.update_with(STEP, |seat, sim| press(seat + salt, sim.frame())).unwrap();
            }
        }
        let [mut session, _] = sessions;
        assert_eq!((session.status(), session.stats().rejected), (Status::Finished, session.transport_mut().spoilt));
        (session.checksum(), session.stats(), std::mem::take(&mut session.transport_mut().genuine))
    };
    // The other match has the same key, ids and setup, and other inputs.
    let ((clean, clean_stats, _), (_, _, foreign)) = (play(false, &[], 0), play(false, &[], 5));
    let (checksum, stats, _) = play(true, &foreign, 0);
    assert_eq!((checksum, stats.rollbacks, stats.play_time), (clean, clean_stats.rollbacks, clean_stats.play_time));
    assert!(stats.rejected > 20_000);
}

#[test]
fn round_trip_and_loss_are_those_of_the_link() {
    let mut rig = Rig::new(2, link(120, 0, 0.1), SessionSettings::low_latency(), 0);
    rig.run_for(60 * SECOND);
    let stats = rig.machines[0].session.stats();
    let loss = stats.lost as f64 / (stats.lost + stats.received.datagrams) as f64;
    assert!(stats.round_trip.abs_diff(120 * MS) <= 3 * STEP && (0.085..0.115).contains(&loss), "{stats:?}");
}

/// Three machines, each pair of which has a key that the third lacks.
fn keyed_pairs() -> Rig {
    let mut rig = Rig::new(3, link(60, 10, 0.02), SessionSettings::new().end_at(900), 1);
    for (own, machine) in (0..).zip(&mut rig.machines) {
        (0..3).for_each(|other| machine.session.set_peer_key(PeerId(other), pair_key(own, other)));
    }
    rig
}

fn pair_key(a: u64, b: u64) -> Key {
    Key::new([1 << a | 1 << b; 16])
}

#[test]
fn machines_with_a_key_for_each_pair_play_to_one_end() {
    keyed_pairs().finish_in_agreement();
}

#[test]
fn only_its_own_key_opens_a_link_even_after_a_new_invitation() {
    // A new program at the third machine's address has the match's key, another pair's, or the right one.
    for (key, is_let_in) in [(Key::default(), false), (pair_key(0, 1), false), (pair_key(0, 2), true)] {
        let mut rig = keyed_pairs();
        rig.run_to_frame(60);
        rig.machines[2].paused = true;
        rig.run_until(|rig| rig.machines[0].session.player(2) == Player::Empty);
        rig.machines[0].session.remove_peer(PeerId(2));
        rig.machines[0].session.invite(PeerId(2), 2).unwrap();
        rig.machines[2] = rig.player(2, 3, tally(3));
        rig.machines[2].session.set_peer_key(PeerId(0), key);
        rig.run_for(2 * SECOND);
        let link = rig.machines[0].session.peers().find(|link| link.peer == PeerId(2)).unwrap();
        assert_eq!(link.silent_for < SECOND, is_let_in);
        assert_eq!(rig.machines[2].session.frame() > 0, is_let_in);
    }
}
