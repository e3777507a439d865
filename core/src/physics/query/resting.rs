//! Shape casts that start at rest on a surface.
//!
//! The solver leaves a resting shape a few millimetres inside its support. An exact cast from there hits the support at
//! distance zero in every direction, and hits the side of each further tile or segment of the same surface (a ghost
//! collision). So a cast first collects the contact planes of the shapes that it rests on. If its path does not enter
//! one of those planes, it cannot go any deeper into a shape that lies behind the plane, and hits on such shapes are
//! dropped. A cast that rests on nothing has no planes, and stays exact.

use crate::geometry::{Convex, Impact, Path, SLOP, Separation};
use crate::math::{UNIT_BITS, Unit};
use crate::{Fx, fx};

/// The deepest overlap that counts as resting on a shape, rather than being inside it.
pub(crate) const MAX_RESTING_DEPTH: Fx = fx!(0.0075);
/// A shape that stands out from a plane by no more than this is part of the same surface.
const FLUSH: Fx = fx!(0.001);
/// cos 1.8°, with `UNIT_BITS`: how far a resting polygon may be tilted against the face under it.
const MAX_TILT_COS: i64 = (1 << UNIT_BITS) - (1 << (UNIT_BITS - 11));
/// cos 0.9°, with `UNIT_BITS`: how far a link of uneven ground may be tilted against a path that follows that ground.
const UNEVEN_COS: i64 = (1 << UNIT_BITS) - (1 << (UNIT_BITS - 13));
const MAX_PLANES: usize = 8;

/// The contact planes of a shape at the start of its cast, each as the shape's separation from it.
pub(crate) struct RestingPlanes {
    /// Deepest first, with distinct normals. The content does not depend on the order in which shapes are added.
    planes: heapless::Vec<Separation, MAX_PLANES>,
}

impl RestingPlanes {
    pub(crate) const fn new() -> Self {
        Self { planes: heapless::Vec::new() }
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.planes.is_empty()
    }

    /// Whether a mover is within `SLOP` of a shape, and overlaps it by at most `max_depth`.
    pub(crate) fn rests(contact: Separation, max_depth: Fx) -> bool {
        (-max_depth..=SLOP).contains(&contact.distance)
    }

    /// Adds the planes of `target`, if `mover` [rests](Self::rests) on it.
    pub(crate) fn add(&mut self, mover: &Convex, target: &Convex, max_depth: Fx) {
        let contact = target.separation(mover);
        if !Self::rests(contact, max_depth) {
            return;
        }
        self.insert(contact);
        // The best axis may be the mover's own face, slightly tilted. A cast along the surface follows the target's.
        if let Some(normal) = target.nearest_face(contact.normal)
            && normal.cosine(contact.normal) >= MAX_TILT_COS
        {
            self.insert(Separation { normal, ..contact });
        }
    }

    /// Adds a plane parallel to `path` on each side where one is nearly so.
    ///
    /// A round shape rests on a single link, whose plane soon parts from ground that is uneven by under `FLUSH`. Whatever
    /// lies behind the new plane is never overlapped by more than `FLUSH` beyond the depth at the start.
    pub(crate) fn follow(&mut self, path: &Path) {
        for normal in [path.left(), -path.left()] {
            if let Some(&plane) = self.planes.iter().find(|plane| plane.normal.cosine(normal) >= UNEVEN_COS) {
                self.insert(Separation { normal, ..plane });
            }
        }
    }

    fn insert(&mut self, plane: Separation) {
        let rank = |plane: &Separation| (plane.distance, -plane.normal.y, plane.normal.x);
        self.planes.retain(|old| old.normal != plane.normal || old.distance <= plane.distance);
        let place = self.planes.partition_point(|old| rank(old) < rank(&plane));
        if place < MAX_PLANES && self.planes.iter().all(|old| old.normal != plane.normal) {
            self.planes.truncate(MAX_PLANES - 1);
            let inserted = self.planes.insert(place, plane);
            debug_assert!(inserted.is_ok(), "the truncation leaves room");
        }
    }

    /// Drops or corrects the exact `impact` of `mover` on `target`.
    pub(crate) fn filter(&self, path: &Path, mover: &Convex, target: &Convex, impact: Impact) -> Option<Impact> {
        let is_behind =
            |plane: &&Separation| target.clearance(mover, plane.normal) >= plane.distance.min(Fx::ZERO) - FLUSH;
        let mut surface = None::<Unit>;
        for plane in self.planes.iter().filter(is_behind) {
            if !path.sinks_into(plane.normal, SLOP) {
                return None;
            }
            surface = surface.or(Some(plane.normal));
        }
        // At a seam, the shortest way out of a tile may be through its side. The deepest plane is the surface itself.
        Some(Impact { normal: surface.filter(|_| impact.distance == 0).unwrap_or(impact.normal), ..impact })
    }
}
