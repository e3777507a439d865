//! Collision detection: which shapes touch or are about to, and what each body's path crossed.
//!
//! | file | job |
//! |---|---|
//! | `active` | the bodies that take part in a step, and their sweeps |
//! | `proxy`, `tree`, `neighbours`, `broad_phase` | each shape's place in the world, and the shapes near it |
//! | `awake_pairs`, `sweep_and_prune` | the awake shapes that are near each other |
//! | `pairing`, `clearances`, `crowd` | from the nominated pairs and the last step's contacts to this step's |
//! | `narrow_phase`, `turning`, `surfaces` | measuring one pair, and deciding whether it may push |
//! | `time_of_impact`, `deflection`, `sensors` | after the solve, what the bodies' real paths crossed |
//! | `crossings` | what characters crossed between two steps |

pub(crate) mod active;
mod awake_pairs;
pub(crate) mod broad_phase;
mod clearances;
pub(crate) mod crossings;
pub(crate) mod crowd;
mod deflection;
pub(crate) mod narrow_phase;
pub(crate) mod neighbours;
pub(crate) mod pairing;
pub(crate) mod proxy;
pub(crate) mod sensors;
pub(crate) mod surfaces;
mod sweep_and_prune;
pub(crate) mod time_of_impact;
pub(crate) mod tree;
mod turning;
mod validate;
