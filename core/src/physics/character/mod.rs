//! A kinematic body that goes where the game says, as far as the world lets it.

mod feel;
mod push;
mod tuning;
mod walk;

use serde::{Deserialize, Serialize};

use self::feel::{Feeler, HAIR, Passage, SKIN, Touch};
pub use self::tuning::Mover;
use self::walk::{Walk, is_ceiling};
use crate::physics::model::limits::{MAX_POSITION, MAX_SPEED};
use crate::physics::model::shape::{ONE_WAY, SENSOR};
use crate::storage::NONE;
use crate::{BodyId, BodyKind, Error, Fx, Party, ShapeId, Vec2, World, fx};

/// Something that a character stands on or ran into.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Surface {
    /// What it belongs to.
    pub target: Party,
    /// Where the character touches it.
    pub point: Vec2,
    /// The unit vector out of it.
    pub normal: Vec2,
    /// How fast it moves there, with any surface speed.
    pub velocity: Vec2,
    /// Whether it is a one-way shape.
    pub one_way: bool,
}

/// What happened in one [`Character::advance`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Movement {
    /// The last wall or steep slope that it ran into.
    pub wall: Option<Surface>,
    /// The last ceiling that it ran into.
    pub ceiling: Option<Surface>,
    /// Whether it came down on ground from the air.
    pub landed: bool,
    /// Whether it is squeezed between shapes, with no way out.
    pub crushed: bool,
}

/// Moves a kinematic body by sliding, stepping and riding. Keep it in the game's state, and it rolls back with that.
///
/// The outline that moves is the body's first shape that is not a sensor, and that shape's layers say what stops it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Character {
    body: BodyId,
    velocity: Vec2,
    ground: Option<Surface>,
    /// The ground's point, in the frame of its body.
    anchor: Vec2,
    /// Where the last move ended, and at which step.
    left_at: (Vec2, u64),
    /// The one-way shape that it has begun to drop through.
    dropping: Option<ShapeId>,
}

impl Character {
    /// A character at rest that moves `body`.
    pub const fn new(body: BodyId) -> Self {
        Self { body, velocity: Vec2::ZERO, ground: None, anchor: Vec2::ZERO, left_at: (Vec2::ZERO, 0), dropping: None }
    }

    /// The body that it moves. Read its position there, and teleport it there.
    pub const fn body(&self) -> BodyId {
        self.body
    }

    /// The velocity of the last move, less what walls, ceilings and the ground took. On ground it is relative to that.
    pub const fn velocity(&self) -> Vec2 {
        self.velocity
    }

    /// What it stood on after the last move.
    pub const fn ground(&self) -> Option<Surface> {
        self.ground
    }

    /// Lets go of the one-way shape that it stands on, and says whether it stood on one.
    pub fn drop_through(&mut self) -> bool {
        let Some(ground) = self.ground.take_if(|ground| ground.one_way) else { return false };
        self.dropping = Some(ground.target.shape);
        self.velocity.y = ground.velocity.y.min(Fx::ZERO);
        true
    }

    /// Moves for one tick at `velocity`, which is held to 400 m/s. Call it once after each [`World::step`].
    ///
    /// Gravity is the game's to add. On ground, only the horizontal part counts, unless the vertical part is upward:
    /// that is a jump. While the body is frozen, it stays where it is and keeps its velocity.
    pub fn advance(&mut self, world: &mut World<'_>, mover: &Mover, velocity: Vec2) -> Result<Movement, Error> {
        mover.check()?;
        let shape = self.solid_shape(world)?;
        let (velocity, was_on) = (velocity.clamp_length(MAX_SPEED), self.ground);
        let (position, ground) = self.resume(world)?;
        if world.body(self.body)?.is_frozen() {
            self.ground = ground;
            return self.finish(world, position).map(|()| Movement::default());
        }
        let outline = world.state.convex(shape, world.body(self.body)?.position()).grown(SKIN);
        let own = world.scene().proxy(shape);
        // The slack lets a slope of exactly the limit be ground.
        let min_rise = mover.max_slope.cos() - fx!(0.00001);
        let mut feeler = Feeler { world, own, outline: &outline, min_rise, passage: Passage::Clear, ignored: NONE };
        self.dropping = self.dropping.filter(|&shape| is_at_feet(&feeler, shape, position));
        if self.dropping.is_some() {
            feeler.passage = Passage::Dropping;
        } else if ground.is_none() && feeler.is_passing(position) {
            feeler.passage = Passage::Inside;
        }

        let blocks = heapless::Vec::new();
        let mut walk = Walk { feeler, mover, position, velocity, footing: None, ground: None, blocks };
        let crushed = self.travel(&mut walk, ground.filter(|_| !mover.top_down));
        let Walk { position, velocity: left, ground, blocks, .. } = walk;

        self.velocity = if ground.is_some() { Vec2::new(left.x, left.y.max(Fx::ZERO)) } else { left };
        self.ground = ground.map(|touch| surface(world, &Touch { normal: touch.face, ..touch }));
        let mut movement = Movement { landed: was_on.is_none() && ground.is_some(), crushed, ..Movement::default() };
        for touch in &blocks {
            let side = if is_ceiling(mover, touch) { &mut movement.ceiling } else { &mut movement.wall };
            *side = Some(surface(world, touch));
            self.velocity = push::push(world, mover, touch, velocity, self.velocity)?;
        }
        if let Some(ground) = self.ground {
            let weight = world.gravity() * mover.mass;
            world.body_mut(ground.target.body)?.apply_force_at(weight, ground.point);
        }
        self.finish(world, position)?;
        Ok(movement)
    }

    fn solid_shape(&self, world: &World<'_>) -> Result<u32, Error> {
        if world.body(self.body)?.kind() != BodyKind::Kinematic {
            return Err(Error::Invalid("a character's body must be kinematic"));
        }
        let solid = world.state.shapes_of(self.body.index).find(|&shape| world.state.shapes[shape].flags & SENSOR == 0);
        solid.ok_or(Error::Invalid("a character's body needs a shape that is not a sensor"))
    }

    /// Where this move starts, and on what. A body that has gone further than the steps took it was teleported.
    fn resume(&self, world: &World<'_>) -> Result<(Vec2, Option<Surface>), Error> {
        let (body, (left_at, step)) = (world.body(self.body)?, self.left_at);
        let steps = world.steps().wrapping_sub(step).min(world.tick_rate().into()) as i32;
        let ridden = body.velocity().length() * steps / world.tick_rate() as i32;
        let exists =
            |Surface { target, .. }: &Surface| world.shape(target.shape).is_ok_and(|it| it.body() == target.body);
        Ok(match self.ground.filter(exists) {
            Some(ground) if body.position().distance(left_at) <= ridden + HAIR => (left_at, Some(ground)),
            _ => (body.position(), None),
        })
    }

    /// Rides the ground, gets clear, and makes the move. Returns whether it is crushed.
    fn travel(&self, walk: &mut Walk<'_, '_>, ground: Option<Surface>) -> bool {
        let (world, mover) = (walk.feeler.world, walk.mover);
        let mut velocity = walk.velocity;
        if let Some(ground) = ground
            && let Ok(body) = world.body(ground.target.body)
        {
            let footing = (ground.point.y - walk.position.y).min(Fx::ZERO);
            let carried = body.to_world(self.anchor) - ground.point;
            if body.kind() != BodyKind::Static && carried.length() <= MAX_SPEED {
                walk.shove(Feeler { ignored: ground.target.body.index, ..walk.feeler }, carried);
            }
            if velocity.y <= Fx::ZERO {
                let belt = world.state.shapes[ground.target.shape.index].surface_speed * ground.normal.y;
                velocity = Vec2::X * (velocity.x + belt.clamp(-MAX_SPEED, MAX_SPEED));
                walk.footing = Some(footing);
            }
        }
        let crushed = walk.escape();
        let travel = velocity / world.tick_rate() as i32;
        walk.slide(travel);
        if !mover.top_down && walk.velocity.y <= Fx::ZERO {
            let snaps = walk.footing.is_some() && mover.snap_distance > Fx::ZERO;
            let downhill = travel.x.abs() * mover.max_slope.sin() / mover.max_slope.cos();
            walk.settle(if snaps { mover.snap_distance.max(downhill) + SKIN } else { SKIN / 4 });
        }
        crushed
    }

    /// Puts the body in place. It takes the ground's velocity, so that it is not in the way of a rising dynamic body.
    fn finish(&mut self, world: &mut World<'_>, position: Vec2) -> Result<(), Error> {
        let within = |part: Fx| part.clamp(-MAX_POSITION, MAX_POSITION);
        self.left_at = (Vec2::new(within(position.x), within(position.y)), world.steps());
        let mut ride = Vec2::ZERO;
        if let Some(ground) = &mut self.ground {
            let body = world.body(ground.target.body)?;
            self.anchor = body.to_local(ground.point);
            ground.point = body.to_world(self.anchor);
            ride = world.surface_velocity(ground.target.body.index, ground.point);
            self.dropping = None;
        }
        let mut body = world.body_mut(self.body)?;
        body.set_velocity(ride);
        body.relocate(self.left_at.0, body.get().angle()).map(drop)
    }
}

/// Whether a shape is near enough to the character's feet that it would be stood on again.
fn is_at_feet(feeler: &Feeler<'_, '_>, shape: ShapeId, position: Vec2) -> bool {
    feeler.world.state.shape_index(shape).is_ok_and(|shape| {
        let distance = feeler.world.state.convex(shape, position).separation(feeler.outline).distance;
        (-feeler.allowance(shape, position) - SKIN..=SKIN * 2).contains(&distance)
    })
}

fn surface(world: &World<'_>, touch: &Touch) -> Surface {
    let record = &world.state.shapes[touch.shape];
    Surface {
        target: world.state.party(touch.shape),
        point: touch.point,
        normal: touch.normal.to_vec2(),
        velocity: world.surface_velocity(record.links.body, touch.point)
            - touch.normal.perp().times(record.surface_speed),
        one_way: record.flags & ONE_WAY != 0,
    }
}
