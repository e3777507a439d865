//! What a script may reach during a tick.
//!
//! Godot calls `Tickback.spawn` and the like with no context, so the tick is lent to them through a thread-local. It is
//! lent only while a rule runs. A `_ready` or a setter that runs because of a rollback therefore cannot change the match.

use std::cell::{Cell, RefCell, RefMut};
use std::collections::BTreeSet;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::ptr;
use std::rc::Rc;

use godot::prelude::*;
use tickback::script::Value;
use tickback::{BodyId, Rng, World};

use super::wiring::Connection;
use super::{Actor, Stage};
use crate::pad::Pad;
use crate::state::Event;
use crate::units::{Placement, Units};
use tickback_hosting::{Fallible, Fault};

thread_local! {
    static CURRENT: Cell<*const ()> = const { Cell::new(ptr::null()) };
    static IS_RESTORING: Cell<bool> = const { Cell::new(false) };
    /// The calls that have been refused outside a tick. One in `_process` would otherwise fill the log.
    static REFUSED: RefCell<BTreeSet<String>> = const { RefCell::new(BTreeSet::new()) };
}

/// One seat on one tick.
#[derive(Clone, Default)]
pub struct Seat {
    pub pad: Option<Pad>,
    pub last_pad: Pad,
    pub command: Value,
}

pub struct Turn<'t, 's> {
    pub stage: &'t Rc<Stage>,
    world: RefCell<&'t mut World<'s>>,
    pub rng: RefCell<&'t mut Rng>,
    pub ground: BodyId,
    pub frame: u32,
    pub seats: Vec<Seat>,
    pub next_id: Cell<u32>,
    pub is_finished: Cell<bool>,
    pub(super) events: RefCell<Vec<(u64, Event)>>,
    /// Despawned, and to be removed when the present round of calls is over.
    pub(super) doomed: RefCell<Vec<Rc<Actor>>>,
    /// The roots of the scenes that began in this tick, with the connections that each had once it was ready.
    pub(super) newcomers: RefCell<Vec<(Rc<Actor>, Vec<Connection>)>>,
    pub(super) spawn_depth: Cell<u32>,
    /// The path of the node whose rule or signal is running.
    running: RefCell<Rc<str>>,
}

/// Sets the thread-local, and puts it back even on a panic.
struct Lease(*const ());

impl Lease {
    fn new(turn: *const ()) -> Self {
        Self(CURRENT.replace(turn))
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        CURRENT.set(self.0);
    }
}

pub(super) fn outside_the_rules<R>(act: impl FnOnce() -> R) -> R {
    let _lease = Lease::new(ptr::null());
    act()
}

/// While state is put back, setters run. What they ask of the match was done when the rule set the value, so it is ignored.
pub(super) fn restoring<R>(act: impl FnOnce() -> R) -> R {
    let was = IS_RESTORING.replace(true);
    let result = outside_the_rules(act);
    IS_RESTORING.set(was);
    result
}

#[expect(unsafe_code, reason = "a scoped thread-local")]
pub fn with_turn<R>(act: impl FnOnce(Option<&Turn>) -> R) -> R {
    // SAFETY: the pointer is null, or was set by `Turn::run`, which borrows the turn until its lease has put it back. `act`
    // must accept any lifetimes, so it can neither keep the turn nor put anything shorter-lived into it.
    act(unsafe { CURRENT.get().cast::<Turn>().as_ref() })
}

/// Runs a script's call that needs a tick. A refusal stops the match, as a script error does.
pub fn in_tick<R: Default>(call: &str, act: impl FnOnce(&Turn) -> Fallible<R>) -> R {
    with_turn(|turn| {
        let Some(turn) = turn else {
            if !IS_RESTORING.get() && REFUSED.with_borrow_mut(|said| said.insert(format!("{call} {:?}", script_line())))
            {
                godot_error!(
                    "{call} works only in the rules: in _start, in _tick, or in what those call or emit, and not after an await. \
                     Elsewhere, use the methods of the TickbackMatch."
                );
            }
            return R::default();
        };
        act(turn).unwrap_or_else(|fault| {
            turn.stage.fail(
                turn.stage
                    .explain(fault)
                    .at(call)
                    .at(script_line().unwrap_or_else(|| turn.stage.name(&turn.running.borrow()))),
            );
            R::default()
        })
    })
}

/// The file and line that is calling, if this build of Godot keeps them.
fn script_line() -> Option<String> {
    let traces = godot::classes::Engine::singleton().capture_script_backtraces();
    let trace = traces.iter_shared().find(|trace| !trace.is_empty())?;
    Some(format!("{}:{}", trace.get_frame_file(0), trace.get_frame_line(0)))
}

impl<'t, 's> Turn<'t, 's> {
    pub(super) fn new(
        stage: &'t Rc<Stage>,
        world: &'t mut World<'s>,
        rng: &'t mut Rng,
        ground: BodyId,
        next_id: u32,
    ) -> Self {
        stage.converter.support.forget_errors();
        Self {
            stage,
            world: RefCell::new(world),
            rng: RefCell::new(rng),
            ground,
            frame: 0,
            seats: Vec::new(),
            next_id: Cell::new(next_id),
            is_finished: Cell::new(false),
            events: RefCell::default(),
            doomed: RefCell::default(),
            newcomers: RefCell::default(),
            spawn_depth: Cell::new(0),
            running: RefCell::new(crate::state::ROOT.into()),
        }
    }

    /// Never hold it while a script runs.
    pub fn world(&self) -> RefMut<'_, World<'s>> {
        RefMut::map(self.world.borrow_mut(), |world| &mut **world)
    }

    pub fn units(&self) -> Units {
        self.stage.rules.units
    }

    /// Calls into an actor's script.
    pub(super) fn run<R>(&self, actor: &Actor, call: impl FnOnce(Gd<Node>) -> R) -> Fallible {
        actor.check_present()?;
        let outer = self.running.replace(actor.path.clone());
        {
            let _lease = Lease::new(ptr::from_ref(self).cast());
            call(actor.node.clone());
        }
        self.running.replace(outer);
        // A refused call returns nothing, which often causes a script error further on, so the refusal comes first.
        self.stage.failure().map_or_else(|| self.stage.converter.support.check_errors(), Err)
    }

    /// After a rollback, the same name from the same node is the same event.
    pub fn emit(&self, name: &str, data: Value) {
        let mut key = DefaultHasher::new();
        (name, &**self.running.borrow()).hash(&mut key);
        self.events.borrow_mut().push((key.finish(), Event { name: name.into(), data: Rc::new(data) }));
    }

    /// Where a node is in the match.
    pub fn placement_of(&self, node: &Gd<Node2D>) -> Fallible<Placement> {
        let plain = node.clone().upcast();
        if !self.stage.converter.root.is_ancestor_of(&plain) {
            return Err(Fault(format!("{} is not under the match", node.get_name())));
        }
        let frame = self.stage.frame_of(&plain);
        for actor in frame.anchor.iter().chain(&self.stage.actor_of(&plain)) {
            self.take_changes(actor)?;
        }
        let own = self.stage.actor_of(&plain).and_then(|actor| actor.body.as_ref()?.placement(self.units()));
        Ok(own.unwrap_or_else(|| frame.placement(self.units()) * Placement::of(node)))
    }

    /// The body that a script has passed.
    pub fn body_of(&self, node: &Gd<Node>) -> Fallible<BodyId> {
        let body = self.stage.actor_of(node).and_then(|actor| actor.body.as_ref()?.id(&actor).ok());
        body.ok_or_else(|| Fault(format!("{} is no body of the match", node.get_name())))
    }
}
