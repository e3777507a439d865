//! Judging a shot against the past that a lagging player saw.

use serde::{Deserialize, Serialize};
use tickback::*;

use crate::samples::scene::*;

#[derive(Serialize, Deserialize)]
pub(super) struct LagCompensation {
    target: BodyId,
    aim: Vec2,
    /// Whether the last shot hit in the past, and whether it would have in the present.
    verdict: Option<(bool, bool)>,
}

const MUZZLE: Vec2 = vec2!(0, 0.5);
const LAG_STEPS: u64 = 24;
const RADIUS: Fx = fx!(0.8);

impl Scene for LagCompensation {
    const HINT: &str = "The outline is where a player 400 ms behind sees the ball. Aim at it and press Space: the shot is judged there.";

    fn start(world: &mut World) -> Result<Self, Error> {
        room(world)?;
        let target = Body::dynamic().at(vec2!(-8, 8)).velocity(vec2!(6, 0)).gravity_scale(fx!(0)).rewindable();
        let target = world.spawn(target, Shape::circle(RADIUS).restitution(fx!(1)).friction(fx!(0)))?;
        Ok(Self { target, aim: Vec2::Y, verdict: None })
    }

    fn tick(&mut self, world: &mut World, controls: Controls) -> Result<(), Error> {
        world.step();
        self.aim = (controls.pointer - MUZZLE).normalize() * 30;
        if controls.pressed {
            let is_target = |hit: Option<Hit>| hit.is_some_and(|hit| hit.target.body == self.target);
            let then = seen(world)?.cast_ray(MUZZLE, self.aim, Filter::new());
            self.verdict = Some((is_target(then), is_target(world.cast_ray(MUZZLE, self.aim, Filter::new()))));
        }
        Ok(())
    }

    fn draw(&self, world: &World, pen: &mut Pen) -> Result<(), Error> {
        let past = seen(world)?;
        if let Some((position, _)) = past.pose(self.target) {
            pen.area(Shape::circle(RADIUS), position, BLUE);
        }
        if let Some(hit) = past.cast_ray(MUZZLE, self.aim, Filter::new()) {
            pen.line(MUZZLE, hit.point, if hit.target.body == self.target { GREEN } else { GREY });
        }
        if let Some((then, now)) = self.verdict {
            let word = |hit| if hit { "a hit" } else { "a miss" };
            pen.label(
                vec2!(0, 11),
                format!("As the player saw it: {}. Without compensation: {}.", word(then), word(now)),
            );
        }
        Ok(())
    }
}

fn seen<'w>(world: &'w World) -> Result<Past<'w>, Error> {
    world.past(world.steps().saturating_sub(LAG_STEPS), Fx::ZERO)
}
