//! A [`Game`] with its world, random generator and frame number: the whole state of a match.

use postcard::ser_flavors::Flavor;
use serde::{Deserialize, Serialize, Serializer, ser::SerializeStruct};
use xxhash_rust::xxh3::Xxh3Default;

use super::{EventSink, Game, Identity, Input, InputLayout, InputRow, Inputs, SimError, Simulate, Start, Tick};
use crate::snapshot::envelope::{self, Format, LENGTH_BYTES};
use crate::{Error, Memory, Rng, Snapshot, World};

/// Portable bytes are the length of the game's section, that section, and then the world's bytes.
const FORMAT: Format = Format { magic: *b"TBKG", version: 1 };

/// All of the state but the world.
#[derive(Clone, Serialize, Deserialize)]
struct State<G> {
    frame: u32,
    finished: bool,
    rng: Rng,
    game: G,
}

impl<G: Game> State<G> {
    /// `clone_from` lets a game with heap fields reuse their room.
    fn copy_from(&mut self, other: &Self) {
        (self.frame, self.finished) = (other.frame, other.finished);
        self.rng.clone_from(&other.rng);
        self.game.clone_from(&other.game);
    }

    fn checksum(&self, world: u64) -> u64 {
        // A game that cannot be serialised is refused at its start, and by `write_bytes` if it becomes so later.
        hash(&(world, self)).unwrap_or(world)
    }

    fn write_bytes(
        &self,
        out: &mut [u8],
        write_world: impl FnOnce(&mut [u8]) -> Result<usize, Error>,
    ) -> Result<usize, SimError> {
        let section = (G::NAME, G::STATE_VERSION, self);
        let len = envelope::sealed_len(&section).map_err(|_| SimError::Unserializable("state"))?;
        let (start, available) = (LENGTH_BYTES + len, out.len());
        let world = write_world(out.get_mut(start..).unwrap_or_default()).map_err(|error| match error {
            Error::TooSmall { what, needed, .. } => Error::TooSmall { what, needed: start + needed, available },
            other => other,
        })?;
        out[..LENGTH_BYTES].copy_from_slice(&(len as u32).to_le_bytes());
        envelope::seal(FORMAT, &section, &mut out[LENGTH_BYTES..start])?;
        Ok(start + world)
    }

    /// Decodes the game's section, and returns it with the world's bytes.
    fn read_bytes(bytes: &[u8]) -> Result<(Self, &[u8]), SimError> {
        let (section, world) =
            envelope::split_section(bytes).ok_or(Error::Damaged("they are cut short, or are not a game's state"))?;
        let body = envelope::open(FORMAT, section)?.body;
        let other_game = SimError::OtherGame { expected: G::NAME };
        let named = postcard::take_from_bytes::<(&str, u32)>(body).ok().filter(|((name, _), _)| *name == G::NAME);
        let ((_, found), rest) = named.ok_or(other_game)?;
        if found != G::STATE_VERSION {
            return Err(SimError::OtherStateVersion { found, expected: G::STATE_VERSION });
        }
        match postcard::take_from_bytes(rest) {
            Ok((state, [])) => Ok((state, world)),
            _ => Err(other_game),
        }
    }
}

/// A match of the game `G`: its state, its world, its random generator and the frame number.
///
/// It serialises with named fields, for [`Difference`](crate::Difference); use [`write_bytes`](Self::write_bytes) to
/// store or send it. Ticking, saving, restoring and hashing allocate nothing unless the game's own code does.
pub struct Simulation<'s, G: Game> {
    state: State<G>,
    world: World<'s>,
    assets: G::Assets,
    setup: G::Setup,
    seed: u64,
    layout: InputLayout,
    tick_rate: u32,
}

/// A reusable slot that holds one frame of a [`Simulation`].
pub struct SavedState<'s, G> {
    state: State<G>,
    world: Snapshot<'s>,
    checksum: Option<u64>,
}

#[cfg(feature = "alloc")]
impl<G: Game> Simulation<'static, G> {
    /// Starts a match at frame 0. The same three arguments give the same match on every machine.
    pub fn new(assets: G::Assets, setup: G::Setup, seed: u64) -> Result<Self, SimError> {
        Self::new_in(&mut Memory::heap(), assets, setup, seed)
    }
}

impl<'s, G: Game> Simulation<'s, G> {
    /// Starts a match on borrowed storage, which must hold [`Capacity::world_bytes`](crate::Capacity::world_bytes).
    pub fn new_in(memory: &mut Memory<'s>, assets: G::Assets, setup: G::Setup, seed: u64) -> Result<Self, SimError> {
        let input_bytes = <G::Input as Input>::Bytes::default().as_ref().len();
        let layout = InputLayout::new(G::seats(&setup), input_bytes)?.with_commands(G::COMMAND_BYTES)?;
        let mut world = World::new_in(memory, G::capacity(&setup), G::settings(&setup))?;
        let (mut rng, tick_rate) = (Rng::new(seed), world.tick_rate());
        let game = G::start(&setup, &mut Start { world: &mut world, rng: &mut rng, assets: &assets })?;
        world.record_poses();
        hash(&game).ok_or(SimError::Unserializable("state"))?;
        Ok(Self {
            state: State { frame: 0, finished: false, rng, game },
            world,
            assets,
            setup,
            seed,
            layout,
            tick_rate,
        })
    }

    /// The game's own state.
    pub fn game(&self) -> &G {
        &self.state.game
    }

    /// The physics.
    pub fn world(&self) -> &World<'s> {
        &self.world
    }

    /// As [`World::use_simd`]. It changes no result.
    pub fn use_simd(&mut self, wanted: bool) {
        self.world.use_simd(wanted);
    }

    /// The game's read-only data.
    pub fn assets(&self) -> &G::Assets {
        &self.assets
    }

    /// A hash of some assets, equal on every machine that has the same ones.
    pub fn hash_assets(assets: &G::Assets) -> Result<u64, SimError> {
        hash(assets).ok_or(SimError::Unserializable("assets"))
    }

    /// The setup that the match started from.
    pub fn setup(&self) -> &G::Setup {
        &self.setup
    }

    /// The seed that the match started from.
    pub fn seed(&self) -> u64 {
        self.seed
    }

    /// The number of seats and the size of an input.
    pub fn layout(&self) -> InputLayout {
        self.layout
    }

    /// Frames a second, from [`Game::settings`]. A tick that changes the world's rate changes only the length of a step.
    pub fn tick_rate(&self) -> u32 {
        self.tick_rate
    }

    /// The frame that will be played next, which is also how many have been played.
    pub fn frame(&self) -> u32 {
        self.state.frame
    }

    /// Whether the game has called [`Tick::finish`], or frame numbers have run out. Ticks then do nothing.
    pub fn finished(&self) -> bool {
        self.state.finished || self.state.frame == u32::MAX
    }

    /// Plays one frame with `seats[i]` in seat `i`, and drops its events. Seats past the end of the slice are empty.
    pub fn tick(&mut self, seats: &[Option<G::Input>]) -> Result<(), SimError> {
        self.tick_with(seats, &mut |_, _| ())
    }

    /// Like [`tick`](Self::tick), and hands each event to `events`.
    pub fn tick_with(
        &mut self,
        seats: &[Option<G::Input>],
        events: &mut dyn EventSink<G::Event>,
    ) -> Result<(), SimError> {
        self.advance(InputRow::from_seats(self.layout, seats)?.inputs(), events)
    }

    /// Plays one frame with encoded inputs.
    pub fn advance(&mut self, inputs: Inputs, events: &mut dyn EventSink<G::Event>) -> Result<(), SimError> {
        self.layout.check(inputs.layout())?;
        if !self.finished() {
            let Self { state: State { frame, finished, rng, game }, world, assets, .. } = self;
            game.tick(&mut Tick { world, rng, assets, frame: *frame, inputs: &inputs, events, finished });
            // The history must hold what is drawn, and a game may move bodies after its step.
            world.record_poses();
            *frame += 1;
        }
        Ok(())
    }

    /// Makes a slot that holds the current frame. `memory` must hold
    /// [`Capacity::snapshot_bytes`](crate::Capacity::snapshot_bytes).
    pub fn new_saved(&self, memory: &mut Memory<'s>) -> Result<SavedState<'s, G>, SimError> {
        let mut world = Snapshot::new_in(memory, self.world.capacity())?;
        self.world.save(&mut world)?;
        Ok(SavedState { state: self.state.clone(), world, checksum: None })
    }

    /// Copies the current frame into a slot.
    pub fn save(&self, slot: &mut SavedState<G>) -> Result<(), SimError> {
        self.world.save(&mut slot.world)?;
        slot.state.copy_from(&self.state);
        slot.checksum = None;
        Ok(())
    }

    /// Returns to the frame in a slot.
    pub fn restore(&mut self, slot: &SavedState<G>) -> Result<(), SimError> {
        self.world.restore(&slot.world)?;
        self.state.copy_from(&slot.state);
        Ok(())
    }

    /// A hash of the whole state: world, game, random generator and frame.
    pub fn checksum(&mut self) -> u64 {
        self.state.checksum(self.world.checksum())
    }

    /// Writes the state in a form that any machine can load, and returns its length.
    pub fn write_bytes(&self, out: &mut [u8]) -> Result<usize, SimError> {
        self.state.write_bytes(out, |out| self.world.write_bytes(out))
    }

    /// Like [`write_bytes`](Self::write_bytes), into a new vector.
    #[cfg(feature = "alloc")]
    pub fn to_bytes(&self) -> Result<alloc::vec::Vec<u8>, SimError> {
        let mut bytes = alloc::vec::Vec::new();
        loop {
            match self.write_bytes(&mut bytes) {
                Err(SimError::Core(Error::TooSmall { needed, .. })) if needed > bytes.len() => bytes.resize(needed, 0),
                written => return written.map(|_| bytes),
            }
        }
    }

    /// Replaces the state with one from [`write_bytes`](Self::write_bytes). Bytes that are damaged or from another
    /// game are refused, and change nothing.
    pub fn load_bytes(&mut self, bytes: &[u8]) -> Result<(), SimError> {
        let (state, world) = State::read_bytes(bytes)?;
        self.world.load_bytes(world)?;
        self.state = state;
        Ok(())
    }

    /// The state as a difference from `baseline`, which is earlier portable bytes. See [`Delta`](crate::Delta).
    #[cfg(feature = "alloc")]
    pub fn to_delta(&self, baseline: &[u8]) -> Result<alloc::vec::Vec<u8>, SimError> {
        Ok(crate::Delta::to_vec(baseline, &self.to_bytes()?)?)
    }

    /// Replaces the state with the one that gave `delta`, under the checks of [`load_bytes`](Self::load_bytes). A
    /// refused delta changes nothing.
    #[cfg(feature = "alloc")]
    pub fn load_delta(&mut self, baseline: &[u8], delta: &[u8]) -> Result<(), SimError> {
        self.load_bytes(&crate::Delta::apply_to_vec(baseline, delta)?)
    }
}

impl<G: Game> SavedState<'_, G> {
    pub(crate) fn world(&self) -> &Snapshot<'_> {
        &self.world
    }

    /// The frame held.
    pub fn frame(&self) -> u32 {
        self.state.frame
    }

    /// The game's own state on that frame.
    pub fn game(&self) -> &G {
        &self.state.game
    }

    /// What [`Simulation::checksum`] gave on that frame. It is worked out on first use.
    pub fn checksum(&mut self) -> u64 {
        *self.checksum.get_or_insert_with(|| self.state.checksum(self.world.checksum()))
    }

    /// What [`Simulation::write_bytes`] wrote on that frame.
    pub fn write_bytes(&self, out: &mut [u8]) -> Result<usize, SimError> {
        self.state.write_bytes(out, |out| self.world.write_bytes(out))
    }
}

impl<G: Game> Serialize for Simulation<'_, G> {
    // The game comes before the world, because a difference there usually explains those in the physics.
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut fields = serializer.serialize_struct("Simulation", 5)?;
        fields.serialize_field("frame", &self.state.frame)?;
        fields.serialize_field("game", &self.state.game)?;
        fields.serialize_field("finished", &self.state.finished)?;
        fields.serialize_field("rng", &self.state.rng)?;
        fields.serialize_field("world", &self.world)?;
        fields.end()
    }
}

impl<'s, G: Game> Simulate<'s> for Simulation<'s, G> {
    type Input = G::Input;
    type Event = G::Event;
    type Saved = SavedState<'s, G>;

    fn layout(&self) -> InputLayout {
        self.layout
    }

    fn tick_rate(&self) -> u32 {
        self.tick_rate
    }

    fn frame(&self) -> u32 {
        self.frame()
    }

    fn finished(&self) -> bool {
        self.finished()
    }

    fn new_saved(&self, memory: &mut Memory<'s>) -> Result<Self::Saved, SimError> {
        self.new_saved(memory)
    }

    fn save(&self, slot: &mut Self::Saved) -> Result<(), SimError> {
        self.save(slot)
    }

    fn restore(&mut self, slot: &Self::Saved) -> Result<(), SimError> {
        self.restore(slot)
    }

    fn advance(&mut self, inputs: Inputs, events: &mut dyn EventSink<G::Event>) -> Result<(), SimError> {
        self.advance(inputs, events)
    }

    fn saved_checksum(slot: &mut Self::Saved) -> u64 {
        slot.checksum()
    }

    fn write_saved(slot: &Self::Saved, out: &mut [u8]) -> Result<usize, SimError> {
        match slot.write_bytes(out) {
            Err(SimError::Core(Error::TooSmall { needed, .. })) => Ok(needed),
            written => written,
        }
    }

    fn load(&mut self, bytes: &[u8]) -> Result<(), SimError> {
        self.load_bytes(bytes)
    }

    fn reuse_frames(&mut self, memory: &mut Memory<'s>, frames: u32) -> Result<(), SimError> {
        Ok(self.world.reuse_steps_in(memory, frames.min(World::MAX_REUSE_STEPS))?)
    }

    fn identity(&self) -> Result<Identity<'_>, SimError> {
        Ok(Identity {
            build: G::BUILD,
            asset_hash: Self::hash_assets(&self.assets)?,
            setup_hash: hash(&(&self.setup, self.world.capacity())).ok_or(SimError::Unserializable("setup"))?,
            ..Identity::new(G::NAME)
        })
    }
}

/// xxh3 of a value's postcard encoding, which is the same on every CPU.
fn hash(value: &impl Serialize) -> Option<u64> {
    postcard::serialize_with_flavor(value, Hasher(Xxh3Default::new())).ok()
}

struct Hasher(Xxh3Default);

impl Flavor for Hasher {
    type Output = u64;

    fn try_push(&mut self, byte: u8) -> postcard::Result<()> {
        self.try_extend(&[byte])
    }

    fn try_extend(&mut self, bytes: &[u8]) -> postcard::Result<()> {
        self.0.update(bytes);
        Ok(())
    }

    fn finalize(self) -> postcard::Result<u64> {
        Ok(self.0.digest())
    }
}
