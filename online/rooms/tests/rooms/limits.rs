//! The limits of docs/rooms.md, at the figures that it gives.

use std::net::IpAddr;

use tickback_rooms_protocol::Intent::{Join, QuickMatch, Resume, Watch};
use tickback_rooms_protocol::{Refusal, RoomCode, ToService};

use crate::harness::{Bench, host, ip};
use crate::turn::Client;

#[test]
fn an_address_has_32_rooms_and_an_ipv6_address_is_its_64_bit_prefix() {
    let v6 = |subnet, host| IpAddr::from([0x2001, 0xdb8, 0, subnet, host, 0, 0, 1]);
    let mapped = "::ffff:127.0.0.1".parse().unwrap();
    for (first, same, other) in [(ip(1), mapped, ip(2)), (v6(0, 1), v6(0, 0xffff), v6(1, 1))] {
        let mut bench = Bench::new();
        let hosts: Vec<_> = (0..32).map(|_| bench.arrive_as("", first, host(2)).unwrap()).collect();
        for intent in [host(2), QuickMatch(2)] {
            assert_eq!(bench.arrive_as("", same, intent).unwrap_err(), Refusal::AddressLimit);
        }
        bench.arrive_as("", other, host(2)).unwrap();
        bench.send(&hosts[0], ToService::Leave);
        bench.arrive_as("", same, host(2)).unwrap();
    }
}

#[test]
fn an_address_has_256_connections_and_a_few_more_are_told_so() {
    let mut bench = Bench::new();
    let open = |bench: &mut Bench, count| (0..count).filter_map(|_| bench.service.open(ip(1), bench.now)).count();
    assert_eq!(open(&mut bench, 255), 255);
    bench.arrive_as("", ip(1), host(2)).unwrap();
    assert_eq!(bench.arrive_as("", ip(1), host(2)).unwrap_err(), Refusal::AddressLimit);
    assert_eq!(open(&mut bench, 100), 32);
    bench.arrive(host(2)).unwrap();
}

#[test]
fn an_address_connects_512_times_at_once_and_then_32_times_a_second() {
    let mut bench = Bench::new();
    let churn = |bench: &mut Bench| {
        let once = |_: &_| bench.service.open(ip(1), bench.now).map(|it| bench.service.closed(it, bench.now)).is_some();
        (0..1000).filter(once).count()
    };
    assert_eq!(churn(&mut bench), 512);
    bench.wait(1.0);
    assert_eq!(churn(&mut bench), 32);
}

#[test]
fn an_address_holds_twice_as_many_places_as_connections() {
    let mut bench = Bench::with(|limits| limits.connections_per_address = 2);
    let [ann] = bench.started(8);
    for name in ["a", "b", "c", "d"] {
        let player = bench.arrive_as(name, ip(1), Join(ann.code())).unwrap();
        bench.disconnect(&player);
    }
    assert_eq!(bench.arrive_as("e", ip(1), Join(ann.code())).unwrap_err(), Refusal::AddressLimit);
}

#[test]
fn a_full_service_says_so() {
    let mut bench = Bench::with(|limits| (limits.rooms, limits.connections) = (1, 3));
    let [ann] = bench.lobby(8);
    assert_eq!(bench.arrive(host(2)).unwrap_err(), Refusal::ServiceFull);
    let joins = [(); 3].map(|()| bench.arrive(Join(ann.code())).err());
    assert_eq!(joins, [None, None, Some(Refusal::ServiceFull)]);
}

#[test]
fn an_address_tries_20_wrong_codes_and_then_3_a_minute() {
    let mut bench = Bench::new();
    let ann = bench.arrive_as("", ip(1), host(2)).unwrap();
    let guess = |bench: &mut Bench| {
        let intents = (0..30).map(|n| [Join, Watch, Resume][usize::from(n % 3)](RoomCode::from_bytes([0, 0, n])));
        intents.filter(|it| bench.arrive_as("", ip(1), it.clone()).unwrap_err() == Refusal::NoSuchRoom).count()
    };
    assert_eq!(guess(&mut bench), 20);
    assert_eq!(bench.arrive_as("", ip(1), Join(ann.code())).unwrap_err(), Refusal::TooManyWrongCodes);
    bench.resume(&ann).expect("a ticket is no guess");
    bench.arrive(Join(ann.code())).expect("another address is not held back");
    bench.wait(60.0);
    assert_eq!(guess(&mut bench), 3);
}

#[test]
fn an_address_relays_a_megabyte_a_second_by_all_means_together() {
    let mut bench = Bench::new();
    let [ann, bob] = bench.started(2);
    let [from, to] = [&ann, &bob].map(|it| Client::allocated(&mut bench, it, 1));
    // Each is charged 64 bytes more, which makes a kilobyte.
    let payload = [b'x'; 936];
    for _ in 0..2 {
        let mut delivered = 0;
        for _ in 0..500 {
            bench.send(&ann, ToService::Datagram(1, &payload));
            bench.send(&ann, ToService::Signal(1, &payload));
            delivered += bench.read(&bob).len() + from.send(&mut bench, to.relayed, &payload).iter().count();
        }
        assert_eq!(delivered, 1000);
        assert!(to.send(&mut bench, from.relayed, &payload).is_some());
        bench.wait(1.0);
    }
}

#[test]
fn a_flood_of_messages_or_of_ready_changes_closes_the_connection() {
    // The hello is the first of 40,000 messages.
    for (allowed, messages) in [(39_999, [ToService::Ping; 2]), (50, [true, false].map(ToService::Ready))] {
        let mut bench = Bench::new();
        let [ann] = bench.lobby(2);
        let closed_at = (0..50_000).position(|n| {
            bench.send(&ann, messages[n % 2]);
            bench.read(&ann) == ["Refused(BadRequest)", "close"]
        });
        assert_eq!(closed_at, Some(allowed));
    }
}

#[test]
fn a_slow_reader_loses_datagrams_first_and_no_news_of_the_room() {
    let mut bench = Bench::new();
    let [ann, bob] = bench.started(2);
    for message in [ToService::Datagram(1, &[b'x'; 1000]), ToService::Signal(1, &[b'x'; 1000])] {
        (0..300).for_each(|_| bench.send(&ann, message));
    }
    bench.send(&ann, ToService::Ready(true));
    bench.wait(1.0);
    let received = bench.read(&bob);
    let count = |kind| received.iter().filter(|it| it.starts_with(kind)).count();
    assert!((30..=33).contains(&count("datagram")) && (30..=33).contains(&count("signal")), "{}", received.len());
    assert_eq!(received.last().unwrap(), "0 in seat 0, ready");
}

#[test]
fn a_reader_that_falls_behind_on_other_messages_is_dropped() {
    let mut bench = Bench::new();
    let [ann, bob] = bench.started(2);
    (0..10_000).for_each(|_| bench.send(&bob, ToService::Ping));
    assert!(bench.service.usage().queued_bytes < 129 << 10);
    bench.wait(0.5);
    assert_eq!(bench.aborted, [bob.connection].into());
    assert_eq!(bench.read(&ann), ["1 in seat 1, away"]);
}
