//! A simulated network. A datagram passes the sender's uplink queue, a [`SimulatedLink`], the receiver's downlink queue
//! and its socket buffer. All of them run on the network's clock, whatever the machines' own clocks do.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::io;
use std::rc::Rc;
use std::time::Duration;

use tickback_net::*;

pub(crate) const MS: Duration = Duration::from_millis(1);
pub(crate) const SECOND: Duration = Duration::from_secs(1);
/// What IP, UDP and framing add to a datagram, as the manual counts it.
const HEADER_BYTES: usize = 50;
/// Linux's default receive buffer.
const SOCKET_BYTES: usize = 212_992;
/// Host `n` has the address `n`, and this much more after each change.
const MAX_HOSTS: usize = 100;

pub(crate) fn link(round_trip_ms: u32, jitter_ms: u32, loss: f64) -> LinkConditions {
    LinkConditions::new().round_trip(MS * round_trip_ms).jitter(MS * jitter_ms).loss(loss)
}

/// The host that has, or once had, an address.
pub(crate) fn host_of(address: PeerId) -> usize {
    address.0 as usize % MAX_HOSTS
}

#[derive(Clone)]
pub(crate) struct Datagram {
    pub(crate) from: PeerId,
    pub(crate) to: PeerId,
    pub(crate) sent_at: Duration,
    /// When the newest datagram that its sender had read from its receiver was sent.
    pub(crate) echo: Duration,
    pub(crate) bytes: Vec<u8>,
}

impl Datagram {
    fn size(&self) -> usize {
        self.bytes.len() + HEADER_BYTES
    }

    /// Appends the sender and the times, which a [`SimulatedLink`] would not carry.
    fn pack(mut self) -> Vec<u8> {
        let fields = [self.from.0, self.sent_at.as_millis() as u64, self.echo.as_millis() as u64];
        self.bytes.extend(fields.map(u64::to_le_bytes).as_flattened());
        self.bytes
    }

    fn unpack(to: PeerId, packed: &[u8]) -> Self {
        let (bytes, fields) = packed.split_last_chunk::<24>().unwrap();
        let field = |nth: usize| u64::from_le_bytes(fields.as_chunks().0[nth]);
        let [sent_at, echo] = [field(1), field(2)].map(Duration::from_millis);
        Self { from: PeerId(field(0)), to, sent_at, echo, bytes: bytes.to_vec() }
    }
}

/// A narrow link: its rate, and the size of the queue in front of it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Bottleneck {
    pub(crate) kbit_per_s: usize,
    pub(crate) queue_bytes: usize,
}

/// A drop-tail queue, drained at the rate of its bottleneck, or at once if it has none. Unlike the queue of a
/// [`SimulatedLink`], it also serves as a downlink, and a change of rate reaches the datagrams that already wait.
#[derive(Default)]
pub(crate) struct Queue {
    pub(crate) bottleneck: Option<Bottleneck>,
    /// Nothing leaves, as while a radio scans for networks.
    pub(crate) is_held: bool,
    waiting: VecDeque<Datagram>,
    bytes: usize,
    credit_bits: usize,
}

impl Queue {
    fn push(&mut self, datagram: Datagram) {
        if self.bottleneck.is_none_or(|narrow| self.bytes + datagram.size() <= narrow.queue_bytes) {
            self.bytes += datagram.size();
            self.waiting.push_back(datagram);
        }
    }

    fn pass_millisecond(&mut self) {
        // An idle link saves nothing up.
        let rate = self.bottleneck.filter(|_| !self.is_held && self.bytes > 0);
        self.credit_bits = rate.map_or(0, |narrow| self.credit_bits + narrow.kbit_per_s);
    }

    fn pop(&mut self) -> Option<Datagram> {
        let size = self.waiting.front().filter(|_| !self.is_held)?.size();
        if self.bottleneck.is_some() {
            self.credit_bits = self.credit_bits.checked_sub(8 * size)?;
        }
        self.bytes -= size;
        self.waiting.pop_front()
    }
}

/// Collects what a [`SimulatedLink`] lets through.
#[derive(Default)]
struct Arrivals(Vec<Datagram>);

impl Transport for Arrivals {
    fn send(&mut self, to: PeerId, packed: &[u8]) -> io::Result<()> {
        self.0.push(Datagram::unpack(to, packed));
        Ok(())
    }

    fn receive(&mut self, _: &mut [u8]) -> io::Result<Option<(PeerId, usize)>> {
        Ok(None)
    }
}

/// How up to date one host's program has been with another's.
#[derive(Clone, Copy)]
struct Contact {
    /// When the newest datagram that it has read was sent.
    newest: Duration,
    /// The newest echo that it has read.
    answered: Duration,
    longest_silence: Duration,
}

pub(crate) struct Host {
    pub(crate) address: PeerId,
    pub(crate) uplink: Queue,
    pub(crate) downlink: Queue,
    /// What arrives is lost.
    pub(crate) is_off: bool,
    pub(crate) socket_bytes: usize,
    /// `receive` fails this many times ahead of each datagram.
    pub(crate) errors_per_datagram: u32,
    errors_given: u32,
    socket: Queue,
    path: SimulatedLink<Arrivals>,
    /// By sender.
    contacts: Vec<Contact>,
}

impl Host {
    /// Sets the delay, jitter and loss of what this host sends.
    pub(crate) fn set_link(&mut self, link: LinkConditions) {
        self.path.set_conditions(link).unwrap();
    }

    /// The old address goes dead, with whatever is on its way there.
    pub(crate) fn change_address(&mut self) {
        self.address.0 += MAX_HOSTS as u64;
    }
}

#[derive(Default)]
pub(crate) struct Network {
    pub(crate) now: Duration,
    pub(crate) hosts: Vec<Host>,
    /// Pairs of sender and receiver between which nothing passes. A pair is listed once for each fault that cuts it.
    pub(crate) cuts: Vec<(usize, usize)>,
    /// If set, gains every datagram that is sent.
    pub(crate) capture: Option<Vec<Datagram>>,
    pub(crate) largest_datagram: usize,
}

impl Network {
    pub(crate) fn pass_millisecond(&mut self) {
        self.now += MS;
        for index in 0..self.hosts.len() {
            let Host { uplink, path, .. } = &mut self.hosts[index];
            uplink.pass_millisecond();
            while let Some(datagram) = uplink.pop() {
                path.send(datagram.to, &datagram.pack()).unwrap();
            }
            path.pass_time(MS);
            if !path.inner().0.is_empty() {
                std::mem::take(&mut path.inner_mut().0).into_iter().for_each(|datagram| self.deliver(datagram));
            }
        }
        for host in &mut self.hosts {
            host.downlink.pass_millisecond();
            while let Some(datagram) = host.downlink.pop() {
                if !host.is_off && host.socket.bytes + datagram.size() <= host.socket_bytes {
                    host.socket.push(datagram);
                }
            }
        }
    }

    /// Puts a datagram on the downlink of the host that has its address, if one has.
    pub(crate) fn deliver(&mut self, datagram: Datagram) {
        if let Some(host) = self.hosts.get_mut(host_of(datagram.to)).filter(|host| host.address == datagram.to) {
            host.downlink.push(datagram);
        }
    }

    /// The longest that host `a` has gone without an answer from `b`: the greatest age, so far, of its newest datagram
    /// that `b` read before sending one that `a` read. Cuts either way, queues, sleeps and dead addresses all show here.
    pub(crate) fn longest_silence(&self, a: usize, b: usize) -> Duration {
        let contact = self.hosts[a].contacts[b];
        contact.longest_silence.max(self.now - contact.answered)
    }
}

/// One host's end of the network.
#[derive(Clone)]
pub(crate) struct Socket {
    network: Rc<RefCell<Network>>,
    host: usize,
}

impl Socket {
    /// Adds a host.
    pub(crate) fn open(shared: &Rc<RefCell<Network>>, link: LinkConditions, seed: u64) -> Self {
        let network = &mut *shared.borrow_mut();
        let host = network.hosts.len();
        let contact = Contact { newest: network.now, answered: network.now, longest_silence: Duration::ZERO };
        assert!(host < MAX_HOSTS);
        network.hosts.push(Host {
            address: PeerId(host as u64),
            uplink: Queue::default(),
            downlink: Queue::default(),
            is_off: false,
            socket_bytes: SOCKET_BYTES,
            errors_per_datagram: 0,
            errors_given: 0,
            socket: Queue::default(),
            path: SimulatedLink::new(Arrivals::default(), link, seed * MAX_HOSTS as u64 + host as u64).unwrap(),
            contacts: Vec::new(),
        });
        network.hosts.iter_mut().for_each(|other| other.contacts.resize(host + 1, contact));
        Self { network: shared.clone(), host }
    }
}

impl Transport for Socket {
    fn send(&mut self, to: PeerId, bytes: &[u8]) -> io::Result<()> {
        assert!(bytes.len() <= MAX_DATAGRAM_BYTES);
        let network = &mut *self.network.borrow_mut();
        let host = &mut network.hosts[self.host];
        let echo = host.contacts.get(host_of(to)).map_or(Duration::ZERO, |contact| contact.newest);
        let datagram = Datagram { from: host.address, to, sent_at: network.now, echo, bytes: bytes.to_vec() };
        network.largest_datagram = network.largest_datagram.max(bytes.len());
        if let Some(capture) = &mut network.capture {
            capture.push(datagram.clone());
        }
        if !network.cuts.contains(&(self.host, host_of(to))) {
            host.uplink.push(datagram);
        }
        Ok(())
    }

    fn receive(&mut self, buffer: &mut [u8]) -> io::Result<Option<(PeerId, usize)>> {
        let network = &mut *self.network.borrow_mut();
        let host = &mut network.hosts[self.host];
        if host.socket.bytes > 0 && host.errors_given < host.errors_per_datagram {
            host.errors_given += 1;
            return Err(io::Error::other("a datagram was larger than the buffer"));
        }
        let Some(Datagram { from, sent_at, echo, bytes, .. }) = host.socket.pop() else { return Ok(None) };
        host.errors_given = 0;
        if let Some(contact) = host.contacts.get_mut(host_of(from)) {
            contact.longest_silence = contact.longest_silence.max(network.now - contact.answered);
            (contact.newest, contact.answered) = (contact.newest.max(sent_at), contact.answered.max(echo));
        }
        let len = bytes.len().min(buffer.len());
        buffer[..len].copy_from_slice(&bytes[..len]);
        Ok(Some((from, len)))
    }
}

/// A network of two hosts at a round trip of 60 ms.
fn pair() -> (Rc<RefCell<Network>>, [Socket; 2]) {
    let network = Rc::default();
    let sockets = [(); 2].map(|()| Socket::open(&network, link(60, 0, 0.0), 1));
    (network, sockets)
}

#[test]
fn a_narrow_link_passes_its_rate_and_drops_what_its_queue_cannot_hold() {
    let (network, [mut sender, mut receiver]) = pair();
    network.borrow_mut().hosts[0].uplink.bottleneck = Some(Bottleneck { kbit_per_s: 1000, queue_bytes: 64_000 });
    (0..100).for_each(|_| sender.send(PeerId(1), &[0; 1000 - HEADER_BYTES]).unwrap());
    let arrived = |_: &u32| {
        network.borrow_mut().pass_millisecond();
        receiver.receive(&mut [0; 1000]).unwrap().is_some()
    };
    // 8,000 bits take 8 ms, and the 30 ms on the way begin with the last of those.
    assert!((1..1000).filter(arrived).eq((1..=64).map(|nth| 8 * nth + 29)));
}

#[test]
fn a_host_that_moves_is_seen_and_reached_only_at_its_new_address() {
    let (network, [mut mover, mut other]) = pair();
    network.borrow_mut().hosts[0].change_address();
    mover.send(PeerId(1), &[0]).unwrap();
    other.send(PeerId(0), &[0; 2]).unwrap();
    other.send(PeerId(100), &[0; 3]).unwrap();
    (0..30).for_each(|_| network.borrow_mut().pass_millisecond());
    let read = |socket: &mut Socket| std::iter::from_fn(|| socket.receive(&mut [0; 9]).unwrap()).collect::<Vec<_>>();
    assert_eq!((read(&mut other), read(&mut mover)), (vec![(PeerId(100), 1)], vec![(PeerId(1), 3)]));
}
