//! One fighter: running, jumping, attacking and being knocked about, on the engine's character mover.

use serde::{Deserialize, Serialize};
use tickback::{Angle, Body, BodyId, Character, Error, Fx, Movement, Tick, Vec2, World, fx};

use super::{Assets, Blow, Brawl, Build, Cue, Moves, Pad, Piece, Rules, Strike, layer};

/// How far the stick must lean to count as a direction.
pub(super) const LEAN: Fx = fx!(0.5);
/// Gravity is this many times stronger on a rising fighter who has let go of jump.
const SHORT_HOP_GRAVITY: Fx = fx!(2.5);
/// The share of its speed with which a stunned fighter comes off a wall or ceiling.
const BOUNCE: Fx = fx!(0.6);
const MAX_DAMAGE: u16 = 999;

/// An attack.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Move {
    /// Quick and light.
    Jab,
    /// Slow and heavy.
    Smash,
    /// Upward.
    Uppercut,
    /// Downward.
    Stomp,
}

impl Move {
    fn from_stick(stick: Vec2) -> Self {
        match stick {
            Vec2 { y, .. } if y > LEAN => Self::Uppercut,
            Vec2 { y, .. } if y < -LEAN => Self::Stomp,
            Vec2 { x, .. } if x.abs() > LEAN => Self::Smash,
            _ => Self::Jab,
        }
    }
}

/// What a fighter is busy with.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Action {
    /// Nothing: it obeys the pad.
    #[default]
    Free,
    /// An attack.
    Striking {
        /// Which.
        which: Move,
        /// Ticks since the press.
        age: u16,
        /// A bit for each seat that it has hit, since it hits each only once.
        struck: u8,
    },
    /// Flying from a hit, out of control.
    Stunned {
        /// Ticks until it recovers.
        left: u16,
    },
}

/// One seat's fighter.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Fighter {
    /// Its body and footing, unless it has been knocked out.
    pub character: Option<Character>,
    /// What it is busy with.
    pub action: Action,
    /// Which way it looks.
    pub faces_left: bool,
    /// In percent. The more it has, the further it flies.
    pub damage: u16,
    /// The kind of item that it holds.
    pub carrying: Option<u8>,
    /// Ticks of hit-stop left.
    pub stopped: u8,
    /// Ticks for which nothing can hit it.
    pub safe: u16,
    /// How often it has been knocked out.
    pub falls: u16,
    /// How many rivals it has knocked out.
    pub knock_outs: u16,
    /// Jumps left before it must land.
    pub air_jumps: u8,
    /// The pad that it last acted on.
    pub(super) held: Pad,
    /// The knockback that begins when the hit-stop ends.
    launch: Option<Vec2>,
    /// The rival who last hit it, until it has landed and slowed down.
    hit_by: Option<u8>,
    /// Ticks since it was knocked out.
    absent: u16,
}

impl Fighter {
    /// Its body, unless it has been knocked out.
    pub fn body(&self) -> Option<BodyId> {
        self.character.map(|character| character.body())
    }

    /// Whether it stands on something.
    pub fn is_grounded(&self) -> bool {
        self.character.is_some_and(|character| character.ground().is_some())
    }

    /// Its velocity, relative to any ground that it stands on.
    pub fn velocity(&self) -> Vec2 {
        self.character.map_or(Vec2::ZERO, |character| character.velocity())
    }

    /// The unit vector that it looks along.
    pub fn facing(&self) -> Vec2 {
        if self.faces_left { -Vec2::X } else { Vec2::X }
    }

    /// The attack whose hit box is out.
    pub fn active_strike<'a>(&self, moves: &'a Moves) -> Option<&'a Strike> {
        let Action::Striking { which, age, .. } = self.action else { return None };
        Some(moves.get(which))
            .filter(|strike| age.checked_sub(strike.startup_ticks).is_some_and(|active| active < strike.active_ticks))
    }

    /// Whether it can start something new on this tick.
    pub(super) fn is_free(&self) -> bool {
        self.action == Action::Free && self.stopped == 0
    }

    pub(super) fn stocks_left(&self, rules: Rules) -> Option<u16> {
        (rules.stocks > 0).then(|| u16::from(rules.stocks).saturating_sub(self.falls))
    }

    pub(super) fn enter(&mut self, seat: u8, world: &mut World, assets: &Assets) -> Result<(), Error> {
        let at = *assets.stage.spawns.get(usize::from(seat)).ok_or(Error::Refused("the stage has too few spawns"))?;
        let body = Body::kinematic().at(at).tag(Piece::Fighter(seat).tag(self.falls.into()));
        let body = world.spawn(body, assets.fighter.shape().layers(layer::FIGHTER, layer::STAGE | layer::HARM))?;
        self.character = Some(Character::new(body));
        self.air_jumps = assets.fighter.air_jumps;
        let zone = assets.stage.blast_zone;
        self.faces_left = at.x * 2 > zone.min.x + zone.max.x;
        Ok(())
    }

    /// Forgets the life that has ended, and gives the seat that ended it.
    pub(super) fn leave(&mut self) -> Option<u8> {
        let next = Self { falls: self.falls.saturating_add(1), knock_outs: self.knock_outs, ..Self::default() };
        core::mem::replace(self, next).hit_by
    }

    /// Spends a tick out of play, and comes back when the time is up.
    pub(super) fn wait(&mut self, seat: u8, world: &mut World, assets: &Assets) -> Result<(), Error> {
        if self.absent < assets.fighter.respawn_ticks {
            self.absent += 1;
            return Ok(());
        }
        self.safe = assets.fighter.safe_ticks;
        self.enter(seat, world, assets)
    }

    /// Plays one tick. During hit-stop the pad is not read, so a button pressed then and still held counts afterwards.
    pub(super) fn act(&mut self, seat: u8, pad: Pad, tick: &mut Tick<Brawl>) -> Result<(), Error> {
        let Some(mut character) = self.character else { return Ok(()) };
        if self.stopped > 0 {
            self.stopped -= 1;
            return Ok(());
        }
        let (assets, rate) = (tick.assets, tick.world.tick_rate() as i32);
        let pressed = pad.pressed_since(core::mem::replace(&mut self.held, pad));
        self.safe = self.safe.saturating_sub(1);
        self.carry_on(pressed, &assets.moves);

        let mut velocity = self.steer(pad, assets, rate);
        let drops = pad.stick.to_vec2().y < -LEAN;
        if pressed.jump && self.is_free() && !(drops && character.drop_through()) && self.spend_jump() {
            velocity.y = assets.fighter.jump_speed;
            let feet = tick.world.body(character.body())?.position() - Vec2::Y * assets.fighter.half_height();
            Cue::Jump { seat, at: feet }.emit(tick);
        }
        tick.world.body_mut(character.body())?.set_frozen(false);
        let movement = character.advance(tick.world, &assets.fighter.mover, velocity)?;
        self.character = Some(character);
        self.react(movement, velocity, &assets.fighter);
        Ok(())
    }

    /// Ages the action in hand, or begins an attack.
    fn carry_on(&mut self, pressed: Pad, moves: &Moves) {
        let stick = pressed.stick.to_vec2();
        self.action = match self.action {
            Action::Stunned { left: left @ 1.. } => Action::Stunned { left: left - 1 },
            Action::Striking { which, age, struck } if age.saturating_add(1) < duration(moves.get(which)) => {
                Action::Striking { which, age: age + 1, struck }
            }
            _ => {
                if stick.x.abs() > LEAN / 2 {
                    self.faces_left = stick.x < Fx::ZERO;
                }
                let strike = Action::Striking { which: Move::from_stick(stick), age: 0, struck: 0 };
                if pressed.attack && self.carrying.is_none() { strike } else { Action::Free }
            }
        };
    }

    /// The velocity for this tick, before any jump.
    fn steer(&mut self, pad: Pad, assets: &Assets, rate: i32) -> Vec2 {
        if let Some(launch) = self.launch.take() {
            return launch;
        }
        let (build, velocity, grounded) = (&assets.fighter, self.velocity(), self.is_grounded());
        let fall = assets.gravity / rate;
        if matches!(self.action, Action::Stunned { .. }) && !grounded {
            return velocity - velocity * (build.stun_drag / rate) - Vec2::Y * fall;
        }
        let planted = grounded && self.action != Action::Free;
        let wanted = if planted { Fx::ZERO } else { pad.stick.to_vec2().x * build.run_speed };
        let grip = if grounded { build.grip } else { build.air_grip } / rate;
        let fall = if velocity.y > Fx::ZERO && !pad.jump { fall * SHORT_HOP_GRAVITY } else { fall };
        Vec2::new(velocity.x + (wanted - velocity.x).clamp(-grip, grip), (velocity.y - fall).max(-build.fall_speed))
    }

    fn spend_jump(&mut self) -> bool {
        self.is_grounded() || self.air_jumps.checked_sub(1).map(|left| self.air_jumps = left).is_some()
    }

    /// Takes note of what a move at `velocity` ran into.
    fn react(&mut self, movement: Movement, velocity: Vec2, build: &Build) {
        let stunned = matches!(self.action, Action::Stunned { .. });
        if self.is_grounded() {
            self.air_jumps = build.air_jumps;
            self.hit_by = self.hit_by.filter(|_| stunned || self.velocity().x.abs() > build.run_speed / 4);
        } else if let Some(surface) = movement.wall.or(movement.ceiling).filter(|_| stunned) {
            let into = velocity.dot(surface.normal).min(Fx::ZERO);
            self.launch = Some(velocity - surface.normal * (into * (Fx::ONE + BOUNCE)));
        }
    }

    /// Holds the fighter still for hit-stop. Freezing its body keeps a platform's speed from carrying it along.
    pub(super) fn stop(&mut self, ticks: u8, world: &mut World) -> Result<(), Error> {
        self.stopped = self.stopped.max(ticks);
        self.body().map_or(Ok(()), |body| world.body_mut(body).map(|mut body| body.set_frozen(true)))
    }

    /// Takes a blow that sends it left or right, and gives the knockback's speed.
    pub(super) fn take(&mut self, blow: &Blow, leftward: bool, by: Option<u8>, build: &Build) -> Fx {
        self.damage = self.damage.saturating_add(blow.damage).min(MAX_DAMAGE);
        let speed = blow.speed + blow.growth * i32::from(self.damage) / 100;
        let Vec2 { x, y } = Angle::from_degrees(blow.angle).direction() * speed;
        self.launch = Some(Vec2::new(if leftward { -x } else { x }, if self.is_grounded() { y.abs() } else { y }));
        let left = (speed * build.stun_per_speed).round_to_int().clamp(0, u16::MAX.into()) as u16;
        self.action = Action::Stunned { left };
        // One jump back, so that a fighter who is hit while recovering still has a chance.
        self.air_jumps = self.air_jumps.max(build.air_jumps.min(1));
        self.hit_by = by.or(self.hit_by);
        speed
    }
}

fn duration(strike: &Strike) -> u16 {
    strike.startup_ticks.saturating_add(strike.active_ticks).saturating_add(strike.recovery_ticks)
}
