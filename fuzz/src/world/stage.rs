//! Starting scenes. They put a short input straight among stacks, sleepers and crowds, which random spawns seldom build.

use arbitrary::Arbitrary;
use tickback::{Body, Fx, Shape, Vec2, World, fx, vec2};

use super::defs::{BodyTrait, FluidDef, ShapeTrait};
use super::joint::JointDef;

#[derive(Arbitrary, Debug)]
pub(super) struct Stage {
    floor: Floor,
    load: Load,
    count: u8,
    /// Joins each item of the load to the one before, and the first to the floor.
    links: Option<JointDef>,
    /// Whether a sensor covers part of the load.
    zone: bool,
    fluid: Option<FluidDef>,
    /// What every other item of the load has, if the world takes it.
    quirks: Option<(BodyTrait, ShapeTrait)>,
    /// Three in four wait until the load has had time to fall asleep.
    settle: u8,
}

/// Enough to put all that comes after it in the part of a table that snapshots share.
const SCENERY: u32 = 260;

#[derive(Arbitrary, Debug)]
enum Floor {
    Slab,
    Tiles,
    OneWay,
    Moving,
    Absent,
}

#[derive(Arbitrary, Debug)]
enum Load {
    Row,
    Stack,
    /// Overlapping shapes of every kind: enough contacts to fill vector lanes and colours.
    Crowd,
}

impl Stage {
    /// How many bodies lie far away, and come before all the others.
    pub(super) fn scenery(&self) -> u32 {
        if self.settle % 32 == 1 { SCENERY } else { 0 }
    }

    /// Whatever does not fit the world's capacity is left out.
    pub(super) fn build(&self, world: &mut World, origin: Vec2) {
        for tile in 0..self.scenery() as i32 {
            let _ = world.spawn(Body::fixed().at(Vec2::new(tile.into(), fx!(5_000))), Shape::circle(Fx::HALF));
        }
        let (slab, under) = (Shape::rect(fx!(6), fx!(0.5)), origin + vec2!(0, -1));
        match self.floor {
            Floor::Slab => drop(world.spawn(Body::fixed().at(under), slab)),
            Floor::Tiles => {
                let tile = |x| Shape::rect(fx!(1), fx!(0.5)).at(vec2!(2, 0) * Fx::from_int(x));
                let _ = world.spawn_compound(Body::fixed().at(under), &[-2, -1, 0, 1, 2].map(tile));
            }
            Floor::OneWay => drop(world.spawn(Body::fixed().at(under), slab.one_way())),
            Floor::Moving => drop(world.spawn(Body::kinematic().at(under).velocity(vec2!(0.5, 0)), slab)),
            Floor::Absent => {}
        }
        let mut last = world.bodies().nth(self.scenery() as usize).map(|floor| floor.id());
        for index in 0..i32::from(self.count % 14) {
            let (place, shape) = self.load.item(index);
            let body = Body::dynamic().at(origin + place);
            let quirks = self.quirks.as_ref().filter(|_| index % 2 == 1);
            let kept = quirks.and_then(|(of_body, of_shape)| world.spawn(of_body.on(body), of_shape.on(shape)).ok());
            let kept = kept.or_else(|| (index % 3 == 0).then(|| world.spawn(body.rewindable(), shape).ok()).flatten());
            let item = kept.or_else(|| world.spawn(body, shape).ok());
            if let (Some(link), Some(a), Some(b)) = (&self.links, std::mem::replace(&mut last, item), item) {
                let _ = world.add_joint(a, b, link.get(origin + self.load.item((index - 1).max(0)).0, origin + place));
            }
        }
        if self.zone {
            let zone = Shape::circle(fx!(1.5)).sensor();
            let _ = world.spawn(Body::fixed().at(origin - Vec2::X), self.fluid.map_or(zone, |it| zone.fluid(it.get())));
        }
        if !self.settle.is_multiple_of(4) {
            (0..world.tick_rate().min(60) * 2 / 3).for_each(|_| world.step());
        }
    }
}

impl Load {
    fn item(&self, index: i32) -> (Vec2, Shape) {
        let grid = |x: i32, y: i32| Vec2::new(Fx::from_int(x), Fx::from_int(y));
        let cube = Shape::rect(Fx::HALF, Fx::HALF);
        match self {
            Self::Row => (grid(index % 7 - 3, index / 7) * fx!(1.25), cube),
            Self::Stack => (grid(index / 4 * 2 - 3, index % 4), cube),
            Self::Crowd => {
                let shapes = [cube, Shape::circle(Fx::HALF), Shape::capsule(-Vec2::X, Vec2::ZERO, fx!(0.25))];
                (grid(index % 4, index / 4) * fx!(0.625), shapes[index as usize % shapes.len()])
            }
        }
    }
}
