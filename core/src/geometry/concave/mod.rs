//! Convex decomposition of an outline with holes, as drawing tools export it.
//!
//! | stage | does |
//! |---|---|
//! | `rings` | removes spikes, simplifies each ring, and cancels edges that run both ways, such as a keyhole's bridge |
//! | `mesh` | makes the Delaunay triangulation of the points that are left |
//! | `constrain` | forces the rings' edges into it, and mends or reports those that cross |
//! | `fill` | finds the solid triangles by winding number, and closes hairline gaps |
//! | `merge` | joins them into convex pieces |
//!
//! No stage adds a point, and every decision about topology is exact. So the pieces share their corners bit for bit, and
//! tile the simplified outline with no crack and no overlap.

mod constrain;
mod fill;
mod merge;
mod mesh;
mod rings;

use bytemuck::Zeroable;

use self::mesh::{HalfEdge, Mesh, Vertex};
use self::rings::Edge;
use super::Points;
use super::polyline::{MAX_OUTLINE_POINTS, Segment, check_coordinates};
use crate::{Error, Fx, Vec2, fx};

/// An outline of up to this many points is cut on the stack. Each hole counts as one more.
const MAX_STACK_POINTS: usize = 512;
/// A spike that is narrower than this has no width. That covers the rounding of an `f32` up to 500 m from the origin.
const HAIRLINE: Fx = fx!(0.00005);
/// Vertex slots beyond an outline's points: one closes the outer ring, and three are the enclosing triangle.
const SPARE_SLOTS: usize = 4;
/// In `Pieces::Inline`, marks the last corner of a piece.
const LAST_CORNER: u16 = 1 << 15;

/// Why an outline has no pieces.
enum Fault {
    CrossingAt(Vec2),
    StrayHoleAt(Vec2),
    NoArea,
}

/// Working memory. For `n` vertex slots, a triangulation has under `3n` edges.
struct Scratch<'a> {
    vertices: &'a mut [Vertex],
    half_edges: &'a mut [[HalfEdge; 6]],
    /// Twice what the rings need, since mending a crossing splits edges.
    edges: &'a mut [[Edge; 2]],
    /// Room for a list of all the vertices and one of all the edges.
    work: &'a mut [[u32; 4]],
}

/// The convex pieces of an outline. `R` gives its outer ring, and then its holes.
#[derive(Clone)]
#[cfg_attr(feature = "alloc", expect(clippy::large_enum_variant, reason = "small outlines must not allocate"))]
pub(crate) enum Pieces<R> {
    /// The corners are indices into the rings' points, which keeps the iterator small enough to clone on the stack.
    Inline { rings: R, corners: heapless::Vec<u16, { 4 * MAX_STACK_POINTS }>, next: usize },
    #[cfg(feature = "alloc")]
    Heap(alloc::vec::IntoIter<Points>),
}

impl<'a, R: Iterator<Item = &'a [Vec2]> + Clone> Pieces<R> {
    /// Triangles are not joined into a piece more than `max_size` across.
    pub(crate) fn new(rings: R, max_size: Fx) -> Result<Self, Error> {
        let outer = rings.clone().next().map_or(0, <[Vec2]>::len);
        let count = rings.clone().fold(0, |count: usize, ring| count.saturating_add(ring.len()));
        for count in [outer, count] {
            let count = count.try_into().unwrap_or(u32::MAX);
            Error::check_count("outline point count", count, 3..=MAX_OUTLINE_POINTS as u32)?;
        }
        rings.clone().try_for_each(|ring| check_coordinates("outline coordinate", ring))?;
        let slots = count + rings.clone().skip(1).filter(|hole| hole.len() >= 3).count() + SPARE_SLOTS;

        if slots <= MAX_STACK_POINTS + SPARE_SLOTS {
            let (mut corners, mut fits) = (heapless::Vec::new(), true);
            let mut cut = |scratch: Scratch<'_>| {
                decompose(rings.clone(), scratch, max_size, &mut |piece| {
                    for (i, vertex) in piece.iter().enumerate() {
                        debug_assert!(vertex.source < u32::from(LAST_CORNER));
                        let mark = if i + 1 == piece.len() { LAST_CORNER } else { 0 };
                        fits &= corners.push(vertex.source as u16 | mark).is_ok();
                    }
                })
            };
            // Most outlines are small, and should not need the stack of a large one.
            match slots {
                ..=40 => on_stack::<40>(&mut cut),
                41..=160 => on_stack::<160>(&mut cut),
                _ => on_stack::<{ MAX_STACK_POINTS + SPARE_SLOTS }>(&mut cut),
            }?;
            if fits {
                return Ok(Self::Inline { rings, corners, next: 0 });
            }
        }
        Self::on_heap(rings, slots, max_size)
    }

    #[cfg(feature = "alloc")]
    fn on_heap(rings: R, slots: usize, max_size: Fx) -> Result<Self, Error> {
        use bytemuck::zeroed_vec;
        let scratch = Scratch {
            vertices: &mut zeroed_vec(slots),
            half_edges: &mut zeroed_vec(slots),
            edges: &mut zeroed_vec(slots),
            work: &mut zeroed_vec(slots),
        };
        let mut pieces = alloc::vec::Vec::new();
        decompose(rings, scratch, max_size, &mut |piece| {
            pieces.push(polygon(piece.iter().map(|vertex| vertex.point).collect()));
        })?;
        Ok(Self::Heap(pieces.into_iter()))
    }

    #[cfg(not(feature = "alloc"))]
    fn on_heap(_: R, _: usize, _: Fx) -> Result<Self, Error> {
        Err(Error::Invalid("an outline of over 512 points, or of very many holes, needs the feature `alloc`; split it"))
    }
}

impl<'a, R: Iterator<Item = &'a [Vec2]> + Clone> Iterator for Pieces<R> {
    type Item = Points;

    fn next(&mut self) -> Option<Points> {
        match self {
            Self::Inline { rings, corners, next } => {
                let rest = &corners[*next..];
                let piece = &rest[..=rest.iter().position(|corner| corner & LAST_CORNER != 0)?];
                *next += piece.len();
                let point = |corner: &u16| rings.clone().flatten().nth((corner & !LAST_CORNER).into()).copied();
                Some(polygon(piece.iter().filter_map(point).collect()))
            }
            #[cfg(feature = "alloc")]
            Self::Heap(pieces) => pieces.next(),
        }
    }
}

/// A piece with two corners is a wall whose sides were simplified onto one line. It is given a hairline's width.
fn polygon(corners: Points) -> Points {
    match *corners {
        [a, b] => Points::new(&[a, b, a + (b - a) / 2 + Segment::new(a, b).direction.perp().times(HAIRLINE)]),
        _ => corners,
    }
}

/// Not inlined, so that the caller's frame does not hold the largest size.
#[inline(never)]
fn on_stack<const SLOTS: usize>(cut: &mut dyn FnMut(Scratch<'_>) -> Result<(), Error>) -> Result<(), Error> {
    cut(Scratch {
        vertices: &mut [Zeroable::zeroed(); SLOTS],
        half_edges: &mut [Zeroable::zeroed(); SLOTS],
        edges: &mut [Zeroable::zeroed(); SLOTS],
        work: &mut [Zeroable::zeroed(); SLOTS],
    })
}

/// Passes the corners of each piece to `emit`, anticlockwise.
fn decompose<'a>(
    mut rings: impl Iterator<Item = &'a [Vec2]> + Clone,
    scratch: Scratch<'_>,
    max_size: Fx,
    emit: &mut dyn FnMut(&[Vertex]),
) -> Result<(), Error> {
    let all = rings.clone();
    run_stages(&mut rings, scratch, max_size, emit).map_err(|fault| match fault {
        Fault::CrossingAt(at) => crossing_error(all, at),
        Fault::StrayHoleAt(at) => Error::StrayHole { at },
        Fault::NoArea => {
            Error::Invalid("an outline has no area: its points lie on one line, or its holes fill it; use a chain")
        }
    })
}

fn run_stages(
    rings: &mut dyn Iterator<Item = &[Vec2]>,
    Scratch { vertices, half_edges, edges, work }: Scratch<'_>,
    max_size: Fx,
    emit: &mut dyn FnMut(&[Vertex]),
) -> Result<(), Fault> {
    let (edges, work) = (edges.as_flattened_mut(), work.as_flattened_mut());
    let boundary = rings::prepare(rings, vertices, edges, work)?;
    let (order, stack) = work.split_at_mut(boundary.vertex_count);
    let mut mesh = Mesh::delaunay(vertices, half_edges.as_flattened_mut(), boundary.bounds, order, stack);
    constrain::insert_edges(&mut mesh, edges, boundary.edge_count, work)?;
    fill::mark_solid(&mut mesh, boundary.tolerance, work)?;
    merge::emit_pieces(&mut mesh, max_size, work, emit)
}

/// Names the edges, as they were given, that pass nearest to a crossing and do not follow each other.
fn crossing_error<'a>(rings: impl Iterator<Item = &'a [Vec2]> + Clone, at: Vec2) -> Error {
    let edges = rings.flat_map(|ring| ring.iter().copied().zip(ring.iter().copied().cycle().skip(1)));
    let edges = edges.filter(|(start, end)| start != end).enumerate();
    let distance = |&(_, (start, end)): &(usize, (Vec2, Vec2))| Segment::new(start, end).distance_squared(at);
    let one = edges.clone().min_by_key(distance).unwrap_or_default();
    let other = edges.filter(|(index, _)| index.abs_diff(one.0) > 1).min_by_key(distance).unwrap_or(one);
    let [(_, (first, _)), (_, (second, _))] = if one.0 < other.0 { [one, other] } else { [other, one] };
    // Simplification has blurred what is under a millimetre, and without it the message reads better.
    let whole_millimetres = |value: Fx| Fx::from_ratio((value * 1_000).round_to_int(), 1_000);
    Error::SelfCrossing { at: Vec2::new(whole_millimetres(at.x), whole_millimetres(at.y)), first, second }
}
