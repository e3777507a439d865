//! Builds a stage in the world, and drives its lifts and swinging balls.

use serde::{Deserialize, Serialize};
use tickback::{Angle, Body, BodyId, Error, Fx, Joint, JointId, Shape, Vec2, World, fx};

use super::assets::{MAX_HAZARDS, MAX_LIFTS};
use super::{Bridge, Hazard, Piece, Stage, layer};

/// Half a plank's thickness.
const PLANK_RADIUS: Fx = fx!(0.1);
/// Calms a bridge within a second or two of a landing.
const PLANK_DAMPING: Fx = fx!(2);
/// Items barely slow it.
const BALL_MASS: Fx = fx!(30);
/// The most that a hazard's motor speeds its ball up, in m/s².
const BALL_ACCELERATION: Fx = fx!(2000);

/// The parts of a stage that the game moves, in the order of the stage's lists.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Machinery {
    lifts: heapless::Vec<BodyId, MAX_LIFTS>,
    pivots: heapless::Vec<JointId, MAX_HAZARDS>,
}

impl Machinery {
    pub(super) fn build(world: &mut World, stage: &Stage, hazards: bool) -> Result<Self, Error> {
        world.spawn_shapes(stage.ground.body().tag(Piece::Ground.tag(0)), stage.ground.shapes())?;
        for (number, bridge) in (0..).zip(stage.bridges.iter()) {
            hang_bridge(world, bridge, number)?;
        }
        let lifts = (0..).zip(stage.lifts.iter()).map(|(number, lift)| {
            world.spawn_shapes(lift.prop.body().tag(Piece::Lift(number).tag(0)), lift.prop.shapes())
        });
        let lifts = lifts.collect::<Result<_, _>>()?;
        let wanted = (0..).zip(stage.hazards.iter()).filter(|_| hazards);
        let pivots = wanted.map(|(number, hazard)| hang_ball(world, hazard, number)).collect::<Result<_, _>>()?;
        Ok(Self { lifts, pivots })
    }

    /// Sets the speeds that bring each part to where it belongs at `clock`. They aim at a place, so nothing drifts.
    pub(super) fn drive(&self, world: &mut World, stage: &Stage, clock: u32) -> Result<(), Error> {
        let rate = world.tick_rate() as i32;
        for (&id, lift) in self.lifts.iter().zip(stage.lifts.iter()) {
            let share = (Fx::ONE - cycle(clock, lift.period_ticks).cos()) / 2;
            let way = lift.prop.body().position() + lift.travel * share - world.body(id)?.position();
            world.body_mut(id)?.set_velocity(way * rate);
        }
        for (&id, hazard) in self.pivots.iter().zip(stage.hazards.iter()) {
            let wanted = Angle::from_degrees(hazard.swing).to_radians() * cycle(clock, hazard.period_ticks).sin();
            // A ball that something holds back catches up at no more than the fastest swing's speed.
            let speed = ((wanted - world.joint(id)?.value()) * rate).clamp(fx!(-9), fx!(9));
            world.joint_mut(id)?.set_motor(Some((speed, BALL_MASS * hazard.length * BALL_ACCELERATION)))?;
        }
        Ok(())
    }
}

/// How far through its period something is.
fn cycle(clock: u32, period_ticks: u16) -> Angle {
    let period = period_ticks.max(1);
    Angle::from_ratio((clock % u32::from(period)) as i32, period.into())
}

fn post(world: &mut World, at: Vec2) -> Result<BodyId, Error> {
    world.spawn_compound(Body::fixed().at(at).tag(Piece::Ground.tag(0)), &[])
}

/// Lays the planks along a parabola, which is close to how they will hang.
fn hang_bridge(world: &mut World, bridge: &Bridge, number: u8) -> Result<(), Error> {
    let [left, right] = bridge.ends[..] else { return Err(Error::Refused("a bridge needs 2 ends")) };
    let hinge = |index: u16| {
        let share = Fx::from_ratio(index.into(), bridge.planks.into());
        left.lerp(right, share) - Vec2::Y * (bridge.sag * 4 * share * (Fx::ONE - share))
    };
    let mut previous = post(world, left)?;
    for index in 0..bridge.planks {
        let (from, to) = (hinge(index), hinge(index + 1));
        let half = Vec2::X * (from.distance(to) / 2);
        let body = Body::dynamic().at(from.lerp(to, Fx::HALF)).angle((to - from).angle()).mass(bridge.plank_mass);
        let body = body.damping(PLANK_DAMPING, PLANK_DAMPING).tag(Piece::Plank(number).tag(index.into()));
        let shape = Shape::capsule(-half, half, PLANK_RADIUS).one_way();
        let plank = world.spawn(body, shape.layers(layer::STAGE, layer::FIGHTER | layer::ITEM))?;
        world.add_joint(previous, plank, Joint::revolute(from))?;
        previous = plank;
    }
    let last = post(world, right)?;
    world.add_joint(previous, last, Joint::revolute(right)).map(drop)
}

fn hang_ball(world: &mut World, hazard: &Hazard, number: u8) -> Result<JointId, Error> {
    let body = Body::dynamic().at(hazard.pivot - Vec2::Y * hazard.length).mass(BALL_MASS);
    let round = Shape::circle(hazard.radius);
    let shapes = [round.layers(layer::BALL, layer::ITEM), round.sensor().layers(layer::HARM, layer::FIGHTER)];
    let ball = world.spawn_compound(body.tag(Piece::Hazard(number).tag(0)), &shapes)?;
    let pivot = post(world, hazard.pivot)?;
    world.add_joint(pivot, ball, Joint::revolute(hazard.pivot))
}
