//! Transports: UDP sockets, or queues for a host that carries the datagrams itself.

use std::collections::VecDeque;
use std::io;
use std::net::{SocketAddr, ToSocketAddrs};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use tickback::SimError;
use tickback_ffi::glue::{Array, Def, Done, Fill, Handle, Maybe, New, Out, Shared, Text, TextBuffer, fail};
use tickback_ffi::*;
use tickback_net::{LinkConditions, PeerId, SimulatedLink, Transport, UdpListener, UdpTransport};

use crate::{Refusal, seconds, wait};

/// The longest datagram.
const TB_MAX_DATAGRAM_BYTES: usize = 1200;
const _: () = assert!(TB_MAX_DATAGRAM_BYTES == tickback_net::MAX_DATAGRAM_BYTES);
/// The most datagrams that may wait in each direction of a manual transport.
const TB_MAX_QUEUED_DATAGRAMS: usize = 4096;

/// Names another machine. A UDP transport hands these out; with a manual one they are the host's to choose.
pub(crate) type tb_peer_id = u64;

/// Carries one session's datagrams. It may be freed while the session goes on.
#[derive(Clone)]
pub(crate) struct tb_transport {
    wire: Wire,
    /// Stands between the session and the wire once conditions are set.
    simulated: Arc<Mutex<Option<SimulatedLink<Wire>>>>,
}

/// A datagram for the host to send.
#[repr(C)]
struct tb_datagram {
    to: tb_peer_id,
    /// How many of the bytes count.
    length: u32,
    reserved: u32,
    bytes: [u8; 1200],
}

/// A bad network, to test with. It acts on what this machine sends, so set it on both ends. The default is perfect.
#[derive(Clone, Copy)]
#[repr(C)]
struct tb_link_conditions {
    size: u32,
    /// Decides the fate of each datagram. Give each machine its own. Only the first that is set counts.
    seed: u32,
    /// In seconds, between two such links. Each delays what it sends by half.
    round_trip: f64,
    /// Each delay varies by up to this many seconds either way.
    jitter: f64,
    /// The share of datagrams lost: 5% is 0.05.
    loss: f64,
    /// Losses come in spells of this many datagrams on average. Default 1.
    burst: f64,
    /// The chance that a datagram arrives twice.
    duplication: f64,
    /// The chance that one is held back by 40 ms.
    reordering: f64,
    /// The chance that one has a bit flipped.
    corruption: f64,
}

impl Default for tb_link_conditions {
    fn default() -> Self {
        let [round_trip, jitter, loss, duplication, reordering, corruption] = [0.0; _];
        Self { size: 0, seed: 0, round_trip, jitter, loss, burst: 1.0, duplication, reordering, corruption }
    }
}

type Queue = VecDeque<(PeerId, Vec<u8>)>;

enum Carrier {
    Udp(UdpTransport),
    Listener(UdpListener),
    Manual { inbox: Queue, outbox: Queue },
}

#[derive(Clone)]
struct Wire(Arc<Mutex<Carrier>>);

fn push(queue: &mut Queue, peer: PeerId, datagram: &[u8]) -> io::Result<()> {
    if queue.len() == TB_MAX_QUEUED_DATAGRAMS {
        return Err(io::Error::other(format!("{TB_MAX_QUEUED_DATAGRAMS} datagrams are already waiting")));
    }
    queue.push_back((peer, datagram.to_vec()));
    Ok(())
}

impl Transport for Wire {
    fn send(&mut self, to: PeerId, datagram: &[u8]) -> io::Result<()> {
        match &mut *wait(&self.0) {
            Carrier::Udp(udp) => udp.send(to, datagram),
            Carrier::Listener(listener) => listener.send(to, datagram),
            Carrier::Manual { outbox, .. } => push(outbox, to, datagram),
        }
    }

    fn receive(&mut self, buffer: &mut [u8]) -> io::Result<Option<(PeerId, usize)>> {
        match &mut *wait(&self.0) {
            Carrier::Udp(udp) => udp.receive(buffer),
            Carrier::Listener(listener) => listener.receive(buffer),
            Carrier::Manual { inbox, .. } => Ok(inbox.pop_front().map(|(from, datagram)| {
                let len = datagram.len().min(buffer.len());
                buffer[..len].copy_from_slice(&datagram[..len]);
                (from, len)
            })),
        }
    }
}

impl Transport for tb_transport {
    fn send(&mut self, to: PeerId, datagram: &[u8]) -> io::Result<()> {
        match &mut *wait(&self.simulated) {
            Some(link) => link.send(to, datagram),
            None => self.wire.send(to, datagram),
        }
    }

    fn receive(&mut self, buffer: &mut [u8]) -> io::Result<Option<(PeerId, usize)>> {
        self.wire.receive(buffer)
    }

    fn pass_time(&mut self, elapsed: Duration) {
        if let Some(link) = &mut *wait(&self.simulated) {
            link.pass_time(elapsed);
        }
    }
}

impl tb_transport {
    fn new(carrier: Carrier) -> Self {
        Self { wire: Wire(Arc::new(Mutex::new(carrier))), simulated: Arc::default() }
    }

    /// A share of it for a session. Two would take each other's datagrams.
    pub(crate) fn claim(&self) -> Done<Self> {
        if Arc::strong_count(&self.simulated) > 1 {
            return fail(TB_ERROR_BUSY, "the transport already serves a session; free that first");
        }
        Ok(self.clone())
    }

    fn queues<T>(&self, work: impl FnOnce(&mut Queue, &mut Queue) -> Done<T>) -> Done<T> {
        match &mut *wait(&self.wire.0) {
            Carrier::Manual { inbox, outbox } => work(inbox, outbox),
            _ => fail(TB_ERROR_INVALID, "a UDP transport carries its own datagrams"),
        }
    }
}

/// A UDP socket for a peer or a client, bound to exactly an address such as "0.0.0.0:7000" or "[::]:7000". Port 0 picks
/// a free one. It hears only the addresses that are added to it.
#[unsafe(no_mangle)]
extern "C" fn tb_transport_udp(address: Text, transport: New<tb_transport>) -> tb_result {
    transport.create(|| {
        let address = address.get("address")?.trim();
        Ok(tb_transport::new(Carrier::Udp(crate::io(address, UdpTransport::bind(address))?)))
    })
}

/// A UDP socket for a server, which hears anyone.
#[unsafe(no_mangle)]
extern "C" fn tb_transport_udp_listener(address: Text, transport: New<tb_transport>) -> tb_result {
    transport.create(|| {
        let address = address.get("address")?.trim();
        Ok(tb_transport::new(Carrier::Listener(crate::io(address, UdpListener::bind(address))?)))
    })
}

/// Queues, for a host that carries the datagrams itself, or plays offline. Deliver what has come before each update,
/// and poll after it. Datagrams may be lost, repeated or reordered.
#[unsafe(no_mangle)]
extern "C" fn tb_transport_manual(transport: New<tb_transport>) -> tb_result {
    transport.create(|| Ok(tb_transport::new(Carrier::Manual { inbox: Queue::new(), outbox: Queue::new() })))
}

/// Frees a transport. Its socket closes once its session is freed too.
#[unsafe(no_mangle)]
extern "C" fn tb_transport_free(transport: Handle<tb_transport>) -> tb_result {
    transport.free()
}

/// Lets a `tb_transport_udp` talk to an address such as "192.0.2.1:7000", and gives its id. Adding it again gives the
/// same id. A host name is looked up, which blocks.
#[unsafe(no_mangle)]
extern "C" fn tb_transport_add_peer(
    transport: Handle<tb_transport>,
    address: Text,
    peer: Out<tb_peer_id>,
) -> tb_result {
    transport.with(|transport| {
        peer.check()?;
        let name = address.get("address")?.trim();
        let found: Vec<SocketAddr> = crate::io(name, name.to_socket_addrs())?.collect();
        let Carrier::Udp(udp) = &mut *wait(&transport.wire.0) else {
            return fail(TB_ERROR_INVALID, "only a transport from tb_transport_udp has peers added");
        };
        // An IPv6 socket may reach IPv4 too, but not the other way round.
        let ipv6 = crate::io(name, udp.local_addr())?.is_ipv6();
        match found.iter().find(|address| address.is_ipv6() == ipv6).or(found.first().filter(|_| ipv6)) {
            Some(&address) => peer.put(udp.add_peer(address).0),
            None => fail(TB_ERROR_IO, format!("{name} has no address that an IPv4 socket can reach")),
        }
    })
}

/// The address that a UDP transport is bound to.
#[unsafe(no_mangle)]
extern "C" fn tb_transport_local_address(
    transport: Shared<tb_transport>,
    text: TextBuffer,
    capacity: usize,
    count: Out<usize>,
) -> tb_result {
    transport.with(|transport| {
        let address = match &*wait(&transport.wire.0) {
            Carrier::Udp(udp) => udp.local_addr(),
            Carrier::Listener(listener) => listener.local_addr(),
            Carrier::Manual { .. } => return fail(TB_ERROR_INVALID, "a manual transport has no address"),
        };
        text.fill(capacity, count, crate::io("the socket", address)?)
    })
}

/// Hands a manual transport a datagram that has come, for the session's next update.
#[unsafe(no_mangle)]
extern "C" fn tb_transport_deliver(
    transport: Handle<tb_transport>,
    from: tb_peer_id,
    bytes: Array<u8>,
    length: usize,
) -> tb_result {
    transport.with(|transport| {
        SimError::check_range("datagram length", length, 0..=TB_MAX_DATAGRAM_BYTES)?;
        let bytes = bytes.bytes(length)?;
        transport.queues(|inbox, _| push(inbox, PeerId(from), bytes).or_else(|error| fail(TB_ERROR_FULL, error)))
    })
}

/// Takes the next datagram that a manual transport has to send.
#[unsafe(no_mangle)]
extern "C" fn tb_transport_poll(transport: Handle<tb_transport>, datagram: Maybe<tb_datagram>) -> tb_result {
    let convert = |(PeerId(to), given): (PeerId, Vec<u8>)| {
        let mut bytes = [0; TB_MAX_DATAGRAM_BYTES];
        bytes[..given.len()].copy_from_slice(&given);
        tb_datagram { to, length: given.len() as u32, reserved: 0, bytes }
    };
    transport.with(|transport| datagram.find(|| transport.queues(|_, outbox| Ok(outbox.pop_front().map(convert)))))
}

/// Fills in the defaults.
#[unsafe(no_mangle)]
extern "C" fn tb_link_conditions_init(conditions: Fill<tb_link_conditions>, size: usize) -> tb_result {
    conditions.init(size)
}

/// Delays, drops, repeats and damages what is sent from now on.
#[unsafe(no_mangle)]
extern "C" fn tb_transport_set_conditions(
    transport: Handle<tb_transport>,
    conditions: Def<tb_link_conditions>,
) -> tb_result {
    transport.with(|transport| {
        let def = conditions.get()?;
        let conditions = (LinkConditions::new().round_trip(seconds("round trip", def.round_trip)?))
            .jitter(seconds("jitter", def.jitter)?)
            .loss(def.loss)
            .burst(def.burst)
            .duplication(def.duplication)
            .reordering(def.reordering)
            .corruption(def.corruption);
        match &mut *wait(&transport.simulated) {
            Some(link) => link.set_conditions(conditions).done()?,
            none => *none = Some(SimulatedLink::new(transport.wire.clone(), conditions, def.seed.into()).done()?),
        }
        Ok(())
    })
}
