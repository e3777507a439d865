//! The mover: a kinematic body that slides, steps and rides.

use tickback::{Angle, Character, Fx, Mover, Surface};

use crate::body::body_id;
use crate::event::tb_party;
use crate::glue::{Done, Failure, Fill, Handle, In, InOut, Optional, OptionalDef, Out, call};
use crate::library::*;
use crate::math::{angle, fx, tb_angle, tb_bool, tb_fx, tb_vec2};
use crate::shape::tb_body_id;
use crate::world::tb_world;

/// What a character can climb and push.
#[derive(Clone, Copy)]
#[repr(C)]
struct tb_mover {
    size: u32,
    /// The steepest ground, up to 80 degrees. Default 50.
    max_slope: tb_angle,
    /// The highest ledge that it walks up. Default 0.3 m.
    step_height: tb_fx,
    /// The deepest drop that it walks down without leaving the ground. Default 0.3 m.
    snap_distance: tb_fx,
    /// The most force with which it pushes dynamic bodies. Default 50 N.
    push_force: tb_fx,
    /// What it weighs on a dynamic body that it stands on. Default 1 kg.
    mass: tb_fx,
    /// For a view from above: there is no ground, and it slides along every surface alike.
    top_down: tb_bool,
    reserved: u32,
}

impl Default for tb_mover {
    fn default() -> Self {
        let [step_height, snap_distance] = [tickback::fx!(0.3).to_bits(); 2];
        let [push_force, mass] = [50, 1].map(|whole| Fx::from_int(whole).to_bits());
        let max_slope = Angle::from_degrees(Fx::from_int(50)).to_bits();
        Self { size: 0, max_slope, step_height, snap_distance, push_force, mass, top_down: 0, reserved: 0 }
    }
}

impl From<tb_mover> for Mover {
    fn from(def: tb_mover) -> Self {
        let mover = (Self::new().max_slope(angle(def.max_slope)))
            .step_height(fx(def.step_height))
            .snap_distance(fx(def.snap_distance))
            .push_force(fx(def.push_force))
            .mass(fx(def.mass));
        if def.top_down != 0 { mover.top_down() } else { mover }
    }
}

/// What the mover remembers of one body. Keep it in the game's state, and it rolls back with that.
#[derive(Clone, Copy)]
#[repr(C)]
struct tb_character {
    /// The library's own, and the same on every CPU.
    opaque: [u8; 256],
}

impl tb_character {
    /// Postcard takes at most 193 bytes for a character.
    fn pack(character: Character) -> Done<Self> {
        let mut opaque = [0; _];
        postcard::to_slice(&character, &mut opaque).map_err(|error| Failure::new(TB_ERROR_PANIC, error))?;
        Ok(Self { opaque })
    }

    fn unpack(self) -> Done<Character> {
        let damaged = |_| Failure::new(TB_ERROR_DAMAGED, "these bytes are not from tb_character_new");
        postcard::from_bytes(&self.opaque).map_err(damaged)
    }
}

/// Something that a character stands on or ran into. If there is none, it is all zero.
#[derive(Clone, Copy, Default)]
#[repr(C)]
struct tb_surface {
    /// What it belongs to.
    target: tb_party,
    /// Where the character touches it.
    point: tb_vec2,
    /// The unit vector out of it.
    normal: tb_vec2,
    /// How fast it moves there.
    velocity: tb_vec2,
    /// Whether there is one.
    found: tb_bool,
    /// Whether it is a one-way shape.
    one_way: tb_bool,
    spare: [u64; 2],
}

fn surface(surface: Option<Surface>) -> tb_surface {
    surface.map_or_else(tb_surface::default, |surface| tb_surface {
        target: surface.target.into(),
        point: surface.point.into(),
        normal: surface.normal.into(),
        velocity: surface.velocity.into(),
        found: 1,
        one_way: surface.one_way.into(),
        spare: [0; _],
    })
}

/// A character after its last move.
#[derive(Clone, Copy)]
#[repr(C)]
struct tb_character_info {
    /// The body that it moves. Read its position there, and teleport it there.
    body: tb_body_id,
    /// That of the move, less what walls, ceilings and the ground took. On ground it is relative to that.
    velocity: tb_vec2,
    /// What it stands on.
    ground: tb_surface,
}

/// What happened in one move.
#[derive(Clone, Copy)]
#[repr(C)]
struct tb_movement {
    /// The last wall or steep slope that it ran into.
    wall: tb_surface,
    /// The last ceiling that it ran into.
    ceiling: tb_surface,
    /// Whether it came down on ground from the air.
    landed: tb_bool,
    /// Whether it is squeezed between shapes, with no way out.
    crushed: tb_bool,
}

/// Fills in the defaults.
#[unsafe(no_mangle)]
extern "C" fn tb_mover_init(mover: Fill<tb_mover>, size: usize) -> tb_result {
    mover.init(size)
}

/// A character at rest that moves a kinematic body, by the outline of its first solid shape. It needs no freeing.
#[unsafe(no_mangle)]
extern "C" fn tb_character_new(body: tb_body_id, character: Out<tb_character>) -> tb_result {
    call(|| character.put(tb_character::pack(Character::new(body_id(body)))?))
}

/// Moves for one tick. Call it once after each step. Gravity is the game's to add; on ground, only the horizontal part
/// of `velocity` counts, unless the vertical part is upward.
#[unsafe(no_mangle)]
extern "C" fn tb_character_advance(
    character: InOut<tb_character>,
    world: Handle<tb_world>,
    mover: OptionalDef<tb_mover>,
    velocity: tb_vec2,
    movement: Fill<tb_movement>,
    size: usize,
) -> tb_result {
    world.write(|world| {
        movement.check(size)?;
        let mut moving = character.get()?.unpack()?;
        let moved = moving.advance(world, &mover.or_default()?.into(), velocity.get())?;
        character.put(tb_character::pack(moving)?)?;
        let (wall, ceiling) = (surface(moved.wall), surface(moved.ceiling));
        movement.put(size, tb_movement { wall, ceiling, landed: moved.landed.into(), crushed: moved.crushed.into() })
    })
}

/// Reads a character.
#[unsafe(no_mangle)]
extern "C" fn tb_character_get_info(
    character: In<tb_character>,
    info: Fill<tb_character_info>,
    size: usize,
) -> tb_result {
    call(|| {
        let character = character.get()?.unpack()?;
        let (body, velocity) = (character.body().to_bits(), character.velocity().into());
        info.put(size, tb_character_info { body, velocity, ground: surface(character.ground()) })
    })
}

/// Lets go of the one-way shape that it stands on, and says whether it stood on one.
#[unsafe(no_mangle)]
extern "C" fn tb_character_drop_through(character: InOut<tb_character>, dropped: Optional<tb_bool>) -> tb_result {
    call(|| {
        let mut dropping = character.get()?.unpack()?;
        dropped.put(dropping.drop_through())?;
        character.put(tb_character::pack(dropping)?)
    })
}

#[test]
fn the_defaults_are_those_of_rust() {
    assert_eq!(Mover::from(tb_mover::default()), Mover::new());
}
