//! A transport that gives a newcomer a seat which is still in play.

use std::io;

use tickback_net::*;

use crate::mines::{Field, run_until, sim, update};

struct Announcing {
    inner: MemoryTransport,
    change: Option<MemberChange>,
}

impl Transport for Announcing {
    fn send(&mut self, to: PeerId, datagram: &[u8]) -> io::Result<()> {
        self.inner.send(to, datagram)
    }

    fn receive(&mut self, buffer: &mut [u8]) -> io::Result<Option<(PeerId, usize)>> {
        self.inner.receive(buffer)
    }

    fn poll_member_change(&mut self) -> Option<MemberChange> {
        self.change.take()
    }
}

/// Whether the host has a link to the newcomer, once the player whose seat it waited for has left.
fn is_invited(is_thrown_out: bool) -> bool {
    let (network, newcomer) = (MemoryNetwork::new(), PeerId(2));
    let [mut host, mut guest] = [0, 1].map(|own| {
        let players = [0, 1].map(|seat| if seat == own { Player::Local } else { Player::Remote(PeerId(seat)) });
        let transport = Announcing { inner: network.join(), change: None };
        Session::new(sim(Field::default()), &players, transport, SessionSettings::new()).unwrap()
    });
    run_until(|| [&mut host, &mut guest].map(|session| update(session).unwrap()) == [Status::Playing; 2]);

    host.transport_mut().change = Some(MemberChange::Player(newcomer, 1));
    update(&mut host).unwrap();
    assert!(host.peers().all(|stats| stats.peer != newcomer), "the seat is still in play");
    if is_thrown_out {
        host.remove_peer(newcomer);
    }

    guest.leave();
    run_until(|| {
        update(&mut guest).unwrap();
        update(&mut host).unwrap();
        host.peers().all(|stats| !stats.playing)
    });
    update(&mut host).unwrap();
    host.peers().any(|stats| stats.peer == newcomer)
}

#[test]
fn a_newcomer_gets_the_seat_once_it_is_free_unless_it_was_thrown_out_while_it_waited() {
    assert_eq!([is_invited(false), is_invited(true)], [true, false]);
}
