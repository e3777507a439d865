//! Grenades. They go off beside whoever they reach, so no client can foresee every blast.

use serde::{Deserialize, Serialize};
use tickback::{Body, BodyId, Error, Filter, Fx, Shape, Tick, Vec2, World, fx};

use super::{Arena, Cue, GRENADES, Piece, Player, REWIND_TICKS, Tuning, WALLS};

const RADIUS: Fx = fx!(0.18);
/// A client learns of a blast within the longest rewind, and its picture then needs about half a second to catch up.
const SHAKEN_TICKS: u16 = REWIND_TICKS as u16 + 30;

/// A grenade that is rolling.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Grenade {
    /// Its body.
    pub body: BodyId,
    /// Ticks until it goes off by itself.
    pub fuse: u16,
}

impl Player {
    pub(super) fn throw(
        &mut self,
        seat: u8,
        from: Vec2,
        toward: Vec2,
        world: &mut World,
        tuning: &Tuning,
    ) -> Result<(), Error> {
        let body = Body::dynamic().at(from).velocity(toward * tuning.throw_speed).damping(tuning.roll_drag, Fx::ONE);
        let shape = Shape::circle(RADIUS).restitution(fx!(0.8)).layers(GRENADES, WALLS);
        let body = world.spawn(body.tag(Piece::Grenade(seat).tag(world.steps())), shape)?;
        (self.grenade, self.restock) = (Some(Grenade { body, fuse: tuning.fuse_ticks }), tuning.restock_ticks);
        Ok(())
    }
}

impl Arena {
    pub(super) fn burn_fuses(&mut self, tick: &mut Tick<Self>) -> Result<(), Error> {
        let tuning = tick.assets;
        for seat in 0..self.players.len() as u8 {
            let Some(grenade) = &mut self.players[usize::from(seat)].grenade else { continue };
            grenade.fuse = grenade.fuse.saturating_sub(1);
            let (Grenade { body, fuse }, world) = (*grenade, &*tick.world);
            let (at, velocity) = world.body(body).map(|body| (body.position(), body.velocity()))?;
            let mut others = self.lives().filter(|&(piece, _)| piece != Piece::Player(seat));
            let goes_off =
                fuse == 0 || others.any(|(_, life)| is_within(life.position(world), at, tuning.trigger_radius));
            drop(others);
            // A client may think that it goes off anywhere on its way, or that it rolls on.
            let roll = if goes_off { velocity.length() / tuning.roll_drag } else { Fx::ZERO };
            self.shake(seat, at, tuning.blast_radius + tuning.leeway + roll, world);
            if goes_off {
                self.players[usize::from(seat)].grenade = None;
                tick.world.despawn(body)?;
                self.blast(seat, at, tick)?;
            }
        }
        Ok(())
    }

    fn shake(&mut self, thrower: u8, at: Vec2, reach: Fx, world: &World) {
        for (seat, player) in (0..).zip(&mut self.players) {
            if seat != thrower && is_within(player.life.position(world), at, reach) {
                player.shaken = SHAKEN_TICKS;
            }
        }
    }

    /// It spares the thrower, and whoever is behind a wall.
    fn blast(&mut self, seat: u8, at: Vec2, tick: &mut Tick<Self>) -> Result<(), Error> {
        let tuning = tick.assets;
        for (_, life) in self.lives_mut().filter(|(piece, life)| *piece != Piece::Player(seat) && life.health > 0) {
            let Some((body, away)) = life.body.zip(life.position(tick.world).map(|place| place - at)) else { continue };
            let force = Fx::ONE - away.length() / tuning.blast_radius;
            if force > Fx::ZERO && tick.world.cast_ray(at, away, Filter::new().mask(WALLS)).is_none() {
                tick.world.body_mut(body)?.apply_impulse(away.normalize() * (tuning.knockback * force));
                let damage = (force * i32::from(tuning.blast_damage)).round_to_int() as u8;
                (life.health, life.hurt_by) = (life.health.saturating_sub(damage), Some(seat));
            }
        }
        Cue::Blast { seat, at }.emit(tick);
        Ok(())
    }
}

fn is_within(place: Option<Vec2>, of: Vec2, reach: Fx) -> bool {
    place.is_some_and(|place| (place - of).length_squared() <= reach * reach)
}
