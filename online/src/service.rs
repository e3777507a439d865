//! The connection to the service, which is dialled again whenever it dies.

use std::time::Duration;

use tickback_rooms_protocol::{Hello, Intent, Refusal, RoomCode, ToPlayer, ToService, decode, encode};
use tracing::{info, warn};

use crate::OnlineError;
use crate::platform::{PlatformSocket, Socket};
use crate::url::ServiceUrl;

/// From dialling to the welcome.
const DIAL_TIMEOUT: Duration = Duration::from_secs(8);
/// The pause before dialling again doubles from the first to the second.
const PAUSES: (Duration, Duration) = (Duration::from_millis(125), Duration::from_secs(4));
/// When to ping a silent service, and how long past three round trips to wait for any word.
const IDLE_WATCH: (Duration, Duration) = (Duration::from_secs(2), Duration::from_secs(5));
/// The same while it carries a match, whose own time-out is 2 s.
const URGENT_WATCH: (Duration, Duration) = (Duration::from_millis(200), Duration::from_millis(800));
/// A datagram is dropped rather than queued behind this much.
const MAX_BACKLOG_BYTES: usize = 8 << 10;

enum State {
    Dialling { socket: PlatformSocket, since: Duration },
    Open { socket: PlatformSocket, heard_at: Duration, pinged_at: Option<Duration> },
    Pausing { until: Duration },
    Refused(Refusal),
}

pub(crate) struct Service {
    pub(crate) url: ServiceUrl,
    root_certificate: Option<String>,
    /// What the next connection opens with.
    hello: Hello,
    state: State,
    now: Duration,
    round_trip: Duration,
    has_been_welcomed: bool,
    pause: Duration,
    /// Since when there has been no connection, and why the last one ended.
    outage: Option<(Duration, String)>,
}

impl Service {
    pub(crate) fn new(url: ServiceUrl, root_certificate: Option<String>, hello: Hello) -> Self {
        let (now, round_trip, has_been_welcomed, pause) = Default::default();
        let state = State::Pausing { until: now };
        let mut service =
            Self { url, root_certificate, hello, state, now, round_trip, has_been_welcomed, pause, outage: None };
        service.dial();
        service
    }

    fn dial(&mut self) {
        let mut socket = PlatformSocket::open(&self.url, self.root_certificate.as_deref());
        socket.send(encode(&self.hello));
        self.state = State::Dialling { socket, since: self.now };
    }

    fn lose(&mut self, cause: String) {
        if self.outage.is_none() {
            warn!(cause, "there is no connection to the room service");
        }
        self.outage = Some((self.outage.take().map_or(self.now, |(since, _)| since), cause));
        self.state = State::Pausing { until: self.now + self.pause };
        self.pause = (self.pause * 2).clamp(PAUSES.0, PAUSES.1);
    }

    /// What to ask for on the next connection.
    pub(crate) fn set_intent(&mut self, intent: Intent) {
        self.hello.intent = intent;
    }

    pub(crate) fn is_open(&self) -> bool {
        matches!(self.state, State::Open { .. })
    }

    /// What the service refused, or why it has been out of reach for at least `patience`.
    pub(crate) fn failure(&self, patience: Duration) -> Option<OnlineError> {
        match (&self.state, &self.outage) {
            (State::Refused(refusal), _) => Some(self.error_of(refusal)),
            (_, Some((since, cause))) if self.now - *since >= patience => {
                Some(OnlineError::Unreachable { url: self.url.to_string(), cause: cause.clone() })
            }
            _ => None,
        }
    }

    fn error_of(&self, refusal: &Refusal) -> OnlineError {
        let code: Option<RoomCode> = match self.hello.intent {
            Intent::Join(code) | Intent::Watch(code) | Intent::Resume(code) => Some(code),
            Intent::Host { .. } | Intent::QuickMatch(_) => None,
        };
        match OnlineError::of_refusal(refusal, code, &self.hello.build) {
            OnlineError::NoSuchRoom(code) if self.has_been_welcomed => OnlineError::Closed(code),
            error => error,
        }
    }

    /// Runs the timers. Call it after reading what has come. `is_urgent` says that a match depends on the connection.
    pub(crate) fn update(&mut self, now: Duration, is_urgent: bool) {
        self.now = now;
        let (interval, patience) = if is_urgent { URGENT_WATCH } else { IDLE_WATCH };
        match &mut self.state {
            State::Dialling { since, .. } if now - *since > DIAL_TIMEOUT => self.lose("it did not answer".into()),
            State::Open { pinged_at: Some(at), .. } if now - *at > patience + 3 * self.round_trip => {
                self.lose("it has stopped answering".into());
            }
            State::Open { socket, heard_at, pinged_at: pinged_at @ None } if now - *heard_at >= interval => {
                socket.send(encode(&ToService::Ping));
                *pinged_at = Some(now);
            }
            State::Pausing { until } if now >= *until => self.dial(),
            _ => {}
        }
    }

    /// The next message about the room, which borrows `bytes`. `None` once there is no more.
    pub(crate) fn receive<'a>(&mut self, bytes: &'a mut Vec<u8>) -> Option<ToPlayer<'a>> {
        let (State::Dialling { socket, .. } | State::Open { socket, .. }) = &mut self.state else { return None };
        *bytes = socket.receive().map_err(|cause| self.lose(cause)).ok()??;
        let message = decode(bytes).unwrap_or(ToPlayer::Refused(Refusal::BadRequest));
        let (heard_at, is_resuming) = (self.now, matches!(self.hello.intent, Intent::Resume(_)));
        self.state = match (std::mem::replace(&mut self.state, State::Pausing { until: heard_at }), &message) {
            // These pass, and the place is still this player's.
            (_, ToPlayer::Refused(refusal @ (Refusal::AddressLimit | Refusal::ServiceFull))) if is_resuming => {
                self.lose(self.error_of(refusal).to_string());
                return None;
            }
            (_, ToPlayer::Refused(refusal)) => {
                warn!(error = %self.error_of(refusal), "the room service has refused this player");
                State::Refused(refusal.clone())
            }
            (State::Dialling { socket, since }, ToPlayer::Welcome(welcome)) => {
                info!(code = %welcome.code, member = welcome.you, "the room service has welcomed this player");
                // TCP, the upgrade and the hello take one each.
                (self.round_trip, self.outage, self.has_been_welcomed) = ((heard_at - since) / 3, None, true);
                State::Open { socket, heard_at, pinged_at: None }
            }
            (State::Open { socket, pinged_at, .. }, _) => {
                if let (ToPlayer::Pong, Some(at)) = (&message, pinged_at) {
                    self.round_trip = heard_at - at;
                }
                self.pause = Duration::ZERO;
                State::Open { socket, heard_at, pinged_at: None }
            }
            _ => State::Refused(Refusal::BadRequest),
        };
        self.is_open().then_some(message)
    }

    /// Nothing is sent without a connection: the welcome of the next one has the room's whole state.
    pub(crate) fn send(&mut self, message: ToService) {
        if let State::Open { socket, .. } = &mut self.state
            && !(matches!(message, ToService::Datagram(..)) && socket.queued_bytes() > MAX_BACKLOG_BYTES)
        {
            socket.send(encode(&message));
        }
    }
}
