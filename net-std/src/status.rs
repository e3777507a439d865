//! What sessions, clients and servers tell their games.

use serde::{Deserialize, Serialize};

use crate::PeerId;

/// Who plays a seat. Every machine lists the same seats in the same order, each from its own point of view.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Player {
    /// Someone on this machine.
    Local,
    /// Someone on another machine, which may hold several seats.
    Remote(PeerId),
    /// Nobody. The game may put a bot there.
    Empty,
}

/// Where a [`Session`](crate::Session), a [`Client`](crate::Client) or a [`Server`](crate::Server) stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Status {
    /// Waiting until every machine has loaded and heard from every other.
    Connecting,
    /// Catching up with a match that is under way, to take a seat in it or to watch it. A peer that cannot keep up
    /// with the others comes back here until it can.
    Joining,
    /// Playing, or watching.
    Playing,
    /// Play has stopped, and the machines are comparing results.
    Ending,
    /// The match ended, and this is its one result: every machine that is `Finished` has the same last frame.
    Finished,
    /// Between peers, the match ended here, but too many of its players were out of reach to rule out that they ended
    /// it another way. The last frame is this machine's best account, and not one to report as the result.
    #[non_exhaustive]
    Unconfirmed {
        /// One of the seats whose word is missing.
        seat: usize,
    },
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
    /// A peer did not connect or load in time, one of the players could not be reached in order to join, or the server
    /// or the match that this machine was following fell silent or stopped hearing it.
    #[non_exhaustive]
    TimedOut {
        /// The machine that was waited for.
        peer: PeerId,
    },
    /// A server has turned this client away. Between peers, the state of the match was too large to join, watch or
    /// resume it.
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

/// Why a machine is not, or is no longer, in a match. Only [`StateTooLarge`](Self::StateTooLarge) happens between peers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
#[non_exhaustive]
pub enum Dismissal {
    // This stays the first, so that every version can read it.
    /// The two were built with releases of Tickback that cannot talk to each other.
    #[error("the server speaks another version of the protocol")]
    OtherProtocol,
    /// The client's [`Key`](crate::Key) is not the server's.
    #[error("the server has another key")]
    WrongKey,
    /// The server's public key is not the one [expected](crate::ClientSettings::server_key).
    #[error("the server's public key is not the one expected")]
    OtherServer,
    /// The seat asked for is taken, or all are, or there are as many watchers as the server allows.
    #[error("the server has no room")]
    Full,
    /// The server's program [removed](crate::Server::remove_peer) the client.
    #[error("the server has removed this client")]
    Removed,
    /// The server has [closed](crate::Server::close).
    #[error("the server has closed")]
    Closed,
    /// Another connection has shown this seat's [`Ticket`](crate::Ticket).
    #[error("another connection has taken over this seat")]
    Superseded,
    /// The server began another match before this client had seen the end of the last. The client is still connected:
    /// [`into_connection`](crate::Client::into_connection) leads to the new match.
    #[error("the server has begun another match")]
    Rematch,
    /// The client did not build the match within the [load time-out](crate::ServerSettings::load_timeout).
    #[error("this client took too long to load")]
    TooSlow,
    /// One of the two sent what the protocol does not allow.
    #[error("the client or the server broke the protocol")]
    Misbehaved,
    /// The match's state does not fit the sender's or the receiver's `queue_bytes`, or cannot be written.
    #[error("the match's state cannot be sent; it may be larger than queue_bytes, which both machines must then raise")]
    StateTooLarge,
    /// A viewer came to a match that has no [stream](crate::Server::stream), or whose stream has changed or failed.
    #[error("the server has no stream for this viewer")]
    NoStream,
    /// The reliable [announcements](crate::Server::announce) that wait for a viewer have passed the server's
    /// `queue_bytes`.
    #[error("this viewer is too far behind with announcements; the server must make fewer or raise viewer_bytes_per_s")]
    TooFarBehind,
}
