//! Mass, forces, damping and changes during play.

use std::f64::consts::PI;

use tickback::{Angle, Body, BodyKind, Fx, Shape, Vec2, fx, vec2};

use crate::scenes::*;

/// Mass, centre and inertia by summing a fine grid of the points that `inside` accepts.
fn sampled(inside: impl Fn(f64, f64) -> bool) -> [f64; 4] {
    let cells = (-1500..1500).map(|i| (f64::from(i) + 0.5) * 0.002);
    let points = cells.clone().flat_map(|x| cells.clone().map(move |y| (x, y))).filter(|&(x, y)| inside(x, y));
    let [n, x, y, r] = points.fold([0.0; 4], |[n, sx, sy, r], (x, y)| [n + 1.0, sx + x, sy + y, r + x * x + y * y]);
    [n * 4e-6, x / n, y / n, (r - (x * x + y * y) / n) * 4e-6]
}

#[test]
fn mass_centre_and_inertia_match_numerical_integration() {
    let check = |shapes: &[Shape], expected: [f64; 4]| {
        let mut world = world(weightless());
        let id = world.spawn_compound(Body::dynamic(), shapes).unwrap();
        let body = world.body(id).unwrap();
        let (mass, center) = (body.mass().to_f64(), body.center_of_mass());
        let found = [mass, center.x.to_f64(), center.y.to_f64(), mass * body.gyration_radius().to_f64().powi(2)];
        found.into_iter().zip(expected).for_each(|(found, expected)| assert_near(found, expected, 0.003));
    };
    let triangle = Shape::polygon(&[vec2!(0, 0), vec2!(0, 1), vec2!(2, 0)]);
    let in_triangle = |x: f64, y: f64| x > 0.0 && y > 0.0 && x / 2.0 + y < 1.0;
    let disc = Shape::circle(fx!(0.5)).at(vec2!(-2, 1));
    let in_disc = |x: f64, y: f64| (x + 2.0).hypot(y - 1.0) < 0.5;
    check(&[triangle], sampled(in_triangle));
    check(&[disc], [PI / 4.0, -2.0, 1.0, PI / 32.0]);
    check(&[triangle, disc], sampled(|x, y| in_triangle(x, y) || in_disc(x, y)));
    check(
        &[Shape::capsule(vec2!(-1, 0), vec2!(1, 0), fx!(0.4))],
        sampled(|x, y| (x.abs() - 1.0).max(0.0).hypot(y) < 0.4),
    );
    check(&[Shape::rect(fx!(1), fx!(0.5)).rotated(Angle::from_degrees(fx!(30))).density(fx!(3))], [6.0, 0.0, 0.0, 2.5]);
}

#[test]
fn forces_and_impulses_follow_newton() {
    let mut world = world(weightless());
    let id = world.spawn(Body::dynamic().mass(fx!(2)), unit_box()).unwrap();
    let inertia = 2.0 / 6.0;
    world.body_mut(id).unwrap().apply_impulse_at(vec2!(0, 1), vec2!(0.5, 0));
    assert_near(velocity(&world, id).1, 0.5, 1e-6);
    assert_near(spin(&world, id), 0.5 / inertia, 1e-6);
    for _ in 0..60 {
        let mut body = world.body_mut(id).unwrap();
        body.apply_force(vec2!(6, 0));
        body.apply_torque(fx!(-1));
        world.step();
    }
    // A force lasts one step, so coasting changes nothing.
    run(&mut world, 60);
    assert_near(velocity(&world, id).0, 3.0, 0.001);
    assert_near(spin(&world, id), -0.5 / inertia, 0.001);
    assert_near(position(&world, id).0, 1.5 + 3.0, 0.01);
}

#[test]
fn gravity_scale_scales_free_fall() {
    let mut world = world(awake());
    let id = world.spawn(Body::dynamic().gravity_scale(fx!(-0.5)), unit_box()).unwrap();
    run(&mut world, 120);
    assert_near(position(&world, id).1, 10.0, 0.025);
}

#[test]
fn slow_motion_and_spin_keep_their_rate() {
    let mut world = world(weightless());
    let id = world.spawn(Body::dynamic().velocity(vec2!(0.001, 0)).spin(fx!(0.02)), unit_box()).unwrap();
    run(&mut world, 6000);
    assert_near(position(&world, id).0, 0.1, 0.0001);
    assert_near(angle(&world, id), 2.0, 0.0001);
}

#[test]
fn damped_bodies_stay_exact_negatives_and_stop() {
    let mut world = world(weightless());
    let [right, left] = [1.0, -1.0].map(|sign| {
        let body = dynamic(5.0 * sign, 0.0).velocity(at(sign, 0.0)).spin(fx(sign)).damping(fx!(0.5), fx!(0.5));
        world.spawn(body, unit_box()).unwrap()
    });
    for step in 1..=1800 {
        world.step();
        let (a, b) = (world.body(right).unwrap(), world.body(left).unwrap());
        assert_eq!(
            (a.position(), a.velocity(), a.spin(), a.angle()),
            (-b.position(), -b.velocity(), -b.spin(), -b.angle())
        );
        if step == 120 {
            assert_near(a.velocity().x.to_f64(), (-1_f64).exp(), 0.002);
        }
    }
    assert_eq!((velocity(&world, right), spin(&world, right)), ((0.0, 0.0), 0.0));
}

#[test]
fn locked_body_does_not_tip_until_it_is_unlocked() {
    let mut world = world(awake());
    world.spawn(fixed(0.0, -0.5), unit_box()).unwrap();
    let id = world.spawn(dynamic(0.8, 0.5).lock_rotation(), unit_box()).unwrap();
    world.body_mut(id).unwrap().apply_angular_impulse(fx!(5));
    run(&mut world, 60);
    assert_eq!(angle(&world, id), 0.0);
    world.body_mut(id).unwrap().set_rotation_locked(false);
    run(&mut world, 30);
    assert!(angle(&world, id) < -0.3);
}

#[test]
fn kinematic_platform_carries_a_box_and_is_not_slowed() {
    let mut world = world(awake());
    let platform = world.spawn(Body::kinematic().velocity(vec2!(2, 1)), Shape::rect(fx!(3), fx!(0.5))).unwrap();
    let rider = world.spawn(dynamic(0.0, 1.0).mass(fx!(1000)), unit_box()).unwrap();
    run(&mut world, 120);
    assert_near(world.body(platform).unwrap().position().distance(vec2!(4, 2)).to_f64(), 0.0, 1e-7);
    assert_near(velocity(&world, rider).0, 2.0, 0.001);
    assert_near(position(&world, rider).1, 3.0, 0.002);
}

#[test]
fn teleport_is_exact_and_contacts_follow() {
    let mut world = grounded(awake());
    let id = world.spawn(dynamic(0.0, 0.5), unit_box().at(vec2!(0.3, 0))).unwrap();
    run(&mut world, 10);
    let (place, turn) = (vec2!(20.123, 3), Angle::QUARTER);
    world.body_mut(id).unwrap().teleport(place, turn).unwrap();
    assert_eq!((world.body(id).unwrap().position(), world.body(id).unwrap().angle()), (place, turn));
    run(&mut world, 120);
    assert_near(position(&world, id).1, 0.2, 0.002);
    assert_eq!(world.body(id).unwrap().teleports(), 1);
}

#[test]
fn shapes_can_be_added_changed_and_removed_during_play() {
    let mut world = grounded(awake());
    let id = world.spawn(dynamic(0.0, 0.5).lock_rotation(), unit_box()).unwrap();
    run(&mut world, 30);
    let first = world.body(id).unwrap().shapes().next().unwrap().id();
    world.set_shape(first, Shape::circle(fx!(0.25))).unwrap();
    run(&mut world, 60);
    assert_near(position(&world, id).1, 0.25, 0.002);

    let leg = world.add_shape(id, unit_box().at(vec2!(1, -0.5))).unwrap();
    assert_near(world.body(id).unwrap().mass().to_f64(), 1.0 + PI / 16.0, 1e-6);
    run(&mut world, 120);
    assert_near(position(&world, id).1, 1.0, 0.002);

    world.remove_shape(leg).unwrap();
    run(&mut world, 60);
    assert_near(position(&world, id).1, 0.25, 0.002);
    assert_eq!(world.body(id).unwrap().shapes().map(|shape| shape.id()).collect::<Vec<_>>(), [first]);
}

#[test]
fn a_changed_friction_or_mass_acts_on_a_standing_contact() {
    let mut world = grounded(awake());
    let id = world.spawn(dynamic(0.0, 0.5), unit_box()).unwrap();
    run(&mut world, 30);
    let shape = world.body(id).unwrap().shapes().next().unwrap();
    world.set_shape(shape.id(), shape.def().friction(Fx::ZERO)).unwrap();
    let mut body = world.body_mut(id).unwrap();
    body.set_mass(Some(fx!(10))).unwrap();
    body.apply_impulse(vec2!(1, 0));
    run(&mut world, 60);
    assert_near(velocity(&world, id).0, 0.1, 1e-5);
}

#[test]
fn a_body_can_change_kind() {
    let mut world = grounded(awake());
    let id = world.spawn(fixed(0.0, 5.5), unit_box()).unwrap();
    world.body_mut(id).unwrap().set_velocity(Vec2::X);
    run(&mut world, 10);
    assert_eq!(position(&world, id), (0.0, 5.5));
    world.body_mut(id).unwrap().set_kind(BodyKind::Dynamic).unwrap();
    run(&mut world, 30);
    world.body_mut(id).unwrap().set_kind(BodyKind::Static).unwrap();
    let rider = world.spawn(dynamic(0.0, 6.0), unit_box()).unwrap();
    run(&mut world, 90);
    assert_near(position(&world, id).1, 5.5 - 1.25, 0.02);
    assert_near(position(&world, rider).1, position(&world, id).1 + 1.0, 0.002);
}
