//! A joint, between its node and the physics.

use std::cell::Cell;

use godot::prelude::*;
use tickback::{BodyId, Fx};

use super::body::Frame;
use super::{Actor, Definition, JointKind, JointTuning, Physical, Turn};
use crate::units::{Placement, Units};
use tickback_hosting::{Fallible, Fault};

pub struct Joint {
    node: DynGd<Node, dyn Physical>,
    frame: Frame,
    first_place: Placement,
    kind: JointKind,
    length: f64,
    stamp: Cell<Option<Definition>>,
}

/// A [`JointTuning`] in the engine's units.
struct Converted {
    limits: Option<(Fx, Fx)>,
    motor: Option<(Fx, Fx)>,
    spring: Option<(Fx, Fx)>,
    break_force: Option<Fx>,
}

impl Joint {
    pub fn new(node: DynGd<Node, dyn Physical>, frame: Frame) -> Self {
        let first_place = Placement::of(&node.clone().into_gd().cast::<Node2D>());
        let (kind, length) = (node.get("kind").to(), node.get("length").to());
        Self { node, frame, first_place, kind, length, stamp: Cell::default() }
    }

    /// Whether a property may have changed since the last call.
    pub fn restamp(&self) -> bool {
        let now = Some(self.node.dyn_bind().definition());
        self.stamp.replace(now) != now
    }

    pub fn create(&self, actor: &Actor, turn: &Turn) -> Fallible {
        let (units, place) = (turn.units(), self.frame.placement(turn.units()) * self.first_place);
        let [start, end] = [0.0, self.length].map(|along| units.point(place.apply([0.0, along])));
        let axis = units.point(place.turn([0.0, units.pixels_per_meter]));
        let joint = match self.kind {
            JointKind::Pin => tickback::Joint::revolute(start),
            JointKind::Groove => tickback::Joint::prismatic(start, axis),
            JointKind::Rod => tickback::Joint::distance(start, end),
            JointKind::Rope => tickback::Joint::rope(start, end, start.distance(end)),
            JointKind::Weld => tickback::Joint::weld(start),
            JointKind::Wheel => tickback::Joint::wheel(start, axis),
        };
        let joint = if self.node.get("disable_collision").booleanize() { joint } else { joint.collide() };
        let (a, b) = match [self.body("node_a", turn)?, self.body("node_b", turn)?] {
            [Some(a), Some(b)] => (a, b),
            [Some(only), None] | [None, Some(only)] => (turn.ground, only),
            [None, None] => return Err(Fault::new("it joins nothing; set node_a, node_b or both")),
        };
        let id = turn.world().add_joint(a, b, joint.tag(actor.id().into()))?;
        actor.change(|record| record.joint = Some(id));
        self.tune(actor, turn)
    }

    fn body(&self, property: &str, turn: &Turn) -> Fallible<Option<BodyId>> {
        let path: NodePath = self.node.get(property).to();
        if path.is_empty() {
            return Ok(None);
        }
        let body = self.node.get_node_or_null(&path).and_then(|node| turn.stage.actor_of(&node)?.record().body);
        body.map(Some).ok_or_else(|| Fault(format!("{property} is \"{path}\", which is no body of the match")))
    }

    /// A joint that has broken, or has lost a body, is left alone.
    pub fn tune(&self, actor: &Actor, turn: &Turn) -> Fallible {
        let (Definition::Joint(tuning), Some(id)) = (self.node.dyn_bind().definition(), actor.record().joint) else {
            return Ok(());
        };
        let (Converted { limits, motor, spring, break_force }, mut world) =
            (self.convert(tuning, turn.units()), turn.world());
        let Ok(mut joint) = world.joint_mut(id) else { return Ok(()) };
        // A rope's limit is its length.
        if self.kind != JointKind::Rope || limits.is_some() {
            joint.set_limits(limits)?;
        }
        joint.set_spring(spring)?;
        joint.set_motor(motor)?;
        Ok(joint.set_break_force(break_force)?)
    }

    fn convert(&self, tuning: JointTuning, units: Units) -> Converted {
        let (turn, length) = (|radians: f64| Fx::from_f64(-radians), |pixels| units.length(pixels));
        let limits = |[lower, upper]: [f64; 2]| {
            if self.kind == JointKind::Pin { (turn(upper), turn(lower)) } else { (length(lower), length(upper)) }
        };
        let motor = |[speed, most]: [f64; 2]| match self.kind {
            JointKind::Pin | JointKind::Wheel => (turn(speed), units.moment(most)),
            _ => (length(speed), length(most)),
        };
        Converted {
            limits: tuning.limits.0.then(|| limits(tuning.limits.1)),
            motor: tuning.motor.0.then(|| motor(tuning.motor.1)),
            spring: (tuning.spring[0] > 0.0).then(|| tuning.spring.map(Fx::from_f64).into()),
            break_force: (tuning.break_force > 0.0).then(|| length(tuning.break_force)),
        }
    }
}
