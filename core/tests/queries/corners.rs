//! A character that presses into a corner comes to rest there, and a seam is no corner.

use proptest::prelude::*;
use tickback::{Body, Capacity, Character, Fx, Mover, Rng, Settings, Shape, Vec2, World, fx, vec2};

use crate::reference::{Outline, outlines};
use crate::scenes::*;

/// Two walls that meet at the origin, `opening` degrees apart, around the direction `facing`.
fn corner(kind: usize, facing: f64, opening: f64) -> World<'static> {
    let mut world = world();
    surface(&mut world, kind, polar(12.0, facing + opening / 2.0), Vec2::ZERO, 24);
    surface(&mut world, kind, Vec2::ZERO, polar(12.0, facing - opening / 2.0), 24);
    world
}

fn from_above(world: World<'static>, build: Shape, place: Vec2) -> Hero {
    let mut hero = Hero::new(world, build, place.x.to_f64(), place.y.to_f64());
    hero.mover = Mover::new().top_down();
    hero
}

/// The longest move in `ticks` calls of `tick`.
fn longest_move(hero: &mut Hero, ticks: u32, mut tick: impl FnMut(&mut Hero)) -> f64 {
    let moved = |_| {
        let before = hero.position();
        tick(hero);
        hero.position().distance(before).to_f64()
    };
    (0..ticks).map(moved).fold(0.0, f64::max)
}

/// How far `build` reaches from its origin toward `degrees`, with its 1 cm skin.
fn reach(build: Shape, degrees: f64) -> f64 {
    let (outline, (sin, cos)) = (Outline::of(build.geometry()), degrees.to_radians().sin_cos());
    outline.points.iter().map(|p| p[0] * cos + p[1] * sin).fold(f64::MIN, f64::max) + outline.radius + 0.01
}

#[test]
fn from_above_it_rests_in_corners_from_sharp_to_nearly_flat() {
    for (kind, opening) in (0..3).flat_map(|kind| [45, 60, 90, 100, 120, 135, 150, 170].map(|it| (kind, it))) {
        let mut hero = from_above(corner(0, 90.0, opening.into()), figure(kind, 0.4), vec2!(0.1, 3));
        (0..300).for_each(|_| _ = hero.go(vec2!(0, -5)));
        let shake = longest_move(&mut hero, 60, |hero| _ = hero.go(vec2!(0, -5)));
        assert!(shake < 1e-4, "{shake} m a tick for figure {kind} at {opening} degrees");
        assert!(hero.character.velocity().length() < fx!(0.001));
    }
}

#[test]
fn runs_along_tiles_that_it_is_placed_exactly_on_or_between() {
    for (kind, spare) in (0..4).flat_map(|kind| [0.0, -0.005, -0.01, 5.0_f64].map(|spare| (kind, spare))) {
        let (mut world, build) = (world(), figure(kind, 0.5));
        let side = reach(build, 90.0);
        for x in (-2..12).map(f64::from) {
            block(&mut world, [x, -side - 1.0], [x + 1.0, -side - spare.min(0.0)]);
            block(&mut world, [x, side + spare], [x + 1.0, side + 6.0]);
        }
        let mut hero = from_above(world, build, Vec2::ZERO);
        (0..120).for_each(|_| _ = hero.go(vec2!(5, -1)));
        assert_near(hero.x(), 10.0, 1e-3);
    }
}

proptest! {
    #![proptest_config(crate::property::seeded(150))]

    /// It ends where its outline touches both walls, which is where the input can take it no further.
    #[test]
    fn from_above_it_ends_at_the_point_that_touches_both_walls(
        (kind, half, wall) in (0..4usize, 0.1..0.6, 0..3usize),
        (facing, opening) in (0.0..360.0, 30.0..175.0),
        (speed, aim, aside) in (2.0..60.0, -0.7..0.7, -0.2..0.2),
    ) {
        let build = figure(kind, half);
        let mut hero = from_above(corner(wall, facing, opening), build, polar(6.0, facing + aside));
        // Any direction between the two walls' inward normals has its rest in the corner.
        let spread: f64 = 90.0 - opening / 2.0;
        let velocity = polar(speed, facing + 180.0 + aim * spread.min(10.0));
        for _ in 0..20_000 {
            if longest_move(&mut hero, 1, |hero| _ = hero.go(velocity)) < 1e-6 {
                break;
            }
        }
        prop_assert!(longest_move(&mut hero, 20, |hero| _ = hero.go(velocity)) < 2e-4);
        for normal in [facing - spread, facing + spread] {
            let gap = hero.position().dot(polar(1.0, normal)).to_f64() - reach(build, normal + 180.0);
            prop_assert!(gap.abs() < 1e-3, "{gap} m from a wall");
        }
    }

    /// The corner is two round pillars, which may be characters, and the game accelerates from the last velocity.
    #[test]
    fn from_above_it_rests_between_two_pillars_at_any_tick_rate(
        (kind, half, radius, gap) in (0..4usize, 0.2..0.6, 2.0..6.0, 0.0..0.3),
        (heading, speed, aside) in (0.0..360.0, 1.0..20.0, -0.3..0.3),
        (rate, accelerates, are_characters) in (20..=240u32, any::<bool>(), any::<bool>()),
    ) {
        let mut world = World::new(Capacity::bodies(3), Settings::new().tick_rate(rate)).unwrap();
        for side in [-90.0, 90.0] {
            let body = if are_characters { Body::kinematic() } else { Body::fixed() };
            let id = world.spawn(body.at(polar(radius + gap / 2.0, heading + side)), figure(2, radius)).unwrap();
            if are_characters {
                Character::new(id).advance(&mut world, &Mover::new().top_down(), Vec2::ZERO).unwrap();
            }
        }
        let start = polar(-radius - 1.5, heading) + polar(aside, heading + 90.0);
        let (mut hero, wanted) = (from_above(world, figure(kind, half), start), polar(speed, heading));
        let press = |hero: &mut Hero| {
            _ = hero.go(if accelerates { hero.character.velocity().lerp(wanted, fx!(0.25)) } else { wanted });
        };
        for _ in 0..20_000 {
            if longest_move(&mut hero, 1, press) < 1e-6 {
                break;
            }
        }
        let shake = longest_move(&mut hero, 20, press);
        prop_assert!(shake < 2e-4, "{shake} m a tick");
    }

    /// The ground is traced from a drawing: its points are a few millimetres apart, and jitter by up to one.
    #[test]
    fn the_kinks_of_a_traced_chain_do_not_stop_it(
        (kind, half, top_down) in (0..4usize, 0.2..0.6, any::<bool>()),
        (spacing, jitter, speed) in (0.002..0.019, 0.0..0.001, 2.0..30.0), seed: u64,
    ) {
        let (mut rng, mut world) = (Rng::new(seed), World::new(Capacity::bodies(2).shapes(3000), Settings::new()).unwrap());
        let point = |i: i32| at(f64::from(i) * spacing - 1.0, rng.signed().to_f64() * jitter);
        let points: Vec<_> = (0..(5.0 / spacing) as i32).map(point).collect();
        world.spawn_shapes(Body::fixed(), Shape::chain(&points).unwrap()).unwrap();
        let build = figure(kind, half);
        let mut hero = Hero::new(world, build, 0.0, reach(build, 270.0) + 0.002);
        hero.mover = if top_down { hero.mover.top_down() } else { hero.mover };
        let ticks = (120.0 / speed) as u32;
        (0..ticks).for_each(|_| _ = if top_down { hero.go(at(speed, -speed / 4.0)) } else { hero.tick(speed) });
        let share = hero.x() / (speed * f64::from(ticks) / 60.0);
        prop_assert!((0.9..1.1).contains(&share), "{share} of the way");
    }

    /// Sliding only takes away from the input, so no tick goes against it, and no cycle is possible.
    #[test]
    fn from_above_it_never_moves_against_its_input(
        (kind, half) in (0..4usize, 0.1..0.6), seed: u64, (speed, heading) in (0.5..40.0, 0.0..360.0),
    ) {
        let (mut world, mut rng) = (world(), Rng::new(seed));
        let ring: Vec<_> = (0..40).map(|i| polar(rng.range(fx!(7), fx!(7.5)).to_f64(), f64::from(i) * 9.0)).collect();
        world.spawn_shapes(Body::fixed(), Shape::chain_loop(&ring).unwrap()).unwrap();
        for _ in 0..14 {
            world.spawn(Body::fixed().at(rng.angle().direction() * 6), random_shape(&mut rng)).unwrap();
        }
        let (mut hero, velocity) = (from_above(world, figure(kind, half), Vec2::ZERO), polar(speed, heading));
        for _ in 0..300 {
            let before = hero.position();
            hero.go(velocity);
            // A move that has its input's component along itself and no more: |d|^2 <= d . v dt.
            let moved = hero.position() - before;
            let excess = moved.length_squared() - moved.dot(velocity / 60);
            prop_assert!(excess.to_f64() < 3e-4 * speed / 60.0, "{moved:?}");
        }
        let mut all = outlines(&hero.world);
        let own = all.pop().unwrap().1;
        prop_assert!(all.iter().all(|(_, other)| own.distance(other) > 0.009));
    }

    /// Notches, wedges under ceilings and the feet of walls.
    #[test]
    fn from_the_side_it_rests_wherever_a_corner_stops_it(
        (kind, half, wall) in (0..4usize, 0.1..0.6, 0..3usize),
        (floor, right) in (-85.0..45.0, 55.0..165.0),
        speed in 1.0..30.0,
    ) {
        // It runs to the right on a surface that slopes at `floor`, into one that is too steep to climb.
        let opening = f64::max(180.0 + floor - right, 20.0);
        let facing = 180.0 + floor - opening / 2.0;
        let start = polar((2.3 * half + 0.1) / (opening / 2.0).to_radians().sin(), facing);
        let mut hero = Hero::new(corner(wall, facing, opening), figure(kind, half), start.x.to_f64(), start.y.to_f64());
        hero.run(speed, 500);
        let shake = longest_move(&mut hero, 30, |hero| _ = hero.tick(speed));
        prop_assert!(shake < 2e-4, "{shake} m a tick");
        prop_assert!(hero.is_grounded());
    }

    #[test]
    fn from_the_side_it_does_not_shake_among_boulders(
        (kind, half) in (0..4usize, 0.1..0.6), seed: u64, speed in 1.0..20.0,
    ) {
        let (mut world, mut rng) = (grounded(), Rng::new(seed));
        block(&mut world, [6.0, 0.0], [7.0, 30.0]);
        for _ in 0..8 {
            let place = Vec2::new(rng.unit() * 6, rng.unit() * 3 - Fx::ONE);
            world.spawn(Body::fixed().at(place), random_shape(&mut rng)).unwrap();
        }
        let mut hero = Hero::new(world, figure(kind, half), rng.range(fx!(-4), fx!(4)).to_f64(), 8.0);
        hero.run(speed, 900);
        let shake = longest_move(&mut hero, 30, |hero| _ = hero.tick(speed));
        prop_assert!(shake < 1e-3, "{shake} m a tick at {:?}", hero.position());
        prop_assert!(hero.is_grounded(), "in the air at {:?}", hero.position());
    }

    /// A character that flies, as from a blow, is held by two ceilings as a top-down one is by two walls.
    #[test]
    fn rising_into_a_vault_it_rests_at_the_top(
        (kind, half, wall) in (0..4usize, 0.1..0.6, 0..3usize), opening in 40.0..160.0, speed in 4.0..40.0,
    ) {
        let mut hero = Hero::new(corner(wall, 270.0, opening), figure(kind, half), 0.1, -5.0);
        (0..150).for_each(|_| _ = hero.go(at(0.0, speed)));
        prop_assert!(longest_move(&mut hero, 20, |hero| _ = hero.go(at(0.0, speed))) < 2e-4);
        prop_assert!(hero.x().abs() < 1e-3);
    }

    #[test]
    fn a_character_placed_on_or_in_a_surface_moves_along_it_at_full_speed(
        (kind, half, top_down) in (0..4usize, 0.1..0.6, any::<bool>()),
        (ground, degrees) in (0..3usize, prop_oneof![Just(0.0), -45.0..45.0]),
        (along, depth) in (-1.0..1.0, prop_oneof![Just(0.0), Just(-0.01), 0.0..0.005]),
        speed in -12.0..12.0,
    ) {
        let build = figure(kind, half);
        let [x, y] = floats(seat(build, degrees, along, depth));
        let mut hero = Hero::new(incline(ground, degrees, 40), build, x, y);
        hero.mover = if top_down { hero.mover.top_down() } else { hero.mover.step_height(Fx::ZERO) };
        hero.go(Vec2::ZERO);
        let (start, velocity) = (hero.x(), polar(speed, degrees));
        for _ in 0..30 {
            let movement = if top_down { hero.go(velocity) } else { hero.tick(velocity.x.to_f64()) };
            prop_assert_eq!(movement.wall, None);
        }
        prop_assert!((hero.x() - start - velocity.x.to_f64() / 2.0).abs() < 1e-3);
    }
}
