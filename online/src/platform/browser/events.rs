//! Callbacks from JavaScript that do not outlive their owner.

use js_sys::{ArrayBuffer, Promise, Uint8Array};
use wasm_bindgen::prelude::*;
use web_sys::{Event, EventTarget, MessageEvent};

/// Calls a closure for each event of one name, until it is dropped.
pub(super) struct Listener {
    target: EventTarget,
    name: &'static str,
    callback: Closure<dyn FnMut(Event)>,
}

impl Listener {
    /// `E` is the type that the standard gives events of this name.
    pub(super) fn new<E: JsCast>(target: &EventTarget, name: &'static str, mut call: impl FnMut(E) + 'static) -> Self {
        let callback = Closure::<dyn FnMut(Event)>::new(move |event: Event| call(event.unchecked_into()));
        // This throws only for an argument of the wrong type.
        let _ = target.add_event_listener_with_callback(name, callback.as_ref().unchecked_ref());
        Self { target: target.clone(), name, callback }
    }

    /// For the binary messages of a WebSocket or a data channel, which are not yet copied into this module's memory.
    pub(super) fn for_messages(target: &EventTarget, mut call: impl FnMut(Uint8Array) + 'static) -> Self {
        Self::new(target, "message", move |event: MessageEvent| {
            if let Ok(buffer) = event.data().dyn_into::<ArrayBuffer>() {
                call(Uint8Array::new(&buffer));
            }
        })
    }
}

impl Drop for Listener {
    fn drop(&mut self) {
        let _ = self.target.remove_event_listener_with_callback(self.name, self.callback.as_ref().unchecked_ref());
    }
}

/// Lets a promise run unwatched. A failure goes to the log, and is not an unhandled rejection in the page.
///
/// A future would not do: closing a peer connection leaves its promises pending for ever, and the future with them.
pub(super) fn detach(promise: Promise) {
    thread_local! {
        static LOG: Closure<dyn FnMut(JsValue)> =
            Closure::new(|error| tracing::debug!(error = describe(&error), "the browser refused a step of a link"));
    }
    let _ = LOG.with(|log| promise.catch(log));
}

/// The message of an exception.
pub(super) fn describe(error: &JsValue) -> String {
    error.dyn_ref::<js_sys::Error>().map_or_else(|| format!("{error:?}"), |error| error.message().into())
}
