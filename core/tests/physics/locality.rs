//! An island's result depends on nothing outside it, even where the solver's numbers are clamped.

use proptest::prelude::*;
use tickback::{Body, BodyId, Fx, Joint, Rng, Shape, Vec2, World, fx, vec2};

use crate::rigs::ghost;
use crate::scenes::*;

/// Bodies of unlike sizes and masses, at up to the top speed. They are either on hinges, or touch, or both.
fn violent_island(world: &mut World, rng: &mut Rng) -> Vec<BodyId> {
    let (kind, size) = (rng.below(3), [fx!(0.1), fx!(2.1), fx!(33)][rng.below(3) as usize]);
    let mut bodies: Vec<BodyId> = Vec::new();
    for index in 0..4 {
        let shapes = [Shape::circle(size), Shape::rect(size, size / 4), Shape::circle(size).restitution(fx!(0.5))];
        let (shape, place) = (shapes[rng.below(3) as usize], Vec2::new(size * 2 * index, size * rng.signed()));
        let body = Body::dynamic()
            .at(place)
            .mass([fx!(0.01), fx!(1), fx!(100)][rng.below(3) as usize])
            .velocity(rng.angle().direction() * 400 * rng.unit())
            .spin(rng.signed() * (fx!(380) / size).min(fx!(200)));
        let body = world.spawn(body, if kind == 0 { ghost(shape) } else { shape }).unwrap();
        if let Some(&last) = bodies.last().filter(|_| kind < 2) {
            world.add_joint(last, body, Joint::revolute(place - Vec2::X * size)).unwrap();
        }
        bodies.push(body);
    }
    bodies
}

/// Far away, adds whichever of contacts, restitution, damping and a joint the bits of `extras` name.
fn add_bystanders(world: &mut World, extras: u32) {
    let origin = vec2!(5_000, 5_000);
    let ball = |world: &mut World, x: i32, damping: Fx, restitution: Fx| {
        let body = Body::dynamic().at(origin + vec2!(0, 0.5) + Vec2::X * x).damping(damping, damping);
        world.spawn(body, Shape::circle(fx!(0.5)).restitution(restitution)).unwrap()
    };
    let ground = ground_at(world, origin);
    if extras & 1 != 0 {
        pyramid(world, origin, 4);
    }
    if extras & 2 != 0 {
        ball(world, 10, Fx::ZERO, Fx::ONE);
    }
    if extras & 4 != 0 {
        ball(world, 100, Fx::ONE, Fx::ZERO);
    }
    if extras & 8 != 0 {
        let bob = ball(world, 200, Fx::ZERO, Fx::ZERO);
        world.add_joint(ground, bob, Joint::revolute(origin + vec2!(199, 0))).unwrap();
    }
}

proptest! {
    #![proptest_config(crate::property::seeded(600))]

    #[test]
    fn violent_island_ignores_the_cpu_and_the_rest_of_the_world(seed: u64, extras in 1..16_u32, is_slow: bool) {
        let play = |extras: u32, is_simd: bool| {
            let (mut world, mut rng) = (world(awake().tick_rate(if is_slow { 20 } else { 120 })), Rng::new(seed));
            world.use_simd(is_simd);
            let bodies = violent_island(&mut world, &mut rng);
            add_bystanders(&mut world, extras);
            for _ in 0..6 {
                for &body in &bodies {
                    let strength = Fx::from_int(10_i32.pow(rng.below(10)));
                    world.body_mut(body).unwrap().apply_torque(rng.signed() * strength);
                    world.body_mut(body).unwrap().apply_force(rng.angle().direction() * strength / 1_000);
                }
                world.step();
            }
            let motion = |&body| world.body(body).map(|body| (body.position(), body.velocity(), body.spin())).unwrap();
            bodies.iter().map(motion).collect::<Vec<_>>()
        };
        prop_assert_eq!(play(0, false), play(extras, true));
    }
}
