//! Nothing catches on an imported floor.

use tickback::*;

use crate::common::*;

/// A floor of 40 tiles, with a hill 4 high whose slopes start at x = 10 and end at x = 24.
fn hill() -> Level {
    let tile = |column: usize, row: usize| match column + row {
        _ if row == 4 => 1 + 4 * (column as u32 % 2),
        13 => 2,
        _ if column == 20 + row => 2 | 1 << 31,
        sum => u32::from(sum > 13 && column < 20 + row),
    };
    level(&tmx(&layer("Ground", 40, &(0..200).map(|cell| tile(cell % 40, cell / 40)).collect::<Vec<_>>())))
}

#[test]
fn a_character_keeps_its_speed_along_the_floor_and_over_the_slopes() {
    let outlines =
        [Shape::capsule(vec2!(0, 0.4), vec2!(0, 1.2), fx!(0.4)), Shape::rect(fx!(0.4), fx!(0.8)).at(vec2!(0, 0.8))];
    // With no steps allowed, a lip of any height would stop it.
    let mover = Mover::new().step_height(Fx::ZERO);
    for (outline, (from, speed)) in outlines.into_iter().flat_map(|it| [(it, (2, 6)), (it, (38, -6))]) {
        let mut world = spawned(&hill());
        let start = Vec2::new(Fx::from_int(from), fx!(-3.99));
        let mut hero = Character::new(world.spawn(Body::kinematic().at(start), outline).unwrap());
        let mut highest = Fx::MIN;
        for tick in 1..=360 {
            world.step();
            let velocity = Vec2::new(speed.into(), hero.velocity().y - fx!(0.4));
            hero.advance(&mut world, &mover, velocity).unwrap();
            let at = world.body(hero.body()).unwrap().position();
            assert!((at.x - start.x - Fx::from_ratio(speed * tick, 60)).abs() < fx!(0.01), "caught at {at:?}");
            assert!(hero.ground().is_some(), "in the air at {at:?}");
            highest = highest.max(at.y);
        }
        assert!(highest.abs() < fx!(0.02), "the hilltop is at 0, not {highest}");
    }
}
