//! The ticks of an epoch: moves go out and come in, and GGRS predicts and rolls back.

use std::time::Duration;

use tickback::{InputLayout, InputRow, Simulate};

use super::{Phase, Sampler, Session};
use crate::NetError;
use crate::input::Row;

impl<S: Simulate<'static>, T> Session<S, T> {
    /// Plays what is due, and says whether a move was made. An epoch that has just started first plays up to `shown`,
    /// the frame that the last one had reached, so that the picture does not go back.
    pub(super) fn play(&mut self, shown: u32, sample: &mut Sampler<S>) -> Result<bool, NetError> {
        self.hear_moves();
        let moves_before = self.locals.track.end();
        while let Phase::Playing(bridge) = &self.phase
            && self.result.is_none()
            && !self.history.timeline.ended()
        {
            let paced = bridge.frame() >= shown;
            if paced && !self.pace.is_due() {
                break;
            }
            if !self.tick(sample)? {
                self.mesh.stats.stalls += u64::from(self.pace.stalled());
                break;
            }
            if paced {
                let leads = self.mesh.members(self.view.roster).map(|peer| peer.member.lead.frames_ahead());
                self.pace.ticked(leads.max().unwrap_or(0));
            }
        }
        Ok(self.locals.track.end() != moves_before)
    }

    fn hear_moves(&mut self) {
        let Phase::Playing(bridge) = &self.phase else { return };
        let (round, view, confirmed, layout) = (self.mesh.round, self.view, self.confirmed(), self.sim().layout());
        for peer in self.mesh.members_mut(view.roster) {
            if let Some(progress) = peer.progress(round, view).filter(|_| peer.inbox.new_stance) {
                peer.member.lead.hear(bridge.frame(), progress.frame, progress.lead);
                peer.member.comparison.hear(progress.checkpoint);
            }
            let (segments, member) = (&mut peer.inbox.segments, &mut peer.member);
            segments.sort_by_key(|(_, segment)| segment.offset);
            segments.iter().filter(|(theirs, _)| *theirs == view).for_each(|(_, segment)| member.stream.hear(segment));
            member.track.discard_before(confirmed);
            member.stream.read(&mut member.track, confirmed, layout);
        }
    }

    /// Plays one tick, and says whether it could.
    fn tick(&mut self, sample: &mut Sampler<S>) -> Result<bool, NetError> {
        let Phase::Playing(bridge) = &mut self.phase else { return Ok(false) };
        let (frame, roster, timeline) = (bridge.frame(), self.view.roster, &self.history.timeline);
        while let Some(moves) = self.locals.next_moves(frame, |local| sample(local, timeline.sim())) {
            self.mesh.members_mut(roster).for_each(|peer| peer.member.stream.write(&moves, timeline.sim().layout()));
        }
        let must_wait =
            self.mesh.settings.lockstep && self.mesh.members(roster).any(|peer| peer.member.track.end() <= frame);
        let Some(own) = self.locals.track.get(frame).filter(|_| !must_wait) else { return Ok(false) };
        let layout = timeline.sim().layout();
        for peer in self.mesh.members(roster) {
            let frames = timeline.confirmed()..=frame;
            let rows: Vec<_> = frames.map_while(|at| Some((at, row(peer.member.track.get(at)?, layout)))).collect();
            bridge.feed(peer.seats, |at| Some(rows.iter().find(|row| row.0 == at)?.1.as_ref()?.inputs()))?;
        }
        let Some(own) = row(own, layout) else { return Ok(false) };

        let confirmed = timeline.confirmed();
        let advanced = bridge.advance(own.inputs(), &mut self.history.timeline, |timeline, inputs| {
            super::history::advance(timeline, self.history.recorder.as_ref(), inputs)
        })?;
        self.history.commit(confirmed);
        if self.confirmed() > confirmed {
            self.locals.track.discard_before(self.confirmed());
            self.waited = Duration::ZERO;
        }
        self.mesh.stats.count_rollback(advanced.rolled_back);
        Ok(!advanced.stalled)
    }
}

fn row(moves: &[super::moves::Move], layout: InputLayout) -> Option<Row> {
    let own = InputLayout::new(moves.len(), layout.input_bytes()).ok()?.with_commands(layout.command_bytes()).ok()?;
    let mut row = InputRow::new(own);
    for (seat, one) in moves.iter().enumerate() {
        row.set(seat, Some(&one.input)).ok()?;
        row.set_command_bytes(seat, one.command.as_deref()).ok()?;
    }
    Some(row.inputs().into())
}
