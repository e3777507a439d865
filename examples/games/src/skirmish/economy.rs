//! Wells, gold and training.

use serde::{Deserialize, Serialize};
use tickback::{Angle, Error, Filter, Fx, Tick, Vec2, fx};

use super::name::troops;
use super::{Army, Cue, Kind, Skirmish, Soldier, Stance, Tuning};

const PAYDAY_TICKS: u32 = 60;
/// The ticks from one recruit to the next, at a [scale](super::Rules::scale) of 1.
const TRAINING_TICKS: u64 = 32;
/// How far from the middle of their keep recruits appear.
const GATE: Fx = fx!(4);

/// A place that pays whoever last had soldiers at it alone.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Well {
    /// Where it is.
    pub at: Vec2,
    /// The seat that it pays.
    pub owner: Option<u8>,
}

impl Well {
    /// A soldier within this distance is at the well.
    pub const RADIUS: Fx = fx!(3.5);
}

impl Army {
    /// The first slot that has been empty long enough, or else a new one.
    fn free_slot(&self, limit: u16) -> Option<u16> {
        let is_free = |slot: Soldier| !slot.is_present() && slot.wait_turns == 0;
        let slot = self.slots.iter().position(|&record| is_free(Soldier::unpack(record))).unwrap_or(self.slots.len());
        (slot < usize::from(limit)).then_some(slot as u16)
    }
}

impl Skirmish {
    /// The gold that a seat gains each second.
    pub fn income(&self, seat: u8, tuning: &Tuning) -> u32 {
        let wells = self.wells.iter().filter(|well| well.owner == Some(seat)).count() as u32;
        (u32::from(tuning.keep_income) + wells * u32::from(tuning.well_income)) * u32::from(self.rules.scale())
    }

    pub(super) fn run_economy(&mut self, tick: &mut Tick<Self>) -> Result<(), Error> {
        // The wells take the first ticks of each second, one each.
        self.contest((self.clock % PAYDAY_TICKS) as usize, tick);
        let is_payday = self.clock % PAYDAY_TICKS == PAYDAY_TICKS - 1;
        let scale = u64::from(self.rules.scale());
        let is_recruit_due = u64::from(self.clock) * scale % TRAINING_TICKS < scale;
        for seat in 0..self.armies.len() {
            if is_payday && self.armies[seat].stands() {
                self.armies[seat].gold = self.armies[seat].gold.saturating_add(self.income(seat as u8, tick.assets));
            }
            if is_recruit_due {
                self.train(seat, tick)?;
            }
        }
        Ok(())
    }

    fn contest(&mut self, index: usize, tick: &mut Tick<Self>) {
        let Some(well) = self.wells.get_mut(index) else { return };
        let is_there =
            |&seat: &u8| tick.world.nearest(well.at, Well::RADIUS, Filter::new().mask(troops(seat))).is_some();
        let mut present = (0..self.rules.players).filter(is_there);
        if let (Some(seat), None) = (present.next(), present.next())
            && well.owner.replace(seat) != Some(seat)
        {
            Cue::Capture { well: index as u8, seat, at: well.at }.emit(tick);
        }
    }

    fn train(&mut self, seat: usize, tick: &mut Tick<Self>) -> Result<(), Error> {
        let army = &mut self.armies[seat];
        // The kinds take turns, so that a long queue of one holds up no other.
        let kinds = Kind::ALL.into_iter().cycle().skip(army.made as usize % 3).take(3);
        let Some(kind) = kinds.into_iter().find(|&kind| army.queued[kind as usize] > 0) else { return Ok(()) };
        let Some(slot) = army.free_slot(self.rules.army_limit()) else { return Ok(()) };
        army.queued[kind as usize] -= 1;
        // They come out at eleven places on the side that faces the centre, never at two neighbours in a row.
        let keep = self.map.keep(army.seat);
        let gate = Angle::from_ratio((army.made % 11 * 4 % 11) as i32 - 5, 24);
        let at = keep - keep.normalize().rotate(gate) * GATE;
        let soldier = army.enlist(slot, kind, at, tick.world, tick.assets)?;
        army.store(slot, Soldier { stance: Stance::Attack, ..soldier });
        tick.world.send_unit(soldier.body, self.map.center(army.rally))
    }
}
