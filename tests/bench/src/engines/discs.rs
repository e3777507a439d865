//! Box2D holding the discs and boxes of a Tickback world, and made to move as that does.

use std::collections::BTreeMap;

use bench_scenes::{SUBSTEPS, TICK_RATE};
use boxdd_sys::ffi::*;
use tickback::{BodyId, BodyKind, BodyRef, Geometry, Vec2, World};

/// Owns `world`. Every id in `bodies` is alive in it.
pub struct Discs {
    world: b2WorldId,
    bodies: BTreeMap<BodyId, b2BodyId>,
}

fn vector(point: Vec2) -> b2Vec2 {
    let [x, y] = point.to_f32();
    b2Vec2 { x, y }
}

impl Discs {
    pub fn new() -> Self {
        // SAFETY: the definition starts from Box2D's default and outlives its call.
        let world = unsafe { b2CreateWorld(&b2WorldDef { gravity: vector(Vec2::ZERO), ..b2DefaultWorldDef() }) };
        Self { world, bodies: BTreeMap::new() }
    }

    /// Adds and removes bodies as `ours` has, and gives each the velocity that takes it to where ours now is. One that
    /// is nearly there and rests in `ours` is left alone, so that it can sleep.
    pub fn follow(&mut self, ours: &World) {
        // SAFETY: each id is alive until it is destroyed here, and is then dropped.
        unsafe {
            for (_, body) in self.bodies.extract_if(.., |&id, _| ours.body(id).is_err()) {
                b2DestroyBody(body);
            }
            for body in ours.bodies() {
                let theirs = *self.bodies.entry(body.id()).or_insert_with(|| add(self.world, body));
                let (from, to) = (b2Body_GetPosition(theirs), vector(body.position()));
                let is_resting = body.velocity() == Vec2::ZERO && (to.x - from.x).hypot(to.y - from.y) < 0.02;
                if body.kind() == BodyKind::Dynamic && (!is_resting || b2Body_IsAwake(theirs)) {
                    let rate = if is_resting { 0.0 } else { TICK_RATE as f32 };
                    b2Body_SetLinearVelocity(theirs, b2Vec2 { x: (to.x - from.x) * rate, y: (to.y - from.y) * rate });
                }
            }
        }
    }

    pub fn step(&mut self) {
        // SAFETY: the id is valid while `self` lives.
        unsafe { b2World_Step(self.world, 1.0 / TICK_RATE as f32, SUBSTEPS as i32) }
    }

    /// The mean distance of the bodies from those of `ours`.
    pub fn error(&self, ours: &World) -> f32 {
        let error = |body: BodyRef| {
            // SAFETY: the id is alive.
            let (from, to) = (unsafe { b2Body_GetPosition(self.bodies[&body.id()]) }, vector(body.position()));
            (to.x - from.x).hypot(to.y - from.y)
        };
        ours.bodies().map(error).sum::<f32>() / self.bodies.len() as f32
    }
}

/// # Safety
/// `world` must be alive.
unsafe fn add(world: b2WorldId, body: BodyRef) -> b2BodyId {
    let type_ = if body.kind() == BodyKind::Dynamic { b2BodyType_b2_dynamicBody } else { b2BodyType_b2_staticBody };
    // SAFETY: the caller vouches for `world`, and each definition starts from Box2D's default and outlives its call.
    unsafe {
        let mut definition = b2BodyDef { type_, position: vector(body.position()), ..b2DefaultBodyDef() };
        definition.motionLocks.angularZ = true;
        let (added, mut surface) = (b2CreateBody(world, &definition), b2DefaultShapeDef());
        for shape in body.shapes() {
            surface.material.friction = shape.friction().to_f32();
            match shape.geometry() {
                Geometry::Circle { center, radius, .. } => {
                    b2CreateCircleShape(added, &surface, &b2Circle { center: vector(center), radius: radius.to_f32() })
                }
                Geometry::Polygon { points, .. } => {
                    let points: Vec<_> = points.iter().copied().map(vector).collect();
                    let hull = b2ComputeHull(points.as_ptr(), points.len() as i32);
                    b2CreatePolygonShape(added, &surface, &b2MakePolygon(&hull, 0.0))
                }
                other => unimplemented!("a skirmish has no {other:?}"),
            };
        }
        added
    }
}

impl Drop for Discs {
    fn drop(&mut self) {
        // SAFETY: the id is valid, and is not used again.
        unsafe { b2DestroyWorld(self.world) }
    }
}
