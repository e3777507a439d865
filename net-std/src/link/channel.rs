//! What a link does with the contents of genuine datagrams: it numbers and times them, and carries messages too large
//! or too important for one.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::congestion::Congestion;
use super::numbering::{Echo, Echoed, Numbering};
use super::path::PathProbe;
use super::pieces::{Ack, Allowance, Inbox, Outbox, PIECE_OVERHEAD, Piece};
use super::{MAX_DATAGRAM_BYTES, Rejected, encode};
use crate::Download;

/// The most that a [`Header`] without pieces or a probe encodes to. One with a probe has no pieces or payload.
pub(super) const HEADER_BYTES: usize = 36;
/// After this much silence, the other end is taken to be away, and is sent no bulk or repeats. A hidden tab speaks once
/// a second.
const AWAY: Duration = Duration::from_millis(1500);
/// A piece of this size is acknowledged at once, since its sender's window waits on that, but not more often than this.
const PROMPT_ACK_BYTES: usize = 256;
const PROMPT_ACK_INTERVAL: Duration = Duration::from_millis(8);
/// A datagram may be overtaken by this much, and by a quarter of the round trip and three deviations of it,
/// before it counts as lost.
const MIN_REORDERING: Duration = Duration::from_millis(10);
const MAX_REORDERING: Duration = Duration::from_millis(200);
/// A transfer that has got no further in this long has stalled.
const STALL: Duration = Duration::from_secs(3);
/// Of a longer gap between updates, only this much is blamed on the other end: this program was not there to ask.
const MAX_BLAMED_GAP: Duration = Duration::from_secs(1);

/// What goes before the payload in each datagram.
#[derive(Serialize, Deserialize)]
struct Header<'a> {
    echo: Echo,
    #[serde(borrow)]
    extras: Option<Extras<'a>>,
}

#[derive(Default, Serialize, Deserialize)]
struct Extras<'a> {
    ack: Option<Ack>,
    #[serde(borrow)]
    pieces: Vec<Piece<'a>>,
    probe: Option<PathProbe>,
}

/// The most bytes of messages that may wait in each direction.
#[derive(Clone, Copy)]
pub(crate) struct QueueLimits {
    pub(crate) outgoing: usize,
    pub(crate) incoming: usize,
}

/// What a datagram held, besides pieces.
pub(super) struct Contents {
    pub(super) payload_start: usize,
    pub(super) is_newest: bool,
    /// No later datagram with a payload has overtaken it.
    pub(super) is_newest_payload: bool,
    pub(super) probe: Option<PathProbe>,
}

pub(crate) struct Channel {
    limits: QueueLimits,
    numbering: Numbering,
    outbox: Outbox,
    inbox: Inbox,
    congestion: Congestion,
    /// How many of the endpoint's links are sending bulk.
    transfers: usize,
    newest_payload: u64,
    now: Duration,
    received_at: Duration,
    /// When the newest datagram that is known to have arrived was sent.
    answered_at: Option<Duration>,
    unanswered_for: Duration,
    /// When a bulk piece last got through, in either direction.
    progressed_at: Option<Duration>,
    acked_at: Duration,
    is_ack_urgent: bool,
}

impl Channel {
    pub(super) fn new(limits: QueueLimits) -> Self {
        Self::at(limits, Duration::ZERO, Duration::ZERO)
    }

    fn at(limits: QueueLimits, now: Duration, received_at: Duration) -> Self {
        Self {
            limits,
            numbering: Numbering::default(),
            outbox: Outbox::default(),
            inbox: Inbox::default(),
            congestion: Congestion::new(now),
            transfers: 0,
            newest_payload: 0,
            now,
            received_at,
            answered_at: None,
            unanswered_for: Duration::ZERO,
            progressed_at: None,
            acked_at: now,
            is_ack_urgent: false,
        }
    }

    /// Forgets all that concerned the last program at the other end.
    pub(super) fn reset(&mut self) {
        *self = Self::at(self.limits, self.now, self.received_at);
    }

    /// Forgets what is known of the route.
    pub(super) fn on_new_path(&mut self) {
        self.congestion = Congestion::new(self.now);
    }

    pub(super) fn pass_time(&mut self, elapsed: Duration, transfers: usize) {
        (self.now, self.transfers) = (self.now.saturating_add(elapsed), transfers);
        self.unanswered_for = self.unanswered_for.saturating_add(elapsed.min(MAX_BLAMED_GAP));
        if !self.outbox.is_empty() {
            self.congestion.pass_time(elapsed, self.round_trip());
        }
    }

    pub(crate) fn now(&self) -> Duration {
        self.now
    }

    /// The time since the other end's last genuine datagram, or since the link was made.
    pub(crate) fn silent_for(&self) -> Duration {
        self.now - self.received_at
    }

    /// How long this program has been sending with no sign that it is heard.
    pub(crate) fn unanswered_for(&self) -> Duration {
        self.unanswered_for
    }

    /// Whether datagrams have got through both ways within `period`.
    pub(crate) fn answered_within(&self, period: Duration) -> bool {
        self.answered_at.is_some_and(|sent_at| self.now - sent_at < period)
    }

    pub(crate) fn has_received(&self) -> bool {
        self.numbering.has_received()
    }

    pub(crate) fn round_trip(&self) -> Duration {
        self.numbering.round_trip()
    }

    /// The mean difference between one round trip and the next.
    pub(crate) fn jitter(&self) -> Duration {
        self.congestion.jitter()
    }

    /// How many of the other end's [latest](super::RECENT_DATAGRAMS) datagrams have not come.
    pub(crate) fn recent_losses(&self) -> u8 {
        self.numbering.recent_losses()
    }

    /// Whether a long queue has built up on the path. Repeating what waits in it would only keep it full.
    pub(crate) fn is_overloaded(&self) -> bool {
        self.congestion.is_overloaded(self.round_trip())
    }

    /// How many of the other end's datagrams have not come.
    pub(crate) fn lost(&self) -> u64 {
        self.numbering.lost()
    }

    /// The bytes of messages that have not been acknowledged.
    pub(crate) fn queued_bytes(&self) -> usize {
        self.outbox.len()
    }

    /// Whether every queued message has been acknowledged.
    pub(crate) fn is_flushed(&self) -> bool {
        self.outbox.is_empty()
    }

    pub(crate) fn owes_ack(&self) -> bool {
        self.inbox.owes_ack()
    }

    /// Whether messages are under way in either direction, and the other end is there.
    pub(crate) fn is_busy(&self) -> bool {
        self.silent_for() < AWAY && (!self.is_flushed() || self.owes_ack())
    }

    /// Whether a large message is under way in either direction, and getting further. No time-out runs meanwhile.
    pub(crate) fn is_transferring(&self) -> bool {
        self.progressed_at.is_some_and(|at| self.now - at < STALL) && (!self.is_flushed() || self.download().is_some())
    }

    pub(crate) fn is_sending_bulk(&self) -> bool {
        self.outbox.bulk_in_flight() > 0 || self.outbox.has_backlog()
    }

    /// The message that has partly arrived, if it is larger than a datagram.
    pub(crate) fn download(&self) -> Option<Download> {
        self.inbox.download().filter(|download| download.total_bytes > MAX_DATAGRAM_BYTES)
    }

    /// Queues a message to arrive once, whole and in order, and says whether there was room.
    pub(crate) fn queue(&mut self, message: &[u8]) -> bool {
        if self.is_flushed() && self.progressed_at.is_none_or(|at| self.now - at > STALL) {
            self.congestion.restart(self.now);
        }
        self.outbox.push(message, self.limits.outgoing)
    }

    /// The next whole message. Call it after each datagram until it gives `None`.
    pub(crate) fn poll_message(&mut self) -> Option<Vec<u8>> {
        self.inbox.pop(self.limits.incoming)
    }

    pub(super) fn is_new(&self, number: u64) -> bool {
        self.numbering.is_new(number)
    }

    /// Takes the contents of a genuine datagram whose number [is new](Self::is_new).
    pub(super) fn receive(&mut self, number: u64, plain: &[u8]) -> Result<Contents, Rejected> {
        let (Header { echo, extras }, payload) = postcard::take_from_bytes(plain).map_err(|_| Rejected)?;
        let (Extras { ack, pieces, probe }, now) = (extras.unwrap_or_default(), self.now);
        let is_newest = self.numbering.receive(number, now);
        self.received_at = now;

        let echoed = self.numbering.receive_echo(echo, now);
        if let Some(echoed) = echoed {
            (self.answered_at, self.unanswered_for) =
                (Some(echoed.sent_at), self.unanswered_for.min(now - echoed.sent_at));
            self.congestion.measure(echoed, now);
        }
        if !self.is_flushed() {
            self.settle(ack, echoed);
        }
        for piece in pieces {
            self.is_ack_urgent |= piece.bulk_bytes() >= PROMPT_ACK_BYTES;
            if self.inbox.push(&piece) && piece.bulk_bytes() > 0 {
                self.progressed_at = Some(now);
            }
        }

        let is_newest_payload = !payload.is_empty() && number > self.newest_payload;
        if is_newest_payload {
            self.newest_payload = number;
        }
        Ok(Contents { payload_start: plain.len() - payload.len(), is_newest, is_newest_payload, probe })
    }

    /// Learns what has become of the pieces in flight.
    fn settle(&mut self, ack: Option<Ack>, echoed: Option<Echoed>) {
        let now = self.now;
        echoed.into_iter().for_each(|echoed| self.congestion.on_echo(echoed, now, self.transfers));
        let reordering = (MIN_REORDERING + self.round_trip() / 4 + 3 * self.numbering.deviation()).min(MAX_REORDERING);
        let lost_before = echoed.map_or(Duration::ZERO, |echoed| echoed.sent_at.saturating_sub(reordering));
        self.outbox.settle(ack, lost_before, |sent_at, has_arrived| {
            self.congestion.on_piece_settled(sent_at, has_arrived, now);
            self.progressed_at = has_arrived.then_some(now).or(self.progressed_at);
        });
    }

    /// The number and contents of a regular datagram: `payload`, and the pieces that fit beside it in `capacity` bytes.
    pub(super) fn with_payload(&mut self, payload: &[u8], capacity: usize) -> Option<(u64, Vec<u8>)> {
        let room = capacity.checked_sub(payload.len())?;
        let bulk = self.may_send_bulk();
        let allowance = Allowance {
            room,
            piece_bytes: capacity - PIECE_OVERHEAD,
            bulk,
            repeats: self.is_busy() && !self.is_overloaded(),
        };
        Some(self.write(Some(allowance), None, payload))
    }

    pub(super) fn with_probe(&mut self, probe: PathProbe) -> (u64, Vec<u8>) {
        self.write(None, Some(probe), &[])
    }

    /// A datagram of pieces or an acknowledgement, if one should not wait for the next regular datagram.
    pub(super) fn poll_extra(&mut self, capacity: usize) -> Option<(u64, Vec<u8>)> {
        if self.may_send_bulk() {
            let allowance =
                Allowance { room: capacity, piece_bytes: capacity - PIECE_OVERHEAD, bulk: true, repeats: false };
            return Some(self.write(Some(allowance), None, &[]));
        }
        (self.is_ack_urgent && self.now - self.acked_at >= PROMPT_ACK_INTERVAL).then(|| self.write(None, None, &[]))
    }

    fn may_send_bulk(&mut self) -> bool {
        self.outbox.has_backlog() && self.silent_for() < AWAY && self.congestion.allows(self.outbox.bulk_in_flight())
    }

    fn write(&mut self, allowance: Option<Allowance>, probe: Option<PathProbe>, payload: &[u8]) -> (u64, Vec<u8>) {
        let pieces = allowance.map_or_else(Vec::new, |allowance| self.outbox.take(allowance, self.now));
        self.congestion.on_sent(pieces.iter().map(Piece::bulk_bytes).sum());
        let ((number, echo), ack) = (self.numbering.next(self.now), self.inbox.ack());
        (self.acked_at, self.is_ack_urgent) = (self.now, false);
        let has_extras = ack.is_some() || !pieces.is_empty() || probe.is_some();
        let mut plain = encode(&Header { echo, extras: has_extras.then_some(Extras { ack, pieces, probe }) });
        plain.extend(payload);
        (number, plain)
    }
}
