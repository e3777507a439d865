//! Casts, overlap tests, distance queries, contacts and what an explosion reaches. Queries change nothing, and only the `_vec` forms allocate.
//!
//! The broad-phase trees only supply candidates. Each gets an exact test, and results are ordered by distance and shape
//! index, so no answer depends on the trees' layout.

pub(crate) mod cast;
pub(crate) mod contacts;
pub(crate) mod explosion;
pub(crate) mod filter;
pub(crate) mod found;
mod nearest;
mod overlap;
pub(crate) mod pair;
pub(crate) mod past;
pub(crate) mod resting;
#[cfg(all(test, feature = "alloc"))]
pub(crate) mod unpruned;

use core::fmt;

use crate::geometry::{Bounds, Convex, Placed};
use crate::math::Unit;
use crate::math::lanes::prefetch;
use crate::physics::collide::broad_phase::BroadPhase;
use crate::physics::collide::proxy::Proxy;
use crate::physics::collide::tree::{CoarseBounds, Tree};
use crate::physics::model::limits::MAX_STATIC_SIZE;
use crate::physics::model::state::State;
use crate::{Error, Shape, Vec2};

/// All that a query reads of a world.
#[derive(Clone, Copy)]
pub(crate) struct Scene<'w> {
    pub(crate) state: &'w State<'w>,
    pub(crate) broad_phase: &'w BroadPhase<'w>,
}

impl fmt::Debug for Scene<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Scene").field("steps", &self.state.header.steps).finish_non_exhaustive()
    }
}

impl Shape {
    /// The checked outline, around the origin.
    #[inline(always)]
    #[expect(clippy::wrong_self_convention, reason = "a shape is too large to copy for each query")]
    pub(crate) fn to_convex(&self) -> Result<Convex, Error> {
        if let Some(convex) = self.unmoved_geometry().and_then(|geometry| Convex::plain(geometry, MAX_STATIC_SIZE)) {
            return Ok(convex);
        }
        Ok(Convex::new(&self.to_hull(MAX_STATIC_SIZE)?, Unit::X, |point| point))
    }
}

impl State<'_> {
    /// A live shape at its present pose, relative to `origin`, which must be within 2^25 m of it.
    pub(crate) fn convex(&self, shape: u32, origin: Vec2) -> Convex {
        let record = &self.shapes[shape];
        let (motion, mass_data) = (&self.motions[record.links.body], &self.bodies[record.links.body].mass_data);
        Convex::new(&record.hull, motion.rotation, |point| motion.locate(point, mass_data).minus(origin))
    }
}

impl<'w> Scene<'w> {
    #[inline]
    pub(crate) fn proxy(&self, shape: u32) -> &'w Proxy {
        &self.broad_phase.proxies[shape as usize]
    }

    /// Asks at once for a shape's records, which would else come from memory one piece after another.
    #[inline(always)]
    fn prefetch(&self, shape: u32) {
        prefetch(self.proxy(shape));
        prefetch(&self.state.shapes[shape]);
        self.state.shapes.prefetch_generation(shape);
    }

    /// The same for what a hit reads of the shape's body. It waits for the shape's proxy.
    #[inline(always)]
    fn prefetch_body(&self, shape: u32) {
        let (state, body) = (self.state, self.proxy(shape).body);
        prefetch(&state.motions[body].center);
        prefetch(&state.bodies[body].mass_data.center);
        prefetch(&state.bodies[body].tag);
        state.bodies.prefetch_generation(body);
    }

    /// A live shape at its present pose, in the world's frame.
    #[inline(always)]
    fn placed(&self, shape: u32) -> Placed<'w> {
        let (state, proxy) = (self.state, self.proxy(shape));
        let (motion, mass_data) = (&state.motions[proxy.body], &state.bodies[proxy.body].mass_data);
        Placed::new(&state.shapes[shape].hull, proxy.rotation, &mass_data.center, &motion.center, proxy.center)
    }

    /// Visits, in no set order, each shape that is in one of `layers` and whose box overlaps `area`.
    pub(crate) fn for_each_candidate(&self, area: &Bounds, layers: u32, visit: &mut dyn FnMut(u32)) {
        let (trees, coarse) = (&self.broad_phase.neighbours.trees, CoarseBounds::around(area));
        for tree in [Tree::Level, Tree::Moving] {
            let exact = |shape: u32| {
                if self.proxy(shape).bounds.overlaps(area) {
                    visit(shape);
                }
                true
            };
            trees.query_while(tree, coarse, |label| label.layers & layers != 0, exact);
        }
    }
}
