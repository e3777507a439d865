//! Debug drawing.

use tickback::{Angle, Body, Figure, Ink, Joint, Shape, Vec2, World, fx, vec2};

use crate::scenes::*;

fn figures(world: &World, wanted: Ink) -> Vec<Figure> {
    let mut all = Vec::new();
    world.draw(|figure, ink| all.extend((ink == wanted).then_some(figure)));
    all
}

fn marks(world: &World, ink: Ink) -> Vec<Vec2> {
    let center = |figure| if let Figure::Circle { center, .. } = figure { Some(center) } else { None };
    figures(world, ink).into_iter().filter_map(center).collect()
}

#[test]
fn shapes_and_joints_are_drawn_where_they_lie() {
    let mut world = world();
    let turned = Body::kinematic().at(vec2!(5, 0)).angle(Angle::QUARTER);
    let post = world.spawn(turned, Shape::polygon(&[vec2!(0, 0), vec2!(2, 0), vec2!(0, 1)])).unwrap();
    let pill = world.spawn(Body::dynamic(), Shape::capsule(vec2!(0, 0), vec2!(2, 0), fx!(1))).unwrap();
    world.add_shape(post, Shape::circle(fx!(1)).at(vec2!(3, 0)).sensor()).unwrap();
    world.add_joint(post, pill, Joint::distance(vec2!(5, 1), vec2!(2, 0))).unwrap();
    let line = |a, b| Figure::Line { a, b };
    let [a, b, c] = [vec2!(5, 0), vec2!(5, 2), vec2!(4, 0)];
    assert_eq!(figures(&world, Ink::Kinematic), [line(a, b), line(b, c), line(c, a)]);
    assert_eq!(figures(&world, Ink::Sensor)[1], line(vec2!(5, 3), vec2!(5, 4)));
    assert_eq!(marks(&world, Ink::Awake), [vec2!(0, 0), vec2!(2, 0)]);
    assert!(figures(&world, Ink::Awake).contains(&line(vec2!(0, -1), vec2!(2, -1))));
    assert_eq!(marks(&world, Ink::Joint), [vec2!(5, 1), vec2!(2, 0)]);
}

#[test]
fn a_resting_box_shows_a_contact_at_each_lower_corner_until_it_is_removed() {
    let mut world = grounded();
    let body = world.spawn(Body::dynamic().at(vec2!(3, 0.6)), Shape::rect(fx!(0.5), fx!(0.5))).unwrap();
    for (steps, ink) in [(20, Ink::Awake), (100, Ink::Asleep)] {
        (0..steps).for_each(|_| world.step());
        let marks = marks(&world, Ink::Contact);
        assert_eq!((figures(&world, ink).len(), marks.len()), (4, 2));
        for corner in [vec2!(2.5, 0), vec2!(3.5, 0)] {
            assert!(marks.iter().any(|mark| mark.distance(corner) < fx!(0.01)), "{marks:?}");
        }
    }
    world.despawn(body).unwrap();
    assert_eq!(figures(&world, Ink::Contact), []);
}
