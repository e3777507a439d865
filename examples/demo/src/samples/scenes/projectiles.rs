//! Projectiles that curve, bounce and home in. They push nothing unless the game says so.

use serde::{Deserialize, Serialize};
use tickback::*;

use crate::samples::scene::*;

#[derive(Serialize, Deserialize)]
pub(super) struct Projectiles;

const MIRRORS: u32 = 2;
const TURRET: Vec2 = vec2!(0, 6);
const HOMING: u16 = 1;

impl Scene for Projectiles {
    const HINT: &str =
        "Shots curve, bounce off the blue mirrors and nudge the boxes. Space fires a ring that homes in on the mouse.";

    fn start(world: &mut World) -> Result<Self, Error> {
        room(world)?;
        world.set_gravity(Vec2::ZERO)?;
        for side in [-1, 1] {
            let mirror = Shape::rect(fx!(2), fx!(0.15)).layers(MIRRORS, u32::MAX);
            world.spawn(Body::kinematic().at(TURRET + vec2!(7, 1) * side).spin(fx!(0.4)), mirror)?;
            let at = TURRET + vec2!(3, -3) * side;
            world.spawn(Body::dynamic().at(at).damping(fx!(2), fx!(2)), Shape::rect(fx!(0.7), fx!(0.7)))?;
        }
        Ok(Self)
    }

    fn tick(&mut self, world: &mut World, controls: Controls) -> Result<(), Error> {
        let shot = |heading: Angle| Projectile::new(TURRET, heading.direction() * 6).bounce(MIRRORS).lifetime(240);
        if world.steps().is_multiple_of(2) {
            let heading = Angle::from_degrees(fx!(68.75)) * world.steps() as i32;
            world.fire(shot(heading).radius(fx!(0.08)).turn_rate(fx!(0.4)))?;
        }
        if controls.pressed {
            for spoke in 0..8 {
                world.fire(shot(Angle::from_ratio(spoke, 8)).radius(fx!(0.25)).kind(HOMING))?;
            }
        }
        steer(world, controls.pointer)?;
        world.step();

        for index in 0..world.projectile_event_count() {
            if let Some(ProjectileEvent { hit: Some(hit), velocity, .. }) = world.projectile_event(index) {
                world.body_mut(hit.target.body)?.apply_impulse_at(velocity / 20, hit.point);
            }
        }
        Ok(())
    }
}

/// A new course is a change to save and send, so a homing shot takes one only a few times a second.
fn steer(world: &mut World, target: Vec2) -> Result<(), Error> {
    let mut last = None;
    while let Some(shot) = world.next_projectile(last) {
        last = Some(shot.id());
        if shot.kind() == HOMING && shot.age() % 10 == 0 {
            let error = shot.velocity().angle_to(target - shot.position()).to_radians();
            world.steer(shot.id(), shot.def().turn_rate((error * 4).clamp(fx!(-3), fx!(3))))?;
        }
    }
    Ok(())
}
