//! What the server holds for one client whose address and key are proved.

use std::time::Duration;

use tracing::{info, warn};

use super::broadcast::Viewing;
use super::seat::Seat;
use crate::authority::protocol::{Place, Progress, Role};
use crate::endpoint::Remote;
use crate::input::Cursor;
use crate::link::Link;
use crate::{Dismissal, PeerId, Traffic};

/// How long a connection may take to ask for a role.
const ADMISSION_TIMEOUT: Duration = Duration::from_secs(5);
/// How long a dismissal is repeated.
const FAREWELL: Duration = Duration::from_millis(500);
/// A client that has been silent for this long is sent no inputs or state until it speaks again.
const AWAY: Duration = Duration::from_secs(1);

pub(super) struct RemoteClient {
    pub(super) id: PeerId,
    pub(super) link: Link,
    pub(super) phase: ClientPhase,
}

pub(super) enum ClientPhase {
    /// It has not asked for a role. A program that has restarted at the same address finds its seat `held`.
    Connecting {
        age: Duration,
        held: Option<Place>,
    },
    Admitted(Box<Admitted>),
    Dismissed {
        reason: Dismissal,
        age: Duration,
    },
}

pub(super) struct Admitted {
    pub(super) role: Role,
    pub(super) seat: Option<Seat>,
    /// The longest message that it takes.
    pub(super) room: usize,
    pub(super) part: Part,
}

/// A client's part in the current match.
pub(super) enum Part {
    AwaitingTerms,
    /// The terms reached it `age` ago.
    Loading {
        age: Duration,
    },
    /// It has built the same match as the server.
    Simulating(Simulating),
    Viewing(Viewing),
}

#[derive(Default)]
pub(super) struct Simulating {
    /// The match is a resumed one, and it has built only frame 0.
    pub(super) lacks_start: bool,
    /// Its newest report.
    pub(super) progress: Option<Progress>,
    pub(super) cursor: Option<Cursor>,
    /// How many states it has been sent to go on from.
    pub(super) states: u32,
    /// The link's time before which it gets no other, and the wait that led to that.
    pub(super) next_state_at: Duration,
    pub(super) last_wait: Duration,
    pub(super) repairs: u32,
}

impl Remote for RemoteClient {
    fn link(&self) -> &Link {
        &self.link
    }

    fn link_mut(&mut self) -> &mut Link {
        &mut self.link
    }

    fn is_admitted(&self) -> bool {
        self.admitted().is_some()
    }
}

/// The transitions.
impl RemoteClient {
    pub(super) fn new(id: PeerId, link: Link) -> Self {
        Self { id, link, phase: ClientPhase::Connecting { age: Duration::ZERO, held: None } }
    }

    pub(super) fn restart(&mut self) {
        info!(peer = self.id.0, "another program has connected from a client's address");
        self.phase = ClientPhase::Connecting { age: Duration::ZERO, held: self.place() };
    }

    pub(super) fn admit(&mut self, role: Role, seat: Option<Seat>, room: usize) {
        info!(peer = self.id.0, ?role, seat = seat.as_ref().map(|seat| seat.place.seat), "a client is admitted");
        self.phase = ClientPhase::Admitted(Box::new(Admitted { role, seat, room, part: Part::AwaitingTerms }));
    }

    pub(super) fn leave(&mut self) {
        if !matches!(self.phase, ClientPhase::Dismissed { .. }) {
            info!(peer = self.id.0, "a client has left");
            self.phase = ClientPhase::Dismissed { reason: Dismissal::Removed, age: Duration::ZERO };
        }
    }

    pub(super) fn dismiss(&mut self, reason: Dismissal) {
        if !matches!(self.phase, ClientPhase::Dismissed { .. }) {
            info!(peer = self.id.0, ?reason, "a client is dismissed");
            self.phase = ClientPhase::Dismissed { reason, age: Duration::ZERO };
        }
    }

    /// Lets time pass, and says whether the client is still to be remembered.
    pub(super) fn pass_time(&mut self, elapsed: Duration, load_timeout: Duration, hold: Duration) -> bool {
        let aged = |age: &mut Duration| {
            *age = age.saturating_add(elapsed);
            *age
        };
        match &mut self.phase {
            ClientPhase::Connecting { age, .. } => aged(age) < ADMISSION_TIMEOUT,
            ClientPhase::Dismissed { age, .. } => {
                // A hitch counts for little, or the client would be forgotten before it had been told.
                *age += elapsed.min(FAREWELL / 4);
                *age < FAREWELL
            }
            ClientPhase::Admitted(_) if self.link.silent_for() >= hold => {
                warn!(peer = self.id.0, "a client has been silent for longer than the hold, and is forgotten");
                false
            }
            ClientPhase::Admitted(admitted) => {
                if let Part::Loading { age } = &mut admitted.part
                    && !self.link.is_transferring()
                    && aged(age) > load_timeout
                {
                    self.dismiss(Dismissal::TooSlow);
                }
                true
            }
        }
    }
}

impl RemoteClient {
    pub(super) fn admitted(&self) -> Option<&Admitted> {
        if let ClientPhase::Admitted(admitted) = &self.phase { Some(admitted) } else { None }
    }

    pub(super) fn admitted_mut(&mut self) -> Option<&mut Admitted> {
        if let ClientPhase::Admitted(admitted) = &mut self.phase { Some(admitted) } else { None }
    }

    pub(super) fn part(&self) -> Option<&Part> {
        self.admitted().map(|admitted| &admitted.part)
    }

    pub(super) fn seat(&self) -> Option<&Seat> {
        self.admitted()?.seat.as_ref()
    }

    pub(super) fn seat_mut(&mut self) -> Option<&mut Seat> {
        self.admitted_mut()?.seat.as_mut()
    }

    /// The seat that it has, or that is held for it.
    pub(super) fn place(&self) -> Option<Place> {
        match self.phase {
            ClientPhase::Connecting { held, .. } => held,
            _ => self.seat().map(|seat| seat.place),
        }
    }

    pub(super) fn is_away(&self) -> bool {
        self.link.silent_for() > AWAY
    }

    /// Whether it has a frame to play from, and is listening.
    pub(super) fn is_loaded(&self) -> bool {
        let has_state = |it: &Simulating| it.progress.is_some_and(|progress| progress.states > 0);
        matches!(self.part(), Some(Part::Simulating(it)) if has_state(it)) && !self.is_away()
    }

    /// Whether it has entered the match, and has not seen the last frame.
    pub(super) fn lacks_the_end(&self) -> bool {
        match self.part() {
            Some(Part::Simulating(it)) => it.progress.is_none_or(|progress| !progress.done),
            Some(Part::Viewing(viewing)) => !viewing.is_done,
            _ => false,
        }
    }

    pub(super) fn stats(&self, frame: u32) -> Option<ClientStats> {
        let (Admitted { role, seat, part, .. }, link) = (self.admitted()?, &self.link);
        Some(ClientStats {
            peer: self.id,
            address: link.address(),
            role: *role,
            seat: seat.as_ref().map(|seat| seat.place.seat.into()),
            playing: seat.as_ref().is_some_and(Seat::is_taken),
            round_trip: link.round_trip(),
            silent_for: link.silent_for(),
            lost: link.lost(),
            rejected: link.rejected,
            late_inputs: seat.as_ref().map_or(0, |seat| seat.late),
            buffered_frames: seat.as_ref().map_or(0, |seat| seat.buffered(frame)),
            repairs: if let Part::Simulating(it) = part { it.repairs } else { 0 },
            sent: link.sent,
            received: link.received,
        })
    }
}

/// One client, as its [`Server`](crate::Server) sees it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ClientStats {
    /// Which client: the id on the transport from which it connected. If another that has since moved has that one,
    /// it is a spare number.
    pub peer: PeerId,
    /// Its id on the transport now, by which to look up its address.
    pub address: PeerId,
    /// What it does.
    pub role: Role,
    /// The seat that it holds, or that is held for it.
    pub seat: Option<usize>,
    /// Whether that seat had an input on the last frame.
    pub playing: bool,
    /// The smoothed round trip, without the time that datagrams wait to be sent.
    pub round_trip: Duration,
    /// The time since its last datagram.
    pub silent_for: Duration,
    /// Its datagrams that never came, or came damaged.
    pub lost: u64,
    /// Datagrams from its address that were damaged, repeated, malformed or over the rate.
    pub rejected: u64,
    /// The ticks of this match on which its input had not come, and was predicted.
    pub late_inputs: u64,
    /// Its inputs that are waiting for their ticks.
    pub buffered_frames: u32,
    /// How often in this match its checksum has differed, and it has been sent the server's state.
    pub repairs: u32,
    /// What it was sent while the match ran.
    pub sent: Traffic,
    /// What came from it while the match ran.
    pub received: Traffic,
}
