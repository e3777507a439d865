//! Times a rollback frame on a terrain of 200 x 100 m at 10 cm, with a fresh crater and without, and fails if the first
//! costs over twice as much. `docs/terrain.md` has the method.
//!
//! Usage: `cargo run --release -p tickback --example craters [BODIES [RADIUS]]`
#![allow(clippy::disallowed_types)]

use std::process::ExitCode;
use std::time::{Duration, Instant};

use tickback::*;

const DEPTH: usize = 8;
const FRAMES: usize = 300;

struct Match {
    world: World<'static>,
    terrain: Terrain,
    bodies: Vec<BodyId>,
    /// The last frames, oldest first.
    slots: Vec<Snapshot<'static>>,
}

fn hill(x: Fx) -> Vec2 {
    Vec2::new(x, fx!(70) + Angle::from_radians(x / 9).sin() * 3)
}

impl Match {
    /// Hills with 100 old craters, and bodies on them that never sleep.
    fn new(bodies: i32, radius: Fx) -> Result<Self, Error> {
        let mut world = World::new(Capacity::new(), Settings::new().sleep(false))?;
        let terrain = Terrain::new(world.spawn_compound(Body::fixed(), &[])?, vec2!(200, 100), fx!(0.1))?;
        let outline: Vec<_> = (0..=200).map(|x| hill(x.into())).chain([vec2!(200, 0), Vec2::ZERO]).collect();
        terrain.fill_shapes(&mut world, Shape::outline(&outline)?)?;
        let mut rng = Rng::new(1);
        for _ in 0..100 {
            terrain.carve(&mut world, Shape::circle(radius).at(hill(rng.range(fx!(5), fx!(195)))))?;
        }
        let shapes = [Shape::circle(fx!(0.3)), Shape::rect(fx!(0.3), fx!(0.3))];
        let places =
            (0..bodies).map(|index| hill(fx!(10) + Fx::from_ratio(index * 180, bodies)) + Vec2::Y * (1 + index % 3));
        let bodies = places.zip(shapes.iter().cycle()).map(|(at, &shape)| world.spawn(Body::dynamic().at(at), shape));
        let bodies = bodies.collect::<Result<_, _>>()?;
        world.reuse_steps(DEPTH as u32)?;
        (0..240).for_each(|_| world.step());
        let mut slots = Vec::new();
        for _ in 0..DEPTH {
            world.step();
            slots.push(Snapshot::new(Capacity::new())?);
            slots.last_mut().map_or(Ok(()), |slot| world.save(slot).map(drop))?;
        }
        Ok(Self { world, terrain, bodies, slots })
    }

    /// Goes back seven frames, nudges a body, perhaps carves, plays eight with a save after each, and takes a checksum.
    fn rollback_frame(&mut self, rng: &mut Rng, crater: Option<Shape>) -> Result<Duration, Error> {
        let start = Instant::now();
        self.world.restore(&self.slots[0])?;
        let body = self.bodies[rng.below(self.bodies.len() as u32) as usize];
        self.world.body_mut(body)?.apply_impulse(Vec2::new(rng.signed(), rng.unit()) / 10);
        crater.map(|crater| self.terrain.carve(&mut self.world, crater)).transpose()?;
        for slot in &mut self.slots {
            self.world.step();
            self.world.save(slot)?;
        }
        std::hint::black_box(self.world.checksum());
        Ok(start.elapsed())
    }
}

fn main() -> Result<ExitCode, Box<dyn std::error::Error>> {
    let mut arguments = std::env::args().skip(1);
    let bodies = arguments.next().map_or(Ok(200), |count| count.parse::<u16>())?.max(1);
    let radius = arguments.next().map_or(Ok(fx!(2)), |radius| radius.parse())?;
    let (mut game, mut rng, mut times) = (Match::new(bodies.into(), radius)?, Rng::new(2), [Vec::new(), Vec::new()]);
    for _ in 0..FRAMES {
        // The frame without a crater comes last of a few, so that it does not pay for the one before.
        (0..2).try_for_each(|_| game.rollback_frame(&mut rng, None).map(drop))?;
        times[0].push(game.rollback_frame(&mut rng, None)?);
        let (sky, ground_only) = (Vec2::new(rng.range(fx!(5), fx!(195)), fx!(100)), Filter::new());
        let hits = game.world.cast_ray_vec(sky, vec2!(0, -100), ground_only);
        let surface = hits.iter().find(|hit| hit.target.body == game.terrain.body()).ok_or("the ground is gone")?;
        times[1].push(game.rollback_frame(&mut rng, Some(Shape::circle(radius).at(surface.point)))?);
    }
    let [without, with] = times.map(|mut times| {
        times.sort();
        times[FRAMES / 2].as_secs_f64() * 1e6
    });
    println!(
        "{bodies} bodies, craters of {radius} m: {without:.0} µs without, {with:.0} µs with, {:.2}x",
        with / without
    );
    Ok(if with <= 2.0 * without { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
