//! The constants that follow from the tick rate and the number of substeps.

use bytemuck::{Pod, Zeroable};

use super::MAX_GAP;
use crate::math::lanes::{Lanes, clamp};
use crate::math::{UNIT_BITS, round};
use crate::physics::model::contact::{FAR, LENGTH_BITS};
use crate::physics::model::formats::{GAP_BITS, SPEED_BITS};
use crate::physics::model::settings::SettingsRecord;
use crate::{Fx, fx};

/// Contacts are heavily damped springs of these frequencies. At 30 Hz a 20-row pyramid sinks 46 mm.
const CONTACT_HERTZ: Fx = fx!(40);
const LEVEL_HERTZ: Fx = fx!(80);
const CONTACT_DAMPING: Fx = fx!(10);
/// Iteratively solved joints are springs too, as stiff as the substep rate allows.
const SUBSTEPS_PER_JOINT_PERIOD: i32 = 4;
const JOINT_DAMPING: Fx = fx!(2);
/// The fraction bits to which the reciprocals below are rounded. They are held with 64.
const INVERSE_BITS: u32 = 62;
/// 2^62 / 2π.
const TURNS_PER_RADIAN: i64 = 0x0A2F_9836_E4E4_4153;

/// A damped spring as a constraint, with `UNIT_BITS`.
///
/// The spring is `x'' = -2ζω x' - ω² x`. Over a substep `h`, with `u = hω`, implicit Euler takes the speed `v` to a `v'` with
/// `v' - v = -2ζu v' - u² (x / h + v')`. For an effective mass `m` the impulse is therefore
///
/// ```text
/// λ = m (v' - v) = -scale m (v + rate x / h),   rate = u / (2ζ + u),   scale = 1 - 1 / (1 + u (2ζ + u))
/// ```
///
/// That is `scale` times the rigid impulse for a target speed of `-rate x / h`. Here `v` is without any of this constraint's
/// impulse, so with a warm start `λ₀` already in the speed, `λ = scale (λ₀ - m (v + rate x / h))`.
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Softness {
    pub(super) scale: i32,
    pub(super) rate: i32,
}

impl Softness {
    pub(super) fn new(hertz: Fx, damping_ratio: Fx, substep_rate: u32) -> Self {
        let u = Fx::PI * 2 * hertz / substep_rate as i32;
        let span = damping_ratio * 2 + u;
        let narrow = |value: Fx| round::shift(value.to_bits(), Fx::FRACTION_BITS - UNIT_BITS) as i32;
        Self { scale: narrow(Fx::ONE - Fx::ONE / (Fx::ONE + u * span)), rate: narrow(u / span) }
    }
}

#[derive(Clone, Copy, Default)]
pub(super) struct Timing {
    pub(super) tick_rate: u32,
    pub(super) substeps: u32,
    /// Substeps in a second.
    pub(super) rate: u32,
    /// The separation whose gap is `MAX_GAP`.
    max_separation: i32,
    substep: u64,
    step: u64,
    turns_per_substep: u64,
    pub(super) between_bodies: Softness,
    pub(super) against_level: Softness,
    pub(super) joints: Softness,
    /// The speed at which a joint closes a unit of error, with `UNIT_BITS`.
    pub(super) joint_closing: i64,
}

impl Timing {
    pub(super) fn new(settings: &SettingsRecord) -> Self {
        let rate = settings.tick_rate * settings.substeps;
        let joints = Softness::new(Fx::from_ratio(rate as i32, SUBSTEPS_PER_JOINT_PERIOD), JOINT_DAMPING, rate);
        let fraction = |whole: i64, parts: u32| (round::div(whole, parts.into()) as u64) << (64 - INVERSE_BITS);
        Self {
            tick_rate: settings.tick_rate,
            substeps: settings.substeps,
            rate,
            max_separation: ((i64::from(MAX_GAP) << (LENGTH_BITS - GAP_BITS)) / i64::from(rate)).min(FAR.into()) as i32,
            substep: fraction(1 << INVERSE_BITS, rate),
            step: fraction(1 << INVERSE_BITS, settings.tick_rate),
            turns_per_substep: fraction(TURNS_PER_RADIAN, rate),
            between_bodies: Softness::new(CONTACT_HERTZ, CONTACT_DAMPING, rate),
            joints,
            joint_closing: i64::from(joints.rate) * i64::from(rate),
            against_level: Softness::new(LEVEL_HERTZ, CONTACT_DAMPING, rate),
        }
    }

    /// `rate` times the length of a step.
    #[inline(always)]
    pub(super) fn per_step(&self, rate: Fx) -> Fx {
        Fx::raw(round::mul_fraction(rate.to_bits(), self.step))
    }

    /// `rate` times the length of a substep.
    #[inline(always)]
    pub(super) fn per_substep(&self, rate: Fx) -> Fx {
        Fx::raw(round::mul_fraction(rate.to_bits(), self.substep))
    }

    /// The distance covered at a sum of substep speeds.
    #[inline(always)]
    pub(super) fn distance(&self, speeds: i64) -> Fx {
        self.per_substep(Fx::raw(speeds << (Fx::FRACTION_BITS - SPEED_BITS)))
    }

    /// The turns made at a sum of substep spins, each times `2^exponent`.
    #[inline(always)]
    pub(super) fn turns(&self, spins: i64, exponent: i32) -> Fx {
        let spins = spins << (Fx::FRACTION_BITS as i32 - SPEED_BITS as i32 - exponent);
        Fx::raw(round::mul_fraction(spins, self.turns_per_substep))
    }

    /// A contact's separation over the length of a substep.
    #[inline(always)]
    pub(super) fn gap(&self, separation: i32) -> i32 {
        self.gaps(separation)
    }

    /// The same in lanes.
    #[inline(always)]
    pub(super) fn gaps<L: Lanes>(&self, separations: L) -> L {
        L::narrow(clamp(separations, self.max_separation).mul(L::splat(self.rate as i32)), LENGTH_BITS - GAP_BITS)
    }
}
