//! Maps the requests of a [`ggrs::P2PSession`] of GGRS 0.13 onto a [`Timeline`].
//!
//! Only this module has GGRS's types in its API, and it stays on this version. A later GGRS gets a module beside it.
//!
//! Use it to bring your own GGRS session and socket:
//!
//! ```
//! use tickback::{Simulate, Timeline};
//! use tickback_net::ggrs_0_13::{Adapter, AdapterError, Config, WireInput, ggrs};
//!
//! fn tick<'s, S: Simulate<'s>>(
//!     ggrs: &mut ggrs::P2PSession<Config<S::Input, std::net::SocketAddr>>,
//!     adapter: &Adapter,
//!     timeline: &mut Timeline<'s, S>,
//!     input: S::Input,
//! ) -> Result<(), AdapterError> {
//!     ggrs.add_local_input(0, WireInput::new(input))?;
//!     adapter.advance(ggrs, timeline)?;
//!     Ok(())
//! }
//! ```
//!
//! The timeline's window must be at least GGRS's prediction window plus [`WINDOW_MARGIN`]. Leave GGRS's sparse saving
//! and desync detection off: the timeline saves every frame, and hashes one only when asked.

mod wire_input;

use std::{fmt, hash::Hash, marker::PhantomData};

use ggrs::{GgrsRequest, InputStatus, P2PSession};
use smallvec::SmallVec;
use tickback::{Input, InputRow, Inputs, SimError, Simulate, Timeline};

use crate::NetError;
pub use ggrs;
pub use wire_input::WireInput;

/// A frame is confirmed only after the requests that GGRS made on the strength of it, which play one frame more.
pub const WINDOW_MARGIN: u32 = 1;

/// The [`ggrs::Config`] for an input type `I` and an address type `A`.
pub struct Config<I, A>(PhantomData<fn() -> (I, A)>);

impl<I: Input, A: Clone + Eq + Hash + fmt::Debug + Send + Sync + 'static> ggrs::Config for Config<I, A> {
    type Input = WireInput<I>;
    type InputPredictor = Self;
    type State = ();
    type Address = A;
}

impl<I: Input, A> ggrs::InputPredictor<WireInput<I>> for Config<I, A> {
    fn predict(previous: WireInput<I>) -> WireInput<I> {
        WireInput::new(I::from_slice(previous.input()).predict())
    }
}

/// Ties GGRS's frames and player handles to a timeline's frames and seats.
#[derive(Clone, Debug)]
pub struct Adapter {
    first_frame: u32,
    /// The GGRS frame that `first_frame` stands for.
    first_ggrs_frame: ggrs::Frame,
    seats: SmallVec<[usize; 8]>,
}

/// Why [`Adapter::advance`] refused.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum AdapterError {
    /// GGRS refused.
    #[error(transparent)]
    Ggrs(#[from] ggrs::GgrsError),
    /// The timeline refused.
    #[error(transparent)]
    Sim(#[from] SimError),
}

impl From<AdapterError> for NetError {
    fn from(error: AdapterError) -> Self {
        match error {
            AdapterError::Ggrs(error) => Self::Ggrs { message: error.to_string() },
            AdapterError::Sim(error) => Self::Sim(error),
        }
    }
}

/// What one [`Adapter::advance`] did.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Advanced {
    /// How many frames were undone and played again.
    pub rolled_back: u32,
    /// GGRS is a whole window ahead of a peer, and played no new frame. It keeps the input that it was first offered.
    pub stalled: bool,
}

impl Adapter {
    /// GGRS's frame 0 is the timeline's `first_frame`, and its handle `n` sits in the `n`th of `seats`. Other seats
    /// are empty.
    pub fn new(first_frame: u32, seats: impl IntoIterator<Item = usize>) -> Self {
        Self { first_frame, first_ggrs_frame: 0, seats: seats.into_iter().collect() }
    }

    /// For a session whose frame 0 only seeded its predictions.
    pub(crate) fn after_primer(self) -> Self {
        Self { first_ggrs_frame: 1, ..self }
    }

    /// Advances GGRS, whose local inputs must have been added, carries out its requests and confirms what it can.
    pub fn advance<'s, S, C>(
        &self,
        ggrs: &mut P2PSession<C>,
        timeline: &mut Timeline<'s, S>,
    ) -> Result<Advanced, AdapterError>
    where
        S: Simulate<'s>,
        C: ggrs::Config<Input = WireInput<S::Input>>,
    {
        self.advance_through(ggrs, timeline, Timeline::advance)
    }

    /// Like [`advance`](Self::advance), with `play` to advance the timeline.
    pub(crate) fn advance_through<'s, S, C>(
        &self,
        ggrs: &mut P2PSession<C>,
        timeline: &mut Timeline<'s, S>,
        mut play: impl FnMut(&mut Timeline<'s, S>, Inputs) -> Result<(), SimError>,
    ) -> Result<Advanced, AdapterError>
    where
        S: Simulate<'s>,
        C: ggrs::Config<Input = WireInput<S::Input>>,
    {
        let before = ggrs.current_frame();
        let mut row = InputRow::new(timeline.sim().layout());
        let mut rolled_back = 0;
        for request in ggrs.advance_frame()? {
            match request {
                GgrsRequest::SaveGameState { cell, frame } => cell.save(frame, None, None),
                GgrsRequest::LoadGameState { frame, .. } => {
                    let frame = self.played(frame, timeline.frame());
                    rolled_back += timeline.frame() - frame;
                    timeline.rewind(frame)?;
                }
                GgrsRequest::AdvanceFrame { inputs } => {
                    for (&seat, (input, status)) in self.seats.iter().zip(&inputs) {
                        row.set(seat, (*status != InputStatus::Disconnected).then_some(input.input()))?;
                        row.set_command_bytes(seat, input.command())?;
                    }
                    play(timeline, row.inputs())?;
                }
            }
        }
        // GGRS never delivers a correct prediction again, so the inputs last played are the final ones.
        timeline.confirm(self.played(ggrs.confirmed_frame() + 1, timeline.frame()))?;
        Ok(Advanced { rolled_back, stalled: ggrs.current_frame() == before })
    }

    // A timeline stops at the end of the match, while GGRS counts on.
    fn played(&self, ggrs_frame: ggrs::Frame, timeline_frame: u32) -> u32 {
        self.first_frame.saturating_add_signed(ggrs_frame - self.first_ggrs_frame).min(timeline_frame)
    }
}
