//! Strangers and clients that flood the server, lie to it or send rubbish, while two honest players play.

use std::cell::RefCell;
use std::rc::Rc;

use serde::Serialize;
use tickback::{Rng, Simulation};
use tickback_net::*;

use crate::counting::held_bytes;
use crate::rig::*;
use crate::tally::*;
use crate::tap::{Tap, probe, step};

fn sim() -> TallySim {
    Simulation::new(Quirks::default(), Stage { ballast: 2000, ..Stage::of(3) }, 1).unwrap()
}

fn honest_match() -> Rig {
    let mut rig = Rig::new(sim(), press, link(60, 5, 0.0), ServerSettings::new().wait_for(2), 1);
    (0..2).for_each(|_| _ = rig.join(sim(), ClientSettings::new()));
    rig.is_forgetful = true;
    rig.run_to_frame(60);
    rig
}

/// Adds a player that, once it is seated, has each datagram to the server rewritten.
fn add_villain(rig: &mut Rig, mut rewrite: impl FnMut(Vec<u8>) -> Vec<Vec<u8>> + 'static) -> usize {
    let (socket, is_armed) = (rig.new_socket(), Rc::new(RefCell::new(false)));
    let armed = is_armed.clone();
    let edit = move |upward, plain| if upward && *armed.borrow() { rewrite(plain) } else { vec![plain] };
    let tap = Tap::new(socket.clone(), Rc::new(RefCell::new(edit)));
    let villain = rig.join_through(Box::new(tap), socket, sim(), ClientSettings::new());
    rig.run_until(|rig| rig.stats(villain).is_some_and(|stats| stats.playing));
    rig.run_for(SECOND);
    is_armed.replace(true);
    villain
}

/// Runs `attack` before every step for 70 s. The honest players must not notice, and once the server's 30 s of inputs
/// have filled, the whole process must not grow.
#[track_caller]
fn withstand(rig: &mut Rig, mut attack: impl FnMut(&mut Rig)) {
    let mut peaks = [0; 7];
    for step in 0..17_500 {
        attack(rig);
        rig.step();
        rig.socket.log.take();
        peaks[step / 2500] = held_bytes().max(peaks[step / 2500]);
    }
    assert!(peaks[6] - peaks[4] < 32 << 10 && peaks[6] - peaks[0] < 512 << 10, "{peaks:?}");
    assert!(rig.server.stats().fps() > 59.9);
    for index in 0..2 {
        let (stats, seen) = (rig.client(index).stats(), rig.stats(index).unwrap());
        assert!(
            stats.fps() > 59.8 && stats.stalls == 0 && seen.late_inputs == 0 && seen.repairs == 0,
            "{stats:?} {seen:?}"
        );
        assert!(rig.server.frame() - rig.client(index).confirmed() < 8);
    }
}

fn rubbish(rng: &mut Rng, most: u32) -> Vec<u8> {
    (0..rng.below(most)).map(|_| rng.next_u32() as u8).collect()
}

fn encode(value: &impl Serialize) -> Vec<u8> {
    postcard::to_slice(value, &mut [0; 2048]).unwrap().to_vec()
}

/// A header that echoes no datagram, and has no acknowledgement or pieces.
const BARE: [u8; 4] = [0, 0, 255, 0];

/// The same with one piece.
fn piece(index: u64, bytes: &[u8]) -> Vec<u8> {
    encode(&([0u8, 0, 255], Some((None::<u8>, &[(index, bytes)][..], None::<u8>))))
}

/// A report of play in the first round.
fn report(
    starts: u32,
    (have, missing): (u64, u64),
    desync: Option<(u32, u32)>,
    moves: Option<(u32, u8, &[u8])>,
) -> Vec<u8> {
    encode(&(2u8, 1u32, starts, have, missing, desync, false, moves))
}

/// The start of a datagram's plain text, up to its payload.
fn header(plain: &[u8]) -> &[u8] {
    type Extras<'a> = (Option<(u64, u128)>, Vec<(u64, &'a [u8])>, Option<(u8, [u8; 8])>);
    let (_, payload) = postcard::take_from_bytes::<([u8; 3], Option<Extras>)>(plain).unwrap();
    &plain[..plain.len() - payload.len()]
}

#[test]
fn a_flood_from_a_third_of_a_million_forged_addresses_changes_nothing() {
    let (mut rig, mut rng, mut next) = (honest_match(), Rng::new(1), STRANGERS);
    let honest = rig.machines[0].socket.id();
    withstand(&mut rig, |rig| {
        for _ in 0..5 {
            let hello = step(&[&[3][..], &rng.next_u64().to_le_bytes(), &[7; 16], &[48], &[9; 48]].concat());
            for datagram in [probe(2, [1; 8]), hello, step(&rubbish(&mut rng, 40)), rubbish(&mut rng, 1500)] {
                next += 1;
                rig.socket.forged.borrow_mut().push_back((PeerId(next), datagram));
            }
            // Rubbish in an honest player's name must not use up that player's rate.
            rig.socket.forged.borrow_mut().push_back((honest, rubbish(&mut rng, 60)));
        }
    });
    assert_eq!(rig.server.clients().count(), 2);
    let newcomer = rig.join(sim(), ClientSettings::new());
    rig.run_until(|rig| rig.stats(newcomer).is_some_and(|stats| stats.playing));
}

#[test]
fn a_recorded_datagram_sent_again_and_again_does_not_use_up_its_senders_rate() {
    let mut rig = honest_match();
    let socket = rig.machines[0].socket.clone();
    socket.is_logged.set(true);
    rig.run_for(100 * MS);
    socket.is_logged.set(false);
    let recorded = (socket.id(), socket.log.take().remove(0).1);
    withstand(&mut rig, |rig| rig.socket.forged.borrow_mut().extend(vec![recorded.clone(); 8]));
}

#[test]
fn a_stream_of_joiners_shares_five_snapshots_a_second() {
    let mut rig = honest_match();
    rig.is_forgetful = false;
    for _ in 0..50 {
        rig.join(sim(), ClientSettings::new().role(Role::Spectator).evidence_frames(0));
        rig.run_for(20 * MS);
    }
    rig.run_for(SECOND);
    let loaded = |machine: &Machine<TallySim>| machine.notices.iter().find(|notice| is_replacement(notice)).copied();
    let mut snapshots: Vec<_> =
        rig.machines[2..].iter().map(|machine| format!("{:?}", loaded(machine).unwrap())).collect();
    snapshots.sort();
    snapshots.dedup();
    assert!(snapshots.len() <= 7, "{snapshots:?}");
}

#[test]
fn a_client_that_floods_is_read_at_its_rate_and_no_faster() {
    let mut rig = honest_match();
    let villain = add_villain(&mut rig, |plain| vec![plain; 100]);
    withstand(&mut rig, |_| ());
    let stats = rig.stats(villain).unwrap();
    let read_per_s = (stats.received.datagrams - stats.rejected) / 70;
    assert!(stats.received.datagrams > 200_000 && (200..345).contains(&read_per_s), "{stats:?}");
}

#[test]
fn a_client_that_sends_rubbish_under_its_own_key_changes_nothing() {
    let (mut rig, mut rng) = (honest_match(), Rng::new(2));
    add_villain(&mut rig, move |_| {
        let moves =
            report(1, (rng.next_u64(), rng.next_u64()), None, Some((rng.below(5000), 2, &rubbish(&mut rng, 900))));
        // Pieces that never join up.
        let early = piece((rng.below(1000) + 10).into(), &rubbish(&mut rng, 1100));
        vec![[&BARE, &moves[..]].concat(), [&BARE[..], &[2], &rubbish(&mut rng, 40)].concat(), early]
    });
    withstand(&mut rig, |_| ());
    assert_eq!(rig.server.clients().count(), 3);
}

#[test]
fn inputs_far_from_the_current_tick_are_ignored_and_one_that_was_sent_cannot_be_changed() {
    let mut rig = honest_match();
    rig.is_forgetful = false;
    rig.machines.iter_mut().for_each(|machine| machine.is_stalled = true);
    let now = Rc::new(RefCell::new(None));
    let armed = now.clone();
    let villain = add_villain(&mut rig, move |plain| {
        let at = |frame: u32, byte: u8| {
            [&BARE[..], &report(1, (0, 0), None, Some((frame, 2, &[7, 1, byte, byte])))].concat()
        };
        let lies = |now: u32| vec![at(now + 50, 1), at(now + 50, 2), at(now + 80, 3), at(u32::MAX, 4), at(now - 5, 5)];
        armed.take().map_or(vec![plain], lies)
    });
    // With no jitter, the lies arrive in their order.
    rig.machines[villain].socket.set_link(link(60, 0, 0.0));
    let frame = rig.server.frame();
    now.replace(Some(frame));
    rig.run_to_frame(frame + 100);
    let seat = rig.client(villain).seat().unwrap();
    assert_eq!(rig.used(frame + 50, seat), Some(&[1, 1][..]));
    assert_eq!(rig.used(frame + 80, seat), Some(&press(seat, frame + 80)[..]));
    let lies = (frame - 10..frame + 100).flat_map(|frame| (0..3).map(move |seat| (frame, seat)));
    assert_eq!(lies.filter(|&(frame, seat)| rig.used(frame, seat).is_some_and(|input| input[1] != HELD)).count(), 1);
}

#[test]
fn a_client_that_keeps_asking_for_state_and_inputs_is_rationed() {
    let (mut rig, mut starts) = (honest_match(), 0);
    let villain = add_villain(&mut rig, move |plain| {
        starts = starts % 16 + 1;
        vec![[header(&plain), &report(starts, (0, u64::MAX), Some((0, 0)), None)].concat()]
    });
    withstand(&mut rig, |_| ());
    // Waits of 1, 2 and 4 s, and then 8 s each.
    let stats = rig.stats(villain).unwrap();
    assert!((8..=12).contains(&stats.repairs), "{stats:?}");
}

#[test]
fn a_client_that_never_acknowledges_ties_up_one_snapshot() {
    let mut rig = honest_match();
    let villain = add_villain(&mut rig, |_| {
        (1..4).map(|starts| [&BARE[..], &report(starts, (0, 0), Some((0, 0)), None)].concat()).collect()
    });
    withstand(&mut rig, |_| ());
    assert!(rig.stats(villain).unwrap().repairs <= 1);
}

#[test]
fn a_client_that_floods_commands_is_dismissed() {
    let (mut rig, mut index) = (honest_match(), 1u64);
    let villain = add_villain(&mut rig, move |_| {
        let command = encode(&(2u8, 1u32, 0u32, &[1u8][..]));
        let bytes = [&(command.len() as u32).to_le_bytes()[..], &command].concat().repeat(100);
        index += 1;
        vec![piece(index, &bytes)]
    });
    assert_eq!(rig.result(villain), Status::Dismissed { reason: Dismissal::Misbehaved });
    assert!((1..20).contains(&rig.server.sim().game().picks.len()));
}

#[test]
fn connections_and_handshakes_are_limited() {
    let mut rig = honest_match();
    let before = held_bytes();
    // Each proves its address and completes the handshake, and then says nothing.
    let silent = || Rc::new(RefCell::new(|_, _| Vec::new()));
    let call = |_| Connection::new(Tap::new(rig.new_socket(), silent()), SERVER, ClientSettings::new()).unwrap();
    let mut callers: Vec<_> = (0..200).map(call).collect();
    rig.socket.is_logged.set(true);
    let (mut welcomed, mut counts) = (std::collections::BTreeSet::new(), vec![0]);
    for _ in 0..25 {
        callers.iter_mut().for_each(|caller| caller.update(100 * MS).unwrap());
        rig.run_for(100 * MS);
        welcomed.extend(rig.socket.log.take().iter().filter(|(_, sent)| sent.starts_with(&[0, 4])).map(|(to, _)| *to));
        counts.push(welcomed.len());
    }
    assert!(counts.windows(2).all(|pair| pair[1] - pair[0] <= 16) && welcomed.len() == 64, "{counts:?}");
    drop(callers);
    // 64 connections, and what this network keeps for 200 machines.
    assert!(held_bytes() - before < 1 << 20, "{}", held_bytes() - before);
    rig.socket.is_logged.set(false);
    let newcomer = rig.join(sim(), ClientSettings::new());
    rig.run_until(|rig| rig.stats(newcomer).is_some_and(|stats| stats.playing));
    assert!(rig.server.clients().all(|client| client.late_inputs == 0));
}
