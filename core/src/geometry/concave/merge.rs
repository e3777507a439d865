//! Joining solid triangles into convex pieces, by removing each diagonal that can be spared (Hertel and Mehlhorn).

use super::Fault;
use super::HAIRLINE;
use super::mesh::{BENT, Mesh, SOLID, Vertex};
use crate::geometry::polyline::{Segment, distance_squared, orientation, squared};
use crate::geometry::{Bounds, MAX_POLYGON_POINTS};
use crate::math::round;
use crate::{Fx, Vec2};

/// A corner that stands out by less than about this many raw units is straight. Turning a shape rounds each point by under
/// one, so the other corners stay convex. Casts allow 256 for rounding, so what is cut off leaves no crack.
const STRAIGHT_RAW: i128 = 16;
/// A sort key holds an edge's index in this many bits: 2^20 points and their rings make under 2^22 edges.
const EDGE_BITS: u32 = 22;

/// The half-edges around a piece, with room for some that start at straight corners.
type Rim = heapless::Vec<u32, { 2 * MAX_POLYGON_POINTS }>;

pub(super) fn emit_pieces(
    mesh: &mut Mesh<'_>,
    max_size: Fx,
    work: &mut [u32],
    emit: &mut dyn FnMut(&[Vertex]),
) -> Result<(), Fault> {
    let vertex = |mesh: &Mesh<'_>, edge: u32| mesh.vertices[mesh[edge].origin as usize];
    let mut diagonals = 0;
    for edge in (0..mesh.len).step_by(2) {
        match [edge, edge ^ 1].map(|half| mesh[half].has(SOLID)) {
            [true, true] => {
                work[diagonals] = sort_key(mesh, edge);
                diagonals += 1;
            }
            [false, false] if is_collapsed_wall(mesh, edge) => emit(&[vertex(mesh, edge), vertex(mesh, edge ^ 1)]),
            _ => {}
        }
    }
    work[..diagonals].sort_unstable();
    for key in &work[..diagonals] {
        try_remove(mesh, (key & ((1 << EDGE_BITS) - 1)) * 2, max_size);
    }

    let mut outcome = Err(Fault::NoArea);
    for edge in 0..mesh.len {
        if mesh[edge].has(SOLID) {
            let rim: Rim = core::iter::once(edge).chain(rest_of_face(mesh, edge)).collect();
            rim.iter().for_each(|&side| mesh[side].flags &= !SOLID);
            // Only a triangle that is flat to within rounding has no corners.
            if let Some(corners) = convex_corners(mesh, rim) {
                let corners = corners.iter().map(|&side| vertex(mesh, side));
                emit(&corners.collect::<heapless::Vec<_, MAX_POLYGON_POINTS>>());
                outcome = Ok(());
            }
        }
    }
    outcome
}

/// Whether mending laid the two sides of a thin wall on this edge. A ray must still stop there.
fn is_collapsed_wall(mesh: &Mesh<'_>, edge: u32) -> bool {
    mesh[edge].has(BENT) && distance_squared(mesh.start(edge), mesh.end(edge)) > squared(HAIRLINE)
}

/// Orders diagonals by the height of the flatter triangle on them, so that slivers are absorbed while their neighbours
/// still have corners to spare. The height is held as a float: 6 bits of exponent, then 4 of mantissa.
fn sort_key(mesh: &Mesh<'_>, edge: u32) -> u32 {
    let segment = Segment::new(mesh.start(edge), mesh.end(edge));
    let height = |half: u32| segment.height(mesh.end(mesh[half].next)).to_bits();
    let height = height(edge).min(height(edge ^ 1));
    let exponent = round::bit_length(height);
    let mantissa = height >> (exponent - 5).max(0) & 15;
    debug_assert!(exponent < 64 && edge / 2 < 1 << EDGE_BITS);
    (((exponent as u32) << 4 | mantissa as u32) << EDGE_BITS) | (edge / 2)
}

/// The other half-edges of a face, in order.
fn rest_of_face<'a>(mesh: &'a Mesh<'_>, edge: u32) -> impl Iterator<Item = u32> + 'a {
    core::iter::successors(Some(mesh[edge].next), |&side| Some(mesh[side].next)).take_while(move |&side| side != edge)
}

/// Joins the faces on both sides of an edge, if together they make a piece.
fn try_remove(mesh: &mut Mesh<'_>, edge: u32, max_size: Fx) {
    let mut rim = Rim::new();
    if rest_of_face(mesh, edge).chain(rest_of_face(mesh, edge ^ 1)).any(|side| rim.push(side).is_err()) {
        return;
    }
    let bounds = rim.iter().map(|&side| Bounds::point(mesh.start(side))).reduce(Bounds::union);
    if bounds.is_some_and(|bounds| bounds.size() <= max_size) && convex_corners(mesh, rim.clone()).is_some() {
        rim.iter().zip(rim.iter().cycle().skip(1)).for_each(|(&side, &next)| mesh[side].next = next);
        [edge, edge ^ 1].into_iter().for_each(|half| mesh[half].flags &= !SOLID);
    }
}

/// The half-edges that start at true corners, if those make a convex polygon that a shape can hold.
fn convex_corners(mesh: &Mesh<'_>, mut rim: Rim) -> Option<Rim> {
    let taxicab = |side: Vec2| i128::from((side.x.abs() + side.y.abs()).to_bits());
    let mut index = 0;
    while index < rim.len() {
        let [before, corner, after] = [rim.len() - 1, 0, 1].map(|ahead| mesh.start(rim[(index + ahead) % rim.len()]));
        let (incoming, outgoing) = (corner.minus(before), after.minus(corner));
        let (turn, margin) =
            (orientation(before, corner, after), STRAIGHT_RAW * (taxicab(incoming) + taxicab(outgoing)));
        if turn > margin {
            index += 1;
        } else if turn >= -margin && incoming.dot_wide(outgoing) > 0 && rim.len() > 3 {
            // Its neighbours' turns have changed, so start again.
            rim.remove(index);
            index = 0;
        } else {
            return None;
        }
    }
    (rim.len() <= MAX_POLYGON_POINTS).then_some(rim)
}
