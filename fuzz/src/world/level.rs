//! Outlines, chains and prefabs.

use arbitrary::Arbitrary;
use tickback::{Angle, FieldValue, Fx, LevelBody, LevelEntity, Part, Prefab, Shape, Vec2, World};

use super::call::{Answer, answer};
use super::defs::{BodyDef, ShapeTrait, group, wide};
use crate::values::{Few, Point, Size};

#[derive(Arbitrary, Debug)]
pub(super) struct Level(BodyDef, Form, Path, Few<ShapeTrait, 2>);

#[derive(Arbitrary, Debug)]
enum Form {
    Outline,
    /// An outline with holes, each moved by its point, spawned directly or through a prefab.
    Holes(Few<(Path, Point), 3>, bool),
    Chain,
    Loop,
    /// A prefab with an outline, a chain or a loop, and a plain shape.
    Prefab(u8, Size),
    /// A whole level of two bodies, perhaps moved.
    Whole(Size, Option<Point>),
}

#[derive(Arbitrary, Debug)]
enum Path {
    /// Points at equal angles never cross, so most of these are accepted.
    Star(Few<Size, 12>),
    Any(Few<Point, 10>),
    /// A walk on a grid of 2^-n m, which repeats points, doubles back, touches itself and crosses itself by a hair.
    Grid(u8, Few<(i8, i8), 24>),
}

impl Path {
    fn get(&self) -> Vec<Vec2> {
        match self {
            Self::Star(Few(radii)) => {
                let spoke = |index| Angle::from_ratio(index, radii.len() as i32).direction();
                (0..).zip(radii).map(|(index, radius)| spoke(index) * (radius.0 * 3)).collect()
            }
            Self::Any(Few(points)) => points.iter().map(|point| point.get()).collect(),
            Self::Grid(scale, Few(cells)) => {
                let cell = |index: i8| Fx::from_ratio((index % 5).into(), 1 << (scale % 16));
                cells.iter().map(|&(x, y)| Vec2::new(cell(x), cell(y))).collect()
            }
        }
    }
}

impl Level {
    pub(super) fn apply(&self, world: &mut World, origin: Vec2) -> Answer {
        let (body, points) = (self.0.get(origin), self.2.get());
        answer(match self.1 {
            Form::Outline => world.spawn_shapes(body, Shape::outline(&points)?),
            Form::Holes(Few(ref holes), is_prefab) => {
                let shrunk = |(path, at): &(Path, Point)| path.get().iter().map(|&it| (it + at.get()) / 8).collect();
                let holes: Vec<Vec<Vec2>> = holes.iter().map(shrunk).collect();
                if is_prefab {
                    let outline = self.3.0.iter().fold(Part::outline(points), dress);
                    #[expect(clippy::redundant_closure, reason = "the coverage test looks for a call")]
                    let parts: Vec<_> =
                        [outline].into_iter().chain(holes.into_iter().map(|hole| Part::hole(hole))).collect();
                    Prefab::new(body, parts)?.spawn(world)
                } else {
                    world.spawn_shapes(body, Shape::outline_with_holes(&points, &holes)?)
                }
            }
            Form::Chain => world.spawn_shapes(body, Shape::chain(&points)?),
            Form::Loop => world.spawn_shapes(body, Shape::chain_loop(&points)?),
            Form::Prefab(choice, Size(size)) => {
                let long = match choice % 3 {
                    0 => Part::outline(points),
                    1 => Part::chain(points),
                    _ => Part::chain_loop(points),
                };
                let plain = match choice / 3 % 4 {
                    0 => Part::circle(size),
                    1 => Part::rect(size, size),
                    2 => Part::rounded_rect(size, size, size / 4),
                    _ => Part::capsule(Vec2::ZERO, Vec2::Y, size),
                };
                let prefab = Prefab::new(body, vec![self.3.0.iter().fold(long, dress), plain])?;
                let pieces: usize = prefab.parts().iter().map(|part| part.shapes().unwrap().count()).sum();
                assert_eq!((prefab.body(), prefab.shapes().count()), (body, pieces));
                prefab.spawn(world)
            }
            Form::Whole(Size(size), ref offset) => {
                let mut level = level_with_entity(size);
                for part in [Part::circle(size), Part::outline(points)] {
                    level.bodies.push(LevelBody::new(String::new(), Prefab::new(body, vec![part])?));
                }
                let before = world.body_count();
                let ids = match offset {
                    Some(offset) => level.spawn_at(world, offset.get()),
                    None => level.spawn(world),
                };
                assert_eq!(world.body_count() - before, if ids.is_ok() { 2 } else { 0 }, "half a level was spawned");
                ids.map(|ids| ids[1])
            }
        })
    }
}

fn level_with_entity(size: Fx) -> tickback::Level {
    let (mut level, mut entity) = (tickback::Level::default(), LevelEntity::default());
    entity.fields.0.insert("size".into(), vec![FieldValue::Number(size)]);
    level.entities.push(entity);
    let fields = &level.entities_named("").next().unwrap().fields;
    assert_eq!((fields.list("size").len(), fields.number("size")), (1, Some(size)));
    assert_eq!((fields.flag("size"), fields.text("size")), (false, None));
    level
}

fn dress(part: Part<Vec<Vec2>>, change: &ShapeTrait) -> Part<Vec<Vec2>> {
    match *change {
        ShapeTrait::At(offset) => part.at(offset.get()),
        ShapeTrait::Rotated(angle) => part.rotated(angle.get()),
        ShapeTrait::Density(density) => part.density(density.0),
        ShapeTrait::Friction(friction) => part.friction(friction.0),
        ShapeTrait::Restitution(restitution) => part.restitution(restitution.0),
        ShapeTrait::Layers(bits) => part.layers(u32::from(bits & 3), u32::from(bits >> 2 & 3)),
        ShapeTrait::Sensor => part.sensor(),
        ShapeTrait::OneWay => part.one_way(),
        ShapeTrait::SurfaceSpeed(speed) => part.surface_speed(speed.0),
        ShapeTrait::Tag(tag) => part.tag(wide(tag)),
        ShapeTrait::Group(choice) => part.group(group(choice)),
        ShapeTrait::Mixes(friction, restitution) => {
            part.friction_mix(friction.get()).restitution_mix(restitution.get())
        }
        ShapeTrait::RollingResistance(resistance) => part.rolling_resistance(resistance.0),
        ShapeTrait::Fluid(fluid) => part.fluid(fluid.get()),
        ShapeTrait::Outline(_) | ShapeTrait::Mirrored => part,
    }
}
