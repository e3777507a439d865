//! Explosions. The filter says which shapes one reaches, and a null one means every shape that is not a sensor.

use tickback::{Blast, Explosion};

use crate::glue::{Buffer, Def, Done, Fill, Handle, OptionalDef, Out, Shared};
use crate::library::*;
use crate::math::{fx, tb_bool, tb_fx, tb_vec2};
use crate::query::tb_filter;
use crate::shape::tb_body_id;
use crate::world::tb_world;

/// The definition of an explosion.
#[derive(Clone, Copy)]
#[repr(C)]
struct tb_explosion_def {
    size: u32,
    /// The layers whose static and kinematic shapes give cover, unless they are one-way. Default all.
    blocked_by: u32,
    center: tb_vec2,
    /// The distance at which it has faded to nothing.
    radius: tb_fx,
    /// In N s, for each metre of width that a shape shows to it. A negative one pulls.
    impulse: tb_fx,
    /// The distance up to which it does not fade.
    full_within: tb_fx,
    /// Dynamic bodies give cover too.
    blocked_by_dynamic: tb_bool,
    reserved: u32,
}

impl Default for tb_explosion_def {
    fn default() -> Self {
        let (center, blocked_by) = (tb_vec2::default(), u32::MAX);
        Self { size: 0, blocked_by, center, radius: 0, impulse: 0, full_within: 0, blocked_by_dynamic: 0, reserved: 0 }
    }
}

fn explosion(def: Def<tb_explosion_def>, filter: OptionalDef<tb_filter>) -> Done<Explosion> {
    let def = def.get()?;
    let explosion = Explosion::new(def.center.get(), fx(def.radius), fx(def.impulse))
        .full_within(fx(def.full_within))
        .filter(filter.filter()?)
        .blocked_by(def.blocked_by);
    Ok(if def.blocked_by_dynamic != 0 { explosion.blocked_by_dynamic() } else { explosion })
}

/// What an explosion does to one dynamic or kinematic body.
#[repr(C)]
struct tb_blast {
    body: tb_body_id,
    /// The body's tag.
    tag: u64,
    /// Up to 1, less for distance and for cover, whatever the body's size. Scale damage by it.
    strength: tb_fx,
    /// A dynamic body takes it. For a character, add it to the velocity yourself.
    impulse: tb_vec2,
    /// About the centre of mass.
    angular_impulse: tb_fx,
    spare: [u64; 2],
}

impl From<Blast> for tb_blast {
    fn from(Blast { body, tag, strength, impulse, angular_impulse, .. }: Blast) -> Self {
        let (strength, angular_impulse) = (strength.to_bits(), angular_impulse.to_bits());
        Self { body: body.to_bits(), tag, strength, impulse: impulse.into(), angular_impulse, spare: [0; _] }
    }
}

/// Fills in the defaults. The radius and the impulse are left for the caller.
#[unsafe(no_mangle)]
extern "C" fn tb_explosion_def_init(def: Fill<tb_explosion_def>, size: usize) -> tb_result {
    def.init(size)
}

/// Pushes the dynamic bodies that an explosion reaches, at once, and wakes them.
#[unsafe(no_mangle)]
extern "C" fn tb_world_explode(
    world: Handle<tb_world>,
    def: Def<tb_explosion_def>,
    filter: OptionalDef<tb_filter>,
) -> tb_result {
    world.write(|world| Ok(world.explode(explosion(def, filter)?)?))
}

/// What an explosion would do to each body that it reaches, in order of index. It is the same just before and just after
/// `tb_world_explode`.
#[unsafe(no_mangle)]
extern "C" fn tb_world_blasts(
    world: Shared<tb_world>,
    def: Def<tb_explosion_def>,
    filter: OptionalDef<tb_filter>,
    blasts: Buffer<tb_blast>,
    capacity: usize,
    count: Out<usize>,
) -> tb_result {
    world.read(|world| blasts.fill(capacity, count, world.blasts_vec(explosion(def, filter)?)?))
}
