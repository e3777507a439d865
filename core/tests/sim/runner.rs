//! A small game: a ball runs along the x axis, through a zone, and swings on request.

use serde::{Deserialize, Serialize};
use tickback::*;

pub(crate) const ENTER: u64 = 1;
pub(crate) const EXIT: u64 = 2;
pub(crate) const HIT: u64 = 3;

/// Input values. Any other above 0 is a swing that lands at that many millimetres.
pub(crate) const IDLE: [Option<[u8; 1]>; 1] = [Some([0])];
pub(crate) const QUIT: u8 = 255;

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Runner {
    pub(crate) ball: BodyId,
    pub(crate) inside: bool,
    pub(crate) swings: u32,
    pub(crate) luck: u32,
    pub(crate) seated: u32,
}

impl Game for Runner {
    const NAME: &'static str = "runner";
    type Assets = ();
    type Setup = ();
    type Input = [u8; 1];
    type Command = ();
    type Event = u8;

    fn seats((): &()) -> usize {
        2
    }

    fn capacity((): &()) -> Capacity {
        Capacity::bodies(4)
    }

    fn settings((): &()) -> Settings {
        Settings::new().gravity(Vec2::ZERO)
    }

    fn start((): &(), start: &mut Start<Self>) -> Result<Self, Error> {
        let ball = start.world.spawn(Body::dynamic().velocity(vec2!(6, 0)), Shape::circle(fx!(0.5)))?;
        Ok(Self { ball, inside: false, swings: 0, luck: 0, seated: 0 })
    }

    fn tick(&mut self, tick: &mut Tick<Self>) {
        // At 0.1 m a frame the ball is at 10 on frame 100 and at 13 on frame 130.
        let inside = (fx!(9.95)..fx!(12.95)).contains(&tick.world.body(self.ball).unwrap().position().x);
        if inside != self.inside {
            tick.emit(if inside { ENTER } else { EXIT }, 0);
        }
        self.inside = inside;
        self.luck = tick.rng.next_u32();
        self.seated = 0;
        for seat in tick.seats() {
            self.seated += u32::from(seat.input.is_some());
            match seat.input {
                None | Some([0]) => {}
                Some([QUIT]) => tick.finish(),
                Some([millimetres]) => {
                    self.swings += 1;
                    tick.emit(HIT + seat.index as u64, millimetres);
                }
            }
        }
        tick.world.step();
    }
}

pub(crate) type RunnerTimeline = Timeline<'static, Simulation<'static, Runner>>;

pub(crate) fn sim() -> Simulation<'static, Runner> {
    Simulation::new((), (), 7).unwrap()
}

pub(crate) fn timeline(window: u32) -> RunnerTimeline {
    Timeline::new(sim(), TimelineSettings::new().window(window)).unwrap()
}

/// Plays up to `end`, giving seat 0 each listed input on its frame.
pub(crate) fn play(timeline: &mut RunnerTimeline, end: u32, swings: &[(u32, u8)]) {
    for frame in timeline.frame()..end {
        let swing = swings.iter().find(|(at, _)| *at == frame).map_or(0, |(_, swing)| *swing);
        timeline.tick(&[Some([swing])]).unwrap();
    }
}
