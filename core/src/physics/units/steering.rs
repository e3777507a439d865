//! Sets the units' velocities for a step.
//!
//! Every unit accelerates toward the velocity that it wants, or brakes if it has no order. It chooses that velocity 15
//! times a second, on a step that goes by its body's index, from its flow field and its neighbours. All choose from the
//! state as it was before any did.

use super::Navigator;
use super::gathering::Gatherings;
use crate::nav::avoidance;
use crate::nav::coarse::{BITS, Coarse, ONE, coarse};
use crate::nav::line::is_clear;
use crate::nav::neighbours::{Agent, Neighbours};
use crate::nav::routes::{Routes, STRAIGHT, Trip};
use crate::physics::collide::broad_phase::BroadPhase;
use crate::physics::island::sleep;
use crate::physics::model::body_record::{BodyRecord, DISABLED, FROZEN};
use crate::physics::model::navigation::Navigation;
use crate::physics::model::state::State;
use crate::physics::model::unit::UnitRecord;
use crate::storage::{Table, hash_records};
use crate::{BodyKind, Grid, Progress, Vec2};

const CHOICES_PER_SECOND: u32 = 15;
/// A unit this many cells from its goal, with open ground between, needs no flow field.
const DIRECT_CELLS: i64 = 24;
/// From this many steps after an order, a unit follows its flow field however far the goal is.
pub(crate) const MAX_AGE: u8 = 32;

/// A unit's record after it has chosen.
pub(super) struct Decision {
    body: u32,
    record: UnitRecord,
}

/// The dearest way that a unit can know of, so long after its order. News of a goal spreads as a wave, so that the
/// search is spread over several steps by a rule that does not depend on what is cached. It crosses 512 x 512 cells
/// of open ground in 21 steps.
fn known_cost(age: u8) -> u32 {
    let age = u32::from(age);
    if age >= u32::from(MAX_AGE) { u32::MAX } else { (64 + 12 * age + age * age) * STRAIGHT }
}

impl Navigator {
    pub(crate) fn steer(&mut self, state: &mut State<'_>, broad_phase: &mut BroadPhase<'_>) {
        let rate = state.header.settings.tick_rate;
        let period = (rate / CHOICES_PER_SECOND).max(1);
        self.choose(state, period);
        let Navigation { units, layout, .. } = &mut state.navigation;
        self.decisions.drain(..).for_each(|Decision { body, record }| units[body] = record);
        self.gatherings.shuffle(&self.agents, units, layout.corner, period as u8);

        // A velocity closes this share of its error in a step.
        let (response, seconds) = (i64::from(CHOICES_PER_SECOND) * ONE / i64::from(rate), ONE * ONE / i64::from(rate));
        for agent in &self.agents {
            let unit = &state.navigation.units[agent.body];
            let is_driven = unit.progress() == Progress::Moving || unit.age > 0;
            let velocity = state.motions[agent.body].velocity;
            if !is_driven && velocity == Vec2::ZERO || !is_steered(&state.bodies[agent.body]) {
                continue;
            }
            let most = (coarse(unit.acceleration) * seconds) >> (2 * BITS);
            let velocity = if is_driven {
                let drive = Coarse { x: unit.drive[0].into(), y: unit.drive[1].into() };
                if unit.progress() != Progress::Moving {
                    state.navigation.units[agent.body].age -= 1;
                }
                sleep::wake(state, broad_phase, agent.body);
                velocity.plus((drive - agent.velocity()).times(response).at_most(most).to_vec2())
            } else {
                // Drag, and a little dry friction that brings it to a full stop.
                let speed = agent.velocity().length();
                let loss = (speed * response / ONE + most / 32 + 1).min(most / 2);
                if speed <= loss { Vec2::ZERO } else { velocity.minus(agent.velocity().at_most(loss).to_vec2()) }
            };
            state.motions[agent.body].velocity = state.bodies[agent.body].along_free_axes(velocity);
        }
    }

    /// Fills `agents` and `decisions`.
    fn choose(&mut self, state: &State<'_>, period: u32) {
        let Some(grid) = state.navigation.grid() else { return };
        self.routes(&grid).count_step();
        let (units, mut any_moves) = (&state.navigation.units, false);
        self.agents.clear();
        self.gatherings.clear();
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
        let rate = state.header.settings.tick_rate;
        let phase = (state.header.steps % u64::from(period)) as u32;
        let mut crowd =
            Crowd { grid, units, agents, neighbours, routes, gatherings, rate, period, steps: state.header.steps };
        for agent in agents.iter() {
            let (unit, body) = (&units[agent.body], agent.body);
            let is_due = unit.progress() == Progress::Moving && (body % period == phase || unit.approaching != 0);
            if is_due && is_steered(&state.bodies[body]) {
                decisions.push(Decision { body, record: crowd.decide(agent, state.motions[body].center) });
            }
        }
    }
}

fn is_steered(body: &BodyRecord) -> bool {
    body.kind() == BodyKind::Dynamic && !body.has(FROZEN)
}

/// All that a unit's choice reads.
struct Crowd<'c> {
    grid: Grid<'c>,
    units: &'c Table<'static, UnitRecord>,
    agents: &'c [Agent],
    neighbours: &'c Neighbours,
    routes: &'c mut Routes,
    gatherings: &'c mut Gatherings,
    /// Steps in a second, and between a unit's choices.
    rate: u32,
    period: u32,
    /// The world's count.
    steps: u64,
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

        let (mut is_by_fellow, mut is_behind_bystander, mut is_in_traffic) = (false, false, false);
        let drive = avoidance::steer(self.neighbours, agent, way, speed, |other, is_ahead| {
            let other = &self.units[other.body];
            is_by_fellow |= other.progress() == Progress::Arrived && other.goal == unit.goal;
            is_behind_bystander |= is_ahead && other.progress() != Progress::Moving;
            is_in_traffic |= other.progress() == Progress::Moving;
            other.progress() == Progress::Moving
        });

        let steps = if unit.approaching != 0 { 1 } else { self.period as u8 };
        let has_headway = 4 * (way.dot(agent.velocity()) >> BITS) >= speed;
        unit.stalled = if has_headway {
            unit.stalled.saturating_sub(steps.into())
        } else {
            unit.stalled.saturating_add(steps.into())
        };
        let tenths_stalled = 10 * i64::from(unit.stalled) / rate;
        let is_final = kind == CourseKind::Final;
        let gathered =
            is_by_fellow.then(|| self.gatherings.join(unit.goal, self.agents, self.units, self.grid.corner()));
        let has_arrived = is_final && distance <= radius / 4
            || is_final && distance <= radius + coarse(self.grid.cell_size()) && tenths_stalled >= 5
            || gathered.is_some_and(|gathered| tenths_stalled >= 15 || remaining <= gathered + radius);
        let has_no_way = matches!(kind, CourseKind::Unknown { .. }) && unit.age >= MAX_AGE;
        if has_arrived && !has_no_way {
            unit.rest(Progress::Arrived);
            unit.rest_distance = Coarse::of(unit.goal.minus(position)).extent();
        } else if has_no_way && (speed == 0 || tenths_stalled >= 5)
            || is_final && is_behind_bystander && tenths_stalled >= 20
        {
            unit.rest(Progress::Blocked);
        } else {
            // Discs that press on a narrow gap form an arch, which holds until some of them back off. So in a jam, each
            // does that now and then, for 0.4 s.
            let is_jammed = is_in_traffic && tenths_stalled >= 10 && 16 * agent.velocity().extent() < speed;
            unit.yielding = unit.yielding.saturating_sub(steps);
            if is_jammed && unit.yielding == 0 && hash_records(&[self.steps], agent.body.into()).is_multiple_of(4) {
                unit.yielding = (2 * rate / 5) as u8;
            }
            let drive = if unit.yielding > 0 { way.times(-speed / 3) } else { drive };
            unit.drive = [drive.x as i32, drive.y as i32];
            unit.age = (unit.age + steps).min(MAX_AGE);
            unit.approaching = (is_final && distance < radius + top_speed * i64::from(self.period) / rate).into();
        }
        unit
    }
}
