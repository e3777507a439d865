//! What [`Input`](tickback::Input) and [`Game`](tickback::Game) must know of the host's game where they take no assets.
//!
//! It is kept for the thread during each call. The setup could carry it, but that comes from files and other machines.

use std::cell::Cell;

use serde::Serialize;
use tickback::{Capacity, MAX_INPUT_BYTES, Settings};

thread_local! {
    static CONTEXT: Cell<Context> = const {
        Cell::new(Context { input_bytes: 0, taps: [0; _], capacity: Capacity::bodies(1), settings: Settings::new() })
    };
}

#[derive(Clone, Copy, Serialize)]
pub(super) struct Context {
    pub(super) input_bytes: usize,
    pub(super) taps: [u8; MAX_INPUT_BYTES],
    pub(super) capacity: Capacity,
    pub(super) settings: Settings,
}

/// Puts the context back as it was, since a callback may work with another match.
pub(super) struct InForce(Context);

impl Context {
    pub(super) fn current() -> Self {
        CONTEXT.get()
    }

    pub(super) fn enter(self) -> InForce {
        InForce(CONTEXT.replace(self))
    }
}

impl Drop for InForce {
    fn drop(&mut self) {
        CONTEXT.set(self.0);
    }
}
