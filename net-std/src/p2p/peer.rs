//! One other machine: its link, what it last said, and how it stands in the present match.

use std::time::Duration;

use super::audit::{Checkpoint, Comparison};
use super::greeting::Greeting;
use super::moves::{Stream, Track};
use super::pace::Lead;
use super::roster::{Seats, View};
use super::wire::{Live, Message, Progress, Segment, Stance};
use crate::link::door::random;
use crate::link::{Link, Rejected, encode};
use crate::{Key, NetError, PeerId};

pub(super) struct Peer {
    pub(super) id: PeerId,
    /// A spectator has none.
    pub(super) seats: Seats,
    pub(super) link: Link,
    /// Time saved up towards the next datagram.
    pub(super) credit: Duration,
    /// Calls that it has not answered.
    pub(super) calls: u32,
    pub(super) said: Said,
    pub(super) inbox: Inbox,
    pub(super) standing: Standing,
    pub(super) member: Member,
}

/// The latest word of the program at the other end.
#[derive(Default)]
pub(super) struct Said {
    pub(super) stance: Option<(u32, Stance)>,
    pub(super) greeting: Option<(u32, Greeting)>,
}

/// What arrived in this update.
#[derive(Default)]
pub(super) struct Inbox {
    pub(super) new_stance: bool,
    pub(super) restarted: bool,
    pub(super) segments: Vec<(View, Segment<Vec<u8>>)>,
    pub(super) messages: Vec<(u32, Message)>,
}

/// Our dealings with one program in one round.
#[derive(Default)]
pub(super) struct Standing {
    pub(super) sent_terms: bool,
    pub(super) sent_greeting: bool,
    /// Whether its greeting matches ours, once that is known.
    pub(super) accepted: Option<bool>,
    /// How far we had confirmed when it left our roster.
    pub(super) parted: Option<u32>,
    pub(super) feed: Option<Feed>,
}

/// The confirmed frames that we send to a follower.
#[derive(Clone, Copy)]
pub(super) struct Feed {
    pub(super) ticket: u32,
    /// `None` if its snapshot was too large to send.
    pub(super) next: Option<u32>,
}

/// Its part in the match, since it last entered our roster.
#[derive(Default)]
pub(super) struct Member {
    /// How far we had confirmed when it entered.
    pub(super) since: u32,
    /// It has named us in a view since then.
    pub(super) seen: bool,
    /// The time since it last did.
    pub(super) silent_for: Duration,
    pub(super) track: Track,
    pub(super) stream: Stream,
    pub(super) lead: Lead,
    /// The view for which it has been sent what its log lacked.
    pub(super) supplied: Option<View>,
    pub(super) comparison: Comparison,
    /// The checkpoint on which its state differed from ours.
    pub(super) disputed: Option<u32>,
    /// The checkpoint that came with its evidence, until we have one to compare.
    pub(super) accusation: Option<Checkpoint>,
    pub(super) gave_evidence: bool,
}

impl Peer {
    pub(super) fn new(id: PeerId, key: Key, queue_bytes: usize) -> Result<Self, NetError> {
        let link = Link::new(key, random()?, queue_bytes);
        let (calls, said, inbox, standing, member) = Default::default();
        Ok(Self { id, seats: Seats::NONE, link, credit: Duration::MAX, calls, said, inbox, standing, member })
    }

    pub(super) fn receive(&mut self, datagram: &[u8], round: u32) -> Result<(), Rejected> {
        let arrival = self.link.receive(datagram)?;
        if arrival.restarted {
            (self.said, self.standing) = Default::default();
            self.inbox = Inbox { restarted: true, ..Inbox::default() };
        }
        while let Some(message) = self.link.poll_message() {
            match postcard::from_bytes(&message) {
                Ok((round, Message::Greeting(greeting))) => self.said.greeting = Some((round, *greeting)),
                other => self.inbox.messages.extend(other),
            }
        }
        if arrival.payload.is_empty() {
            return Ok(());
        }
        let Ok((live, [])) = postcard::take_from_bytes::<Live>(arrival.payload) else { return Err(Rejected) };
        if arrival.newest {
            (self.said.stance, self.inbox.new_stance) = (Some((live.round, live.stance)), true);
        }
        if let Some((view, Segment { ack, offset, bytes })) = live.stance.view().zip(live.segment)
            && live.round == round
        {
            self.inbox.segments.push((view, Segment { ack, offset, bytes: bytes.to_vec() }));
        }
        Ok(())
    }

    /// Queues a message, and says whether there was room.
    pub(super) fn tell(&mut self, round: u32, message: &Message) -> bool {
        self.link.queue(&encode(&(round, message)))
    }

    pub(super) fn is_accepted(&self) -> bool {
        self.standing.accepted == Some(true)
    }

    /// Its stance in this round, if its greeting has been accepted.
    pub(super) fn stance(&self, round: u32) -> Option<Stance> {
        self.said.stance.filter(|said| said.0 == round && self.is_accepted()).map(|(_, stance)| stance)
    }

    /// Its progress, if it is playing in `view`.
    pub(super) fn progress(&self, round: u32, view: View) -> Option<Progress> {
        match self.stance(round)? {
            Stance::Playing { view: theirs, progress } if theirs == view => progress,
            _ => None,
        }
    }

    /// Whether it has left, or gone on to a later match.
    pub(super) fn has_left(&self, round: u32) -> bool {
        self.said.stance.is_some_and(|(theirs, stance)| theirs > round || matches!(stance, Stance::Left))
    }
}
