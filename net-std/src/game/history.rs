//! The timeline, and everything that follows its confirmed frames: the log, the audit, the recording and the notices.

use std::io::Write;

use serde::{Deserialize, Serialize};
use tickback::{Inputs, SimError, Simulate, Timeline};
use tracing::{error, info, warn};

use super::audit::{Audit, Checkpoint};
use super::evidence::Evidence;
use super::notices::Notices;
use super::stopwatch::Stopwatch;
use crate::input::{RowLog, Seats};
use crate::replay::{Header, RecentLink, Recents, Recorder, ReplayError, Save, SharedWriter, portable_state};
use crate::{NetError, Notice, Status};

/// Rows are kept behind the timeline for this many seconds, and for no fewer frames, for machines that lack them.
const KEPT_SECONDS: u32 = 4;
const MIN_KEPT_FRAMES: u32 = 512;

/// A confirmed state, for another machine to go on from.
#[derive(Serialize, Deserialize)]
pub(crate) struct Snapshot {
    state: Vec<u8>,
    checkpoint: Checkpoint,
}

pub(crate) struct History<S: Simulate<'static>> {
    pub(crate) timeline: Timeline<'static, S>,
    /// The recent confirmed inputs. It may run ahead of the timeline, with rows that another machine confirmed.
    pub(crate) log: RowLog,
    pub(crate) audit: Audit,
    pub(crate) evidence: Evidence,
    pub(crate) stopwatch: Stopwatch,
    pub(crate) recorder: Option<Recorder<SharedWriter>>,
    /// The recorder's error has been made a notice.
    is_error_noticed: bool,
    /// The last seconds, for each kill-cam.
    recents: Recents,
    /// The error that stopped the simulation.
    pub(crate) error: Option<SimError>,
    pub(crate) notices: Notices,
    /// The first frame that this update confirmed.
    fresh_from: u32,
    /// The seats that were taken on the last confirmed frame.
    pub(crate) taken: Seats,
    pub(crate) check_interval: u32,
}

impl<S: Simulate<'static>> History<S> {
    pub(crate) fn new(mut timeline: Timeline<'static, S>, taken: Seats, check_interval: u32) -> Self {
        let frame = timeline.frame();
        Self {
            log: RowLog::starting_at(frame),
            audit: Audit::new(Checkpoint::first(frame, timeline.checksum(frame).unwrap_or_default())),
            evidence: Evidence::default(),
            stopwatch: Stopwatch::new(frame),
            recorder: None,
            is_error_noticed: false,
            recents: Recents::default(),
            error: None,
            notices: Notices::default(),
            fresh_from: frame,
            taken,
            check_interval,
            timeline,
        }
    }

    /// Forgets what the last update confirmed, and the rows that are no longer needed. Those from `needed` on are.
    pub(crate) fn begin_update(&mut self, needed: Option<u32>) {
        self.fresh_from = self.confirmed();
        self.log.discard_before(self.confirmed().saturating_sub(self.kept_frames()).min(needed.unwrap_or(u32::MAX)));
    }

    pub(crate) fn kept_frames(&self) -> u32 {
        (KEPT_SECONDS * self.timeline.sim().tick_rate()).max(MIN_KEPT_FRAMES)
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
        (self.fresh_from..self.confirmed()).filter_map(|frame| Some((frame, self.log.get(frame)?)))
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

    pub(crate) fn add_recent(&mut self, link: RecentLink) {
        self.recents.add(link);
        self.recents.record(&self.timeline);
    }

    /// Runs `write` if there is a recording, and gives notice if that stops it.
    pub(crate) fn with_recorder(&mut self, write: impl FnOnce(&mut Recorder<SharedWriter>, &mut Timeline<'static, S>)) {
        let Some(recorder) = &mut self.recorder else { return };
        write(recorder, &mut self.timeline);
        if let Some(error) = recorder.error().filter(|_| !std::mem::replace(&mut self.is_error_noticed, true)) {
            warn!(%error, "the recording has stopped");
            self.notices.push(Notice::RecordingFailed { frame: self.timeline.confirmed() });
        }
    }

    /// The confirmed state, unless it cannot be written. A field of the game that would not load on another machine
    /// stops the match, so that the cause is reported on the machine that knows it.
    pub(crate) fn snapshot(&mut self) -> Option<Snapshot> {
        let mut state = Vec::new();
        let written = portable_state(&self.timeline, self.confirmed(), &mut state);
        if let Err(ReplayError::Sim(error @ SimError::Field(_))) = written {
            self.fail(error);
        }
        state.truncate(written.inspect_err(|error| warn!(%error, "the state cannot be sent")).ok()?);
        Some(Snapshot { state, checkpoint: self.audit.newest() })
    }

    /// Saves the confirmed frame, if this machine `has_state`. What it built itself while it waits is not the match,
    /// and must not take the place of a real save.
    pub(crate) fn save(&mut self, header: Header, has_state: bool) -> Result<Save, ReplayError> {
        if has_state { Save::of_confirmed(header, &mut self.timeline) } else { Err(ReplayError::NothingToSave) }
    }

    pub(crate) fn fail(&mut self, error: SimError) {
        error!(%error, frame = self.timeline.frame(), "the simulation has failed");
        self.error = Some(error);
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
            self.log.insert(frame, inputs);
            let taken: Seats = (0..inputs.seats()).filter(|&seat| inputs.bytes(seat).is_some()).collect();
            for seat in (self.taken - taken).iter() {
                info!(seat, frame, "a seat is empty");
                self.notices.push(Notice::SeatEmptied { seat, frame });
            }
            for seat in (taken - self.taken).iter() {
                info!(seat, frame, "a seat is taken");
                self.notices.push(Notice::SeatTaken { seat, frame });
            }
            self.taken = taken;

            let reached = frame + 1;
            if reached.is_multiple_of(self.check_interval) || (reached == to && self.timeline.ended()) {
                self.audit.add(reached, self.timeline.checksum(reached).unwrap_or_default());
            }
        }
        self.with_recorder(Recorder::record);
        self.recents.record(&self.timeline);
    }

    /// Plays one frame, which may be a prediction.
    pub(crate) fn advance(&mut self, inputs: Inputs) -> Result<(), SimError> {
        advance(&mut self.timeline, self.recorder.as_ref(), inputs)
    }

    pub(crate) fn drop_predictions(&mut self) -> Result<(), SimError> {
        if self.timeline.frame() > self.confirmed() { self.timeline.rewind(self.confirmed()) } else { Ok(()) }
    }

    /// Confirms the log's rows up to frame `to`, or as far as it goes. A wrong prediction is dropped with all that
    /// followed it, and the result is how many frames that was.
    pub(crate) fn confirm_log(&mut self, to: u32) -> Result<u32, SimError> {
        let mut dropped = 0;
        for frame in self.confirmed()..to {
            let Some(inputs) = self.log.get(frame).filter(|_| !self.timeline.ended()) else { break };
            if self.timeline.inputs(frame) != Some(inputs) {
                if frame < self.timeline.frame() {
                    dropped += self.timeline.frame() - frame;
                    self.timeline.rewind(frame)?;
                }
                advance(&mut self.timeline, self.recorder.as_ref(), inputs)?;
            }
            self.timeline.confirm(frame + 1)?;
            self.commit(frame);
        }
        Ok(dropped)
    }

    /// Goes on from another machine's state. What we confirmed from frame `from` on is void. The log is left to the
    /// caller, which knows whether it still holds.
    pub(crate) fn load(&mut self, snapshot: &Snapshot, from: u32) -> Result<(), SimError> {
        let confirmed = self.confirmed();
        self.with_recorder(|recorder, timeline| recorder.add_evidence(timeline, confirmed));
        self.timeline.replace(&snapshot.state).inspect_err(|error| warn!(%error, "a snapshot does not load"))?;
        let frame = self.timeline.frame();
        info!(frame, void_from = from.min(frame), bytes = snapshot.state.len(), "taking another machine's state");
        self.with_recorder(|recorder, timeline| recorder.rejoin(timeline, from));
        self.recents.void(from.min(frame));
        self.recents.record(&self.timeline);
        (self.audit, self.fresh_from) = (Audit::new(snapshot.checkpoint), frame);
        self.notices.push(Notice::Replaced { from: from.min(frame), frame });
        Ok(())
    }

    /// Starts the audit from this machine's own checksum of the confirmed frame.
    pub(crate) fn restart_audit(&mut self) {
        self.audit = Audit::new(Checkpoint::first(self.confirmed(), self.checksum()));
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
