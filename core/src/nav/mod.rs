//! Shortest paths on a grid. A path depends on the grid and its two ends alone, so every machine finds the same one.
//!
//! `grid` is the cost map, `search` is A* over it, and `frontier` keeps the search's open and closed sets in scratch
//! that the caller lends.

mod frontier;
mod grid;
mod search;

pub use frontier::PathNode;
pub use grid::{Cell, Grid};
pub use search::Path;
