//! Stable ids for senders that nobody added, and the routes back to the latest of them, in bounded memory.

use std::collections::HashMap;
use std::hash::{BuildHasher, RandomState};
use std::net::{IpAddr, Ipv4Addr, SocketAddr};

use super::PeerId;
use super::route::{Route, canonical};

/// An IPv4 sender's id is its address and port, and so is below this. An IPv6 sender's is a hash with this bit set.
const HASHED: u64 = 1 << 48;
/// A route is forgotten when between one and two times this many other senders have been heard since it was. It fills a
/// table of 8,192 buckets.
const GENERATION_ROUTES: usize = 7168;

/// A two-generation cache. An id depends only on the address, so a sender that was forgotten gets the same one again.
#[derive(Debug, Default)]
pub(super) struct AddressBook {
    hasher: RandomState,
    /// The routes of the latest senders, and of those before them.
    generations: [HashMap<PeerId, Route>; 2],
}

impl AddressBook {
    /// One that never allocates again.
    pub(super) fn preallocated() -> Self {
        Self { generations: [(); 2].map(|()| HashMap::with_capacity(GENERATION_ROUTES)), ..Self::default() }
    }

    /// The top bit stays clear, for ids such as that of a host's own player.
    pub(super) fn id(&self, address: SocketAddr) -> PeerId {
        PeerId(match canonical(address) {
            (IpAddr::V4(ip), port) => u64::from(ip.to_bits()) << 16 | u64::from(port),
            ipv6 => self.hasher.hash_one(ipv6) >> 1 | HASHED,
        })
    }

    pub(super) fn insert(&mut self, id: PeerId, route: Route) {
        debug_assert_eq!(id, self.id(route.remote));
        if self.generations[0].len() == GENERATION_ROUTES {
            self.generations.swap(0, 1);
            self.generations[0].clear();
        }
        self.generations[0].insert(id, route);
    }

    pub(super) fn get(&self, id: PeerId) -> Option<&Route> {
        self.generations.iter().find_map(|routes| routes.get(&id))
    }

    pub(super) fn get_mut(&mut self, id: PeerId) -> Option<&mut Route> {
        self.generations.iter_mut().find_map(|routes| routes.get_mut(&id))
    }
}

/// The address in an IPv4 sender's id, which needs no book.
pub(super) fn ipv4_address(PeerId(id): PeerId) -> Option<SocketAddr> {
    (id < HASHED).then(|| (Ipv4Addr::from_bits((id >> 16) as u32), id as u16).into())
}
