//! A contact that the shapes' paths never reach does not push.

use std::f64::consts::TAU;

use proptest::prelude::*;
use tickback::{Angle, Body, BodyId, EventKind, Fx, Settings, Shape, Vec2, World, fx, vec2};

use crate::impacts::{between, turn};
use crate::scenes::*;

/// A shape as theory sees it: the points of its core, and a radius around them.
#[derive(Clone, Debug)]
struct Outline {
    points: Vec<Vec2>,
    radius: f64,
}

impl Outline {
    /// A disc, capsule, box or triangle that reaches about `size` from its origin.
    fn new(kind: usize, size: f64, radians: f64) -> Self {
        let (points, radius): (&[_], _) = match kind {
            0 => (&[(0.0, 0.0)], size),
            1 => (&[(0.0, -0.6), (0.0, 0.6)], 0.4 * size),
            2 => (&[(-1.0, -0.7), (1.0, -0.7), (1.0, 0.7), (-1.0, 0.7)], 0.0),
            _ => (&[(-0.9, -0.5), (0.9, -0.5), (0.0, 1.0)], 0.0),
        };
        Self { points: points.iter().map(|&(x, y)| at(x * size, y * size).rotate(turn(radians))).collect(), radius }
    }

    fn shape(&self) -> Shape {
        match self.points[..] {
            [_] => Shape::circle(fx(self.radius)),
            [a, b] => Shape::capsule(a, b, fx(self.radius)),
            _ => Shape::polygon(&self.points),
        }
    }

    fn reach(&self, direction: Vec2) -> f64 {
        self.points.iter().map(|point| point.dot(direction).to_f64()).fold(f64::MIN, f64::max) + self.radius
    }
}

fn outlines() -> impl Strategy<Value = Outline> {
    let radians = prop_oneof![Just(0.0), 0.0..TAU];
    (0..4_usize, between(0.05, 2.0), radians).prop_map(|(kind, size, radians)| Outline::new(kind, size, radians))
}

/// Static, kinematic, or dynamic and afloat.
fn obstacle(kind: usize) -> Body {
    [Body::fixed(), Body::kinematic(), Body::dynamic().gravity_scale(Fx::ZERO)][kind]
}

/// Two walls whose tops are at y = 0, with `half_width` of room on each side of x = 0.
fn shaft(world: &mut World, walls: Body, half_width: f64, tilt: Angle) {
    for side in [-1.0, 1.0] {
        let place = at(side * (half_width + 1.0), -3.0).rotate(tilt);
        world.spawn(walls.at(place).angle(tilt), Shape::rect(fx!(1), fx!(3))).unwrap();
    }
}

fn speed(world: &World, body: BodyId) -> f64 {
    world.body(body).unwrap().velocity().length().to_f64()
}

#[test]
fn box_let_go_above_a_slightly_wider_shaft_falls_in() {
    for height in [0.01, 0.03, 0.1] {
        for (clearance, is_locked) in [0.01, 0.015, 0.02].into_iter().flat_map(|it| [(it, false), (it, true)]) {
            let mut world = world(Settings::new());
            shaft(&mut world, Body::fixed(), 0.5 + clearance, Angle::ZERO);
            let body = dynamic(0.0, 0.5 + height);
            let id = world.spawn(if is_locked { body.lock_rotation() } else { body }, unit_box()).unwrap();
            run(&mut world, 60);
            assert_near(velocity(&world, id).1, -10.0, 0.001);
        }
    }
}

#[test]
fn box_at_rest_above_a_shaft_is_driven_in_by_a_blow() {
    for speed in [2.0, 5.0, 20.0] {
        let mut world = world(weightless());
        shaft(&mut world, Body::fixed(), 0.51, Angle::ZERO);
        let id = world.spawn(dynamic(0.0, 0.51).mass(fx!(1)), unit_box()).unwrap();
        world.spawn(dynamic(0.0, 1.215).mass(fx!(1)).velocity(at(0.0, -speed)), Shape::circle(fx!(0.2))).unwrap();
        run(&mut world, 10);
        assert_near(velocity(&world, id).1, -speed / 2.0, 0.001);
    }
}

/// Sends `flier` past `target` with `clearance` between them at the closest, and returns its change of velocity.
fn deflection(shapes: [&Outline; 2], kind: usize, heading: f64, speed: f64, phase: f64, clearance: f64) -> f64 {
    let ([flier, target], ahead) = (shapes, turn(heading).direction());
    let aside = target.reach(ahead.perp()) + flier.reach(-ahead.perp()) + clearance;
    let behind = target.reach(-ahead) + flier.reach(ahead) + 0.03 + phase * speed / 60.0;
    let drift = if kind == 0 { Vec2::ZERO } else { vec2!(3, -2) };
    let mut world = world(weightless());
    world.spawn(obstacle(kind).velocity(drift), target.shape()).unwrap();
    let body = Body::dynamic().at(ahead.perp() * fx(aside) - ahead * fx(behind)).velocity(ahead * fx(speed) + drift);
    let id = world.spawn(body, flier.shape()).unwrap();
    let before = world.body(id).unwrap().velocity();
    run(&mut world, ((behind + target.reach(ahead) + flier.reach(-ahead)) / speed * 60.0) as u32 + 2);
    world.body(id).unwrap().velocity().distance(before).to_f64()
}

proptest! {
    #![proptest_config(crate::property::seeded(400))]

    #[test]
    fn shape_falls_freely_down_any_shaft_that_is_wider(
        outline in outlines(),
        kind in 0..3_usize,
        clearance in between(0.001, 0.03),
        height in between(0.001, 0.3),
        start_speed in prop_oneof![Just(0.0), between(0.1, 50.0)],
        tilt in prop_oneof![Just(0.0), 0.0..TAU],
    ) {
        let (tilt, [left, right]) = (turn(tilt), [-Vec2::X, Vec2::X].map(|side| outline.reach(side)));
        let mut world = world(Settings::new().gravity(vec2!(0, -10).rotate(tilt)));
        shaft(&mut world, obstacle(kind), (left + right) / 2.0 + clearance, tilt);
        let place = at((left - right) / 2.0, outline.reach(-Vec2::Y) + height);
        let body = Body::dynamic().at(place.rotate(tilt)).angle(tilt).velocity(at(0.0, -start_speed).rotate(tilt));
        let id = world.spawn(body, outline.shape()).unwrap();
        run(&mut world, 60);
        assert_near(speed(&world, id), start_speed + 10.0, 0.002);
    }

    #[test]
    fn shape_that_clears_another_flies_on(
        flier in outlines(),
        target in outlines(),
        kind in 0..3_usize,
        heading in prop_oneof![Just(0.0), 0.0..TAU],
        speed in between(0.2, 300.0),
        phase in 0.0..1.0,
        clearance in between(0.001, 0.03),
    ) {
        assert_near(deflection([&flier, &target], kind, heading, speed, phase, clearance), 0.0, 0.00001);
    }

    #[test]
    fn shape_falls_freely_past_the_seams_of_a_wall(
        outline in outlines(),
        is_chain: bool,
        piece in between(0.1, 2.0),
        clearance in between(0.001, 0.03),
        start_speed in prop_oneof![Just(0.0), between(0.1, 50.0)],
    ) {
        let mut world = world(Settings::new());
        let tile = |i: i32| {
            let [top, bottom] = [i, i + 1].map(|i| at(0.0, -f64::from(i) * piece));
            let block = Shape::rect(fx!(0.25), fx(piece / 2.0)).at((top + bottom) / 2 + vec2!(0.25, 0));
            if is_chain { Shape::segment(top, bottom) } else { block }
        };
        world.spawn_shapes(Body::fixed(), (0..50).map(tile)).unwrap();
        let body = dynamic(-outline.reach(Vec2::X) - clearance, outline.reach(-Vec2::Y) + 0.01);
        let id = world.spawn(body.velocity(at(0.0, -start_speed)), outline.shape()).unwrap();
        prop_assert!(!event_kinds(&mut world, 60).contains(&EventKind::Hit));
        assert_near(speed(&world, id), start_speed + 10.0, 0.002);
    }

    /// Theory is the same throw with nothing in the way. The post stands square to the path, just beside it.
    #[test]
    fn thrown_ball_that_clears_a_corner_keeps_its_arc(
        radius in between(0.05, 1.0),
        speed in between(3.0, 60.0),
        radians in -1.2..1.2,
        steps in 3..30_u32,
        phase in 0.0..1.0,
        clearance in between(0.002, 0.03),
        spin in prop_oneof![Just(0.0), -50.0..50.0],
    ) {
        let start = turn(radians).direction() * fx(speed);
        let throw = |world: &mut World| {
            world.spawn(Body::dynamic().velocity(start).spin(fx(spin)), Shape::circle(fx(radius))).unwrap()
        };
        // Semi-implicit Euler in substeps of h falls by g t (t + h) / 2.
        let time = (f64::from(steps) + phase) / 60.0;
        let place = start * fx(time) - at(0.0, 5.0 * time * (time + 1.0 / 240.0));
        let ahead = start - at(0.0, 10.0 * (time + 1.0 / 480.0));
        let ahead = ahead / ahead.length();
        // On the outside of the arc, which curves away from it.
        let (out, corner) = (ahead.perp(), place + ahead.perp() * fx(radius + clearance));
        let (mut free, mut posted) = (world(Settings::new()), world(Settings::new()));
        let post = Shape::polygon(&[corner, corner + out + ahead, corner + out - ahead]);
        posted.spawn(Body::fixed(), post).unwrap();
        let (expected, id) = (throw(&mut free), throw(&mut posted));
        [&mut free, &mut posted].into_iter().for_each(|world| run(world, steps + 10));
        prop_assert_eq!(velocity(&posted, id), velocity(&free, expected));
    }

    #[test]
    fn shape_that_clips_another_is_deflected(
        flier in outlines(),
        target in outlines(),
        kind in 0..2_usize,
        heading in prop_oneof![Just(0.0), 0.0..TAU],
        speed in between(0.2, 300.0),
        phase in 0.0..1.0,
        depth in between(0.002, 0.03),
    ) {
        prop_assert!(deflection([&flier, &target], kind, heading, speed, phase, -depth) > 0.00001);
    }

    #[test]
    fn box_that_slides_just_off_a_ledge_falls(
        half in between(0.05, 2.0),
        kind in 0..2_usize,
        speed in between(0.01, 0.5),
        overshoot in between(0.002, 0.05),
        steps in 5..40_u32,
    ) {
        let mut world = world(awake());
        world.spawn(obstacle(kind).at(vec2!(-5, -1)), Shape::rect(fx!(5), fx!(1))).unwrap();
        let body = dynamic(half + overshoot - speed * f64::from(steps) / 60.0, half).velocity(at(speed, 0.0));
        let id = world.spawn(body.lock_rotation(), Shape::rect(fx(half), fx(half)).friction(Fx::ZERO)).unwrap();
        run(&mut world, steps);
        world.body_mut(id).unwrap().set_velocity(Vec2::ZERO);
        run(&mut world, 30);
        assert_near(velocity(&world, id).1, -5.0, 0.001);
    }

    #[test]
    fn shape_slides_over_the_seams_of_a_dynamic_body(
        outline in (0..3_usize, between(0.1, 1.0)).prop_map(|(kind, size)| Outline::new(kind, size, 0.0)),
        piece in between(0.2, 2.0),
        speed in between(0.3, 30.0),
        drop_speed in prop_oneof![Just(0.0), between(0.5, 30.0)],
        phase in 0.0..1.0,
        is_raft_first: bool,
    ) {
        let mut world = world(awake());
        world.spawn(fixed(0.0, -1.5), Shape::rect(fx!(50), fx!(1))).unwrap();
        let tile = |i: i32| Shape::rect(fx(piece / 2.0), fx!(0.25)).at(at((f64::from(i) + phase) * piece, -0.25));
        let tiles: Vec<_> = (-2 - (1.0 / piece) as i32..2 + (8.0 / piece) as i32).map(tile).collect();
        let raft = Body::dynamic().mass(fx!(100));
        let rider = dynamic(0.0, outline.reach(-Vec2::Y) + drop_speed / 100.0).velocity(at(speed, -drop_speed));
        let rider = (rider.lock_rotation().mass(fx!(1)), outline.shape().friction(Fx::ZERO));
        let id = if is_raft_first {
            world.spawn_compound(raft, &tiles).unwrap();
            world.spawn(rider.0, rider.1).unwrap()
        } else {
            let id = world.spawn(rider.0, rider.1).unwrap();
            world.spawn_compound(raft, &tiles).unwrap();
            id
        };
        run(&mut world, (6.0 / speed * 60.0).min(240.0) as u32);
        assert_near(velocity(&world, id).0, speed, 0.01 * (speed + drop_speed));
    }
}
