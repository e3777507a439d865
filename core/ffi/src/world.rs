//! Worlds: making one, its settings, and the step.

use std::ptr::NonNull;

use tickback::{Capacity, Settings, World};

use crate::glue::{Def, Done, Fill, Handle, New, OptionalDef, Shared, fail};
use crate::library::*;
use crate::math::{fx, tb_bool, tb_fx, tb_vec2};

/// A 2D physics world, in metres, kilograms and seconds, with +y up.
pub enum tb_world {
    /// The host's own.
    Owned(Box<World<'static>>),
    /// A match's, during one of its game's callbacks.
    Writable(NonNull<World<'static>>),
    /// A match's, between calls.
    Readable(NonNull<World<'static>>),
    /// A match's, while the match is using it.
    Away,
}

impl tb_world {
    pub(crate) fn get(&self) -> Done<&World<'static>> {
        match self {
            Self::Owned(world) => Ok(world),
            // SAFETY: whoever lends a world takes it back, under this lock, before it touches or moves it again.
            Self::Writable(world) | Self::Readable(world) => Ok(unsafe { world.as_ref() }),
            Self::Away => fail(TB_ERROR_BUSY, "the world's match has not begun, or is being updated"),
        }
    }

    pub(crate) fn get_mut(&mut self) -> Done<&mut World<'static>> {
        match self {
            Self::Owned(world) => Ok(world),
            // SAFETY: as in `get`, and this pointer came from an exclusive borrow.
            Self::Writable(world) => Ok(unsafe { world.as_mut() }),
            _ => fail(TB_ERROR_READ_ONLY, "a match's world may be changed only in its game's start and tick"),
        }
    }

    pub(crate) fn check_owned(&self) -> Done {
        if matches!(self, Self::Owned(_)) { Ok(()) } else { fail(TB_ERROR_INVALID, "this world belongs to a match") }
    }
}

impl Handle<tb_world> {
    pub(crate) fn read(self, work: impl FnOnce(&World<'static>) -> Done) -> tb_result {
        self.with(|world| work(world.get()?))
    }

    pub(crate) fn write(self, work: impl FnOnce(&mut World<'static>) -> Done) -> tb_result {
        self.with(|world| work(world.get_mut()?))
    }
}

/// How much a world can hold. It is fixed when the world is made, and peers must agree on it.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct tb_capacity {
    size: u32,
    /// Up to 1,048,576. Default 256.
    bodies: u32,
    /// Over all bodies. Default `TB_AUTO`: twice the bodies.
    shapes: u32,
    /// Pairs of shapes that touch or nearly do. Default `TB_AUTO`: four times the bodies.
    contacts: u32,
    /// Default `TB_AUTO`: as many as the bodies.
    joints: u32,
    /// Pairs of a sensor and a shape inside it. Default `TB_AUTO`: twice the bodies.
    overlaps: u32,
    /// In one step. Default `TB_AUTO`: the most that a step can raise.
    events: u32,
    /// Default none.
    projectiles: u32,
    /// Bodies whose poses are kept for lag compensation, up to 4,096. Default none.
    rewindable: u32,
    /// For how many steps those are kept, up to 512.
    rewind_steps: u32,
}

impl Default for tb_capacity {
    fn default() -> Self {
        let [shapes, contacts, joints, overlaps, events] = [TB_AUTO; _];
        let [size, projectiles, rewindable, rewind_steps] = [0; _];
        Self { size, bodies: 256, shapes, contacts, joints, overlaps, events, projectiles, rewindable, rewind_steps }
    }
}

impl From<tb_capacity> for Capacity {
    fn from(def: tb_capacity) -> Self {
        let set = |capacity, room, setter: fn(Self, u32) -> Self| match room {
            TB_AUTO => capacity,
            _ => setter(capacity, room),
        };
        let capacity = set(Self::bodies(def.bodies), def.shapes, Self::shapes);
        let capacity = set(capacity, def.contacts, Self::contacts);
        let capacity = set(capacity, def.joints, Self::joints);
        let capacity = set(capacity, def.overlaps, Self::overlaps);
        set(capacity, def.events, Self::events).projectiles(def.projectiles).history(def.rewindable, def.rewind_steps)
    }
}

/// The rules of a whole world. They are part of its state, so a change to them rolls back.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct tb_settings {
    size: u32,
    /// Steps in a second, from 20 to 240. Default 60.
    tick_rate: u32,
    /// Up to 1,000 m/s². Default (0, -10).
    gravity: tb_vec2,
    /// The closing speed above which an impact raises `TB_EVENT_KIND_HIT`. Default 1.
    hit_speed: tb_fx,
    /// The closing speed above which restitution applies. Default 1.
    bounce_speed: tb_fx,
    /// The fewest substeps in a step, up to 16. There are always enough to make 240 a second.
    min_substeps: u32,
    /// Whether bodies that have been still for half a second stop being simulated. Default true.
    sleep: tb_bool,
}

impl Default for tb_settings {
    fn default() -> Self {
        let (gravity, one) = (tickback::vec2!(0, -10).into(), tickback::Fx::ONE.to_bits());
        Self { size: 0, tick_rate: 60, gravity, hit_speed: one, bounce_speed: one, min_substeps: 1, sleep: 1 }
    }
}

impl From<tb_settings> for Settings {
    fn from(def: tb_settings) -> Self {
        (Self::new().tick_rate(def.tick_rate).gravity(def.gravity.get()))
            .hit_speed(fx(def.hit_speed))
            .bounce_speed(fx(def.bounce_speed))
            .min_substeps(def.min_substeps)
            .sleep(def.sleep != 0)
    }
}

/// A world's figures.
#[derive(Clone, Copy)]
#[repr(C)]
struct tb_world_info {
    /// How many steps it has taken.
    steps: u64,
    /// The acceleration of dynamic bodies.
    gravity: tb_vec2,
    /// Steps in a second.
    tick_rate: u32,
    /// How many bodies there are.
    body_count: u32,
    /// How many pairs of shapes touch or nearly do.
    contact_count: u32,
    /// How many events the last step raised.
    event_count: u32,
    /// How many contacts the last step had no room for. Those shapes pass through each other.
    dropped_contacts: u32,
    /// How many events the last step had no room for.
    dropped_events: u32,
}

/// Fills in the defaults.
#[unsafe(no_mangle)]
extern "C" fn tb_capacity_init(capacity: Fill<tb_capacity>, size: usize) -> tb_result {
    capacity.init(size)
}

/// Fills in the defaults.
#[unsafe(no_mangle)]
extern "C" fn tb_settings_init(settings: Fill<tb_settings>, size: usize) -> tb_result {
    settings.init(size)
}

/// An empty world. It allocates all that it will ever need.
#[unsafe(no_mangle)]
extern "C" fn tb_world_new(
    capacity: OptionalDef<tb_capacity>,
    settings: OptionalDef<tb_settings>,
    world: New<tb_world>,
) -> tb_result {
    world.create(|| {
        let world = World::new(capacity.or_default()?.into(), settings.or_default()?.into())?;
        Ok(tb_world::Owned(Box::new(world)))
    })
}

/// Frees a world from `tb_world_new`.
#[unsafe(no_mangle)]
extern "C" fn tb_world_free(world: Handle<tb_world>) -> tb_result {
    world.free_if(tb_world::check_owned)
}

/// Advances the world by one tick, and replaces the events with this step's. It allocates nothing.
#[unsafe(no_mangle)]
extern "C" fn tb_world_step(world: Handle<tb_world>) -> tb_result {
    world.write(|world| {
        world.step();
        Ok(())
    })
}

/// Replaces the settings. Any change wakes every body.
#[unsafe(no_mangle)]
extern "C" fn tb_world_set_settings(world: Handle<tb_world>, settings: Def<tb_settings>) -> tb_result {
    world.write(|world| Ok(world.set_settings(settings.get()?.into())?))
}

/// Changes gravity alone.
#[unsafe(no_mangle)]
extern "C" fn tb_world_set_gravity(world: Handle<tb_world>, gravity: tb_vec2) -> tb_result {
    world.write(|world| Ok(world.set_gravity(gravity.get())?))
}

/// Remembers the last `steps`, up to 31, so that a rollback costs little for the bodies that it does not change. No
/// result changes. It takes about twice the memory of as many snapshots. A session does this by itself.
#[unsafe(no_mangle)]
extern "C" fn tb_world_reuse_steps(world: Handle<tb_world>, steps: u32) -> tb_result {
    world.write(|world| Ok(world.reuse_steps(steps)?))
}

/// Reads its figures.
#[unsafe(no_mangle)]
extern "C" fn tb_world_get_info(world: Shared<tb_world>, info: Fill<tb_world_info>, size: usize) -> tb_result {
    world.read(|world| {
        let figures = tb_world_info {
            steps: world.steps(),
            gravity: world.gravity().into(),
            tick_rate: world.tick_rate(),
            body_count: world.body_count(),
            contact_count: world.contact_count(),
            event_count: world.event_count() as u32,
            dropped_contacts: world.dropped_contacts(),
            dropped_events: world.dropped_events(),
        };
        info.put(size, figures)
    })
}

#[test]
fn the_defaults_are_those_of_rust() {
    assert_eq!(Capacity::from(tb_capacity::default()), Capacity::bodies(256));
    assert_eq!(Settings::from(tb_settings::default()), Settings::new());
}
