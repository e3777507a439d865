//! Scenes and shorthands that the tests share.

use tickback::{Body, BodyId, Capacity, Character, Fx, Movement, Mover, Rng, Settings, Shape, Vec2, World, fx, vec2};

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
    let shape = match rng.below(5) {
        0 => Shape::circle(size),
        1 => Shape::capsule(Vec2::X * size, Vec2::Y * -other, other),
        2 => Shape::segment(Vec2::X * size, Vec2::Y * other),
        3 => Shape::rect(size, other),
        _ => {
            let count = 3 + rng.below(6) as i32;
            let corners = (0..count).map(|i| tickback::Angle::from_ratio(i, count).direction());
            Shape::polygon(&corners.map(|unit| Vec2::new(unit.x * size, unit.y * other)).collect::<Vec<_>>())
        }
    };
    let angle = rng.angle();
    shape.at(random_point(rng, 1)).rotated(if rng.below(3) == 0 { Default::default() } else { angle })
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
