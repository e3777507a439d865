//! A half-edge mesh, and its Delaunay triangulation by incremental insertion with Lawson's flips.
//!
//! Half-edges `e` and `e ^ 1` are the two directions of one edge. Each belongs to the face on its left, and holds that
//! face's data. An edge keeps its index when it is flipped, so lists of edges stay valid.

use core::ops::{Index, IndexMut};

use bytemuck::Zeroable;

use crate::geometry::Bounds;
use crate::geometry::polyline::orientation;
use crate::{Fx, Rng, Vec2};

#[derive(Clone, Copy, Zeroable)]
pub(super) struct Vertex {
    pub(super) point: Vec2,
    /// Its index among all the points that were given.
    pub(super) source: u32,
    /// The vertex that stands for all those on this point.
    pub(super) welded_to: u32,
    /// Any half-edge that starts here.
    pub(super) edge: u32,
    /// Another vertex lies on the same point.
    pub(super) is_shared: bool,
    /// It is the copy of a ring's first vertex that closes the ring.
    pub(super) ends_ring: bool,
    /// An edge of the simplified outline ends here.
    pub(super) is_used: bool,
    /// The winding number of a wide region beside it, if that is neither 0 nor 1.
    pub(super) stray_winding: i8,
}

/// On both halves: the edge is part of the outline or of the enclosing triangle, and is never flipped.
pub(super) const CONSTRAINED: u16 = 1;
/// On both halves: see `Edge::is_bent`.
pub(super) const BENT: u16 = 2;
/// On the even half: the edge is on the stack of `restore_delaunay`.
const QUEUED: u16 = 4;
/// On a face: its winding number is known.
pub(super) const WOUND: u16 = 8;
/// On a face: its region has been measured.
pub(super) const MEASURED: u16 = 16;
/// On a face: its region is too wide to be an artefact of rounding or simplification.
pub(super) const WIDE: u16 = 32;
/// On a face: it is, or is part of, a piece that has yet to be given out.
pub(super) const SOLID: u16 = 64;

/// A half-edge of the face outside the enclosing triangle.
pub(super) const OUTSIDE: u32 = 1;

#[derive(Clone, Copy, Zeroable)]
pub(super) struct HalfEdge {
    /// The vertex that it starts at.
    pub(super) origin: u32,
    /// The next one anticlockwise around its face.
    pub(super) next: u32,
    pub(super) flags: u16,
    /// The winding number on its left, less that on its right.
    pub(super) weight: i8,
    /// The winding number on its left.
    pub(super) winding: i8,
}

impl HalfEdge {
    pub(super) fn has(&self, flags: u16) -> bool {
        self.flags & flags != 0
    }
}

pub(super) struct Mesh<'a> {
    pub(super) vertices: &'a mut [Vertex],
    half_edges: &'a mut [HalfEdge],
    /// How many half-edges are in use.
    pub(super) len: u32,
}

impl Index<u32> for Mesh<'_> {
    type Output = HalfEdge;
    fn index(&self, edge: u32) -> &HalfEdge {
        &self.half_edges[edge as usize]
    }
}

impl IndexMut<u32> for Mesh<'_> {
    fn index_mut(&mut self, edge: u32) -> &mut HalfEdge {
        &mut self.half_edges[edge as usize]
    }
}

impl<'a> Mesh<'a> {
    /// Triangulates the distinct vertices in `order`, inside a triangle that takes the last three slots of `vertices`.
    ///
    /// `order` follows a space-filling curve. Each round inserts a random sample along it, twice as large as the last (a
    /// biased randomised insertion order), so both the walk to a point and the flips around it are short on average.
    pub(super) fn delaunay(
        vertices: &'a mut [Vertex],
        half_edges: &'a mut [HalfEdge],
        bounds: Bounds,
        order: &[u32],
        stack: &mut [u32],
    ) -> Self {
        debug_assert!(u32::try_from(half_edges.len()).is_ok());
        let (first, size) = (vertices.len() as u32 - 3, bounds.size() + Fx::ONE);
        let mut mesh = Self { vertices, half_edges, len: 0 };
        // The size is under 2^53 raw, so any two vertices differ by under 2^56.
        for (vertex, [x, y]) in (first..).zip([[-1, -1], [4, -1], [-1, 4]]) {
            mesh.vertices[vertex as usize].point = bounds.min + Vec2::new(size * x, size * y);
        }
        let sides = [0, 1, 2].map(|i| mesh.add_edge(first + i, first + (i + 1) % 3));
        mesh.link(sides);
        mesh.link([sides[2] ^ 1, sides[1] ^ 1, sides[0] ^ 1]);
        sides.into_iter().for_each(|side| mesh.set_on_edge(side, CONSTRAINED));

        let mut near = sides[0];
        let rounds = order.len().max(1).ilog2();
        for round in (0..=rounds).rev() {
            // Each round draws the same numbers, so each vertex is in exactly one.
            let mut rng = Rng::new(0);
            for &vertex in order.iter().filter(|_| rng.next_u32().trailing_zeros().min(rounds) == round) {
                mesh.insert_vertex(vertex, near, stack);
                near = mesh.vertices[vertex as usize].edge;
            }
        }
        mesh
    }

    pub(super) fn point(&self, vertex: u32) -> Vec2 {
        self.vertices[vertex as usize].point
    }

    pub(super) fn start(&self, edge: u32) -> Vec2 {
        self.point(self[edge].origin)
    }

    pub(super) fn end(&self, edge: u32) -> Vec2 {
        self.start(edge ^ 1)
    }

    /// The half-edges of a triangular face, from `edge`.
    pub(super) fn triangle(&self, edge: u32) -> [u32; 3] {
        let next = self[edge].next;
        debug_assert_eq!(self[self[next].next].next, edge);
        [edge, next, self[next].next]
    }

    pub(super) fn set_on_edge(&mut self, edge: u32, flags: u16) {
        self[edge].flags |= flags;
        self[edge ^ 1].flags |= flags;
    }

    pub(super) fn set_on_triangle(&mut self, edge: u32, flags: u16) {
        self.triangle(edge).into_iter().for_each(|side| self[side].flags |= flags);
    }

    /// Moves an edge to other vertices. The caller links it into faces.
    pub(super) fn set_ends(&mut self, edge: u32, from: u32, to: u32) {
        (self[edge].origin, self[edge ^ 1].origin) = (from, to);
    }

    /// Makes three half-edges a face.
    pub(super) fn link(&mut self, [a, b, c]: [u32; 3]) {
        for (edge, next) in [(a, b), (b, c), (c, a)] {
            debug_assert_eq!(self[edge ^ 1].origin, self[next].origin);
            self[edge].next = next;
            self.vertices[self[edge].origin as usize].edge = edge;
        }
    }

    fn add_edge(&mut self, from: u32, to: u32) -> u32 {
        let edge = self.len;
        self.len += 2;
        self.set_ends(edge, from, to);
        edge
    }

    fn insert_vertex(&mut self, vertex: u32, near: u32, stack: &mut [u32]) {
        let point = self.point(vertex);
        let side_of = |mesh: &Self, edge| orientation(mesh.start(edge), mesh.end(edge), point);
        // A visibility walk, which cannot cycle in a Delaunay triangulation.
        let mut sides = self.triangle(near);
        while let Some(&exit) = sides.iter().find(|&&side| side_of(self, side) < 0) {
            sides = self.triangle(exit ^ 1);
        }
        let spokes = sides.map(|side| self.add_edge(vertex, self[side].origin));
        (0..3).for_each(|i| self.link([spokes[i], sides[i], spokes[(i + 1) % 3] ^ 1]));
        stack[..3].copy_from_slice(&sides);
        let mut len = 3;
        // A point on an edge has made a flat triangle, which one flip removes.
        if let Some(i) = sides.iter().position(|&side| side_of(self, side) == 0) {
            [_, stack[i], stack[3]] = self.triangle(sides[i] ^ 1);
            len = 4;
            self.flip(sides[i]);
        }
        self.restore_delaunay(stack, len);
    }

    /// Replaces an edge by the other diagonal of its two triangles, and returns the four edges around them.
    fn flip(&mut self, edge: u32) -> [u32; 4] {
        let ([_, bc, ca], [_, ad, db]) = (self.triangle(edge), self.triangle(edge ^ 1));
        self.set_ends(edge, self[ca].origin, self[db].origin);
        self.link([edge, db, bc]);
        self.link([edge ^ 1, ca, ad]);
        [bc, ca, ad, db]
    }

    /// Flips the distinct edges in `stack[..len]`, and those that each flip disturbs, until all are locally Delaunay.
    /// No edge is on the stack twice, so it needs no more room than there are edges.
    pub(super) fn restore_delaunay(&mut self, stack: &mut [u32], mut len: usize) {
        stack[..len].iter().for_each(|&edge| self[edge & !1].flags |= QUEUED);
        while len > 0 {
            len -= 1;
            let edge = stack[len];
            self[edge & !1].flags &= !QUEUED;
            let apex = |edge: u32| self.end(self[edge].next);
            if self[edge].has(CONSTRAINED) || !in_circle([self.start(edge), self.end(edge), apex(edge)], apex(edge ^ 1))
            {
                continue;
            }
            for side in self.flip(edge) {
                if !self[side & !1].has(QUEUED) {
                    self[side & !1].flags |= QUEUED;
                    stack[len] = side;
                    len += 1;
                }
            }
        }
    }
}

/// Whether `point` is strictly inside the circle through an anticlockwise triangle. It is exact.
///
/// With the corners measured from `point`, that is when `|a|² (b × c) + |b|² (c × a) + |c|² (a × b)` is positive. Each
/// factor has up to 113 bits, so they are multiplied as two digits in base 2^56.
fn in_circle(triangle: [Vec2; 3], point: Vec2) -> bool {
    const DIGIT_BITS: u32 = 56;
    const DIGIT_MASK: i128 = (1 << DIGIT_BITS) - 1;
    let digits = |value: i128| {
        debug_assert!(i64::try_from(value >> DIGIT_BITS).is_ok());
        [(value >> DIGIT_BITS) as i64, (value & DIGIT_MASK) as i64]
    };
    let product = |a: i64, b: i64| i128::from(a) * i128::from(b);
    let [a, b, c] = triangle.map(|corner| corner.minus(point));
    let (mut high, mut middle, mut low) = (0, 0, 0);
    for (own, next, last) in [(a, b, c), (b, c, a), (c, a, b)] {
        let (lift, area) = (digits(own.dot_wide(own)), digits(next.perp().dot_wide(last)));
        high += product(lift[0], area[0]);
        middle += product(lift[0], area[1]) + product(lift[1], area[0]);
        low += product(lift[1], area[1]);
    }
    middle += low >> DIGIT_BITS;
    high += middle >> DIGIT_BITS;
    high > 0 || high == 0 && (middle | low) & DIGIT_MASK != 0
}
