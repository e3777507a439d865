//! Makes a large allocation a crash. libFuzzer's own limit needs a sanitiser, and so a nightly compiler.

use std::alloc::{GlobalAlloc, Layout, System};

/// Inputs are a few kilobytes, and no target needs a tenth of this at once.
const MAX_BYTES: usize = 16 << 20;

struct Capped;

#[global_allocator]
static ALLOCATOR: Capped = Capped;

// SAFETY: every call that returns is `System`'s, with the caller's own arguments.
unsafe impl GlobalAlloc for Capped {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        if layout.size() > MAX_BYTES {
            // A null pointer would be turned into a polite error by code that allocates fallibly.
            std::alloc::handle_alloc_error(layout);
        }
        // SAFETY: as the caller promised.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        // SAFETY: as the caller promised.
        unsafe { System.dealloc(pointer, layout) }
    }
}
