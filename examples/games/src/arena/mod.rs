//! A top-down shooter for 2 to 32: hit-scan guns with lag compensation, slow arrows, grenades that throw people about,
//! and monsters that find their way round the walls.
//!
//! This file runs the match: the order of a tick, deaths, returns and the score.

mod bot;
mod cue;
mod grenade;
mod looks;
pub mod map;
mod monster;
mod pad;
mod player;
mod setup;
mod shot;

use serde::{Deserialize, Serialize};
use tickback::{Body, BodyId, Capacity, Error, Fx, Game, Input, Rng, Settings, Shape, Start, Tick, Vec2, World};

use crate::Bot;
pub use cue::{Cue, Foul, Piece};
pub use grenade::Grenade;
pub use monster::Monster;
pub use pad::{Pad, Shot, Weapon};
pub use player::Player;
pub use setup::{Rules, Tuning};

/// The most players in a match.
pub const MAX_PLAYERS: usize = 32;
/// The most monsters in a match.
pub const MAX_MONSTERS: usize = 16;
/// How far back a shot may claim to have seen its targets.
pub const REWIND_TICKS: u32 = 60;

const WALLS: u32 = 1;
const PLAYERS: u32 = 2;
const MONSTERS: u32 = 4;
const GRENADES: u32 = 8;
/// More than a player can have in the air with the usual tuning. One more is not loosed.
const ARROWS_EACH: u32 = 6;

/// What players and monsters share: they live, are hurt, die and come back.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Life {
    /// Its body, while it lives.
    pub body: Option<BodyId>,
    /// It dies at the end of a tick in which this is zero.
    pub health: u8,
    /// While it is dead, the ticks until it returns.
    pub absence: u16,
    /// Where it returns. That is drawn at its death, so that every client knows it for certain by then.
    pub mark: Vec2,
    /// The seat that dealt the last blow, unless a monster did.
    hurt_by: Option<u8>,
}

impl Life {
    /// Where it is, if it lives.
    pub fn position(&self, world: &World) -> Option<Vec2> {
        Some(world.body(self.body?).ok()?.position())
    }
}

/// The state of a match, beside the physics.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Arena {
    /// The match's picks and toggles.
    pub rules: Rules,
    /// One for each seat.
    pub players: heapless::Vec<Player, MAX_PLAYERS>,
    /// The monsters, living or not.
    pub monsters: heapless::Vec<Monster, MAX_MONSTERS>,
    /// Who reached the goal.
    pub winner: Option<u8>,
    /// Bots take their whims from it, since outside a tick they have no generator.
    luck: u32,
}

impl Game for Arena {
    const NAME: &'static str = "arena";
    const BUILD: &'static str = "1";

    type Assets = Tuning;
    type Setup = Rules;
    type Input = Pad;
    type Command = ();
    type Event = Cue;

    fn seats(rules: &Rules) -> usize {
        // `start` refuses a number outside these, and names arena's limits in place of the engine's.
        usize::from(rules.players).clamp(2, MAX_PLAYERS)
    }

    fn capacity(rules: &Rules) -> Capacity {
        let players = Self::seats(rules) as u32;
        let targets = players + u32::from(rules.monsters).min(MAX_MONSTERS as u32);
        let bodies = targets + players + 1;
        let room = Capacity::bodies(bodies).shapes(bodies + map::walls().count() as u32).joints(0).overlaps(0);
        room.projectiles(players * ARROWS_EACH).history(targets, REWIND_TICKS)
    }

    fn settings(_: &Rules) -> Settings {
        Settings::new().gravity(Vec2::ZERO)
    }

    fn start(rules: &Rules, start: &mut Start<Self>) -> Result<Self, Error> {
        if !(2..=MAX_PLAYERS).contains(&usize::from(rules.players)) {
            return Err(Error::Refused("arena is for 2 to 32 players"));
        }
        if usize::from(rules.monsters) > MAX_MONSTERS {
            return Err(Error::Refused("arena has room for up to 16 monsters"));
        }
        let blocks = map::walls().map(|wall| Shape::rect(wall.half.x, wall.half.y).at(wall.center).layers(WALLS, !0));
        start.world.spawn_shapes(Body::fixed().tag(Piece::Wall.tag(0)), blocks)?;
        let mut life = || Life { mark: map::open_place(start.rng), ..Life::default() };
        let players = (0..rules.players).map(|_| Player::new(life())).collect();
        let monsters = (0..rules.monsters).map(|_| Monster::new(life())).collect();
        let mut arena = Self { rules: *rules, players, monsters, winner: None, luck: start.rng.next_u32() };
        arena.bring_back(start.world, start.assets)?;
        Ok(arena)
    }

    fn tick(&mut self, tick: &mut Tick<Self>) {
        // The world only refuses when the tuning is outside its limits or a loaded state names bodies that are gone.
        // That happens alike on every machine, and there is no game left to play.
        if self.play(tick).is_err() || self.winner.is_some() {
            tick.finish();
        }
    }
}

impl Arena {
    /// The life of a player or a monster.
    pub fn life(&self, piece: Piece) -> Option<&Life> {
        match piece {
            Piece::Player(seat) => Some(&self.players.get(usize::from(seat))?.life),
            Piece::Monster(number) => Some(&self.monsters.get(usize::from(number))?.life),
            Piece::Grenade(_) | Piece::Wall => None,
        }
    }

    /// The players, then the monsters.
    pub fn lives(&self) -> impl Iterator<Item = (Piece, &Life)> {
        let players = (0..).zip(&self.players).map(|(seat, player)| (Piece::Player(seat), &player.life));
        players.chain((0..).zip(&self.monsters).map(|(number, monster)| (Piece::Monster(number), &monster.life)))
    }

    fn lives_mut(&mut self) -> impl Iterator<Item = (Piece, &mut Life)> {
        let players = (0..).zip(&mut self.players).map(|(seat, player)| (Piece::Player(seat), &mut player.life));
        let monsters = (0..).zip(&mut self.monsters);
        players.chain(monsters.map(|(number, monster)| (Piece::Monster(number), &mut monster.life)))
    }

    /// Every tick steps the world once, so that a view's time, which is in frames, is also a time in steps.
    fn play(&mut self, tick: &mut Tick<Self>) -> Result<(), Error> {
        // Before anything changes, so that a bot in an empty seat sees just what a player saw.
        let pads: heapless::Vec<Pad, MAX_PLAYERS> = (0..self.players.len())
            .map(|seat| {
                tick.input(seat).unwrap_or_else(|| Pad::from_bytes(self.bot(tick.world, tick.assets, seat).to_bytes()))
            })
            .collect();
        for (seat, pad) in pads.into_iter().enumerate() {
            self.players[seat].obey(pad, tick.world, tick.assets)?;
            pad.shot.map_or(Ok(()), |shot| self.shoot(seat, shot, tick))?;
        }
        self.move_monsters(tick)?;
        tick.world.step();
        self.land_arrows(tick);
        self.burn_fuses(tick)?;
        self.bury(tick)?;
        self.bring_back(tick.world, tick.assets)
    }

    /// Hurts whoever has `body` now. A body from the past may be nobody's any more.
    fn hurt(&mut self, body: BodyId, damage: u8, by: Option<u8>) {
        if let Some((_, life)) = self.lives_mut().find(|(_, life)| life.body == Some(body) && life.health > 0) {
            (life.health, life.hurt_by) = (life.health.saturating_sub(damage), by);
        }
    }

    fn bury(&mut self, tick: &mut Tick<Self>) -> Result<(), Error> {
        let mut points = [0_u16; MAX_PLAYERS];
        for (piece, life) in self.lives_mut().filter(|(_, life)| life.health == 0) {
            let Some(body) = life.body.take() else { continue };
            Cue::Death { piece, by: life.hurt_by, at: tick.world.body(body)?.position() }.emit(tick);
            tick.world.despawn(body)?;
            (life.absence, life.mark) = (tick.assets.absence_ticks, map::open_place(tick.rng));
            if let (Piece::Player(_), Some(seat)) = (piece, life.hurt_by) {
                points[usize::from(seat) % MAX_PLAYERS] += 1;
            }
        }
        for ((seat, player), points) in (0..).zip(&mut self.players).zip(points) {
            player.score = player.score.saturating_add(points);
            if self.rules.goal > 0 && player.score >= u16::from(self.rules.goal) {
                self.winner.get_or_insert(seat);
            }
        }
        Ok(())
    }

    fn bring_back(&mut self, world: &mut World, tuning: &Tuning) -> Result<(), Error> {
        for (piece, life) in self.lives_mut().filter(|(_, life)| life.body.is_none()) {
            life.absence = life.absence.saturating_sub(1);
            if life.absence > 0 {
                continue;
            }
            // Players pass through everyone, so that only a grenade can make a client mispredict its own player.
            let (health, layer, mask) = match piece {
                Piece::Player(_) => (tuning.player_health, PLAYERS, WALLS),
                _ => (tuning.monster_health, MONSTERS, WALLS | MONSTERS),
            };
            let body = Body::dynamic().at(life.mark).mass(Fx::ONE).damping(tuning.drag, Fx::ZERO).lock_rotation();
            let shape = Shape::circle(tuning.radius).friction(Fx::ZERO).layers(layer, mask);
            life.body = Some(world.spawn(body.rewindable().tag(piece.tag(world.steps())), shape)?);
            life.health = health;
        }
        Ok(())
    }

    /// A generator for what `who` fancies during one spell of time.
    fn whims(&self, who: usize, spell: u64) -> Rng {
        Rng::new(u64::from(self.luck) << 32 ^ spell << 6 ^ who as u64)
    }
}
