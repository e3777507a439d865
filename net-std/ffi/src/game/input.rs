//! An input whose length and one-off bits the host chooses at run time.

use tickback::{Input, MAX_INPUT_BYTES};

use super::context::Context;

#[derive(Clone, Copy)]
pub(crate) struct Bytes {
    all: [u8; MAX_INPUT_BYTES],
    len: usize,
}

impl Default for Bytes {
    fn default() -> Self {
        Self { all: [0; _], len: Context::current().input_bytes }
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
        let taps = Context::current().taps;
        Self { all: std::array::from_fn(|at| self.all[at] & !taps[at]), ..self }
    }

    fn merge(self, later: Self) -> Self {
        let taps = Context::current().taps;
        Self { all: std::array::from_fn(|at| self.all[at] & taps[at] | later.all[at]), ..later }
    }
}
