//! One update of a session: receive, act according to the phase, and send.

use std::time::Duration;

use tickback::{SimError, Simulate};
use tracing::warn;

use super::connect::{Connecting, exchange_greetings};
use super::ending::{self, Outcome};
use super::phase::{Phase, Transition};
use super::roster::{Priority, View};
use super::wire::{Group, Message, PeerState, Progress, Start};
use super::{OnDesync, Session, change, desync, membership, rejoin, resume, serve};
use crate::endpoint::{SendRate, SendTimer};
use crate::game::{Snapshot, set_status};
use crate::input::{RowLog, Sampler};
use crate::{Dismissal, NetError, Notice, PeerId, Status, Transport};

impl<S: Simulate<'static>, T: Transport> Session<S, T> {
    pub(super) fn run(&mut self, elapsed: Duration, sample: &mut Sampler<S>) -> Result<Status, NetError> {
        self.history.begin_update(None);
        if let Status::TimedOut { .. } | Status::Refused { .. } | Status::Dismissed { .. } | Status::Left = self.status
        {
            return self.history.outcome(self.status);
        }
        self.pass_time(elapsed);
        self.mesh.is_over = self.outcome.result().is_some_and(|result| result != Status::Left);
        self.mesh.receive(elapsed);
        self.mesh.admit_newcomers(self.sim().layout().seats(), self.phase.roster());
        self.greet()?;
        let moves_before = self.locals.moves.end();
        if self.history.failure().is_none() {
            match self.act(elapsed, sample) {
                Err(NetError::Sim(error)) => self.history.fail(error),
                other => other?,
            }
        }
        if self.history.failure().is_some() {
            self.leave();
        }
        self.review();
        self.send(self.locals.moves.end().saturating_sub(moves_before));
        self.history.outcome(self.status)
    }

    fn pass_time(&mut self, elapsed: Duration) {
        let awake = self.mesh.awake_part(elapsed);
        self.phase.pass_time(elapsed, awake);
        self.outcome.pass_time(awake, self.history.timeline.ended());
        self.pace.pass_time(elapsed);
        self.rejoins.pass_time(elapsed);
        self.dispute.pass_time(elapsed);
        self.history.stopwatch.pass_time(elapsed, self.status == Status::Playing);
        if !matches!(self.phase, Phase::Connecting(_)) {
            self.clock.pass_time(elapsed);
        }
        if elapsed > self.mesh.settings.timeout && self.phase.view().is_some() {
            warn!(?elapsed, "this program was not updated for longer than the time-out");
            self.stopped_at = Some(self.frame());
        }
    }

    /// A match under way goes on without a machine that differs. One that has not begun cannot, if it needs that one.
    fn greet(&mut self) -> Result<(), NetError> {
        if matches!(self.phase, Phase::Connecting(_)) {
            Connecting::adopt_round(&mut self.mesh);
        }
        for (refusal, seats) in exchange_greetings(&mut self.mesh, &self.greeting) {
            match &self.phase {
                _ if self.outcome.result().is_some() => {}
                Phase::Connecting(connecting) if connecting.roster.includes(seats) => {
                    self.apply(Transition::Refuse(refusal))?;
                }
                _ => {
                    warn!(%refusal, "a newcomer is refused");
                    self.history.notices.push(Notice::Refused { peer: refusal.peer });
                    self.refusal = Some(refusal);
                }
            }
        }
        Ok(())
    }

    /// Does all that may run the simulation.
    fn act(&mut self, elapsed: Duration, sample: &mut Sampler<S>) -> Result<(), NetError> {
        self.read_messages()?;
        let shown = self.frame();
        if self.outcome.result().is_none() {
            self.steer(elapsed)?;
        }
        if let Phase::Playing(playing) = &mut self.phase {
            playing.receive(&mut self.mesh, self.history.confirmed());
            if self.outcome.result().is_none() {
                playing.play(shown, &mut self.mesh, &mut self.history, (&mut self.locals, sample), &mut self.pace)?;
            }
        }
        let Some(view) = self.phase.view() else { return Ok(()) };
        let has_result = self.outcome.result().is_some();
        if let Some((frame, peer)) = self.dispute.compare(view.roster, has_result, &mut self.mesh, &mut self.history)
            && self.mesh.settings.on_desync == OnDesync::Stop
        {
            self.conclude(Status::Desynced { frame, peer });
        }
        // Once the match has ended, a player is admitted only for its vote.
        let needs_players = !self.history.timeline.ended() || !self.quorum.has_attempted(view);
        let may_admit = needs_players && matches!(self.phase, Phase::Playing(_)) && self.outcome.result().is_none();
        let batch = self.play_rate().ticks;
        let admission = serve::serve_followers(view, may_admit, batch, &mut self.mesh, &mut self.history);
        self.apply(admission.map(Transition::Change))
    }

    fn read_messages(&mut self) -> Result<(), NetError> {
        let (round, mut messages) = (self.mesh.round, Vec::new());
        for peer in self.mesh.peers_mut().filter(|peer| peer.is_accepted() && !peer.seats.is_empty()) {
            let current = peer.inbox.messages.drain(..).filter(|(theirs, _)| *theirs == round);
            messages.extend(current.map(|(_, message)| (peer.id, message)));
        }
        messages.into_iter().try_for_each(|(from, message)| self.read_message(from, message))
    }

    fn read_message(&mut self, from: PeerId, message: Message) -> Result<(), NetError> {
        let Some(peer) = self.mesh.peer_mut(from) else { return Ok(()) };
        match (message, &mut self.phase) {
            (Message::Evidence { checkpoint, clip }, _) => {
                desync::receive_evidence(peer, checkpoint, clip, &mut self.history)
            }
            (Message::Ballot { view, ballot }, _) => peer.standing.ballot = Some((view, ballot)),
            (Message::Resignation(ballot), _) => peer.standing.resignation = Some(ballot),
            (Message::Result(verdict, checkpoint), _) => peer.standing.result = Some((verdict, checkpoint)),
            _ if self.outcome.result().is_some() => {}
            (Message::Missing { view, rows }, Phase::Changing(ours))
                if view == ours.view && view.roster.includes(peer.seats) =>
            {
                let limit = self.history.confirmed().saturating_add(2 * self.history.kept_frames());
                rows.add_to(&mut self.history.log, self.history.timeline.sim().layout(), limit);
            }
            // It is sent only once, so it is taken even if this machine has stopped asking, as when another restarts.
            (Message::Saved(snapshot), Phase::Connecting(it))
                if !self.greeting.is_resumed() && peer.is_accepted() && it.roster.includes(peer.seats) =>
            {
                it.holder = None;
                self.load_saved(from, snapshot)?;
            }
            (Message::Snapshot(start), Phase::Following(it)) if it.is_subscribed(from, start.ticket) => {
                self.load(&start)?
            }
            (Message::NoSnapshot { ticket }, Phase::Following(it)) if it.is_subscribed(from, ticket) => {
                self.conclude(Status::Dismissed { reason: Dismissal::StateTooLarge });
            }
            (Message::Confirmed { ticket, rows, checkpoint }, Phase::Following(it))
                if it.is_subscribed(from, ticket) =>
            {
                it.receive_rows(&rows, checkpoint, &mut self.history, &mut self.rejoins);
            }
            _ => {}
        }
        Ok(())
    }

    /// Takes the state that a resumed match starts from.
    fn load_saved(&mut self, from: PeerId, snapshot: Option<Snapshot>) -> Result<(), SimError> {
        match snapshot.map(|snapshot| self.history.load(&snapshot, 0)) {
            Some(Ok(())) => {
                let frame = self.confirmed();
                self.history.log = RowLog::starting_at(frame);
                self.history.stopwatch.skip_to(frame);
                // Our own checksum stands for the state, so one that has loaded wrongly never starts a match.
                self.history.restart_audit();
                self.greeting.start = self.history.audit.newest();
            }
            Some(Err(error @ SimError::CannotLoad)) => return Err(error),
            Some(Err(error)) => {
                self.rejoins.load_error = Some(error);
                self.conclude(Status::TimedOut { peer: from });
            }
            None => self.conclude(Status::Dismissed { reason: Dismissal::StateTooLarge }),
        }
        Ok(())
    }

    fn load(&mut self, start: &Start) -> Result<(), SimError> {
        let Phase::Following(following) = &mut self.phase else { return Ok(()) };
        // A source that has restarted since it was chosen may have lost its lock.
        let source = following.source().and_then(|id| self.mesh.peer(id)?.group(self.mesh.round));
        if self.quorum.lock.is_some_and(|lock| source.is_none_or(|group| group.priority < Priority::Locked(lock))) {
            return Ok(());
        }
        match following.load(start, self.dispute.fork.take(), &mut self.mesh, &mut self.history) {
            Ok(()) => {
                (self.rejoins.load_error, self.rejoins.has_loaded, self.stopped_at) = (None, true, None);
                if !self.rejoins.has_played {
                    // A newcomer's seats were only expected to be taken, and have not been emptied.
                    self.history.taken = self.history.taken - self.mesh.own;
                }
            }
            Err(error @ SimError::CannotLoad) => return Err(error),
            // Another machine's bad bytes are not this caller's error. Joining will time out.
            Err(error) => self.rejoins.load_error = Some(error),
        }
        self.pace.restart();
        Ok(())
    }

    /// Takes whatever transitions are due. One may lead to the next within an update.
    fn steer(&mut self, elapsed: Duration) -> Result<(), NetError> {
        if let Phase::Connecting(connecting) = &mut self.phase {
            let next = match resume::supply(connecting.roster, &mut self.mesh, &mut self.history) {
                true => connecting.update(self.greeting.start, &self.mesh),
                false => Some(Transition::Conclude(Status::Dismissed { reason: Dismissal::StateTooLarge })),
            };
            self.apply(next)?;
        }
        if let Phase::Following(following) = &mut self.phase {
            let mut next = following.update(self.quorum.lock, &self.mesh, &self.history, &mut self.rejoins);
            if next.is_none() {
                following.play(self.mesh.own.is_empty(), elapsed, &mut self.history, &mut self.pace)?;
                next = following.review(&self.mesh, &mut self.history, &mut self.clock, &mut self.rejoins);
            }
            self.apply(next)?;
        }
        self.keep_roster()?;
        let Some(view) = self.phase.view() else { return Ok(()) };
        self.compare_clocks(view);
        if self.clock.cannot_keep_up() && !self.history.timeline.ended() && view.roster != self.mesh.own {
            warn!("this machine cannot keep up with the others; giving up its seats until it can");
            let hold = self.rejoins.count_attempt();
            return self.apply(Transition::Follow { hold });
        }
        if let Some(better) = rejoin::better_group(self.group(view), &self.mesh, &self.rejoins) {
            warn!(theirs = ?better, ours = ?self.group(view), "giving way to a group with the better claim");
            self.rejoins.count_attempt();
            return self.apply(Transition::Follow { hold: Duration::ZERO });
        }
        // Moves kept from the last epoch can confirm frames before the others have started. Those must not be sent,
        // or a member would report a log that is longer than the start.
        let start =
            if let Phase::Playing(playing) = &self.phase { playing.bridge.start() } else { self.history.log.end() };
        change::supply_logs(view, start, &mut self.mesh, &self.history.log);
        if matches!(&self.phase, Phase::Changing(changing) if changing.is_agreed(&self.mesh, &self.history.log)) {
            self.apply(Transition::Start(view))?;
        }
        self.quorum.ballot.abstains = self.stopped_at.is_some();
        self.quorum.update(view, &mut self.mesh);
        Ok(())
    }

    fn keep_roster(&mut self) -> Result<(), NetError> {
        let proposers: Vec<_> = self.mesh.peers().filter(|peer| peer.inbox.has_new_state).map(|peer| peer.id).collect();
        for id in proposers {
            let merged = self.phase.view().map(|view| membership::merge_proposal(view, &mut self.mesh, id));
            self.apply(merged.map(Transition::Change))?;
        }
        let (view, moves, waited) = match &self.phase {
            Phase::Changing(changing) => (changing.view, None, changing.waited),
            Phase::Playing(playing) => (playing.view, Some(&playing.outgoing), playing.waited),
            _ => return Ok(()),
        };
        let lost = membership::lost_members(view.roster, moves, waited, &self.mesh, &self.history);
        let outvoted =
            membership::report(self.dispute.outvoted(view.roster, &self.mesh), "its state differs from ours");
        self.apply(Transition::Change(view.without(lost | outvoted)))
    }

    /// Keeps our clock up with the members', and notes which other groups have run for longer.
    fn compare_clocks(&mut self, view: View) {
        let (round, own, confirmed) = (self.mesh.round, self.mesh.own, self.confirmed());
        for peer in self.mesh.peers_mut().filter(|peer| peer.inbox.has_new_state) {
            let Some(theirs) = peer.group(round) else { continue };
            let apart = self.pace.period() * confirmed.saturating_sub(peer.standing.parted.unwrap_or(confirmed));
            let is_larger = view.roster.len() > theirs.view.roster.len();
            let names_us = theirs.view.roster.includes(own);
            peer.standing.is_ahead = !names_us && self.clock.is_behind(theirs.clock, apart, is_larger);
            if peer.standing.is_ahead {
                self.stopped_at = Some(confirmed);
            } else if names_us && view.roster.includes(peer.seats) {
                self.clock.receive(theirs.clock, false);
                // Having played on with others since, this machine has missed nothing.
                self.stopped_at.take_if(|frame| confirmed > frame.saturating_add(self.history.kept_frames() / 2));
            }
        }
    }

    fn group(&self, view: View) -> Group {
        let was_stopped = self.mesh.peers().any(|peer| peer.standing.is_ahead && self.mesh.other_group(peer).is_some());
        let unlocked = if was_stopped { Priority::Stopped } else { Priority::Running };
        Group { view, priority: self.quorum.lock.map_or(unlocked, Priority::Locked), clock: self.clock.reading() }
    }

    /// Finds the result and the status, and brings the statistics up to date.
    fn review(&mut self) {
        let (has_ended, lock) = (self.history.timeline.ended(), self.quorum.lock);
        let group = self.phase.view().map(|view| self.group(view));
        if let Outcome::Open { ended_for } = self.outcome
            && has_ended
            && let Some(result) =
                ending::settle(ended_for, (&self.phase, group), &mut self.quorum, &self.mesh, &self.history)
        {
            self.conclude(result);
        }
        if self.quorum.lock != lock {
            self.mesh.peers_mut().for_each(|peer| peer.timer = SendTimer::DUE);
        }
        self.outcome.result().into_iter().for_each(|result| ending::announce(result, &mut self.mesh, &self.history));
        if let Outcome::Known { result, age } = self.outcome
            && ending::may_go((result, age), self.phase.roster(), &self.dispute, &self.mesh, &self.history)
        {
            self.outcome = Outcome::Over(result);
            self.history.stop_recording();
        }
        let status = match (self.outcome, &self.phase) {
            (Outcome::Over(result), _) => result,
            (Outcome::Known { .. }, _) => Status::Ending,
            (_, Phase::Connecting(_)) => Status::Connecting,
            (_, Phase::Following(following)) if !following.is_loaded() || !self.mesh.own.is_empty() => Status::Joining,
            (_, Phase::Changing(_)) if matches!(self.status, Status::Connecting | Status::Joining) => self.status,
            _ if has_ended => Status::Ending,
            _ => Status::Playing,
        };
        set_status(&mut self.status, status);

        let partners = self.mesh.peers().filter(|peer| self.phase.is_partner(peer));
        let round_trip = partners.map(|peer| peer.link.round_trip()).max().unwrap_or_default();
        let port = &mut self.mesh.endpoint.port;
        (port.stats.round_trip, port.is_playing) = (round_trip, status == Status::Playing);
        self.history.stopwatch.note(self.history.timeline.frame(), &mut port.stats);
    }

    fn play_rate(&self) -> SendRate {
        self.mesh.play_rate(self.phase.roster(), self.sim().tick_rate())
    }

    /// `ticks` is how many moves this update has made.
    fn send(&mut self, ticks: u32) {
        let (round, roster, period) = (self.mesh.round, self.phase.roster(), self.pace.period());
        let interval = Duration::from_secs(1) / self.mesh.settings.full_send_rate();
        let (rate, moves) = match &self.phase {
            // Everyone's picture stands still until these get through.
            Phase::Changing(_) => (SendRate::every(period.min(interval)), None),
            Phase::Playing(playing) => {
                let is_starting = self.mesh.members(roster).any(|peer| peer.progress(round, playing.view).is_none());
                let every_tick = SendRate::in_ticks(self.sim().tick_rate(), self.sim().tick_rate());
                (if is_starting { every_tick } else { self.play_rate() }, Some(&playing.outgoing))
            }
            _ => (SendRate::every(period.max(interval)), None),
        };
        let group = self.phase.view().map(|view| self.group(view));
        let compared = self.mesh.seats_where(|peer| self.mesh.other_group(peer).is_some());
        let (end, checkpoint, room) =
            (self.history.log.end(), self.history.audit.newest(), self.mesh.settings.queue_bytes);
        self.mesh.send(rate, ticks, moves, |peer| {
            let is_member = roster.includes(peer.seats);
            let state = match (&self.phase, group) {
                _ if self.outcome.result() == Some(Status::Left) => return (PeerState::Left, true),
                (Phase::Connecting(connecting), _) => {
                    return (connecting.state_for(peer.id, self.greeting.start, room as u32), true);
                }
                (Phase::Following(following), _) => following.state_for(peer.id, checkpoint, room as u32),
                (Phase::Playing(playing), Some(group)) if is_member => {
                    let progress = Progress {
                        start: peer.progress(round, group.view).is_none().then(|| playing.bridge.start()),
                        frame: playing.bridge.frame(),
                        lead: peer.member.lead.report(),
                        checkpoint,
                        has_attempted: self.quorum.has_attempted(group.view),
                        losses: peer.link.recent_losses(),
                    };
                    PeerState::Playing { group, progress }
                }
                (Phase::Playing(_), Some(group)) => {
                    PeerState::PlayingApart { group, has_compared: compared.includes(peer.seats) }
                }
                (_, Some(group)) => PeerState::Changing { group, end },
                (_, None) => unreachable!("a phase with a view has a group"),
            };
            (state, self.phase.is_partner(peer))
        });
    }
}
