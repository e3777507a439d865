//! Scenes and shorthands that the tests share.

use proptest::prelude::{Just, Strategy, any, prop_oneof};
use tickback::{
    Angle, Body, BodyId, Capacity, Character, Fx, Movement, Mover, Rng, Settings, Shape, Vec2, World, fx, vec2,
};

use crate::reference::Outline;

pub(crate) fn at(x: f64, y: f64) -> Vec2 {
    Vec2::new(Fx::from_f64(x), Fx::from_f64(y))
}

pub(crate) fn floats(point: Vec2) -> [f64; 2] {
    [point.x.to_f64(), point.y.to_f64()]
}

pub(crate) fn world() -> World<'static> {
    World::new(Capacity::bodies(300), Settings::new()).unwrap()
}

/// A static box between two corners.
pub(crate) fn block(world: &mut World, [x0, y0]: [f64; 2], [x1, y1]: [f64; 2]) -> BodyId {
    let half = at((x1 - x0) / 2.0, (y1 - y0) / 2.0);
    world.spawn(Body::fixed().at(at(x0, y0) + half), Shape::rect(half.x, half.y)).unwrap()
}

/// A world whose floor is at zero.
pub(crate) fn grounded() -> World<'static> {
    let mut world = world();
    block(&mut world, [-100.0, -1.0], [100.0, 0.0]);
    world
}

pub(crate) fn random_point(rng: &mut Rng, range: i32) -> Vec2 {
    Vec2::new(rng.signed(), rng.signed()) * range
}

pub(crate) fn random_shape(rng: &mut Rng) -> Shape {
    let (size, other) = (rng.range(fx!(0.1), fx!(2)), rng.range(fx!(0.1), fx!(1)));
    let kind = rng.below(5);
    let shape = sized_shape(kind, size, other, if kind == 4 { 3 + rng.below(6) as i32 } else { 0 });
    let angle = rng.angle();
    shape.at(random_point(rng, 1)).rotated(if rng.below(3) == 0 { Default::default() } else { angle })
}

/// A circle, a capsule, a segment, a box, or a polygon of `count` corners.
fn sized_shape(kind: u32, size: Fx, other: Fx, count: i32) -> Shape {
    match kind {
        0 => Shape::circle(size),
        1 => Shape::capsule(Vec2::X * size, Vec2::Y * -other, other),
        2 => Shape::segment(Vec2::X * size, Vec2::Y * other),
        3 => Shape::rect(size, other),
        _ => {
            let corners = (0..count).map(|i| Angle::from_ratio(i, count).direction());
            Shape::polygon(&corners.map(|unit| Vec2::new(unit.x * size, unit.y * other)).collect::<Vec<_>>())
        }
    }
}

pub(crate) fn any_point(range: f64) -> impl Strategy<Value = Vec2> {
    (-range..range, -range..range).prop_map(|(x, y)| at(x, y))
}

/// No turn at all one time in three.
pub(crate) fn any_angle() -> impl Strategy<Value = Angle> {
    prop_oneof![1 => Just(Angle::ZERO), 2 => any::<u32>().prop_map(Angle::from_bits)]
}

/// The shapes of `random_shape`, in a form that shrinks.
pub(crate) fn any_shape() -> impl Strategy<Value = Shape> {
    (0..5u32, 0.1..2.0, 0.1..1.0, 3..=8, any_point(1.0), any_angle()).prop_map(
        |(kind, size, other, count, offset, angle)| {
            sized_shape(kind, Fx::from_f64(size), Fx::from_f64(other), count).at(offset).rotated(angle)
        },
    )
}

/// A box and a capsule, each 0.8 wide and 1.6 tall, with their feet at the origin.
pub(crate) fn builds() -> [Shape; 2] {
    [Shape::rect(fx!(0.4), fx!(0.8)).at(vec2!(0, 0.8)), Shape::capsule(vec2!(0, 0.4), vec2!(0, 1.2), fx!(0.4))]
}

/// A character in a world, under a gravity of 20.
pub(crate) struct Hero {
    pub(crate) world: World<'static>,
    pub(crate) character: Character,
    pub(crate) mover: Mover,
}

impl Hero {
    pub(crate) fn new(mut world: World<'static>, build: Shape, x: f64, y: f64) -> Self {
        let character = Character::new(world.spawn(Body::kinematic().at(at(x, y)), build).unwrap());
        Self { world, character, mover: Mover::new() }
    }

    /// One that has had time to land.
    pub(crate) fn standing(world: World<'static>, build: Shape, x: f64, y: f64) -> Self {
        let mut hero = Self::new(world, build, x, y + 0.02);
        hero.run(0.0, 5);
        assert!(hero.is_grounded());
        hero
    }

    pub(crate) fn go(&mut self, velocity: Vec2) -> Movement {
        self.world.step();
        self.character.advance(&mut self.world, &self.mover, velocity).unwrap()
    }

    pub(crate) fn tick(&mut self, run: f64) -> Movement {
        self.go(Vec2::new(Fx::from_f64(run), self.character.velocity().y - fx!(20) / 60))
    }

    pub(crate) fn run(&mut self, run: f64, ticks: u32) {
        for _ in 0..ticks {
            self.tick(run);
        }
    }

    /// Runs, and fails if it ever leaves the ground.
    #[track_caller]
    pub(crate) fn walk(&mut self, run: f64, ticks: u32) {
        for tick in 0..ticks {
            self.tick(run);
            assert!(self.is_grounded(), "in the air at tick {tick}, {:?}", self.position());
        }
    }

    pub(crate) fn position(&self) -> Vec2 {
        self.world.body(self.character.body()).unwrap().position()
    }

    pub(crate) fn x(&self) -> f64 {
        self.position().x.to_f64()
    }

    /// The height of its feet, less the 1 cm that it keeps from everything.
    pub(crate) fn y(&self) -> f64 {
        self.position().y.to_f64() - 0.01
    }

    pub(crate) fn is_grounded(&self) -> bool {
        self.character.ground().is_some()
    }
}

#[track_caller]
pub(crate) fn assert_near(value: f64, expected: f64, tolerance: f64) {
    assert!((value - expected).abs() <= tolerance, "{value} is not within {tolerance} of {expected}");
}

/// The point at `radius` in the direction of `degrees`.
pub(crate) fn polar(radius: f64, degrees: f64) -> Vec2 {
    let (sin, cos) = degrees.to_radians().sin_cos();
    at(radius * cos, radius * sin)
}

/// A box, a capsule, a disc or an octagon, `half` wide on each side of the origin. The first two are twice as tall.
pub(crate) fn figure(kind: usize, half: f64) -> Shape {
    let size = Fx::from_f64(half);
    match kind {
        0 => Shape::rect(size, size * 2),
        1 => Shape::capsule(Vec2::Y * -size, Vec2::Y * size, size),
        2 => Shape::circle(size),
        _ => {
            let a = polar(half, 22.5);
            let b = Vec2::new(a.y, a.x);
            Shape::polygon(&[a, b, a.perp(), b.perp(), -a, -b, -a.perp(), -b.perp()])
        }
    }
}

/// A straight static surface that is solid on the right of the way from `from` to `to`: one slab, a row of `pieces`
/// tiles, or a chain of as many segments.
pub(crate) fn surface(world: &mut World, kind: usize, from: Vec2, to: Vec2, pieces: i32) {
    let pieces = if kind == 0 { 1 } else { pieces };
    let points: Vec<_> = (0..=pieces).map(|i| from + (to - from) * i / pieces).collect();
    let depth = (from - to).perp().normalize() / 2;
    let tile = |ends: &[Vec2]| Shape::polygon(&[ends[0], ends[1], ends[1] + depth, ends[0] + depth]);
    let shapes: Vec<_> =
        if kind == 2 { Shape::chain(&points).unwrap().collect() } else { points.windows(2).map(tile).collect() };
    world.spawn_compound(Body::fixed(), &shapes).unwrap();
}

/// A surface through the origin that rises at `degrees`.
pub(crate) fn incline(kind: usize, degrees: f64, pieces: i32) -> World<'static> {
    let mut world = world();
    surface(&mut world, kind, polar(-10.0, degrees), polar(10.0, degrees), pieces);
    world
}

/// The origin at which `shape` is `depth` inside that surface, `along` it.
pub(crate) fn seat(shape: Shape, degrees: f64, along: f64, depth: f64) -> Vec2 {
    let (outline, [x, y]) = (Outline::of(shape.geometry()), floats(polar(1.0, degrees - 90.0)));
    let reach = outline.points.iter().map(|p| p[0] * x + p[1] * y).fold(f64::MIN, f64::max) + outline.radius;
    polar(along, degrees) + polar(reach - depth, degrees + 90.0)
}
