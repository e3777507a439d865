//! Runs the service on real sockets, on one thread.

mod connection;
mod http;
mod shared;
mod sockets;
mod tls;
mod udp;

use std::io;
use std::net::SocketAddr;
use std::path::PathBuf;
use std::rc::Rc;
use std::thread::{self, JoinHandle};
use std::time::Duration;

use ring::rand::{self, SystemRandom};
use tokio::net::TcpListener;
use tokio::sync::oneshot;
use tokio::task::LocalSet;
use tokio::time::{MissedTickBehavior, interval, sleep};

use self::shared::Shared;
use self::tls::Tls;
use self::udp::Udp;
use crate::service::{Limits, OutsideTurn, RelayChoice, Service, TICK};

/// How to run the service.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Config {
    /// For both TCP and UDP. Port 0 takes any that is free, and `[::]` serves IPv4 too.
    pub bind: SocketAddr,
    /// A PEM file with the certificate chain, for `wss://`. It is read again when it changes.
    pub cert: Option<PathBuf>,
    /// A PEM file with the certificate's private key.
    pub key: Option<PathBuf>,
    /// Takes a connection from a loopback or private address to be from the last entry of its `X-Forwarded-For`.
    pub behind_proxy: bool,
    /// Where players reach the UDP port, if not at the host in their URL.
    pub public_host: Option<String>,
    /// The UDP port as players reach it, if not the one that is bound.
    pub public_port: Option<u16>,
    /// Sends players to this server for STUN and TURN. No UDP port is then opened.
    pub turn: Option<OutsideTurn>,
    /// How much it serves.
    pub limits: Limits,
}

impl Config {
    /// Plain `ws://`, the built-in relay and the default limits.
    pub fn new(bind: SocketAddr) -> Self {
        Self {
            bind,
            cert: None,
            key: None,
            behind_proxy: false,
            public_host: None,
            public_port: None,
            turn: None,
            limits: Limits::default(),
        }
    }
}

/// A service on its own thread. Dropping it closes every connection and both ports.
#[derive(Debug)]
#[must_use = "the service stops when this is dropped"]
pub struct Running {
    address: SocketAddr,
    stop: Option<oneshot::Sender<()>>,
    thread: Option<JoinHandle<io::Result<()>>>,
}

impl Running {
    /// The address that is bound, with its real port.
    pub fn address(&self) -> SocketAddr {
        self.address
    }

    /// Blocks for as long as the service runs, which is for ever unless it panics.
    pub fn wait(mut self) {
        if let Some(Err(panic)) = self.thread.take().map(JoinHandle::join) {
            std::panic::resume_unwind(panic);
        }
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        drop(self.stop.take());
        // A panic on the thread has been printed already.
        let _ = self.thread.take().map(JoinHandle::join);
    }
}

/// Starts a service. It is listening when this returns.
///
/// # Errors
///
/// If the address cannot be bound, or the certificate and key cannot be used.
pub fn spawn(config: Config) -> io::Result<Running> {
    let tls = match (config.cert, config.key) {
        (Some(cert), Some(key)) => Some(Tls::load(cert, key)?),
        (None, None) => None,
        _ => return Err(io::Error::new(io::ErrorKind::InvalidInput, "TLS needs both a certificate and a key")),
    };
    let (listener, udp) = sockets::bind(config.bind, config.turn.is_none())?;
    let address = listener.local_addr()?;
    let relay = match config.turn {
        Some(outside) => RelayChoice::Outside(outside),
        None => RelayChoice::BuiltIn { host: config.public_host, port: config.public_port.unwrap_or(address.port()) },
    };
    let seed = rand::generate(&SystemRandom::new()).map_err(|_| io::Error::other("the system gave no random bytes"))?;

    // The runtime is made and dropped on the new thread, since the caller's may be running one of its own.
    let (report, started) = std::sync::mpsc::channel();
    let (stop, stopped) = oneshot::channel();
    let run = move || -> io::Result<()> {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        LocalSet::new().block_on(&runtime, async {
            let (listener, udp) = (TcpListener::from_std(listener)?, udp.map(Udp::new).transpose()?);
            let shared = Shared::new(Service::new(config.limits, relay, seed.expose()), tls, config.behind_proxy);
            let _ = report.send(());
            tokio::select! {
                () = accept(&listener, &shared) => {}
                () = tick(&shared) => {}
                () = async { udp.as_ref().expect("see the condition").serve(&shared).await }, if udp.is_some() => {}
                _ = stopped => {}
            }
            Ok(())
        })
    };
    let thread = thread::Builder::new().name("tickback-rooms".into()).spawn(run)?;
    if started.recv().is_err() {
        let error = thread.join().ok().and_then(Result::err);
        return Err(error.unwrap_or_else(|| io::Error::other("the service's thread stopped as it started")));
    }
    Ok(Running { address, stop: Some(stop), thread: Some(thread) })
}

async fn accept(listener: &TcpListener, shared: &Rc<Shared>) {
    loop {
        match listener.accept().await {
            Ok((stream, peer)) => connection::start(shared, stream, peer.ip()),
            Err(error) if error.kind() == io::ErrorKind::ConnectionAborted => {}
            // Most likely there are no file descriptors left, until some connection closes.
            Err(error) => {
                tracing::warn!("cannot accept a connection: {error}");
                sleep(Duration::from_secs(1)).await;
            }
        }
    }
}

async fn tick(shared: &Shared) {
    let mut ticks = interval(TICK);
    ticks.set_missed_tick_behavior(MissedTickBehavior::Delay);
    loop {
        ticks.tick().await;
        shared.tick();
    }
}
