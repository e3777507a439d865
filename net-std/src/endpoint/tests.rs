//! Links, driven through endpoints with datagrams that the tests carry themselves.

use std::collections::VecDeque;

use tickback::Rng;

use super::*;
use crate::Key;
use crate::link::{Opening, QueueLimits, Responder};

const MS: Duration = Duration::from_millis(1);
const A: PeerId = PeerId(1);
const B: PeerId = PeerId(2);
const ELSEWHERE: PeerId = PeerId(3);

#[derive(Default)]
struct Trays {
    sent: Vec<(PeerId, Vec<u8>)>,
    waiting: VecDeque<(PeerId, Vec<u8>)>,
}

impl Transport for Trays {
    fn send(&mut self, to: PeerId, datagram: &[u8]) -> io::Result<()> {
        self.sent.push((to, datagram.to_vec()));
        Ok(())
    }

    fn receive(&mut self, buffer: &mut [u8]) -> io::Result<Option<(PeerId, usize)>> {
        Ok(self.waiting.pop_front().map(|(from, datagram)| {
            buffer[..datagram.len()].copy_from_slice(&datagram);
            (from, datagram.len())
        }))
    }
}

fn settings(key: Key, max_datagram_bytes: usize) -> LinkSettings {
    LinkSettings {
        key,
        call_precedence: Some(0),
        remote_key: None,
        max_datagram_bytes,
        queues: QueueLimits { outgoing: 1 << 20, incoming: 300_000 },
        read_interval: Duration::ZERO,
    }
}

struct End(Endpoint<Trays, Link>);

impl End {
    /// One that calls `other`, and answers it.
    fn new(other: PeerId, key: Key, max_datagram_bytes: usize) -> Self {
        let acceptor = Acceptor { responder: Responder::new(None).unwrap(), strangers: None };
        let mut endpoint = Endpoint::new(Trays::default(), Some(acceptor));
        endpoint.add(other, other, settings(key, max_datagram_bytes), |_, link| link).unwrap();
        Self(endpoint)
    }

    /// One that answers anyone who has no key.
    fn server() -> Self {
        let settings = LinkSettings { call_precedence: None, ..settings(Key::default(), 1200) };
        let strangers = Some(Strangers { settings, wrap: |_, link| link, denial: None });
        Self(Endpoint::new(Trays::default(), Some(Acceptor { responder: Responder::new(None).unwrap(), strangers })))
    }

    fn link(&mut self) -> &mut Link {
        self.0.remotes.values_mut().next().unwrap()
    }

    fn send(&mut self, payload: &[u8]) -> Vec<(PeerId, Vec<u8>)> {
        self.0.send(|_, payloads| payloads.push(payload.to_vec()));
        std::mem::take(&mut self.0.port.transport.sent)
    }

    fn receive(&mut self, from: PeerId, datagrams: &[(PeerId, Vec<u8>)]) -> Vec<Arrival> {
        self.0.pass_time(Duration::ZERO);
        self.0.port.transport.waiting.extend(datagrams.iter().map(|(_, datagram)| (from, datagram.clone())));
        std::iter::from_fn(|| self.0.receive()).map(|(_, arrival)| arrival).collect()
    }
}

/// Lets the two talk for a while, and gives the openings that `b` saw.
fn talk(a: &mut End, b: &mut End) -> Vec<Opening> {
    let mut openings = Vec::new();
    for _ in 0..6 {
        let (from_a, from_b) = (a.send(b"a"), b.send(b"b"));
        a.receive(B, &from_b);
        openings.extend(b.receive(A, &from_a).iter().filter_map(|arrival| arrival.opening));
        [&mut *a, &mut *b].into_iter().for_each(|end| end.0.pass_time(50 * MS));
    }
    openings
}

fn pair() -> [End; 2] {
    let [mut a, mut b] = [B, A].map(|other| End::new(other, Key::new([7; 16]), 1200));
    assert_eq!(talk(&mut a, &mut b), [Opening::First]);
    [a, b]
}

fn payload(bytes: &[u8], is_newest: bool) -> [Arrival; 1] {
    [Arrival { payload: bytes.to_vec(), is_newest, opening: None }]
}

#[test]
fn a_datagram_is_taken_once_and_only_on_its_own_link_in_its_own_direction() {
    let [mut a, mut b] = pair();
    let [first, second] = [b"one", b"two"].map(|payload| a.send(payload));
    assert_eq!((a.receive(B, &first), pair()[1].receive(A, &first)), (vec![], vec![]));
    assert_eq!(b.receive(A, &second), payload(b"two", true));
    assert_eq!(b.link().lost(), 1);
    assert_eq!(b.receive(A, &first), payload(b"one", false));
    assert_eq!((b.receive(A, &first), b.receive(A, &second), b.link().lost()), (vec![], vec![], 0));
}

#[test]
fn only_equal_keys_open_a_link_and_no_key_is_one_of_them() {
    let keys = [Key::default(), Key::new([1; 16]), Key::new([2; 16])];
    for (ours, theirs) in keys.iter().flat_map(|ours| keys.iter().map(move |theirs| (*ours, *theirs))) {
        let (mut a, mut b) = (End::new(B, ours, 1200), End::new(A, theirs, 1200));
        talk(&mut a, &mut b);
        assert_eq!([a.link().has_received(), b.link().has_received()], [ours == theirs; 2]);
        assert_eq!(a.link().denial(), (ours != theirs).then_some(crate::Dismissal::WrongKey));
    }
}

#[test]
fn a_restarted_program_takes_over_only_a_silent_link_and_the_old_one_stays_void() {
    let ([mut old, mut b], mut new) = (pair(), End::new(B, Key::new([7; 16]), 1200));
    assert_eq!(talk(&mut new, &mut b), []);
    b.0.pass_time(500 * MS);
    assert_eq!(talk(&mut new, &mut b), [Opening::Restart]);
    b.0.pass_time(500 * MS);
    assert_eq!(b.receive(A, &old.send(b"old")), []);
}

#[test]
fn the_round_trip_leaves_out_the_time_that_the_answer_waited() {
    let [mut a, mut b] = pair();
    let pass = |a: &mut End, b: &mut End, ms| [a, b].into_iter().for_each(|end| end.0.pass_time(MS * ms));
    for _ in 0..60 {
        let out = a.send(b"a");
        pass(&mut a, &mut b, 30);
        b.receive(A, &out);
        pass(&mut a, &mut b, 40);
        let back = b.send(b"b");
        pass(&mut a, &mut b, 50);
        a.receive(B, &back);
    }
    assert!(a.link().round_trip().abs_diff(80 * MS) < MS, "{:?}", a.link().round_trip());
}

#[test]
fn a_link_moves_only_to_an_address_that_answers_its_challenge() {
    let [mut a, mut b] = pair();
    // Someone races a copy ahead of the real datagram. It is read, but earns its sender only a challenge.
    assert_eq!(b.receive(ELSEWHERE, &a.send(b"raced")), payload(b"raced", true));
    let sent = b.send(b"secret");
    assert_eq!(sent.iter().map(|(to, _)| *to).collect::<Vec<_>>(), [A, ELSEWHERE]);
    assert_eq!(b.send(b"secret").len(), 1);
    // Passing that on brings an answer, but from the old address.
    a.receive(B, &sent);
    b.receive(A, &a.send(b"a"));
    assert_eq!(b.link().address(), A);

    // Nor does an answer count from a third address, which was never challenged.
    b.receive(ELSEWHERE, &a.send(b"raced"));
    a.receive(B, &b.send(b"b"));
    assert_eq!(b.receive(PeerId(4), &a.send(b"a")[1..]).len(), 1);
    assert_eq!(b.link().address(), A);

    b.receive(ELSEWHERE, &a.send(b"moved"));
    a.receive(B, &b.send(b"lost")[1..]);
    assert_eq!(b.link().address(), A);
    b.receive(ELSEWHERE, &a.send(b"a"));
    assert_eq!(b.send(b"found")[0].0, ELSEWHERE);
}

#[test]
fn a_newcomer_at_the_old_address_of_a_client_that_has_moved_gets_an_id_of_its_own() {
    let mut server = End::server();
    let [mut moved, mut newcomer] = [(); 2].map(|()| End::new(B, Key::default(), 1200));
    talk(&mut moved, &mut server);
    server.receive(ELSEWHERE, &moved.send(b"moved"));
    moved.receive(B, &server.send(b"b"));
    server.receive(ELSEWHERE, &moved.send(b"a"));
    // This is silence enough for a restarted program to take a link over.
    server.0.pass_time(1000 * MS);
    assert_eq!(talk(&mut newcomer, &mut server), [Opening::First]);

    let ids = [(ELSEWHERE, &mut moved), (A, &mut newcomer)].map(|(address, client)| {
        server.0.port.transport.waiting.push_back((address, client.send(b"a").remove(0).1));
        let (id, _) = server.0.receive().unwrap();
        assert_eq!(server.0.remotes[&id].address(), address);
        id
    });
    assert!(ids[0] == A && ids[1] != A, "{ids:?}");
}

#[test]
fn a_transport_that_always_fails_is_soon_left_until_the_next_update() {
    struct Broken(usize);

    impl Transport for Broken {
        fn send(&mut self, _: PeerId, _: &[u8]) -> io::Result<()> {
            Err(io::ErrorKind::NotConnected.into())
        }

        fn receive(&mut self, _: &mut [u8]) -> io::Result<Option<(PeerId, usize)>> {
            self.0 += 1;
            Err(io::ErrorKind::NotConnected.into())
        }
    }

    let mut endpoint = Endpoint::<_, Link>::new(Broken(0), None);
    endpoint.pass_time(MS);
    assert!(endpoint.receive().is_none() && endpoint.port.error.is_some());
    // On a UDP socket each is 256 system calls of up to a microsecond, and a frame has 16 ms.
    assert!(endpoint.port.transport.0 <= 32, "{} reads", endpoint.port.transport.0);
}

#[test]
fn messages_of_any_size_arrive_whole_and_in_order_through_heavy_loss_within_the_lesser_datagram() {
    let (mut a, mut b) = (End::new(B, Key::default(), 1200), End::new(A, Key::default(), 700));
    talk(&mut a, &mut b);
    let (mut rng, sizes) = (Rng::new(1), [0, 1, 1020, 300_000, 300_001, 5, 1024]);
    let messages = sizes.map(|len| (0..len).map(|_| rng.next_u32() as u8).collect::<Vec<_>>());
    assert!(messages.iter().all(|message| a.link().queue(message)) && !a.link().queue(&[0; 500_000]));
    let mut arrived = Vec::new();
    for _ in 0..3000 {
        let payload = vec![7; rng.below(a.link().max_payload_bytes() as u32 + 1) as usize];
        let mut burst = a.send(&payload);
        assert!(burst.iter().all(|(_, datagram)| datagram.len() <= 700));
        burst.reverse();
        for datagram in burst.chunks(1).filter(|_| rng.below(10) >= 3) {
            b.receive(A, datagram);
            arrived.extend(std::iter::from_fn(|| b.link().poll_message()));
        }
        let answer = b.send(b"b");
        if rng.below(10) >= 3 {
            a.receive(B, &answer);
        }
        [&mut a, &mut b].into_iter().for_each(|end| end.0.pass_time(20 * MS));
    }
    assert!(a.link().is_flushed() && arrived.iter().eq(messages.iter().filter(|message| message.len() <= 300_000)));
}
