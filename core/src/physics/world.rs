//! The world: building one, its settings, and reading what is in it.

use core::fmt;
use core::sync::atomic::{AtomicUsize, Ordering};

use super::broad_phase::BroadPhase;
use super::contact::Contact;
use super::growth::Extent;
use super::projectile::{Radar, SweepScratch};
use super::reuse::{Reuse, Trial};
use super::sensors::Overlap;
use super::solver::Solver;
use super::state::State;
use super::{BodyId, BodyMut, BodyRef, Capacity, Event, Settings, ShapeId, ShapeRef};
use crate::storage::{BitSet, Buf, Memory};
use crate::{Error, Vec2};

/// A 2D physics world whose every result is the same on every CPU.
///
/// ```
/// use tickback::{Body, Capacity, Settings, Shape, Snapshot, World, fx, vec2};
///
/// let capacity = Capacity::new();
/// let mut world = World::new(capacity, Settings::new())?;
/// world.spawn(Body::fixed(), Shape::rect(fx!(10), fx!(0.5)))?;
/// let ball = world.spawn(Body::dynamic().at(vec2!(0, 5)), Shape::circle(fx!(0.5)).restitution(fx!(0.8)))?;
///
/// let mut saved = Snapshot::new(capacity)?;
/// world.save(&mut saved)?;
/// (0..100).for_each(|_| world.step());
/// let (height, checksum) = (world.body(ball)?.position().y, world.checksum());
///
/// world.restore(&saved)?;
/// (0..100).for_each(|_| world.step());
/// assert_eq!((world.body(ball)?.position().y, world.checksum()), (height, checksum));
/// # Ok::<(), tickback::Error>(())
/// ```
pub struct World<'s> {
    pub(crate) state: State<'s>,
    /// Where portable bytes are checked before they replace `state`.
    pub(crate) staging: State<'s>,
    pub(crate) capacity: Capacity,
    /// The most slots that it has ever had to make room for.
    pub(super) extent: Extent,
    /// Tells a snapshot whether its stamps are this world's. It affects no result.
    pub(crate) serial: usize,
    pub(crate) broad_phase: BroadPhase<'s>,
    pub(crate) solver: Solver<'s>,
    pub(super) reuse: Option<Reuse<'s>>,
    pub(super) reuse_trial: Trial<'s>,
    pub(crate) radar: Radar<'s>,
    pub(super) sweep_scratch: SweepScratch<'s>,
    pub(super) spare_contacts: Buf<'s, Contact>,
    pub(super) spare_overlaps: Buf<'s, Overlap>,
    /// By body.
    pub(super) to_wake: BitSet<'s>,
    /// By slot.
    pub(super) ring_starts: Buf<'s, u32>,
}

impl Capacity {
    /// The bytes that [`World::new_in`] needs. The number differs between CPUs and releases, so no rule may read it.
    pub fn world_bytes(self) -> usize {
        if self.check().is_ok() { Memory::measure(|memory| World::build(memory, self)) } else { 0 }
    }
}

#[cfg(feature = "alloc")]
impl World<'static> {
    /// An empty world on the heap, where it grows as it needs to.
    pub fn new(capacity: Capacity, settings: Settings) -> Result<Self, Error> {
        Self::new_in(&mut Memory::heap(), capacity, settings)
    }
}

impl<'s> World<'s> {
    /// An empty world in `memory`.
    pub fn new_in(memory: &mut Memory<'s>, capacity: Capacity, settings: Settings) -> Result<Self, Error> {
        static NEXT_SERIAL: AtomicUsize = AtomicUsize::new(1);
        const UNLIMITED: &str = "state a capacity for borrowed storage: a world with no limits";
        capacity.check()?;
        let rules = settings.to_rules()?;
        let what = if capacity == Capacity::new() { UNLIMITED } else { "a world of this capacity" };
        memory.require(what, capacity.world_bytes())?;
        let mut world = Self::build(memory, capacity)?;
        world.make_first_room();
        world.state.header.rules = rules;
        world.serial = NEXT_SERIAL.fetch_add(1, Ordering::Relaxed);
        Ok(world)
    }

    fn build(memory: &mut Memory<'s>, capacity: Capacity) -> Result<Self, Error> {
        Ok(Self {
            state: State::new(memory, capacity)?,
            staging: State::new(memory, capacity)?,
            capacity,
            extent: Extent::default(),
            serial: 0,
            broad_phase: BroadPhase::new(memory, capacity)?,
            solver: Solver::new(memory, capacity)?,
            reuse: None,
            reuse_trial: Trial::default(),
            radar: Radar::new(memory, capacity)?,
            sweep_scratch: SweepScratch::new(memory, capacity)?,
            spare_contacts: memory.take_growing(capacity.contacts as usize)?,
            spare_overlaps: memory.take_growing(capacity.overlaps as usize)?,
            to_wake: BitSet::new(memory, capacity.bodies)?,
            ring_starts: memory.take_growing(capacity.bodies as usize + 1)?,
        })
    }

    /// The limits that the world was built with.
    pub fn capacity(&self) -> Capacity {
        self.capacity
    }

    /// The present settings.
    pub fn settings(&self) -> Settings {
        self.state.header.rules.to_settings()
    }

    /// Replaces the settings. Any change wakes every body.
    pub fn set_settings(&mut self, settings: Settings) -> Result<(), Error> {
        let rules = settings.to_rules()?;
        if rules != self.state.header.rules {
            let old = core::mem::replace(&mut self.state.header.rules, rules);
            self.wake_all();
            if old.tick_rate != rules.tick_rate {
                self.restart_courses();
            }
        }
        Ok(())
    }

    /// See [`Settings::gravity`].
    pub fn gravity(&self) -> Vec2 {
        self.state.header.rules.gravity
    }

    /// Changes gravity alone.
    pub fn set_gravity(&mut self, gravity: Vec2) -> Result<(), Error> {
        self.set_settings(self.settings().gravity(gravity))
    }

    /// Steps in a second.
    pub fn tick_rate(&self) -> u32 {
        self.state.header.rules.tick_rate
    }

    /// How many steps the world has taken.
    pub fn steps(&self) -> u64 {
        self.state.header.steps
    }

    /// Chooses whether the solver uses the CPU's vector instructions, as it does by default. Results are the same
    /// either way.
    pub fn use_simd(&mut self, wanted: bool) {
        self.solver.use_vectors(wanted);
    }

    /// Whether it does, which differs between machines. Only for Tickback's own tests.
    #[doc(hidden)]
    pub fn uses_simd(&self) -> bool {
        self.solver.vector().is_some()
    }

    /// Reads a body.
    pub fn body(&self, id: BodyId) -> Result<BodyRef<'_>, Error> {
        Ok(BodyRef::new(&self.state, self.state.body_index(id)?))
    }

    /// Changes a body.
    pub fn body_mut(&mut self, id: BodyId) -> Result<BodyMut<'_, 's>, Error> {
        Ok(BodyMut { index: self.state.body_index(id)?, world: self })
    }

    /// Reads a shape.
    pub fn shape(&self, id: ShapeId) -> Result<ShapeRef<'_>, Error> {
        Ok(ShapeRef::new(&self.state, self.state.shape_index(id)?))
    }

    /// Every body, in order of index.
    pub fn bodies(&self) -> impl Iterator<Item = BodyRef<'_>> {
        self.state.bodies.indices().map(|index| BodyRef::new(&self.state, index))
    }

    /// How many bodies there are.
    pub fn body_count(&self) -> u32 {
        self.state.bodies.len()
    }

    /// What happened in the last step, in a defined order. Reading changes nothing.
    pub fn events(&self) -> impl ExactSizeIterator<Item = Event> {
        self.state.events.iter().map(|&event| event.into())
    }

    /// How many [`events`](Self::events) there are.
    pub fn event_count(&self) -> usize {
        self.state.events.len()
    }

    /// One of [`events`](Self::events), for a loop that changes the world as it goes.
    pub fn event(&self, index: usize) -> Option<Event> {
        self.state.events.get(index).map(|&event| event.into())
    }

    /// How many pairs of shapes touch or nearly do.
    pub fn contact_count(&self) -> u32 {
        (self.state.contacts.len() + self.state.sleeping_contacts.len()) as u32
    }

    /// How many contacts and overlaps the last step had no room for. See [`check_room`](Self::check_room).
    pub fn dropped_contacts(&self) -> u32 {
        self.state.header.dropped_contacts
    }

    /// How many events the last step had no room for. See [`check_room`](Self::check_room).
    pub fn dropped_events(&self) -> u32 {
        self.state.header.dropped_events
    }
}

impl fmt::Debug for World<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("World")
            .field("steps", &self.steps())
            .field("bodies", &self.body_count())
            .finish_non_exhaustive()
    }
}
