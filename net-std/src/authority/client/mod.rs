//! A server's client: it predicts its own player at once, and reconciles by rollback with the inputs that the server used.
//!
//! Each update hears the server, plays (`play`), compares checksums (`repair`) and reports.

mod clock;
mod connection;
mod feed;
mod hands;
mod play;
mod reading;
mod repair;
mod settings;
mod viewer;

use std::time::Duration;

use tickback::{Game, SimError, Simulate, Simulation, Timeline};

use crate::authority::server::cadence::Cadence;
use crate::authority::server::prepare;
use crate::authority::server::wire::{Arrival, Grant, Moves, News, Progress, Pulse, Report, Request, Stage, Start};
use crate::p2p::history::History;
use crate::p2p::roster::Seats;
use crate::p2p::stats::Stopwatch;
use crate::present::participant::encode_command;
use crate::{NetError, Notice, PeerId, Refusal, Role, Stats, Status, Transport, limits};
use clock::Clock;
pub use connection::Connection;
use connection::Heard;
use feed::Feed;
use hands::Hands;
use play::Sampler;
use repair::Check;
pub use settings::ClientSettings;
pub use viewer::Viewer;

/// How long a client says that it is leaving. If none of that gets through, its seat is held for it.
const FAREWELL: Duration = Duration::from_millis(300);
/// The longest that the result waits for the server's side of a desync.
const EVIDENCE_WAIT: Duration = Duration::from_secs(3);
/// What may be a client's last word is said this many times.
const LAST_REPORTS: usize = 3;

/// One player's or spectator's part in a [`Server`](crate::Server)'s match. It is used like a
/// [`Session`](crate::Session): call [`set_input`](Self::set_input) and [`update`](Self::update) once for each picture
/// drawn, until the status [is over](Status::is_over).
pub struct Client<S: Simulate<'static>, T> {
    connection: Connection<T>,
    pub(crate) history: History<S>,
    /// Which of the server's matches this is, and our seat in it, once the terms have come.
    round: Option<u32>,
    seat: Option<usize>,
    /// The newest word of the server.
    pulse: Option<Pulse>,
    arrivals: Vec<Arrival>,
    feed: Option<Feed>,
    /// It starts when the client has caught up with a running match.
    clock: Option<Clock>,
    /// The frames that the last two updates covered.
    strides: [f64; 2],
    hands: Hands<S::Input>,
    check: Check,
    cadence: Cadence,
    stopwatch: Stopwatch,
    /// The window is full.
    stalled: bool,
    refusal: Option<Refusal>,
    /// What `Ending` will turn into, and how long that has been known.
    result: Option<(Status, Duration)>,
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
        connection.port.stats = Stats::default();
        let mut client = Self {
            connection,
            stopwatch: Stopwatch::new(timeline.frame()),
            history: History::new(timeline, Seats::NONE, u32::MAX),
            round: None,
            seat: None,
            pulse: None,
            arrivals: Vec::new(),
            feed: None,
            clock: None,
            strides: [0.0; 2],
            hands: Hands::new(),
            check: Check::default(),
            cadence: Cadence::new(tick_rate, settings.send_rate),
            stalled: false,
            refusal: None,
            result: None,
            status: Status::Connecting,
        };
        client.take_terms()?;
        Ok(client)
    }

    /// Exchanges datagrams and plays the ticks that `elapsed`, the time since the last call, makes due. After the
    /// match, calling it keeps the connection for a rematch. If the server's state cannot be loaded, it returns the error
    /// and [leaves](Self::leave). So it does if the simulation fails, and every later call then returns that error.
    pub fn update(&mut self, elapsed: Duration) -> Result<Status, NetError> {
        self.run(elapsed, &mut |_, hands, _| hands.take_sample())
    }

    /// Like [`update`](Self::update), but asks `input(seat, sim)` for the player's input, once a tick. This suits bots.
    pub fn update_with(
        &mut self,
        elapsed: Duration,
        mut input: impl FnMut(usize, &S) -> S::Input,
    ) -> Result<Status, NetError> {
        self.run(elapsed, &mut |seat, _, sim| input(seat, sim))
    }

    fn run(&mut self, elapsed: Duration, sample: &mut Sampler<S>) -> Result<Status, NetError> {
        self.history.fresh_rows.clear();
        if self.status.is_over() && !self.is_connected() {
            return self.history.outcome(self.status);
        }
        self.result = self.result.map(|(result, known_for)| (result, known_for.saturating_add(elapsed)));
        self.stopwatch.pass_time(elapsed, self.status == Status::Playing);
        let (shown, was_over) = (self.frame(), self.status.is_over());
        let mut ticks = 0;
        let (start, evidence) = self.receive(elapsed);
        if self.result.is_none() && self.history.failure().is_none() {
            self.take_terms()?;
            let taken = start.map_or(Ok(()), |start| self.take_start(start));
            // A client that cannot take the state gives up its seat.
            taken.inspect_err(|_| self.leave())?;
            match self.play(elapsed, shown, sample) {
                Ok(played) => ticks = played,
                Err(error) => self.history.error = Some(error),
            }
            self.compare_states();
        }
        if self.history.failure().is_some() {
            self.leave();
        }
        evidence.into_iter().for_each(|clip| self.take_evidence(clip));
        self.review();
        if self.clock.is_some() {
            self.stopwatch.note(self.history.timeline.frame(), &mut self.connection.port.stats);
        }
        self.connection.port.playing = self.status == Status::Playing;
        let is_last = self.status == Status::Finished && !was_over;
        let reports = if is_last { LAST_REPORTS } else { self.cadence.is_due(elapsed, ticks).into() };
        self.report(reports);
        self.history.outcome(self.status)
    }

    /// Returns the newest frame to go on from, and the server's side of a desync, if they came.
    fn receive(&mut self, elapsed: Duration) -> (Option<Start>, Option<Vec<u8>>) {
        let (mut start, mut evidence) = (None, None);
        self.connection.receive(elapsed, |heard| match heard {
            Heard::News(News::Play { round, pulse, offset, bytes }) if Some(round) == self.round => {
                self.feed.iter_mut().for_each(|feed| feed.hear(offset, bytes));
                let Some(pulse) = pulse else { return };
                if let Some(receipt) = pulse.receipt.filter(|_| self.result.is_none()) {
                    self.arrivals.extend(receipt.closest.filter(|_| self.clock.is_some()));
                    self.hands.acknowledged = self.hands.acknowledged.max(pulse.frame.saturating_add(receipt.buffered));
                }
                if self.pulse.is_none_or(|known| (known.frame, known.stage) <= (pulse.frame, pulse.stage)) {
                    self.pulse = Some(pulse);
                }
            }
            Heard::Grant(Grant::Start(new)) if Some(new.round) == self.round => start = Some(new),
            Heard::Grant(Grant::Evidence { round, clip }) if Some(round) == self.round => evidence = Some(clip),
            _ => {}
        });
        (start, evidence)
    }

    fn report(&mut self, times: usize) {
        let (Some(round), None | Some((Status::Finished, _))) = (self.round, self.result) else {
            return match self.result {
                Some((Status::Left | Status::Refused { .. }, _)) => self.connection.idle(&Report::Leaving),
                _ if self.is_connected() => self.connection.idle(&Report::Idle),
                _ => {}
            };
        };
        if times == 0 {
            return;
        }
        let (have, missing) = self.feed.as_ref().map_or((0, 0), Feed::progress);
        let (starts, desync, done) = (self.check.starts, self.check.desync, self.status == Status::Finished);
        let progress = Progress { starts, have, missing, desync, done };
        let (first, patches) =
            self.hands.unacknowledged(self.sim().layout().input_bytes(), self.sim().tick_rate().max(8));
        let batch = (self.cadence.batch() as u8).max(self.stride().ceil() as u8);
        for _ in 0..times {
            let moves = (!patches.is_empty() && !done).then_some(Moves { first, batch, patches: &patches });
            self.connection.send(&Report::Play { round, progress, moves });
        }
    }
}

impl<S: Simulate<'static>, T> Client<S, T> {
    /// Compares our match with the server's, and tells it that we have loaded.
    fn take_terms(&mut self) -> Result<(), SimError> {
        let Some(terms) = self.connection.terms.take_if(|_| self.round.is_none()) else { return Ok(()) };
        let (server, timeline) = (self.connection.server, &mut self.history.timeline);
        // An end before our first frame shows up as a difference, like any other.
        let end = terms.end.filter(|&end| end >= timeline.frame());
        let greeting = prepare(timeline, terms.check_interval.max(1), end)?;
        self.refusal = greeting.check(&terms.greeting, server, Seats::NONE).err();
        self.connection.request(&Request::Greeting { round: terms.round, greeting: Box::new(greeting) });
        self.history.check_interval = terms.check_interval.max(1);
        (self.round, self.seat) = (Some(terms.round), self.connection.seat());
        if self.refusal.is_some() {
            self.history.notices.push(Notice::Refused { peer: server });
            self.conclude(Status::Refused { peer: server });
        }
        Ok(())
    }

    fn conclude(&mut self, result: Status) {
        self.result.get_or_insert((result, Duration::ZERO));
        self.history.stop_recording();
    }

    /// Whether there can be another match on this connection.
    fn is_connected(&self) -> bool {
        self.result.is_none_or(|(result, _)| result.keeps_connection()) && self.connection.dismissal.is_none()
    }

    fn review(&mut self) {
        let has_ended = self.history.timeline.ended();
        let agrees = self.check.desync.is_none() && self.check.comparison.agreed == Some(self.confirmed());
        if has_ended && agrees && self.pulse.is_some_and(|pulse| pulse.stage == Stage::Ended) {
            self.conclude(Status::Finished);
        } else if let Some(result) = self.connection.interruption() {
            self.conclude(result);
        }
        self.status = match self.result {
            _ if self.status.is_over() => self.status,
            Some((Status::Left | Status::Refused { .. }, known_for)) if known_for < FAREWELL => Status::Ending,
            Some((Status::Finished, known_for))
                if self.check.awaits_evidence && known_for < EVIDENCE_WAIT && self.is_connected() =>
            {
                Status::Ending
            }
            Some((result, _)) => result,
            None if self.pulse.is_none_or(|pulse| pulse.stage == Stage::Waiting) => Status::Connecting,
            None if has_ended => Status::Ending,
            None if self.clock.is_none() => Status::Joining,
            None => Status::Playing,
        };
    }
}

/// What this machine's player does.
impl<S: Simulate<'static>, T> Client<S, T> {
    /// Gives the latest input for this client's [seat](Self::seat). Samples within one tick are
    /// [merged](tickback::Input::merge); a tick with none [predicts](tickback::Input::predict) from the last.
    pub fn set_input(&mut self, seat: usize, input: S::Input) -> Result<(), NetError> {
        self.check_seat(seat)?;
        // A press from before the match must not act in it.
        self.hands.add_sample(input, self.clock.is_some());
        Ok(())
    }

    /// Like [`send_command`](Self::send_command), for a command that is already encoded.
    pub fn send_command_bytes(&mut self, seat: usize, command: &[u8]) -> Result<(), NetError> {
        self.check_seat(seat)?;
        self.sim().layout().check_command(command.len())?;
        self.sim().check_command(command)?;
        self.hands.queue_command(seat, command)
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
            (self.result, self.status) = (Some((Status::Left, Duration::ZERO)), Status::Ending);
        }
    }

    /// Keeps the connection and the seat for the server's next match. The terms come when the server
    /// [begins](crate::Server::rematch) it.
    pub fn into_connection(mut self) -> Connection<T> {
        self.connection.port.playing = false;
        self.connection
    }

    fn check_seat(&self, seat: usize) -> Result<(), NetError> {
        if self.is_local(seat) { Ok(()) } else { Err(NetError::NotLocal(seat)) }
    }
}

impl<G: Game, T> Client<Simulation<'static, G>, T> {
    /// Queues a command. They go out one a tick, and each takes effect once, in order, on the same frame everywhere,
    /// however late it reaches the server. Up to 256 may wait.
    pub fn send_command(&mut self, seat: usize, command: &G::Command) -> Result<(), NetError> {
        self.send_command_bytes(seat, &encode_command(self.sim().layout(), command)?)
    }
}
