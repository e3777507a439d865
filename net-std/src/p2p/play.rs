//! The ticks of an epoch: moves go out and come in, and GGRS predicts and rolls back.

use std::collections::VecDeque;
use std::time::Duration;

use tickback::{Input, Inputs, MAX_COMMAND_BYTES, Simulate};

use super::bridge::Bridge;
use super::delay::AutoDelay;
use super::local_inputs::{LocalInputs, layout_of};
use super::mesh::Mesh;
use super::pace::{Lead, Pace};
use super::peer::Peer;
use super::roster::View;
use crate::NetError;
use crate::game::{self, History};
use crate::input::{Cursor, IncomingRows, OutgoingRows, RowCodec, SMALL_COMMAND_BYTES, Sampler};

/// More than any machine can be ahead: a window and an input delay on each side.
const MAX_FRAMES_AHEAD: u32 = 512;
/// A large command waits while this many bytes of earlier ones are unacknowledged, so that they go at the pace of the
/// slowest link.
const COMMAND_BACKLOG_BYTES: u64 = 1024;

/// One GGRS session, with one roster.
pub(super) struct Playing<I: Input> {
    pub(super) view: View,
    pub(super) bridge: Bridge<I>,
    /// This machine's moves since the epoch began.
    pub(super) outgoing: OutgoingRows,
    /// The offset at which each unacknowledged move with a large command ends, and that move's length.
    large_moves: VecDeque<(u64, u64)>,
    auto_delay: AutoDelay,
    /// The time since a frame was last confirmed.
    pub(super) waited: Duration,
}

impl<I: Input> Playing<I> {
    /// Starts an epoch at the confirmed frame. Moves that were made for later frames are kept.
    pub(super) fn start<S: Simulate<'static, Input = I>, T>(
        view: View,
        mesh: &mut Mesh<T>,
        history: &History<S>,
        locals: &mut LocalInputs<I>,
    ) -> Result<Self, NetError> {
        let (start, sim) = (history.confirmed(), history.timeline.sim());
        for peer in mesh.members_mut(view.roster) {
            let (member, codec) = (&mut peer.member, RowCodec::new(layout_of(peer.seats, sim.layout())?));
            member.incoming = Some(IncomingRows::new(codec, start, 0));
            (member.cursor, member.lead) = (Cursor::default(), Lead::default());
            member.moves.discard_before(start);
        }
        let others: Vec<_> = mesh.members(view.roster).map(|peer| peer.seats).collect();
        let before = start.checked_sub(1).and_then(|frame| history.log.get(frame));
        let bridge = Bridge::new(start, mesh.own, &others, mesh.settings.window_at(sim.tick_rate()), before)?;
        let outgoing = OutgoingRows::new(locals.layout);
        let (large_moves, auto_delay, waited) = Default::default();
        let mut playing = Self { view, bridge, outgoing, large_moves, auto_delay, waited };
        playing.follow_connection(mesh, sim.tick_rate(), locals);
        locals.moves.discard_before(start);
        locals.moves.since(start).for_each(|moves| playing.send(moves));
        Ok(playing)
    }

    /// Call it once a tick.
    fn follow_connection<T>(&mut self, mesh: &Mesh<T>, tick_rate: u32, locals: &mut LocalInputs<I>) {
        if mesh.settings.has_automatic_delay() {
            let paths = mesh.members(self.view.roster).map(Peer::path_quality);
            locals.aim_for_delay(self.auto_delay.update(
                paths,
                tick_rate,
                mesh.play_rate(self.view.roster, tick_rate).ticks,
            ));
        }
    }

    fn send(&mut self, moves: Inputs) {
        let start = self.outgoing.end();
        self.outgoing.push(moves);
        let is_large = |seat| moves.command_bytes(seat).is_some_and(|command| command.len() > SMALL_COMMAND_BYTES);
        if (0..moves.seats()).any(is_large) {
            self.large_moves.push_back((self.outgoing.end(), self.outgoing.end() - start));
        }
    }

    pub(super) fn receive<T>(&mut self, mesh: &mut Mesh<T>, confirmed: u32) {
        let (round, view, mut acknowledged) = (mesh.round, self.view, self.outgoing.end());
        for peer in mesh.members_mut(view.roster) {
            if let Some(progress) = peer.progress(round, view).filter(|_| peer.inbox.has_new_state) {
                peer.member.lead.receive(self.bridge.frame(), progress.frame, progress.lead);
                peer.member.comparison.receive(progress.checkpoint);
                peer.member.losses = progress.losses;
            }
            let member = &mut peer.member;
            let Some(incoming) = &mut member.incoming else { continue };
            for (_, receipt, segment) in peer.inbox.moves.drain(..).filter(|(theirs, ..)| *theirs == view) {
                member.cursor.acknowledge(receipt, &self.outgoing);
                incoming.receive(segment);
            }
            member.moves.discard_before(confirmed);
            // Nothing follows a malformed move, so its sender holds up the match and is dropped for that.
            _ = incoming.read(&mut member.moves, confirmed.saturating_add(MAX_FRAMES_AHEAD));
            acknowledged = acknowledged.min(member.cursor.offset());
        }
        self.outgoing.discard_before(acknowledged);
        self.large_moves.retain(|&(end, _)| end > acknowledged);
    }

    /// Plays what is due. An epoch that has just started first plays up to `shown`, the frame that the last one had
    /// reached, so that the picture does not go back.
    pub(super) fn play<S: Simulate<'static, Input = I>, T>(
        &mut self,
        shown: u32,
        mesh: &mut Mesh<T>,
        history: &mut History<S>,
        (locals, sample): (&mut LocalInputs<I>, &mut Sampler<S>),
        pace: &mut Pace,
    ) -> Result<(), NetError> {
        while !history.timeline.ended() {
            let is_paced = self.bridge.frame() >= shown;
            if is_paced && !pace.is_due() {
                break;
            }
            if !self.tick(mesh, history, locals, sample)? {
                mesh.endpoint.port.stats.stalls += u64::from(pace.stalled());
                break;
            }
            self.follow_connection(mesh, history.timeline.sim().tick_rate(), locals);
            if is_paced {
                let leads = mesh.members(self.view.roster).map(|peer| peer.member.lead.frames_ahead());
                pace.ticked(leads.max().unwrap_or(0));
            }
        }
        Ok(())
    }

    /// Plays one tick, and says whether it could.
    fn tick<S: Simulate<'static, Input = I>, T>(
        &mut self,
        mesh: &mut Mesh<T>,
        history: &mut History<S>,
        locals: &mut LocalInputs<I>,
        sample: &mut Sampler<S>,
    ) -> Result<bool, NetError> {
        let (frame, roster, confirmed) = (self.bridge.frame(), self.view.roster, history.confirmed());
        let is_backed_up = self.large_moves.iter().map(|(_, len)| len).sum::<u64>() >= COMMAND_BACKLOG_BYTES;
        let max_command_bytes = if is_backed_up { SMALL_COMMAND_BYTES } else { MAX_COMMAND_BYTES };
        while let Some(moves) = locals.make_moves(frame, max_command_bytes, |it| sample(it, history.timeline.sim()))? {
            self.send(moves);
        }
        let must_wait = mesh.settings.lockstep && mesh.members(roster).any(|peer| peer.member.moves.end() <= frame);
        let Some(own) = locals.moves.get(frame).filter(|_| !must_wait) else { return Ok(false) };
        for peer in mesh.members(roster) {
            self.bridge.feed(peer.seats, |frame| peer.member.moves.get(frame))?;
        }

        let History { timeline, recorder, .. } = history;
        let advanced = self
            .bridge
            .advance(own, timeline, |timeline, inputs| game::advance(timeline, recorder.as_ref(), inputs))?;
        history.commit(confirmed);
        if history.confirmed() > confirmed {
            locals.moves.discard_before(history.confirmed());
            self.waited = Duration::ZERO;
        }
        mesh.endpoint.port.stats.count_rollback(advanced.rolled_back);
        Ok(!advanced.stalled)
    }
}
