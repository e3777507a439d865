//! Which triangles are solid.
//!
//! A *region* is a connected set of triangles with one winding number. A sound outline has only 0 and 1. Any other number
//! in a narrow region comes from a mended crossing, and is filled. In a wide region it means that the outline crosses
//! itself at a vertex, that a hole is out of place, or that a keyhole's hole runs the same way as the ring around it.

use super::Fault;
use super::mesh::{MEASURED, Mesh, OUTSIDE, SOLID, WIDE, WOUND};
use crate::Fx;
use crate::geometry::polyline::{MAX_TOLERANCE, Segment, orientation, squared};

pub(super) fn mark_solid(mesh: &mut Mesh<'_>, tolerance: Fx, work: &mut [u32]) -> Result<(), Fault> {
    flood(mesh, OUTSIDE, WOUND, work, |mesh, entry| {
        let winding = mesh[entry ^ 1].winding.wrapping_add(mesh[entry].weight);
        mesh.triangle(entry).into_iter().for_each(|side| mesh[side].winding = winding);
        true
    });
    for seed in 0..mesh.len {
        if !mesh[seed].has(MEASURED) {
            mark_region(mesh, seed, work);
        }
    }
    check_windings(mesh)?;
    close_gaps(mesh, tolerance, work);
    Ok(())
}

/// Sets `flag` on the triangle of `seed`, and spreads it to each neighbour that lacks it and that `enter` accepts, given the
/// half-edge by which it is entered. Returns a half-edge of each of those triangles.
fn flood<'w>(
    mesh: &mut Mesh<'_>,
    seed: u32,
    flag: u16,
    queue: &'w mut [u32],
    mut enter: impl FnMut(&mut Mesh<'_>, u32) -> bool,
) -> &'w [u32] {
    mesh.set_on_triangle(seed, flag);
    queue[0] = seed;
    let (mut done, mut len) = (0, 1);
    while done < len {
        for entry in mesh.triangle(queue[done]).map(|side| side ^ 1) {
            if !mesh[entry].has(flag) && enter(mesh, entry) {
                mesh.set_on_triangle(entry, flag);
                queue[len] = entry;
                len += 1;
            }
        }
        done += 1;
    }
    &queue[..len]
}

fn mark_region(mesh: &mut Mesh<'_>, seed: u32, work: &mut [u32]) {
    let region = flood(mesh, seed, MEASURED, work, |mesh, entry| mesh[entry].weight == 0);
    let (mut twice_area, mut perimeter) = (0, 0);
    for &triangle in region {
        let sides = mesh.triangle(triangle);
        let [a, b, c] = sides.map(|side| mesh.start(side));
        // The face outside the enclosing triangle runs clockwise.
        twice_area += orientation(a, b, c).abs();
        let rim = sides.into_iter().filter(|&side| mesh[side].weight != 0);
        perimeter += rim.map(|side| i128::from(mesh.start(side).distance(mesh.end(side)).to_bits())).sum::<i128>();
    }
    // Twice the area over the perimeter is a strip's mean width. Each of its sides may have moved by the tolerance.
    let is_wide = twice_area > perimeter * i128::from((MAX_TOLERANCE * 2).to_bits());
    let winding = mesh[seed].winding;
    let is_solid = if is_wide { winding & 1 == 1 } else { winding != 0 };
    let flags = if is_wide { WIDE } else { 0 } | if is_solid { SOLID } else { 0 };
    region.iter().for_each(|&triangle| mesh.set_on_triangle(triangle, flags));
}

/// Winding numbers differ by 1 across an edge, and by 2 across a point where two edges cross.
fn check_windings(mesh: &mut Mesh<'_>) -> Result<(), Fault> {
    let mut stray_hole = None;
    for edge in 0..mesh.len {
        let half = mesh[edge];
        if half.has(WIDE) && !matches!(half.winding, 0 | 1) {
            mesh.vertices[half.origin as usize].stray_winding = half.winding;
            stray_hole = stray_hole.or((half.winding < 0).then(|| mesh.start(edge)));
        }
    }
    let is_crossing = |&edge: &u32| {
        let stray = mesh.vertices[mesh[edge].origin as usize].stray_winding;
        stray != 0 && stray.abs_diff(mesh[edge].winding) >= 2
    };
    // A crossing between two wide regions is the one that the user drew.
    match (0..mesh.len).filter(is_crossing).max_by_key(|&edge| mesh[edge].has(WIDE)) {
        Some(edge) => Err(Fault::CrossingAt(mesh.start(edge))),
        None => stray_hole.map_or(Ok(()), |at| Err(Fault::StrayHoleAt(at))),
    }
}

/// Fills the empty triangles that lie wholly within `tolerance` of one edge of the outline. That closes a keyhole whose
/// two sides do not quite coincide.
fn close_gaps(mesh: &mut Mesh<'_>, tolerance: Fx, work: &mut [u32]) {
    for edge in 0..mesh.len {
        if mesh[edge].weight != 0 && !mesh[edge].has(SOLID) {
            let segment = Segment::new(mesh.start(edge), mesh.end(edge));
            let is_near = |mesh: &mut Mesh<'_>, entry: u32| {
                segment.distance_squared(mesh.end(mesh[entry].next)) <= squared(tolerance)
            };
            if is_near(mesh, edge) {
                flood(mesh, edge, SOLID, work, is_near);
            }
        }
    }
}
