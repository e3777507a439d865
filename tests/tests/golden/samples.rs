//! Values that leave no part of a stored form empty, and no two neighbouring fields alike.

use serde::{Deserialize, Serialize};
use tickback::*;

pub(crate) const CAPACITY: Capacity =
    Capacity::bodies(24).shapes(40).contacts(90).joints(9).overlaps(30).projectiles(8).events(200).history(2, 6);

const SETTINGS: Settings =
    Settings::new().gravity(vec2!(0, -9)).tick_rate(50).min_substeps(6).hit_speed(fx!(0.5)).bounce_speed(fx!(1.5));
const CRATE: Shape = Shape::rect(fx!(0.5), fx!(0.5));
const BODY: Body = Body::dynamic()
    .at(vec2!(-30, 40))
    .angle(Angle::from_bits(77_777_777))
    .velocity(vec2!(1, 2))
    .spin(fx!(3))
    .damping(fx!(0.1), fx!(0.2))
    .gravity_scale(fx!(0.3))
    .mass(fx!(4))
    .fast()
    .rewindable()
    .tag(5);
const SHAPE: Shape = Shape::capsule(vec2!(-0.1, 0.2), vec2!(0.3, 0.4), fx!(0.25))
    .density(fx!(2))
    .friction(fx!(0.7))
    .restitution(fx!(0.1))
    .layers(3, 7)
    .surface_speed(fx!(0.9))
    .tag(6);
const PROJECTILE: Projectile = Projectile::new(vec2!(60, 61), vec2!(2, 3))
    .acceleration(vec2!(0.4, 0.5))
    .turn_rate(fx!(0.6))
    .facing(Angle::from_bits(88_888_888))
    .spin(fx!(0.8))
    .spin_acceleration(fx!(0.9))
    .radius(fx!(0.1))
    .lifetime(500)
    .mask(7)
    .pierce(2)
    .bounce(4)
    .with_sensors()
    .kind(11)
    .order(-12)
    .word(13);

/// A world with something in every part of its portable bytes, and those bytes a step earlier.
pub(crate) fn full_world() -> Result<(World<'static>, Vec<u8>), Error> {
    let mut world = World::new(CAPACITY, SETTINGS)?;
    let floor = world.spawn(Body::fixed().at(vec2!(0, -1)), Shape::rect(fx!(20), fx!(1)))?;
    world.spawn(Body::fixed().at(vec2!(-4, 1)), Shape::circle(fx!(2)).sensor())?;
    world.spawn(Body::fixed().at(vec2!(15, 9)), Shape::segment(vec2!(-1, 0), vec2!(1, 0)).one_way())?;
    world.spawn(Body::dynamic().at(vec2!(-4, 0.5)).lock_rotation(), CRATE)?;
    let pushed = world.spawn(Body::dynamic().at(vec2!(-10, 0.5)), CRATE)?;
    let flyer = world.spawn_compound(BODY, &[SHAPE, Shape::polygon(&[vec2!(1, 0), vec2!(2, 0), vec2!(1, 1)])])?;
    let joints: [fn(Vec2) -> Joint; 6] = [
        |at| Joint::revolute(at).limits(fx!(-1), fx!(2)).motor(fx!(3), fx!(4)).tag(8),
        |at| Joint::prismatic(at, Vec2::X).spring(fx!(2), fx!(0.5)).rest(fx!(0.25)),
        |at| Joint::distance(at + Vec2::Y, at).break_force(fx!(900)).collide(),
        |at| Joint::rope(at + Vec2::Y, at, fx!(1.5)),
        |at| Joint::weld(at).break_force(fx!(800)).break_torque(fx!(700)),
        |at| Joint::wheel(at, Vec2::Y),
    ];
    for (column, joint) in (0..).zip(joints) {
        let at = vec2!(0, 20) + vec2!(3, 0) * Fx::from_int(column);
        let hung = world.spawn(Body::dynamic().at(at), CRATE)?;
        world.add_joint(floor, hung, joint(at))?;
    }
    let doomed = world.spawn(Body::dynamic().at(vec2!(10, 0.5)), CRATE)?;
    world.fire(PROJECTILE.owner(flyer))?;
    world.fire(Projectile::new(vec2!(70, 0), Vec2::Y).beam(fx!(3)))?;
    world.set_grid(Grid::new(4, &[1, 1, 0, 7, 1, 1, 1, 1])?.placed(vec2!(-60, 30), fx!(1.5))?)?;
    let scout = world.spawn(Body::dynamic().at(vec2!(-59, 31)), Shape::circle(fx!(0.4)))?;
    world.set_unit(scout, Unit::new(fx!(0.4)).speed(fx!(2.5)).acceleration(fx!(20)).team(3).sight(fx!(1.6)))?;
    world.send_unit(scout, vec2!(-54.5, 32))?;
    (0..40).for_each(|_| world.step());

    let earlier = world.to_bytes();
    world.add_joint(floor, doomed, Joint::revolute(vec2!(10, 0)))?;
    world.body_mut(pushed)?.apply_impulse(vec2!(1, -2));
    let spare = world.body(flyer)?.shapes().last().map(|shape| shape.id());
    spare.map_or(Ok(()), |shape| world.remove_shape(shape))?;
    world.spawn(Body::dynamic().at(vec2!(4, 0.51)).velocity(vec2!(0, -5)).tag(9), CRATE.tag(10))?;
    world.fire(Projectile::new(vec2!(6, 0.2), vec2!(1, -20)).pierce(u32::MAX).kind(1).word(2))?;
    world.fire(Projectile::new(vec2!(7, 0.2), vec2!(2, -30)).owner(pushed))?;
    world.step();
    let runner = world.spawn(Body::kinematic().at(vec2!(-7, 2.5)), CRATE)?;
    Character::new(runner).advance(&mut world, &Mover::new(), vec2!(300, 0))?;
    world.despawn(doomed)?;
    world.body_mut(pushed)?.apply_force_at(vec2!(2, 3), vec2!(-10, 1));
    Ok((world, earlier))
}

/// The public types that a game may keep in its state, setup, commands or assets.
#[derive(Serialize, Deserialize)]
pub(crate) struct Values {
    numbers: (Fx, Vec2, Angle, Rng, Stick, Cell),
    capacity: Capacity,
    settings: Settings,
    body: Body,
    shapes: Vec<Shape>,
    prefab: PrefabBuf,
    projectile: Projectile,
    filter: Filter,
    mover: Mover,
    character: Character,
    hit: Option<Hit>,
    gap: Gap,
    events: Vec<Event>,
    projectile_events: Vec<ProjectileEvent>,
    joints: Vec<(JointId, JointKind)>,
    kinds: BodyMap<BodyKind, 24>,
}

pub(crate) fn values() -> Result<Values, Error> {
    let (mut world, _) = full_world()?;
    let mover = Mover::new().step_height(fx!(0.2)).snap_distance(fx!(0.3)).push_force(fx!(40)).mass(fx!(50));
    let mut character = Character::new(world.spawn(Body::kinematic().at(vec2!(-15, 0.6)), CRATE)?);
    character.advance(&mut world, &mover, vec2!(1, -20))?;
    let corners = vec![vec2!(0, 0), vec2!(4, 0), vec2!(3, 2)];
    let parts = vec![
        Part::circle(fx!(1)).at(vec2!(2, 3)).density(fx!(4)).friction(fx!(0.5)).restitution(fx!(0.6)).tag(7),
        Part::rect(fx!(1), fx!(2)).rotated(Angle::from_bits(99_999_999)).layers(5, 9).sensor(),
        Part::capsule(Vec2::X, Vec2::Y, fx!(0.5)).surface_speed(fx!(2)).one_way(),
        Part::outline(corners.clone()),
        Part::chain(corners.clone()),
        Part::chain_loop(corners),
    ];
    let mut kinds = BodyMap::new();
    world.bodies().try_for_each(|body| kinds.insert(body.id(), body.kind()).map(drop))?;
    let filter = Filter::new().mask(5).excluding(character.body()).with_sensors().without_one_way();
    Ok(Values {
        numbers: (
            fx!(-1.25),
            vec2!(3, 4),
            Angle::from_bits(5),
            Rng::new(6),
            Stick::from_vec2(Vec2::Y),
            Cell::new(7, 8),
        ),
        capacity: CAPACITY,
        settings: SETTINGS,
        body: BODY,
        shapes: world.bodies().flat_map(|body| body.shapes()).map(|shape| shape.def()).collect(),
        prefab: Prefab::new(Body::fixed(), parts)?,
        projectile: PROJECTILE.owner(character.body()),
        filter,
        mover,
        character,
        hit: world.cast_ray(vec2!(18, 3), vec2!(1, -8), filter),
        gap: CRATE.gap(Vec2::ZERO, SHAPE, vec2!(3, 1))?,
        events: world.events().collect(),
        projectile_events: world.projectile_events().collect(),
        joints: world.joints().map(|joint| (joint.id(), joint.kind())).collect(),
        kinds,
    })
}
