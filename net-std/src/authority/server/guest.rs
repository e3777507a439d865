//! What the server holds for one client whose address is proved.

use std::time::Duration;

use tickback::stream::Sender;

use super::broadcast::Backlog;
use super::seat::Seat;
use super::tape::Cursor;
use super::wire::{Grant, Progress};
use super::{Dismissal, Role};
use crate::link::{Nonce, Tunnel, encode};
use crate::{PeerId, Traffic};

/// A client's datagrams are read at this rate at most, which is above the highest send rate.
const DATAGRAM_COST: Duration = Duration::from_micros(3_000);
/// It may save up for a burst of this length.
const MAX_CREDIT: Duration = Duration::from_secs(1);

pub(super) struct Guest {
    pub(super) tunnel: Tunnel,
    /// The call that opened the tunnel, and the answer to it until that is known to have arrived.
    pub(super) nonce: Nonce,
    pub(super) welcome: Option<Vec<u8>>,
    /// `None` until it has been admitted.
    pub(super) role: Option<Role>,
    pub(super) seat: Option<Seat>,
    /// The longest grant that it takes.
    pub(super) room: usize,
    pub(super) visit: Visit,
    /// Why it is being shown out, and for how long it has been told so.
    pub(super) dismissed: Option<(Dismissal, Duration)>,
    credit: Duration,
    pub(super) sent: Traffic,
    pub(super) received: Traffic,
    pub(super) rejected: u64,
}

/// A client's part in the current match.
#[derive(Default)]
pub(super) struct Visit {
    /// The time since it connected, or was sent the terms.
    pub(super) age: Duration,
    pub(super) has_terms: bool,
    /// It has built the same match as the server, or is a viewer that is ready.
    pub(super) greeted: bool,
    /// Its newest report.
    pub(super) progress: Option<Progress>,
    /// It has seen the last frame.
    pub(super) done: bool,
    pub(super) cursor: Option<Cursor>,
    pub(super) sender: Option<Box<Sender<'static>>>,
    pub(super) backlog: Backlog,
    /// How many frames it has been sent to go on from, and the `age` before which it gets no other.
    pub(super) starts: u32,
    pub(super) next_start: Duration,
    /// The wait that followed the last of them.
    pub(super) last_wait: Duration,
    pub(super) repairs: u32,
}

impl Guest {
    pub(super) fn new(tunnel: Tunnel, nonce: Nonce, welcome: Vec<u8>, seat: Option<Seat>) -> Self {
        let (role, room, visit, dismissed, sent, received, rejected) = Default::default();
        let (welcome, credit) = (Some(welcome), MAX_CREDIT);
        Self { tunnel, nonce, welcome, role, seat, room, visit, dismissed, credit, sent, received, rejected }
    }

    pub(super) fn pass_time(&mut self, elapsed: Duration) {
        self.tunnel.channel.pass_time(elapsed);
        self.credit = self.credit.saturating_add(elapsed).min(MAX_CREDIT);
        self.visit.age = self.visit.age.saturating_add(elapsed);
        self.dismissed = self.dismissed.map(|(reason, told_for)| (reason, told_for.saturating_add(elapsed)));
    }

    /// Says whether one more datagram is within its rate.
    pub(super) fn spend(&mut self) -> bool {
        self.credit.checked_sub(DATAGRAM_COST).map(|left| self.credit = left).is_some()
    }

    pub(super) fn silent_for(&self) -> Duration {
        self.tunnel.channel.silent_for()
    }

    pub(super) fn is_viewing(&self) -> bool {
        self.role == Some(Role::Viewer) && self.visit.greeted
    }

    /// Says whether there was room.
    pub(super) fn grant(&mut self, grant: &Grant) -> bool {
        let message = encode(grant);
        message.len() <= self.room && self.tunnel.channel.queue(&message)
    }

    pub(super) fn dismiss(&mut self, reason: Dismissal) {
        self.dismissed.get_or_insert((reason, Duration::ZERO));
        (self.role, self.seat, self.visit) = Default::default();
    }

    pub(super) fn stats(&self, peer: PeerId, frame: u32) -> Option<ClientStats> {
        let (seat, channel) = (self.seat.as_ref(), &self.tunnel.channel);
        Some(ClientStats {
            peer,
            role: self.role?,
            seat: seat.map(|seat| seat.place.seat.into()),
            playing: seat.is_some_and(Seat::is_taken),
            round_trip: channel.round_trip(),
            silent_for: channel.silent_for(),
            lost: channel.lost(),
            rejected: self.rejected,
            late_inputs: seat.map_or(0, |seat| seat.late),
            buffered_frames: seat.map_or(0, |seat| seat.buffered(frame)),
            repairs: self.visit.repairs,
            sent: self.sent,
            received: self.received,
        })
    }
}

/// One client, as its [`Server`](crate::Server) sees it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ClientStats {
    /// Which client.
    pub peer: PeerId,
    /// What it does.
    pub role: Role,
    /// The seat that it holds, or that is held for it.
    pub seat: Option<usize>,
    /// Whether that seat had an input on the last frame.
    pub playing: bool,
    /// The smoothed round trip, without the time that datagrams wait to be sent.
    pub round_trip: Duration,
    /// The time since its last datagram.
    pub silent_for: Duration,
    /// Its datagrams that never came, or came damaged.
    pub lost: u64,
    /// Datagrams from its address that were damaged, repeated, malformed or over the rate.
    pub rejected: u64,
    /// The ticks of this match on which its input had not come, and was predicted.
    pub late_inputs: u64,
    /// Its inputs that are waiting for their ticks.
    pub buffered_frames: u32,
    /// How often in this match its checksum has differed, and it has been sent the server's state.
    pub repairs: u32,
    /// What it was sent while the match ran.
    pub sent: Traffic,
    /// What came from it while the match ran.
    pub received: Traffic,
}
