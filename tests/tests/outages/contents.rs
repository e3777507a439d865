//! What datagrams carry: the largest commands, no more bytes than allowed, and nothing that a listener can read.

use tickback::stream::Schema;
use tickback::{Fx, Game};
use tickback_net::*;
use xxhash_rust::xxh3::xxh3_64;

use crate::games::*;
use crate::network::*;
use crate::rig::*;
use crate::tally::Stage;

/// What a seat says. A length of 4,094 takes two bytes more to encode.
fn messages(seat: usize) -> impl Iterator<Item = Vec<u8>> {
    let lengths = [4094, 1, 4094, 4094, 0, 1200, 63, 4094, 300, 4094].into_iter().zip(0..);
    lengths.map(move |(len, nth)| noise(100 * seat as u64 + nth).take(len).collect())
}

/// Each of the first players sends its messages: half of them at once, and the rest 0.3 s apart.
fn chat(rig: &mut Rig<ChatSim>) {
    for nth in 0..messages(0).count() {
        for seat in 0..rig.plan.players {
            let command = postcard::to_extend(&messages(seat).nth(nth).unwrap(), Vec::new()).unwrap();
            rig.machines[seat].participant().send_command_bytes(seat, &command).unwrap();
        }
        rig.run_for(MS * if nth < 5 { 0 } else { 300 });
    }
}

#[track_caller]
fn assert_all_was_said(rig: &Rig<ChatSim>) {
    for (machine, seat) in cross(&rig.machines, 0..rig.plan.players) {
        let heard = machine.sim().game().log.iter().filter(|(from, _)| *from == seat).map(|(_, hash)| *hash);
        let said = messages(seat).map(|message| xxh3_64(&message));
        assert_eq!(heard.collect::<Vec<_>>(), said.collect::<Vec<_>>(), "seat {seat}{}", rig.describe());
    }
}

#[test]
fn commands_of_four_kibibytes_arrive_once_and_in_order_at_10_percent_loss() {
    for_each(cross(cross(MODES, [2, 4]), 1..=3), |((mode, players), seed)| {
        let link = link(60, 10, 0.1).duplication(0.02).reordering(0.02);
        let mut rig: Rig<ChatSim> = Rig::playing(Plan { link, seed, ..Plan::new(mode, players, 20) });
        rig.join(None);
        chat(&mut rig);
        rig.finish_in_agreement();
        rig.assert_no_seat_emptied();
        assert_all_was_said(&rig);
    });
}

#[test]
fn a_match_with_no_key_shows_a_listener_neither_state_nor_inputs() {
    for_each(MODES, |mode| {
        let stage = Stage { ballast: 20_000, ..Stage::of(3) };
        let mut rig: Rig<Padded> = Rig::new(Plan { stage, ..Plan::new(mode, 2, 10) });
        rig.network().capture = Some(Vec::new());
        rig.run_to_frame(120);
        rig.join(Some(2));
        rig.join(None);
        rig.finish_in_agreement();

        let sent = rig.network().capture.take().unwrap();
        let showing = |text: &[u8]| {
            sent.iter().filter(|datagram| datagram.bytes.windows(text.len()).any(|window| window == text)).count()
        };
        let state: Vec<_> = noise(0).take(20_000).collect();
        let state_shown: usize = state.chunks(1000).map(|part| showing(&part[..8])).sum();
        // Four given bytes turn up by chance in a megabyte of ciphertext once in 4,000 runs.
        let inputs_shown = showing(&MARKED_INPUT);
        assert!(state_shown == 0 && inputs_shown <= 2, "{state_shown} datagrams show state, and {inputs_shown} inputs");
    });
}

/// Plays to the end beside a viewer, which must be shown every body.
fn view(rig: &mut Rig<ChatSim>) {
    let settings = rig.plan.client.role(Role::Viewer);
    let mut connection = Connection::new(rig.open_socket(), PeerId(rig.hub() as u64), settings).unwrap();
    while connection.terms::<Stage>().unwrap().is_none() {
        rig.run_for(4 * MS);
        connection.update(4 * MS).unwrap();
    }
    let mut viewer = connection.watch(Schema::world(Chat::capacity(&rig.plan.stage))).unwrap();
    while !viewer.update(4 * MS).unwrap().is_over() && rig.now < 60 * SECOND {
        rig.run_for(4 * MS);
    }
    assert_eq!((viewer.status(), viewer.receiver().bodies(Fx::ZERO).count()), (Status::Finished, BODIES as usize));
}

#[test]
fn a_whole_match_keeps_to_the_smallest_limit_on_datagrams() {
    for_each(MODES, |mode| {
        let mut rig: Rig<ChatSim> = Rig::playing(Plan {
            stage: Stage::of(4),
            link: link(60, 10, 0.05),
            session: SessionSettings::new().max_datagram_bytes(400),
            server: ServerSettings::new().max_datagram_bytes(400).viewer_bytes_per_s(100_000),
            client: ClientSettings::new().max_datagram_bytes(400),
            ..Plan::new(mode, 3, 20)
        });
        rig.join(Some(3));
        rig.join(None);
        chat(&mut rig);
        rig.expect("the late player has a seat", 10 * SECOND, Rig::all_seated);
        if mode == Mode::Server {
            view(&mut rig);
        }
        rig.finish_in_agreement();
        assert_all_was_said(&rig);
        let largest = rig.network().largest_datagram;
        assert!(largest <= 400, "a datagram had {largest} bytes");
    });
}

#[test]
fn a_narrow_uplink_recovers_from_a_large_command() {
    // The command takes seconds to get through, and repeating all that is unacknowledged meanwhile would keep the queue full.
    let mut rig: Rig<ChatSim> = Rig::playing(Plan::new(Mode::Server, 2, 60));
    rig.host(2).uplink.bottleneck = Some(Bottleneck { kbit_per_s: 56, queue_bytes: 64_000 });
    rig.run_for(2 * SECOND);
    let command = postcard::to_extend(&messages(0).next().unwrap(), Vec::new()).unwrap();
    rig.machines[0].participant().send_command_bytes(0, &command).unwrap();
    rig.run_for(30 * SECOND);
    let late = rig.late_inputs();
    rig.run_for(10 * SECOND);
    assert!(rig.all_seated() && rig.late_inputs() == late, "{:?} after {late:?}{}", rig.late_inputs(), rig.describe());
}
