//! The UDP transports, on loopback. Only Linux has all of `127.0.0.0/8` there without being told.

use std::net::{SocketAddr, UdpSocket};
use std::time::{Duration, Instant};

use tickback_net::*;

const MS: Duration = Duration::from_millis(1);

fn wait_for(transport: &mut impl Transport) -> (PeerId, Vec<u8>) {
    let (start, mut buffer) = (Instant::now(), [0; 64]);
    loop {
        if let Some((from, len)) = transport.receive(&mut buffer).unwrap() {
            return (from, buffer[..len].to_vec());
        }
        assert!(start.elapsed() < Duration::from_secs(10), "nothing arrived");
        std::thread::sleep(MS);
    }
}

#[test]
fn udp_carries_datagrams_between_peers_and_drops_those_of_strangers() {
    for loopback in ["127.0.0.1:0", "[::1]:0"] {
        let Ok(stranger) = UdpSocket::bind(loopback) else {
            assert!(loopback.starts_with('['), "no IPv4 loopback");
            eprintln!("this machine has no IPv6 loopback");
            continue;
        };
        let [mut a, mut b] = [(); 2].map(|()| UdpTransport::bind(loopback).unwrap());
        let (to_b, to_a) = (a.add_peer(b.local_addr().unwrap()), b.add_peer(a.local_addr().unwrap()));
        assert_eq!(a.add_peer(b.local_addr().unwrap()), to_b);
        stranger.send_to(b"noise", b.local_addr().unwrap()).unwrap();
        a.send(to_b, b"ping").unwrap();
        assert_eq!(wait_for(&mut b), (to_a, b"ping".to_vec()));
        b.send(to_a, b"pong").unwrap();
        assert_eq!(wait_for(&mut a), (to_b, b"pong".to_vec()));
        assert_eq!(a.send(PeerId(9), b"").unwrap_err().to_string(), "peer 9 is not known to this transport");
    }
}

#[test]
fn a_listener_answers_a_wrapped_transport_that_was_given_its_address_later() {
    // The second is an IPv6 socket that speaks IPv4, as a dual-stack one does.
    for loopback in ["127.0.0.1:0", "[::ffff:127.0.0.1]:0"] {
        let Ok(mut listener) = UdpListener::bind(loopback) else {
            assert!(loopback.starts_with('['), "no IPv4 loopback");
            eprintln!("this machine has no IPv6 sockets");
            continue;
        };
        let udp = UdpTransport::bind("127.0.0.1:0").unwrap();
        let mut link = SimulatedLink::new(udp, LinkConditions::new(), 0).unwrap();
        let server = link.inner_mut().add_peer(([127, 0, 0, 1], listener.local_addr().unwrap().port()).into());
        link.send(server, b"knock").unwrap();
        link.pass_time(MS);

        let (client, heard) = wait_for(&mut listener);
        assert_eq!((listener.peer_addr(client), &heard[..]), (link.inner().local_addr().ok(), &b"knock"[..]));
        listener.send(client, b"welcome").unwrap();
        assert_eq!(wait_for(&mut link), (server, b"welcome".to_vec()));
    }
}

fn plain_socket(address: &str) -> UdpSocket {
    let socket = UdpSocket::bind(address).unwrap();
    socket.set_read_timeout(Some(10_000 * MS)).unwrap();
    socket
}

/// Where the next datagram comes from.
fn next_source(socket: &UdpSocket) -> SocketAddr {
    socket.recv_from(&mut [0; 64]).unwrap().1
}

/// The shortest datagram of the connection with this id.
fn connected(id: u8) -> Vec<u8> {
    [&[1, 2, 3, id][..], &[0; 18]].concat()
}

/// A transport with one added peer, which has sent it `datagrams`.
fn transport_that_received(loopback: &str, datagrams: &[Vec<u8>]) -> (UdpTransport, UdpSocket) {
    let (mut udp, peer) = (UdpTransport::bind(loopback).unwrap(), plain_socket(loopback));
    assert_eq!(udp.add_peer(peer.local_addr().unwrap()), PeerId(0));
    for datagram in datagrams {
        peer.send_to(datagram, udp.local_addr().unwrap()).unwrap();
        assert_eq!(wait_for(&mut udp), (PeerId(0), datagram.clone()));
    }
    (udp, peer)
}

#[test]
fn a_peers_connection_arrives_from_a_new_address_under_a_stable_id_until_that_is_added() {
    for loopback in ["127.0.0.1:0", "[::1]:0"].into_iter().filter(|address| UdpSocket::bind(address).is_ok()) {
        let (mut udp, old) = transport_that_received(loopback, &[connected(7)]);
        let (new, here) = (plain_socket(loopback), udp.local_addr().unwrap());
        let arrive = |udp: &mut UdpTransport| (new.send_to(&connected(7), here).unwrap(), wait_for(udp).0).1;
        let moved = arrive(&mut udp);
        assert!(moved.0 > 0xFFFF && moved.0 >> 63 == 0);
        assert_eq!((arrive(&mut udp), udp.peer_addr(moved)), (moved, new.local_addr().ok()));
        // Nothing is proved yet, so the first id still means the first address.
        for (id, socket) in [(moved, &new), (PeerId(0), &old)] {
            udp.send(id, b"challenge").unwrap();
            assert_eq!(next_source(socket), here);
        }
        assert_eq!((udp.add_peer(new.local_addr().unwrap()), arrive(&mut udp)), (PeerId(1), PeerId(1)));
        assert_eq!(udp.peer_addr(moved), new.local_addr().ok());
    }
}

#[test]
fn a_new_address_needs_one_of_a_peers_last_four_connection_ids() {
    let handshake = vec![0; 40];
    let mut history = [1, 2, 3, 1, 4, 5, 5, 5].map(connected).to_vec();
    history.extend([handshake.clone(), connected(6)[..21].to_vec()]);
    let (mut udp, _peer) = transport_that_received("127.0.0.1:0", &history);
    let (stranger, here) = (plain_socket("127.0.0.1:0"), udp.local_addr().unwrap());
    for id in [1, 3, 4, 5] {
        for dropped in [&connected(2)[..], &connected(6), &connected(id)[..21], &handshake, &[]] {
            stranger.send_to(dropped, here).unwrap();
        }
        stranger.send_to(&connected(id), here).unwrap();
        assert_eq!(wait_for(&mut udp).1, connected(id));
    }
}

#[test]
fn an_oversized_datagram_or_an_error_does_not_hide_the_datagram_behind_it() {
    let (socket, peer) = (plain_socket("127.0.0.1:0"), plain_socket("127.0.0.1:0"));
    let (here, there) = (socket.local_addr().unwrap(), peer.local_addr().unwrap());
    socket.connect(there).unwrap();
    let sender = socket.try_clone().unwrap();
    let mut listener = UdpListener::from_socket(socket).unwrap();
    peer.send_to(&[9; 2000], here).unwrap();
    peer.send_to(b"behind", here).unwrap();
    // The port now refuses this socket, which learns so as the error of its next read.
    peer.connect(there).unwrap();
    sender.send(b"refused").unwrap();
    // Windows drops an oversized datagram, and other systems cut it.
    assert!((0..2).any(|_| wait_for(&mut listener).1 == b"behind"));
}

#[test]
fn the_ipv6_wildcard_takes_ipv4_too() {
    let Ok(mut listener) = UdpListener::bind("[::]:0") else { return eprintln!("this machine has no IPv6 sockets") };
    let client = plain_socket("127.0.0.1:0");
    client.send_to(b"ping", ("127.0.0.1", listener.local_addr().unwrap().port())).unwrap();
    let id = wait_for(&mut listener).0;
    assert_eq!(listener.peer_addr(id), client.local_addr().ok());
}

#[cfg(target_os = "linux")]
mod several_local_addresses {
    use std::process::Command;

    use super::*;

    fn wildcards() -> impl Iterator<Item = &'static str> {
        ["0.0.0.0:0", "[::]:0"]
            .into_iter()
            .filter(|address| address.starts_with('0') || UdpSocket::bind("[::1]:0").is_ok())
    }

    /// Runs the calling test again in a private network namespace, and says whether this is that run.
    fn is_in_namespace() -> bool {
        const MARK: &str = "TICKBACK_TEST_NAMESPACE";
        if std::env::var_os(MARK).is_some() {
            ip("link set lo up");
            return true;
        }
        let unshare = || {
            let mut command = Command::new("unshare");
            command.args(["--map-root-user", "--net"]).env(MARK, "1");
            command
        };
        if !unshare()
            .args(["ip", "address", "add", "fd00::1", "dev", "lo"])
            .output()
            .is_ok_and(|run| run.status.success())
        {
            eprintln!("this machine has no private network namespaces with IPv6");
            return false;
        }
        let test = std::thread::current().name().unwrap().to_owned();
        let run = unshare().arg(std::env::current_exe().unwrap()).args(["--exact", &test]).output().unwrap();
        let report = String::from_utf8_lossy(&run.stdout);
        assert!(report.contains(" 1 passed"), "{report}");
        false
    }

    fn ip(arguments: &str) {
        assert!(Command::new("ip").args(arguments.split(' ')).status().unwrap().success(), "ip {arguments}");
    }

    /// Sends to `transport` at an address, and returns where its answer comes from.
    fn call(client: &UdpSocket, transport: &mut impl Transport, address: SocketAddr) -> (PeerId, SocketAddr) {
        client.send_to(&connected(7), address).unwrap();
        let (id, received) = wait_for(transport);
        assert_eq!(received, connected(7));
        transport.send(id, b"answer").unwrap();
        (id, next_source(client))
    }

    #[test]
    fn an_answer_comes_from_the_address_that_was_called() {
        for wildcard in wildcards() {
            let clients = [(); 2].map(|()| plain_socket("127.0.0.1:0"));
            let mut udp = UdpTransport::bind(wildcard).unwrap();
            // The second client is the first at a new address.
            udp.add_peer(clients[0].local_addr().unwrap());
            let listener = UdpListener::from_socket(UdpSocket::bind(wildcard).unwrap()).unwrap();
            let ports = [udp.local_addr(), listener.local_addr()].map(|address| address.unwrap().port());
            let transports: [Box<dyn Transport>; 2] = [Box::new(udp), Box::new(listener)];
            for (mut transport, port) in transports.into_iter().zip(ports) {
                for hosts in [[2, 3], [4, 1]] {
                    let called = hosts.map(|host| SocketAddr::from(([127, 0, 0, host], port)));
                    let ids = [0, 1].map(|client| {
                        clients[client].connect(called[client]).unwrap();
                        call(&clients[client], &mut transport, called[client]).0
                    });
                    ids.into_iter().for_each(|id| transport.send(id, b"later").unwrap());
                    assert_eq!(clients.each_ref().map(next_source), called);
                }
            }
        }
    }

    #[test]
    fn a_silent_peer_is_tried_from_both_the_address_that_it_called_and_the_systems_choice() {
        let (mut udp, peer) = (UdpTransport::bind("0.0.0.0:0").unwrap(), plain_socket("127.0.0.1:0"));
        udp.add_peer(peer.local_addr().unwrap());
        let [chosen, called] =
            [1, 2].map(|host| SocketAddr::from(([127, 0, 0, host], udp.local_addr().unwrap().port())));
        for sender in [&peer, &plain_socket("127.0.0.1:0")] {
            for (silence_ms, expected) in
                [(249, [called; 4]), (250, [chosen, called, chosen, called]), (0, [called; 4])]
            {
                let id = call(sender, &mut udp, called).0;
                udp.pass_time(silence_ms * MS);
                assert_eq!([(); 4].map(|()| (udp.send(id, b"hello").unwrap(), next_source(sender)).1), expected);
            }
        }
    }

    #[test]
    fn when_the_called_address_vanishes_no_datagram_is_lost() {
        if !is_in_namespace() {
            return;
        }
        // As on Windows.
        std::fs::write("/proc/sys/net/ipv6/bindv6only", "1").unwrap();
        let cases = [
            ("0.0.0.0:0", "127.0.0.1:0", "192.0.2.1"),
            ("[::]:0", "127.0.0.1:0", "192.0.2.1"),
            ("[::]:0", "[::1]:0", "fd00::1"),
        ];
        for (wildcard, loopback, wifi) in cases {
            ip(&format!("address add {wifi} dev lo{}", if wifi.contains(':') { " nodad" } else { "" }));
            let (mut udp, peer) = (UdpTransport::bind(wildcard).unwrap(), plain_socket(loopback));
            let id = udp.add_peer(peer.local_addr().unwrap());
            let called = SocketAddr::new(wifi.parse().unwrap(), udp.local_addr().unwrap().port());
            assert_eq!(call(&peer, &mut udp, called), (id, called));
            ip("address flush dev lo scope global");
            udp.send(id, b"still here").unwrap();
            assert_eq!(next_source(&peer).ip(), peer.local_addr().unwrap().ip());
        }
    }

    #[test]
    fn a_flood_of_senders_is_forgotten_and_a_peer_that_keeps_sending_is_not() {
        let (mut udp, _peer) = transport_that_received("127.0.0.1:0", &[connected(7)]);
        let here = udp.local_addr().unwrap();
        let mut arrive = |socket: &UdpSocket| (socket.send_to(&connected(7), here).unwrap(), wait_for(&mut udp).0).1;
        let (moved, mut flood) = (plain_socket("127.0.0.1:0"), Vec::new());
        let id = arrive(&moved);
        for sender in 0..20_000 {
            flood.push(arrive(&plain_socket(&format!("127.1.{}.{}:0", sender / 256, sender % 256))));
            assert!(sender % 5000 != 0 || arrive(&moved) == id);
        }
        let remembered = flood.iter().filter(|&&id| udp.peer_addr(id).is_some()).count();
        assert!((7_000..=2 * 7_168).contains(&remembered), "{remembered}");
        assert_eq!(udp.peer_addr(id), moved.local_addr().ok());
    }
}
