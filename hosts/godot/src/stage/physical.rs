//! What the addon's node classes tell the stage, and how they reach it.

use std::rc::{Rc, Weak};

use godot::prelude::*;
use tickback::{Fx, Mover, Unit};

use super::{Actor, Turn, in_tick};
use crate::grid;
use crate::units::{Units, angle};
use tickback_hosting::{Fallible, Fault};

/// A body, an area or a joint.
pub trait Physical {
    fn link(&mut self) -> &mut Link;

    /// The names of the properties that [`definition`](Self::definition) reads. A tick may change them.
    fn properties(&self) -> &'static [&'static str] {
        &[]
    }

    fn definition(&self) -> Definition;

    /// The velocity and the spin that it starts with.
    fn first_motion(&self) -> (Vector2, f64) {
        (Vector2::ZERO, 0.0)
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Definition {
    Static,
    Kinematic,
    Rigid(Rigid),
    Character(Walking),
    Unit(Steering),
    Area { is_monitoring: bool },
    Joint(JointTuning),
}

impl Definition {
    /// Whether it is solid and nothing moves it.
    pub fn is_static(self) -> bool {
        matches!(self, Self::Static | Self::Unit(Steering { is_stationary: true, .. }))
    }
}

#[derive(Clone, Copy, PartialEq)]
pub struct Rigid {
    pub mass: f64,
    pub gravity_scale: f64,
    pub damping: [f64; 2],
    pub is_rotation_locked: bool,
    pub is_frozen: bool,
    pub is_fast: bool,
    pub reports_contacts: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub struct Walking {
    pub is_top_down: bool,
    pub max_slope: f64,
    pub snap_length: f64,
    pub step_height: f64,
    pub push_force: f64,
    pub mass: f64,
}

impl Walking {
    pub fn mover(self, units: Units) -> Mover {
        let mover = Mover::new()
            .max_slope(angle(-self.max_slope))
            .snap_distance(units.length(self.snap_length))
            .step_height(units.length(self.step_height))
            .push_force(units.length(self.push_force))
            .mass(Fx::from_f64(self.mass));
        if self.is_top_down { mover.top_down() } else { mover }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub struct Steering {
    pub radius: f64,
    pub speed: f64,
    pub acceleration: f64,
    pub mass: f64,
    pub team: i64,
    pub sight: f64,
    pub is_stationary: bool,
}

impl Steering {
    pub fn unit(self, units: Units) -> Fallible<Unit> {
        Ok(Unit::new(units.length(self.radius))
            .speed(units.length(self.speed))
            .acceleration(units.length(self.acceleration))
            .team(grid::team(self.team)?)
            .sight(units.length(self.sight)))
    }
}

#[derive(Clone, Copy, Default, PartialEq, GodotConvert, Var, Export)]
#[godot(via = i64)]
pub enum JointKind {
    #[default]
    Pin,
    Groove,
    Rod,
    Rope,
    Weld,
    Wheel,
}

/// In pixels and clockwise radians. What is switched off keeps its numbers, since a change to those must roll back too.
#[derive(Clone, Copy, PartialEq)]
pub struct JointTuning {
    pub limits: (bool, [f64; 2]),
    pub motor: (bool, [f64; 2]),
    pub spring: [f64; 2],
    pub break_force: f64,
}

/// A node's way to its actor, while it is part of a match.
#[derive(Clone, Default)]
pub struct Link(pub(super) Weak<Actor>);

impl Link {
    pub fn actor(&self) -> Option<Rc<Actor>> {
        self.0.upgrade()
    }

    /// As [`in_tick`], for a call on this node.
    pub fn in_tick<R: Default>(&self, call: &str, act: impl FnOnce(&Turn, &Actor) -> Fallible<R>) -> R {
        in_tick(call, |turn| {
            let actor =
                self.actor().filter(|actor| actor.is_live() && std::ptr::eq(actor.stage.as_ptr(), &**turn.stage));
            let fault =
                || Fault::new("the node is not in the match: it was despawned, or did not come from Tickback.spawn");
            act(turn, &*actor.ok_or_else(fault)?)
        })
    }
}
