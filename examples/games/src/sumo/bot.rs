//! A sumo bot. It works its way to the inside of a rival, charges, and launches when a miss would not be fatal.
//!
//! It keeps no state. Its whims are drawn from the round's luck, its seat and the clock, and last half a second, so
//! it commits to a plan, aims a little off and sometimes fails to defend, as a person does.

use tickback::{Angle, Fx, Rng, Stick, Vec2, World, fx};

use super::{Ability, Pad, Phase, Stance, Sumo, Tuning, Wrestler};
use crate::Bot;

const WHIM_TICKS: u32 = 30;
const LONGEST_OPENING_TICKS: u32 = 180;
/// It starts to charge at this distance from its target, in metres.
const ENGAGE_DISTANCE: Fx = fx!(5);
/// A target this close, in metres, cannot get out of the way.
const SURE_DISTANCE: Fx = fx!(2.6);
/// How near the edge it lets itself drift, in metres.
const EDGE_MARGIN: Fx = fx!(0.9);

/// A wrestler who is in the ring.
#[derive(Clone, Copy)]
struct Fighter<'a> {
    state: &'a Wrestler,
    at: Vec2,
    velocity: Vec2,
}

impl<'a> Fighter<'a> {
    fn find(state: &'a Wrestler, world: &World) -> Option<Self> {
        let body = world.body(state.body?).ok()?;
        Some(Self { state, at: body.position(), velocity: body.velocity() })
    }

    fn after(&self, seconds: Fx) -> Vec2 {
        self.at + self.velocity * seconds
    }

    /// Whether this fighter is about to ram `other`.
    fn threatens(&self, other: &Self, tuning: &Tuning) -> bool {
        let armed = matches!(self.state.stance, Stance::Launching { .. }) || self.state.charge(tuning) > fx!(0.7);
        let gap = other.at - self.at;
        let ahead = gap.dot(self.state.facing);
        armed && ahead > Fx::ZERO && ahead < ENGAGE_DISTANCE && gap.cross(self.state.facing).abs() < tuning.radius * 2
    }
}

struct Whim {
    /// The charge at which it is content to launch.
    patience: Fx,
    aim_error: Angle,
    /// Whether it notices an attack.
    alert: bool,
    ability: Ability,
}

impl Whim {
    fn of(sumo: &Sumo, seat: usize) -> Self {
        // Seats change their minds on different ticks.
        let spell = sumo.clock.wrapping_add(7 * seat as u32) / WHIM_TICKS;
        let mut rng = Rng::new(u64::from(sumo.luck) << 32 ^ u64::from(spell) << 3 ^ seat as u64);
        Self {
            patience: rng.range(fx!(0.45), fx!(1)),
            aim_error: Angle::from_degrees(rng.signed() * 9),
            alert: rng.chance(fx!(0.55)),
            ability: [Ability::Shield, Ability::Freeze, Ability::Shrink][rng.below(3) as usize],
        }
    }
}

/// All that one decision rests on.
struct Situation<'a> {
    me: Fighter<'a>,
    /// Near rivals come first, and of those the ones by the edge.
    target: Fighter<'a>,
    /// It circles for a moment before its first attack.
    sizing_up: bool,
    attacker: Option<Fighter<'a>>,
    /// It tries to stay within this distance of the centre.
    safe_radius: Fx,
    whim: Whim,
    tuning: &'a Tuning,
}

impl Bot for Sumo {
    fn bot(&self, world: &World, tuning: &Tuning, seat: usize) -> Pad {
        Situation::read(self, world, tuning, seat).map(|situation| situation.decide()).unwrap_or_default()
    }
}

impl<'a> Situation<'a> {
    fn read(sumo: &'a Sumo, world: &World, tuning: &'a Tuning, seat: usize) -> Option<Self> {
        let me = Fighter::find(sumo.wrestlers.get(seat).filter(|_| sumo.phase == Phase::Fight)?, world)?;
        let rivals = || {
            let others = sumo.wrestlers.iter().enumerate().filter(move |&(other, _)| other != seat);
            others.filter_map(|(_, rival)| Fighter::find(rival, world))
        };
        // The marks are evenly spaced, so without grudges every tie would go against the lowest seat.
        let mut temper = Rng::new(u64::from(!sumo.luck) << 32 | seat as u64);
        let sizing_up = sumo.clock < temper.below(LONGEST_OPENING_TICKS);
        let appeal = |rival: &Fighter| rival.at.length() / 3 - rival.at.distance(me.at) + temper.unit();
        let whim = Whim::of(sumo, seat);
        Some(Self {
            me,
            target: rivals().max_by_key(appeal)?,
            sizing_up,
            attacker: rivals().find(|rival| whim.alert && rival.threatens(&me, tuning)),
            safe_radius: (sumo.ring - EDGE_MARGIN).max(sumo.ring / 2),
            whim,
            tuning,
        })
    }

    fn decide(&self) -> Pad {
        let Self { me, target, .. } = self;
        let charging = matches!(me.state.stance, Stance::Charging { .. });
        // Letting go launches, so a charge is kept through anything that is not an attack.
        let (heading, charge) = if me.after(fx!(0.3)).length() > self.safe_radius {
            (-me.at, charging && me.state.charge(self.tuning) > fx!(0.3))
        } else if let Some(attacker) = self.attacker.filter(|_| !charging) {
            (self.sidestep(&attacker), false)
        } else if self.sizing_up {
            (me.at.perp() - me.at / 2, false)
        } else if charging || me.at.distance(target.at) < ENGAGE_DISTANCE {
            let aim = (target.after(fx!(0.2)) - me.at).normalize().rotate(self.whim.aim_error);
            (aim, !(charging && self.should_launch(aim)))
        } else {
            // Coming from the middle, a hit sends the target outwards.
            (target.at * fx!(0.6) - me.at, false)
        };
        Pad { stick: Stick::from_vec2(heading.normalize()), charge, ability: self.ability() }
    }

    /// Across the line of attack, on the side with more room.
    fn sidestep(&self, attacker: &Fighter) -> Vec2 {
        let across = attacker.state.facing.perp();
        if across.dot(self.me.at) > Fx::ZERO { -across } else { across }
    }

    fn should_launch(&self, aim: Vec2) -> bool {
        let Self { me, target, tuning, .. } = self;
        let distance = me.at.distance(target.at);
        // Steering back after a launch saves about a third of the free slide.
        let reach = me.state.launch_speed(tuning) / tuning.drag * fx!(0.7);
        let miss_is_safe = (me.after(fx!(0.2)) + aim * reach).length() < self.safe_radius;
        let cannot_miss = distance < SURE_DISTANCE || matches!(target.state.stance, Stance::Frozen { .. });
        let sees_shield = self.whim.alert && matches!(target.state.stance, Stance::Shielding { .. });
        let in_reach = distance < reach + tuning.radius;
        me.state.charge(tuning) >= self.whim.patience && in_reach && (miss_is_safe || cannot_miss) && !sees_shield
    }

    fn ability(&self) -> Option<Ability> {
        let Self { me, target, tuning, .. } = self;
        let wanted = match self.whim.ability {
            Ability::Shield => self.attacker.is_some(),
            Ability::Freeze | Ability::Shrink => {
                me.at.distance(target.at) < tuning.ability_range * fx!(0.9) && me.state.charge(tuning) > fx!(0.4)
            }
        };
        (wanted && me.state.can_cast()).then_some(self.whim.ability)
    }
}
