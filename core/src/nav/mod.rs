//! Paths, steering and sight on a grid. Each answer depends on the grid and the question alone, so every machine finds
//! the same one, whatever it has cached.
//!
//! | file | job |
//! |---|---|
//! | `grid` | the cost map |
//! | `search`, `frontier` | A* in scratch that the caller lends |
//! | `coarse`, `area` | the number formats of the files below |
//! | `footprint` | the grid as a unit of some width meets it |
//! | `flow_field` | Dijkstra's search from a goal, which goes on when asked, and is repaired when costs change |
//! | `line` | whether a unit can walk straight |
//! | `routes` | the cache of flow fields, and the headings and smoothed paths that are read from them |
//! | `neighbours`, `avoidance` | who is near a unit, and how it steers round them |
//! | `shadows`, `lookouts` | what is seen from one cell, and by a whole team |
//! | `walls` | wall cells merged into rectangles |

mod frontier;
mod grid;
mod search;

pub use frontier::PathNode;
pub use grid::{Cell, Grid};
pub use search::Path;

#[cfg(feature = "alloc")]
pub(crate) mod area;
#[cfg(feature = "alloc")]
pub(crate) mod avoidance;
#[cfg(feature = "alloc")]
pub(crate) mod coarse;
#[cfg(feature = "alloc")]
mod flow_field;
#[cfg(feature = "alloc")]
mod footprint;
#[cfg(feature = "alloc")]
pub(crate) mod line;
#[cfg(feature = "alloc")]
pub(crate) mod lookouts;
#[cfg(feature = "alloc")]
pub(crate) mod neighbours;
#[cfg(feature = "alloc")]
pub(crate) mod routes;
#[cfg(feature = "alloc")]
pub(crate) mod shadows;
#[cfg(feature = "alloc")]
pub(crate) mod walls;
