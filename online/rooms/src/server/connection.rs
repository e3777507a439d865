//! One task for each TCP connection: the handshakes, and then messages both ways. The service keeps the deadlines.

use std::io;
use std::net::IpAddr;
use std::rc::Rc;

use futures_util::stream::{SplitSink, SplitStream};
use futures_util::{SinkExt, StreamExt};
use tickback_rooms_protocol::{MAX_REQUEST_BYTES, Refusal};
use tokio::net::TcpStream;
use tokio::sync::Notify;
use tokio::task::{spawn_local, yield_now};
use tokio_tungstenite::WebSocketStream;
use tokio_tungstenite::tungstenite::protocol::{Role, WebSocketConfig};
use tokio_tungstenite::tungstenite::{Error, Message};

use super::http::{self, Stream};
use super::shared::{Shared, Task};
use crate::service::{ConnectionId, Outgoing};

/// The size of the WebSocket's own buffers. Their default is 128 kB each.
const BUFFER_BYTES: usize = 2 << 10;
/// Fits the fullest room's welcome, under 13 kB, on top of that. A peer that pings and never reads fills it with pongs.
const MAX_WRITE_BYTES: usize = 16 << 10;
/// A reader yields after about this much, so that a burst is written out and not dropped as a backlog.
const TURN_BYTES: usize = 8 << 10;
/// The first byte that a TLS client sends.
const TLS_HANDSHAKE: u8 = 22;

type Socket = WebSocketStream<Box<dyn Stream>>;

/// Tells the service when it is dropped, however the task ends.
struct Connection {
    id: ConnectionId,
    shared: Rc<Shared>,
    writable: Rc<Notify>,
}

impl Drop for Connection {
    fn drop(&mut self) {
        self.shared.tasks.borrow_mut().remove(&self.id);
        self.shared.with(|service, now| service.closed(self.id, now));
    }
}

pub(super) fn start(shared: &Rc<Shared>, stream: TcpStream, peer: IpAddr) {
    let proxy = (shared.behind_proxy && is_private(peer)).then_some(peer);
    let opened = shared.with(|service, now| match proxy {
        Some(proxy) => service.open_proxied(proxy, now),
        None => service.open(peer, now),
    });
    let Some(id) = opened else { return };
    let writable = Rc::new(Notify::new());
    let connection = Connection { id, shared: shared.clone(), writable: writable.clone() };
    let task = spawn_local(async move {
        // Boxed, so that its large state is freed once it is done.
        match Box::pin(connection.handshake(stream, proxy)).await {
            Ok(Some(socket)) => {
                let (sink, stream) = socket.split();
                // Reading goes on after a write has failed, since the player's last message may be `Leave`.
                tokio::select! {
                    () = connection.read(stream) => {}
                    Ok(()) = connection.write(sink) => {}
                }
            }
            Ok(None) => {}
            Err(error) => tracing::debug!(%peer, "handshake failed: {error}"),
        }
    });
    shared.tasks.borrow_mut().insert(id, Task { writable, abort: task.abort_handle() });
}

/// The TCP port is as public as the UDP port beside it, so a stranger who goes round the proxy must not be believed.
fn is_private(ip: IpAddr) -> bool {
    match ip.to_canonical() {
        IpAddr::V4(ip) => ip.is_loopback() || ip.is_private() || ip.is_link_local(),
        IpAddr::V6(ip) => ip.is_loopback() || ip.is_unique_local() || ip.is_unicast_link_local(),
    }
}

impl Connection {
    async fn handshake(&self, mut stream: TcpStream, proxy: Option<IpAddr>) -> io::Result<Option<Socket>> {
        stream.set_nodelay(true)?;
        let mut stream: Box<dyn Stream> = match self.shared.tls.as_ref().map(|it| it.borrow().acceptor.clone()) {
            Some(acceptor) => {
                let mut first = [0];
                if stream.peek(&mut first).await? == 1 && first != [TLS_HANDSHAKE] {
                    let line = "this port speaks TLS: use wss:// or https://";
                    return http::answer(&mut stream, "400 Bad Request", line).await.map(|()| None);
                }
                Box::new(acceptor.accept_with(stream, |tls| tls.set_buffer_limit(Some(4 * BUFFER_BYTES))).await?)
            }
            None => Box::new(stream),
        };
        let Some(upgraded) = http::upgrade(&mut stream).await? else { return Ok(None) };
        let player = proxy.map(|proxy| upgraded.forwarded_for.unwrap_or(proxy));
        if player.is_some_and(|ip| !self.shared.with(|service, now| service.identify(self.id, ip, now))) {
            return Ok(None);
        }
        let config = WebSocketConfig::default()
            .read_buffer_size(BUFFER_BYTES)
            .write_buffer_size(BUFFER_BYTES)
            .max_write_buffer_size(MAX_WRITE_BYTES)
            .max_message_size(Some(MAX_REQUEST_BYTES))
            .max_frame_size(Some(MAX_REQUEST_BYTES));
        Ok(Some(Socket::from_partially_read(stream, upgraded.rest, Role::Server, Some(config)).await))
    }

    async fn read(&self, mut stream: SplitStream<Socket>) {
        let mut turn_bytes = 0;
        while let Some(message) = stream.next().await {
            turn_bytes += 64 + message.as_ref().map_or(0, Message::len);
            match message {
                Ok(Message::Binary(bytes)) => self.shared.with(|service, now| service.receive(self.id, &bytes, now)),
                Ok(Message::Text(_)) => self.refuse(),
                Ok(_) => self.shared.with(|service, now| service.keep_alive(self.id, now)),
                // Nothing more can be read, but the refusal is still to be written.
                Err(Error::Capacity(_)) => {
                    self.refuse();
                    std::future::pending().await
                }
                Err(_) => return,
            }
            if turn_bytes >= TURN_BYTES {
                turn_bytes = 0;
                yield_now().await;
            }
        }
    }

    fn refuse(&self) {
        self.shared.with(|service, now| service.refuse(self.id, Refusal::BadRequest, now));
    }

    async fn write(&self, mut sink: SplitSink<Socket, Message>) -> Result<(), Error> {
        loop {
            match self.shared.with(|service, _| service.poll_outgoing(self.id)) {
                Some(Outgoing::Message(bytes)) => sink.feed(Message::binary(bytes)).await?,
                Some(Outgoing::Ping) => sink.feed(Message::Ping(Default::default())).await?,
                Some(Outgoing::Close) => sink.send(Message::Close(None)).await?,
                None => {
                    sink.flush().await?;
                    self.writable.notified().await;
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_public_address_is_never_taken_for_a_proxy() {
        for ip in ["127.0.0.1", "::1", "172.17.0.1", "::ffff:10.0.0.1", "fd00::1"] {
            assert!(is_private(ip.parse().unwrap()), "{ip}");
        }
        for ip in ["192.0.2.1", "::ffff:192.0.2.1", "2001:db8::1"] {
            assert!(!is_private(ip.parse().unwrap()), "{ip}");
        }
    }
}
