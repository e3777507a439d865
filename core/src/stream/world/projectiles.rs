//! Projectiles in a stream. The viewer evaluates the same closed-form trajectory as the world, so one that stays on it,
//! straight or curved, is sent once.

use super::{Detail, ObjectValues, PROJECTILES, signed, to_u32, word};
use crate::physics::model::projectile::trajectory::Trajectory;
use crate::snapshot::bits::{unzigzag, zigzag};
use crate::stream::schema::Values;
use crate::stream::{Field, Receiver, Seen};
use crate::{Angle, Fx, ProjectileId, ProjectileRef, Vec2, fx};

/// A projectile, as a viewer sees it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct SeenProjectile {
    /// Its id in the sender's world.
    pub id: ProjectileId,
    /// See [`Projectile::kind`](crate::Projectile::kind).
    pub kind: u16,
    /// Its centre, or where a beam starts.
    pub position: Vec2,
    /// Its velocity.
    pub velocity: Vec2,
    /// The way that it points.
    pub facing: Angle,
    /// See [`Projectile::radius`](crate::Projectile::radius).
    pub radius: Fx,
    /// A beam's length, or zero.
    pub length: Fx,
    /// Steps since it was fired.
    pub age: u32,
    /// See [`Projectile::order`](crate::Projectile::order).
    pub order: i16,
    /// See [`Projectile::word`](crate::Projectile::word).
    pub word: u32,
}

/// The fields that change in flight come first: those of [`motion`], then the age.
const AGE: usize = 10;
const LEN: usize = 16;

/// The steps of the rates are fine enough that rounding moves a projectile by half a position's step in about a minute.
pub(super) fn fields(detail: Detail) -> [Field; LEN] {
    let (precision, slack) = (detail.precision, detail.precision.max(detail.threshold));
    let [x, y] = detail.position();
    let speed = signed(detail.max_speed, precision / 64).threshold(slack * 2);
    let acceleration = signed(fx!(1_000), precision / 4096).threshold(slack * 8);
    let turn_rate = signed(fx!(200), precision / 65_536).threshold(slack / 8);
    let facing = Field::angle(detail.angle_bits).threshold(detail.angle_step());
    let spin = signed(fx!(200), detail.angle_step() / 16).threshold(detail.angle_step() * 16);
    let spin_acceleration = signed(fx!(1_000), detail.angle_step() / 512).threshold(detail.angle_step() * 64);
    let (radius, length) = (Field::new(Fx::ZERO, fx!(50), fx!(0.001)), Field::new(Fx::ZERO, fx!(1_000), precision));
    let word = Field::word();
    [
        x,
        y,
        speed,
        speed,
        acceleration,
        acceleration,
        turn_rate,
        facing,
        spin,
        spin_acceleration,
        word,
        radius,
        length,
        word,
        word,
        word,
    ]
}

fn motion(trajectory: &Trajectory, seconds: Fx) -> [Fx; AGE] {
    let (at, velocity, accel) =
        (trajectory.position(seconds), trajectory.velocity_at(seconds), trajectory.acceleration_at(seconds));
    let (facing, spin) = (trajectory.facing_at(seconds).to_turns(), trajectory.spin_at(seconds));
    [
        at.x,
        at.y,
        velocity.x,
        velocity.y,
        accel.x,
        accel.y,
        trajectory.turn_rate,
        facing,
        spin,
        trajectory.spin_acceleration,
    ]
}

pub(super) fn projectile_values(projectile: ProjectileRef, step: u64) -> ObjectValues<LEN> {
    let (id, trajectory, mut values) = (projectile.id(), projectile.trajectory(), [Fx::ZERO; LEN]);
    values[..AGE].copy_from_slice(&motion(trajectory, trajectory.seconds(step)));
    values[AGE..].copy_from_slice(&[
        word(projectile.age()),
        projectile.radius(),
        projectile.length(),
        word(projectile.kind().into()),
        word(zigzag(projectile.order().into()) as u32),
        word(projectile.word()),
    ]);
    (id.index, id.generation, Vec2::new(values[0], values[1]), values)
}

/// Advances a projectile's values by `steps`.
pub(in crate::stream) fn extrapolate(values: &mut Values, steps: Fx, rate: u8) {
    let [x, y, velocity_x, velocity_y, accel_x, accel_y, turn_rate, facing, spin, spin_acceleration, age, ..] = *values;
    let trajectory = Trajectory {
        origin: Vec2::new(x, y),
        velocity: Vec2::new(velocity_x, velocity_y),
        acceleration: Vec2::new(accel_x, accel_y),
        turn_rate,
        spin,
        spin_acceleration,
        start: 0,
        facing: Angle::from_turns(facing),
        tick_rate: rate.into(),
    };
    values[..AGE].copy_from_slice(&motion(&trajectory, steps / i32::from(rate)));
    values[AGE] = age + word(steps.floor_to_int() as u32);
}

fn projectile(seen: Seen) -> SeenProjectile {
    let [x, y, velocity_x, velocity_y, _, _, _, facing, _, _, age, radius, length, kind, order, word, ..] = seen.values;
    SeenProjectile {
        id: ProjectileId { index: seen.index, generation: seen.generation },
        kind: to_u32(kind) as u16,
        position: Vec2::new(x, y),
        velocity: Vec2::new(velocity_x, velocity_y),
        facing: Angle::from_turns(facing),
        radius,
        length,
        age: to_u32(age),
        order: unzigzag(to_u32(order).into()) as i16,
        word: to_u32(word),
    }
}

impl Receiver<'_> {
    /// The world's projectiles, in order of index.
    pub fn projectiles(&self, ahead: Fx) -> impl Iterator<Item = SeenProjectile> {
        self.objects_in(self.layout.world().get(PROJECTILES), ahead).map(projectile)
    }
}
