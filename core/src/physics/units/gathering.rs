//! The crowds that have gathered at goals. Newcomers stop on the near side of one, so while they come, the whole crowd
//! shuffles on to keep its middle on the goal.

use alloc::vec::Vec;

use crate::nav::coarse::{Coarse, coarse};
use crate::nav::neighbours::Agent;
use crate::physics::model::unit::UnitRecord;
use crate::storage::Table;
use crate::{Progress, Vec2};

/// A newcomer walks on until it is within the disc that the crowd would fill if it covered this much of the ground.
const PACKING_PERCENT: i64 = 85;

#[derive(Clone, Copy)]
struct Gathering {
    goal: (i64, i64),
    /// Sums over its units: of one, of the squared radius in 24 fraction bits, and of the offset from the goal.
    count: i64,
    area: i64,
    offset: Coarse,
    /// Whether a newcomer is at its edge.
    is_joined: bool,
}

impl Gathering {
    /// That of the disc which its units would fill.
    fn radius(&self) -> i64 {
        (self.area / PACKING_PERCENT * 100).isqrt() << 4
    }
}

/// One step's, in order of goal. They are counted when first asked for.
#[derive(Default)]
pub(super) struct Gatherings {
    all: Vec<Gathering>,
    is_counted: bool,
}

/// The offset from its goal of a unit that rests there.
fn member_offset(agent: &Agent, unit: &UnitRecord, origin: Vec2) -> Option<Coarse> {
    let offset =
        (unit.progress() == Progress::Arrived).then(|| agent.position - Coarse::of(unit.goal.minus(origin)))?;
    unit.is_at_rest_place(offset).then_some(offset)
}

impl Gatherings {
    pub(super) fn clear(&mut self) {
        self.all.clear();
        self.is_counted = false;
    }

    /// The radius of the crowd at `goal`, for one that `joins` it or not. The agents' positions are from `origin`.
    pub(super) fn radius(
        &mut self,
        goal: Vec2,
        joins: bool,
        agents: &[Agent],
        units: &Table<'_, UnitRecord>,
        origin: Vec2,
    ) -> i64 {
        if !core::mem::replace(&mut self.is_counted, true) {
            self.all.extend(agents.iter().filter_map(|agent| {
                let (unit, area) = (&units[agent.body], i64::from(agent.radius).pow(2) >> 8);
                let offset = member_offset(agent, unit, origin)?;
                Some(Gathering { goal: unit.goal.bits(), count: 1, area, offset, is_joined: false })
            }));
            let merge = |next: &mut Gathering, kept: &mut Gathering| {
                if next.goal == kept.goal {
                    (kept.count, kept.area) = (kept.count + next.count, kept.area + next.area);
                    kept.offset = kept.offset + next.offset;
                }
                next.goal == kept.goal
            };
            // Units with one goal are mostly side by side, so the first merge leaves little to sort.
            self.all.dedup_by(merge);
            self.all.sort_unstable_by_key(|gathering| gathering.goal);
            self.all.dedup_by(merge);
        }
        let Ok(place) = self.all.binary_search_by_key(&goal.bits(), |gathering| gathering.goal) else { return 0 };
        self.all[place].is_joined |= joins;
        self.all[place].radius()
    }

    /// Sets the crowds that are being joined, and are off their goals, shuffling for the next few `steps`.
    pub(super) fn shuffle(&mut self, agents: &[Agent], units: &mut Table<'_, UnitRecord>, origin: Vec2, steps: u8) {
        self.all.retain(|it| it.is_joined && it.offset.extent() / it.count > it.radius() / 16);
        for agent in agents.iter().take_while(|_| !self.all.is_empty()) {
            let unit = &units[agent.body];
            if let Some(offset) = member_offset(agent, unit, origin)
                && let Ok(place) = self.all.binary_search_by_key(&unit.goal.bits(), |gathering| gathering.goal)
            {
                // It would close the distance in a quarter of a second.
                let Gathering { offset: sum, count, .. } = self.all[place];
                let drive = Coarse { x: -4 * sum.x / count, y: -4 * sum.y / count }.at_most(coarse(unit.speed) / 2);
                let (drive, rest_distance) = ([drive.x as i32, drive.y as i32], offset.extent());
                units[agent.body] = UnitRecord { drive, rest_distance, age: steps, ..*unit };
            }
        }
    }
}
