//! Quantisation: a field's range and step, and the mapping between its values and integer *codes* of a few bits.

use bytemuck::{Pod, Zeroable};

use crate::math::round;
use crate::snapshot::bits::{bit_length, ones};
use crate::{Error, Fx};

/// One number that a viewer is told about an object. A point is a field for each axis that matters.
///
/// Values outside the range are clamped to it. The field is checked when its [`Schema`](super::Schema) is first used.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[must_use]
pub struct Field {
    min: Fx,
    max: Fx,
    step: Fx,
    threshold: Fx,
    rate: Option<usize>,
    form: u8,
}

const LINEAR: u8 = 0;
/// Wraps around at the ends of its range.
const ANGLE: u8 = 1;
/// Usually far below its limit, so it is written with its length.
const WORD: u8 = 2;

impl Field {
    /// A number from `min` to `max`, rounded to a multiple of `step`. It may have up to 2^32 values.
    pub const fn new(min: Fx, max: Fx, step: Fx) -> Self {
        Self { min, max, step, threshold: Fx::ZERO, rate: None, form: LINEAR }
    }

    /// A whole number from `min` to `max`.
    pub const fn whole(min: i32, max: i32) -> Self {
        Self::new(Fx::from_int(min), Fx::from_int(max), Fx::ONE)
    }

    /// An angle of 1 to 32 bits. Its value is in turns: see [`Angle::to_turns`](crate::Angle::to_turns).
    pub const fn angle(bits: u32) -> Self {
        let step = if matches!(bits, 1..=32) { 1 << (32 - bits) } else { 0 };
        Self { form: ANGLE, ..Self::new(Fx::raw(-(1 << 31)), Fx::raw((1 << 31) - step), Fx::raw(step)) }
    }

    /// Any `u32`, given as `Fx::from_bits(word.into())`. A small one takes few bits.
    pub const fn word() -> Self {
        Self { form: WORD, ..Self::new(Fx::ZERO, Fx::raw(u32::MAX as i64), Fx::EPSILON) }
    }

    /// The object is not sent again for this field's sake until the viewer's value is off by more than `threshold`.
    /// It is at least half a step, and a whole step for a field with a [`rate`](Self::rate).
    pub const fn threshold(self, threshold: Fx) -> Self {
        Self { threshold, ..self }
    }

    /// Between updates, this field changes each second by the value of the kind's field number `field`. That one may
    /// have a rate too, which makes a parabola. An object that moves as its rates say is not sent again.
    pub const fn rate(self, field: usize) -> Self {
        Self { rate: Some(field), ..self }
    }

    /// The bits that a value takes, at most.
    pub fn bits(self) -> Result<u32, Error> {
        Ok(self.quantizer()?.bits.into())
    }

    pub(super) fn rate_field(self) -> Option<usize> {
        self.rate
    }

    pub(super) fn quantizer(self) -> Result<Quantizer, Error> {
        let Self { min, max, step, threshold, rate, form } = self;
        if step <= Fx::ZERO || min >= max || threshold < Fx::ZERO {
            return Err(Error::Invalid(
                "a stream's field needs min < max, step > 0 and threshold >= 0; an angle has 1 to 32 bits",
            ));
        }
        let [low, high] = [min, max].map(|end| round::div_wide(end.to_bits().into(), step.to_bits().into()));
        let last = u32::try_from(high - low)
            .map_err(|_| Error::Invalid("a stream's field needs over 32 bits; narrow its range or widen its step"))?;
        let least = if rate.is_some() { step } else { Fx::raw(step.to_bits() / 2) };
        Ok(Quantizer {
            min,
            max,
            step,
            tolerance: threshold.max(least),
            low: low as i64,
            bits: bit_length(last.into()).max(1) as u8,
            rate: rate.map_or(0, |field| (field as u8).wrapping_add(1)),
            form,
            padding: [0; 5],
        })
    }
}

/// A validated field. `code = round(value / step) - low`, so zero is exact wherever the range begins.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Quantizer {
    min: Fx,
    max: Fx,
    step: Fx,
    tolerance: Fx,
    /// The multiple whose code is zero.
    low: i64,
    bits: u8,
    /// One more than the index of the field that is its rate, or zero.
    rate: u8,
    form: u8,
    padding: [u8; 5],
}

impl Quantizer {
    pub(super) fn bits(&self) -> u32 {
        self.bits.into()
    }

    pub(super) fn rate(&self) -> Option<usize> {
        usize::from(self.rate).checked_sub(1)
    }

    pub(super) fn is_word(&self) -> bool {
        self.form == WORD
    }

    /// What goes into the schema's hash, since both ends must agree on it. The threshold concerns only the sender.
    pub(super) fn wire_format(&self) -> [i64; 5] {
        [self.min.to_bits(), self.max.to_bits(), self.step.to_bits(), self.rate.into(), self.form.into()]
    }

    /// Brings a value into the range. An angle wraps instead.
    pub(super) fn clamp(&self, value: Fx) -> Fx {
        if self.form == ANGLE { Fx::raw((value.to_bits() as i32).into()) } else { value.clamp(self.min, self.max) }
    }

    pub(super) fn code(&self, value: Fx) -> u32 {
        let multiple = round::div_wide(self.clamp(value).to_bits().into(), self.step.to_bits().into());
        let code = multiple - i128::from(self.low);
        // An angle just under half a turn rounds up to one past the last code, and wraps to the first.
        debug_assert!((0..(1 << self.bits) + i128::from(self.form == ANGLE)).contains(&code));
        self.wrap(code as u32)
    }

    pub(super) fn value(&self, code: u32) -> Fx {
        self.clamp(Fx::saturate((i128::from(self.low) + i128::from(code)) * i128::from(self.step.to_bits())))
    }

    pub(super) fn is_within_tolerance(&self, shown: Fx, actual: Fx) -> bool {
        let error = self.clamp(shown) - self.clamp(actual);
        (if self.form == ANGLE { self.clamp(error) } else { error }).abs() <= self.tolerance
    }

    fn wrap(&self, code: u32) -> u32 {
        code & ones(self.bits()) as u32
    }

    /// The distance between two codes, modulo `2^bits`.
    pub(super) fn distance(&self, a: u32, b: u32) -> u32 {
        self.wrap(a.wrapping_sub(b)).min(self.wrap(b.wrapping_sub(a)))
    }

    /// The code nearest to `held` whose lowest `width` bits are `low_bits`, as QUIC expands a truncated packet number.
    pub(super) fn nearest(&self, held: u32, low_bits: u32, width: u32) -> u32 {
        debug_assert!((1..=u32::BITS).contains(&width));
        let spare = u32::BITS - width;
        self.wrap(held.wrapping_add_signed((low_bits.wrapping_sub(held) << spare) as i32 >> spare))
    }
}
