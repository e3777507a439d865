//! Quantises an analogue stick to one byte, with a dead zone and hysteresis.
//!
//! A raw reading is noisy, and each change of an input is a misprediction and a rollback on every other machine.

use serde::{Deserialize, Serialize};

use super::Input;
use crate::{Angle, Fx, Vec2};

const DIRECTIONS: u8 = 32;
const STRENGTHS: i32 = 7;
/// One direction's share of a turn, in the bits of an [`Angle`].
const DIRECTION_STEP: u32 = ((1u64 << 32) / DIRECTIONS as u64) as u32;

/// A stick's position in one byte: centred, or one of 32 directions at one of 7 strengths.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Stick(u8);

impl Stick {
    /// At rest. Its byte is 0.
    pub const CENTER: Self = Self(0);

    /// The nearest position to a vector, whose length counts up to 1. For a real stick use a [`StickQuantizer`].
    pub fn from_vec2(vector: Vec2) -> Self {
        Self::from_parts(nearest_direction(vector.angle()), (vector.length().min(Fx::ONE) * STRENGTHS).round_to_int())
    }

    /// The position as a vector of length 0 to 1.
    pub fn to_vec2(self) -> Vec2 {
        self.angle().direction() * Fx::from_ratio(self.strength(), STRENGTHS)
    }

    /// Decodes a byte. Every byte is a position.
    pub const fn from_bits(bits: u8) -> Self {
        if bits < DIRECTIONS { Self::CENTER } else { Self(bits) }
    }

    /// The byte.
    pub const fn to_bits(self) -> u8 {
        self.0
    }

    fn from_parts(direction: u8, strength: i32) -> Self {
        debug_assert!(direction < DIRECTIONS && (0..=STRENGTHS).contains(&strength));
        Self::from_bits(strength as u8 * DIRECTIONS + direction)
    }

    fn direction(self) -> u8 {
        self.0 % DIRECTIONS
    }

    fn angle(self) -> Angle {
        Angle::from_bits(u32::from(self.direction()) * DIRECTION_STEP)
    }

    fn strength(self) -> i32 {
        (self.0 / DIRECTIONS).into()
    }
}

fn nearest_direction(angle: Angle) -> u8 {
    (angle.to_bits().wrapping_add(DIRECTION_STEP / 2) / DIRECTION_STEP) as u8
}

impl Input for Stick {
    type Bytes = [u8; 1];

    fn to_bytes(self) -> [u8; 1] {
        [self.0]
    }

    fn from_bytes([bits]: [u8; 1]) -> Self {
        Self::from_bits(bits)
    }
}

/// Turns a noisy analogue stick into a [`Stick`] that changes only when the player moves.
///
/// Keep one for each local player, outside the game's state.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[must_use]
pub struct StickQuantizer {
    dead_zone: Fx,
    hysteresis: Fx,
    last: Stick,
}

impl StickQuantizer {
    /// A dead zone of 0.15 and a hysteresis of 0.25.
    pub const fn new() -> Self {
        Self { dead_zone: Fx::from_ratio(15, 100), hysteresis: Fx::from_ratio(1, 4), last: Stick::CENTER }
    }

    /// The radius within which the stick counts as centred, clamped to 0 to 0.9. The strengths share the rest.
    pub fn dead_zone(self, radius: Fx) -> Self {
        Self { dead_zone: radius.clamp(Fx::ZERO, Fx::from_ratio(9, 10)), ..self }
    }

    /// How far past the border between two positions the stick must go before the result changes, as a share of one
    /// step, clamped to 0 to 0.45.
    pub fn hysteresis(self, steps: Fx) -> Self {
        Self { hysteresis: steps.clamp(Fx::ZERO, Fx::from_ratio(45, 100)), ..self }
    }

    /// Takes a reading, with each axis from -1 to 1.
    pub fn update(&mut self, reading: Vec2) -> Stick {
        let threshold = Fx::HALF + self.hysteresis;
        let strength = ((reading.length() - self.dead_zone) / (Fx::ONE - self.dead_zone)).clamp(Fx::ZERO, Fx::ONE);
        let (strength, angle) = (strength * STRENGTHS, reading.angle());
        let keep_strength = (strength - Fx::from_int(self.last.strength())).abs() < threshold;
        let turned = (angle - self.last.angle()).to_turns().abs() * i32::from(DIRECTIONS);
        let keep_direction = self.last != Stick::CENTER && turned < threshold;
        self.last = Stick::from_parts(
            if keep_direction { self.last.direction() } else { nearest_direction(angle) },
            if keep_strength { self.last.strength() } else { strength.round_to_int() },
        );
        self.last
    }
}

impl Default for StickQuantizer {
    fn default() -> Self {
        Self::new()
    }
}
