//! The heap under floods.
#![allow(unsafe_code, reason = "an allocator that counts")]

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

use tickback_rooms::service::Usage;
use tickback_rooms_protocol::Intent::{Join, QuickMatch};
use tickback_rooms_protocol::{RELAY_IP, RoomCode, ToService, encode};
use turn_types::attribute::RequestedTransport;
use turn_types::message::ALLOCATE;
use turn_types::stun::message::{BINDING, MessageClass, MessageWrite};

use crate::harness::{Bench, hello, ip};
use crate::turn::{Client, message, path};

thread_local! {
    static HELD_BYTES: Cell<isize> = const { Cell::new(0) };
}

struct Counting;

#[global_allocator]
static ALLOCATOR: Counting = Counting;

// SAFETY: every call is `System`'s, with the caller's own arguments.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        HELD_BYTES.set(HELD_BYTES.get() + layout.size() as isize);
        // SAFETY: as the caller promised.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        HELD_BYTES.set(HELD_BYTES.get() - layout.size() as isize);
        // SAFETY: as the caller promised.
        unsafe { System.dealloc(pointer, layout) }
    }
}

/// The most that the heap grows by, over the steps.
fn growth(bench: &mut Bench, steps: u32, mut step: impl FnMut(&mut Bench, u32)) -> isize {
    let before = HELD_BYTES.get();
    let held_after = |n| {
        step(bench, n);
        while bench.service.poll_event().is_some() {}
        HELD_BYTES.get()
    };
    (0..steps).map(held_after).max().unwrap() - before
}

#[test]
fn datagrams_from_strangers_take_no_memory() {
    let binding = message(MessageClass::Request, BINDING, &[]).finish();
    let allocate = message(MessageClass::Request, ALLOCATE, &[&RequestedTransport::new(17)]).finish();
    let mut answers = 0;
    let grown = growth(&mut Bench::new(), 20_000, |bench, n| {
        for request in [&binding, &allocate] {
            answers += bench.service.receive_udp(path((ip(n), 1)), request, bench.now).iter().count();
        }
    });
    assert_eq!((grown, answers), (0, 40_000));
}

#[test]
fn wrong_codes_from_ever_more_addresses_fill_a_table_of_bounded_size() {
    let guess = encode(&hello("", 1, Join(RoomCode::from_bytes([0; 3]))));
    let grown = growth(&mut Bench::new(), 100_000, |bench, n| drop(bench.open_with(ip(n), &guess).unwrap_err()));
    assert!(grown < 7 << 20, "{grown}");
}

#[test]
fn a_crowd_that_comes_and_goes_leaves_nothing_behind() {
    let mut bench = Bench::with(|limits| limits.rooms = 20);
    let mut welcomed = 0;
    let mut visit = |bench: &mut Bench, n: u32| {
        // Pairs start a match, and those of other builds wait alone.
        let mut hello = hello("", n.into(), QuickMatch(2));
        hello.build.version = (n * 2 / 3).to_string();
        if let Ok(player) = bench.greet(ip(n), hello) {
            welcomed += 1;
            Client::allocated(bench, &player, 1);
            bench.awake.clear();
            bench.disconnect(&player);
        }
        bench.wait(1.0);
    };
    growth(&mut bench, 1000, &mut visit);
    let grown = growth(&mut bench, 4000, |bench, n| visit(bench, 1000 + n));
    assert!(grown < 32 << 10 && welcomed > 1000, "{grown} bytes after {welcomed} players");
    bench.wait(121.0);
    assert_eq!(bench.service.usage(), Usage::default());
}

#[test]
fn a_member_cannot_pile_up_allocations_or_channels() {
    let mut bench = Bench::new();
    let [ann] = bench.started(2);
    let first = Client::allocated(&mut bench, &ann, 1);
    let grown = growth(&mut bench, 2000, |bench, n| {
        bench.wait(0.01);
        first.bind(bench, 0x4000 + n as u16, (RELAY_IP, n as u16).into()).unwrap();
        Client::allocated(bench, &ann, 2 + n as u16);
    });
    assert!(grown < 16 << 10, "{grown}");
}

#[test]
fn readers_that_all_stall_share_one_backlog() {
    let mut bench = Bench::new();
    let players: Vec<_> = (0..1000).map(|_| bench.started::<1>(1)).collect();
    // By their own limits the queues would hold 64 MB.
    let grown = growth(&mut bench, 1000, |bench, n| {
        (0..20).for_each(|_| bench.send(&players[n as usize][0], ToService::Signal(0, &[0; 4000])));
    });
    assert!((32 << 20..40 << 20).contains(&grown), "{grown}");
}
