//! From rings of points as they were drawn, to a set of directed edges with the solid on their left.

use core::cmp::Ordering;

use bytemuck::Zeroable;

use super::mesh::Vertex;
use super::{Fault, HAIRLINE};
use crate::geometry::Bounds;
use crate::geometry::polyline::{MAX_TOLERANCE, Segment, Simplifier, orientation, squared};
use crate::{Fx, Vec2};

/// Moving a boundary by `t` changes the area by at most `t * perimeter`. The tolerance keeps that within the area over this.
const AREA_PARTS: i128 = 256;

/// An edge of the outline, between two vertices.
#[derive(Clone, Copy, Zeroable)]
pub(super) struct Edge {
    pub(super) from: u32,
    pub(super) to: u32,
    /// The winding number on its left, less that on its right. Winding numbers are modulo 256.
    pub(super) weight: i8,
    /// It was bent to mend a crossing. If that lays it on an opposite edge, there was solid between them.
    pub(super) is_bent: bool,
}

/// What `prepare` leaves in its buffers.
pub(super) struct Boundary {
    pub(super) edge_count: usize,
    pub(super) vertex_count: usize,
    pub(super) bounds: Bounds,
    /// How far simplification may have moved an edge.
    pub(super) tolerance: Fx,
}

/// Fills `vertices` and `edges`, and lists the vertices that the edges use in `order`, along a Z-order curve.
pub(super) fn prepare(
    rings: &mut dyn Iterator<Item = &[Vec2]>,
    vertices: &mut [Vertex],
    edges: &mut [Edge],
    order: &mut [u32],
) -> Result<Boundary, Fault> {
    let (len, tolerance) = load(rings, vertices)?;
    let (vertices, order) = (&mut vertices[..len], &mut order[..len]);
    let first = Bounds::point(vertices[0].point);
    let bounds = vertices.iter().fold(first, |bounds, vertex| bounds.union(Bounds::point(vertex.point)));
    weld(vertices, order, bounds.min);
    let edge_count = simplify(vertices, edges, tolerance);
    let edge_count = cancel_opposites(&mut edges[..edge_count]);

    for edge in &edges[..edge_count] {
        vertices[edge.from as usize].is_used = true;
        vertices[edge.to as usize].is_used = true;
    }
    let mut vertex_count = 0;
    for index in 0..len {
        order[vertex_count] = order[index];
        vertex_count += usize::from(vertices[order[index] as usize].is_used);
    }
    Ok(Boundary { edge_count, vertex_count, bounds, tolerance })
}

/// Copies the rings end to end, the outer one anticlockwise and holes clockwise. Each starts at its leftmost point, which
/// is a true corner, and ends with a copy of it. Returns the number of vertices, and the tolerance to simplify them by.
fn load(rings: &mut dyn Iterator<Item = &[Vec2]>, vertices: &mut [Vertex]) -> Result<(usize, Fx), Fault> {
    // Each of up to 2^20 triangles adds under 2^106 to the area.
    let (mut len, mut source, mut twice_area, mut perimeter) = (0, 0, 0, 0);
    for (index, points) in rings.enumerate() {
        let count = if points.len() < 3 { 0 } else { copy_without_spikes(points, source, &mut vertices[len..]) };
        debug_assert!(u32::try_from(points.len()).is_ok());
        source += points.len() as u32;
        if count < 3 {
            if index == 0 {
                return Err(Fault::NoArea);
            }
            continue;
        }
        let ring = &mut vertices[len..len + count];
        let area: i128 = ring.windows(2).map(|pair| orientation(ring[0].point, pair[0].point, pair[1].point)).sum();
        if (area > 0) != (index == 0) {
            ring.reverse();
        }
        ring.rotate_left((0..count).min_by_key(|&i| ring[i].point.bits()).unwrap_or(0));
        vertices[len + count] = Vertex { ends_ring: true, ..vertices[len] };
        let lengths = vertices[len..=len + count].windows(2).map(|pair| pair[0].point.distance(pair[1].point));
        perimeter += lengths.map(|length| i128::from(length.to_bits())).sum::<i128>();
        twice_area += if index == 0 { area.abs() } else { -area.abs() };
        len += count + 1;
    }
    let tolerance = Fx::saturate(twice_area / (2 * AREA_PARTS * perimeter).max(1));
    Ok((len, tolerance.clamp(HAIRLINE, MAX_TOLERANCE)))
}

/// Copies a ring to the start of `out`, less repeated points and spikes of no width. Returns how many points are left.
fn copy_without_spikes(points: &[Vec2], first_source: u32, out: &mut [Vertex]) -> usize {
    let (mut start, mut end) = (0, 0);
    for (source, &point) in (first_source..).zip(points) {
        while end >= 2 && is_spike(out[end - 2].point, out[end - 1].point, point) {
            end -= 1;
        }
        if end == 0 || out[end - 1].point != point {
            out[end] = Vertex { point, source, ..Vertex::zeroed() };
            end += 1;
        }
    }
    // The same again where the ring closes.
    while end - start >= 3 {
        let [before, last, first, after] = [end - 2, end - 1, start, start + 1].map(|index| out[index].point);
        if last == first || is_spike(before, last, first) {
            end -= 1;
        } else if is_spike(last, first, after) {
            start += 1;
        } else {
            break;
        }
    }
    out.copy_within(start..end, 0);
    end - start
}

/// Whether a path turns back at `tip` along the way that it came.
fn is_spike(before: Vec2, tip: Vec2, after: Vec2) -> bool {
    let lies_on = |point, end| Segment::new(tip, end).distance_squared(point) <= squared(HAIRLINE);
    before.minus(tip).dot_wide(after.minus(tip)) > 0 && (lies_on(before, after) || lies_on(after, before))
}

/// Sorts the vertices into `order`, and finds those that lie on one point.
fn weld(vertices: &mut [Vertex], order: &mut [u32], origin: Vec2) {
    (0..).zip(order.iter_mut()).for_each(|(index, slot)| *slot = index);
    let offset = |index: u32| vertices[index as usize].point.minus(origin).bits();
    // Ties go by index, because an unstable sort may order them differently in another build.
    order.sort_unstable_by(|&a, &b| z_order(offset(a), offset(b)).then(a.cmp(&b)));
    let mut first = order[0];
    for &index in order.iter() {
        if index != first && vertices[index as usize].point == vertices[first as usize].point {
            vertices[index as usize].is_shared = true;
            vertices[first as usize].is_shared = true;
        } else {
            first = index;
        }
        vertices[index as usize].welded_to = first;
    }
}

/// Compares two points with no negative coordinate as their interleaved bits would compare: by the axis on which they
/// differ in the highest bit.
fn z_order(a: (i64, i64), b: (i64, i64)) -> Ordering {
    if (a.0 ^ b.0).leading_zeros() < (a.1 ^ b.1).leading_zeros() { a.0.cmp(&b.0) } else { a.1.cmp(&b.1) }
}

/// Writes the edges of the simplified rings, and returns their number. Shared points are all kept, so rings that touch
/// still do, and both sides of a bridge stay the same.
fn simplify(vertices: &[Vertex], edges: &mut [Edge], tolerance: Fx) -> usize {
    let vertex = |index: u32| &vertices[index as usize];
    let (mut count, mut start) = (0, 0);
    for (end, _) in (0..).zip(vertices).skip(1).filter(|(_, vertex)| vertex.is_shared) {
        if !vertex(start).ends_ring {
            let (mut simplifier, mut from) = (Simplifier::new(start, end), vertex(start).welded_to);
            while let Some(kept) = simplifier.next(|index| vertex(index).point, tolerance) {
                let to = vertex(kept).welded_to;
                let weight = if from < to { 1 } else { -1 };
                edges[count] = Edge { from: from.min(to), to: from.max(to), weight, is_bent: false };
                count += usize::from(from != to);
                from = to;
            }
        }
        start = end;
    }
    count
}

/// Sums the edges between each pair of vertices, and moves those that do not cancel to the front. Returns their number.
fn cancel_opposites(edges: &mut [Edge]) -> usize {
    edges.sort_unstable_by_key(|edge| (edge.from, edge.to));
    let mut count: usize = 0;
    for index in 0..edges.len() {
        let edge = edges[index];
        match edges[..count].last_mut().filter(|last| (last.from, last.to) == (edge.from, edge.to)) {
            Some(last) => {
                last.weight = last.weight.wrapping_add(edge.weight);
                count -= usize::from(last.weight == 0);
            }
            None => {
                edges[count] = edge;
                count += 1;
            }
        }
    }
    count
}
