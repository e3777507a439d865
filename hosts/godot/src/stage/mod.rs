//! The scene of a match.
//!
//! | file | job |
//! |---|---|
//! | `physical` | what the addon's node classes tell the stage |
//! | `actor`, `scan` | the nodes that have state, and finding them |
//! | `variables`, `body`, `joint` | each part of an actor, between its node and its record |
//! | `cast`, `restore`, `wiring` | make the tree show a given state: its nodes, their variables, and their connections |
//! | `turn` | what a script may reach during a tick |
//! | `spawn`, `signals`, `game` | the tick itself |
//! | `watchdog`, `desync` | warnings about scripts, and naming what differs |

mod actor;
mod body;
mod cast;
mod desync;
mod game;
mod joint;
mod physical;
mod restore;
mod scan;
mod signals;
mod spawn;
mod turn;
mod variables;
mod watchdog;
mod wiring;

pub use actor::Actor;
pub use body::Body;
pub use game::{Scene, Sim};
pub use physical::{Definition, JointKind, JointTuning, Link, Physical, Rigid, Steering, Walking};
pub use turn::{Seat, Turn, in_tick, with_turn};

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::rc::{Rc, Weak};

use godot::prelude::*;
use tickback::Settings;
use tickback::script::Value;
use tickback::view::View;

use crate::pad::Actions;
use crate::state::{ROOT, State};
use crate::support::Support;
use crate::units::{Pose, Units};
use crate::variant::Converter;
use tickback_hosting::{Fallible, Fault};
use watchdog::Watchdog;

/// What every machine must agree on, beside the scene.
pub struct Rules {
    pub version: String,
    pub units: Units,
    pub gravity: Vector2,
    pub tick_rate: u32,
    pub actions: Actions,
}

pub struct Stage {
    this: Weak<Self>,
    pub rules: Rules,
    /// The host's `setup`.
    pub setup: Value,
    pub converter: Converter,
    /// The actors that the scene began with, in the order of the tree.
    first_cast: RefCell<Vec<Rc<Actor>>>,
    /// The actors of the state that the scene now shows, in order of id.
    cast: RefCell<Vec<Rc<Actor>>>,
    /// Those, and the ones that are out of the tree but may come back, by path.
    known: RefCell<BTreeMap<Rc<str>, Rc<Actor>>>,
    /// Whether scripts have run outside a tick since the last one, and may have changed anything.
    is_disturbed: Cell<bool>,
    failure: RefCell<Option<Fault>>,
    pub watchdog: Watchdog,
}

impl Rules {
    fn settings(&self) -> Settings {
        Settings::new().gravity(self.units.vector(self.gravity)).tick_rate(self.tick_rate)
    }
}

impl Stage {
    pub fn new(root: Gd<Node>, rules: Rules, setup: Value) -> Fallible<Rc<Self>> {
        let stage = Rc::new_cyclic(|this| Self {
            this: this.clone(),
            rules,
            setup,
            watchdog: Watchdog::new(&root),
            converter: Converter { root: root.clone(), support: Support::new() },
            first_cast: RefCell::default(),
            cast: RefCell::default(),
            known: RefCell::default(),
            is_disturbed: Cell::new(true),
            failure: RefCell::default(),
        });
        stage.first_cast.replace(stage.scan(&root)?);
        Ok(stage)
    }

    /// A node's path, as the user would write it.
    pub fn name(&self, path: &str) -> String {
        if path == ROOT { self.converter.root.get_name().to_string() } else { path.into() }
    }

    /// The physics gives its limits in metres.
    fn explain(&self, fault: Fault) -> Fault {
        let scale = self.rules.units.pixels_per_meter;
        match fault.0.split_once("; lengths are metres") {
            Some((limit, _)) => Fault(format!("{limit} metres, and the match's pixels_per_meter is {scale}")),
            None if fault.0.ends_with(", in metres") || fault.0.ends_with(", not pixels") => Fault(format!(
                "{}, and the match's pixels_per_meter is {scale}",
                fault.0.trim_end_matches(", not pixels")
            )),
            None => fault,
        }
    }

    /// Stops the match at the end of the present call. The first cause is kept.
    pub fn fail(&self, fault: Fault) {
        self.failure.borrow_mut().get_or_insert(fault);
    }

    pub fn failure(&self) -> Option<Fault> {
        self.failure.borrow().clone()
    }

    /// Call it before each picture's ticks.
    pub fn begin_picture(&self) {
        self.is_disturbed.set(true);
        self.watchdog.arm();
    }

    /// Shows the newest state, with each body where the view draws it.
    pub fn end_picture(&self, sim: &Sim, view: &View<State>) -> Fallible {
        self.watchdog.check();
        self.show(sim.game())?;
        self.free_leftovers();
        for actor in self.cast() {
            let (Some(body), Some(id)) = (&actor.body, actor.record().body) else { continue };
            let state = sim.world().body(id)?;
            let drawn = view.body(id).filter(|drawn| drawn.tag == state.tag());
            let (position, angle) =
                drawn.map_or((state.position(), state.angle()), |drawn| (drawn.position, drawn.angle));
            body.show(Pose { position, angle }, self.rules.units);
            body.motion.set((state.velocity(), state.spin()));
            body.unit.set(sim.world().unit(id));
        }
        Ok(())
    }
}
