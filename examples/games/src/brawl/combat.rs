//! Finds the hits of a tick, from hit boxes and from the sensors of hazards and thrown items, and lands them.

use tickback::{BodyId, Error, Event, EventKind, Filter, Fx, Tick, Vec2};

use super::assets::MAX_HAZARDS;
use super::{Action, Blow, Brawl, Cue, MAX_ITEMS, MAX_PLAYERS, Piece, layer};

/// Every fighter, hazard and item can hit every fighter.
const MAX_IMPACTS: usize = (MAX_PLAYERS + MAX_HAZARDS + MAX_ITEMS) * MAX_PLAYERS;

/// A hit that is yet to land.
struct Impact<'a> {
    victim: u8,
    by: Piece,
    /// The body of `by`.
    source: BodyId,
    /// Who scores if it knocks the victim out.
    credit: Option<u8>,
    blow: &'a Blow,
    at: Vec2,
    leftward: bool,
}

impl Brawl {
    /// All hits are found before any lands, so two fighters can trade, and the order of seats favours nobody.
    pub(super) fn trade_blows(&mut self, tick: &mut Tick<Self>) -> Result<(), Error> {
        let mut impacts = heapless::Vec::<Impact, MAX_IMPACTS>::new();
        let mut note = |impact| drop(impacts.push(impact));
        for seat in 0..self.fighters.len() as u8 {
            self.find_strikes(seat, tick, &mut note)?;
        }
        for event in tick.world.events().filter(|event| event.kind == EventKind::Enter) {
            self.sensed(event, tick).into_iter().for_each(&mut note);
        }
        // A fighter who takes several at once flies from the last, so the strongest goes last.
        impacts.sort_unstable_by_key(|impact| (impact.blow.damage, impact.source, impact.victim));
        impacts.iter().try_for_each(|impact| self.land(impact, tick))
    }

    /// The seat of the fighter that a body stands for, if it can be hit.
    fn target(&self, body_tag: u64) -> Option<u8> {
        let Piece::Fighter(seat) = Piece::from_tag(body_tag) else { return None };
        self.fighters.get(usize::from(seat)).filter(|fighter| fighter.safe == 0).map(|_| seat)
    }

    fn find_strikes<'t>(
        &self,
        seat: u8,
        tick: &Tick<'t, '_, Self>,
        note: &mut impl FnMut(Impact<'t>),
    ) -> Result<(), Error> {
        let (fighter, assets) = (&self.fighters[usize::from(seat)], tick.assets);
        let (Some(strike), Some(source), Action::Striking { struck, .. }) =
            (fighter.active_strike(&assets.moves), fighter.body(), fighter.action)
        else {
            return Ok(());
        };
        let (hit_box, position) = (strike.shape(fighter.faces_left), tick.world.body(source)?.position());
        let rivals = Filter::new().mask(layer::FIGHTER).excluding(source);
        for rival in tick.world.overlap_shape::<MAX_PLAYERS>(hit_box, position, rivals)? {
            let Some(victim) = self.target(rival.body_tag).filter(|victim| struck & 1 << victim == 0) else { continue };
            let at = hit_box.gap(position, assets.fighter.shape(), tick.world.body(rival.body)?.position())?.point;
            let (by, blow, leftward) = (Piece::Fighter(seat), &strike.blow, fighter.faces_left);
            note(Impact { victim, by, source, credit: Some(seat), blow, at, leftward });
        }
        Ok(())
    }

    /// The hit, if any, of a fighter coming inside a sensor.
    fn sensed<'t>(&self, enter: Event, tick: &Tick<'t, '_, Self>) -> Option<Impact<'t>> {
        let (victim, by, assets) = (self.target(enter.b.body_tag)?, Piece::from_tag(enter.a.body_tag), tick.assets);
        let (sensor, visitor) = (tick.world.body(enter.a.body).ok()?, tick.world.body(enter.b.body).ok()?);
        let away = visitor.position() - sensor.position();
        let (blow, credit, toward) = match by {
            Piece::Hazard(number) => (&assets.stage.hazards.get(usize::from(number))?.blow, None, away),
            Piece::Item(kind) => {
                let thrower = self.items.get(sensor.id())?.thrown_by.filter(|&thrower| thrower != victim)?;
                let is_fast = sensor.velocity().length() >= assets.items.harmless_speed;
                let kind = assets.items.kinds.get(usize::from(kind)).filter(|_| is_fast)?;
                (&kind.blow, Some(thrower), sensor.velocity())
            }
            _ => return None,
        };
        let at = visitor.position() - away.clamp_length(assets.fighter.radius);
        Some(Impact { victim, by, source: sensor.id(), credit, blow, at, leftward: toward.x < Fx::ZERO })
    }

    fn land(&mut self, impact: &Impact, tick: &mut Tick<Self>) -> Result<(), Error> {
        let &Impact { victim, by, blow, at, .. } = impact;
        let fighter = &mut self.fighters[usize::from(victim)];
        let speed = fighter.take(blow, impact.leftward, impact.credit, &tick.assets.fighter);
        fighter.stop(blow.stop_ticks, tick.world)?;
        Cue::Hit { seat: victim, by, at, speed }.emit(tick);
        if let Piece::Fighter(seat) = by {
            let attacker = &mut self.fighters[usize::from(seat)];
            if let Action::Striking { struck, .. } = &mut attacker.action {
                *struck |= 1 << victim;
            }
            attacker.stop(blow.stop_ticks, tick.world)?;
        } else if let Some(item) = self.items.get_mut(impact.source) {
            item.rebound(impact.source, blow.stop_ticks, tick.world)?;
        }
        Ok(())
    }
}
