//! Prints what the hosts must reproduce, worked out through the Rust API and never through the ABI.
//!
//! - `reference scene`: the checksum of the scene in `examples/c/rollback.c`, played straight through with the true
//!   inputs. The hosts reach it by way of wrong guesses and rollbacks.
//! - `reference maths`: pairs of numbers with the result of each operator, as bits.

use tickback::{
    Body, Capacity, Character, Error, Filter, Fx, Joint, Mover, Projectile, Rng, Settings, Shape, Vec2, World, fx, vec2,
};

fn scene() -> Result<u64, Error> {
    let mut world = World::new(Capacity::bodies(16).projectiles(16), Settings::new())?;
    let ground = world.spawn(Body::fixed().at(vec2!(0, -0.5)), Shape::rect(fx!(20), fx!(0.5)))?;
    let ball = world.spawn(Body::dynamic().at(vec2!(-4, 2)), Shape::circle(fx!(0.5)).restitution(fx!(0.5)))?;
    for level in 0..6 {
        let position = Vec2::new(fx!(2), fx!(0.5) + Fx::from_int(level));
        world.spawn(Body::dynamic().at(position), Shape::rect(fx!(0.5), fx!(0.5)))?;
    }
    let arm = world.spawn(Body::dynamic().at(vec2!(0, 5)), Shape::capsule(Vec2::ZERO, vec2!(-2, 0), fx!(0.25)))?;
    world.add_joint(ground, arm, Joint::revolute(vec2!(0, 5)))?;
    let mut walker = Character::new(world.spawn(Body::kinematic().at(vec2!(5, 0.5)), Shape::circle(fx!(0.5)))?);

    let (mut rng, mut tally) = (Rng::new(7), 0);
    for frame in 0..240 {
        let input = (frame / 7 + frame / 11) % 3 - 1;
        world.body_mut(ball)?.apply_force(Vec2::new(Fx::from_int(input * 12 + 2), Fx::ZERO));
        if frame % 20 == 0 {
            let velocity = Vec2::new(fx!(20), rng.range(fx!(0), fx!(8)));
            world.fire(Projectile::new(world.body(ball)?.position(), velocity).owner(ball))?;
        }
        world.step();
        walker.advance(&mut world, &Mover::new(), Vec2::new(Fx::from_int(input * 3 - 1), fx!(-2)))?;
        tally += (world.event_count() + world.projectile_event_count()) as u64;
        if let Some(hit) = world.cast_ray(vec2!(2, 10), vec2!(0, -20), Filter::new()) {
            tally += hit.distance.to_bits() as u64;
        }
    }
    world.body_mut(ground)?.set_tag(tally);
    Ok(world.checksum())
}

/// Every pair of edge cases, then random pairs of every magnitude.
fn maths() {
    let edges = [0, 1, 2, 3, 1 << 31, (1 << 31) - 1, 3 << 31, 1 << 32, 2 << 32, 1 << 47, 1 << 48, 1 << 62, i64::MAX];
    let edges: Vec<i64> = edges.iter().flat_map(|&bits| [bits, -bits]).chain([i64::MIN]).collect();
    let mut rng = Rng::new(1);
    let mut random = || rng.next_u64() as i64 >> rng.below(64);
    let pairs = edges.iter().flat_map(|&a| edges.iter().map(move |&b| (a, b)));
    for (left, right) in pairs.chain((0..20_000).map(|_| (random(), random()))) {
        let (a, b, whole) = (Fx::from_bits(left), Fx::from_bits(right), right as i32);
        let results = [a + b, a - b, a * b, a / b, a * whole, a / whole, -a, a.sqrt(), Fx::from_int(whole)];
        let results = [&results[..], &[a % b, a.floor(), a.ceil(), a.fract()]].concat();
        let results = results.iter().map(|result| result.to_bits().to_string()).collect::<Vec<_>>().join(" ");
        println!("{left} {right} {results} {} {}", a.floor_to_int(), a.round_to_int());
    }
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    match std::env::args().nth(1).as_deref() {
        Some("scene") => println!("{:016x}", scene()?),
        Some("maths") => maths(),
        _ => return Err("usage: reference scene | maths".into()),
    }
    Ok(())
}
