//! What a script may reach while its rules run. Its calls come with no context, so that is lent through a thread-local.

use std::cell::Cell;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::ptr;
use std::rc::Rc;

use tickback::script::Value;
use tickback::{Rng, World};
use tickback_hosting::{Fallible, Fault};
use wasm_bindgen::prelude::*;

use crate::or_throw;
use crate::state::{Event, Tables};

thread_local! {
    static CURRENT: Cell<*mut ()> = const { Cell::new(ptr::null_mut()) };
}

pub struct Turn<'t, 's> {
    pub world: &'t mut World<'s>,
    pub tables: &'t mut Tables,
    rng: &'t mut Rng,
    pub events: Vec<(u64, Event)>,
    pub is_finished: bool,
}

impl<'t, 's> Turn<'t, 's> {
    pub fn new(world: &'t mut World<'s>, rng: &'t mut Rng, tables: &'t mut Tables) -> Self {
        Self { world, tables, rng, events: Vec::new(), is_finished: false }
    }

    /// `call` must not throw, since an exception would skip the end of the loan. `lib/script.ts` catches them all.
    pub fn lend<R>(&mut self, call: impl FnOnce() -> R) -> R {
        let outer = CURRENT.replace(ptr::from_mut(self).cast());
        let result = call();
        CURRENT.set(outer);
        result
    }
}

#[expect(unsafe_code, reason = "a scoped thread-local")]
pub fn with_turn<R>(act: impl FnOnce(&mut Turn) -> Fallible<R>) -> Fallible<R> {
    let current = CURRENT.replace(ptr::null_mut());
    // SAFETY: the pointer is null, or was set by `lend`, which borrows the turn until it has put it back. It is taken out
    // meanwhile, so there is one reference at a time. `act` must accept any lifetimes, so it cannot keep the turn.
    let turn = unsafe { current.cast::<Turn>().as_mut() };
    let result = turn
        .ok_or_else(|| Fault::new("this belongs to a tick that is over; use it only inside start and tick"))
        .and_then(act);
    CURRENT.set(current);
    result
}

/// After a rollback, an event with the same key within a few frames is the same event.
#[wasm_bindgen]
pub fn emit(key: &str, event: &[u8]) -> Result<(), JsError> {
    let mut hasher = DefaultHasher::new();
    key.hash(&mut hasher);
    or_throw(|| {
        let event = Event(Rc::new(Value::from_bytes(event)?));
        with_turn(|turn| {
            turn.events.push((hasher.finish(), event));
            Ok(())
        })
    })
}

#[wasm_bindgen]
pub fn finish() -> Result<(), JsError> {
    or_throw(|| with_turn(|turn| Ok(std::mem::replace(&mut turn.is_finished, true))).map(drop))
}

/// From 0 up to 1, with all 53 bits.
#[wasm_bindgen]
pub fn random() -> Result<f64, JsError> {
    or_throw(|| with_turn(|turn| Ok((turn.rng.next_u64() >> 11) as f64 / (1_u64 << 53) as f64)))
}
