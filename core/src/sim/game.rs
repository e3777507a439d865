//! The [`Game`] trait, and what a game is handed when it starts and on each tick.

use serde::{Serialize, de::DeserializeOwned};

use super::{EventSink, Input, Inputs};
use crate::{Capacity, Error, Rng, Settings, World};

/// The rules of a game. The implementing type is the game's own state: whatever it serialises is saved, hashed and
/// compared with no more code.
///
/// [`tick`](Game::tick) must depend on `self` and its [`Tick`] alone: no floats, clocks, statics, shared pointers or
/// hash-map order. A [`SyncTest`](crate::SyncTest) finds most breaches.
///
/// The state, the setup and the commands are stored without their field names, so they cannot use serde's `flatten`,
/// `untagged`, `tag` or `skip_serializing_if`. A field that does is named by [`SimError::Field`](crate::SimError::Field)
/// as soon as it holds a value. Assets are only hashed, and can use all of serde.
pub trait Game: Clone + Serialize + DeserializeOwned + 'static {
    /// Names the game in saved states and replays, so that another game's are refused.
    const NAME: &'static str;
    /// Names this version of the rules in replays. Change it whenever a result changes.
    const BUILD: &'static str = "";
    /// Saved states hold this, and one with another is refused. They also know the names, order and types of their
    /// fields, so raise it when a field changes its meaning, which nothing else can show.
    const STATE_VERSION: u32 = 0;
    /// The most bytes that a [`Command`](Game::Command) encodes to, up to [`MAX_COMMAND_BYTES`](crate::MAX_COMMAND_BYTES).
    /// The default is 16, or 0 for a zero-sized type. It must be the same on every machine, which sizes in memory are not.
    /// On the heap it is only a limit: a command costs its own length, on its own frame.
    const COMMAND_BYTES: usize = if size_of::<Self::Command>() == 0 { 0 } else { 16 };

    /// Read-only data such as tuning and levels. It is never saved; replays hold its hash. Large assets can be a
    /// `&'static` reference.
    type Assets: Clone + Serialize;
    /// The picks and toggles of one match. Replays store it.
    type Setup: Clone + Serialize + DeserializeOwned;
    /// What one player does in one tick.
    type Input: Input;
    /// Something rare that a player asks for, such as a character pick, a purchase or a pause; `()` if there is
    /// none. It is never predicted, and takes effect once, on the same frame on every machine.
    type Command: Serialize + DeserializeOwned;
    /// What the game tells its presentation about: a sound, a spark, a score.
    type Event: Clone;

    /// How many seats the match has, up to [`MAX_SEATS`](crate::MAX_SEATS). Any of them may be empty on any tick.
    fn seats(setup: &Self::Setup) -> usize;

    /// Limits on what the game may spawn. By default there are none, and the world grows. A game that runs in borrowed
    /// [`Memory`](crate::Memory) must state them.
    fn capacity(_setup: &Self::Setup) -> Capacity {
        Capacity::new()
    }

    /// The world's first settings. Its tick rate is that of the match's frames, whatever a tick sets later.
    fn settings(_setup: &Self::Setup) -> Settings {
        Settings::new()
    }

    /// Like [`settings`](Game::settings), for a game whose assets hold its gravity, tick rate or other settings. A
    /// match asks only this, and by default it gives what `settings` does.
    fn settings_from_assets(_assets: &Self::Assets, setup: &Self::Setup) -> Settings {
        Self::settings(setup)
    }

    /// Builds the first frame. A setup that makes no sense can be refused with [`Error::Refused`].
    fn start(setup: &Self::Setup, start: &mut Start<Self>) -> Result<Self, Error>;

    /// Plays one frame. It may step the world any number of times, or not at all for a pause or a hit-stop.
    fn tick(&mut self, tick: &mut Tick<Self>);
}

/// What [`Game::start`] builds the first frame with.
#[non_exhaustive]
pub struct Start<'t, 's, G: Game> {
    /// The world, empty.
    pub world: &'t mut World<'s>,
    /// The match's random generator, fresh from its seed.
    pub rng: &'t mut Rng,
    /// The game's read-only data.
    pub assets: &'t G::Assets,
}

/// All that one frame of a [`Game`] may read and change.
pub struct Tick<'t, 's, G: Game> {
    /// The physics. Nothing moves until the game calls [`World::step`].
    pub world: &'t mut World<'s>,
    /// The match's random generator, which rolls back with everything else.
    pub rng: &'t mut Rng,
    /// The game's read-only data.
    pub assets: &'t G::Assets,
    pub(super) frame: u32,
    pub(super) inputs: &'t Inputs<'t>,
    pub(super) events: &'t mut dyn EventSink<G::Event>,
    pub(super) finished: &'t mut bool,
}

/// One seat on one tick.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Seat<I> {
    /// Which seat, from 0.
    pub index: usize,
    /// Its player's input, or `None` if nobody sits there. A game cannot tell a predicted input from a real one.
    pub input: Option<I>,
}

impl<'t, G: Game> Tick<'t, '_, G> {
    /// The number of this frame. The first is 0.
    pub fn frame(&self) -> u32 {
        self.frame
    }

    /// Every seat in order. The iterator does not borrow the tick, so the loop may change the world.
    pub fn seats(&self) -> impl ExactSizeIterator<Item = Seat<G::Input>> + use<'t, G> {
        let inputs = self.inputs;
        (0..inputs.seats()).map(move |index| Seat { index, input: inputs.get(index) })
    }

    /// One seat's input, or `None` if the seat is empty or does not exist.
    pub fn input(&self, seat: usize) -> Option<G::Input> {
        self.inputs.get(seat)
    }

    /// This frame's commands with their seats, in seat order: at most one a seat. They come from other machines, so
    /// check that each is allowed. The iterator does not borrow the tick.
    pub fn commands(&self) -> impl Iterator<Item = (usize, G::Command)> + use<'t, G> {
        let inputs = self.inputs;
        (0..inputs.seats()).filter_map(move |seat| Some((seat, inputs.command(seat)?)))
    }

    /// Tells the presentation that something happened.
    ///
    /// `key` says *which* happening this is, for example a kind and the tags of two bodies. After a rollback, an
    /// event with the same key within a few frames is the same event, whatever its payload, and is not announced
    /// again. Leave positions, frame numbers and body ids out of the key.
    pub fn emit(&mut self, key: u64, event: G::Event) {
        self.events.emit(key, event);
    }

    /// Makes this tick fail, for a binding whose game is a callback that can. Only for Tickback's own crates.
    #[doc(hidden)]
    pub fn fail(&mut self, cause: &'static str) {
        // The simulation stops on this as it does when the world runs out of room.
        self.world.state.note_room(Err(Error::Refused(cause)));
    }

    /// Ends the match after this tick. Like any other change, it is undone if this frame was mispredicted.
    pub fn finish(&mut self) {
        *self.finished = true;
    }
}
