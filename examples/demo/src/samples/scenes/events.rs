//! Reading a step's events, and changing the world in answer.

use serde::{Deserialize, Serialize};
use tickback::*;

use crate::samples::scene::*;

#[derive(Serialize, Deserialize)]
pub(super) struct Events {
    /// Where the latest hits were, and how hard.
    hits: Vec<(Vec2, Fx)>,
}

const VASE: u64 = 1;

impl Scene for Events {
    const HINT: &str =
        "Each hit is marked with its speed. A blue vase shatters above 7 m/s: lift one and drop it, or throw the ball.";

    fn start(world: &mut World) -> Result<Self, Error> {
        room(world)?;
        for place in 0..5 {
            let vase = Body::dynamic().at(vec2!(-4, 1) + vec2!(3, 0.9) * place).tag(VASE);
            world.spawn(vase, Shape::rect(fx!(0.4), fx!(0.8)))?;
        }
        world.spawn(Body::dynamic().at(vec2!(-9, 8)), Shape::circle(fx!(0.7)).restitution(fx!(0.6)).density(fx!(3)))?;
        Ok(Self { hits: Vec::new() })
    }

    fn tick(&mut self, world: &mut World, _: Controls) -> Result<(), Error> {
        world.step();
        // By index, so that the loop may change the world.
        for index in 0..world.event_count() {
            let Some(hit) = world.event(index).filter(|event| event.kind == EventKind::Hit) else { continue };
            self.hits.retain(|(point, _)| point.distance(hit.point) > fx!(2));
            self.hits.insert(0, (hit.point, hit.speed));
            for party in [hit.a, hit.b] {
                if party.body_tag == VASE && hit.speed > fx!(7) {
                    shatter(world, party.body)?;
                }
            }
        }
        self.hits.truncate(6);
        Ok(())
    }

    fn draw(&self, world: &World, pen: &mut Pen) -> Result<(), Error> {
        world.bodies().filter(|body| body.tag() == VASE).for_each(|vase| pen.paint(vase.id(), BLUE));
        for &(point, speed) in &self.hits {
            pen.area(Shape::circle(fx!(0.1) + speed / 25), point, RED);
            pen.label(point + vec2!(0, 2.1), format!("{speed:.1} m/s"));
        }
        Ok(())
    }
}

fn shatter(world: &mut World, vase: BodyId) -> Result<(), Error> {
    // An earlier hit in the same step may have shattered it already.
    let Ok(middle) = world.body(vase).map(|vase| vase.position()) else { return Ok(()) };
    world.despawn(vase)?;
    for piece in 0..5 {
        let outward = Angle::from_ratio(piece, 5).direction();
        let shard = Shape::polygon(&[vec2!(-0.25, -0.15), vec2!(0.25, -0.15), vec2!(0, 0.3)]);
        world.spawn(Body::dynamic().at(middle + outward / 3).velocity(outward * 4), shard)?;
    }
    Ok(())
}
