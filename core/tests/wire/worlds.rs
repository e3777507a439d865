//! A world's bodies, shapes and projectiles, as a viewer sees them.

use tickback::stream::*;
use tickback::*;

use crate::link::*;
use crate::scenes::{self, FLIGHT_STEPS, bullet, field_point, firing_range};

fn watch(world: &World) -> Link {
    Link::new(Schema::world(world.capacity()), AMPLE, CALM)
}

fn update(link: &mut Link, world: &World) -> usize {
    link.scene.capture(world, world.steps() as u32, false).unwrap();
    link.update()
}

fn degrees_between(a: Angle, b: Angle) -> Fx {
    (a - b).to_degrees().abs()
}

#[test]
fn a_viewer_sees_every_body_within_the_threshold() {
    let (mut world, mut rng) = (scenes::sumo(), Rng::new(2));
    let mut link = watch(&world);
    for update_number in 0..400 {
        (0..3).for_each(|_| scenes::step_sumo(&mut world, &mut rng));
        link.bytes *= usize::from(update_number != 100);
        update(&mut link, &world);
        assert_eq!(link.receiver.bodies(Fx::ZERO).count(), 33);
        for body in world.bodies() {
            let seen = link.receiver.body(body.id(), Fx::ZERO).unwrap();
            assert!(seen.position.distance(body.position()) < fx!(0.0142) && seen.kind == body.kind());
            assert!(degrees_between(seen.angle, body.angle()) < fx!(0.09));
            assert!(seen.velocity.distance(body.velocity()) < fx!(0.71) && (seen.spin - body.spin()).abs() < fx!(0.08));
        }
    }
    println!("sumo: {} B/s", link.bytes / 15);
}

#[test]
fn shapes_tags_teleports_and_despawns_reach_the_viewer() {
    let mut world = World::new(Capacity::bodies(4), Settings::new()).unwrap();
    let shapes = [
        Shape::circle(fx!(0.25)).at(vec2!(1, -2)).sensor(),
        Shape::capsule(vec2!(-1, 0), vec2!(1, 0.5), fx!(0.125)).tag(u64::MAX),
        Shape::segment(vec2!(-4000, 3), vec2!(4000, 3)),
        Shape::rect(fx!(2), fx!(0.5)),
    ];
    let level = world.spawn_compound(Body::fixed().at(vec2!(-999_000, 5)).tag(1 << 40 | 3), &shapes).unwrap();
    let mut link = watch(&world);
    update(&mut link, &world);
    let seen = link.receiver.shapes().map(|shape| (shape.id, shape.body, shape.tag, shape.geometry, shape.is_sensor));
    let real = world.body(level).unwrap().shapes();
    assert!(seen.eq(real.map(|shape| (shape.id(), level, shape.tag(), shape.geometry(), shape.is_sensor()))));
    world.step();
    assert_eq!(update(&mut link, &world), 0);

    world.body_mut(level).unwrap().teleport(vec2!(3, 4), Angle::QUARTER).unwrap();
    update(&mut link, &world);
    let seen = link.receiver.body(level, Fx::ONE).unwrap();
    assert_eq!((seen.tag, seen.teleports, seen.angle), (1 << 40 | 3, 1, Angle::QUARTER));

    world.despawn(level).unwrap();
    let successor = world.spawn(Body::dynamic(), scenes::CUBE).unwrap();
    update(&mut link, &world);
    assert_eq!((successor.index(), link.receiver.body(level, Fx::ZERO)), (level.index(), None));
    assert_eq!(link.receiver.shapes().map(|shape| shape.body).collect::<Vec<_>>(), [successor]);
}

#[test]
fn projectiles_that_keep_their_course_cost_nothing_however_they_curve() {
    let (mut world, mut rng) = (firing_range(200), Rng::new(3));
    for index in 0..200 {
        let mut some = |bit: u32, most: i32| if index >> bit & 1 == 1 { rng.signed() * most } else { Fx::ZERO };
        let (pull, turn, spin, spin_up) = (Vec2::new(some(0, 3), some(0, 3)), some(1, 2), some(2, 9), some(3, 2));
        let shot = bullet(&mut rng).acceleration(pull).turn_rate(turn).spin(spin).spin_acceleration(spin_up);
        let shot = shot.facing(rng.angle()).beam(Fx::from(index % 3)).lifetime(9999);
        world.fire(shot.kind(index as u16).order(-index as i16).word(rng.next_u32())).unwrap();
    }
    let mut link = watch(&world);
    assert!(update(&mut link, &world) > 2000);
    for _ in 0..20 * 30 {
        (0..3).for_each(|_| world.step());
        let predicted: Vec<_> = link.receiver.projectiles(fx!(0.05001)).collect();
        assert_eq!((update(&mut link, &world), predicted.len()), (0, 200), "at step {}", world.steps());
        for (seen, real) in predicted.iter().zip(world.projectiles()) {
            assert!(seen.position.distance(real.position()) < fx!(0.015));
            assert!(degrees_between(seen.facing, real.facing()) < fx!(0.12));
            assert_eq!((seen.id, seen.age, seen.kind), (real.id(), real.age(), real.kind()));
            assert_eq!((seen.order, seen.word), (real.order(), real.word()));
            assert!((seen.length - real.length()).abs().max((seen.radius - real.radius()).abs()) < fx!(0.001));
        }
    }
}

struct Outcome {
    bytes_a_second: usize,
    /// The share that are within 2 cm, 300 ms after they were steered or fired.
    right: f64,
}

/// 1,000 bullets at 60 Hz, with 20 updates a second, a 100 ms round trip and 5% loss each way. A hundred change course
/// each second, in batches every `period` ticks.
fn watch_bullets(detail: Detail, budget: Budget, period: u32) -> Outcome {
    const SETTLING: u32 = 18;
    const WARM_UP: u32 = 300;
    const SECONDS: u32 = 60;
    let (mut world, mut rng) = (firing_range(1000), Rng::new(4));
    let weather = Weather { delay: 3, loss: 5, ..CALM };
    let mut link = Link::new(Schema::world(world.capacity()).detail(detail), budget, weather);
    for index in 0..1000 {
        world.fire(bullet(&mut rng).lifetime(1 + index % FLIGHT_STEPS)).unwrap();
    }
    let (mut changed_at, mut checked, mut right) = ([0; 1000], 0, 0);
    for tick in 1..=WARM_UP + 60 * SECONDS {
        world.step();
        while world.projectile_count() < 1000 {
            changed_at[world.fire(bullet(&mut rng)).unwrap().index() as usize] = tick;
        }
        let ids: Vec<_> = world.projectiles().map(|shot| shot.id()).collect();
        // One tick after an update, which is the worst moment.
        let steered =
            if tick % period == 1 % period { tick * 100 / 60 - tick.saturating_sub(period) * 100 / 60 } else { 0 };
        for nth in 0..steered {
            let shot = world.projectile(ids[((tick * 100 / 60 + nth) * 7 % 1000) as usize]).unwrap();
            let (id, course) = (shot.id(), shot.def().velocity((field_point(&mut rng) - shot.position()) / 4));
            world.steer(id, course).unwrap();
            changed_at[id.index() as usize] = tick;
        }
        if tick % 3 == 0 {
            link.scene.capture(&world, tick, false).unwrap();
            link.send();
        }
        link.tick();
        if tick <= WARM_UP {
            link.bytes = 0;
            continue;
        }
        let due = |id: ProjectileId| changed_at[id.index() as usize] + SETTLING == tick;
        let is_right = |seen: &SeenProjectile| {
            due(seen.id)
                && world.projectile(seen.id).is_ok_and(|real| real.position().distance(seen.position) <= fx!(0.02))
        };
        checked += ids.iter().filter(|&&id| due(id)).count();
        right += link.receiver.projectiles(link.lag(tick)).filter(is_right).count();
    }
    assert!(checked > 280 * SECONDS as usize);
    Outcome { bytes_a_second: link.bytes / SECONDS as usize, right: right as f64 / checked as f64 }
}

#[test]
fn a_viewer_of_a_thousand_bullets_is_within_2_cm_on_8000_bytes_a_second() {
    let (field, limited) =
        (Detail::new().area(vec2!(-50, -50), vec2!(50, 50)), Budget::per_update(400).overhead(OVERHEAD));
    for (name, detail, budget, period) in [
        ("changes spread out", field, limited, 1),
        ("changes all at once", field, limited, 60),
        ("no budget", field, AMPLE, 1),
        ("default detail, no budget", Detail::new(), AMPLE, 1),
    ] {
        let Outcome { bytes_a_second, right } = watch_bullets(detail, budget, period);
        println!("bullets, {name}: {bytes_a_second} B/s, {:.2}% within 2 cm", right * 100.0);
        assert!(bytes_a_second <= 8000 && right >= 0.99, "{name}");
    }
}
