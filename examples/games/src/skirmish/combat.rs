//! Finding enemies, striking them, and removing the fallen.
//!
//! A soldier has a *turn* on every 16th tick, and the rules do not touch it in between. On a turn it asks the world
//! for the nearest enemy, so it stores no target that could go stale.

use alloc::vec::Vec;

use tickback::{BodyId, Error, Filter, Fx, Hit, Progress, Sight, Tick, Vec2, World};

use super::name::{enemies, enemy_troops};
use super::{Cue, Name, Piece, Skirmish, Soldier, Stance};

const TURN_TICKS: usize = 16;
/// How long a fallen soldier's slot stays empty: 4 s, so that an order that is on its way does not reach a recruit.
const MOURNING_TURNS: u8 = 15;

/// How often a soldier that found no way looks again, in case a wall has fallen.
const RETRY_TICKS: u32 = 256;

fn is(progress: Progress, soldier: &Soldier, world: &World) -> bool {
    world.unit(soldier.body).is_some_and(|unit| unit.progress == progress)
}

/// The nearest thing in some layers, if a seat can see it.
pub(super) fn spot(world: &World, seat: u8, from: Vec2, range: Fx, layers: u32) -> Option<(Hit, Name)> {
    let hit = world.nearest(from, range, Filter::new().mask(layers))?;
    let name = Name::from_tag(hit.target.body_tag)?;
    // The hit's point is on the outline. Just outside it is open ground, even if the target is a wall.
    (world.sight(seat, hit.point + hit.normal / 16) == Sight::Now).then_some((hit, name))
}

impl Skirmish {
    pub(super) fn fight(&mut self, tick: &mut Tick<Self>) -> Result<(), Error> {
        // The fallen leave only once everyone has struck, so that an earlier seat has no edge.
        let (first_slot, mut fallen) = (self.clock as usize % TURN_TICKS, Vec::new());
        for seat in 0..self.armies.len() {
            for slot in (first_slot..self.armies[seat].slots.len()).step_by(TURN_TICKS) {
                let mut soldier = Soldier::unpack(self.armies[seat].slots[slot]);
                soldier.wait_turns = soldier.wait_turns.saturating_sub(1);
                if soldier.is_present() {
                    self.take_turn(seat as u8, &mut soldier, &mut fallen, tick)?;
                }
                self.armies[seat].slots[slot] = soldier.pack();
            }
            if first_slot == 0 {
                self.shoot_from_keep(seat, &mut fallen, tick);
            }
        }
        fallen.into_iter().try_for_each(|name| self.remove(name, tick))
    }

    fn take_turn(
        &mut self,
        seat: u8,
        soldier: &mut Soldier,
        fallen: &mut Vec<Name>,
        tick: &mut Tick<Self>,
    ) -> Result<(), Error> {
        if soldier.stance == Stance::Move {
            if is(Progress::Moving, soldier, tick.world) {
                return Ok(());
            }
            soldier.stance = Stance::Attack;
        }
        // While it reloads it stands its ground, which spares most searches in the thick of a fight.
        if soldier.wait_turns > 0 {
            return Ok(());
        }
        let (stats, body) = (tick.assets.stats(soldier.kind), tick.world.body(soldier.body)?);
        let (at, tag) = (body.position(), body.tag());
        let range = if soldier.stance == Stance::Hold { stats.reach } else { tick.assets.notice.max(stats.reach) };
        let Some((hit, target)) = spot(tick.world, seat, at, range, enemies(seat)) else {
            let tries_again =
                self.clock % RETRY_TICKS < TURN_TICKS as u32 && is(Progress::Blocked, soldier, tick.world);
            return match (core::mem::take(&mut soldier.is_engaged) || tries_again, soldier.stance) {
                (false, _) => Ok(()),
                (true, Stance::Attack) => tick.world.send_unit(soldier.body, self.map.center(soldier.goal)),
                (true, _) => tick.world.stop_unit(soldier.body),
            };
        };
        soldier.is_engaged = true;
        if hit.distance > stats.reach {
            return tick.world.send_unit(soldier.body, hit.point + hit.normal * stats.radius);
        }
        if is(Progress::Moving, soldier, tick.world) {
            tick.world.stop_unit(soldier.body)?;
        }
        soldier.wait_turns = stats.reload_turns;
        let factor = 1 + u16::from(target.piece == Piece::Soldier(soldier.kind.prey()));
        self.hurt(target, stats.damage.saturating_mul(factor), fallen);
        Cue::strike(tag, at, target, hit.point, tick);
        Ok(())
    }

    fn shoot_from_keep(&mut self, seat: usize, fallen: &mut Vec<Name>, tick: &mut Tick<Self>) {
        let Ok(keep) = tick.world.body(self.armies[seat].keep) else { return };
        let (seat, at, tag) = (seat as u8, keep.position(), keep.tag());
        if let Some((hit, target)) = spot(tick.world, seat, at, tick.assets.keep_reach, enemy_troops(seat)) {
            self.hurt(target, tick.assets.keep_damage, fallen);
            Cue::strike(tag, at, target, hit.point, tick);
        }
    }

    /// Takes health from a piece, and notes it among the fallen if that was its last.
    fn hurt(&mut self, target: Name, damage: u16, fallen: &mut Vec<Name>) {
        let Some(army) = self.armies.get_mut(usize::from(target.seat)) else { return };
        let (health, left): (u32, u32) = match target.piece {
            Piece::Soldier(_) => {
                let Some(soldier) = army.soldier(target.slot) else { return };
                let health = soldier.health.saturating_sub(damage);
                army.store(target.slot, Soldier { health, ..soldier });
                (soldier.health.into(), health.into())
            }
            Piece::Wall => {
                let Some((_, health)) = army.walls.get_mut(usize::from(target.slot)) else { return };
                let left = health.saturating_sub(damage);
                (core::mem::replace(health, left).into(), left.into())
            }
            Piece::Keep => {
                let left = army.keep_health.saturating_sub(damage.into());
                (core::mem::replace(&mut army.keep_health, left), left)
            }
        };
        if health > 0 && left == 0 {
            fallen.push(target);
        }
    }

    fn remove(&mut self, name: Name, tick: &mut Tick<Self>) -> Result<(), Error> {
        let seat = usize::from(name.seat);
        match name.piece {
            Piece::Soldier(_) => self.remove_soldier(seat, name.slot, tick),
            Piece::Wall => self.remove_wall(seat, name.slot, tick),
            // All that the seat had goes with its keep.
            Piece::Keep => {
                (0..self.armies[seat].slots.len()).try_for_each(|slot| self.remove_soldier(seat, slot as u16, tick))?;
                (0..self.armies[seat].walls.len()).try_for_each(|slot| self.remove_wall(seat, slot as u16, tick))?;
                self.wells.iter_mut().for_each(|well| _ = well.owner.take_if(|owner| *owner == name.seat));
                let army = &mut self.armies[seat];
                army.queued = [0; 3];
                tick.world.set_costs_under(army.keep, 1)?;
                Cue::despawn(army.keep, tick)
            }
        }
    }

    fn remove_soldier(&mut self, seat: usize, slot: u16, tick: &mut Tick<Self>) -> Result<(), Error> {
        let army = &mut self.armies[seat];
        let Some(soldier) = army.soldier(slot) else { return Ok(()) };
        army.store(slot, Soldier { body: BodyId::default(), wait_turns: MOURNING_TURNS, ..soldier });
        army.size = army.size.saturating_sub(1);
        Cue::despawn(soldier.body, tick)
    }
}
