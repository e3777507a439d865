//! Joints in vector lanes: against the wide solver, the plain path and their own mirror image.

use proptest::prelude::*;
use tickback::{Body, BodyId, Capacity, Fx, Joint, Rng, Shape, Vec2, World, fx, vec2};

use crate::rigs::ghost;
use crate::scenes::*;

fn between(rng: &mut Rng, low: f64, high: f64) -> f64 {
    low + (high - low) * rng.unit().to_f64()
}

/// A joint of any kind from `a` to `b`, with any of a spring, limits and a motor. A `side` of -1 mirrors its angles.
fn any_joint(rng: &mut Rng, a: Vec2, b: Vec2, side: i32) -> Joint {
    let axis = at(between(rng, -1.0, 1.0) * f64::from(side), between(rng, 0.1, 1.0));
    let kind = rng.below(5) as usize;
    let joints =
        [Joint::revolute(b), Joint::weld(b), Joint::prismatic(b, axis), Joint::wheel(b, axis), Joint::distance(a, b)];
    let (mut joint, [is_sprung, is_limited, is_driven]) = (joints[kind], [(); 3].map(|()| rng.below(2) == 0));
    let (start, sign) = (if kind == 4 { a.distance(b) } else { Fx::ZERO }, if kind < 2 { side } else { 1 });
    let mut offset = |low: f64, high: f64| start + fx(between(rng, low, high)) * sign;
    let (rest, ends) = (offset(-0.2, 0.2), [offset(-0.2, 0.0), offset(0.0, 0.2)]);
    if is_sprung {
        joint = joint.spring(fx(between(rng, 3.0, 10.0)), fx(between(rng, 0.1, 1.0))).rest(rest);
    }
    if is_limited && kind != 1 {
        joint = joint.limits(ends[0].min(ends[1]), ends[0].max(ends[1]));
    }
    if is_driven && kind != 1 && (kind != 4 || is_sprung || is_limited) {
        let speed = fx(between(rng, -1.0, 1.0)) * if kind == 3 { side } else { sign };
        joint = joint.motor(speed, fx(between(rng, 1.0, 20.0)));
    }
    joint
}

fn any_body(rng: &mut Rng, place: Vec2, side: i32) -> Body {
    let [x, y, spin] = [(); 3].map(|()| fx(between(rng, -1.0, 1.0)));
    Body::dynamic().at(place).mass(fx(between(rng, 1.0, 2.0))).velocity(Vec2::new(x * side, y)).spin(spin * side)
}

/// Two balls on one joint. Its anchors are too far from them for the lanes, unless weightless sensors make them larger.
fn pair(seed: u64, is_in_lanes: bool) -> [f64; 9] {
    let (mut world, mut rng) = (world(weightless()), Rng::new(seed));
    let shapes = [ghost(Shape::circle(fx!(0.25))), ghost(Shape::circle(fx!(0.5)).sensor())];
    let [a, b] = [vec2!(-0.5, 0), vec2!(0.5, 0)]
        .map(|place| world.spawn_compound(any_body(&mut rng, place, 1), &shapes[..=usize::from(is_in_lanes)]).unwrap());
    let joint = world.add_joint(a, b, any_joint(&mut rng, vec2!(-0.7, -0.7), vec2!(0.1, 0.5), 1)).unwrap();
    run(&mut world, 12);
    let ((ax, ay), (bx, by), joint) = (position(&world, a), position(&world, b), world.joint(joint).unwrap());
    // Forces count in units of 100 N.
    let [x, y, torque] = [joint.force().x, joint.force().y, joint.torque()].map(|part| part.to_f64() / 100.0);
    [ax, ay, bx, by, angle(&world, a), angle(&world, b), x, y, torque]
}

/// Bodies on a tree of joints of all kinds, which hangs from the level. With `is_star` the first body has them all,
/// and is so large and heavy that they stay in the lanes.
fn tangle(world: &mut World, seed: u64, side: i32, is_star: bool) -> Vec<BodyId> {
    let mut rng = Rng::new(seed);
    let mut bodies = vec![world.spawn_compound(Body::fixed(), &[]).unwrap()];
    for _ in 0..40 {
        let parent = bodies[if is_star { 1.min(bodies.len() - 1) } else { rng.below(bodies.len() as u32) as usize }];
        let from = world.body(parent).unwrap().position();
        let step = at(between(&mut rng, -1.0, 1.0) * f64::from(side), between(&mut rng, -1.0, -0.7));
        let (body, is_hub) = (any_body(&mut rng, from + step, side), is_star && bodies.len() == 1);
        let child = match is_hub {
            true => world.spawn(body.mass(fx!(100)), ghost(Shape::circle(fx!(3)))).unwrap(),
            false => world.spawn(body, ghost(unit_box())).unwrap(),
        };
        world.add_joint(parent, child, any_joint(&mut rng, from + step / 4, from + step * 3 / 4, side)).unwrap();
        bodies.push(child);
    }
    bodies
}

proptest! {
    #![proptest_config(crate::property::seeded(400))]

    #[test]
    fn lanes_agree_with_the_wide_solver(seed: u64) {
        let (narrow, wide) = (pair(seed, true), pair(seed, false));
        prop_assert!(narrow.iter().zip(wide).all(|(a, b)| (a - b).abs() < 0.005), "{narrow:?} {wide:?}");
    }
}

proptest! {
    #![proptest_config(crate::property::seeded(24))]

    #[test]
    fn joint_ignores_the_cpu_and_what_shares_its_batch_and_mirrors_exactly(seed: u64, is_star: bool) {
        let play = |is_simd: bool, others: u64, side: i32| {
            let mut world = World::new(Capacity::bodies(128), awake()).unwrap();
            world.use_simd(is_simd);
            for other in 0..others {
                tangle(&mut world, seed ^ (other + 1), 1, false);
            }
            let bodies = tangle(&mut world, seed, side, is_star);
            run(&mut world, 30);
            let places = bodies.iter().map(|&body| world.body(body).unwrap().position());
            places.map(|place| (place.x * side, place.y)).collect::<Vec<_>>()
        };
        let plain = play(false, 0, 1);
        prop_assert_eq!(&plain, &play(true, 0, 1));
        prop_assert_eq!(&plain, &play(true, 2, 1));
        prop_assert_eq!(&plain, &play(true, 0, -1));
    }
}

/// A spinning disc that is pinned at its rim keeps its angular momentum about the pin, where its inertia is three times as much.
#[test]
fn disc_of_any_size_swings_about_a_pin_in_its_rim() {
    for radius in (0..12).map(|power| 0.012 * 2_f64.powi(power)) {
        let mut world = world(weightless());
        let base = world.spawn_compound(Body::fixed(), &[]).unwrap();
        let disc = world.spawn(dynamic(radius, 0.0).spin(fx!(3)), Shape::circle(fx(radius))).unwrap();
        world.add_joint(base, disc, Joint::revolute(Vec2::ZERO)).unwrap();
        run(&mut world, 30);
        assert_near(spin(&world, disc), 1.0, 0.01);
        assert_near(position(&world, disc).1 / radius, 0.5_f64.sin(), 0.01);
    }
}

#[test]
fn body_at_top_speed_does_not_meet_a_far_limit() {
    for (tick_rate, start) in
        [20, 30, 60].into_iter().flat_map(|rate| [16.5, 19.0, 29.9, 32.0, 39.0].map(|start| (rate, start)))
    {
        let mut world = world(weightless().tick_rate(tick_rate));
        let [a, b] = [(0.0, -400.0), (start, 400.0)]
            .map(|(x, speed)| world.spawn(dynamic(x, 0.0).velocity(at(speed, 0.0)), unit_box()).unwrap());
        world.add_joint(a, b, Joint::rope(Vec2::ZERO, at(start, 0.0), fx!(500))).unwrap();
        run(&mut world, 2);
        assert_near(velocity(&world, b).0, 400.0, 0.01);
    }
}

#[test]
fn many_joints_on_one_body_gain_no_energy() {
    let counts = [4, 5, 6, 8, 12, 24, 60];
    for (mass, count) in [0.25, 1.0, 4.0, 16.0].into_iter().flat_map(|mass| counts.map(|count| (mass, count))) {
        for kind in 0..5 {
            let mut world = World::new(Capacity::bodies(64).joints(64), weightless()).unwrap();
            let (mut rng, shape) = (Rng::new(1), ghost(unit_box()));
            let mut bodies = vec![world.spawn(Body::dynamic().mass(fx(mass)), shape).unwrap()];
            for angle in (0..count).map(|i| std::f64::consts::TAU * f64::from(i) / f64::from(count)) {
                let place = at(1.2 * angle.cos(), 1.2 * angle.sin());
                let joints = [
                    Joint::revolute(place / 2),
                    Joint::weld(place / 2),
                    Joint::prismatic(place, place).limits(fx!(-0.1), fx!(0.1)),
                    Joint::wheel(place, place).spring(fx!(5), fx!(0.7)),
                    Joint::distance(place / 3, place),
                ];
                bodies.push(world.spawn(any_body(&mut rng, place, 1), shape).unwrap());
                world.add_joint(bodies[0], bodies[bodies.len() - 1], joints[kind]).unwrap();
            }
            let energy = |world: &World| -> f64 {
                let bodies = bodies.iter().map(|&body| world.body(body).unwrap());
                let doubled = bodies.map(|it| it.mass() * (it.velocity().length_squared() + it.spin() * it.spin() / 6));
                doubled.sum::<Fx>().to_f64() / 2.0
            };
            let start = energy(&world);
            run(&mut world, 120);
            assert!(energy(&world) < start, "{count} of kind {kind} on {mass} kg: {start} to {}", energy(&world));
        }
    }
}
