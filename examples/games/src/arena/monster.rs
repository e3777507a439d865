//! Monsters. Each walks the shortest way to the nearest player, and bites.

use serde::{Deserialize, Serialize};
use tickback::{Cell, Error, Fx, Tick, Vec2, fx};

use super::{Arena, Cue, Life, map};

/// The monsters take turns to search, each once in this many ticks.
const SEARCH_TICKS: u32 = 16;
/// More cells than a monster can cross between two searches.
const ROUTE_CELLS: usize = 3;
/// It turns to the next cell this near to the middle of one.
const ARRIVED: Fx = fx!(0.45);

/// One monster.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Monster {
    /// Its body and health.
    pub life: Life,
    /// The next cells on its way.
    pub route: heapless::Vec<Cell, ROUTE_CELLS>,
    /// Ticks until it can bite.
    pub rest: u16,
}

impl Monster {
    pub(super) fn new(life: Life) -> Self {
        Self { life, ..Self::default() }
    }

    /// Where to head from `at`. With no route left, it is in its prey's cell or has only just arrived in the world.
    fn waypoint(&mut self, at: Vec2, prey: Vec2) -> Vec2 {
        if self.route.first().is_some_and(|&cell| map::center(cell).distance(at) < ARRIVED) {
            self.route.remove(0);
        }
        self.route.first().map_or(prey, |&cell| map::center(cell))
    }
}

impl Arena {
    pub(super) fn move_monsters(&mut self, tick: &mut Tick<Self>) -> Result<(), Error> {
        let tuning = tick.assets;
        for number in 0..self.monsters.len() {
            let monster = &mut self.monsters[number];
            monster.rest = monster.rest.saturating_sub(1);
            let Some((body, at)) = monster.life.body.zip(monster.life.position(tick.world)) else {
                monster.route.clear();
                continue;
            };
            let players = (0..).zip(&self.players);
            let living = players.filter_map(|(seat, one)| Some((seat, one.life.body?, one.life.position(tick.world)?)));
            let Some((seat, prey, place)) = living.min_by_key(|&(.., place)| (place - at).length_squared()) else {
                continue;
            };
            if tick.frame() % SEARCH_TICKS == number as u32 % SEARCH_TICKS {
                monster.route = map::route(at, place);
            }
            let heading = (monster.waypoint(at, place) - at).normalize();
            tick.world.body_mut(body)?.apply_force(heading * (tuning.monster_speed * tuning.drag));
            if monster.rest == 0 && place.distance(at) < tuning.radius * 2 {
                monster.rest = tuning.bite_ticks;
                self.hurt(prey, tuning.bite_damage, None);
                Cue::Bite { monster: number as u8, seat, at: place }.emit(tick);
            }
        }
        Ok(())
    }
}
