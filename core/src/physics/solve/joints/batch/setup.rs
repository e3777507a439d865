//! Converts a joint to a lane's numbers as the step begins, if they can hold it.

use bytemuck::Zeroable;

use super::functions::MIN_RESPONSE;
use super::passes::MAX_FREE_IMPULSE;
use super::{ARM_BITS, JointBatch, RATE_BITS, SCALE_BITS, at, role};
use crate::math::lanes::{BATCH, Column};
use crate::math::{UNIT_BITS, both, round};
use crate::physics::model::contact::LENGTH_BITS;
use crate::physics::model::formats::{JOINT_IMPULSES, MAX_IMPULSE, SPEED_BITS, TURN_BITS};
use crate::physics::model::joint::{Coordinate, JointParams};
use crate::physics::model::limits::MAX_SPEED;
use crate::physics::model::state::State;
use crate::physics::solve::bodies::FROM_FX;
use crate::physics::solve::joints::constraint::{LOWER, MOTOR, SPRING, UPPER};
use crate::physics::solve::joints::mounting::Mounting;
use crate::physics::solve::kernel::MAX_PART;
use crate::physics::solve::timing::{Softness, Timing};
use crate::{Angle, Fx, JointKind, Vec2, fx};

/// No body's `spin_exponent` is lower.
const MIN_EXPONENT: i32 = -6;
/// Bounds the way from anchor to anchor through both centres. See also `Converter::max_path`.
const MAX_PATH: Fx = fx!(40);
/// Bounds a rest value and a limit, so that their distance from a value is below the 128 m at which lengths wrap.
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

/// Converts one step's joints.
pub(in super::super) struct Converter<'a, 's> {
    state: &'a State<'s>,
    timing: &'a Timing,
    /// `MAX_PATH`, or less in a long step: bodies that part at top speed must not feel a limit that is cut to `MAX_VALUE`.
    max_path: Fx,
    /// `at::TURN_SCALES` for `MIN_EXPONENT`, with one more fraction bit.
    turn_scale: i64,
    /// The last spring, and its `at::SPRING_SCALE` and `at::STIFFNESS`. Those take three divisions, and neighbouring joints
    /// mostly have the same spring. None has zero hertz.
    spring: ([Fx; 2], [i32; 2]),
}

/// The lane that is being filled, which starts as zeros.
struct Lane<'a> {
    columns: &'a mut [Column],
    lane: usize,
    roles: i32,
    /// The power of two that the angle's row is scaled by.
    exponent: i32,
    /// A bound on the third row's response, with `TURN_BITS`.
    response: i64,
}

impl Lane<'_> {
    #[inline(always)]
    fn set(&mut self, place: usize, value: i32) {
        self.columns[place].0[self.lane] = value;
    }

    #[inline(always)]
    fn has(&self, roles: i32) -> bool {
        self.roles & roles != 0
    }

    /// Takes the stored impulses. The held rows' are in the order of `kinds`.
    #[inline(always)]
    fn load_impulses(&mut self, stored: &[i64; JOINT_IMPULSES]) {
        let (held, [second, third]) = match self.has(role::HAS_AXIS) {
            true => ([stored[0], stored[1], stored[0]], [self.exponent, 0]),
            false => ([stored[1], stored[0], stored[2]], [0, self.exponent]),
        };
        for (row, exponent) in [0, second, third].into_iter().enumerate() {
            if self.has(role::HOLDS[row]) {
                self.set(at::IMPULSES + row, narrow_impulse(held[row], exponent, MAX_IMPULSE));
            }
        }
        if !self.has(role::FREE) {
            return;
        }
        if self.has(role::AXLE) {
            self.set(at::IMPULSES + 1, narrow_impulse(stored[MOTOR], second, MAX_FREE_IMPULSE));
        }
        let [lower, upper] =
            both!(|end| if self.has(role::LIMITS[end]) { stored[[LOWER, UPPER][end]].max(0) } else { 0 });
        for (roles, place, impulse) in [
            (role::SPRING, at::SPRING_IMPULSE, stored[SPRING]),
            (role::MOTOR, at::MOTOR_IMPULSE, stored[MOTOR]),
            (role::LIMITS[1], at::LIMIT_IMPULSE, lower - upper),
        ] {
            if self.has(roles) {
                self.set(place, narrow_impulse(impulse, third, MAX_FREE_IMPULSE));
            }
        }
    }
}

impl<'a, 's> Converter<'a, 's> {
    pub(in super::super) fn new(state: &'a State<'s>, timing: &'a Timing) -> Self {
        let turn_scale = timing.turns(2 << SCALE_BITS, MIN_EXPONENT).to_bits();
        // A limit looks a substep ahead.
        let travel = timing.per_step(MAX_SPEED * 2) + timing.per_substep(MAX_SPEED * 2);
        Self { state, timing, max_path: MAX_PATH.min(MAX_VALUE - travel), turn_scale, spring: Default::default() }
    }

    /// Puts a joint into an unused lane, unless narrow numbers lack the range or the precision for it. Says whether it did.
    #[inline(always)]
    pub(in super::super) fn put(
        &mut self,
        joint: u32,
        mounting: &Mounting,
        batch: &mut JointBatch,
        lane: usize,
    ) -> bool {
        let columns = &mut batch.columns[..at::GIVEN];
        let Some(roles) = self.convert(joint, mounting, columns, lane) else {
            columns.iter_mut().for_each(|column| column.0[lane] = 0);
            return false;
        };
        (batch.roles, batch.len) = (batch.roles | roles, batch.len.max(lane as u32 + 1));
        true
    }

    /// Whether the joint's motor last gave less than it can, if the joint fits a lane.
    pub(in super::super) fn has_motor_to_spare(&mut self, joint: u32, mounting: &Mounting) -> Option<bool> {
        let mut columns = [Column::zeroed(); at::GIVEN];
        let roles = self.convert(joint, mounting, &mut columns, 0)?;
        let place = if roles & role::AXLE != 0 { at::IMPULSES + 1 } else { at::MOTOR_IMPULSE };
        // The direct solver rounds the bound in its own way.
        Some(columns[place].0[0].abs() < columns[at::MAX_MOTOR_IMPULSE].0[0] - 1)
    }

    /// Returns the joint's roles.
    #[inline(always)]
    fn convert(&mut self, joint: u32, mounting: &Mounting, columns: &mut [Column], lane: usize) -> Option<i32> {
        let (state, record) = (self.state, &self.state.joints[joint]);
        if mounting.has_locked_axis {
            return None;
        }
        let params = record.params();
        let lane = &mut Lane { columns, lane: lane % BATCH, roles: roles_of(&params), exponent: 0, response: 0 };
        self.mount(lane, mounting)?;
        both!(|side| lane.set(at::ANGLES + side, state.motions[record.bodies[side]].angle.to_bits() as i32));
        lane.set(at::AXIS, record.frame.axis.to_bits() as i32);
        lane.set(at::ZERO, record.frame.angle.to_bits() as i32);
        if lane.has(role::FREE) {
            self.free(lane, &params, record.frame.angle, mounting.reduced_mass)?;
        } else if lane.has(role::SWINGS) {
            lane.set(at::REST, (params.rest <= MAX_VALUE).then(|| length(params.rest, 0))?);
        }
        lane.load_impulses(&state.joint_impulses[joint].impulses);
        lane.set(at::ROLES, lane.roles);
        Some(lane.roles)
    }

    /// Takes the bodies' levers and masses.
    #[inline(always)]
    fn mount(&self, lane: &mut Lane<'_>, mounting: &Mounting) -> Option<()> {
        let Mounting { slots, span, levers, spin_exponents, ref shares, .. } = *mounting;
        let reach = |vector: Vec2| vector.x.to_bits().abs() + vector.y.to_bits().abs();
        let mut reaches = both!(|side| reach(levers[side]));
        if reach(span) + reaches[0] + reaches[1] > self.max_path.to_bits() {
            return None;
        }
        lane.roles |= if reaches == [0; 2] { 0 } else { role::HAS_LEVER };
        if lane.has(role::SLIDES) && slots[0] != 0 {
            reaches[0] = (shares.angular[0] <= MAX_SLIDER_ANGULAR).then_some(reach(span) + reaches[1])?;
        }
        // A body in slot 0 has no lever, no shares and no spin, so any size will do for it.
        let exponents = both!(|side| if slots[side] == 0 { MAX_ANGLE_EXPONENT } else { spin_exponents[side] });
        let exponent = exponents[0].min(exponents[1]).min(MAX_ANGLE_EXPONENT);
        let turnings = both!(|side| {
            let (own, angular) = (exponents[side], shares.angular[side]);
            let arm = (reaches[side] << -MIN_EXPONENT) >> (own - MIN_EXPONENT + (Fx::FRACTION_BITS - ARM_BITS) as i32);
            let turning = (arm <= MAX_ARM).then(|| (((arm * arm) >> ARM_BITS) * angular) >> ARM_BITS)?;
            lane.set(at::SLOTS + side, slots[side] as i32);
            lane.set(at::LEVERS + 2 * side, length(levers[side].x, 0));
            lane.set(at::LEVERS + 2 * side + 1, length(levers[side].y, 0));
            lane.set(at::ARM_SCALES + side, 1 << ((SCALE_BITS + ARM_BITS - LENGTH_BITS) as i32 - own));
            lane.set(at::TURN_SCALES + side, (((self.turn_scale >> (own - MIN_EXPONENT)) + 1) >> 1) as i32);
            lane.set(at::LINEAR + side, shares.linear[side] as i32);
            lane.set(at::ANGULAR + side, angular as i32);
            lane.set(at::ANGLE_ARMS + side, 1 << (ARM_BITS as i32 + exponent - own));
            lane.set(at::SPAN + side, length([span.x, span.y][side], 0));
            (turning <= MAX_TURNING).then_some(turning)?
        });
        lane.set(at::TWIST_SCALE, length(Fx::PI * 2, exponent - (u32::BITS - UNIT_BITS) as i32));
        lane.exponent = exponent;
        if !lane.has(role::HAS_AXIS | role::HOLDS[2] | role::FREE) {
            return Some(());
        }

        let (one, angles) = (1 << TURN_BITS, both!(|side| shares.angular[side] >> (2 * (exponents[side] - exponent))));
        lane.response = if lane.has(role::HAS_AXIS) { one + turnings[0] + turnings[1] } else { angles[0] + angles[1] };
        // With the anchor held, one body alone gives the angle's row a response of at least `angle / (1 + turning)`.
        let is_enough = both!(|side| angles[side] * one >= (one + turnings[side]) * i64::from(MIN_RESPONSE));
        if is_enough == [false; 2] && (!lane.has(role::HAS_AXIS) || lane.has(role::HOLDS[1] | role::AXLE)) {
            // A slider between bodies that cannot turn has no angle to hold.
            let is_locked = shares.angular == [0; 2] && lane.has(role::SLIDES) && !lane.has(role::AXLE);
            lane.roles &= is_locked.then_some(!role::HOLDS[1])?;
        }
        Some(())
    }

    /// Takes the limits, the spring and the motor.
    #[inline(always)]
    fn free(&mut self, lane: &mut Lane<'_>, params: &JointParams, zero: Angle, reduced_mass: Fx) -> Option<()> {
        let freedom = params.kind.freedom();
        let [free, driven] =
            both!(|i| if [freedom.free, freedom.driven][i] == Coordinate::Angle { lane.exponent } else { 0 });
        let (limits, mut middle) = (params.limits.unwrap_or([params.rest; 2]), Fx::ZERO);
        if freedom.free == Coordinate::Angle {
            // See `JointConstraint::unwrap_angle`.
            middle = Fx::raw(round::shift(limits[0].to_bits() + limits[1].to_bits(), 1));
            lane.set(at::ZERO, (zero + Angle::from_radians(middle)).to_bits() as i32);
        }
        let bound = MAX_VALUE.to_bits() >> free.max(0);
        let measure = |value: Fx| value.to_bits() - middle.to_bits();
        both!(|end| lane.set(at::LIMITS + end, length(Fx::raw(measure(limits[end]).max(-bound).min(bound)), free)));
        if let Some(spring) = params.spring {
            let [scale, stiffness] = self.spring(spring);
            // An error `x` gives an impulse of at least `stiffness x / response`, and half a unit of that is lost.
            let least =
                lane.response >> ((TURN_BITS + SPEED_BITS + 1 - RATE_BITS - DEAD_BAND_BITS) as i32 + free.min(0));
            if measure(params.rest).abs() > bound || i64::from(stiffness) < least {
                return None;
            }
            lane.set(at::REST, length(Fx::raw(measure(params.rest)), free));
            lane.set(at::SPRING_SCALE, scale);
            lane.set(at::STIFFNESS, stiffness);
        }
        if let Some([speed, max_force]) = params.motor {
            let most = motor_impulse(self.timing.per_substep(max_force), reduced_mass, driven);
            lane.set(at::MAX_MOTOR_IMPULSE, (most >= MIN_UNITS || max_force == Fx::ZERO).then_some(most)?);
            lane.set(at::MOTOR_SPEED, narrow_impulse(speed.to_bits(), -driven, MAX_PART));
        }
        Some(())
    }

    #[inline(always)]
    fn spring(&mut self, spring: [Fx; 2]) -> [i32; 2] {
        if spring != self.spring.0 {
            let Softness { scale, rate } = Softness::new(spring[0], spring[1], self.timing.rate);
            let closing = i64::from(rate) * i64::from(self.timing.rate);
            let stiffness = round::mul_shift(closing, scale.into(), 2 * UNIT_BITS - RATE_BITS) as i32;
            self.spring = (spring, [scale, stiffness]);
        }
        self.spring.1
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
        // They take no lane.
        JointKind::Target | JointKind::Filter => 0,
    };
    own | free | bits(free != 0, role::FREE)
}

/// `impulse / mass / 2^exponent`, with `SPEED_BITS` and within `MAX_FREE_IMPULSE`, by one division of 64 bits.
#[inline(always)]
fn motor_impulse(impulse: Fx, mass: Fx, exponent: i32) -> i32 {
    let (impulse, bits) = (impulse.to_bits() as u64, (SPEED_BITS as i32 + 1 - exponent) as u32);
    // The mass loses bits only if it has 34 or more left, or if the result is far beyond the bound.
    let up = if impulse >> 39 == 0 { bits } else { bits.min(impulse.leading_zeros()) };
    let doubled = (impulse << up) / (mass.to_bits() as u64 >> (bits - up)).max(1);
    doubled.min(2 * MAX_FREE_IMPULSE as u64).div_ceil(2) as i32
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
