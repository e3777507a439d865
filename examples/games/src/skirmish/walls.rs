//! Building and pulling down walls. Each cell of wall is a static body, and a wall of the grid, so that it stops
//! bodies, paths and sight alike.

use tickback::{Body, BodyId, Cell, Error, Filter, Fx, Shape, Sight, Tick, World, fx, vec2};

use super::name::{buildings, enemy_troops};
use super::{Army, Cue, Name, Piece, Refusal, Skirmish, Tuning, Well};

const MAX_LINE_CELLS: usize = 40;
const MAX_WALLS: usize = 1000;
/// New soldiers need this much room round the middle of a keep.
const KEEP_YARD: Fx = fx!(6);
/// No wall goes up this near an enemy soldier, or one could be dropped into any fight.
const ENEMY_BERTH: Fx = fx!(4);

/// The first 40 cells of the line between two. Each shares a side with the one before, so that sight finds no gap.
pub fn wall_cells(from: Cell, to: Cell) -> impl Iterator<Item = Cell> {
    let span = |a: u16, b: u16| u64::from(a.abs_diff(b));
    let toward = |a: u16, b: u16| if a < b { a + 1 } else { a - 1 };
    let next = move |&Cell { x, y }: &Cell| {
        // It steps over whichever of the cell's borders the line crosses first.
        let goes_across =
            (2 * span(from.x, x) + 1) * span(from.y, to.y) < (2 * span(from.y, y) + 1) * span(from.x, to.x);
        (Cell::new(x, y) != to)
            .then(|| if goes_across { Cell::new(toward(x, to.x), y) } else { Cell::new(x, toward(y, to.y)) })
    };
    core::iter::successors(Some(from), next).take(MAX_LINE_CELLS)
}

impl Army {
    fn free_wall_slot(&self) -> Option<u16> {
        let slot = self.walls.iter().position(|&(_, health)| health == 0).unwrap_or(self.walls.len());
        (slot < MAX_WALLS).then_some(slot as u16)
    }
}

impl Skirmish {
    /// Whether an army may build on a cell now.
    pub fn can_build(&self, army: &Army, cell: Cell, world: &World, tuning: &Tuning) -> Result<(), Refusal> {
        let (at, inside) = (self.map.center(cell), vec2!(0.45, 0.45));
        if !self.rules.walls {
            Err(Refusal::WallsOff)
        } else if army.gold < u32::from(tuning.wall_cost) {
            Err(Refusal::NoGold)
        } else if army.free_wall_slot().is_none() {
            Err(Refusal::WallsFull)
        } else if world.sight(army.seat, at) != Sight::Now {
            Err(Refusal::Unseen)
        } else if !world.overlap_box::<1>(at - inside, at + inside, Filter::new()).is_empty() {
            Err(Refusal::Occupied)
        } else if self.armies.iter().any(|army| self.map.keep(army.seat).distance(at) < KEEP_YARD)
            || self.wells.iter().any(|well| well.at.distance(at) < Well::RADIUS)
            || world.nearest(at, ENEMY_BERTH, Filter::new().mask(enemy_troops(army.seat))).is_some()
        {
            Err(Refusal::TooNear)
        } else {
            Ok(())
        }
    }

    pub(super) fn build(&mut self, seat: usize, from: Cell, to: Cell, tick: &mut Tick<Self>) -> Result<(), Error> {
        for cell in wall_cells(from, to) {
            let is_allowed = self.can_build(&self.armies[seat], cell, tick.world, tick.assets).is_ok();
            let army = &mut self.armies[seat];
            let Some(slot) = army.free_wall_slot().filter(|_| is_allowed) else { continue };
            let body = Body::fixed().at(self.map.center(cell)).tag(army.next_name(Piece::Wall, slot).tag());
            let body =
                tick.world.spawn(body, Shape::rect(Fx::HALF, Fx::HALF).layers(buildings(army.seat), u32::MAX))?;
            tick.world.set_costs(cell, cell, 0)?;
            army.gold -= u32::from(tick.assets.wall_cost);
            let wall = (body.to_bits(), tick.assets.wall_health.max(1));
            match army.walls.get_mut(usize::from(slot)) {
                Some(empty) => *empty = wall,
                None => army.walls.push(wall),
            }
        }
        Ok(())
    }

    pub(super) fn demolish(&mut self, seat: usize, from: Cell, to: Cell, tick: &mut Tick<Self>) -> Result<(), Error> {
        for cell in wall_cells(from, to) {
            let own = tick.world.overlap_point::<1>(self.map.center(cell), Filter::new().mask(buildings(seat as u8)));
            if let Some(Name { piece: Piece::Wall, slot, .. }) = own.first().and_then(|it| Name::from_tag(it.body_tag))
            {
                self.remove_wall(seat, slot, tick)?;
            }
        }
        Ok(())
    }

    /// Empties a slot of walls, if it is not empty already.
    pub(super) fn remove_wall(&mut self, seat: usize, slot: u16, tick: &mut Tick<Self>) -> Result<(), Error> {
        let Some(wall) = self.armies[seat].walls.get_mut(usize::from(slot)).filter(|wall| wall.0 != 0) else {
            return Ok(());
        };
        let body = BodyId::from_bits(core::mem::take(wall).0);
        let cell = self.map.cell_at(tick.world.body(body)?.position());
        tick.world.set_costs(cell, cell, 1)?;
        Cue::despawn(body, tick)
    }
}
