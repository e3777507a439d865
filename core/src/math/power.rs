//! Exponentials, logarithms and powers. A power of two and a table entry are split off, and a series does the rest.

use super::{Fx, round, series};

/// The fraction bits of a logarithm, which is within ±23.
const LOG_BITS: u32 = 120;
/// The fraction bits of an exponent, which may be a logarithm times any `Fx`.
const EXPONENT_BITS: u32 = 88;

/// `ln(1 + i/32)` in Q128. The last is ln 2.
static LOGS: [u128; 33] = {
    let (mut table, mut i) = ([0; 33], 0);
    while i < table.len() {
        table[i] = series::ln_ratio(32 + i as u64, 32, 40);
        i += 1;
    }
    table
};

impl Fx {
    /// e to this power, within 0.51 of a [step](Self::EPSILON). It saturates from 21.49, and is zero below -22.88.
    pub fn exp(self) -> Self {
        exp(i128::from(self.to_bits()) << (EXPONENT_BITS - Self::FRACTION_BITS))
    }

    /// The natural logarithm, within 0.51 of a [step](Self::EPSILON). That of zero or less is [`Fx::MIN`].
    pub fn ln(self) -> Self {
        if self <= Self::ZERO {
            return Self::MIN;
        }
        Self::saturate(round::shift_wide(ln(self), LOG_BITS - Self::FRACTION_BITS))
    }

    /// The value to the power of an `Fx` or an `i32`, within 0.51 of a [step](Self::EPSILON). So a result that an `Fx`
    /// can hold, such as 10^9, is exact.
    ///
    /// Anything to the power of zero is 1, and zero to a negative power saturates. A negative value to a power that is
    /// not whole is zero, as its [root](Self::sqrt) is.
    pub fn pow(self, exponent: impl Into<Self>) -> Self {
        pow(self, exponent.into())
    }
}

fn pow(base: Fx, exponent: Fx) -> Fx {
    if exponent == Fx::ZERO {
        return Fx::ONE;
    }
    if base == Fx::ZERO {
        return if exponent < Fx::ZERO { Fx::MAX } else { Fx::ZERO };
    }
    if base < Fx::ZERO && exponent.fract() != Fx::ZERO {
        return Fx::ZERO;
    }
    // Q120 times Q96, less the 128 bits that `mul` drops, is Q88.
    let (log, factor) = (ln(base.abs()), i128::from(exponent.to_bits()));
    let product = series::mul(log.unsigned_abs(), factor.unsigned_abs() << 64) as i128;
    let size = exp(product * log.signum() * factor.signum());
    if base < Fx::ZERO && exponent.floor_to_int() & 1 == 1 { -size } else { size }
}

/// The logarithm in Q120 of a positive value, within 2^-112.
fn ln(value: Fx) -> i128 {
    debug_assert!(value > Fx::ZERO);
    // value = 2^doublings × mantissa, which is from 1 up to 2, in Q62. Its top six bits choose the entry.
    let length = round::bit_length(value.to_bits());
    let (doublings, mantissa) = (length - 33, (value.to_bits() as u64) << (63 - length));
    let top = mantissa >> 57;
    // The ratio is below 33/32, so the first dropped term is below 2^-117.
    let fraction = LOGS[top as usize - 32] + series::ln_ratio(mantissa, top << 57, 8);
    let narrow = |log: u128| (log >> (128 - LOG_BITS)) as i128;
    i128::from(doublings) * narrow(LOGS[32]) + narrow(fraction)
}

/// e to a power in Q88.
fn exp(exponent: i128) -> Fx {
    // Past ±24 the result has long since saturated or vanished, and within that the last shift is in range.
    let exponent = exponent.clamp(-24 << EXPONENT_BITS, 24 << EXPONENT_BITS);
    // e^exponent = 2^doublings × (1 + entry/32) × e^(rest - LOGS[entry])
    let ln_2 = (LOGS[32] >> (128 - EXPONENT_BITS)) as i128;
    let doublings = exponent.div_euclid(ln_2);
    let rest = ((exponent - doublings * ln_2) as u128) << (128 - EXPONENT_BITS);
    let entry = LOGS.partition_point(|&log| log <= rest) - 1;
    let coarse = (32 + entry as u128) << (LOG_BITS - 5);
    let mantissa = coarse + series::mul(coarse, series::exp_minus_one(rest - LOGS[entry]));
    let down = i128::from(LOG_BITS - Fx::FRACTION_BITS) - doublings;
    Fx::saturate(round::shift_wide(mantissa as i128, down as u32))
}
