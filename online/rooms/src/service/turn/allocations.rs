//! Logins, their allocations and their channels.
//!
//! An allocation has no socket. Its port is a key into its own room's table, so there is no way to name anything else.

use std::collections::HashMap;
use std::ops::RangeInclusive;
use std::rc::Rc;
use std::time::Duration;

use tickback_rooms_protocol::RoomCode;
use turn_types::stun::message::{IntegrityKey, TransactionId};

use super::{LoginId, Path};
use crate::service::limits::{Account, Lease, Resource};

/// Above every port that browsers refuse to send to, and more than the 128 x 264 allocations of the fullest room.
const PORTS: RangeInclusive<u16> = 20_000..=u16::MAX;
/// Enough for two allocations of each member of the fullest room.
const MAX_CHANNELS: usize = 256;

pub(super) struct Login {
    pub(super) key: IntegrityKey,
    pub(super) account: Rc<Account>,
    room: RoomCode,
    paths: Vec<Path>,
}

pub(super) struct Allocation {
    pub(super) login: LoginId,
    pub(super) port: u16,
    pub(super) expires_at: Duration,
    pub(super) used_at: Duration,
    /// The request that made it, which may be sent again.
    transaction: TransactionId,
    /// Each channel's number and its peer's port. They last as long as the allocation.
    channels: Vec<(u16, u16)>,
    _lease: Lease,
}

impl Allocation {
    pub(super) fn port_of(&self, channel: u16) -> Option<u16> {
        self.channels.iter().find(|it| it.0 == channel).map(|it| it.1)
    }

    pub(super) fn channel_to(&self, port: u16) -> Option<u16> {
        self.channels.iter().find(|it| it.1 == port).map(|it| it.0)
    }
}

#[derive(Default)]
struct RoomPorts {
    members: usize,
    /// Ports are handed out in turn, so that late data for an old allocation does not reach a new one.
    last: u16,
    paths: HashMap<u16, Path>,
}

#[derive(Default)]
pub(super) struct Allocations {
    pub(super) logins: HashMap<LoginId, Login>,
    pub(super) by_path: HashMap<Path, Allocation>,
    rooms: HashMap<RoomCode, RoomPorts>,
}

impl Allocations {
    pub(super) fn grant(&mut self, id: LoginId, room: RoomCode, key: IntegrityKey, account: Rc<Account>) {
        self.logins.insert(id, Login { key, account, room, paths: Vec::new() });
        self.rooms.entry(room).or_default().members += 1;
    }

    pub(super) fn revoke(&mut self, id: LoginId) {
        let Some(login) = self.logins.get(&id) else { return };
        let code = login.room;
        login.paths.clone().into_iter().for_each(|path| self.remove(path));
        self.logins.remove(&id);
        let room = self.rooms.get_mut(&code).expect("a login has a room");
        room.members -= 1;
        if room.members == 0 {
            debug_assert!(room.paths.is_empty());
            self.rooms.remove(&code);
        }
    }

    /// The allocation at `path`, made now unless this login has it already. `None` if a limit forbids it.
    ///
    /// A client that asks anew on the same path has started over, so it is not told of a mismatch.
    pub(super) fn allocate(
        &mut self,
        id: LoginId,
        path: Path,
        transaction: TransactionId,
        now: Duration,
    ) -> Option<&mut Allocation> {
        if self.by_path.get(&path).is_none_or(|it| it.login != id) {
            self.remove(path);
            // A browser makes one for each other member on each of its networks, and again when it reconnects.
            let quota = 2 * self.rooms[&self.logins[&id].room].members + 8;
            while self.logins[&id].paths.len() >= quota {
                self.remove(*self.logins[&id].paths.iter().min_by_key(|it| self.by_path[it].used_at)?);
            }
            let login = self.logins.get_mut(&id)?;
            let room = self.rooms.get_mut(&login.room)?;
            let lease = login.account.acquire(Resource::Allocation).ok()?;
            let later = room.last.saturating_add(1).max(*PORTS.start())..*PORTS.end();
            let port = later.chain(PORTS).find(|it| !room.paths.contains_key(it))?;
            room.last = port;
            room.paths.insert(port, path);
            login.paths.push(path);
            let (expires_at, used_at, channels) = (now, now, Vec::new());
            let allocation = Allocation { login: id, port, expires_at, used_at, transaction, channels, _lease: lease };
            self.by_path.insert(path, allocation);
        }
        let allocation = self.by_path.get_mut(&path)?;
        if std::mem::replace(&mut allocation.transaction, transaction) != transaction {
            allocation.channels.clear();
        }
        Some(allocation)
    }

    pub(super) fn remove(&mut self, path: Path) {
        let Some(allocation) = self.by_path.remove(&path) else { return };
        let login = self.logins.get_mut(&allocation.login).expect("an allocation has a login");
        login.paths.retain(|&it| it != path);
        let room = self.rooms.get_mut(&login.room).expect("a login has a room");
        room.paths.remove(&allocation.port);
        // Tables give memory back, or each room in turn could be left holding the whole service's share.
        room.paths.shrink_to(2 * room.paths.len() + 8);
        if login.paths.capacity() > 4 * login.paths.len() + 8 {
            login.paths.shrink_to_fit();
        }
    }

    /// Points a channel at a port, or at nothing. Returns false if the allocation has too many.
    pub(super) fn bind(&mut self, path: Path, channel: u16, port: Option<u16>) -> bool {
        let allocation = self.by_path.get_mut(&path).expect("the caller found it");
        let channels = &mut allocation.channels;
        channels.retain(|it| it.0 != channel && Some(it.1) != port);
        let Some(port) = port else { return true };
        if channels.len() == MAX_CHANNELS {
            let room = &self.rooms[&self.logins[&allocation.login].room];
            channels.retain(|it| room.paths.contains_key(&it.1));
        }
        let fits = channels.len() < MAX_CHANNELS;
        channels.extend(fits.then_some((channel, port)));
        fits
    }

    /// Whoever has this port in the login's own room.
    pub(super) fn peer(&self, login: &Login, port: u16) -> Option<(Path, &Allocation)> {
        let path = *self.rooms[&login.room].paths.get(&port)?;
        Some((path, &self.by_path[&path]))
    }

    pub(super) fn expire(&mut self, now: Duration) {
        let expired: Vec<_> =
            self.by_path.iter().filter(|(_, it)| now >= it.expires_at).map(|(&path, _)| path).collect();
        expired.into_iter().for_each(|path| self.remove(path));
    }
}
