//! Gives the nodes the variables, properties and poses of a given state.

use std::rc::Rc;

use tickback::World;
use tickback::script::Map;
use tickback_hosting::Fallible;

use super::turn::restoring;
use super::variables::first_change;
use super::{Actor, Body, Stage};
use crate::state::{Record, State};

/// A setter that is undone may set off another, so restoring takes a few passes.
const MAX_PASSES: usize = 4;

impl Stage {
    pub(super) fn save(&self) -> Map<Rc<str>, Rc<Record>> {
        Map(self.cast.borrow().iter().map(|actor| (actor.path.clone(), actor.snapshot())).collect())
    }

    /// Readies the scene for a tick on this state.
    pub(super) fn load(&self, state: &State, world: &World) -> Fallible {
        if self.is_disturbed.take() {
            self.cast().iter().try_for_each(|actor| self.undo_meddling(actor))?;
        }
        self.restore(state, true)?;
        let cast = self.cast.borrow();
        cast.iter()
            .try_for_each(|actor| actor.body.iter().try_for_each(|body| body.follow(actor, world, self.rules.units)))
    }

    /// Shows a state for drawing. That is usually the one which the last tick left.
    pub(super) fn show(&self, state: &State) -> Fallible {
        self.cast.borrow().iter().try_for_each(|actor| actor.check_present())?;
        self.restore(state, false)
    }

    fn restore(&self, state: &State, is_for_a_tick: bool) -> Fallible {
        let is_recast = self.recast(state)?;
        let (cast, mut is_changed) = (self.cast(), is_recast);
        let records = cast.iter().zip(state.records.0.iter().map(|(_, record)| record));
        let stale = records.inspect(|(actor, record)| is_changed |= !Rc::ptr_eq(&actor.record.borrow(), record));
        let stale: Vec<_> =
            stale.filter(|(actor, record)| is_for_a_tick || !Rc::ptr_eq(&actor.record.borrow(), record)).collect();
        self.give(&stale, &cast, is_changed)?;
        if is_recast || is_changed && stale.iter().any(|(_, record)| !record.wires.is_empty()) {
            self.rewire();
        }
        Ok(())
    }

    /// Gives actors the variables and properties that their scene has.
    pub(super) fn reset(&self, actors: &[Rc<Actor>]) -> Fallible {
        let records: Vec<_> = actors.iter().map(|actor| Rc::new(actor.variables.first_record())).collect();
        self.give(&actors.iter().zip(&records).collect::<Vec<_>>(), actors, true)
    }

    /// Writing a variable runs its setter, which may change any of `all`, so those are then put right.
    fn give(&self, records: &[(&Rc<Actor>, &Rc<Record>)], all: &[Rc<Actor>], is_changed: bool) -> Fallible {
        restoring(|| {
            let mut has_written = false;
            for &(actor, record) in records {
                let old = actor.record.replace(record.clone());
                if old.wires != record.wires {
                    self.unwire(&old.wires);
                }
                if old.properties != record.properties {
                    self.mend_properties(actor);
                }
                let written = actor.variables.write_marked(&record.variables, &self.converter);
                has_written |= written.map_err(|fault| fault.at(self.name(&actor.path)))?;
            }
            for _ in 0..if has_written { MAX_PASSES } else { 0 } {
                let mend =
                    |actor: &Actor, record: Rc<Record>| actor.variables.mend_marked(&record.variables, &self.converter);
                let mended = all.iter().filter(|actor| mend(actor, actor.snapshot()));
                if mended.count() == 0 {
                    break;
                }
            }
            for actor in all.iter().filter(|_| is_changed) {
                actor.check_present()?;
                if actor.restamp() {
                    self.mend_properties(actor);
                }
                actor.body.as_ref().and_then(Body::forget_if_moved);
            }
            Ok(())
        })
    }

    fn mend_properties(&self, actor: &Actor) {
        let record = actor.snapshot();
        actor.variables.write_properties(&record.properties, &self.converter);
        actor.restamp();
    }

    /// What a script changes between ticks is changed on one machine only, so it must not reach the rules.
    fn undo_meddling(&self, actor: &Actor) -> Fallible {
        actor.check_present()?;
        let record = actor.snapshot();
        let warn = |name: &str| {
            let place = self.name(&actor.path);
            self.watchdog.warn(format!("{place}.{name} is state, and was changed outside a tick; that is undone"));
        };
        if actor.restamp() {
            first_change(&record.properties, &actor.variables.read_properties(&self.converter)?).map(warn);
            self.mend_properties(actor);
        }
        actor.body.as_ref().and_then(|body| body.forget_if_moved()).map(warn);
        if self.watchdog.is_on()
            && let Ok(now) = actor.variables.read_marked(&self.converter)
        {
            first_change(&record.variables, &now).map(warn);
        }
        Ok(())
    }
}
