//! What a server and its clients say to each other. [`News`] and a [`Report`] fill a datagram each, and are never sent
//! again. [`Grant`]s and [`Request`]s travel in the channel's acknowledged pieces.
//!
//! A `round` counts the matches played on a connection, from 1.

use serde::{Deserialize, Serialize};
use tickback::stream::ACK_BYTES;
use tickback::{Fx, Vec2};

use super::{Dismissal, Role, Ticket};
use crate::p2p::audit::Checkpoint;
use crate::p2p::greeting::Greeting;

/// The most bytes of patches in a datagram. The rest of its payload takes less than 100.
pub(crate) const PATCH_BYTES: usize = 1024;
const _: () = assert!(PATCH_BYTES + 100 <= crate::link::Tunnel::MAX_PAYLOAD_BYTES);
/// [`Arrival::slack`] counts in these parts of a frame.
pub(crate) const SLACK_PARTS: f64 = 8.0;

/// From the server.
#[derive(Serialize, Deserialize)]
pub(crate) enum News<'a> {
    Idle,
    Dismissed(Dismissal),
    /// `bytes` lie at `offset` in the tape: the patches of every frame's inputs, end to end.
    Play {
        round: u32,
        pulse: Option<Pulse>,
        offset: u64,
        bytes: &'a [u8],
    },
    /// A datagram of the viewers' stream.
    Scene {
        round: u32,
        stage: Stage,
        bytes: &'a [u8],
    },
}

/// Where the server stands.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Pulse {
    pub(crate) stage: Stage,
    pub(crate) frame: u32,
    pub(crate) checkpoint: Checkpoint,
    pub(crate) receipt: Option<Receipt>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) enum Stage {
    Waiting,
    Running,
    Ended,
}

/// How a player's inputs are arriving.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Receipt {
    /// The server has the inputs of this many frames that it has yet to play.
    pub(crate) buffered: u32,
    /// How many ticks it has played without one.
    pub(crate) late: u64,
    /// The closest call since the last receipt.
    pub(crate) closest: Option<Arrival>,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Arrival {
    pub(crate) frame: u32,
    /// How long before its tick the input came. Below zero, it came late.
    pub(crate) slack: i32,
}

/// From a client.
#[derive(Serialize, Deserialize)]
pub(crate) enum Report<'a> {
    Idle,
    Leaving,
    Play {
        round: u32,
        progress: Progress,
        #[serde(borrow)]
        moves: Option<Moves<'a>>,
    },
    Watch {
        round: u32,
        ack: [u8; ACK_BYTES],
        focus: Option<(Vec2, Fx)>,
        done: bool,
    },
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Progress {
    /// How many [`Start`]s it has taken.
    pub(crate) starts: u32,
    /// It has the tape up to here,
    pub(crate) have: u64,
    /// and has gaps in this many bytes after that.
    pub(crate) missing: u64,
    pub(crate) desync: Option<Desync>,
    /// It has confirmed the last frame.
    pub(crate) done: bool,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Desync {
    pub(crate) agreed: u32,
    pub(crate) differed: u32,
}

/// The inputs of consecutive frames. The first is a patch of zeros.
#[derive(Serialize, Deserialize)]
pub(crate) struct Moves<'a> {
    pub(crate) first: u32,
    /// How many new ones the client puts in each datagram.
    pub(crate) batch: u8,
    pub(crate) patches: &'a [u8],
}

/// From the server.
#[derive(Serialize, Deserialize)]
pub(crate) enum Grant {
    Terms(Box<Terms>, Option<Place>),
    Start(Start),
    /// The server's side of a desync, as a replay clip.
    Evidence {
        round: u32,
        clip: Vec<u8>,
    },
}

/// All that a client needs to build the match.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Terms {
    pub(crate) round: u32,
    pub(crate) setup: Vec<u8>,
    pub(crate) seed: u64,
    pub(crate) check_interval: u32,
    pub(crate) end: Option<u32>,
    pub(crate) greeting: Greeting,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Place {
    pub(crate) seat: u8,
    pub(crate) ticket: Ticket,
}

/// A frame for a client to go on from.
#[derive(Serialize, Deserialize)]
pub(crate) struct Start {
    pub(crate) round: u32,
    /// `None` for the first frame, which the client has built for itself.
    pub(crate) state: Option<Vec<u8>>,
    pub(crate) checkpoint: Checkpoint,
    /// Where the frame's patch will lie in the tape, and the row that it applies to.
    pub(crate) offset: u64,
    pub(crate) row: Vec<u8>,
}

/// From a client.
#[derive(Serialize, Deserialize)]
pub(crate) enum Request {
    Join {
        role: Role,
        seat: Option<u8>,
        ticket: Option<Ticket>,
        /// The longest grant that it takes.
        room: u32,
    },
    /// It has built the match.
    Greeting { round: u32, greeting: Box<Greeting> },
    /// To be applied on `frame`, or as soon after as may be.
    Command { round: u32, frame: u32, bytes: Vec<u8> },
}
