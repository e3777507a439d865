//! Sets the units' velocities for a step.
//!
//! Every unit accelerates toward the velocity that it wants, or brakes if it has no order. It chooses that velocity 15
//! times a second, on a step that goes by its body's index, from its flow field and its neighbours. All choose from the
//! state as it was before any did.

use alloc::vec::Vec;

use super::Navigator;
use crate::nav::avoidance;
use crate::nav::coarse::{BITS, Coarse, ONE, coarse};
use crate::nav::line::is_clear;
use crate::nav::neighbours::{Agent, Neighbours};
use crate::nav::routes::{Routes, STRAIGHT, Trip};
use crate::physics::collide::broad_phase::BroadPhase;
use crate::physics::island::sleep;
use crate::physics::model::body_record::{DISABLED, FROZEN};
use crate::physics::model::state::State;
use crate::physics::model::unit::UnitRecord;
use crate::storage::Table;
use crate::{BodyKind, Grid, Progress, Vec2};

const CHOICES_PER_SECOND: u32 = 15;
/// A unit this many cells from its goal, with open ground between, needs no flow field.
const DIRECT_CELLS: i64 = 24;
/// From this many steps after an order, a unit follows its flow field however far the goal is.
pub(crate) const MAX_AGE: u16 = 32;
/// A crowd at rest covers about this many percent of the ground.
const PACKING_PERCENT: i64 = 62;

/// A unit's record after it has chosen.
pub(super) struct Decision {
    body: u32,
    record: UnitRecord,
}

/// The dearest way that a unit can know of, so long after its order. News of a goal spreads as a wave, so that the
/// search is spread over several steps by a rule that does not depend on what is cached. It crosses 512 x 512 cells
/// of open ground in 21 steps.
fn known_cost(age: u16) -> u32 {
    let age = u32::from(age);
    if age >= u32::from(MAX_AGE) { u32::MAX } else { (64 + 12 * age + age * age) * STRAIGHT }
}

impl Navigator {
    pub(crate) fn steer(&mut self, state: &mut State<'_>, broad_phase: &mut BroadPhase<'_>) {
        self.choose(state);
        for Decision { body, record } in self.decisions.drain(..) {
            state.navigation.units[body] = record;
        }
        let rate = i64::from(state.header.settings.tick_rate);
        let response = i64::from(CHOICES_PER_SECOND) * ONE / rate;
        for agent in &self.agents {
            let (unit, body) = (&state.navigation.units[agent.body], &state.bodies[agent.body]);
            let is_moving = unit.progress() == Progress::Moving;
            let velocity = state.motions[agent.body].velocity;
            if body.kind() != BodyKind::Dynamic || body.has(FROZEN) || !is_moving && velocity == Vec2::ZERO {
                continue;
            }
            let (change, most) = if is_moving {
                let drive = Coarse { x: unit.drive[0].into(), y: unit.drive[1].into() };
                ((drive - agent.velocity()).times(response), coarse(unit.acceleration) / rate)
            } else {
                (Coarse::ZERO - agent.velocity(), coarse(unit.acceleration) / (2 * rate))
            };
            let velocity = match change.dot(change) > most * most {
                true => velocity.plus(change.over(change.length()).times(most).to_vec2()),
                false if is_moving => velocity.plus(change.to_vec2()),
                false => Vec2::ZERO,
            };
            let velocity = body.along_free_axes(velocity);
            if is_moving {
                sleep::wake(state, broad_phase, agent.body);
            }
            state.motions[agent.body].velocity = velocity;
        }
    }

    /// Fills `agents` and `decisions`.
    fn choose(&mut self, state: &State<'_>) {
        let Some(grid) = state.navigation.grid() else { return };
        self.routes(&grid).count_step();
        let (units, mut any_moves) = (&state.navigation.units, false);
        self.agents.clear();
        for body in 0..state.bodies.used() {
            let unit = &units[body];
            if unit.exists() && !state.bodies[body].has(DISABLED) {
                let motion = &state.motions[body];
                let (position, velocity) =
                    (Coarse::of(motion.center.minus(grid.corner())), Coarse::of(motion.velocity));
                let velocity = [velocity.x as i32, velocity.y as i32];
                self.agents.push(Agent { position, velocity, radius: coarse(unit.radius) as i32, body });
                any_moves |= unit.progress() == Progress::Moving;
            }
        }
        if !any_moves {
            return;
        }
        let Self { routes, agents, neighbours, decisions, gatherings, .. } = self;
        neighbours.build(agents);
        gatherings.clear();
        let rate = state.header.settings.tick_rate;
        let period = (rate / CHOICES_PER_SECOND).max(1);
        let phase = (state.header.steps % u64::from(period)) as u32;
        let mut crowd = Crowd { grid, units, agents, neighbours, routes, gatherings, rate, period };
        for agent in agents.iter() {
            let (unit, body) = (&units[agent.body], agent.body);
            if unit.progress() == Progress::Moving && (body % period == phase || unit.approaching != 0) {
                let record = &state.bodies[body];
                if record.kind() == BodyKind::Dynamic && !record.has(FROZEN) {
                    decisions.push(Decision { body, record: crowd.decide(agent, state.motions[body].center) });
                }
            }
        }
    }
}

/// All that a unit's choice reads.
struct Crowd<'c> {
    grid: Grid<'c>,
    units: &'c Table<'static, UnitRecord>,
    agents: &'c [Agent],
    neighbours: &'c Neighbours,
    routes: &'c mut Routes,
    /// Empty until it is first needed.
    gatherings: &'c mut Vec<((i64, i64), i64)>,
    /// Steps in a second, and between a unit's choices.
    rate: u32,
    period: u32,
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
    fn course(&mut self, body: u32, position: Vec2, unit: &UnitRecord) -> Course {
        let grid = &self.grid;
        let (from, goal, radius) = (grid.to_cells(position), grid.to_cells(unit.goal), grid.in_cells(unit.radius));
        let to_goal = Coarse::of(unit.goal.minus(position));
        if (goal - from).extent() <= DIRECT_CELLS * ONE && is_clear(grid, from, goal, radius, 1) {
            return Course { offset: to_goal, kind: CourseKind::Final };
        }
        let trip = Trip { from, goal, radius };
        let Some(heading) = self.routes.heading(grid, trip, known_cost(unit.age), body as usize) else {
            let ahead = from + to_goal.over(to_goal.length()).times(radius + ONE / 2);
            let is_open = is_clear(grid, ahead, ahead, radius / 2, u8::MAX);
            return Course { offset: to_goal, kind: CourseKind::Unknown { is_open } };
        };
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

    /// The radius of the disc that the units which have arrived at `goal` would fill.
    fn gathered_radius(&mut self, goal: Vec2) -> i64 {
        if self.gatherings.is_empty() {
            let arrived = self.agents.iter().filter(|agent| self.units[agent.body].progress() == Progress::Arrived);
            let area = |agent: &Agent| (self.units[agent.body].goal.bits(), i64::from(agent.radius).pow(2) >> 8);
            self.gatherings.extend(arrived.map(area));
            let merge = |next: &mut (_, i64), kept: &mut (_, i64)| {
                kept.1 += if next.0 == kept.0 { next.1 } else { 0 };
                next.0 == kept.0
            };
            // Units with one goal are mostly side by side, so the first merge leaves little to sort.
            self.gatherings.dedup_by(merge);
            self.gatherings.sort_unstable();
            self.gatherings.dedup_by(merge);
        }
        let place = self.gatherings.binary_search_by_key(&goal.bits(), |gathering| gathering.0);
        place.map_or(0, |place| (self.gatherings[place].1 / PACKING_PERCENT * 100).isqrt() << 4)
    }

    fn decide(&mut self, agent: &Agent, position: Vec2) -> UnitRecord {
        let mut unit = self.units[agent.body];
        let Course { offset, kind } = self.course(agent.body, position, &unit);
        let (radius, distance, rate) = (i64::from(agent.radius), offset.length(), i64::from(self.rate));
        let (way, top_speed) = (offset.over(distance), coarse(unit.speed));
        let remaining = match kind {
            CourseKind::Onward { metres } => metres.max(distance),
            _ => distance,
        };
        let mut speed = if kind == (CourseKind::Unknown { is_open: false }) { 0 } else { top_speed };
        if kind == CourseKind::Final {
            // It slows at half of what its brakes can do, and never faster than its velocity can follow.
            let braking = (coarse(unit.acceleration) / 2 * distance.min(ONE << 16)).isqrt();
            speed = speed.min(braking).min(distance * i64::from(CHOICES_PER_SECOND) / 2);
        }

        let (mut is_by_fellow, mut is_behind_bystander) = (false, false);
        let drive = avoidance::steer(self.neighbours, agent, way, speed, |other, is_ahead| {
            let other = &self.units[other.body];
            is_by_fellow |= other.progress() == Progress::Arrived && other.goal == unit.goal;
            is_behind_bystander |= is_ahead && other.progress() != Progress::Moving;
        });

        let steps = if unit.approaching != 0 { 1 } else { self.period as u16 };
        let has_headway = 4 * (way.dot(agent.velocity()) >> BITS) >= speed;
        unit.stalled =
            if has_headway { unit.stalled.saturating_sub(steps) } else { unit.stalled.saturating_add(steps) };
        let tenths_stalled = 10 * i64::from(unit.stalled) / rate;
        let is_final = kind == CourseKind::Final;
        let has_arrived = is_final && distance <= radius / 4
            || is_final && distance <= radius + coarse(self.grid.cell_size()) && tenths_stalled >= 5
            || is_by_fellow && (tenths_stalled >= 10 || remaining <= self.gathered_radius(unit.goal) + radius);
        let has_no_way = matches!(kind, CourseKind::Unknown { .. }) && unit.age >= MAX_AGE;
        if has_arrived && !has_no_way {
            unit.rest(Progress::Arrived);
            unit.drive[0] = (Coarse::of(unit.goal.minus(position)).length() >> 8).min(i32::MAX.into()) as i32;
        } else if has_no_way && (speed == 0 || tenths_stalled >= 5)
            || is_final && is_behind_bystander && tenths_stalled >= 20
        {
            unit.rest(Progress::Blocked);
        } else {
            unit.drive = [drive.x as i32, drive.y as i32];
            unit.age = (unit.age + steps).min(MAX_AGE);
            unit.approaching = (is_final && distance < radius + top_speed * i64::from(self.period) / rate).into();
        }
        unit
    }
}
