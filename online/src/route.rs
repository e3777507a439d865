//! The way to one member: which of its links is alive, and when to look for another.
//!
//! The member with the lower id calls, and numbers its attempts. An old link stays while a new one is tried. Each frame
//! on a link starts with one byte: a set high bit, which tells it from STUN; a bit that says "I hear you"; and the low
//! six bits of the attempt. A frame with nothing after that is a keep-alive.

use std::fmt;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use tickback_rooms_protocol::{MemberId, decode, encode};

use crate::platform::{LinkId, Links};

const FRAME: u8 = 0x80;
const HEARS_YOU: u8 = 0x40;
const ATTEMPT_BITS: u8 = 0x3f;
const KEEP_ALIVE: Duration = Duration::from_millis(100);
/// A link that is silent for this long is not used. It is well inside a match's time-out.
const SILENCE: Duration = Duration::from_millis(450);
/// The wait for an attempt to succeed doubles from the first to the second.
const CALL_INTERVALS: (Duration, Duration) = (Duration::from_secs(3), Duration::from_secs(30));
/// A call makes this machine send to addresses of the caller's choice, so calls are not answered faster than this.
const MIN_ANSWER_INTERVAL: Duration = Duration::from_secs(1);
/// A link that has worked for this long has proved itself.
const SETTLED: Duration = Duration::from_secs(5);
/// A member that has exchanged nothing for this long needs no link, and a link that has been dead for this long is closed
/// if another works.
const DISUSE: Duration = Duration::from_secs(10);

/// How datagrams reach a member, from the best to the worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Path {
    /// Straight to the other machine, over UDP.
    Direct,
    /// Through a TURN relay, over UDP.
    Relay,
    /// Through the service, over TCP, where a lost packet holds up those behind it.
    WebSocket,
}

impl fmt::Display for Path {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(match self {
            Self::Direct => "direct",
            Self::Relay => "relay",
            Self::WebSocket => "WebSocket",
        })
    }
}

/// What one member's [`Links`] says to another's, by way of the service.
#[derive(Serialize, Deserialize)]
struct Signal<'a> {
    kind: u8,
    attempt: u32,
    body: &'a [u8],
}

pub(crate) fn encode_signal<L: Links>(attempt: u32, body: &[u8]) -> Vec<u8> {
    encode(&Signal { kind: L::KIND, attempt, body })
}

struct Attempt {
    link: LinkId,
    opened_at: Duration,
    sent_at: Duration,
    heard_at: Option<Duration>,
    /// When the other end last said that it hears us.
    confirmed_at: Option<Duration>,
}

pub(crate) struct Route {
    member: MemberId,
    is_caller: bool,
    /// At most two, the older first.
    attempts: Vec<Attempt>,
    last_attempt: u32,
    /// The link in use, as of the last update.
    best: Option<(LinkId, Path)>,
    /// When there was last none.
    down_at: Duration,
    next_call: Duration,
    call_interval: Duration,
    used_at: Option<Duration>,
    /// One end is a browser and the other is not.
    is_other_kind: bool,
}

fn is_within(at: Option<Duration>, period: Duration, now: Duration) -> bool {
    at.is_some_and(|at| now - at < period)
}

impl Route {
    pub(crate) fn new(member: MemberId, is_caller: bool) -> Self {
        let (attempts, last_attempt, best, down_at, next_call, used_at, is_other_kind) = Default::default();
        let call_interval = CALL_INTERVALS.0;
        Self {
            member,
            is_caller,
            attempts,
            last_attempt,
            best,
            down_at,
            next_call,
            call_interval,
            used_at,
            is_other_kind,
        }
    }

    /// That of the link in use, if one works.
    pub(crate) fn path(&self) -> Option<Path> {
        self.best.map(|(_, path)| path)
    }

    /// Notes that datagrams are going to or from the member, or soon will, so that a link is worth having.
    pub(crate) fn mark_used(&mut self, now: Duration) {
        self.used_at = Some(now);
    }

    pub(crate) fn is_used(&self, now: Duration) -> bool {
        is_within(self.used_at, DISUSE, now)
    }

    /// One end has a new connection to the service, so the signals of the last call may have been lost with the old.
    pub(crate) fn call_soon(&mut self) {
        let earliest =
            self.attempts.last().map_or(Duration::ZERO, |last| last.opened_at + MIN_ANSWER_INTERVAL + SILENCE);
        (self.next_call, self.call_interval) = (self.next_call.min(earliest), CALL_INTERVALS.0);
    }

    pub(crate) fn has_heard_lately(&self, now: Duration) -> bool {
        self.attempts.iter().any(|attempt| is_within(attempt.heard_at, DISUSE, now))
    }

    pub(crate) fn close(&mut self, links: &mut impl Links) {
        self.attempts.drain(..).for_each(|attempt| links.close(attempt.link));
        self.best = None;
    }

    fn open(&mut self, attempt: u32, now: Duration, links: &mut impl Links) {
        if let [older, newer] = &self.attempts[..] {
            // The one that worked last may be the only way left when the service goes.
            let worse = usize::from(newer.confirmed_at < older.confirmed_at);
            links.close(self.attempts.remove(worse).link);
        }
        let link = LinkId { member: self.member, attempt };
        links.open(link, self.is_caller);
        self.attempts.push(Attempt { link, opened_at: now, sent_at: now, heard_at: None, confirmed_at: None });
        self.last_attempt = attempt;
    }

    /// Takes a signal from the member, and gives an answer if it can only be declined.
    pub(crate) fn receive_signal<L: Links>(&mut self, bytes: &[u8], now: Duration, links: &mut L) -> Option<Vec<u8>> {
        let Signal { kind, attempt, body } = decode(bytes)?;
        if kind != L::KIND {
            self.is_other_kind = true;
            self.close(links);
            return (!self.is_caller).then(|| encode_signal::<L>(attempt, &[]));
        }
        if !self.is_caller && attempt > self.last_attempt {
            // The rest of an attempt that is passed over must not open it later, with its beginning missing.
            self.last_attempt = attempt;
            if !is_within(self.attempts.last().map(|last| last.opened_at), MIN_ANSWER_INTERVAL, now) {
                self.open(attempt, now, links);
            }
        }
        links.receive_signal(self.attempts.iter().find(|it| it.link.attempt == attempt)?.link, body);
        None
    }

    /// Takes a frame from one of the member's links, and gives its datagram if it has one.
    pub(crate) fn receive<'a>(&mut self, frame: &'a [u8], now: Duration) -> Option<&'a [u8]> {
        let (&header, datagram) = frame.split_first().filter(|(header, _)| *header & FRAME != 0)?;
        let is_meant = |attempt: &&mut Attempt| (attempt.link.attempt as u8 ^ header) & ATTEMPT_BITS == 0;
        if let Some(attempt) = self.attempts.iter_mut().rfind(is_meant) {
            attempt.heard_at = Some(now);
            attempt.confirmed_at = if header & HEARS_YOU == 0 { attempt.confirmed_at } else { Some(now) };
        }
        Some(datagram).filter(|datagram| !datagram.is_empty())
    }

    /// Sends on the link in use or, with none, on the one that worked last. Says whether there was either.
    pub(crate) fn send(&mut self, datagram: &[u8], now: Duration, links: &mut impl Links) -> bool {
        let best = self.best.map(|(link, _)| link);
        let worked = self.attempts.iter_mut().filter(|attempt| attempt.confirmed_at.is_some());
        let attempt = worked.max_by_key(|attempt| (Some(attempt.link) == best, attempt.confirmed_at));
        attempt.map(|attempt| attempt.send(datagram, now, links)).is_some()
    }

    /// Chooses the link to use, keeps the links alive, and calls if none works and `can_signal`.
    pub(crate) fn update(&mut self, now: Duration, can_signal: bool, links: &mut impl Links) {
        let working = self.attempts.iter().rev().filter(|attempt| is_within(attempt.confirmed_at, SILENCE, now));
        self.best = working.filter_map(|it| Some((it.link, links.path(it.link)?))).min_by_key(|(_, path)| *path);
        let best = self.best.map(|(link, _)| link);
        let is_settled = best.is_some() && now - self.down_at >= SETTLED;
        if best.is_none() {
            self.down_at = now;
            if self.is_caller && can_signal && !self.is_other_kind && self.is_used(now) && now >= self.next_call {
                self.open(self.last_attempt + 1, now, links);
                self.next_call = now + self.call_interval;
                self.call_interval = (self.call_interval * 2).min(CALL_INTERVALS.1);
            }
        } else if is_settled {
            (self.next_call, self.call_interval) = (now + SILENCE, CALL_INTERVALS.0);
        }
        // Only the caller lets a spare link die, so that the two ends cannot each give up a different one.
        let is_spare = |attempt: &Attempt| is_settled && Some(attempt.link) != best;
        let is_long_dead = |attempt: &Attempt| now - attempt.confirmed_at.unwrap_or(attempt.opened_at) >= DISUSE;
        self.attempts.extract_if(.., |it| is_spare(it) && is_long_dead(it)).for_each(|it| links.close(it.link));
        for attempt in &mut self.attempts {
            if now - attempt.sent_at >= KEEP_ALIVE && !(self.is_caller && is_spare(attempt)) {
                attempt.send(&[], now, links);
            }
        }
    }
}

impl Attempt {
    fn send(&mut self, datagram: &[u8], now: Duration, links: &mut impl Links) {
        let hears_you = if is_within(self.heard_at, SILENCE, now) { HEARS_YOU } else { 0 };
        let header = FRAME | hears_you | self.link.attempt as u8 & ATTEMPT_BITS;
        links.send(self.link, &[&[header], datagram].concat());
        self.sent_at = now;
    }
}

#[cfg(test)]
mod tests;
