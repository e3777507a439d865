//! Sensors and characters that cross within one move.

use proptest::prelude::*;
use tickback::EventKind::{self, Enter, Exit};
use tickback::{Angle, Body, BodyId, Capacity, Character, Fx, Mover, Settings, Shape, Vec2, World, fx, vec2};

use crate::reference::Outline;
use crate::scenes::*;

/// The layer of things that stop nobody, and that only sensors see.
const GHOST: u32 = 2;

fn thin() -> Shape {
    Shape::rect(fx!(0.01), fx!(1))
}

/// A top-down disc that passes through ghosts, with a sensor of the same size that sees only those.
fn scout(world: &mut World, place: Vec2) -> Character {
    let disc = Shape::circle(fx!(0.2));
    let shapes = [disc.layers(1, 1), disc.sensor().layers(GHOST, GHOST)];
    Character::new(world.spawn_compound(Body::kinematic().at(place), &shapes).unwrap())
}

fn ghost(world: &mut World, place: Vec2, shape: Shape) -> BodyId {
    world.spawn(Body::fixed().at(place), shape.layers(GHOST, GHOST)).unwrap()
}

fn fly(world: &mut World, character: &mut Character, velocity: Vec2) {
    character.advance(world, &Mover::new().top_down(), velocity).unwrap();
}

/// Steps, and gives each event as its kind, the sensor's body and the visitor's.
fn step(world: &mut World) -> Vec<(EventKind, BodyId, BodyId)> {
    world.validate();
    world.step();
    world.events().map(|event| (event.kind, event.a.body, event.b.body)).collect()
}

#[test]
fn its_sensor_reports_a_thin_shape_and_a_thin_sensor_reports_it() {
    let mut world = world();
    let mut character = scout(&mut world, Vec2::ZERO);
    let (own, wire) = (character.body(), ghost(&mut world, vec2!(1, 0), thin()));
    let gate = world.spawn(Body::fixed().at(vec2!(3, 0)), thin().sensor()).unwrap();
    for expected in [[(Enter, own, wire), (Exit, own, wire)], [(Enter, gate, own), (Exit, gate, own)]] {
        fly(&mut world, &mut character, vec2!(120, 0));
        let mut loaded = self::world();
        loaded.load_bytes(&world.to_bytes()).unwrap();
        assert_eq!(loaded.checksum(), world.checksum());
        assert_eq!(step(&mut world), expected);
        assert_eq!(step(&mut loaded), expected);
        assert_eq!(step(&mut world), []);
    }
}

#[test]
fn one_move_reports_every_shape_in_a_long_row_but_a_teleport_reports_none() {
    let mut world = world();
    let mut character = scout(&mut world, Vec2::ZERO);
    (0..50).for_each(|i| _ = ghost(&mut world, at(0.5 + 0.1 * f64::from(i), 0.0), thin()));
    fly(&mut world, &mut character, vec2!(360, 0));
    assert_eq!(step(&mut world).len(), 100);
    world.body_mut(character.body()).unwrap().teleport(Vec2::ZERO, Angle::ZERO).unwrap();
    fly(&mut world, &mut character, -Vec2::X);
    assert_eq!(step(&mut world), []);
}

#[test]
fn a_shape_that_it_has_just_overtaken_enters_once() {
    // The first move ends 3 cm past the wire, which comes 8 cm further in the next step.
    let mut world = world();
    let mut character = scout(&mut world, Vec2::ZERO);
    let body = Body::kinematic().at(vec2!(0.76, 0)).velocity(vec2!(5, 0));
    world.spawn(body, thin().layers(GHOST, GHOST)).unwrap();
    let mut kinds = Vec::new();
    for _ in 0..4 {
        fly(&mut world, &mut character, vec2!(60, 0));
        kinds.extend(step(&mut world).into_iter().map(|event| event.0));
    }
    assert_eq!(kinds, [Enter, Exit]);
}

proptest! {
    #![proptest_config(crate::property::seeded(300))]

    #[test]
    fn a_moving_shape_that_it_overtakes_enters_once(start in 0.3..1.5f64, speed in 0.5..20.0f64, faster in 1.0..40.0f64) {
        let mut world = world();
        let mut character = scout(&mut world, Vec2::ZERO);
        let body = Body::kinematic().at(at(start, 0.0)).velocity(at(speed, 0.0));
        world.spawn(body, thin().layers(GHOST, GHOST)).unwrap();
        let mut kinds = Vec::new();
        for _ in 0..150 {
            kinds.extend(step(&mut world).into_iter().map(|event| event.0));
            fly(&mut world, &mut character, at(speed + faster, 0.0));
        }
        assert_eq!(kinds, [Enter, Exit]);
    }
}

#[test]
fn a_large_sensor_keeps_no_record_of_what_it_was_spawned_over() {
    let mut world = World::new(Capacity::new(), Settings::new()).unwrap();
    (0..400).for_each(|i| _ = ghost(&mut world, at(0.05 * f64::from(i), 0.0), thin()));
    let shapes = [Shape::circle(fx!(0.2)).layers(1, 1), Shape::circle(fx!(30)).sensor().layers(GHOST, GHOST)];
    let mut character = Character::new(world.spawn_compound(Body::kinematic(), &shapes).unwrap());
    let before = world.to_bytes().len();
    fly(&mut world, &mut character, Vec2::X);
    assert!(world.to_bytes().len() < before + 100);
    assert_eq!(step(&mut world).iter().map(|event| event.0).collect::<Vec<_>>(), [Enter; 400]);
}

#[test]
fn a_move_that_ends_exactly_on_the_edge_of_a_sensor_enters_it_once() {
    for (kind, zone, tenths) in (0..3).flat_map(|a| (0..3).flat_map(move |b| (10..40).map(move |c| (a, b, c)))) {
        let mut world = world();
        world.spawn(Body::fixed().at(at(f64::from(tenths) / 10.0, 0.0)), figure(zone, 0.3).sensor()).unwrap();
        let (mut character, mut kinds) =
            (Character::new(world.spawn(Body::kinematic(), figure(kind, 0.4)).unwrap()), vec![]);
        for _ in 0..50 {
            fly(&mut world, &mut character, vec2!(6, 0));
            kinds.extend(step(&mut world).iter().map(|event| event.0));
        }
        assert_eq!(kinds, [Enter, Exit]);
    }
}

#[test]
fn a_move_that_a_wall_bends_is_sensed_along_its_bend() {
    let mut world = grounded();
    let mut character = scout(&mut world, vec2!(0, 2.21));
    let [at_bend, _on_chord] = [vec2!(2, 0.3), vec2!(2, 1.2)].map(|it| ghost(&mut world, it, Shape::circle(fx!(0.05))));
    fly(&mut world, &mut character, vec2!(240, -240));
    assert_eq!(step(&mut world), [Enter, Exit].map(|kind| (kind, character.body(), at_bend)));
}

#[test]
fn a_shape_that_takes_the_slot_of_a_crossed_one_has_only_its_own_events() {
    for (x, count) in [(9.0, 0), (3.0, 2)] {
        let mut world = world();
        let mut character = scout(&mut world, Vec2::ZERO);
        let wire = ghost(&mut world, vec2!(1, 0), thin());
        fly(&mut world, &mut character, vec2!(120, 0));
        world.despawn(wire).unwrap();
        ghost(&mut world, at(x, 0.0), thin());
        fly(&mut world, &mut character, vec2!(120, 0));
        assert_eq!(step(&mut world).len(), count);
    }
}

#[test]
fn a_sensor_on_the_same_fast_platform_does_not_see_it() {
    let mut world = world();
    let shapes = [Shape::rect(fx!(3), fx!(0.1)).at(vec2!(0, -0.1)), thin().at(vec2!(-0.6, 1)).sensor()];
    let platform = world.spawn_compound(Body::kinematic(), &shapes).unwrap();
    let mut hero = Hero::standing(world, builds()[0], 0.0, 0.0);
    for speed in 0..60 {
        hero.world.body_mut(platform).unwrap().set_velocity(Vec2::X * speed);
        hero.tick(0.0);
        assert_eq!(hero.world.event_count(), 0);
    }
}

/// The kinds of event while a scout at the origin and a ghostly character at `x` move along the x axis for ten ticks.
fn meeting(x: f64, speeds: [f64; 2], scout_first: bool) -> Vec<EventKind> {
    let (mut world, mut kinds) = (world(), Vec::new());
    let other = world.spawn(Body::kinematic().at(at(x, 0.0)), Shape::circle(fx!(0.1)).layers(GHOST, GHOST)).unwrap();
    let mut both = [scout(&mut world, Vec2::ZERO), Character::new(other)];
    for _ in 0..10 {
        for i in if scout_first { [0, 1] } else { [1, 0] } {
            fly(&mut world, &mut both[i], at(speeds[i], 0.0));
        }
        kinds.extend(step(&mut world).iter().map(|event| event.0));
    }
    kinds
}

proptest! {
    #![proptest_config(crate::property::seeded(400))]

    /// Exactly one `Enter` and one `Exit` if the path meets the shape, and otherwise nothing.
    #[test]
    fn reports_exactly_what_its_path_meets(
        (kind, half, has_sensor) in (0..4usize, 0.05..0.5, any::<bool>()),
        (speed, heading, phase) in (20.0..390.0, 0.0..360.0, 0.0..1.0),
        (length, tilt, aside) in (0.05..1.0_f64, 0.0..180.0, -1.5..1.5),
    ) {
        let (mut world, build) = (world(), figure(kind, half));
        let wire = Shape::segment(polar(-length, tilt), polar(length, tilt));
        let place = polar(3.0 + phase * speed / 60.0, heading) + polar(aside, heading + 90.0);
        let shapes = if has_sensor { vec![build.layers(1, 1), build.sensor().layers(GHOST, GHOST)] } else { vec![build] };
        let mut character = Character::new(world.spawn_compound(Body::kinematic(), &shapes).unwrap());
        world.spawn(Body::fixed().at(place), if has_sensor { wire.layers(GHOST, GHOST) } else { wire.sensor() }).unwrap();
        let mut kinds = Vec::new();
        for _ in 0..(400.0 / speed) as u32 + 2 {
            fly(&mut world, &mut character, polar(speed, heading));
            kinds.extend(step(&mut world).iter().map(|event| event.0));
        }
        let target = Outline::of(wire.geometry()).moved(floats(place));
        let meets = Outline::of(build.geometry()).cast(floats(polar(20.0, heading)), &target).is_some();
        prop_assert_eq!(kinds, if meets { vec![Enter, Exit] } else { vec![] });
    }

    #[test]
    fn two_that_pass_through_each_other_meet_once(
        (x, own, other) in (0.4..3.0, 15.0..200.0, -200.0..-15.0), scout_first: bool,
    ) {
        prop_assert_eq!(meeting(x, [own, other], scout_first), [Enter, Exit]);
    }

    #[test]
    fn one_that_follows_another_closely_does_not_meet_it(
        (x, speed) in (0.301..0.6, -30.0..30.0), scout_first: bool,
    ) {
        prop_assert_eq!(meeting(x, [speed; 2], scout_first), []);
    }

    #[test]
    fn running_over_a_hill_it_trips_each_wire_once(
        (kind, speed, degrees) in (0..2usize, 5.0..90.0, -45.0..45.0), phase in 0.0..1.0,
    ) {
        let mut world = world();
        surface(&mut world, 1, polar(-5.0, degrees), polar(45.0, degrees), 50);
        for along in [3.0, 6.0, 9.0] {
            let wire = Shape::segment(Vec2::ZERO, Vec2::Y * Fx::ONE).sensor();
            world.spawn(Body::fixed().at(polar(along + phase, degrees)), wire).unwrap();
        }
        let (mut hero, mut kinds) = (Hero::new(world, builds()[kind], 0.0, 0.5), Vec::new());
        hero.run(0.0, 30);
        for _ in 0..(720.0 / speed) as u32 + 2 {
            hero.tick(speed);
            kinds.extend(hero.world.events().map(|event| event.kind));
        }
        prop_assert_eq!([Enter, Exit].map(|kind| kinds.iter().filter(|&&it| it == kind).count()), [3, 3]);
    }
}
