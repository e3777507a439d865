//! How the ledger's cost grows, in visits to events.

extern crate std;

use core::cell::Cell;

use super::*;

std::thread_local!(pub(super) static VISITS: Cell<u64> = const { Cell::new(0) });

/// The visits for each emission, when every frame rolls back eight.
fn cost(frames: u32, per_frame: u64, key: fn(u32, u64) -> u64, polls: bool) -> u64 {
    let mut ledger = Ledger::new(Slots::reserve(0), Slots::reserve(0));
    VISITS.set(0);
    for newest in 0..frames {
        let from = newest.saturating_sub(8);
        ledger.confirm(from, false);
        ledger.undo_from(from);
        for frame in from..=newest {
            (0..per_frame).for_each(|index| ledger.emit(frame, key(frame + newest, index), ()));
        }
        while polls && ledger.poll(newest + 1).is_some() {}
    }
    VISITS.get() / ledger.emitted
}

#[test]
fn an_event_costs_about_the_same_however_many_a_frame_has() {
    let own_keys: fn(u32, u64) -> u64 = |_, index| index;
    let one_key = |_, _| 7;
    let never_matched = |version, index| u64::from(version) << 32 | index;
    for key in [own_keys, one_key, never_matched] {
        // A scan would cost 64 times as much, and a search of 256 undone events against one of 16,384 under twice.
        let (few, many) = (cost(20, 32, key, true), cost(20, 2048, key, true));
        assert!(few > 0 && many < 2 * few, "{few} visits grew to {many}");
    }
}

#[test]
fn a_backlog_costs_no_time() {
    let (short, long) = (cost(50, 10, |_, index| index, false), cost(5000, 10, |_, index| index, false));
    assert!(short > 0 && long <= short + 1, "{short} visits grew to {long}");
}
