//! Asking what lies along a path or in a place. Queries change nothing, and only the `_vec` forms allocate.
//!
//! The trees only nominate shapes. Each is then judged alone and ranked by its own result and index, so no answer
//! depends on the trees' history.

mod cast;
mod filter;
mod found;
mod overlap;
mod pair;

pub use cast::Hit;
pub(super) use cast::{Scene, Sweep};
pub use filter::Filter;
pub use found::{Found, FoundIter};
use found::{Ranked, Results};
pub use pair::Gap;

use super::limits::MAX_STATIC_SIZE;
use super::state::State;
use super::tree::Tree;
use super::{Shape, World};
use crate::geometry::{Bounds, Convex};
use crate::math::Unit;
use crate::{Error, Vec2};

impl Shape {
    /// The checked outline, around the origin.
    pub(super) fn to_convex(self) -> Result<Convex, Error> {
        Ok(Convex::new(&self.to_hull(MAX_STATIC_SIZE)?, Unit::X, |point| point))
    }
}

impl State<'_> {
    /// A live shape as it lies, measured from `origin`, which is not far from it.
    pub(super) fn convex(&self, shape: u32, origin: Vec2) -> Convex {
        let record = &self.shapes[shape];
        let (motion, bulk) = (&self.motions[record.links.body], &self.bodies[record.links.body].bulk);
        Convex::new(&record.hull, motion.rotation, |point| motion.locate(point, bulk).minus(origin))
    }
}

impl World<'_> {
    /// Visits, in no set order, each shape whose box `may_hold` accepts. It must accept any box around one it accepts.
    pub(super) fn nominate(&self, may_hold: impl Fn(&Bounds) -> bool, mut visit: impl FnMut(u32)) {
        for tree in [Tree::Level, Tree::Moving] {
            let exact = |shape: u32| {
                if may_hold(&self.broad_phase.proxies[shape as usize].bounds) {
                    visit(shape);
                }
            };
            self.broad_phase.nearby.forest.search(tree, |cover| may_hold(&cover.to_bounds()), exact);
        }
    }
}
