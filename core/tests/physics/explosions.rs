//! Explosions: the impulse for a width and a distance, and what gives cover.

use tickback::{Blast, Body, BodyId, Explosion, Filter, Fx, Settings, Shape, Vec2, World, fx, vec2};

use crate::scenes::*;

const BOMB: Explosion = Explosion::new(Vec2::ZERO, fx!(40), fx!(12));

fn blast_on(world: &mut World, explosion: Explosion, body: BodyId) -> Option<Blast> {
    let mut blasts = Vec::new();
    world.explode_with(explosion, |blast| blasts.push(blast)).unwrap();
    world.validate();
    assert!(blasts.is_sorted_by(|a, b| a.body < b.body));
    blasts.into_iter().find(|blast| blast.body == body)
}

#[test]
fn the_impulse_is_in_proportion_to_the_width_shown_and_fades_evenly() {
    let plank = Shape::rect(fx!(0.25), fx!(1));
    // The shape, where it is, the width that it shows, and the mean distance of its near side.
    let cases = [
        (plank, (20.25, 0.0), 2.0, 20.0),
        (plank, (0.0, -31.0), 0.5, 30.0),
        (Shape::circle(fx!(0.5)), (-6.0, 8.0), 1.0, 10.0 - std::f64::consts::PI / 8.0),
        (plank, (40.3, 0.0), 2.0, 40.0),
    ];
    for (shape, (x, y), width, distance) in cases {
        for full_within in [0.0, 25.0] {
            let mut world = world(weightless());
            let body = world.spawn(dynamic(x, y).mass(fx!(3)), shape).unwrap();
            let blast = blast_on(&mut world, BOMB.full_within(fx(full_within)), body);
            let strength = f64::min((40.0 - distance) / (40.0 - full_within), 1.0);
            assert_near(blast.map_or(0.0, |blast| blast.strength.to_f64()), strength, 0.002);
            let speed = 12.0 * width * strength / 3.0 / x.hypot(y);
            assert_near(velocity(&world, body).0, speed * x, 0.01);
            assert_near(velocity(&world, body).1, speed * y, 0.01);
            assert_near(spin(&world, body), 0.0, 1e-4);
        }
    }
}

#[test]
fn cover_takes_the_share_that_it_hides_and_the_rest_turns_the_body() {
    let wall = Shape::rect(fx!(0.1), fx!(5));
    let all = BOMB.full_within(fx!(40));
    let cases = [
        (fixed(5.0, 0.0), wall, all, 0.0),
        (fixed(5.0, -5.0), wall, all, 0.5),
        (fixed(25.0, 0.0), wall, all, 1.0),
        (Body::kinematic().at(vec2!(5, 0)), wall, all, 0.0),
        (fixed(5.0, 0.0), wall.one_way(), all, 1.0),
        (fixed(5.0, 0.0), wall.sensor(), all, 1.0),
        (fixed(5.0, 0.0), wall.layers(2, 1), all.blocked_by(1), 1.0),
        (dynamic(5.0, 0.0), wall, all, 1.0),
        (dynamic(5.0, 0.0), wall, all.blocked_by_dynamic(), 0.0),
        // The bomb itself, and a wall that the blast is just inside of on either side.
        (Body::dynamic(), wall, all.blocked_by_dynamic(), 1.0),
        (fixed(-0.08, 0.0), wall, all, 1.0),
        (fixed(0.08, 0.0), wall, all, 0.0),
        (Body::kinematic().at(vec2!(0.1, 0)), wall, all, 0.0),
        // On a segment, and just behind one.
        (Body::fixed(), Shape::segment(-Vec2::Y, Vec2::Y), all, 1.0),
        (fixed(0.01, 0.0), Shape::segment(-Vec2::Y, Vec2::Y), all, 0.0),
    ];
    for (case, (body, shape, explosion, strength)) in cases.into_iter().enumerate() {
        let mut world = world(weightless());
        world.spawn(body, shape).unwrap();
        let target = world.spawn(dynamic(20.5, 0.0), unit_box()).unwrap();
        let blast = blast_on(&mut world, explosion, target);
        assert_eq!(blast.map_or(Fx::ZERO, |blast| blast.strength), fx(strength), "case {case}");
        assert_near(velocity(&world, target).0, 12.0 * strength, 0.01);
        // The upper half's 6 N·s acts at a mean height of a quarter, and the inertia is a sixth.
        assert_near(spin(&world, target), if strength == 0.5 { -6.0 * 0.25 * 6.0 } else { 0.0 }, 0.01);
    }
}

#[test]
fn it_wakes_sleepers_reports_characters_and_counts_a_shape_behind_another_once() {
    let mut world = grounded(Settings::new());
    let row = [unit_box(), unit_box().at(Vec2::X)];
    let sleeper = world.spawn_compound(dynamic(20.0, 0.5), &row).unwrap();
    let character = world.spawn(Body::kinematic().at(vec2!(-20, 0.5)).tag(5), unit_box()).unwrap();
    run(&mut world, 60);
    let bomb = BOMB.at(vec2!(0, 0.5)).full_within(fx!(40));
    assert_eq!(blast_on(&mut world, bomb.filter(Filter::new().excluding(sleeper)), sleeper), None);
    let blast = blast_on(&mut world, bomb, character).unwrap();
    assert_eq!((blast.tag, blast.impulse.x.round_to_int(), velocity(&world, character)), (5, -12, (0.0, 0.0)));
    assert_near(velocity(&world, sleeper).0, 12.0 / 2.0, 0.01);
    assert!(world.explode(BOMB.full_within(fx!(41))).unwrap_err().to_string().contains("full strength"));
}

#[test]
fn a_blast_on_a_plank_pushes_it_straight_away_with_its_whole_width() {
    for (x, height) in [(0.0, 1.0), (0.0, 0.01), (1.5, 0.01), (1.5, 0.0), (-1.5, -0.02)] {
        let mut world = world(weightless());
        let plank = world.spawn(dynamic(0.0, -0.25), Shape::rect(fx!(2), fx!(0.25))).unwrap();
        let blast = blast_on(&mut world, BOMB.at(at(x, height)), plank).unwrap();
        assert_near(blast.impulse.x.to_f64(), 0.0, 1e-6);
        assert_near(blast.impulse.y.to_f64(), -12.0 * 4.0, 2.5);
        // The nearer end is struck harder.
        assert_eq!((blast.angular_impulse * 10).round_to_int().signum(), -fx(x).round_to_int().signum());
    }
}

#[test]
fn a_blast_just_inside_a_tiled_floor_goes_off_above_it_even_at_a_seam() {
    for (x, depth) in [(0.0, 0.001), (0.01, 0.03), (0.5, 0.0)] {
        let mut world = world(weightless());
        world.spawn_compound(fixed(0.0, -0.5), &[-0.5, 0.5].map(|x| unit_box().at(at(x, 0.0)))).unwrap();
        let [above, below] = [3.0, -3.0].map(|y| world.spawn(dynamic(0.0, y), unit_box()).unwrap());
        let blasts = world.blasts_vec(BOMB.at(at(x, -depth))).unwrap();
        assert!(blasts.iter().map(|blast| blast.body).eq([above]), "{below:?} is in cover: {blasts:?}");
    }
}
