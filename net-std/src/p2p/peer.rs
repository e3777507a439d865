//! One other machine: its link, what it last reported, and how it stands in the present match.

use std::time::Duration;

use super::delay::PathQuality;
use super::pace::Lead;
use super::quorum::Ballot;
use super::roster::View;
use super::wire::{Group, Message, Packet, PeerState, Progress, Readiness, Verdict};
use crate::PeerId;
use crate::endpoint::{Remote, SendTimer};
use crate::game::{Checkpoint, Comparison, Greeting};
use crate::input::{Cursor, IncomingRows, Receipt, RowLog, Seats, Segment};
use crate::link::{Arrival, Link, Opening, RECENT_DATAGRAMS, Rejected, encode};

pub(super) struct Peer {
    pub(super) id: PeerId,
    /// A spectator has none.
    pub(super) seats: Seats,
    /// The transport has said that it is out of reach.
    pub(super) is_gone: bool,
    pub(super) link: Link,
    pub(super) timer: SendTimer,
    pub(super) reported: Reported,
    pub(super) inbox: Inbox,
    pub(super) standing: Standing,
    pub(super) member: Member,
}

/// The latest word of the program at the other end, each with its round.
#[derive(Default)]
pub(super) struct Reported {
    pub(super) state: Option<(u32, PeerState)>,
    pub(super) state_age: Duration,
    pub(super) greeting: Option<(u32, Greeting)>,
}

/// What arrived in this update.
#[derive(Default)]
pub(super) struct Inbox {
    pub(super) has_new_state: bool,
    pub(super) has_restarted: bool,
    pub(super) moves: Vec<(View, Receipt, Segment)>,
    pub(super) messages: Vec<(u32, Message)>,
}

/// Our dealings with one program in one round.
#[derive(Default)]
pub(super) struct Standing {
    pub(super) sent_terms: bool,
    pub(super) sent_offer: bool,
    pub(super) sent_greeting: bool,
    pub(super) sent_save: bool,
    pub(super) sent_ballot: Option<View>,
    pub(super) sent_result: bool,
    /// Whether its greeting matches ours, once that is known.
    pub(super) accepted: Option<bool>,
    /// How far we had confirmed when it left our roster.
    pub(super) parted: Option<u32>,
    /// When it last reported, its group had run for clearly longer than ours.
    pub(super) is_ahead: bool,
    pub(super) subscriber: Option<Subscriber>,
    pub(super) snapshots_sent: u32,
    pub(super) ballot: Option<(View, Ballot)>,
    pub(super) resignation: Option<Ballot>,
    pub(super) result: Option<(Verdict, Checkpoint)>,
}

/// A follower that takes its frames from us.
#[derive(Clone, Copy)]
pub(super) struct Subscriber {
    pub(super) ticket: u32,
    /// The first frame that it has not been sent. `None` if its snapshot was too large to send.
    pub(super) next: Option<u32>,
}

/// Its part in the match, since it last entered our roster.
#[derive(Default)]
pub(super) struct Member {
    /// How far we had confirmed when it entered.
    pub(super) since: u32,
    /// It has named us in a view since then.
    pub(super) has_named_us: bool,
    /// The time since it last did.
    pub(super) silent_for: Duration,
    /// Its moves. One never changes while its machine stays in the roster, so they outlive epochs, and a change of
    /// roster loses no press and repeats no command.
    pub(super) moves: RowLog,
    /// Its moves as they arrive in this epoch, and what it has of ours.
    pub(super) incoming: Option<IncomingRows>,
    pub(super) cursor: Cursor,
    pub(super) lead: Lead,
    /// The [losses](Progress::losses) that it last reported.
    pub(super) losses: u8,
    /// The view for which it has been sent what its log lacked.
    pub(super) supplied: Option<View>,
    pub(super) comparison: Comparison,
    /// The checkpoint on which its state differed from ours.
    pub(super) disputed: Option<u32>,
    /// The checkpoint that came with its evidence, until we have one to compare.
    pub(super) accusation: Option<Checkpoint>,
    pub(super) gave_evidence: bool,
}

impl Remote for Peer {
    fn link(&self) -> &Link {
        &self.link
    }

    fn link_mut(&mut self) -> &mut Link {
        &mut self.link
    }
}

impl Peer {
    pub(super) fn new(id: PeerId, link: Link) -> Self {
        let (reported, inbox, standing, member) = Default::default();
        Self { id, seats: Seats::NONE, is_gone: false, link, timer: SendTimer::DUE, reported, inbox, standing, member }
    }

    pub(super) fn receive(&mut self, arrival: Arrival, round: u32) -> Result<(), Rejected> {
        if arrival.opening == Some(Opening::Restart) {
            (self.reported, self.standing) = Default::default();
            self.inbox = Inbox { has_restarted: true, ..Inbox::default() };
        }
        if arrival.opening.is_some() {
            self.timer = SendTimer::DUE;
        }
        while let Some(message) = self.link.poll_message() {
            match postcard::from_bytes(&message) {
                Ok((round, Message::Greeting(greeting))) => self.reported.greeting = Some((round, *greeting)),
                other => self.inbox.messages.extend(other),
            }
        }
        if arrival.payload.is_empty() {
            return Ok(());
        }
        let Ok((packet, [])) = postcard::take_from_bytes::<Packet>(&arrival.payload) else { return Err(Rejected) };
        if arrival.is_newest {
            (self.reported.state, self.reported.state_age) = (Some((packet.round, packet.state)), Duration::ZERO);
            self.inbox.has_new_state = true;
        }
        if let Some((group, (receipt, segment))) = packet.state.group().zip(packet.moves)
            && packet.round == round
        {
            self.inbox.moves.push((group.view, receipt, segment));
        }
        Ok(())
    }

    /// Queues a message, and says whether there was room.
    pub(super) fn queue(&mut self, round: u32, message: &Message) -> bool {
        self.link.queue(&encode(&(round, message)))
    }

    pub(super) fn is_accepted(&self) -> bool {
        self.standing.accepted == Some(true)
    }

    /// Its state in this round, if its greeting has been accepted.
    pub(super) fn state(&self, round: u32) -> Option<PeerState> {
        self.reported.state.filter(|(theirs, _)| *theirs == round && self.is_accepted()).map(|(_, state)| state)
    }

    pub(super) fn readiness(&self, round: u32) -> Option<Readiness> {
        if let PeerState::Ready(readiness) = self.state(round)? { Some(readiness) } else { None }
    }

    pub(super) fn path_quality(&self) -> PathQuality {
        let loss = f32::from(self.member.losses) / RECENT_DATAGRAMS as f32;
        PathQuality { round_trip: self.link.round_trip(), jitter: self.link.jitter(), loss }
    }

    /// The group that it plays in.
    pub(super) fn group(&self, round: u32) -> Option<Group> {
        self.state(round)?.group().filter(|group| group.view.roster.includes(self.seats))
    }

    /// Its progress, if it is playing in `view`.
    pub(super) fn progress(&self, round: u32, view: View) -> Option<Progress> {
        match self.state(round)? {
            PeerState::Playing { group, progress } if group.view == view => Some(progress),
            _ => None,
        }
    }

    /// Whether it has, as far as is known, nothing of the match of this round.
    pub(super) fn is_new_to(&self, round: u32) -> bool {
        let is_waiting = |(theirs, state)| theirs <= round && matches!(state, PeerState::Lobby { has_terms: false });
        self.reported.state.is_none_or(is_waiting)
    }

    /// Whether it has called `leave`.
    pub(super) fn has_quit(&self) -> bool {
        matches!(self.reported.state, Some((_, PeerState::Left)))
    }

    /// Whether it has quit, or gone on to a later match.
    pub(super) fn has_left(&self, round: u32) -> bool {
        self.has_quit() || self.reported.state.is_some_and(|(theirs, _)| theirs > round)
    }
}
