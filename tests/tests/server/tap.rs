//! A client's transport that holds the keys to both halves of its connection, and so can rewrite what either end says.
//! It is written from the protocol's description, and shares no code with the library. The fuzzer uses it too.

use std::cell::RefCell;
use std::io;
use std::rc::Rc;
use std::time::Duration;

use snow::params::{CipherChoice, DHChoice, HashChoice};
use snow::resolvers::{CryptoResolver, DefaultResolver, FallbackResolver};
use snow::types::{Cipher, Dh, Hash, Random};
use snow::{Builder, HandshakeState, StatelessTransportState};
use tickback_net::{MAX_DATAGRAM_BYTES, PeerId, Transport};

/// The most that fits in a datagram beside its number and tag.
const MAX_PLAIN_BYTES: usize = MAX_DATAGRAM_BYTES - 26;

/// Turns the plain text of one datagram into those of any number. The flag is set for those that go to the server.
pub(crate) type Edit = Rc<RefCell<dyn FnMut(bool, Vec<u8>) -> Vec<Vec<u8>>>>;

/// It works with the default key, and a client that does not check the server's.
pub(crate) struct Tap<T> {
    inner: T,
    edit: Edit,
    /// Our hello for the server with the handshake that awaits its answer, and our welcome for the client.
    calling: Option<(Vec<u8>, HandshakeState)>,
    welcome: Vec<u8>,
    to_client: Option<Half>,
    to_server: Option<Half>,
    arrived: Vec<(PeerId, Vec<u8>)>,
}

struct Half {
    keys: StatelessTransportState,
    /// How many more datagrams we have sent on it than we were given.
    added: u64,
}

impl<T: Transport> Tap<T> {
    pub(crate) fn new(inner: T, edit: Edit) -> Self {
        Self { inner, edit, calling: None, welcome: Vec::new(), to_client: None, to_server: None, arrived: Vec::new() }
    }

    fn swap_hello(&mut self, hello: &[u8]) -> Vec<u8> {
        let (head, noise) = hello[1..hello.len() - 4].split_at(26);
        if self.to_client.is_none() {
            let mut responder = builder().local_private_key(&[1; 32]).unwrap().build_responder().unwrap();
            responder.read_message(noise, &mut []).unwrap();
            self.welcome = step(&[&[4, 96][..], &write(&mut responder)].concat());
            self.to_client = Some(Half::new(responder));
            let mut initiator = builder().build_initiator().unwrap();
            self.calling = Some((write(&mut initiator), initiator));
        }
        step(&[head, self.calling.as_ref().map_or(noise, |(ours, _)| ours)].concat())
    }

    fn swap_welcome(&mut self, welcome: &[u8]) -> Vec<u8> {
        let noise = &welcome[3..welcome.len() - 4];
        let answered = self.calling.take_if(|(_, initiator)| initiator.read_message(noise, &mut []).is_ok());
        self.to_server = answered.map(|(_, initiator)| Half::new(initiator)).or(self.to_server.take());
        self.welcome.clone()
    }

    fn pass(&mut self, upward: bool, datagram: &[u8]) -> Vec<Vec<u8>> {
        match datagram {
            [0, 3, ..] if upward => return vec![self.swap_hello(datagram)],
            [0, 4, _, _, _, _, _, ..] if !upward => return vec![self.swap_welcome(datagram)],
            [0, ..] => return vec![datagram.to_vec()],
            _ => {}
        }
        let (Some(client), Some(server)) = (&mut self.to_client, &mut self.to_server) else { return Vec::new() };
        let (from, to) = if upward { (client, server) } else { (server, client) };
        let Some((number, plain)) = from.open(datagram) else { return Vec::new() };
        let seal = |(index, plain): (usize, Vec<u8>)| {
            to.added += u64::from(index > 0);
            to.seal(number + to.added, &plain[..plain.len().min(MAX_PLAIN_BYTES)])
        };
        (self.edit.borrow_mut())(upward, plain).into_iter().enumerate().map(seal).collect()
    }
}

impl<T: Transport> Transport for Tap<T> {
    fn send(&mut self, to: PeerId, datagram: &[u8]) -> io::Result<()> {
        self.pass(true, datagram).iter().try_for_each(|datagram| self.inner.send(to, datagram))
    }

    fn receive(&mut self, buffer: &mut [u8]) -> io::Result<Option<(PeerId, usize)>> {
        while self.arrived.is_empty() {
            let Some((from, len)) = self.inner.receive(buffer)? else { return Ok(None) };
            self.arrived = self.pass(false, &buffer[..len]).into_iter().rev().map(|bytes| (from, bytes)).collect();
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
        Self { keys: handshake.into_stateless_transport_mode().unwrap(), added: 0 }
    }

    fn open(&self, datagram: &[u8]) -> Option<(u64, Vec<u8>)> {
        let ((number, sealed), mut plain) = (postcard::take_from_bytes(datagram).ok()?, [0; 2048]);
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

pub(crate) fn knock(version: u8, nonce: [u8; 8]) -> Vec<u8> {
    step(&[&[0, version][..], &nonce, &[0; 16]].concat())
}

/// The cookie that a datagram returns, if it is a hello.
pub(crate) fn hello_cookie(datagram: &[u8]) -> Option<&[u8]> {
    datagram.starts_with(&[0, 3]).then(|| &datagram[10..18])
}

fn write(handshake: &mut HandshakeState) -> Vec<u8> {
    let mut message = [0; 128];
    let len = handshake.write_message(&[], &mut message).unwrap();
    message[..len].to_vec()
}

fn builder() -> Builder<'static> {
    let resolver = Box::new(FallbackResolver::new(Box::new(NotRandom), Box::new(DefaultResolver)));
    let builder = Builder::with_resolver("Noise_NXpsk0_25519_ChaChaPoly_BLAKE2s".parse().unwrap(), resolver);
    builder.prologue(b"tickback server").unwrap().psk(0, &[0; 32]).unwrap()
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
