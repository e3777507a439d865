//! The place of vector lanes on a CPU for which none are written.

use super::Work;

#[derive(Clone, Copy)]
pub(crate) enum Vector {}

impl Vector {
    pub(crate) fn detect() -> Option<Self> {
        None
    }

    pub(crate) fn run(self, _: impl Work) {}
}

pub(super) fn prefetch(_: &u8) {}
