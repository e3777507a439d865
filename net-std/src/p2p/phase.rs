//! The phases of a session, and every way from one to another.
//!
//! ```text
//! Connecting ──Begin──▶ Changing ◀──Change──▶ Playing
//!      │                  ▲  │      Start        │
//!      │           Change │  │ Follow            │ Follow
//!      └─────Follow─────▶ Following ◀────────────┘
//! ```
//!
//! In any phase the session may come to its result. It then stays in that phase, and goes on serving the others.

use std::time::Duration;

use tickback::{Input, Simulate};
use tracing::{info, warn};

use super::Session;
use super::change::Changing;
use super::connect::Connecting;
use super::ending::Outcome;
use super::follow::Following;
use super::peer::{Member, Peer};
use super::play::Playing;
use super::roster::View;
use super::wire::Message;
use crate::endpoint::SendTimer;
use crate::input::{RowLog, Seats};
use crate::{NetError, Refusal, Status};

pub(super) enum Phase<I: Input> {
    Connecting(Connecting),
    Changing(Changing),
    Playing(Box<Playing<I>>),
    Following(Following),
}

pub(super) enum Transition {
    /// The match begins with this view. Unless it `is_agreed` on by all, that is done as in any change.
    Begin {
        view: View,
        is_agreed: bool,
    },
    /// Stops play and reports this view, unless it is the one held.
    Change(View),
    /// Starts the epoch of this view where the log ends.
    Start(View),
    /// Leaves the roster, and asks for no seat in the time `hold`.
    Follow {
        hold: Duration,
    },
    Refuse(Refusal),
    Conclude(Status),
}

impl<I: Input> Phase<I> {
    pub(super) fn view(&self) -> Option<View> {
        match self {
            Self::Changing(changing) => Some(changing.view),
            Self::Playing(playing) => Some(playing.view),
            Self::Connecting(_) | Self::Following(_) => None,
        }
    }

    /// Until the start, it is the one expected. A follower's is empty.
    pub(super) fn roster(&self) -> Seats {
        match self {
            Self::Connecting(connecting) => connecting.roster,
            _ => self.view().map_or(Seats::NONE, |view| view.roster),
        }
    }

    /// Whether `peer` is a member of our group, or the source that we follow.
    pub(super) fn is_partner(&self, peer: &Peer) -> bool {
        match self {
            Self::Following(following) => following.source() == Some(peer.id),
            _ => self.roster().includes(peer.seats),
        }
    }

    /// `awake` is the part of `elapsed` for which this program did not sleep.
    pub(super) fn pass_time(&mut self, elapsed: Duration, awake: Duration) {
        match self {
            Self::Connecting(connecting) => connecting.waited = connecting.waited.saturating_add(elapsed),
            Self::Changing(changing) => changing.waited = changing.waited.saturating_add(awake),
            Self::Playing(playing) => playing.waited = playing.waited.saturating_add(awake),
            Self::Following(following) => following.pass_time(awake),
        }
    }
}

impl<S: Simulate<'static>, T> Session<S, T> {
    pub(super) fn apply(&mut self, transition: impl Into<Option<Transition>>) -> Result<(), NetError> {
        match transition.into() {
            None => {}
            Some(Transition::Begin { view, is_agreed }) => {
                self.mesh.members_mut(view.roster).for_each(|peer| peer.member = Member::default());
                self.mesh.substituted = Seats::NONE;
                self.quorum.found(view);
                self.enter(Phase::Changing(Changing { view, waited: Duration::ZERO }));
                self.apply(is_agreed.then_some(Transition::Start(view)))?;
            }
            Some(Transition::Change(view)) => self.change(view),
            Some(Transition::Start(view)) => {
                self.history.drop_predictions()?;
                self.history.confirm_log(self.history.log.end())?;
                info!(roster = ?view.roster, frame = self.confirmed(), "playing");
                let playing = Playing::start(view, &mut self.mesh, &self.history, &mut self.locals)?;
                self.pace.restart();
                self.rejoins.has_played = true;
                self.enter(Phase::Playing(Box::new(playing)));
            }
            Some(Transition::Follow { hold }) => {
                let confirmed = self.confirmed();
                self.mesh.members_mut(self.phase.roster()).for_each(|peer| peer.standing.parted = Some(confirmed));
                self.mesh.peers_mut().for_each(|peer| peer.standing.subscriber = None);
                // Moves that were sent may have taken effect in the other group, so none is sent again.
                self.locals.moves = RowLog::default();
                let generation = self.phase.view().map_or(0, |view| view.generation);
                self.enter(Phase::Following(Following::new(generation, hold)));
            }
            Some(Transition::Refuse(refusal)) => {
                warn!(%refusal, "the match cannot start");
                self.conclude(Status::Refused { peer: refusal.peer });
                self.refusal = Some(refusal);
            }
            Some(Transition::Conclude(result)) => self.conclude(result),
        }
        Ok(())
    }

    fn change(&mut self, mut view: View) {
        // Another machine's roster may name seats that have no machine here, or only some of a machine's.
        view.roster = self.mesh.own | self.mesh.members(view.roster).map(|peer| peer.seats).collect();
        if Some(view) == self.phase.view() {
            return;
        }
        let (confirmed, last) = (self.confirmed(), self.phase.roster());
        info!(roster = ?view.roster, ?last, frame = confirmed, "changing the roster");
        for peer in self.mesh.members_mut(last - view.roster) {
            peer.standing.parted = Some(confirmed);
        }
        for peer in self.mesh.members_mut(view.roster - last) {
            (peer.standing.parted, peer.standing.subscriber, peer.standing.is_ahead) = (None, None, false);
            peer.member = Member { since: confirmed, ..Member::default() };
        }
        self.enter(Phase::Changing(Changing { view, waited: Duration::ZERO }));
    }

    fn enter(&mut self, phase: Phase<S::Input>) {
        self.phase = phase;
        self.mesh.members_mut(self.phase.roster()).for_each(|peer| peer.timer = SendTimer::DUE);
    }

    /// The first result stands.
    pub(super) fn conclude(&mut self, result: Status) {
        if self.outcome.result().is_some() {
            return;
        }
        self.outcome = Outcome::Known { result, age: Duration::ZERO };
        let round = self.mesh.round;
        for peer in self.mesh.peers_mut() {
            peer.timer = SendTimer::DUE;
            if result == Status::Left && !peer.seats.is_empty() {
                peer.queue(round, &Message::Resignation(self.quorum.ballot.clone()));
            }
        }
        // After a desync, the recording waits for the other side's evidence.
        if !matches!(result, Status::Desynced { .. }) {
            self.history.stop_recording();
        }
    }
}
