//! What peers say to each other. A [`Packet`] fills each datagram and replaces the one before, so a lost one is never
//! sent again. A [`Message`] travels in the link's acknowledged pieces.

use serde::{Deserialize, Serialize};
use tickback::{InputLayout, Inputs};

use super::clock::ClockReading;
use super::quorum::Ballot;
use super::roster::{Priority, View};
use crate::game::{Checkpoint, Greeting, Snapshot};
use crate::input::{Receipt, RowCodec, RowLog, Seats, Segment};

#[derive(Serialize, Deserialize)]
pub(super) struct Packet {
    /// Counts the matches played on these connections.
    pub(super) round: u32,
    pub(super) state: PeerState,
    /// How much of the receiver's moves in this view the sender has, and part of its own.
    pub(super) moves: Option<(Receipt, Segment)>,
}

/// What the sender is doing.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) enum PeerState {
    Lobby {
        has_terms: bool,
    },
    /// It has its simulation, and has not yet been greeted by everyone.
    Greeting,
    Ready(Readiness),
    /// It has stopped play to change the roster, and its log reaches frame `end`.
    Changing {
        group: Group,
        end: u32,
    },
    /// As told to a member of the view.
    Playing {
        group: Group,
        progress: Progress,
    },
    /// It is playing, and the receiver is not a member. If it `has_compared`, its priority allows for the receiver's
    /// group, and so can be acted on.
    PlayingApart {
        group: Group,
        has_compared: bool,
    },
    /// It takes confirmed frames from one member, to which it sends the request.
    Following(Option<Request>),
    Left,
    /// Its match has a result, and the receiver has come too late for it.
    Over,
}

impl PeerState {
    pub(super) fn group(self) -> Option<Group> {
        match self {
            Self::Changing { group, .. } | Self::Playing { group, .. } | Self::PlayingApart { group, .. } => {
                Some(group)
            }
            _ => None,
        }
    }
}

/// The sender will start when all of the `roster` report the same roster and the same `start`.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) struct Readiness {
    pub(super) roster: Seats,
    pub(super) start: Checkpoint,
    /// It asks the receiver for the saved match, in a message no longer than this.
    pub(super) request_room: Option<u32>,
}

/// The machines that play together, as one of them sees it.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) struct Group {
    pub(super) view: View,
    pub(super) priority: Priority,
    pub(super) clock: ClockReading,
}

impl Group {
    /// Of two groups that meet, the one of higher rank plays on, and the other joins it.
    pub(super) fn rank(self) -> impl Ord {
        (self.priority, self.view.roster.len(), std::cmp::Reverse(self.view.roster.lowest()))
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
    /// It has found that this view is a quorum.
    pub(super) has_attempted: bool,
    /// As [`Channel::recent_losses`](crate::link::Channel::recent_losses), of the receiver's datagrams.
    pub(super) losses: u8,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) struct Request {
    /// A new ticket asks for a new snapshot.
    pub(super) ticket: u32,
    /// It has caught up, and wants its seats.
    pub(super) join_at: Option<Position>,
    /// That of its last view. The one that admits it must be higher.
    pub(super) generation: u64,
    /// Its newest. If the source has it too, their timelines are one up to there.
    pub(super) checkpoint: Checkpoint,
    /// The longest message that it takes.
    pub(super) room: u32,
}

/// How far a follower has played.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) struct Position {
    /// The [serial](Start::serial) of the snapshot that it began from.
    pub(super) serial: u32,
    pub(super) frame: u32,
}

/// Each is sent with its round before it.
#[derive(Serialize, Deserialize)]
pub(super) enum Message {
    Greeting(Box<Greeting>),
    Terms(Terms),
    Snapshot(Start),
    /// In place of a snapshot that cannot be written, or that one of the two has no room for.
    NoSnapshot {
        ticket: u32,
    },
    /// Newly confirmed frames for a follower.
    Confirmed {
        ticket: u32,
        rows: PackedRows,
        checkpoint: Checkpoint,
    },
    /// What a member's log lacks for a view to start.
    Missing {
        view: View,
        rows: PackedRows,
    },
    /// The sender's checkpoint that differed from the receiver's, and a clip of the frames around it.
    Evidence {
        checkpoint: Checkpoint,
        clip: Vec<u8>,
    },
    /// What the sender knew of earlier quorums when it took `view`.
    Ballot {
        view: View,
        ballot: Ballot,
    },
    /// The sender has left with no result, and will take no further part.
    Resignation(Ballot),
    /// How the match has ended for the sender, on this checkpoint.
    Result(Verdict, Checkpoint),
    /// The setup and seed of a match that the sender has saved, for a host that has proposed none.
    Offer {
        setup: Vec<u8>,
        seed: u64,
    },
    /// The state that a resumed match starts from. `None` if it cannot be written, or one of the two has no room for it.
    Saved(Option<Snapshot>),
}

/// A follower's starting point.
#[derive(Serialize, Deserialize)]
pub(super) struct Start {
    pub(super) ticket: u32,
    /// Counts the snapshots sent to this follower. The sender may since have taken another timeline and sent another
    /// snapshot under the same ticket, so only the latest is one to join from.
    pub(super) serial: u32,
    pub(super) snapshot: Snapshot,
    /// How far the sender had confirmed when the two last played together.
    pub(super) parted: Option<u32>,
    /// The frame of the request's checkpoint, if the sender has the same.
    pub(super) shared: Option<u32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) enum Verdict {
    Finished,
    Unconfirmed { seat: u8 },
    Desynced,
}

/// What the host decides.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Terms {
    pub(super) setup: Vec<u8>,
    pub(super) seed: u64,
    pub(super) roster: Seats,
}

/// The confirmed inputs of consecutive frames.
#[derive(Serialize, Deserialize)]
pub(super) struct PackedRows {
    first: u32,
    bytes: Vec<u8>,
}

impl PackedRows {
    /// The rows of the frames from `first` up to `end`, if the log still holds them.
    pub(super) fn of(log: &RowLog, first: u32, end: u32) -> Option<Self> {
        let (mut codec, mut bytes) = (RowCodec::new(log.get(first)?.layout()), Vec::new());
        let write = |inputs: Inputs| codec.write(inputs, &mut bytes);
        log.since(first).take(end.checked_sub(first)? as usize).for_each(write);
        Some(Self { first, bytes })
    }

    /// Adds the rows that are new, or gives `None` if they do not follow on, are malformed or pass the frame `limit`.
    pub(super) fn add_to(&self, log: &mut RowLog, layout: InputLayout, limit: u32) -> Option<()> {
        let (mut codec, mut rest, mut frames) = (RowCodec::new(layout), &self.bytes[..], self.first..limit);
        while !rest.is_empty() {
            let frame = frames.next().filter(|&frame| frame <= log.end())?;
            log.insert(frame, codec.read(&mut rest).ok()?);
        }
        Some(())
    }
}
