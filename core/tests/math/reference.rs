//! Real numbers with 160 fraction bits, and their functions by plain series. A double has fewer bits than an `Fx`.

use std::ops::{Add, Div, Mul, Sub};
use std::sync::LazyLock;

use num_bigint::BigInt;
use tickback::{Angle, Fx};

const BITS: u32 = 160;

static LN_2: LazyLock<Real> = LazyLock::new(|| Real::from(2).ln_near_one());
/// By Machin's formula.
static TAU: LazyLock<Real> = LazyLock::new(|| {
    let arccot = |n: i32| (Real::from(1) / n).odd_series(-1);
    arccot(5) * 32 - arccot(239) * 8
});

#[derive(Clone, Debug)]
pub(crate) struct Real(BigInt);

impl From<Fx> for Real {
    fn from(value: Fx) -> Self {
        Self(BigInt::from(value.to_bits()) << (BITS - 32))
    }
}

impl From<i32> for Real {
    fn from(value: i32) -> Self {
        Self(BigInt::from(value) << BITS)
    }
}

macro_rules! operators {
    ($($trait:ident $method:ident |$a:ident, $b:ident| $body:expr;)*) => {$(
        impl<T: Into<Real>> $trait<T> for Real {
            type Output = Self;
            fn $method(self, other: T) -> Self {
                let ($a, $b) = (self.0, other.into().0);
                Self($body)
            }
        }
    )*};
}

operators! {
    Add add |a, b| a + b;
    Sub sub |a, b| a - b;
    Mul mul |a, b| (a * b) >> BITS;
    Div div |a, b| (a << BITS) / b;
}

impl Real {
    pub(crate) fn radians(angle: Angle) -> Self {
        TAU.clone() * angle.to_turns()
    }

    /// How many steps of an `Fx` lie between `value` and this, once this is saturated.
    pub(crate) fn steps_from(self, value: Fx) -> f64 {
        let saturated = self.0.clamp(Self::from(Fx::MIN).0, Self::from(Fx::MAX).0);
        let error = (saturated - Self::from(value).0) >> (BITS - 32 - 20);
        i128::try_from(error).unwrap().abs() as f64 / f64::from(1 << 20)
    }

    pub(crate) fn sqrt(self) -> Self {
        Self((self.0 << BITS).sqrt())
    }

    /// `x^n / n!` for each `n`, until they vanish.
    fn taylor_terms(self) -> impl Iterator<Item = Self> {
        (1_u32..).scan(Self::from(1), move |next, n| {
            let term = std::mem::replace(next, Self((next.clone() * self.clone()).0 / n));
            (term.0.bits() > 8).then_some(term)
        })
    }

    /// Past ±32, which is far outside what an `Fx` can show, it is that of ±32.
    pub(crate) fn exp(self) -> Self {
        let small = Self(self.0.clamp(Self::from(-32).0, Self::from(32).0) >> 10);
        (0..10).fold(small.taylor_terms().fold(Self::from(0), Add::add), |root, _| root.clone() * root)
    }

    pub(crate) fn cos_sin(self) -> (Self, Self) {
        let mut sums = [BigInt::ZERO, BigInt::ZERO];
        for (n, term) in self.taylor_terms().enumerate() {
            sums[n % 2] += if n % 4 < 2 { term.0 } else { -term.0 };
        }
        sums.map(Self).into()
    }

    /// `x + sign x^3/3 + x^5/5 + sign x^7/7 ...`
    fn odd_series(self, sign: i32) -> Self {
        let factor = self.clone() * self.clone() * sign;
        let powers = std::iter::successors(Some(self), |power| Some(power.clone() * factor.clone()));
        Self(powers.take_while(|power| power.0.bits() > 8).zip(0_u32..).map(|(power, n)| power.0 / (2 * n + 1)).sum())
    }

    fn ln_near_one(self) -> Self {
        ((self.clone() - 1) / (self + 1)).odd_series(1) * 2
    }

    pub(crate) fn ln(self) -> Self {
        let length = self.0.bits() as i32;
        Self((self.0 << BITS) >> length).ln_near_one() + LN_2.clone() * (length - BITS as i32)
    }
}

#[test]
fn the_reference_gives_the_published_constants() {
    let digits = |value: Real| ((value.0 * BigInt::from(10).pow(35)) >> BITS).to_string();
    assert_eq!(digits(TAU.clone() / 2), "314159265358979323846264338327950288");
    assert_eq!(digits(Real::from(1).exp()), "271828182845904523536028747135266249");
    assert_eq!(digits(Real::from(10).ln()), "230258509299404568401799145468436420");
    assert_eq!(digits(Real::from(1).cos_sin().1), "84147098480789650665250232163029899");
}
