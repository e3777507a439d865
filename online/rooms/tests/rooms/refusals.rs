//! Hellos and messages that are turned away, and connections that are dropped.

use tickback_rooms::service::Outgoing;
use tickback_rooms_protocol::Intent::{Host, Join, QuickMatch, Watch};
use tickback_rooms_protocol::{Hello, Refusal, ToPlayer, ToService, encode};

use crate::harness::{Bench, hello, host, ip};

#[test]
fn another_version_is_told_this_one_whatever_else_it_sends() {
    assert_eq!(Bench::new().open_with(ip(1), &[2, 255, 255]).unwrap_err(), Refusal::OtherVersion(1));
}

#[test]
fn another_build_is_told_the_rooms_build() {
    let mut bench = Bench::new();
    let [ann] = bench.lobby(2);
    for intent in [Join(ann.code()), Watch(ann.code())] {
        let mut other = hello("", 1, intent);
        other.build.version = "2".into();
        assert_eq!(bench.greet(ip(1), other).unwrap_err(), Refusal::OtherBuild(ann.hello.build.clone()));
    }
}

#[test]
fn the_fullest_room_refuses_more_and_its_welcome_fits_the_write_buffer() {
    let (mut bench, name) = (Bench::new(), "n".repeat(64));
    let code = bench.arrive_as(&name, ip(1), Host { seats: 64, description: "d".repeat(256) }).unwrap().code();
    let intents = std::iter::repeat_n(Join(code), 63).chain(std::iter::repeat_n(Watch(code), 64));
    let players: Vec<_> = intents.map(|intent| bench.arrive_as(&name, ip(1), intent).unwrap()).collect();
    assert!(encode(&ToPlayer::Welcome(players[126].welcome.clone())).len() < 13_000);
    assert_eq!([Join(code), Watch(code)].map(|it| bench.arrive(it).unwrap_err()), [Refusal::Full, Refusal::Full]);
}

#[test]
fn a_malformed_or_oversized_hello_is_a_bad_request() {
    let changes: [fn(&mut Hello); 8] = [
        |it| it.name = "x".repeat(65),
        |it| it.build.game = "x".repeat(65),
        |it| it.build.version = "x".repeat(65),
        |it| it.intent = host(0),
        |it| it.intent = host(65),
        |it| it.intent = QuickMatch(0),
        |it| it.intent = QuickMatch(65),
        |it| it.intent = Host { seats: 2, description: "x".repeat(257) },
    ];
    let good = hello("", 1, host(2));
    let changed = changes.map(|change| {
        let mut hello = good.clone();
        change(&mut hello);
        encode(&hello)
    });
    for bytes in changed.into_iter().chain([vec![], vec![1], [encode(&good), vec![0]].concat()]) {
        assert_eq!(Bench::new().open_with(ip(1), &bytes).unwrap_err(), Refusal::BadRequest, "{bytes:?}");
    }
}

#[test]
fn a_malformed_or_oversized_message_costs_the_connection_but_not_the_place() {
    for bytes in [vec![99], encode(&ToService::Datagram(0, &[0; 1401])), encode(&ToService::Signal(0, &[0; 4096]))] {
        let mut bench = Bench::new();
        let [ann, bob] = bench.started(2);
        bench.service.receive(bob.connection, &bytes, bench.now);
        assert_eq!(bench.read(&bob), ["Refused(BadRequest)", "close"]);
        assert_eq!(bench.read(&ann), ["1 in seat 1, away"]);
        bench.wait(2.0);
        assert!(bench.aborted.contains(&bob.connection));
        assert_eq!(bench.resume(&bob).unwrap().id(), 1);
    }
}

#[test]
fn a_connection_has_ten_seconds_to_say_hello_however_much_it_pings() {
    let mut bench = Bench::new();
    let connection = bench.service.open(ip(1), bench.now).unwrap();
    bench.awake.insert(connection);
    bench.wait(9.5);
    assert!(bench.aborted.is_empty());
    bench.wait(0.5);
    assert_eq!(bench.aborted, [connection].into());
}

#[test]
fn a_member_is_pinged_and_is_dropped_after_ten_seconds_of_silence() {
    let mut bench = Bench::new();
    let [ann, bob] = bench.started(2);
    bench.awake.remove(&bob.connection);
    bench.wait(3.0);
    assert_eq!(bench.service.poll_outgoing(bob.connection), Some(Outgoing::Ping));
    bench.wait(6.5);
    assert!(bench.aborted.is_empty());
    bench.wait(0.5);
    assert_eq!(bench.aborted, [bob.connection].into());
    assert_eq!(bench.read(&ann), ["1 in seat 1, away"]);
}
