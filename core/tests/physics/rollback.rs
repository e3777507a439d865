//! Saving and restoring leave no trace.

use tickback::{Body, BodyId, Capacity, EventKind, Fx, Memory, Settings, Shape, Snapshot, Vec2, World, fx, vec2};

use crate::scenes::*;

/// Plays `tick` for `frames`, then restores every frame in every way and checks all later checksums.
pub(crate) fn assert_every_frame_restores(mut world: World<'static>, frames: usize, tick: impl Fn(&mut World)) {
    let mut history = Vec::new();
    for _ in 0..=frames {
        history.push((saved(&world), world.to_bytes(), world.checksum()));
        tick(&mut world);
    }
    let fresh = || World::new(world.capacity(), Settings::new()).unwrap();
    let mut other = fresh();
    heap(&mut other, vec2!(-3, 0), 20, 9);
    let elsewhere = saved(&other);
    let mut targets = [fresh(), other, world];
    for (frame, (snapshot, bytes, _)) in history.iter().enumerate() {
        for by_bytes in [false, true] {
            targets[0] = World::new(targets[0].capacity(), Settings::new()).unwrap();
            targets[1].restore(&elsewhere).unwrap();
            run(&mut targets[1], frame as u32 % 7);
            for world in &mut targets {
                if by_bytes { world.load_bytes(bytes) } else { world.restore(snapshot) }.unwrap();
                for (later, (_, _, checksum)) in history.iter().enumerate().skip(frame) {
                    assert_eq!(world.checksum(), *checksum, "frame {later} from {frame}, by bytes: {by_bytes}");
                    tick(world);
                }
            }
        }
    }
}

#[test]
fn pusher_and_crates_restore_from_every_frame_in_every_way() {
    let mut world = World::new(Capacity::bodies(32), awake()).unwrap();
    ground_at(&mut world, Vec2::ZERO);
    let pusher = world.spawn(dynamic(-5.0, 1.0).mass(fx!(30)), Shape::circle(fx!(1))).unwrap();
    for i in 0..20 {
        world.spawn(dynamic(f64::from(i % 4) * 1.1, 0.5 + f64::from(i / 4)), unit_box()).unwrap();
    }
    assert_every_frame_restores(world, 360, |world| {
        world.body_mut(pusher).unwrap().apply_force(vec2!(150, 0));
        world.step();
    });
}

#[test]
fn mispredicted_spawns_leave_no_trace_on_ids_or_tags() {
    let [mut straight, mut rolled] = [(); 2].map(|()| grounded(awake()));
    let [ids, _] = [&mut straight, &mut rolled].map(|world| {
        let ids: Vec<_> = (0..4)
            .map(|i| world.spawn(dynamic(f64::from(i) * 2.0, 1.0).tag(100 + i as u64), unit_box().tag(7)).unwrap())
            .collect();
        world.despawn(ids[1]).unwrap();
        ids
    });
    let snapshot = saved(&rolled);
    let ghosts = heap(&mut rolled, vec2!(0, 3), 3, 1);
    rolled.despawn(ids[2]).unwrap();
    run(&mut rolled, 5);
    rolled.restore(&snapshot).unwrap();

    assert!(ghosts.iter().all(|&ghost| rolled.body(ghost).is_err()));
    let revived = rolled.body(ids[2]).unwrap();
    assert_eq!((revived.tag(), revived.shapes().next().unwrap().tag()), (102, 7));
    assert_eq!(heap(&mut rolled, vec2!(0, 3), 3, 2), heap(&mut straight, vec2!(0, 3), 3, 2));
    assert_eq!(rolled.checksum(), straight.checksum());
}

#[test]
fn changes_to_the_level_and_the_rules_roll_back() {
    let mut world = grounded(awake());
    let door = world.spawn(fixed(5.0, 2.0), Shape::rect(fx!(0.1), fx!(2))).unwrap();
    let ball = world.spawn(dynamic(0.0, 0.5).velocity(vec2!(10, 0)), Shape::circle(fx!(0.5))).unwrap();
    world.step();
    let (snapshot, mut checksums) = (saved(&world), vec![world.checksum()]);
    let floor = world.bodies().next().unwrap().shapes().next().unwrap();
    let (floor, ice) = (floor.id(), floor.def().friction(Fx::ZERO));
    let changes: [&dyn Fn(&mut World); 3] =
        [&|world| world.despawn(door).unwrap(), &|world| world.set_gravity(vec2!(0, -3)).unwrap(), &|world| {
            world.set_shape(floor, ice).unwrap()
        }];
    for change in changes {
        change(&mut world);
        assert!(!checksums.contains(&world.checksum()));
        checksums.push(world.checksum());
    }
    run(&mut world, 60);
    assert!(position(&world, ball).0 > 6.0);

    world.restore(&snapshot).unwrap();
    assert_eq!((world.checksum(), world.gravity()), (checksums[0], vec2!(0, -10)));
    let hit_door = (0..60).any(|_| {
        world.step();
        world.events().any(|event| event.kind == EventKind::Hit && event.b.body == door)
    });
    assert!(hit_door && position(&world, ball).0 < 4.41);
}

#[test]
fn removed_bodies_leave_a_few_bytes_each() {
    let mut world = World::new(Capacity::bodies(1100), awake()).unwrap();
    ground_at(&mut world, Vec2::ZERO);
    pyramid(&mut world, vec2!(-20, 0), 5);
    run(&mut world, 30);
    let before = world.to_bytes().len();
    let mut ids = heap(&mut world, Vec2::ZERO, 1000, 1);
    world.step();
    ids.sort_by_key(|id| id.index() % 7);
    ids.into_iter().for_each(|id| world.despawn(id).unwrap());
    run(&mut world, 2);

    assert!(world.to_bytes().len() <= before + before / 10 + 4 * 1000, "{before} grew to {}", world.to_bytes().len());
}

#[test]
fn a_save_copies_no_more_for_a_large_level() {
    let copied = |tiles: i32| {
        let mut world = World::new(Capacity::bodies(10_100), awake()).unwrap();
        ground_at(&mut world, Vec2::ZERO);
        heap(&mut world, Vec2::ZERO, 20, 1);
        for i in 0..tiles {
            world.spawn(fixed(f64::from(i % 100), f64::from(-10 - i / 100)), unit_box()).unwrap();
        }
        let mut snapshot = saved(&world);
        run(&mut world, 60);
        world.save_counting(&mut snapshot).unwrap()
    };
    assert_eq!(copied(10_000), copied(0));
}

/// Builds two scenes far apart, and checks that each runs the same with the other removed.
pub(crate) fn assert_islands_are_independent(settings: Settings, build: impl Fn(&mut World, Vec2, u64) -> Vec<BodyId>) {
    let scene = |without: Option<usize>| {
        let mut world = grounded(settings);
        let piles = [(vec2!(-30, 0), 1), (vec2!(30, 0), 2)].map(|(origin, seed)| build(&mut world, origin, seed));
        without.into_iter().flat_map(|pile| &piles[pile]).for_each(|&id| world.despawn(id).unwrap());
        (world, piles)
    };
    let (mut both, piles) = scene(None);
    let mut alone = [scene(Some(1)).0, scene(Some(0)).0];
    for _ in 0..600 {
        both.step();
        for (world, pile) in alone.iter_mut().zip(&piles) {
            world.step();
            let read = |world: &World| {
                let bodies: Vec<_> =
                    pile.iter().map(|&id| world.body(id).unwrap()).map(|body| (body.def(), body.is_asleep())).collect();
                (
                    bodies,
                    world
                        .events()
                        .filter(|event| pile.contains(&event.a.body) || pile.contains(&event.b.body))
                        .collect::<Vec<_>>(),
                )
            };
            assert_eq!(read(world), read(&both));
        }
    }
}

#[test]
fn distant_piles_do_not_affect_each_other() {
    assert_islands_are_independent(awake(), |world, origin, seed| heap(world, origin, 60, seed));
}

#[test]
fn scalar_and_vector_lanes_and_both_storages_give_the_same_bits() {
    let capacity = Capacity::bodies(150);
    let mut bytes = vec![0xAB; capacity.world_bytes() + 1];
    let mut scalar = World::new_in(&mut Memory::new(&mut bytes[1..]), capacity, awake()).unwrap();
    let mut vector = World::new(Capacity::bodies(400), awake()).unwrap();
    scalar.use_simd(false);
    assert!(!scalar.uses_simd());
    #[cfg(target_arch = "x86_64")]
    assert_eq!(vector.uses_simd(), is_x86_feature_detected!("avx2") && is_x86_feature_detected!("bmi2"));
    let build = |world: &mut World| {
        ground_at(world, Vec2::ZERO);
        // A plank under many bodies runs out of colours.
        world.spawn(dynamic(0.0, 0.1), Shape::rect(fx!(30), fx!(0.1))).unwrap();
        (0..14).for_each(|i| drop(heap(world, at(f64::from(i * 4 - 28), 0.2), 10, i as u64)));
        world.spawn(dynamic(-45.0, 1.0).velocity(vec2!(400, 0)).spin(fx!(200)).mass(fx!(1000)), unit_box()).unwrap();
    };
    build(&mut scalar);
    build(&mut vector);
    for _ in 0..400 {
        scalar.step();
        vector.step();
        assert_eq!(scalar.checksum(), vector.checksum());
    }
}

#[test]
fn a_scene_that_outgrows_the_caches_gives_the_same_bits_in_any_lanes() {
    let [scalar, vector] = [false, true].map(|simd| {
        let mut world = World::new(Capacity::bodies(2_000), awake()).unwrap();
        world.use_simd(simd);
        ground_at(&mut world, Vec2::ZERO);
        pyramid(&mut world, Vec2::ZERO, 60);
        run(&mut world, 10);
        assert!(world.contact_count() > 5_000);
        world.checksum()
    });
    assert_eq!(scalar, vector);
}

#[test]
fn a_restore_brings_back_the_friction_of_a_contact_that_looks_the_same() {
    let slide = |world: &mut World, friction: Fx| {
        let shape = world.bodies().last().unwrap().shapes().next().unwrap().id();
        world.set_shape(shape, unit_box().friction(friction)).unwrap();
    };
    for edit_back in [false, true] {
        let mut world = grounded(weightless());
        let body = world.spawn(dynamic(0.0, 0.5), unit_box()).unwrap();
        slide(&mut world, Fx::ZERO);
        world.step();
        let slippery = saved(&world);
        slide(&mut world, Fx::ONE);
        world.step();
        if edit_back {
            slide(&mut world, Fx::ZERO);
        }
        world.restore(&slippery).unwrap();
        world.body_mut(body).unwrap().set_velocity(vec2!(1, -1));
        world.step();
        assert_near(velocity(&world, body).0, 1.0, 1e-4);
    }
}

#[test]
fn a_reused_slot_holds_the_right_timeline() {
    let mut world = grounded(awake());
    let (start, mut slot) = (saved(&world), Snapshot::new(world.capacity()).unwrap());
    // The same number of writes on each branch, which would give equal revision counts if those rolled back.
    for x in [1.0, 2.0] {
        world.restore(&start).unwrap();
        let wall = world.spawn(fixed(x, 0.0), unit_box()).unwrap();
        world.save(&mut slot).unwrap();
        assert_eq!((slot.checksum(), slot.to_bytes().unwrap()), (world.checksum(), world.to_bytes()));
        world.restore(&start).unwrap();
        world.restore(&slot).unwrap();
        assert_eq!(position(&world, wall).0, x);
    }
}

#[test]
fn state_between_steps_survives_portable_bytes() {
    let mut world = grounded(awake());
    let ids = heap(&mut world, Vec2::ZERO, 12, 1);
    run(&mut world, 60);
    world.despawn(ids[0]).unwrap();
    world.spawn(Body::dynamic().at(vec2!(0, 0.3)), Shape::circle(fx!(0.2))).unwrap();
    world.despawn(ids[1]).unwrap();
    world.body_mut(ids[2]).unwrap().apply_force_at(vec2!(5, 0), Vec2::ZERO);
    world.body_mut(ids[3]).unwrap().set_mass(Some(fx!(9))).unwrap();
    assert_every_frame_restores(world, 5, |world| world.step());
}
