//! The WebSocket.

use std::error::Error;
use std::io;
use std::net::TcpStream;
use std::sync::Arc;
use std::sync::mpsc::{Receiver, TryRecvError};
use std::time::Duration;

use rustls::pki_types::{CertificateDer, pem::PemObject};
use rustls::{CertificateError, ClientConfig, RootCertStore};
use tickback_rooms_protocol::MAX_RESPONSE_BYTES;
use tungstenite::protocol::WebSocketConfig;
use tungstenite::stream::MaybeTlsStream;
use tungstenite::{Connector, HandshakeError, Message, WebSocket};

use super::{in_background, resolve};
use crate::platform::Socket;
use crate::url::ServiceUrl;

/// For each address, and for each read of the handshake.
const STEP_TIMEOUT: Duration = Duration::from_secs(4);
/// A connection that is this far behind is given up.
const MAX_QUEUED_BYTES: usize = 1 << 20;

type Stream = WebSocket<MaybeTlsStream<TcpStream>>;

enum State {
    Dialling(Receiver<Result<Stream, String>>, Vec<Vec<u8>>),
    Open(Box<Stream>),
    Closed(String),
}

pub(crate) struct PlatformSocket {
    state: State,
    /// Written since the system last took everything.
    queued_bytes: usize,
}

fn tls_config(root_certificate: Option<&str>) -> Result<ClientConfig, Box<dyn Error>> {
    let mut roots = RootCertStore { roots: webpki_roots::TLS_SERVER_ROOTS.to_vec() };
    if let Some(pem) = root_certificate {
        let certificate = CertificateDer::from_pem_slice(pem.as_bytes());
        roots.add(certificate.map_err(|error| format!("the root certificate is not PEM: {error}"))?)?;
    }
    #[allow(deprecated, reason = "the provider that rustls prefers takes minutes to build")]
    let builder = ClientConfig::builder_with_provider(Arc::new(rustls::crypto::ring::default_provider()));
    Ok(builder.with_safe_default_protocol_versions()?.with_root_certificates(roots).with_no_client_auth())
}

fn dial(url: &ServiceUrl, root_certificate: Option<&str>) -> Result<Stream, Box<dyn Error>> {
    let connector =
        if url.is_secure { Connector::Rustls(tls_config(root_certificate)?.into()) } else { Connector::Plain };
    let mut tcp = Err(io::Error::other("its name has no address"));
    for address in resolve(&url.host, url.port)? {
        tcp = tcp.or_else(|_| TcpStream::connect_timeout(&address, STEP_TIMEOUT));
    }
    let tcp = tcp?;
    tcp.set_nodelay(true)?;
    tcp.set_read_timeout(Some(STEP_TIMEOUT))?;
    let config = WebSocketConfig::default()
        .read_buffer_size(16 << 10)
        .write_buffer_size(0)
        .max_write_buffer_size(MAX_QUEUED_BYTES)
        .max_frame_size(Some(MAX_RESPONSE_BYTES))
        .max_message_size(Some(MAX_RESPONSE_BYTES));
    let stream = match tungstenite::client_tls_with_config(url.to_string(), tcp, Some(config), Some(connector)) {
        Ok((stream, _)) => stream,
        Err(HandshakeError::Interrupted(_)) => return Err("it did not answer".into()),
        Err(HandshakeError::Failure(error)) => return Err(explain(error, url.is_secure).into()),
    };
    match stream.get_ref() {
        MaybeTlsStream::Rustls(tls) => tls.sock.set_nonblocking(true)?,
        MaybeTlsStream::Plain(tcp) => tcp.set_nonblocking(true)?,
        _ => return Err("its connection is of an unknown kind".into()),
    }
    Ok(stream)
}

/// The usual cause of a failed handshake is the wrong one of `ws` and `wss`.
fn explain(error: tungstenite::Error, is_secure: bool) -> String {
    let tls = if let tungstenite::Error::Io(error) = &error { error.get_ref() } else { None };
    match (tls.and_then(|inner| inner.downcast_ref()), is_secure) {
        (Some(rustls::Error::InvalidCertificate(CertificateError::Other(cause))), _) => {
            format!("its certificate is not trusted ({cause}); one that signs itself must be made with CA:FALSE")
        }
        (Some(rustls::Error::InvalidCertificate(cause)), _) => format!("its certificate is not trusted ({cause})"),
        (_, true) => format!("it did not open a secure WebSocket ({error}); without a certificate it needs ws://"),
        (_, false) => format!("it did not open a WebSocket ({error}); with a certificate it needs wss://"),
    }
}

impl PlatformSocket {
    /// What a call on the stream gave, unless it would have blocked or has ended the connection.
    fn call<T>(&mut self, call: impl FnOnce(&mut Stream) -> tungstenite::Result<T>) -> Option<T> {
        let State::Open(stream) = &mut self.state else { return None };
        match call(stream) {
            Ok(value) => return Some(value),
            Err(tungstenite::Error::Io(error)) if error.kind() == io::ErrorKind::WouldBlock => {}
            Err(tungstenite::Error::Io(error)) => self.state = State::Closed(error.to_string()),
            Err(_) => self.state = State::Closed("the connection was closed".into()),
        }
        None
    }
}

impl Socket for PlatformSocket {
    fn open(url: &ServiceUrl, root_certificate: Option<&str>) -> Self {
        let (url, root) = (url.clone(), root_certificate.map(str::to_owned));
        let dialled = in_background(move || dial(&url, root.as_deref()).map_err(|error| error.to_string()));
        Self { state: State::Dialling(dialled, Vec::new()), queued_bytes: 0 }
    }

    fn send(&mut self, message: Vec<u8>) {
        self.queued_bytes += message.len();
        if let State::Dialling(_, waiting) = &mut self.state {
            waiting.push(message);
        } else if self.call(|stream| stream.send(Message::binary(message))).is_some() {
            self.queued_bytes = 0;
        }
    }

    fn queued_bytes(&self) -> usize {
        self.queued_bytes
    }

    fn receive(&mut self) -> Result<Option<Vec<u8>>, String> {
        if let State::Dialling(dialled, waiting) = &mut self.state {
            let waiting = match dialled.try_recv() {
                Ok(stream) => {
                    let waiting = std::mem::take(waiting);
                    self.state = stream.map_or_else(State::Closed, |stream| State::Open(stream.into()));
                    waiting
                }
                Err(TryRecvError::Empty) => return Ok(None),
                Err(TryRecvError::Disconnected) => return Err("no thread could be started to dial it".into()),
            };
            waiting.into_iter().for_each(|message| self.send(message));
        }
        if self.queued_bytes > 0 && self.call(Stream::flush).is_some() {
            self.queued_bytes = 0;
        }
        // Reading answers the service's pings.
        while let Some(message) = self.call(Stream::read) {
            if let Message::Binary(bytes) = message {
                return Ok(Some(bytes.into()));
            }
        }
        if let State::Closed(cause) = &self.state { Err(cause.clone()) } else { Ok(None) }
    }
}

impl Drop for PlatformSocket {
    fn drop(&mut self) {
        self.call(|stream| stream.close(None));
    }
}
