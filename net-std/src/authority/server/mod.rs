//! The authoritative server. It owns the inputs: it applies each on its tick, predicts one that is missing, and sends
//! every client the inputs that it used.
//!
//! Each update receives (`receive`), plays what is due (`round`) and sends (`send`).

mod admission;
mod broadcast;
mod reading;
mod receive;
mod remote;
mod round;
mod seat;
mod send;
mod settings;

use std::time::Duration;

use serde::Serialize;
use tickback::{Game, SimError, Simulate, Simulation};

use super::protocol::{CLIENT_QUEUE_BYTES, Stage};
use crate::endpoint::{Acceptor, Endpoint, SendTimer, Strangers};
use crate::game::set_status;
use crate::link::{LinkSettings, QueueLimits, Responder};
use crate::{Dismissal, NetError, PeerId, Stats, Status, Transport};
pub use remote::ClientStats;
use remote::{Part, RemoteClient};
use round::Round;
use seat::Seat;
use send::Sending;
pub use settings::ServerSettings;

/// A client's datagrams are read this far apart at least, which allows more than the highest send rate.
const READ_INTERVAL: Duration = Duration::from_millis(3);
/// How long a match that has enough players waits for the others to load.
const GRACE: Duration = Duration::from_secs(5);
/// How long the end of a match waits for a client to confirm the last frame, and for one that is being sent a snapshot.
const LINGER: Duration = Duration::from_secs(10);
const TRANSFER_LINGER: Duration = Duration::from_secs(120);

/// Runs one match at a time for its [`Client`](crate::Client)s. Call [`update`](Self::update) at least once a tick.
///
/// It has no thread, clock or global state, so a process can run many, each on its own transport.
pub struct Server<S: Simulate<'static>, T> {
    endpoint: Endpoint<T, RemoteClient>,
    settings: ServerSettings,
    round: Round<S>,
    public_key: [u8; 32],
    status: Status,
}

impl<G: Game, T: Transport> Server<Simulation<'static, G>, T> {
    /// Starts to listen. Clients are handed the setup and seed of `sim`, which must be as they built it, or else
    /// [loaded](crate::replay::Save::load) from a save: they are then sent its state too.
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
        let (round, responder) = (Round::new(sim, (setup, seed), 1, &settings)?, Responder::new(settings.secret.0)?);
        let link = LinkSettings {
            key: settings.key,
            call_precedence: None,
            remote_key: None,
            max_datagram_bytes: settings.max_datagram_bytes,
            queues: QueueLimits { outgoing: settings.queue_bytes, incoming: CLIENT_QUEUE_BYTES },
            read_interval: READ_INTERVAL,
        };
        let strangers = Some(Strangers { settings: link, wrap: RemoteClient::new, denial: None });
        let (public_key, acceptor) = (responder.public_key(), Acceptor { responder, strangers });
        let endpoint = Endpoint::new(transport, Some(acceptor));
        Ok(Self { endpoint, settings, round, public_key, status: Status::Connecting })
    }

    /// Like [`rematch`](Self::rematch), for any simulation. A player whose seat the new match lacks gets a free one,
    /// or is dismissed.
    pub fn rematch_with_terms(&mut self, sim: S, setup: &impl Serialize, seed: u64) -> Result<(), NetError> {
        let next = Round::new(sim, (setup, seed), self.round.terms.round.saturating_add(1), &self.settings)?;
        self.round.refusal = std::mem::replace(&mut self.round, next).refusal;
        self.set_denial(None);
        self.endpoint.port.stats = Stats::default();
        set_status(&mut self.status, Status::Connecting);
        let (clients, seats) = (&mut self.endpoint.remotes, self.round.seats());
        for id in clients.keys().copied().collect::<Vec<_>>() {
            let place = clients[&id].seat().map(|seat| match seat.place {
                place if usize::from(place.seat) < seats => Ok(place),
                place => admission::free_place(clients, id, None, seats, place.ticket),
            });
            let Some(client) = clients.get_mut(&id) else { continue };
            (client.link.sent, client.link.received) = Default::default();
            match (place.transpose(), client.admitted_mut()) {
                (Ok(place), Some(it)) => {
                    (it.seat, it.part) = (place.map(|it| self.round.new_seat(it)), Part::AwaitingTerms)
                }
                (Ok(_), None) => {}
                (Err(reason), _) => client.dismiss(reason),
            }
        }
        Ok(())
    }

    /// Exchanges datagrams and plays the ticks that `elapsed`, the time since the last call, makes due.
    ///
    /// If the simulation fails, the server [closes](Self::close), and this call and every later one return the error,
    /// until a rematch.
    pub fn update(&mut self, elapsed: Duration) -> Result<Status, NetError> {
        self.round.history.begin_update(None);
        self.endpoint.pass_time(elapsed);
        while let Some((id, arrival)) = self.endpoint.receive() {
            if receive::receive((id, arrival), &mut self.endpoint.remotes, &mut self.round).is_err() {
                self.endpoint.reject(id);
            }
        }
        self.round.pass_time(elapsed);
        self.endpoint
            .remotes
            .retain(|_, client| client.pass_time(elapsed, self.settings.load_timeout, self.settings.hold));
        if self.round.stage == Stage::Waiting && self.has_enough_players() {
            self.start();
        }
        self.play();

        let status = self.find_status();
        set_status(&mut self.status, status);
        let Self { endpoint: Endpoint { port, remotes, .. }, round, .. } = self;
        round.history.stopwatch.note(round.history.confirmed(), &mut port.stats);
        let players = remotes.values().filter(|client| client.seat().is_some_and(Seat::is_taken));
        port.stats.round_trip = players.map(|client| client.link.round_trip()).max().unwrap_or_default();
        port.is_playing = status == Status::Playing;

        let is_due = round.send_timer.poll(round.send_rate);
        let is_viewed = is_due && remotes.values().any(|client| matches!(client.part(), Some(Part::Viewing(_))));
        let captured = if is_viewed { round.capture() } else { Ok(()) };
        let mut sending = Sending { round, is_due, snapshot: None };
        self.endpoint.send(|client, payloads| sending.send(client, payloads));
        captured.map_err(SimError::from)?;
        self.round.history.outcome(status)
    }
}

/// Who takes part, and when.
impl<S: Simulate<'static>, T> Server<S, T> {
    /// Begins the match now, without [waiting](ServerSettings::wait_for) for more players.
    pub fn start(&mut self) {
        if self.round.stage == Stage::Waiting {
            let loaded = self.endpoint.remotes.values_mut().filter(|client| client.is_loaded());
            loaded.filter_map(RemoteClient::seat_mut).for_each(Seat::take);
            self.round.enter(Stage::Running);
        }
    }

    /// Dismisses a client, and frees its seat. Nothing stops it from connecting again: to ban an address, drop its
    /// datagrams in the transport.
    pub fn remove_peer(&mut self, peer: PeerId) {
        self.endpoint.remotes.get_mut(&peer).into_iter().for_each(|client| client.dismiss(Dismissal::Removed));
    }

    /// Stops the match and dismisses everyone. Keep updating until the status is [`Left`](Status::Left), half a second
    /// later, so that they hear of it.
    pub fn close(&mut self) {
        self.set_denial(Some(Dismissal::Closed));
        self.round.history.stop_recording();
        self.endpoint.remotes.values_mut().for_each(|client| client.dismiss(Dismissal::Closed));
        // The program may not update again after this one, so the clients are told at once.
        self.round.send_timer = SendTimer::DUE;
        set_status(&mut self.status, Status::Ending);
    }

    fn set_denial(&mut self, denial: Option<Dismissal>) {
        self.endpoint.acceptor.iter_mut().flat_map(|it| &mut it.strangers).for_each(|it| it.denial = denial);
    }

    fn is_closed(&self) -> bool {
        self.endpoint.acceptor.iter().flat_map(|it| &it.strangers).any(|strangers| strangers.denial.is_some())
    }

    fn has_enough_players(&mut self) -> bool {
        let players = self.endpoint.remotes.values().filter(|client| client.place().is_some());
        let (all, loaded) = (players.clone().count(), players.filter(|client| client.is_loaded()).count());
        if loaded < self.settings.wait_for.min(self.round.seats()) {
            self.round.waited = Duration::ZERO;
            return false;
        }
        loaded == all || self.round.waited >= GRACE
    }

    fn play(&mut self) {
        while !self.is_closed() && self.round.history.failure().is_none() && self.round.is_due() {
            if let Err(error) = self.round.tick(self.endpoint.remotes.values_mut().filter_map(RemoteClient::seat_mut)) {
                self.round.history.fail(error);
            }
        }
        if !self.is_closed() && self.round.history.failure().is_some() {
            self.close();
        }
    }

    fn find_status(&self) -> Status {
        // One whose link is down just now may be back in a moment, and needs the server for its result.
        let needs_us = |client: &RemoteClient| {
            let limit = if client.link.is_transferring() { TRANSFER_LINGER } else { LINGER };
            client.lacks_the_end() && client.link.silent_for() < LINGER && self.round.waited < limit
        };
        let clients = &self.endpoint.remotes;
        match self.round.stage {
            _ if self.is_closed() && clients.is_empty() => Status::Left,
            _ if self.is_closed() => Status::Ending,
            Stage::Waiting => Status::Connecting,
            Stage::Running => Status::Playing,
            Stage::Ended if self.status != Status::Finished && clients.values().any(needs_us) => Status::Ending,
            Stage::Ended => Status::Finished,
        }
    }
}
