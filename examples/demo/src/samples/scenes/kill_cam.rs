//! A kill-cam plays the last seconds again beside the live match. It is outside the tick, in the game's main loop.

use std::ops::RangeInclusive;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use tickback::*;
use tickback_net::KillCam;

use crate::samples::catalogue::Sample;
use crate::samples::gallery::{Gallery, MouseAndKeys};
use crate::samples::history::History;
use crate::samples::host::Host;
use crate::samples::scene::*;

#[derive(Serialize, Deserialize)]
pub(super) struct Tower {
    /// The king first.
    pieces: Vec<BodyId>,
    /// The step on which the king fell.
    fell_at: Option<u64>,
}

impl Scene for Tower {
    const HINT: &str = "When the red king falls, the kill-cam shows it again at half speed while the match goes on. Topple him yourself.";

    fn start(world: &mut World) -> Result<Self, Error> {
        room(world)?;
        Ok(Self { pieces: build(world)?, fell_at: None })
    }

    fn tick(&mut self, world: &mut World, _: Controls) -> Result<(), Error> {
        world.step();
        match self.fell_at {
            None if world.body(self.pieces[0])?.position().y < fx!(2.5) => self.fell_at = Some(world.steps()),
            Some(step) if world.steps() == step + 360 => {
                self.pieces.iter().try_for_each(|&piece| world.despawn(piece))?;
                *self = Self { pieces: build(world)?, fell_at: None };
            }
            _ => {}
        }
        Ok(())
    }

    fn draw(&self, _: &World, pen: &mut Pen) -> Result<(), Error> {
        pen.paint(self.pieces[0], RED);
        Ok(())
    }

    fn host(sample: &'static Sample) -> anyhow::Result<Box<dyn Host>> {
        let live = History::new(sample)?;
        let mut cam = KillCam::new(live.sim(), Duration::from_secs(3))?;
        cam.set_speed(0.5)?;
        Ok(Box::new(WithKillCam { live, cam }))
    }
}

/// A king on a tower, and a ball on its way there.
fn build(world: &mut World) -> Result<Vec<BodyId>, Error> {
    let mut pieces = vec![world.spawn(Body::dynamic().at(vec2!(0, 3.5)), Shape::circle(fx!(0.5)))?];
    for level in 0..3 {
        pieces.push(world.spawn(Body::dynamic().at(vec2!(0, 0.5) + Vec2::Y * level), Shape::rect(fx!(0.5), fx!(0.5)))?);
    }
    let ball = Body::dynamic().at(vec2!(-11, 2)).velocity(vec2!(14, 4));
    pieces.push(world.spawn(ball, Shape::circle(fx!(0.7)).density(fx!(3)))?);
    Ok(pieces)
}

struct WithKillCam {
    live: History,
    cam: KillCam<Gallery>,
}

impl Host for WithKillCam {
    fn play(&mut self, input: MouseAndKeys) -> anyhow::Result<()> {
        // With a session, a client or a server, one call of `cam.follow` does this.
        let row = InputRow::from_seats(self.sim().layout(), &[Some(input)])?;
        self.cam.record_tick(self.live.sim(), row.inputs());
        self.live.play(input)?;

        // A networked game would wait for a confirmed event instead.
        let sim = self.live.sim();
        if sim.game().scene::<Tower>()?.fell_at == Some(sim.world().steps()) {
            self.cam.play(sim.frame(), Duration::from_millis(1500), Duration::from_secs(1))?;
        }
        self.cam.update(Duration::from_secs(1) / sim.tick_rate())?;
        Ok(())
    }

    fn inset(&self) -> Option<&Simulation<'static, Gallery>> {
        self.cam.is_playing().then(|| self.cam.sim())
    }

    fn seek(&mut self, frame: u32) -> anyhow::Result<()> {
        self.cam.stop();
        self.cam.clear();
        self.live.seek(frame)
    }

    fn sim(&self) -> &Simulation<'static, Gallery> {
        self.live.sim()
    }

    fn frames(&self) -> RangeInclusive<u32> {
        self.live.frames()
    }
}
