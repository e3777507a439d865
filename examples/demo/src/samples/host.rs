//! What runs a sample from outside its tick, as a game's main loop does.

use std::ops::RangeInclusive;

use anyhow::Result;
use tickback::Simulation;

use super::gallery::{Gallery, MouseAndKeys};

/// Most samples are run by a [`History`](super::history::History). Those that show replays bring their own host.
pub(super) trait Host {
    /// The frame to show.
    fn sim(&self) -> &Simulation<'static, Gallery>;

    /// The frames on the scrub bar, which include the one shown.
    fn frames(&self) -> RangeInclusive<u32>;

    /// Plays on by one frame from the one shown.
    fn play(&mut self, input: MouseAndKeys) -> Result<()>;

    /// Goes to one of [`frames`](Self::frames) other than the one shown.
    fn seek(&mut self, frame: u32) -> Result<()>;

    /// A line to write over the picture.
    fn caption(&self) -> Option<String> {
        None
    }

    /// Another frame to show small, in a corner.
    fn inset(&self) -> Option<&Simulation<'static, Gallery>> {
        None
    }
}
