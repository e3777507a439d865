//! Numbers as a fuzzer should pick them: mostly on a coarse grid, where shapes touch exactly and ties are common, and
//! now and then at the edge of the envelope or of the type.

use arbitrary::{Arbitrary, Result, Unstructured};
use tickback::{Angle, Fx, Vec2, fx};

/// The limits that the engine checks, and the ends of `Fx`.
const EDGES: [Fx; 16] = [
    Fx::EPSILON,
    fx!(0.0001),
    fx!(0.01),
    fx!(0.02),
    fx!(1),
    fx!(10),
    fx!(50),
    fx!(100),
    fx!(200),
    fx!(400),
    fx!(1_000),
    fx!(5_000),
    fx!(1_000_000),
    fx!(10_000_000),
    fx!(1_000_000_000),
    Fx::MAX,
];

/// Picks with `usual`, which is given a byte below 240, fifteen times in sixteen.
fn pick(input: &mut Unstructured, usual: impl FnOnce(i32) -> Fx) -> Result<Fx> {
    Ok(match input.arbitrary::<u8>()? {
        byte @ ..240 => usual(byte.into()),
        240..252 => {
            let byte: u8 = input.arbitrary()?;
            let edge = EDGES[usize::from(byte & 15)] + Fx::EPSILON * [0, 0, 1, -1][usize::from(byte >> 4 & 3)];
            if byte >> 6 == 3 { -edge } else { edge }
        }
        _ => Fx::from_bits(input.arbitrary::<i64>()? >> input.int_in_range(0..=40)?),
    })
}

macro_rules! number {
    ($(#[$meta:meta])* $name:ident, $usual:expr) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug)]
        pub(crate) struct $name(pub(crate) Fx);

        impl Arbitrary<'_> for $name {
            fn arbitrary(input: &mut Unstructured) -> Result<Self> {
                pick(input, $usual).map(Self)
            }
        }
    };
}

number! {
    /// Usually a number of quarters within ±4.
    Signed, |byte| Fx::from_ratio((byte + 16) % 33 - 16, 4)
}
number! {
    /// Usually a number of eighths from 1/8 to 1.
    Size, |byte| Fx::from_ratio((byte + 3) % 8 + 1, 8)
}
number! {
    /// Usually a number of eighths from 0 to 1.
    Share, |byte| Fx::from_ratio(byte % 9, 8)
}
number! {
    /// Usually a power of two from 1/4 to 256, for speeds, masses and forces.
    Scale, |byte| Fx::from_ratio(1 << ((byte + 2) % 11), 4)
}

/// A place or an offset within a few metres.
#[derive(Arbitrary, Clone, Copy, Debug)]
pub(crate) struct Point(Signed, Signed);

impl Point {
    pub(crate) fn get(self) -> Vec2 {
        Vec2::new(self.0.0, self.1.0)
    }
}

/// A velocity, force or path, from gentle to violent.
#[derive(Arbitrary, Clone, Copy, Debug)]
pub(crate) struct Push(Point, Scale);

impl Push {
    pub(crate) fn get(self) -> Vec2 {
        self.0.get() * (self.1.0 / 4)
    }
}

#[derive(Arbitrary, Clone, Copy, Debug)]
pub(crate) enum Bearing {
    Level,
    Sixteenths(u8),
    Any(u32),
}

impl Bearing {
    pub(crate) fn get(self) -> Angle {
        match self {
            Self::Level => Angle::ZERO,
            Self::Sixteenths(count) => Angle::from_ratio(count.into(), 16),
            Self::Any(bits) => Angle::from_bits(bits),
        }
    }
}

/// Up to `N` items. The length comes first, so that a mutation elsewhere leaves the list alone.
#[derive(Clone, Debug)]
pub(crate) struct Few<T, const N: usize>(pub(crate) Vec<T>);

impl<'a, T: Arbitrary<'a>, const N: usize> Arbitrary<'a> for Few<T, N> {
    fn arbitrary(input: &mut Unstructured<'a>) -> Result<Self> {
        (0..input.int_in_range(0..=N)?).map(|_| input.arbitrary()).collect::<Result<_>>().map(Self)
    }
}

/// Names something in a world by its place among the living, or now and then by an id that may be stale.
#[derive(Arbitrary, Clone, Copy, Debug)]
pub(crate) struct Pick(pub(crate) u8);

impl Pick {
    pub(crate) fn among<Id>(self, living: impl Iterator<Item = Id>, from_bits: fn(u64) -> Id) -> Id {
        let (mut living, byte): (Vec<Id>, _) = (living.collect(), u64::from(self.0));
        match self.0 {
            255 => from_bits(u64::MAX),
            ..232 if !living.is_empty() => living.swap_remove(usize::from(self.0) % living.len()),
            _ => from_bits(((byte >> 3 & 3) << 32) | (byte & 7)),
        }
    }
}
