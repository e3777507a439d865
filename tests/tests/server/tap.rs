//! A caller's transport that holds the keys to both halves of its connection, and so can rewrite what either end says.
//! It is written from the protocol's description, and shares no code with the library. The fuzzers use it too.

use std::cell::RefCell;
use std::io;
use std::rc::Rc;
use std::time::Duration;

use snow::params::{CipherChoice, DHChoice, HashChoice};
use snow::resolvers::{CryptoResolver, DefaultResolver, FallbackResolver};
use snow::types::{Cipher, Dh, Hash, Random};
use snow::{Builder, HandshakeState, StatelessTransportState};
use tickback_net::{MAX_DATAGRAM_BYTES, PeerId, Transport};

/// The most that fits in a datagram beside its connection id, number and tag.
const MAX_PLAIN_BYTES: usize = MAX_DATAGRAM_BYTES - 30;

/// Turns the plain text of one datagram into those of any number. The flag is set for those that go to the server.
pub(crate) type Edit = Rc<RefCell<dyn FnMut(bool, Vec<u8>) -> Vec<Vec<u8>>>>;

/// It works with no key, and a client that does not check the server's.
pub(crate) struct Tap<T> {
    inner: T,
    middle: Middle,
    arrived: Vec<(PeerId, Vec<u8>)>,
}

/// The man in the middle of one connection. *Upward* is from the end that called. Each end's offer is passed on as it
/// is, so a datagram keeps its connection id.
pub(crate) struct Middle {
    edit: Edit,
    /// The nonce of the call, and both handshakes until the welcome comes.
    nonce: Vec<u8>,
    handshakes: Option<(HandshakeState, HandshakeState)>,
    /// Our Noise messages for the two ends.
    hello: Vec<u8>,
    welcome: Vec<u8>,
    to_client: Option<Half>,
    to_server: Option<Half>,
}

struct Half {
    keys: StatelessTransportState,
    /// How many more datagrams we have sent on it than we were given.
    added: u64,
    /// The number of the last datagram that came on it.
    newest: u64,
}

impl<T: Transport> Tap<T> {
    pub(crate) fn new(inner: T, edit: Edit) -> Self {
        Self { inner, middle: Middle::new(edit), arrived: Vec::new() }
    }
}

impl Middle {
    pub(crate) fn new(edit: Edit) -> Self {
        let (nonce, handshakes, hello, welcome, to_client, to_server) = Default::default();
        Self { edit, nonce, handshakes, hello, welcome, to_client, to_server }
    }

    fn swap_hello(&mut self, hello: &[u8]) -> Vec<u8> {
        let (head, noise) = hello[1..hello.len() - 4].split_at(26);
        if self.nonce != head[1..9] {
            let mut responder = builder().local_private_key(&[1; 32]).unwrap().build_responder().unwrap();
            let mut initiator = builder().build_initiator().unwrap();
            self.hello = write(&mut initiator, &read(&mut responder, noise).unwrap());
            (self.nonce, self.handshakes) = (head[1..9].to_vec(), Some((responder, initiator)));
        }
        step(&[head, &self.hello].concat())
    }

    fn swap_welcome(&mut self, welcome: &[u8]) -> Vec<u8> {
        let offer = self.handshakes.as_mut().and_then(|(_, it)| read(it, &welcome[3..welcome.len() - 4]));
        if let Some((offer, (mut responder, initiator))) = offer.and_then(|it| Some((it, self.handshakes.take()?))) {
            let noise = write(&mut responder, &offer);
            self.welcome = step(&[&[4, noise.len() as u8][..], &noise].concat());
            (self.to_client, self.to_server) = (Some(Half::new(responder)), Some(Half::new(initiator)));
        }
        self.welcome.clone()
    }

    pub(crate) fn pass(&mut self, upward: bool, datagram: &[u8]) -> Vec<Vec<u8>> {
        match datagram {
            [0, 3, ..] if upward => return vec![self.swap_hello(datagram)],
            [0, 4, _, _, _, _, _, ..] if !upward => return vec![self.swap_welcome(datagram)],
            [0, ..] => return vec![datagram.to_vec()],
            _ => {}
        }
        let (Some(client), Some(server)) = (&mut self.to_client, &mut self.to_server) else { return Vec::new() };
        let (from, to) = if upward { (client, server) } else { (server, client) };
        let Some((number, mut plain)) = from.open(datagram) else { return Vec::new() };
        from.newest = number;
        // An end must be echoed a number that it has sent, or it finds that it is not heard.
        if let Some(echo) = plain.first_chunk_mut().filter(|_| from.added > 0) {
            *echo = (to.newest as u16).to_le_bytes();
        }
        let seal = |(index, plain): (usize, Vec<u8>)| {
            to.added += u64::from(index > 0);
            [&datagram[..4], &to.seal(number + to.added, &plain[..plain.len().min(MAX_PLAIN_BYTES)])].concat()
        };
        (self.edit.borrow_mut())(upward, plain).into_iter().enumerate().map(seal).collect()
    }
}

impl<T: Transport> Transport for Tap<T> {
    fn send(&mut self, to: PeerId, datagram: &[u8]) -> io::Result<()> {
        self.middle.pass(true, datagram).iter().try_for_each(|datagram| self.inner.send(to, datagram))
    }

    fn receive(&mut self, buffer: &mut [u8]) -> io::Result<Option<(PeerId, usize)>> {
        while self.arrived.is_empty() {
            let Some((from, len)) = self.inner.receive(buffer)? else { return Ok(None) };
            self.arrived =
                self.middle.pass(false, &buffer[..len]).into_iter().rev().map(|bytes| (from, bytes)).collect();
        }
        Ok(self.arrived.pop().map(|(from, datagram)| {
            buffer[..datagram.len()].copy_from_slice(&datagram);
            (from, datagram.len())
        }))
    }

    fn pass_time(&mut self, elapsed: Duration) {
        self.inner.pass_time(elapsed);
    }
}

impl Half {
    fn new(handshake: HandshakeState) -> Self {
        Self { keys: handshake.into_stateless_transport_mode().unwrap(), added: 0, newest: 0 }
    }

    fn open(&self, datagram: &[u8]) -> Option<(u64, Vec<u8>)> {
        let ((number, sealed), mut plain) = (postcard::take_from_bytes(datagram.get(4..)?).ok()?, [0; 2048]);
        let len = self.keys.read_message(number, sealed, &mut plain).ok()?;
        Some((number, plain[..len].to_vec()))
    }

    fn seal(&self, number: u64, plain: &[u8]) -> Vec<u8> {
        let mut sealed = [0; 2048];
        let len = self.keys.write_message(number, plain, &mut sealed).unwrap();
        [postcard::to_slice(&number, &mut [0; 10]).unwrap(), &sealed[..len]].concat()
    }
}

/// A datagram of the handshake, with a true CRC.
pub(crate) fn step(body: &[u8]) -> Vec<u8> {
    [&[0][..], body, &crc::Crc::<u32>::new(&crc::CRC_32_ISCSI).checksum(body).to_le_bytes()].concat()
}

pub(crate) fn probe(version: u8, nonce: [u8; 8]) -> Vec<u8> {
    step(&[&[0, version][..], &nonce, &[0; 16]].concat())
}

/// The cookie that a datagram returns, if it is a hello.
pub(crate) fn hello_cookie(datagram: &[u8]) -> Option<&[u8]> {
    datagram.starts_with(&[0, 3]).then(|| &datagram[10..18])
}

fn read(handshake: &mut HandshakeState, message: &[u8]) -> Option<Vec<u8>> {
    let mut payload = [0; 2048];
    let len = handshake.read_message(message, &mut payload).ok()?;
    Some(payload[..len].to_vec())
}

fn write(handshake: &mut HandshakeState, payload: &[u8]) -> Vec<u8> {
    let mut message = [0; 2048];
    let len = handshake.write_message(payload, &mut message).unwrap();
    message[..len].to_vec()
}

fn builder() -> Builder<'static> {
    let resolver = Box::new(FallbackResolver::new(Box::new(NotRandom), Box::new(DefaultResolver)));
    let builder = Builder::with_resolver("Noise_NX_25519_ChaChaPoly_BLAKE2s".parse().unwrap(), resolver);
    builder.prologue(b"tickback").unwrap()
}

struct NotRandom;

impl Random for NotRandom {
    fn try_fill_bytes(&mut self, bytes: &mut [u8]) -> Result<(), snow::Error> {
        bytes.fill(5);
        Ok(())
    }
}

impl CryptoResolver for NotRandom {
    fn resolve_rng(&self) -> Option<Box<dyn Random>> {
        Some(Box::new(Self))
    }

    fn resolve_dh(&self, _: &DHChoice) -> Option<Box<dyn Dh>> {
        None
    }

    fn resolve_hash(&self, _: &HashChoice) -> Option<Box<dyn Hash>> {
        None
    }

    fn resolve_cipher(&self, _: &CipherChoice) -> Option<Box<dyn Cipher>> {
        None
    }
}
