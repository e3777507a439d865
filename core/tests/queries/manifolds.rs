//! The narrow phase, for every kind of pair: which shapes touch, and along what normal.

use proptest::prelude::{Strategy, prop_assert, prop_assert_eq, prop_oneof, proptest};
use tickback::{Angle, Body, Capacity, EventKind, Fx, Settings, Shape, Vec2, World, fx};

use crate::reference::outlines;
use crate::scenes::*;

/// Shapes nearer than this touch.
const SLOP: f64 = 0.005;
/// Two corners must be nearer than this.
const GRAZE: f64 = 0.002;
/// Faces this nearly as good as the best may be taken for it.
const TIE: f64 = 0.0011;

/// Any shape, or a rectangle that is turned within its body and starts at any corner.
fn any_hull() -> impl Strategy<Value = Shape> {
    let turned = (0.05..1.5_f64, 0.05..1.5_f64, 0..16).prop_map(|(x, y, sixteenths)| {
        let corners = [at(-x, -y), at(x, -y), at(x, y), at(-x, y)];
        Shape::polygon(&corners.map(|corner| corner.rotate(Angle::from_ratio(sixteenths, 16))))
    });
    prop_oneof![3 => any_shape(), 1 => turned]
}

fn two_bodies([a, b]: [(Shape, Angle); 2], offset: Vec2) -> World<'static> {
    let mut world = World::new(Capacity::bodies(2), Settings::new().gravity(Vec2::ZERO)).unwrap();
    world.spawn(Body::dynamic().angle(a.1).mass(Fx::ONE), a.0).unwrap();
    world.spawn(Body::dynamic().at(offset).angle(b.1).mass(Fx::ONE), b.0).unwrap();
    world
}

proptest! {
    #![proptest_config(crate::property::seeded(3_000))]

    #[test]
    fn near_shapes_touch_along_an_axis_that_separates_them(
        a in (any_hull(), any_angle()),
        b in (any_hull(), any_angle()),
        heading in any_angle(),
        wanted in prop_oneof![0.0..GRAZE - 0.0001, SLOP + TIE..0.02],
    ) {
        // `b` comes from afar, with a corner aimed at one of `a`, until it is as near as is wanted.
        let shapes = outlines(&two_bodies([a, b], Vec2::ZERO));
        let (own, other) = (&shapes[0].1, &shapes[1].1);
        let aim = at(own.points[0][0] - other.points[0][0], own.points[0][1] - other.points[0][1]);
        let offset = |far: Fx| aim + heading.direction() * far;
        let (mut near, mut far) = (Fx::ZERO, fx!(20));
        for _ in 0..32 {
            let middle = (near + far) / 2;
            if own.distance(&other.moved(floats(offset(middle)))) > wanted { far = middle } else { near = middle }
        }

        let mut world = two_bodies([a, b], offset(far));
        world.step();
        let begin = world.events().find(|event| event.kind == EventKind::Begin);
        prop_assert_eq!(begin.is_some(), wanted < SLOP);
        if let Some(begin) = begin {
            let gap = own.distance(&other.moved(floats(offset(far) + begin.normal * 1_000))) - 1_000.0;
            prop_assert!(gap > wanted - TIE, "along {:?} the gap is {}", begin.normal, gap);
        }
    }
}
