//! A server's client: it predicts its own player at once, and reconciles by rollback with the inputs that the server used.
//!
//! Each update receives, plays (`play`), compares checksums (`repair`) and reports.

mod clock;
mod connection;
mod moves;
mod phase;
mod play;
mod reading;
mod repair;
mod settings;
mod viewer;

use std::time::Duration;

use tickback::{Game, SimError, Simulate, Simulation, Timeline};
use tracing::warn;

use super::protocol::{ClientMessage, ClientPacket, InputArrival, Moves, Progress, Role, ServerMessage, ServerPacket};
use super::protocol::{ServerState, Stage};
use crate::endpoint::SendRate;
use crate::game::{Greeting, History, MatchRules, StateFrom, set_status};
use crate::input::{IncomingRows, LocalSeat, Sampler, Seats, encode_command};
use crate::{NetError, Notice, PeerId, Refusal, Stats, Status, Transport, limits};
pub use connection::Connection;
use connection::Received;
use moves::LocalPlayer;
use phase::Phase;
use repair::Repairs;
pub use settings::ClientSettings;
pub use viewer::Viewer;

/// How long a client says that it is leaving. If none of that gets through, its seat is held for it.
const FAREWELL: Duration = Duration::from_millis(300);
/// The longest that the result waits for the server's side of a desync.
const EVIDENCE_WAIT: Duration = Duration::from_secs(3);
/// The longest that a refusal waits for the greeting to get through.
const GREETING_WAIT: Duration = Duration::from_secs(3);
/// What may be a client's last word is said this many times.
const LAST_REPORTS: usize = 3;

/// One player's or spectator's part in a [`Server`](crate::Server)'s match. It is used like a
/// [`Session`](crate::Session): call [`set_input`](Self::set_input) and [`update`](Self::update) once for each picture
/// drawn, until the status [is over](Status::is_over).
pub struct Client<S: Simulate<'static>, T> {
    connection: Connection<T>,
    pub(crate) history: History<S>,
    phase: Phase,
    /// `None` for a spectator, and until the terms have come.
    player: Option<LocalPlayer<S::Input>>,
    /// The newest word of the server.
    server: Option<ServerState>,
    /// How our inputs have arrived there, as heard in this update.
    arrivals: Vec<InputArrival>,
    /// The frames that the last two updates covered.
    strides: [f64; 2],
    repairs: Repairs,
    send_rate: SendRate,
    /// The window is full.
    is_stalled: bool,
    refusal: Option<Refusal>,
    /// What `Ending` will turn into, and how long that has been known.
    outcome: Option<(Status, Duration)>,
    /// What the last update returned.
    status: Status,
}

impl<S: Simulate<'static>, T: Transport> Client<S, T> {
    /// Starts to connect, for a client that already has the server's setup and seed and has built `sim` from them. To
    /// learn them from the server, use a [`Connection`].
    pub fn new(sim: S, transport: T, server: PeerId, settings: ClientSettings) -> Result<Self, NetError> {
        Connection::new(transport, server, settings)?.start(sim)
    }

    fn on(mut connection: Connection<T>, sim: S) -> Result<Self, NetError> {
        let (settings, tick_rate) = (connection.settings, sim.tick_rate());
        if settings.role == Role::Viewer {
            return Err(NetError::CannotWatch);
        }
        limits::tick_rate(tick_rate)?;
        let timeline = Timeline::new(sim, settings.timeline(tick_rate))?;
        connection.endpoint.port.stats = Stats::default();
        let mut client = Self {
            connection,
            history: History::new(timeline, Seats::NONE, u32::MAX),
            phase: Phase::Connecting,
            player: None,
            server: None,
            arrivals: Vec::new(),
            strides: [0.0; 2],
            repairs: Repairs::default(),
            send_rate: SendRate::in_ticks(tick_rate, settings.send_rate),
            is_stalled: false,
            refusal: None,
            outcome: None,
            status: Status::Connecting,
        };
        client.take_terms()?;
        Ok(client)
    }

    /// Exchanges datagrams and plays the ticks that `elapsed`, the time since the last call, makes due. After the
    /// match, calling it keeps the connection for a rematch. If the server's state cannot be loaded, it returns the error
    /// and [leaves](Self::leave). So it does if the simulation fails, and every later call then returns that error.
    pub fn update(&mut self, elapsed: Duration) -> Result<Status, NetError> {
        self.run(elapsed, &mut |local, _| local.take_sample())
    }

    /// Like [`update`](Self::update), but asks `input(seat, sim)` for the player's input, once a tick. This suits bots.
    pub fn update_with(
        &mut self,
        elapsed: Duration,
        mut input: impl FnMut(usize, &S) -> S::Input,
    ) -> Result<Status, NetError> {
        self.run(elapsed, &mut |local, sim| input(local.seat, sim))
    }

    fn run(&mut self, elapsed: Duration, sample: &mut Sampler<S>) -> Result<Status, NetError> {
        // A repair goes back to the server's frame at the time that it was asked.
        self.history.begin_update(self.repairs.desync.map(|desync| desync.agreed));
        if self.status.is_over() && !self.is_connected() {
            return self.history.outcome(self.status);
        }
        self.outcome = self.outcome.map(|(result, age)| (result, age.saturating_add(elapsed)));
        self.history.stopwatch.pass_time(elapsed, self.status == Status::Playing);
        let (shown, was_over) = (self.frame(), self.status.is_over());
        for message in self.receive(elapsed) {
            // A client that cannot take the state gives up its seat.
            self.take_message(message).inspect_err(|_| self.leave())?;
        }
        if self.is_active() {
            self.take_terms()?;
            match self.play(elapsed, shown, sample) {
                Ok(ticks) => self.connection.timer.pass(Duration::ZERO, ticks),
                Err(error) => self.history.fail(error),
            }
            if let Some(server) = self.server.filter(|_| self.phase.has_state()) {
                self.repairs.compare(server, self.connection.server, &mut self.history);
            }
        }
        if self.history.failure().is_some() {
            self.leave();
        }
        self.review();
        let port = &mut self.connection.endpoint.port;
        if self.phase.clock().is_some() {
            self.history.stopwatch.note(self.history.timeline.frame(), &mut port.stats);
        }
        port.is_playing = self.status == Status::Playing;
        self.report(self.status == Status::Finished && !was_over)?;
        self.history.outcome(self.status)
    }

    /// Takes the packets, and returns the messages.
    fn receive(&mut self, elapsed: Duration) -> Vec<ServerMessage> {
        let mut messages = Vec::new();
        self.arrivals.clear();
        self.connection.receive(elapsed, |received| match received {
            Received::Packet(ServerPacket::Play { round, state, rows }) if Some(round) == self.phase.round() => {
                if let Some(incoming) = self.phase.rows_mut() {
                    incoming.receive(rows);
                }
                let Some(state) = state else { return };
                if let Some((report, player)) = state.inputs.zip(self.player.as_mut()) {
                    self.arrivals.extend(report.closest);
                    player.acknowledge(state.frame.saturating_add(report.buffered));
                }
                if self.server.is_none_or(|known| (known.frame, known.stage) <= (state.frame, state.stage)) {
                    self.server = Some(state);
                }
            }
            Received::Message(message) => messages.push(message),
            Received::Packet(_) => {}
        });
        messages
    }

    fn report(&mut self, is_last: bool) -> Result<(), SimError> {
        let (Some(round), None | Some((Status::Finished, _))) = (self.phase.round(), self.outcome) else {
            match self.outcome {
                _ if self.owes_greeting() => self.connection.idle(&ClientPacket::Idle),
                Some((Status::Left | Status::Refused { .. }, _)) => self.connection.idle(&ClientPacket::Leaving),
                _ if self.is_connected() => self.connection.idle(&ClientPacket::Idle),
                _ => {}
            }
            return Ok(());
        };
        let times = if is_last { LAST_REPORTS } else { self.connection.timer.poll(self.send_rate).into() };
        let (rows, done) = (self.phase.rows().map(IncomingRows::receipt), self.status == Status::Finished);
        let Repairs { states, desync, .. } = self.repairs;
        let progress = Progress { states, rows: rows.unwrap_or_default(), desync, done };
        let (sim, room) = (self.sim(), self.connection.link().max_payload_bytes());
        let player = self.player.as_ref().filter(|_| times > 0 && !done);
        let unsent = player.map(|it| it.unacknowledged(sim.layout(), sim.tick_rate().max(8), room)).transpose()?;
        let batch = (self.send_rate.ticks as u8).max(self.stride().ceil() as u8);
        let moves = unsent.as_ref().filter(|(_, rows)| !rows.is_empty()).map(|(first, rows)| Moves {
            first: *first,
            batch,
            rows,
        });
        self.connection.send(&ClientPacket::Play { round, progress, moves }, times);
        Ok(())
    }
}

impl<S: Simulate<'static>, T> Client<S, T> {
    /// Compares our match with the server's, and tells it that we have loaded.
    fn take_terms(&mut self) -> Result<(), SimError> {
        let Some(terms) = self.connection.terms.take_if(|_| self.phase.round().is_none()) else { return Ok(()) };
        let (server, timeline) = (self.connection.server, &mut self.history.timeline);
        // An end before our first frame shows up as a difference, like any other.
        let end = terms.rules.end.filter(|&end| end >= timeline.frame());
        let rules = MatchRules { end, check_interval: terms.rules.check_interval.max(1), ..terms.rules };
        end.map_or(Ok(()), |end| timeline.end_at(end))?;
        let greeting = Greeting::new(timeline, rules, Seats::NONE)?;
        self.refusal = greeting.check(&terms.greeting, server, Seats::NONE, StateFrom::Them).err();
        self.connection.queue(&ClientMessage::Greeting { round: terms.round, greeting: Box::new(greeting) });
        self.history.check_interval = rules.check_interval;
        self.phase = Phase::Loaded { round: terms.round };
        self.player = self.connection.seat().map(|seat| LocalPlayer::new(seat, self.sim().tick_rate()));
        if let Some(refusal) = &self.refusal {
            warn!(%refusal, "this client has built another match than the server");
            self.history.notices.push(Notice::Refused { peer: server });
            self.conclude(Status::Refused { peer: server });
        }
        Ok(())
    }

    fn take_message(&mut self, message: ServerMessage) -> Result<(), SimError> {
        let (current, is_active) = (self.phase.round(), self.is_active());
        match message {
            ServerMessage::Evidence { round, clip } if Some(round) == current => {
                self.repairs.take_evidence(self.connection.server, clip, &mut self.history);
            }
            ServerMessage::Subscription { round, frame, offset, last } if Some(round) == current && is_active => {
                self.phase.subscribe(frame, offset, &last, &mut self.history)?;
            }
            ServerMessage::State { round, snapshot } if Some(round) == current && is_active => {
                self.repairs.take_state(snapshot.as_ref(), &mut self.history)?;
                self.phase.on_state();
            }
            _ => {}
        }
        Ok(())
    }

    fn is_active(&self) -> bool {
        self.outcome.is_none() && self.history.failure().is_none()
    }

    fn conclude(&mut self, result: Status) {
        self.outcome.get_or_insert((result, Duration::ZERO));
        self.history.stop_recording();
    }

    /// Whether there can be another match on this connection.
    fn is_connected(&self) -> bool {
        self.outcome.is_none_or(|(result, _)| result.keeps_connection()) && self.connection.dismissal().is_none()
    }

    /// Whether it is refused, and its greeting is still on the way. The server needs that to name the difference, and
    /// reads nothing from a client that has said that it is leaving.
    fn owes_greeting(&self) -> bool {
        matches!(self.outcome, Some((Status::Refused { .. }, age)) if age < GREETING_WAIT)
            && !self.connection.link().is_flushed()
    }

    fn review(&mut self) {
        let (has_ended, stage) = (self.history.timeline.ended(), self.server.map_or(Stage::Waiting, |it| it.stage));
        if has_ended && stage == Stage::Ended && self.repairs.agrees_on(self.confirmed()) {
            self.conclude(Status::Finished);
        } else if let Some(result) = self.outcome.is_none().then(|| self.connection.interruption()).flatten() {
            self.conclude(result);
        }
        let may_get_evidence = |age| age < EVIDENCE_WAIT || self.connection.link().is_transferring();
        let status = match self.outcome {
            _ if self.status.is_over() => self.status,
            Some((Status::Left | Status::Refused { .. }, age)) if age < FAREWELL || self.owes_greeting() => {
                Status::Ending
            }
            Some((Status::Finished, age))
                if self.repairs.awaits_evidence && may_get_evidence(age) && self.is_connected() =>
            {
                Status::Ending
            }
            Some((result, _)) => result,
            None if stage == Stage::Waiting => Status::Connecting,
            None if has_ended => Status::Ending,
            None if self.phase.clock().is_none() => Status::Joining,
            None => Status::Playing,
        };
        set_status(&mut self.status, status);
    }
}

/// What this machine's player does.
impl<S: Simulate<'static>, T> Client<S, T> {
    /// Gives the latest input for this client's [seat](Self::seat). Samples within one tick are
    /// [merged](tickback::Input::merge); a tick with none [predicts](tickback::Input::predict) from the last.
    pub fn set_input(&mut self, seat: usize, input: S::Input) -> Result<(), NetError> {
        let is_playing = self.phase.clock().is_some();
        local_seat(&mut self.player, seat)?.add_sample(input, is_playing);
        Ok(())
    }

    /// Like [`send_command`](Self::send_command), for a command that is already encoded.
    pub fn send_command_bytes(&mut self, seat: usize, command: &[u8]) -> Result<(), NetError> {
        local_seat(&mut self.player, seat)?.queue_command(self.history.timeline.sim(), command)
    }

    /// Changes the [input delay](ClientSettings::input_delay) at any time. The picture waits or skips ahead by the
    /// difference; the server notices nothing.
    pub fn set_input_delay(&mut self, frames: u32) -> Result<(), NetError> {
        let settings = self.connection.settings.input_delay(frames);
        settings.check()?;
        self.connection.settings = settings;
        Ok(())
    }

    /// Gives up the seat and the connection, also after the match. Keep updating until the status is over.
    pub fn leave(&mut self) {
        if self.is_connected() {
            self.history.stop_recording();
            self.outcome = Some((Status::Left, Duration::ZERO));
            set_status(&mut self.status, Status::Ending);
        }
    }

    /// Keeps the connection and the seat for the server's next match. The terms come when the server
    /// [begins](crate::Server::rematch) it.
    pub fn into_connection(mut self) -> Connection<T> {
        self.connection.endpoint.port.is_playing = false;
        self.connection
    }
}

fn local_seat<I>(player: &mut Option<LocalPlayer<I>>, seat: usize) -> Result<&mut LocalSeat<I>, NetError> {
    player.as_mut().map(|player| &mut player.local).filter(|local| local.seat == seat).ok_or(NetError::NotLocal(seat))
}

impl<G: Game, T> Client<Simulation<'static, G>, T> {
    /// Queues a command. They go out one a tick, and each takes effect once, in order, on the same frame everywhere,
    /// however late it reaches the server. Up to 256 may wait, as they do while the seat is empty. Those of over 64
    /// bytes go at up to 16 KiB a second.
    pub fn send_command(&mut self, seat: usize, command: &G::Command) -> Result<(), NetError> {
        self.send_command_bytes(seat, &encode_command(self.sim().layout(), command)?)
    }
}
