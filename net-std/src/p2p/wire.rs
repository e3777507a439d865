//! What machines say to each other. A [`Live`] fills each datagram and replaces the one before, so a lost one is never
//! sent again. A [`Message`] travels in the link's acknowledged pieces.

use serde::{Deserialize, Serialize};

use super::audit::Checkpoint;
use super::greeting::Greeting;
use super::roster::{Seats, View};

#[derive(Serialize, Deserialize)]
pub(super) struct Live<'a> {
    /// Counts the matches played on these connections.
    pub(super) round: u32,
    pub(super) stance: Stance,
    #[serde(borrow)]
    pub(super) segment: Option<Segment<&'a [u8]>>,
}

/// What the sender is doing.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) enum Stance {
    Lobby {
        has_terms: bool,
    },
    /// It has its simulation, and has not yet been greeted by everyone.
    Greeting,
    /// It will start when all of these seats say the same.
    Ready(Seats),
    /// It has stopped play to change the roster, and its log reaches frame `end`.
    Changing {
        view: View,
        end: u32,
    },
    /// Only members of the view are told the progress.
    Playing {
        view: View,
        progress: Option<Progress>,
    },
    /// It takes confirmed frames from one member, to which it sends the request.
    Following(Option<Request>),
    Left,
}

impl Stance {
    pub(super) fn view(self) -> Option<View> {
        match self {
            Self::Changing { view, .. } | Self::Playing { view, .. } => Some(view),
            _ => None,
        }
    }
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) struct Progress {
    /// The epoch's first frame, until the receiver has been seen to play in it.
    pub(super) start: Option<u32>,
    pub(super) frame: u32,
    /// As [`Lead::report`](super::pace::Lead::report).
    pub(super) lead: i16,
    pub(super) checkpoint: Checkpoint,
    /// It has its result.
    pub(super) done: bool,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) struct Request {
    /// A new ticket asks for a new snapshot.
    pub(super) ticket: u32,
    /// It has caught up to this frame, and wants its seats.
    pub(super) join_at: Option<u32>,
    /// Its newest. If the source has it too, their timelines are one up to there.
    pub(super) checkpoint: Checkpoint,
    /// The longest message that it takes.
    pub(super) room: u32,
}

/// Part of the sender's stream of moves in its view, and how much of the receiver's it has.
#[derive(Serialize, Deserialize)]
pub(super) struct Segment<B> {
    pub(super) ack: u64,
    pub(super) offset: u64,
    pub(super) bytes: B,
}

/// Each is sent with its round before it.
#[derive(Serialize, Deserialize)]
pub(super) enum Message {
    Greeting(Box<Greeting>),
    Terms(Terms),
    /// A follower's starting point. `parted` is how far the sender had confirmed when the two last played together.
    /// `shared` is the frame of the request's checkpoint, if the sender has the same.
    Snapshot {
        ticket: u32,
        state: Vec<u8>,
        checkpoint: Checkpoint,
        parted: Option<u32>,
        shared: Option<u32>,
    },
    /// Newly confirmed frames for a follower.
    Feed {
        ticket: u32,
        rows: Rows,
        checkpoint: Checkpoint,
    },
    /// What a member's log lacks for a view to start.
    Missing {
        view: View,
        rows: Rows,
    },
    /// The sender's checkpoint that differed from the receiver's, and a clip of the frames around it.
    Evidence {
        checkpoint: Checkpoint,
        clip: Vec<u8>,
    },
    /// In place of a snapshot that cannot be written, or that one of the two has no room for.
    NoSnapshot {
        ticket: u32,
    },
}

/// What the host decides.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Terms {
    pub(super) setup: Vec<u8>,
    pub(super) seed: u64,
    pub(super) roster: Seats,
}

/// The confirmed inputs of consecutive frames, packed as in a replay.
#[derive(Serialize, Deserialize)]
pub(super) struct Rows {
    pub(super) first: u32,
    pub(super) packed: Vec<u8>,
}
