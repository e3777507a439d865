//! Taking over one seat of a replay from any frame, while the other repeats what it did.

use std::ops::RangeInclusive;
use std::sync::OnceLock;

use serde::{Deserialize, Serialize};
use tickback::*;
use tickback_net::replay::{Header, Playback, Recorder, Replay};

use crate::samples::catalogue::Sample;
use crate::samples::gallery::{Gallery, MouseAndKeys};
use crate::samples::host::Host;
use crate::samples::scene::*;

#[derive(Serialize, Deserialize)]
pub(super) struct TakeOver {
    players: [BodyId; 2],
}

impl Scene for TakeOver {
    const HINT: &str = "In this replay Red shoves Blue off. Scrub to any frame, then press an arrow or drag to take over. Space retries.";

    fn start(world: &mut World) -> Result<Self, Error> {
        room(world)?;
        world.spawn(Body::fixed().at(vec2!(0, 4)), Shape::rect(fx!(8), fx!(0.3)))?;
        let mut player =
            |at| world.spawn(Body::dynamic().at(at).mass(fx!(1)), Shape::circle(fx!(0.8)).restitution(fx!(0.6)));
        Ok(Self { players: [player(vec2!(-3, 5.1))?, player(vec2!(6, 5.1))?] })
    }

    fn tick(&mut self, world: &mut World, controls: Controls) -> Result<(), Error> {
        for (player, stick) in self.players.into_iter().zip([controls.stick, controls.rival_stick]) {
            let jumps = stick.y > Fx::HALF && world.ground(player)?.is_some();
            let mut player = world.body_mut(player)?;
            player.apply_force(Vec2::X * stick.x * 8);
            if jumps {
                player.set_velocity(Vec2::new(player.get().velocity().x, fx!(8)));
            }
        }
        world.step();
        Ok(())
    }

    fn draw(&self, _: &World, pen: &mut Pen) -> Result<(), Error> {
        pen.paint(self.players[0], BLUE);
        pen.paint(self.players[1], RED);
        Ok(())
    }

    fn host(sample: &'static Sample) -> anyhow::Result<Box<dyn Host>> {
        // A playback borrows its replay.
        static REPLAY: OnceLock<Replay> = OnceLock::new();
        let recorded = record(sample)?;
        Ok(Box::new(Playback::<Gallery>::new(REPLAY.get_or_init(|| recorded), sample)?))
    }
}

/// Five seconds in which Blue stands still, and Red waits, charges and brakes.
fn record(sample: &'static Sample) -> anyhow::Result<Replay> {
    let mut timeline = Timeline::new(Simulation::<Gallery>::new(sample, (), 0)?, TimelineSettings::new())?;
    let mut recorder = Recorder::new(Header::of(timeline.sim())?, Vec::new());
    recorder.record(&mut timeline);
    for (push, frames) in [(0, 60), (-1, 100), (1, 25), (0, 115)] {
        let red = MouseAndKeys { stick: Stick::from_vec2(Vec2::X * push), ..MouseAndKeys::default() };
        for _ in 0..frames {
            timeline.tick(&[Some(MouseAndKeys::default()), Some(red)])?;
            timeline.confirm(timeline.frame())?;
            recorder.record(&mut timeline);
        }
    }
    Ok(Replay::from_bytes(&recorder.finish(&mut timeline)?)?)
}

impl Host for Playback<'static, Gallery> {
    fn play(&mut self, input: MouseAndKeys) -> anyhow::Result<()> {
        match self.taken_over_at() {
            None if input.button || input.stick != Stick::CENTER => self.take_over(&[0])?,
            Some(_) if input.space => self.retry()?,
            _ => {}
        }
        if self.taken_over_at().is_some() {
            self.set_input(0, input)?;
        }
        if !self.step(&mut |_, ()| ())? {
            Playback::seek(self, 0)?;
        }
        Ok(())
    }

    /// An attempt is not recorded, so this returns to the replay.
    fn seek(&mut self, frame: u32) -> anyhow::Result<()> {
        Ok(Playback::seek(self, frame.min(self.replay().last_frame()))?)
    }

    fn frames(&self) -> RangeInclusive<u32> {
        0..=self.taken_over_at().map_or(self.replay().last_frame(), |_| self.frame())
    }

    fn sim(&self) -> &Simulation<'static, Gallery> {
        Playback::sim(self)
    }

    fn caption(&self) -> Option<String> {
        Some(
            self.taken_over_at()
                .map_or("Watching the replay".into(), |frame| format!("You play Blue from frame {frame}")),
        )
    }
}
