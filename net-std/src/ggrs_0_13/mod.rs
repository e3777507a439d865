//! Serves the requests of a stock GGRS 0.13 session from a [`Timeline`]: a `P2PSession`, a `SpectatorSession` or a
//! `SyncTestSession`. The manual's `docs/ggrs.md` is the guide.
//!
//! Only this module has GGRS's types in its API, and it stays on this version. A later GGRS gets a module beside it.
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
//! A game with commands gives its inputs to [`Adapter::add_local_input`] instead. The timeline's window must be at least
//! GGRS's prediction window, or a sync test's check distance, plus [`WINDOW_MARGIN`].

mod commands;
mod error;
mod requests;
mod session;
mod socket;
mod wire_input;

use std::sync::{Mutex, MutexGuard, PoisonError};
use std::{fmt, hash::Hash, marker::PhantomData};

use tickback::{Game, Input, InputRow, Simulate, Simulation, Timeline};

use crate::input::{MAX_QUEUED_COMMANDS, check_command, encode_command};
use commands::{Allowance, CommandStream};
pub use error::AdapterError;
pub use ggrs;
pub(crate) use requests::Mapping;
pub use requests::{Advanced, WINDOW_MARGIN};
pub use session::GgrsSession;
use session::Stock;
pub use socket::Socket;
pub use wire_input::WireInput;

/// Leaves a third of a 1,200-byte datagram for GGRS's header and the inputs themselves.
const DEFAULT_COMMAND_BUDGET: usize = 768;
/// A peer acknowledges a frame within both machines' windows and input delays. This allows for delays of up to 7.
const UNACKED_BEYOND_WINDOWS: u32 = 16;

/// The [`ggrs::Config`] for an input type `I` and an address type `A`.
pub struct Config<I, A>(PhantomData<fn() -> (I, A)>);

/// So that GGRS's events can be printed, whatever the input type.
impl<I, A> fmt::Debug for Config<I, A> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("Config")
    }
}

impl<I: Input, A: Clone + Eq + Hash + fmt::Debug + Send + Sync + 'static> ggrs::Config for Config<I, A> {
    type Input = WireInput<I>;
    type InputPredictor = Self;
    type State = ();
    type Address = A;
}

impl<I: Input, A> ggrs::InputPredictor<WireInput<I>> for Config<I, A> {
    fn predict(previous: WireInput<I>) -> WireInput<I> {
        WireInput::new(I::from_slice(previous.input()).predict()).with_fragment(previous.fragment())
    }
}

/// Ties one GGRS session's frames and player handles to a timeline's frames and seats, and carries its commands.
#[derive(Debug)]
pub struct Adapter {
    mapping: Mapping,
    command_budget: usize,
    /// By handle.
    streams: Mutex<Vec<CommandStream>>,
}

impl Adapter {
    /// GGRS's frame 0 is the timeline's `first_frame`, and its handle `n` sits in the `n`th of `seats`. Other seats
    /// are empty.
    pub fn new(first_frame: u32, seats: impl IntoIterator<Item = usize>) -> Self {
        let mapping = Mapping { first_frame, first_ggrs_frame: 0, seats: seats.into_iter().collect() };
        let streams = Mutex::new(vec![CommandStream::default(); mapping.seats.len()]);
        Self { mapping, command_budget: DEFAULT_COMMAND_BUDGET, streams }
    }

    /// The most bytes that the commands of all players together add to one of GGRS's datagrams: 768 by default. Each
    /// player has an equal share, and long commands go faster with more.
    #[must_use]
    pub fn command_budget(self, bytes: usize) -> Self {
        Self { command_budget: bytes, ..self }
    }

    /// Gives GGRS a local player's input for the next frame, with the next part of any command that waits.
    pub fn add_local_input<I: Input, Via>(
        &self,
        ggrs: &mut impl GgrsSession<Via, Config: ggrs::Config<Input = WireInput<I>>>,
        handle: usize,
        input: I,
    ) -> Result<(), AdapterError> {
        let mut ggrs = ggrs.stock();
        let mut streams = self.local_streams(&ggrs, handle)?;
        let frames = 2 * ggrs.deepest_rollback() as u32 + UNACKED_BEYOND_WINDOWS;
        let allowance = Allowance { bytes: self.command_budget / ggrs.players(), frames };
        let fragment = streams[handle].offer(self.mapping.frame(ggrs.frame()), allowance);
        Ok(ggrs.add_local_input(handle, WireInput::new(input).with_fragment(fragment))?)
    }

    /// Queues a local player's command, which goes out with [`add_local_input`](Self::add_local_input). It takes effect
    /// once, after that player's earlier commands, on the same frame on every peer and spectator.
    pub fn send_command<'s, G: Game, Via>(
        &self,
        ggrs: &mut impl GgrsSession<Via>,
        timeline: &Timeline<'s, Simulation<'s, G>>,
        handle: usize,
        command: &G::Command,
    ) -> Result<(), AdapterError> {
        self.send_command_bytes(ggrs, timeline, handle, &encode_command(timeline.sim().layout(), command)?)
    }

    /// [`send_command`](Self::send_command) for a command that is already encoded.
    pub fn send_command_bytes<'s, S: Simulate<'s>, Via>(
        &self,
        ggrs: &mut impl GgrsSession<Via>,
        timeline: &Timeline<'s, S>,
        handle: usize,
        command: &[u8],
    ) -> Result<(), AdapterError> {
        check_command(timeline.sim(), command)?;
        let mut streams = self.local_streams(&ggrs.stock(), handle)?;
        if streams[handle].queued_commands() == MAX_QUEUED_COMMANDS {
            return Err(AdapterError::TooManyCommands { handle, limit: MAX_QUEUED_COMMANDS });
        }
        streams[handle].queue(command);
        Ok(())
    }

    /// How many of a local player's commands have not yet taken effect.
    pub fn commands_waiting(&self, handle: usize) -> usize {
        self.lock().get(handle).map_or(0, CommandStream::queued_commands)
    }

    /// Advances GGRS, whose local inputs must have been added, carries out its requests and confirms what it can.
    /// [`Timeline::poll_event`] then has the news.
    ///
    /// The timeline stops at the end of the match. Go on calling this until every machine has got there.
    pub fn advance<'s, S: Simulate<'s>, Via>(
        &self,
        ggrs: &mut impl GgrsSession<Via, Config: ggrs::Config<Input = WireInput<S::Input>>>,
        timeline: &mut Timeline<'s, S>,
    ) -> Result<Advanced, AdapterError> {
        let (ggrs, layout, window) = (ggrs.stock(), timeline.sim().layout(), timeline.window());
        let mut streams = self.streams(&ggrs)?;
        let fill = |frame, handle: usize, wire: &WireInput<S::Input>, row: &mut InputRow| {
            let seat = self.mapping.seats[handle];
            row.set(seat, Some(wire.input()))?;
            row.set_command_bytes(seat, streams[handle].play(frame, &wire.fragment(), layout, window))
        };
        self.mapping.serve(ggrs, timeline, fill, Timeline::advance)
    }

    fn local_streams(
        &self,
        ggrs: &Stock<impl ggrs::Config>,
        handle: usize,
    ) -> Result<MutexGuard<'_, Vec<CommandStream>>, AdapterError> {
        if !ggrs.is_local(handle) {
            Err(AdapterError::NotLocal(handle))
        } else if handle >= self.mapping.seats.len() {
            Err(AdapterError::NoSeat(handle))
        } else {
            self.streams(ggrs)
        }
    }

    fn streams(&self, ggrs: &Stock<impl ggrs::Config>) -> Result<MutexGuard<'_, Vec<CommandStream>>, AdapterError> {
        let (streams, frame) = (self.lock(), self.mapping.frame(ggrs.frame()));
        if streams.iter().any(|stream| stream.next_frame() > frame) { Err(AdapterError::Reused) } else { Ok(streams) }
    }

    fn lock(&self) -> MutexGuard<'_, Vec<CommandStream>> {
        self.streams.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Clone for Adapter {
    fn clone(&self) -> Self {
        let streams = Mutex::new(self.lock().clone());
        Self { mapping: self.mapping.clone(), command_budget: self.command_budget, streams }
    }
}
