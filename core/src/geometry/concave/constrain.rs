//! Forcing the outline's edges into the triangulation, which stays constrained Delaunay.
//!
//! Rounding, a shaky hand and simplification all make edges cross by a hair. Such a crossing is mended by bending one edge
//! through the nearest end of the other, so no point is added. That end lies within the circle whose diameter is the bent
//! edge, so both new edges are shorter, and mending comes to an end.

use super::Fault;
use super::HAIRLINE;
use super::mesh::{BENT, CONSTRAINED, Mesh};
use super::rings::Edge;
use crate::geometry::polyline::{Segment, orientation, squared};
use crate::{Fx, Rng, fx};

/// The deepest crossing that is mended: 1 mm in the drawing, and the tolerance of simplification for each edge.
const MAX_OVERSHOOT: Fx = fx!(0.003);
/// An outline that needs more mending than this for each of its edges is a scribble, and is refused.
const MENDS_PER_EDGE: usize = 16;

/// Inserts `edges[..len]`. The rest of `edges` is room for those that mending splits.
pub(super) fn insert_edges(
    mesh: &mut Mesh<'_>,
    edges: &mut [Edge],
    mut len: usize,
    work: &mut [u32],
) -> Result<(), Fault> {
    // In random order, the first edges cut the mesh into parts, and later ones have few triangles to cross.
    let mut rng = Rng::new(0);
    debug_assert!(u32::try_from(len).is_ok());
    (1..len).for_each(|index| edges.swap(index, rng.below(index as u32 + 1) as usize));

    let mut mends_left = len * MENDS_PER_EDGE;
    while len > 0 {
        len -= 1;
        let mut edge = edges[len];
        // Finding the way out of a vertex takes a turn around it, and many rings may meet at a shared one.
        if mesh.vertices[edge.from as usize].is_shared {
            edge = Edge { from: edge.to, to: edge.from, weight: edge.weight.wrapping_neg(), ..edge };
        }
        let Err(crossed) = insert_edge(mesh, &mut edge, work) else { continue };
        let (from, to) = (mesh[crossed].origin, mesh[crossed ^ 1].origin);
        let other = Edge { from, to, weight: mesh[crossed].weight, is_bent: mesh[crossed].has(BENT) };
        let segment = |edge: Edge| Segment::new(mesh.point(edge.from), mesh.point(edge.to));
        let mut nearest = (i128::MAX, 0, false);
        for (via, bends_other) in [(from, false), (to, false), (edge.from, true), (edge.to, true)] {
            let distance = segment(if bends_other { other } else { edge }).distance_squared(mesh.point(via));
            nearest = nearest.min((distance, via, bends_other));
        }
        let (distance, via, bends_other) = nearest;
        if distance > squared(MAX_OVERSHOOT) || mends_left == 0 || len + 3 > edges.len() {
            let [start, end] = [edge.from, edge.to].map(|vertex| mesh.point(vertex));
            let [before, after] = [start, end].map(|point| segment(other).height(point));
            let at = start.lerp(end, before / (before + after).max(Fx::EPSILON));
            return Err(Fault::CrossingAt(at));
        }
        mends_left -= 1;
        if bends_other {
            release(mesh, crossed, work);
            edges[len] = edge;
            len += 1;
            edge = other;
        }
        edge.is_bent |= distance > squared(HAIRLINE);
        (edges[len], edges[len + 1]) = (Edge { to: via, ..edge }, Edge { from: via, ..edge });
        len += 2;
    }
    Ok(())
}

/// Makes a constrained edge an ordinary one again.
fn release(mesh: &mut Mesh<'_>, edge: u32, work: &mut [u32]) {
    for half in [edge, edge ^ 1] {
        mesh[half].flags &= !(CONSTRAINED | BENT);
        mesh[half].weight = 0;
    }
    work[0] = edge;
    mesh.restore_delaunay(work, 1);
}

/// Inserts an edge, in parts if vertices lie on it. If a constrained edge is in the way, returns that, and leaves in `edge`
/// the part that is still to do.
fn insert_edge(mesh: &mut Mesh<'_>, edge: &mut Edge, work: &mut [u32]) -> Result<(), u32> {
    while edge.from != edge.to {
        let (spoke, crossed) = trace(mesh, *edge, work)?;
        let part = if crossed == 0 { spoke } else { retriangulate(mesh, spoke, &work[..crossed]) };
        mesh.set_on_edge(part, CONSTRAINED | if edge.is_bent { BENT } else { 0 });
        mesh[part].weight = mesh[part].weight.wrapping_add(edge.weight);
        mesh[part ^ 1].weight = mesh[part].weight.wrapping_neg();
        mesh.restore_delaunay(work, crossed);
        edge.from = mesh[part ^ 1].origin;
    }
    Ok(())
}

/// Follows `edge` to the first vertex on it, and lists the half-edges that it crosses, each from its right to its left.
/// Returns their number, after the half-edge from its start that runs along it or next on its right.
fn trace(mesh: &Mesh<'_>, edge: Edge, crossed: &mut [u32]) -> Result<(u32, usize), u32> {
    let (start, end) = (mesh.point(edge.from), mesh.point(edge.to));
    let side = |half_edge: u32| orientation(start, end, mesh.end(half_edge));
    let mut spoke = mesh.vertices[edge.from as usize].edge;
    let mut crossing = loop {
        let [_, opposite, back] = mesh.triangle(spoke);
        match side(spoke) {
            0 if mesh.end(spoke).minus(start).dot_wide(end.minus(start)) > 0 => return Ok((spoke, 0)),
            ..0 if side(opposite) > 0 => break opposite,
            _ => spoke = back ^ 1,
        }
    };
    let mut count = 0;
    while !mesh[crossing].has(CONSTRAINED) {
        crossed[count] = crossing;
        count += 1;
        let [_, right, left] = mesh.triangle(crossing ^ 1);
        crossing = match side(right) {
            0 => return Ok((spoke, count)),
            1.. => right,
            ..0 => left,
        };
    }
    Err(crossing)
}

/// Removes the edges that `trace` listed, and reuses them for the new edge, which it returns, and to triangulate the
/// cavity on each side of it.
fn retriangulate(mesh: &mut Mesh<'_>, spoke: u32, crossed: &[u32]) -> u32 {
    // Link each cavity's rim: the right one forward from the start, and the left one backward.
    let [mut right_rim, _, first_left] = mesh.triangle(spoke);
    let mut left_rim = first_left;
    for (index, &crossing) in crossed.iter().enumerate() {
        let [_, right, left] = mesh.triangle(crossing ^ 1);
        let following = crossed.get(index + 1).copied();
        if following != Some(right) {
            mesh[right_rim].next = right;
            right_rim = right;
        }
        if following != Some(left) {
            mesh[left].next = left_rim;
            left_rim = left;
        }
    }
    let (edge, mut spare) = (crossed[0], &crossed[1..]);
    mesh.set_ends(edge, mesh[spoke].origin, mesh[left_rim].origin);
    (mesh[first_left].next, mesh[edge].next) = (edge, left_rim);
    (mesh[right_rim].next, mesh[edge ^ 1].next) = (edge ^ 1, spoke);
    fill_cavity(mesh, edge, &mut spare);
    fill_cavity(mesh, edge ^ 1, &mut spare);
    debug_assert!(spare.is_empty());
    edge
}

/// Triangulates the face of `base`. Every corner can see `base`, so each convex one is an ear, and a Graham scan cuts them
/// all in linear time. The scan's stack is threaded through `next`.
fn fill_cavity(mesh: &mut Mesh<'_>, base: u32, spare: &mut &[u32]) {
    let (mut top, mut side) = (base, mesh[base].next);
    while side != base {
        let following = mesh[side].next;
        while top != base && orientation(mesh.start(top), mesh.start(side), mesh.end(side)) > 0 {
            let below = mesh[top].next;
            if below == base && following == base {
                return mesh.link([base, top, side]);
            }
            let diagonal = spare[0];
            *spare = &spare[1..];
            mesh.set_ends(diagonal, mesh[top].origin, mesh[side ^ 1].origin);
            mesh.link([top, side, diagonal ^ 1]);
            (top, side) = (below, diagonal);
        }
        mesh[side].next = top;
        (top, side) = (side, following);
    }
    debug_assert!(false, "a cavity ends in a triangle on its base");
}
