//! One tick of fighting: abilities, movement, the physics step, hits and ring-outs.

use tickback::{Error, Event, EventKind, Tick};

use super::{Ability, Cue, MAX_PIECES, MAX_PLAYERS, Pad, Piece, Stance, Sumo};
use crate::Bot;

impl Sumo {
    /// Each seat's input, or a bot's if it is empty.
    pub(super) fn read_pads(&self, tick: &Tick<Self>) -> [Pad; MAX_PLAYERS] {
        let mut pads = [Pad::default(); MAX_PLAYERS];
        for (pad, seat) in pads.iter_mut().zip(tick.seats()) {
            *pad = seat.input.unwrap_or_else(|| self.bot(tick.world, tick.assets, seat.index));
        }
        pads
    }

    pub(super) fn fight(&mut self, pads: [Pad; MAX_PLAYERS], tick: &mut Tick<Self>) -> Result<(), Error> {
        if self.rules.abilities {
            self.cast_abilities(&pads, tick)?;
        }
        for ((seat, wrestler), pad) in (0..).zip(&mut self.wrestlers).zip(pads) {
            wrestler.act(seat, pad, tick)?;
        }
        tick.world.step();
        let mut index = 0;
        while let Some(event) = tick.world.event(index) {
            if event.kind == EventKind::Hit {
                self.land_hit(event, tick);
            }
            index += 1;
        }
        self.clear_fallen(tick)
    }

    /// All casts of a tick are paid for, and shields raised, before any lands. So the order of seats favours nobody.
    fn cast_abilities(&mut self, pads: &[Pad; MAX_PLAYERS], tick: &mut Tick<Self>) -> Result<(), Error> {
        let tuning = tick.assets;
        let mut casts = [None; MAX_PLAYERS];
        for (((seat, wrestler), pad), cast) in (0..).zip(&mut self.wrestlers).zip(pads).zip(&mut casts) {
            let (Some(ability), Some(body), true) = (pad.ability, wrestler.body, wrestler.can_cast()) else { continue };
            let at = tick.world.body(body)?.position();
            wrestler.cooldown = tuning.cooldown_ticks;
            if ability == Ability::Shield {
                wrestler.stance = Stance::Shielding { left: tuning.shield_ticks };
            }
            Cue::Cast { seat, ability, at }.emit(tick);
            *cast = Some((body, ability, at));
        }
        for (caster, ability, at) in casts.into_iter().flatten() {
            for rival in self.wrestlers.iter_mut().filter(|rival| !matches!(rival.stance, Stance::Shielding { .. })) {
                let Some(body) = rival.body.filter(|&body| body != caster) else { continue };
                match ability {
                    _ if tick.world.body(body)?.position().distance(at) > tuning.ability_range => {}
                    Ability::Freeze => rival.stance = Stance::Frozen { left: tuning.freeze_ticks },
                    Ability::Shrink => rival.shrunk = tuning.shrink_ticks,
                    Ability::Shield => {}
                }
            }
        }
        Ok(())
    }

    fn land_hit(&mut self, hit: Event, tick: &mut Tick<Self>) {
        let pieces = [hit.a.body_tag, hit.b.body_tag].map(Piece::from_tag);
        Cue::Hit { pieces, at: hit.point, speed: hit.speed }.emit(tick);
        let [Piece::Wrestler(a), Piece::Wrestler(b)] = pieces else { return };
        let Ok([first, second]) = self.wrestlers.get_disjoint_mut([a, b].map(usize::from)) else { return };
        let fast = hit.speed >= tick.assets.daze_speed;
        let (first_rushing, second_rushing) = (first.is_rushing(), second.is_rushing());
        first.take_hit(b, fast && second_rushing, tick.assets);
        second.take_hit(a, fast && first_rushing, tick.assets);
    }

    /// Removes every piece whose centre has left the ring.
    fn clear_fallen(&mut self, tick: &mut Tick<Self>) -> Result<(), Error> {
        let outside = tick.world.bodies().filter(|body| body.position().length() > self.ring);
        let fallen: heapless::Vec<_, MAX_PIECES> = outside.map(|body| body.id()).take(MAX_PIECES).collect();
        for id in fallen {
            let body = tick.world.body(id)?;
            let piece = Piece::from_tag(body.tag());
            Cue::RingOut { piece, at: body.position(), velocity: body.velocity() }.emit(tick);
            tick.world.despawn(id)?;
            let Some(wrestler) = self.wrestlers.iter_mut().find(|wrestler| wrestler.body == Some(id)) else { continue };
            wrestler.body = None;
            if let Some(scorer) = wrestler.pushed_by.filter(|_| !self.rules.rounds) {
                self.award(scorer, tick);
            }
        }
        Ok(())
    }
}
