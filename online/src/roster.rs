//! A room as one member knows it: who is in it, and the way to each.

use std::collections::BTreeMap;
use std::time::Duration;

use tickback_net::{MemberChange, PeerId};
use tickback_rooms_protocol::{self as wire, MemberId, RoomCode, Welcome};
use tracing::info;

use crate::Path;
use crate::platform::{Links, PlatformLinks, RelayServer};
use crate::route::Route;

/// The least time-out of a match. After such a silence, a lobby may have forgotten the member.
const LONG_SILENCE: Duration = Duration::from_millis(500);

/// Someone in a room.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Member {
    /// What lobbies, sessions and servers call this machine.
    pub id: PeerId,
    /// The name that it gave, less any control characters.
    pub name: String,
    /// `None` for a spectator. Until the room starts, players move up to fill a gap.
    pub seat: Option<usize>,
    /// Whether it has [said](crate::Room::set_ready) that it is ready.
    pub is_ready: bool,
    /// Whether it is connected to the service. One that is not may still be playing.
    pub is_connected: bool,
    /// Whether it is this machine.
    pub is_local: bool,
    /// How datagrams reach it, if they do.
    pub path: Option<Path>,
}

pub(crate) struct Entry {
    pub(crate) member: wire::Member,
    pub(crate) route: Route,
    /// The service has forgotten it. It is kept for as long as it is heard.
    pub(crate) has_left: bool,
    /// Whether the match was last told that it is there or gone, unless it has to be told afresh.
    announced: Option<bool>,
    /// When its last datagram came.
    delivered_at: Duration,
}

impl Entry {
    pub(crate) fn is_on_service(&self) -> bool {
        self.member.is_connected && !self.has_left
    }

    pub(crate) fn is_reachable(&self) -> bool {
        self.is_on_service() || self.route.path().is_some()
    }

    pub(crate) fn note_datagram(&mut self, now: Duration) {
        self.route.mark_used(now);
        if now - std::mem::replace(&mut self.delivered_at, now) >= LONG_SILENCE {
            self.announced = None;
        }
    }
}

pub(crate) struct Roster {
    pub(crate) code: RoomCode,
    pub(crate) you: MemberId,
    pub(crate) seats: usize,
    pub(crate) description: String,
    pub(crate) started_by: Option<MemberId>,
    /// This machine's is among them, and its route is never used.
    pub(crate) entries: BTreeMap<MemberId, Entry>,
    pub(crate) links: PlatformLinks,
    /// Those that the match has been told of, and must be told have gone.
    gone: Vec<MemberId>,
    /// A lobby or a session asks for changes. A server does not, and `gone` must not grow.
    is_polled: bool,
}

pub(crate) fn peer_id(id: MemberId) -> PeerId {
    PeerId(id.into())
}

impl Roster {
    /// Takes the room's whole state. Links last from one welcome to the next, unless this machine is a new member.
    pub(crate) fn welcome(old: Option<Self>, welcome: Welcome, service_host: &str, relay_only: bool) -> Self {
        let Welcome { code, you, seats, description, started_by, members, relay } = welcome;
        let wire::Relay { host, port, username, password } = relay;
        let relay = RelayServer { host: host.unwrap_or_else(|| service_host.into()), port, username, password };
        let (links, entries, gone, is_polled) = match old.filter(|old| (old.code, old.you) == (code, you)) {
            Some(Self { mut links, entries, gone, is_polled, .. }) => {
                links.set_relay(relay);
                (links, entries, gone, is_polled)
            }
            None => (PlatformLinks::new(relay, relay_only), BTreeMap::new(), Vec::new(), false),
        };
        let mut roster =
            Self { code, you, seats: seats.into(), description, started_by, entries, links, gone, is_polled };
        roster.entries.values_mut().for_each(|entry| (entry.has_left, entry.announced) = (true, None));
        members.into_iter().for_each(|member| roster.set(member));
        roster
    }

    pub(crate) fn set(&mut self, mut member: wire::Member) {
        member.name.retain(|it| !it.is_control());
        let (route, announced, delivered_at) = match self.entries.remove(&member.id) {
            Some(mut old) if old.member.restarts == member.restarts => {
                // A member is described again, with no change, when either of the two has reconnected.
                if (old.member.seat, old.member.is_ready) == (member.seat, member.is_ready) {
                    old.route.call_soon();
                }
                (old.route, old.announced, old.delivered_at)
            }
            old => {
                info!(member = member.id, name = ?member.name, seat = member.seat, "a member is in the room");
                old.into_iter().for_each(|mut old| old.route.close(&mut self.links));
                (Route::new(member.id, self.you < member.id), None, Duration::ZERO)
            }
        };
        self.entries.insert(member.id, Entry { member, route, has_left: false, announced, delivered_at });
    }

    pub(crate) fn present(&self) -> impl Iterator<Item = &Entry> {
        self.entries.values().filter(|entry| !entry.has_left)
    }

    pub(crate) fn entry(&self, peer: PeerId) -> Option<&Entry> {
        self.entries.get(&peer.0.try_into().ok()?).filter(|entry| entry.member.id != self.you)
    }

    pub(crate) fn own_seat(&self) -> Option<u8> {
        self.entries.get(&self.you)?.member.seat
    }

    pub(crate) fn host(&self) -> Option<MemberId> {
        self.started_by.or_else(|| Some(self.present().find(|entry| entry.member.seat == Some(0))?.member.id))
    }

    /// Updates every route, and says whether datagrams are going through the service.
    pub(crate) fn update(&mut self, now: Duration, is_service_open: bool) -> bool {
        let (you, host, mut needs_service) = (self.you, self.host(), false);
        for (&id, entry) in self.entries.iter_mut().filter(|(id, _)| **id != you) {
            let (can_signal, route) = (is_service_open && entry.is_on_service(), &mut entry.route);
            // Everyone will talk to the host, so those paths are found while the players gather.
            if self.started_by.is_none() && (host == Some(id) || host == Some(you)) {
                route.mark_used(now);
            }
            let before = route.path();
            route.update(now, can_signal, &mut self.links);
            if route.path() != before {
                info!(member = id, path = ?route.path(), "the link to a member has changed");
            }
            needs_service |= self.started_by.is_some() && route.is_used(now) && route.path().is_none();
        }
        let is_polled = self.is_polled;
        for (id, mut entry) in self.entries.extract_if(.., |_, it| it.has_left && !it.route.has_heard_lately(now)) {
            info!(member = id, "a member has left the room");
            entry.route.close(&mut self.links);
            self.gone.extend((is_polled && entry.announced != Some(false)).then_some(id));
        }
        needs_service
    }

    pub(crate) fn poll_change(&mut self) -> Option<MemberChange> {
        self.started_by?;
        self.is_polled = true;
        if let Some(id) = self.gone.pop() {
            return Some(MemberChange::Gone(peer_id(id)));
        }
        // Spectators have nothing to say to each other.
        let (you, is_player) = (self.you, self.own_seat().is_some());
        let is_news =
            |it: &&mut Entry| it.announced != Some(it.is_reachable()) && (is_player || it.member.seat.is_some());
        let entry = self.entries.values_mut().filter(|entry| entry.member.id != you).find(is_news)?;
        entry.announced = Some(entry.is_reachable());
        let id = peer_id(entry.member.id);
        Some(match entry.member.seat {
            _ if !entry.is_reachable() => MemberChange::Gone(id),
            Some(seat) if !entry.has_left => MemberChange::Player(id, seat.into()),
            // Its seat has been given to another, so it can only go on playing for as long as it is heard.
            Some(_) => MemberChange::Gone(id),
            None => MemberChange::Spectator(id),
        })
    }
}
