//! Following a match from outside its roster, on a snapshot and the confirmed frames from one member.
//!
//! A spectator does only this. A machine with seats asks for them once it has caught up, so that the others stop only
//! for an ordinary change of roster, however large the snapshot. Late joining, rejoining, repair after a desync and
//! sitting out while too slow are all the same.

use std::cmp::Reverse;
use std::time::Duration;

use tickback::{SimError, Simulate};
use tracing::{info, warn};

use super::clock::GroupClock;
use super::mesh::Mesh;
use super::pace::Pace;
use super::peer::Peer;
use super::phase::Transition;
use super::rejoin::Rejoins;
use super::roster::{Priority, Term, View};
use super::wire::{Group, PackedRows, PeerState, Position, Request, Start};
use crate::game::{Checkpoint, Comparison, History};
use crate::input::RowLog;
use crate::{OnDesync, PeerId, Status};

/// Extra frames played in one update by a follower that is behind, beyond those of the time that the update covers.
const CATCH_UP_FRAMES: u32 = 16;
/// A hidden tab updates once a second. A machine that is slower still must not be given more work for it.
const MAX_CAUGHT_UP_TIME: Duration = Duration::from_millis(1250);
/// A spectator stays this far behind its source, to ride out a late datagram.
const SPECTATOR_BUFFER: Duration = Duration::from_millis(250);
/// The rows that may wait to be played, in time, beyond those that passed while the snapshot came.
const MAX_BACKLOG: Duration = Duration::from_secs(120);

pub(super) struct Following {
    /// That of the last view that this machine held.
    generation: u64,
    /// The time since the source last showed that it is serving us.
    pub(super) waited: Duration,
    /// The time for which a machine that could not keep up still sits out.
    hold: Duration,
    source: Option<Source>,
}

struct Source {
    peer: PeerId,
    ticket: u32,
    stage: Stage,
}

enum Stage {
    Downloading { took: Duration },
    Loaded(Loaded),
}

#[derive(Default)]
struct Loaded {
    serial: u32,
    max_backlog_frames: u32,
    comparison: Comparison,
    /// The source's newest checkpoint.
    newest: Option<Checkpoint>,
    /// How many of the source's reports have come since the snapshot. The first sets our clock, and the next tests it.
    reports: u32,
    join_at: Option<Position>,
    /// Our seats have been asked for, so an admission may be on its way.
    has_asked: bool,
    /// How long some member of the source's group has been out of reach.
    blocked_for: Duration,
}

impl Following {
    pub(super) fn new(generation: u64, hold: Duration) -> Self {
        Self { generation, waited: Duration::ZERO, hold, source: None }
    }

    pub(super) fn source(&self) -> Option<PeerId> {
        self.source.as_ref().map(|source| source.peer)
    }

    pub(super) fn is_loaded(&self) -> bool {
        matches!(self.source, Some(Source { stage: Stage::Loaded(_), .. }))
    }

    pub(super) fn is_subscribed(&self, peer: PeerId, ticket: u32) -> bool {
        self.source.as_ref().is_some_and(|source| (source.peer, source.ticket) == (peer, ticket))
    }

    pub(super) fn state_for(&self, to: PeerId, checkpoint: Checkpoint, room: u32) -> PeerState {
        PeerState::Following(self.source.as_ref().filter(|source| source.peer == to).map(|source| {
            let join_at = if let Stage::Loaded(loaded) = &source.stage { loaded.join_at } else { None };
            Request { ticket: source.ticket, join_at, generation: self.generation, checkpoint, room }
        }))
    }

    pub(super) fn pass_time(&mut self, elapsed: Duration) {
        (self.waited, self.hold) = (self.waited.saturating_add(elapsed), self.hold.saturating_sub(elapsed));
        match self.source.as_mut().map(|source| &mut source.stage) {
            Some(Stage::Downloading { took: time } | Stage::Loaded(Loaded { blocked_for: time, .. })) => {
                *time = time.saturating_add(elapsed);
            }
            None => {}
        }
    }

    /// Asks `peer` for a new snapshot.
    fn subscribe(&mut self, peer: PeerId, rejoins: &mut Rejoins) {
        info!(peer = peer.0, "asking for a snapshot");
        let stage = Stage::Downloading { took: Duration::ZERO };
        self.source = Some(Source { peer, ticket: rejoins.next_ticket(), stage });
    }

    /// Takes the source's snapshot. Our timeline may have left the others' at `fork`, in a desync.
    pub(super) fn load<S: Simulate<'static>, T>(
        &mut self,
        start: &Start,
        fork: Option<u32>,
        mesh: &mut Mesh<T>,
        history: &mut History<S>,
    ) -> Result<(), SimError> {
        let Some(source) = &mut self.source else { return Ok(()) };
        // With a program that came while we were away, nothing is known to be shared.
        let parted_here = mesh.peer(source.peer).and_then(|peer| peer.standing.parted).unwrap_or(0);
        let earliest = [start.parted, fork].into_iter().flatten().fold(parted_here, u32::min);
        let void_from = earliest.max(start.shared.unwrap_or(0)).min(history.confirmed());
        history.load(&start.snapshot, void_from)?;
        history.log = RowLog::starting_at(history.confirmed());
        history.stopwatch.skip_to(history.confirmed());
        for peer in mesh.peers_mut() {
            // Those who shared our old timeline now differ from us as early as it did.
            peer.standing.parted = peer.standing.parted.map(|parted| parted.min(void_from));
            peer.standing.is_ahead = false;
        }
        let took = if let Stage::Downloading { took } = source.stage { took } else { Duration::ZERO };
        let backlog = MAX_BACKLOG.saturating_add(took).as_secs_f64() * f64::from(history.timeline.sim().tick_rate());
        source.stage =
            Stage::Loaded(Loaded { serial: start.serial, max_backlog_frames: backlog as u32, ..Loaded::default() });
        self.waited = Duration::ZERO;
        Ok(())
    }

    pub(super) fn receive_rows<S: Simulate<'static>>(
        &mut self,
        rows: &PackedRows,
        checkpoint: Checkpoint,
        history: &mut History<S>,
        rejoins: &mut Rejoins,
    ) {
        let Some(Source { peer, stage: Stage::Loaded(loaded), .. }) = &mut self.source else { return };
        loaded.comparison.receive(checkpoint);
        (loaded.newest, self.waited) = (Some(checkpoint), Duration::ZERO);
        let (peer, limit) = (*peer, history.confirmed().saturating_add(loaded.max_backlog_frames));
        if rows.add_to(&mut history.log, history.timeline.sim().layout(), limit).is_none() {
            self.subscribe(peer, rejoins);
        }
    }

    /// Finds a source, or an end to following. A machine that has a `lock` takes no timeline that was not locked since.
    pub(super) fn update<S: Simulate<'static>, T>(
        &mut self,
        lock: Option<Term>,
        mesh: &Mesh<T>,
        history: &History<S>,
        rejoins: &mut Rejoins,
    ) -> Option<Transition> {
        let (timeout, source) = (mesh.settings.timeout, self.source().and_then(|id| mesh.peer(id)));
        let has_asked = matches!(&self.source, Some(Source { stage: Stage::Loaded(loaded), .. }) if loaded.has_asked);
        if let Some(Group { view, .. }) = source.and_then(|peer| peer.group(mesh.round))
            && has_asked
            && view.roster.includes(mesh.own)
            && view.generation > self.generation
        {
            return Some(Transition::Change(view));
        }

        let is_eligible = |group: &Group| lock.is_none_or(|lock| group.priority >= Priority::Locked(lock));
        let group_of = |peer: &Peer| mesh.other_group(peer).filter(is_eligible);
        let could_serve = |peer: &Peer| group_of(peer).is_some() && peer.link.answered_within(timeout);
        let is_serving = |peer: &Peer| self.is_loaded() && could_serve(peer) && peer.standing.result.is_none();
        if source.is_some_and(|peer| peer.link.is_transferring() || is_serving(peer)) {
            self.waited = Duration::ZERO;
        }
        // Groups give way on news that may be stale, so all can do so at once; and the group that we gave way to may
        // have gone, or stopped hearing us. As a group of one, this machine meets the others as after any split.
        if rejoins.has_played && self.waited > timeout && !mesh.peers().any(could_serve) {
            warn!("no group that this machine could join answers it; playing on alone");
            return Some(Transition::Change(View { generation: self.generation, roster: mesh.own }));
        }

        let rate = |peer| Some((group_of(peer)?, peer));
        let best =
            mesh.peers().filter_map(rate).max_by_key(|(group, peer)| (group.rank(), Reverse(peer.seats.lowest())));
        // Changing costs a snapshot, so the source is kept unless another group is clearly better.
        let will_do = |kept: Group, best: Group| {
            !(kept.view.roster & best.view.roster).is_empty()
                || (kept.priority, kept.view.roster.len()) >= (best.priority, best.view.roster.len())
        };
        let has_frames_left = self.is_loaded() && history.confirmed() < history.log.end();
        match best {
            Some((best, peer)) if source.and_then(group_of).is_none_or(|kept| !will_do(kept, best)) => {
                self.subscribe(peer.id, rejoins);
            }
            _ if self.waited > mesh.settings.connect_timeout && !has_frames_left => {
                let peer = self.source().or(mesh.peers().next().map(|peer| peer.id)).unwrap_or(PeerId(0));
                warn!(peer = peer.0, "the match that this machine follows is silent, or does not hear it");
                return Some(Transition::Conclude(Status::TimedOut { peer }));
            }
            _ => {}
        }
        None
    }

    /// Plays the rows that have come, after an update of `elapsed`: all of them, or for a spectator at an even pace.
    pub(super) fn play<S: Simulate<'static>>(
        &self,
        is_spectator: bool,
        elapsed: Duration,
        history: &mut History<S>,
        pace: &mut Pace,
    ) -> Result<(), SimError> {
        if !self.is_loaded() {
            return Ok(());
        }
        let (end, period) = (history.log.end(), pace.period());
        let buffer = if is_spectator { SPECTATOR_BUFFER.div_duration_f32(period).ceil() as u32 } else { 0 };
        let excess = (end - history.confirmed()).saturating_sub(2 * buffer);
        let budget = CATCH_UP_FRAMES + elapsed.min(MAX_CAUGHT_UP_TIME).div_duration_f32(period) as u32;
        history.confirm_log(history.confirmed() + excess.min(budget))?;
        while is_spectator && pace.is_due() && !history.timeline.ended() {
            let backlog = end - history.confirmed();
            if backlog == 0 {
                pace.restart();
                break;
            }
            history.confirm_log(history.confirmed() + 1)?;
            pace.ticked((buffer as i32 - backlog as i32) / 2);
        }
        Ok(())
    }

    /// Compares the state with the source's, and asks for our seats if we can hold them.
    pub(super) fn review<S: Simulate<'static>, T>(
        &mut self,
        mesh: &Mesh<T>,
        history: &mut History<S>,
        clock: &mut GroupClock,
        rejoins: &mut Rejoins,
    ) -> Option<Transition> {
        let Some(Source { peer, stage: Stage::Loaded(loaded), .. }) = &mut self.source else { return None };
        let (source, ended) = (mesh.peer(*peer)?, history.timeline.ended());
        // The comparison passes over checkpoints while an older one waits, and no other follows the last.
        let at_the_end = || history.audit.mismatch(loaded.newest.filter(|_| ended)?);
        if let Some(frame) = loaded.comparison.mismatch(&history.audit, ended).or_else(at_the_end) {
            history.note_desync(frame, source.id);
            if mesh.settings.on_desync == OnDesync::Stop {
                return Some(Transition::Conclude(Status::Desynced { frame, peer: source.id }));
            }
            self.subscribe(source.id, rejoins);
            return None;
        }

        let group = mesh.other_group(source);
        if let Some(group) = group.filter(|_| source.inbox.has_new_state) {
            if loaded.reports == 0 {
                clock.set(group.clock)
            } else {
                clock.receive(group.clock, true)
            }
            loaded.reports = loaded.reports.saturating_add(1);
        }
        // Once the match has ended there is nothing to keep up with, and the group may need our vote.
        let is_fit = ended || (loaded.reports > 1 && clock.is_steady() && self.hold.is_zero());
        let unreached = group.filter(|_| is_fit && !mesh.own.is_empty()).map(|it| mesh.unreached(it.view.roster));
        let can_join = unreached.is_some_and(|seats| seats.is_empty()) && history.confirmed() == history.log.end();
        let position = Position { serial: loaded.serial, frame: history.confirmed() };
        (loaded.join_at, loaded.has_asked) = (can_join.then_some(position), loaded.has_asked || can_join);
        match unreached.filter(|seats| !seats.is_empty()) {
            None => loaded.blocked_for = Duration::ZERO,
            Some(seats) if loaded.blocked_for > mesh.settings.connect_timeout => {
                let peer = mesh.members(seats).next().unwrap_or(source).id;
                warn!(?seats, peer = peer.0, "this machine cannot join, since it does not reach every player");
                return Some(Transition::Conclude(Status::TimedOut { peer }));
            }
            Some(_) => {}
        }
        None
    }
}
