//! Stacking, bouncing, sliding and symmetry.

use tickback::{Angle, Body, EventKind, Fx, Shape, Vec2, fx, vec2};

use crate::scenes::*;

#[test]
fn pyramid_neither_drifts_nor_sinks() {
    let mut world = grounded(awake());
    let top = *pyramid(&mut world, Vec2::ZERO, 20).last().unwrap();
    run(&mut world, 3600);
    let (x, y) = position(&world, top);
    println!("drift {x}, sink {}", 19.5 - y);
    assert_near(x, 0.0, 0.008);
    assert_near(y, 19.5, 0.035);
}

#[test]
fn pyramid_far_from_the_origin_gives_the_same_bits() {
    let origins = [Vec2::ZERO, vec2!(900_000, -900_000), vec2!(-123_456.789, 0.1)];
    let mut scenes = origins.map(|origin| {
        let mut world = world(awake());
        ground_at(&mut world, origin);
        pyramid(&mut world, origin, 20);
        heap(&mut world, origin + vec2!(-3, 21), 12, 1);
        (world, origin)
    });
    for _ in 0..600 {
        let [near, far, odd] = scenes.each_mut().map(|(world, origin)| {
            world.step();
            world.bodies().map(|body| body.def().at(body.position() - *origin)).collect::<Vec<_>>()
        });
        assert!(near == far && near == odd);
    }
}

#[test]
fn uneven_stacks_stand() {
    for height in [10, 20] {
        let mut world = grounded(awake());
        let offset = |level: i32| if level % 2 == 0 { -0.01 } else { 0.01 };
        let boxes: Vec<_> =
            (0..height).map(|i| world.spawn(dynamic(offset(i), 0.5 + f64::from(i)), unit_box()).unwrap()).collect();
        run(&mut world, 3600);
        let (x, y) = position(&world, *boxes.last().unwrap());
        println!("stack of {height}: drift {}", x - offset(height - 1));
        assert_near(x, offset(height - 1), 0.010);
        assert_near(y, f64::from(height) - 0.5, 0.1);
    }
}

#[test]
fn stacks_stand_at_every_tick_rate() {
    for rate in [20, 30, 50, 144, 240] {
        let mut world = grounded(awake().tick_rate(rate));
        let top = (0..10)
            .map(|i| world.spawn(dynamic(0.01 * f64::from(i % 2), 0.5 + f64::from(i)), unit_box()).unwrap())
            .last();
        run(&mut world, rate * 10);
        let (x, y) = position(&world, top.unwrap());
        assert_near(x, 0.01, 0.01);
        assert_near(y, 9.5, 0.03);
    }
}

#[test]
fn heavy_box_rests_on_a_light_one() {
    let mut world = grounded(awake());
    let light = world.spawn(dynamic(0.0, 0.5), unit_box()).unwrap();
    let heavy = world.spawn(dynamic(0.0, 1.5), unit_box().density(fx!(100))).unwrap();
    run(&mut world, 3600);
    let (x, y) = position(&world, heavy);
    println!("overlap {}, creep {x}", 1.5 - y);
    assert_near(y, 1.5, 0.040);
    assert_near(x, 0.0, 0.005);
    assert_near(position(&world, light).0, 0.0, 0.005);
}

/// The height of the ball's underside at the top of each bounce, as a share of the drop.
fn bounce_heights(drop: f64, restitution: f64, steps: u32) -> Vec<f64> {
    let mut world = grounded(awake());
    let ball = world.spawn(dynamic(0.0, drop + 0.5), Shape::circle(fx!(0.5)).restitution(fx(restitution))).unwrap();
    let heights: Vec<f64> = (0..steps)
        .map(|_| {
            world.step();
            (position(&world, ball).1 - 0.5) / drop
        })
        .collect();
    heights.windows(3).filter(|h| h[0] < h[1] && h[1] >= h[2]).map(|h| h[1]).collect()
}

#[test]
fn ball_returns_to_the_square_of_its_restitution() {
    for drop in [5.0, 5.03, 5.07, 5.11, 5.15] {
        assert_near(bounce_heights(drop, 0.8, 200)[0], 0.64, 0.64 * 0.02);
    }
}

#[test]
fn perfect_ball_never_gains_height() {
    let heights = bounce_heights(5.0, 1.0, 3600);
    assert!(heights.len() >= 29 && heights[0] > 0.98 && heights[0] <= 1.0, "{heights:?}");
    assert!(heights.windows(2).all(|pair| pair[1] <= pair[0]), "{heights:?}");
}

#[test]
fn sliding_box_stops_where_friction_says() {
    let mut world = world(awake());
    world.spawn(fixed(0.0, -1.0), Shape::rect(fx!(50), fx!(1)).friction(fx!(0.3))).unwrap();
    let slider = world.spawn(dynamic(0.0, 0.5).velocity(vec2!(10, 0)), unit_box().friction(fx!(0.3))).unwrap();
    run(&mut world, 300);
    // v^2 / (2 mu g)
    assert_near(position(&world, slider).0, 16.667, 16.667 * 0.005);
}

#[test]
fn box_holds_on_a_gentle_slope_and_slides_on_a_steep_one() {
    let slid = |degrees: f64| {
        let (mut world, tilt) = (world(awake()), Angle::from_degrees(fx(degrees)));
        world.spawn(Body::fixed().angle(tilt), Shape::rect(fx!(50), fx!(1))).unwrap();
        let start = vec2!(0, 1.5).rotate(tilt);
        let slider = world.spawn(Body::dynamic().at(start).angle(tilt), unit_box()).unwrap();
        run(&mut world, 300);
        world.body(slider).unwrap().position().distance(start).to_f64()
    };
    assert_near(slid(25.0), 0.0, 0.002);
    // g (sin - mu cos) t^2 / 2
    let (sin, cos) = 35_f64.to_radians().sin_cos();
    assert_near(slid(35.0), 10.0 * (sin - 0.6 * cos) * 12.5, 0.05);
}

#[test]
fn sliding_disc_ends_up_rolling_at_two_thirds_of_its_speed() {
    let mut world = grounded(awake());
    let disc = world.spawn(dynamic(-20.0, 0.3).velocity(vec2!(6, 0)), Shape::circle(fx!(0.3))).unwrap();
    run(&mut world, 240);
    assert_near(velocity(&world, disc).0, 4.0, 0.002);
    assert_near(spin(&world, disc), -4.0 / 0.3, 0.01);
}

#[test]
fn collisions_are_the_same_mirrored_and_in_either_spawn_order() {
    for (off_centre, restitution) in [(0.0, 0.0), (0.0, 0.8), (0.2, 0.0), (0.2, 0.8), (0.37, 1.0)] {
        let paths = |mirror: f64, swap: bool| {
            let mut world = world(weightless());
            let mut sides = if swap { [1.0, -1.0] } else { [-1.0, 1.0] }.map(|side: f64| {
                let body = dynamic(3.0 * side * mirror, off_centre * side).velocity(at(-5.0 * side * mirror, 0.0));
                world.spawn(body, Shape::circle(fx!(0.5)).restitution(fx(restitution))).unwrap()
            });
            sides.rotate_left(swap.into());
            let mut path = Vec::new();
            for _ in 0..600 {
                world.step();
                let [a, b] = sides.map(|body| velocity(&world, body));
                assert_near((a.0 + b.0).hypot(a.1 + b.1), 0.0, 5.0 * 0.0001);
                path.extend(sides.map(|body| position(&world, body)).map(|(x, y)| (x * mirror, y)));
            }
            path
        };
        let plain = paths(1.0, false);
        assert!(plain.last().unwrap().0 > -46.0, "they must collide");
        for other in [paths(-1.0, false), paths(1.0, true), paths(-1.0, true)] {
            plain.iter().zip(other).for_each(|(a, b)| assert_near((a.0 - b.0).hypot(a.1 - b.1), 0.0, 0.0001));
        }
    }
}

#[test]
fn unequal_masses_part_as_an_elastic_collision_says() {
    let mut world = world(weightless());
    let ball = Shape::circle(fx!(0.5)).restitution(Fx::ONE);
    let light = world.spawn(dynamic(-2.0, 0.0).velocity(vec2!(8, 0)).mass(fx!(1)), ball).unwrap();
    let heavy = world.spawn(dynamic(0.0, 0.0).mass(fx!(3)), ball).unwrap();
    run(&mut world, 30);
    assert_near(velocity(&world, light).0, -4.0, 0.0001);
    assert_near(velocity(&world, heavy).0, 4.0, 0.0001);
}

#[test]
fn level_box_bounces_straight() {
    let mut world = grounded(awake());
    let dropped = world.spawn(dynamic(0.0, 5.5), unit_box().restitution(fx!(0.5))).unwrap();
    run(&mut world, 600);
    assert_near(position(&world, dropped).0, 0.0, 0.01);
    assert_near(angle(&world, dropped), 0.0, 0.01);
}

#[test]
fn circles_with_one_centre_separate() {
    let mut world = world(weightless());
    let [a, b] = [(); 2].map(|()| world.spawn(dynamic(1.0, 1.0), Shape::circle(fx!(0.5))).unwrap());
    run(&mut world, 120);
    assert!(world.body(a).unwrap().position().distance(world.body(b).unwrap().position()) > fx!(0.995));
}

#[test]
fn every_shape_rests_on_every_other_at_the_right_height() {
    let (left, right) = (vec2!(-1, 0), vec2!(1, 0));
    let shapes = [
        (Shape::circle(fx!(0.4)), 0.4),
        (Shape::capsule(left, right, fx!(0.2)), 0.2),
        (Shape::segment(left, right), 0.0),
        (Shape::rect(fx!(0.7), fx!(0.3)), 0.3),
        (Shape::polygon(&[left, vec2!(-0.5, 0.6), vec2!(0.5, 0.6), right, vec2!(0.5, -0.6), vec2!(-0.5, -0.6)]), 0.6),
    ];
    for (below, top) in shapes {
        // Two lines have no thickness to keep them on their own sides.
        for (above, bottom) in shapes.into_iter().filter(|&(_, bottom)| top + bottom > 0.0) {
            let mut world = world(awake());
            world.spawn(Body::fixed(), below).unwrap();
            let body = world.spawn(dynamic(0.0, 2.0).mass(fx!(1)), above).unwrap();
            run(&mut world, 90);
            assert_near(position(&world, body).1, top + bottom, 0.002);
        }
    }
}

#[test]
fn capsules_in_line_meet_end_to_end() {
    let mut world = world(weightless());
    let rod = Shape::capsule(vec2!(-1, 0), vec2!(1, 0), fx!(0.25));
    world.spawn(Body::fixed(), rod).unwrap();
    let mover = world.spawn(dynamic(5.0, 0.0).velocity(vec2!(-3, 0)), rod).unwrap();
    run(&mut world, 90);
    assert_near(position(&world, mover).0, 2.5, 0.002);
    assert_near(position(&world, mover).1, 0.0, 0.002);
}

#[test]
fn landing_raises_one_begin_and_one_hit_and_leaving_one_end() {
    let mut world = world(awake());
    let floor = world.spawn(fixed(0.0, -1.0).tag(7), Shape::rect(fx!(5), fx!(1)).tag(70)).unwrap();
    let ball = world.spawn(dynamic(2.0, 5.5).tag(8), Shape::circle(fx!(0.5))).unwrap();
    while world.events().len() == 0 {
        world.step();
    }
    let [begin, hit] = world.events().collect::<Vec<_>>()[..] else { panic!() };
    assert_eq!([begin.kind, hit.kind], [EventKind::Begin, EventKind::Hit]);
    assert_eq!((hit.a.body, hit.a.body_tag, hit.b.body, hit.b.body_tag, hit.b.shape_tag), (ball, 8, floor, 7, 70));
    assert_eq!((hit.normal, hit.other(ball), hit.other(floor)), (-Vec2::Y, Some(hit.b), Some(hit.a)));
    assert_near(hit.speed.to_f64(), 10.0, 0.2);
    assert_near(hit.point.distance(vec2!(2, 0)).to_f64(), 0.0, 0.002);
    assert_eq!(event_kinds(&mut world, 200), []);
    world.body_mut(ball).unwrap().set_velocity(vec2!(0, 5));
    assert_eq!(event_kinds(&mut world, 20), [EventKind::End]);
}

#[test]
fn removing_a_body_ends_its_contacts_under_its_own_name() {
    let mut world = grounded(awake());
    let old = world.spawn(dynamic(0.0, 0.5).tag(1), unit_box()).unwrap();
    run(&mut world, 10);
    world.despawn(old).unwrap();
    let new = world.spawn(dynamic(0.0, 0.5).tag(2), unit_box()).unwrap();
    world.step();
    let events: Vec<_> = world.events().map(|event| (event.kind, event.a.body, event.a.body_tag)).collect();
    assert_eq!((old.index(), &events[..]), (new.index(), &[(EventKind::End, old, 1), (EventKind::Begin, new, 2)][..]));
}

#[test]
fn shapes_collide_only_when_each_is_in_the_others_mask() {
    for (floor_mask, ball_mask, lands) in [(2, 1, true), (4, 1, false), (2, 4, false)] {
        let mut world = world(awake());
        world.spawn(fixed(0.0, -0.5), unit_box().layers(1, floor_mask)).unwrap();
        let ball = world.spawn(dynamic(0.0, 1.0), unit_box().layers(2, ball_mask)).unwrap();
        run(&mut world, 60);
        assert_eq!(position(&world, ball).1 > 0.0, lands);
    }
}

#[test]
fn pyramid_comes_to_rest_without_sleep() {
    let mut world = grounded(awake());
    pyramid(&mut world, Vec2::ZERO, 20);
    run(&mut world, 600);
    let top_speed = |world: &tickback::World| world.bodies().map(|body| body.velocity().length()).max().unwrap();
    let fastest = (0..600).map(|_| {
        world.step();
        top_speed(&world)
    });
    assert_near(fastest.max().unwrap().to_f64(), 0.0, 0.001);
}
