//! Arena's rules and its bot, played through the inputs alone.

mod rules;
mod shots;

use tickback::{Filter, Fx, Simulation, Stick, Vec2, fx};
use tickback_games::arena::{Arena, Cue, Pad, Piece, Rules, Shot, Tuning, Weapon};

const DUEL: Rules = Rules { monsters: 0, ..Rules::new(2) };

/// A match, and every cue so far.
struct Fight {
    sim: Simulation<'static, Arena>,
    cues: Vec<Cue>,
}

impl Fight {
    /// The first match whose start suits, from seed `first` on. A good first seed only saves time.
    fn starting(rules: Rules, first: u64, suits: impl Fn(&Self) -> bool) -> Self {
        let start = |seed| Self { sim: Simulation::new(Tuning::default(), rules, seed).unwrap(), cues: Vec::new() };
        (first..first + 100_000).map(start).find(suits).expect("some start suits")
    }

    /// Two players in one row of the middle hall, the first 4 m to the left of the second, a second into the match.
    fn in_the_hall(rules: Rules) -> Self {
        let mut fight = Self::starting(rules, 12_976, |fight| {
            let [a, b] = [0, 1].map(|seat| fight.place(seat));
            b - a == Vec2::X * fx!(4) && a.x > fx!(-5) && b.x < fx!(5) && a.y.abs() < Fx::ONE
        });
        fight.hold(&[], 70);
        fight
    }

    fn game(&self) -> &Arena {
        self.sim.game()
    }

    fn place_of(&self, piece: Piece) -> Vec2 {
        self.game().life(piece).unwrap().position(self.sim.world()).unwrap()
    }

    fn place(&self, seat: u8) -> Vec2 {
        self.place_of(Piece::Player(seat))
    }

    fn health(&self, seat: usize) -> u8 {
        self.game().players[seat].life.health
    }

    fn now(&self) -> Fx {
        Fx::from_int(self.sim.frame() as i32)
    }

    fn has_wall_between(&self, a: Vec2, b: Vec2) -> bool {
        let hits = self.sim.world().cast_ray_vec(a, b - a, Filter::new());
        hits.iter().any(|hit| Piece::from_tag(hit.target.body_tag) == Piece::Wall)
    }

    /// Holds the pads for a number of ticks. The other players stand still.
    fn hold(&mut self, pads: &[Pad], ticks: u16) {
        let seats: Vec<_> =
            (0..self.game().players.len()).map(|seat| Some(pads.get(seat).copied().unwrap_or_default())).collect();
        (0..ticks).for_each(|_| self.sim.tick_with(&seats, &mut |_, cue| self.cues.push(cue)).unwrap());
    }

    /// An honest shot, with no lag.
    fn aimed(&self, seat: u8, weapon: Weapon, at: Vec2) -> Pad {
        firing(Shot::new(weapon, self.place(seat), (at - self.place(seat)).angle(), self.now()))
    }

    /// The first player uses a weapon on the second.
    fn attack(&mut self, weapon: Weapon) {
        self.hold(&[self.aimed(0, weapon, self.place(1))], 1);
    }
}

fn firing(shot: Shot) -> Pad {
    Pad { shot: Some(shot), ..Pad::default() }
}

fn walking(heading: Vec2) -> Pad {
    Pad { stick: Stick::from_vec2(heading), ..Pad::default() }
}
