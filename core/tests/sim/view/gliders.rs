//! A game whose motion is known exactly, and a rig that plays it at any tick rate and display rate.

use std::time::Duration;

use serde::{Deserialize, Serialize};
use tickback::view::{Feel, Value, View, Visible};
use tickback::*;

/// Each seat's glider goes along x at this speed, and turns once a second.
pub(super) const SPEED: f64 = 3.0;

/// Moves the glider 1 m up within one tick, and adds 10 to the gauge.
pub(super) const HOP: u8 = 1;
/// Moves it 5 m up within one tick.
pub(super) const LEAP: u8 = 2;
/// Teleports it 1 cm up, which is less than it travels in a tick.
pub(super) const BLINK: u8 = 3;
/// Puts a body at y = 50 with tag 50, or at 51 with tag 51.
pub(super) const SPAWN: [u8; 2] = [50, 51];
/// Replaces the glider with a body that nobody owns, in the same slot.
pub(super) const RETIRE: u8 = 4;

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Gliders {
    pub(super) gliders: [BodyId; 2],
    /// Rises by 1 a tick.
    pub(super) gauge: Fx,
    blinks: u64,
}

fn spawn(world: &mut World, body: Body, tag: u64) -> BodyId {
    world.spawn(body.tag(tag), Shape::circle(fx!(0.1))).unwrap()
}

impl Game for Gliders {
    const NAME: &'static str = "gliders";
    type Assets = ();
    /// The tick rate.
    type Setup = u32;
    type Input = [u8; 1];
    type Command = ();
    type Event = ();

    fn seats(_: &u32) -> usize {
        2
    }

    fn capacity(_: &u32) -> Capacity {
        Capacity::bodies(4)
    }

    fn settings(&rate: &u32) -> Settings {
        Settings::new().gravity(Vec2::ZERO).tick_rate(rate)
    }

    fn start(_: &u32, start: &mut Start<Self>) -> Result<Self, Error> {
        let gliders = [0, 1].map(|seat| spawn(start.world, Body::kinematic().spin(Fx::PI * 2), seat));
        Ok(Self { gliders, gauge: Fx::ZERO, blinks: 0 })
    }

    fn tick(&mut self, tick: &mut Tick<Self>) {
        self.gauge += Fx::ONE;
        for seat in tick.seats() {
            let ([input], id, rate) =
                (seat.input.unwrap_or_default(), self.gliders[seat.index], tick.world.tick_rate());
            let Ok(mut glider) = tick.world.body_mut(id) else { continue };
            let rise = [(HOP, 1), (LEAP, 5)].into_iter().find(|(on, _)| *on == input).map_or(0, |(_, rise)| rise);
            glider.set_velocity(Vec2::new(Fx::from_f64(SPEED), Fx::from_int(rise * rate as i32)));
            match input {
                HOP => self.gauge += fx!(10),
                BLINK => {
                    self.blinks += 1;
                    glider.teleport(glider.get().position() + vec2!(0, 0.01), glider.get().angle()).unwrap();
                }
                RETIRE => {
                    tick.world.despawn(id).unwrap();
                    spawn(tick.world, Body::kinematic(), 9);
                }
                50.. => _ = spawn(tick.world, Body::kinematic().at(Vec2::Y * i32::from(input)), input.into()),
                _ => {}
            }
        }
        tick.world.step();
    }
}

impl Visible for Gliders {
    const VALUES: usize = 3;

    fn owner(&self, body: BodyRef) -> Option<usize> {
        self.gliders.iter().position(|&id| id == body.id())
    }

    fn value(&self, index: usize) -> Option<Value> {
        let values = [
            Value::number(self.gauge),
            Value::angle(Angle::from_turns(self.gauge / 8)),
            Value::point(Vec2::Y * self.gauge),
        ];
        Some(values[index].tag(self.blinks))
    }
}

pub(super) type Sim = Simulation<'static, Gliders>;

pub(super) struct Rig {
    pub(super) timeline: Timeline<'static, Sim>,
    pub(super) view: View<'static, Gliders>,
    pub(super) preview: Preview<'static, Sim>,
    /// The frame, seat and input of each press that is known.
    pub(super) presses: Vec<(u32, usize, u8)>,
    /// How many frames of seat 0's input are known ahead.
    pub(super) delay: usize,
    /// The match's time, in frames.
    pub(super) clock: f64,
    pub(super) picture: Duration,
}

impl Rig {
    pub(super) fn new(tick_rate: u32, display_rate: u32, feel: Feel) -> Self {
        let sim = || Sim::new((), tick_rate, 0).unwrap();
        Self {
            view: View::new(&sim(), feel).unwrap(),
            timeline: Timeline::new(sim(), TimelineSettings::new().window(1000)).unwrap(),
            preview: Preview::new(sim(), 8).unwrap(),
            presses: Vec::new(),
            delay: 0,
            clock: 0.0,
            picture: Duration::from_secs(1) / display_rate,
        }
    }

    fn input(presses: &[(u32, usize, u8)], frame: u32, seat: usize) -> [u8; 1] {
        [presses.iter().find(|press| (press.0, press.1) == (frame, seat)).map_or(0, |press| press.2)]
    }

    /// Lets one picture's time pass in the match, and draws.
    pub(super) fn next(&mut self) {
        self.clock += self.picture.as_secs_f64() * f64::from(self.timeline.sim().world().tick_rate());
        self.draw();
    }

    pub(super) fn run(&mut self, pictures: u32) {
        (0..pictures).for_each(|_| self.next());
    }

    /// Draws a picture at the match's time as it stands.
    pub(super) fn draw(&mut self) {
        for frame in self.timeline.frame()..self.clock as u32 {
            self.timeline.tick(&[0, 1].map(|seat| Some(Self::input(&self.presses, frame, seat)))).unwrap();
        }
        let waiting = |seat, ahead| {
            let frame = self.timeline.frame() + ahead as u32;
            (seat == 0 && ahead < self.delay).then(|| Self::input(&self.presses, frame, seat))
        };
        self.preview.update(&self.timeline, waiting).unwrap();
        self.view.update(&self.timeline, Some(&self.preview), self.clock.fract() as f32, self.picture);
    }

    /// Learns that seat 1 gave `input` four frames ago, and nothing since.
    pub(super) fn learn(&mut self, input: u8) {
        let frame = self.timeline.frame() - 4;
        self.presses.retain(|press| press.0 < frame);
        self.presses.push((frame, 1, input));
        self.timeline.rewind(frame).unwrap();
    }

    pub(super) fn glider(&self, seat: usize) -> view::Drawn {
        self.view.body(self.view.game().gliders[seat]).unwrap()
    }

    pub(super) fn x(&self, seat: usize) -> f64 {
        self.glider(seat).position.x.to_f64()
    }

    pub(super) fn y(&self, seat: usize) -> f64 {
        self.glider(seat).position.y.to_f64()
    }
}
