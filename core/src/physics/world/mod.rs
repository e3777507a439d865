//! [`World`], which owns the state and every stage's caches and scratch.
//!
//! `step` calls the stages in order. The other files are the public API, which checks its arguments, edits the state, and
//! tells the caches what changed.

pub(crate) mod body_map;
pub(crate) mod body_mut;
mod contacts;
pub(crate) mod draw;
mod explosions;
#[cfg(feature = "alloc")]
pub(crate) mod grid;
mod growth;
pub(crate) mod joints;
mod projectiles;
#[cfg(all(test, feature = "alloc"))]
mod pruning_tests;
mod queries;
mod restore;
mod results;
mod reuse;
mod spawn;
mod step;
#[cfg(feature = "alloc")]
mod units;

use core::fmt;
use core::sync::atomic::{AtomicUsize, Ordering};

use crate::physics::collide::active::ActiveSet;
use crate::physics::collide::broad_phase::BroadPhase;
use crate::physics::collide::crowd::PartingSeeds;
use crate::physics::collide::sensors::Sensors;
use crate::physics::collide::time_of_impact::TimeOfImpact;
use crate::physics::island::reuse::Reuse;
use crate::physics::island::sleep;
use crate::physics::island::sleep::Sleep;
use crate::physics::model::contact::Contact;
use crate::physics::model::extent::SlotCounts;
use crate::physics::model::state::State;
use crate::physics::projectile::flight::FlightScratch;
use crate::physics::projectile::grid::ProjectileGrid;
use crate::physics::solve::Solver;
#[cfg(feature = "alloc")]
use crate::physics::units::Navigator;
use crate::storage::{BitSet, Buf};
use crate::{BodyId, BodyMut, BodyRef, Capacity, Error, Event, Memory, Settings, ShapeId, ShapeRef, Vec2};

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
    extent: SlotCounts,
    /// Tells a snapshot whether its stamps are this world's. It affects no result.
    pub(crate) serial: usize,

    // Caches, which last from step to step and change no result.
    broad_phase: BroadPhase<'s>,
    solver: Solver<'s>,
    reuse: Reuse<'s>,
    projectile_grid: ProjectileGrid<'s>,
    #[cfg(feature = "alloc")]
    navigator: Navigator,

    // Scratch, which means nothing between steps.
    active: ActiveSet<'s>,
    /// As long as the state's lists of contacts, with which it trades places.
    spare_contacts: Buf<'s, Contact>,
    parting_seeds: PartingSeeds<'s>,
    time_of_impact: TimeOfImpact<'s>,
    sensors: Sensors<'s>,
    sleep: Sleep<'s>,
    flight_scratch: FlightScratch<'s>,
    /// By body: those that an explosion has yet to push.
    blasted: BitSet<'s>,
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
        let rules = settings.to_record()?;
        let what = if capacity == Capacity::new() { UNLIMITED } else { "a world of this capacity" };
        memory.require(what, capacity.world_bytes())?;
        let mut world = Self::build(memory, capacity)?;
        world.make_first_room();
        world.state.header.settings = rules;
        world.serial = NEXT_SERIAL.fetch_add(1, Ordering::Relaxed);
        Ok(world)
    }

    fn build(memory: &mut Memory<'s>, capacity: Capacity) -> Result<Self, Error> {
        Ok(Self {
            state: State::new(memory, capacity)?,
            staging: State::new(memory, capacity)?,
            capacity,
            extent: SlotCounts::default(),
            serial: 0,
            broad_phase: BroadPhase::new(memory, capacity)?,
            solver: Solver::new(memory, capacity)?,
            reuse: Reuse::new(memory, capacity)?,
            projectile_grid: ProjectileGrid::new(memory, capacity)?,
            #[cfg(feature = "alloc")]
            navigator: Navigator::default(),
            active: ActiveSet::new(memory, capacity)?,
            spare_contacts: memory.take_growing(capacity.contacts as usize)?,
            parting_seeds: PartingSeeds::new(memory, capacity)?,
            time_of_impact: TimeOfImpact::new(memory, capacity)?,
            sensors: Sensors::new(memory, capacity)?,
            sleep: Sleep::new(memory, capacity)?,
            flight_scratch: FlightScratch::new(memory, capacity)?,
            blasted: BitSet::new(memory, capacity.bodies)?,
        })
    }

    /// The limits that the world was built with.
    pub fn capacity(&self) -> Capacity {
        self.capacity
    }

    /// The present settings.
    pub fn settings(&self) -> Settings {
        self.state.header.settings.to_settings()
    }

    /// Replaces the settings. Any change wakes every body.
    pub fn set_settings(&mut self, settings: Settings) -> Result<(), Error> {
        let rules = settings.to_record()?;
        if rules != self.state.header.settings {
            let old = core::mem::replace(&mut self.state.header.settings, rules);
            self.wake_all();
            if old.tick_rate != rules.tick_rate {
                self.restart_trajectories();
            }
        }
        Ok(())
    }

    /// Wakes a body's island, and restarts its wait for sleep.
    fn wake(&mut self, body: u32) {
        sleep::wake(&mut self.state, &mut self.broad_phase, body);
    }

    pub(crate) fn wake_all(&mut self) {
        (0..self.state.bodies.used()).for_each(|body| self.wake(body));
    }

    /// See [`Settings::gravity`].
    pub fn gravity(&self) -> Vec2 {
        self.state.header.settings.gravity
    }

    /// Changes gravity alone.
    pub fn set_gravity(&mut self, gravity: Vec2) -> Result<(), Error> {
        self.set_settings(self.settings().gravity(gravity))
    }

    /// Steps in a second.
    pub fn tick_rate(&self) -> u32 {
        self.state.header.settings.tick_rate
    }

    /// How many steps the world has taken.
    pub fn steps(&self) -> u64 {
        self.state.header.steps
    }

    /// Chooses whether the solver uses the CPU's vector instructions, as it does by default. Results are the same
    /// either way.
    pub fn use_simd(&mut self, wanted: bool) {
        self.solver.use_vectors(wanted);
        self.broad_phase.neighbours.trees.use_vectors(self.solver.vector());
    }

    /// Whether it does, which differs between machines. Only for Tickback's own tests.
    #[doc(hidden)]
    pub fn uses_simd(&self) -> bool {
        self.solver.vector().is_some()
    }

    /// Panics unless the state's pools and lists are consistent, and the caches are what a rebuild would give. It visits
    /// everything, allocates nothing, and may be called between any two calls. Only for Tickback's own tests.
    #[doc(hidden)]
    pub fn validate(&self) {
        self.state.validate();
        self.broad_phase.validate(&self.state, self.extent);
        self.solver.validate(&self.state);
        assert!(
            self.projectile_grid.live.iter().eq(self.state.projectiles.indices()),
            "the live projectiles are stale"
        );
        let rooms = [self.state.sleeping_contacts.room(), self.spare_contacts.len()];
        assert_eq!(rooms, [self.state.contacts.room(); 2], "the lists of contacts cannot trade places");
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
