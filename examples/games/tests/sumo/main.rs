//! Sumo's rules and its bot, played through the inputs alone.

mod bot;
mod rules;

use tickback::{Simulation, Vec2};
use tickback_games::sumo::{Cue, Pad, Phase, Rules, Sumo, Tuning, Wrestler};

/// A match past its first countdown, and every cue so far.
struct Bout {
    sim: Simulation<'static, Sumo>,
    cues: Vec<Cue>,
}

impl Bout {
    fn new(rules: Rules, tuning: Tuning, seed: u64) -> Self {
        let mut bout = Self { sim: Simulation::new(tuning, rules, seed).unwrap(), cues: Vec::new() };
        bout.until(&[], |bout| bout.game().phase == Phase::Fight);
        bout
    }

    fn game(&self) -> &Sumo {
        self.sim.game()
    }

    fn wrestler(&self, seat: usize) -> &Wrestler {
        &self.game().wrestlers[seat]
    }

    fn position(&self, seat: usize) -> Vec2 {
        self.sim.world().body(self.wrestler(seat).body.unwrap()).unwrap().position()
    }

    fn velocity(&self, seat: usize) -> Vec2 {
        self.sim.world().body(self.wrestler(seat).body.unwrap()).unwrap().velocity()
    }

    fn tick(&mut self, seats: &[Option<Pad>]) {
        self.sim.tick_with(seats, &mut |_, cue| self.cues.push(cue)).unwrap();
    }

    /// Holds the pads for a number of ticks. Bots take the seats that have none.
    fn hold(&mut self, pads: &[Pad], ticks: u16) {
        let seats: Vec<_> = pads.iter().copied().map(Some).collect();
        (0..ticks).for_each(|_| self.tick(&seats));
    }

    /// Holds the pads until something is so, and gives the ticks that it took.
    #[track_caller]
    fn until(&mut self, pads: &[Pad], done: impl Fn(&Self) -> bool) -> u32 {
        for ticks in 0..20_000 {
            if done(self) {
                return ticks;
            }
            self.hold(pads, 1);
        }
        panic!("it never happened; the match stands at {:?}", self.game());
    }
}
