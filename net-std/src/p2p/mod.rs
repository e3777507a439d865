//! A match between peers, with prediction and rollback by GGRS.
//!
//! Each update receives, acts according to the [`Phase`], and sends. The phases have a file each: `connect`, `change`,
//! `play` and `follow`. `serve` feeds followers, `desync` handles disagreement, and `ending` finds the result.

pub(crate) mod audit;
mod bridge;
mod change;
mod connect;
mod desync;
mod ending;
mod follow;
pub(crate) mod greeting;
pub(crate) mod history;
mod lobby;
mod locals;
mod log;
mod mesh;
mod moves;
mod pace;
mod peer;
mod play;
mod reading;
pub(crate) mod roster;
mod serve;
mod settings;
pub(crate) mod stats;
mod status;
mod wire;

use std::time::Duration;

use tickback::{Game, Input, SimError, Simulate, Simulation, Timeline};

use crate::present::participant::encode_command;
use crate::{Key, NetError, PeerId, Transport, limits};
use bridge::Bridge;
use desync::Evidence;
use follow::{Follower, Rejoins};
use greeting::Greeting;
pub use greeting::Refusal;
use history::History;
pub use lobby::Lobby;
use locals::{LocalSeat, Locals};
use mesh::{Mesh, Rhythm};
use pace::Pace;
use peer::Peer;
use roster::View;
pub use settings::{OnDesync, Player, SessionSettings};
use stats::Stopwatch;
pub use stats::{PeerStats, Stats, Traffic};
pub use status::{Notice, Status};
use wire::{Message, Progress, Stance};

/// One machine's part in a match. Call [`set_input`](Self::set_input) and [`update`](Self::update) once for each
/// picture drawn, until the status [is over](Status::is_over).
///
/// `S` is usually a [`Simulation`].
pub struct Session<S: Simulate<'static>, T> {
    mesh: Mesh<T>,
    pub(crate) history: History<S>,
    locals: Locals<S::Input>,
    greeting: Greeting,
    refusal: Option<Refusal>,
    load_error: Option<SimError>,
    phase: Phase<S::Input>,
    /// Until the start, the roster is the one expected. A follower's is empty.
    view: View,
    /// The time since the phase began, or last got further.
    waited: Duration,
    pace: Pace,
    stopwatch: Stopwatch,
    rejoins: Rejoins,
    evidence: Evidence,
    /// What `Ending` will turn into, and how long that has been known.
    result: Option<(Status, Duration)>,
    status: Status,
}

enum Phase<I: Input> {
    Connecting {
        ready: bool,
    },
    /// The picture stands still while the members agree on a view and its first frame.
    Changing,
    Playing(Box<Bridge<I>>),
    Following(Follower),
}

type Sampler<'a, S> =
    dyn FnMut(&mut LocalSeat<<S as Simulate<'static>>::Input>, &S) -> <S as Simulate<'static>>::Input + 'a;

impl<S: Simulate<'static>, T: Transport> Session<S, T> {
    /// Starts to connect. Every machine must bring the same simulation, and `players` has one entry for each seat.
    /// If the match is already under way, this machine joins it. To have the host choose the setup, use a [`Lobby`].
    pub fn new(sim: S, players: &[Player], transport: T, settings: SessionSettings) -> Result<Self, NetError> {
        check_seat_count(&sim, players)?;
        Lobby::new(players, transport, settings)?.start(sim)
    }

    /// Watches a match, a little behind its confirmed frame. No seat is local, and at least one of the players must
    /// [add](Self::add_spectator) this machine.
    pub fn spectate(sim: S, players: &[Player], transport: T, settings: SessionSettings) -> Result<Self, NetError> {
        check_seat_count(&sim, players)?;
        Lobby::spectate(players, transport, settings)?.start(sim)
    }

    fn on(mut mesh: Mesh<T>, sim: S) -> Result<Self, NetError> {
        let (settings, seats, tick_rate) = (mesh.settings, sim.layout().seats(), sim.tick_rate());
        limits::tick_rate(tick_rate)?;
        let roster = mesh.terms.as_ref().map_or(mesh.seats(), |terms| terms.roster);
        (roster | mesh.seats()).iter().try_for_each(|seat| SimError::check_range("seat", seat, 0..=seats - 1))?;
        let mut timeline = Timeline::new(sim, settings.timeline())?;
        settings.end.map_or(Ok(()), |end| timeline.end_at(end))?;
        mesh.stats = Stats::default();
        Ok(Self {
            greeting: Greeting::new(&mut timeline, &settings, mesh.own)?,
            stopwatch: Stopwatch::new(timeline.frame()),
            history: History::new(timeline, roster, settings.check_interval),
            locals: Locals::new(mesh.own, settings.input_delay),
            refusal: None,
            load_error: None,
            phase: Phase::Connecting { ready: false },
            view: View { generation: 0, roster },
            waited: Duration::ZERO,
            pace: Pace::new(tick_rate),
            rejoins: Rejoins::default(),
            evidence: Evidence::default(),
            result: None,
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

    fn run(&mut self, elapsed: Duration, sample: &mut Sampler<S>) -> Result<Status, NetError> {
        self.history.fresh_rows.clear();
        if matches!(
            self.status,
            Status::TimedOut { .. } | Status::Refused { .. } | Status::Dismissed { .. } | Status::Left
        ) {
            return self.history.outcome(self.status);
        }
        self.pass_time(elapsed);
        self.mesh.receive(elapsed);
        self.exchange_greetings();
        let had_result = self.result.is_some();
        let played = if self.history.failure().is_none() { self.act(sample) } else { Ok(false) };
        let ticked = match played {
            Err(NetError::Sim(error)) => {
                self.history.error = Some(error);
                false
            }
            other => other?,
        };
        if self.history.failure().is_some() {
            self.leave();
        } else {
            self.compare_states();
            self.serve_followers();
        }
        self.review();
        self.measure();
        self.send(ticked, had_result);
        self.history.outcome(self.status)
    }

    /// Does all that may run the simulation, and says whether a move was made.
    fn act(&mut self, sample: &mut Sampler<S>) -> Result<bool, NetError> {
        self.read_messages()?;
        let frame = self.frame();
        if self.result.is_none() {
            self.connect()?;
            self.follow()?;
            self.keep_roster()?;
        }
        self.play(frame, sample)
    }

    fn pass_time(&mut self, elapsed: Duration) {
        self.waited = self.waited.saturating_add(elapsed);
        self.result = self.result.map(|(result, known_for)| (result, known_for.saturating_add(elapsed)));
        self.pace.pass_time(elapsed);
        self.rejoins.pass_time(elapsed);
        self.evidence.pass_time(elapsed);
        self.stopwatch.pass_time(elapsed, self.status == Status::Playing);
    }

    fn read_messages(&mut self) -> Result<(), NetError> {
        for index in 0..self.mesh.peers.len() {
            let peer = &mut self.mesh.peers[index];
            let (id, seats, accepted) = (peer.id, peer.seats, peer.is_accepted());
            for (round, message) in std::mem::take(&mut peer.inbox.messages) {
                match message {
                    _ if round != self.mesh.round || !accepted || seats.is_empty() => {}
                    Message::Missing { view, rows } => self.hear_missing(seats, view, &rows),
                    Message::Evidence { checkpoint, clip } => self.hear_evidence(index, checkpoint, clip),
                    other => self.hear_source(id, other)?,
                }
            }
        }
        Ok(())
    }

    fn measure(&mut self) {
        self.stopwatch.note(self.history.timeline.frame(), &mut self.mesh.stats);
        let is_source = |peer: &Peer| matches!(&self.phase, Phase::Following(follower) if follower.follows(peer.id));
        let partners = self.mesh.peers.iter().filter(|peer| self.view.roster.includes(peer.seats) || is_source(peer));
        self.mesh.stats.round_trip = partners.map(|peer| peer.link.round_trip()).max().unwrap_or_default();
        self.mesh.playing = self.status == Status::Playing;
    }

    fn send(&mut self, ticked: bool, had_result: bool) {
        let (period, interval) = (self.pace.period(), self.mesh.settings.send_interval());
        let (round, view, result) = (self.mesh.round, self.view, self.result.map(|(result, _)| result));
        let rhythm = match self.phase {
            // This may be the last update, and the others wait to hear of the result.
            _ if result.is_some() && !had_result => Rhythm::every(Duration::ZERO),
            // Everyone's picture stands still until these get through.
            Phase::Changing => Rhythm::every(interval.min(period)),
            Phase::Playing(_) => {
                let starting = self.mesh.members(view.roster).any(|peer| peer.progress(round, view).is_none());
                let interval = if starting { period } else { interval.max(period) };
                Rhythm { interval, patience: period, ticked }
            }
            _ => Rhythm::every(interval.max(period)),
        };
        let (end, checkpoint) = (self.history.log.end(), self.history.audit.newest());
        let room = self.mesh.settings.queue_bytes as u32;
        self.mesh.send(rhythm, |peer| {
            let is_member = view.roster.includes(peer.seats);
            match &self.phase {
                _ if result == Some(Status::Left) => (Stance::Left, true),
                Phase::Connecting { ready: false } => (Stance::Greeting, true),
                Phase::Connecting { ready: true } => (Stance::Ready(view.roster), true),
                Phase::Changing => (Stance::Changing { view, end }, is_member),
                Phase::Playing(bridge) => {
                    let start = peer.progress(round, view).is_none().then(|| bridge.start());
                    let (frame, lead, done) = (bridge.frame(), peer.member.lead.report(), result.is_some());
                    let progress = is_member.then_some(Progress { start, frame, lead, checkpoint, done });
                    (Stance::Playing { view, progress }, is_member)
                }
                Phase::Following(follower) => {
                    (Stance::Following(follower.request(peer.id, checkpoint, room)), follower.follows(peer.id))
                }
            }
        });
    }
}

/// What this machine's players do.
impl<S: Simulate<'static>, T> Session<S, T> {
    /// Gives a local seat's latest input. Samples within one tick are [merged](Input::merge); a tick with none
    /// [predicts](Input::predict) from the last.
    pub fn set_input(&mut self, seat: usize, input: S::Input) -> Result<(), NetError> {
        // A press from before the match must not act in it.
        self.locals.seat(seat)?.add_sample(input, !matches!(self.status, Status::Connecting | Status::Joining));
        Ok(())
    }

    /// Like [`send_command`](Self::send_command), for a command that is already encoded.
    pub fn send_command_bytes(&mut self, seat: usize, command: &[u8]) -> Result<(), NetError> {
        self.sim().layout().check_command(command.len())?;
        self.sim().check_command(command)?;
        self.locals.seat(seat)?.queue_command(command)
    }

    /// Changes this machine's input delay, 0 to 16 frames, at any time and without a pause. A longer delay fills the
    /// gap by [prediction](Input::predict); a shorter one merges the samples of the ticks that it skips.
    pub fn set_input_delay(&mut self, frames: u32) -> Result<(), NetError> {
        let settings = self.mesh.settings.input_delay(frames);
        settings.check()?;
        (self.mesh.settings, self.locals.delay) = (settings, frames);
        Ok(())
    }

    /// Tells the others that this machine is going, so that they need not wait for a time-out. Keep updating until
    /// the status is over.
    pub fn leave(&mut self) {
        if self.result.is_none() {
            self.conclude(Status::Left);
            self.status = Status::Ending;
        }
    }
}

impl<G: Game, T> Session<Simulation<'static, G>, T> {
    /// Queues a local seat's command. It goes out with the next input, one a tick and in order, and takes effect once,
    /// on the same frame everywhere. Up to 256 may wait.
    pub fn send_command(&mut self, seat: usize, command: &G::Command) -> Result<(), NetError> {
        self.locals.seat(seat)?;
        self.send_command_bytes(seat, &encode_command(self.sim().layout(), command)?)
    }
}

/// Who may take part.
impl<S: Simulate<'static>, T> Session<S, T> {
    /// Lets another machine join into a free seat. Every player must do the same; the newcomer builds its session as
    /// they did. A machine that was dropped needs no invitation to come back, unless its [`PeerId`] has changed.
    pub fn invite(&mut self, peer: PeerId, seat: usize) -> Result<(), NetError> {
        SimError::check_range("seat", seat, 0..=self.sim().layout().seats() - 1)?;
        self.mesh.invite(peer, seat, self.view.roster)
    }

    /// Lets another machine [watch](Self::spectate), at any time. Up to 64 may. Play never waits for one.
    pub fn add_spectator(&mut self, peer: PeerId) -> Result<(), NetError> {
        self.mesh.add_spectator(peer)
    }

    /// Seals the link to one machine with a key that only the two have, in place of the [match's](SessionSettings::key).
    /// No other player can then pose as either to the other.
    ///
    /// Both must set it, before they first update with the other listed or invited. It holds for later matches too.
    pub fn set_peer_key(&mut self, peer: PeerId, key: Key) {
        self.mesh.set_key(peer, key);
    }

    /// Forgets a machine. If it is playing, it loses its seats and cannot come back.
    pub fn remove_peer(&mut self, peer: PeerId) {
        self.mesh.peers.retain(|known| known.id != peer);
    }

    /// Keeps the connections for another match, less those to machines that have left or dropped out. To the
    /// others, doing this before the match is over is leaving it.
    pub fn into_lobby(self) -> Lobby<T> {
        let mut mesh = self.mesh;
        // Those who played to the end may since have stopped updating, to show the result.
        let played_out = matches!(self.status, Status::Finished | Status::Desynced { .. });
        let is_heard = |peer: &Peer| peer.link.is_open() && peer.link.silent_for() <= mesh.settings.timeout;
        let stays = |peer: &Peer| is_heard(peer) || (played_out && self.history.taken.includes(peer.seats));
        mesh.peers.retain(|peer| peer.seats.is_empty() || stays(peer));
        mesh.peers.retain(|peer| !matches!(peer.said.stance, Some((_, Stance::Left))));
        mesh.enter_round(mesh.round.saturating_add(1));
        mesh.playing = false;
        Lobby::on(mesh)
    }

    fn enter(&mut self, phase: Phase<S::Input>) {
        (self.phase, self.waited) = (phase, Duration::ZERO);
    }
}

fn check_seat_count(sim: &impl Simulate<'static>, players: &[Player]) -> Result<(), NetError> {
    let (players, seats) = (players.len(), sim.layout().seats());
    if players == seats { Ok(()) } else { Err(NetError::SeatCount { players, seats }) }
}
