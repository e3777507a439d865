//! Limits on one import. Compression, templates and tiles let a small file stand for a great deal, so whatever they
//! multiply is counted before it is made.

use std::cell::Cell;

use tickback::{FieldValue, Fx};

use crate::ImportErrorKind::TooLarge;
use crate::error::Result;

pub(crate) const MAX_FILE_BYTES: u64 = 256 << 20;
/// For groups, for classes in properties, and for files that refer to files.
const MAX_DEPTH: usize = 32;
/// Leaves room to add up several coordinates in an `Fx`.
const MAX_PIXELS: f64 = 100_000_000.0;

pub(crate) struct Budget {
    pub(crate) file_bytes: Allowance,
    pub(crate) cells: Allowance,
    pub(crate) runs: Allowance,
    shapes: Allowance,
    /// As many as a world can hold.
    level_shapes: Allowance,
    pub(crate) copied_bytes: Allowance,
}

impl Budget {
    pub(crate) fn new() -> Self {
        let allow = |limit, what| Allowance { limit, what, spent: Cell::new(0) };
        Self {
            file_bytes: allow(MAX_FILE_BYTES, "bytes in its files"),
            cells: allow(1 << 26, "cells in its layers"),
            runs: allow(1 << 24, "runs of like tiles"),
            shapes: allow(1 << 21, "shapes"),
            level_shapes: allow(1 << 20, "shapes in a level"),
            copied_bytes: allow(1 << 28, "bytes of names, fields and points, with templates and tiles filled in"),
        }
    }

    pub(crate) fn start_level(&self) {
        self.level_shapes.spent.set(0);
    }

    /// Counts shapes as the engine does, with outlines and chains cut up.
    pub(crate) fn spend_shapes(&self, count: usize) -> Result<()> {
        self.level_shapes.spend(count)?;
        self.shapes.spend(count)
    }
}

pub(crate) struct Allowance {
    limit: u64,
    what: &'static str,
    spent: Cell<u64>,
}

impl Allowance {
    pub(crate) fn spend(&self, amount: impl TryInto<u64>) -> Result<()> {
        self.spent.set(self.spent.get().saturating_add(amount.try_into().unwrap_or(u64::MAX)));
        if self.spent.get() > self.limit {
            return Err(TooLarge.error(format_args!("the map is too large: the limit is {} {}", self.limit, self.what)));
        }
        Ok(())
    }
}

pub(crate) fn check_depth(depth: usize, what: &str) -> Result<()> {
    if depth > MAX_DEPTH {
        return Err(TooLarge.error(format_args!("{what} are nested more than {MAX_DEPTH} deep")));
    }
    Ok(())
}

/// A length or a coordinate. A double holds every digit that the editors write.
pub(crate) fn pixels(value: impl Into<f64>) -> Result<Fx> {
    match value.into() {
        value if value.abs() <= MAX_PIXELS => Ok(Fx::from_f64(value)),
        value => Err(TooLarge.error(format_args!("{value} is not within {MAX_PIXELS} pixels of the origin"))),
    }
}

/// The value of a custom field. One that an `Fx` cannot hold is kept as text, for the game to read.
pub(crate) fn decimal(value: f64) -> FieldValue {
    if value.abs() <= f64::from(i32::MAX) {
        FieldValue::Number(Fx::from_f64(value))
    } else {
        FieldValue::Text(value.to_string())
    }
}
