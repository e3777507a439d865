//! What a server and its clients say to each other. A packet fills one datagram, and is never sent again. A message
//! travels in the link's acknowledged pieces.
//!
//! A `round` counts the matches played on a connection, from 1.

mod access;

use serde::{Deserialize, Serialize};
use tickback::stream::ACK_BYTES;
use tickback::{Fx, InputLayout, SimError, Vec2};

use crate::Dismissal;
use crate::game::{Checkpoint, Greeting, MatchRules, Snapshot};
use crate::input::{Receipt, Segment};
pub use access::{Role, Ticket};

/// [`InputArrival::slack`] counts in these parts of a frame.
pub(super) const SLACK_PARTS: f64 = 8.0;
/// The most that a client's messages may come to while they wait to be sent, or one of them to be read.
pub(super) const CLIENT_QUEUE_BYTES: usize = 16 << 10;

#[derive(Serialize, Deserialize)]
pub(super) enum ServerPacket<'a> {
    Idle,
    Dismissed(Dismissal),
    /// Part of the stream of the rows that the server has played.
    Play {
        round: u32,
        state: Option<ServerState>,
        rows: Segment,
    },
    /// A datagram of the viewers' stream.
    Scene {
        round: u32,
        stage: Stage,
        bytes: &'a [u8],
    },
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct ServerState {
    pub(super) stage: Stage,
    pub(super) frame: u32,
    pub(super) checkpoint: Checkpoint,
    pub(super) inputs: Option<InputReport>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(super) enum Stage {
    Waiting,
    Running,
    Ended,
}

/// How a player's inputs are arriving.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct InputReport {
    /// The server has the inputs of this many frames that it has yet to play.
    pub(super) buffered: u32,
    /// How many ticks it has played without one.
    pub(super) late: u64,
    /// The closest call since the last report.
    pub(super) closest: Option<InputArrival>,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct InputArrival {
    pub(super) frame: u32,
    /// How long before its tick the input came. Below zero, it came late.
    pub(super) slack: i32,
}

#[derive(Serialize, Deserialize)]
pub(super) enum ClientPacket<'a> {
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
pub(super) struct Progress {
    /// How many [`ServerMessage::State`]s it has taken.
    pub(super) states: u32,
    pub(super) rows: Receipt,
    pub(super) desync: Option<Desync>,
    /// It has confirmed the last frame.
    pub(super) done: bool,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct Desync {
    pub(super) agreed: u32,
    pub(super) differed: u32,
}

/// One player's inputs on consecutive frames. An input that comes late is of no use, so each packet stands alone.
#[derive(Serialize, Deserialize)]
pub(super) struct Moves<'a> {
    pub(super) first: u32,
    /// How many new ones the client puts in each datagram.
    pub(super) batch: u8,
    /// In the layout of [`Moves::layout`].
    pub(super) rows: &'a [u8],
}

impl Moves<'_> {
    /// One seat, and no commands: those must not be lost, so they travel as messages.
    pub(super) fn layout(game: InputLayout) -> Result<InputLayout, SimError> {
        InputLayout::new(1, game.input_bytes())
    }
}

#[derive(Serialize, Deserialize)]
pub(super) enum ServerMessage {
    Terms(Box<Terms>, Option<Place>),
    /// The client is sent rows from `frame` on, which lies at `offset` in the stream and follows the row `last`. This
    /// goes ahead of the state of that frame, so that the client can collect them however long that takes to come.
    Subscription {
        round: u32,
        frame: u32,
        offset: u64,
        last: Vec<u8>,
    },
    /// The state to go on from. `None` for the first frame, which the client has built for itself.
    State {
        round: u32,
        snapshot: Option<Snapshot>,
    },
    /// The server's side of a desync, as a replay clip.
    Evidence {
        round: u32,
        clip: Vec<u8>,
    },
}

/// All that a client needs to build the match.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Terms {
    pub(super) round: u32,
    pub(super) setup: Vec<u8>,
    pub(super) seed: u64,
    pub(super) rules: MatchRules,
    pub(super) greeting: Greeting,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct Place {
    pub(super) seat: u8,
    pub(super) ticket: Ticket,
}

#[derive(Serialize, Deserialize)]
pub(super) enum ClientMessage {
    Join(Join),
    /// It has built the match.
    Greeting {
        round: u32,
        greeting: Box<Greeting>,
    },
    /// To be applied on `frame`, or as soon after as may be.
    Command {
        round: u32,
        frame: u32,
        bytes: Vec<u8>,
    },
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct Join {
    pub(super) role: Role,
    pub(super) seat: Option<u8>,
    /// The claim to a seat that an earlier connection had.
    pub(super) ticket: Option<Ticket>,
    /// The ticket for a new seat. The client draws it, so that it can claim a seat that it was given and never heard of.
    pub(super) new_ticket: Ticket,
    /// The longest message that it takes.
    pub(super) room: u32,
}
