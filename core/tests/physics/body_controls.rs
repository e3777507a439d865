//! Disabling, locked axes, a given centre of mass and inertia, and moving to a pose.

use tickback::{
    Angle, Body, BodyKind, Capacity, Character, EventKind, Filter, Fx, Joint, Mover, Settings, Shape, Vec2, World, fx,
    vec2,
};

use crate::scenes::*;

#[test]
fn a_disabled_body_is_out_of_play_and_comes_back_as_it_was() {
    for kind in [Body::dynamic(), Body::kinematic(), Body::fixed()] {
        let mut world = grounded(Settings::new());
        let shelf = world.spawn(kind.at(vec2!(0, 0.5)), unit_box()).unwrap();
        let load = world.spawn(dynamic(0.0, 1.5), unit_box()).unwrap();
        run(&mut world, 60);
        world.body_mut(shelf).unwrap().set_enabled(false);
        world.body_mut(shelf).unwrap().apply_force(vec2!(50, 0));
        assert!(world.overlap_point_vec(vec2!(0, 0.5), Filter::new()).is_empty());
        let before = world.body(shelf).unwrap().def();
        world.load_bytes(&world.to_bytes()).unwrap();
        assert!(event_kinds(&mut world, 1).contains(&EventKind::End));
        run(&mut world, 60);
        assert_near(position(&world, load).1, 0.5, 0.01);
        assert_eq!(world.body(shelf).unwrap().def(), before);

        world.body_mut(load).unwrap().teleport(vec2!(0, 2), Angle::ZERO).unwrap();
        world.body_mut(shelf).unwrap().set_enabled(true);
        run(&mut world, 60);
        assert_near(position(&world, load).1, 1.5, 0.01);
    }
}

#[test]
fn a_disabled_body_keeps_its_velocity_and_its_joints_let_go_until_it_is_back() {
    let mut world = world(awake());
    let hook = world.spawn(Body::kinematic().velocity(vec2!(1, 0)).disabled(), unit_box()).unwrap();
    let weight = world.spawn(dynamic(0.0, -2.0), unit_box()).unwrap();
    world.add_joint(hook, weight, Joint::rope(Vec2::ZERO, vec2!(0, -2), fx!(3))).unwrap();
    run(&mut world, 30);
    assert_near(position(&world, weight).1, -2.0 - 5.0 * 0.25, 0.02);
    assert_eq!((position(&world, hook), velocity(&world, hook)), ((0.0, 0.0), (1.0, 0.0)));
    world.body_mut(hook).unwrap().set_enabled(true);
    run(&mut world, 60);
    assert_near(position(&world, hook).0, 1.0, 1e-6);
    assert!(position(&world, weight).1 > -3.01);
}

#[test]
fn a_shot_at_the_past_meets_a_body_only_while_it_was_enabled() {
    let mut world = World::new(Capacity::new(), weightless()).unwrap();
    let target = world.spawn(Body::kinematic().rewindable(), unit_box()).unwrap();
    for enabled in [true, false, true] {
        world.body_mut(target).unwrap().set_enabled(enabled);
        run(&mut world, 3);
    }
    let hits = |step| world.past(step, Fx::ZERO).unwrap().cast_ray(vec2!(-2, 0), vec2!(4, 0), Filter::new()).is_some();
    assert_eq!([2, 5, 8].map(hits), [true, false, true]);
}

/// A bead on a level wire, struck by a ball at 45°. The impulse `P` along the normal leaves no closing speed but the bounce:
/// `P (1/m + cos²45°/M) = (1 + e) v`.
#[test]
fn a_body_with_a_locked_axis_collides_as_a_bead_on_a_wire() {
    for (restitution, bead_mass) in [(0.0, 1.0), (1.0, 1.0), (0.5, 0.05), (0.0, 20.0)] {
        for simd in [false, true] {
            let mut world = world(weightless());
            world.use_simd(simd);
            let ball = Shape::circle(fx!(5)).friction(Fx::ZERO).restitution(fx(restitution));
            let bead = world.spawn(Body::dynamic().lock_y().mass(fx(bead_mass)), ball).unwrap();
            world.spawn(dynamic(-7.1, -7.1).velocity(vec2!(2, 2)).mass(Fx::ONE), ball).unwrap();
            run(&mut world, 2);
            let impulse = (1.0 + restitution) * 8.0_f64.sqrt() / (1.0 + 0.5 / bead_mass);
            let expected = impulse * 0.5_f64.sqrt() / bead_mass;
            assert_near(velocity(&world, bead).0, expected, expected * 0.01);
            assert_eq!((position(&world, bead).1, velocity(&world, bead).1), (0.0, 0.0));
        }
    }
}

#[test]
fn a_locked_axis_bears_a_heavy_load_and_makes_no_friction_where_it_rests() {
    let mut world = grounded(Settings::new());
    let shelf = world.spawn(dynamic(0.0, 3.0).lock_y().lock_rotation(), unit_box()).unwrap();
    let load = world.spawn(dynamic(0.0, 4.5).mass(fx!(80)), unit_box()).unwrap();
    let puck = world.spawn(dynamic(5.0, 0.49).lock_y().lock_rotation().velocity(vec2!(3, 0)), unit_box()).unwrap();
    run(&mut world, 120);
    assert_eq!(position(&world, shelf).1, 3.0);
    assert_near(position(&world, load).1, 4.0, 0.03);
    assert_near(velocity(&world, puck).0, 3.0, 1e-4);

    world.body_mut(puck).unwrap().set_axes_locked(true, false);
    world.body_mut(puck).unwrap().apply_impulse(vec2!(9, 2));
    assert_eq!(velocity(&world, puck), (0.0, 2.0));
    assert!(world.spawn(Body::dynamic().lock_x().velocity(Vec2::X), unit_box()).is_err());
}

#[test]
fn a_pendulum_on_a_trolley_keeps_its_length_and_the_momentum_along_the_rail() {
    let mut world = world(awake());
    let trolley = world.spawn(Body::dynamic().lock_y().mass(fx!(3)), unit_box()).unwrap();
    let bob = world.spawn(dynamic(2.0, 0.0).mass(Fx::ONE), Shape::circle(fx!(0.1))).unwrap();
    let rod = world.add_joint(trolley, bob, Joint::distance(Vec2::ZERO, vec2!(2, 0))).unwrap();
    let mut fastest = 0.0_f64;
    for _ in 0..90 {
        world.step();
        fastest = fastest.max(velocity(&world, trolley).0);
        assert_near(3.0 * position(&world, trolley).0 + position(&world, bob).0, 2.0, 0.001);
        assert_near(world.joint(rod).unwrap().value().to_f64(), 2.0, 0.003);
        assert_eq!(position(&world, trolley).1, 0.0);
    }
    // At the bottom, m g L = M V² / 2 + m (3 V)² / 2.
    assert_near(fastest, (20.0_f64 / 6.0).sqrt(), 0.03);
}

#[test]
fn a_given_centre_and_inertia_decide_how_a_body_turns_and_outlast_other_changes() {
    let mut world = world(weightless());
    let id = world.spawn(Body::dynamic().mass(fx!(2)), unit_box()).unwrap();
    let mut body = world.body_mut(id).unwrap();
    body.set_center_of_mass(Some(vec2!(0, -0.25))).unwrap();
    // The parallel axis theorem.
    assert_near(body.get().inertia().to_f64(), 2.0 * (1.0 / 6.0 + 0.0625), 1e-6);
    body.set_inertia(fx!(8)).unwrap();
    for kind in [BodyKind::Static, BodyKind::Kinematic, BodyKind::Dynamic] {
        body.set_kind(kind).unwrap();
        assert_eq!((body.get().position(), body.get().center_of_mass()), (Vec2::ZERO, vec2!(0, -0.25)));
    }
    assert!(body.set_inertia(fx!(0.0001)).unwrap_err().to_string().contains("sixteenth"));
    world.add_shape(id, Shape::circle(fx!(0.2)).at(Vec2::X)).unwrap();
    world.load_bytes(&world.to_bytes()).unwrap();
    world.body_mut(id).unwrap().apply_impulse_at(vec2!(4, 0), vec2!(0, 0.75));
    run(&mut world, 60);
    assert_near(angle(&world, id), -4.0 / 8.0, 1e-4);
    assert_near(world.body(id).unwrap().center_of_mass().y.to_f64(), -0.25, 1e-6);
}

#[test]
fn a_ball_with_a_low_centre_of_mass_rights_itself() {
    let mut world = grounded(Settings::new());
    let toy =
        dynamic(0.0, 0.5).angle(Angle::from_degrees(fx!(120))).center_of_mass(vec2!(0, -0.3)).damping(Fx::ZERO, fx!(4));
    let toy = world.spawn(toy, Shape::circle(fx!(0.5))).unwrap();
    run(&mut world, 400);
    assert_near(angle(&world, toy), 0.0, 0.03);
}

#[test]
fn a_kinematic_body_reaches_its_target_pose_in_one_step_and_carries_its_load() {
    let mut world = world(Settings::new());
    let lift = world.spawn(Body::kinematic().center_of_mass(Vec2::X), Shape::rect(fx!(3), fx!(0.5))).unwrap();
    let load = world.spawn(dynamic(0.0, 1.0), unit_box()).unwrap();
    for tick in 1..=120 {
        let time = f64::from(tick) / 60.0;
        let (place, tilt) = (at(1.0 - time.cos(), time * time / 4.0), time * 0.01);
        world.body_mut(lift).unwrap().move_to(place, Angle::from_radians(fx(tilt))).unwrap();
        world.step();
        assert!(world.body(lift).unwrap().position().distance(place) < fx!(0.000001));
        assert_near(angle(&world, lift), tilt, 1e-7);
    }
    assert_near(position(&world, load).0, position(&world, lift).0, 0.05);
    assert!(
        world.body_mut(lift).unwrap().move_to(vec2!(50, 0), Angle::ZERO).unwrap_err().to_string().contains("teleport")
    );
    assert!(world.body_mut(load).unwrap().move_to(Vec2::ZERO, Angle::ZERO).is_err());
}

#[test]
fn a_box_that_is_locked_while_pressed_into_the_floor_still_slides_and_does_not_tip() {
    let mut world = grounded(awake());
    let body = world.spawn(dynamic(0.0, 0.5), unit_box()).unwrap();
    let load = world.spawn(dynamic(0.0, 1.5).mass(fx!(20)), unit_box()).unwrap();
    run(&mut world, 30);
    world.body_mut(body).unwrap().set_axes_locked(false, true);
    world.despawn(load).unwrap();
    world.body_mut(body).unwrap().set_velocity(vec2!(3, 0));
    run(&mut world, 60);
    assert_near(velocity(&world, body).0, 3.0, 0.05);
    for _ in 0..120 {
        world.body_mut(body).unwrap().apply_torque(fx!(5));
        world.step();
    }
    assert_near(angle(&world, body), 0.0, 0.002);
}

#[test]
fn a_character_is_not_carried_by_ground_that_is_disabled_or_no_longer_collides() {
    for is_disabled in [true, false] {
        let mut world = world(Settings::new());
        let platform = world.spawn(Body::kinematic().at(vec2!(0, -0.5)), unit_box()).unwrap();
        let mut character = Character::new(world.spawn(Body::kinematic().at(vec2!(0, 0.52)), unit_box()).unwrap());
        for tick in 0..20 {
            world.step();
            if tick == 10 {
                assert!(character.ground().is_some());
                world.body_mut(platform).unwrap().set_enabled(!is_disabled);
                world.set_collision(platform, character.body(), is_disabled).unwrap();
                world.body_mut(platform).unwrap().teleport(vec2!(100, 50), Angle::ZERO).unwrap();
            }
            character.advance(&mut world, &Mover::new(), vec2!(0, -1)).unwrap();
        }
        assert!(position(&world, character.body()).0 == 0.0 && character.ground().is_none());
    }
}
