//! A long match on a bad link, with its memory counted.
#![expect(unsafe_code, reason = "a counting allocator")]

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

use tickback_net::*;

use crate::rig::effort;
use crate::table::*;
use crate::tally::{press, tally};

// Each test has its own thread, and so its own count.
thread_local!(static HELD: Cell<isize> = const { Cell::new(0) });

struct Counting;

#[global_allocator]
static ALLOCATOR: Counting = Counting;

// SAFETY: every call is passed on to the system's allocator unchanged.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        HELD.set(HELD.get() + layout.size() as isize);
        // SAFETY: the caller has met the same contract.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        HELD.set(HELD.get() - layout.size() as isize);
        // SAFETY: the caller has met the same contract.
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[test]
fn long_match_on_a_bursty_corrupting_link_stays_in_sync_in_flat_memory() {
    let frames = effort(3, 60) * 3600;
    let conditions = link(150, 30, 0.1).burst(3.0).corruption(0.01);
    let (sims, owners) = ([4; 4].map(tally), [0, 1, 2, 3].map(Some));
    let mut machines = connect(sims, &owners, conditions, SessionSettings::new().end_at(frames), 0);
    let (mut peaks, mut notices) = ([0; 3], 0);
    run(&mut machines, |_, machine| {
        machine.update_with(STEP, |seat, sim| press(seat, sim.frame())).unwrap();
        while machine.poll_event().is_some() {}
        notices += std::iter::from_fn(|| machine.poll_notice()).count();
        let peak = &mut peaks[(machine.frame() / (frames / 3)).min(2) as usize];
        *peak = HELD.get().max(*peak);
    });
    assert_eq!((agreed_end(&mut machines).0, notices), (frames, 0));
    let stats = machines[0].stats();
    println!("{frames} frames at {:.1} fps; peak bytes in each third: {peaks:?}; {stats:?}", stats.fps());
    assert!(peaks[2] - peaks[0] < 32 << 10 && stats.rejected > 0);
}
