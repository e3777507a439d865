//! Projectiles, against integrated courses and brute-force geometry.

use std::collections::BTreeSet;

use proptest::prelude::*;
use proptest::sample::select;
use tickback::{
    Angle, Body, Capacity, Error, Figure, Fx, Ink, Projectile, ProjectileEvent, ProjectileId, Rng, Settings, Shape,
    Snapshot, Vec2, World, fx, vec2,
};

use crate::property::seeded;
use crate::reference::{Outline, outlines};
use crate::scenes::{at, block, floats, random_point, random_shape};

const ALL: u32 = u32::MAX;

fn range(projectiles: u32) -> World<'static> {
    World::new(Capacity::bodies(200).projectiles(projectiles), Settings::new().gravity(Vec2::ZERO)).unwrap()
}

fn run(world: &mut World, steps: u32) -> Vec<ProjectileEvent> {
    let step = |_| {
        world.step();
        world.projectile_events().collect::<Vec<_>>()
    };
    (0..steps).flat_map(step).collect()
}

#[track_caller]
fn assert_near(found: Vec2, expected: [f64; 2], within: f64) {
    let [x, y] = floats(found);
    assert!((x - expected[0]).hypot(y - expected[1]) <= within, "{found:?} is not {expected:?}");
}

#[test]
fn a_course_agrees_with_numerical_integration() {
    let check = |velocity: Vec2, acceleration: Vec2, turn_rate: Fx, spin: Fx, spin_gain: Fx| {
        let mut world = range(1);
        let shot = Projectile::new(Vec2::X, velocity).acceleration(acceleration).turn_rate(turn_rate);
        let id = world.fire(shot.spin(spin).spin_acceleration(spin_gain)).unwrap();
        let ([vx, vy], [ax, ay], rate) = (floats(velocity), floats(acceleration), turn_rate.to_f64());
        let velocity = |t: f64| {
            let ((sin, cos), x, y) = ((rate * t).sin_cos(), vx + ax * t, vy + ay * t);
            [x * cos - y * sin, x * sin + y * cos]
        };
        let mut place = [1.0, 0.0];
        for step in 0..300 {
            // Simpson's rule.
            let [a, b, c] = [0.0, 0.5, 1.0].map(|part| velocity((f64::from(step) + part) / 60.0));
            place = [0, 1].map(|axis| place[axis] + (a[axis] + 4.0 * b[axis] + c[axis]) / 360.0);
            world.step();
            let (shot, t) = (world.projectile(id).unwrap(), f64::from(step + 1) / 60.0);
            assert_near(shot.position(), place, 1e-4);
            assert_near(shot.velocity(), c, 1e-5);
            let facing = (rate + spin.to_f64()) * t + spin_gain.to_f64() * t * t / 2.0;
            assert_near(shot.facing().direction(), [facing.cos(), facing.sin()], 1e-6);
            assert_eq!(shot.age(), step + 1);
        }
    };
    let within =
        |limits: &'static [f64]| (select(limits), -1.0..1.0).prop_map(|(limit, share)| Fx::from_f64(limit * share));
    let vector = |limits: &'static [f64]| {
        (select(limits), -1.0..1.0, -1.0..1.0).prop_map(|(limit, x, y)| at(limit * x, limit * y))
    };
    proptest!(seeded(60), |(
        velocity in vector(&[20.0]),
        acceleration in vector(&[0.0, 4.0, 8.0]),
        turn_rate in within(&[0.0, 0.001, 0.03, 1.0, 9.0]),
        spin in within(&[5.0]),
        spin_gain in within(&[2.0]),
    )| check(velocity, acceleration, turn_rate, spin, spin_gain));
}

/// Static, drifting and sleeping shapes of every form.
fn clutter(world: &mut World, rng: &mut Rng) {
    for index in 0..40 {
        let body = match index % 4 {
            0 => Body::kinematic().velocity(random_point(rng, 12)),
            1 => Body::dynamic().mass(Fx::ONE),
            _ => Body::fixed(),
        };
        world.spawn(body.at(random_point(rng, 25)), random_shape(rng).layers(1 << (index % 3), 0)).unwrap();
    }
}

#[test]
fn hits_agree_with_brute_force() {
    let (mut rng, mut world, mut hits) = (Rng::new(2), range(512), 0);
    clutter(&mut world, &mut rng);
    for _ in 0..200 {
        while world.projectile_count() < 120 {
            let speed = [10, 60, 280][rng.below(3) as usize];
            let shot = Projectile::new(random_point(&mut rng, 25), random_point(&mut rng, speed));
            let shot = shot.radius(rng.range(fx!(0.01), fx!(0.4))).turn_rate(Fx::from_int(rng.below(2) as i32));
            let length = if rng.below(8) == 0 { fx!(3) } else { Fx::ZERO };
            let shot =
                if length == Fx::ZERO { shot } else { shot.turn_rate(Fx::ZERO).beam(length).facing(rng.angle()) };
            world.fire(shot.mask(rng.below(7) + 1).lifetime(20)).unwrap();
        }
        // The same courses in an empty world say where each would end the step.
        let mut empty = range(512);
        let shots: Vec<_> = world.projectiles().map(|shot| (shot.id(), shot.def(), shot.mask())).collect();
        let twins: Vec<_> = shots.iter().map(|(_, shot, _)| empty.fire(*shot).unwrap()).collect();
        let starts: Vec<_> = empty.projectiles().map(|shot| shot.position()).collect();
        let before = outlines(&world);
        empty.step();
        let events = run(&mut world, 1);
        for (((id, _, mask), twin), start) in shots.into_iter().zip(twins).zip(starts) {
            let twin = empty.projectile(twin).unwrap();
            let tip = start + twin.facing().direction() * twin.length();
            let (own, [x, y]) = (Outline::new(&[start, tip], twin.radius().to_f64()), floats(twin.position() - start));
            let meetings = before.iter().filter_map(|(shape, outline)| {
                let shape = world.shape(*shape).unwrap();
                let [dx, dy] = floats(world.body(shape.body()).unwrap().velocity() / 60);
                let is_seen = shape.layers().0 & mask != 0 && own.distance(outline) < 8.0;
                Some((is_seen.then(|| own.cast([x - dx, y - dy], outline))??, shape.id()))
            });
            let expected = meetings.min_by(|a, b| a.partial_cmp(b).unwrap());
            let found = events.iter().find(|event| event.id == id).and_then(|event| event.hit);
            assert_eq!(found.map(|hit| hit.target.shape), expected.map(|(_, shape)| shape), "{twin:?}");
            if let (Some(hit), Some((fraction, _))) = (found, expected) {
                assert!((hit.fraction.to_f64() - fraction).abs() < 1e-3, "{hit:?} against {fraction}");
                assert!(world.projectile(id).is_err());
                hits += 1;
            }
        }
    }
    assert!(hits > 250, "only {hits} hits were compared");
}

fn random_shot(rng: &mut Rng) -> Projectile {
    let speed = [2, 15, 90, 280][rng.below(4) as usize];
    let shot = Projectile::new(random_point(rng, 25), random_point(rng, speed)).lifetime(rng.below(150) + 1);
    let shot = shot.radius(rng.range(fx!(0.01), fx!(0.3))).pierce(rng.below(8)).mask(rng.below(7) + 1);
    match rng.below(8) {
        0 => shot.acceleration(random_point(rng, 60)),
        1 => shot.turn_rate(rng.signed() * 6).acceleration(random_point(rng, 3)),
        2 => shot.beam(rng.unit() * 5).spin(rng.signed() * 9),
        3 | 4 => shot.bounce(rng.below(8)),
        _ => shot,
    }
}

#[test]
fn rollbacks_reloads_and_the_grids_change_nothing() {
    // The first has no grids, and is never rolled back.
    let (mut plain, mut rolled, mut loaded) = (range(511), range(512), range(600));
    let (mut slot, mut hits, mut grazed) = (Snapshot::new(rolled.capacity()).unwrap(), 0, 0);
    let play = |world: &mut World, seed: u64| {
        let mut rng = Rng::new(seed);
        (0..12.min(511 - world.projectile_count())).for_each(|_| _ = world.fire(random_shot(&mut rng)).unwrap());
        let moved = world.bodies().nth(rng.below(40) as usize).unwrap().id();
        world.body_mut(moved).unwrap().teleport(random_point(&mut rng, 25), rng.angle()).unwrap();
        world.step();
        world.grazes(random_point(&mut rng, 20), fx!(4)).map(|shot| shot.id()).collect::<Vec<_>>()
    };
    [&mut plain, &mut rolled].into_iter().for_each(|world| clutter(world, &mut Rng::new(3)));
    for frame in 0..400 {
        loaded.load_bytes(&plain.to_bytes()).unwrap();
        rolled.save(&mut slot).unwrap();
        (0..frame % 5).for_each(|wrong| drop(play(&mut rolled, 1000 + frame * 5 + wrong)));
        rolled.restore(&slot).unwrap();
        rolled.validate();
        let near = play(&mut plain, frame);
        assert_eq!((play(&mut rolled, frame), rolled.checksum()), (near.clone(), plain.checksum()), "frame {frame}");
        assert_eq!((play(&mut loaded, frame), loaded.checksum()), (near.clone(), plain.checksum()));
        hits += plain.projectile_events().filter(|event| event.hit.is_some()).count();
        grazed += near.len();
    }
    assert!(hits > 1000 && grazed > 500, "{hits} hits, {grazed} grazes");
}

#[test]
fn none_tunnel_at_400_metres_a_second() {
    for (tick_rate, wall_speed) in [(20, 0), (60, 0), (60, -400), (240, 90)] {
        let (mut rng, mut world) = (Rng::new(4), range(1000));
        world.set_settings(world.settings().tick_rate(tick_rate)).unwrap();
        let wall = Body::kinematic().at(vec2!(30, 0)).velocity(Vec2::X * wall_speed);
        world.spawn(wall, Shape::segment(vec2!(0, -50), vec2!(0, 50))).unwrap();
        for _ in 0..1000 {
            let heading = Angle::from_degrees(rng.signed() * 25).direction();
            let shot = Projectile::new(random_point(&mut rng, 10), (heading * 400).clamp_length(fx!(400)));
            world.fire(shot.radius(fx!(0.001))).unwrap();
        }
        assert_eq!(run(&mut world, tick_rate).iter().filter(|event| event.hit.is_some()).count(), 1000);
    }
}

#[test]
fn bouncing_shots_never_leave_a_closed_box() {
    let (mut rng, mut world) = (Rng::new(5), range(600));
    let corners = [vec2!(-2, -1), vec2!(2, -1.5), vec2!(3, 1), vec2!(-2, 1)];
    (0..4).for_each(|i| _ = world.spawn(Body::fixed(), Shape::segment(corners[i], corners[(i + 1) % 4])).unwrap());
    for index in 0..100 {
        let shot = Projectile::new(Vec2::ZERO, random_point(&mut rng, 3 + index * 2)).radius(fx!(0.001));
        world.fire(shot.bounce(ALL).acceleration(Vec2::Y * -(index % 2 * 10))).unwrap();
    }
    assert!(run(&mut world, 300).len() > 10_000);
    let room = Outline::new(&corners, 0.0);
    assert_eq!(world.projectiles().filter(|shot| room.holds(floats(shot.position()))).count(), 100);
}

#[test]
fn a_bounce_is_a_mirror_image_and_keeps_its_height() {
    let mut world = range(4);
    block(&mut world, [-100.0, -1.0], [100.0, 0.0]);
    let ball = |x, velocity| Projectile::new(at(x, 2.05), velocity).bounce(ALL);
    let straight = world.fire(ball(0.0, vec2!(3, -7))).unwrap();
    let falling = world.fire(ball(5.0, Vec2::X).acceleration(vec2!(0, -10))).unwrap();
    let hit = run(&mut world, 60)[0].hit.unwrap();
    assert_near(hit.point, [6.0 / 7.0, 0.0], 1e-6);
    assert_near(hit.normal, [0.0, 1.0], 1e-6);
    assert_near(world.projectile(straight).unwrap().position(), [3.0, 5.05], 1e-6);
    run(&mut world, 500);
    let ball = world.projectile(falling).unwrap();
    let height = ball.position().y.to_f64() + ball.velocity().y.to_f64().powi(2) / 20.0;
    assert!((height - 2.05).abs() < 0.02, "{height}");
}

#[test]
fn a_moving_bat_adds_twice_its_speed() {
    let mut world = range(1);
    world.spawn(Body::kinematic().velocity(vec2!(5, 0)), Shape::rect(fx!(0.1), fx!(1))).unwrap();
    let id = world.fire(Projectile::new(vec2!(3, 0), vec2!(-10, 0)).bounce(ALL)).unwrap();
    assert_eq!(run(&mut world, 30).len(), 1);
    assert_near(world.projectile(id).unwrap().velocity(), [20.0, 0.0], 1e-6);
}

#[test]
fn a_shot_pierces_each_enemy_once_in_order_and_stops_at_the_wall() {
    for speed in [1, 400] {
        let mut world = range(1);
        let mut spawn = |x, layer| world.spawn(Body::fixed().at(at(x, 0.0)), Shape::circle(fx!(0.6)).layers(layer, 0));
        let [wall, far, near, owner, behind] =
            [(4.0, 1), (2.5, 2), (2.0, 2), (0.0, 2), (5.0, 2)].map(|(x, layer)| spawn(x, layer).unwrap());
        world.fire(Projectile::new(Vec2::ZERO, Vec2::X * speed).pierce(2).owner(owner).kind(7).word(9)).unwrap();
        let events = run(&mut world, 600);
        let seen: Vec<_> = events.iter().map(|event| (event.hit.unwrap().target.body, event.expired)).collect();
        assert_eq!(seen, [(near, false), (far, false), (wall, true)], "and never {behind:?}");
        assert_eq!((events[2].kind, events[2].word, events[2].owner), (7, 9, Some(owner)));
        assert_near(events[2].position, [3.35, 0.0], 1e-6);
    }
}

#[test]
fn a_body_placed_on_a_beam_is_hit_once_for_each_visit() {
    let mut world = range(1);
    let body = world.spawn(Body::kinematic().at(vec2!(5, 3)), Shape::circle(fx!(0.3))).unwrap();
    world.fire(Projectile::default().beam(fx!(10)).pierce(ALL)).unwrap();
    let visit = |y| {
        world.body_mut(body).unwrap().teleport(at(5.0, y), Angle::ZERO).unwrap();
        run(&mut world, 3).len()
    };
    assert_eq!([3.0, 0.0, 0.1, 3.0, 0.0].map(visit), [0, 1, 0, 0, 1]);
}

#[test]
fn a_spinning_beam_skips_nothing() {
    let mut world = range(1);
    let posts = (1..50).map(|post| Body::fixed().at(Angle::from_ratio(post, 50).direction() * 19));
    let posts: Vec<_> = posts.map(|post| world.spawn(post, Shape::circle(fx!(0.02))).unwrap()).collect();
    world.fire(Projectile::default().beam(fx!(20)).radius(fx!(0.01)).spin(Fx::PI * 2).pierce(ALL)).unwrap();
    assert_eq!(run(&mut world, 60).iter().map(|event| event.hit.unwrap().target.body).collect::<Vec<_>>(), posts);
}

#[test]
fn sensors_are_hit_on_request_and_one_way_shapes_from_above() {
    let mut world = range(4);
    world.spawn(Body::fixed(), Shape::rect(fx!(1), fx!(0.5)).one_way()).unwrap();
    world.spawn(Body::fixed().at(vec2!(9, 0)), Shape::circle(fx!(1)).sensor()).unwrap();
    let shot = |x, side: f64| Projectile::new(at(x, side * 2.0), at(0.0, side * -5.0));
    let ids = [shot(0.0, 1.0), shot(0.0, -1.0), shot(9.0, 1.0), shot(9.0, 1.0).with_sensors()]
        .map(|shot| world.fire(shot).unwrap());
    assert_eq!(run(&mut world, 60).iter().map(|event| event.id).collect::<BTreeSet<_>>(), [ids[0], ids[3]].into());
}

#[test]
fn a_shot_expires_at_its_lifetime_or_the_edge_of_the_world() {
    let mut world = range(2);
    let aged = world.fire(Projectile::new(Vec2::ZERO, vec2!(6, 0)).lifetime(10)).unwrap();
    let strayed = world.fire(Projectile::new(vec2!(999_999.05, 0), vec2!(6, 0))).unwrap();
    assert_eq!(run(&mut world, 9), []);
    let events = run(&mut world, 1);
    assert_eq!(
        events.iter().map(|event| (event.id, event.hit, event.expired)).collect::<Vec<_>>(),
        [(aged, None, true), (strayed, None, true)]
    );
    assert_near(events[0].position, [1.0, 0.0], 1e-6);
    assert_eq!(world.projectile_count(), 0);
}

#[test]
fn steering_and_a_new_tick_rate_keep_the_place_and_the_age() {
    let mut world = range(1);
    let id = world.fire(Projectile::new(Vec2::ZERO, vec2!(2, 0)).lifetime(200)).unwrap();
    run(&mut world, 60);
    world.steer(id, world.projectile(id).unwrap().def().velocity(vec2!(0, 3))).unwrap();
    run(&mut world, 60);
    world.set_settings(world.settings().tick_rate(30)).unwrap();
    run(&mut world, 30);
    assert_near(world.projectile(id).unwrap().position(), [2.0, 6.0], 1e-6);
    assert_eq!((run(&mut world, 49).len(), run(&mut world, 1).len()), (0, 1));
}

#[test]
fn a_refused_split_or_shot_changes_nothing() {
    let mut world = range(3);
    let (id, child) = (world.fire(Projectile::default()).unwrap(), Projectile::default().kind(1));
    let before = world.checksum();
    assert!(matches!(world.split(id, [child; 4].into_iter()), Err(Error::Full { capacity: 3, .. })));
    let refusal = world.split(id, [child, child.radius(fx!(64))].into_iter()).unwrap_err();
    assert_eq!(refusal.to_string(), "projectile radius 64 is outside 0.001..=50; lengths are metres, not pixels");
    assert!(world.fire(child.velocity(vec2!(300, 300))).is_err() && world.fire(child.lifetime(0)).is_err());
    assert!(world.steer(id, child.beam(Fx::ONE).bounce(1)).is_err() && world.cancel(ProjectileId::default()).is_err());
    assert_eq!(world.checksum(), before);
    world.split(id, [child; 3].into_iter()).unwrap();
    assert!(world.projectile(id).is_err());
    assert_eq!(world.projectiles().map(|shot| shot.kind()).collect::<Vec<_>>(), [1; 3]);
}

#[test]
fn grazes_and_cancelling_agree_with_distances() {
    let (mut rng, mut world) = (Rng::new(6), range(2000));
    for index in 0..2000 {
        let shot = Projectile::new(random_point(&mut rng, 8), random_point(&mut rng, 40));
        world.fire(shot.kind(index % 2)).unwrap();
    }
    run(&mut world, 3);
    let (center, disc) = (vec2!(1, 2), Outline::new(&[vec2!(1, 2)], 1.5));
    let within = |world: &World, back: Fx| -> Vec<_> {
        let path = |shot: &tickback::ProjectileRef| {
            Outline::new(&[shot.position(), shot.position() - shot.velocity() * back], 0.05)
        };
        world
            .projectiles()
            .filter(|shot| path(shot).distance(&disc) <= 0.0)
            .map(|shot| (shot.id(), shot.kind()))
            .collect()
    };
    let (passed, mut inside) = (within(&world, Fx::ONE / 60), within(&world, Fx::ZERO));
    assert!(passed.len() > inside.len() && inside.len() > 20);
    assert_eq!(world.grazes(center, fx!(1.5)).map(|shot| (shot.id(), shot.kind())).collect::<Vec<_>>(), passed);
    let (count, all) = (world.cancel_within(center, fx!(1.5), |shot| shot.kind() == 1), inside.len());
    inside.retain(|&(_, kind)| kind == 0);
    assert_eq!((count as usize, within(&world, Fx::ZERO)), (all - inside.len(), inside));
}

#[test]
fn shots_on_course_cost_nothing_to_save() {
    let copied = [0, 10_000].map(|count| {
        let (mut rng, mut world) = (Rng::new(7), range(10_000));
        (0..count).for_each(|_| _ = world.fire(random_shot(&mut rng).lifetime(99)).unwrap());
        let mut slot = Snapshot::new(world.capacity()).unwrap();
        world.save(&mut slot).unwrap();
        run(&mut world, 20);
        world.save_counting(&mut slot).unwrap()
    });
    assert_eq!(copied[0], copied[1]);
}

#[test]
fn debug_drawing_shows_discs_and_beams() {
    let mut world = range(2);
    world.fire(Projectile::new(vec2!(1, 2), Vec2::X).radius(Fx::HALF)).unwrap();
    world.fire(Projectile::default().beam(fx!(3)).facing(Angle::QUARTER).radius(Fx::HALF)).unwrap();
    let mut centers = Vec::new();
    world.draw(|figure, ink| match (figure, ink) {
        (Figure::Circle { center, radius }, Ink::Projectile) if radius == Fx::HALF => centers.push(center),
        other => assert!(matches!(other, (Figure::Line { .. }, Ink::Projectile))),
    });
    assert_eq!(centers, [vec2!(1, 2), Vec2::ZERO, vec2!(0, 3)]);
}
