//! Two routes over links that the test can cut, in virtual time.

use std::collections::{BTreeMap, VecDeque};

use super::*;
use crate::platform::RelayServer;

const STEP: Duration = Duration::from_millis(10);

#[derive(Default)]
struct Fake<const KIND: u8> {
    /// The open attempts, each with the path that was to be had when it was opened.
    open: BTreeMap<u32, Option<Path>>,
    available: Option<Path>,
    opened: u32,
    signals: VecDeque<(LinkId, Vec<u8>)>,
    sent: Vec<(u32, Vec<u8>)>,
}

impl<const KIND: u8> Links for Fake<KIND> {
    const KIND: u8 = KIND;

    fn new(_: RelayServer, _: bool) -> Self {
        Self::default()
    }

    fn set_relay(&mut self, _: RelayServer) {}

    fn open(&mut self, link: LinkId, is_caller: bool) {
        self.open.insert(link.attempt, self.available);
        self.opened += 1;
        self.signals.extend(is_caller.then(|| (link, vec![])));
    }

    fn close(&mut self, link: LinkId) {
        self.open.remove(&link.attempt).expect("the link is open");
    }

    fn receive_signal(&mut self, _: LinkId, _: &[u8]) {}

    fn poll_signal(&mut self) -> Option<(LinkId, Vec<u8>)> {
        self.signals.pop_front()
    }

    fn update(&mut self) {}

    fn send(&mut self, link: LinkId, frame: &[u8]) {
        self.sent.extend(self.path(link).map(|_| (link.attempt, frame.to_vec())));
    }

    fn receive(&mut self) -> Option<(MemberId, Vec<u8>)> {
        None
    }

    fn path(&self, link: LinkId) -> Option<Path> {
        self.open[&link.attempt]
    }
}

struct Pair<const KIND: u8 = 0> {
    caller: (Route, Fake<0>),
    callee: (Route, Fake<KIND>),
    now: Duration,
    has_service: bool,
    /// Attempts up to these lose everything: from the caller, and to it.
    cut: [u32; 2],
    delivered: usize,
}

impl<const KIND: u8> Pair<KIND> {
    fn new(available: Option<Path>) -> Self {
        let (caller, callee) = (Fake { available, ..Fake::default() }, Fake { available, ..Fake::default() });
        let (caller, callee) = ((Route::new(2, true), caller), (Route::new(1, false), callee));
        Self { caller, callee, now: Duration::ZERO, has_service: true, cut: [0; 2], delivered: 0 }
    }

    fn offer(&mut self, available: Option<Path>) {
        (self.caller.1.available, self.callee.1.available) = (available, available);
    }

    /// The caller sends a datagram in each step. Gives both ends' paths at the end.
    fn run(&mut self, ms: u32) -> [Option<Path>; 2] {
        let ((caller, near), (callee, far)) = (&mut self.caller, &mut self.callee);
        for _ in 0..ms / 10 {
            self.now += STEP;
            caller.mark_used(self.now);
            caller.update(self.now, self.has_service, near);
            callee.update(self.now, self.has_service, far);
            caller.send(b"input", self.now, near);
            while let Some((link, body)) = near.poll_signal() {
                let answer = callee.receive_signal(&encode_signal::<Fake<0>>(link.attempt, &body), self.now, far);
                assert_eq!(answer.and_then(|answer| caller.receive_signal(&answer, self.now, near)), None);
            }
            for (_, frame) in near.sent.drain(..).filter(|(it, _)| *it > self.cut[0] && far.open.contains_key(it)) {
                self.delivered += usize::from(callee.receive(&frame, self.now) == Some(b"input"));
            }
            for (_, frame) in far.sent.drain(..).filter(|(it, _)| *it > self.cut[1] && near.open.contains_key(it)) {
                assert_eq!(caller.receive(&frame, self.now), None);
            }
            assert!(near.open.len() <= 2 && far.open.len() <= 2);
        }
        [caller.path(), callee.path()]
    }
}

const DIRECT: [Option<Path>; 2] = [Some(Path::Direct); 2];

fn settled() -> Pair {
    let mut pair = Pair::new(Some(Path::Direct));
    assert_eq!(pair.run(6000), DIRECT);
    pair
}

#[test]
fn a_link_that_works_is_kept() {
    let mut pair = settled();
    assert_eq!((pair.run(60_000), pair.caller.1.opened), (DIRECT, 1));
}

#[test]
fn a_link_that_dies_either_way_is_dropped_at_both_ends_and_replaced() {
    for cut in [[1, 1], [1, 0], [0, 1]] {
        let mut pair = settled();
        (pair.cut, pair.has_service) = (cut, false);
        assert_eq!(pair.run(1000), [None; 2], "{cut:?}");
        pair.has_service = true;
        pair.offer(Some(Path::Relay));
        assert_eq!(pair.run(1000), [Some(Path::Relay); 2], "{cut:?}");
        pair.run(20_000);
        assert_eq!((pair.caller.1.open.len(), pair.callee.1.open.len()), (1, 1));
    }
}

#[test]
fn the_link_that_worked_outlasts_failed_attempts_and_the_service() {
    let mut pair = settled();
    pair.cut = [1, 1];
    pair.offer(None);
    assert_eq!(pair.run(30_000), [None; 2]);
    assert!(pair.caller.1.opened > 3);
    (pair.cut, pair.has_service, pair.delivered) = ([0, 0], false, 0);
    assert_eq!((pair.run(500), pair.delivered), (DIRECT, 50));
}

#[test]
fn a_direct_link_that_comes_back_is_preferred_to_its_relayed_replacement() {
    let mut pair = settled();
    pair.cut = [1, 1];
    pair.offer(Some(Path::Relay));
    assert_eq!(pair.run(2000), [Some(Path::Relay); 2]);
    (pair.cut, pair.delivered) = ([0, 0], 0);
    assert_eq!((pair.run(30_000), pair.delivered), (DIRECT, 3000));
    assert_eq!((pair.caller.1.open.len(), pair.callee.1.open.len()), (1, 1));
}

#[test]
fn calls_that_lead_nowhere_are_spaced_out() {
    let mut pair = Pair::<0>::new(None);
    // At 0, 3, 9, 21, 45, 75 and 105 s.
    assert_eq!((pair.run(120_000), pair.caller.1.opened), ([None; 2], 7));
}

#[test]
fn a_new_connection_to_the_service_brings_the_next_call_forward() {
    let mut pair = Pair::<0>::new(None);
    pair.run(47_000);
    pair.offer(Some(Path::Direct));
    pair.caller.0.call_soon();
    assert_eq!(pair.run(500), DIRECT);
}

#[test]
fn a_browser_declines_a_native_call_once_and_for_all() {
    let mut pair = Pair::<1>::new(Some(Path::Direct));
    assert_eq!((pair.run(60_000), pair.caller.1.opened, pair.callee.1.opened), ([None; 2], 1, 0));
}

#[test]
fn a_flood_of_calls_opens_one_link_a_second() {
    let (mut callee, mut links) = (Route::new(1, false), Fake::<0>::default());
    for attempt in 1..=300 {
        callee.receive_signal(&encode_signal::<Fake<0>>(attempt, &[]), STEP * attempt, &mut links);
    }
    assert_eq!(links.opened, 3);
}

/// Without `update`, the real links send nothing to the addresses that they are told of.
#[test]
fn random_signals_and_frames_do_no_harm() {
    use crate::platform::PlatformLinks;

    let own = std::net::UdpSocket::bind("127.0.0.1:0").unwrap();
    let (host, port) = ("127.0.0.1".into(), own.local_addr().unwrap().port());
    let mut links = PlatformLinks::new(RelayServer { host, port, username: "a".into(), password: "b".into() }, false);
    let (mut route, mut rng, mut delivered) = (Route::new(1, false), tickback::Rng::new(1), 0);
    for step in 0..20_000 {
        // Small values make valid tags and lengths.
        let byte = |rng: &mut tickback::Rng| (rng.next_u32() as u8) >> (rng.next_u32() % 8);
        let bytes: Vec<_> = (0..byte(&mut rng) % 24).map(|_| byte(&mut rng)).collect();
        let now = STEP * step;
        route.receive_signal(&encode_signal::<PlatformLinks>(1 + step / 500, &bytes), now, &mut links);
        delivered += usize::from(route.receive(&bytes, now).is_some());
        assert!(route.attempts.len() <= 2);
    }
    assert!(delivered > 0 && route.last_attempt == 40 && route.path().is_none());
}
