//! Brings each team's sight up to date with where its units now are.

use super::Navigator;
use crate::nav::coarse::{BITS, ONE};
use crate::nav::shadows::Viewer;
use crate::physics::model::body_record::DISABLED;
use crate::physics::model::navigation::SightRecord;
use crate::physics::model::state::State;
use crate::{Fx, Grid, Unit, Vec2};

/// How many cells past its own a unit reaches into, by more than `set_costs_under` overlooks.
fn cells_filled(grid: &Grid<'_>, center: Vec2, radius: Fx) -> i32 {
    let (at, reach) = (grid.to_cells(center), (grid.in_cells(radius) - ONE / 128).max(0));
    let along = |part: i64| (((part + reach) >> BITS) - (part >> BITS)).max((part >> BITS) - ((part - reach) >> BITS));
    along(at.x).max(along(at.y)) as i32
}

impl Navigator {
    pub(crate) fn watch(&mut self, state: &mut State<'_>) {
        let State { bodies, motions, navigation, .. } = state;
        let words = navigation.sight_words();
        let (grid, units, sight) = navigation.split();
        let lookouts = &mut self.lookouts;
        for body in 0..bodies.used().max(lookouts.slots() as u32) {
            let unit = &units[body];
            let sees = unit.sight != Fx::ZERO && !bodies[body].has(DISABLED);
            let viewer = sees.then(|| grid.cell_at(motions[body].center)).flatten().map(|cell| Viewer {
                eye: (cell.x.into(), cell.y.into()),
                range: unit.range.into(),
                own: if grid.cost(cell) == 0 { cells_filled(&grid, motions[body].center, unit.radius) } else { 0 },
                team: unit.team,
            });
            lookouts.place(&grid, body as usize, viewer);
        }

        sight.grow(lookouts.teams() as u32 * words);
        let teams = sight.written_len().div_ceil(words).max(lookouts.teams() as u32).min(Unit::TEAMS.into());
        let mut store = |team: u8, word: u32| {
            let (index, now) = (u32::from(team) * words + word, lookouts.word(team, word));
            let record = SightRecord { now, ever: sight[index].ever | now };
            if sight[index] != record {
                sight[index] = record;
            }
        };
        if core::mem::replace(&mut self.is_sight_current, true) {
            lookouts.changed.iter().for_each(|&(team, word)| store(team, word));
        } else {
            (0..teams).for_each(|team| (0..words).for_each(|word| store(team as u8, word)));
        }
        lookouts.changed.clear();
    }
}
