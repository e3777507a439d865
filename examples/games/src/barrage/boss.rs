//! The boss, and the pattern of each act.

use serde::{Deserialize, Serialize};
use tickback::{
    Angle, Body, BodyId, Error, Fx, Projectile, ProjectileEvent, ProjectileId, Shape, Tick, Vec2, World, fx, vec2,
};

use super::shot::fire;
use super::{BOSS, Barrage, Rules, SHIPS, Ship, Shot, Tuning};

const BEAM_LENGTH: Fx = fx!(36);
const WARNING_TICKS: u32 = 60;
const POD_TICKS: u32 = 80;
/// A seeker picks its course this often, and so costs nothing on the ticks between.
const SEEK_INTERVAL: u32 = 10;
const SEEK_TICKS: u32 = 200;
/// In radians a second.
const SHARPEST_TURN: Fx = fx!(1.2);

/// One of the boss's patterns, in the order that they come.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Act {
    /// Rings, of which every other starts slowly and gathers speed.
    Rings,
    /// Two spirals that curl against each other.
    Spirals,
    /// Seekers, and pods that split.
    Hunt,
    /// Turning beams, through slow rings.
    Beams,
    /// Thousands of petals in swaying ribbons.
    Bloom,
}

impl Act {
    /// Every act.
    pub const ALL: [Self; 5] = [Self::Rings, Self::Spirals, Self::Hunt, Self::Beams, Self::Bloom];

    pub(super) fn next(self) -> Option<Self> {
        Self::ALL.get(self as usize + 1).copied()
    }

    /// The darts that it takes to break.
    pub fn health(self, rules: &Rules, tuning: &Tuning) -> u32 {
        u32::from(tuning.act_health) * u32::from(rules.players) * if self == Self::Bloom { 2 } else { 1 }
    }

    fn station(self, clock: u32) -> Vec2 {
        match self {
            Self::Rings | Self::Hunt => Vec2::new(cycle(clock, 600).sin() * 9, fx!(10)),
            Self::Spirals | Self::Beams => vec2!(0, 7),
            Self::Bloom => vec2!(0, 3),
        }
    }
}

/// The enemy.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Boss {
    /// Its kinematic body.
    pub body: BodyId,
    /// The act that is on, or next.
    pub act: Act,
    /// The darts that will break it.
    pub health: u32,
    /// The seekers and pods, so that no tick has to look through the thousands that just fly on.
    guided: heapless::Vec<ProjectileId, 48>,
}

impl Boss {
    pub(super) fn enter(rules: &Rules, world: &mut World, tuning: &Tuning) -> Result<Self, Error> {
        let shape = Shape::circle(tuning.boss_radius).layers(BOSS, 0);
        let (body, act) = (world.spawn(Body::kinematic().at(vec2!(0, 15)), shape)?, rules.first_act);
        Ok(Self { body, act, health: act.health(rules, tuning), guided: heapless::Vec::new() })
    }

    pub(super) fn begin(&mut self, act: Act, rules: &Rules, tuning: &Tuning) {
        (self.act, self.health) = (act, act.health(rules, tuning));
    }

    /// `clock` counts the ticks of the act, and is `None` in the lull before it.
    pub(super) fn play(
        &mut self,
        clock: Option<u32>,
        rules: &Rules,
        ships: &[Ship],
        tick: &mut Tick<Barrage>,
    ) -> Result<(), Error> {
        let at = tick.world.body(self.body)?.position();
        let to_station = self.act.station(clock.unwrap_or(0)) - at;
        tick.world.body_mut(self.body)?.set_velocity((to_station * fx!(4)).clamp_length(fx!(14)));
        self.guided.retain(|&id| guide(id, rules, ships, tick.world) == Ok(true));
        let Some(clock) = clock else { return Ok(()) };
        let twist = tick.rng.angle();
        let mut gun = Gun { world: tick.world, at, clock, twist, rules };
        match self.act {
            Act::Rings => gun.rings(),
            Act::Spirals => gun.spirals(),
            Act::Hunt => gun.hunt(|id| _ = self.guided.push(id)),
            Act::Beams => gun.beams(),
            Act::Bloom => gun.bloom(),
        }
        Ok(())
    }
}

/// An angle that goes round once in `period` ticks.
fn cycle(clock: u32, period: u32) -> Angle {
    Angle::from_ratio((clock % period) as i32, period as i32)
}

/// Bearings spread evenly from `first`, and as many as `at_full_density` is at this one.
fn around(first: Angle, at_full_density: i32, rules: &Rules) -> impl Iterator<Item = Angle> + Clone + use<> {
    let count = at_full_density * i32::from(rules.density) / i32::from(Rules::FULL_DENSITY);
    (0..count).map(move |index| first + Angle::from_ratio(index, count))
}

/// What a pattern fires from on one tick.
struct Gun<'a, 'w> {
    world: &'a mut World<'w>,
    at: Vec2,
    clock: u32,
    /// A random angle.
    twist: Angle,
    rules: &'a Rules,
}

impl Gun<'_, '_> {
    /// On every `interval`th tick, the number of the volley.
    fn every(&self, interval: u32) -> Option<u32> {
        self.clock.is_multiple_of(interval).then_some(self.clock / interval)
    }

    fn ring(&mut self, first: Angle, count: i32, shot: impl Fn(Vec2, Angle) -> Projectile) {
        around(first, count, self.rules).for_each(|bearing| _ = fire(self.world, shot(self.at, bearing)));
    }

    fn rings(&mut self) {
        let Some(volley) = self.every(22) else { return };
        let (speed, gain) = if volley % 2 == 0 { (fx!(6), fx!(0)) } else { (fx!(2), fx!(1.5)) };
        self.ring(self.twist, 56, |at, bearing| {
            Shot::Orb.aimed(at, bearing, speed).acceleration(bearing.direction() * gain).word(volley % 2)
        });
    }

    fn spirals(&mut self) {
        let Some(_) = self.every(4) else { return };
        let sweep = cycle(self.clock, 420);
        for (colour, first, curl) in [(0, sweep, fx!(-0.22)), (1, -sweep, fx!(0.22))] {
            self.ring(first, 8, |at, bearing| {
                Shot::Needle.aimed(at, bearing, fx!(6.5)).turn_rate(curl).lifetime(420).word(colour)
            });
        }
    }

    fn hunt(&mut self, mut keep: impl FnMut(ProjectileId)) {
        let Some(volley) = self.every(40) else { return };
        for bearing in around(self.twist, 4, self.rules) {
            let shot = match volley % 2 {
                0 => Shot::Pod.aimed(self.at, bearing, fx!(9)).acceleration(bearing.direction() * fx!(-6)),
                _ => Shot::Seeker.aimed(self.at, bearing, fx!(8)),
            };
            fire(self.world, shot).into_iter().for_each(&mut keep);
        }
    }

    fn beams(&mut self) {
        if let Some(volley) = self.every(190).filter(|_| self.rules.beams) {
            self.ring(self.twist, 8, |at, bearing| {
                let warning = Shot::Warning.aimed(at, bearing, Fx::ZERO).beam(BEAM_LENGTH).lifetime(WARNING_TICKS);
                warning.word(bearing.to_bits() & !1 | volley & 1)
            });
        }
        if self.every(30).is_some() {
            self.ring(self.twist, 44, |at, bearing| Shot::Orb.aimed(at, bearing, fx!(4.5)).word(2));
        }
    }

    /// Sixteen ribbons, five petals wide, with lanes between them and a gap to slip through every second.
    fn bloom(&mut self) {
        let Some(volley) = self.every(4).filter(|volley| volley % 16 < 13) else { return };
        let sway = cycle(self.clock, 400).sin() * fx!(0.03);
        let width = Angle::from_ratio(volley as i32 % 16 + 1, 28).sin() * fx!(0.0055) + fx!(0.001);
        for strand in -2..=2 {
            self.ring(Angle::from_turns(sway + width * strand), 16, |at, bearing| {
                Shot::Petal.aimed(at, bearing, fx!(3.4)).word(volley / 16)
            });
        }
    }
}

/// Splits a ripe pod, or turns a seeker toward the nearest ship. Says whether it needs looking after again.
fn guide(id: ProjectileId, rules: &Rules, ships: &[Ship], world: &mut World) -> Result<bool, Error> {
    let shot = world.projectile(id)?;
    let (at, age, heading) = (shot.position(), shot.age(), shot.facing());
    if shot.kind() == Shot::Pod as u16 {
        if age >= POD_TICKS {
            world.split(id, around(heading, 36, rules).map(|bearing| Shot::Shard.aimed(at, bearing, fx!(5))))?;
        }
        return Ok(age < POD_TICKS);
    }
    if age.is_multiple_of(SEEK_INTERVAL) {
        let prey = ships.iter().filter_map(|ship| Some(world.body(ship.body).ok()?.position() - at));
        let prey = prey.min_by_key(|apart| apart.length_squared()).filter(|_| age < SEEK_TICKS);
        let turn = prey.map_or(Fx::ZERO, |apart| shot.velocity().angle_to(apart).to_radians() * 3);
        world.steer(id, shot.def().turn_rate(turn.clamp(-SHARPEST_TURN, SHARPEST_TURN)))?;
    }
    Ok(age < SEEK_TICKS)
}

/// Lights a beam where a warning has just expired.
pub(super) fn ignite(warning: &ProjectileEvent, world: &mut World) {
    let spin = if warning.word & 1 == 0 { fx!(0.13) } else { fx!(-0.13) };
    let beam = Shot::Beam.aimed(warning.position, Angle::from_bits(warning.word), Fx::ZERO).beam(BEAM_LENGTH);
    fire(world, beam.spin(spin).pierce(SHIPS).lifetime(110));
}
