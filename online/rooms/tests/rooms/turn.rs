//! STUN and TURN, a message at a time.

use std::net::SocketAddr;
use std::time::Duration;

use tickback_rooms::service::{Path, RelayChoice, Service};
use tickback_rooms::{Limits, OutsideTurn};
use tickback_rooms_protocol::Intent::Join;
use tickback_rooms_protocol::{RELAY_IP, Relay, ToService};
use turn_types::AddressFamily;
use turn_types::attribute::{
    ChannelNumber, Data, Lifetime, RequestedAddressFamily, RequestedTransport, XorPeerAddress, XorRelayedAddress,
};
use turn_types::message::{ALLOCATE, CHANNEL_BIND, CREATE_PERMISSION, REFRESH, SEND};
use turn_types::stun::attribute::{AttributeWrite, ErrorCode, Nonce, Realm, Username, XorMappedAddress};
use turn_types::stun::message::{
    BINDING, IntegrityAlgorithm, LongTermKeyCredentials, Message, MessageClass, MessageType, MessageWrite,
    MessageWriteExt, MessageWriteVec, Method,
};

use crate::harness::{Bench, Player, host, ip};
use crate::turn_client::TurnClient;

const TRANSACTION: u128 = 0x0102_0304_0506_0708_090a_0b0c;

pub(crate) fn message(class: MessageClass, method: Method, attributes: &[&dyn AttributeWrite]) -> MessageWriteVec {
    let kind = MessageType::from_class_method(class, method);
    let mut message = Message::builder(kind, TRANSACTION.into(), MessageWriteVec::new());
    attributes.iter().for_each(|&it| message.add_attribute(it).unwrap());
    message
}

fn peer(address: SocketAddr) -> XorPeerAddress {
    XorPeerAddress::new(address, TRANSACTION.into())
}

fn udp() -> RequestedTransport {
    RequestedTransport::new(RequestedTransport::UDP)
}

pub(crate) fn path(remote: impl Into<SocketAddr>) -> Path {
    Path { remote: remote.into(), local: None }
}

#[derive(Clone)]
pub(crate) struct Client {
    path: Path,
    login: Relay,
    nonce: String,
    pub(crate) relayed: SocketAddr,
}

impl Client {
    /// It has been challenged, and so has a nonce.
    pub(crate) fn new(bench: &mut Bench, player: &Player, port: u16) -> Self {
        let (path, request) = (path((player.ip, port)), message(MessageClass::Request, ALLOCATE, &[&udp()]).finish());
        let (_, challenge) = bench.service.receive_udp(path, &request, bench.now).unwrap();
        let nonce = Message::from_bytes(&challenge).unwrap().attribute::<Nonce>().unwrap().nonce().into();
        Self { path, login: player.welcome.relay.clone(), nonce, relayed: (RELAY_IP, 0).into() }
    }

    pub(crate) fn allocated(bench: &mut Bench, player: &Player, port: u16) -> Self {
        let mut client = Self::new(bench, player, port);
        client.allocate(bench).unwrap();
        client
    }

    pub(crate) fn allocate(&mut self, bench: &mut Bench) -> Result<SocketAddr, u16> {
        let answer = self.ask(bench, ALLOCATE, &[&udp()])?;
        let relayed = Message::from_bytes(&answer).unwrap().attribute::<XorRelayedAddress>().unwrap();
        self.relayed = relayed.addr(TRANSACTION.into());
        Ok(self.relayed)
    }

    /// The signed success response, or the error code.
    fn ask(&self, bench: &mut Bench, method: Method, attributes: &[&dyn AttributeWrite]) -> Result<Vec<u8>, u16> {
        let Relay { username, password, .. } = self.login.clone();
        let mut request = message(MessageClass::Request, method, attributes);
        request.add_attribute(&Username::new(&username).unwrap()).unwrap();
        request.add_attribute(&Realm::new("tickback").unwrap()).unwrap();
        request.add_attribute(&Nonce::new(&self.nonce).unwrap()).unwrap();
        let key = LongTermKeyCredentials::new(username, password, "tickback".into()).make_key(IntegrityAlgorithm::Sha1);
        request.add_message_integrity_with_key(&key, IntegrityAlgorithm::Sha1).unwrap();
        let (to, bytes) = bench.service.receive_udp(self.path, &request.finish(), bench.now).unwrap();
        assert_eq!(to, self.path);
        let answer = Message::from_bytes(&bytes).unwrap();
        if let Ok(error) = answer.attribute::<ErrorCode>() {
            return Err(error.code());
        }
        answer.validate_integrity_with_key(&key).unwrap();
        Ok(bytes)
    }

    pub(crate) fn bind(&self, bench: &mut Bench, channel: u16, to: SocketAddr) -> Result<(), u16> {
        self.ask(bench, CHANNEL_BIND, &[&ChannelNumber::new(channel), &peer(to)]).map(drop)
    }

    /// What the service sends on, and where, for a Send indication.
    pub(crate) fn send(&self, bench: &mut Bench, to: SocketAddr, data: &[u8]) -> Option<(Path, Vec<u8>)> {
        let indication = message(MessageClass::Indication, SEND, &[&peer(to), &Data::new(data)]);
        self.send_bytes(bench, &indication.finish())
    }

    fn send_bytes(&self, bench: &mut Bench, bytes: &[u8]) -> Option<(Path, Vec<u8>)> {
        bench.service.receive_udp(self.path, bytes, bench.now)
    }

    fn reaches(&self, bench: &mut Bench, other: &Self) -> bool {
        self.send(bench, other.relayed, b"hi").inspect(|(to, _)| assert_eq!(*to, other.path)).is_some()
    }
}

fn pair(bench: &mut Bench) -> ([Player; 2], [Client; 2]) {
    let players = bench.started(2);
    let clients = players.each_ref().map(|it| Client::allocated(bench, it, 1));
    (players, clients)
}

#[test]
fn a_binding_request_is_told_its_address_even_through_a_dual_stack_socket() {
    let (mut bench, request) = (Bench::new(), message(MessageClass::Request, BINDING, &[]).finish());
    for (from, told) in
        [("127.0.0.9:5", "127.0.0.9:5"), ("[::ffff:127.0.0.9]:5", "127.0.0.9:5"), ("[::1]:5", "[::1]:5")]
    {
        let from = Path { remote: from.parse().unwrap(), local: Some(ip(3)) };
        let (to, answer) = bench.service.receive_udp(from, &request, bench.now).unwrap();
        let mapped = Message::from_bytes(&answer).unwrap().attribute::<XorMappedAddress>().unwrap();
        assert_eq!((to, mapped.addr(TRANSACTION.into())), (from, told.parse().unwrap()));
    }
}

#[test]
fn data_goes_as_an_indication_until_the_receiver_binds_a_channel() {
    let mut bench = Bench::new();
    let (_, [ann, bob]) = pair(&mut bench);
    ann.bind(&mut bench, 0x4001, bob.relayed).unwrap();
    let (to, bytes) = ann.send_bytes(&mut bench, b"\x40\x01\x00\x02hi\0\0").unwrap();
    let indication = Message::from_bytes(&bytes).unwrap();
    let sender = indication.attribute::<XorPeerAddress>().unwrap().addr(indication.transaction_id());
    assert_eq!((to, sender, indication.attribute::<Data>().unwrap().data()), (bob.path, ann.relayed, &b"hi"[..]));
    bob.bind(&mut bench, 0x7fff, ann.relayed).unwrap();
    assert_eq!(ann.send(&mut bench, bob.relayed, b"hi"), Some((bob.path, b"\x7f\xff\x00\x02hi".into())));
    assert!(ann.send(&mut bench, bob.relayed, &[0; 1400]).is_some());
    assert!(ann.send(&mut bench, bob.relayed, &[0; 1401]).is_none());
}

#[test]
fn permissions_for_other_addresses_succeed_and_their_data_is_dropped() {
    let mut bench = Bench::new();
    let (_, [ann, bob]) = pair(&mut bench);
    let port = bob.relayed.port();
    let ips = ["127.0.0.1", "10.0.0.1", "192.0.2.1", "240.0.0.2", "::1", "::ffff:240.0.0.1"];
    for to in ips.map(|it| SocketAddr::new(it.parse().unwrap(), port)).into_iter().chain([bob.path.remote]) {
        ann.bind(&mut bench, 0x4000, bob.relayed).unwrap();
        ann.ask(&mut bench, CREATE_PERMISSION, &[&peer(to)]).unwrap();
        ann.bind(&mut bench, 0x4000, to).unwrap();
        assert_eq!(ann.send(&mut bench, to, b"hi"), None, "{to}");
        assert_eq!(ann.send_bytes(&mut bench, b"\x40\x00\x00\x02hi"), None, "{to}");
    }
}

#[test]
fn no_port_leads_to_another_room() {
    let mut bench = Bench::new();
    let (_, [ann, bob]) = pair(&mut bench);
    let others: [_; 4] = bench.started(4);
    others.iter().for_each(|it| drop(Client::allocated(&mut bench, it, 1)));
    let reached = (0..=u16::MAX).filter_map(|port| ann.send(&mut bench, (RELAY_IP, port).into(), b"hi"));
    assert_eq!(reached.map(|(to, _)| to).collect::<Vec<_>>(), [ann.path, bob.path]);
    let stranger = Client { path: path((ip(9), 1)), ..ann };
    assert!(!stranger.reaches(&mut bench, &bob));
}

#[test]
fn an_allocation_needs_the_password_and_a_nonce_sent_to_its_own_address() {
    let mut bench = Bench::new();
    let [ann, bob] = bench.started(2);
    let good = Client::new(&mut bench, &ann, 1);
    let mut wrong_password = good.clone();
    wrong_password.login.password = bob.welcome.relay.password;
    assert_eq!(wrong_password.allocate(&mut bench), Err(401));
    for elsewhere in [(ip(9), 1), (ann.ip, 2)] {
        assert_eq!(Client { path: path(elsewhere), ..good.clone() }.allocate(&mut bench), Err(438));
    }
    bench.now += Duration::from_secs(2 * 3600);
    assert_eq!(good.clone().allocate(&mut bench), Err(438));
    assert_eq!(bench.service.usage().allocations, 0);
}

#[test]
fn a_faulty_request_gets_its_error_code() {
    let mut bench = Bench::new();
    let (players, [ann, bob]) = pair(&mut bench);
    assert_eq!(ann.ask(&mut bench, ALLOCATE, &[]), Err(400));
    assert_eq!(ann.ask(&mut bench, ALLOCATE, &[&RequestedTransport::new(RequestedTransport::TCP)]), Err(442));
    assert_eq!(ann.ask(&mut bench, ALLOCATE, &[&udp(), &RequestedAddressFamily::new(AddressFamily::IPV6)]), Err(440));
    assert_eq!(ann.ask(&mut bench, CREATE_PERMISSION, &[]), Err(400));
    assert_eq!(ann.bind(&mut bench, 0x3fff, bob.relayed), Err(400));
    assert_eq!(Client { login: bob.login, ..ann }.ask(&mut bench, REFRESH, &[]), Err(441));
    assert_eq!(Client::new(&mut bench, &players[0], 2).ask(&mut bench, REFRESH, &[]), Err(437));
}

#[test]
fn an_allocation_is_made_once_and_lasts_until_it_expires_or_is_deleted() {
    let mut bench = Bench::new();
    let (_, [ann, bob]) = pair(&mut bench);
    assert_eq!(ann.clone().allocate(&mut bench), Ok(ann.relayed));
    bench.wait(599.5);
    assert!(ann.reaches(&mut bench, &bob));
    ann.ask(&mut bench, REFRESH, &[]).unwrap();
    bench.wait(0.5);
    assert_eq!([ann.reaches(&mut bench, &bob), ann.reaches(&mut bench, &ann)], [false, true]);
    ann.ask(&mut bench, REFRESH, &[&Lifetime::new(0)]).unwrap();
    assert_eq!(bench.service.usage().allocations, 0);
}

#[test]
fn a_login_outlasts_the_connection_but_not_the_place_or_the_run_of_the_program() {
    let mut bench = Bench::new();
    let (players, [mut ann, mut bob]) = pair(&mut bench);
    bench.disconnect(&players[1]);
    bench.wait(60.0);
    assert!(bob.reaches(&mut bench, &ann));
    let restarted = bench.arrive_as(&players[1].hello.name, players[1].ip, Join(players[1].code())).unwrap();
    assert_eq!((bob.reaches(&mut bench, &ann), bob.allocate(&mut bench)), (false, Err(401)));
    let bob = Client::allocated(&mut bench, &restarted, 1);
    assert!(bob.reaches(&mut bench, &ann));
    bench.send(&players[0], ToService::Leave);
    assert_eq!((bob.reaches(&mut bench, &ann), ann.allocate(&mut bench)), (false, Err(401)));
}

#[test]
fn a_member_past_its_quota_loses_its_least_recently_used_allocation() {
    let mut bench = Bench::new();
    let (players, [oldest, bob]) = pair(&mut bench);
    let allocate = |port| {
        bench.now += Duration::from_millis(1);
        assert!(oldest.reaches(&mut bench, &bob));
        Client::allocated(&mut bench, &players[0], port)
    };
    let later: Vec<_> = (2..=13).map(allocate).collect();
    let lost: Vec<_> = later.iter().filter(|it| !bob.reaches(&mut bench, it)).map(|it| it.path.remote.port()).collect();
    assert_eq!((lost, bench.service.usage().allocations), (vec![2], 2 * 2 + 8 + 1));
}

#[test]
fn allocations_are_limited_for_an_address_and_for_the_service() {
    // A member of a room of five may have 18, which is more than either.
    for (per_address, in_all, allowed) in [(1, 100, 16), (100, 3, 15)] {
        let mut bench = Bench::with(|it| (it.connections_per_address, it.connections) = (per_address, in_all));
        let [ann] = bench.started(5);
        for _ in 0..4 {
            let other = bench.arrive(Join(ann.code())).unwrap();
            bench.disconnect(&other);
        }
        let refused = (1..=18).map(|port| Client::new(&mut bench, &ann, port).allocate(&mut bench));
        assert_eq!(refused.enumerate().find(|it| it.1.is_err()), Some((allowed, Err(486))));
    }
}

#[test]
fn a_stranger_gets_few_answers_and_none_much_longer_than_its_request() {
    let (mut bench, from) = (Bench::new(), path((ip(1), 1)));
    let mut ask = |method, attributes: &[&dyn AttributeWrite]| {
        let request = message(MessageClass::Request, method, attributes).finish();
        (request.len(), bench.service.receive_udp(from, &request, bench.now).map(|(_, answer)| answer.len()))
    };
    assert_eq!(ask(BINDING, &[]), (20, Some(32)));
    assert_eq!(ask(ALLOCATE, &[]), (20, None));
    assert_eq!(ask(ALLOCATE, &[&udp()]), (28, Some(60)));
    assert_eq!((2..1000).filter(|_| ask(BINDING, &[]).1.is_some()).count(), 598);
    assert_eq!(ask(ALLOCATE, &[&udp()]).1, None);
}

#[test]
fn an_independent_client_relays_for_three_hours_through_refreshes_and_new_nonces() {
    let mut bench = Bench::new();
    let mut clients = bench.started::<2>(2).map(|player| {
        let path = path((player.ip, 1));
        (path, TurnClient::new(path.remote, (ip(1), 7780).into(), &player.welcome.relay))
    });
    let run = |bench: &mut Bench, clients: &mut [(Path, TurnClient); 2]| {
        for _ in 0..10 {
            bench.wait(1.0);
            for (path, client) in clients.iter_mut() {
                client.now = bench.now;
                while let Some(request) = client.poll() {
                    client.receive(&bench.service.receive_udp(*path, &request, bench.now).unwrap().1);
                }
            }
        }
    };
    run(&mut bench, &mut clients);
    let [ann, bob] = clients.each_ref().map(|(_, client)| client.relayed.unwrap());
    clients[0].1.bind_channel(bob);
    clients[1].1.bind_channel(ann);
    while bench.now.as_secs() < 3 * 3600 {
        run(&mut bench, &mut clients);
        let sent = clients[0].1.wrap(bob, b"hello");
        let (_, relayed) = bench.service.receive_udp(clients[0].0, &sent, bench.now).unwrap();
        assert_eq!(clients[1].1.receive(&relayed), Some((ann, b"hello".into())), "{:?}", bench.now);
    }
    assert!(clients.iter().all(|(_, client)| client.has_channel));
}

#[test]
fn a_login_for_an_outside_server_lasts_a_day_and_is_signed_with_its_secret() {
    let mut bench = Bench::new();
    let outside = OutsideTurn { host: "turn.invalid".into(), port: 3478, secret: b"sesame".into() };
    bench.service = Service::new(Limits::default(), RelayChoice::Outside(outside), [7; 32]);
    bench.service.set_unix_seconds(1_800_000_000);
    let relay = bench.arrive(host(2)).unwrap().welcome.relay;
    assert_eq!((relay.host.as_deref(), relay.port), (Some("turn.invalid"), 3478));
    assert_eq!(relay.username, "1800086400:aa3096b1b627065a6d76fe45c176f774");
    // printf %s "$username" | openssl sha1 -hmac sesame -binary | base64
    assert_eq!(relay.password, "w6pRCBCXZNFZBRCLk2qiNBAC8II=");
}
