//! A bot that gives at most two orders a second. It knows what a player's screen shows: its own army, what that sees,
//! the wells' owners and the size of each army. It has no memory but the goals that its soldiers already have.

use tickback::{Fx, Vec2, World, fx};

use super::combat::spot;
use super::name::enemy_troops;
use super::{Army, Kind, Order, Skirmish, Soldier, Squad, Stance, Tuning};
use crate::Bot;

const THINK_TICKS: u32 = 30;
/// An enemy this near its keep calls the army home.
const ALARM: Fx = fx!(16);
/// A soldier whose goal is this near the right place needs no new order.
const NEAR_ENOUGH: Fx = fx!(5);
/// It first attacks a keep with twice its owner's army, and by this tick with an equal one.
const PATIENCE_TICKS: u32 = 4 * 60 * 60;
/// The gold that it keeps for walls.
const SAVINGS: u32 = 20;

impl Bot for Skirmish {
    fn bot(&self, _: &World, _: &Tuning, _: usize) -> [u8; 0] {
        []
    }

    fn bot_command(&self, world: &World, tuning: &Tuning, seat: usize) -> Option<Order> {
        // The seats think on different ticks, so that their new paths are not all found on one.
        let clock = self.clock.checked_sub(1 + 7 * seat.min(3) as u32)?;
        let army = self.armies.get(seat).filter(|_| clock.is_multiple_of(THINK_TICKS))?;
        let turn = clock / THINK_TICKS;
        let order = match turn % 4 {
            0 => self.lead(army, false, world),
            1 => self.lead(army, true, world),
            2 => self.recruit(army, turn / 4, tuning),
            _ => Some(self.fortify(army, turn / 4)),
        };
        order.filter(|order| self.check(seat, order, world, tuning).is_ok())
    }
}

impl Skirmish {
    /// Sends the knights, or else the foot soldiers, to where they should be. The two go for different wells, and
    /// join to attack or defend a keep.
    fn lead(&self, army: &Army, knights: bool, world: &World) -> Option<Order> {
        let members = || army.soldiers().filter(|(_, soldier)| (soldier.kind == Kind::Knight) == knights);
        let places = members().filter_map(|(_, soldier)| Some(world.body(soldier.body).ok()?.position()));
        let (sum, count) = places.fold((Vec2::ZERO, 0), |(sum, count), at| (sum + at, count + 1));
        let goal = self.objective(army, knights, sum / count.max(1), world)?;
        let needs_order = |soldier: &Soldier| {
            let astray = (self.map.center(soldier.goal) - goal).length_squared() > NEAR_ENOUGH * NEAR_ENOUGH;
            astray || soldier.stance != Stance::Attack
        };
        let strays = || members().filter(|(_, soldier)| needs_order(soldier)).map(|(slot, _)| slot);
        // Recruits wait for company, and do not trickle into a fight one by one.
        let company = (if knights { 3 } else { 8 } * usize::from(self.rules.scale())).min(count as usize).max(1);
        (strays().count() >= company).then(|| Order::Attack { squad: Squad::of(strays()), to: self.map.cell_at(goal) })
    }

    fn objective(&self, army: &Army, knights: bool, from: Vec2, world: &World) -> Option<Vec2> {
        let keep = self.map.keep(army.seat);
        if let Some((intruder, _)) = spot(world, army.seat, keep, ALARM, enemy_troops(army.seat))
            && from.distance(keep) < self.map.shore()
        {
            return Some(intruder.point);
        }
        let rivals = self.armies.iter().filter(|rival| rival.stands() && rival.seat != army.seat);
        // A rival counts as a soldier stronger for each metre of the way there.
        let march = |rival: &Army| from.distance(self.map.keep(rival.seat)).floor_to_int();
        let prey =
            rivals.min_by_key(|rival| i32::from(rival.size / self.rules.scale()).saturating_add(march(rival)))?;
        let gate = self.map.before_keep(prey.seat, 4, 0);
        let caution = 100 + 100 * PATIENCE_TICKS.saturating_sub(self.clock) / PATIENCE_TICKS;
        let needed = (u32::from(prey.size) * caution / 100).max(25 * u32::from(self.rules.scale()));
        if !self.rules.endless && u32::from(army.size) >= needed.min(u32::from(self.rules.army_limit()) * 9 / 10) {
            return Some(gate);
        }
        // The knights favour the rim, and the others the middle.
        let effort = |well: &Vec2| from.distance(*well) + well.length() * if knights { fx!(-0.6) } else { fx!(0.3) };
        let wells = self.wells.iter().filter(|well| well.owner != Some(army.seat)).map(|well| well.at);
        Some(wells.min_by_key(effort).unwrap_or(gate))
    }

    fn recruit(&self, army: &Army, round: u32, tuning: &Tuning) -> Option<Order> {
        use Kind::*;
        // It waits until it can afford the kind whose turn it is, or it would only ever buy the cheapest.
        let kind = [Spearman, Archer, Knight, Spearman, Archer][(round / 3 + u32::from(army.seat)) as usize % 5];
        let count = army.gold.saturating_sub(SAVINGS) / u32::from(tuning.stats(kind).cost.max(1));
        let count = count.min(6 * u32::from(self.rules.scale())) as u16;
        (count > 0).then_some(Order::Train { kind, count })
    }

    /// Builds or mends one of two wings before the keep, which leave a gate between them.
    fn fortify(&self, army: &Army, round: u32) -> Order {
        let side = if round.is_multiple_of(2) { 1 } else { -1 };
        let cell = |ahead, aside| self.map.cell_at(self.map.before_keep(army.seat, ahead, side * aside));
        Order::Build(cell(10, 4), cell(6, 9))
    }
}
