//! What each address holds and has spent, against what it may.

use std::cell::Cell;
use std::collections::HashMap;
use std::net::{IpAddr, Ipv6Addr};
use std::rc::Rc;
use std::time::Duration;

use tickback_rooms_protocol::Refusal;

use super::rate::{Bucket, Rate};

const WRONG_CODES: Rate = Rate::per_minute(3, 20);
const NEW_CONNECTIONS: Rate = Rate::per_second(32, 512);
const MESSAGES: Rate = Rate::per_second(20_000, 40_000);
/// Charged on top of each relayed payload, about the size of its headers, so that empty ones are not free.
const OVERHEAD_BYTES: u32 = 64;
/// Connections past a limit that are still let in, only to be told why they are refused.
const SPARE_CONNECTIONS: u32 = 32;
/// The most addresses that are remembered only for what they have lately spent.
const MAX_IDLE_ACCOUNTS: usize = 1 << 15;

/// The limits that an operator may change. An address is an IPv4 address or an IPv6 /64.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Limits {
    /// The most rooms in all.
    pub rooms: u32,
    /// The most connections in all.
    pub connections: u32,
    /// The most rooms that were opened from one address.
    pub rooms_per_address: u32,
    /// The most connections from one address.
    pub connections_per_address: u32,
    /// The most bytes a second that are relayed from one address.
    pub relay_bytes_per_second: u32,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            rooms: 5_000,
            connections: 10_000,
            rooms_per_address: 32,
            connections_per_address: 256,
            relay_bytes_per_second: 1_000_000,
        }
    }
}

/// An address as the limits count it. One IPv6 subscriber has a whole /64.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Address(IpAddr);

impl From<IpAddr> for Address {
    fn from(ip: IpAddr) -> Self {
        Self(match ip.to_canonical() {
            IpAddr::V6(ip) => Ipv6Addr::from_bits(ip.to_bits() >> 64 << 64).into(),
            ip => ip,
        })
    }
}

#[derive(Clone, Copy)]
pub(super) enum Resource {
    Room,
    Connection,
    /// A place in a room, which may outlast its connection.
    Member,
    Allocation,
}

/// How many there are of each [`Resource`].
type Counts = [Cell<u32>; 4];

struct Totals {
    limits: Limits,
    held: Counts,
}

/// One address's use of the service.
pub(super) struct Account {
    totals: Rc<Totals>,
    held: Counts,
    wrong_codes: Bucket,
    new_connections: Bucket,
    messages: Bucket,
    relayed_bytes: Bucket,
}

impl Account {
    fn new(totals: &Rc<Totals>) -> Rc<Self> {
        let [wrong_codes, new_connections, messages, relayed_bytes] = Default::default();
        let (totals, held) = (totals.clone(), Counts::default());
        Rc::new(Self { totals, held, wrong_codes, new_connections, messages, relayed_bytes })
    }

    /// Whether the address and the service would each be within their limit with `more`, if `spare` did not count.
    fn check(&self, resource: Resource, more: u32, spare: u32) -> Result<(), Refusal> {
        let Limits { rooms, connections, rooms_per_address, connections_per_address, .. } = self.totals.limits;
        let (per_address, in_all) = match resource {
            Resource::Room => (rooms_per_address, rooms),
            Resource::Connection => (connections_per_address, connections),
            Resource::Member => (connections_per_address.saturating_mul(2), connections.saturating_mul(2)),
            // A browser makes one for each other member.
            Resource::Allocation => (connections_per_address.saturating_mul(16), connections.saturating_mul(5)),
        };
        let is_over = |held: &Counts, limit: u32| held[resource as usize].get() + more > limit.saturating_add(spare);
        match (is_over(&self.held, per_address), is_over(&self.totals.held, in_all)) {
            (true, _) => Err(Refusal::AddressLimit),
            (_, true) => Err(Refusal::ServiceFull),
            _ => Ok(()),
        }
    }

    pub(super) fn acquire(self: &Rc<Self>, resource: Resource) -> Result<Lease, Refusal> {
        self.check(resource, 1, 0).map(|()| Lease::new(self.clone(), resource))
    }

    /// Counts a new connection, which may be a spare one: see [`Self::check_connections`].
    pub(super) fn connect(self: &Rc<Self>, now: Duration) -> Option<Lease> {
        let has_space = self.check(Resource::Connection, 1, SPARE_CONNECTIONS).is_ok();
        (has_space && self.new_connections.take(NEW_CONNECTIONS, 1, now))
            .then(|| Lease::new(self.clone(), Resource::Connection))
    }

    pub(super) fn check_connections(&self) -> Result<(), Refusal> {
        self.check(Resource::Connection, 0, 0)
    }

    pub(super) fn may_try_a_code(&self, now: Duration) -> bool {
        self.wrong_codes.has(WRONG_CODES, 1, now)
    }

    pub(super) fn charge_wrong_code(&self, now: Duration) {
        self.wrong_codes.take(WRONG_CODES, 1, now);
    }

    pub(super) fn charge_message(&self, now: Duration) -> bool {
        self.messages.take(MESSAGES, 1, now)
    }

    pub(super) fn charge_relay(&self, payload: &[u8], now: Duration) -> bool {
        debug_assert!(payload.len() <= usize::from(u16::MAX));
        let rate = self.totals.limits.relay_bytes_per_second;
        self.relayed_bytes.take(Rate::per_second(rate, rate), payload.len() as u32 + OVERHEAD_BYTES, now)
    }

    fn has_spent_lately(&self, now: Duration) -> bool {
        [&self.wrong_codes, &self.new_connections, &self.messages, &self.relayed_bytes]
            .iter()
            .any(|it| !it.is_full(now))
    }
}

/// One of a resource, counted against an address and the service until it is dropped.
pub(super) struct Lease {
    account: Rc<Account>,
    resource: Resource,
}

impl Lease {
    fn new(account: Rc<Account>, resource: Resource) -> Self {
        [&account.held, &account.totals.held].iter().for_each(|held| held[resource as usize].update(|it| it + 1));
        Self { account, resource }
    }

    pub(super) fn account(&self) -> &Rc<Account> {
        &self.account
    }

    /// Counts it against another address, even one at its limit: a member whose address changes keeps its place.
    pub(super) fn move_to(&mut self, account: &Rc<Account>) {
        *self = Self::new(account.clone(), self.resource);
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        for held in [&self.account.held, &self.account.totals.held] {
            held[self.resource as usize].update(|it| it - 1);
        }
    }
}

pub(super) struct Accounts {
    totals: Rc<Totals>,
    by_address: HashMap<Address, Rc<Account>>,
}

impl Accounts {
    pub(super) fn new(limits: Limits) -> Self {
        Self { totals: Rc::new(Totals { limits, held: Counts::default() }), by_address: HashMap::new() }
    }

    pub(super) fn of(&mut self, ip: IpAddr) -> Rc<Account> {
        // Held accounts are bounded by what they hold. Under a flood of addresses the idle ones go early.
        let held: u32 = self.totals.held.iter().map(Cell::get).sum();
        if self.by_address.len() >= held as usize + MAX_IDLE_ACCOUNTS {
            self.by_address.retain(|_, account| Rc::strong_count(account) > 1);
        }
        self.by_address.entry(ip.into()).or_insert_with(|| Account::new(&self.totals)).clone()
    }

    /// An account for one connection whose address is not yet known.
    pub(super) fn anonymous(&self) -> Rc<Account> {
        Account::new(&self.totals)
    }

    pub(super) fn expire(&mut self, now: Duration) {
        self.by_address.retain(|_, account| Rc::strong_count(account) > 1 || account.has_spent_lately(now));
    }

    pub(super) fn total(&self, resource: Resource) -> usize {
        self.totals.held[resource as usize].get() as usize
    }

    pub(super) fn len(&self) -> usize {
        self.by_address.len()
    }
}
