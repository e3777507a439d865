//! The scenes. A name is tied to its result for a whole simulation revision, so an edited scene needs a new name, and a
//! new scene goes last.

mod bodies;
mod gameplay;
mod hunt;
mod joints;
mod maths;
mod projectiles;
mod queries;
mod surfaces;
mod terrain;
mod wire;

use tickback::{Body, BodyId, Error, EventKind, Fx, Shape, Vec2, World, fx, vec2};

use crate::scripted::Scene;

pub(crate) const ALL: &[Scene] = &[
    maths::MATHS,
    bodies::PYRAMID,
    bodies::PILE,
    bodies::MATERIALS,
    bodies::FORCES,
    bodies::SLEEP,
    bodies::CHURN,
    bodies::EXTREMES,
    joints::BRIDGE,
    joints::MACHINES,
    surfaces::BULLETS,
    surfaces::PLATFORMS,
    surfaces::WORKSHOP,
    queries::QUERIES,
    queries::CHARACTER,
    projectiles::PROJECTILES,
    wire::WIRE,
    hunt::HISTORY,
    hunt::PATHS,
    bodies::CROWD,
    gameplay::GAMEPLAY,
    terrain::TERRAIN,
];

const CUBE: Shape = Shape::rect(Fx::HALF, Fx::HALF);

fn grid(x: i32, y: i32) -> Vec2 {
    Vec2::new(x.into(), y.into())
}

/// A floor whose top is at zero.
fn floor(world: &mut World) -> Result<BodyId, Error> {
    world.spawn(Body::fixed().at(vec2!(0, -1)), Shape::rect(fx!(40), fx!(1)))
}

fn raised(world: &World, kind: EventKind) -> bool {
    world.events().any(|event| event.kind == kind)
}
