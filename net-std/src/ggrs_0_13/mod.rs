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

mod error;
mod requests;
mod session;
mod wire_input;

use std::{fmt, hash::Hash, marker::PhantomData};

use tickback::{Input, InputRow, Simulate, Timeline};

pub use error::AdapterError;
pub use ggrs;
pub(crate) use requests::Mapping;
pub use requests::{Advanced, WINDOW_MARGIN};
pub use session::GgrsSession;
pub use wire_input::WireInput;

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
    mapping: Mapping,
}

impl Adapter {
    /// GGRS's frame 0 is the timeline's `first_frame`, and its handle `n` sits in the `n`th of `seats`. Other seats
    /// are empty.
    pub fn new(first_frame: u32, seats: impl IntoIterator<Item = usize>) -> Self {
        Self { mapping: Mapping { first_frame, first_ggrs_frame: 0, seats: seats.into_iter().collect() } }
    }

    /// Advances GGRS, whose local inputs must have been added, carries out its requests and confirms what it can.
    pub fn advance<'s, S: Simulate<'s>, Via>(
        &self,
        ggrs: &mut impl GgrsSession<Via, Config: ggrs::Config<Input = WireInput<S::Input>>>,
        timeline: &mut Timeline<'s, S>,
    ) -> Result<Advanced, AdapterError> {
        let fill = |_, seat, input: &WireInput<S::Input>, row: &mut InputRow| row.set(seat, Some(input.input()));
        self.mapping.serve(ggrs.stock(), timeline, fill, Timeline::advance)
    }
}
