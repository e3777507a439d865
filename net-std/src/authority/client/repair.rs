//! Taking the server's state: to join, to catch up, and when a checksum differs, in which case the evidence is kept.

use tickback::{SimError, Simulate};

use crate::PeerId;
use crate::authority::protocol::{Desync, ServerState, Stage};
use crate::game::{Comparison, History, Snapshot};

/// How our checksums compare with the server's.
#[derive(Default)]
pub(super) struct Repairs {
    comparison: Comparison,
    /// The frame of the last state taken from the server, and how many have been.
    since: u32,
    pub(super) states: u32,
    /// One that has not been repaired yet.
    pub(super) desync: Option<Desync>,
    /// The server's side of the last has yet to come.
    pub(super) awaits_evidence: bool,
}

impl Repairs {
    pub(super) fn agrees_on(&self, frame: u32) -> bool {
        self.desync.is_none() && self.comparison.agreed == Some(frame)
    }

    /// With no snapshot, the state is the first, which the client has built for itself.
    pub(super) fn take_state<S: Simulate<'static>>(
        &mut self,
        snapshot: Option<&Snapshot>,
        history: &mut History<S>,
    ) -> Result<(), SimError> {
        if let Some(snapshot) = snapshot {
            history.load(snapshot, self.desync.map_or(history.confirmed(), |desync| desync.agreed))?;
        }
        (self.comparison, self.desync, self.since) = (Comparison::default(), None, history.confirmed());
        self.states = self.states.saturating_add(1);
        Ok(())
    }

    pub(super) fn take_evidence<S: Simulate<'static>>(
        &mut self,
        server: PeerId,
        clip: Vec<u8>,
        history: &mut History<S>,
    ) {
        if std::mem::take(&mut self.awaits_evidence) {
            history.keep_rival_clip(server, clip);
        }
    }

    pub(super) fn compare<S: Simulate<'static>>(
        &mut self,
        state: ServerState,
        server: PeerId,
        history: &mut History<S>,
    ) {
        if self.desync.is_some() {
            return;
        }
        // Either may be the one whose game has wrongly gone on.
        let ended = history.timeline.ended() || (state.stage == Stage::Ended && history.confirmed() >= state.frame);
        self.comparison.receive(state.checkpoint);
        let Some(differed) = self.comparison.mismatch(&history.audit, ended) else { return };
        let agreed = self.comparison.agreed.unwrap_or(0).max(self.since);
        (self.desync, self.awaits_evidence) = (Some(Desync { agreed, differed }), true);
        let clip = history.clip_since(agreed);
        history.evidence.rivals.clear();
        history.keep_own_clip(agreed, clip);
        history.note_desync(differed, server);
    }
}
