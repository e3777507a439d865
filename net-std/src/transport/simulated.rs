//! A seeded simulator of bad connections.

use std::collections::{BTreeMap, VecDeque};
use std::io;
use std::time::Duration;

use tickback::Rng;

use super::{MemberChange, PeerId, PeerProfile, Transport};
use crate::NetError;

/// Past this many datagrams in flight, new ones are dropped.
const MAX_IN_FLIGHT: usize = 65_536;
/// How much longer a reordered datagram takes: enough for the next two ticks' to overtake it at 60 Hz.
const REORDER_DELAY: Duration = Duration::from_millis(40);
/// The IPv4 and UDP headers, which take bandwidth too.
const HEADER_BYTES: usize = 28;

/// What a [`SimulatedLink`] does to datagrams. Chances are fractions: 5% is `0.05`.
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use]
pub struct LinkConditions {
    round_trip: Duration,
    jitter: Duration,
    loss: f64,
    burst: f64,
    duplication: f64,
    reordering: f64,
    corruption: f64,
    /// `None` is no limit.
    bits_per_s: Option<u64>,
    queue_bytes: usize,
}

impl LinkConditions {
    /// A perfect link.
    pub const fn new() -> Self {
        let none = Duration::ZERO;
        Self {
            round_trip: none,
            jitter: none,
            loss: 0.0,
            burst: 1.0,
            duplication: 0.0,
            reordering: 0.0,
            corruption: 0.0,
            bits_per_s: None,
            queue_bytes: 65_536,
        }
    }

    /// The round trip between two simulated links, up to a minute. Each delays what it sends by half.
    pub const fn round_trip(self, round_trip: Duration) -> Self {
        Self { round_trip, ..self }
    }

    /// Each datagram's delay varies evenly by up to this much either way, but never below zero.
    pub const fn jitter(self, jitter: Duration) -> Self {
        Self { jitter, ..self }
    }

    /// The share of datagrams lost.
    pub const fn loss(self, loss: f64) -> Self {
        Self { loss, ..self }
    }

    /// Bunches the same share of losses into spells that last this many datagrams on average. At 1, the default,
    /// losses are independent.
    pub const fn burst(self, datagrams: f64) -> Self {
        Self { burst: datagrams, ..self }
    }

    /// The chance that a datagram arrives twice.
    pub const fn duplication(self, duplication: f64) -> Self {
        Self { duplication, ..self }
    }

    /// The chance that a datagram is held back by 40 ms. Jitter reorders too.
    pub const fn reordering(self, reordering: f64) -> Self {
        Self { reordering, ..self }
    }

    /// The chance that one bit of a datagram is flipped.
    pub const fn corruption(self, corruption: f64) -> Self {
        Self { corruption, ..self }
    }

    /// Narrows the link, as a home uplink is: datagrams to all destinations wait in one queue, and leave it in order at
    /// this rate. Each counts 28 bytes of headers. The other conditions act on what has left. By default there is no limit.
    pub const fn bandwidth(self, bits_per_s: u64) -> Self {
        Self { bits_per_s: Some(bits_per_s), ..self }
    }

    /// The size of the queue before a [`bandwidth`](Self::bandwidth), with headers and the datagram that is leaving. One
    /// that does not fit is dropped, unless the queue is empty. Default 65,536, and at most 1 GiB.
    pub const fn queue_bytes(self, bytes: usize) -> Self {
        Self { queue_bytes: bytes, ..self }
    }

    fn check(self) -> Result<Self, NetError> {
        let limits = [
            ("round trip in seconds", self.round_trip.as_secs_f64(), 0.0, 60.0),
            ("jitter in seconds", self.jitter.as_secs_f64(), 0.0, 60.0),
            ("loss as a fraction", self.loss, 0.0, 1.0),
            ("burst length in datagrams", self.burst, 1.0, 10_000.0),
            ("duplication as a fraction", self.duplication, 0.0, 1.0),
            ("reordering as a fraction", self.reordering, 0.0, 1.0),
            ("corruption as a fraction", self.corruption, 0.0, 1.0),
            ("bandwidth in bits a second", self.bits_per_s.unwrap_or(1) as f64, 1.0, 1e12),
            ("queue in bytes", self.queue_bytes as f64, 0.0, f64::from(1 << 30)),
        ];
        match limits.into_iter().find(|(_, value, min, max)| !(min..=max).contains(&value)) {
            Some((what, value, min, max)) => Err(NetError::LinkCondition { what, value, min, max }),
            None => Ok(self),
        }
    }
}

impl Default for LinkConditions {
    fn default() -> Self {
        Self::new()
    }
}

/// Wraps a transport, and delays, drops, repeats and damages what is sent through it. Wrap every peer to affect
/// both directions.
///
/// Each destination has its own random stream, so the fate of the *n*th datagram to a peer depends only on the seed,
/// and on the queue if the bandwidth is limited.
#[derive(Debug)]
pub struct SimulatedLink<T> {
    inner: T,
    conditions: LinkConditions,
    seed: u64,
    now: Duration,
    uplink: Uplink,
    paths: BTreeMap<PeerId, Path>,
    /// By due time, then by order of sending.
    in_flight: BTreeMap<(Duration, u64), (PeerId, Vec<u8>)>,
    sent: u64,
    /// A delayed send failed, and the next call to `send` says so.
    error: Option<io::Error>,
}

impl<T: Transport> SimulatedLink<T> {
    /// Wraps `inner`. Give each machine its own seed.
    pub fn new(inner: T, conditions: LinkConditions, seed: u64) -> Result<Self, NetError> {
        let (paths, in_flight) = (BTreeMap::new(), BTreeMap::new());
        Ok(Self {
            inner,
            conditions: conditions.check()?,
            seed,
            now: Duration::ZERO,
            uplink: Uplink::default(),
            paths,
            in_flight,
            sent: 0,
            error: None,
        })
    }

    /// The current conditions.
    pub fn conditions(&self) -> LinkConditions {
        self.conditions
    }

    /// Changes the conditions for datagrams sent from now on.
    pub fn set_conditions(&mut self, conditions: LinkConditions) -> Result<(), NetError> {
        self.conditions = conditions.check()?;
        Ok(())
    }

    /// The wrapped transport.
    pub fn inner(&self) -> &T {
        &self.inner
    }

    /// The wrapped transport, for example to add an address.
    pub fn inner_mut(&mut self) -> &mut T {
        &mut self.inner
    }

    fn release_due(&mut self) {
        while let Some(next) = self.in_flight.first_entry().filter(|next| next.key().0 <= self.now) {
            let (to, datagram) = next.remove();
            if let Err(error) = self.inner.send(to, &datagram) {
                self.error = Some(error);
            }
        }
    }
}

impl<T: Transport> Transport for SimulatedLink<T> {
    fn send(&mut self, to: PeerId, datagram: &[u8]) -> io::Result<()> {
        let path = self.paths.entry(to).or_insert_with(|| Path::new(self.seed, to));
        let departure = self.uplink.enqueue(&self.conditions, self.now, datagram.len());
        for _ in 0..path.copies(&self.conditions).min(MAX_IN_FLIGHT - self.in_flight.len()) {
            // These are drawn even for a datagram that the queue drops, so that the later ones keep their draws.
            let (delay, copy) = (path.delay(&self.conditions), path.damage(&self.conditions, datagram));
            if let Some(departure) = departure {
                self.in_flight.insert((departure.saturating_add(delay), self.sent), (to, copy));
                self.sent += 1;
            }
        }
        self.release_due();
        self.error.take().map_or(Ok(()), Err)
    }

    fn receive(&mut self, buffer: &mut [u8]) -> io::Result<Option<(PeerId, usize)>> {
        self.inner.receive(buffer)
    }

    fn pass_time(&mut self, elapsed: Duration) {
        self.inner.pass_time(elapsed);
        self.now = self.now.saturating_add(elapsed);
        self.release_due();
    }

    fn profile(&self, peer: PeerId) -> PeerProfile {
        self.inner.profile(peer)
    }

    fn poll_member_change(&mut self) -> Option<MemberChange> {
        self.inner.poll_member_change()
    }
}

/// A drop-tail queue in front of a link of limited bandwidth.
#[derive(Debug, Default)]
struct Uplink {
    /// When each datagram's last bit leaves, and its size with headers.
    queue: VecDeque<(Duration, usize)>,
    queued_bytes: usize,
}

impl Uplink {
    /// When a datagram that is sent `now` will have left, or `None` if it is dropped.
    fn enqueue(&mut self, conditions: &LinkConditions, now: Duration, payload_bytes: usize) -> Option<Duration> {
        while let Some((_, bytes)) = self.queue.pop_front_if(|(departure, _)| *departure <= now) {
            self.queued_bytes -= bytes;
        }
        debug_assert_eq!(self.queue.is_empty(), self.queued_bytes == 0);
        let Some(bits_per_s) = conditions.bits_per_s else { return Some(now) };
        let bytes = payload_bytes + HEADER_BYTES;
        let is_full = self.queued_bytes + bytes > conditions.queue_bytes || self.queue.len() == MAX_IN_FLIGHT;
        if is_full && !self.queue.is_empty() {
            return None;
        }
        let start = self.queue.back().map_or(now, |&(departure, _)| departure);
        let departure = start.saturating_add(Duration::from_secs_f64(8.0 * bytes as f64 / bits_per_s as f64));
        self.queue.push_back((departure, bytes));
        self.queued_bytes += bytes;
        Some(departure)
    }
}

/// The random stream of the datagrams to one peer, and the state of its two-state (Gilbert) loss model.
#[derive(Debug)]
struct Path {
    rng: Rng,
    losing: bool,
}

impl Path {
    fn new(seed: u64, to: PeerId) -> Self {
        Self { rng: Rng::new(xxhash_rust::xxh3::xxh3_64_with_seed(&to.0.to_le_bytes(), seed)), losing: false }
    }

    /// Uniform in `0..1`.
    fn unit(&mut self) -> f64 {
        f64::from(self.rng.next_u32()) / 2f64.powi(32)
    }

    /// How many times the next datagram arrives: 0, 1 or 2.
    fn copies(&mut self, conditions: &LinkConditions) -> usize {
        // Drawing afresh only once in `burst` datagrams keeps the share lost and lengthens the runs.
        if self.unit() * conditions.burst < 1.0 {
            self.losing = self.unit() < conditions.loss;
        }
        if self.losing { 0 } else { 1 + usize::from(self.unit() < conditions.duplication) }
    }

    fn delay(&mut self, conditions: &LinkConditions) -> Duration {
        let held = if self.unit() < conditions.reordering { REORDER_DELAY } else { Duration::ZERO };
        let varied = conditions.round_trip / 2 + conditions.jitter.mul_f64(2.0 * self.unit());
        varied.saturating_sub(conditions.jitter) + held
    }

    fn damage(&mut self, conditions: &LinkConditions, datagram: &[u8]) -> Vec<u8> {
        let mut copy = datagram.to_vec();
        let (hit, place) = (self.unit() < conditions.corruption, self.unit());
        let bit = (place * (8 * copy.len()) as f64) as usize;
        if let Some(byte) = copy.get_mut(bit / 8).filter(|_| hit) {
            *byte ^= 1 << (bit % 8);
        }
        copy
    }
}
