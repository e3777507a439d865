//! Every call that changes a world. A test fails until each new public call is used somewhere in this directory.

use std::fmt::Debug;

use arbitrary::{Arbitrary, Unstructured};
use tickback::{BodyId, BodyMut, Error, Explosion, Filter, Fx, Shape, ShapeId, Vec2, World, fx};

use super::defs::{BodyDef, Kind, Rules, ShapeDef, ShapeTrait, wide};
use super::joint::JointCall;
use super::level::Level;
use super::march::March;
use super::projectile::ProjectileCall;
use super::query::Query;
use super::read::Read;
use super::terrain::Dig;
use super::walk::Walk;
use crate::values::{Bearing, Few, Pick, Point, Push, Scale, Share, Signed, Size};

/// What a call returned, as text.
pub(super) type Answer = Result<String, Error>;

pub(super) fn answer(result: Result<impl Debug, Error>) -> Answer {
    result.map(|value| format!("{value:?}"))
}

pub(super) fn body(world: &World, pick: Pick) -> BodyId {
    pick.among(world.bodies().map(|body| body.id()), BodyId::from_bits)
}

pub(super) fn shape(world: &World, pick: Pick) -> ShapeId {
    pick.among(world.bodies().flat_map(|body| body.shapes()).map(|shape| shape.id()), ShapeId::from_bits)
}

#[derive(Debug)]
pub(super) enum Call {
    Step(u8),
    Build(Build),
    Change(Pick, Change),
    Joint(JointCall),
    Projectile(ProjectileCall),
    Read(Read),
    Walk(Walk),
    Query(Query),
    Dig(Dig),
    March(March),
}

impl Arbitrary<'_> for Call {
    fn arbitrary(input: &mut Unstructured) -> arbitrary::Result<Self> {
        Ok(match input.arbitrary::<u8>()? {
            byte @ ..64 => Self::Step(byte % 3 + 1),
            64..72 => Self::Step(10),
            // Long enough to fall asleep at 60 Hz.
            72..76 => Self::Step(35),
            76..118 => Self::Build(input.arbitrary()?),
            118..124 => Self::Dig(input.arbitrary()?),
            124..144 => Self::Projectile(input.arbitrary()?),
            144..166 => Self::Joint(input.arbitrary()?),
            166..208 => Self::Change(input.arbitrary()?, input.arbitrary()?),
            208..218 => Self::Walk(input.arbitrary()?),
            218..240 => Self::Query(input.arbitrary()?),
            240..248 => Self::Read(input.arbitrary()?),
            _ => Self::March(input.arbitrary()?),
        })
    }
}

impl Call {
    /// Makes the call. Places are measured from `origin`.
    pub(super) fn apply(&self, world: &mut World, origin: Vec2) -> Answer {
        match self {
            Self::Step(count) => {
                let step = |_| {
                    world.step();
                    world.events().len()
                };
                answer(Ok((0..*count).map(step).sum::<usize>()))
            }
            Self::Build(build) => build.apply(world, origin),
            Self::Change(pick, change) => answer(change.apply(&mut world.body_mut(body(world, *pick))?, origin)),
            Self::Joint(call) => call.apply(world),
            Self::Projectile(call) => call.apply(world, origin),
            Self::Walk(walk) => walk.apply(world, origin),
            Self::Query(query) => query.apply(world, origin),
            Self::Dig(dig) => dig.apply(world, origin),
            Self::March(march) => march.apply(world, origin),
            Self::Read(read) => read.apply(world, origin),
        }
    }
}

#[derive(Arbitrary, Debug)]
pub(super) enum Build {
    Spawn(BodyDef, ShapeDef),
    SpawnCompound(BodyDef, Few<ShapeDef, 3>),
    /// Spawns a copy of a body, exactly on top of it.
    Duplicate(Pick),
    Level(Level),
    Despawn(Pick),
    AddShape(Pick, ShapeDef),
    SetShape(Pick, ShapeTrait),
    RemoveShape(Pick),
    SetSettings(Rules),
    SetGravity(Push),
    RecordPoses,
    /// With its radius, impulse and full distance, and bits for its other settings.
    Explode(Point, Size, Signed, Share, u8),
}

impl Build {
    fn apply(&self, world: &mut World, origin: Vec2) -> Answer {
        match self {
            Self::Spawn(body, shape) => answer(world.spawn(body.get(origin), shape.get())),
            Self::SpawnCompound(body, shapes) => {
                answer(world.spawn_compound(body.get(origin), &shapes.0.iter().map(ShapeDef::get).collect::<Vec<_>>()))
            }
            Self::Duplicate(pick) => {
                let model = world.body(body(world, *pick))?;
                let shapes: Vec<_> = model.shapes().map(|shape| shape.def()).collect();
                answer(world.spawn_compound(model.def(), &shapes))
            }
            Self::Level(level) => level.apply(world, origin),
            Self::Despawn(pick) => answer(world.despawn(body(world, *pick))),
            Self::AddShape(pick, shape) => answer(world.add_shape(body(world, *pick), shape.get())),
            Self::SetShape(pick, change) => {
                let id = shape(world, *pick);
                let old = world.shape(id).map_or(Shape::circle(Fx::ONE), |shape| shape.def());
                answer(world.set_shape(id, change.on(old)))
            }
            Self::RemoveShape(pick) => answer(world.remove_shape(shape(world, *pick))),
            Self::SetSettings(rules) => answer(world.set_settings(rules.get())),
            Self::SetGravity(gravity) => answer(world.set_gravity(gravity.get())),
            &Self::Explode(at, radius, impulse, full, bits) => {
                let bomb = Explosion::new(origin, radius.0 * 8, impulse.0)
                    .at(origin + at.get())
                    .full_within(full.0 * radius.0);
                let bomb = bomb.blocked_by(u32::from(bits & 3));
                let bomb = if bits & 4 != 0 { bomb.blocked_by_dynamic() } else { bomb };
                let bomb = if bits & 8 != 0 { bomb.filter(Filter::new().with_sensors()) } else { bomb };
                let (foreseen, mut blasts) = (world.blasts_vec(bomb)?, Vec::new());
                if bits & 16 != 0 {
                    return answer(world.explode(bomb).map(|()| foreseen));
                }
                world.explode_with(bomb, |blast| blasts.push(blast))?;
                assert_eq!(blasts, foreseen, "an explosion did not do as was foreseen");
                answer(Ok(blasts))
            }
            Self::RecordPoses => {
                world.record_poses();
                answer(Ok(()))
            }
        }
    }
}

#[derive(Arbitrary, Debug)]
pub(super) enum Change {
    Velocity(Push),
    Spin(Signed, Scale),
    Impulse(Push),
    ImpulseAt(Push, Point),
    AngularImpulse(Signed),
    Force(Push),
    ForceAt(Push, Point),
    Torque(Signed),
    Wake,
    Tag(u8),
    Teleport(Point, Bearing),
    /// A teleport short enough to keep the body's contacts.
    Nudge(Point),
    Kind(Kind),
    Mass(Option<Scale>),
    Damping(Share, Share),
    GravityScale(Signed),
    RotationLocked(bool),
    Fast(bool),
    Frozen(bool),
    DropThrough,
    Enabled(bool),
    AxesLocked(bool, bool),
    CenterOfMass(Option<Point>),
    GyrationRadius(Option<Size>),
    Inertia(Scale),
    MoveTo(Point, Bearing),
}

impl Change {
    fn apply(&self, body: &mut BodyMut, origin: Vec2) -> Result<(), Error> {
        let here = body.get().position();
        match *self {
            Self::Velocity(velocity) => body.set_velocity(velocity.get()),
            Self::Spin(spin, scale) => body.set_spin(spin.0 * scale.0),
            Self::Impulse(impulse) => body.apply_impulse(impulse.get()),
            Self::ImpulseAt(impulse, offset) => body.apply_impulse_at(impulse.get(), here + offset.get()),
            Self::AngularImpulse(impulse) => body.apply_angular_impulse(impulse.0),
            Self::Force(force) => body.apply_force(force.get()),
            Self::ForceAt(force, offset) => body.apply_force_at(force.get(), here + offset.get()),
            Self::Torque(torque) => body.apply_torque(torque.0),
            Self::Wake => body.wake(),
            Self::Tag(tag) => body.set_tag(wide(tag)),
            Self::Teleport(place, angle) => body.teleport(origin + place.get(), angle.get())?,
            Self::Nudge(offset) => body.teleport(here + offset.get() / fx!(64), body.get().angle())?,
            Self::Kind(kind) => body.set_kind(kind.get())?,
            Self::Mass(mass) => body.set_mass(mass.map(|mass| mass.0))?,
            Self::Damping(linear, angular) => body.set_damping(linear.0, angular.0)?,
            Self::GravityScale(scale) => body.set_gravity_scale(scale.0)?,
            Self::RotationLocked(locked) => body.set_rotation_locked(locked),
            Self::Fast(fast) => body.set_fast(fast),
            Self::Frozen(frozen) => body.set_frozen(frozen),
            Self::DropThrough => body.drop_through(),
            Self::Enabled(enabled) => body.set_enabled(enabled),
            Self::AxesLocked(x, y) => body.set_axes_locked(x, y),
            Self::CenterOfMass(center) => body.set_center_of_mass(center.map(Point::get))?,
            Self::GyrationRadius(radius) => body.set_gyration_radius(radius.map(|radius| radius.0))?,
            Self::Inertia(inertia) => body.set_inertia(inertia.0)?,
            Self::MoveTo(offset, angle) => body.move_to(here + offset.get() / 8, angle.get())?,
        }
        Ok(())
    }
}
