//! All that one seat owns, and how its soldiers and its keep come into the world.

use alloc::vec::Vec;

use serde::{Deserialize, Serialize};
use tickback::{Body, BodyId, Cell, Error, Fx, Shape, Unit, Vec2, World, fx};

use super::name::{GROUND, buildings, troops};
use super::soldier::Record;
use super::{Kind, Map, Name, Piece, Rules, Soldier, Stance, Tuning};

/// One seat's keep, purse, soldiers and walls.
#[derive(Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Army {
    /// Whose it is. It is also its team in the world's sight.
    pub seat: u8,
    /// The keep's body.
    pub keep: BodyId,
    /// The damage that the keep can still take. At 0 the seat is out.
    pub keep_health: u32,
    /// What it has to spend.
    pub gold: u32,
    /// How many soldiers are alive.
    pub size: u16,
    /// How many of each [`Kind`] are paid for and wait to be trained.
    pub queued: [u16; 3],
    /// Where new soldiers go.
    pub rally: Cell,
    /// How many pieces it has made.
    pub(super) made: u32,
    /// The soldiers by slot. Orders name slots, so a soldier keeps its own for life.
    pub(super) slots: Vec<Record>,
    /// Each wall's body and health, by slot. An empty slot has no health.
    pub(super) walls: Vec<(u64, u16)>,
}

impl Clone for Army {
    fn clone(&self) -> Self {
        Self { slots: self.slots.clone(), walls: self.walls.clone(), ..*self }
    }

    fn clone_from(&mut self, source: &Self) {
        let (mut slots, mut walls) = (core::mem::take(&mut self.slots), core::mem::take(&mut self.walls));
        slots.clone_from(&source.slots);
        walls.clone_from(&source.walls);
        *self = Self { slots, walls, ..*source };
    }
}

impl Army {
    pub(super) fn enter(seat: u8, rules: &Rules, map: Map, world: &mut World, tuning: &Tuning) -> Result<Self, Error> {
        let mut army = Self {
            seat,
            keep: BodyId::default(),
            keep_health: Self::full_keep_health(rules, tuning),
            gold: u32::from(tuning.starting_gold) * u32::from(rules.scale()),
            size: 0,
            queued: [0; 3],
            rally: map.cell_at(map.before_keep(seat, 8, 0)),
            made: 0,
            slots: Vec::new(),
            walls: Vec::new(),
        };
        // A keep that cannot be hurt counts as a rock, so that nobody wastes blows on it.
        let layer = if rules.endless { GROUND } else { buildings(seat) };
        let body = Body::fixed().at(map.keep(seat)).tag(army.next_name(Piece::Keep, 0).tag());
        army.keep = world.spawn(body, Shape::rect(Map::KEEP_HALF, Map::KEEP_HALF).layers(layer, u32::MAX))?;
        world.set_costs_under(army.keep, 0)?;
        world.set_unit(army.keep, Unit::new(Map::KEEP_HALF).team(seat).sight(tuning.keep_sight))?;

        let count = rules.starting_army(seat);
        for index in 0..count {
            // From the front: half are spearmen, three tenths archers, and the rest knights.
            let kind = match 10 * index / count {
                0..5 => Kind::Spearman,
                5..8 => Kind::Archer,
                _ => Kind::Knight,
            };
            army.enlist(index as u16, kind, map.post(rules, seat, index), world, tuning)?;
        }
        Ok(army)
    }

    /// A keep's health at the start.
    pub fn full_keep_health(rules: &Rules, tuning: &Tuning) -> u32 {
        // Only so many can stand round a keep, so its health grows more slowly than the armies.
        u32::from(tuning.keep_health.max(1)) * u32::from(rules.scale().isqrt())
    }

    /// Whether the seat is still in the match.
    pub fn stands(&self) -> bool {
        self.keep_health > 0
    }

    /// The soldier in a slot, if there is one.
    pub fn soldier(&self, slot: u16) -> Option<Soldier> {
        self.slots.get(usize::from(slot)).map(|&record| Soldier::unpack(record)).filter(Soldier::is_present)
    }

    /// Every soldier with its slot, in order of slot.
    pub fn soldiers(&self) -> impl Iterator<Item = (u16, Soldier)> {
        let all = (0..=u16::MAX).zip(&self.slots).map(|(slot, &record)| (slot, Soldier::unpack(record)));
        all.filter(|(_, soldier)| soldier.is_present())
    }

    /// The health of the wall in a slot, which is 0 if there is none.
    pub fn wall_health(&self, slot: u16) -> u16 {
        self.walls.get(usize::from(slot)).map_or(0, |&(_, health)| health)
    }

    /// The soldiers that are alive or wait to be trained.
    pub fn committed(&self) -> u32 {
        self.queued.into_iter().chain([self.size]).map(u32::from).sum()
    }

    pub(super) fn store(&mut self, slot: u16, soldier: Soldier) {
        match self.slots.get_mut(usize::from(slot)) {
            Some(record) => *record = soldier.pack(),
            None => self.slots.push(soldier.pack()),
        }
    }

    pub(super) fn next_name(&mut self, piece: Piece, slot: u16) -> Name {
        let serial = self.made;
        self.made = serial.wrapping_add(1);
        Name { piece, seat: self.seat, slot, serial }
    }

    /// Puts a new soldier in an empty slot, or in the one after the last.
    pub(super) fn enlist(
        &mut self,
        slot: u16,
        kind: Kind,
        at: Vec2,
        world: &mut World,
        tuning: &Tuning,
    ) -> Result<Soldier, Error> {
        /// A soldier reaches its top speed in a fifth of a second.
        const BRISKNESS: Fx = fx!(5);
        let (stats, tag) = (tuning.stats(kind), self.next_name(Piece::Soldier(kind), slot).tag());
        let shape = Shape::circle(stats.radius).layers(troops(self.seat), u32::MAX);
        let body = world.spawn(Body::dynamic().at(at).tag(tag), shape)?;
        let unit = Unit::new(stats.radius).speed(stats.speed).acceleration(stats.speed * BRISKNESS);
        world.set_unit(body, unit.team(self.seat).sight(tuning.sight))?;
        let (health, goal) = (stats.health.max(1), self.rally);
        let soldier = Soldier { body, kind, health, stance: Stance::Guard, goal, is_engaged: false, wait_turns: 0 };
        self.store(slot, soldier);
        self.size = self.size.saturating_add(1);
        Ok(soldier)
    }
}
