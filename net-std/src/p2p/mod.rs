//! A match between peers, with prediction and rollback by GGRS.
//!
//! `phase` has the phases and the ways between them, and each has a file: `connect`, `change`, `play` and `follow`.
//! `update` calls them in order. `membership` decides who stays, `rejoin` which of two groups gives way, `serve` feeds
//! followers, `desync` handles disagreement, and `quorum` and `ending` find the one result. `resume` hands out a saved
//! match before the start, and `delay` finds the input delay of lockstep.

mod bridge;
mod change;
mod clock;
mod connect;
mod delay;
mod desync;
mod ending;
mod follow;
mod lobby;
mod local_inputs;
mod membership;
mod mesh;
mod pace;
mod peer;
mod phase;
mod play;
mod quorum;
mod reading;
mod rejoin;
mod resume;
mod roster;
mod serve;
mod settings;
mod update;
mod wire;

use std::time::Duration;

use tickback::{Game, SimError, Simulate, Simulation, Timeline};

use crate::game::{Greeting, History, set_status};
use crate::input::encode_command;
use crate::{Key, NetError, PeerId, Player, Refusal, Stats, Status, Transport, limits};
use clock::GroupClock;
use connect::Connecting;
use desync::Dispute;
use ending::Outcome;
pub use lobby::Lobby;
use local_inputs::LocalInputs;
use mesh::Mesh;
use pace::Pace;
use peer::Peer;
use phase::Phase;
use quorum::Quorum;
use rejoin::Rejoins;
pub use settings::{OnDesync, SessionSettings};

/// One machine's part in a match. Call [`set_input`](Self::set_input) and [`update`](Self::update) once for each
/// picture drawn, until the status [is over](Status::is_over).
///
/// `S` is usually a [`Simulation`].
pub struct Session<S: Simulate<'static>, T> {
    mesh: Mesh<T>,
    pub(crate) history: History<S>,
    locals: LocalInputs<S::Input>,
    greeting: Greeting,
    refusal: Option<Refusal>,
    phase: Phase<S::Input>,
    pace: Pace,
    clock: GroupClock,
    /// The frame on which this machine last found that it had been stopped, until it has caught up with the others.
    stopped_at: Option<u32>,
    quorum: Quorum,
    rejoins: Rejoins,
    dispute: Dispute,
    outcome: Outcome,
    /// What the last update returned.
    status: Status,
}

impl<S: Simulate<'static>, T: Transport> Session<S, T> {
    /// Starts to connect. Every machine must bring the same simulation, and `players` has one entry for each seat.
    /// If the match is already under way, this machine joins it. To have the host choose the setup, use a [`Lobby`].
    ///
    /// To resume a match, one machine brings the simulation [loaded](crate::replay::Save::load) from its save. Those
    /// that bring frame 0 of the same setup and seed are sent that state.
    pub fn new(sim: S, players: &[Player], transport: T, settings: SessionSettings) -> Result<Self, NetError> {
        check_seat_count(&sim, players)?;
        check_settings(&sim, settings)?;
        Lobby::new(players, transport, settings)?.start(sim)
    }

    /// Watches a match, a little behind its confirmed frame. No seat is local, and at least one of the players must
    /// [add](Self::add_spectator) this machine.
    pub fn spectate(sim: S, players: &[Player], transport: T, settings: SessionSettings) -> Result<Self, NetError> {
        check_seat_count(&sim, players)?;
        check_settings(&sim, settings)?;
        Lobby::spectate(players, transport, settings)?.start(sim)
    }

    fn on(mut mesh: Mesh<T>, sim: S) -> Result<Self, NetError> {
        let (settings, seats, tick_rate) = (mesh.settings, sim.layout().seats(), sim.tick_rate());
        check_settings(&sim, settings)?;
        let roster = mesh.terms.as_ref().map_or(mesh.seats(), |terms| terms.roster);
        (roster | mesh.seats()).iter().try_for_each(|seat| SimError::check_range("seat", seat, 0..=seats - 1))?;
        let (rules, layout, pace) = (settings.rules(tick_rate), sim.layout(), Pace::new(tick_rate));
        let delay = settings.input_delay.input_delay(tick_rate);
        let mut timeline = Timeline::new(sim, settings.timeline(tick_rate))?;
        rules.end.map_or(Ok(()), |end| timeline.end_at(end))?;
        mesh.endpoint.port.stats = Stats::default();
        Ok(Self {
            greeting: Greeting::new(&mut timeline, rules, mesh.own)?,
            history: History::new(timeline, roster, rules.check_interval),
            locals: LocalInputs::new(mesh.own, layout, tick_rate, delay)?,
            refusal: None,
            phase: Phase::Connecting(Connecting::new(roster)),
            clock: GroupClock::new(pace.period(), settings.window_at(tick_rate) + delay),
            pace,
            stopped_at: None,
            quorum: Quorum::default(),
            rejoins: Rejoins::default(),
            dispute: Dispute::NONE,
            outcome: Outcome::Open { ended_for: Duration::ZERO },
            status: Status::Connecting,
            mesh,
        })
    }

    /// Exchanges datagrams and plays the ticks that `elapsed`, the time since the last call, makes due.
    ///
    /// If the simulation fails, this machine [leaves](Self::leave), and this call and every later one return the error.
    pub fn update(&mut self, elapsed: Duration) -> Result<Status, NetError> {
        self.run(elapsed, &mut |local, _| local.take_sample())
    }

    /// Like [`update`](Self::update), but asks `input(seat, sim)` for each local seat's input, once a tick. This
    /// suits bots.
    pub fn update_with(
        &mut self,
        elapsed: Duration,
        mut input: impl FnMut(usize, &S) -> S::Input,
    ) -> Result<Status, NetError> {
        self.run(elapsed, &mut |local, sim| input(local.seat, sim))
    }
}

/// What this machine's players do.
impl<S: Simulate<'static>, T> Session<S, T> {
    /// Gives a local seat's latest input. Samples within one tick are [merged](tickback::Input::merge); a tick with none
    /// [predicts](tickback::Input::predict) from the last.
    pub fn set_input(&mut self, seat: usize, input: S::Input) -> Result<(), NetError> {
        self.locals.seat(seat)?.add_sample(input, !matches!(self.status, Status::Connecting | Status::Joining));
        Ok(())
    }

    /// Like [`send_command`](Self::send_command), for a command that is already encoded.
    pub fn send_command_bytes(&mut self, seat: usize, command: &[u8]) -> Result<(), NetError> {
        self.locals.seat(seat)?.queue_command(self.history.timeline.sim(), command)
    }

    /// Changes this machine's input delay, 0 to 16 frames, at any time and without a pause. A longer delay fills the
    /// gap by [prediction](tickback::Input::predict); a shorter one merges the samples of the ticks that it skips.
    /// In lockstep, the delay then no longer follows the connection.
    pub fn set_input_delay(&mut self, frames: u32) -> Result<(), NetError> {
        let settings = self.mesh.settings.input_delay(frames);
        settings.check(None)?;
        self.mesh.settings = settings;
        self.locals.set_delay(frames);
        Ok(())
    }

    /// Tells the others that this machine is going, so that they need not wait for a time-out. Keep updating until
    /// the status is over.
    pub fn leave(&mut self) {
        if self.outcome.result().is_none() {
            self.conclude(Status::Left);
            set_status(&mut self.status, Status::Ending);
        }
    }
}

impl<G: Game, T> Session<Simulation<'static, G>, T> {
    /// Queues a local seat's command. It goes out with the next input, one a tick and in order, and takes effect once,
    /// on the same frame everywhere. Up to 256 may wait. Those of over 64 bytes go at up to 16 KiB a second.
    pub fn send_command(&mut self, seat: usize, command: &G::Command) -> Result<(), NetError> {
        self.locals.seat(seat)?;
        self.send_command_bytes(seat, &encode_command(self.sim().layout(), command)?)
    }
}

/// Who may take part.
impl<S: Simulate<'static>, T> Session<S, T> {
    /// Lets another machine join into a free seat. Every player must do the same; the newcomer builds its session as
    /// they did. A machine that was dropped needs no invitation to come back, unless its program has
    /// restarted under another [`PeerId`].
    pub fn invite(&mut self, peer: PeerId, seat: usize) -> Result<(), NetError> {
        SimError::check_range("seat", seat, 0..=self.sim().layout().seats() - 1)?;
        self.mesh.invite(peer, seat, self.phase.roster())
    }

    /// Lets another machine [watch](Self::spectate), at any time. Up to 64 may. Play never waits for one.
    pub fn add_spectator(&mut self, peer: PeerId) -> Result<(), NetError> {
        self.mesh.add_spectator(peer)
    }

    /// Opens the link to one machine with a key that only the two have, in place of the [match's](SessionSettings::key).
    /// No other player can then pose as either to the other.
    ///
    /// Both must set it, before they first update with the other listed or invited. It holds for later matches too.
    pub fn set_peer_key(&mut self, peer: PeerId, key: Key) {
        self.mesh.set_key(peer, key);
    }

    /// Forgets a machine. If it is playing, it loses its seats and cannot come back.
    pub fn remove_peer(&mut self, peer: PeerId) {
        self.mesh.remove(peer);
        self.mesh.banned.insert(peer);
    }

    /// Keeps the connections for another match, less those to machines that have left or dropped out. To the
    /// others, doing this before the match is over is leaving it.
    pub fn into_lobby(mut self) -> Lobby<T> {
        self.conclude(Status::Left);
        let (timeout, mut mesh) = (self.mesh.settings.timeout, self.mesh);
        // Those who played to the end may since have stopped updating, to show the result.
        let played_out = matches!(self.status, Status::Finished | Status::Unconfirmed { .. } | Status::Desynced { .. });
        let is_heard = |peer: &Peer| peer.link.is_open() && peer.link.silent_for() <= timeout;
        let stays = |peer: &Peer| is_heard(peer) || (played_out && self.history.taken.includes(peer.seats));
        mesh.retain(|peer| (peer.seats.is_empty() || stays(peer)) && !peer.has_quit() && !peer.is_gone);
        mesh.enter_round(mesh.round.saturating_add(1));
        mesh.endpoint.port.is_playing = false;
        Lobby::on(mesh)
    }
}

fn check_settings(sim: &impl Simulate<'static>, settings: SessionSettings) -> Result<(), SimError> {
    limits::tick_rate(sim.tick_rate())?;
    settings.check(Some(sim.tick_rate()))
}

fn check_seat_count(sim: &impl Simulate<'static>, players: &[Player]) -> Result<(), NetError> {
    let (players, seats) = (players.len(), sim.layout().seats());
    if players == seats { Ok(()) } else { Err(NetError::SeatCount { players, seats }) }
}
