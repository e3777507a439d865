//! Queries, level geometry and characters.

use tickback::{Angle, Body, Character, Error, Figure, Filter, Fx, Mover, Part, Prefab, Shape, Vec2, World, fx, vec2};

use super::bodies::any_shape;
use super::{CUBE, grid};
use crate::scripted::{Scene, Stage};

const CRATE: u64 = 1;
const WALKER: u64 = 2;

/// A concave hill with a step before it, and a chain of ground beyond.
fn terrain(world: &mut World) -> Result<(), Error> {
    let hill = [(-12, -2), (10, -2), (10, 0), (6, 0), (3, 2), (1, 2), (-1, 0), (-12, 0)].map(|(x, y)| grid(x, y));
    let step = Part::rect(fx!(0.5), fx!(0.25)).at(grid(-5, 0));
    Prefab::new(Body::fixed(), &[Part::outline(&hill[..]).friction(fx!(0.4)), step][..])?.spawn(world)?;
    world.spawn_shapes(Body::fixed(), Shape::chain(&[grid(10, 0), grid(18, 0), grid(19, 6)])?).map(drop)
}

/// Every query, and the debug drawing, among falling shapes.
pub(super) const QUERIES: Scene = Scene::new("queries", queries, |world| {
    world.cast_ray_all::<2>(grid(-9, 1), grid(20, 0), Filter::new()).dropped() > 0
});

fn queries(stage: &mut Stage) -> Result<(), Error> {
    if stage.frame == 0 {
        terrain(stage.world)?;
        for index in 0..16 {
            let shape = any_shape(stage.rng).layers(1 << (index % 3), u32::MAX);
            stage.world.spawn(Body::dynamic().at(grid(index - 8, 3 + index % 4)).tag(CRATE), shape)?;
        }
    }
    let (at, path) = (Vec2::new(stage.rng.signed() * 9, stage.rng.unit() * 4), stage.rng.angle().direction() * fx!(9));
    let probe = any_shape(stage.rng).rotated(stage.rng.angle());
    let filter = Filter::new().mask(stage.rng.below(7) + 1).excluding(stage.tagged(CRATE));

    let world = &*stage.world;
    let nearest = [
        world.cast_ray(at, path, filter),
        world.cast_shape(probe, at, path, filter)?,
        world.nearest(at, fx!(3), filter),
    ];
    let hits = [world.cast_ray_all::<4>(at, path, filter), world.cast_shape_all(probe, at, path, filter)?];
    let inside = [
        world.overlap_point::<4>(at, filter),
        world.overlap_box(at, at + path, filter),
        world.overlap_shape(probe, at, filter)?,
    ];
    let mut drawn = Vec2::ZERO;
    world.draw(|(Figure::Line { a: point, .. } | Figure::Circle { center: point, .. }), _| drawn += point);

    stage.note((nearest, drawn));
    hits.iter().for_each(|found| stage.note((&found[..], found.dropped())));
    inside.iter().for_each(|found| stage.note((&found[..], found.dropped())));
    let other = probe.mirrored();
    stage.note((
        probe.overlaps(at, other, Vec2::Y)?,
        probe.gap(at, other, Vec2::Y)?,
        probe.cast(at, -at, other, Vec2::Y)?,
    ));
    Ok(())
}

/// A character takes a step, climbs and descends the hill, jumps, pushes a crate, and ends at a slope too steep for it.
pub(super) const CHARACTER: Scene = Scene {
    frames: 400,
    ..Scene::new("character", character, |world| {
        world.bodies().any(|body| body.tag() == WALKER && body.position().x > fx!(15))
    })
};

fn character(stage: &mut Stage) -> Result<(), Error> {
    if stage.frame == 0 {
        terrain(stage.world)?;
        let lift = Body::kinematic().at(grid(-9, 1)).velocity(vec2!(0, 0.5));
        stage.world.spawn(lift, Shape::rect(fx!(2), fx!(0.1)).one_way())?;
        stage.world.spawn(Body::dynamic().at(grid(12, 1)).tag(CRATE), CUBE)?;
        let outline = Shape::capsule(vec2!(0, 0.3), vec2!(0, 1.2), fx!(0.3));
        *stage.character = Character::new(stage.world.spawn(Body::kinematic().at(grid(-9, 2)).tag(WALKER), outline)?);
    }
    if stage.frame == 50 {
        stage.character.drop_through();
    }
    let run = if stage.frame < 60 { Fx::ZERO } else { fx!(5) };
    let rise = if stage.frame == 250 { fx!(4) } else { stage.character.velocity().y - fx!(0.25) };
    let mover = Mover::new().max_slope(Angle::from_degrees(fx!(50))).step_height(fx!(0.3));
    let moved = stage.character.advance(stage.world, &mover, Vec2::new(run, rise))?;
    stage.note((moved.wall, moved.ceiling, moved.landed, moved.crushed));
    Ok(())
}
