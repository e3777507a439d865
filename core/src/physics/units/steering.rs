//! Sets the units' velocities for a step.
//!
//! Every unit accelerates toward the velocity that it wants, or brakes if it has no order. It chooses that velocity 15
//! times a second, on a step that goes by its body's index, from its flow field and its neighbours. All choose from the
//! state as it was before any did.

use super::Navigator;
use super::choice::{CHOICES_PER_SECOND, Crowd};
use crate::nav::coarse::{BITS, Coarse, ONE, coarse};
use crate::nav::neighbours::Agent;
use crate::physics::collide::broad_phase::BroadPhase;
use crate::physics::island::sleep;
use crate::physics::model::body_record::{BodyRecord, DISABLED, FROZEN};
use crate::physics::model::navigation::Navigation;
use crate::physics::model::state::State;
use crate::physics::model::unit::{Manner, UnitRecord};
use crate::{BodyKind, Grid, Progress, Vec2};

/// A unit's record after it has chosen.
pub(super) struct Decision {
    body: u32,
    record: UnitRecord,
}

impl Navigator {
    pub(crate) fn steer(&mut self, state: &mut State<'_>, broad_phase: &mut BroadPhase<'_>) {
        let rate = state.header.settings.tick_rate;
        let period = (rate / CHOICES_PER_SECOND).max(1);
        self.choose(state, period);
        let Navigation { units, layout, .. } = &mut state.navigation;
        self.decisions.drain(..).for_each(|Decision { body, record }| units[body] = record);
        self.gatherings.shuffle(&self.agents, units, layout.corner, period as u8);
        for (body, drive) in self.nudges.drain(..) {
            if units[body].progress() != Progress::Moving {
                (units[body].drive, units[body].age) = ([drive.x as i32, drive.y as i32], period as u8);
            }
        }

        // A velocity closes this share of its error in a step.
        let (response, seconds) = (i64::from(CHOICES_PER_SECOND) * ONE / i64::from(rate), ONE * ONE / i64::from(rate));
        for agent in &self.agents {
            let unit = &state.navigation.units[agent.body];
            let is_driven = unit.progress() == Progress::Moving || unit.age > 0;
            let velocity = state.motions[agent.body].velocity;
            // Being pushed out of a new building counts as rest, so it would fall asleep half way.
            let motion = &state.motions[agent.body];
            let is_in_wall = |grid: Grid<'_>| grid.cell_at(motion.center).is_some_and(|cell| grid.cost(cell) == 0);
            if !is_driven && !motion.is_asleep() && state.navigation.grid().is_some_and(is_in_wall) {
                sleep::wake(state, broad_phase, agent.body);
            }
            let unit = &state.navigation.units[agent.body];
            if !is_driven && velocity == Vec2::ZERO || !is_steered(&state.bodies[agent.body]) {
                continue;
            }
            let most = (coarse(unit.acceleration) * seconds) >> (2 * BITS);
            let velocity = if is_driven {
                let drive = unit.drive();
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
            if unit.exists() && !state.bodies[body].has(DISABLED) && state.bodies[body].kind() != BodyKind::Static {
                let motion = &state.motions[body];
                let (position, velocity) =
                    (Coarse::of(motion.center.minus(grid.corner())), Coarse::of(motion.velocity));
                let velocity = [velocity.x as i32, velocity.y as i32];
                self.agents.push(Agent { position, velocity, radius: coarse(unit.radius) as i32, body });
                any_moves |= has_choice(unit);
            }
        }
        if !any_moves {
            return;
        }
        let Self { routes, agents, neighbours, decisions, nudges, gatherings, .. } = self;
        neighbours.build(agents);
        let rate = state.header.settings.tick_rate;
        let phase = (state.header.steps % u64::from(period)) as u32;
        let mut crowd = Crowd {
            grid,
            units,
            agents,
            neighbours,
            routes,
            gatherings,
            nudges,
            rate,
            period,
            steps: state.header.steps,
        };
        for agent in agents.iter() {
            let (unit, body) = (&units[agent.body], agent.body);
            let is_due = has_choice(unit) && (body % period == phase || unit.is(Manner::Approaching));
            if is_due && is_steered(&state.bodies[body]) {
                decisions.push(Decision { body, record: crowd.decide(agent, state.motions[body].center) });
            }
        }
    }
}

fn has_choice(unit: &UnitRecord) -> bool {
    unit.progress() == Progress::Moving || unit.is(Manner::Checking) && unit.progress() == Progress::Arrived
}

fn is_steered(body: &BodyRecord) -> bool {
    body.kind() == BodyKind::Dynamic && !body.has(FROZEN)
}
