//! What GGRS's three kinds of session have in common, and how far each may roll back.

use std::marker::PhantomData;
use std::ops::DerefMut;

use ggrs::{DesyncDetection, Frame, GgrsError, GgrsRequest, P2PSession, SpectatorSession, SyncTestSession};

/// A [`P2PSession`], [`SpectatorSession`] or [`SyncTestSession`], or a `Box`, lock guard or other pointer to one.
///
/// `Via` tells the pointers from the sessions, and is always inferred. The trait cannot be implemented elsewhere.
pub trait GgrsSession<Via = ()> {
    /// The session's configuration.
    type Config: ggrs::Config;

    #[doc(hidden)]
    fn stock(&mut self) -> Stock<'_, Self::Config>;
}

impl<C: ggrs::Config> GgrsSession for P2PSession<C> {
    type Config = C;

    fn stock(&mut self) -> Stock<'_, C> {
        Stock::Peer(self)
    }
}

impl<C: ggrs::Config> GgrsSession for SpectatorSession<C> {
    type Config = C;

    fn stock(&mut self) -> Stock<'_, C> {
        Stock::Spectator(self)
    }
}

impl<C: ggrs::Config> GgrsSession for SyncTestSession<C> {
    type Config = C;

    fn stock(&mut self) -> Stock<'_, C> {
        Stock::SyncTest(self)
    }
}

impl<Via, P: DerefMut<Target: GgrsSession<Via>>> GgrsSession<PhantomData<Via>> for P {
    type Config = <P::Target as GgrsSession<Via>>::Config;

    fn stock(&mut self) -> Stock<'_, Self::Config> {
        (**self).stock()
    }
}

/// Not exported, which seals [`GgrsSession`].
pub enum Stock<'a, C: ggrs::Config> {
    Peer(&'a mut P2PSession<C>),
    Spectator(&'a mut SpectatorSession<C>),
    SyncTest(&'a mut SyncTestSession<C>),
}

impl<C: ggrs::Config> Stock<'_, C> {
    /// The frame to be played next.
    pub(super) fn frame(&self) -> Frame {
        match self {
            Self::Peer(session) => session.current_frame(),
            // A spectator alone names the frame that it played last.
            Self::Spectator(session) => session.current_frame() + 1,
            Self::SyncTest(session) => session.current_frame(),
        }
    }

    /// No frame before this one will be played with other inputs, nor checked by a sync test.
    pub(super) fn first_unconfirmed(&self) -> Frame {
        match self {
            Self::Peer(session) => session.confirmed_frame() + 1,
            _ => self.frame() - self.deepest_rollback() as Frame,
        }
    }

    pub(super) fn deepest_rollback(&self) -> usize {
        match self {
            Self::Peer(session) => session.max_prediction(),
            Self::Spectator(_) => 0,
            Self::SyncTest(session) => session.check_distance(),
        }
    }

    pub(super) fn players(&self) -> usize {
        match self {
            Self::Peer(session) => session.num_players(),
            Self::Spectator(session) => session.num_players(),
            Self::SyncTest(session) => session.num_players(),
        }
    }

    pub(super) fn compares_checksums(&self) -> bool {
        match self {
            Self::Peer(session) => session.desync_detection() != DesyncDetection::Off,
            Self::Spectator(_) => false,
            Self::SyncTest(_) => true,
        }
    }

    pub(super) fn is_local(&self, handle: usize) -> bool {
        match self {
            Self::Peer(session) => session.local_player_handles().contains(&handle),
            Self::Spectator(_) => false,
            Self::SyncTest(session) => handle < session.num_players(),
        }
    }

    pub(super) fn add_local_input(&mut self, handle: usize, input: C::Input) -> Result<(), GgrsError> {
        match self {
            Self::Peer(session) => session.add_local_input(handle, input),
            Self::Spectator(_) => Err(GgrsError::InvalidRequest { info: "A spectator has no input.".into() }),
            Self::SyncTest(session) => session.add_local_input(handle, input),
        }
    }

    pub(super) fn advance_frame(&mut self) -> Result<Vec<GgrsRequest<C>>, GgrsError> {
        match self {
            Self::Peer(session) => session.advance_frame(),
            // A peer that must wait makes no request. A spectator calls it an error.
            Self::Spectator(session) => match session.advance_frame() {
                Err(GgrsError::PredictionThreshold) => Ok(Vec::new()),
                requests => requests,
            },
            Self::SyncTest(session) => session.advance_frame(),
        }
    }
}
