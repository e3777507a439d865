//! Rapier, saved either by cloning or through bincode.

use std::sync::atomic::{AtomicUsize, Ordering};

use bench_scenes::{
    BULLET_RADIUS, DRUM_SPIN, DRUM_WALLS, Engine, FRICTION, Form, Kick, Link, LinkKind, Mover, Nudge, Point, SLOTS,
    SUBSTEPS, SUSPENSION_DAMPING, SUSPENSION_HERTZ, Scene, Shot, TICK_RATE,
};
use rapier2d::parry::query::ShapeCastOptions;
use rapier2d::prelude::*;

use super::hash_motion;

/// A motor's gain, so high that only its torque limits it, as in the other engines.
const MOTOR_GAIN: f32 = 1e6;

pub struct Rapier {
    world: PhysicsWorld,
    movers: Vec<RigidBodyHandle>,
    bullets: Vec<RigidBodyHandle>,
    ring: Ring,
    scratch: Vec<u8>,
}

enum Ring {
    Clones(Vec<PhysicsWorld>),
    Bytes(Vec<Vec<u8>>),
}

impl Rapier {
    pub fn cloning(scene: &Scene) -> Self {
        Self::new(scene, Ring::Clones((0..SLOTS).map(|_| PhysicsWorld::new()).collect()))
    }

    pub fn serialising(scene: &Scene) -> Self {
        Self::new(scene, Ring::Bytes(vec![Vec::new(); SLOTS]))
    }

    fn new(scene: &Scene, ring: Ring) -> Self {
        let mut world = PhysicsWorld::new();
        world.gravity = Vector::new(0.0, scene.gravity);
        world.integration_parameters.dt = 1.0 / TICK_RATE as f32;
        world.integration_parameters.num_solver_iterations = SUBSTEPS as usize;
        for form in &scene.level {
            world.insert_collider(outline(form), None);
        }
        for &at in &scene.drums {
            let drum = RigidBodyBuilder::kinematic_velocity_based().translation(at.into()).angvel(DRUM_SPIN);
            let drum = world.insert_body(drum);
            DRUM_WALLS.iter().for_each(|wall| _ = world.insert_collider(outline(wall), Some(drum)));
        }
        let level = world.insert_body(RigidBodyBuilder::fixed());
        let movers: Vec<_> = scene.movers.iter().map(|mover| add_mover(&mut world, mover)).collect();
        for link in &scene.links {
            let parent = link.parent.map_or(level, |parent| movers[parent]);
            world.insert_impulse_joint(parent, movers[link.child], joint(scene, link));
        }
        Self { world, movers, bullets: Vec::new(), ring, scratch: Vec::new() }
    }
}

fn outline(form: &Form) -> ColliderBuilder {
    let collider = match *form {
        Form::Circle { radius } => ColliderBuilder::ball(radius),
        Form::Rect { at, half: [x, y] } => ColliderBuilder::cuboid(x, y).translation(at.into()),
        Form::Capsule { ends: [a, b], radius } => ColliderBuilder::capsule_from_endpoints(a.into(), b.into(), radius),
        Form::Segment { ends: [a, b] } => ColliderBuilder::segment(a.into(), b.into()),
        Form::Triangle { corners } => ColliderBuilder::convex_hull(&corners.map(Vector::from)).expect("it has an area"),
    };
    collider.friction(FRICTION)
}

fn joint(scene: &Scene, link: &Link) -> GenericJointBuilder {
    let hinge = GenericJointBuilder::new(JointAxesMask::LOCKED_REVOLUTE_AXES);
    let joint = match link.kind {
        LinkKind::Hinge { limit } => limit.map_or(hinge, |limit| hinge.limits(JointAxis::AngX, [-limit, limit])),
        LinkKind::Wheel => {
            let omega = std::f32::consts::TAU * SUSPENSION_HERTZ;
            let slot = GenericJointBuilder::new(JointAxesMask::LIN_X);
            slot.motor_position(JointAxis::LinY, 0.0, omega * omega, 2.0 * SUSPENSION_DAMPING * omega)
        }
        LinkKind::Weld => GenericJointBuilder::new(JointAxesMask::LOCKED_FIXED_AXES),
    };
    let joint = link.motor.map_or(joint, |motor| {
        joint.motor_velocity(JointAxis::AngX, motor.speed, MOTOR_GAIN).motor_max_force(JointAxis::AngX, motor.torque)
    });
    joint
        .local_anchor1(scene.local(link.parent, link.at).into())
        .local_anchor2(scene.local(Some(link.child), link.at).into())
        .contacts_enabled(false)
}

fn groups(layers: u32, mask: u32) -> InteractionGroups {
    InteractionGroups::new(Group::from_bits_retain(layers), Group::from_bits_retain(mask), InteractionTestMode::And)
}

/// Counts the overlaps that begin.
#[derive(Default)]
struct Hits(AtomicUsize);

impl EventHandler for Hits {
    fn handle_collision_event(
        &self,
        _: &RigidBodySet,
        _: &ColliderSet,
        event: CollisionEvent,
        _: Option<&ContactPair>,
    ) {
        self.0.fetch_add(event.started().into(), Ordering::Relaxed);
    }

    fn handle_contact_force_event(&self, _: Real, _: &RigidBodySet, _: &ColliderSet, _: &ContactPair, _: Real) {}

    fn handle_soft_body_tear_event(&self, _: &SoftBodySet, _: &SoftBodyTearEvent) {}
}

fn add_mover(world: &mut PhysicsWorld, mover: &Mover) -> RigidBodyHandle {
    let body =
        world.insert_body(RigidBodyBuilder::dynamic().translation(mover.at.into()).linvel(mover.velocity.into()));
    for form in &mover.forms {
        let collider = outline(form)
            .density(mover.density)
            .restitution(mover.restitution)
            // The other two engines take the larger restitution of a pair; Rapier's default is the mean.
            .restitution_combine_rule(CoefficientCombineRule::Max)
            .collision_groups(groups(mover.layer, mover.mask));
        world.insert_collider(collider, Some(body));
    }
    body
}

/// Copies everything that Rapier serialises.
fn copy_state(to: &mut PhysicsWorld, from: &PhysicsWorld) {
    to.gravity = from.gravity;
    to.integration_parameters = from.integration_parameters;
    to.islands.clone_from(&from.islands);
    to.broad_phase.clone_from(&from.broad_phase);
    to.narrow_phase.clone_from(&from.narrow_phase);
    to.bodies.clone_from(&from.bodies);
    to.colliders.clone_from(&from.colliders);
    to.impulse_joints.clone_from(&from.impulse_joints);
    to.multibody_joints.clone_from(&from.multibody_joints);
    to.soft_bodies.clone_from(&from.soft_bodies);
}

impl Engine for Rapier {
    fn kick(&mut self, kick: &Kick) {
        self.world.bodies[self.movers[kick.mover]].apply_impulse(kick.impulse.into(), true);
    }

    fn nudge(&mut self, nudge: &Nudge) {
        let body = &mut self.world.bodies[self.movers[nudge.mover]];
        body.set_linvel(body.linvel() + Vector::from(nudge.velocity), true);
    }

    /// Moving the old body is cheaper than making a new one. Every body is made before the first save.
    fn fire(&mut self, shot: &Shot) {
        if shot.number == self.bullets.len() {
            let sensor = ColliderBuilder::ball(BULLET_RADIUS)
                .sensor(true)
                .active_events(ActiveEvents::COLLISION_EVENTS)
                .active_collision_types(ActiveCollisionTypes::default() | ActiveCollisionTypes::KINEMATIC_FIXED)
                .collision_groups(groups(2, 1));
            self.bullets.push(self.world.insert(RigidBodyBuilder::kinematic_velocity_based(), sensor).0);
        }
        let bullet = &mut self.world.bodies[self.bullets[shot.number]];
        bullet.set_translation(shot.from.into(), true);
        bullet.set_linvel(shot.velocity.into(), true);
    }

    fn step(&mut self) -> usize {
        let hits = Hits::default();
        self.world.step_with_events(&(), &hits);
        hits.0.into_inner()
    }

    fn cast(&self, ray: &bench_scenes::Ray, radius: f32) -> Option<f32> {
        let (queries, from, travel) = (self.world.query_pipeline(), ray.from.into(), ray.travel.into());
        if radius == 0.0 {
            // The other engines find the normal too.
            queries.cast_ray_and_get_normal(&Ray::new(from, travel), 1.0, true).map(|(_, hit)| hit.time_of_impact)
        } else {
            let options = ShapeCastOptions::with_max_time_of_impact(1.0);
            let hit = queries.cast_shape(&Pose::from_translation(from), travel, &Ball::new(radius), options);
            hit.map(|(_, hit)| hit.time_of_impact)
        }
    }

    fn nearest(&self, mover: usize, layer: u32, range: f32) -> Option<f32> {
        let from = self.world.bodies[self.movers[mover]].translation();
        let found = self.world.project_point(from, range, true, groups(u32::MAX, layer).into());
        found.map(|(_, projection)| projection.point.distance(from))
    }

    fn save(&mut self, slot: usize) {
        match &mut self.ring {
            Ring::Clones(ring) => copy_state(&mut ring[slot], &self.world),
            Ring::Bytes(ring) => {
                ring[slot].clear();
                bincode::serialize_into(&mut ring[slot], &self.world).expect("Rapier serialises");
            }
        }
    }

    fn restore(&mut self, slot: usize) {
        match &self.ring {
            Ring::Clones(ring) => {
                copy_state(&mut self.world, &ring[slot]);
                // Both remember the abandoned frames, and keeping them desyncs. Deserialising renews them too.
                self.world.physics_pipeline = PhysicsPipeline::new();
                self.world.ccd_solver = CCDSolver::new();
            }
            Ring::Bytes(ring) => self.world = bincode::deserialize(&ring[slot]).expect("Rapier reads its own bytes"),
        }
    }

    fn checksum(&mut self) -> u64 {
        let motion = |&handle: &RigidBodyHandle| {
            let body = &self.world.bodies[handle];
            let (at, turn, velocity) = (body.translation(), body.rotation(), body.linvel());
            [at.x, at.y, turn.re, turn.im, velocity.x, velocity.y, body.angvel()]
        };
        hash_motion(&mut self.scratch, self.movers.iter().map(motion))
    }

    fn portable_bytes(&mut self) -> usize {
        bincode::serialized_size(&self.world).expect("Rapier serialises") as usize
    }

    fn positions(&self) -> Vec<Point> {
        self.movers.iter().map(|&handle| self.world.bodies[handle].center_of_mass().into()).collect()
    }
}
