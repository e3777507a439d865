//! Operators between an `i32` and an [`Fx`]. Each gives an `Fx`, and takes the integer exactly, even `i32::MIN`.
//!
//! The comparisons are left out. While they take only an `Fx` on the right, the compiler infers that type in
//! `total == parts.sum()`. A second type would break that.

use core::ops::{Add, AddAssign, Div, DivAssign, Mul, MulAssign, Rem, RemAssign, Sub, SubAssign};

use super::Fx;
use super::fx::operator;

/// The integer in Q32, without saturating.
#[inline]
fn bits(whole: i32) -> i64 {
    i64::from(whole) << Fx::FRACTION_BITS
}

#[inline]
fn divide(whole: i32, divisor: Fx) -> Fx {
    Fx::quotient(i128::from(bits(whole)) << Fx::FRACTION_BITS, divisor.to_bits())
}

operator!(Fx, i32, Add add, AddAssign add_assign, |a, b| b + a);
operator!(Fx, i32, Sub sub, SubAssign sub_assign, |a, b| -(b - a));
operator!(Fx, i32, Mul mul, MulAssign mul_assign, |a, b| Fx::from_bits(a.to_bits().saturating_mul(b.into())));
operator!(Fx, i32, Div div, DivAssign div_assign, |a, b| Fx::quotient(a.to_bits().into(), b.into()));
operator!(Fx, i32, Rem rem, RemAssign rem_assign, |a, b| Fx::remainder(a.to_bits(), bits(b)));

/// Implements an operator with the integer on the left. It has no assigning form, since the result is not whole.
macro_rules! integer_first {
    ($trait:ident $method:ident, |$a:ident, $b:ident| $body:expr) => {
        impl $trait<Fx> for i32 {
            type Output = Fx;
            #[inline]
            fn $method(self, $b: Fx) -> Fx {
                let $a = self;
                $body
            }
        }
    };
}

integer_first!(Add add, |a, b| Fx::from_bits(bits(a).saturating_add(b.to_bits())));
integer_first!(Sub sub, |a, b| Fx::from_bits(bits(a).saturating_sub(b.to_bits())));
integer_first!(Mul mul, |a, b| b * a);
integer_first!(Div div, |a, b| divide(a, b));
integer_first!(Rem rem, |a, b| Fx::remainder(bits(a), b.to_bits()));
