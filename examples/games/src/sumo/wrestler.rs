//! One wrestler: walking, charging and launching, and what abilities do to the body.

use serde::{Deserialize, Serialize};
use tickback::{Body, BodyId, Error, Fx, Shape, Tick, Vec2, World, fx};

use super::{Cue, Pad, Sumo, Tuning};

/// What a wrestler is busy with. Every `left` counts ticks.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Stance {
    /// Free to walk or charge.
    #[default]
    Ready,
    /// Winding up, and walking slowly.
    Charging {
        /// How long for, up to a full charge.
        ticks: u16,
    },
    /// Being driven the way it faces.
    Launching {
        /// Until the push ends.
        left: u16,
        /// The speed added on each tick.
        boost: Fx,
    },
    /// Free to walk, but not yet to charge.
    Recovering {
        /// Until ready.
        left: u16,
    },
    /// Out of control after a heavy hit.
    Dazed {
        /// Until ready.
        left: u16,
    },
    /// Out of control and slippery.
    Frozen {
        /// Until ready.
        left: u16,
    },
    /// Rooted and heavy.
    Shielding {
        /// Until ready.
        left: u16,
    },
}

/// One seat's state.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Wrestler {
    /// The body, while in the ring.
    pub body: Option<BodyId>,
    /// Points so far.
    pub score: u8,
    /// The way a launch would go, as a unit vector.
    pub facing: Vec2,
    /// What the wrestler is busy with.
    pub stance: Stance,
    /// Ticks until back to full size.
    pub shrunk: u16,
    /// Ticks until the next ability.
    pub cooldown: u16,
    /// Ticks since falling out.
    pub absent: u16,
    /// The rival who last hit this wrestler, and would score for a ring-out.
    pub pushed_by: Option<u8>,
    /// What the body was last given, so that the world is only changed when this does.
    build: Build,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
struct Build {
    radius: Fx,
    mass: Fx,
    drag: Fx,
}

impl Build {
    fn shape(self) -> Shape {
        Shape::circle(self.radius).restitution(fx!(0.9)).friction(fx!(0.1))
    }
}

impl Wrestler {
    /// The body's present radius.
    pub fn radius(&self) -> Fx {
        self.build.radius
    }

    /// How full the charge is, from 0 to 1.
    pub fn charge(&self, tuning: &Tuning) -> Fx {
        match self.stance {
            Stance::Charging { ticks } => Fx::from_ratio(ticks.into(), tuning.charge_ticks.max(1).into()).min(Fx::ONE),
            _ => Fx::ZERO,
        }
    }

    /// Whether an ability pressed now would work.
    pub fn can_cast(&self) -> bool {
        let in_control = matches!(self.stance, Stance::Ready | Stance::Charging { .. } | Stance::Recovering { .. });
        self.body.is_some() && in_control && self.cooldown == 0
    }

    /// Puts the wrestler in the ring, facing its middle, with nothing kept but the score.
    pub(super) fn enter(&mut self, world: &mut World, tuning: &Tuning, at: Vec2, tag: u64) -> Result<(), Error> {
        // A share of the cooldown, or every round would open with an ability.
        *self = Self {
            score: self.score,
            facing: (-at).normalize(),
            cooldown: tuning.cooldown_ticks / 4,
            ..Self::default()
        };
        self.build = self.wanted_build(tuning);
        let body = Body::dynamic().at(at).mass(self.build.mass).damping(self.build.drag, Fx::ZERO).lock_rotation();
        self.body = Some(world.spawn(body.tag(tag), self.build.shape())?);
        Ok(())
    }

    /// Plays one tick of the wrestler's own movement.
    pub(super) fn act(&mut self, seat: u8, pad: Pad, tick: &mut Tick<Sumo>) -> Result<(), Error> {
        let Some(id) = self.body else { return Ok(()) };
        let tuning = tick.assets;
        self.cooldown = self.cooldown.saturating_sub(1);
        self.shrunk = self.shrunk.saturating_sub(1);

        let stick = pad.stick.to_vec2();
        let walk = match self.stance {
            Stance::Ready | Stance::Recovering { .. } => tuning.walk,
            Stance::Charging { .. } => tuning.walk * tuning.charging_walk,
            _ => Fx::ZERO,
        };
        if matches!(self.stance, Stance::Charging { .. }) && !pad.charge {
            // The aim is the one last shown, since fingers leave the stick and the button at about the same time.
            Cue::Launch { seat, at: tick.world.body(id)?.position(), toward: self.facing }.emit(tick);
        } else if walk != Fx::ZERO && stick != Vec2::ZERO {
            self.facing = stick.normalize();
        }
        let gain = match self.stance {
            Stance::Launching { boost, .. } => self.facing * boost,
            _ => stick * (walk / tick.world.tick_rate() as i32),
        };
        self.stance = self.next_stance(pad.charge, tuning);

        self.refit(id, tick.world, tuning)?;
        tick.world.body_mut(id)?.apply_impulse(gain * self.build.mass);
        Ok(())
    }

    /// The speed that letting go now would add.
    pub(super) fn launch_speed(&self, tuning: &Tuning) -> Fx {
        tuning.weakest_launch.lerp(tuning.strongest_launch, self.charge(tuning))
    }

    fn next_stance(&self, held: bool, tuning: &Tuning) -> Stance {
        use Stance::*;
        match self.stance {
            Ready if held => Charging { ticks: 1 },
            Charging { ticks } if held => Charging { ticks: ticks.saturating_add(1).min(tuning.charge_ticks) },
            Charging { .. } => Launching {
                left: tuning.launch_ticks,
                boost: self.launch_speed(tuning) / i32::from(tuning.launch_ticks),
            },
            Launching { left: left @ 2.., boost } => Launching { left: left - 1, boost },
            Launching { .. } => Recovering { left: tuning.recovery_ticks },
            Recovering { left: left @ 2.. } => Recovering { left: left - 1 },
            Dazed { left: left @ 2.. } => Dazed { left: left - 1 },
            Frozen { left: left @ 2.. } => Frozen { left: left - 1 },
            Shielding { left: left @ 2.. } => Shielding { left: left - 1 },
            _ => Ready,
        }
    }

    /// Whether the wrestler is still carried by a launch.
    pub(super) fn is_rushing(&self) -> bool {
        matches!(self.stance, Stance::Launching { .. } | Stance::Recovering { .. })
    }

    /// Takes a hit from the rival in `seat`. A heavy one breaks a charge, but not a shield or ice.
    pub(super) fn take_hit(&mut self, seat: u8, heavy: bool, tuning: &Tuning) {
        self.pushed_by = Some(seat);
        if heavy && !matches!(self.stance, Stance::Shielding { .. } | Stance::Frozen { .. }) {
            self.stance = Stance::Dazed { left: tuning.daze_ticks };
        }
    }

    fn wanted_build(&self, tuning: &Tuning) -> Build {
        let scale = if self.shrunk > 0 { tuning.shrunk_scale } else { Fx::ONE };
        let (weight, drag) = match self.stance {
            Stance::Shielding { .. } => (tuning.shield_weight, tuning.drag * 4),
            Stance::Frozen { .. } => (Fx::ONE, tuning.frozen_drag),
            _ => (Fx::ONE, tuning.drag),
        };
        Build { radius: tuning.radius * scale, mass: tuning.mass * scale * scale * weight, drag }
    }

    fn refit(&mut self, id: BodyId, world: &mut World, tuning: &Tuning) -> Result<(), Error> {
        let build = self.wanted_build(tuning);
        if build == self.build {
            return Ok(());
        }
        let shape = world.body(id)?.shapes().next().map(|shape| shape.id());
        if let Some(shape) = shape.filter(|_| build.radius != self.build.radius) {
            world.set_shape(shape, build.shape())?;
        }
        let mut body = world.body_mut(id)?;
        body.set_mass(Some(build.mass))?;
        body.set_damping(build.drag, Fx::ZERO)?;
        self.build = build;
        Ok(())
    }
}
