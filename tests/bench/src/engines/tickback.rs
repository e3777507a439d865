//! Tickback through its public API, on its defaults but for sleep.

use tickback::{Body, BodyId, Capacity, Error, Fx, Joint, Projectile, Settings, Shape, Snapshot, Vec2, World};

use super::{Engine, Memory, SLOTS};
use crate::scene::{
    BULLET_RADIUS, Block, DRUM_SPIN, DRUM_WALLS, FLIGHT_FRAMES, FRICTION, Form, Kick, Mover, Point, Scene, Shot,
    TICK_RATE,
};

pub struct Tickback {
    world: World<'static>,
    movers: Vec<BodyId>,
    ring: Vec<Snapshot<'static>>,
}

fn vector([x, y]: Point) -> Vec2 {
    Vec2::new(Fx::from_f32(x), Fx::from_f32(y))
}

impl Tickback {
    pub fn new(scene: &Scene, reuse: bool, simd: bool) -> Result<Self, Error> {
        let [movers, blocks, drums] = [scene.movers.len(), scene.blocks.len(), scene.drums.len()].map(|len| len as u32);
        let capacity = Capacity::bodies(movers + drums + 1).shapes(movers + blocks + drums * DRUM_WALLS.len() as u32);
        let capacity = capacity.projectiles(scene.bullets as u32);
        let settings = Settings::new().gravity(vector([0.0, scene.gravity])).tick_rate(TICK_RATE).sleep(false);
        let mut world = World::new(capacity, settings)?;
        world.use_simd(simd);
        world.reuse_steps(if reuse { SLOTS as u32 } else { 0 })?;
        let ground = world.spawn_compound(Body::fixed(), &scene.blocks.iter().map(outline).collect::<Vec<_>>())?;
        for &at in &scene.drums {
            let drum = Body::kinematic().at(vector(at)).spin(Fx::from_f32(DRUM_SPIN));
            world.spawn_compound(drum, &DRUM_WALLS.each_ref().map(outline))?;
        }
        let movers: Vec<_> = scene.movers.iter().map(|mover| add_mover(&mut world, mover)).collect::<Result<_, _>>()?;
        for hinge in &scene.hinges {
            let parent = hinge.parent.map_or(ground, |parent| movers[parent]);
            world.add_joint(parent, movers[hinge.child], Joint::revolute(vector(hinge.at)))?;
        }
        let ring = (0..SLOTS).map(|_| Snapshot::new(capacity)).collect::<Result<_, _>>()?;
        Ok(Self { world, movers, ring })
    }
}

fn outline(block: &Block) -> Shape {
    let half = vector(block.half);
    Shape::rect(half.x, half.y).at(vector(block.at)).friction(Fx::from_f32(FRICTION))
}

fn add_mover(world: &mut World, mover: &Mover) -> Result<BodyId, Error> {
    let shape = match mover.form {
        Form::Circle { radius } => Shape::circle(Fx::from_f32(radius)),
        Form::Square { half } => Shape::rect(Fx::from_f32(half), Fx::from_f32(half)),
        Form::Capsule { half_length, radius } => {
            Shape::capsule(vector([-half_length, 0.0]), vector([half_length, 0.0]), Fx::from_f32(radius))
        }
    };
    let shape = shape.friction(Fx::from_f32(FRICTION)).restitution(Fx::from_f32(mover.restitution));
    world.spawn(Body::dynamic().at(vector(mover.at)), if mover.collides { shape } else { shape.layers(1, 0) })
}

impl Engine for Tickback {
    fn kick(&mut self, kick: &Kick) {
        self.world.body_mut(self.movers[kick.mover]).expect("movers stay").apply_impulse(vector(kick.impulse));
    }

    fn fire(&mut self, shot: &Shot) {
        let bullet = Projectile::new(vector(shot.from), vector(shot.velocity)).radius(Fx::from_f32(BULLET_RADIUS));
        self.world.fire(bullet.lifetime(FLIGHT_FRAMES as u32).pierce(u32::MAX)).expect("the last one has expired");
    }

    fn step(&mut self) -> usize {
        self.world.step();
        self.world.projectile_events().filter(|event| event.hit.is_some()).count()
    }

    fn save(&mut self, slot: usize) {
        self.world.save(&mut self.ring[slot]).expect("the slot has the world's capacity");
    }

    fn restore(&mut self, slot: usize) {
        self.world.restore(&self.ring[slot]).expect("the slot has been saved into");
    }

    fn checksum(&mut self) -> u64 {
        self.world.checksum()
    }

    fn portable_bytes(&mut self) -> usize {
        self.world.to_bytes().len()
    }

    fn memory(&self) -> Option<Memory> {
        let capacity = self.world.capacity();
        let reuse_bytes = capacity.reuse_bytes(SLOTS as u32) / SLOTS;
        Some(Memory { world_bytes: capacity.world_bytes(), slot_bytes: capacity.snapshot_bytes(), reuse_bytes })
    }

    fn positions(&self) -> Vec<Point> {
        let centres = self.movers.iter().map(|&id| self.world.body(id).expect("movers stay").position());
        centres.map(|at| [at.x.to_f32(), at.y.to_f32()]).collect()
    }
}
