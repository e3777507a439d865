//! Each connection's state, its deadlines and its bounded queue of outgoing messages.

use std::collections::{BTreeMap, VecDeque};
use std::net::IpAddr;
use std::time::Duration;

use tickback_rooms_protocol::{MemberId, Refusal, RoomCode, ToPlayer, encode};

use super::limits::Lease;
use super::rate::Bucket;

/// For TLS, the WebSocket handshake and the hello together.
const HELLO_TIMEOUT: Duration = Duration::from_secs(10);
/// Short, since a machine that has died is matched with others, and keeps its own restart out, until it is noticed. A
/// program that was only busy dials again, and browsers answer pings even in a hidden tab.
const SILENCE_TIMEOUT: Duration = Duration::from_secs(10);
/// Only a silent connection is pinged.
const PING_INTERVAL: Duration = Duration::from_secs(3);
/// How long the last message has to get out.
const CLOSE_TIMEOUT: Duration = Duration::from_secs(2);

/// A datagram is dropped at this backlog, a signal at twice it, and at four times it the connection is. The gaps keep
/// one member from having another thrown out by flooding it.
const BACKLOG_BYTES: usize = 32 << 10;
/// While all the queues together hold more than this, each may hold an eighth as much.
const TOTAL_BACKLOG_BYTES: usize = 32 << 20;
/// About what a queued message costs beyond its own bytes.
const ENTRY_BYTES: usize = 48;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ConnectionId(u64);

/// What to write to a connection.
#[derive(Debug, PartialEq, Eq)]
pub enum Outgoing {
    Message(Vec<u8>),
    Ping,
    /// Nothing follows it.
    Close,
}

impl Outgoing {
    fn cost_bytes(&self) -> usize {
        ENTRY_BYTES + if let Self::Message(bytes) = self { bytes.capacity() } else { 0 }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Event {
    /// The connection's queue was empty, and is no longer.
    Writable(ConnectionId),
    /// The service has forgotten the connection. Its socket is to be dropped at once.
    Abort(ConnectionId),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum State {
    AwaitingHello,
    InRoom(RoomCode, MemberId),
    Closing,
}

pub(super) struct Connection {
    pub(super) state: State,
    pub(super) ip: IpAddr,
    pub(super) lease: Lease,
    pub(super) ready_changes: Bucket,
    deadline: Duration,
    ping_at: Duration,
    /// It has missed a message that it must not miss, so it gets no more, and is dropped at the next tick.
    is_overrun: bool,
    queue: VecDeque<Outgoing>,
    queued_bytes: usize,
}

impl Connection {
    pub(super) fn keep_alive(&mut self, now: Duration) {
        if let State::InRoom(..) = self.state {
            (self.deadline, self.ping_at) = (now + SILENCE_TIMEOUT, now + PING_INTERVAL);
        }
    }
}

#[derive(Default)]
pub(super) struct Connections {
    all: BTreeMap<ConnectionId, Connection>,
    next_id: u64,
    queued_bytes: usize,
    pub(super) events: VecDeque<Event>,
}

impl Connections {
    pub(super) fn open(&mut self, ip: IpAddr, lease: Lease, now: Duration) -> ConnectionId {
        self.next_id += 1;
        let connection = Connection {
            state: State::AwaitingHello,
            ip,
            lease,
            ready_changes: Bucket::default(),
            deadline: now + HELLO_TIMEOUT,
            ping_at: now + PING_INTERVAL,
            is_overrun: false,
            queue: VecDeque::new(),
            queued_bytes: 0,
        };
        self.all.insert(ConnectionId(self.next_id), connection);
        ConnectionId(self.next_id)
    }

    pub(super) fn get(&mut self, id: ConnectionId) -> Option<&mut Connection> {
        self.all.get_mut(&id)
    }

    pub(super) fn remove(&mut self, id: ConnectionId) -> Option<State> {
        let connection = self.all.remove(&id)?;
        self.queued_bytes -= connection.queued_bytes;
        Some(connection.state)
    }

    pub(super) fn send(&mut self, id: ConnectionId, message: &ToPlayer) {
        let unit = if self.queued_bytes > TOTAL_BACKLOG_BYTES { BACKLOG_BYTES / 8 } else { BACKLOG_BYTES };
        let Some(connection) = self.all.get_mut(&id).filter(|it| !it.is_overrun) else { return };
        match message {
            ToPlayer::Datagram(..) if connection.queued_bytes >= unit => {}
            ToPlayer::Signal(..) if connection.queued_bytes >= 2 * unit => {}
            _ if connection.queued_bytes >= 4 * unit => connection.is_overrun = true,
            _ => {
                let mut bytes = encode(message);
                bytes.shrink_to_fit();
                self.push(id, Outgoing::Message(bytes));
            }
        }
    }

    /// Sends what is queued and the refusal, and then closes. The caller sees to the member's place.
    pub(super) fn close(&mut self, id: ConnectionId, refusal: Option<Refusal>, now: Duration) {
        let Some(connection) = self.all.get_mut(&id).filter(|it| it.state != State::Closing) else { return };
        (connection.state, connection.deadline) = (State::Closing, now + CLOSE_TIMEOUT);
        if let Some(refusal) = refusal {
            tracing::debug!(?id, ?refusal, "refused");
            self.send(id, &ToPlayer::Refused(refusal));
        }
        self.push(id, Outgoing::Close);
    }

    fn push(&mut self, id: ConnectionId, outgoing: Outgoing) {
        let connection = self.all.get_mut(&id).expect("the caller found it");
        if connection.queue.is_empty() {
            self.events.push_back(Event::Writable(id));
        }
        connection.queued_bytes += outgoing.cost_bytes();
        self.queued_bytes += outgoing.cost_bytes();
        connection.queue.push_back(outgoing);
    }

    pub(super) fn pop(&mut self, id: ConnectionId) -> Option<Outgoing> {
        let connection = self.all.get_mut(&id)?;
        let Some(outgoing) = connection.queue.pop_front() else {
            connection.queue.shrink_to(8);
            return None;
        };
        connection.queued_bytes -= outgoing.cost_bytes();
        self.queued_bytes -= outgoing.cost_bytes();
        Some(outgoing)
    }

    /// Queues the pings that are due, and returns the connections that are to be dropped.
    pub(super) fn tick(&mut self, now: Duration) -> Vec<ConnectionId> {
        let (mut expired, mut to_ping) = (Vec::new(), Vec::new());
        for (&id, connection) in &mut self.all {
            if connection.is_overrun || now >= connection.deadline {
                expired.push(id);
            } else if now >= connection.ping_at && matches!(connection.state, State::InRoom(..)) {
                connection.ping_at = now + PING_INTERVAL;
                // A queue that is not read must not grow by pings.
                to_ping.extend((connection.queue.back() != Some(&Outgoing::Ping)).then_some(id));
            }
        }
        to_ping.into_iter().for_each(|id| self.push(id, Outgoing::Ping));
        debug_assert_eq!(self.queued_bytes, self.all.values().map(|it| it.queued_bytes).sum::<usize>());
        expired
    }

    pub(super) fn queued_bytes(&self) -> usize {
        self.queued_bytes
    }
}
