//! An input whose length and one-off bits the host chooses at run time.

use std::cell::Cell;

use serde::{Deserialize, Serialize};
use tickback::{Input, MAX_INPUT_BYTES};

thread_local! {
    /// The functions of [`Input`] take no context, so the format of the match in hand is kept here during each call.
    static FORMAT: Cell<Format> = const { Cell::new(Format { len: 0, taps: [0; _] }) };
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(crate) struct Format {
    pub(crate) len: usize,
    pub(crate) taps: [u8; MAX_INPUT_BYTES],
}

/// Puts the format back as it was, since a callback may work with another match.
pub(crate) struct InForce(Format);

impl Format {
    pub(crate) fn enter(self) -> InForce {
        InForce(FORMAT.replace(self))
    }
}

impl Drop for InForce {
    fn drop(&mut self) {
        FORMAT.set(self.0);
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Bytes {
    all: [u8; MAX_INPUT_BYTES],
    len: usize,
}

impl Default for Bytes {
    fn default() -> Self {
        Self { all: [0; _], len: FORMAT.get().len }
    }
}

impl AsRef<[u8]> for Bytes {
    fn as_ref(&self) -> &[u8] {
        &self.all[..self.len]
    }
}

impl AsMut<[u8]> for Bytes {
    fn as_mut(&mut self) -> &mut [u8] {
        &mut self.all[..self.len]
    }
}

impl Input for Bytes {
    type Bytes = Self;

    fn to_bytes(self) -> Self {
        self
    }

    fn from_bytes(bytes: Self) -> Self {
        bytes
    }

    fn predict(self) -> Self {
        let taps = FORMAT.get().taps;
        Self { all: std::array::from_fn(|at| self.all[at] & !taps[at]), ..self }
    }

    fn merge(self, later: Self) -> Self {
        let taps = FORMAT.get().taps;
        Self { all: std::array::from_fn(|at| self.all[at] & taps[at] | later.all[at]), ..later }
    }
}
