//! Scenes and shorthands that the tests share.

use tickback::{Body, BodyId, Capacity, EventKind, Fx, Memory, Rng, Settings, Shape, Snapshot, Vec2, World, fx, vec2};

pub(crate) fn fx(value: f64) -> Fx {
    Fx::from_f64(value)
}

pub(crate) fn at(x: f64, y: f64) -> Vec2 {
    Vec2::new(fx(x), fx(y))
}

pub(crate) fn awake() -> Settings {
    Settings::new().sleep(false)
}

pub(crate) fn weightless() -> Settings {
    awake().gravity(Vec2::ZERO)
}

pub(crate) fn world(settings: Settings) -> World<'static> {
    World::new(Capacity::bodies(300), settings).unwrap()
}

pub(crate) fn borrowed(capacity: Capacity, settings: Settings) -> World<'static> {
    World::new_in(&mut Memory::new(vec![0xAB; capacity.world_bytes()].leak()), capacity, settings).unwrap()
}

pub(crate) fn unit_box() -> Shape {
    Shape::rect(fx!(0.5), fx!(0.5))
}

pub(crate) fn dynamic(x: f64, y: f64) -> Body {
    Body::dynamic().at(at(x, y))
}

pub(crate) fn fixed(x: f64, y: f64) -> Body {
    Body::fixed().at(at(x, y))
}

/// A floor whose top is at `origin`.
pub(crate) fn ground_at(world: &mut World, origin: Vec2) -> BodyId {
    world.spawn(Body::fixed().at(origin + vec2!(0, -1)), Shape::rect(fx!(50), fx!(1))).unwrap()
}

pub(crate) fn grounded(settings: Settings) -> World<'static> {
    let mut world = world(settings);
    ground_at(&mut world, Vec2::ZERO);
    world
}

/// Boxes from the bottom row up, so the last is the top.
pub(crate) fn pyramid(world: &mut World, origin: Vec2, rows: i32) -> Vec<BodyId> {
    let places = (0..rows).flat_map(|row| (0..rows - row).map(move |column| (row, column)));
    let place = |(row, column): (i32, i32)| {
        Vec2::new(Fx::from_ratio(2 * column - (rows - 1 - row), 2), Fx::from_ratio(2 * row + 1, 2))
    };
    places.map(|cell| world.spawn(Body::dynamic().at(origin + place(cell)), unit_box()).unwrap()).collect()
}

/// Mixed shapes that fall in a heap.
pub(crate) fn heap(world: &mut World, origin: Vec2, count: usize, seed: u64) -> Vec<BodyId> {
    let mut rng = Rng::new(seed);
    let shapes = [
        Shape::circle(fx!(0.25)).restitution(fx!(0.3)),
        Shape::rect(fx!(0.25), fx!(0.25)),
        Shape::capsule(vec2!(-0.15, 0), vec2!(0.15, 0), fx!(0.125)),
        Shape::polygon(&[vec2!(-0.3, 0), vec2!(0.3, 0), vec2!(0, 0.4)]),
    ];
    let spawn = |i: usize| {
        let place = at((i % 4) as f64 * 0.75, 0.5 + (i / 4) as f64 * 0.75) + Vec2::X * rng.signed() / 10;
        world.spawn(Body::dynamic().at(origin + place), shapes[(i + i / 4) % 4]).unwrap()
    };
    (0..count).map(spawn).collect()
}

/// Takes `steps`, and checks the world before and after.
pub(crate) fn run(world: &mut World, steps: u32) {
    world.validate();
    (0..steps).for_each(|_| world.step());
    world.validate();
}

pub(crate) fn position(world: &World, body: BodyId) -> (f64, f64) {
    let position = world.body(body).unwrap().position();
    (position.x.to_f64(), position.y.to_f64())
}

pub(crate) fn velocity(world: &World, body: BodyId) -> (f64, f64) {
    let velocity = world.body(body).unwrap().velocity();
    (velocity.x.to_f64(), velocity.y.to_f64())
}

pub(crate) fn angle(world: &World, body: BodyId) -> f64 {
    world.body(body).unwrap().angle().to_radians().to_f64()
}

pub(crate) fn spin(world: &World, body: BodyId) -> f64 {
    world.body(body).unwrap().spin().to_f64()
}

pub(crate) fn saved(world: &World) -> Snapshot<'static> {
    world.validate();
    let mut snapshot = Snapshot::new(world.capacity()).unwrap();
    world.save(&mut snapshot).unwrap();
    snapshot
}

/// The kinds of the events of the next `steps` steps.
pub(crate) fn event_kinds(world: &mut World, steps: u32) -> Vec<EventKind> {
    let mut kinds = Vec::new();
    for _ in 0..steps {
        world.step();
        kinds.extend(world.events().map(|event| event.kind));
    }
    kinds
}

#[track_caller]
pub(crate) fn assert_near(value: f64, expected: f64, tolerance: f64) {
    assert!((value - expected).abs() <= tolerance, "{value} is not within {tolerance} of {expected}");
}
