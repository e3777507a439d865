//! The authoritative server. It owns the inputs: it applies each on its tick, predicts one that is missing, and sends
//! every client the inputs that it used.
//!
//! Each update hears (`listen`), plays what is due (`round`) and sends (`tell`).

mod access;
mod broadcast;
pub(crate) mod cadence;
mod guest;
mod listen;
pub(crate) mod patch;
pub(crate) mod port;
mod reading;
mod round;
mod seat;
mod settings;
mod tape;
mod tell;
pub(crate) mod wire;

use std::time::Duration;

use serde::Serialize;
use tickback::{Game, SimError, Simulate, Simulation};

use crate::link::door::Door;
use crate::{NetError, PeerId, Stats, Status, Transport};
pub use access::{Dismissal, Role, Ticket};
pub use guest::ClientStats;
use guest::{Guest, Visit};
use listen::House;
use port::Port;
use round::Round;
pub(crate) use round::prepare;
use seat::Seat;
pub use settings::ServerSettings;
use wire::Stage;

/// Several times what 64 players and 1,024 watchers send in a tick.
const MAX_RECEIVED_PER_UPDATE: usize = 4096;
/// How long a dismissal is repeated.
const FAREWELL: Duration = Duration::from_millis(500);
/// How long a connection may take to ask for a role.
const ADMISSION: Duration = Duration::from_secs(5);
/// How long a match that has enough players waits for the others to load.
const GRACE: Duration = Duration::from_secs(5);
/// The longest wait for clients to confirm the last frame.
const LINGER: Duration = Duration::from_secs(10);

/// Runs one match at a time for its [`Client`](crate::Client)s. Call [`update`](Self::update) at least once a tick.
///
/// It has no thread, clock or global state, so a process can run many, each on its own transport.
pub struct Server<S: Simulate<'static>, T> {
    port: Port<T>,
    house: House<S>,
    status: Status,
}

impl<G: Game, T: Transport> Server<Simulation<'static, G>, T> {
    /// Starts to listen. Clients are handed the setup and seed of `sim`, which must be as they built it.
    pub fn new(sim: Simulation<'static, G>, transport: T, settings: ServerSettings) -> Result<Self, NetError> {
        let (setup, seed) = (sim.setup().clone(), sim.seed());
        let mut server = Self::with_terms(sim, &setup, seed, transport, settings)?;
        server.stream_the_world();
        Ok(server)
    }

    /// Begins another match with the same clients in the same seats, whether or not the last one is over.
    pub fn rematch(&mut self, sim: Simulation<'static, G>) -> Result<(), NetError> {
        let (setup, seed) = (sim.setup().clone(), sim.seed());
        self.rematch_with_terms(sim, &setup, seed).map(|()| self.stream_the_world())
    }
}

impl<S: Simulate<'static>, T: Transport> Server<S, T> {
    /// Like [`new`](Self::new), for any simulation. Clients read `setup` and `seed` from
    /// [`Connection::terms`](crate::Connection::terms), and must build a simulation that is the same as `sim`.
    pub fn with_terms(
        sim: S,
        setup: &impl Serialize,
        seed: u64,
        transport: T,
        settings: ServerSettings,
    ) -> Result<Self, NetError> {
        settings.check()?;
        let (round, door) =
            (Round::new(sim, (setup, seed), 1, &settings)?, Door::new(settings.key, settings.secret.0)?);
        let house = House { settings, door, guests: [].into(), round, refusal: None, closed: false };
        Ok(Self { port: Port::new(transport), house, status: Status::Connecting })
    }

    /// Like [`rematch`](Self::rematch), for any simulation. A player whose seat the new match lacks gets a free one,
    /// or is dismissed.
    pub fn rematch_with_terms(&mut self, sim: S, setup: &impl Serialize, seed: u64) -> Result<(), NetError> {
        let house = &mut self.house;
        house.round = Round::new(sim, (setup, seed), house.round.terms.round.saturating_add(1), &house.settings)?;
        (house.closed, self.port.stats, self.status) = (false, Stats::default(), Status::Connecting);
        let mut unseated = Vec::new();
        for (&peer, guest) in &mut house.guests {
            (guest.visit, guest.sent, guest.received) = (Visit::default(), Default::default(), Default::default());
            guest.seat = guest.seat.take().map(|seat| Seat::new(seat.place));
            unseated
                .extend(guest.seat.take_if(|seat| usize::from(seat.place.seat) >= house.round.seats()).map(|_| peer));
        }
        for peer in unseated {
            match house.free_place(None) {
                Ok(place) => house.present(peer).into_iter().for_each(|guest| guest.seat = Some(Seat::new(place))),
                Err(reason) => house.dismiss(peer, reason),
            }
        }
        Ok(())
    }

    /// Exchanges datagrams and plays the ticks that `elapsed`, the time since the last call, makes due.
    ///
    /// If the simulation fails, the server [closes](Self::close), and this call and every later one return the error,
    /// until a rematch.
    pub fn update(&mut self, elapsed: Duration) -> Result<Status, NetError> {
        let Self { port, house, .. } = self;
        house.round.history.fresh_rows.clear();
        port.transport.pass_time(elapsed);
        house.door.pass_time(elapsed);
        house.guests.values_mut().for_each(|guest| guest.pass_time(elapsed));
        // What came while the server was not looking counts as early, since it is in time for the ticks still to play.
        port.receive(MAX_RECEIVED_PER_UPDATE, |port, from, datagram| house.hear(port, from, datagram).is_ok());
        house.round.pass_time(elapsed);
        house.show_out();
        if house.is_ready() {
            house.start();
        }
        let mut ticks = 0;
        while !house.closed && house.round.history.failure().is_none() && house.round.is_due() {
            let seats = house.guests.values_mut().filter_map(|guest| guest.seat.as_mut());
            house.round.history.error = house.round.tick(seats).err();
            ticks += 1;
        }
        if !house.closed && house.round.history.failure().is_some() {
            house.close();
            // The program may not update again, so the clients are told at once.
            house.round.cadence.hurry();
        }
        house.round.stopwatch.note(house.round.history.confirmed(), &mut port.stats);
        let players = house.guests.values().filter(|guest| guest.seat.as_ref().is_some_and(Seat::is_taken));
        port.stats.round_trip = players.map(|guest| guest.tunnel.channel.round_trip()).max().unwrap_or_default();
        self.status = house.status(self.status);
        port.playing = self.status == Status::Playing;
        let is_due = house.round.cadence.is_due(elapsed, ticks);
        house.send(port, is_due).map_err(SimError::from)?;
        house.round.history.outcome(self.status)
    }
}

/// Who takes part, and when.
impl<S: Simulate<'static>, T> Server<S, T> {
    /// Begins the match now, without [waiting](ServerSettings::wait_for) for more players.
    pub fn start(&mut self) {
        self.house.start();
    }

    /// Dismisses a client, and frees its seat. Nothing stops it from connecting again: to ban an address, drop its
    /// datagrams in the transport.
    pub fn remove_peer(&mut self, peer: PeerId) {
        self.house.dismiss(peer, Dismissal::Removed);
    }

    /// Stops the match and dismisses everyone. Keep updating until the status is [`Left`](Status::Left), half a second
    /// later, so that they hear of it.
    pub fn close(&mut self) {
        self.house.close();
        self.status = Status::Ending;
    }
}

impl<S: Simulate<'static>> House<S> {
    fn close(&mut self) {
        self.closed = true;
        self.round.history.stop_recording();
        self.guests.values_mut().for_each(|guest| guest.dismiss(Dismissal::Closed));
    }

    /// Dismisses those who have had their time, and forgets those who have been told or are long silent.
    fn show_out(&mut self) {
        self.guests.retain(|_, guest| {
            if guest.visit.has_terms && !guest.visit.greeted && guest.visit.age > self.settings.load_timeout {
                guest.dismiss(Dismissal::TooSlow);
            }
            match guest.dismissed {
                Some((_, told_for)) => told_for < FAREWELL,
                None if guest.role.is_none() => guest.visit.age < ADMISSION,
                None => guest.silent_for() < self.settings.hold,
            }
        });
    }

    fn is_ready(&mut self) -> bool {
        if self.round.stage != Stage::Waiting {
            return false;
        }
        let players = self.guests.values().filter(|guest| guest.seat.is_some());
        let (all, loaded) = (players.clone().count(), players.filter(|guest| is_loaded(guest)).count());
        if loaded < self.settings.wait_for.min(self.round.seats()) {
            self.round.waited = Duration::ZERO;
            return false;
        }
        loaded == all || self.round.waited >= GRACE
    }

    fn start(&mut self) {
        if self.round.stage == Stage::Waiting {
            let loaded = self.guests.values_mut().filter(|guest| is_loaded(guest));
            loaded.filter_map(|guest| guest.seat.as_mut()).for_each(Seat::sit_down);
            self.round.enter(Stage::Running);
        }
    }

    fn status(&self, last: Status) -> Status {
        let needs_us = |guest: &Guest| guest.visit.greeted && guest.silent_for() < tell::AWAY && !guest.visit.done;
        match self.round.stage {
            _ if self.closed && self.guests.is_empty() => Status::Left,
            _ if self.closed => Status::Ending,
            Stage::Waiting => Status::Connecting,
            Stage::Running => Status::Playing,
            Stage::Ended
                if last != Status::Finished && self.round.waited < LINGER && self.guests.values().any(needs_us) =>
            {
                Status::Ending
            }
            Stage::Ended => Status::Finished,
        }
    }
}

/// Whether a client has the first frame, and is listening.
fn is_loaded(guest: &Guest) -> bool {
    guest.visit.progress.is_some() && guest.silent_for() < tell::AWAY
}
