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

/// Limits on what may be spawned in a world. Peers must agree on them. A world grows as it needs to, so a limit saves
/// no memory, and by default there is none but the engine's own. Every field starts as `TB_AUTO`.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct tb_capacity {
    size: u32,
    /// Up to 1,048,576, which is the default. With a limit here, the other defaults follow from it.
    bodies: u32,
    /// Over all bodies. By default twice the bodies, up to 1,048,576.
    shapes: u32,
    /// It limits nothing: room for contacts grows as needed.
    contacts: u32,
    /// By default as many as the bodies.
    joints: u32,
    /// It limits nothing: room for sensor overlaps grows as needed.
    overlaps: u32,
    /// It limits nothing: room for events grows as needed.
    events: u32,
    /// Up to 1,048,576, which is the default. With a limit on bodies, the default is none.
    projectiles: u32,
    /// Bodies whose poses are kept for lag compensation: up to 4,096, which is the default. With a limit on bodies,
    /// the default is none.
    rewindable: u32,
    /// For how many steps those are kept, up to 512. Default 120, or with a limit on bodies, none.
    rewind_steps: u32,
}

impl Default for tb_capacity {
    fn default() -> Self {
        let [bodies, shapes, contacts, joints, overlaps, events, projectiles, rewindable, rewind_steps] = [TB_AUTO; _];
        Self { size: 0, bodies, shapes, contacts, joints, overlaps, events, projectiles, rewindable, rewind_steps }
    }
}

impl From<tb_capacity> for Capacity {
    fn from(def: tb_capacity) -> Self {
        let (base, [rewindable, rewind_steps]) = match def.bodies {
            TB_AUTO => (Self::new(), [4_096, 120]),
            bodies => (Self::bodies(bodies), [0, 0]),
        };
        let stated = |field: u32| Some(field).filter(|&field| field != TB_AUTO);
        let set = |capacity, field, setter: fn(Self, u32) -> Self| {
            stated(field).map_or(capacity, |limit| setter(capacity, limit))
        };
        let capacity = set(base, def.shapes, Self::shapes);
        let capacity = set(capacity, def.contacts, Self::contacts);
        let capacity = set(capacity, def.joints, Self::joints);
        let capacity = set(capacity, def.overlaps, Self::overlaps);
        let capacity = set(capacity, def.events, Self::events);
        set(capacity, def.projectiles, Self::projectiles)
            .history(stated(def.rewindable).unwrap_or(rewindable), stated(def.rewind_steps).unwrap_or(rewind_steps))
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
    /// How many contacts the last step had no room for: see `tb_world_check_room`.
    dropped_contacts: u32,
    /// How many events the last step had no room for, likewise.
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

/// An empty world, which grows as it needs to.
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

/// Advances the world by one tick, and replaces the events with this step's. It allocates only when the world holds more
/// than it ever has. The step is taken even if it then gives the error of `tb_world_check_room`.
#[unsafe(no_mangle)]
pub(crate) extern "C" fn tb_world_step(world: Handle<tb_world>) -> tb_result {
    world.write(|world| {
        world.step();
        Ok(world.check_room()?)
    })
}

/// Gives `TB_ERROR_FULL` if a step has had to leave something out, so that the world's results are not to be trusted.
/// That takes over 8,388,608 contacts, overlaps or events. The message names the pool and the size that it needed. The
/// error stays until an earlier state is restored or another is loaded, and a timeline or a session stops with it.
#[unsafe(no_mangle)]
extern "C" fn tb_world_check_room(world: Shared<tb_world>) -> tb_result {
    world.read(|world| Ok(world.check_room()?))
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
    assert_eq!(Capacity::from(tb_capacity::default()), Capacity::new());
    assert_eq!(Capacity::from(tb_capacity { bodies: 9, ..Default::default() }), Capacity::bodies(9));
    assert_eq!(Settings::from(tb_settings::default()), Settings::new());
}
