//! Checks made while a file is read. A format such as TOML knows where it is then, so a refusal gets its line.
//!
//! Together they accept only what the engine does, so no file that reads can stop a match later.

use core::fmt;
use core::marker::PhantomData;
use core::ops::{Deref, RangeInclusive};

use serde::de::{self, Deserializer};
use serde::{Deserialize, Serialize};
use tickback::{Error, Fx, Mover, Vec2, deserialize_checked, fx};

/// Reads a field and puts it to `check`.
pub(super) fn checked<'de, D: Deserializer<'de>, T: Deserialize<'de>>(
    deserializer: D,
    check: impl FnOnce(&T) -> Result<(), Error>,
) -> Result<T, D::Error> {
    deserialize_checked(deserializer, |value| check(&value).map(|()| value))
}

/// Declares a reader for each kind of number, with its name in messages and its range.
macro_rules! numbers {
    ($($reader:ident: $type:ty, $name:literal, $min:literal..=$max:literal;)*) => {$(
        pub(super) fn $reader<'de, D: Deserializer<'de>>(deserializer: D) -> Result<$type, D::Error> {
            checked(deserializer, |value: &$type| Error::check_range($name, value.to_fx(), fx!($min)..=fx!($max)))
        }
    )*};
}

numbers! {
    speed: Fx, "speed (metres a second)", 0..=100;
    acceleration: Fx, "acceleration (metres a second squared)", 0..=500;
    size: Fx, "size (metres)", 0.1..=5;
    sag: Fx, "sag (metres)", 0.1..=10;
    chain: Fx, "length (metres)", 1..=30;
    mass: Fx, "mass (kilograms)", 0.1..=100;
    factor: Fx, "factor", 0..=10;
    arc: Fx, "swing (degrees)", 0..=80;
    bearing: Fx, "angle (degrees)", -180..=180;
    damage: u16, "damage", 0..=999;
    ticks: u16, "duration (ticks)", 1..=3600;
    period: u16, "period (ticks)", 60..=3600;
    planks: u16, "number of planks", 2..=24;
    items: u16, "number of items", 0..=8;
}

trait Number {
    fn to_fx(&self) -> Fx;
}

impl Number for Fx {
    fn to_fx(&self) -> Fx {
        *self
    }
}

impl Number for u16 {
    fn to_fx(&self) -> Fx {
        Fx::from_int((*self).into())
    }
}

pub(super) fn check_within(point: Vec2, limit: Fx) -> Result<(), Error> {
    Error::check_range("x (metres)", point.x, -limit..=limit)?;
    Error::check_range("y (metres)", point.y, -limit..=limit)
}

/// Nothing is placed further than this from the origin, along either axis.
const STAGE_LIMIT: Fx = fx!(200);

pub(super) fn point<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec2, D::Error> {
    checked(deserializer, |&point| check_within(point, STAGE_LIMIT))
}

pub(super) fn points<'de, D: Deserializer<'de>, const N: usize>(deserializer: D) -> Result<List<Vec2, N>, D::Error> {
    checked(deserializer, |list: &List<Vec2, N>| list.iter().try_for_each(|&point| check_within(point, STAGE_LIMIT)))
}

/// Over the shortest period, this needs less than the engine's top speed.
pub(super) fn travel<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec2, D::Error> {
    checked(deserializer, |&travel| check_within(travel, fx!(50)))
}

pub(super) fn ends<'de, D: Deserializer<'de>>(deserializer: D) -> Result<List<Vec2, 2>, D::Error> {
    const SPAN: RangeInclusive<Fx> = fx!(1)..=fx!(40);
    checked(deserializer, |ends: &List<Vec2, 2>| {
        let [left, right] = ends[..] else { return Err(Error::Refused("a bridge needs 2 ends")) };
        check_within(left, STAGE_LIMIT).and(check_within(right, STAGE_LIMIT))?;
        Error::check_range("span from left end to right end (metres)", right.x - left.x, SPAN)?;
        Error::check_range("distance between the ends (metres)", left.distance(right), SPAN)
    })
}

pub(super) fn mover<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Mover, D::Error> {
    checked(deserializer, Mover::check)
}

/// Up to `N` entries. A longer list in a file is refused with that limit.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(transparent)]
pub struct List<T, const N: usize>(pub heapless::Vec<T, N>);

impl<T, const N: usize> Default for List<T, N> {
    fn default() -> Self {
        Self(heapless::Vec::new())
    }
}

impl<T, const N: usize, const M: usize> From<[T; M]> for List<T, N> {
    fn from(entries: [T; M]) -> Self {
        Self(heapless::Vec::from_array(entries))
    }
}

impl<T, const N: usize> Deref for List<T, N> {
    type Target = [T];
    fn deref(&self) -> &[T] {
        &self.0
    }
}

impl<'de, T: Deserialize<'de>, const N: usize> Deserialize<'de> for List<T, N> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_seq(Entries(PhantomData))
    }
}

struct Entries<T, const N: usize>(PhantomData<T>);

impl<'de, T: Deserialize<'de>, const N: usize> de::Visitor<'de> for Entries<T, N> {
    type Value = List<T, N>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a list")
    }

    fn visit_seq<A: de::SeqAccess<'de>>(self, mut entries: A) -> Result<Self::Value, A::Error> {
        let mut list = List::default();
        while let Some(entry) = entries.next_element()? {
            list.0.push(entry).map_err(|_| de::Error::custom(format_args!("this list holds at most {N} entries")))?;
        }
        Ok(list)
    }
}
