//! Water, wind, a hand, explosions, locks and materials, steered by what the bodies touch.

use tickback::{Angle, Body, Error, Explosion, Fluid, Fx, Joint, JointKind, Mix, Shape, Vec2, fx, vec2};

use super::{CUBE, floor, grid};
use crate::scripted::{Scene, Stage};

pub(super) const GAMEPLAY: Scene = Scene::new("gameplay", gameplay, |world| {
    let is_crushed = |body| world.crush_force(body).is_ok_and(|force| force > Fx::ONE);
    world.steps() > 100
        && world.joints().any(|joint| joint.kind() == JointKind::Target && joint.force().y > Fx::ONE)
        && world.bodies().any(|body| is_crushed(body.id()))
});

const HELD: u64 = 1;
const JUMPER: u64 = 2;
const LIFT: u64 = 3;
const GHOST: u64 = 4;

fn build(stage: &mut Stage) -> Result<(), Error> {
    let world = &mut *stage.world;
    let ground = floor(world)?;
    let tide = Body::kinematic().at(grid(-12, 1)).velocity(vec2!(0, 0.1));
    world.spawn(tide, Shape::rect(fx!(6), fx!(2)).fluid(Fluid::water(fx!(2)).flow(vec2!(0.3, 0))))?;
    let fan = Body::kinematic().at(grid(-12, 5)).spin(fx!(0.5));
    world.spawn(fan, Shape::circle(fx!(3)).fluid(Fluid::wind(vec2!(6, 0))))?;
    let shapes = [
        Shape::rounded_rect(fx!(0.6), fx!(0.4), fx!(0.15)).friction_mix(Mix::Min),
        Shape::circle(fx!(0.4)).rolling_resistance(fx!(0.1)).restitution(fx!(0.6)).restitution_mix(Mix::Average),
        Shape::capsule(Vec2::ZERO, Vec2::X, fx!(0.25)).group(1),
    ];
    for (x, shape) in (-16..9).step_by(2).zip(shapes.into_iter().cycle()) {
        let body = Body::dynamic().at(grid(x, 5)).spin(stage.rng.signed() * 4);
        world.spawn(
            if x % 8 == 0 { body.center_of_mass(vec2!(0, -0.2)).gyration_radius(Fx::HALF) } else { body },
            shape,
        )?;
    }
    let held = world.spawn(Body::dynamic().at(grid(3, 1)).tag(HELD), CUBE)?;
    world.add_joint(ground, held, Joint::target(vec2!(3.2, 1.3), fx!(60)).max_torque(fx!(2)))?;
    let trolley = world.spawn(Body::dynamic().at(grid(6, 3)).lock_y().velocity(-Vec2::X), CUBE)?;
    world.add_joint(ground, trolley, Joint::friction(fx!(0.2), fx!(0.1)))?;
    let bob = world.spawn(Body::dynamic().at(grid(8, 3)), CUBE)?;
    world.add_joint(trolley, bob, Joint::distance(grid(6, 3), grid(8, 3)))?;
    world.spawn(Body::kinematic().at(grid(20, 1)).tag(LIFT), Shape::rect(fx!(2), fx!(0.25)))?;
    world.spawn(Body::dynamic().at(grid(20, 2)).tag(GHOST), CUBE)?;
    world.spawn(Body::dynamic().at(grid(20, 3)).lock_x().tag(JUMPER), CUBE)?;
    (0..2).try_for_each(|level| world.spawn(Body::dynamic().at(grid(30, 1 + level)), CUBE).map(drop))
}

fn gameplay(stage: &mut Stage) -> Result<(), Error> {
    if stage.frame == 0 {
        return build(stage);
    }
    let (frame, held, jumper, ghost) = (stage.frame, stage.tagged(HELD), stage.tagged(JUMPER), stage.tagged(GHOST));
    let circling = Angle::from_ratio(frame as i32, 150).direction();
    stage.change(LIFT)?.move_to(vec2!(19.5, 1) + circling / 2, Angle::ZERO)?;
    stage.change(GHOST)?.set_enabled(frame % 100 < 85);
    let world = &mut *stage.world;
    let hand = world.body(held)?.joints().next().map(|joint| joint.id()).unwrap_or_default();
    world.joint_mut(hand)?.set_target(grid(1, 2) + circling * 2)?;
    world.set_collision(jumper, ghost, frame % 170 < 150)?;
    if let Some(ground) = world.ground(jumper)? {
        world.body_mut(jumper)?.apply_impulse(ground.impulse.clamp_length(fx!(3)));
    }
    if frame.is_multiple_of(45) {
        world.explode(Explosion::new(grid(-4, 1) + circling, fx!(7), fx!(4)).blocked_by_dynamic())?;
    }
    Ok(())
}
