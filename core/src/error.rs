//! Why a call was refused.

use core::ops::RangeInclusive;

use crate::math::{Fx, Vec2};

/// Why a call was refused. A refused call changes nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A value lies outside what the engine supports.
    #[error("{field} {value} is outside {min}..={max}{hint}")]
    #[non_exhaustive]
    OutOfRange {
        /// What the value was for.
        field: &'static str,
        /// The value given.
        value: Fx,
        /// The lowest value allowed.
        min: Fx,
        /// The highest value allowed.
        max: Fx,
        /// The likely cause, ready to append to the message. May be empty.
        hint: &'static str,
    },
    /// A definition makes no sense, whatever its size.
    #[error("{0}")]
    Invalid(&'static str),
    /// An outline crosses itself or one of its holes, or two holes cross.
    #[error("an outline crosses itself near {at:?}: see the edges that start at {first:?} and {second:?}")]
    #[non_exhaustive]
    SelfCrossing {
        /// Where they cross.
        at: Vec2,
        /// Where one of the edges starts.
        first: Vec2,
        /// Where the other starts.
        second: Vec2,
    },
    /// A hole lies outside its outline, or inside another hole.
    #[error(
        "the hole with a corner at {at:?} lies outside its outline or in another hole; make it an outline of its own"
    )]
    #[non_exhaustive]
    StrayHole {
        /// One of the hole's corners.
        at: Vec2,
    },
    /// An id names something that was removed, or that this world never held.
    #[error("no {what} has the id {index}v{generation}: it was removed, rolled back, or belongs to another world")]
    #[non_exhaustive]
    StaleId {
        /// The kind of id.
        what: &'static str,
        /// The id's slot.
        index: u32,
        /// The id's generation.
        generation: u32,
    },
    /// A pool has no room left.
    #[error("there is room for only {capacity} {what}; raise the capacity")]
    #[non_exhaustive]
    Full {
        /// What the pool holds.
        what: &'static str,
        /// How many it can hold.
        capacity: u32,
    },
    /// Something that the engine derives has outgrown borrowed storage, or the engine's own limit.
    #[error("there is room for only {capacity} {what}, and {needed} are needed")]
    #[non_exhaustive]
    OutOfRoom {
        /// What the pool holds.
        what: &'static str,
        /// How many there had to be room for.
        needed: u32,
        /// How many there is room for.
        capacity: u32,
    },
    /// Borrowed memory or an output buffer is too short.
    #[error("{what} needs {needed} bytes but has {available}")]
    #[non_exhaustive]
    TooSmall {
        /// What the bytes were for.
        what: &'static str,
        /// The length that would do.
        needed: usize,
        /// The length given.
        available: usize,
    },
    /// A snapshot and a world were made with different capacities.
    #[error("the snapshot and the world have different capacities; portable bytes can move state between them")]
    CapacityMismatch,
    /// A snapshot was restored before anything was saved into it.
    #[error("nothing has been saved into this snapshot")]
    EmptySnapshot,
    /// Portable bytes are cut short, altered, or not what the call reads.
    #[error("damaged bytes: {0}")]
    Damaged(&'static str),
    /// Portable bytes come from a later release.
    #[error("the bytes have format version {found}, and this release reads up to {supported}; upgrade Tickback")]
    #[non_exhaustive]
    NewerFormat {
        /// The version in the bytes.
        found: u16,
        /// The latest version that this release reads.
        supported: u16,
    },
    /// A delta was applied to other bytes than those that it was made against.
    #[error("the delta was made against another baseline; both ends must keep the same portable bytes")]
    WrongBaseline,
    /// A game's own refusal, such as of a setup that it cannot play.
    #[error("{0}")]
    Refused(&'static str),
}

impl Error {
    /// Refuses `value` with [`Error::OutOfRange`] unless it lies in `range`. Games can check their own tuning with it.
    pub fn check_range(field: &'static str, value: Fx, range: RangeInclusive<Fx>) -> Result<(), Self> {
        Self::check_hinted(field, value, range, "")
    }

    /// As `check_range`, for a length. The usual cause of one too large is typing pixels.
    pub(crate) fn check_length(field: &'static str, value: Fx, range: RangeInclusive<Fx>) -> Result<(), Self> {
        let too_large = value.abs() > *range.end();
        let hint = if too_large { "; lengths are metres, not pixels" } else { "; lengths are metres" };
        Self::check_hinted(field, value, range, hint)
    }

    /// As `check_range`, for a whole number.
    pub(crate) fn check_count(field: &'static str, value: u32, range: RangeInclusive<u32>) -> Result<(), Self> {
        let fx = |count: u32| Fx::from_int(count.try_into().unwrap_or(i32::MAX));
        Self::check_range(field, fx(value), fx(*range.start())..=fx(*range.end()))
    }

    pub(crate) fn check_hinted(
        field: &'static str,
        value: Fx,
        range: RangeInclusive<Fx>,
        hint: &'static str,
    ) -> Result<(), Self> {
        if range.contains(&value) {
            return Ok(());
        }
        Err(Self::OutOfRange { field, value, min: *range.start(), max: *range.end(), hint })
    }
}
