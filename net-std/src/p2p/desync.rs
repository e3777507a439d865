//! What happens when two machines' states differ: they exchange evidence, and then stop or split.
//!
//! To repair a desync, each machine drops those that disagree with it. The groups then meet as after any split, and
//! the smaller takes the state of the larger.

use std::io::Write;
use std::time::Duration;

use tickback::Simulate;

use super::audit::Checkpoint;
use super::peer::Peer;
use super::roster::Seats;
use super::wire::Message;
use super::{Notice, OnDesync, Phase, Session, Status};
use crate::PeerId;
use crate::replay::{self, Header, ReplayError};

/// The longest that a repair waits for the other side's evidence, and for third machines to take sides.
const HEARING: Duration = Duration::from_secs(2);
/// Findings closer together than this are one desync.
const SAME_DESYNC: Duration = Duration::from_secs(1);

/// Both sides of the latest desync.
#[derive(Default)]
pub(super) struct Evidence {
    own: Option<Vec<u8>>,
    rivals: Vec<(PeerId, Vec<u8>)>,
    age: Duration,
    /// The last frame on which our state is known to be the others'.
    fork: Option<u32>,
}

impl Evidence {
    pub(super) fn pass_time(&mut self, elapsed: Duration) {
        self.age = self.age.saturating_add(elapsed);
    }

    /// Whether a desync is so recent that evidence of it may still be under way.
    pub(super) fn is_fresh(&self) -> bool {
        self.own.is_some() && self.age < 2 * HEARING
    }

    pub(super) fn has_rival(&self) -> bool {
        !self.rivals.is_empty()
    }

    /// Where our timeline parted from the others' in a desync that has not been repaired.
    pub(super) fn take_fork(&mut self) -> Option<u32> {
        self.fork.take()
    }
}

impl<S: Simulate<'static>, T> Session<S, T> {
    pub(super) fn compare_states(&mut self) {
        if !matches!(self.phase, Phase::Playing(_) | Phase::Changing) {
            return;
        }
        let ended = self.history.timeline.ended();
        for index in 0..self.mesh.peers.len() {
            let (audit, peer) = (&self.history.audit, &mut self.mesh.peers[index]);
            let member = &mut peer.member;
            // A machine that has left the roster may have confirmed frames that the rest then played without it.
            let found =
                self.view.roster.includes(peer.seats).then(|| member.comparison.mismatch(audit, ended)).flatten();
            let accused = member.accusation.take_if(|theirs| ended || audit.has_reached(theirs.frame));
            if let Some(frame) = found.or_else(|| audit.mismatch(accused?))
                && member.disputed.is_none()
            {
                self.dispute(index, frame);
            }
        }
        if self.mesh.members(self.view.roster).any(|peer| peer.member.comparison.agreed > self.evidence.fork)
            && self.evidence.age > 2 * HEARING
        {
            self.evidence.fork = None;
        }
    }

    fn dispute(&mut self, index: usize, frame: u32) {
        let (history, peer) = (&mut self.history, &mut self.mesh.peers[index]);
        let agreed = peer.member.comparison.agreed.unwrap_or(peer.member.since);
        let from = agreed.clamp(history.timeline.oldest(), history.confirmed());
        // Without a clip, the message still tells the other side of the desync.
        let clip = replay::clip(&mut history.timeline, from).unwrap_or_default();
        let checkpoint = history.audit.at(frame);
        if !peer.tell(self.mesh.round, &Message::Evidence { checkpoint, clip: clip.clone() }) {
            peer.tell(self.mesh.round, &Message::Evidence { checkpoint, clip: Vec::new() });
        }
        peer.member.disputed = Some(frame);
        history.notices.push(Notice::Desync { frame, peer: peer.id });

        let (id, evidence) = (peer.id, &mut self.evidence);
        if evidence.own.is_none() || (evidence.age > SAME_DESYNC && self.result.is_none()) {
            let arrived =
                |rival: PeerId| self.mesh.peers.iter().any(|peer| peer.id == rival && peer.member.gave_evidence);
            evidence.rivals.retain(|(rival, _)| arrived(*rival));
            (evidence.own, evidence.age) = (Some(clip), Duration::ZERO);
            history.with_recorder(|recorder, timeline| recorder.add_evidence(timeline, from));
        }
        evidence.fork = Some(evidence.fork.map_or(agreed, |fork| fork.min(agreed)));
        if self.mesh.settings.on_desync == OnDesync::Stop && self.result.is_none() {
            self.conclude(Status::Desynced { frame, peer: id });
        }
    }

    pub(super) fn hear_evidence(&mut self, index: usize, checkpoint: Checkpoint, clip: Vec<u8>) {
        let peer = &mut self.mesh.peers[index];
        // Evidence of a desync that was repaired before it arrived accuses nobody.
        let is_current = checkpoint.frame > peer.member.since;
        if is_current {
            if std::mem::replace(&mut peer.member.gave_evidence, true) {
                return;
            }
            peer.member.accusation = Some(checkpoint);
        }
        if !clip.is_empty() {
            if is_current {
                self.history.with_recorder(|recorder, _| recorder.add_rival(&clip));
            }
            self.history.notices.push(Notice::Evidence { peer: peer.id });
            self.evidence.rivals.retain(|(rival, _)| *rival != peer.id);
            self.evidence.rivals.push((peer.id, clip));
        }
    }

    /// The members that disagree with us, once every member has taken a side. Were each dropped as it was found, the
    /// machine at fault would seem to speak for those that it had not yet compared.
    pub(super) fn outvoted(&self) -> Seats {
        let mut members = self.mesh.members(self.view.roster);
        let Some(frame) = members.clone().filter_map(|peer| peer.member.disputed).max() else { return Seats::NONE };
        let has_taken_a_side = |peer: &Peer| match peer.member.disputed {
            Some(_) => peer.member.gave_evidence,
            None => peer.member.comparison.agreed >= Some(frame),
        };
        let is_time = self.evidence.age > HEARING || members.all(has_taken_a_side);
        self.mesh.seats_where(|peer| is_time && peer.member.disputed.is_some())
    }

    /// Writes a short replay of the latest desync: this machine's state on every frame since it last agreed, as far back
    /// as [`evidence_frames`](crate::SessionSettings::evidence_frames) allows, and what the other side sent of its own.
    /// [`replay::explain`] names the first frame and field that differ. Before any desync, it writes the latest frames.
    pub fn write_evidence(&mut self, header: Header, out: impl Write) -> Result<(), ReplayError> {
        let timeline = &mut self.history.timeline;
        let own = match &self.evidence.own {
            Some(clip) if !clip.is_empty() => clip,
            _ => &replay::clip(timeline, timeline.oldest())?,
        };
        let rivals = self.evidence.rivals.iter().map(|(_, clip)| &clip[..]);
        replay::write_clips(header, timeline.sim().layout(), own, rivals, out)
    }
}
