//! One unit's choice: where it heads, how fast, and whether it has arrived, gives up or gives way.

use super::gathering::Gatherings;
use crate::nav::avoidance;
use crate::nav::coarse::{BITS, Coarse, ONE, coarse};
use crate::nav::line::is_clear;
use crate::nav::neighbours::{Agent, Neighbours};
use crate::nav::routes::{Routes, STRAIGHT, Trip};
use crate::physics::model::unit::{Manner, UnitRecord};
use crate::storage::{Table, hash_records};
use crate::{Grid, Progress, Vec2};

pub(super) const CHOICES_PER_SECOND: u32 = 15;
/// A unit this many cells from its goal, with open ground between, needs no flow field.
const DIRECT_CELLS: i64 = 24;
/// From this many steps after an order, a unit follows its flow field however far the goal is.
pub(crate) const MAX_AGE: u8 = 32;
/// Goals that are no more cells apart than this are much the same place.
const SAME_PLACE_CELLS: i64 = 8;
/// For how many choices a unit backs out of a jam, and waits for oncoming units.
const BACKING_CHOICES: u8 = 6;
const WAITING_CHOICES: u8 = 45;

/// The dearest way that a unit can know of, so long after its order. News of a goal spreads as a wave, so that the
/// search is spread over several steps by a rule that does not depend on what is cached. It crosses 512 x 512 cells
/// of open ground in 21 steps.
fn known_cost(age: u8) -> u32 {
    let age = u32::from(age);
    if age >= u32::from(MAX_AGE) { u32::MAX } else { (64 + 12 * age + age * age) * STRAIGHT }
}

/// Whether the way to one goal will do for the other, until the last stretch.
pub(crate) fn is_same_place(grid: &Grid<'_>, a: Vec2, b: Vec2) -> bool {
    let (a, b) = (grid.to_cells(a), grid.to_cells(b));
    let is_same_cell = (a.x >> BITS, a.y >> BITS) == (b.x >> BITS, b.y >> BITS);
    is_same_cell || (a - b).extent() <= SAME_PLACE_CELLS * ONE && is_clear(grid, a, b, 0, u8::MAX)
}

/// What a unit learns from those that it nearly touches.
#[derive(Default)]
struct Company {
    /// One has arrived at its goal.
    has_fellow: bool,
    /// One stands ahead of it.
    has_bystander: bool,
    /// One is on its way too.
    has_traffic: bool,
    /// One comes the other way, and has the right of way.
    is_opposed: bool,
    /// For how many choices its own crowd asks it to wait.
    wait: u8,
}

/// All that a unit's choice reads.
pub(super) struct Crowd<'c> {
    pub(super) grid: Grid<'c>,
    pub(super) units: &'c Table<'static, UnitRecord>,
    pub(super) agents: &'c [Agent],
    pub(super) neighbours: &'c Neighbours,
    pub(super) routes: &'c mut Routes,
    pub(super) gatherings: &'c mut Gatherings,
    /// Steps in a second, and between a unit's choices.
    pub(super) rate: u32,
    pub(super) period: u32,
    /// The world's count.
    pub(super) steps: u64,
}

/// Where a unit is heading.
struct Course {
    /// From the unit to the point that it walks at, in metres.
    offset: Coarse,
    kind: CourseKind,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum CourseKind {
    /// The way ends at that point.
    Final,
    /// The way goes on from there, and is about this long in all.
    Onward { metres: i64 },
    /// It knows of no way, and heads straight for the goal if that is open.
    Unknown { is_open: bool },
}

impl Crowd<'_> {
    fn course(&mut self, body: u32, position: Vec2, unit: &mut UnitRecord) -> Course {
        let grid = &self.grid;
        let (from, goal, radius) = (grid.to_cells(position), grid.to_cells(unit.goal), grid.in_cells(unit.radius));
        let to_goal = Coarse::of(unit.goal.minus(position));
        if (goal - from).extent() <= DIRECT_CELLS * ONE && is_clear(grid, from, goal, radius, 1) {
            return Course { offset: to_goal, kind: CourseKind::Final };
        }
        let trip = Trip { from, goal: if unit.guide == unit.goal { goal } else { grid.to_cells(unit.guide) }, radius };
        let Some(heading) = self.routes.heading(grid, trip, known_cost(unit.age), body as usize) else {
            let ahead = from + to_goal.over(to_goal.length()).times(radius + ONE / 2);
            let is_open = is_clear(grid, ahead, ahead, radius / 2, u8::MAX);
            return Course { offset: to_goal, kind: CourseKind::Unknown { is_open } };
        };
        if unit.guide != unit.goal && (heading.is_last || heading.cost <= 4 * SAME_PLACE_CELLS as u32 * STRAIGHT) {
            unit.guide = unit.goal;
            return self.course(body, position, unit);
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

    pub(super) fn decide(&mut self, agent: &Agent, position: Vec2) -> UnitRecord {
        let mut unit = self.units[agent.body];
        let Course { offset, kind } = self.course(agent.body, position, &mut unit);
        let (radius, distance, rate) = (i64::from(agent.radius), offset.length(), i64::from(self.rate));
        let (way, top_speed, is_final) = (offset.over(distance), coarse(unit.speed), kind == CourseKind::Final);
        let mut speed = if kind == (CourseKind::Unknown { is_open: false }) { 0 } else { top_speed };
        if is_final {
            // It slows at half of what its brakes can do, and never faster than its velocity can follow.
            let braking = (coarse(unit.acceleration) / 2 * distance.min(ONE << 16)).isqrt();
            speed = speed.min(braking).min(distance * i64::from(CHOICES_PER_SECOND) / 2);
        }
        let mut company = Company::default();
        let meet =
            |other: &Agent, is_ahead: bool| self.meet(&unit, way, &self.units[other.body], is_ahead, &mut company);
        let drive = avoidance::steer(self.neighbours, agent, way, speed, meet);

        let steps = if unit.is(Manner::Approaching) { 1 } else { self.period as u16 };
        let has_headway = 4 * (way.dot(agent.velocity()) >> BITS) >= speed;
        let stalled =
            if has_headway { unit.stalled.saturating_sub(3 * steps) } else { unit.stalled.saturating_add(steps) };
        unit.stalled = stalled.min(3 * rate as u16);
        let tenths_stalled = 10 * i64::from(unit.stalled) / rate;

        let remaining = if let CourseKind::Onward { metres } = kind { metres.max(distance) } else { distance };
        let origin = self.grid.corner();
        let gathered = company.has_fellow.then(|| self.gatherings.join(unit.goal, self.agents, self.units, origin));
        let has_arrived = is_final && distance <= radius / 4
            || is_final && distance <= radius + coarse(self.grid.cell_size()) && tenths_stalled >= 5
            || gathered.is_some_and(|gathered| tenths_stalled >= 20 || remaining <= gathered + radius);
        let has_no_way = matches!(kind, CourseKind::Unknown { .. }) && unit.age >= MAX_AGE;
        let is_kept_off = is_final && company.has_bystander && tenths_stalled >= 30;
        if has_arrived && !has_no_way {
            unit.rest(Progress::Arrived);
            unit.rest_distance = Coarse::of(unit.goal.minus(position)).extent();
        } else if is_kept_off || has_no_way && (speed == 0 || tenths_stalled >= 5) {
            unit.rest(Progress::Blocked);
        } else {
            let is_jammed = company.has_traffic && tenths_stalled >= 10 && 16 * agent.velocity().extent() < speed;
            unit.timer = unit.timer.saturating_sub(1);
            // In the open, two crowds slide past each other sooner than one could wait.
            if company.is_opposed && tenths_stalled >= 20 && self.is_by_wall(position, &unit) {
                company.wait = WAITING_CHOICES;
            }
            if tenths_stalled >= 10 && company.wait > unit.timer {
                (unit.manner, unit.timer) = (Manner::Waiting as u8, company.wait);
            } else if unit.timer == 0 && is_jammed && hash_records(&[self.steps], agent.body.into()).is_multiple_of(4) {
                (unit.manner, unit.timer) = (Manner::Backing as u8, BACKING_CHOICES);
            } else if unit.timer == 0 {
                let is_close = is_final && distance < radius + top_speed * i64::from(self.period) / rate;
                unit.manner = if is_close { Manner::Approaching } else { Manner::Walking } as u8;
            }
            let drive = if unit.is(Manner::Backing) { way.times(-speed / 3) } else { drive };
            unit.drive = if unit.is(Manner::Waiting) { [0; 2] } else { [drive.x as i32, drive.y as i32] };
            unit.age = (unit.age + steps as u8).min(MAX_AGE);
        }
        unit
    }

    fn is_by_wall(&self, position: Vec2, unit: &UnitRecord) -> bool {
        let at = self.grid.to_cells(position);
        !is_clear(&self.grid, at, at, 4 * self.grid.in_cells(unit.radius), u8::MAX)
    }

    /// Notes an `other` that `unit` nearly touches, and says whether it is walking.
    #[inline]
    fn meet(&self, unit: &UnitRecord, way: Coarse, other: &UnitRecord, is_ahead: bool, company: &mut Company) -> bool {
        if other.progress() != Progress::Moving {
            company.has_fellow |= other.progress() == Progress::Arrived && other.goal == unit.goal;
            company.has_bystander |= is_ahead;
            return false;
        }
        company.has_traffic = true;
        let is_going_elsewhere =
            || Coarse::of(other.goal.minus(unit.goal)).extent() > SAME_PLACE_CELLS * coarse(self.grid.cell_size());
        if other.is(Manner::Waiting) {
            // Word spreads through the crowd, and fades as it does, so it cannot go round for ever.
            if other.goal == unit.goal {
                company.wait = company.wait.max(other.timer.saturating_sub(1));
            }
            return false;
        }
        let has_right_of_way = other.team == unit.team && other.goal.bits() > unit.goal.bits();
        if has_right_of_way && is_ahead && way.dot(other.drive()) < 0 && is_going_elsewhere() {
            company.is_opposed = true;
        }
        true
    }
}
