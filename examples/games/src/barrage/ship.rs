//! A player's ship: flying, shooting, bombing, grazing and being hit.

use serde::{Deserialize, Serialize};
use tickback::{Angle, Body, BodyId, Error, Fx, Shape, Tick, Vec2, World, fx};

use super::shot::{fire, is_bullet};
use super::{Barrage, Cue, FIELD, Pad, Rules, SHIPS, Shot, Tuning};

const RELOAD_TICKS: u32 = 5;
const DART_SPEED: Fx = fx!(45);
/// A hit clears this much room, so that the ship is not left inside a wall of shots.
const MERCY_RADIUS: Fx = fx!(2.5);
/// How near the edge of the field a ship may go.
const MARGIN: Fx = fx!(0.6);

/// One seat's ship.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Ship {
    /// Its kinematic body, which is only the core that can be hit.
    pub body: BodyId,
    /// Whether it is focusing.
    pub focused: bool,
    /// For how many more ticks it cannot be hurt.
    pub shield: u16,
    /// Bombs in hand.
    pub bombs: u8,
    /// Grazes toward the next bomb.
    pub charge: u16,
    /// Grazes in all.
    pub grazes: u32,
    /// How often it has been hurt.
    pub hits: u32,
}

impl Ship {
    /// The most bombs that a ship holds.
    pub const MAX_BOMBS: u8 = 3;

    pub(super) fn enter(seat: u8, rules: &Rules, world: &mut World, tuning: &Tuning) -> Result<Self, Error> {
        let mark = Vec2::new(Fx::from_int(4 * i32::from(seat) + 2 - 2 * i32::from(rules.players)), fx!(-13));
        let body = world.spawn(Body::kinematic().at(mark), Shape::circle(tuning.core_radius).layers(SHIPS, 0))?;
        Ok(Self { body, focused: false, shield: 0, bombs: 2 * u8::from(rules.bombs), charge: 0, grazes: 0, hits: 0 })
    }

    /// The nearest place to `wanted` where a ship may be.
    pub(super) fn confine(wanted: Vec2) -> Vec2 {
        let within = |at: Fx, edge: Fx| at.clamp(MARGIN - edge, edge - MARGIN);
        Vec2::new(within(wanted.x, FIELD.x), within(wanted.y, FIELD.y))
    }

    pub(super) fn obey(&mut self, seat: u8, pad: Pad, tick: &mut Tick<Barrage>) -> Result<(), Error> {
        let (tuning, rate, frame) = (tick.assets, tick.world.tick_rate() as i32, tick.frame());
        let at = tick.world.body(self.body)?.position();
        (self.focused, self.shield) = (pad.focus, self.shield.saturating_sub(1));
        let stride = pad.stick.to_vec2() * (if pad.focus { tuning.focused_speed } else { tuning.speed } / rate);
        tick.world.body_mut(self.body)?.set_velocity((Self::confine(at + stride) - at) * Fx::from_int(rate));

        if pad.fire && frame.is_multiple_of(RELOAD_TICKS) {
            for (barrel, side) in [(0, -1), (1, 1)] {
                let bearing = Angle::from_ratio(if pad.focus { 25 } else { 25 - side }, 100);
                let dart = Shot::Dart.aimed(at + Vec2::new(fx!(0.3) * side, fx!(0.3)), bearing, DART_SPEED);
                fire(tick.world, dart.owner(self.body).word(u32::from(seat) << 24 | (frame << 1 | barrel) & 0xff_ffff));
            }
        }
        if pad.bomb && self.bombs > 0 {
            (self.bombs, self.shield) = (self.bombs - 1, tuning.shield_ticks);
            tick.world.cancel_within(at, tuning.bomb_radius, is_bullet);
            Cue::Bomb { seat, at }.emit(tick);
        }
        Ok(())
    }

    /// Says whether the hit costs a life.
    pub(super) fn take_hit(&mut self, seat: u8, tick: &mut Tick<Barrage>) -> Result<bool, Error> {
        if self.shield > 0 {
            return Ok(false);
        }
        let at = tick.world.body(self.body)?.position();
        (self.shield, self.hits) = (tick.assets.shield_ticks, self.hits.saturating_add(1));
        tick.world.cancel_within(at, MERCY_RADIUS, is_bullet);
        Cue::Hit { seat, at }.emit(tick);
        Ok(true)
    }

    /// A shot counts in the step in which it stops closing, so nothing needs to be written on it.
    pub(super) fn graze(&mut self, seat: u8, rules: &Rules, tick: &mut Tick<Barrage>) -> Result<(), Error> {
        let (tuning, rate, ship) = (tick.assets, tick.world.tick_rate() as i32, tick.world.body(self.body)?);
        let mut grazed = None;
        for shot in tick.world.grazes(ship.position(), tuning.graze_radius).filter(|&shot| is_bullet(shot)) {
            let (apart, passing) = (shot.position() - ship.position(), shot.velocity() - ship.velocity());
            if self.shield == 0 && (Fx::ZERO..passing.length_squared() / rate).contains(&apart.dot(passing)) {
                (self.grazes, self.charge) = (self.grazes.saturating_add(1), self.charge.saturating_add(1));
                grazed = Some(shot.position());
            }
        }
        if self.charge >= tuning.grazes_per_bomb {
            (self.charge, self.bombs) = (0, self.bombs.saturating_add(rules.bombs.into()).min(Self::MAX_BOMBS));
        }
        grazed.into_iter().for_each(|at| Cue::Graze { seat, at }.emit(tick));
        Ok(())
    }
}
