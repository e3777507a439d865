//! Brawl's rules, its bot and its asset file, played through the inputs alone.

mod assets;
mod bot;
mod rules;
mod stage;

use tickback::{BodyRef, Fx, Simulation, Stick, Vec2};
use tickback_games::brawl::{Assets, Brawl, Cue, Fighter, Pad, Phase, Piece, Rules};

const IDLE: Pad = Pad { stick: Stick::CENTER, jump: false, attack: false, grab: false };
const JUMP: Pad = Pad { jump: true, ..IDLE };
const ATTACK: Pad = Pad { attack: true, ..IDLE };
const GRAB: Pad = Pad { grab: true, ..IDLE };
const DUEL: Rules = Rules { hazards: false, items: false, ..Rules::new(2) };

fn lean(toward: Vec2, pad: Pad) -> Pad {
    Pad { stick: Stick::from_vec2(toward), ..pad }
}

/// The default assets, with the first two seats starting elsewhere.
fn starting_at(first: Vec2, second: Vec2) -> Assets {
    let mut assets = Assets::default();
    assets.stage.spawns.0[..2].copy_from_slice(&[first, second]);
    assets
}

#[track_caller]
fn assert_near(actual: Fx, expected: f64, tolerance: f64) {
    assert!((actual.to_f64() - expected).abs() <= tolerance, "{actual} is not within {tolerance} of {expected}");
}

/// A match past its countdown, and every cue so far.
struct Fight {
    sim: Simulation<'static, Brawl>,
    cues: Vec<Cue>,
}

impl Fight {
    fn new(rules: Rules, assets: Assets, seed: u64) -> Self {
        let mut fight = Self { sim: Simulation::new(assets, rules, seed).unwrap(), cues: Vec::new() };
        fight.until(&[], |fight| fight.game().phase == Phase::Fight);
        fight
    }

    fn duel(first: Vec2, second: Vec2) -> Self {
        Self::new(DUEL, starting_at(first, second), 1)
    }

    fn game(&self) -> &Brawl {
        self.sim.game()
    }

    fn fighter(&self, seat: usize) -> &Fighter {
        &self.game().fighters[seat]
    }

    fn position(&self, seat: usize) -> Vec2 {
        self.sim.world().body(self.fighter(seat).body().unwrap()).unwrap().position()
    }

    fn bodies(&self, piece: Piece) -> Vec<BodyRef<'_>> {
        self.sim.world().bodies().filter(|body| Piece::from_tag(body.tag()) == piece).collect()
    }

    /// Who was hit, and by what.
    fn hits(&self) -> Vec<(u8, Piece)> {
        self.cues
            .iter()
            .filter_map(|&cue| if let Cue::Hit { seat, by, .. } = cue { Some((seat, by)) } else { None })
            .collect()
    }

    fn tick(&mut self, seats: &[Option<Pad>]) {
        self.sim.tick_with(seats, &mut |_, cue| self.cues.push(cue)).unwrap();
    }

    /// Holds the pads for a number of ticks. Bots take the seats that have none.
    fn hold(&mut self, pads: &[Pad], ticks: u32) {
        let seats: Vec<_> = pads.iter().copied().map(Some).collect();
        (0..ticks).for_each(|_| self.tick(&seats));
    }

    /// Holds the pads until something is so, and gives the ticks that it took.
    #[track_caller]
    fn until(&mut self, pads: &[Pad], mut done: impl FnMut(&Self) -> bool) -> u32 {
        for ticks in 0..40_000 {
            if done(self) {
                return ticks;
            }
            self.hold(pads, 1);
        }
        panic!("it never happened; the match stands at {:?}", self.game());
    }
}
