//! Machines that play [`Tally`] on a network whose paths can be cut, with a record of all that each was told.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::rc::Rc;
use std::time::Duration;

use tickback::EventStatus;
use tickback_net::*;

use crate::table::STEP;
use crate::tally::*;

pub(crate) const SECOND: Duration = Duration::from_secs(1);

/// Pairs of sender and receiver between which nothing passes.
type Cuts = Rc<RefCell<BTreeSet<(u64, u64)>>>;

#[derive(Clone)]
pub(crate) struct Port {
    transport: Rc<RefCell<MemoryTransport>>,
    cuts: Cuts,
}

impl Transport for Port {
    fn send(&mut self, to: PeerId, datagram: &[u8]) -> io::Result<()> {
        assert!(datagram.len() <= 1200);
        let mut transport = self.transport.borrow_mut();
        if self.cuts.borrow().contains(&(transport.id().0, to.0)) { Ok(()) } else { transport.send(to, datagram) }
    }

    fn receive(&mut self, buffer: &mut [u8]) -> io::Result<Option<(PeerId, usize)>> {
        self.transport.borrow_mut().receive(buffer)
    }
}

pub(crate) type Wire = SimulatedLink<Port>;

pub(crate) struct Watched {
    pub(crate) session: Session<TallySim, Wire>,
    /// A machine that is paused, or has vanished, is not updated.
    pub(crate) paused: bool,
    pub(crate) notices: Vec<Notice>,
    /// Confirmed inputs by frame, less those that a replacement voided.
    pub(crate) rows: BTreeMap<u32, Vec<Option<[u8; 2]>>>,
    pub(crate) events: BTreeSet<(u32, usize)>,
}

impl Watched {
    pub(crate) fn new(session: Session<TallySim, Wire>) -> Self {
        Self { session, paused: false, notices: Vec::new(), rows: BTreeMap::new(), events: BTreeSet::new() }
    }

    pub(crate) fn update(&mut self, elapsed: Duration) {
        let (session, shown) = (&mut self.session, self.notices.len());
        let before = session.frame();
        session.update_with(elapsed, |seat, sim| press(seat, sim.frame())).unwrap();
        self.notices.extend(std::iter::from_fn(|| session.poll_notice()));
        for notice in &self.notices[shown..] {
            if let Notice::Replaced { from, .. } = *notice {
                self.rows.split_off(&from);
                self.events.retain(|&(at, _)| at < from);
            }
        }
        let confirmed =
            std::iter::from_fn(|| session.poll_event()).filter(|news| news.status == EventStatus::Confirmed);
        self.events.extend(confirmed.map(|news| (news.frame, news.event)));
        for (frame, inputs) in session.confirmed_inputs() {
            let row = (0..inputs.seats()).map(|seat| inputs.get(seat)).collect();
            assert!(self.rows.insert(frame, row).is_none(), "frame {frame} was confirmed twice");
        }
        let went_back = session.frame() < before && !session.sim().finished() && session.status() == Status::Playing;
        assert!(!went_back || self.was_replaced(), "the picture went back from frame {before}");
    }

    pub(crate) fn was_replaced(&self) -> bool {
        self.notices.iter().any(|notice| matches!(notice, Notice::Replaced { .. }))
    }

    /// Each change of a seat: the seat, whether it was taken, and the frame.
    pub(crate) fn seat_changes(&self) -> Vec<(usize, bool, u32)> {
        let change = |notice: &Notice| match *notice {
            Notice::SeatTaken { seat, frame, .. } => Some((seat, true, frame)),
            Notice::SeatEmptied { seat, frame, .. } => Some((seat, false, frame)),
            _ => None,
        };
        self.notices.iter().filter_map(change).collect()
    }

    fn is_active(&self) -> bool {
        !self.paused && !self.session.status().is_over()
    }
}

/// Machine `n` has the id `n`, and holds seat `n` if it plays.
pub(crate) struct Rig {
    pub(crate) machines: Vec<Watched>,
    pub(crate) now: Duration,
    pub(crate) settings: SessionSettings,
    ports: Vec<Port>,
    link: LinkConditions,
    seed: u64,
}

impl Rig {
    /// A network with nobody playing yet.
    pub(crate) fn empty(link: LinkConditions, settings: SessionSettings, seed: u64) -> Self {
        let (network, cuts) = (MemoryNetwork::new(), Cuts::default());
        let ports = (0..10).map(|_| Port { transport: Rc::new(network.join().into()), cuts: cuts.clone() }).collect();
        Self { machines: Vec::new(), now: Duration::ZERO, settings, ports, link, seed }
    }

    pub(crate) fn new(players: usize, link: LinkConditions, settings: SessionSettings, seed: u64) -> Self {
        Self::of((0..players).map(|_| tally(players)).collect(), link, settings, seed)
    }

    /// One machine for each simulation. Further seats are empty.
    pub(crate) fn of(sims: Vec<TallySim>, link: LinkConditions, settings: SessionSettings, seed: u64) -> Self {
        let (mut rig, players) = (Self::empty(link, settings, seed), sims.len());
        rig.machines = sims.into_iter().enumerate().map(|(index, sim)| rig.player(index, players, sim)).collect();
        rig
    }

    pub(crate) fn wire(&self, index: usize) -> Wire {
        SimulatedLink::new(self.ports[index].clone(), self.link, self.seed * 100 + index as u64).unwrap()
    }

    /// A new program on machine `index`, which knows of the first `players` machines.
    pub(crate) fn player(&self, index: usize, players: usize, sim: TallySim) -> Watched {
        let (list, wire) = (seating(index, players, sim.layout().seats()), self.wire(index));
        let start = if index < players { Session::new } else { Session::spectate };
        Watched::new(start(sim, &list, wire, self.settings).unwrap())
    }

    /// Stops what the machines `from` send to the machines `to`.
    pub(crate) fn cut(&self, from: &[u64], to: &[u64]) {
        self.ports[0].cuts.borrow_mut().extend(from.iter().flat_map(|&from| to.iter().map(move |&to| (from, to))));
    }

    pub(crate) fn split(&self, a: &[u64], b: &[u64]) {
        self.cut(a, b);
        self.cut(b, a);
    }

    pub(crate) fn heal(&self) {
        self.ports[0].cuts.borrow_mut().clear();
    }

    pub(crate) fn step(&mut self) {
        self.now += STEP;
        self.machines.iter_mut().filter(|machine| machine.is_active()).for_each(|machine| machine.update(STEP));
    }

    pub(crate) fn run_for(&mut self, time: Duration) {
        (0..time.as_millis() / STEP.as_millis()).for_each(|_| self.step());
    }

    #[track_caller]
    pub(crate) fn run_until(&mut self, done: impl Fn(&Self) -> bool) {
        let deadline = self.now + 120 * SECOND;
        while !done(self) {
            assert!(self.now < deadline, "the match froze: {}", self.describe());
            self.step();
        }
    }

    #[track_caller]
    pub(crate) fn run_to_frame(&mut self, frame: u32) {
        self.run_until(|rig| rig.machines[0].session.confirmed() >= frame);
    }

    #[track_caller]
    pub(crate) fn run_out(&mut self) {
        self.run_until(|rig| !rig.machines.iter().any(Watched::is_active));
    }

    pub(crate) fn describe(&self) -> String {
        let line = |m: &Watched| format!("\n{:?} at {}: {:?}", m.session.status(), m.session.confirmed(), m.notices);
        format!("seed {} after {:?}{}", self.seed, self.now, self.machines.iter().map(line).collect::<String>())
    }

    /// Plays to the end. The machines that are not paused must finish with one checksum, and whatever each confirmed
    /// and was not told is void must be what the others confirmed.
    #[track_caller]
    pub(crate) fn finish_in_agreement(&mut self) {
        self.end_in_agreement(true);
    }

    /// The same, but without a quorum they must all be `Unconfirmed`, and miss a machine that is paused.
    #[track_caller]
    pub(crate) fn end_in_agreement(&mut self, has_quorum: bool) {
        self.run_out();
        let is_expected: Vec<_> = (self.machines.iter().filter(|machine| !machine.paused))
            .map(|machine| match machine.session.status() {
                Status::Unconfirmed { seat, .. } => !has_quorum && self.machines[seat].paused,
                status => has_quorum && status == Status::Finished,
            })
            .collect();
        assert!(!is_expected.contains(&false), "{}", self.describe());
        let story = self.describe();
        let mut present: Vec<_> = self.machines.iter_mut().filter(|machine| !machine.paused).collect();
        let end = (present[0].session.confirmed(), present[0].session.checksum());
        let mut rows = BTreeMap::new();
        for Watched { session, rows: own, events, .. } in &mut present {
            assert_eq!((session.confirmed(), session.checksum()), end, "{story}");
            for (frame, row) in own.iter() {
                assert_eq!(*rows.entry(*frame).or_insert(row), row, "frame {frame}, {story}");
            }
            let emits = |(&frame, row): (&u32, &Vec<Option<[u8; 2]>>)| {
                let seats = (0..row.len()).filter(|&seat| row[seat].is_some_and(|input| input[0] % 16 == 0));
                seats.map(|seat| (frame, seat)).collect::<Vec<_>>()
            };
            assert_eq!(*events, own.iter().flat_map(emits).collect(), "{story}");
        }
    }

    /// Whether every machine that is not paused sees all of the first `players` seats taken.
    pub(crate) fn all_seated(&self, players: usize) -> bool {
        let present = self.machines.iter().filter(|machine| !machine.paused);
        present
            .flat_map(|machine| (0..players).map(|seat| machine.session.player(seat)))
            .all(|who| who != Player::Empty)
    }
}

/// The list of players on machine `index`, when the first `players` machines hold a seat each.
pub(crate) fn seating(index: usize, players: usize, seats: usize) -> Vec<Player> {
    let player = |seat| match seat {
        _ if seat >= players => Player::Empty,
        _ if seat == index => Player::Local,
        _ => Player::Remote(PeerId(seat as u64)),
    };
    (0..seats).map(player).collect()
}

/// `short` in CI, and `long` if `TICKBACK_LONG` is set.
pub(crate) fn effort<T>(short: T, long: T) -> T {
    if std::env::var_os("TICKBACK_LONG").is_some() { long } else { short }
}
