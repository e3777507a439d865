//! Characters on top of each other, and side by side.

use proptest::prelude::*;
use tickback::{Body, Character, Fx, Movement, Mover, Rng, Shape, Vec2, World, fx, vec2};

use crate::scenes::*;

/// Characters in one world, under a gravity of 20.
struct Troupe {
    world: World<'static>,
    members: Vec<(Character, Shape)>,
    /// The order in which they move.
    order: Vec<usize>,
}

impl Troupe {
    fn new(mut world: World<'static>, members: &[(Shape, Vec2)], order: &[usize]) -> Self {
        let mut spawn =
            |&(build, place)| (Character::new(world.spawn(Body::kinematic().at(place), build).unwrap()), build);
        let members = members.iter().map(&mut spawn).collect();
        Self { world, members, order: order.to_vec() }
    }

    /// Drops each of `builds` on the one before, `offset` to the right of it.
    fn stacked(world: World<'static>, builds: &[Shape], offset: f64, order: &[usize]) -> Self {
        let place = |i: usize| at(offset * i as f64, 2.0 + 2.5 * i as f64);
        let members: Vec<_> = builds.iter().enumerate().map(|(i, &build)| (build, place(i))).collect();
        let mut troupe = Self::new(world, &members, order);
        (0..90).for_each(|_| _ = troupe.tick(0.0, None));
        assert!(troupe.is_stacked());
        troupe
    }

    /// One tick in which the first runs, and may jump, while the others stand. Returns the first one's movement.
    fn tick(&mut self, run: f64, jump: Option<f64>) -> Movement {
        self.world.step();
        let mut movement = Movement::default();
        for &i in &self.order {
            let character = &mut self.members[i].0;
            let fall = character.velocity().y - fx!(20) / 60;
            let own = Vec2::new(Fx::from_f64(run), jump.map_or(fall, Fx::from_f64));
            let moved = character.advance(&mut self.world, &Mover::new(), if i == 0 { own } else { Vec2::Y * fall });
            assert!(!moved.unwrap().crushed);
            movement = if i == 0 { moved.unwrap() } else { movement };
        }
        movement
    }

    fn position(&self, i: usize) -> Vec2 {
        self.world.body(self.members[i].0.body()).unwrap().position()
    }

    fn is_stacked(&self) -> bool {
        self.members.windows(2).all(|pair| pair[1].0.ground().is_some_and(|it| it.target.body == pair[0].0.body()))
    }

    /// The least gap between any two.
    fn least_gap(&self) -> f64 {
        let gap = |(i, j): (usize, usize)| self.members[i].1.gap(self.position(i), self.members[j].1, self.position(j));
        let pairs = (0..self.members.len()).flat_map(|i| (0..i).map(move |j| (i, j)));
        pairs.map(|pair| gap(pair).unwrap().distance.to_f64()).fold(f64::MAX, f64::min)
    }
}

fn slope(kind: usize, degrees: f64) -> World<'static> {
    let mut world = world();
    surface(&mut world, kind, polar(-50.0, degrees), polar(50.0, degrees), 100);
    world
}

#[test]
fn walks_on_with_another_on_its_head_whichever_moves_first() {
    for (kind, degrees) in (0..3).flat_map(|kind| [0.0, 10.0, 30.0, -30.0].map(|degrees| (kind, degrees))) {
        for (order, offset) in [[0, 1], [1, 0]].into_iter().flat_map(|order| [0.0, 0.2, -0.2].map(|it| (order, it))) {
            let mut troupe = Troupe::stacked(slope(0, degrees), &[figure(kind, 0.4); 2], offset, &order);
            let start = troupe.position(0);
            (0..180).for_each(|_| _ = troupe.tick(2.0, None));
            assert_near((troupe.position(0) - start).x.to_f64(), 6.0, 1e-3);
            assert!(troupe.is_stacked());
        }
    }
}

#[test]
fn a_jump_ends_when_the_top_of_the_stack_meets_a_ceiling() {
    for (kind, order) in (0..2).flat_map(|kind| [[0, 1, 2], [2, 1, 0], [1, 2, 0]].map(|order| (kind, order))) {
        let mut troupe = Troupe::stacked(grounded(), &[figure(kind, 0.4); 3], 0.0, &order);
        let (start, top) = (troupe.position(0), troupe.position(2).y.to_f64() + 0.81);
        block(&mut troupe.world, [-9.0, top + 0.5], [9.0, top + 0.6]);
        let mut movement = troupe.tick(0.0, Some(9.0));
        for _ in 0..5 {
            movement = if movement.ceiling.is_some() { movement } else { troupe.tick(0.0, None) };
        }
        assert!(movement.ceiling.is_some() && troupe.least_gap() > 0.009);
        assert_near((troupe.position(0) - start).y.to_f64(), 0.5, 1e-3);
    }
}

#[test]
fn a_lintel_sweeps_the_rider_off_and_the_carrier_walks_through() {
    for (kind, order) in (0..4).flat_map(|kind| [[0, 1], [1, 0]].map(|order| (kind, order))) {
        let mut troupe = Troupe::stacked(grounded(), &[figure(kind, 0.4); 2], 0.0, &order);
        let head = troupe.position(0).y.to_f64() * 2.0;
        block(&mut troupe.world, [2.0, head + 0.05], [9.0, 9.0]);
        (0..180).for_each(|_| _ = troupe.tick(2.0, None));
        assert_near(troupe.position(0).x.to_f64(), 6.0, 1e-3);
        assert!(troupe.position(1).x < fx!(2) && troupe.position(1).y < troupe.position(0).y + fx!(0.001));
    }
}

#[test]
fn one_that_stands_on_the_ground_or_is_frozen_is_not_lifted() {
    for (kind, degrees) in (0..4).flat_map(|kind| [0.0, 45.0].map(|degrees| (kind, degrees))) {
        let members = [0.0, 2.0].map(|along| (figure(kind, 0.4), polar(along, degrees) + vec2!(0, 1.5)));
        let mut troupe = Troupe::new(slope(0, degrees), &members, &[0, 1]);
        (0..60).for_each(|_| _ = troupe.tick(0.0, None));
        let start = troupe.position(1);
        (0..90).for_each(|_| _ = troupe.tick(2.0, None));
        assert!(troupe.position(1).distance(start) < fx!(0.001) && troupe.position(0).x < start.x, "{kind}");
    }
    let mut troupe = Troupe::stacked(grounded(), &[figure(0, 0.4); 2], 0.0, &[0, 1]);
    troupe.world.body_mut(troupe.members[1].0.body()).unwrap().set_frozen(true);
    assert!(troupe.tick(0.0, Some(9.0)).ceiling.is_some());
}

#[test]
fn a_crate_on_its_head_does_not_stop_it_on_a_slope() {
    for (build, degrees) in builds().into_iter().flat_map(|build| [1.0, 5.0, 20.0, 40.0].map(|it| (build, it))) {
        let mut troupe = Troupe::stacked(slope(0, degrees), &[build], 0.0, &[0]);
        let body = Body::dynamic().at(troupe.position(0) + vec2!(0, 2.5)).lock_rotation();
        troupe.world.spawn(body, Shape::rect(fx!(0.3), fx!(0.3))).unwrap();
        (0..60).for_each(|_| _ = troupe.tick(0.0, None));
        (0..180).for_each(|_| _ = troupe.tick(2.0, None));
        assert!(troupe.position(0).x > fx!(5), "{:?} at {degrees}°", troupe.position(0));
    }
}

#[test]
fn neighbours_on_a_fast_platform_keep_their_places() {
    for order in [[0, 1], [1, 0]] {
        let mut world = world();
        let platform = world.spawn(Body::kinematic(), Shape::rect(fx!(5), fx!(0.1))).unwrap();
        let mut troupe = Troupe::new(world, &[0.0, 0.45].map(|x| (figure(0, 0.2), at(x, 0.6))), &order);
        (0..30).for_each(|_| _ = troupe.tick(0.0, None));
        for speed in 0..=60 {
            troupe.world.body_mut(platform).unwrap().set_velocity(Vec2::X * speed);
            troupe.tick(0.0, None);
        }
        assert_near(troupe.position(0).x.to_f64(), 30.5, 1e-4);
        assert_near(troupe.position(1).x.to_f64(), 30.95, 1e-4);
    }
}

#[test]
fn a_stack_goes_on_alike_from_portable_bytes() {
    let stack = || Troupe::stacked(slope(0, 30.0), &[figure(1, 0.4); 3], 0.1, &[2, 1, 0]);
    let (mut straight, mut loaded) = (stack(), stack());
    for tick in 0..40 {
        loaded.world.load_bytes(&straight.world.to_bytes()).unwrap();
        assert_eq!(loaded.world.checksum(), straight.world.checksum());
        for troupe in [&mut straight, &mut loaded] {
            troupe.tick(3.0, (tick == 9).then_some(6.0));
        }
        assert_eq!((loaded.world.checksum(), &loaded.members), (straight.world.checksum(), &straight.members));
    }
}

/// Two to five figures, and an order for them to move in.
fn figures() -> impl Strategy<Value = (Vec<Shape>, Vec<usize>)> {
    let one = (0..4usize, 0.25..0.55).prop_map(|(kind, half)| figure(kind, half));
    prop::collection::vec(one, 2..=5).prop_flat_map(|builds| {
        let order = Just((0..builds.len()).collect::<Vec<_>>()).prop_shuffle();
        (Just(builds), order)
    })
}

proptest! {
    #![proptest_config(crate::property::seeded(100))]

    /// The load changes nothing for the one that carries it: it takes the path that it would take alone.
    #[test]
    fn carries_a_stack_as_if_alone(
        (builds, order) in figures(),
        (ground, degrees, offset) in (0..3usize, -40.0..40.0, -0.08..0.08),
        (run, jump, jump_at) in (-12.0..12.0, 2.0..15.0, 0..120),
    ) {
        let mut troupe = Troupe::stacked(slope(ground, degrees), &builds, offset, &order);
        let mut alone = Troupe::stacked(slope(ground, degrees), &builds[..1], offset, &[0]);
        for tick in 0..90 {
            for it in [&mut troupe, &mut alone] {
                it.tick(run, (tick == jump_at).then_some(jump));
            }
            prop_assert!(troupe.position(0).distance(alone.position(0)) < fx!(0.001), "tick {tick}");
            prop_assert!(troupe.least_gap() > 0.009, "tick {tick}: {}", troupe.least_gap());
            prop_assert!(troupe.is_stacked(), "tick {tick}");
        }
    }

    /// It does not wait for the other to settle: that one drops on it as it walks, and then walks off in any direction.
    #[test]
    fn walks_at_full_speed_while_another_lands_on_it_and_walks_about(
        (lower, upper, half) in (0..4usize, 0..4usize, 0.25..0.55), lower_first: bool,
        (ground, degrees, run) in (0..3usize, -35.0..35.0, 1.0..8.0),
        (height, offset, own_run) in (0.05..3.0, -0.1..0.1, -2.0..0.0),
    ) {
        let builds = [figure(lower, half), figure(upper, half)];
        let mut troupe = Troupe::stacked(slope(ground, degrees), &builds[..1], 0.0, &[0]);
        let start = troupe.position(0);
        let above = troupe.world.spawn(Body::kinematic().at(start + at(offset, 4.0 * half + height + 0.1)), builds[1]);
        troupe.members.push((Character::new(above.unwrap()), builds[1]));
        for tick in 0..120 {
            troupe.world.step();
            for i in if lower_first { [0, 1] } else { [1, 0] } {
                let character = &mut troupe.members[i].0;
                let x = if i == 1 && character.ground().is_some() { own_run } else { run };
                let velocity = Vec2::new(Fx::from_f64(x), character.velocity().y - fx!(20) / 60);
                prop_assert!(!character.advance(&mut troupe.world, &Mover::new(), velocity).unwrap().crushed);
            }
            prop_assert!(troupe.least_gap() > 0.009, "tick {tick}: {}", troupe.least_gap());
        }
        troupe.world.validate();
        let walked = (troupe.position(0) - start).x.to_f64();
        prop_assert!((walked - run * 2.0).abs() < 1e-3, "{walked} m");
    }

    /// They run, jump and land on each other at random in a bowl, and a mirrored crowd does the same.
    #[test]
    fn a_crowd_never_overlaps_and_mirrors_exactly((builds, order) in figures(), seed: u64, ground in 0..3usize) {
        let mut crowds = [1, -1].map(|side| {
            let mut world = world();
            let bowl = [vec2!(-3, 30), vec2!(-3, 1), vec2!(0, 0), vec2!(3, 1), vec2!(3, 30)];
            bowl.windows(2).for_each(|ends| surface(&mut world, ground, ends[0], ends[1], 1));
            let place = |i: usize| at(f64::from(side) * (0.13 + 0.07 * i as f64), 2.0 + 2.5 * i as f64);
            let members: Vec<_> = builds.iter().enumerate().map(|(i, &build)| (build, place(i))).collect();
            (Troupe::new(world, &members, &order), side)
        });
        for tick in 0..240 {
            for (Troupe { world, members, order }, side) in &mut crowds {
                world.step();
                for &i in &*order {
                    let (character, own) = (&mut members[i].0, seed ^ (i as u64) << 32);
                    let jumps = character.ground().is_some() && Rng::new(own ^ tick << 8).below(30) == 0;
                    let rise = if jumps { fx!(10) } else { character.velocity().y - fx!(20) / 60 };
                    let run = Rng::new(own ^ (tick / 30)).signed() * 6 * *side;
                    prop_assert!(!character.advance(world, &Mover::new(), Vec2::new(run, rise)).unwrap().crushed);
                }
            }
            let [(plain, _), (mirrored, _)] = &crowds;
            prop_assert!(plain.least_gap() > 0.009, "tick {tick}: {}", plain.least_gap());
            for i in 0..builds.len() {
                prop_assert_eq!(Vec2::new(-mirrored.position(i).x, mirrored.position(i).y), plain.position(i));
            }
        }
    }

    #[test]
    fn carries_a_stack_across_a_moving_platform(
        (builds, order) in figures(), offset in -0.08..0.08, (x, y, run) in (-25.0..25.0, -25.0..25.0, -5.0..5.0),
    ) {
        let mut world = world();
        let platform = world.spawn(Body::kinematic(), Shape::rect(fx!(9), fx!(0.5))).unwrap();
        let mut troupe = Troupe::stacked(world, &builds, offset, &order);
        let start = troupe.position(0);
        for tick in 0..60 {
            // It gains a quarter of its speed at once, every five ticks.
            troupe.world.body_mut(platform).unwrap().set_velocity(at(x, y) * (tick / 5 + 1).min(4) / 4);
            troupe.tick(run, None);
            prop_assert!(troupe.is_stacked() && troupe.least_gap() > 0.009, "tick {tick}: {}", troupe.least_gap());
        }
        prop_assert!(troupe.position(0).distance(start + at(x * 0.875 + run, y * 0.875)) < fx!(0.001));
    }
}
