//! The whole service without sockets or a clock. It is public only for the tests and the fuzz target.
//!
//! Each `now` is the time since any fixed moment, and never goes back.

mod connections;
mod keys;
mod limits;
mod rate;
mod relay;
mod room;
mod rooms;
mod turn;

use std::net::IpAddr;
use std::time::Duration;

use tickback_rooms_protocol::{
    MAX_DATAGRAM_BYTES, MAX_REQUEST_BYTES, MemberId, Refusal, RoomCode, ToPlayer, ToService, decode,
};

pub use self::connections::{ConnectionId, Event, Outgoing};
use self::connections::{Connections, State};
use self::keys::Random;
pub use self::limits::Limits;
use self::limits::{Accounts, Resource};
use self::rate::Rate;
use self::relay::Relay;
pub use self::relay::{OutsideTurn, RelayChoice};
use self::room::{Arrival, Context};
use self::rooms::{Rooms, parse_hello};
pub use self::turn::Path;

/// How often to call [`Service::tick`]. Deadlines are late by up to this.
pub const TICK: Duration = Duration::from_millis(500);
/// Each change is sent to the whole room, so it has a limit of its own.
const READY_CHANGES: Rate = Rate::per_second(10, 50);

/// How much the service holds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Usage {
    pub rooms: usize,
    pub connections: usize,
    pub members: usize,
    pub allocations: usize,
    pub addresses: usize,
    pub queued_bytes: usize,
}

pub struct Service {
    accounts: Accounts,
    connections: Connections,
    rooms: Rooms,
    relay: Relay,
}

impl Service {
    /// Every code, key and password follows from `seed`.
    pub fn new(limits: Limits, relay: RelayChoice, seed: [u8; 32]) -> Self {
        let mut random = Random::new(seed);
        Self {
            accounts: Accounts::new(limits),
            connections: Connections::default(),
            rooms: Rooms::new(Random::new(random.bytes())),
            relay: Relay::new(relay, random),
        }
    }

    /// The time of day, from which logins for an outside TURN server are dated.
    pub fn set_unix_seconds(&mut self, seconds: u64) {
        self.relay.unix_seconds = seconds;
    }

    /// A socket has been accepted. `None` means that it is to be dropped.
    pub fn open(&mut self, ip: IpAddr, now: Duration) -> Option<ConnectionId> {
        let lease = self.accounts.of(ip).connect(now)?;
        Some(self.connections.open(ip.to_canonical(), lease, now))
    }

    /// As [`Self::open`] for a socket from a proxy, which counts against no address until [`Self::identify`].
    pub fn open_proxied(&mut self, proxy: IpAddr, now: Duration) -> Option<ConnectionId> {
        let lease = self.accounts.anonymous().connect(now)?;
        Some(self.connections.open(proxy.to_canonical(), lease, now))
    }

    /// The proxy has said whose the connection is. False means that it is to be dropped.
    pub fn identify(&mut self, id: ConnectionId, ip: IpAddr, now: Duration) -> bool {
        let (Some(connection), Some(lease)) = (self.connections.get(id), self.accounts.of(ip).connect(now)) else {
            return false;
        };
        (connection.ip, connection.lease) = (ip.to_canonical(), lease);
        true
    }

    /// The socket has gone.
    pub fn closed(&mut self, id: ConnectionId, now: Duration) {
        if let Some(State::InRoom(code, member)) = self.connections.remove(id) {
            let (rooms, mut context) = self.split(now);
            rooms.get(code).disconnect(member, &mut context);
        }
    }

    /// A binary message has come.
    pub fn receive(&mut self, id: ConnectionId, bytes: &[u8], now: Duration) {
        self.keep_alive(id, now);
        let Some(connection) = self.connections.get(id) else { return };
        let result = match connection.state {
            State::Closing => Ok(()),
            _ if bytes.len() > MAX_REQUEST_BYTES => Err(Refusal::BadRequest),
            State::AwaitingHello => {
                let (ip, account) = (connection.ip, connection.lease.account().clone());
                parse_hello(bytes).and_then(|hello| {
                    account.check_connections()?;
                    let (rooms, mut context) = self.split(now);
                    rooms.admit(&Arrival { connection: id, ip, account, hello }, &mut context)
                })
            }
            State::InRoom(code, member) => self.serve(id, code, member, bytes, now).ok_or(Refusal::BadRequest),
        };
        if let Err(refusal) = result {
            self.refuse(id, refusal, now);
        }
    }

    /// A ping or a pong has come.
    pub fn keep_alive(&mut self, id: ConnectionId, now: Duration) {
        let Some(connection) = self.connections.get(id) else { return };
        connection.keep_alive(now);
        if !connection.lease.account().charge_message(now) {
            self.refuse(id, Refusal::BadRequest, now);
        }
    }

    /// Closes the connection with a reason. Its member keeps its place, as after any disconnection.
    pub fn refuse(&mut self, id: ConnectionId, refusal: Refusal, now: Duration) {
        let state = self.connections.get(id).map(|it| it.state);
        self.connections.close(id, Some(refusal), now);
        if let Some(State::InRoom(code, member)) = state {
            let (rooms, mut context) = self.split(now);
            rooms.get(code).disconnect(member, &mut context);
        }
    }

    /// Acts on a member's message. `None` if it is malformed or past a limit.
    fn serve(&mut self, id: ConnectionId, code: RoomCode, member: MemberId, bytes: &[u8], now: Duration) -> Option<()> {
        let (rooms, mut context) = self.split(now);
        let room = rooms.get(code);
        let connection = context.connections.get(id)?;
        let (to, payload, relayed) = match decode(bytes)? {
            ToService::Signal(to, payload) => (to, payload, ToPlayer::Signal(member, payload)),
            ToService::Datagram(_, payload) if payload.len() > MAX_DATAGRAM_BYTES => return None,
            ToService::Datagram(to, payload) => (to, payload, ToPlayer::Datagram(member, payload)),
            ToService::Ping => {
                context.connections.send(id, &ToPlayer::Pong);
                return Some(());
            }
            ToService::Ready(is_ready) if is_ready == room.is_ready(member) => return Some(()),
            ToService::Ready(is_ready) => {
                let is_allowed = connection.ready_changes.take(READY_CHANGES, 1, now);
                return is_allowed.then(|| room.set_ready(member, is_ready, &mut context));
            }
            ToService::Start => {
                room.start(member, &mut context);
                return Some(());
            }
            ToService::Leave => {
                room.remove(member, &mut context);
                rooms.delete_if_empty(code);
                return Some(());
            }
        };
        if let Some(receiver) = room.connection_of(to)
            && connection.lease.account().charge_relay(payload, now)
        {
            context.connections.send(receiver, &relayed);
        }
        Some(())
    }

    /// A UDP datagram has come. Returns the one to send in turn, if any.
    pub fn receive_udp(&mut self, from: Path, bytes: &[u8], now: Duration) -> Option<(Path, Vec<u8>)> {
        self.relay.turn.receive(from, bytes, now)
    }

    pub fn tick(&mut self, now: Duration) {
        for id in self.connections.tick(now) {
            self.closed(id, now);
            self.connections.events.push_back(Event::Abort(id));
        }
        let (rooms, mut context) = self.split(now);
        rooms.expire(&mut context);
        self.relay.turn.expire(now);
        self.accounts.expire(now);
    }

    /// To be drained after each other call.
    pub fn poll_event(&mut self) -> Option<Event> {
        self.connections.events.pop_front()
    }

    /// To be called only when the socket can take more, so that a slow reader's backlog is seen here.
    pub fn poll_outgoing(&mut self, id: ConnectionId) -> Option<Outgoing> {
        self.connections.pop(id)
    }

    pub fn usage(&self) -> Usage {
        Usage {
            rooms: self.accounts.total(Resource::Room),
            connections: self.accounts.total(Resource::Connection),
            members: self.accounts.total(Resource::Member),
            allocations: self.accounts.total(Resource::Allocation),
            addresses: self.accounts.len(),
            queued_bytes: self.connections.queued_bytes(),
        }
    }

    fn split(&mut self, now: Duration) -> (&mut Rooms, Context<'_>) {
        (&mut self.rooms, Context { connections: &mut self.connections, relay: &mut self.relay, now })
    }
}
