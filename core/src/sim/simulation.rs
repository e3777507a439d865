//! A [`Game`] with its world, random generator and frame number: the whole state of a match.

use serde::{Serialize, Serializer, ser::SerializeStruct};

use super::state::{ROOT, State, Verify};
use super::{Boxed, EventSink, Game, Identity, Input, InputLayout, InputRow, Inputs, SimError, Simulate, Start, Tick};
use crate::codec::{self, Coverage, stack};
use crate::{Error, FieldError, Memory, Rng, Snapshot, World};

/// A match of the game `G`: its state, its world, its random generator and the frame number.
///
/// It serialises with named fields, for [`Difference`](crate::Difference); use [`write_bytes`](Self::write_bytes) to
/// store or send it. Once warmed up, ticking, saving, restoring and hashing allocate nothing unless the game's own code
/// does. That code includes its `Deserialize`, which a tick calls when the state first holds a new variant or fills an
/// `Option` or a list, to see that the state can still be read back.
pub struct Simulation<'s, G: Game> {
    state: State<G>,
    world: World<'s>,
    /// The assets and the setup, which never change and are not saved.
    constants: Boxed<(G::Assets, G::Setup)>,
    coverage: Coverage,
    /// Why the state cannot be stored. Every tick fails with it until another state is restored or loaded.
    state_error: Option<FieldError>,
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
    ///
    /// A setup or a first state that cannot be stored and read back is refused with [`SimError::Field`].
    pub fn new(assets: G::Assets, setup: G::Setup, seed: u64) -> Result<Self, SimError> {
        Self::new_in(&mut Memory::heap(), assets, setup, seed)
    }
}

impl<'s, G: Game> Simulation<'s, G> {
    /// Starts a match on borrowed storage, which must hold [`Capacity::world_bytes`](crate::Capacity::world_bytes).
    pub fn new_in(memory: &mut Memory<'s>, assets: G::Assets, setup: G::Setup, seed: u64) -> Result<Self, SimError> {
        // Lent to the closure, since what it captures by value is copied several times on the way to a spare stack.
        let mut parts = Some((assets, setup));
        let constants = stack::for_building::<(G::Assets, G::Setup), _>(|| Boxed::new(parts.take().expect("just set")));
        let (assets, setup) = &*constants;
        codec::round_trip("setup", setup)?;
        let input_bytes = <G::Input as Input>::Bytes::default().as_ref().len();
        let layout = InputLayout::new(G::seats(setup), input_bytes)?.with_commands(G::COMMAND_BYTES)?;
        let mut world = World::new_in(memory, G::capacity(setup), G::settings_from_assets(assets, setup))?;
        let (mut rng, tick_rate) = (Rng::new(seed), world.tick_rate());
        let start = &mut Start { world: &mut world, rng: &mut rng, assets };
        let game = stack::for_building::<G, _>(|| G::start(setup, start).map(Boxed::new))?;
        world.record_poses();
        let mut coverage = Coverage::new();
        coverage.check(ROOT, &*game)?;
        let state = State { frame: 0, finished: false, rng, game };
        Ok(Self { state, world, constants, coverage, state_error: None, seed, layout, tick_rate })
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
        &self.constants.0
    }

    /// A hash of some assets, equal on every machine that has the same ones, whatever the order of their maps.
    pub fn hash_assets(assets: &G::Assets) -> Result<u64, SimError> {
        Ok(codec::hash_stable("assets", assets)?)
    }

    /// The setup that the match started from.
    pub fn setup(&self) -> &G::Setup {
        &self.constants.1
    }

    /// The seed that the match started from.
    pub fn seed(&self) -> u64 {
        self.seed
    }

    /// The number of seats and the size of an input.
    pub fn layout(&self) -> InputLayout {
        self.layout
    }

    /// Frames a second, from the game's settings. A tick that changes the world's rate changes only the length of a step.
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
    ///
    /// A tick that leaves a state which cannot be stored or read back fails with [`SimError::Field`], and so does each
    /// later one until another state is restored or loaded. So does one that [runs out of room](World::check_room).
    pub fn advance(&mut self, inputs: Inputs, events: &mut dyn EventSink<G::Event>) -> Result<(), SimError> {
        self.layout.check(inputs.layout())?;
        self.world.check_room()?;
        if self.state_error.is_none() && !self.finished() {
            let Self { state: State { frame, finished, rng, game }, world, constants, .. } = self;
            game.tick(&mut Tick { world, rng, assets: &constants.0, frame: *frame, inputs: &inputs, events, finished });
            // The history must hold what is drawn, and a game may move bodies after its step.
            world.record_poses();
            *frame += 1;
            self.state_error = self.coverage.check(ROOT, &**game).err();
            world.check_room()?;
        }
        self.state_error.map_or(Ok(()), |error| Err(error.into()))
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
        self.state_error = None;
        Ok(())
    }

    /// A hash of the whole state: world, game, random generator and frame.
    pub fn checksum(&mut self) -> u64 {
        self.state.checksum(self.world.checksum())
    }

    /// Writes the state in a form that any machine can load, and returns its length. The game's part is decoded again
    /// first, so bytes that would not load are never handed out.
    pub fn write_bytes(&self, out: &mut [u8]) -> Result<usize, SimError> {
        self.write_with(out, Verify::ReadBack)
    }

    pub(super) fn write_with(&self, out: &mut [u8], verify: Verify) -> Result<usize, SimError> {
        self.state.write_bytes(out, verify, |out| self.world.write_bytes(out))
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

    /// Replaces the state with one from [`write_bytes`](Self::write_bytes). Bytes that are damaged, from another
    /// game or from a state with other fields are refused, and change nothing.
    pub fn load_bytes(&mut self, bytes: &[u8]) -> Result<(), SimError> {
        self.state.load_bytes(bytes, |world| self.world.load_bytes(world))?;
        self.state_error = None;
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
        self.state.write_bytes(out, Verify::ReadBack, |out| self.world.write_bytes(out))
    }
}

impl<G: Game> Serialize for Simulation<'_, G> {
    // The game comes before the world, because a difference there usually explains those in the physics.
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut fields = serializer.serialize_struct("Simulation", 5)?;
        fields.serialize_field("frame", &self.state.frame)?;
        fields.serialize_field(ROOT, self.game())?;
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

    fn check_command(&self, command: &[u8]) -> Result<(), SimError> {
        Ok(codec::read_prefix::<G::Command>("command", command).map(drop)?)
    }

    fn identity(&self) -> Result<Identity<'_>, SimError> {
        Ok(Identity {
            build: G::BUILD,
            asset_hash: Self::hash_assets(self.assets())?,
            // The assets come in again with their labels, which the hash that replays hold can lack.
            setup_hash: codec::hash_labelled("setup", &(self.setup(), self.world.capacity()))?
                ^ codec::hash_labelled("assets", self.assets())?,
            ..Identity::new(G::NAME)
        })
    }
}
