//! The matches that a kill-cam can follow.

use tickback::{Game, Simulation};

use super::{Observer, Participant, Runner};
use crate::Server;
use crate::replay::{Playback, RecentLink};

/// A match of the game `G` that a [`KillCam`](crate::KillCam) can [follow](crate::KillCam::follow): a
/// [`Session`](crate::Session), a [`Client`](crate::Client), a `dyn` [`Participant`], a [`Runner`], a [`Server`] or a
/// [`Playback`]. No other type can implement it.
pub trait KillCamSource<G> {
    #[doc(hidden)]
    fn record_recent(&mut self, link: RecentLink);
}

impl<G: Game, P: Participant<Sim = Simulation<'static, G>> + ?Sized> KillCamSource<G> for P {
    fn record_recent(&mut self, link: RecentLink) {
        self.add_recent(link);
    }
}

impl<G, P, O> KillCamSource<G> for Runner<P, O>
where
    G: Game<Input: Send, Event: Send>,
    P: Participant<Sim = Simulation<'static, G>> + 'static,
    O: Observer<P> + 'static,
{
    fn record_recent(&mut self, link: RecentLink) {
        self.call(|session, _| session.add_recent(link));
    }
}

impl<G: Game, T> KillCamSource<G> for Server<Simulation<'static, G>, T> {
    fn record_recent(&mut self, link: RecentLink) {
        self.add_recent(link);
    }
}

impl<G: Game> KillCamSource<G> for Playback<'_, G> {
    fn record_recent(&mut self, link: RecentLink) {
        self.cursor.recents.add(link);
    }
}
