//! The service on loopback sockets.

use std::io::{Read, Write};
use std::net::{SocketAddr, TcpStream, UdpSocket};
use std::sync::Arc;
use std::time::{Duration, Instant};
use std::{fs, thread};

use tickback_rooms::{Config, Running, spawn};
use tickback_rooms_protocol::{Hello, Intent, Refusal, Relay, ToPlayer, ToService, Welcome, decode, encode};
use tokio_rustls::rustls::pki_types::CertificateDer;
use tokio_rustls::rustls::{ClientConfig, ClientConnection, RootCertStore, StreamOwned};
use tokio_tungstenite::tungstenite::{self, ClientRequestBuilder, Message, WebSocket};
use turn_types::stun::message::{BINDING, MessageClass, MessageWrite};

use crate::harness::{hello, host};
use crate::turn::message;
use crate::turn_client::TurnClient;

const PATIENCE: Duration = Duration::from_secs(10);

fn start(change: impl FnOnce(&mut Config)) -> Running {
    let mut config = Config::new(([127, 0, 0, 1], 0).into());
    change(&mut config);
    spawn(config).unwrap()
}

pub(crate) fn tcp(address: SocketAddr) -> TcpStream {
    let stream = TcpStream::connect(address).unwrap();
    stream.set_read_timeout(Some(PATIENCE)).unwrap();
    stream
}

fn udp() -> UdpSocket {
    let socket = UdpSocket::bind("127.0.0.1:0").unwrap();
    socket.set_read_timeout(Some(PATIENCE)).unwrap();
    socket
}

fn receive(socket: &UdpSocket) -> Vec<u8> {
    let mut buffer = [0; 2000];
    let length = socket.recv(&mut buffer).unwrap();
    buffer[..length].into()
}

pub(crate) fn greet<S: Read + Write>(
    stream: S,
    forwarded_for: &str,
    hello: Hello,
) -> Result<(WebSocket<S>, Welcome), Refusal> {
    let request = ClientRequestBuilder::new("ws://localhost/any/path".parse().unwrap());
    let mut socket = tungstenite::client(request.with_header("X-Forwarded-For", forwarded_for), stream).unwrap().0;
    socket.send(Message::binary(encode(&hello))).unwrap();
    match decode(&socket.read().unwrap().into_data()).unwrap() {
        ToPlayer::Welcome(welcome) => Ok((socket, welcome)),
        ToPlayer::Refused(refusal) => Err(refusal),
        other => panic!("{other:?}"),
    }
}

fn expect(socket: &mut WebSocket<impl Read + Write>, message: ToPlayer) {
    assert_eq!(decode(&socket.read().unwrap().into_data()), Some(message));
}

fn two_players(service: &Running) -> [(WebSocket<TcpStream>, Welcome); 2] {
    let mut ann = greet(tcp(service.address()), "", hello("Ann", 1, host(2))).unwrap();
    let bob = greet(tcp(service.address()), "", hello("Bob", 2, Intent::Join(ann.1.code))).unwrap();
    assert!(matches!(decode(&ann.0.read().unwrap().into_data()), Some(ToPlayer::Member(it)) if it.name == "Bob"));
    [ann, bob]
}

fn http(address: SocketAddr, request: &str) -> String {
    let (mut stream, mut answer) = (tcp(address), String::new());
    stream.write_all(request.as_bytes()).unwrap();
    stream.read_to_string(&mut answer).unwrap();
    answer
}

#[test]
fn datagrams_pass_between_two_websockets_and_a_closed_one_is_noticed() {
    let service = start(|_| {});
    let [(mut ann, _), (mut bob, _)] = two_players(&service);
    (0..20).for_each(|n| ann.write(Message::binary(encode(&ToService::Datagram(1, &[n; 1400])))).unwrap());
    ann.flush().unwrap();
    (0..20).for_each(|n| expect(&mut bob, ToPlayer::Datagram(0, &[n; 1400])));
    drop(ann);
    assert!(matches!(decode(&bob.read().unwrap().into_data()), Some(ToPlayer::Member(it)) if !it.is_connected));
}

#[test]
fn text_or_an_oversized_message_is_refused_before_the_close() {
    for message in [Message::text("hello"), Message::binary(vec![0; 5000])] {
        let service = start(|_| {});
        let [(mut ann, _), _bob] = two_players(&service);
        ann.send(message).unwrap();
        expect(&mut ann, ToPlayer::Refused(Refusal::BadRequest));
        assert!(ann.read().unwrap().is_close());
    }
}

#[test]
fn a_refused_player_that_stays_is_cut_off() {
    let service = start(|_| {});
    let stream = tcp(service.address());
    assert_eq!(greet(&stream, "", hello("", 1, host(0))).unwrap_err(), Refusal::BadRequest);
    (&stream).read_to_end(&mut Vec::new()).expect("the socket stayed open");
}

#[test]
fn plain_http_gets_a_line_of_text() {
    let service = start(|_| {});
    let answer = http(service.address(), "GET / HTTP/1.1\r\nHost: localhost\r\n\r\n");
    assert!(answer.starts_with("HTTP/1.1 200 OK\r\n") && answer.ends_with(", protocol 1\n"), "{answer}");
    assert!(http(service.address(), "POST / HTTP/1.1\r\n\r\n").contains("expected an HTTP/1.1 GET request"));
    let long = format!("GET / HTTP/1.1\r\nCookie: {}", "x".repeat(17_000));
    assert!(http(service.address(), &long).starts_with("HTTP/1.1 431"));
}

#[test]
fn dropping_the_service_closes_its_connections_and_frees_both_ports() {
    let service = start(|_| {});
    let (address, [(mut ann, _), _bob]) = (service.address(), two_players(&service));
    let error = spawn(Config::new(address)).unwrap_err().to_string();
    assert!(error.starts_with(&format!("cannot listen on TCP {address}: ")), "{error}");
    drop(service);
    assert!(matches!(ann.read(), Err(tungstenite::Error::Protocol(_))));
    // A process that another test is starting holds copies of the sockets for a moment.
    let deadline = Instant::now() + PATIENCE;
    while let Err(error) = spawn(Config::new(address)) {
        assert!(Instant::now() < deadline, "{error}");
    }
}

#[test]
fn only_behind_a_proxy_does_the_last_forwarded_address_count() {
    for behind_proxy in [false, true] {
        let service = start(|config| (config.behind_proxy, config.limits.rooms_per_address) = (behind_proxy, 1));
        let open = |ticket, header| greet(tcp(service.address()), header, hello("", ticket, host(2)));
        let _first = open(1, "192.0.2.9, 192.0.2.1").unwrap();
        assert_eq!(open(2, "192.0.2.8,192.0.2.1:5000").err(), Some(Refusal::AddressLimit));
        assert_eq!(open(3, "192.0.2.1, 192.0.2.2").is_ok(), behind_proxy);
    }
}

/// Makes a certificate for `localhost` at the configured paths.
fn renew(config: &Config) -> CertificateDer<'static> {
    let made = rcgen::generate_simple_self_signed(["localhost".into()]).unwrap();
    fs::write(config.cert.as_ref().unwrap(), made.cert.pem()).unwrap();
    fs::write(config.key.as_ref().unwrap(), made.signing_key.serialize_pem()).unwrap();
    made.cert.into()
}

fn tls(address: SocketAddr, trusted: &CertificateDer<'static>) -> Option<impl Read + Write + use<>> {
    let mut roots = RootCertStore::empty();
    roots.add(trusted.clone()).unwrap();
    #[allow(deprecated, reason = "as the service")]
    let provider = Arc::new(tokio_rustls::rustls::crypto::ring::default_provider());
    let config = ClientConfig::builder_with_provider(provider).with_safe_default_protocol_versions().unwrap();
    let config = Arc::new(config.with_root_certificates(roots).with_no_client_auth());
    let (mut client, mut stream) =
        (ClientConnection::new(config, "localhost".try_into().unwrap()).unwrap(), tcp(address));
    client.complete_io(&mut stream).ok().map(|_| StreamOwned::new(client, stream))
}

#[test]
fn wss_takes_up_a_renewed_certificate_and_ignores_a_broken_one() {
    let folder = tempfile::tempdir().unwrap();
    let mut config = Config::new(([127, 0, 0, 1], 0).into());
    (config.cert, config.key) = (Some(folder.path().join("cert.pem")), Some(folder.path().join("key.pem")));
    let old = renew(&config);
    let service = spawn(config.clone()).unwrap();
    assert!(http(service.address(), "GET / HTTP/1.1\r\n\r\n").contains("use wss://"));

    fs::write(config.key.as_ref().unwrap(), "half written").unwrap();
    thread::sleep(Duration::from_millis(700));
    let (mut ann, _) = greet(tls(service.address(), &old).unwrap(), "", hello("", 1, host(2))).unwrap();

    let (new, deadline) = (renew(&config), Instant::now() + PATIENCE);
    while tls(service.address(), &new).is_none() {
        assert!(Instant::now() < deadline, "the old certificate is still in use");
        thread::sleep(Duration::from_millis(50));
    }
    ann.send(Message::binary(encode(&ToService::Ping))).unwrap();
    expect(&mut ann, ToPlayer::Pong);
}

struct Relayed {
    socket: UdpSocket,
    client: TurnClient,
}

impl Relayed {
    fn new(server: SocketAddr, relay: &Relay) -> Self {
        let socket = udp();
        socket.connect((server.ip(), relay.port)).unwrap();
        let client = TurnClient::new(socket.local_addr().unwrap(), server, relay);
        let mut relayed = Self { socket, client };
        relayed.settle();
        relayed
    }

    fn settle(&mut self) {
        for _ in 0..4 {
            // The client paces its requests.
            self.client.now += Duration::from_millis(100);
            if let Some(request) = self.client.poll() {
                self.socket.send(&request).unwrap();
                self.client.receive(&receive(&self.socket));
            }
        }
    }

    fn send(&mut self, to: SocketAddr, data: &[u8]) {
        self.client.bind_channel(to);
        self.settle();
        self.socket.send(&self.client.wrap(to, data)).unwrap();
    }
}

#[test]
fn the_relay_reaches_a_member_and_no_other_socket() {
    let service = start(|_| {});
    let players = two_players(&service);
    let [mut ann, mut bob] = players.each_ref().map(|(_, welcome)| Relayed::new(service.address(), &welcome.relay));
    let (ann_address, bob_address) = (ann.client.relayed.unwrap(), bob.client.relayed.unwrap());
    bob.client.bind_channel(ann_address);
    bob.settle();
    let bystander = udp();
    ann.send(bystander.local_addr().unwrap(), b"astray");
    ann.send(bob.socket.local_addr().unwrap(), b"astray");
    ann.send(bob_address, &[7; 1400]);
    assert_eq!(bob.client.receive(&receive(&bob.socket)), Some((ann_address, vec![7; 1400])));
    // The service works in order, so anything for the bystander would have come by now.
    bystander.set_nonblocking(true).unwrap();
    assert_eq!(bystander.recv(&mut [0; 100]).unwrap_err().kind(), std::io::ErrorKind::WouldBlock);
}

#[test]
#[ignore = "listens on every address: run it in a network namespace that has only loopback"]
fn a_wildcard_socket_answers_from_the_address_that_was_called() {
    for bind in ["0.0.0.0:0", "[::]:0"] {
        let service = start(|config| config.bind = bind.parse().unwrap());
        for last in [1, 2, 3] {
            let (socket, called) = (udp(), SocketAddr::from(([127, 0, 0, last], service.address().port())));
            socket.send_to(&message(MessageClass::Request, BINDING, &[]).finish(), called).unwrap();
            assert_eq!(socket.recv_from(&mut [0; 100]).unwrap(), (32, called), "{bind}");
        }
    }
}
