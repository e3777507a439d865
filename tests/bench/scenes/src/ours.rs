//! Tickback through its public API, on its defaults, with reuse as a session switches it on.

use tickback::{Body, BodyId, Capacity, Error, Filter, Fx, Joint, Projectile, Settings, Shape, Snapshot, Vec2, World};

use crate::{
    BULLET_RADIUS, DRUM_SPIN, DRUM_WALLS, Engine, FLIGHT_FRAMES, FRICTION, Form, Kick, Link, LinkKind, Memory, Mover,
    Nudge, Point, Ray, SLOTS, SUSPENSION_DAMPING, SUSPENSION_HERTZ, Scene, Shot, TICK_RATE,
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
        let bodies = scene.movers.len() + scene.drums.len() + 1;
        let moving_shapes: usize = scene.movers.iter().map(|mover| mover.forms.len()).sum();
        let shapes = moving_shapes + scene.level.len() + scene.drums.len() * DRUM_WALLS.len();
        let capacity = Capacity::bodies(bodies as u32).shapes(shapes as u32);
        let capacity = capacity.projectiles(scene.bullets as u32);
        let settings = Settings::new().gravity(vector([0.0, scene.gravity])).tick_rate(TICK_RATE);
        let mut world = World::new(capacity, settings)?;
        world.use_simd(simd);
        world.reuse_steps(if reuse { SLOTS as u32 } else { 0 })?;
        let ground = world.spawn_compound(Body::fixed(), &scene.level.iter().map(outline).collect::<Vec<_>>())?;
        for &at in &scene.drums {
            let drum = Body::kinematic().at(vector(at)).spin(Fx::from_f32(DRUM_SPIN));
            world.spawn_compound(drum, &DRUM_WALLS.each_ref().map(outline))?;
        }
        let movers: Vec<_> = scene.movers.iter().map(|mover| add_mover(&mut world, mover)).collect::<Result<_, _>>()?;
        for link in &scene.links {
            world.add_joint(link.parent.map_or(ground, |parent| movers[parent]), movers[link.child], joint(link))?;
        }
        let ring = (0..SLOTS).map(|_| Snapshot::new(capacity)).collect::<Result<_, _>>()?;
        Ok(Self { world, movers, ring })
    }
}

fn outline(form: &Form) -> Shape {
    let shape = match *form {
        Form::Circle { radius } => Shape::circle(Fx::from_f32(radius)),
        Form::Rect { at, half: [x, y] } => Shape::rect(Fx::from_f32(x), Fx::from_f32(y)).at(vector(at)),
        Form::Capsule { ends: [a, b], radius } => Shape::capsule(vector(a), vector(b), Fx::from_f32(radius)),
        Form::Segment { ends: [a, b] } => Shape::segment(vector(a), vector(b)),
        Form::Triangle { corners } => Shape::polygon(&corners.map(vector)),
    };
    shape.friction(Fx::from_f32(FRICTION))
}

fn add_mover(world: &mut World, mover: &Mover) -> Result<BodyId, Error> {
    let [density, restitution] = [mover.density, mover.restitution].map(Fx::from_f32);
    let shape = |form| outline(form).density(density).restitution(restitution).layers(mover.layer, mover.mask);
    let body = Body::dynamic().at(vector(mover.at)).velocity(vector(mover.velocity));
    world.spawn_compound(body, &mover.forms.iter().map(shape).collect::<Vec<_>>())
}

fn joint(link: &Link) -> Joint {
    let at = vector(link.at);
    let joint = match link.kind {
        LinkKind::Hinge { limit: None } => Joint::revolute(at),
        LinkKind::Hinge { limit: Some(limit) } => Joint::revolute(at).limits(Fx::from_f32(-limit), Fx::from_f32(limit)),
        LinkKind::Wheel => Joint::wheel(at, vector([0.0, 1.0]))
            .spring(Fx::from_f32(SUSPENSION_HERTZ), Fx::from_f32(SUSPENSION_DAMPING)),
        LinkKind::Weld => Joint::weld(at),
    };
    link.motor.map_or(joint, |motor| joint.motor(Fx::from_f32(motor.speed), Fx::from_f32(motor.torque)))
}

impl Engine for Tickback {
    fn kick(&mut self, kick: &Kick) {
        self.world.body_mut(self.movers[kick.mover]).expect("movers stay").apply_impulse(vector(kick.impulse));
    }

    fn nudge(&mut self, nudge: &Nudge) {
        let id = self.movers[nudge.mover];
        let velocity = self.world.body(id).expect("movers stay").velocity() + vector(nudge.velocity);
        self.world.body_mut(id).expect("movers stay").set_velocity(velocity);
    }

    fn fire(&mut self, shot: &Shot) {
        let bullet = Projectile::new(vector(shot.from), vector(shot.velocity)).radius(Fx::from_f32(BULLET_RADIUS));
        self.world.fire(bullet.lifetime(FLIGHT_FRAMES as u32).pierce(u32::MAX)).expect("the last one has expired");
    }

    fn step(&mut self) -> usize {
        self.world.step();
        self.world.projectile_events().filter(|event| event.hit.is_some()).count()
    }

    fn cast(&self, ray: &Ray, radius: f32) -> Option<f32> {
        let (from, travel) = (vector(ray.from), vector(ray.travel));
        let hit = if radius == 0.0 {
            self.world.cast_ray(from, travel, Filter::new())
        } else {
            self.world.cast_shape(Shape::circle(Fx::from_f32(radius)), from, travel, Filter::new()).expect("a circle")
        };
        hit.map(|hit| hit.fraction.to_f32())
    }

    fn nearest(&self, mover: usize, layer: u32, range: f32) -> Option<f32> {
        let from = self.world.body(self.movers[mover]).expect("movers stay").position();
        self.world.nearest(from, Fx::from_f32(range), Filter::new().mask(layer)).map(|hit| hit.distance.to_f32())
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
        let centres = self.movers.iter().map(|&id| self.world.body(id).expect("movers stay").center_of_mass());
        centres.map(|at| [at.x.to_f32(), at.y.to_f32()]).collect()
    }
}
