//! One unit's choice: how fast it goes, and whether it has arrived, gives up or gives way.

use alloc::vec::Vec;

use super::course::{Course, CourseKind, MAX_AGE, SAME_PLACE_CELLS, course};
use super::gathering::Gatherings;
use crate::nav::avoidance;
use crate::nav::coarse::{BITS, Coarse, ONE, coarse};
use crate::nav::line::is_clear;
use crate::nav::neighbours::{Agent, Neighbours};
use crate::nav::routes::Routes;
use crate::physics::model::unit::{Manner, UnitRecord};
use crate::storage::{Table, hash_records};
use crate::{Grid, Progress, Vec2};

pub(super) const CHOICES_PER_SECOND: u32 = 15;
/// For how many choices a unit backs out of a jam, and waits for oncoming units.
const BACKING_CHOICES: u8 = 6;
const WAITING_CHOICES: u8 = 45;

/// What a unit learns from those that it nearly touches.
#[derive(Default)]
struct Company {
    /// One has arrived at its goal.
    has_fellow: bool,
    /// One has given up on its goal.
    has_quitter: bool,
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
    pub(super) nudges: &'c mut Vec<(u32, Coarse)>,
    /// Steps in a second, and between a unit's choices.
    pub(super) rate: u32,
    pub(super) period: u32,
    /// The world's count.
    pub(super) steps: u64,
}

impl Crowd<'_> {
    pub(super) fn decide(&mut self, agent: &Agent, position: Vec2) -> UnitRecord {
        let mut unit = self.units[agent.body];
        if unit.progress() == Progress::Arrived {
            return self.check_arrival(agent, position, unit);
        }
        let Course { offset, kind } = course(&self.grid, self.routes, agent.body, position, &mut unit);
        let (radius, distance, rate) = (i64::from(agent.radius), offset.length(), i64::from(self.rate));
        let (way, top_speed, is_final) = (offset.over(distance), coarse(unit.speed), kind == CourseKind::Final);
        let mut speed = if kind == (CourseKind::Unknown { is_open: false }) { 0 } else { top_speed };
        // It slows at half of what its brakes can do, and never faster than its velocity can follow.
        let to_end = if is_final { distance } else { distance.max(Coarse::of(unit.goal.minus(position)).extent()) };
        let (braking, following) =
            (coarse(unit.acceleration) / 2 * to_end.min(ONE << 16), to_end * i64::from(CHOICES_PER_SECOND) / 2);
        speed = following.min(if braking < speed * speed { braking.isqrt() } else { speed });

        let mut company = Company::default();
        let meet = |near: &Agent, is_ahead: bool| self.meet(&unit, way, &self.units[near.body], is_ahead, &mut company);
        let drive = avoidance::steer(self.neighbours, agent, way, speed, meet);
        if company.has_bystander && 2 * i64::from(unit.stalled) >= rate {
            self.ask_for_room(agent, way, speed);
        }
        // Sidestepping has not got it past, as in a corridor, so it pushes straight on.
        let is_shoving =
            company.has_bystander && !company.has_traffic && !company.has_fellow && i64::from(unit.stalled) >= rate;
        let drive = if is_shoving { way.times(speed) } else { drive };

        let steps = if unit.is(Manner::Approaching) { 1 } else { self.period as u16 };
        let has_headway = 4 * (way.dot(agent.velocity()) >> BITS) >= speed;
        let stalled =
            if has_headway { unit.stalled.saturating_sub(3 * steps) } else { unit.stalled.saturating_add(steps) };
        unit.stalled = stalled.min(3 * rate as u16);
        let tenths_stalled = 10 * i64::from(unit.stalled) / rate;

        let remaining = if let CourseKind::Onward { metres } = kind { metres.max(distance) } else { distance };
        let origin = self.grid.corner();
        let gathered =
            company.has_fellow.then(|| self.gatherings.radius(unit.goal, true, self.agents, self.units, origin));
        let has_arrived = is_final && distance <= radius / 4
            || is_final && distance <= radius + coarse(self.grid.cell_size()) && tenths_stalled >= 5
            || gathered.is_some_and(|gathered| tenths_stalled >= 20 || remaining <= gathered + radius);
        let has_no_way = matches!(kind, CourseKind::Unknown { .. }) && unit.age >= MAX_AGE;
        let is_kept_off = tenths_stalled >= 30
            && (company.has_quitter || is_final && company.has_bystander && distance <= 8 * radius);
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

    /// Sets off again unless the unit is by its goal, or in a crowd that is.
    fn check_arrival(&mut self, agent: &Agent, position: Vec2, mut unit: UnitRecord) -> UnitRecord {
        let (mut sent, radius) = (UnitRecord { age: MAX_AGE, guide: unit.goal, ..unit }, i64::from(agent.radius));
        let Course { offset, kind } = course(&self.grid, self.routes, agent.body, position, &mut sent);
        let mut has_fellow = false;
        avoidance::steer(self.neighbours, agent, Coarse::ZERO, 0, |near: &Agent, _| {
            let other = &self.units[near.body];
            has_fellow |= other.progress() == Progress::Arrived && other.goal == unit.goal;
            false
        });
        let gathered =
            has_fellow.then(|| self.gatherings.radius(unit.goal, false, self.agents, self.units, self.grid.corner()));
        // A crowd in a corner reaches twice as far as one in the open, and a goal by a wall cannot be stood on.
        let end = self.grid.to_cells(position + offset.to_vec2());
        let is_free = is_clear(&self.grid, end, end, self.grid.in_cells(unit.radius) * 7 / 8, u8::MAX);
        let slack = gathered.map_or(radius, |gathered| (10 * gathered - 3 * radius) / 4);
        let is_there = match kind {
            CourseKind::Final => offset.length() <= slack + if is_free { 0 } else { radius },
            CourseKind::Onward { metres } => has_fellow && metres <= 2 * slack,
            CourseKind::Unknown { .. } => true,
        };
        unit.manner = Manner::Walking as u8;
        if !is_there {
            unit.rest(Progress::Moving);
        }
        unit
    }

    /// Nudges the units of its team that stand round it ahead, other than those that have the same goal. It takes several
    /// to part a packed crowd.
    fn ask_for_room(&mut self, agent: &Agent, way: Coarse, speed: i64) {
        let (unit, look) = (&self.units[agent.body], 5 * i64::from(agent.radius));
        self.neighbours.for_each(agent.position, look + self.neighbours.largest_radius, |near, offset| {
            let (other, distance) = (&self.units[near.body], offset.length());
            let is_standing =
                other.progress() == Progress::Idle || other.progress() != Progress::Moving && other.goal != unit.goal;
            if is_standing && other.team == unit.team && way.dot(offset) > 0 && distance < look + i64::from(near.radius)
            {
                let aside = way.perp().times(way.cross(offset).signum() * ONE);
                let drive = (offset.over(distance) + aside).times(speed / 2);
                self.nudges.push((near.body, drive.at_most(coarse(other.speed))));
            }
        });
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
            company.has_quitter |= other.progress() == Progress::Blocked && other.goal == unit.goal;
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
