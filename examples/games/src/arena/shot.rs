//! Using a weapon. A hit-scan shot is judged on the shooter's own picture, if what it claims about that is believable.

use tickback::{BodyId, Error, Filter, Found, Fx, Hit, Past, Projectile, Tick, Vec2, World, fx};

use super::{
    Arena, Cue, Foul, MAX_MONSTERS, MAX_PLAYERS, MONSTERS, PLAYERS, Piece, Player, Shot, Tuning, WALLS, Weapon,
};

/// Further than across the map.
const RANGE: Fx = fx!(50);
/// Everyone but the shooter, and the wall that stops the shot. No list of hits is therefore cut short of that wall.
const MAX_HITS: usize = MAX_PLAYERS + MAX_MONSTERS;
const ARROW_TICKS: u32 = 180;

impl Arena {
    pub(super) fn shoot(&mut self, seat: usize, shot: Shot, tick: &mut Tick<Self>) -> Result<(), Error> {
        let (player, tuning) = (&mut self.players[seat], tick.assets);
        let Some(body) = player.life.body.filter(|_| player.can_use(shot.weapon, 0)) else { return Ok(()) };
        let (at, toward) = (tick.world.body(body)?.position(), shot.aim().direction());
        match shot.weapon {
            Weapon::Grenade => player.throw(seat as u8, at, toward, tick.world, tuning)?,
            Weapon::Bow => {
                player.reload = tuning.bow_ticks;
                let arrow = Projectile::new(at, toward * tuning.arrow_speed).facing(shot.aim()).radius(fx!(0.1));
                let arrow = arrow.lifetime(ARROW_TICKS).mask(WALLS | PLAYERS | MONSTERS).owner(body).word(seat as u32);
                match tick.world.fire(arrow) {
                    Ok(_) | Err(Error::Full { .. }) => {}
                    Err(error) => return Err(error),
                }
            }
            Weapon::Rifle | Weapon::Lance => {
                player.reload = if shot.weapon == Weapon::Rifle { tuning.rifle_ticks } else { tuning.lance_ticks };
                self.scan(seat, body, at, shot, tick);
            }
        }
        Ok(())
    }

    fn scan(&mut self, seat: usize, shooter: BodyId, at: Vec2, shot: Shot, tick: &mut Tick<Self>) {
        let (world, tuning) = (&*tick.world, tick.assets);
        let path = shot.aim().direction() * RANGE;
        let filter = Filter::new().mask(WALLS | PLAYERS | MONSTERS).excluding(shooter);
        let (from, hits): (_, Found<Hit, MAX_HITS>) = if self.rules.compensation {
            match believe(&shot, &self.players[seat], shooter, world, tuning) {
                Ok(past) => (shot.muzzle(), past.cast_ray_all(shot.muzzle(), path, filter)),
                Err(foul) => return Cue::Refused { seat: seat as u8, shot, foul }.emit(tick),
            }
        } else {
            (at, world.cast_ray_all(at, path, filter))
        };
        let (seat, mut to) = (seat as u8, from + path);
        let damage = if shot.weapon == Weapon::Rifle { tuning.rifle_damage } else { tuning.lance_damage };
        for hit in hits {
            let victim = Piece::from_tag(hit.target.body_tag);
            to = hit.point;
            if victim != Piece::Wall {
                self.hurt(hit.target.body, damage, Some(seat));
                Cue::Hit { seat, shot: Some(shot), victim, at: hit.point }.emit(tick);
            }
            if victim == Piece::Wall || shot.weapon == Weapon::Rifle {
                break;
            }
        }
        Cue::Fired { seat, shot, from, to }.emit(tick);
    }

    pub(super) fn land_arrows(&mut self, tick: &mut Tick<Self>) {
        for index in 0..tick.world.projectile_event_count() {
            let Some((seat, Some(hit))) = tick.world.projectile_event(index).map(|arrow| (arrow.word as u8, arrow.hit))
            else {
                continue;
            };
            let victim = Piece::from_tag(hit.target.body_tag);
            // An arrow can outlast its archer's body, and meet the next one.
            if ![Piece::Wall, Piece::Player(seat)].contains(&victim) {
                self.hurt(hit.target.body, tick.assets.arrow_damage, Some(seat));
                Cue::Hit { seat, shot: None, victim, at: hit.point }.emit(tick);
            }
        }
    }
}

/// The moment that a shot claims to have seen, if the history reaches it and the shooter has been near the muzzle at
/// some step since.
fn believe<'w>(
    shot: &Shot,
    player: &Player,
    shooter: BodyId,
    world: &'w World,
    tuning: &Tuning,
) -> Result<Past<'w>, Foul> {
    let (step, fraction) = shot.seen(world.steps()).ok_or(Foul::ViewTime)?;
    let past = world.past(step, fraction).map_err(|_| Foul::ViewTime)?;
    let leeway = if player.shaken > 0 { tuning.shaken_leeway } else { tuning.leeway };
    let mut places = (step..=world.steps()).rev().filter_map(|step| world.past(step, Fx::ZERO).ok()?.pose(shooter));
    if places.any(|(place, _)| place.distance(shot.muzzle()) <= leeway) { Ok(past) } else { Err(Foul::Muzzle) }
}
