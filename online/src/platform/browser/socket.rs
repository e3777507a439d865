//! The browser's WebSocket, polled.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::rc::Rc;

use js_sys::Uint8Array;
use web_sys::{BinaryType, Event, WebSocket};

use super::events::{Listener, describe};
use crate::platform::Socket;
use crate::url::ServiceUrl;

/// The most that may wait in either direction. Messages are reliable, so past it the connection ends.
const MAX_QUEUED_BYTES: usize = 4 << 20;
/// Charged for each unread message beside its length, so that empty ones are bounded too.
const MESSAGE_OVERHEAD_BYTES: usize = 32;

pub(crate) struct PlatformSocket {
    state: Rc<RefCell<State>>,
    _listeners: Vec<Listener>,
}

#[derive(Default)]
struct State {
    /// `None` once the connection has ended.
    socket: Option<WebSocket>,
    has_opened: bool,
    /// What was sent before it opened.
    unsent: Vec<Vec<u8>>,
    unread: VecDeque<Vec<u8>>,
    unread_bytes: usize,
    ending: Option<String>,
}

impl State {
    fn queued_bytes(&self) -> usize {
        let buffered_bytes = self.socket.as_ref().map_or(0, WebSocket::buffered_amount) as usize;
        buffered_bytes + self.unsent.iter().map(Vec::len).sum::<usize>()
    }

    fn send(&mut self, message: Vec<u8>) {
        let Some(socket) = &self.socket else { return };
        if self.queued_bytes() + message.len() > MAX_QUEUED_BYTES {
            self.end("the service has stopped taking messages");
        } else if !self.has_opened {
            self.unsent.push(message);
        } else if let Err(error) = socket.send_with_u8_array(&message) {
            self.end(&describe(&error));
        }
    }

    fn on_open(&mut self) {
        self.has_opened = true;
        for message in std::mem::take(&mut self.unsent) {
            self.send(message);
        }
    }

    fn on_message(&mut self, message: &Uint8Array) {
        let cost = (message.length() as usize).saturating_add(MESSAGE_OVERHEAD_BYTES);
        if cost > MAX_QUEUED_BYTES - self.unread_bytes {
            self.end("too many messages came while the page was not reading them");
        } else if self.socket.is_some() {
            self.unread_bytes += cost;
            self.unread.push_back(message.to_vec());
        }
    }

    fn on_close(&mut self) {
        // A browser keeps the cause from scripts, so that they cannot probe a network.
        self.end(match self.has_opened {
            true => "the connection was closed",
            false => "the browser could not connect, and its console says why",
        });
    }

    /// The browser still sends what it has buffered. The first cause stands.
    fn end(&mut self, cause: &str) {
        if let Some(socket) = self.socket.take() {
            let _ = socket.close();
        }
        self.unsent.clear();
        self.ending.get_or_insert_with(|| cause.to_owned());
    }
}

impl Socket for PlatformSocket {
    /// The browser alone decides which certificates to trust.
    fn open(url: &ServiceUrl, _root_certificate: Option<&str>) -> Self {
        let state = Rc::new(RefCell::new(State::default()));
        let listeners = match WebSocket::new(&url.to_string()) {
            Ok(socket) => {
                socket.set_binary_type(BinaryType::Arraybuffer);
                state.borrow_mut().socket = Some(socket.clone());
                let [opened, received, closed] = [(); 3].map(|()| state.clone());
                vec![
                    Listener::new(&socket, "open", move |_: Event| opened.borrow_mut().on_open()),
                    Listener::for_messages(&socket, move |message| received.borrow_mut().on_message(&message)),
                    Listener::new(&socket, "close", move |_: Event| closed.borrow_mut().on_close()),
                ]
            }
            // As for `ws://` from a page that came by HTTPS.
            Err(error) => {
                state.borrow_mut().end(&describe(&error));
                Vec::new()
            }
        };
        Self { state, _listeners: listeners }
    }

    fn send(&mut self, message: Vec<u8>) {
        self.state.borrow_mut().send(message);
    }

    fn queued_bytes(&self) -> usize {
        self.state.borrow().queued_bytes()
    }

    fn receive(&mut self) -> Result<Option<Vec<u8>>, String> {
        let mut state = self.state.borrow_mut();
        match state.unread.pop_front() {
            Some(message) => {
                state.unread_bytes -= message.len() + MESSAGE_OVERHEAD_BYTES;
                Ok(Some(message))
            }
            None => state.ending.clone().map_or(Ok(None), Err),
        }
    }
}

impl Drop for PlatformSocket {
    fn drop(&mut self) {
        self.state.borrow_mut().end("the socket was dropped");
    }
}
