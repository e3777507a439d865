//! Bodies, contacts and sleep.

use tickback::{Angle, Body, BodyKind, Capacity, Error, EventKind, Fx, Geometry, Rng, Settings, Shape, Vec2, fx, vec2};

use super::{CUBE, floor, grid, raised};
use crate::scripted::{Scene, Stage};

/// Enough contacts for many full batches of vector lanes.
pub(super) const PYRAMID: Scene = Scene {
    settings: Settings::new().sleep(false),
    ..Scene::new("pyramid", pyramid, |world| world.contact_count() > 120)
};

fn pyramid(stage: &mut Stage) -> Result<(), Error> {
    if stage.frame == 0 {
        floor(stage.world)?;
        for (row, column) in (0..10).flat_map(|row| (0..10 - row).map(move |column| (row, column))) {
            stage.world.spawn(Body::dynamic().at(grid(2 * column + row, 2 * row + 1) * Fx::HALF), CUBE)?;
        }
    } else if stage.frame == 120 {
        let ball = Body::dynamic().at(vec2!(-6, 3)).velocity(vec2!(25, 0)).mass(fx!(30));
        stage.world.spawn(ball, Shape::circle(fx!(0.8)))?;
    }
    Ok(())
}

/// A circle, a capsule, a rectangle or a polygon.
pub(super) fn any_shape(rng: &mut Rng) -> Shape {
    let (size, sides) = (rng.range(fx!(0.25), fx!(0.5)), rng.below(6) as i32 + 3);
    let points = (0..sides).map(|index| Angle::from_ratio(index, sides).direction() * size).collect();
    match rng.below(4) {
        0 => Shape::circle(size),
        1 => Shape::capsule(vec2!(-0.3, 0), vec2!(0.3, 0), size / 2),
        2 => Shape::rect(size, fx!(0.3)),
        _ => Shape::new(Geometry::Polygon { points }),
    }
}

/// Every pair of kinds of shape, in a bowl of segments.
pub(super) const PILE: Scene = Scene::new("pile", pile, |world| world.contact_count() > 60);

fn pile(stage: &mut Stage) -> Result<(), Error> {
    if stage.frame == 0 {
        let bowl = [(grid(-7, 9), grid(-2, 0)), (grid(-2, 0), grid(2, 0)), (grid(2, 0), grid(7, 9))];
        stage.world.spawn_compound(Body::fixed(), &bowl.map(|(a, b)| Shape::segment(a, b)))?;
    } else if stage.frame < 120 && stage.frame.is_multiple_of(3) {
        let place = Vec2::new(stage.rng.signed() * 4, fx!(7));
        let body = Body::dynamic().at(place).angle(stage.rng.angle()).velocity(vec2!(0, -6)).tag(stage.frame.into());
        let shapes = [any_shape(stage.rng), any_shape(stage.rng).at(vec2!(0.5, 0)).rotated(stage.rng.angle())];
        stage.world.spawn_compound(body, &shapes[..if stage.frame.is_multiple_of(4) { 2 } else { 1 }])?;
    }
    Ok(())
}

/// Friction, restitution, density, damping and layers, at 144 Hz.
pub(super) const MATERIALS: Scene = Scene {
    frames: 400,
    settings: Settings::new().tick_rate(144).min_substeps(3).hit_speed(fx!(2)).bounce_speed(fx!(0.5)),
    ..Scene::new("materials", materials, |world| raised(world, EventKind::Hit) && raised(world, EventKind::End))
};

fn materials(stage: &mut Stage) -> Result<(), Error> {
    if stage.frame > 0 {
        return Ok(());
    }
    floor(stage.world)?;
    let slope = Body::fixed().at(vec2!(-15, 4)).angle(Angle::from_degrees(fx!(-25)));
    stage.world.spawn(slope, Shape::rect(fx!(9), fx!(0.2)))?;
    for index in 0..8 {
        let (share, body) = (Fx::from_ratio(index, 7), Body::dynamic().tag(index as u64));
        stage
            .world
            .spawn(body.at(grid(2 * index - 22, 9 - index)), CUBE.friction(share).density(share * 50 + fx!(1)))?;
        let ball = Shape::circle(fx!(0.4)).restitution(share).layers(1 << (index % 2), if index == 3 { 2 } else { 3 });
        stage.world.spawn(body.at(grid(index, 2)).spin(fx!(9)).damping(share / 4, share), ball)?;
        stage.world.spawn(body.at(grid(index, 4)).gravity_scale(share * 3).lock_rotation(), ball)?;
    }
    Ok(())
}

/// Every way to push or change a body, and a kinematic paddle, at 20 Hz.
pub(super) const FORCES: Scene = Scene {
    settings: Settings::new().tick_rate(20),
    ..Scene::new("forces", forces, |world| world.gravity().x != Fx::ZERO && raised(world, EventKind::Hit))
};

fn forces(stage: &mut Stage) -> Result<(), Error> {
    if stage.frame == 0 {
        floor(stage.world)?;
        stage.world.spawn(Body::kinematic().at(vec2!(0, 3)).spin(fx!(1)), Shape::rect(fx!(2.5), fx!(0.2)))?;
        for tag in 1..=8 {
            stage.world.spawn(Body::dynamic().at(grid(tag - 4, 6)).tag(tag as u64), any_shape(stage.rng))?;
        }
    } else if stage.frame == 150 {
        stage.world.set_gravity(vec2!(0.5, -14))?;
    }
    let (push, amount, angle) = (stage.rng.angle().direction() * fx!(2), stage.rng.unit(), stage.rng.angle());
    let (turn, tag) = (stage.frame % 15, u64::from(stage.rng.below(8)) + 1);
    let mut body = stage.change(tag)?;
    let point = body.get().to_world(vec2!(0.1, 0.05));
    match turn {
        0 => body.set_velocity(push),
        1 => body.set_spin(amount * 20),
        2 => body.apply_impulse(push),
        3 => body.apply_impulse_at(push, point),
        4 => body.apply_angular_impulse(amount / 8),
        5 => body.apply_force(push * fx!(9)),
        6 => body.apply_force_at(push * fx!(9), point),
        7 => body.apply_torque(amount),
        8 => body.teleport(push + vec2!(0, 7), angle)?,
        9 => body.set_mass(Some(amount + Fx::HALF))?,
        10 => body.set_damping(amount, amount)?,
        11 => body.set_gravity_scale(amount * 2)?,
        12 => body.set_rotation_locked(amount < Fx::HALF),
        13 if amount < fx!(0.2) => body.set_kind(BodyKind::Static)?,
        _ => body.set_kind(BodyKind::Dynamic)?,
    }
    Ok(())
}

/// Three stacks fall asleep. One is hit, one loses its plinth, and one is left alone.
pub(super) const SLEEP: Scene = Scene::new("sleep", sleep, |world| {
    world.steps() > 150 && (1..12).contains(&world.bodies().filter(|body| body.is_asleep()).count())
});

fn sleep(stage: &mut Stage) -> Result<(), Error> {
    if stage.frame == 0 {
        floor(stage.world)?;
        for stack in 0..3 {
            let foot = grid(8 * stack - 8, 0) + vec2!(0, 0.5);
            stage.world.spawn(Body::fixed().at(foot).tag(stack as u64 + 1), CUBE)?;
            for level in 1..=4 {
                stage.world.spawn(Body::dynamic().at(foot + grid(0, level)), CUBE)?;
            }
        }
    } else if stage.frame == 100 {
        stage.world.spawn(Body::dynamic().at(vec2!(-3, 4)).velocity(vec2!(-12, 0)), Shape::circle(fx!(0.5)))?;
    } else if stage.frame == 140 {
        stage.world.despawn(stage.tagged(2))?;
    }
    Ok(())
}

/// Bodies and shapes come and go in pools that are too small for them.
pub(super) const CHURN: Scene = Scene {
    capacity: Capacity::bodies(20).shapes(26).contacts(325),
    ..Scene::new("churn", churn, |world| world.bodies().flat_map(|body| body.shapes()).count() == 26)
};

fn churn(stage: &mut Stage) -> Result<(), Error> {
    if stage.frame == 0 {
        floor(stage.world)?;
    }
    let Stage { world, rng, .. } = stage;
    let (shape, place) = (any_shape(rng), Vec2::new(rng.signed(), fx!(0.7)));
    let spawned = world.spawn(Body::dynamic().at(place).tag(rng.next_u64() >> 32), shape).ok();
    let victim = world.bodies().nth(rng.below(world.body_count() - 1) as usize + 1);
    let (body, first) =
        victim.map(|body| (body.id(), body.shapes().next().map(|shape| shape.id()))).unwrap_or_default();
    let done = match rng.below(5) {
        0 => world.add_shape(body, shape.at(vec2!(0.3, 0))).is_ok(),
        1 => world.remove_shape(first.unwrap_or_default()).is_ok(),
        2 => world.set_shape(first.unwrap_or_default(), shape).is_ok(),
        _ => world.despawn(body).is_ok(),
    };
    stage.note((spawned, done));
    Ok(())
}

/// More bodies in one place than keep all their contacts.
pub(super) const CROWD: Scene = Scene {
    capacity: Capacity::bodies(68).contacts(2000).events(1200).joints(0),
    ..Scene::new("crowd", crowd, |world| world.steps() == 1 && world.contact_count() < 67 * 66 / 4)
};

fn crowd(stage: &mut Stage) -> Result<(), Error> {
    if stage.frame > 0 {
        return Ok(());
    }
    floor(stage.world)?;
    (0..67).try_for_each(|_| stage.world.spawn(Body::dynamic().at(vec2!(0, 1)), CUBE).map(drop))
}

/// The corners of the envelope, far from the origin, where 64-bit arithmetic on a 32-bit CPU is tested hardest.
pub(super) const EXTREMES: Scene = Scene {
    settings: Settings::new().gravity(vec2!(30, -900)),
    ..Scene::new("extremes", extremes, |world| world.events().any(|event| event.speed > fx!(300)))
};

fn extremes(stage: &mut Stage) -> Result<(), Error> {
    if stage.frame > 0 {
        return Ok(());
    }
    let origin = vec2!(999_000, -999_000);
    stage.world.spawn(Body::fixed().at(origin), Shape::rect(fx!(4000), fx!(20)))?;
    let sizes = [fx!(0.01), fx!(1), fx!(30)];
    let masses = [fx!(0.0001), fx!(1), fx!(10_000_000)];
    for (index, (size, mass)) in (0..).zip(sizes.into_iter().flat_map(|size| masses.map(|mass| (size, mass)))) {
        let body = Body::dynamic().at(origin + grid(index / 3 * 20, 60 + index % 3 * 70)).mass(mass);
        let spin = (fx!(200) / size).min(fx!(200));
        stage.world.spawn(body.velocity(vec2!(0, -400)), Shape::circle(size).restitution(Fx::HALF))?;
        stage.world.spawn(body.spin(spin), Shape::rect(size, size).friction(fx!(10)))?;
    }
    Ok(())
}
