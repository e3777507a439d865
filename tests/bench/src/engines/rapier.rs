//! Rapier, saved either by cloning or through bincode.

use std::sync::atomic::{AtomicUsize, Ordering};

use rapier2d::prelude::*;

use super::{Engine, SLOTS, hash_motion};
use crate::scene::{
    BULLET_RADIUS, Block, DRUM_SPIN, DRUM_WALLS, FRICTION, Form, Kick, Mover, Point, SUBSTEPS, Scene, Shot, TICK_RATE,
};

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
        for block in &scene.blocks {
            world.insert_collider(outline(block), None);
        }
        for &at in &scene.drums {
            let drum = RigidBodyBuilder::kinematic_velocity_based().translation(at.into()).angvel(DRUM_SPIN);
            let drum = world.insert_body(drum.can_sleep(false));
            DRUM_WALLS.iter().for_each(|wall| _ = world.insert_collider(outline(wall), Some(drum)));
        }
        let level = world.insert_body(RigidBodyBuilder::fixed());
        let movers: Vec<_> = scene.movers.iter().map(|mover| add_mover(&mut world, mover)).collect();
        for hinge in &scene.hinges {
            let joint = RevoluteJointBuilder::new()
                .local_anchor1(scene.local(hinge.parent, hinge.at).into())
                .local_anchor2(scene.local(Some(hinge.child), hinge.at).into())
                .contacts_enabled(false);
            world.insert_impulse_joint(hinge.parent.map_or(level, |parent| movers[parent]), movers[hinge.child], joint);
        }
        Self { world, movers, bullets: Vec::new(), ring, scratch: Vec::new() }
    }
}

fn outline(block: &Block) -> ColliderBuilder {
    ColliderBuilder::cuboid(block.half[0], block.half[1]).translation(block.at.into()).friction(FRICTION)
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
    let collider = match mover.form {
        Form::Circle { radius } => ColliderBuilder::ball(radius),
        Form::Square { half } => ColliderBuilder::cuboid(half, half),
        Form::Capsule { half_length, radius } => ColliderBuilder::capsule_x(half_length, radius),
    };
    let collider = collider
        .friction(FRICTION)
        .restitution(mover.restitution)
        // The other two engines take the larger restitution of a pair; Rapier's default is the mean.
        .restitution_combine_rule(CoefficientCombineRule::Max)
        .collision_groups(if mover.collides { InteractionGroups::all() } else { InteractionGroups::none() });
    world.insert(RigidBodyBuilder::dynamic().translation(mover.at.into()).can_sleep(false), collider).0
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

    /// Moving the old body is cheaper than making a new one. Every body is made before the first save.
    fn fire(&mut self, shot: &Shot) {
        if shot.number == self.bullets.len() {
            let sensor = ColliderBuilder::ball(BULLET_RADIUS)
                .sensor(true)
                .active_events(ActiveEvents::COLLISION_EVENTS)
                .active_collision_types(ActiveCollisionTypes::default() | ActiveCollisionTypes::KINEMATIC_FIXED)
                .collision_groups(InteractionGroups::new(Group::GROUP_2, Group::GROUP_1, InteractionTestMode::And));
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
        self.movers.iter().map(|&handle| self.world.bodies[handle].translation().into()).collect()
    }
}
