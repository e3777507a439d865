//! Boxes that tumble into craters, where seams and the true surface are hardest to tell apart.

use tickback::*;

use crate::scenes::at;

#[test]
fn a_box_that_is_thrown_into_craters_does_not_sink_into_their_walls() {
    let mut world = World::new(Capacity::new(), Settings::new()).unwrap();
    let terrain = Terrain::new(world.spawn_compound(Body::fixed(), &[]).unwrap(), vec2!(16, 12), fx!(0.1)).unwrap();
    terrain.fill(&mut world, Shape::rect(fx!(8), fx!(4)).at(vec2!(8, 4))).unwrap();
    let craters = [(5.0, 8.0, 1.5), (8.0, 8.6, 1.6), (10.5, 7.8, 1.0)];
    for (x, y, radius) in craters {
        terrain.carve(&mut world, Shape::circle(Fx::from_f64(radius)).at(at(x, y))).unwrap();
    }
    let depth = |point: Vec2| {
        let (px, py) = (point.x.to_f64(), point.y.to_f64());
        craters.iter().fold(8.0 - py, |depth, (x, y, radius)| depth.min((px - x).hypot(py - y) - radius))
    };
    let (mut saved, mut rng) = (Snapshot::new(world.capacity()).unwrap(), Rng::new(1));
    world.save(&mut saved).unwrap();
    let throw = |_| {
        world.restore(&saved).unwrap();
        let start = at(4.0 + f64::from(rng.below(70)) / 10.0, 8.6);
        let velocity = at(f64::from(rng.below(31)) - 15.0, -f64::from(rng.below(12)) - 6.0);
        let body = Body::dynamic().at(start).velocity(velocity).angle(Angle::from_ratio(rng.below(90) as i32, 360));
        let body = world.spawn(body, Shape::rect(fx!(0.3), fx!(0.3))).unwrap();
        (0..25).fold(0.0, |deepest, _| {
            world.step();
            let corners = [(0.3, 0.3), (0.3, -0.3), (-0.3, 0.3), (-0.3, -0.3)];
            corners.iter().map(|&(x, y)| depth(world.body(body).unwrap().to_world(at(x, y)))).fold(deepest, f64::max)
        })
    };
    // At 18 m/s a box moves 30 cm in a tick. A tenth of that is the give of a soft contact; a wall that is ignored gives 8 cm.
    let deepest = (0..600).map(throw).fold(0.0, f64::max);
    assert!(deepest < 0.04, "{deepest:.3}");
}
