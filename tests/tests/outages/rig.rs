//! A match in either mode on the simulated network.

use std::cell::{RefCell, RefMut};
use std::fmt::Debug;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::rc::Rc;
use std::time::Duration;

use tickback_net::*;

use crate::games::Playable;
use crate::machine::*;
use crate::network::*;
use crate::tally::{Stage, TallySim};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Mode {
    Peers,
    Server,
}

pub(crate) const MODES: [Mode; 2] = [Mode::Peers, Mode::Server];

/// Which of a machine's directions fail.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Way {
    Up,
    Down,
    Both,
}

pub(crate) const WAYS: [Way; 3] = [Way::Both, Way::Up, Way::Down];

impl Way {
    /// The pairs of sender and receiver between `group` and `others`.
    pub(crate) fn paths(self, group: &[usize], others: &[usize]) -> Vec<(usize, usize)> {
        let pairs = group.iter().flat_map(|&a| others.iter().map(move |&b| (a, b)));
        let (up, down) = (pairs.clone().filter(|_| self != Self::Down), pairs.filter(|_| self != Self::Up));
        up.chain(down.map(|(a, b)| (b, a))).collect()
    }
}

#[derive(Clone)]
pub(crate) struct Plan {
    pub(crate) mode: Mode,
    /// Those who are there from the start. The stage may have more seats.
    pub(crate) players: usize,
    pub(crate) stage: Stage,
    pub(crate) link: LinkConditions,
    pub(crate) end_at: Option<u32>,
    /// The time between a player's updates.
    pub(crate) period: Duration,
    pub(crate) seed: u64,
    pub(crate) session: SessionSettings,
    pub(crate) server: ServerSettings,
    pub(crate) client: ClientSettings,
}

impl Plan {
    /// Default settings at 60 Hz and a round trip of 60 ms.
    pub(crate) fn new(mode: Mode, players: usize, seconds: u32) -> Self {
        Self {
            mode,
            players,
            stage: Stage::of(players),
            link: link(60, 0, 0.0),
            end_at: Some(60 * seconds),
            period: 4 * MS,
            seed: 1,
            session: SessionSettings::new(),
            server: ServerSettings::new(),
            client: ClientSettings::new(),
        }
    }
}

/// Machine `n` runs on host `n`. The first players come first, by seat, then any server, then those who came later.
pub(crate) struct Rig<S: Playable = TallySim> {
    pub(crate) plan: Plan,
    pub(crate) machines: Vec<Machine<S>>,
    pub(crate) now: Duration,
    network: Rc<RefCell<Network>>,
}

impl<S: Playable> Rig<S> {
    pub(crate) fn new(mut plan: Plan) -> Self {
        plan.server = plan.server.wait_for(plan.players);
        if let Some(frame) = plan.end_at {
            (plan.session, plan.server) = (plan.session.end_at(frame), plan.server.end_at(frame));
        }
        let mut rig = Self { plan, machines: Vec::new(), now: Duration::ZERO, network: Rc::default() };
        (0..rig.plan.players).for_each(|seat| _ = rig.add(Some(seat)));
        if rig.plan.mode == Mode::Server {
            let server = S::build(&rig.plan.stage).serve(rig.open_socket(), rig.plan.server);
            rig.machines.push(Machine::new(Program::Server(server.into()), None, 4 * MS, rig.now));
        }
        rig
    }

    /// A match that has been played for two seconds.
    pub(crate) fn playing(plan: Plan) -> Self {
        let mut rig = Self::new(plan);
        rig.run_to_frame(2 * rig.plan.stage.tick_rate);
        rig
    }

    /// A new host. No machine may be added after one that the rig does not run.
    pub(crate) fn open_socket(&self) -> Socket {
        Socket::open(&self.network, self.plan.link, self.plan.seed)
    }

    fn add(&mut self, seat: Option<usize>) -> usize {
        let (index, plan) = (self.machines.len(), &self.plan);
        assert_eq!(index, self.network().hosts.len());
        let (sim, socket) = (S::build(&plan.stage), self.open_socket());
        let program = match plan.mode {
            Mode::Peers => {
                let player = |other| match self.machine_in(other) {
                    _ if seat == Some(other) => Player::Local,
                    Some(machine) => Player::Remote(self.host(machine).address),
                    None if other < plan.players => Player::Remote(PeerId(other as u64)),
                    None => Player::Empty,
                };
                let players: Vec<_> = (0..plan.stage.seats).map(player).collect();
                let start = if seat.is_some() { Session::new } else { Session::spectate };
                Program::Peer(start(sim, &players, socket, plan.session).unwrap().into())
            }
            Mode::Server => {
                let settings = seat.map_or(plan.client.role(Role::Spectator), |seat| plan.client.seat(seat));
                Program::Client(Client::new(sim, socket, PeerId(plan.players as u64), settings).unwrap().into())
            }
        };
        self.machines.push(Machine::new(program, seat, plan.period, self.now));
        index
    }

    /// Adds a late player, or with no seat a spectator, whom every peer is told to expect. Returns its index.
    pub(crate) fn join(&mut self, seat: Option<usize>) -> usize {
        let address = PeerId(self.machines.len() as u64);
        for machine in self.machines.iter_mut().filter(|machine| machine.seat.is_some() && !machine.status.is_over()) {
            match (&mut machine.program, seat) {
                (Program::Peer(session), Some(seat)) => session.invite(address, seat).unwrap(),
                (Program::Peer(session), None) => session.add_spectator(address).unwrap(),
                _ => {}
            }
        }
        self.add(seat)
    }

    pub(crate) fn machine_in(&self, seat: usize) -> Option<usize> {
        self.machines.iter().position(|machine| machine.seat == Some(seat))
    }

    /// The index of the server, or between peers of the player in seat 0.
    pub(crate) fn hub(&self) -> usize {
        if self.plan.mode == Mode::Server { self.plan.players } else { 0 }
    }

    pub(crate) fn network(&self) -> RefMut<'_, Network> {
        self.network.borrow_mut()
    }

    pub(crate) fn host(&self, index: usize) -> RefMut<'_, Host> {
        RefMut::map(self.network(), |network| &mut network.hosts[index])
    }

    /// Cuts a group of machines off from all the others.
    pub(crate) fn cut(&self, group: &[usize], way: Way) {
        let others: Vec<_> = (0..self.machines.len()).filter(|index| !group.contains(index)).collect();
        self.network().cuts.extend(way.paths(group, &others));
    }

    pub(crate) fn heal(&self) {
        self.network().cuts.clear();
    }

    /// Puts a machine to sleep, or with `None` wakes it.
    pub(crate) fn set_sleep(&mut self, index: usize, sleep: Option<Sleep>) {
        self.host(index).is_off = sleep.is_some_and(|sleep| !sleep.is_buffered);
        self.machines[index].sleep = sleep;
    }

    pub(crate) fn step(&mut self) {
        self.now += MS;
        self.network().pass_millisecond();
        self.machines.iter_mut().for_each(|machine| machine.pass_millisecond(self.now));
    }

    pub(crate) fn run_for(&mut self, time: Duration) {
        (0..time.as_millis()).for_each(|_| self.step());
    }

    /// Runs until something has happened, which it must within `limit`, and returns the time that it took.
    #[track_caller]
    pub(crate) fn expect(&mut self, what: &str, limit: Duration, done: impl Fn(&Self) -> bool) -> Duration {
        let began = self.now;
        while !done(self) {
            assert!(self.now - began < limit, "not within {limit:?}: {what}{}", self.describe());
            self.step();
        }
        self.now - began
    }

    /// Runs until the server, or between peers the player in seat 0, shows a frame.
    #[track_caller]
    pub(crate) fn run_to_frame(&mut self, frame: u32) {
        self.expect("the frame is reached", 120 * SECOND, |rig| rig.machines[rig.hub()].frame() >= frame);
    }

    #[track_caller]
    pub(crate) fn run_out(&mut self, limit: Duration) {
        self.expect("every machine is over", limit, |rig| !rig.machines.iter().any(Machine::is_running));
    }

    /// Runs for a time, and returns the frames a second of the slowest of some machines.
    pub(crate) fn frame_rate(&mut self, machines: impl IntoIterator<Item = usize>, time: Duration) -> f64 {
        let before: Vec<_> = machines.into_iter().map(|index| (index, self.machines[index].confirmed())).collect();
        self.run_for(time);
        let frames = before.iter().map(|&(index, frame)| self.machines[index].confirmed().saturating_sub(frame));
        f64::from(frames.min().unwrap()) / time.as_secs_f64()
    }

    /// Whether every player is playing, and has every player's input on its last confirmed frame.
    pub(crate) fn all_seated(&self) -> bool {
        let players = || self.machines.iter().filter_map(|machine| Some((machine, machine.seat?)));
        players()
            .all(|(machine, _)| machine.status == Status::Playing && players().all(|(_, seat)| machine.seated[seat]))
    }

    /// For each client that has a seat, the inputs that reached the server too late.
    pub(crate) fn late_inputs(&self) -> Vec<u64> {
        let Program::Server(server) = &self.machines[self.hub()].program else { panic!("there is no server") };
        server.clients().filter(|client| client.seat.is_some()).map(|client| client.late_inputs).collect()
    }

    /// The different results of the machines that have finished.
    pub(crate) fn results(&mut self) -> Vec<(u32, u64)> {
        let mut results: Vec<_> = self.machines.iter_mut().filter_map(Machine::result).collect();
        results.sort_unstable();
        results.dedup();
        results
    }

    #[track_caller]
    pub(crate) fn assert_at_most_one_result(&mut self) {
        let results = self.results();
        assert!(results.len() <= 1, "{} results are `Finished`: {results:x?}{}", results.len(), self.describe());
    }

    #[track_caller]
    pub(crate) fn assert_no_seat_emptied(&self) {
        let is_upset = |machine: &Machine<S>| machine.saw_a_seat_emptied();
        assert!(!self.machines.iter().any(is_upset), "a seat was emptied{}", self.describe());
    }

    /// Plays to the end, where every machine must have finished with one result.
    #[track_caller]
    pub(crate) fn finish_in_agreement(&mut self) {
        self.run_out(150 * SECOND);
        self.assert_at_most_one_result();
        let all_finished = self.machines.iter().all(|machine| machine.status == Status::Finished);
        assert!(all_finished, "not every machine finished{}", self.describe());
    }

    pub(crate) fn describe(&self) -> String {
        let line = |(index, machine): (usize, &Machine<S>)| format!("\n  machine {index}: {}", machine.describe());
        format!("\nafter {:.2?}:{}", self.now, self.machines.iter().enumerate().map(line).collect::<String>())
    }
}

/// Every pair of an item from each.
pub(crate) fn cross<A: Clone, B: Clone>(
    first: impl IntoIterator<Item = A>,
    second: impl IntoIterator<Item = B>,
) -> Vec<(A, B)> {
    let second: Vec<_> = second.into_iter().collect();
    first.into_iter().flat_map(|a| second.iter().map(move |b| (a.clone(), b.clone()))).collect()
}

/// Runs a test on each variant, even after one has failed, and names all that failed.
#[track_caller]
pub(crate) fn for_each<V: Clone + Debug>(variants: impl IntoIterator<Item = V>, test: impl Fn(V)) {
    let variants: Vec<_> = variants.into_iter().collect();
    let fails = |variant: &&V| {
        println!("variant {variant:?}");
        catch_unwind(AssertUnwindSafe(|| test((*variant).clone()))).is_err()
    };
    let failed: Vec<_> = variants.iter().filter(fails).collect();
    assert!(failed.is_empty(), "{} of {} variants failed: {failed:?}", failed.len(), variants.len());
}
