//! Barrage's rules, its patterns and its bot, played through the inputs alone.

mod acts;
mod rules;

use tickback::{ProjectileRef, Simulation, Vec2};
use tickback_games::barrage::{Act, Barrage, Cue, Pad, Phase, Rules, Shot, Tuning};

const IDLE: [Pad; 2] = [Pad { stick: tickback::Stick::from_bits(0), fire: false, focus: false, bomb: false }; 2];

/// A match past its first lull, and every cue so far.
struct Raid {
    sim: Simulation<'static, Barrage>,
    cues: Vec<Cue>,
}

impl Raid {
    fn new(rules: Rules, tuning: Tuning, seed: u64) -> Self {
        let mut raid = Self { sim: Simulation::new(tuning, rules, seed).unwrap(), cues: Vec::new() };
        raid.until(&IDLE, |raid| raid.game().phase == Phase::Fight);
        raid
    }

    /// Two ships at the start of an act.
    fn at(first_act: Act) -> Self {
        Self::new(Rules { first_act, ..Rules::new(2) }, Tuning::default(), 1)
    }

    fn game(&self) -> &Barrage {
        self.sim.game()
    }

    fn position(&self, seat: usize) -> Vec2 {
        self.sim.world().body(self.game().ships[seat].body).unwrap().position()
    }

    fn shots(&self, sort: Shot) -> impl Iterator<Item = ProjectileRef<'_>> {
        self.sim.world().projectiles().filter(move |shot| shot.kind() == sort as u16)
    }

    /// Holds the pads for a number of ticks. Bots take the seats that have none.
    fn hold(&mut self, pads: &[Pad], ticks: u32) {
        let seats: Vec<_> = pads.iter().copied().map(Some).collect();
        (0..ticks).for_each(|_| self.sim.tick_with(&seats, &mut |_, cue| self.cues.push(cue)).unwrap());
    }

    /// Holds the pads until something is so, and gives the ticks that it took.
    #[track_caller]
    fn until(&mut self, pads: &[Pad], mut done: impl FnMut(&Self) -> bool) -> u32 {
        for ticks in 0..10_000 {
            if done(self) {
                return ticks;
            }
            self.hold(pads, 1);
        }
        panic!("it never happened; the match stands at {:?}", self.game());
    }
}
