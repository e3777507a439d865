//! A projectile's path as a formula, so that following it changes no state.

use crate::math::round;
use crate::storage::record;
use crate::{Angle, Fx, Vec2, fx};

/// Below this turn in radians the closed forms cancel badly, and their series are right to 2e-9.
const SMALL_TURN: Fx = fx!(0.0625);

record! {
    /// The motion at step `start`. The velocity `t` seconds later is `(velocity + acceleration t)`, turned by
    /// `turn_rate t`.
    struct Trajectory {
        origin: Vec2,
        velocity: Vec2,
        acceleration: Vec2,
        turn_rate: Fx,
        spin: Fx,
        spin_acceleration: Fx,
        start: u64,
        facing: Angle,
        tick_rate: u32,
    }
}

impl Trajectory {
    /// The time from the start to `step`, which is negative for an earlier one.
    #[inline]
    pub(crate) fn seconds(&self, step: u64) -> Fx {
        let steps = i64::from(step.wrapping_sub(self.start) as i32);
        Fx::from_bits((steps << Fx::FRACTION_BITS) / i64::from(self.tick_rate.max(1)))
    }

    #[inline]
    pub(crate) fn is_straight(&self) -> bool {
        self.acceleration == Vec2::ZERO && self.turn_rate == Fx::ZERO
    }

    #[inline]
    pub(crate) fn position(&self, seconds: Fx) -> Vec2 {
        self.origin + if self.is_straight() { self.velocity } else { self.mean_velocity(seconds) } * seconds
    }

    /// The same for less work, within a projectile's lifetime. It flies less than 2^25 m, so nothing saturates.
    #[inline(always)]
    pub(crate) fn position_in_flight(&self, seconds: Fx) -> Vec2 {
        if !self.is_straight() {
            return self.position(seconds);
        }
        let flown = |speed: Fx| round::mul_shift(speed.to_bits(), seconds.to_bits(), Fx::FRACTION_BITS);
        self.origin.plus(Vec2::raw(flown(self.velocity.x), flown(self.velocity.y)))
    }

    /// With vectors as complex numbers and `θ = turn_rate t`, the mean is `velocity E1 + acceleration t E2`, where
    /// `E1 = (exp(iθ) - 1) / iθ` and `E2 = (exp(iθ) - E1) / iθ`.
    fn mean_velocity(&self, seconds: Fx) -> Vec2 {
        let (gain, turn) = (self.acceleration * seconds, self.turn_rate * seconds);
        if turn == Fx::ZERO {
            return self.velocity + gain * Fx::HALF;
        }
        let (first, second) = if turn.abs() < SMALL_TURN {
            let square = turn * turn;
            let series = |[a, b, c]: [i32; 3]| Fx::ONE / a - square * (Fx::ONE / b - square / c);
            (
                Vec2::new(series([1, 6, 120]), turn * series([2, 24, 720])),
                Vec2::new(series([2, 8, 144]), turn * series([3, 30, 840])),
            )
        } else {
            let (turned, inverse) = (Angle::from_radians(turn).direction(), Fx::ONE / turn);
            let first = -(turned - Vec2::X).perp() * inverse;
            (first, -(turned - first).perp() * inverse)
        };
        let times = |vector: Vec2, by: Vec2| vector * by.x + vector.perp() * by.y;
        times(self.velocity, first) + times(gain, second)
    }

    #[inline]
    fn turned(&self, vector: Vec2, seconds: Fx) -> Vec2 {
        if self.turn_rate == Fx::ZERO { vector } else { vector.rotate(Angle::from_radians(self.turn_rate * seconds)) }
    }

    #[inline]
    pub(crate) fn velocity_at(&self, seconds: Fx) -> Vec2 {
        self.turned(self.velocity + self.acceleration * seconds, seconds)
    }

    pub(crate) fn acceleration_at(&self, seconds: Fx) -> Vec2 {
        self.turned(self.acceleration, seconds)
    }

    pub(crate) fn spin_at(&self, seconds: Fx) -> Fx {
        self.spin + self.spin_acceleration * seconds
    }

    pub(crate) fn facing_at(&self, seconds: Fx) -> Angle {
        const TURNS_PER_RADIAN: Fx = fx!(0.15915494309);
        let mean = (self.turn_rate + self.spin + self.spin_acceleration * seconds * Fx::HALF) * TURNS_PER_RADIAN;
        // The whole turns may not fit an `Fx`, so they are left to wrap.
        self.facing + Angle::from_bits(round::mul_shift(mean.to_bits(), seconds.to_bits(), Fx::FRACTION_BITS) as u32)
    }
}
