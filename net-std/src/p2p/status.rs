//! What a session tells its game.

use std::collections::VecDeque;

use crate::{Dismissal, PeerId};

/// Other machines can cause notices at will, so a game that does not poll them keeps only the latest.
const MAX_NOTICES: usize = 65_536;

/// Where a [`Session`](crate::Session), a [`Client`](crate::Client) or a [`Server`](crate::Server) stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Status {
    /// Waiting until every machine has loaded and heard from every other.
    Connecting,
    /// Catching up with a match that is under way, to take a seat in it or to watch it.
    Joining,
    /// Playing, or watching.
    Playing,
    /// Play has stopped, and the machines are comparing results.
    Ending,
    /// The match ended, and every machine still in it has the same last frame.
    Finished,
    /// A peer's state differs from ours. [`write_evidence`](crate::Session::write_evidence) keeps what is needed to
    /// find out why.
    #[non_exhaustive]
    Desynced {
        /// The checked frame that differed. The cause is at or before it.
        frame: u32,
        /// The machine that disagreed. Either of the two may be at fault.
        peer: PeerId,
    },
    /// A peer has another game, build or settings. [`refusal`](crate::Session::refusal) names the difference.
    #[non_exhaustive]
    Refused {
        /// The machine that differs.
        peer: PeerId,
    },
    /// A peer did not connect or load in time, or the match that this machine was joining or watching fell silent.
    #[non_exhaustive]
    TimedOut {
        /// The machine that was waited for.
        peer: PeerId,
    },
    /// A server has turned this client away. Between peers, the state of the match was too large to join or watch it.
    Dismissed {
        /// Why.
        reason: Dismissal,
    },
    /// This machine has [left](crate::Session::leave).
    Left,
}

impl Status {
    /// Whether the session has nothing more to do.
    pub fn is_over(self) -> bool {
        !matches!(self, Self::Connecting | Self::Joining | Self::Playing | Self::Ending)
    }
}

/// News of the match, from [`Session::poll_notice`](crate::Session::poll_notice).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Notice {
    /// A seat has a player from this frame on.
    #[non_exhaustive]
    SeatTaken {
        /// Which seat.
        seat: usize,
        /// The same on every machine that played it.
        frame: u32,
    },
    /// A seat is empty from this frame on.
    #[non_exhaustive]
    SeatEmptied {
        /// Which seat.
        seat: usize,
        /// The same on every machine that played it.
        frame: u32,
    },
    /// This machine has taken another's state. This is the only case in which confirmed frames and events are void.
    /// A recording goes on from the new state.
    #[non_exhaustive]
    Replaced {
        /// What this machine confirmed from this frame on may not have happened.
        from: u32,
        /// The frame of the new state.
        frame: u32,
    },
    /// A peer's state differed from ours.
    #[non_exhaustive]
    Desync {
        /// The checked frame that differed.
        frame: u32,
        /// The machine that disagreed.
        peer: PeerId,
    },
    /// A peer's side of a desync has arrived, and [`write_evidence`](crate::Session::write_evidence) now includes it.
    #[non_exhaustive]
    Evidence {
        /// The machine that sent it.
        peer: PeerId,
    },
    /// A machine that wanted to join or watch cannot. [`refusal`](crate::Session::refusal) names the difference.
    #[non_exhaustive]
    Refused {
        /// The machine that differs.
        peer: PeerId,
    },
    /// The recording has stopped early. [`recording_error`](crate::Session::recording_error) says why, until another
    /// is started. The match goes on.
    #[non_exhaustive]
    RecordingFailed {
        /// The confirmed frame at the time.
        frame: u32,
    },
    /// More than 65,536 notices were waiting to be polled, and the oldest were forgotten. This takes their place.
    #[non_exhaustive]
    Missed {
        /// How many.
        count: u64,
    },
}

#[derive(Default)]
pub(crate) struct Notices {
    waiting: VecDeque<Notice>,
    missed: u64,
}

impl Notices {
    pub(crate) fn push(&mut self, notice: Notice) {
        if self.waiting.len() == MAX_NOTICES {
            self.waiting.pop_front();
            self.missed += 1;
        }
        self.waiting.push_back(notice);
    }

    pub(crate) fn pop(&mut self) -> Option<Notice> {
        match std::mem::take(&mut self.missed) {
            0 => self.waiting.pop_front(),
            count => Some(Notice::Missed { count }),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn notices_that_are_forgotten_are_counted_in_their_place() {
        let (mut notices, taken) = (Notices::default(), |frame| Notice::SeatTaken { seat: 0, frame });
        (0..65_539).for_each(|frame| notices.push(taken(frame)));
        let expected = [Notice::Missed { count: 3 }].into_iter().chain((3..65_539).map(taken));
        assert!(std::iter::from_fn(|| notices.pop()).eq(expected));
    }
}
