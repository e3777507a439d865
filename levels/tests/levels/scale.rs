//! Time and memory follow the number of tiles. It is timed, so it runs only on request.
#![expect(unsafe_code, reason = "an allocator that counts")]

use std::alloc::{GlobalAlloc, Layout, System};
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Instant;

use crate::common::*;

struct Counting;

#[global_allocator]
static ALLOCATOR: Counting = Counting;
static HELD: AtomicUsize = AtomicUsize::new(0);
static PEAK: AtomicUsize = AtomicUsize::new(0);

// SAFETY: each call is passed on to `System` unchanged.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        PEAK.fetch_max(HELD.fetch_add(layout.size(), Relaxed) + layout.size(), Relaxed);
        // SAFETY: as the caller promised.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        HELD.fetch_sub(layout.size(), Relaxed);
        // SAFETY: as the caller promised.
        unsafe { System.dealloc(pointer, layout) }
    }

    unsafe fn realloc(&self, pointer: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        HELD.fetch_sub(layout.size(), Relaxed);
        PEAK.fetch_max(HELD.fetch_add(size, Relaxed) + size, Relaxed);
        // SAFETY: as the caller promised.
        unsafe { System.realloc(pointer, layout, size) }
    }
}

fn tiled(side: usize) -> String {
    tmx(&layer("Ground", side, &noise(side * side, 1)))
}

fn ldtk(side: usize) -> String {
    let cells = format!(
        r#""__cWid": {side}, "__cHei": {side}, "__gridSize": 16, "intGridCsv": [{}]"#,
        csv(&noise(side * side, 1))
    );
    let small = r#""__cWid": 4, "__cHei": 2, "__gridSize": 16, "intGridCsv": [1,2,3,4,0,0,0,0]"#;
    include_str!("files/everything.ldtk").replace(small, &cells)
}

/// The seconds and the peak bytes of `count` imports, for each.
fn measure(map: &str, count: u32) -> [f64; 2] {
    let (before, start) = (HELD.load(Relaxed), Instant::now());
    PEAK.store(before, Relaxed);
    // All are kept, so that small imports also pay for fresh pages, as one does in a new process.
    let mut levels = vec![level(map)];
    let peak = PEAK.load(Relaxed) - before;
    levels.extend((1..count).map(|_| level(map)));
    [(start.elapsed() / count).as_secs_f64(), peak as f64]
}

#[test]
#[ignore = "timed"]
fn ten_times_the_tiles_cost_at_most_twelve_times_as_much() {
    for (format, write) in [("TMX", tiled as fn(usize) -> String), ("LDtk", ldtk)] {
        let (small, large) = (write(316), write(1000));
        // The two take turns, for equally long, so that a busy machine slows both alike.
        let mut rounds: Vec<_> = (0..3).map(|_| (measure(&small, 10), measure(&large, 1))).collect();
        rounds.sort_by(|a, b| (a.1[0] / a.0[0]).total_cmp(&(b.1[0] / b.0[0])));
        let (small, large) = rounds[1];
        let [time, memory] = [0, 1].map(|index| large[index] / small[index]);
        println!(
            "{format}: {:.3} s and {:.0} MB, which is {time:.1} and {memory:.1} times as much",
            large[0],
            large[1] / 1e6
        );
        assert!(time <= 12.0 && memory <= 12.0);
    }
}
