//! No result depends on a capacity. Borrowed storage that is full says so, and keeps the level solid.

use tickback::{
    Body, BodyId, Capacity, Error, EventKind, Filter, Fx, Joint, Memory, Projectile, Settings, Shape, Snapshot, Vec2,
    World, fx, vec2,
};

use crate::scenes::*;

fn chain_floor(world: &mut World) {
    let points: Vec<_> = (0..=400).map(|i| at(20.0 - f64::from(i) / 10.0, 0.0)).collect();
    let segments = points.windows(2).map(|pair| Shape::segment(pair[0], pair[1]));
    world.spawn_shapes(Body::fixed(), segments).unwrap();
}

fn crates_on_a_chain(world: &mut World) -> Vec<BodyId> {
    chain_floor(world);
    (0..4).map(|i| world.spawn(dynamic(f64::from(i) * 5.0 - 8.0, 2.0), Shape::rect(fx!(1), fx!(1))).unwrap()).collect()
}

fn wall_from_the_top(world: &mut World) -> Vec<BodyId> {
    ground_at(world, Vec2::ZERO);
    let halves = [-0.25, 0.25].map(|x| Shape::rect(fx!(0.25), fx!(0.5)).at(at(x, 0.0)));
    let place = |i: i32| dynamic(f64::from(i % 10), 9.5 - f64::from(i / 10));
    (0..100).map(|i| world.spawn_compound(place(i), &halves).unwrap()).collect()
}

fn units_with_sensors(world: &mut World) {
    let shapes = [Shape::circle(fx!(0.3)), Shape::circle(fx!(3)).sensor()];
    for i in 0..200 {
        world.spawn_compound(dynamic(f64::from(i % 50) * 2.0, f64::from(i / 50) * 2.0), &shapes).unwrap();
    }
}

fn beams_across_circles(world: &mut World) {
    for i in 0..30 {
        world.spawn(Body::kinematic().at(at(f64::from(i) * 3.0 + 2.0, 0.0)), Shape::circle(fx!(1))).unwrap();
    }
    for i in 0..4 {
        let beam = Projectile::new(at(0.0, f64::from(i) * 0.1), Vec2::ZERO).beam(fx!(100)).pierce(u32::MAX);
        world.fire(beam.lifetime(1000)).unwrap();
    }
}

/// The radius is a hundredth of the step's number, plus one.
fn swell_on_every_step(world: &mut World, bodies: i32, steps: i32) {
    let circle = |step: i32| Shape::circle(Fx::ONE + Fx::from_ratio(step, 100));
    let spawn = |i: i32| world.spawn(Body::kinematic().at(vec2!(0, 20) * i).rewindable(), circle(0)).unwrap();
    let ids: Vec<_> = (0..bodies).map(spawn).collect();
    for step in 1..=steps {
        for &id in &ids {
            let shape = world.body(id).unwrap().shapes().next().unwrap().id();
            world.set_shape(shape, circle(step)).unwrap();
        }
        world.step();
    }
}

#[track_caller]
fn shortage(result: Result<(), Error>) -> (&'static str, u32, u32) {
    let Err(Error::OutOfRoom { what, needed, capacity, .. }) = result else { panic!("{result:?}") };
    (what, needed, capacity)
}

#[test]
fn large_crates_rest_on_a_fine_chain() {
    let mut world = World::new(Capacity::bodies(16).shapes(1000), Settings::new()).unwrap();
    let crates = crates_on_a_chain(&mut world);
    run(&mut world, 240);
    crates.iter().for_each(|&id| assert_near(position(&world, id).1, 1.0, 0.01));
    assert!(world.contact_count() >= 4 * 20);
}

#[test]
fn a_wall_of_compound_crates_stands() {
    let mut world = World::new(Capacity::bodies(103), Settings::new()).unwrap();
    let crates = wall_from_the_top(&mut world);
    run(&mut world, 240);
    for (i, &id) in (0..).zip(&crates) {
        assert_near(position(&world, id).1, 9.5 - f64::from(i / 10), 0.05);
    }
}

#[test]
fn every_visitor_of_every_sensor_enters() {
    let mut world = World::new(Capacity::bodies(200), weightless()).unwrap();
    units_with_sensors(&mut world);
    // Each unit sees those that are 2 m or 2.83 m away: along the rows, along the columns and along both diagonals.
    let pairs = 49 * 4 + 50 * 3 + 2 * 49 * 3;
    assert_eq!(event_kinds(&mut world, 2), vec![EventKind::Enter; 2 * pairs]);
}

#[test]
fn a_beam_hits_each_shape_that_it_lies_across_once() {
    let mut world = World::new(Capacity::bodies(30).projectiles(4), weightless()).unwrap();
    beams_across_circles(&mut world);
    let hits = (0..60).map(|_| {
        world.step();
        world.projectile_event_count()
    });
    assert_eq!(hits.sum::<usize>(), 4 * 30);
}

#[test]
fn the_past_has_the_shape_of_each_step() {
    for (capacity, bodies) in [(Capacity::bodies(1).history(1, 60), 1), (Capacity::new(), 9)] {
        let mut world = World::new(capacity, weightless()).unwrap();
        swell_on_every_step(&mut world, bodies, 200);
        let [mut restored, mut loaded] = [(); 2].map(|()| World::new(capacity, weightless()).unwrap());
        restored.restore(&saved(&world)).unwrap();
        loaded.load_bytes(&saved(&world).to_bytes().unwrap()).unwrap();
        assert_eq!([restored.checksum(), loaded.checksum()], [world.checksum(); 2]);
        for (world, step) in [&world, &restored, &loaded].into_iter().flat_map(|it| (140..=200).map(move |n| (it, n))) {
            let from = vec2!(-10, 0) + vec2!(0, 20) * (bodies - 1);
            let hit = world.past(step, Fx::ZERO).unwrap().cast_ray(from, vec2!(10, 0), Filter::new()).unwrap();
            assert_near(hit.distance.to_f64(), 9.0 - step as f64 / 100.0, 1e-6);
        }
    }
}

#[test]
fn the_past_keeps_its_poses_as_more_bodies_become_rewindable() {
    let mut world = World::new(Capacity::new(), weightless()).unwrap();
    let mut ids = Vec::new();
    for i in 0..40 {
        ids.push(world.spawn(Body::kinematic().at(vec2!(0, 2) * i).velocity(vec2!(60, 0)).rewindable(), unit_box()));
        world.step();
    }
    for (born, step) in (0..40).flat_map(|born| (born + 1..=40).map(move |step| (born, step))) {
        let (place, _) = world.past(step, Fx::ZERO).unwrap().pose(ids[born as usize].unwrap()).unwrap();
        assert_near((place - at((step - born) as f64, 2.0 * born as f64)).length().to_f64(), 0.0, 1e-6);
    }
}

/// A little of everything, and more of each than a new world has room for.
fn fill(world: &mut World) {
    let crates = wall_from_the_top(world);
    for pair in crates.windows(2) {
        let pivot = world.body(pair[0]).unwrap().position();
        world.add_joint(pair[0], pair[1], Joint::revolute(pivot)).unwrap();
    }
    world.spawn(fixed(5.0, 5.0), Shape::circle(fx!(8)).sensor()).unwrap();
    for i in 0..600 {
        world.fire(Projectile::new(at(-1.0, f64::from(i) / 60.0), vec2!(5, 0)).pierce(u32::MAX)).unwrap();
    }
}

#[test]
fn a_world_that_has_not_grown_takes_any_state_and_plays_on_alike() {
    let limited = Capacity::bodies(102).projectiles(600).contacts(0).overlaps(0).events(0);
    let mut first = World::new(limited, Settings::new()).unwrap();
    fill(&mut first);
    run(&mut first, 20);
    let mut worlds = [limited, limited, Capacity::new()].map(|capacity| World::new(capacity, awake()).unwrap());
    worlds[0].restore(&saved(&first)).unwrap();
    worlds[1..].iter_mut().for_each(|world| world.load_bytes(&first.to_bytes()).unwrap());
    for _ in 0..60 {
        first.step();
        for world in &mut worlds {
            world.step();
            assert_eq!(world.checksum(), first.checksum());
        }
    }
    assert_eq!(first.check_room(), Ok(()));
}

/// The last pair is parting, so it is kept as it is, but would end if it were measured again.
#[test]
fn a_contact_that_just_finds_the_pool_full_is_kept_as_it_is_with_more_room() {
    let [fresh, grown] = [false, true].map(|has_grown| {
        let mut world = World::new(Capacity::new(), weightless()).unwrap();
        if has_grown {
            let empty = saved(&world);
            wall_from_the_top(&mut world);
            world.step();
            world.restore(&empty).unwrap();
        }
        let places = (0..65).flat_map(|i| [0.0, if i == 0 { 5.0 } else { 1.01 }].map(|x| (x, f64::from(3 * i))));
        let ids: Vec<_> = places.map(|(x, y)| world.spawn(dynamic(x, y), Shape::circle(Fx::HALF)).unwrap()).collect();
        world.step();
        world.body_mut(ids[1]).unwrap().set_velocity(vec2!(-300, 0));
        world.body_mut(ids[129]).unwrap().set_velocity(vec2!(2, 0));
        world.step();
        (world.contact_count(), world.checksum())
    });
    assert_eq!((fresh, fresh.0), (grown, 65));
}

#[test]
fn a_loaded_world_forgets_the_shape_of_a_body_that_lived_for_one_step() {
    let [mut world, mut loaded] = [(); 2].map(|()| World::new(Capacity::new(), Settings::new()).unwrap());
    world.step();
    let grenade = world.spawn(Body::dynamic().rewindable(), unit_box()).unwrap();
    world.step();
    world.despawn(grenade).unwrap();
    world.record_poses();
    loaded.load_bytes(&world.to_bytes()).unwrap();
    [&mut world, &mut loaded].into_iter().for_each(|world| run(world, 130));
    assert_eq!(loaded.checksum(), world.checksum());
}

#[test]
fn former_shapes_fit_borrowed_storage_again_once_they_are_few() {
    let capacity = Capacity::bodies(1).history(4, 20);
    for steps in 21..60 {
        let (mut world, mut small) = (World::new(capacity, weightless()).unwrap(), borrowed(capacity, weightless()));
        swell_on_every_step(&mut world, 1, steps);
        assert_eq!(shortage(small.restore(&saved(&world))).1, 20);
        run(&mut world, 6);
        small.restore(&saved(&world)).unwrap();
        for step in steps - 14..=steps {
            let past = small.past(step as u64, Fx::ZERO).unwrap();
            let hit = past.cast_ray(vec2!(-10, 0), vec2!(10, 0), Filter::new()).unwrap();
            assert_near(hit.distance.to_f64(), 9.0 - f64::from(step) / 100.0, 1e-6);
        }
    }
}

#[test]
fn a_stated_limit_refuses_a_spawn_and_no_limit_does_not() {
    let spawned = |capacity| {
        let mut world = World::new(capacity, Settings::new()).unwrap();
        (0..5000).take_while(|&i| world.spawn(fixed(f64::from(i), 0.0), unit_box()).is_ok()).count()
    };
    assert_eq!([Capacity::bodies(70), Capacity::new()].map(spawned), [70, 5000]);
}

#[test]
fn borrowed_storage_that_is_full_names_the_pool_and_the_size_that_would_do() {
    let roomy = Capacity::bodies(200).shapes(1000).contacts(2000).overlaps(2000).projectiles(100).history(20, 60);
    type WithRoom = fn(Capacity, u32) -> Capacity;
    type Build = fn(&mut World);
    let scenes: [(_, Build, WithRoom); 4] = [
        ("contacts", |world| drop(wall_from_the_top(world)), Capacity::contacts),
        ("sensor overlaps", units_with_sensors, Capacity::overlaps),
        ("events", units_with_sensors, Capacity::events),
        ("projectile events", beams_across_circles, Capacity::events),
    ];
    for (pool, build, with_room) in scenes {
        let first_step = |room: u32| {
            let mut world = borrowed(with_room(roomy, room), weightless());
            build(&mut world);
            world.step();
            world.check_room()
        };
        let (what, needed, capacity) = shortage(first_step(50));
        assert_eq!((what, capacity), (pool, 50));
        assert!(first_step(needed - 1).is_err() && first_step(needed).is_ok(), "{needed} {pool}");
    }

    let mut world = borrowed(roomy.projectiles(4).events(500), weightless());
    beams_across_circles(&mut world);
    world.step();
    assert_eq!(shortage(world.check_room()), ("pierced shapes", 120, 72));

    let mut world = borrowed(roomy.history(1, 60), weightless());
    swell_on_every_step(&mut world, 1, 10);
    assert_eq!(shortage(world.check_room()), ("former shapes of rewindable bodies", 5, 4));
}

#[test]
fn a_shortage_lasts_until_an_earlier_state_is_restored() {
    let mut world = borrowed(Capacity::bodies(103).contacts(100), awake());
    let before = saved(&world);
    let crates = wall_from_the_top(&mut world);
    world.step();
    crates.into_iter().for_each(|id| world.despawn(id).unwrap());
    world.step();
    assert!(world.dropped_contacts() == 0 && world.check_room().is_err());
    world.restore(&before).unwrap();
    assert_eq!(world.check_room(), Ok(()));
}

#[test]
fn borrowed_storage_refuses_a_state_that_has_outgrown_it_and_stays_as_it_was() {
    let capacity = Capacity::bodies(103).contacts(100);
    let (mut grown, mut small) = (World::new(capacity, awake()).unwrap(), borrowed(capacity, awake()));
    wall_from_the_top(&mut grown);
    grown.step();
    let mut bytes = vec![0; capacity.snapshot_bytes()];
    let mut slot = Snapshot::new_in(&mut Memory::new(&mut bytes), capacity).unwrap();
    small.save(&mut slot).unwrap();
    let empty = small.checksum();
    for refusal in [grown.save(&mut slot), small.restore(&saved(&grown)), small.load_bytes(&grown.to_bytes())] {
        assert_eq!(shortage(refusal), ("contacts", grown.contact_count(), 100));
    }
    assert_eq!([small.checksum(), slot.checksum()], [empty; 2]);
}

#[test]
fn contacts_with_the_level_are_the_last_to_go() {
    let mut world = borrowed(Capacity::bodies(103).contacts(200), awake());
    let crates = wall_from_the_top(&mut world);
    run(&mut world, 240);
    assert!(world.dropped_contacts() > 0);
    crates.iter().for_each(|&id| assert!(position(&world, id).1 > 0.4, "a crate fell through the floor"));
}

#[test]
fn sleepers_give_up_their_contacts_before_a_newcomer_falls_through_the_level() {
    let mut world = borrowed(Capacity::bodies(8).contacts(3), Settings::new());
    ground_at(&mut world, Vec2::ZERO);
    let stack: Vec<_> = (0..3).map(|i| world.spawn(dynamic(0.0, 0.5 + f64::from(i)), unit_box()).unwrap()).collect();
    let mut kinds = event_kinds(&mut world, 120);
    assert!(world.body(stack[2]).unwrap().is_asleep() && world.check_room().is_ok());
    let newcomer = world.spawn(dynamic(9.0, 1.0), unit_box()).unwrap();
    kinds.extend(event_kinds(&mut world, 120));
    assert_near(position(&world, newcomer).1, 0.5, 0.01);
    assert_eq!(shortage(world.check_room()), ("contacts", 4, 3));
    let count = |kind| kinds.iter().filter(|&&other| other == kind).count();
    assert_eq!((count(EventKind::Begin), count(EventKind::End)), (4, 1));
}
