//! Shortest paths on a grid. A path depends on the grid and its two ends alone, so every machine finds the same one.

mod frontier;
mod grid;
mod search;

pub use frontier::PathNode;
pub use grid::{Cell, Grid};
pub use search::Path;
