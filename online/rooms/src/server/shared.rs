//! What the tasks share: the service, its clock, and the means to wake or stop each connection's task.

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;
use std::time::{Duration, Instant, UNIX_EPOCH};

use tokio::sync::Notify;
use tokio::task::AbortHandle;

use super::tls::Tls;
use crate::service::{ConnectionId, Event, Service};

pub(super) struct Task {
    pub(super) writable: Rc<Notify>,
    pub(super) abort: AbortHandle,
}

pub(super) struct Shared {
    service: RefCell<Service>,
    started_at: Instant,
    pub(super) tasks: RefCell<HashMap<ConnectionId, Task>>,
    pub(super) tls: Option<RefCell<Tls>>,
    pub(super) behind_proxy: bool,
}

impl Shared {
    pub(super) fn new(service: Service, tls: Option<Tls>, behind_proxy: bool) -> Rc<Self> {
        let (service, tls) = (RefCell::new(service), tls.map(RefCell::new));
        let shared = Self { service, started_at: Instant::now(), tasks: RefCell::default(), tls, behind_proxy };
        shared.tick();
        Rc::new(shared)
    }

    /// Calls the service with the time, and then passes on its events.
    pub(super) fn with<T>(&self, call: impl FnOnce(&mut Service, Duration) -> T) -> T {
        let (mut service, tasks) = (self.service.borrow_mut(), self.tasks.borrow());
        let result = call(&mut service, self.started_at.elapsed());
        while let Some(event) = service.poll_event() {
            match event {
                Event::Writable(id) => tasks.get(&id).inspect(|task| task.writable.notify_one()),
                Event::Abort(id) => tasks.get(&id).inspect(|task| task.abort.abort()),
            };
        }
        result
    }

    pub(super) fn tick(&self) {
        self.with(|service, now| {
            service.set_unix_seconds(UNIX_EPOCH.elapsed().unwrap_or_default().as_secs());
            service.tick(now);
        });
        if let Some(tls) = &self.tls {
            tls.borrow_mut().reload_if_changed();
        }
    }
}
