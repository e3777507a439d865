//! Commands through GGRS's inputs of a fixed size.

use tickback::{MAX_COMMAND_BYTES, Rng, SimError};
use tickback_net::LinkConditions;
use tickback_net::ggrs_0_13::{Adapter, AdapterError};

use crate::game::{Event, Flaw, Rules, timeline};
use crate::rig::{Builder, Rig, bad_link};

/// A text's length takes two bytes.
const LONGEST: usize = MAX_COMMAND_BYTES - 2;
const ONE_EACH: &[(u64, usize)] = &[(0, 0), (1, 1)];

fn noise(seed: usize, len: usize) -> Vec<u8> {
    let mut rng = Rng::new(seed as u64);
    (0..len).map(|_| rng.next_u32() as u8).collect()
}

/// The worst case for GGRS's run-length encoding: every other byte is zero.
fn comb(seed: usize) -> Vec<u8> {
    noise(seed, LONGEST).iter().enumerate().map(|(index, byte)| byte * (index % 2) as u8).collect()
}

fn send(rig: &mut Rig, machine: usize, handle: usize, text: &Vec<u8>) {
    let peer = &mut rig.peers[machine];
    peer.adapter.send_command(&mut peer.ggrs, &peer.timeline, handle, text).unwrap();
}

#[test]
fn commands_of_every_size_take_effect_once_in_order_and_on_one_frame_everywhere() {
    let players = [(0, 2), (1, 0), (0, 1)];
    let texts = |handle| [0, 1, 29, 30, LONGEST, 59, 59, LONGEST, 0, 0].map(|len| noise(handle + len, len));
    for (delay, is_sparse) in [(0, false), (3, false), (1, true)] {
        let settings = |builder: Builder| builder.with_input_delay(delay).with_sparse_saving_mode(is_sparse);
        let mut rig = Rig::new(Rules { seats: 3, frames: 1800 }, &players, settings);
        for index in 0..10 {
            rig.run(7);
            (0..3).for_each(|handle| send(&mut rig, players[handle].0 as usize, handle, &texts(handle)[index]));
        }
        assert_eq!(rig.peers[1].adapter.commands_waiting(1), 6);
        rig.run_to_end();
        rig.result();
        for (handle, &(machine, seat)) in players.iter().enumerate() {
            assert!(rig.spectator.events.said(seat).1 == texts(handle), "seat {seat}");
            let peer = &rig.peers[machine as usize];
            assert_eq!(peer.adapter.commands_waiting(handle), 0);
            assert!(!peer.events.cancelled.iter().any(|event| matches!(event, Event::Said { .. })));
        }
    }
}

#[test]
fn a_command_that_is_sent_during_a_stall_is_not_lost() {
    let mut rig = Rig::new(Rules { seats: 2, frames: 100 }, ONE_EACH, |builder| builder);
    rig.set_links(LinkConditions::new());
    rig.run(10);
    let away = rig.peers.pop().unwrap();
    rig.run(20);
    let (stalled_on, texts) = (rig.peers[0].timeline.frame(), [noise(0, 5), noise(1, 80)]);
    texts.iter().for_each(|text| send(&mut rig, 0, 0, text));
    rig.run(20);
    rig.peers.push(away);
    rig.run_to_end();
    rig.result();
    assert_eq!(rig.spectator.events.said(0), (vec![stalled_on + 1, stalled_on + 4], texts.into()));
}

#[test]
fn commands_survive_the_inputs_that_a_change_of_delay_drops_and_repeats() {
    let mut rig = Rig::new(Rules { seats: 2, frames: 600 }, ONE_EACH, |builder| builder.with_input_delay(6));
    rig.peers[1].adapter = Adapter::new(0, 0..2).command_budget(usize::MAX);
    let texts: Vec<_> = (0..60).map(|index| noise(index, index * 7 % 300)).collect();
    texts.iter().for_each(|text| send(&mut rig, 1, 1, text));
    for delay in [2, 5, 4, 7, 1, 3] {
        rig.run(40);
        rig.peers[1].ggrs.set_input_delay(1, delay).unwrap();
    }
    assert!(rig.peers[1].adapter.commands_waiting(1) > 0);
    rig.run_to_end();
    rig.result();
    assert!(rig.spectator.events.said(1).1 == texts);
}

#[test]
fn datagrams_stay_below_1200_bytes_when_every_player_sends_and_acknowledgements_are_late() {
    for players in [ONE_EACH, &[(0, 0), (1, 1), (1, 2), (1, 3)]] {
        let rules = Rules { seats: players.len(), frames: 1500 };
        let mut rig = Rig::new(rules, players, |builder| builder.with_input_delay(7));
        players.iter().for_each(|&(machine, handle)| send(&mut rig, machine as usize, handle, &comb(handle)));
        for outage in 0..6 {
            rig.set_links(LinkConditions::new());
            rig.run(61);
            // A peer's outage lasts until both stall. The spectator's lasts as long as the budget allows for.
            match outage % 2 {
                0 => rig.peers[1].set_link(LinkConditions::new().loss(1.0)),
                _ => rig.spectator.set_link(LinkConditions::new().loss(1.0)),
            }
            rig.run(if outage % 2 == 0 { 60 } else { 16 });
            rig.set_links(LinkConditions::new());
            while rig.peers[0].timeline.confirmed() + 2 < rig.peers[0].timeline.frame() {
                rig.run(1);
            }
        }
        rig.set_links(bad_link());
        rig.run_to_end();
        rig.result();
        (0..players.len()).for_each(|seat| assert!(rig.spectator.events.said(seat).1 == [comb(seat)]));
        let largest = rig.take_largest_datagram();
        assert!((500..=1200).contains(&largest), "{largest} bytes");
    }
}

#[test]
fn a_fragment_that_is_only_repeated_costs_no_bytes() {
    let mut rig = Rig::new(Rules { seats: 2, frames: 300 }, ONE_EACH, |builder| builder);
    rig.set_links(LinkConditions::new());
    send(&mut rig, 0, 0, &noise(0, 29));
    rig.run(20);
    rig.take_largest_datagram();
    rig.run(200);
    let largest = rig.take_largest_datagram();
    // GGRS's header for two players is 41 bytes, and the fragment alone would be 32.
    assert!(largest < 41 + 20, "{largest} bytes");
}

#[test]
fn the_longest_command_of_two_players_takes_about_7_seconds() {
    // 137 fragments of about 35 encoded bytes, of which 10 fit a share of 384 in each 32 frames.
    let mut rig = Rig::new(Rules { seats: 2, frames: 14 * 32 }, ONE_EACH, |builder| builder);
    send(&mut rig, 0, 0, &noise(0, LONGEST));
    rig.run_to_end();
    assert!(rig.spectator.events.said(0).1 == [noise(0, LONGEST)]);
}

#[test]
fn commands_that_cannot_be_sent_are_refused() {
    let rules = Rules { seats: 2, frames: 100 };
    let mut rig = Rig::new(rules, ONE_EACH, |builder| builder);
    let (peer, spectator) = (&mut rig.peers[0], &mut rig.spectator);
    let mut send = |handle, len| peer.adapter.send_command(&mut peer.ggrs, &peer.timeline, handle, &vec![0; len]);
    assert!(matches!(send(0, LONGEST + 1), Err(AdapterError::Sim(SimError::CommandTooLarge { .. }))));
    assert!(matches!(send(1, 0), Err(AdapterError::NotLocal(1))));
    (0..256).for_each(|_| send(0, 0).unwrap());
    assert!(matches!(send(0, 0), Err(AdapterError::TooManyCommands { handle: 0, limit: 256, .. })));
    let watching = spectator.adapter.add_local_input(&mut spectator.ggrs, 0, [0]);
    assert!(matches!(watching, Err(AdapterError::NotLocal(0))));

    rig.run(10);
    let mut next = Builder::new().start_synctest_session().unwrap();
    let reused = rig.peers[0].adapter.advance(&mut next, &mut timeline(Flaw::None, rules, 9));
    assert!(matches!(reused, Err(AdapterError::Reused)));
}
