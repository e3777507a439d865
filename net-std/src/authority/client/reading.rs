//! What a game reads from its client, and recording.

use std::io::{self, Write};
use std::time::Duration;

use tickback::{EventReport, Inputs, Simulate, Timeline};

use super::Client;
use crate::authority::protocol::Ticket;
use crate::replay::{Header, Recorder, ReplayError, Save};
use crate::{Download, Notice, Player, Refusal, Stats, Status};

/// Reading the match.
impl<S: Simulate<'static>, T> Client<S, T> {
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

    /// The newest frame that has been played with the server's own inputs.
    pub fn confirmed(&self) -> u32 {
        self.history.confirmed()
    }

    /// The checksum of the state at [`confirmed`](Self::confirmed).
    pub fn checksum(&mut self) -> u64 {
        self.history.checksum()
    }

    /// The frames that the last update confirmed, with the inputs that the server used. Over a match, each frame comes
    /// once, in order, unless the timeline is [replaced](Notice::Replaced).
    pub fn confirmed_inputs(&self) -> impl Iterator<Item = (u32, Inputs<'_>)> {
        self.history.fresh_inputs()
    }

    /// This client's seat. It has none if it only watches, or until the server has answered.
    pub fn seat(&self) -> Option<usize> {
        self.player.as_ref().map(|player| player.local.seat)
    }

    /// What a later connection needs to [take this seat back](crate::ClientSettings::ticket).
    pub fn ticket(&self) -> Option<Ticket> {
        self.connection.ticket()
    }

    /// Whether the server has begun another match. [`into_connection`](Self::into_connection) then has its terms.
    pub fn has_next_match(&self) -> bool {
        self.connection.terms.is_some()
    }

    /// Whether a seat is this client's.
    pub fn is_local(&self, seat: usize) -> bool {
        self.seat() == Some(seat)
    }

    /// Who played a seat on the last confirmed frame. Other clients are all known by the server's id.
    pub fn player(&self, seat: usize) -> Player {
        match self.history.taken.has(seat) {
            false => Player::Empty,
            true if self.is_local(seat) => Player::Local,
            true => Player::Remote(self.connection.server),
        }
    }

    /// The frame that the next local input will be for.
    pub fn input_frame(&self) -> u32 {
        self.player.as_ref().map_or(0, |player| player.end()).max(self.frame())
    }

    /// The local inputs that the input delay holds back, from that of [`frame`](Self::frame) on.
    pub fn buffered_inputs(&self, seat: usize) -> impl Iterator<Item = S::Input> {
        let held = if self.is_local(seat) { self.input_delay() as usize } else { 0 };
        (self.frame()..u32::MAX).map_while(|frame| self.player.as_ref()?.input(frame)).take(held)
    }

    /// This client's input delay, in frames.
    pub fn input_delay(&self) -> u32 {
        self.connection.settings.input_delay
    }

    /// How many ticks the server has played without this player's input, as last heard. Each of those inputs was
    /// dropped, and the events that only it caused were cancelled.
    pub fn late_inputs(&self) -> u64 {
        self.server.and_then(|server| server.inputs).map_or(0, |report| report.late)
    }

    /// The time since the server's last datagram. Above a few tenths of a second, show that the connection is poor.
    pub fn silent_for(&self) -> Duration {
        self.connection.link().silent_for()
    }

    /// How far a large message has come, such as the snapshot while this client is [joining](Status::Joining).
    pub fn download(&self) -> Option<Download> {
        self.connection.download()
    }

    /// The next piece of news about an event. After each update, call it until it gives `None`.
    pub fn poll_event(&mut self) -> Option<EventReport<S::Event>> {
        self.history.timeline.poll_event()
    }

    /// The next piece of news about a seat or a desync.
    pub fn poll_notice(&mut self) -> Option<Notice> {
        self.history.notices.pop()
    }

    /// How the server's match differs from ours, if it was [refused](Status::Refused).
    pub fn refusal(&self) -> Option<&Refusal> {
        self.refusal.as_ref()
    }

    /// How far it is to the next tick, from 0 to 1, for drawing between ticks.
    pub fn tick_fraction(&self) -> f32 {
        let delay = if self.player.is_some() { self.input_delay() } else { 0 };
        let ahead =
            self.phase.clock().map_or(1.0, |clock| clock.position() - f64::from(self.frame()) - f64::from(delay));
        ahead.clamp(0.0, 1.0) as f32
    }

    /// Frame rate, rollbacks and traffic.
    pub fn stats(&self) -> Stats {
        self.connection.endpoint.port.stats
    }

    /// The transport, for example to look up an address.
    pub fn transport(&self) -> &T {
        self.connection.transport()
    }

    /// The transport, for example to change a simulated link's conditions.
    pub fn transport_mut(&mut self) -> &mut T {
        self.connection.transport_mut()
    }

    /// The transport's latest error. Errors count as losses, so this is the likely cause of a time-out.
    pub fn transport_error(&self) -> Option<&io::Error> {
        self.connection.transport_error()
    }
}

/// Recording and saving.
impl<S: Simulate<'static>, T> Client<S, T> {
    /// The match at the confirmed frame, to [write](Save::write) and later load on a server. Play is not disturbed. It
    /// fails with [`ReplayError::NothingToSave`] until this client has the server's state.
    pub fn save(&mut self, header: Header) -> Result<Save, ReplayError> {
        self.history.save(header, self.repairs.states > 0)
    }

    /// Records from the confirmed frame on, until the match ends or the client is dropped. It goes on through a repair.
    /// A recording under way is finished first.
    pub fn record(&mut self, recorder: Recorder<impl Write + Send + 'static>) {
        self.history.record(recorder, self.outcome.is_some());
    }

    /// Writes a short replay of the latest desync: this client's state on every frame since it last agreed, as far back
    /// as [`evidence_frames`](crate::ClientSettings::evidence_frames) allows, and the server's once that has
    /// [arrived](Notice::Evidence). [`explain`](crate::replay::explain) names the first frame and field that differ.
    /// Before any desync, it writes the latest frames.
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
