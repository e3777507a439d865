//! The engine's `Game`, whose tick calls the scene's scripts.

use std::rc::Rc;

use godot::prelude::*;
use serde::{Serialize, Serializer};
use tickback::script::Value;
use tickback::view::{View, Visible};
use tickback::{Body, Difference, Error, Game, Settings, Simulation, Start, Tick};

use super::{Actor, Seat, Stage, Turn, desync};
use crate::pad::Pad;
use crate::state::{Event, State};
use tickback_hosting::{Fallible, Fault, Hosted, Setup};

pub type Sim = Simulation<'static, State>;

/// The engine is told only that a script failed. The stage keeps the cause.
const FAILED: &str = "a script failed";

/// A match's assets. Its level needs no hash, because the first checksum covers that.
#[derive(Clone)]
pub struct Scene(pub Rc<Stage>);

impl Serialize for Scene {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let rules = &self.0.rules;
        let actions: Vec<_> = rules.actions.names.iter().map(StringName::to_string).collect();
        (&rules.version, rules.units.pixels_per_meter, actions).serialize(serializer)
    }
}

impl Game for State {
    const NAME: &'static str = "godot";
    const COMMAND_BYTES: usize = 1024;
    type Assets = Scene;
    type Setup = Value;
    type Input = Pad;
    type Command = Value;
    type Event = Event;

    fn seats(setup: &Value) -> usize {
        Setup::unpack(setup).0
    }

    fn settings_from_assets(scene: &Scene, _: &Value) -> Settings {
        scene.0.rules.settings()
    }

    fn start(setup: &Value, start: &mut Start<Self>) -> Result<Self, Error> {
        let (stage, seats) = (&start.assets.0, Self::seats(setup));
        let ground = start.world.spawn_compound(Body::fixed().tag(u64::MAX), &[])?;
        let mut turn = Turn::new(stage, start.world, start.rng, ground, 0);
        turn.seats = vec![Seat::default(); seats];
        if let Err(fault) = turn.open().and_then(|()| turn.settle()).and_then(|()| turn.read_variables()) {
            stage.fail(fault);
            return Err(Error::Refused(FAILED));
        }
        Ok(Self { records: stage.save(), next_id: turn.next_id.get(), ground, last_pads: vec![Pad::default(); seats] })
    }

    fn tick(&mut self, tick: &mut Tick<Self>) {
        let last_pad = |seat: usize| self.last_pads.get(seat).copied().unwrap_or_default();
        let seat =
            |seat: tickback::Seat<Pad>| Seat { pad: seat.input, last_pad: last_pad(seat.index), command: Value::Null };
        let mut seats: Vec<_> = tick.seats().map(seat).collect();
        tick.commands().for_each(|(seat, command)| seats[seat].command = command);
        self.last_pads = seats.iter().map(|seat| seat.pad.unwrap_or_default()).collect();

        let (stage, frame) = (&tick.assets.0, tick.frame());
        let mut turn = Turn::new(stage, tick.world, tick.rng, self.ground, self.next_id);
        (turn.frame, turn.seats) = (frame, seats);
        let loaded = stage.failure().map_or_else(|| stage.load(self, &turn.world()), Err);
        if let Err(fault) = loaded.and_then(|()| turn.play()) {
            stage.fail(fault);
            return tick.fail(FAILED);
        }
        (self.records, self.next_id) = (stage.save(), turn.next_id.get());
        let (events, is_finished) = (turn.events.take(), turn.is_finished.get());
        events.into_iter().for_each(|(key, event)| tick.emit(key, event));
        if is_finished {
            tick.finish();
        }
    }
}

impl Visible for State {}

impl Hosted for State {
    fn name_differences(differences: &[Difference], sim: &Sim) -> Vec<String> {
        desync::name_differences(differences, sim)
    }

    fn failure(scene: &Scene) -> Option<Fault> {
        scene.0.failure()
    }

    fn abandon(scene: &Scene) {
        scene.0.fail(Fault::new("the match was left"));
    }

    fn begin_picture(scene: &Scene) {
        scene.0.begin_picture();
    }

    fn end_picture(sim: &Sim, view: &View<'static, Self>) -> Fallible {
        sim.assets().0.end_picture(sim, view)
    }

    fn take_warnings(scene: &Scene) -> Vec<String> {
        scene.0.watchdog.take_news()
    }

    fn clear(scene: &Scene) {
        scene.0.strike();
    }
}

impl Turn<'_, '_> {
    fn play(&self) -> Fallible {
        let (method, delta) = (StringName::from("_tick"), [(1.0 / f64::from(self.stage.rules.tick_rate)).to_variant()]);
        for actor in self.stage.cast().iter().filter(|actor| actor.has_tick && !self.is_doomed(actor)) {
            self.run(actor, |mut node| node.call(&method, &delta))?;
            actor.check_present().and_then(|()| self.take_changes(actor))?;
        }
        self.settle()?;
        self.step()?;
        if self.emit_signals()? {
            self.settle()?;
        }
        self.read_variables()
    }

    /// Gives the physics all that the scripts have changed on nodes.
    fn settle(&self) -> Fallible {
        self.sweep()?;
        self.stage.cast().iter().try_for_each(|actor| actor.check_present().and_then(|()| self.take_changes(actor)))
    }

    /// Gives the physics what a script has changed on one node: its position, its properties or its shapes.
    pub fn take_changes(&self, actor: &Actor) -> Fallible {
        let take = || {
            actor.body.iter().try_for_each(|body| body.take_pose(actor, self, None))?;
            let Some(now) =
                actor.restamp().then(|| actor.variables.read_properties(&self.stage.converter)).transpose()?
            else {
                return Ok(());
            };
            if now != actor.record().properties {
                actor.change(|record| record.properties = now);
                actor.body.iter().try_for_each(|body| body.rebuild(actor, &mut self.world(), self.units()))?;
                actor.joint.iter().try_for_each(|joint| joint.tune(actor, self))?;
            }
            Ok(())
        };
        take().map_err(|fault| self.stage.explain(fault).at(self.stage.name(&actor.path)))
    }

    fn step(&self) -> Fallible {
        let (cast, mut world) = (self.stage.cast(), self.world());
        let bodies = || cast.iter().filter_map(|actor| Some((actor, actor.body.as_ref()?)));
        let step = world.steps();
        for (actor, body) in bodies().filter(|(actor, _)| actor.record().steered_step != Some(step)) {
            body.stop_steering(actor, &mut world)?;
        }
        world.step();
        bodies().try_for_each(|(actor, body)| body.follow(actor, &world, self.units()))
    }

    fn read_variables(&self) -> Fallible {
        for actor in self.stage.cast() {
            let now = actor
                .variables
                .read_marked(&self.stage.converter)
                .map_err(|fault| fault.at(self.stage.name(&actor.path)))?;
            if now != actor.record().variables {
                actor.change(|record| record.variables = now);
            }
        }
        for (top, before) in self.newcomers.take().iter().filter(|(top, _)| top.is_live()) {
            let wires = self.stage.read_wires(top, before).map_err(|fault| fault.at(self.stage.name(&top.path)))?;
            top.change(|record| record.wires = wires);
        }
        self.stage.converter.support.check_errors()
    }
}
