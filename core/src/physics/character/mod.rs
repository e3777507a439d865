//! The kinematic character controller.
//!
//! A move has four phases: follow the ground's motion, depenetrate, collide and slide, and snap to the ground. `slide`
//! computes them from shape casts against `obstacles` without changing the world. The body is then put in place,
//! `trail` records the sensors that it crossed, and `stack` lifts any characters on top of it.

mod obstacles;
mod push;
mod slide;
mod stack;
mod trail;
mod tuning;

use serde::{Deserialize, Serialize};

use self::obstacles::{Collision, Obstacles, OneWayMode, SKIN, STOP_GAP};
use self::slide::{Slide, is_ceiling};
use self::trail::Trail;
pub use self::tuning::Mover;
use crate::physics::model::body_record::character;
use crate::physics::model::limits::{MAX_POSITION, MAX_SPEED};
use crate::physics::model::shape_record::{ONE_WAY, SENSOR};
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
    /// The contact point on the ground, in the ground body's frame. Its motion is what carries the character.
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
    /// that is a jump. While the body is frozen or disabled, it stays where it is and keeps its velocity.
    pub fn advance(&mut self, world: &mut World<'_>, mover: &Mover, velocity: Vec2) -> Result<Movement, Error> {
        mover.check()?;
        let shape = self.check_body(world)?;
        let (velocity, was_on) = (velocity.clamp_length(MAX_SPEED), self.ground);
        if !world.body(self.body)?.is_enabled() {
            self.ground = None;
            return Ok(Movement::default());
        }
        let (position, ground) = self.resume(world)?;
        if world.body(self.body)?.is_frozen() {
            self.ground = ground;
            return self.finish(world, mover, position).map(|()| Movement::default());
        }
        let start = world.body(self.body)?.position();
        let outline = world.state.convex(shape, start).grown(SKIN);
        let own = world.scene().proxy(shape);
        // The slack lets a slope of exactly the limit be ground.
        let min_ground_y = mover.max_slope.cos() - fx!(0.00001);
        let mut obstacles = Obstacles {
            world,
            own,
            outline: &outline,
            min_ground_y,
            one_way: OneWayMode::Solid,
            ignored: NONE,
            carried: Vec2::ZERO,
            is_touching: true,
            riders: &[],
        };
        let carried = ground.map_or(Vec2::ZERO, |ground| self.ground_motion(world, &ground, position));
        let riders = match mover.top_down {
            true => stack::Riders::new(),
            false => stack::find_riders(&obstacles, start, greatest_lift(world, mover, velocity, ground, carried)),
        };
        obstacles.riders = &riders;
        self.dropping = self.dropping.filter(|&shape| is_at_feet(&obstacles, shape, position));
        if self.dropping.is_some() {
            obstacles.one_way = OneWayMode::Dropping;
        } else if ground.is_none() && obstacles.is_passing(position) {
            obstacles.one_way = OneWayMode::PassingThrough;
        }

        let (hits, trail) = (heapless::Vec::new(), Trail::new(start));
        let mut slide = Slide {
            obstacles,
            mover,
            position,
            velocity,
            ground_height: None,
            ground: None,
            hits,
            blocked_climb: Fx::ZERO,
            trail,
        };
        let crushed = run_phases(&mut slide, ground.filter(|_| !mover.top_down), carried);
        let Slide { position, velocity: left, ground, hits, blocked_climb, mut trail, .. } = slide;
        // A walk has no upward part of its own, so a crate on its head would otherwise never be pushed, and hold it for good.
        let wanted = if blocked_climb > Fx::ZERO { Vec2::new(velocity.x, blocked_climb) } else { velocity };

        self.velocity = if ground.is_some() { Vec2::new(left.x, left.y.max(Fx::ZERO)) } else { left };
        self.ground = ground.map(|hit| surface(world, &Collision { normal: hit.face, ..hit }));
        let mut movement = Movement { landed: was_on.is_none() && ground.is_some(), crushed, ..Movement::default() };
        for hit in &hits {
            let side = if is_ceiling(mover, hit) { &mut movement.ceiling } else { &mut movement.wall };
            *side = Some(surface(world, hit));
            self.velocity = push::push(world, mover, hit, wanted, self.velocity)?;
        }
        if let Some(ground) = self.ground {
            let weight = world.gravity() * mover.mass;
            world.body_mut(ground.target.body)?.apply_force_at(weight, ground.point);
        }
        trail.push(position);
        trail.record_crossings(world, self.body.index);
        self.finish(world, mover, position)?;
        stack::lift_riders(world, self.body.index, &outline, &riders)?;
        Ok(movement)
    }

    /// Refuses a body that cannot be a character, and returns the shape that moves.
    fn check_body(&self, world: &World<'_>) -> Result<u32, Error> {
        if world.body(self.body)?.kind() != BodyKind::Kinematic {
            return Err(Error::Invalid("a character's body must be kinematic"));
        }
        solid_shape(world, self.body.index)
            .ok_or(Error::Invalid("a character's body needs a shape that is not a sensor"))
    }

    /// The position and ground that this move starts from.
    ///
    /// A grounded body has the ground's velocity, so the step has moved it without testing for walls, and the move
    /// starts again from `left_at`. A body further away than that velocity explains was teleported, and has no ground,
    /// unless it was lifted by a character under it.
    fn resume(&self, world: &World<'_>) -> Result<(Vec2, Option<Surface>), Error> {
        let (body, (left_at, step)) = (world.body(self.body)?, self.left_at);
        let steps = world.steps().wrapping_sub(step).min(world.tick_rate().into()) as i32;
        let ride_distance = body.velocity().length() * steps / world.tick_rate() as i32;
        let exists = |Surface { target, .. }: &Surface| {
            let proxy = |shape: u32| world.scene().proxy(shape);
            let shares_group = |own: u32| proxy(own).shares_group(proxy(target.shape.index));
            world.shape(target.shape).is_ok_and(|it| it.body() == target.body)
                && world.body(target.body).is_ok_and(|it| it.is_enabled())
                && world.is_collision_off(self.body, target.body) == Ok(false)
                && !solid_shape(world, self.body.index).is_some_and(shares_group)
        };
        let is_lifted = world.state.motions[self.body.index].character & character::LIFTED != 0;
        let left_at = if is_lifted { Vec2::new(left_at.x, body.position().y) } else { left_at };
        Ok(match self.ground.filter(exists) {
            Some(ground) if body.position().distance(left_at) <= ride_distance + STOP_GAP => (left_at, Some(ground)),
            _ => (body.position(), None),
        })
    }

    /// The displacement from `position` that keeps the character on the same point of its ground.
    fn ground_motion(&self, world: &World<'_>, ground: &Surface, position: Vec2) -> Vec2 {
        let body = world.body(ground.target.body).ok().filter(|body| body.kind() != BodyKind::Static);
        let moved = body.map(|body| body.to_world(self.anchor) - ground.point - (position - self.left_at.0));
        moved.filter(|moved| moved.length() <= MAX_SPEED).unwrap_or(Vec2::ZERO)
    }

    /// Puts the body in place and gives it the ground's velocity, so that it does not hold back rising dynamic ground.
    fn finish(&mut self, world: &mut World<'_>, mover: &Mover, position: Vec2) -> Result<(), Error> {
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
        let flags = match self.ground {
            Some(ground) if world.state.motions[ground.target.body.index].character != 0 => character::RIDING,
            None if !mover.top_down => character::AIRBORNE,
            _ => character::STANDING,
        };
        // Writing only what changed keeps an idle character out of the next save.
        if world.state.motions[self.body.index].character != flags {
            world.state.motions[self.body.index].character = flags;
        }
        let mut body = world.body_mut(self.body)?;
        body.set_velocity(ride);
        body.relocate(self.left_at.0, body.get().angle()).map(drop)
    }
}

/// A live body's first shape that is not a sensor.
fn solid_shape(world: &World<'_>, body: u32) -> Option<u32> {
    world.state.shapes_of(body).find(|&shape| world.state.shapes[shape].flags & SENSOR == 0)
}

/// The horizontal speed of the ground's surface, as of a conveyor.
fn belt_speed(world: &World<'_>, ground: &Surface) -> Fx {
    (world.state.shapes[ground.target.shape.index].material.surface_speed * ground.normal.y)
        .clamp(-MAX_SPEED, MAX_SPEED)
}

/// The height of the steepest walkable slope over a horizontal `run`.
fn steepest_rise(mover: &Mover, run: Fx) -> Fx {
    run.abs() * mover.max_slope.sin() / mover.max_slope.cos()
}

/// A bound on how far one move raises a rider. The slope counts twice: under the character, and on its head.
fn greatest_lift(world: &World<'_>, mover: &Mover, velocity: Vec2, ground: Option<Surface>, carried: Vec2) -> Fx {
    let (rate, belt) = (world.tick_rate() as i32, ground.map_or(Fx::ZERO, |ground| belt_speed(world, &ground)));
    let run = (velocity.x.abs() + belt.abs()) / rate + carried.x.abs();
    steepest_rise(mover, run) * 2 + velocity.y.max(Fx::ZERO) / rate + carried.y.abs() + mover.step_height + SKIN * 2
}

/// Runs the four phases of a move from `ground`, which has `carried` the character. Returns whether it is crushed.
fn run_phases(slide: &mut Slide<'_, '_>, ground: Option<Surface>, carried: Vec2) -> bool {
    let (world, mover) = (slide.obstacles.world, slide.mover);
    let mut velocity = slide.velocity;
    if let Some(ground) = ground {
        if velocity.y <= Fx::ZERO {
            velocity = Vec2::X * (velocity.x + belt_speed(world, &ground));
            slide.ground_height = Some((ground.point.y - slide.position.y).min(Fx::ZERO));
        }
        slide.displace(Obstacles { ignored: ground.target.body.index, carried, ..slide.obstacles }, carried);
    }
    let crushed = slide.depenetrate();
    let travel = velocity / world.tick_rate() as i32;
    slide.slide(travel);
    if !mover.top_down && slide.velocity.y <= Fx::ZERO {
        let snaps = slide.ground_height.is_some() && mover.snap_distance > Fx::ZERO;
        let reach = mover.snap_distance.max(steepest_rise(mover, travel.x)) + SKIN;
        slide.snap_to_ground(if snaps { reach } else { SKIN / 4 });
    }
    crushed
}

/// Whether a shape is near enough to the character's feet that it would be stood on again.
fn is_at_feet(obstacles: &Obstacles<'_, '_>, shape: ShapeId, position: Vec2) -> bool {
    obstacles.world.state.shape_index(shape).is_ok_and(|shape| {
        let distance = obstacles.world.state.convex(shape, position).separation(obstacles.outline).distance;
        (-obstacles.one_way_depth(shape, position) - SKIN..=SKIN * 2).contains(&distance)
    })
}

fn surface(world: &World<'_>, hit: &Collision) -> Surface {
    let record = &world.state.shapes[hit.shape];
    Surface {
        target: world.state.party(hit.shape),
        point: hit.point,
        normal: hit.normal.to_vec2(),
        velocity: world.surface_velocity(record.links.body, hit.point)
            - hit.normal.perp().times(record.material.surface_speed),
        one_way: record.flags & ONE_WAY != 0,
    }
}
