//! UDP between peers whose addresses are known beforehand, and may change.

use std::io;
use std::net::{SocketAddr, ToSocketAddrs, UdpSocket};
use std::time::Duration;

use super::address_book::AddressBook;
use super::route::{Route, canonical};
use super::socket::{self, Socket};
use super::{CONNECTION_ID_BYTES, MIN_CONNECTED_BYTES, PeerId, Transport, unknown_peer};

/// How many of a peer's latest connection ids are kept, so that a late or damaged datagram does not displace the one
/// in use.
const RECENT_IDS: usize = 4;
/// After this long without a datagram from a peer, the local address that it used is in doubt. It is well inside a
/// session's default time-out.
const SILENCE_BEFORE_PROBING: Duration = Duration::from_millis(250);
/// The ids below this are for added peers. The address book gives one only to an address in `0.0.0.0/16`.
const ADDED_IDS: u64 = 1 << 32;

type ConnectionId = [u8; CONNECTION_ID_BYTES];

/// A UDP socket and the addresses of its peers.
///
/// Datagrams from any other address are dropped, unless they belong to a connection that an added peer has open. Those
/// arrive under an id of their own, so that a session can check the new address and follow the peer there.
///
/// Bound to every address, it answers each peer from the address that the peer last sent to, while that one works.
#[derive(Debug)]
pub struct UdpTransport {
    socket: Socket,
    /// By id.
    peers: Vec<Peer>,
    /// The other addresses from which the peers' connections have come.
    migrated: AddressBook,
}

#[derive(Debug)]
struct Peer {
    /// To the address that was added.
    route: Route,
    /// The most recently used first. Zeros are no id.
    connection_ids: [ConnectionId; RECENT_IDS],
    /// The id under which its latest datagram arrived, and the time since.
    last_sender: PeerId,
    silence: Duration,
    /// Whether the last datagram sent in a silence left the local address to the system.
    probed: bool,
}

impl UdpTransport {
    /// Binds exactly the address given, such as `127.0.0.1:7000`. `[::]:7000` takes both IPv6 and IPv4, and port 0 picks
    /// a free one.
    pub fn bind(address: impl ToSocketAddrs) -> io::Result<Self> {
        Self::from_socket(socket::bind(address)?)
    }

    /// Takes over a socket, for example one that a lobby has used to meet the other players.
    pub fn from_socket(socket: UdpSocket) -> io::Result<Self> {
        Ok(Self { socket: Socket::new(socket)?, peers: Vec::new(), migrated: AddressBook::default() })
    }

    /// The address that the socket is bound to.
    pub fn local_addr(&self) -> io::Result<SocketAddr> {
        self.socket.local_addr()
    }

    /// Accepts datagrams from an address and returns the id under which they arrive from now on. Ids count from 0, and
    /// adding an address again gives the same one.
    pub fn add_peer(&mut self, address: SocketAddr) -> PeerId {
        let index = index_of(&self.peers, address).unwrap_or_else(|| {
            let local = self.migrated.get(self.migrated.id(address)).and_then(|route| route.local);
            self.peers.push(Peer::new(PeerId(self.peers.len() as u64), Route { remote: address, local }));
            self.peers.len() - 1
        });
        PeerId(index as u64)
    }

    /// The address of a peer.
    pub fn peer_addr(&self, peer: PeerId) -> Option<SocketAddr> {
        let added = usize::try_from(peer.0).ok().and_then(|index| self.peers.get(index));
        added.map(|peer| &peer.route).or_else(|| self.migrated.get(peer)).map(|route| route.remote)
    }
}

impl Transport for UdpTransport {
    fn send(&mut self, to: PeerId, datagram: &[u8]) -> io::Result<()> {
        let probes = self.peers.iter_mut().find(|peer| peer.last_sender == to).is_some_and(Peer::take_probe_turn);
        let added = usize::try_from(to.0).ok().and_then(|index| self.peers.get_mut(index));
        let route = added.map(|peer| &mut peer.route).or_else(|| self.migrated.get_mut(to));
        match route.ok_or_else(|| unknown_peer(to))? {
            route if probes => self.socket.send(&mut Route::to(route.remote), datagram),
            route => self.socket.send(route, datagram),
        }
    }

    fn receive(&mut self, buffer: &mut [u8]) -> io::Result<Option<(PeerId, usize)>> {
        self.socket.receive(buffer, |route, datagram| {
            let connection = connection_id(datagram);
            let (peer, sender) = match index_of(&self.peers, route.remote) {
                Some(index) => {
                    self.peers[index].route.local = route.local;
                    (&mut self.peers[index], PeerId(index as u64))
                }
                None => {
                    let connection = connection?;
                    let peer = self.peers.iter_mut().find(|peer| peer.connection_ids.contains(&connection))?;
                    let sender = Some(self.migrated.id(route.remote)).filter(|id| id.0 >= ADDED_IDS)?;
                    self.migrated.insert(sender, route);
                    (peer, sender)
                }
            };
            peer.received(sender, connection);
            Some(sender)
        })
    }

    fn pass_time(&mut self, elapsed: Duration) {
        self.peers.iter_mut().for_each(|peer| peer.silence = peer.silence.saturating_add(elapsed));
    }
}

impl Peer {
    fn new(id: PeerId, route: Route) -> Self {
        Self { route, connection_ids: Default::default(), last_sender: id, silence: Duration::ZERO, probed: false }
    }

    fn received(&mut self, sender: PeerId, connection: Option<ConnectionId>) {
        (self.last_sender, self.silence) = (sender, Duration::ZERO);
        if let Some(connection) = connection {
            let replaced = self.connection_ids.iter().position(|&id| id == connection).unwrap_or(RECENT_IDS - 1);
            self.connection_ids[..=replaced].rotate_right(1);
            self.connection_ids[0] = connection;
        }
    }

    /// Whether to let the system choose the next datagram's local address. An address can outlive its network, as when
    /// Wi-Fi fades, and sending from it then fails with no error. The peer may also just be quiet, so in a silence the
    /// two take turns.
    fn take_probe_turn(&mut self) -> bool {
        self.probed = self.silence >= SILENCE_BEFORE_PROBING && !self.probed;
        self.probed
    }
}

fn index_of(peers: &[Peer], address: SocketAddr) -> Option<usize> {
    peers.iter().position(|peer| canonical(peer.route.remote) == canonical(address))
}

/// The id that starts a datagram of an open connection. A handshake's datagrams start with a zero.
fn connection_id(datagram: &[u8]) -> Option<ConnectionId> {
    datagram.first_chunk().copied().filter(|id: &ConnectionId| id[0] != 0 && datagram.len() >= MIN_CONNECTED_BYTES)
}
