//! Bad input gets a clear error and changes nothing.

use std::fmt::Debug;

use tickback::{
    Angle, Body, BodyId, BodyKind, Capacity, Error, EventKind, Fx, Memory, Rng, Settings, Shape, Snapshot, Vec2, World,
    fx, vec2,
};

use crate::scenes::*;

#[track_caller]
pub(crate) fn assert_refused<T: Debug>(
    world: &mut World,
    words: &str,
    call: impl FnOnce(&mut World) -> Result<T, Error>,
) {
    let before = (world.checksum(), world.to_bytes());
    let message = call(world).unwrap_err().to_string();
    assert!(message.contains(words), "{message:?} does not say {words:?}");
    assert!((world.checksum(), world.to_bytes()) == before, "the world changed");
}

#[test]
fn bad_shapes_are_named() {
    let mut world = grounded(awake());
    let body = world.spawn(dynamic(0.0, 1.0), unit_box()).unwrap();
    let shape = world.body(body).unwrap().shapes().next().unwrap().id();
    let star: Vec<_> = (0..5).map(|i| tickback::Angle::from_ratio(2 * i, 5).direction()).collect();
    for (bad, words) in [
        (Shape::circle(fx!(640)), "circle radius 640 is outside 0.01..=50; lengths are metres, not pixels"),
        (Shape::circle(fx!(-1)), "circle radius -1"),
        (Shape::rect(fx!(1), Fx::ZERO), "rectangle half height 0"),
        (Shape::capsule(Vec2::X, Vec2::X, fx!(1)), "capsule length 0"),
        (Shape::segment(Vec2::new(Fx::MIN, Fx::MIN), Vec2::new(Fx::MAX, Fx::MAX)), "segment length"),
        (Shape::polygon(&[]), "polygon point count 0"),
        (Shape::polygon(&[Vec2::X; 9]), "polygon point count 9 is outside 3..=8; split"),
        (Shape::polygon(&[Vec2::ZERO, Vec2::X, Vec2::X * 2]), "one line"),
        (Shape::polygon(&[Vec2::ZERO, vec2!(2, 0), vec2!(0.5, 0.5), vec2!(0, 2)]), "concave"),
        (Shape::polygon(&star), "crosses itself"),
        (unit_box().at(vec2!(300, 0)), "not pixels"),
        (unit_box().at(Vec2::new(Fx::MAX, Fx::MAX)), "lengths are metres"),
        (unit_box().friction(fx!(-1)), "friction -1"),
        (unit_box().restitution(fx!(1.5)), "restitution 1.5 is outside 0..=1"),
        (unit_box().density(fx!(100_000_000)), "mass"),
    ] {
        assert_refused(&mut world, words, |world| world.spawn_compound(Body::dynamic(), &[unit_box(), bad]));
        assert_refused(&mut world, words, |world| world.add_shape(body, bad));
        assert_refused(&mut world, words, |world| world.set_shape(shape, bad));
    }
    assert_refused(&mut world, "needs a given mass", |world| world.remove_shape(shape));
    assert_refused(&mut world, "needs a given mass", |world| {
        world.spawn(Body::dynamic(), Shape::segment(Vec2::X, Vec2::Y))
    });
}

#[test]
fn polygons_may_wind_either_way_and_repeat_points() {
    let mut world = world(awake());
    let typed = [vec2!(0, 0), vec2!(0, 2), vec2!(1, 2), vec2!(2, 2), vec2!(2, 0), vec2!(0, 0)];
    let id = world.spawn(Body::dynamic(), Shape::polygon(&typed)).unwrap();
    assert_eq!((world.body(id).unwrap().mass(), world.body(id).unwrap().center_of_mass()), (fx!(4), vec2!(1, 1)));
}

#[test]
fn bad_bodies_and_settings_are_named() {
    let mut world = world(awake());
    for (bad, words) in [
        (dynamic(2e6, 0.0), "position x 2000000"),
        (Body::dynamic().velocity(vec2!(300, 300)), "speed 424"),
        (Body::dynamic().spin(fx!(360)), "radians"),
        (Body::dynamic().spin(fx!(150)), "rim"),
        (Body::dynamic().mass(Fx::ZERO), "mass 0"),
        (Body::dynamic().damping(fx!(-1), Fx::ZERO), "linear damping"),
        (Body::fixed().velocity(Vec2::X), "make it kinematic"),
    ] {
        assert_refused(&mut world, words, |world| world.spawn(bad, Shape::circle(fx!(4))));
    }
    let level = world.spawn(Body::fixed(), Shape::rect(fx!(500), fx!(1))).unwrap();
    assert_refused(&mut world, "shape size 1000", |world| world.body_mut(level)?.set_kind(BodyKind::Dynamic));
    assert_refused(&mut world, "position y", |world| {
        world.body_mut(level)?.teleport(at(0.0, -2e6), Default::default())
    });
    assert_refused(&mut world, "tick rate 0 is outside 20..=240", |world| {
        world.set_settings(Settings::new().tick_rate(0))
    });
    assert_refused(&mut world, "gravity 9800", |world| world.set_gravity(vec2!(0, 9800)));
    assert!(World::new(Capacity::bodies(u32::MAX), awake()).unwrap_err().to_string().contains("body capacity"));
}

#[test]
fn stale_ids_and_full_pools_are_refused() {
    let mut world = World::new(Capacity::bodies(2).shapes(2), awake()).unwrap();
    let gone = world.spawn(Body::dynamic(), unit_box()).unwrap();
    let shape = world.body(gone).unwrap().shapes().next().unwrap().id();
    world.despawn(gone).unwrap();
    let heir = world.spawn(Body::dynamic(), unit_box()).unwrap();
    for id in [gone, BodyId::default(), BodyId::from_bits(u64::MAX)] {
        assert_refused(&mut world, "no body has the id", |world| world.despawn(id));
        assert_refused(&mut world, "no body has the id", |world| world.body_mut(id).map(drop));
    }
    assert_refused(&mut world, "no shape has the id 0v1", |world| world.remove_shape(shape));
    assert_refused(&mut world, "only 2 shapes", |world| world.spawn_compound(Body::dynamic(), &[unit_box(); 2]));
    world.spawn(Body::dynamic(), unit_box()).unwrap();
    assert_refused(&mut world, "only 2 bodies", |world| world.spawn_compound(Body::fixed(), &[]));
    assert_refused(&mut world, "only 2 shapes", |world| world.add_shape(heir, unit_box()));
}

#[test]
fn unsuitable_storage_is_refused() {
    let mut world = grounded(awake());
    heap(&mut world, Vec2::ZERO, 20, 1);
    let (mut small, empty) = (Snapshot::new(Capacity::bodies(4)).unwrap(), Snapshot::new(world.capacity()).unwrap());
    assert_refused(&mut world, "different capacities", |world| world.save(&mut small));
    assert_refused(&mut world, "nothing has been saved", |world| world.restore(&empty));
    let bytes = world.to_bytes();
    assert_refused(&mut world, &format!("needs {} bytes but has 10", bytes.len()), |world| {
        world.write_bytes(&mut [0; 10])
    });
    assert_refused(&mut World::new(Capacity::bodies(4), awake()).unwrap(), "only 4 bodies", |world| {
        world.load_bytes(&bytes)
    });
    let refusal = World::new_in(&mut Memory::new(&mut [0; 100]), world.capacity(), awake()).unwrap_err();
    assert!(refusal.to_string().contains(&format!("needs {} bytes", world.capacity().world_bytes())));
}

fn reseal(bytes: &mut [u8]) {
    let (covered, crc) = bytes.split_last_chunk_mut().unwrap();
    *crc = crc::Crc::<u32>::new(&crc::CRC_32_ISO_HDLC).checksum(covered).to_le_bytes();
}

fn busy_world() -> World<'static> {
    let mut world = World::new(Capacity::bodies(16), Settings::new()).unwrap();
    ground_at(&mut world, Vec2::ZERO);
    pyramid(&mut world, vec2!(-9, 0), 2);
    let ids = heap(&mut world, Vec2::ZERO, 6, 1);
    run(&mut world, 45);
    world.despawn(ids[0]).unwrap();
    world
}

#[test]
fn every_flipped_bit_and_every_cut_is_refused() {
    let bytes = busy_world().to_bytes();
    let mut world = grounded(awake());
    for bit in 0..bytes.len() * 8 {
        let mut flipped = bytes.clone();
        flipped[bit / 8] ^= 1 << (bit % 8);
        assert_refused(&mut world, "damaged bytes", |world| world.load_bytes(&flipped));
    }
    (0..bytes.len())
        .for_each(|len| assert_refused(&mut world, "damaged bytes", |world| world.load_bytes(&bytes[..len])));
    let mut later = bytes;
    later[4] = 200;
    reseal(&mut later);
    assert_refused(&mut world, "format version 200", |world| world.load_bytes(&later));
}

#[test]
fn altered_bytes_with_a_good_crc_are_refused_or_safe_to_step() {
    let (mut world, mut rng, mut loaded) = (busy_world(), Rng::new(5), 0);
    let bytes = world.to_bytes();
    for _ in 0..20_000 {
        let mut altered = bytes.clone();
        (0..=rng.below(3)).for_each(|_| {
            altered[10 + rng.below(bytes.len() as u32 - 14) as usize] = rng.next_u32() as u8 >> rng.below(8)
        });
        reseal(&mut altered);
        let before = world.checksum();
        if world.load_bytes(&altered).is_ok() {
            // Not `run`: altered bytes can hold what is harmless but fails the validator, such as a sleeper with a speed.
            (0..3).for_each(|_| world.step());
            crate::envelope::assert_within_limits(&world);
            loaded += 1;
        } else {
            assert_eq!(world.checksum(), before);
        }
    }
    assert!((1_000..19_000).contains(&loaded), "{loaded}");
}

#[test]
fn bytes_from_another_revision_load_and_play_on() {
    let source = busy_world();
    let mut bytes = source.to_bytes();
    bytes[6] ^= 0x40;
    reseal(&mut bytes);
    let mut world = grounded(awake());
    world.load_bytes(&bytes).unwrap();
    assert!(source.bodies().map(|body| body.def()).eq(world.bodies().map(|body| body.def())));
    assert_eq!(world.contact_count(), source.contact_count());
    assert_ne!(world.checksum(), busy_world().checksum(), "the impulses are dropped");
    run(&mut world, 60);
    assert!(world.bodies().skip(1).all(|body| body.position().y > fx!(-0.01)));
}

#[test]
fn pairs_that_touched_in_another_revision_end_once_and_do_not_begin_again() {
    for settings in [awake(), Settings::new()] {
        let mut world = grounded(settings);
        let [stays, leaves] = [-2, 2].map(|x| world.spawn(dynamic(f64::from(x), 0.5), unit_box()).unwrap());
        run(&mut world, 60);
        let mut bytes = world.to_bytes();
        bytes[6] ^= 0x40;
        reseal(&mut bytes);
        world.load_bytes(&bytes).unwrap();
        world.body_mut(leaves).unwrap().teleport(vec2!(2, 50), Angle::ZERO).unwrap();
        assert_eq!(event_kinds(&mut world, 30), [EventKind::End]);
        assert!((world.body(stays).unwrap().position().y - fx!(0.5)).abs() < fx!(0.005));
    }
}
