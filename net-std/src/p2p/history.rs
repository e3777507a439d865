//! The timeline, and everything that follows its confirmed frames: the log, the audit, the recording and the notices.

use std::io::Write;

use tickback::{Inputs, SimError, Simulate, Timeline};

use super::audit::{Audit, Checkpoint};
use super::log::Log;
use super::roster::Seats;
use super::status::{Notice, Notices, Status};
use crate::NetError;
use crate::replay::{Recorder, ReplayError, SharedWriter, portable_state};

pub(crate) struct History<S: Simulate<'static>> {
    pub(crate) timeline: Timeline<'static, S>,
    pub(super) log: Log,
    pub(crate) audit: Audit,
    pub(crate) recorder: Option<Recorder<SharedWriter>>,
    /// The recorder's error has been made a notice.
    is_error_noticed: bool,
    /// The error that stopped the simulation.
    pub(crate) error: Option<SimError>,
    pub(crate) notices: Notices,
    /// The rows of the frames that this update confirmed.
    pub(crate) fresh_rows: Vec<u8>,
    /// The seats that were taken on the last confirmed frame.
    pub(crate) taken: Seats,
    pub(crate) check_interval: u32,
}

impl<S: Simulate<'static>> History<S> {
    pub(crate) fn new(mut timeline: Timeline<'static, S>, taken: Seats, check_interval: u32) -> Self {
        let frame = timeline.frame();
        let audit = Audit::new(Checkpoint::first(frame, timeline.checksum(frame).unwrap_or_default()));
        let (log, (recorder, notices, fresh_rows)) = (Log::new(timeline.sim().layout(), frame), Default::default());
        let (is_error_noticed, error) = (false, None);
        Self { timeline, log, audit, recorder, is_error_noticed, error, notices, fresh_rows, taken, check_interval }
    }

    pub(crate) fn confirmed(&self) -> u32 {
        self.timeline.confirmed()
    }

    /// The checksum of the confirmed frame.
    pub(crate) fn checksum(&mut self) -> u64 {
        self.timeline.checksum(self.confirmed()).unwrap_or_default()
    }

    /// The frames that this update confirmed, with their inputs.
    pub(crate) fn fresh_inputs(&self) -> impl Iterator<Item = (u32, Inputs<'_>)> {
        let layout = self.timeline.sim().layout();
        let rows = self.fresh_rows.chunks_exact(layout.row_bytes());
        (self.confirmed() - rows.len() as u32..self.confirmed())
            .zip(rows.flat_map(move |row| Inputs::from_bytes(layout, row)))
    }

    /// Starts a recording, and finishes it at once if the match `is_over`.
    pub(crate) fn record(&mut self, recorder: Recorder<impl Write + Send + 'static>, is_over: bool) {
        self.stop_recording();
        (self.recorder, self.is_error_noticed) = (Some(recorder.shared()), false);
        self.with_recorder(Recorder::record);
        if is_over {
            self.stop_recording();
        }
    }

    /// Runs `write` if there is a recording, and gives notice if that stops it.
    pub(crate) fn with_recorder(&mut self, write: impl FnOnce(&mut Recorder<SharedWriter>, &mut Timeline<'static, S>)) {
        let Some(recorder) = &mut self.recorder else { return };
        write(recorder, &mut self.timeline);
        if recorder.error().is_some() && !std::mem::replace(&mut self.is_error_noticed, true) {
            self.notices.push(Notice::RecordingFailed { frame: self.timeline.confirmed() });
        }
    }

    /// Writes the confirmed state for another machine, and returns its length. A field of the game that would not load
    /// there stops the match, so that the cause is reported on the machine that knows it.
    pub(crate) fn write_confirmed(&mut self, state: &mut Vec<u8>) -> Option<usize> {
        let written = portable_state(&self.timeline, self.confirmed(), state);
        if let Err(ReplayError::Sim(error @ SimError::Field(_))) = written {
            self.error = Some(error);
        }
        written.ok()
    }

    /// Why the match cannot go on, if a tick has failed or panicked.
    pub(crate) fn failure(&self) -> Option<NetError> {
        let panicked =
            || self.timeline.failed_inputs().map(|_| NetError::TickPanicked { frame: self.timeline.frame() });
        self.error.map(NetError::Sim).or_else(panicked)
    }

    /// What an update that has reached `status` returns.
    pub(crate) fn outcome(&self, status: Status) -> Result<Status, NetError> {
        self.failure().map_or(Ok(status), Err)
    }

    /// Hands on the frames that have been confirmed since `from`.
    pub(crate) fn commit(&mut self, from: u32) {
        let to = self.confirmed();
        for frame in from..to {
            let Some(inputs) = self.timeline.inputs(frame) else { continue };
            self.fresh_rows.extend(inputs.as_bytes());
            self.log.confirm(frame, inputs);
            let taken: Seats = (0..inputs.seats()).filter(|&seat| inputs.bytes(seat).is_some()).collect();
            (self.taken - taken).iter().for_each(|seat| self.notices.push(Notice::SeatEmptied { seat, frame }));
            (taken - self.taken).iter().for_each(|seat| self.notices.push(Notice::SeatTaken { seat, frame }));
            self.taken = taken;

            let reached = frame + 1;
            if reached.is_multiple_of(self.check_interval) || (reached == to && self.timeline.ended()) {
                self.audit.add(reached, self.timeline.checksum(reached).unwrap_or_default());
            }
        }
        self.with_recorder(Recorder::record);
    }

    /// Drops the predicted frames, and plays the log up to frame `to`, or as far as it goes.
    pub(crate) fn play_log(&mut self, to: u32) -> Result<(), SimError> {
        if self.timeline.frame() > self.confirmed() {
            self.timeline.rewind(self.confirmed())?;
        }
        for frame in self.confirmed()..to {
            let Some(inputs) = self.log.get(frame).filter(|_| !self.timeline.ended()) else { break };
            advance(&mut self.timeline, self.recorder.as_ref(), inputs)?;
            self.timeline.confirm(self.timeline.frame())?;
            self.commit(frame);
        }
        Ok(())
    }

    /// Goes on from another machine's state. What we confirmed from frame `from` on is void.
    pub(crate) fn replace(&mut self, state: &[u8], checkpoint: Checkpoint, from: u32) -> Result<(), SimError> {
        let confirmed = self.confirmed();
        self.with_recorder(|recorder, timeline| recorder.add_evidence(timeline, confirmed));
        self.timeline.replace(state)?;
        let frame = self.timeline.frame();
        self.with_recorder(|recorder, timeline| recorder.rejoin(timeline, from));
        (self.log, self.audit) = (Log::new(self.timeline.sim().layout(), frame), Audit::new(checkpoint));
        self.fresh_rows.clear();
        self.notices.push(Notice::Replaced { from: from.min(frame), frame });
        Ok(())
    }

    pub(crate) fn stop_recording(&mut self) {
        self.with_recorder(Recorder::close);
    }
}

/// Plays one frame. Every tick of a match goes through here, so that one that fails is recorded.
pub(crate) fn advance<S: Simulate<'static>>(
    timeline: &mut Timeline<'static, S>,
    recorder: Option<&Recorder<SharedWriter>>,
    inputs: Inputs,
) -> Result<(), SimError> {
    match recorder {
        Some(recorder) => recorder.guard(timeline, [inputs], |timeline| timeline.advance(inputs)),
        None => timeline.advance(inputs),
    }
}

impl<S: Simulate<'static>> Drop for History<S> {
    fn drop(&mut self) {
        self.stop_recording();
    }
}
