//! Things to throw. One that is carried is only a note on its fighter; the others are dynamic bodies.

use serde::{Deserialize, Serialize};
use tickback::{BodyId, Error, EventKind, Filter, Fx, Shape, Tick, Vec2, World, fx};

use super::fighter::LEAN;
use super::{Assets, Brawl, Cue, MAX_ITEMS, Pad, Phase, Piece, layer};

/// A level throw goes this far up for each metre along, so that it carries.
const LOFT: Fx = fx!(0.2);
/// In radians a second.
const THROW_SPIN: Fx = fx!(9);

/// An item that nobody carries.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Item {
    /// Which of the assets' kinds it is.
    pub kind: u8,
    /// Who threw it, until it meets a fighter or anything solid. Only then can it hurt.
    pub thrown_by: Option<u8>,
    /// Ticks of hit-stop left.
    stopped: u8,
}

impl Item {
    /// After a hit it shares the hit-stop, and then pops back up, harmless.
    pub(super) fn rebound(&mut self, id: BodyId, stop_ticks: u8, world: &mut World) -> Result<(), Error> {
        let mut body = world.body_mut(id)?;
        if self.thrown_by.take().is_some() {
            body.set_velocity(Vec2::new(-body.get().velocity().x / 6, fx!(6)));
        }
        self.stopped = stop_ticks;
        body.set_frozen(stop_ticks > 0);
        Ok(())
    }
}

impl Brawl {
    /// Disarms the items that met something in the last step, ends hit-stops, and replaces those that are lost.
    pub(super) fn run_items(&mut self, tick: &mut Tick<Self>) -> Result<(), Error> {
        for event in tick.world.events().filter(|event| event.kind == EventKind::Begin) {
            for party in [event.a, event.b] {
                self.items.get_mut(party.body).into_iter().for_each(|item| item.thrown_by = None);
            }
        }
        for (id, item) in self.items.iter_mut() {
            let mut body = tick.world.body_mut(id)?;
            body.set_frozen(item.stopped > 0);
            item.stopped = item.stopped.saturating_sub(1);
            if !tick.assets.stage.blast_zone.holds(body.get().position()) {
                tick.world.despawn(id)?;
            }
        }
        self.items.prune(tick.world);
        self.supply(tick)
    }

    fn supply(&mut self, tick: &mut Tick<Self>) -> Result<(), Error> {
        let (items, drops) = (&tick.assets.items, &tick.assets.stage.drops);
        let in_play = self.items.len() + self.fighters.iter().filter(|fighter| fighter.carrying.is_some()).count();
        let is_due = self.phase == Phase::Fight && self.clock.is_multiple_of(items.interval_ticks.into());
        let has_room = in_play < usize::from(items.limit).min(MAX_ITEMS);
        if !(self.rules.items && is_due && has_room) || drops.is_empty() || items.kinds.is_empty() {
            return Ok(());
        }
        let item = Item { kind: tick.rng.below(items.kinds.len() as u32) as u8, thrown_by: None, stopped: 0 };
        let at = drops[tick.rng.below(drops.len() as u32) as usize];
        self.place(item, at, tick.world, tick.assets).map(drop)
    }

    fn place(&mut self, item: Item, at: Vec2, world: &mut World, assets: &Assets) -> Result<BodyId, Error> {
        let kind = assets.items.kinds.get(usize::from(item.kind)).ok_or(Error::Refused("no such kind of item"))?;
        self.items_made = self.items_made.wrapping_add(1);
        let body = kind.prop.body().at(at).fast().tag(Piece::Item(item.kind).tag(self.items_made));
        let solid = kind.prop.shapes().map(|shape| shape.layers(layer::ITEM, layer::STAGE | layer::ITEM | layer::BALL));
        let sensor = Shape::circle(kind.hit_radius).sensor().layers(layer::HARM, layer::FIGHTER);
        let id = world.spawn_shapes(body, solid.chain(item.thrown_by.map(|_| sensor)))?;
        self.items.insert(id, item).map(|_| id)
    }

    /// The nearest item that a fighter at `position` could pick up.
    pub(super) fn item_in_reach(&self, position: Vec2, world: &World, assets: &Assets) -> Option<BodyId> {
        world.nearest(position, assets.items.reach, Filter::new().mask(layer::ITEM)).map(|hit| hit.target.body)
    }

    /// Picks up or throws, if the pad says so.
    pub(super) fn handle_item(&mut self, seat: usize, pad: Pad, tick: &mut Tick<Self>) -> Result<(), Error> {
        let fighter = &self.fighters[seat];
        let Some(body) = fighter.body().filter(|_| fighter.is_free()) else { return Ok(()) };
        let (pressed, position) = (pad.pressed_since(fighter.held), tick.world.body(body)?.position());
        match fighter.carrying {
            Some(kind) if pressed.grab || pressed.attack => self.throw(seat, kind, position, pad, tick)?,
            None if pressed.grab => {
                let Some(id) = self.item_in_reach(position, tick.world, tick.assets) else { return Ok(()) };
                // A stage file may put scenery in the items' layer; that stays where it is.
                let Some(item) = self.items.remove(id) else { return Ok(()) };
                self.fighters[seat].carrying = Some(item.kind);
                tick.world.despawn(id)?;
            }
            _ => {}
        }
        Ok(())
    }

    /// The item starts from the fighter's middle, which is never inside a wall.
    fn throw(&mut self, seat: usize, kind: u8, from: Vec2, pad: Pad, tick: &mut Tick<Self>) -> Result<(), Error> {
        let (fighter, stick) = (&mut self.fighters[seat], pad.stick.to_vec2());
        let aim = if stick.length() > LEAN { stick.normalize() } else { fighter.facing() };
        let aim = (aim + Vec2::Y * (aim.x.abs() * LOFT)).normalize();
        // The press is spent: it must not also begin an attack.
        (fighter.carrying, fighter.held.attack) = (None, pad.attack);
        let id = self.place(Item { kind, thrown_by: Some(seat as u8), stopped: 0 }, from, tick.world, tick.assets)?;
        let mut body = tick.world.body_mut(id)?;
        body.set_velocity(aim * tick.assets.items.kinds[usize::from(kind)].throw_speed);
        body.set_spin(-THROW_SPIN * aim.x);
        Cue::Throw { seat: seat as u8 }.emit(tick);
        Ok(())
    }
}
