//! A transport that brings a secret and a datagram limit of its own.

use std::io;
use std::time::Duration;

use tickback_net::*;

struct Strict {
    inner: MemoryTransport,
    secret: u8,
    largest: usize,
}

impl Transport for Strict {
    fn send(&mut self, to: PeerId, datagram: &[u8]) -> io::Result<()> {
        self.largest = self.largest.max(datagram.len());
        self.inner.send(to, datagram)
    }

    fn receive(&mut self, buffer: &mut [u8]) -> io::Result<Option<(PeerId, usize)>> {
        self.inner.receive(buffer)
    }

    fn profile(&self, _: PeerId) -> PeerProfile {
        let mut profile = PeerProfile::default();
        (profile.secret, profile.max_datagram_bytes) = ([self.secret; 16], Some(500));
        profile
    }
}

/// The host's largest datagram, if its long setup reaches the guest.
fn hand_over_setup(secrets: [u8; 2]) -> Option<usize> {
    let network = MemoryNetwork::new();
    let seatings = [[Player::Local, Player::Remote(PeerId(1))], [Player::Remote(PeerId(0)), Player::Local]];
    let [mut host, mut guest] = [0, 1].map(|index| {
        let transport = Strict { inner: network.join(), secret: secrets[index], largest: 0 };
        Lobby::new(&seatings[index], Box::new(transport), SessionSettings::new()).unwrap()
    });
    host.propose(&"a long setup ".repeat(500), 1).unwrap();
    for _ in 0..500 {
        [&mut host, &mut guest].into_iter().for_each(|lobby| lobby.update(Duration::from_millis(10)).unwrap());
    }
    guest.terms::<String>().unwrap().map(|_| host.transport().largest)
}

#[test]
fn datagrams_keep_to_the_transports_limit() {
    assert!(hand_over_setup([1, 1]).is_some_and(|largest| (400..=500).contains(&largest)));
}

#[test]
fn machines_with_different_secrets_do_not_connect() {
    assert_eq!([hand_over_setup([1, 2]), hand_over_setup([1, 0])], [None; 2]);
}
