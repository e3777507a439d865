//! Mixing rules, rolling resistance and rounded polygons, against mechanics and geometry.

use std::f64::consts::PI;

use tickback::{Angle, Body, Filter, Fx, Mix, Projectile, Settings, Shape, Vec2, fx, vec2};

use crate::scenes::*;

fn floor() -> Shape {
    Shape::rect(fx!(200), fx!(1))
}

/// Each rule for the floor and for the body, and what they make of 0.2 on the floor and 0.8 on the body.
const RULES: [(Option<Mix>, Option<Mix>, f64); 7] = [
    (Some(Mix::GeometricMean), None, 0.4),
    (None, Some(Mix::Average), 0.5),
    (Some(Mix::Min), None, 0.2),
    (None, Some(Mix::Multiply), 0.16),
    (Some(Mix::Max), None, 0.8),
    (Some(Mix::Min), Some(Mix::Average), 0.2),
    (Some(Mix::Min), Some(Mix::Max), 0.8),
];

#[test]
fn a_box_slides_as_far_as_the_mixed_friction_says() {
    for (first, second, friction) in RULES.into_iter().chain([(None, None, 0.4)]) {
        let ruled = |shape: Shape, rule: Option<Mix>| rule.map_or(shape, |rule| shape.friction_mix(rule));
        let mut world = world(awake());
        world.spawn(fixed(0.0, -1.0), ruled(floor().friction(fx!(0.2)), first)).unwrap();
        let plank = Shape::rect(fx!(1), fx!(0.1)).friction(fx!(0.8));
        let body = world.spawn(dynamic(0.0, 0.1).velocity(vec2!(4, 0)), ruled(plank, second)).unwrap();
        run(&mut world, 180);
        assert_near(position(&world, body).0, 16.0 / (2.0 * friction * 10.0), 0.03);
    }
}

#[test]
fn a_ball_bounces_as_fast_as_the_mixed_restitution_says() {
    for (first, second, restitution) in RULES.into_iter().chain([(None, None, 0.8)]) {
        let ruled = |shape: Shape, rule: Option<Mix>| rule.map_or(shape, |rule| shape.restitution_mix(rule));
        let mut world = world(weightless());
        world.spawn(fixed(0.0, -1.0), ruled(floor().restitution(fx!(0.2)), first)).unwrap();
        let ball = Shape::circle(fx!(0.5)).restitution(fx!(0.8));
        let body = world.spawn(dynamic(0.0, 1.0).velocity(vec2!(0, -10)), ruled(ball, second)).unwrap();
        run(&mut world, 10);
        assert_near(velocity(&world, body).1, 10.0 * restitution, 0.01);
    }
}

/// A torque of `μ m g r` slows a disc, whose inertia about the contact is `3/2 m r²`, at `2/3 μ g`.
#[test]
fn a_rolling_ball_stops_where_theory_says() {
    for (radius, on_ball, on_floor, rate) in [(0.5, 0.1, 0.0, 60), (0.03, 0.02, 0.2, 60), (4.0, 0.05, 0.05, 20)] {
        let mut world = world(Settings::new().tick_rate(rate));
        world.spawn(fixed(0.0, -1.0), floor().rolling_resistance(fx(on_floor))).unwrap();
        let ball = Shape::circle(fx(radius)).rolling_resistance(fx(on_ball));
        let body = world.spawn(dynamic(0.0, radius).velocity(vec2!(2, 0)).spin(fx(-2.0 / radius)), ball).unwrap();
        assert_eq!(world.body(body).unwrap().shapes().next().unwrap().rolling_resistance(), fx(on_ball));
        run(&mut world, 8 * rate);
        let expected = 4.0 / (2.0 * 2.0 / 3.0 * f64::max(on_ball, on_floor) * 10.0);
        assert_near(position(&world, body).0, expected, expected * 0.01);
        assert!(world.body(body).unwrap().is_asleep());
    }
}

#[test]
fn a_ball_stays_on_a_slope_whose_tangent_is_below_its_rolling_resistance() {
    for slope in [0.09, 0.15_f64] {
        let (mut world, tilt) = (world(Settings::new()), Angle::from_radians(fx(slope.atan())));
        world.spawn(Body::fixed().angle(tilt), floor()).unwrap();
        let start = vec2!(0, 1.5).rotate(tilt);
        let body =
            world.spawn(Body::dynamic().at(start), Shape::circle(fx!(0.5)).rolling_resistance(fx!(0.1))).unwrap();
        run(&mut world, 180);
        let acceleration = (2.0 / 3.0 * 10.0 * (slope - 0.1) * slope.atan().cos()).max(0.0);
        let rolled = world.body(body).unwrap().position().distance(start).to_f64();
        assert_near(rolled, acceleration * 4.5, 0.002 + acceleration * 0.05);
        assert_eq!(world.body(body).unwrap().is_asleep(), slope < 0.1);
        // Nor does it creep if it is kept awake.
        let rested = world.body(body).unwrap().position();
        world.set_settings(awake()).unwrap();
        run(&mut world, 600);
        assert_eq!(world.body(body).unwrap().position().distance(rested) < fx!(0.0002), slope < 0.1);
    }
}

const TRIANGLE: [Vec2; 3] = [vec2!(0, 0), vec2!(2, 0), vec2!(0.5, 1)];

/// From the triangle, which is zero inside it.
fn distance_from_triangle((x, y): (f64, f64)) -> f64 {
    let corners = TRIANGLE.map(|corner| (corner.x.to_f64(), corner.y.to_f64()));
    let edges = (0..3).map(|i| {
        let (a, b) = (corners[i], corners[(i + 1) % 3]);
        let (run, to) = ((b.0 - a.0, b.1 - a.1), (x - a.0, y - a.1));
        let along = ((run.0 * to.0 + run.1 * to.1) / (run.0 * run.0 + run.1 * run.1)).clamp(0.0, 1.0);
        (run.0 * to.1 - run.1 * to.0 >= 0.0, (to.0 - run.0 * along).hypot(to.1 - run.1 * along))
    });
    if edges.clone().all(|edge| edge.0) { 0.0 } else { edges.map(|edge| edge.1).fold(f64::MAX, f64::min) }
}

#[test]
fn a_rounded_polygon_has_the_mass_centre_and_inertia_that_integration_gives() {
    let cells =
        (0..600).flat_map(|i| (0..400).map(move |j| (f64::from(i) * 0.005 - 0.4977, f64::from(j) * 0.005 - 0.4983)));
    let inside: Vec<_> = cells.filter(|&cell| distance_from_triangle(cell) <= 0.4).collect();
    let mean =
        |value: &dyn Fn(f64, f64) -> f64| inside.iter().map(|&(x, y)| value(x, y)).sum::<f64>() / inside.len() as f64;
    let center = (mean(&|x, _| x), mean(&|_, y| y));

    let mut world = world(awake());
    let body = world.spawn(Body::dynamic(), Shape::rounded_polygon(&TRIANGLE, fx!(0.4))).unwrap();
    let body = world.body(body).unwrap();
    let perimeter = 2.0 + 1.5_f64.hypot(1.0) + 0.5_f64.hypot(1.0);
    assert_near(body.mass().to_f64(), 1.0 + perimeter * 0.4 + PI * 0.16, 1e-6);
    assert_near(body.center_of_mass().x.to_f64(), center.0, 0.001);
    assert_near(body.center_of_mass().y.to_f64(), center.1, 0.001);
    let spread = mean(&|x, y| (x - center.0).powi(2) + (y - center.1).powi(2));
    assert_near(body.gyration_radius().to_f64(), spread.sqrt(), 0.001);
}

#[test]
fn rays_casts_projectiles_and_contacts_all_meet_a_rounded_polygon_at_its_radius() {
    for turn in 0..37 {
        let mut world = tickback::World::new(tickback::Capacity::new(), weightless()).unwrap();
        world.spawn(Body::fixed(), Shape::rounded_polygon(&TRIANGLE, fx!(0.4))).unwrap();
        let travel = Angle::from_ratio(turn, 37).direction() * -4;
        let start = vec2!(0.8, 0.3) - travel;
        let gap = |point: Vec2| distance_from_triangle((point.x.to_f64(), point.y.to_f64())) - 0.4;
        assert_near(gap(world.cast_ray(start, travel, Filter::new()).unwrap().point), 0.0, 1e-5);
        for probe in [Shape::circle(fx!(0.3)), Shape::rounded_rect(fx!(0.3), fx!(0.2), fx!(0.1))] {
            assert_near(gap(world.cast_shape(probe, start, travel, Filter::new()).unwrap().unwrap().point), 0.0, 1e-4);
        }
        assert_near(world.nearest(start, fx!(9), Filter::new()).unwrap().distance.to_f64(), gap(start), 1e-5);

        world.fire(Projectile::new(start, travel * 60).radius(fx!(0.05))).unwrap();
        world.step();
        assert_near(gap(world.projectile_events().next().unwrap().position), 0.05, 1e-3);

        let body = Body::dynamic().at(start).velocity(travel * 3);
        let body = world.spawn(body, Shape::rounded_rect(fx!(0.3), fx!(0.2), fx!(0.1))).unwrap();
        let contact = (0..30).find_map(|_| {
            world.step();
            world.contacts_vec(body).unwrap().pop()
        });
        let nearest = contact.unwrap().points().iter().map(|point| gap(point.position)).fold(f64::MAX, f64::min);
        assert_near(nearest, 0.0, 0.06);
    }
}

#[test]
fn rounded_boxes_stack_at_their_overall_size_and_too_much_rounding_is_refused() {
    let mut world = grounded(Settings::new());
    let shape = Shape::rounded_rect(fx!(0.5), fx!(0.5), fx!(0.15));
    let stack: Vec<_> =
        (0..5).map(|row| world.spawn(dynamic(0.0, 0.6 + f64::from(row) * 1.1), shape).unwrap()).collect();
    run(&mut world, 180);
    assert_near(position(&world, stack[4]).1, 4.5, 0.01);
    assert!(world.body(stack[4]).unwrap().is_asleep());
    let refusal = world.spawn(Body::dynamic(), Shape::rounded_rect(Fx::ONE, fx!(0.5), fx!(0.7))).unwrap_err();
    assert!(refusal.to_string().contains("smaller radius"), "{refusal}");
}

#[test]
fn the_corners_of_the_floor_play_no_part_in_rolling_resistance() {
    let rounded = Shape::rounded_rect(fx!(20), fx!(0.5), fx!(0.05));
    for body in [fixed(0.0, -0.5), dynamic(0.0, -0.5).lock_x().lock_y().lock_rotation()] {
        let mut world = world(Settings::new());
        world.spawn(body, rounded).unwrap();
        let ball = Shape::circle(fx!(0.5)).rolling_resistance(fx!(0.1));
        let ball = world.spawn(dynamic(0.0, 0.5).velocity(vec2!(2, 0)).spin(fx!(-4)), ball).unwrap();
        run(&mut world, 240);
        assert_near(position(&world, ball).0, 3.0, 0.03);
    }
}
