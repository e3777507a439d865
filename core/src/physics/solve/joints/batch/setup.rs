//! Converts a joint to a lane's numbers as the step begins, if they can hold it, and back as it ends.

use super::functions::MIN_RESPONSE;
use super::passes::MAX_FREE_IMPULSE;
use super::{ARM_BITS, JointBatch, RATE_BITS, SCALE_BITS, at, role};
use crate::math::{UNIT_BITS, both, round};
use crate::physics::model::contact::LENGTH_BITS;
use crate::physics::model::formats::{JOINT_IMPULSES, MAX_IMPULSE, MAX_JOINT_IMPULSE, SPEED_BITS, TURN_BITS};
use crate::physics::model::joint::{Coordinate, JointParams};
use crate::physics::model::state::State;
use crate::physics::solve::bodies::FROM_FX;
use crate::physics::solve::joints::constraint::{LOWER, MOTOR, SPRING, UPPER};
use crate::physics::solve::joints::mounting::Mounting;
use crate::physics::solve::kernel::MAX_PART;
use crate::physics::solve::timing::{Softness, Timing};
use crate::{Angle, Fx, JointKind, Vec2, fx};

/// Bounds the way from anchor to anchor through both centres. Lengths wrap at 128 m, which leaves room for a step's travel.
const MAX_PATH: Fx = fx!(40);
/// Bounds a rest value and a limit. No step reaches a limit that is further away.
const MAX_VALUE: Fx = fx!(60);
/// The angle's row is scaled by at most two to this power, which keeps half a turn within `MAX_VALUE`.
const MAX_ANGLE_EXPONENT: i32 = 4;
/// An arm saturates at four.
const MAX_ARM: i64 = 3 << ARM_BITS;
/// The most that a body's turning may add to a response, with `TURN_BITS`.
const MAX_TURNING: i64 = 256 << TURN_BITS;
/// The same for an arm that may saturate, as `MassShares::angular`.
const MAX_SLIDER_ANGULAR: i64 = 32 << TURN_BITS;
/// A motor's force that comes to fewer units than this would be off by more than 0.4%.
const MIN_UNITS: i32 = 128;
/// A spring's impulse must not round to zero further than two to minus this power from its rest, in metres or radians.
const DEAD_BAND_BITS: u32 = 11;

/// The last spring that was converted. That takes three divisions, and neighbouring joints mostly have the same one.
#[derive(Default)]
pub(in super::super) struct SpringCache {
    /// No spring has zero hertz.
    spring: [Fx; 2],
    numbers: [i32; 2],
}

impl SpringCache {
    /// `at::SPRING_SCALE` and `at::STIFFNESS`.
    #[inline(always)]
    fn convert(&mut self, spring: [Fx; 2], timing: &Timing) -> [i32; 2] {
        if spring != self.spring {
            let Softness { scale, rate } = Softness::new(spring[0], spring[1], timing.rate);
            let closing = i64::from(rate) * i64::from(timing.rate);
            let stiffness = round::mul_shift(closing, scale.into(), 2 * UNIT_BITS - RATE_BITS) as i32;
            *self = Self { spring, numbers: [scale, stiffness] };
        }
        self.numbers
    }
}

/// A joint as a lane takes it.
pub(in super::super) struct Setup([i32; at::GIVEN]);

impl Setup {
    /// The joint in narrow numbers, unless they lack the range or the precision for it.
    #[inline(always)]
    pub(in super::super) fn new(
        state: &State<'_>,
        timing: &Timing,
        joint: u32,
        mounting: &Mounting,
        springs: &mut SpringCache,
    ) -> Option<Self> {
        let (record, params) = (&state.joints[joint], state.joints[joint].params());
        let mut setup = Self([0; at::GIVEN]);
        setup.0[at::ROLES] = roles_of(&params);
        let (exponent, response) = setup.mount(mounting, timing)?;
        both!(|side| setup.0[at::ANGLES + side] = state.motions[record.bodies[side]].angle.to_bits() as i32);
        setup.0[at::AXIS] = record.frame.axis.to_bits() as i32;
        setup.0[at::ZERO] = record.frame.angle.to_bits() as i32;
        if setup.has(role::FREE) {
            setup.free(&params, (exponent, response), mounting.reduced_mass, timing, springs)?;
        } else if setup.has(role::SWINGS) {
            setup.0[at::REST] = (params.rest <= MAX_VALUE).then(|| length(params.rest, 0))?;
        }
        setup.load_impulses(&state.joint_impulses[joint].impulses, exponent);
        Some(setup)
    }

    #[inline(always)]
    fn has(&self, roles: i32) -> bool {
        self.0[at::ROLES] & roles != 0
    }

    /// Takes the bodies' levers and masses. Returns the power of two that the angle's row is scaled by, and a bound on
    /// the third row's response.
    #[inline(always)]
    fn mount(&mut self, mounting: &Mounting, timing: &Timing) -> Option<(i32, i64)> {
        let Mounting { slots, span, levers, spin_exponents, ref shares, .. } = *mounting;
        let reach = |vector: Vec2| vector.x.to_bits().abs() + vector.y.to_bits().abs();
        let mut reaches = levers.map(reach);
        if reach(span) + reaches[0] + reaches[1] > MAX_PATH.to_bits() {
            return None;
        }
        both!(|side| self.0[at::ROLES] |= if reaches[side] == 0 { 0 } else { role::HAS_LEVER[side] });
        if self.has(role::SLIDES) && slots[0] != 0 {
            reaches[0] = (shares.angular[0] <= MAX_SLIDER_ANGULAR).then_some(reach(span) + reaches[1])?;
        }
        let [first, second] = both!(|side| if slots[side] == 0 { i32::MAX } else { spin_exponents[side] });
        let exponent = first.min(second).min(MAX_ANGLE_EXPONENT);
        let (mut has_angle_mass, mut responses) = (false, [0, 1 << TURN_BITS]);
        for side in (0..2).filter(|&side| slots[side] != 0) {
            let (own, angular) = (spin_exponents[side], shares.angular[side]);
            let arm = (reaches[side] << 6) >> (own + 6 + (Fx::FRACTION_BITS - ARM_BITS) as i32);
            let turning = (((arm.min(MAX_ARM).pow(2)) >> ARM_BITS) * angular) >> ARM_BITS;
            if arm > MAX_ARM || turning > MAX_TURNING {
                return None;
            }
            // With the anchor held, this body alone gives the angle's row at least the quotient of these two.
            let (above, below) = (angular >> (2 * (own - exponent)), turning + (1 << TURN_BITS));
            has_angle_mass |= above << TURN_BITS >= below * i64::from(MIN_RESPONSE);
            responses = [responses[0] + above, responses[1] + turning];
            self.0[at::SLOTS + side] = slots[side] as i32;
            self.0[at::LEVERS + 2 * side] = length(levers[side].x, 0);
            self.0[at::LEVERS + 2 * side + 1] = length(levers[side].y, 0);
            self.0[at::ARM_SCALES + side] = 1 << ((SCALE_BITS + ARM_BITS - LENGTH_BITS) as i32 - own);
            self.0[at::TURN_SCALES + side] = timing.turns(1 << SCALE_BITS, own).to_bits() as i32;
            self.0[at::LINEAR + side] = shares.linear[side] as i32;
            self.0[at::ANGULAR + side] = angular as i32;
            self.0[at::ANGLE_ARMS + side] = 1 << (ARM_BITS as i32 + exponent - own);
        }
        let uses_angle = match self.has(role::HAS_AXIS) {
            true => self.has(role::HOLDS[1] | role::AXLE),
            false => self.has(role::HOLDS[2] | role::FREE),
        };
        if uses_angle && !has_angle_mass {
            // A slider between bodies that cannot turn has no angle to hold.
            let is_locked = shares.angular == [0; 2] && self.has(role::SLIDES) && !self.has(role::AXLE);
            self.0[at::ROLES] &= is_locked.then_some(!role::HOLDS[1])?;
        }
        (self.0[at::SPAN], self.0[at::SPAN + 1]) = (length(span.x, 0), length(span.y, 0));
        self.0[at::TWIST_SCALE] = length(Fx::PI * 2, exponent - (u32::BITS - UNIT_BITS) as i32);
        Some((exponent, responses[usize::from(self.has(role::HAS_AXIS))]))
    }

    /// Takes the limits, the spring and the motor.
    #[inline(always)]
    fn free(
        &mut self,
        params: &JointParams,
        (exponent, response): (i32, i64),
        reduced_mass: Fx,
        timing: &Timing,
        springs: &mut SpringCache,
    ) -> Option<()> {
        let freedom = params.kind.freedom();
        let [free, driven] =
            [freedom.free, freedom.driven].map(|it| if it == Coordinate::Angle { exponent } else { 0 });
        let (limits, mut middle) = (params.limits.unwrap_or([params.rest; 2]), Fx::ZERO);
        if freedom.free == Coordinate::Angle {
            // See `JointConstraint::unwrap_angle`.
            middle = Fx::raw(round::shift((limits[0] + limits[1]).to_bits(), 1));
            self.0[at::ZERO] = self.0[at::ZERO].wrapping_add(Angle::from_radians(middle).to_bits() as i32);
        }
        let bound = Fx::raw(MAX_VALUE.to_bits() >> free.max(0));
        both!(|end| self.0[at::LIMITS + end] = length((limits[end] - middle).clamp(-bound, bound), free));
        if let Some(spring) = params.spring {
            let [scale, stiffness] = springs.convert(spring, timing);
            // An error `x` gives an impulse of at least `stiffness x / response`, and half a unit of that is lost.
            let least = response >> ((TURN_BITS + SPEED_BITS + 1 - RATE_BITS - DEAD_BAND_BITS) as i32 + free.min(0));
            if (params.rest - middle).abs() > bound || i64::from(stiffness) < least {
                return None;
            }
            self.0[at::REST] = length(params.rest - middle, free);
            (self.0[at::SPRING_SCALE], self.0[at::STIFFNESS]) = (scale, stiffness);
        }
        if let Some([speed, max_force]) = params.motor {
            let most = (timing.per_substep(max_force) / reduced_mass).to_bits().min(MAX_JOINT_IMPULSE);
            let units = narrow_impulse(most, driven, MAX_FREE_IMPULSE);
            if most != 0 && units < MIN_UNITS {
                return None;
            }
            self.0[at::MAX_MOTOR_IMPULSE] = units;
            self.0[at::MOTOR_SPEED] = narrow_impulse(speed.to_bits(), -driven, MAX_PART);
        }
        Some(())
    }

    #[inline(always)]
    fn load_impulses(&mut self, stored: &[i64; JOINT_IMPULSES], exponent: i32) {
        let roles = self.0[at::ROLES];
        let (places, exponents) = stored_rows(roles, exponent);
        for row in 0..3 {
            if roles & role::HOLDS[row] != 0 {
                self.0[at::IMPULSES + row] = narrow_impulse(stored[places[row]], exponents[row], MAX_IMPULSE);
            }
        }
        if roles & role::FREE == 0 {
            return;
        }
        let free = |role: i32, place: usize, row: usize| match roles & role {
            0 => 0,
            _ => narrow_impulse(stored[place], exponents[row], MAX_FREE_IMPULSE),
        };
        self.0[at::IMPULSES + 1] += free(role::AXLE, MOTOR, 1);
        self.0[at::SPRING_IMPULSE] = free(role::SPRING, SPRING, 2);
        self.0[at::MOTOR_IMPULSE] = free(role::MOTOR, MOTOR, 2);
        self.0[at::LIMIT_IMPULSE] = free(role::LIMITS[0], LOWER, 2).max(0) - free(role::LIMITS[1], UPPER, 2).max(0);
    }

    /// Whether its motor gave less than it can.
    pub(in super::super) fn has_motor_to_spare(&self) -> bool {
        let place = if self.has(role::AXLE) { at::IMPULSES + 1 } else { at::MOTOR_IMPULSE };
        self.0[place].abs() < self.0[at::MAX_MOTOR_IMPULSE]
    }
}

#[inline(always)]
fn roles_of(params: &JointParams) -> i32 {
    let [first, second, third] = role::HOLDS;
    let bits = |is_set: bool, bits: i32| if is_set { bits } else { 0 };
    // A rope's ends may pass through each other.
    let has_lower = params.limits.is_some_and(|[lower, _]| params.kind != JointKind::Distance || lower > Fx::ZERO);
    let free = bits(params.spring.is_some(), role::SPRING)
        | bits(params.motor.is_some(), if params.kind == JointKind::Wheel { role::AXLE } else { role::MOTOR })
        | bits(has_lower, role::LIMITS[0])
        | bits(params.limits.is_some(), role::LIMITS[1]);
    let own = match params.kind {
        JointKind::Revolute => first | second,
        JointKind::Weld => first | second | bits(free == 0, third),
        JointKind::Prismatic => role::HAS_AXIS | role::SLIDES | first | second,
        JointKind::Wheel => role::HAS_AXIS | role::SLIDES | first,
        JointKind::Distance => role::HAS_AXIS | role::SWINGS | bits(free == 0, third),
    };
    own | free | bits(free != 0, role::FREE)
}

/// For each row, the place that `kinds` gives it when it is held, and the power of two that it is scaled by.
#[inline(always)]
fn stored_rows(roles: i32, exponent: i32) -> ([usize; 3], [i32; 3]) {
    if roles & role::HAS_AXIS == 0 { ([1, 0, 2], [0, 0, exponent]) } else { ([0, 1, 0], [0, exponent, 0]) }
}

/// `value * 2^exponent`, with `LENGTH_BITS`.
#[inline(always)]
fn length(value: Fx, exponent: i32) -> i32 {
    let length = round::shift(value.to_bits(), ((Fx::FRACTION_BITS - LENGTH_BITS) as i32 - exponent) as u32);
    debug_assert!(i32::try_from(length).is_ok(), "lengths were bounded");
    length as i32
}

/// The bits of an `Fx` over `2^exponent`, with `SPEED_BITS` and within `limit`.
#[inline(always)]
fn narrow_impulse(bits: i64, exponent: i32, limit: i32) -> i32 {
    round::shift(bits, (FROM_FX as i32 + exponent) as u32).max((-limit).into()).min(limit.into()) as i32
}

impl JointBatch {
    #[inline(always)]
    pub(in super::super) fn put(&mut self, lane: usize, setup: &Setup) {
        self.columns.iter_mut().zip(setup.0).for_each(|(column, value)| column.0[lane] = value);
        (self.roles, self.len) = (self.roles | setup.0[at::ROLES], self.len.max(lane as u32 + 1));
    }

    /// A lane's last impulses and its totals, as `JointConstraint` has them.
    #[inline(always)]
    pub(in super::super) fn outcome(&self, lane: usize) -> ([i64; JOINT_IMPULSES], [i64; 3]) {
        let get = |place: usize| self.columns[place].0[lane];
        let exponent = get(at::TWIST_SCALE).ilog2() as i32 - LENGTH_BITS as i32;
        let (roles, mut stored) = (get(at::ROLES), [0; JOINT_IMPULSES]);
        let (places, exponents) = stored_rows(roles, exponent);
        let widen = |place: usize, row: usize| i64::from(get(place)) << (FROM_FX as i32 + exponents[row]);
        for row in 0..3 {
            // The angle's row may have sixteen times the bound.
            stored[places[row]] += widen(at::IMPULSES + row, row).clamp(-MAX_JOINT_IMPULSE, MAX_JOINT_IMPULSE);
        }
        if roles & role::FREE != 0 {
            let limit = widen(at::LIMIT_IMPULSE, 2);
            (stored[SPRING], stored[LOWER], stored[UPPER]) =
                (widen(at::SPRING_IMPULSE, 2), limit.max(0), -limit.min(0));
            stored[MOTOR] =
                if roles & role::AXLE != 0 { core::mem::take(&mut stored[1]) } else { widen(at::MOTOR_IMPULSE, 2) };
        }
        let [x, y, angle] = [0, 1, 2].map(|part| self.totals[part][lane]);
        (stored, [x << FROM_FX, y << FROM_FX, angle << (FROM_FX as i32 + exponent)])
    }
}
