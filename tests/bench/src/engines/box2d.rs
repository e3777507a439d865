//! Box2D through its raw C calls, with its own snapshots and all static shapes on one body.

use boxdd_sys::ffi::*;

use super::{Engine, SLOTS, hash_motion};
use crate::scene::{
    BULLET_RADIUS, Block, DRUM_SPIN, DRUM_WALLS, FRICTION, Form, Kick, Mover, Point, SUBSTEPS, Scene, Shot, TICK_RATE,
};

const UNTURNED: b2Rot = b2Rot { c: 1.0, s: 0.0 };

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
            let gravity = vector([0.0, scene.gravity]);
            let world = b2CreateWorld(&b2WorldDef { gravity, enableSleep: false, ..b2DefaultWorldDef() });
            let level = b2CreateBody(world, &b2DefaultBodyDef());
            let mut surface = b2DefaultShapeDef();
            surface.material.friction = FRICTION;
            surface.enableSensorEvents = scene.bullets > 0;
            let add_blocks = |body: b2BodyId, blocks: &[Block]| {
                for block in blocks {
                    let outline = b2MakeOffsetBox(block.half[0], block.half[1], vector(block.at), UNTURNED);
                    b2CreatePolygonShape(body, &surface, &outline);
                }
            };
            add_blocks(level, &scene.blocks);
            b2World_RebuildStaticTree(world);
            for &at in &scene.drums {
                let drum = b2BodyDef { position: vector(at), angularVelocity: DRUM_SPIN, ..kinematic() };
                add_blocks(b2CreateBody(world, &drum), &DRUM_WALLS);
            }
            let movers: Vec<_> = scene.movers.iter().map(|mover| add_mover(world, mover, surface)).collect();
            for hinge in &scene.hinges {
                let mut joint = b2DefaultRevoluteJointDef();
                joint.base.bodyIdA = hinge.parent.map_or(level, |parent| movers[parent]);
                joint.base.bodyIdB = movers[hinge.child];
                joint.base.localFrameA.p = vector(scene.local(hinge.parent, hinge.at));
                joint.base.localFrameB.p = vector(scene.local(Some(hinge.child), hinge.at));
                b2CreateRevoluteJoint(world, &joint);
            }
            Self { world, movers, bullets: Vec::new(), ring: Default::default(), scratch: Vec::new() }
        }
    }
}

fn kinematic() -> b2BodyDef {
    // SAFETY: the call only returns a value.
    b2BodyDef { type_: b2BodyType_b2_kinematicBody, ..unsafe { b2DefaultBodyDef() } }
}

/// # Safety
/// `world` must be alive, and `surface` must come from `b2DefaultShapeDef`.
unsafe fn add_mover(world: b2WorldId, mover: &Mover, mut surface: b2ShapeDef) -> b2BodyId {
    surface.material.restitution = mover.restitution;
    if !mover.collides {
        surface.filter.maskBits = 0;
    }
    // SAFETY: the caller vouches for `world` and `surface`, and each pointer outlives its call.
    unsafe {
        let definition =
            b2BodyDef { type_: b2BodyType_b2_dynamicBody, position: vector(mover.at), ..b2DefaultBodyDef() };
        let body = b2CreateBody(world, &definition);
        match mover.form {
            Form::Circle { radius } => {
                b2CreateCircleShape(body, &surface, &b2Circle { center: vector([0.0; 2]), radius })
            }
            Form::Square { half } => b2CreatePolygonShape(body, &surface, &b2MakeSquare(half)),
            Form::Capsule { half_length, radius } => {
                let [center1, center2] = [-half_length, half_length].map(|x| vector([x, 0.0]));
                b2CreateCapsuleShape(body, &surface, &b2Capsule { center1, center2, radius })
            }
        };
        body
    }
}

impl Engine for Box2d {
    fn kick(&mut self, kick: &Kick) {
        // SAFETY: the id is valid while `self` lives.
        unsafe { b2Body_ApplyLinearImpulseToCenter(self.movers[kick.mover], vector(kick.impulse), true) }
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
        self.movers.iter().map(|&body| unsafe { b2Body_GetPosition(body) }).map(|at| [at.x, at.y]).collect()
    }
}

impl Drop for Box2d {
    fn drop(&mut self) {
        // SAFETY: this is the only owner, and nothing uses the id afterwards.
        unsafe { b2DestroyWorld(self.world) }
    }
}
