//! Fast bodies, sensors, and the special surfaces of a level.

use tickback::{Body, Error, EventKind, Fx, Settings, Shape, Vec2, fx, vec2};

use super::joints::car;
use super::{CUBE, floor, grid, raised};
use crate::scripted::{Scene, Stage};

/// Shots pass a thin sensor, and strike a thin wall, a loose plate and each other.
pub(super) const BULLETS: Scene = Scene {
    settings: Settings::new().gravity(Vec2::ZERO),
    ..Scene::new("bullets", bullets, |world| raised(world, EventKind::Exit) && raised(world, EventKind::Hit))
};

fn bullets(stage: &mut Stage) -> Result<(), Error> {
    let plate = Shape::rect(fx!(0.05), fx!(3));
    if stage.frame == 0 {
        let walls = [plate.at(grid(12, 0)), plate.at(grid(-12, 0)), plate.at(grid(8, 0)).sensor()];
        stage.world.spawn_compound(Body::fixed(), &walls)?;
        stage.world.spawn(Body::dynamic().at(grid(-6, 2)).mass(fx!(5)), plate)?;
    } else if stage.frame.is_multiple_of(10) {
        let (height, speed) = (stage.rng.signed() * 2, stage.rng.range(fx!(100), fx!(300)));
        for side in [Fx::ONE, -Fx::ONE] {
            let aim = if stage.frame.is_multiple_of(30) { -side } else { side };
            let shot = Body::dynamic().at(Vec2::new(side * 4, height)).velocity(Vec2::X * aim * speed).fast();
            stage.world.spawn(shot.tag(stage.frame.into()), Shape::circle(fx!(0.1)).restitution(fx!(0.3)))?;
        }
    }
    Ok(())
}

/// Tiles with seams, a conveyor, a rising one-way platform, and hit-stop.
pub(super) const PLATFORMS: Scene = Scene::new("platforms", platforms, |world| {
    world.steps() > 200 && world.bodies().any(|body| body.tag() == RIDER && body.position().y < fx!(1))
});

const RIDER: u64 = 1;
const SLIDER: u64 = 2;

fn platforms(stage: &mut Stage) -> Result<(), Error> {
    let world = &mut *stage.world;
    match stage.frame {
        0 => {
            for x in -20..20 {
                let speed = if x > 12 { fx!(-3) } else { Fx::ZERO };
                world.spawn(Body::fixed().at(grid(x, 0) - vec2!(0, 0.5)), CUBE.surface_speed(speed))?;
            }
            let lift = Body::kinematic().at(grid(-15, 2)).velocity(vec2!(0, 0.5));
            world.spawn(lift, Shape::rect(fx!(2), fx!(0.1)).one_way())?;
            world.spawn(Body::dynamic().at(vec2!(-15, 0.5)).velocity(grid(0, 9)).tag(RIDER), CUBE)?;
            let slider = Body::dynamic().at(vec2!(-10, 0.5)).velocity(grid(6, 0)).tag(SLIDER);
            world.spawn(slider, CUBE.friction(Fx::ZERO))?;
            world.spawn(Body::dynamic().at(grid(18, 1)), CUBE)?;
        }
        30 | 45 => {
            let frozen = stage.frame == 30;
            stage.change(SLIDER)?.set_frozen(frozen);
        }
        150 => stage.change(RIDER)?.drop_through(),
        _ => {}
    }
    Ok(())
}

/// Joints, sensors, sleepers and a free slot at once. A stored snapshot is taken from it.
pub(super) const WORKSHOP: Scene = Scene::new("workshop", workshop, |world| {
    let mut shapes = world.bodies().flat_map(|body| body.shapes());
    world.bodies().any(|body| body.is_asleep())
        && shapes.any(|shape| world.visitors(shape.id()).is_ok_and(|mut inside| inside.next().is_some()))
});

fn workshop(stage: &mut Stage) -> Result<(), Error> {
    let world = &mut *stage.world;
    if stage.frame == 0 {
        floor(world)?;
        car(world, vec2!(0, 1))?;
        world.spawn(Body::fixed().at(grid(8, 1)), Shape::rect(fx!(4), fx!(1)).sensor().tag(u64::MAX))?;
        world.spawn(Body::fixed().at(grid(-8, 2)), Shape::segment(grid(-1, 0), grid(1, 0)).one_way())?;
        for level in 0..3 {
            world.spawn(Body::dynamic().at(vec2!(-8, 2.5) + grid(0, level)), CUBE)?;
            let ball = Body::dynamic().at(grid(-15 - 2 * level, 3)).tag(level as u64 + 1);
            world.spawn(ball, Shape::capsule(Vec2::ZERO, vec2!(0.2, 0), fx!(0.4)).restitution(fx!(0.8)))?;
        }
    } else if stage.frame == 100 {
        stage.world.despawn(stage.tagged(2))?;
    }
    Ok(())
}
