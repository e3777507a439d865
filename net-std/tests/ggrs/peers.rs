//! Peers and their spectator, against the same match played offline.

use std::cell::RefCell;

use tickback_net::ggrs_0_13::ggrs::{DesyncDetection, GgrsEvent, PlayerType};
use tickback_net::ggrs_0_13::{Adapter, AdapterError, Socket, WireInput};
use tickback_net::{LinkConditions, MemoryNetwork};

use crate::game::{Event, Flaw, Rules, input, offline, timeline};
use crate::rig::{Builder, Rig};

const DUEL: Rules = Rules { seats: 2, frames: 300 };
const ONE_EACH: &[(u64, usize)] = &[(0, 0), (1, 1)];

#[test]
fn peers_and_a_spectator_confirm_the_offline_match_and_stop_at_its_end() {
    // Two machines have two players each, handles are not in the order of seats, and seat 2 is empty.
    let (rules, players) = (Rules { seats: 6, frames: 300 }, [(0, 5), (1, 0), (0, 1), (2, 4), (1, 3)]);
    for (window, delay, is_sparse) in [(8, 0, false), (8, 2, false), (3, 0, false), (8, 1, true), (0, 3, false)] {
        let mut rig = Rig::new(rules, &players, |builder| {
            builder.with_max_prediction_window(window).with_input_delay(delay).with_sparse_saving_mode(is_sparse)
        });
        if window < 8 {
            // Each loss would stall everyone until GGRS's timer sends again.
            rig.set_links(crate::rig::bad_link().loss(0.0).corruption(0.0));
        }
        rig.run_to_end();
        rig.run(30);
        assert!(rig.result() == offline(rules, delay as u32, |_, seat| seat != 2), "window {window}, delay {delay}");
        for peer in &rig.peers {
            assert_eq!(peer.timeline.frame(), 300);
            assert_eq!((peer.deepest_rollback > 0, !peer.events.cancelled.is_empty()), (window > 0, window > 0));
            assert!(if window < 8 { peer.stalls > 0 } else { peer.socket.rejected() > 0 });
        }
        assert!(rig.spectator.stalls > 0);
    }
}

#[test]
fn a_timeline_that_ends_at_a_frame_stops_there() {
    let mut rig = Rig::new(DUEL, ONE_EACH, |builder| builder);
    rig.peers.iter_mut().for_each(|peer| peer.timeline.end_at(100).unwrap());
    rig.spectator.timeline.end_at(100).unwrap();
    rig.run_to_end();
    assert_eq!(rig.result().1, offline(Rules { frames: 100, ..DUEL }, 0, |_, _| true).1);
}

#[test]
fn desync_detection_finds_a_wrong_peer_and_no_other() {
    for (flaw, first_report) in [(Flaw::None, None), (Flaw::Miscount(95), Some(100))] {
        let mut rig = Rig::new(DUEL, ONE_EACH, |b| b.with_desync_detection_mode(DesyncDetection::On { interval: 10 }));
        // GGRS sends each checksum once.
        rig.set_links(crate::rig::bad_link().loss(0.0).corruption(0.0));
        rig.peers[1].timeline = timeline(flaw, DUEL, 9);
        rig.run(400);
        for peer in &mut rig.peers {
            let frames = peer.ggrs.events().filter_map(|event| match event {
                GgrsEvent::DesyncDetected { frame, .. } => Some(frame),
                _ => None,
            });
            assert_eq!(frames.min(), first_report);
        }
    }
}

#[test]
fn a_disconnected_players_seat_is_empty_from_the_frame_after_its_last_input() {
    let mut rig = Rig::new(DUEL, ONE_EACH, |builder| builder);
    rig.run(100);
    rig.peers.pop();
    rig.run(20);
    let first_empty = rig.peers[0].timeline.confirmed();
    assert!((80..rig.peers[0].timeline.frame()).contains(&first_empty));
    rig.peers[0].ggrs.disconnect_player(1).unwrap();
    rig.run_to_end();
    let result = rig.result();
    assert!(result.1.contains(&(first_empty, Event::Empty { seat: 1 })));
    assert!(result == offline(DUEL, 0, |frame, seat| seat == 0 || frame < first_empty));
}

#[test]
fn survivors_that_disagree_on_a_disconnect_get_an_error() {
    let mut rig = Rig::new(Rules { seats: 3, ..DUEL }, &[(0, 0), (1, 1), (2, 2)], |builder| builder);
    rig.set_links(LinkConditions::new());
    rig.run(50);
    // The second peer gives up on the third, whose input for one more frame the first then confirms.
    rig.peers[1].ggrs.disconnect_player(2).unwrap();
    let error = (0..20).find_map(|_| rig.try_tick().err());
    assert!(matches!(error, Some(AdapterError::DisputedDisconnect { frame: 49, .. })), "{error:?}");
}

#[test]
fn settings_that_cannot_work_are_refused_with_their_cause() {
    let refusal = |settings: fn(Builder) -> Builder, adapter: Adapter, window| {
        let mut rig = Rig::new(DUEL, ONE_EACH, settings);
        (rig.peers[0].adapter, rig.peers[0].timeline) = (adapter, timeline(Flaw::None, DUEL, window));
        rig.try_tick().unwrap_err().to_string()
    };
    let detect_in_lockstep: fn(Builder) -> Builder =
        |builder| builder.with_max_prediction_window(0).with_desync_detection_mode(DesyncDetection::On { interval: 1 });
    for (error, cause) in [
        (refusal(|builder| builder, Adapter::new(0, 0..2), 8), "window is 8 frames, and this session needs 9"),
        (refusal(|builder| builder, Adapter::new(0, 0..1), 9), "handle 1 has no seat"),
        (refusal(|builder| builder, Adapter::new(0, [0, 2]), 9), "seat 2 is outside 0..=1"),
        (refusal(|builder| builder, Adapter::new(7, 0..2), 9), "frame 7 and the timeline is on frame 0"),
        (refusal(detect_in_lockstep, Adapter::new(0, 0..2), 9), "prediction window of 0"),
    ] {
        assert!(error.contains(cause), "{error}");
    }
}

#[test]
fn a_session_behind_pointers_plays_plain_wire_inputs_from_a_later_frame() {
    let rules = Rules { seats: 1, frames: 40 };
    let builder = Builder::new().with_num_players(1).unwrap().add_player(PlayerType::Local, 0).unwrap();
    let ggrs = RefCell::new(Box::new(builder.start_p2p_session(Socket::new(MemoryNetwork::new().join())).unwrap()));
    let mut timeline = timeline(Flaw::None, rules, 9);
    for frame in 0..10 {
        timeline.tick(&[Some(input(frame, 0))]).unwrap();
        timeline.confirm(frame + 1).unwrap();
    }
    for frame in 10..40 {
        ggrs.borrow_mut().add_local_input(0, WireInput::new(input(frame, 0))).unwrap();
        Adapter::new(10, [0]).advance(&mut ggrs.borrow_mut(), &mut timeline).unwrap();
    }
    assert!(timeline.ended());
    assert_eq!(timeline.checksum(40), Some(offline(rules, 0, |_, _| true).0));
}
