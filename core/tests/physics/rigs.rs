//! Ropes and bridges of light links, and how far they stretch.

use tickback::{Body, BodyId, Fx, Joint, JointId, Rng, Shape, Vec2, World, fx};

use crate::scenes::*;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Link {
    Hinge,
    Rod,
    Rope,
}

/// Links of 1 kg, their load last, and the joints in order from the anchor.
pub(crate) struct Rig {
    pub(crate) bodies: Vec<BodyId>,
    pub(crate) joints: Vec<JointId>,
    /// Each joint's own length, which is zero for a hinge, and the length of them all with their links.
    spacing: f64,
    pub(crate) length: f64,
}

/// A shape that collides with nothing.
pub(crate) fn ghost(shape: Shape) -> Shape {
    shape.layers(0, 0)
}

fn plank(world: &mut World, from: Vec2, to: Vec2, half_height: f64, shape: fn(Shape) -> Shape) -> BodyId {
    let body = Body::dynamic().at(from + (to - from) / 2).angle((to - from).angle()).mass(Fx::ONE);
    world.spawn(body, shape(Shape::rect(from.distance(to) / 2, fx(half_height)))).unwrap()
}

/// Adds joints in an order, and with their bodies in an order, that `seed` picks. Zero keeps both as they are.
fn add_shuffled(world: &mut World, wanted: &[(BodyId, BodyId, Joint, Joint)], seed: u64) -> Vec<JointId> {
    let (mut rng, mut order): (_, Vec<_>) = (Rng::new(seed), (0..wanted.len()).collect());
    for i in (1..order.len()).filter(|_| seed != 0) {
        order.swap(i, rng.below(i as u32 + 1) as usize);
    }
    let mut joints = vec![JointId::default(); wanted.len()];
    for i in order {
        let (a, b, forward, backward) = wanted[i];
        let is_swapped = seed != 0 && rng.below(2) == 0;
        joints[i] = if is_swapped { world.add_joint(b, a, backward) } else { world.add_joint(a, b, forward) }.unwrap();
    }
    joints
}

/// A rope from `origin` whose links point along `angles`, with a ball of `load` kg at its end.
pub(crate) fn rope(
    world: &mut World,
    origin: Vec2,
    link: Link,
    length: f64,
    angles: &[f64],
    load: f64,
    seed: u64,
) -> Rig {
    let spacing = length / angles.len() as f64;
    let mut points = vec![origin];
    angles
        .iter()
        .for_each(|angle| points.push(points[points.len() - 1] + at(spacing * angle.cos(), spacing * angle.sin())));
    let mut bodies = vec![world.spawn_compound(Body::fixed().at(origin), &[]).unwrap()];
    for pair in points.windows(2).take(angles.len() - usize::from(link != Link::Hinge)) {
        bodies.push(match link {
            Link::Hinge => plank(world, pair[0], pair[1], 0.025, ghost),
            _ => world.spawn(Body::dynamic().at(pair[1]).mass(Fx::ONE), ghost(Shape::circle(fx!(0.04)))).unwrap(),
        });
    }
    let ball = Body::dynamic().at(points[angles.len()]).mass(fx(load));
    bodies.push(world.spawn(ball, ghost(Shape::circle(fx!(0.4)))).unwrap());
    let joint = |from: usize, to: usize| match link {
        Link::Hinge => Joint::revolute(points[from.min(to)]),
        Link::Rod => Joint::distance(points[from], points[to]),
        Link::Rope => Joint::rope(points[from], points[to], fx(spacing)),
    };
    let wanted: Vec<_> =
        (1..bodies.len()).map(|i| (bodies[i - 1], bodies[i], joint(i - 1, i), joint(i, i - 1))).collect();
    let joints = add_shuffled(world, &wanted, seed);
    Rig { bodies: bodies.split_off(1), joints, spacing: if link == Link::Hinge { 0.0 } else { spacing }, length }
}

/// Planks of half a metre that hang in a parabola about `origin`, and a load of `load` kg whose bottom is `drop` above them.
pub(crate) fn bridge(
    world: &mut World,
    origin: Vec2,
    planks: usize,
    sag: f64,
    (shape, load, drop): (Shape, f64, f64),
    seed: u64,
) -> Rig {
    let point = |i: usize| {
        let t = 2.0 * i as f64 / planks as f64 - 1.0;
        origin + at(t * planks as f64 / 4.0, sag * (t * t - 1.0))
    };
    let banks = world.spawn_compound(Body::fixed().at(origin), &[]).unwrap();
    let mut bodies: Vec<_> = (0..planks).map(|i| plank(world, point(i), point(i + 1), 0.06, |shape| shape)).collect();
    let ends: Vec<_> = [&[banks], &bodies[..], &[banks]].concat();
    let hinge = |i: usize| Joint::revolute(point(i));
    let wanted: Vec<_> = (0..=planks).map(|i| (ends[i], ends[i + 1], hinge(i), hinge(i))).collect();
    let joints = add_shuffled(world, &wanted, seed);
    bodies.push(world.spawn(Body::dynamic().at(origin + at(0.6, 0.7 - sag + drop)).mass(fx(load)), shape).unwrap());
    Rig { bodies, joints, spacing: 0.0, length: planks as f64 / 2.0 }
}

impl Rig {
    pub(crate) fn load(&self) -> BodyId {
        self.bodies[self.bodies.len() - 1]
    }

    /// As a share of its length.
    pub(crate) fn stretch(&self, world: &World) -> f64 {
        let anchors = self.joints.iter().map(|&joint| world.joint(joint).unwrap().anchors());
        anchors.map(|(a, b)| (a.distance(b).to_f64() - self.spacing).max(0.0)).sum::<f64>() / self.length
    }

    /// As the height to which it would lift all the bodies. Spin is left out, and there is none at first.
    pub(crate) fn energy(&self, world: &World) -> f64 {
        let (energy, mass) = self.bodies.iter().fold((0.0, 0.0), |(energy, total), &body| {
            let (mass, (x, y)) = (world.body(body).unwrap().mass().to_f64(), velocity(world, body));
            (energy + mass * (position(world, body).1 + (x * x + y * y) / 20.0), total + mass)
        });
        energy / mass
    }

    /// The most stretch and the most energy gained over `steps`.
    pub(crate) fn watch(&self, world: &mut World, steps: u32) -> (f64, f64) {
        let start = self.energy(world);
        (0..steps).fold((0.0, 0.0), |(stretch, gain): (f64, f64), _| {
            world.step();
            (stretch.max(self.stretch(world)), gain.max(self.energy(world) - start))
        })
    }
}

pub(crate) const LINKS: [Link; 3] = [Link::Hinge, Link::Rod, Link::Rope];
