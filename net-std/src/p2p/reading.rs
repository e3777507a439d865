//! What a game reads from its session, and recording.

use std::io::{self, Write};

use tickback::{EventReport, Inputs, SimError, Simulate, Timeline};

use super::Session;
use crate::replay::{Header, Recorder, ReplayError, Save};
use crate::{Download, Notice, PeerStats, Player, Refusal, Stats, Status};

/// Reading the match.
impl<S: Simulate<'static>, T> Session<S, T> {
    /// What the last update returned.
    pub fn status(&self) -> Status {
        self.status
    }

    /// The newest state, predictions included: the one to draw.
    pub fn sim(&self) -> &S {
        self.history.timeline.sim()
    }

    /// The recent frames and their inputs.
    pub fn timeline(&self) -> &Timeline<'static, S> {
        &self.history.timeline
    }

    /// The frame that [`sim`](Self::sim) is at.
    pub fn frame(&self) -> u32 {
        self.history.timeline.frame()
    }

    /// The newest frame that no rollback can change.
    pub fn confirmed(&self) -> u32 {
        self.history.timeline.confirmed()
    }

    /// The checksum of the state at [`confirmed`](Self::confirmed).
    pub fn checksum(&mut self) -> u64 {
        self.history.checksum()
    }

    /// The frames that the last update confirmed, with their inputs. Over a match, each frame comes once, in order,
    /// unless the timeline is [replaced](Notice::Replaced).
    pub fn confirmed_inputs(&self) -> impl Iterator<Item = (u32, Inputs<'_>)> {
        self.history.fresh_inputs()
    }

    /// Whether a seat is played on this machine.
    pub fn is_local(&self, seat: usize) -> bool {
        self.mesh.own.has(seat)
    }

    /// A local seat's inputs that the input delay holds back, from that of [`frame`](Self::frame) on.
    pub fn buffered_inputs(&self, seat: usize) -> impl Iterator<Item = S::Input> {
        self.locals.buffered(seat, self.frame())
    }

    /// The next piece of news about an event. After each update, call it until it gives `None`.
    pub fn poll_event(&mut self) -> Option<EventReport<S::Event>> {
        self.history.timeline.poll_event()
    }

    /// The next piece of news about the roster or a desync.
    pub fn poll_notice(&mut self) -> Option<Notice> {
        self.history.notices.pop()
    }

    /// Who played a seat on the last confirmed frame.
    pub fn player(&self, seat: usize) -> Player {
        if self.history.taken.has(seat) { self.mesh.player(seat) } else { Player::Empty }
    }

    /// This machine's input delay, in frames. In [lockstep](crate::SessionSettings::lockstep) it follows the connection.
    pub fn input_delay(&self) -> u32 {
        self.locals.delay()
    }

    /// Why the latest machine to be refused was.
    pub fn refusal(&self) -> Option<&Refusal> {
        self.refusal.as_ref()
    }

    /// Why the latest snapshot to join, watch or resume from did not load, if it did not. It is then the cause of a time-out.
    pub fn load_error(&self) -> Option<&SimError> {
        self.rejoins.load_error.as_ref()
    }

    /// How far a large message has come, such as the snapshot while this machine is [joining](Status::Joining).
    pub fn download(&self) -> Option<Download> {
        self.mesh.download()
    }

    /// How the link to each other machine is doing.
    pub fn peers(&self) -> impl Iterator<Item = PeerStats> {
        self.mesh.peers().map(|peer| PeerStats {
            peer: peer.id,
            address: peer.link.address(),
            playing: self.phase.roster().includes(peer.seats),
            round_trip: peer.link.round_trip(),
            silent_for: peer.link.silent_for(),
            lost: peer.link.lost(),
        })
    }

    /// How far it is to the next tick, from 0 to 1, for drawing between ticks.
    pub fn tick_fraction(&self) -> f32 {
        self.pace.fraction()
    }

    /// Frame rate, rollbacks and traffic.
    pub fn stats(&self) -> Stats {
        self.mesh.endpoint.port.stats
    }

    /// The transport, for example to look up an address.
    pub fn transport(&self) -> &T {
        &self.mesh.endpoint.port.transport
    }

    /// The transport, for example to change a simulated link's conditions.
    pub fn transport_mut(&mut self) -> &mut T {
        &mut self.mesh.endpoint.port.transport
    }

    /// The transport's latest error. Errors count as losses, so this is the likely cause of a time-out.
    pub fn transport_error(&self) -> Option<&io::Error> {
        self.mesh.endpoint.port.error.as_ref()
    }
}

/// Recording and saving.
impl<S: Simulate<'static>, T> Session<S, T> {
    /// The match at the confirmed frame, to [write](Save::write) and go on with later. Play is not disturbed. It fails
    /// with [`ReplayError::NothingToSave`] until the match has begun here, or a joiner or spectator has its snapshot.
    pub fn save(&mut self, header: Header) -> Result<Save, ReplayError> {
        self.history.save(header, self.rejoins.has_played || self.rejoins.has_loaded)
    }

    /// Records from the confirmed frame on, until the match ends or the session is dropped. It goes on through a
    /// rejoin, and after a desync it includes both sides' evidence. A recording under way is finished first.
    pub fn record(&mut self, recorder: Recorder<impl Write + Send + 'static>) {
        self.history.record(recorder, self.status.is_over());
    }

    /// Writes a short replay of the latest desync: this machine's state on every frame since it last agreed, as far back
    /// as [`evidence_frames`](crate::SessionSettings::evidence_frames) allows, and what the other side sent of its own.
    /// [`explain`](crate::replay::explain) names the first frame and field that differ. Before any desync, it writes
    /// the latest frames.
    pub fn write_evidence(&mut self, header: Header, out: impl Write) -> Result<(), ReplayError> {
        self.history.write_evidence(header, out)
    }

    /// Finishes the recording now.
    pub fn stop_recording(&mut self) {
        self.history.stop_recording();
    }

    /// Why the recording stopped early, such as a full disk. The match goes on without it.
    pub fn recording_error(&self) -> Option<&ReplayError> {
        self.history.recorder.as_ref()?.error()
    }
}
