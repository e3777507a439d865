//! The forces of water and wind on the bodies in them. They are added to the game's own as a step begins.
//!
//! Buoyancy is the weight of the displaced fluid, and drag is linear in the speed through it. Both act at the centroid of
//! the part of a shape that is inside. They are held for the whole step, which is stable only within bounds. With `h` the
//! step, buoyancy a spring of `k h² = κ` and drag a damper of `d h = δ`, a step has the determinant `1 - δ + κ/2` at most:
//!
//! - Measuring half a step ahead adds `κ/2` to `δ`, so that bobbing never gains energy.
//! - Where `κ` would pass 1 the lift is lowered, though never so far that the body sinks. The same goes for its torque
//!   alone, and for the drag and `δ`.

use crate::geometry::{Pair, rotation_by};
use crate::math::Unit;
use crate::physics::collide::active::ActiveSet;
use crate::physics::collide::broad_phase::BroadPhase;
use crate::physics::collide::neighbours::kind;
use crate::physics::collide::proxy::Proxy;
use crate::physics::collide::tree::{CoarseBounds, Label, Tree};
use crate::physics::model::body_record::FROZEN;
use crate::physics::model::mass::MassData;
use crate::physics::model::shape_record::{FLUID, SENSOR};
use crate::physics::model::state::State;
use crate::{Fx, Vec2};

/// In 1/s. It is far beyond any tick rate, and keeps products in range.
const MAX_DRAG_RATE: Fx = Fx::from_int(10_000);

/// In 1/m². A sheet of a millimetre by a centimetre floats in it.
const MAX_DENSITY_OVER_MASS: Fx = Fx::from_int(200_000);

/// Sums over a body's shapes and the fluids at each, for a unit of its mass. They are wide so that they cannot saturate,
/// which would make them depend on the order of the trees.
#[derive(Default)]
struct Sums {
    /// Force along x and y, and torque.
    lift: [i128; 3],
    drag: [i128; 3],
    /// A bound on how fast drag slows any motion, in 1/s.
    drag_rate: i128,
    /// Bounds on how fast the lift changes with depth and its torque with angle, in 1/s².
    stiffnesses: [i128; 2],
    /// The mass that the wet shapes would displace if they were wholly under.
    displaceable: i128,
}

/// Adds the fluids' forces on each awake body that has no slot yet.
#[inline(never)]
pub(super) fn add_forces(state: &mut State<'_>, broad_phase: &BroadPhase<'_>, active: &ActiveSet<'_>) {
    let BroadPhase { proxies, neighbours, active_bodies, .. } = broad_phase;
    for body in active_bodies.iter().filter(|&body| active.slot_of(body) == 0) {
        let (mass, mut sums) = (state.bodies[body].movable_mass(), Sums::default());
        for shape in state.shapes_of(body).take_while(|_| mass != Fx::ZERO) {
            let (own, mut densest) = (&proxies[shape as usize], Fx::ZERO);
            for tree in [Tree::Level, Tree::Moving].into_iter().filter(|_| !own.has(SENSOR)) {
                let has_sensors = |label: Label| label.kinds & kind::SENSOR != 0;
                neighbours.trees.query_while(tree, CoarseBounds::around(&own.bounds), has_sensors, |region| {
                    let other = &proxies[region as usize];
                    if other.has(FLUID) && own.may_meet(other) {
                        densest = densest.max(sums.add(state, (shape, own), (region, other)));
                    }
                    true
                });
            }
            if densest != Fx::ZERO {
                sums.add_stiffness(state, (shape, own), densest);
            }
        }
        let [x, y, torque] = sums.total(state.header.settings.tick_rate).map(|part| part * mass);
        if [x, y, torque] != [Fx::ZERO; 3] {
            let forces = &mut state.forces[body];
            (forces.force, forces.torque) = (forces.force + Vec2::new(x, y), forces.torque + torque);
        }
    }
}

/// The velocity at a shape's middle, and its spin.
fn speeds(state: &State<'_>, proxy: &Proxy) -> (Vec2, Fx) {
    let motion = &state.motions[proxy.body];
    if state.bodies[proxy.body].has(FROZEN) {
        return Default::default();
    }
    (motion.velocity + (proxy.center - motion.center).perp() * motion.spin, motion.spin)
}

/// How much faster a force turns a body than it moves it, given the square of its lever arm.
fn leverage(mass_data: &MassData, square: Fx) -> Fx {
    if mass_data.inverse_inertia == 0 { Fx::ZERO } else { square / mass_data.gyration / mass_data.gyration }
}

fn wide(value: Fx) -> i128 {
    value.to_bits().into()
}

impl Sums {
    /// Returns the fluid's density over the body's mass, or zero if the shape is dry.
    fn add(&mut self, state: &State<'_>, (shape, own): (u32, &Proxy), (region, other): (u32, &Proxy)) -> Fx {
        let (body, rate) = (&state.bodies[own.body], state.header.settings.tick_rate as i32);
        let ((velocity, spin), (region_velocity, region_spin)) = (speeds(state, own), speeds(state, other));
        let pair = Pair {
            a: &state.shapes[shape].hull,
            b: &state.shapes[region].hull,
            rotation_a: rotation_by(spin / (2 * rate)).turn(own.rotation),
            rotation_b: rotation_by(region_spin / (2 * rate)).turn(other.rotation),
            offset: other.center - own.center + (region_velocity - velocity) / (2 * rate),
        };
        let Some(part) = pair.intersection() else { return Fx::ZERO };
        let (fluid, mass_data) = (state.shapes[region].material.fluid(), &body.mass_data);
        let lever = rotation_by(spin / (2 * rate)).rotate(own.center - own.anchor) + part.centroid;
        let add = |sums: &mut [i128; 3], force: Vec2, torque: Fx| {
            let parts = [force.x, force.y, lever.cross(force) + torque];
            sums.iter_mut().zip(parts).for_each(|(sum, part)| *sum += wide(part));
        };

        let gravity = state.header.settings.gravity * body.gravity_scale;
        let density = (fluid.density / mass_data.mass).min(MAX_DENSITY_OVER_MASS);
        add(&mut self.lift, -gravity * (density * part.area), Fx::ZERO);

        let drag = (fluid.drag / mass_data.mass * part.area).min(MAX_DRAG_RATE);
        let flow =
            other.rotation.rotate(fluid.flow) + region_velocity + (part.centroid - pair.offset).perp() * region_spin;
        let slip = flow - velocity - part.centroid.perp() * spin;
        add(&mut self.drag, slip * drag, (region_spin - spin) * part.gyration_squared * drag);
        self.drag_rate += wide(drag * (Fx::ONE + leverage(mass_data, lever.length_squared() + part.gyration_squared)));
        density
    }

    /// For a wet shape, in the densest fluid that it is in. Its waterline is at most as long as it is wide.
    fn add_stiffness(&mut self, state: &State<'_>, (shape, own): (u32, &Proxy), density: Fx) {
        let (body, hull) = (&state.bodies[own.body], &state.shapes[shape].hull);
        let (x, y) = (state.header.settings.gravity * body.gravity_scale).bits();
        let Some((down, gravity)) = Unit::along(x, y) else { return };
        let reach = |side: Unit| side.dot(own.center - own.anchor) + hull.support(own.rotation.inverse().turn(side));
        let (left, right) = (-reach(-down.perp()), reach(down.perp()));
        let stiffness = density * (right - left) * Fx::raw(gravity);
        let mean_square = (left * left + left * right + right * right) / 3;
        self.stiffnesses[0] += wide(stiffness);
        self.stiffnesses[1] += wide(stiffness * leverage(&body.mass_data, mean_square));
        self.displaceable += wide(density * hull.spread().area);
    }

    /// Force along x and y, and torque.
    fn total(&self, tick_rate: u32) -> [Fx; 3] {
        let rate = Fx::from_int(tick_rate as i32);
        // Dividing by these keeps more precision than multiplying by their inverses would.
        let excess = |sum: i128, most: Fx| (Fx::saturate(sum) / most).max(Fx::ONE);
        let bobbing = excess(self.stiffnesses[0], rate * rate).min(excess(self.displaceable, Fx::from_int(2)));
        let lifts = [bobbing, bobbing, bobbing.max(excess(self.stiffnesses[1], rate * rate))];
        core::array::from_fn(|i| {
            Fx::saturate(self.lift[i]) / lifts[i] + Fx::saturate(self.drag[i]) / excess(self.drag_rate, rate)
        })
    }
}
