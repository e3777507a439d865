//! One room: who is in it, where they sit, and when it starts and ends.

use std::net::IpAddr;
use std::rc::Rc;
use std::time::Duration;

use tickback_rooms_protocol::{
    self as protocol, Build, Hello, Intent, MAX_SPECTATORS, MemberId, Refusal, RoomCode, ToPlayer, Welcome,
};

use super::connections::{ConnectionId, Connections, State};
use super::keys::Key;
use super::limits::{Account, Lease, Resource};
use super::relay::Relay;
use super::turn::LoginId;

/// How long a disconnected member keeps its place before the start.
const LOBBY_GRACE: Duration = Duration::from_secs(5);
/// The same for the player who opened the room as its host, whose phone stops the game while the code is being passed on.
const OPENER_GRACE: Duration = Duration::from_secs(120);
/// How long after the start a disconnected player's seat is safe from newcomers. A listen server holds it for as long.
const SEAT_GRACE: Duration = Duration::from_secs(30);
/// How long after the start a disconnected spectator keeps its place.
const SPECTATOR_GRACE: Duration = Duration::from_secs(30);
/// How long a started room lasts with no connected player.
const ROOM_GRACE: Duration = Duration::from_secs(120);

/// What a room acts on.
pub(super) struct Context<'a> {
    pub(super) connections: &'a mut Connections,
    pub(super) relay: &'a mut Relay,
    pub(super) now: Duration,
}

/// A connection that asks for a place.
pub(super) struct Arrival {
    pub(super) connection: ConnectionId,
    pub(super) ip: IpAddr,
    pub(super) account: Rc<Account>,
    pub(super) hello: Hello,
}

#[derive(Clone, Copy)]
enum Presence {
    Connected(ConnectionId),
    DisconnectedAt(Duration),
}

struct Member {
    id: MemberId,
    name: String,
    ticket: [u8; 16],
    ip: IpAddr,
    seat: Option<u8>,
    is_ready: bool,
    is_opener: bool,
    restarts: u32,
    presence: Presence,
    login: LoginId,
    lease: Lease,
}

impl Member {
    fn connection(&self) -> Option<ConnectionId> {
        if let Presence::Connected(connection) = self.presence { Some(connection) } else { None }
    }

    fn has_been_away(&self, time: Duration, now: Duration) -> bool {
        matches!(self.presence, Presence::DisconnectedAt(since) if now >= since + time)
    }
}

pub(super) struct Room {
    code: RoomCode,
    build: Build,
    seats: u8,
    description: String,
    key: Key,
    /// In the order of their ids. Before the start that is also the order of their seats.
    members: Vec<Member>,
    next_id: MemberId,
    started_by: Option<MemberId>,
    /// When a player last had a connection.
    attended_at: Duration,
    _lease: Lease,
}

impl Room {
    pub(super) fn new(code: RoomCode, build: Build, seats: u8, description: String, key: Key, lease: Lease) -> Self {
        let (members, attended_at) = (Vec::new(), Duration::ZERO);
        Self { code, build, seats, description, key, members, next_id: 0, started_by: None, attended_at, _lease: lease }
    }

    pub(super) fn build(&self) -> &Build {
        &self.build
    }

    pub(super) fn seats(&self) -> u8 {
        self.seats
    }

    pub(super) fn is_started(&self) -> bool {
        self.started_by.is_some()
    }

    pub(super) fn is_empty(&self) -> bool {
        self.members.is_empty()
    }

    /// Whether its match has no connected player, so that nobody could bring a newcomer up to date.
    pub(super) fn is_deserted(&self) -> bool {
        self.is_started() && self.players().all(|it| it.connection().is_none())
    }

    pub(super) fn holder_of(&self, ticket: &[u8; 16]) -> Option<MemberId> {
        self.members.iter().find(|it| it.ticket == *ticket).map(|it| it.id)
    }

    pub(super) fn connection_of(&self, id: MemberId) -> Option<ConnectionId> {
        self.members[self.find(id)?].connection()
    }

    fn find(&self, id: MemberId) -> Option<usize> {
        self.members.binary_search_by_key(&id, |it| it.id).ok()
    }

    fn member(&mut self, id: MemberId) -> &mut Member {
        let at = self.find(id).expect("a connection in a room is a member of it");
        &mut self.members[at]
    }

    fn players(&self) -> impl Iterator<Item = &Member> {
        self.members.iter().filter(|it| it.seat.is_some())
    }

    /// Gives a member's place to a new connection.
    pub(super) fn resume(&mut self, id: MemberId, arrival: &Arrival, context: &mut Context) {
        let member = self.member(id);
        if let Some(older) = member.connection() {
            context.connections.close(older, None, context.now);
        }
        (member.presence, member.ip) = (Presence::Connected(arrival.connection), arrival.ip);
        member.lease.move_to(&arrival.account);
        self.welcome(id, context);
    }

    pub(super) fn watch(&mut self, arrival: &Arrival, context: &mut Context) -> Result<(), Refusal> {
        if self.members.len() - self.players().count() >= MAX_SPECTATORS {
            return Err(Refusal::Full);
        }
        self.add(None, None, arrival, context)
    }

    pub(super) fn join(&mut self, arrival: &Arrival, context: &mut Context) -> Result<(), Refusal> {
        let is_same = |it: &&Member| it.connection().is_none() && it.name == arrival.hello.name && it.ip == arrival.ip;
        let restarted = self.players().find(is_same).map(|it| it.id);
        if let Some(id) = restarted {
            let (code, is_started) = (self.code, self.is_started());
            let member = self.member(id);
            member.is_ready = (member.is_ready && is_started) || matches!(arrival.hello.intent, Intent::QuickMatch(_));
            (member.ticket, member.restarts) = (arrival.hello.ticket, member.restarts.wrapping_add(1));
            context.relay.revoke(member.login);
            member.login = context.relay.grant(code, &arrival.account);
            self.resume(id, arrival, context);
            return Ok(());
        }
        if let Some(seat) = (0..self.seats).find(|&seat| self.players().all(|it| it.seat != Some(seat))) {
            return self.add(Some(seat), None, arrival, context);
        }
        let grace = match arrival.hello.intent {
            _ if self.is_started() => SEAT_GRACE,
            // Otherwise the newcomer would open a second room, and the two would each wait for the other's players.
            Intent::QuickMatch(_) => Duration::ZERO,
            _ => return Err(Refusal::Full),
        };
        let away = self.players().filter(|it| it.has_been_away(grace, context.now)).min_by_key(|it| it.seat);
        let away = away.ok_or(Refusal::Full)?;
        let seat = if self.is_started() { away.seat } else { Some(self.seats - 1) };
        self.add(seat, Some(away.id), arrival, context)
    }

    fn add(
        &mut self,
        seat: Option<u8>,
        in_place_of: Option<MemberId>,
        arrival: &Arrival,
        context: &mut Context,
    ) -> Result<(), Refusal> {
        let lease = arrival.account.acquire(Resource::Member)?;
        let id = self.next_id;
        self.next_id = id.checked_add(1).ok_or(Refusal::Full)?;
        if let Some(other) = in_place_of {
            self.remove(other, context);
        }
        self.members.push(Member {
            id,
            name: arrival.hello.name.clone(),
            ticket: arrival.hello.ticket,
            ip: arrival.ip,
            seat,
            is_ready: matches!(arrival.hello.intent, Intent::QuickMatch(_)),
            is_opener: matches!(arrival.hello.intent, Intent::Host { .. }),
            restarts: 0,
            presence: Presence::Connected(arrival.connection),
            login: context.relay.grant(self.code, &arrival.account),
            lease,
        });
        self.welcome(id, context);
        Ok(())
    }

    fn welcome(&mut self, id: MemberId, context: &mut Context) {
        let member = &self.members[self.find(id).expect("it has just been seated")];
        let connection = member.connection().expect("it has just connected");
        tracing::debug!(room = %self.code, id, seat = member.seat, name = ?member.name, ip = %member.ip, "welcomed");
        let entry = context.connections.get(connection).expect("it has just said hello");
        entry.state = State::InRoom(self.code, id);
        entry.keep_alive(context.now);
        let welcome = Welcome {
            code: self.code,
            you: id,
            seats: self.seats,
            description: self.description.clone(),
            started_by: self.started_by,
            members: self.members.iter().map(|it| self.describe(it, id)).collect(),
            relay: context.relay.describe(member.login, member.lease.account()),
        };
        context.connections.send(connection, &ToPlayer::Welcome(welcome));
        self.announce(id, Some(id), context);
        self.start_if_ready(context);
    }

    fn describe(&self, member: &Member, receiver: MemberId) -> protocol::Member {
        let pair = [member.id.min(receiver), member.id.max(receiver)].map(MemberId::to_le_bytes);
        protocol::Member {
            id: member.id,
            name: member.name.clone(),
            seat: member.seat,
            is_ready: member.is_ready,
            is_connected: member.connection().is_some(),
            restarts: member.restarts,
            secret: self.key.hash(&[&pair[0], &pair[1]]),
        }
    }

    fn announce(&self, id: MemberId, except: Option<MemberId>, context: &mut Context) {
        let member = &self.members[self.find(id).expect("only members are announced")];
        for receiver in self.members.iter().filter(|it| Some(it.id) != except) {
            if let Some(connection) = receiver.connection() {
                context.connections.send(connection, &ToPlayer::Member(self.describe(member, receiver.id)));
            }
        }
    }

    fn broadcast(&self, message: &ToPlayer, context: &mut Context) {
        self.members.iter().filter_map(Member::connection).for_each(|it| context.connections.send(it, message));
    }

    pub(super) fn is_ready(&mut self, id: MemberId) -> bool {
        self.member(id).is_ready
    }

    pub(super) fn set_ready(&mut self, id: MemberId, is_ready: bool, context: &mut Context) {
        self.member(id).is_ready = is_ready;
        self.announce(id, None, context);
        self.start_if_ready(context);
    }

    fn start_if_ready(&mut self, context: &mut Context) {
        let ready = self.players().filter(|it| it.is_ready && it.connection().is_some()).count();
        let first = self.players().next().map(|it| it.id);
        if let Some(first) = first.filter(|_| ready == usize::from(self.seats)) {
            self.start(first, context);
        }
    }

    /// Does nothing unless the member has seat 0. A disconnected player loses its place, or the match would wait for it.
    pub(super) fn start(&mut self, id: MemberId, context: &mut Context) {
        if !self.is_started() && self.member(id).seat == Some(0) {
            let is_away = |it: &&Member| it.seat.is_some() && it.connection().is_none();
            while let Some(away) = self.members.iter().rfind(is_away).map(|it| it.id) {
                self.remove(away, context);
            }
            tracing::debug!(room = %self.code, "started");
            (self.started_by, self.attended_at) = (Some(id), context.now);
            self.broadcast(&ToPlayer::Started(id), context);
        }
    }

    pub(super) fn disconnect(&mut self, id: MemberId, context: &mut Context) {
        tracing::debug!(room = %self.code, id, "disconnected");
        self.member(id).presence = Presence::DisconnectedAt(context.now);
        if self.member(id).seat.is_some() {
            self.attended_at = context.now;
        }
        self.announce(id, None, context);
    }

    pub(super) fn remove(&mut self, id: MemberId, context: &mut Context) {
        tracing::debug!(room = %self.code, id, "left");
        let at = self.find(id).expect("only members are removed");
        let member = self.members.remove(at);
        context.relay.revoke(member.login);
        if let Some(connection) = member.connection() {
            context.connections.close(connection, None, context.now);
            if member.seat.is_some() {
                self.attended_at = context.now;
            }
        }
        self.broadcast(&ToPlayer::Left(id), context);
        if !self.is_started() && member.seat.is_some() {
            for later in at..self.members.len() {
                if let Some(seat) = &mut self.members[later].seat {
                    *seat -= 1;
                    self.announce(self.members[later].id, None, context);
                }
            }
        }
    }

    /// Removes the members whose time is up, which is all of them when the room's is.
    pub(super) fn expire(&mut self, context: &mut Context) {
        debug_assert!(self.is_started() || self.players().zip(0..).all(|(it, seat)| it.seat == Some(seat)));
        let now = context.now;
        if self.is_deserted() && now >= self.attended_at + ROOM_GRACE {
            for member in self.members.drain(..) {
                context.relay.revoke(member.login);
                member.connection().inspect(|&it| context.connections.close(it, Some(Refusal::NoSuchRoom), now));
            }
        }
        let is_started = self.is_started();
        let is_due = |it: &&Member| match is_started {
            false => it.has_been_away(if it.is_opener { OPENER_GRACE } else { LOBBY_GRACE }, now),
            true => it.seat.is_none() && it.has_been_away(SPECTATOR_GRACE, now),
        };
        // From the back, so that nobody is moved up only to be removed.
        while let Some(id) = self.members.iter().rfind(is_due).map(|it| it.id) {
            self.remove(id, context);
        }
    }
}
