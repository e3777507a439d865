//! A match between peers, with prediction and rollback by GGRS.

mod audit;
mod pace;
mod peers;
mod settings;
mod stats;
mod wire;

use std::io::{self, Write};
use std::time::Duration;

use ggrs::{P2PSession, PlayerType, SessionBuilder, SessionState};
use smallvec::SmallVec;
use tickback::{EventReport, Input, Inputs, SimError, Simulate, Timeline};

use crate::adapter::{Adapter, Config, WireInput};
use crate::replay::{Header, Recorder, ReplayError};
use crate::{NetError, PeerId, Transport};
use audit::Audit;
use pace::Pace;
use peers::{Peer, Peers};
pub use settings::{Player, SessionSettings};
pub use stats::{Stats, Traffic};
use wire::{Mailbox, Stage};

/// How long a session keeps telling the others of its result before it is over, unless they all have one.
const LINGER: Duration = Duration::from_secs(1);
/// GGRS can panic when it drops a peer, so it is never allowed to.
const GGRS_TIMEOUT: Duration = Duration::from_secs(10 * 365 * 24 * 3600);

/// Where a [`Session`] stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Status {
    /// Waiting until every machine has heard from every other.
    Connecting,
    /// Playing.
    Playing,
    /// Play has stopped, and the machines are comparing results.
    Ending,
    /// The match ended, and every machine has the same last frame.
    Finished,
    /// A peer's state differs from ours. [`Session::write_evidence`] keeps what is needed to find out why.
    Desynced {
        /// The checked frame that differed. The cause is at or before it. If it is the match's first frame, the
        /// machines began with different states, empty seats, check intervals or end frames.
        frame: u32,
        /// The machine that disagreed. Either of the two may be at fault.
        peer: PeerId,
    },
    /// A peer did not connect, or fell silent.
    TimedOut {
        /// The machine that was not heard.
        peer: PeerId,
    },
}

impl Status {
    /// Whether the session has nothing more to do.
    pub fn is_over(self) -> bool {
        !matches!(self, Self::Connecting | Self::Playing | Self::Ending)
    }
}

struct LocalSeat<I> {
    seat: usize,
    handle: usize,
    /// The samples since the last tick, merged.
    pending: Option<I>,
    latest: I,
    /// What GGRS was given for the frame that it is waiting to play.
    offered: Option<I>,
    /// What GGRS holds for the coming frames.
    buffered: std::collections::VecDeque<I>,
}

/// One machine's part in a match. Call [`set_input`](Self::set_input) and [`update`](Self::update) once for each
/// picture drawn, until the status [is over](Status::is_over).
///
/// `S` is usually a [`Simulation`](tickback::Simulation).
pub struct Session<S: Simulate<'static>, T> {
    settings: SessionSettings,
    timeline: Timeline<'static, S>,
    ggrs: P2PSession<Config<S::Input, PeerId>>,
    adapter: Adapter,
    peers: Peers<T>,
    locals: SmallVec<[LocalSeat<S::Input>; 2]>,
    pace: Pace,
    audit: Audit,
    status: Status,
    /// How long `status` has held, or since the result became known.
    status_time: Duration,
    /// What `Ending` will turn into.
    result: Option<Status>,
    first_frame: u32,
    /// The rows of the frames that the last update confirmed.
    confirmed_rows: Vec<u8>,
    recorder: Option<Recorder<Box<dyn Write + Send>>>,
    stats: Stats,
}

impl<S: Simulate<'static>, T: Transport> Session<S, T> {
    /// Starts to connect. Every machine must bring the same simulation, and `players` has one entry for each seat.
    pub fn new(sim: S, players: &[Player], transport: T, settings: SessionSettings) -> Result<Self, NetError> {
        let (seats, tick_rate, first_frame) = (sim.layout().seats(), sim.tick_rate(), sim.frame());
        settings.check()?;
        SimError::check_range("tick rate", tick_rate as usize, 1..=1000)?;
        if players.len() != seats {
            return Err(NetError::SeatCount { players: players.len(), seats });
        }
        if !players.contains(&Player::Local) {
            return Err(NetError::NoLocalPlayer);
        }
        let mut timeline = Timeline::new(sim, settings.timeline())?;
        settings.end.map_or(Ok(()), |end| timeline.end_at(end))?;

        let taken = || (0..seats).filter(|&seat| players[seat] != Player::Empty);
        let remotes =
            players.iter().filter_map(|player| if let Player::Remote(id) = player { Some(*id) } else { None });
        let peers = Peers::new(transport, remotes);
        let locals = (taken().enumerate().filter(|&(_, seat)| players[seat] == Player::Local))
            .map(|(handle, seat)| LocalSeat {
                seat,
                handle,
                pending: None,
                latest: Input::from_slice(&[]),
                offered: None,
                buffered: vec![Input::from_slice(&[]); settings.input_delay as usize].into(),
            })
            .collect();
        // Peers that differ in these would stall or part later. In the first checkpoint, they stop at once.
        let terms = [
            taken().map(|seat| 1 << seat).sum(),
            settings.check_interval.into(),
            settings.end.unwrap_or(u32::MAX).into(),
        ];
        Ok(Self {
            ggrs: start_ggrs(players, tick_rate, &settings, peers.mailbox.clone())?,
            adapter: Adapter::new(first_frame, taken()),
            audit: Audit::new(first_frame, timeline.checksum(first_frame).unwrap_or_default(), terms),
            pace: Pace::new(tick_rate),
            status: Status::Connecting,
            status_time: Duration::ZERO,
            result: None,
            confirmed_rows: Vec::new(),
            recorder: None,
            stats: Stats::default(),
            settings,
            timeline,
            peers,
            locals,
            first_frame,
        })
    }

    /// Gives a local seat's latest input. Samples within one tick are [merged](Input::merge); a tick with none
    /// [predicts](Input::predict) from the last.
    pub fn set_input(&mut self, seat: usize, input: S::Input) -> Result<(), NetError> {
        let local = self.locals.iter_mut().find(|local| local.seat == seat).ok_or(NetError::NotLocal(seat))?;
        // A press from before the match must not act in it.
        let earlier = local.pending.filter(|_| self.status != Status::Connecting);
        local.pending = Some(earlier.map_or(input, |earlier| earlier.merge(input)));
        local.latest = input;
        Ok(())
    }

    /// Exchanges datagrams and plays the ticks that `elapsed`, the time since the last call, makes due.
    pub fn update(&mut self, elapsed: Duration) -> Result<Status, NetError> {
        self.run(elapsed, &mut |local, _| local.pending.take().unwrap_or_else(|| local.latest.predict()))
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
        self.confirmed_rows.clear();
        if matches!(self.status, Status::TimedOut { .. }) {
            return Ok(self.status);
        }
        self.status_time = self.status_time.saturating_add(elapsed);
        self.peers.pass_time(elapsed);
        self.peers.receive(&mut self.stats, self.status == Status::Playing);
        self.ggrs.poll_remote_clients();
        self.ggrs.events().for_each(drop);

        // GGRS goes on ticking after the last frame, so that lost inputs are sent again at once.
        if self.status != Status::Connecting && self.result.is_none() {
            self.pace.pass_time(elapsed);
            while self.pace.is_due() && self.tick(sample)? {}
        }
        self.review();

        let (stage, checkpoint) = match self.result {
            Some(Status::Desynced { frame, .. }) => (Stage::Desynced, self.audit.at(frame)),
            Some(_) => (Stage::Agreed, self.audit.newest()),
            None if self.is_ready() => (Stage::Ready, self.audit.newest()),
            None => (Stage::Connecting, self.audit.newest()),
        };
        self.peers.send(stage, checkpoint, &mut self.stats, self.status == Status::Playing);
        Ok(self.status)
    }

    /// Plays one tick, and says whether it could.
    fn tick(&mut self, sample: &mut Sampler<S>) -> Result<bool, NetError> {
        let was_stalled = self.locals[0].offered.is_some();
        for local in &mut self.locals {
            let input = local.offered.unwrap_or_else(|| sample(local, self.timeline.sim()));
            local.offered = Some(input);
            self.ggrs.add_local_input(local.handle, WireInput::new(input))?;
        }
        let confirmed = self.timeline.confirmed();
        let advanced = self.adapter.advance(&mut self.ggrs, &mut self.timeline)?;
        self.commit(confirmed);

        self.stats.rollbacks += u64::from(advanced.rolled_back > 0);
        self.stats.resimulated_frames += u64::from(advanced.rolled_back);
        self.stats.max_rollback = self.stats.max_rollback.max(advanced.rolled_back);
        if advanced.rolled_back > 0 {
            self.stats.last_rollback = advanced.rolled_back;
        }
        let pings = self.ggrs.remote_player_handles().into_iter().flat_map(|handle| self.ggrs.network_stats(handle));
        self.stats.round_trip = Duration::from_millis(pings.map(|stats| stats.ping as u64).max().unwrap_or(0));
        let frames = self.timeline.frame() - self.first_frame;
        if frames != self.stats.frames {
            (self.stats.frames, self.stats.play_time) = (frames, self.status_time);
        }
        if advanced.stalled {
            self.stats.stalls += u64::from(!was_stalled && self.status == Status::Playing);
            self.pace.stalled();
        } else {
            for local in &mut self.locals {
                local.buffered.extend(local.offered.take());
                local.buffered.pop_front();
            }
            self.pace.ticked(self.ggrs.frames_ahead());
        }
        Ok(!advanced.stalled)
    }

    /// Hands on the frames that have been confirmed since `from`.
    fn commit(&mut self, from: u32) {
        let to = self.timeline.confirmed();
        for played in from..to {
            self.confirmed_rows.extend(self.timeline.inputs(played).iter().flat_map(Inputs::as_bytes));
            let frame = played + 1;
            if frame.is_multiple_of(self.settings.check_interval) || (frame == to && self.timeline.ended()) {
                self.audit.add(frame, self.timeline.checksum(frame).unwrap_or_default());
            }
        }
        if let Some(recorder) = &mut self.recorder {
            recorder.record(&mut self.timeline);
        }
    }

    /// Moves on to the next status, if it is time.
    fn review(&mut self) {
        if self.result.is_none()
            && let Some(result) = self.find_result()
        {
            self.result = Some(result);
            self.enter(Status::Ending);
            self.stop_recording();
        }
        let all_reached = |stage| self.peers.list.iter().all(|peer| peer.stage >= stage);
        match (self.status, self.result) {
            (Status::Ending, Some(result @ Status::TimedOut { .. })) => self.enter(result),
            (Status::Ending, Some(result)) if all_reached(Stage::Agreed) || self.status_time >= LINGER => {
                self.enter(result);
            }
            // Handshakes end up to seconds apart. Starting together spares the early peers a stall.
            (Status::Connecting, _) if self.is_ready() && all_reached(Stage::Ready) => self.enter(Status::Playing),
            (Status::Playing, _) if self.timeline.ended() => self.enter(Status::Ending),
            _ => {}
        }
    }

    fn find_result(&mut self) -> Option<Status> {
        let ended = self.timeline.ended();
        for peer in &mut self.peers.list {
            if let Some(frame) = peer.comparison.mismatch(&self.audit, ended) {
                return Some(Status::Desynced { frame, peer: peer.id });
            }
        }
        let last = ended.then_some(self.timeline.frame());
        let mut awaited = self.peers.list.iter().filter(|peer| last.is_none() || peer.comparison.agreed != last);
        let late = if self.status == Status::Connecting {
            let furthest_behind = |peer: &&Peer| (peer.stage, std::cmp::Reverse(peer.silent_for));
            awaited.clone().min_by_key(furthest_behind).filter(|_| self.status_time > self.settings.connect_timeout)
        } else {
            awaited.clone().find(|peer| peer.silent_for > self.settings.timeout)
        };
        late.map(|peer| Status::TimedOut { peer: peer.id })
            .or((ended && awaited.next().is_none()).then_some(Status::Finished))
    }

    fn enter(&mut self, status: Status) {
        (self.status, self.status_time) = (status, Duration::ZERO);
    }

    fn is_ready(&self) -> bool {
        self.ggrs.current_state() == SessionState::Running
    }
}

type Sampler<'a, S> =
    dyn FnMut(&mut LocalSeat<<S as Simulate<'static>>::Input>, &S) -> <S as Simulate<'static>>::Input + 'a;

/// Reading the match.
impl<S: Simulate<'static>, T> Session<S, T> {
    /// What the last update returned.
    pub fn status(&self) -> Status {
        self.status
    }

    /// The newest state, predictions included: the one to draw.
    pub fn sim(&self) -> &S {
        self.timeline.sim()
    }

    /// The recent frames and their inputs.
    pub fn timeline(&self) -> &Timeline<'static, S> {
        &self.timeline
    }

    /// The frame that [`sim`](Self::sim) is at.
    pub fn frame(&self) -> u32 {
        self.timeline.frame()
    }

    /// The newest frame that no rollback can change.
    pub fn confirmed(&self) -> u32 {
        self.timeline.confirmed()
    }

    /// The checksum of the state at [`confirmed`](Self::confirmed).
    pub fn checksum(&mut self) -> u64 {
        self.timeline.checksum(self.timeline.confirmed()).unwrap_or_default()
    }

    /// The frames that the last update confirmed, with their inputs. Over a match, each frame comes once, in order.
    pub fn confirmed_inputs(&self) -> impl Iterator<Item = (u32, Inputs<'_>)> {
        let layout = self.sim().layout();
        let rows = self.confirmed_rows.chunks_exact(layout.row_bytes());
        (self.confirmed() - rows.len() as u32..self.confirmed())
            .zip(rows.flat_map(move |row| Inputs::from_bytes(layout, row)))
    }

    /// Whether a seat is played on this machine.
    pub fn is_local(&self, seat: usize) -> bool {
        self.locals.iter().any(|local| local.seat == seat)
    }

    /// A local seat's inputs that the input delay holds back, from that of [`frame`](Self::frame) on.
    pub fn buffered_inputs(&self, seat: usize) -> impl Iterator<Item = S::Input> {
        self.locals.iter().filter(move |local| local.seat == seat).flat_map(|local| local.buffered.iter().copied())
    }

    /// The next piece of news about an event. After each update, call it until it gives `None`.
    pub fn poll_event(&mut self) -> Option<EventReport<S::Event>> {
        self.timeline.poll_event()
    }

    /// How far it is to the next tick, from 0 to 1, for drawing between ticks.
    pub fn tick_fraction(&self) -> f32 {
        self.pace.fraction()
    }

    /// Frame rate, rollbacks and traffic.
    pub fn stats(&self) -> Stats {
        self.stats
    }

    /// The transport, for example to change a simulated link's conditions.
    pub fn transport_mut(&mut self) -> &mut T {
        &mut self.peers.transport
    }

    /// The transport's latest error. Errors count as losses, so this is the likely cause of a time-out.
    pub fn transport_error(&self) -> Option<&io::Error> {
        self.peers.error.as_ref()
    }
}

/// Recording.
impl<S: Simulate<'static>, T> Session<S, T> {
    /// Records from the confirmed frame on, until the match ends or the session is dropped. After a desync the
    /// recording includes the evidence. A recording under way is finished first.
    pub fn record(&mut self, recorder: Recorder<impl Write + Send + 'static>) {
        self.stop_recording();
        self.recorder.insert(recorder.boxed()).record(&mut self.timeline);
        if self.result.is_some() {
            self.stop_recording();
        }
    }

    /// Finishes the recording now.
    pub fn stop_recording(&mut self) {
        let evidence = matches!(self.result, Some(Status::Desynced { .. })).then(|| self.evidence_start());
        if let Some(recorder) = &mut self.recorder {
            recorder.close(&mut self.timeline, evidence);
        }
    }

    /// Why the recording stopped early, such as a full disk. The match goes on without it.
    pub fn recording_error(&self) -> Option<&ReplayError> {
        self.recorder.as_ref()?.error()
    }

    /// Writes a short replay with the state and checksum of every frame since all peers last agreed, as far back as
    /// [`SessionSettings::evidence_frames`] allows. [`replay::diff`](crate::replay::diff) on two peers' files names
    /// the first frame and field that differ.
    pub fn write_evidence(&mut self, header: Header, out: impl Write) -> Result<(), ReplayError> {
        let recorder = Recorder::new(header, out).keyframe_every(1).start_at(self.evidence_start());
        recorder.finish(&mut self.timeline).map(drop)
    }

    fn evidence_start(&self) -> u32 {
        let agreed = self.peers.list.iter().map(|peer| peer.comparison.agreed).min().flatten();
        agreed.unwrap_or(0).max(self.timeline.oldest())
    }
}

impl<S: Simulate<'static>, T> Drop for Session<S, T> {
    fn drop(&mut self) {
        self.stop_recording();
    }
}

fn start_ggrs<I: Input>(
    players: &[Player],
    tick_rate: u32,
    settings: &SessionSettings,
    mailbox: Mailbox,
) -> Result<P2PSession<Config<I, PeerId>>, NetError> {
    let kinds = players.iter().filter_map(|player| match player {
        Player::Local => Some(PlayerType::Local),
        Player::Remote(peer) => Some(PlayerType::Remote(*peer)),
        Player::Empty => None,
    });
    let mut builder = SessionBuilder::new()
        .with_num_players(kinds.clone().count())?
        .with_fps(tick_rate as usize)?
        .with_input_delay(settings.input_delay as usize)
        .with_max_prediction_window(settings.window as usize)
        .with_disconnect_timeout(GGRS_TIMEOUT);
    for (handle, kind) in kinds.enumerate() {
        builder = builder.add_player(kind, handle)?;
    }
    Ok(builder.start_p2p_session(mailbox)?)
}
