//! Who gets which seat, and how long places and rooms last.

use std::collections::BTreeSet;

use tickback_rooms::service::Usage;
use tickback_rooms_protocol::Intent::{Join, QuickMatch, Watch};
use tickback_rooms_protocol::{Refusal, ToService};

use crate::harness::{Bench, Player, hello, host, ip};

#[test]
fn a_guest_is_told_the_room_and_the_host_is_told_of_the_guest() {
    let mut bench = Bench::new();
    let ann = bench.arrive_as("Ann", ip(1), host(3)).unwrap();
    let bob = bench.arrive_as("Bob", ip(2), Join(ann.code())).unwrap();
    let members: Vec<_> = bob.welcome.members.iter().map(|it| (it.id, &*it.name, it.seat, it.is_ready)).collect();
    assert_eq!(members, [(0, "Ann", Some(0), false), (1, "Bob", Some(1), false)]);
    assert_eq!((bob.welcome.seats, &*bob.welcome.description, bob.welcome.started_by), (3, "dunes", None));
    assert_eq!(bench.read(&ann), ["1 in seat 1"]);
}

#[test]
fn each_pair_has_a_secret_of_its_own_that_both_know() {
    let mut bench = Bench::new();
    let mut secrets = BTreeSet::new();
    for _ in 0..2 {
        let players = bench.lobby::<3>(3).map(|it| bench.resume(&it).unwrap());
        let secret = |of: &Player, about: &Player| of.welcome.members[about.id() as usize].secret;
        for (a, b) in [(0, 1), (0, 2), (1, 2)] {
            assert_eq!(secret(&players[a], &players[b]), secret(&players[b], &players[a]));
            secrets.insert(secret(&players[a], &players[b]));
        }
    }
    assert_eq!(secrets.len(), 6);
}

#[test]
fn before_the_start_players_move_up_when_one_has_been_away_for_five_seconds() {
    let mut bench = Bench::new();
    let [ann, bob, _cat] = bench.lobby(4);
    bench.disconnect(&bob);
    bench.wait(4.5);
    assert_eq!(bench.read(&ann), ["1 in seat 1, away"]);
    bench.wait(0.5);
    assert_eq!(bench.read(&ann), ["1 left", "2 in seat 1"]);
    assert_eq!(bench.resume(&bob).unwrap_err(), Refusal::PlaceLost);
    let dan = bench.arrive(Join(bob.code())).unwrap();
    assert_eq!((dan.id(), dan.seat()), (3, Some(2)));
}

#[test]
fn a_host_may_be_away_for_two_minutes_while_it_passes_on_the_code() {
    let mut bench = Bench::new();
    let [ann] = bench.lobby(4);
    bench.disconnect(&ann);
    bench.wait(119.5);
    let bob = bench.arrive(Join(ann.code())).unwrap();
    assert_eq!(bob.seat(), Some(1));
    bench.wait(0.5);
    assert_eq!(bench.read(&bob), ["0 left", "1 in seat 0"]);
}

#[test]
fn only_seat_0_starts_the_room_and_only_once() {
    let mut bench = Bench::new();
    let [ann, bob, cat] = bench.lobby(4);
    bench.send(&bob, ToService::Start);
    assert_eq!(bench.read(&cat), [""; 0]);
    bench.send(&ann, ToService::Leave);
    assert_eq!(bench.read(&ann), ["close"]);
    bench.send(&bob, ToService::Start);
    bench.send(&bob, ToService::Start);
    assert_eq!(bench.read(&cat), ["0 left", "1 in seat 0", "2 in seat 1", "started by 1"]);
}

#[test]
fn a_room_starts_by_itself_when_every_seat_has_a_connected_ready_player() {
    let mut bench = Bench::new();
    let [ann] = bench.lobby(2);
    bench.send(&ann, ToService::Ready(true));
    let viewer = bench.arrive(Watch(ann.code())).unwrap();
    bench.send(&viewer, ToService::Ready(true));
    let bob = bench.arrive(Join(ann.code())).unwrap();
    bench.disconnect(&ann);
    bench.send(&bob, ToService::Ready(true));
    assert_eq!(bench.read(&bob), ["0 in seat 0, ready, away", "2 in seat 1, ready"]);
    bench.resume(&ann).unwrap();
    assert_eq!(bench.read(&bob), ["0 in seat 0, ready", "started by 0"]);
}

#[test]
fn a_newer_connection_with_the_same_ticket_replaces_the_older() {
    let mut bench = Bench::new();
    let [ann, bob] = bench.started(2);
    let moved = bench.greet(ip(9), bob.hello.clone()).unwrap();
    assert_eq!((moved.id(), &moved.welcome.relay), (bob.id(), &bob.welcome.relay));
    assert_eq!(moved.welcome.members[0].secret, bob.welcome.members[0].secret);
    bench.send(&bob, ToService::Leave);
    assert_eq!(bench.read(&bob), ["close"]);
    bench.disconnect(&bob);
    assert_eq!(bench.read(&ann), ["1 in seat 1"]);
    bench.send(&ann, ToService::Datagram(1, b"hi"));
    assert_eq!(bench.read(&moved), ["datagram from 0: hi"]);
}

#[test]
fn a_hello_whose_welcome_was_lost_leads_to_the_same_place() {
    for intent in [host(2), QuickMatch(2), QuickMatch(1)] {
        let mut bench = Bench::new();
        let first = bench.arrive(intent).unwrap();
        bench.wait(1.0);
        let again = bench.greet(first.ip, first.hello.clone()).unwrap();
        assert_eq!((again.code(), again.id(), again.welcome.members.len()), (first.code(), 0, 1));
    }
}

#[test]
fn quick_match_groups_players_by_build_and_number() {
    let mut bench = Bench::new();
    let ann = bench.arrive(QuickMatch(2)).unwrap();
    let of_three = bench.arrive(QuickMatch(3)).unwrap();
    let mut newer = hello("", 1, QuickMatch(2));
    newer.build.version = "2".into();
    let newer = bench.greet(ip(1), newer).unwrap();
    bench.wait(1.0);
    let bob = bench.arrive(QuickMatch(2)).unwrap();
    let cat = bench.arrive(QuickMatch(2)).unwrap();
    assert_eq!(bob.code(), ann.code());
    assert_eq!(BTreeSet::from([&ann, &of_three, &newer, &cat].map(Player::code)).len(), 4);
    assert_eq!(bench.read(&ann), ["1 in seat 1, ready", "started by 0"]);
}

#[test]
fn quick_match_does_not_wait_for_a_player_who_has_gone() {
    let mut bench = Bench::new();
    let ann = bench.arrive(QuickMatch(2)).unwrap();
    bench.disconnect(&ann);
    let bob = bench.arrive(QuickMatch(2)).unwrap();
    let cat = bench.arrive(QuickMatch(2)).unwrap();
    assert_eq!(cat.code(), bob.code());
    assert_eq!(bench.read(&bob), ["0 left", "1 in seat 0, ready", "2 in seat 1, ready", "started by 1"]);
}

#[test]
fn a_restarted_program_gets_its_id_back_by_name_and_address() {
    let mut bench = Bench::new();
    let [ann, bob] = bench.started(5);
    let mut join = |name: &str, ip| bench.arrive_as(name, ip, Join(ann.code())).unwrap();
    let twin = join(&bob.hello.name, bob.ip);
    assert_eq!(twin.seat(), Some(2), "a connected player keeps its seat");
    bench.disconnect(&bob);
    let mut join = |name: &str, ip| bench.arrive_as(name, ip, Join(ann.code())).unwrap();
    assert_eq!([join("other", bob.ip).seat(), join(&bob.hello.name, ip(9)).seat()], [Some(3), Some(4)]);
    let back = join(&bob.hello.name, bob.ip);
    assert_eq!((back.id(), back.seat(), back.welcome.members[1].restarts), (1, Some(1), 1));
    assert_eq!(bench.read(&ann).last().unwrap(), "1 in seat 1, restarted");
    assert_eq!(bench.resume(&bob).unwrap_err(), Refusal::PlaceLost);
}

#[test]
fn a_latecomer_takes_the_lowest_free_seat_and_then_one_left_for_thirty_seconds() {
    let mut bench = Bench::new();
    let [ann, bob, cat] = bench.started(4);
    bench.disconnect(&ann);
    bench.send(&bob, ToService::Leave);
    bench.wait(29.5);
    let seats = [(); 3].map(|()| bench.arrive(Join(cat.code())).map(|it| it.seat()));
    assert_eq!(seats, [Ok(Some(1)), Ok(Some(3)), Err(Refusal::Full)]);
    assert_eq!(bench.read(&cat), ["0 in seat 0, away", "1 left", "3 in seat 1", "4 in seat 3"]);
    bench.wait(0.5);
    bench.send(&cat, ToService::Ping);
    assert_eq!(bench.arrive(Join(cat.code())).unwrap().welcome.started_by, Some(0));
    assert_eq!(bench.read(&cat), ["Pong", "0 left", "5 in seat 0"]);
    assert_eq!(bench.resume(&ann).unwrap_err(), Refusal::PlaceLost);
}

#[test]
fn a_free_seat_is_taken_before_that_of_a_player_who_is_away() {
    let mut bench = Bench::new();
    let [ann, bob] = bench.started(3);
    bench.disconnect(&ann);
    bench.wait(600.0);
    assert_eq!(bench.arrive(Join(bob.code())).unwrap().seat(), Some(2));
    assert_eq!(bench.resume(&ann).unwrap().seat(), Some(0));
}

#[test]
fn a_spectator_is_removed_after_thirty_seconds_away() {
    let mut bench = Bench::new();
    let [ann] = bench.started(2);
    let viewer = bench.arrive(Watch(ann.code())).unwrap();
    bench.disconnect(&viewer);
    bench.wait(29.5);
    assert_eq!(bench.read(&ann), ["1 watches", "1 watches, away"]);
    bench.wait(0.5);
    assert_eq!(bench.read(&ann), ["1 left"]);
}

#[test]
fn a_match_with_no_connected_player_takes_only_resumes_and_ends_after_two_minutes() {
    let mut bench = Bench::new();
    let [ann] = bench.started(2);
    let viewer = bench.arrive(Watch(ann.code())).unwrap();
    bench.disconnect(&ann);
    bench.wait(119.5);
    for intent in [Join(ann.code()), Watch(ann.code())] {
        assert_eq!(bench.arrive(intent).unwrap_err(), Refusal::NoSuchRoom);
    }
    let ann = bench.resume(&ann).unwrap();
    bench.wait(200.0);
    bench.disconnect(&ann);
    bench.wait(119.5);
    assert_eq!(bench.read(&viewer).last().unwrap(), "0 in seat 0, away");
    bench.wait(0.5);
    assert_eq!(bench.read(&viewer), ["Refused(NoSuchRoom)", "close"]);
    assert_eq!(bench.resume(&ann).unwrap_err(), Refusal::NoSuchRoom);
    bench.wait(60.0);
    assert_eq!(bench.service.usage(), Usage::default());
}

#[test]
fn a_room_goes_with_its_last_member() {
    let mut bench = Bench::new();
    let ann = bench.arrive(QuickMatch(2)).unwrap();
    bench.send(&ann, ToService::Leave);
    assert_eq!(bench.arrive(Join(ann.code())).unwrap_err(), Refusal::NoSuchRoom);
    assert_ne!(bench.arrive(QuickMatch(2)).unwrap().code(), ann.code());
}

#[test]
fn signals_and_datagrams_reach_only_the_named_member_of_the_same_room() {
    let mut bench = Bench::new();
    let [ann, bob, cat] = bench.lobby(3);
    let others: [_; 4] = bench.lobby(4);
    bench.send(&cat, ToService::Signal(1, b"offer"));
    bench.send(&cat, ToService::Datagram(1, b"input"));
    bench.send(&cat, ToService::Datagram(3, b"astray"));
    assert_eq!(bench.read(&bob), ["signal from 2: offer", "datagram from 2: input"]);
    others.iter().chain([&ann, &cat]).for_each(|it| assert_eq!(bench.read(it), [""; 0]));
}
