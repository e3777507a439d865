//! Skirmish's map, orders, fights and bots, played through the inputs and commands alone.

mod bot;
mod map;
mod orders;
mod rules;

use tickback::{Cell, InputRow, Simulation, Vec2};
use tickback_games::skirmish::{Army, Cue, Order, Rules, Skirmish, Tuning};

/// A match with a player in every seat, and every cue so far.
struct War {
    sim: Simulation<'static, Skirmish>,
    cues: Vec<Cue>,
}

/// Two seats on the smallest island, with no rocks. The keeps are at (-21, 0) and (21, 0).
fn duel(units: u32) -> Rules {
    Rules { units, side: Some(64), rocks: false, endless: false, ..Rules::new(2) }
}

impl War {
    fn new(rules: Rules, tuning: Tuning) -> Self {
        let mut war = Self { sim: Simulation::new(tuning, rules, 1).unwrap(), cues: Vec::new() };
        // Nothing is seen before the first step.
        war.tick(&[]);
        war
    }

    fn game(&self) -> &Skirmish {
        self.sim.game()
    }

    fn army(&self, seat: usize) -> &Army {
        &self.game().armies[seat]
    }

    fn cell(&self, at: Vec2) -> Cell {
        self.game().map.cell_at(at)
    }

    fn position(&self, seat: usize, slot: u16) -> Vec2 {
        self.sim.world().body(self.army(seat).soldier(slot).unwrap().body).unwrap().position()
    }

    fn tick(&mut self, orders: &[(usize, Order)]) {
        let layout = self.sim.layout();
        let mut row = InputRow::from_seats(layout, &vec![Some([0u8; 0]); layout.seats()]).unwrap();
        orders.iter().for_each(|(seat, order)| row.set_command(*seat, order).unwrap());
        self.sim.advance(row.inputs(), &mut |_, cue| self.cues.push(cue)).unwrap();
    }

    fn order(&mut self, seat: usize, order: Order) {
        self.tick(&[(seat, order)]);
    }

    /// Plays until something is so.
    #[track_caller]
    fn until(&mut self, mut done: impl FnMut(&Self) -> bool) {
        for _ in 0..3000 {
            if done(self) {
                return;
            }
            self.tick(&[]);
        }
        panic!("it never happened; the match stands at {:?}", self.game());
    }
}
