//! Reads which path a peer connection has chosen from its statistics, the one source that every browser has.

use std::cell::Cell;
use std::rc::Rc;

use js_sys::{Date, Function, Map, Promise, Reflect};
use wasm_bindgen::prelude::*;
use web_sys::RtcPeerConnection;

use super::events::detach;
use crate::Path;

/// How often to ask until the path is known, and from then on. ICE may move to a better one at any time.
const FIRST_INTERVAL_MS: f64 = 50.0;
const INTERVAL_MS: f64 = 500.0;

pub(super) struct PathWatch {
    path: Rc<Cell<Option<Path>>>,
    /// The garbage collector owns this closure, because a report may come after the link has closed, or never.
    on_report: JsValue,
    asked_at_ms: f64,
}

impl PathWatch {
    pub(super) fn new() -> Self {
        let path = Rc::new(Cell::new(None));
        let found = path.clone();
        // A report is not a `Map`, but it has the same methods.
        let on_report = move |report: JsValue| found.set(selected_path(report.unchecked_ref()).or(found.get()));
        Self { path, on_report: Closure::<dyn FnMut(JsValue)>::new(on_report).into_js_value(), asked_at_ms: 0.0 }
    }

    pub(super) fn path(&self) -> Option<Path> {
        self.path.get()
    }

    pub(super) fn update(&mut self, connection: &RtcPeerConnection) {
        let now_ms = Date::now();
        let interval_ms = if self.path().is_some() { INTERVAL_MS } else { FIRST_INTERVAL_MS };
        // The wall clock may be set back.
        if (now_ms - self.asked_at_ms).abs() < interval_ms {
            return;
        }
        self.asked_at_ms = now_ms;
        // `Promise::then` takes only a closure that Rust owns.
        let report = connection.get_stats();
        if let Ok(read) = field(&report, "then").unchecked_into::<Function>().call1(&report, &self.on_report) {
            detach(read.unchecked_into::<Promise>());
        }
    }
}

fn selected_path(report: &Map) -> Option<Path> {
    let pair = report.values().into_iter().flatten().find_map(|entry| {
        // The standard names the pair in the transport's entry. Firefox marks the pair itself.
        let named = report.get(&field(&entry, "selectedCandidatePairId"));
        if named.is_object() { Some(named) } else { field(&entry, "selected").is_truthy().then_some(entry) }
    })?;
    let ends = ["localCandidateId", "remoteCandidateId"].map(|end| report.get(&field(&pair, end)));
    // A local candidate on a relay is called peer-reflexive if the other end sees it at another address.
    let is_relay = |end| field(end, "candidateType") == "relay" || field(end, "relayProtocol").is_truthy();
    ends.iter().all(JsValue::is_object).then(|| if ends.iter().any(is_relay) { Path::Relay } else { Path::Direct })
}

fn field(object: &JsValue, name: &str) -> JsValue {
    Reflect::get(object, &name.into()).unwrap_or(JsValue::UNDEFINED)
}
