//! The players' commands: what they are, how they are checked, and what they do.

use core::fmt;

use serde::{Deserialize, Serialize};
use tickback::{Cell, Error, Tick, World};

use super::{Kind, Skirmish, Squad, Stance, Tuning, wall_cells};

/// All that a player can ask for.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Order {
    /// March to a cell, and fight whatever is met on the way.
    Attack {
        /// Who.
        squad: Squad,
        /// Where.
        to: Cell,
    },
    /// Walk to a cell without fighting, as for a retreat.
    Move {
        /// Who.
        squad: Squad,
        /// Where.
        to: Cell,
    },
    /// Stop, and chase nobody.
    Hold(Squad),
    /// Pay for soldiers, which then leave the keep one by one. It buys as many of `count` as gold and room allow.
    Train {
        /// What.
        kind: Kind,
        /// How many.
        count: u16,
    },
    /// Send new soldiers to a cell from now on.
    Rally(Cell),
    /// Build on each of the [`wall_cells`] between two cells that allows it, while the gold lasts.
    Build(Cell, Cell),
    /// Pull down the seat's own walls on the same line.
    Demolish(Cell, Cell),
}

/// Why an order did nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Refusal {
    /// The seat's keep has fallen.
    Defeated,
    /// A cell is not on the map.
    OffMap,
    /// It cannot pay for even one.
    NoGold,
    /// The army is at [its limit](super::Rules::army_limit).
    ArmyFull,
    /// The rules have no walls.
    WallsOff,
    /// The seat has as many walls as it may.
    WallsFull,
    /// The seat does not see the cell now.
    Unseen,
    /// Something stands on the cell.
    Occupied,
    /// The cell is too near a keep, a well or an enemy soldier.
    TooNear,
}

impl fmt::Display for Refusal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Defeated => "Your keep has fallen",
            Self::OffMap => "That is off the map",
            Self::NoGold => "Not enough gold",
            Self::ArmyFull => "Your army is at its limit",
            Self::WallsOff => "This match has no walls",
            Self::WallsFull => "You have as many walls as you may",
            Self::Unseen => "You can build only where you see",
            Self::Occupied => "Something is in the way",
            Self::TooNear => "That is too near a keep, a well or an enemy",
        })
    }
}

impl Skirmish {
    /// Whether a seat may give an order now. Orders come from other machines, so the tick asks this of every one.
    pub fn check(&self, seat: usize, order: &Order, world: &World, tuning: &Tuning) -> Result<(), Refusal> {
        let army = self.armies.get(seat).filter(|army| army.stands()).ok_or(Refusal::Defeated)?;
        let on_map = |cell| if self.map.contains(cell) { Ok(()) } else { Err(Refusal::OffMap) };
        match *order {
            Order::Attack { to, .. } | Order::Move { to, .. } | Order::Rally(to) => on_map(to),
            Order::Hold(_) => Ok(()),
            Order::Train { .. } if army.committed() >= u32::from(self.rules.army_limit()) => Err(Refusal::ArmyFull),
            Order::Train { kind, .. } if army.gold < u32::from(tuning.stats(kind).cost) => Err(Refusal::NoGold),
            Order::Train { .. } => Ok(()),
            Order::Build(from, to) => {
                on_map(from).and(on_map(to))?;
                // One cell that allows it is enough. Otherwise the first gives the reason.
                let allows = |cell| self.can_build(army, cell, world, tuning);
                if wall_cells(from, to).any(|cell| allows(cell).is_ok()) { Ok(()) } else { allows(from) }
            }
            Order::Demolish(from, to) => on_map(from).and(on_map(to)),
        }
    }

    /// Carries out an order that has passed [`check`](Self::check).
    pub(super) fn obey(&mut self, seat: usize, order: &Order, tick: &mut Tick<Self>) -> Result<(), Error> {
        let army = &mut self.armies[seat];
        match *order {
            Order::Attack { ref squad, to } => self.command(seat, squad, Stance::Attack, Some(to), tick.world)?,
            Order::Move { ref squad, to } => self.command(seat, squad, Stance::Move, Some(to), tick.world)?,
            Order::Hold(ref squad) => self.command(seat, squad, Stance::Hold, None, tick.world)?,
            Order::Train { kind, count } => {
                let cost = u32::from(tick.assets.stats(kind).cost);
                let room = u32::from(self.rules.army_limit()) - army.committed();
                let count = u32::from(count).min(room).min(army.gold / cost.max(1));
                army.gold -= count * cost;
                army.queued[kind as usize] += count as u16;
            }
            Order::Rally(cell) => army.rally = cell,
            Order::Build(from, to) => self.build(seat, from, to, tick)?,
            Order::Demolish(from, to) => self.demolish(seat, from, to, tick)?,
        }
        Ok(())
    }

    /// Empty slots are passed over, since a soldier may fall while its order is on the way.
    fn command(
        &mut self,
        seat: usize,
        squad: &Squad,
        stance: Stance,
        to: Option<Cell>,
        world: &mut World,
    ) -> Result<(), Error> {
        let army = &mut self.armies[seat];
        for slot in squad.slots(army.slots.len() as u16) {
            let Some(mut soldier) = army.soldier(slot) else { continue };
            match to {
                // One who is fighting takes the new way afterwards.
                Some(_) if soldier.is_engaged && stance == Stance::Attack => {}
                Some(to) => world.send_unit(soldier.body, self.map.center(to))?,
                None => world.stop_unit(soldier.body)?,
            }
            soldier.is_engaged &= stance == Stance::Attack;
            (soldier.stance, soldier.goal) = (stance, to.unwrap_or(soldier.goal));
            army.store(slot, soldier);
        }
        Ok(())
    }
}
