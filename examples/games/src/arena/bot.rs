//! An arena bot. It walks the shortest way to the nearest target until it sees one, then strafes and shoots.
//!
//! It keeps no state. It can look at the world itself, or at a picture as a person does.

use tickback::view::View;
use tickback::{Angle, Filter, Fx, Stick, Vec2, World, fx};

use super::{Arena, MAX_MONSTERS, MAX_PLAYERS, Pad, Piece, Player, Shot, Tuning, WALLS, Weapon, map};
use crate::Bot;

/// It moves its stick and turns, and may start to fire, once in this many ticks.
const REACTION_TICKS: u64 = 8;
/// It keeps a weapon and a way to strafe for this long.
const WHIM_TICKS: u64 = 48;
/// The distance that it likes to fight at, in metres.
const RANGE: Fx = fx!(6);
/// The most by which it aims to one side, in metres. About a third of its shots miss.
const SPREAD: Fx = fx!(0.7);

type Targets = heapless::Vec<Vec2, { MAX_PLAYERS + MAX_MONSTERS }>;

impl Bot for Arena {
    fn bot(&self, world: &World, _: &Tuning, seat: usize) -> Pad {
        let others = self.lives().filter(|&(piece, _)| piece != Piece::Player(seat as u8));
        let targets = || others.filter_map(|(_, life)| life.position(world)).collect();
        // Only the low bits of a view time are sent.
        let now = Fx::from_int((world.steps() % (1 << 16)) as i32);
        self.decide(world, seat, targets, |at, weapon, aim| Some(Shot::new(weapon, at, aim, now)), None)
    }
}

impl Arena {
    /// What a bot in `seat` does if it aims at the picture in `view`. It still walks by `world`, the predicted present.
    pub fn bot_watching(&self, world: &World, view: &View<Self>, seat: usize) -> Pad {
        let is_target =
            |piece| matches!(piece, Piece::Player(_) | Piece::Monster(_)) && piece != Piece::Player(seat as u8);
        let drawn = view.bodies().filter(|body| is_target(Piece::from_tag(body.tag)));
        let targets = || drawn.map(|body| body.position).take(MAX_PLAYERS + MAX_MONSTERS).collect();
        let shoot = |_, weapon, aim| Self::drawn_shot(view, seat, weapon, aim);
        self.decide(world, seat, targets, shoot, Self::drawn_place(view, seat))
    }

    /// It aims from `muzzle`, or else from where it is.
    fn decide(
        &self,
        world: &World,
        seat: usize,
        targets: impl FnOnce() -> Targets,
        shoot: impl FnOnce(Vec2, Weapon, Angle) -> Option<Shot>,
        muzzle: Option<Vec2>,
    ) -> Pad {
        let Some((player, at)) = self.players.get(seat).and_then(|player| Some((player, player.life.position(world)?)))
        else {
            return Pad::default();
        };
        // Seats think on different ticks.
        let (clock, carry_on) = (world.steps().wrapping_add(seat as u64), Pad::holding(player));
        if !clock.is_multiple_of(REACTION_TICKS) {
            return carry_on;
        }
        let (muzzle, mut targets) = (muzzle.unwrap_or(at), targets());
        targets.sort_unstable_by_key(|&place| ((place - muzzle).length_squared(), place.x, place.y));
        let is_in_sight = |place: &&Vec2| world.cast_ray(muzzle, **place - muzzle, Filter::new().mask(WALLS)).is_none();
        let Some(&target) = targets.iter().take(4).find(is_in_sight) else {
            let next = targets.first().and_then(|&target| map::route::<1>(at, target).pop());
            return next.map_or(Pad { stick: Stick::CENTER, ..carry_on }, |cell| Pad::walking(map::center(cell) - at));
        };

        let (mut whims, gap) = (self.whims(seat, clock / WHIM_TICKS), target - muzzle);
        let (ahead, side) = (gap.normalize(), if whims.chance(Fx::HALF) { Fx::ONE } else { -Fx::ONE });
        let closing = ((gap.length() - RANGE) / 3).clamp(-Fx::ONE, Fx::ONE);
        let fancy = [Weapon::Lance, Weapon::Bow, Weapon::Grenade].get(whims.below(7) as usize).copied();
        let weapon = fancy.into_iter().chain([Weapon::Rifle]).find(|&weapon| player.is_ready(weapon));
        let aim = (gap + ahead.perp() * (SPREAD * self.whims(seat + MAX_PLAYERS, clock).signed())).angle();
        let shot = weapon.and_then(|weapon| shoot(muzzle, weapon, aim));
        Pad { facing: aim, shot, ..Pad::walking(ahead * closing + ahead.perp() * side) }
    }
}

impl Pad {
    fn holding(player: &Player) -> Self {
        Self { stick: player.stick, facing: player.facing, shot: None }
    }

    fn walking(heading: Vec2) -> Self {
        Self { stick: Stick::from_vec2(heading.normalize()), facing: heading.angle(), shot: None }
    }
}
