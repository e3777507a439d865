//! A terrain's edge cases: fills that meet bodies, surfaces on chunk borders, and edits that are mostly air.

use tickback::*;

use crate::scenes::{Hero, at};

fn empty(side: f64) -> (World<'static>, Terrain) {
    let mut world = World::new(Capacity::new(), Settings::new()).unwrap();
    let terrain = Terrain::new(world.spawn_compound(Body::fixed(), &[]).unwrap(), at(side, side), fx!(0.1)).unwrap();
    (world, terrain)
}

fn slab([x0, y0]: [f64; 2], [x1, y1]: [f64; 2]) -> Shape {
    Shape::polygon(&[at(x0, y0), at(x1, y0), at(x1, y1), at(x0, y1)])
}

fn disc(x: f64, y: f64, radius: f64) -> Shape {
    Shape::circle(Fx::from_f64(radius)).at(at(x, y))
}

#[test]
fn a_fill_does_not_raise_the_floor_under_a_character_in_a_tunnel() {
    let (mut world, terrain) = empty(20.0);
    terrain.fill(&mut world, slab([0.0, 0.0], [20.0, 9.96])).unwrap();
    terrain.fill(&mut world, slab([0.0, 11.59], [20.0, 15.0])).unwrap();
    let mut hero = Hero::new(world, Shape::capsule(vec2!(0, 0.4), vec2!(0, 1.2), fx!(0.4)), 10.0, 9.97);
    hero.run(0.0, 5);
    terrain.fill(&mut hero.world, slab([0.0, 5.0], [20.0, 10.04])).unwrap();
    assert_eq!([10.0, 5.0].map(|x| terrain.is_solid(&hero.world, at(x, 9.97)).unwrap()), [false, true]);
    assert!((0..30).all(|_| !hero.tick(0.0).crushed));
}

#[test]
fn a_fill_stays_out_of_the_corners_of_a_wedge_on_the_floor() {
    for place in 0..100 {
        let (x, floor) = (1.503 + 0.01 * f64::from(place % 10), 1.003 + 0.01 * f64::from(place / 10));
        let (mut world, terrain) = empty(3.0);
        terrain.fill(&mut world, slab([0.0, 0.0], [3.0, floor])).unwrap();
        let wedge = Shape::polygon(&[vec2!(-0.3, 0), vec2!(0.3, 0), vec2!(0, 0.08)]);
        world.spawn(Body::dynamic().at(at(x, floor)), wedge).unwrap();
        terrain.fill(&mut world, disc(1.5, 1.5, 1.4)).unwrap();
        for side in [-0.29, 0.29] {
            assert!(!terrain.is_solid(&world, at(x + side, floor + 0.001)).unwrap(), "at {x}, {floor}");
        }
    }
}
