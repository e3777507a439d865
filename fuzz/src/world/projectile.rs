//! Every call on projectiles.

use arbitrary::Arbitrary;
use tickback::{Angle, Projectile, ProjectileId, ProjectileRef, Vec2, World};

use super::call::{Answer, answer, body};
use crate::values::{Bearing, Few, Pick, Point, Push, Scale, Signed, Size};

#[derive(Arbitrary, Debug)]
pub(super) enum ProjectileCall {
    Fire(ProjectileDef),
    /// A ring, which is enough for the world to use its grids.
    Volley(ProjectileDef, Push),
    Steer(Pick, Trait),
    Split(Pick, Few<Trait, 3>),
    Cancel(Pick),
    CancelWithin(Point, Size),
    Grazes(Point, Scale),
    Read(Pick),
    Events(u8),
}

#[derive(Arbitrary, Debug)]
pub(super) struct ProjectileDef(Point, Push, Few<Trait, 4>);

#[derive(Arbitrary, Debug)]
pub(super) enum Trait {
    At(Point),
    Velocity(Push),
    Acceleration(Push),
    TurnRate(Signed),
    Turning(Bearing, Signed, Signed),
    Radius(Size),
    Beam(Signed),
    Lifetime(u8),
    Mask(u8),
    Pierce(u8),
    Bounce(u8),
    Sensors,
    Owner(Pick),
    Looks(u8, i8, u8),
}

impl Trait {
    fn on(&self, shot: Projectile, world: &World, origin: Vec2) -> Projectile {
        match *self {
            Self::At(place) => shot.at(origin + place.get()),
            Self::Velocity(velocity) => shot.velocity(velocity.get()),
            Self::Acceleration(acceleration) => shot.acceleration(acceleration.get()),
            Self::TurnRate(rate) => shot.turn_rate(rate.0),
            Self::Turning(facing, spin, gain) => shot.facing(facing.get()).spin(spin.0).spin_acceleration(gain.0),
            Self::Radius(radius) => shot.radius(radius.0),
            Self::Beam(length) => shot.beam(length.0),
            Self::Lifetime(steps) => shot.lifetime(if steps < 250 { steps.into() } else { 999_750 + u32::from(steps) }),
            Self::Mask(layers) => shot.mask(layers.into()),
            Self::Pierce(layers) => shot.pierce(layers.into()),
            Self::Bounce(layers) => shot.bounce(layers.into()),
            Self::Sensors => shot.with_sensors(),
            Self::Owner(pick) => shot.owner(body(world, pick)),
            Self::Looks(kind, order, word) => shot.kind(kind.into()).order(order.into()).word(word.into()),
        }
    }
}

impl ProjectileDef {
    fn get(&self, world: &World, origin: Vec2) -> Projectile {
        let plain = Projectile::new(origin + self.0.get(), self.1.get());
        self.2.0.iter().fold(plain, |shot, change| change.on(shot, world, origin))
    }
}

impl ProjectileCall {
    pub(super) fn apply(&self, world: &mut World, origin: Vec2) -> Answer {
        let pick = |world: &World, pick: &Pick| {
            let id = pick.among(world.projectiles().map(|shot| shot.id()), ProjectileId::from_bits);
            (id, world.projectile(id).map(|shot| shot.def()).unwrap_or_default())
        };
        match self {
            Self::Fire(shot) => answer(world.fire(shot.get(world, origin))),
            Self::Volley(shot, velocity) => {
                let shot = shot.get(world, origin);
                let ring = (0..40).map(|index| shot.velocity(velocity.get().rotate(Angle::from_ratio(index, 40))));
                let refusals: Vec<_> = ring.filter_map(|shot| world.fire(shot).err()).collect();
                answer(Ok((refusals.len(), refusals.first())))
            }
            Self::Steer(which, change) => {
                let (id, shot) = pick(world, which);
                answer(world.steer(id, change.on(shot, world, origin)))
            }
            Self::Split(which, changes) => {
                let (id, shot) = pick(world, which);
                let children: Vec<_> = changes.0.iter().map(|change| change.on(shot, world, origin)).collect();
                answer(world.split(id, children.into_iter()))
            }
            Self::Cancel(which) => answer(world.cancel(pick(world, which).0)),
            Self::CancelWithin(center, radius) => {
                answer(Ok(world.cancel_within(origin + center.get(), radius.0, |shot| shot.kind() % 2 == 0)))
            }
            Self::Grazes(center, radius) => {
                answer(Ok(world.grazes(origin + center.get(), radius.0).map(|shot| shot.id()).collect::<Vec<_>>()))
            }
            Self::Read(which) => answer(Ok(world.next_projectile(Some(pick(world, which).0)).map(describe))),
            Self::Events(index) => {
                let counts = (world.projectile_count(), world.projectile_event_count());
                answer(Ok((counts, world.projectile_event(usize::from(index % 8)), world.projectile_events().last())))
            }
        }
    }
}

fn describe(shot: ProjectileRef) -> String {
    let motion = (shot.position(), shot.velocity(), shot.facing(), shot.age(), shot.lifetime());
    let made = (shot.radius(), shot.length(), shot.mask(), shot.owner(), shot.kind(), shot.order(), shot.word());
    format!("{:?}", (motion, made))
}
