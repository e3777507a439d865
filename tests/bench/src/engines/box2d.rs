//! Box2D through its raw C calls, with its own snapshots and all static shapes on one body.

use std::ffi::{c_char, c_void};

use bench_scenes::{
    BULLET_RADIUS, DRUM_SPIN, DRUM_WALLS, Engine, FRICTION, Form, Kick, Link, LinkKind, Mover, Nudge, Point, Ray,
    SLOTS, SUBSTEPS, SUSPENSION_DAMPING, SUSPENSION_HERTZ, Scene, Shot, TICK_RATE,
};
use boxdd_sys::ffi::*;

use super::hash_motion;

const UNTURNED: b2Rot = b2Rot { c: 1.0, s: 0.0 };
const UPRIGHT: b2Rot = b2Rot { c: 0.0, s: 1.0 };
/// Half the side of the first box in which `nearest` looks. It usually holds a target.
const FIRST_SEARCH: f32 = 2.5;

/// Owns `world`. Its ids stay valid until it is dropped: nothing is destroyed, and a restore keeps them.
pub struct Box2d {
    world: b2WorldId,
    movers: Vec<b2BodyId>,
    bullets: Vec<b2BodyId>,
    ring: [Image; SLOTS],
    scratch: Vec<u8>,
}

#[derive(Default)]
struct Image {
    buffer: Vec<u8>,
    len: i32,
}

fn vector([x, y]: Point) -> b2Vec2 {
    b2Vec2 { x, y }
}

impl Box2d {
    pub fn new(scene: &Scene) -> Self {
        // SAFETY: every definition starts from Box2D's default and outlives its call, and every id is from `world`.
        unsafe {
            // It would print notes on its buffers among the results.
            b2SetLogFcn(Some(ignore_note));
            let gravity = vector([0.0, scene.gravity]);
            let world = b2CreateWorld(&b2WorldDef { gravity, ..b2DefaultWorldDef() });
            let level = b2CreateBody(world, &b2DefaultBodyDef());
            let mut surface = b2DefaultShapeDef();
            surface.material.friction = FRICTION;
            surface.enableSensorEvents = scene.bullets > 0;
            add_forms(level, &scene.level, &surface);
            b2World_RebuildStaticTree(world);
            for &at in &scene.drums {
                let drum = b2BodyDef { position: vector(at), angularVelocity: DRUM_SPIN, ..kinematic() };
                add_forms(b2CreateBody(world, &drum), &DRUM_WALLS, &surface);
            }
            let movers: Vec<_> = scene.movers.iter().map(|mover| add_mover(world, mover, surface)).collect();
            for link in &scene.links {
                add_link(world, scene, link, [link.parent.map_or(level, |parent| movers[parent]), movers[link.child]]);
            }
            Self { world, movers, bullets: Vec::new(), ring: Default::default(), scratch: Vec::new() }
        }
    }
}

extern "C" fn ignore_note(_: *const c_char) {}

fn kinematic() -> b2BodyDef {
    // SAFETY: the call only returns a value.
    b2BodyDef { type_: b2BodyType_b2_kinematicBody, ..unsafe { b2DefaultBodyDef() } }
}

/// # Safety
/// `world` must be alive, and `surface` must come from `b2DefaultShapeDef`.
unsafe fn add_mover(world: b2WorldId, mover: &Mover, mut surface: b2ShapeDef) -> b2BodyId {
    surface.material.restitution = mover.restitution;
    surface.density = mover.density;
    (surface.filter.categoryBits, surface.filter.maskBits) = (mover.layer.into(), mover.mask.into());
    // SAFETY: the caller vouches for `world` and `surface`, and each pointer outlives its call.
    unsafe {
        let (position, velocity) = (vector(mover.at), vector(mover.velocity));
        let definition =
            b2BodyDef { type_: b2BodyType_b2_dynamicBody, position, linearVelocity: velocity, ..b2DefaultBodyDef() };
        let body = b2CreateBody(world, &definition);
        add_forms(body, &mover.forms, &surface);
        body
    }
}

/// # Safety
/// `body` must be alive, and `surface` must come from `b2DefaultShapeDef`.
unsafe fn add_forms(body: b2BodyId, forms: &[Form], surface: &b2ShapeDef) {
    for &form in forms {
        // SAFETY: the caller vouches for `body` and `surface`, and each pointer outlives its call.
        unsafe {
            match form {
                Form::Circle { radius } => {
                    b2CreateCircleShape(body, surface, &b2Circle { center: vector([0.0; 2]), radius })
                }
                Form::Rect { at, half: [x, y] } => {
                    b2CreatePolygonShape(body, surface, &b2MakeOffsetBox(x, y, vector(at), UNTURNED))
                }
                Form::Capsule { ends: [a, b], radius } => {
                    b2CreateCapsuleShape(body, surface, &b2Capsule { center1: vector(a), center2: vector(b), radius })
                }
                Form::Segment { ends: [a, b] } => {
                    b2CreateSegmentShape(body, surface, &b2Segment { point1: vector(a), point2: vector(b) })
                }
                Form::Triangle { corners } => {
                    let hull = b2ComputeHull(corners.map(vector).as_ptr(), 3);
                    b2CreatePolygonShape(body, surface, &b2MakePolygon(&hull, 0.0))
                }
            }
        };
    }
}

/// # Safety
/// Both bodies must be alive in `world`.
unsafe fn add_link(world: b2WorldId, scene: &Scene, link: &Link, [parent, child]: [b2BodyId; 2]) {
    let attach = |base: &mut b2JointDef, q: b2Rot| {
        (base.bodyIdA, base.bodyIdB) = (parent, child);
        base.localFrameA = b2Transform { p: vector(scene.local(link.parent, link.at)), q };
        base.localFrameB = b2Transform { p: vector(scene.local(Some(link.child), link.at)), q };
    };
    let motor = link.motor.map_or((false, 0.0, 0.0), |motor| (true, motor.speed, motor.torque));
    // SAFETY: the caller vouches for the ids, and every definition starts from Box2D's default and outlives its call.
    unsafe {
        match link.kind {
            LinkKind::Hinge { limit } => {
                let mut joint = b2DefaultRevoluteJointDef();
                attach(&mut joint.base, UNTURNED);
                (joint.enableMotor, joint.motorSpeed, joint.maxMotorTorque) = motor;
                if let Some(limit) = limit {
                    (joint.enableLimit, joint.lowerAngle, joint.upperAngle) = (true, -limit, limit);
                }
                b2CreateRevoluteJoint(world, &joint)
            }
            LinkKind::Wheel => {
                let mut joint = b2DefaultWheelJointDef();
                attach(&mut joint.base, UPRIGHT);
                (joint.enableMotor, joint.motorSpeed, joint.maxMotorTorque) = motor;
                (joint.enableSpring, joint.hertz, joint.dampingRatio) = (true, SUSPENSION_HERTZ, SUSPENSION_DAMPING);
                b2CreateWheelJoint(world, &joint)
            }
            LinkKind::Weld => {
                let mut joint = b2DefaultWeldJointDef();
                attach(&mut joint.base, UNTURNED);
                b2CreateWeldJoint(world, &joint)
            }
        }
    };
}

/// Keeps the closest hit so far, and shortens the cast to it.
///
/// # Safety
/// `closest` must point to an `Option<f32>` that nothing else is using.
unsafe extern "C" fn keep_closest(_: b2ShapeId, _: b2Vec2, _: b2Vec2, fraction: f32, closest: *mut c_void) -> f32 {
    // SAFETY: the caller vouches for the pointer.
    unsafe { *closest.cast::<Option<f32>>() = Some(fraction) };
    fraction
}

struct Search {
    from: b2Vec2,
    distance: f32,
}

/// # Safety
/// `shape` must be alive, and `search` must point to a `Search` that nothing else is using.
unsafe extern "C" fn keep_nearest(shape: b2ShapeId, search: *mut c_void) -> bool {
    // SAFETY: the caller vouches for both.
    let (search, point) = unsafe {
        let search = &mut *search.cast::<Search>();
        let point = b2Shape_GetClosestPoint(shape, search.from);
        (search, point)
    };
    let (x, y) = (point.x - search.from.x, point.y - search.from.y);
    search.distance = search.distance.min((x * x + y * y).sqrt());
    true
}

impl Engine for Box2d {
    fn kick(&mut self, kick: &Kick) {
        // SAFETY: the id is valid while `self` lives.
        unsafe { b2Body_ApplyLinearImpulseToCenter(self.movers[kick.mover], vector(kick.impulse), true) }
    }

    fn nudge(&mut self, nudge: &Nudge) {
        let body = self.movers[nudge.mover];
        // SAFETY: the id is valid while `self` lives.
        unsafe {
            let mass = b2Body_GetMass(body);
            b2Body_ApplyLinearImpulseToCenter(body, vector(nudge.velocity.map(|speed| mass * speed)), true);
        }
    }

    /// Moving the old body is cheaper than making a new one. Every body is made before the first save.
    fn fire(&mut self, shot: &Shot) {
        // SAFETY: the ids are valid while `self` lives, and each definition outlives its call.
        unsafe {
            if shot.number == self.bullets.len() {
                let bullet = b2CreateBody(self.world, &b2BodyDef { position: vector(shot.from), ..kinematic() });
                let mut sensor = b2ShapeDef { isSensor: true, enableSensorEvents: true, ..b2DefaultShapeDef() };
                (sensor.filter.categoryBits, sensor.filter.maskBits) = (2, 1);
                b2CreateCircleShape(bullet, &sensor, &b2Circle { center: vector([0.0; 2]), radius: BULLET_RADIUS });
                self.bullets.push(bullet);
            }
            b2Body_SetTransform(self.bullets[shot.number], vector(shot.from), UNTURNED);
            b2Body_SetLinearVelocity(self.bullets[shot.number], vector(shot.velocity));
        }
    }

    fn step(&mut self) -> usize {
        // SAFETY: the id is valid while `self` lives.
        unsafe {
            b2World_Step(self.world, 1.0 / TICK_RATE as f32, SUBSTEPS as i32);
            b2World_GetSensorEvents(self.world).beginCount as usize
        }
    }

    fn cast(&self, ray: &Ray, radius: f32) -> Option<f32> {
        let (from, travel, mut closest) = (vector(ray.from), vector(ray.travel), None::<f32>);
        // SAFETY: the id is valid while `self` lives, and the callback gets the pointer that it asks for.
        unsafe {
            let (filter, context) = (b2DefaultQueryFilter(), (&raw mut closest).cast());
            if radius == 0.0 {
                b2World_CastRay(self.world, from, travel, filter, Some(keep_closest), context);
            } else {
                let circle = b2MakeProxy(&vector([0.0; 2]), 1, radius);
                b2World_CastShape(self.world, from, &circle, travel, filter, Some(keep_closest), context);
            }
        }
        closest
    }

    /// Box2D has no such query, so it looks in boxes that double until one must hold the nearest.
    fn nearest(&self, mover: usize, layer: u32, range: f32) -> Option<f32> {
        // SAFETY: the ids are valid while `self` lives, and the callback gets the pointer that it asks for.
        unsafe {
            let from = b2Body_GetPosition(self.movers[mover]);
            let filter = b2QueryFilter { maskBits: layer.into(), ..b2DefaultQueryFilter() };
            let (mut search, mut half) = (Search { from, distance: f32::INFINITY }, FIRST_SEARCH);
            loop {
                let bounds = b2AABB { lowerBound: vector([-half; 2]), upperBound: vector([half; 2]) };
                b2World_OverlapAABB(self.world, from, bounds, filter, Some(keep_nearest), (&raw mut search).cast());
                if search.distance <= half || half >= range {
                    return (search.distance <= range).then_some(search.distance);
                }
                half = search.distance.min(2.0 * half).min(range);
            }
        }
    }

    fn save(&mut self, slot: usize) {
        let Image { buffer, len } = &mut self.ring[slot];
        // Asking for the size first would walk the world twice, so only a slot that proves too small pays for it.
        loop {
            // SAFETY: Box2D writes no more than the capacity given, which is the buffer's length.
            *len = unsafe { b2World_Snapshot(self.world, buffer.as_mut_ptr(), buffer.len() as i32) };
            if *len as usize <= buffer.len() {
                return;
            }
            buffer.resize(2 * *len as usize, 0);
        }
    }

    fn restore(&mut self, slot: usize) {
        let Image { buffer, len } = &self.ring[slot];
        // SAFETY: `save` leaves `len` within the buffer.
        let restored = unsafe { b2World_Restore(self.world, buffer.as_ptr(), *len) };
        assert!(restored, "Box2D refused its own snapshot");
    }

    fn checksum(&mut self) -> u64 {
        let motion = |&body: &b2BodyId| {
            // SAFETY: the id is valid while `self` lives.
            let (pose, velocity, spin) =
                unsafe { (b2Body_GetTransform(body), b2Body_GetLinearVelocity(body), b2Body_GetAngularVelocity(body)) };
            [pose.p.x, pose.p.y, pose.q.c, pose.q.s, velocity.x, velocity.y, spin]
        };
        hash_motion(&mut self.scratch, self.movers.iter().map(motion))
    }

    fn portable_bytes(&mut self) -> usize {
        // SAFETY: a null buffer asks for the size alone.
        unsafe { b2World_Snapshot(self.world, std::ptr::null_mut(), 0) as usize }
    }

    fn positions(&self) -> Vec<Point> {
        // SAFETY: the ids are valid while `self` lives.
        self.movers.iter().map(|&body| unsafe { b2Body_GetWorldCenter(body) }).map(|at| [at.x, at.y]).collect()
    }
}

impl Drop for Box2d {
    fn drop(&mut self) {
        // SAFETY: this is the only owner, and nothing uses the id afterwards.
        unsafe { b2DestroyWorld(self.world) }
    }
}
