//! The settings of interpolation, correction smoothing and input-delay hiding.

use core::time::Duration;

use crate::{Fx, MAX_SEATS, fx};

/// How another machine's player is drawn.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Remote {
    /// In the present, with guessed inputs: on time, but corrected when a guess was wrong.
    #[default]
    Predicted,
    /// Between confirmed ticks: never corrected, but late by about half the round trip.
    Confirmed,
}

/// The settings of a [`View`](super::View). Each machine may have its own, and may change them at any time.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[must_use]
pub struct Feel {
    pub(super) interpolate: bool,
    pub(super) snap_distance: Fx,
    half_life: Duration,
    hide_input_delay: bool,
    confirmed_seats: u64,
}

impl Feel {
    /// The defaults that each method names.
    pub const fn new() -> Self {
        Self {
            interpolate: true,
            snap_distance: fx!(4),
            half_life: Duration::from_millis(200),
            hide_input_delay: false,
            confirmed_seats: 0,
        }
    }

    /// Draws between the last two ticks, which trails the newest by up to one. Default on.
    pub const fn interpolate(self, interpolate: bool) -> Self {
        Self { interpolate, ..self }
    }

    /// The real time in which a correction fades to half. Zero switches smoothing off. Default 200 ms.
    pub const fn half_life(self, half_life: Duration) -> Self {
        Self { half_life, ..self }
    }

    /// A body or projectile that would be drawn further than this from where it belongs snaps there instead. Default 4 m.
    pub const fn snap_distance(self, snap_distance: Fx) -> Self {
        Self { snap_distance, ..self }
    }

    /// Draws local players from a [`Preview`](crate::Preview). Default off: it plays one more tick for each frame
    /// of delay, on every tick.
    pub const fn hide_input_delay(self, hide_input_delay: bool) -> Self {
        Self { hide_input_delay, ..self }
    }

    /// How to draw what one seat [owns](super::Visible::owner). A seat that no match can have is ignored.
    pub const fn remote(self, seat: usize, how: Remote) -> Self {
        let confirmed_seats = match how {
            Remote::Predicted => self.confirmed_seats & !bit(seat),
            Remote::Confirmed => self.confirmed_seats | bit(seat),
        };
        Self { confirmed_seats, ..self }
    }

    /// Whether a preview is wanted.
    pub const fn hides_input_delay(self) -> bool {
        self.hide_input_delay
    }

    pub(super) const fn draws_confirmed(self, seat: usize) -> bool {
        self.confirmed_seats & bit(seat) != 0
    }

    pub(super) const fn smooths(self) -> bool {
        !self.half_life.is_zero()
    }

    /// The share of a correction that is left after `elapsed`. These multiply, so the curve is the same however
    /// the time is cut into pictures.
    pub(super) fn fade(self, elapsed: Duration) -> Fx {
        if self.smooths() { Fx::from_f64(libm::exp2(-elapsed.div_duration_f64(self.half_life))) } else { Fx::ZERO }
    }
}

const fn bit(seat: usize) -> u64 {
    if seat < MAX_SEATS { 1 << seat } else { 0 }
}

impl Default for Feel {
    fn default() -> Self {
        Self::new()
    }
}
