//! Taking the server's state: to join, to catch up, and when a checksum differs, in which case the evidence is kept.

use std::io::Write;

use tickback::{SimError, Simulate};

use super::Client;
use super::feed::Feed;
use crate::Notice;
use crate::authority::server::wire::{Desync, Stage, Start};
use crate::p2p::audit::Comparison;
use crate::replay::{self, Header, ReplayError};

/// How our checksums compare with the server's, and both sides of the latest desync.
#[derive(Default)]
pub(super) struct Check {
    pub(super) comparison: Comparison,
    /// The frame of the last state taken from the server, and how many have been.
    since: u32,
    pub(super) starts: u32,
    /// One that has not been repaired yet.
    pub(super) desync: Option<Desync>,
    /// The server's side of the last has yet to come.
    pub(super) awaits_evidence: bool,
    own: Option<Vec<u8>>,
    rival: Option<Vec<u8>>,
}

impl<S: Simulate<'static>, T> Client<S, T> {
    pub(super) fn take_start(&mut self, start: Start) -> Result<(), SimError> {
        let row_bytes = self.sim().layout().row_bytes();
        SimError::check_range("bytes in a frame's inputs", start.row.len(), row_bytes..=row_bytes)?;
        if let Some(state) = &start.state {
            let from = self.check.desync.map_or(self.confirmed(), |desync| desync.agreed);
            self.history.replace(state, start.checkpoint, from)?;
        }
        let frame = self.confirmed();
        if self.feed.as_ref().is_none_or(|feed| feed.row_before(frame).is_none()) {
            self.feed = Some(Feed::new(frame, start.offset, start.row));
            self.stopwatch.skip_to(frame);
        }
        let check = &mut self.check;
        (check.comparison, check.desync, check.since) = (Comparison::default(), None, frame);
        check.starts = check.starts.saturating_add(1);
        Ok(())
    }

    pub(super) fn take_evidence(&mut self, clip: Vec<u8>) {
        if std::mem::take(&mut self.check.awaits_evidence) && !clip.is_empty() {
            self.check.rival = Some(clip);
            self.history.notices.push(Notice::Evidence { peer: self.connection.server });
        }
    }

    pub(super) fn compare_states(&mut self) {
        let Some(pulse) = self.pulse.filter(|_| self.feed.is_some() && self.check.desync.is_none()) else { return };
        let (history, check) = (&mut self.history, &mut self.check);
        // Either may be the one whose game has wrongly gone on.
        let ended = history.timeline.ended() || (pulse.stage == Stage::Ended && history.confirmed() >= pulse.frame);
        check.comparison.hear(pulse.checkpoint);
        let Some(differed) = check.comparison.mismatch(&history.audit, ended) else { return };
        let agreed = check.comparison.agreed.unwrap_or(0).max(check.since);
        let from = agreed.clamp(history.timeline.oldest(), history.confirmed());
        (check.own, check.rival) = (replay::clip(&mut history.timeline, from).ok(), None);
        (check.desync, check.awaits_evidence) = (Some(Desync { agreed, differed }), true);
        history.with_recorder(|recorder, timeline| recorder.add_evidence(timeline, from));
        history.notices.push(Notice::Desync { frame: differed, peer: self.connection.server });
    }

    /// Writes a short replay of the latest desync: this client's state on every frame since it last agreed, as far back
    /// as [`evidence_frames`](crate::ClientSettings::evidence_frames) allows, and the server's once that has
    /// [arrived](Notice::Evidence). [`replay::explain`] names the first frame and field that differ. Before any desync,
    /// it writes the latest frames.
    pub fn write_evidence(&mut self, header: Header, out: impl Write) -> Result<(), ReplayError> {
        let timeline = &mut self.history.timeline;
        let own = match &self.check.own {
            Some(clip) => clip,
            None => &replay::clip(timeline, timeline.oldest())?,
        };
        replay::write_clips(header, timeline.sim().layout(), own, self.check.rival.as_deref().into_iter(), out)
    }
}
