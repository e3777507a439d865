//! The place of vector lanes on a CPU for which none are written.

use super::lanes::Work;

#[derive(Clone, Copy)]
pub(super) enum Vector {}

impl Vector {
    pub(super) fn detect() -> Option<Self> {
        None
    }

    pub(super) fn run(self, _: impl Work) {}
}
