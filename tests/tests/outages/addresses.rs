//! Machines whose address changes, and copies of their datagrams from elsewhere.

use tickback_net::*;

use crate::machine::{Machine, Program};
use crate::network::*;
use crate::rig::*;

#[track_caller]
fn assert_play_goes_on(rig: &mut Rig) {
    rig.run_for(2 * SECOND);
    let rate = rig.frame_rate(0..rig.machines.len(), 4 * SECOND);
    rig.assert_no_seat_emptied();
    assert!(rate >= 58.0, "a machine holds {rate:.1} frames a second{}", rig.describe());
}

/// The others must know a player by its first address, and reach it at its present one.
#[track_caller]
fn assert_is_known_at_its_address(rig: &Rig, player: usize) {
    for (index, machine) in rig.machines.iter().enumerate().filter(|&(index, _)| index != player) {
        let known: Vec<_> = match &machine.program {
            Program::Peer(session) => session.peers().map(|stats| (stats.peer, stats.address)).collect(),
            Program::Server(server) => server.clients().map(|stats| (stats.peer, stats.address)).collect(),
            Program::Client(_) => continue,
        };
        assert!(known.contains(&(PeerId(player as u64), rig.host(player).address)), "machine {index} knows {known:?}");
    }
}

#[test]
fn play_goes_on_when_a_players_address_changes() {
    let movers = [(2, 0), (2, 1), (3, 1), (4, 0), (4, 3)];
    for_each(
        cross(cross(MODES, movers), [(0, 0.0), (500, 0.0), (0, 0.05)]),
        |((mode, (players, mover)), (gap_ms, loss))| {
            let mut rig: Rig = Rig::playing(Plan { link: link(60, 0, loss), ..Plan::new(mode, players, 12) });
            rig.cut(&[mover], Way::Both);
            rig.run_for(gap_ms * MS);
            rig.host(mover).change_address();
            rig.heal();
            assert_play_goes_on(&mut rig);
            assert_is_known_at_its_address(&rig, mover);
            rig.finish_in_agreement();
            assert!(!rig.machines.iter().any(Machine::was_replaced), "a state was replaced{}", rig.describe());
        },
    );
}

#[test]
fn play_goes_on_when_players_and_a_spectator_move_in_turn_and_again() {
    for_each(MODES, |mode| {
        let mut rig: Rig = Rig::playing(Plan::new(mode, 2, 45));
        let spectator = rig.join(None);
        rig.run_for(3 * SECOND);
        for mover in [0, 1, spectator, 0, 1, spectator] {
            rig.host(mover).change_address();
            assert_play_goes_on(&mut rig);
        }
        rig.finish_in_agreement();
    });
}

#[test]
fn a_player_whose_address_changes_at_the_end_gets_the_result() {
    for_each(cross(cross(MODES, [0, 1]), [0, 3, 6, 30]), |((mode, mover), frames_before)| {
        let mut rig: Rig = Rig::new(Plan::new(mode, 2, 4));
        rig.run_to_frame(240 - frames_before);
        rig.host(mover).change_address();
        rig.finish_in_agreement();
        rig.assert_no_seat_emptied();
    });
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Copies {
    /// Of all that was sent so far, the handshake included.
    Old,
    /// The same, while the player's own link is down for a second.
    OldInASilence,
    /// Of each datagram as it is sent, which arrive ahead of it.
    Overtaking,
}

#[test]
fn copies_of_a_players_datagrams_from_another_address_move_nothing() {
    for_each(cross(MODES, [Copies::Old, Copies::OldInASilence, Copies::Overtaking]), |(mode, copies)| {
        let mut rig: Rig = Rig::new(Plan::new(mode, 2, 15));
        let (mut stranger, from) = (rig.open_socket(), PeerId(rig.machines.len() as u64));
        rig.network().capture = Some(Vec::new());
        rig.run_to_frame(120);
        let take = |rig: &Rig| {
            let sent = rig.network().capture.replace(Vec::new()).unwrap();
            sent.into_iter().filter(|datagram| datagram.from == PeerId(1)).collect::<Vec<_>>()
        };
        let (mut old, mut copied_bytes) = (take(&rig).into_iter().cycle(), 0);
        if copies == Copies::OldInASilence {
            rig.cut(&[1], Way::Up);
        }
        for millisecond in 0..4000 {
            let originals = match copies {
                Copies::Overtaking => take(&rig),
                _ => old.by_ref().take(usize::from(millisecond % 10 == 0)).collect(),
            };
            for original in originals {
                copied_bytes += original.bytes.len();
                rig.network().deliver(Datagram { from, ..original });
            }
            if millisecond == 1000 {
                rig.heal();
            }
            rig.step();
            assert_is_known_at_its_address(&rig, 1);
        }
        assert_play_goes_on(&mut rig);
        let mut buffer = [0; MAX_DATAGRAM_BYTES];
        let answered: usize = std::iter::from_fn(|| stranger.receive(&mut buffer).unwrap()).map(|(_, len)| len).sum();
        // QUIC's limit for an address that is not proved.
        assert!(answered <= 3 * copied_bytes, "{copied_bytes} bytes of copies were answered with {answered}");
        rig.finish_in_agreement();
    });
}
