//! The benchmark's scenes.

use tickback::*;

pub(crate) const CUBE: Shape = Shape::rect(Fx::HALF, Fx::HALF).friction(fx!(0.6));
pub(crate) const FLIGHT_STEPS: u32 = 240;

pub(crate) fn grid(x: i32, y: i32) -> Vec2 {
    Vec2::new(x.into(), y.into())
}

pub(crate) fn sumo() -> World<'static> {
    let mut world = World::new(Capacity::bodies(40), Settings::new().gravity(Vec2::ZERO).sleep(false)).unwrap();
    let walls = [fx!(-10.5), fx!(10.5)].map(|side| {
        let (tall, wide) = (Shape::rect(fx!(0.5), fx!(11)), Shape::rect(fx!(11), fx!(0.5)));
        [tall.at(Vec2::X * side), wide.at(Vec2::Y * side)].map(|wall| wall.friction(fx!(0.6)))
    });
    world.spawn_compound(Body::fixed(), walls.as_flattened()).unwrap();
    for i in 0..8 {
        let ball = Shape::circle(fx!(0.5)).friction(fx!(0.6)).restitution(fx!(0.8));
        world.spawn(Body::dynamic().at(grid(4 * (i % 4) - 6, 14 * (i / 4) - 7)), ball).unwrap();
    }
    for i in 0..24 {
        world.spawn(Body::dynamic().at(grid(2 * (i % 6) - 5, 2 * (i / 6) - 3)), CUBE).unwrap();
    }
    world
}

pub(crate) fn step_sumo(world: &mut World, rng: &mut Rng) {
    if world.steps().is_multiple_of(10) {
        for ball in world.bodies().skip(1).take(8).map(BodyRef::id).collect::<Vec<_>>() {
            world.body_mut(ball).unwrap().apply_impulse(Vec2::new(rng.signed(), rng.signed()) * 3);
        }
    }
    world.step();
}

pub(crate) fn pyramid(settings: Settings) -> World<'static> {
    let mut world = World::new(Capacity::bodies(220), settings.gravity(vec2!(0, -10))).unwrap();
    world.spawn(Body::fixed().at(vec2!(0, -1)), Shape::rect(fx!(50), fx!(1)).friction(fx!(0.6))).unwrap();
    for (row, column) in (0..20).flat_map(|row| (0..20 - row).map(move |column| (row, column))) {
        world.spawn(Body::dynamic().at(grid(2 * column + row - 19, 2 * row + 1) / 2), CUBE).unwrap();
    }
    world
}

pub(crate) fn field_point(rng: &mut Rng) -> Vec2 {
    Vec2::new(rng.signed(), rng.signed()) * 50
}

/// Flies between two random points of the field.
pub(crate) fn bullet(rng: &mut Rng) -> Projectile {
    let from = field_point(rng);
    Projectile::new(from, (field_point(rng) - from) / 4).lifetime(FLIGHT_STEPS)
}

pub(crate) fn firing_range(projectiles: u32) -> World<'static> {
    World::new(Capacity::bodies(1).projectiles(projectiles), Settings::new()).unwrap()
}
