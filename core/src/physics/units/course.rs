//! Where a unit heads: straight at its goal, or along a flow field, which may be that of a *guide* near its goal.

use crate::nav::coarse::{BITS, Coarse, ONE, coarse};
use crate::nav::line::is_clear;
use crate::nav::routes::{Routes, STRAIGHT, Trip};
use crate::physics::model::limits::is_in_world;
use crate::physics::model::unit::UnitRecord;
use crate::{Fx, Grid, Vec2};

/// A unit this many cells from its goal, with open ground between, needs no flow field.
const DIRECT_CELLS: i64 = 24;
/// From this many steps after an order, a unit follows its flow field however far the goal is.
pub(crate) const MAX_AGE: u8 = 32;
/// Goals that are no more cells apart than this are much the same place.
pub(super) const SAME_PLACE_CELLS: i64 = 8;

/// The dearest way that a unit can know of, so long after its order. News of a goal spreads as a wave, so that the
/// search is spread over several steps by a rule that does not depend on what is cached. It crosses 512 x 512 cells
/// of open ground in 21 steps.
fn known_cost(age: u8) -> u32 {
    let age = u32::from(age);
    if age >= u32::from(MAX_AGE) { u32::MAX } else { (64 + 12 * age + age * age) * STRAIGHT }
}

/// Whether the way to one goal will do for the other, until the last stretch.
pub(crate) fn is_same_place(grid: &Grid<'_>, a: Vec2, b: Vec2, radius: Fx) -> bool {
    let (a, b, radius) = (grid.to_cells(a), grid.to_cells(b), grid.in_cells(radius));
    let is_same_cell = (a.x >> BITS, a.y >> BITS) == (b.x >> BITS, b.y >> BITS);
    // A unit that fits one cell fits wherever a line does.
    let half = if radius > ONE / 2 { radius } else { 0 };
    is_same_cell || (a - b).extent() <= SAME_PLACE_CELLS * ONE && is_clear(grid, a, b, half, u8::MAX)
}

/// The middle of the block of cells that holds `goal`, if that will do. So a formation's many goals share a few fields.
pub(crate) fn guide_for(grid: &Grid<'_>, goal: Vec2, radius: Fx) -> Vec2 {
    const BLOCK: i64 = SAME_PLACE_CELLS * ONE;
    let (cells, middle) = (grid.to_cells(goal), |part: i64| part.div_euclid(BLOCK) * BLOCK + (BLOCK + ONE) / 2);
    let guide = grid.to_world(Coarse { x: middle(cells.x), y: middle(cells.y) });
    if is_in_world(guide) && is_same_place(grid, guide, goal, radius) { guide } else { goal }
}

/// Where a unit is heading.
pub(super) struct Course {
    /// From the unit to the point that it walks at, in metres.
    pub(super) offset: Coarse,
    pub(super) kind: CourseKind,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum CourseKind {
    /// The way ends at that point.
    Final,
    /// The way goes on from there, and is about this long in all.
    Onward { metres: i64 },
    /// It knows of no way, and heads straight for the goal if that is open.
    Unknown { is_open: bool },
}

pub(super) fn course(grid: &Grid<'_>, routes: &mut Routes, body: u32, position: Vec2, unit: &mut UnitRecord) -> Course {
    let (from, goal, radius) = (grid.to_cells(position), grid.to_cells(unit.goal), grid.in_cells(unit.radius));
    let to_goal = Coarse::of(unit.goal.minus(position));
    if (goal - from).extent() <= DIRECT_CELLS * ONE && is_clear(grid, from, goal, radius, 1) {
        return Course { offset: to_goal, kind: CourseKind::Final };
    }
    let trip = Trip { from, goal: if unit.guide == unit.goal { goal } else { grid.to_cells(unit.guide) }, radius };
    let Some(heading) = routes.heading(grid, trip, known_cost(unit.age), Some(body)) else {
        if unit.guide != unit.goal && unit.age >= MAX_AGE {
            unit.guide = unit.goal;
            return course(grid, routes, body, position, unit);
        }
        let ahead = from + to_goal.over(to_goal.length()).times(radius + ONE / 2);
        let is_open = is_clear(grid, ahead, ahead, radius / 2, u8::MAX);
        return Course { offset: to_goal, kind: CourseKind::Unknown { is_open } };
    };
    if unit.guide != unit.goal && (heading.is_last || heading.cost <= DIRECT_CELLS as u32 * STRAIGHT) {
        unit.guide = unit.goal;
        return course(grid, routes, body, position, unit);
    }
    if heading.ends_at(goal) {
        return Course { offset: to_goal, kind: CourseKind::Final };
    }
    let offset = Coarse::of(grid.to_world(heading.aim).minus(position));
    if heading.is_last {
        return Course { offset, kind: CourseKind::Final };
    }
    let metres = i64::from(heading.cost / STRAIGHT) * coarse(grid.cell_size());
    Course { offset, kind: CourseKind::Onward { metres } }
}
