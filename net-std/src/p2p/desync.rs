//! What happens when two members' states differ: they exchange evidence, and then stop or split.
//!
//! To repair a desync, each machine drops those that disagree with it. The groups then meet as after any split, and
//! the smaller takes the state of the larger.

use std::time::Duration;

use tickback::Simulate;

use super::mesh::Mesh;
use super::peer::Peer;
use super::wire::Message;
use crate::PeerId;
use crate::game::{Checkpoint, History};
use crate::input::Seats;

/// The longest that a repair waits for the other side's evidence, and for third machines to take sides.
const REPAIR_WAIT: Duration = Duration::from_secs(2);
/// Findings closer together than this are one desync.
const SAME_DESYNC: Duration = Duration::from_secs(1);

/// The latest desync.
pub(super) struct Dispute {
    age: Duration,
    /// The last frame on which our state is known to be the others', until that has been repaired.
    pub(super) fork: Option<u32>,
}

impl Dispute {
    pub(super) const NONE: Self = Self { age: Duration::MAX, fork: None };

    pub(super) fn pass_time(&mut self, elapsed: Duration) {
        self.age = self.age.saturating_add(elapsed);
    }

    /// Whether it is so recent that evidence of it may still be under way.
    pub(super) fn is_fresh(&self) -> bool {
        self.age < 2 * REPAIR_WAIT
    }

    /// Compares the checkpoints that have come, and gives the first new finding. Once the match `has_result`, the
    /// evidence of the desync that ended it is kept.
    pub(super) fn compare<S: Simulate<'static>, T>(
        &mut self,
        roster: Seats,
        has_result: bool,
        mesh: &mut Mesh<T>,
        history: &mut History<S>,
    ) -> Option<(u32, PeerId)> {
        let (audit, ended, mut findings) = (&history.audit, history.timeline.ended(), Vec::new());
        for Peer { id, seats, member, .. } in mesh.peers_mut() {
            // A machine that has left the roster may have confirmed frames that the rest then played without it.
            let found = roster.includes(*seats).then(|| member.comparison.mismatch(audit, ended)).flatten();
            let accused = member.accusation.take_if(|theirs| ended || audit.has_reached(theirs.frame));
            let frame = found.or_else(|| audit.mismatch(accused?)).filter(|_| member.disputed.is_none());
            findings.extend(frame.map(|frame| (frame, *id)));
        }
        findings.iter().for_each(|&(frame, id)| self.open(frame, id, has_result, mesh, history));
        if !self.is_fresh() && mesh.members(roster).any(|peer| peer.member.comparison.agreed > self.fork) {
            self.fork = None;
        }
        findings.first().copied()
    }

    fn open<S: Simulate<'static>, T>(
        &mut self,
        frame: u32,
        id: PeerId,
        has_result: bool,
        mesh: &mut Mesh<T>,
        history: &mut History<S>,
    ) {
        let round = mesh.round;
        let Some(peer) = mesh.peer_mut(id) else { return };
        let agreed = peer.member.comparison.agreed.unwrap_or(peer.member.since);
        let (clip, checkpoint) = (history.clip_since(agreed), history.audit.at(frame));
        // Without a clip, the message still tells the other side of the desync.
        if !peer.queue(round, &Message::Evidence { checkpoint, clip: clip.clone() }) {
            peer.queue(round, &Message::Evidence { checkpoint, clip: Vec::new() });
        }
        peer.member.disputed = Some(frame);
        history.note_desync(frame, id);

        if history.evidence.own.is_none() || (self.age > SAME_DESYNC && !has_result) {
            history.evidence.rivals.retain(|(rival, _)| mesh.peer(*rival).is_some_and(|it| it.member.gave_evidence));
            history.keep_own_clip(agreed, clip);
            self.age = Duration::ZERO;
        }
        self.fork = Some(self.fork.map_or(agreed, |fork| fork.min(agreed)));
    }

    /// The members that disagree with us, once every member has taken a side. Were each dropped as it was found, the
    /// machine at fault would seem to speak for those that it had not yet compared.
    pub(super) fn outvoted<T>(&self, roster: Seats, mesh: &Mesh<T>) -> Seats {
        let mut members = mesh.members(roster);
        let Some(frame) = members.clone().filter_map(|peer| peer.member.disputed).max() else { return Seats::NONE };
        let has_taken_a_side = |peer: &Peer| match peer.member.disputed {
            Some(_) => peer.member.gave_evidence,
            None => peer.member.comparison.agreed >= Some(frame),
        };
        let is_time = self.age > REPAIR_WAIT || members.all(has_taken_a_side);
        roster & mesh.seats_where(|peer| is_time && peer.member.disputed.is_some())
    }
}

pub(super) fn receive_evidence<S: Simulate<'static>>(
    peer: &mut Peer,
    checkpoint: Checkpoint,
    clip: Vec<u8>,
    history: &mut History<S>,
) {
    // Evidence of a desync that was repaired before it arrived accuses nobody.
    if checkpoint.frame > peer.member.since {
        if std::mem::replace(&mut peer.member.gave_evidence, true) {
            return;
        }
        peer.member.accusation = Some(checkpoint);
        if !clip.is_empty() {
            history.with_recorder(|recorder, _| recorder.add_rival(&clip));
        }
    }
    history.keep_rival_clip(peer.id, clip);
}
