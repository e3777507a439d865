//! What a program reads from its server, and recording.

use std::io::{self, Write};

use tickback::{EventReport, Inputs, Simulate, Timeline};

use super::{ClientStats, Server};
use crate::replay::{Header, RecentLink, Recorder, ReplayError, Save};
use crate::{Notice, Refusal, Stats, Status};

/// Reading the match.
impl<S: Simulate<'static>, T> Server<S, T> {
    /// What the last update returned: `Connecting` while it waits for players, then `Playing`, `Ending` until the
    /// clients have the last frame, and `Finished`. It goes on serving after that, until it is closed.
    pub fn status(&self) -> Status {
        self.status
    }

    /// The state of the match. A server never rolls back, so it is final.
    pub fn sim(&self) -> &S {
        self.timeline().sim()
    }

    /// The recent frames and their inputs.
    pub fn timeline(&self) -> &Timeline<'static, S> {
        &self.round.history.timeline
    }

    /// The frame that [`sim`](Self::sim) is at.
    pub fn frame(&self) -> u32 {
        self.timeline().frame()
    }

    /// The checksum of the state at [`frame`](Self::frame).
    pub fn checksum(&mut self) -> u64 {
        self.round.history.checksum()
    }

    /// The frames that the last update played, with the inputs that it used.
    pub fn confirmed_inputs(&self) -> impl Iterator<Item = (u32, Inputs<'_>)> {
        self.round.history.fresh_inputs()
    }

    /// The next piece of news about an event. Each is reported as predicted, and at once as confirmed.
    pub fn poll_event(&mut self) -> Option<EventReport<S::Event>> {
        self.round.history.timeline.poll_event()
    }

    /// The next piece of news about a seat, a refused client or a client's desync.
    pub fn poll_notice(&mut self) -> Option<Notice> {
        self.round.history.notices.pop()
    }

    /// Why the latest client to be refused was.
    pub fn refusal(&self) -> Option<&Refusal> {
        self.round.refusal.as_ref()
    }

    /// How each admitted client is doing.
    pub fn clients(&self) -> impl Iterator<Item = ClientStats> {
        self.endpoint.remotes.values().filter_map(|client| client.stats(self.frame()))
    }

    /// Frame rate, and the traffic of all clients together, in this match.
    pub fn stats(&self) -> Stats {
        self.endpoint.port.stats
    }

    /// What a client can [check](crate::ClientSettings::server_key) to know that it has reached this server.
    pub fn public_key(&self) -> [u8; 32] {
        self.public_key
    }

    /// The transport, for example to look up a client's address.
    pub fn transport(&self) -> &T {
        &self.endpoint.port.transport
    }

    /// The transport, for example to change a simulated link's conditions.
    pub fn transport_mut(&mut self) -> &mut T {
        &mut self.endpoint.port.transport
    }

    /// The transport's latest error. Errors count as losses.
    pub fn transport_error(&self) -> Option<&io::Error> {
        self.endpoint.port.error.as_ref()
    }
}

/// Recording and saving.
impl<S: Simulate<'static>, T> Server<S, T> {
    /// The match at this frame, to [write](Save::write) and go on with later. Play is not disturbed.
    pub fn save(&mut self, header: Header) -> Result<Save, ReplayError> {
        self.round.history.save(header, true)
    }

    /// Records from this frame on, until the match ends or the server is dropped. A recording under way is finished first.
    pub fn record(&mut self, recorder: Recorder<impl Write + Send + 'static>) {
        let is_over = self.is_closed() || self.timeline().ended();
        self.round.history.record(recorder, is_over);
    }

    pub(crate) fn add_recent(&mut self, link: RecentLink) {
        self.round.history.add_recent(link);
    }

    /// Finishes the recording now.
    pub fn stop_recording(&mut self) {
        self.round.history.stop_recording();
    }

    /// Why the recording stopped early, such as a full disk. The match goes on without it.
    pub fn recording_error(&self) -> Option<&ReplayError> {
        self.round.history.recorder.as_ref()?.error()
    }
}
