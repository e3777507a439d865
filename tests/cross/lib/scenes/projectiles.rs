//! Projectiles.

use tickback::{Angle, Body, Capacity, Error, Fx, Projectile, Shape, Vec2, fx, vec2};

use super::bodies::any_shape;
use super::{floor, grid};
use crate::scripted::{Scene, Stage};

const WALLS: u32 = 1;
const CRATES: u32 = 2;

/// Shots of every sort among falling shapes and a turning paddle, steered, split, cancelled and grazed.
pub(super) const PROJECTILES: Scene = Scene {
    capacity: Capacity::bodies(16).projectiles(512).events(128),
    ..Scene::new("projectiles", projectiles, |world| {
        world.projectile_count() > 40 && world.projectile_events().any(|event| event.hit.is_some())
    })
};

fn projectiles(stage: &mut Stage) -> Result<(), Error> {
    if stage.frame == 0 {
        floor(stage.world)?;
        stage.world.spawn(Body::kinematic().at(grid(0, 5)).spin(fx!(2)), Shape::rect(fx!(2), fx!(0.1)))?;
        for index in 0..12 {
            let shape = any_shape(stage.rng).layers(CRATES, u32::MAX);
            stage.world.spawn(Body::dynamic().at(grid(index - 6, 2 + index % 5)), shape)?;
        }
    }
    let (place, velocity) = (Vec2::new(stage.rng.signed() * 6, fx!(3)), stage.rng.angle().direction() * fx!(7));
    let shot = Projectile::new(place, velocity).lifetime(60);
    let id = stage.world.fire(match stage.rng.below(5) {
        0 => shot.acceleration(vec2!(0, -10)).bounce(WALLS | CRATES),
        1 => shot.turn_rate(stage.rng.signed() * 3).acceleration(velocity).pierce(CRATES).bounce(WALLS),
        2 => shot.beam(fx!(3)).spin(fx!(4)).spin_acceleration(fx!(-3)).pierce(u32::MAX),
        3 => shot.velocity(velocity * 50).pierce(CRATES),
        _ => shot.radius(fx!(0.3)).pierce(u32::MAX),
    })?;
    if stage.frame.is_multiple_of(7) {
        let child = |third| shot.velocity(velocity.rotate(Angle::from_ratio(third, 3))).bounce(WALLS);
        stage.world.split(id, (0..3).map(child))?;
    }
    if let Some(first) = stage.world.next_projectile(None) {
        stage.world.steer(first.id(), first.def().turn_rate(Fx::ONE))?;
    }
    let grazed = stage.world.grazes(grid(0, 2), Fx::ONE).count() as u32;
    let cancelled = stage.world.cancel_within(grid(5, 5), Fx::HALF, |_| true);
    stage.note((grazed, cancelled));
    Ok(())
}
