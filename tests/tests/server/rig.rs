//! A server and its clients on a simulated network, with a record of what each confirmed.

use std::cell::{Cell, RefCell};
use std::collections::{BTreeMap, VecDeque};
use std::io;
use std::rc::Rc;
use std::time::Duration;

use tickback::{EventReport, Simulate};
use tickback_net::*;

use crate::tally::*;

pub(crate) const MS: Duration = Duration::from_millis(1);
pub(crate) const SECOND: Duration = Duration::from_secs(1);
pub(crate) const STEP: Duration = Duration::from_millis(4);
pub(crate) const SERVER: PeerId = PeerId(0);
/// Ids from this one on belong to no machine.
pub(crate) const STRANGERS: u64 = 1 << 32;

pub(crate) fn link(round_trip_ms: u32, jitter_ms: u32, loss: f64) -> LinkConditions {
    LinkConditions::new().round_trip(MS * round_trip_ms).jitter(MS * jitter_ms).loss(loss)
}

/// `short` in CI, and `long` if `TICKBACK_LONG` is set.
pub(crate) fn effort<T>(short: T, long: T) -> T {
    if std::env::var_os("TICKBACK_LONG").is_some() { long } else { short }
}

/// With its sender or its receiver.
type Datagram = (PeerId, Vec<u8>);

/// One machine's place on the network. Clones share it, as programs that run there one after another do.
#[derive(Clone)]
pub(crate) struct Socket {
    link: Rc<RefCell<SimulatedLink<MemoryTransport>>>,
    pub(crate) is_mute: Rc<Cell<bool>>,
    pub(crate) is_deaf: Rc<Cell<bool>>,
    /// Datagrams to arrive before any real ones.
    pub(crate) forged: Rc<RefCell<VecDeque<Datagram>>>,
    /// What was sent to strangers, or while `is_logged` to anyone.
    pub(crate) log: Rc<RefCell<Vec<Datagram>>>,
    pub(crate) is_logged: Rc<Cell<bool>>,
}

impl Socket {
    fn new(network: &MemoryNetwork, link: LinkConditions, seed: u64) -> Self {
        let transport = network.join();
        let seed = seed * 1000 + transport.id().0;
        let link = Rc::new(SimulatedLink::new(transport, link, seed).unwrap().into());
        let (is_mute, is_deaf, forged, log, is_logged) = Default::default();
        Self { link, is_mute, is_deaf, forged, log, is_logged }
    }

    pub(crate) fn id(&self) -> PeerId {
        self.link.borrow().inner().id()
    }

    pub(crate) fn set_link(&self, link: LinkConditions) {
        self.link.borrow_mut().set_conditions(link).unwrap();
    }
}

impl Transport for Socket {
    fn send(&mut self, to: PeerId, datagram: &[u8]) -> io::Result<()> {
        assert!(datagram.len() <= MAX_DATAGRAM_BYTES);
        if to.0 >= STRANGERS || self.is_logged.get() {
            self.log.borrow_mut().push((to, datagram.to_vec()));
        }
        if to.0 >= STRANGERS || self.is_mute.get() { Ok(()) } else { self.link.borrow_mut().send(to, datagram) }
    }

    fn receive(&mut self, buffer: &mut [u8]) -> io::Result<Option<(PeerId, usize)>> {
        if let Some((from, datagram)) = self.forged.borrow_mut().pop_front() {
            let len = datagram.len().min(buffer.len());
            buffer[..len].copy_from_slice(&datagram[..len]);
            return Ok(Some((from, len)));
        }
        while self.is_deaf.get() && self.link.borrow_mut().receive(buffer)?.is_some() {}
        self.link.borrow_mut().receive(buffer)
    }

    fn pass_time(&mut self, elapsed: Duration) {
        self.link.borrow_mut().pass_time(elapsed);
    }
}

pub(crate) struct Machine<S: Simulate<'static>> {
    pub(crate) client: Client<S, Box<dyn Transport>>,
    pub(crate) socket: Socket,
    /// A machine that is stalled is not updated, and is then given all of the time at once.
    pub(crate) is_stalled: bool,
    owed: Duration,
    pub(crate) notices: Vec<Notice>,
    pub(crate) events: Vec<EventReport<S::Event>>,
    /// The input that it made for each frame.
    pub(crate) made: BTreeMap<u32, Vec<u8>>,
}

pub(crate) struct Rig<S: Simulate<'static> = TallySim> {
    pub(crate) server: Server<S, Socket>,
    pub(crate) socket: Socket,
    pub(crate) machines: Vec<Machine<S>>,
    pub(crate) now: Duration,
    pub(crate) is_stalled: bool,
    owed: Duration,
    pub(crate) notices: Vec<Notice>,
    /// The inputs that the server used, by frame.
    pub(crate) rows: BTreeMap<u32, Vec<u8>>,
    /// Keeps no record that grows.
    pub(crate) is_forgetful: bool,
    pub(crate) script: fn(usize, u32) -> S::Input,
    network: MemoryNetwork,
    link: LinkConditions,
    seed: u64,
}

impl Rig {
    /// A match of [`Tally`] that begins with `players` of its `seats` taken.
    pub(crate) fn tally(
        seats: usize,
        players: usize,
        link: LinkConditions,
        settings: ServerSettings,
        seed: u64,
    ) -> Self {
        let mut rig = Self::new(tally(seats), press, link, settings.wait_for(players), seed);
        (0..players).for_each(|seat| _ = rig.join(tally(seats), ClientSettings::new().seat(seat)));
        rig
    }
}

impl<G: tickback::Game> Rig<tickback::Simulation<'static, G>> {
    pub(crate) fn new(
        sim: tickback::Simulation<'static, G>,
        script: fn(usize, u32) -> G::Input,
        link: LinkConditions,
        settings: ServerSettings,
        seed: u64,
    ) -> Self {
        let network = MemoryNetwork::new();
        let socket = Socket::new(&network, link, seed);
        let server = Server::new(sim, socket.clone(), settings).unwrap();
        let (machines, now, is_stalled, owed, notices, rows, is_forgetful) = Default::default();
        Self {
            server,
            socket,
            machines,
            now,
            is_stalled,
            owed,
            notices,
            rows,
            is_forgetful,
            script,
            network,
            link,
            seed,
        }
    }
}

impl<S: Simulate<'static>> Rig<S> {
    pub(crate) fn new_socket(&self) -> Socket {
        Socket::new(&self.network, self.link, self.seed)
    }

    /// Adds a machine, and returns its index.
    pub(crate) fn join(&mut self, sim: S, settings: ClientSettings) -> usize {
        let socket = self.new_socket();
        self.join_through(Box::new(socket.clone()), socket, sim, settings)
    }

    pub(crate) fn join_through(
        &mut self,
        transport: Box<dyn Transport>,
        socket: Socket,
        sim: S,
        settings: ClientSettings,
    ) -> usize {
        self.add(Client::new(sim, transport, SERVER, settings).unwrap(), socket)
    }

    pub(crate) fn add(&mut self, client: Client<S, Box<dyn Transport>>, socket: Socket) -> usize {
        let (is_stalled, owed, notices, events, made) = Default::default();
        self.machines.push(Machine { client, socket, is_stalled, owed, notices, events, made });
        self.machines.len() - 1
    }

    pub(crate) fn client(&mut self, index: usize) -> &mut Client<S, Box<dyn Transport>> {
        &mut self.machines[index].client
    }

    /// What the server knows of a machine.
    pub(crate) fn stats(&self, index: usize) -> Option<ClientStats> {
        self.server.clients().find(|client| client.peer == self.machines[index].socket.id())
    }

    pub(crate) fn step(&mut self) {
        self.now += STEP;
        self.owed += STEP;
        if !self.is_stalled {
            self.server.update(std::mem::take(&mut self.owed)).unwrap();
            self.notices.extend(std::iter::from_fn(|| self.server.poll_notice()).filter(|_| !self.is_forgetful));
            self.rows.extend(self.server.confirmed_inputs().map(|(frame, row)| (frame, row.as_bytes().to_vec())));
        }
        while self.is_forgetful && self.rows.len() > 600 {
            self.rows.pop_first();
        }
        for machine in &mut self.machines {
            machine.owed += STEP;
            if !machine.is_stalled {
                machine.update(self.script, &self.rows, self.is_forgetful);
            }
        }
    }

    pub(crate) fn run_for(&mut self, time: Duration) {
        (0..time.as_millis() / STEP.as_millis()).for_each(|_| self.step());
    }

    #[track_caller]
    pub(crate) fn run_until(&mut self, done: impl Fn(&Self) -> bool) {
        let deadline = self.now + 90 * SECOND;
        while !done(self) {
            assert!(self.now < deadline, "it never happened: {}", self.describe());
            self.step();
        }
    }

    #[track_caller]
    pub(crate) fn run_to_frame(&mut self, frame: u32) {
        self.run_until(|rig| rig.server.frame() >= frame);
    }

    /// Runs until a machine has a result, and returns it.
    #[track_caller]
    pub(crate) fn result(&mut self, index: usize) -> Status {
        self.run_until(|rig| rig.machines[index].client.status().is_over());
        self.client(index).status()
    }

    /// Plays to the end, which every machine that is not stalled must reach with the server's checksum.
    #[track_caller]
    pub(crate) fn finish_in_agreement(&mut self) {
        let is_over = |machine: &Machine<S>| machine.is_stalled || machine.client.status().is_over();
        self.run_until(|rig| rig.server.status() == Status::Finished && rig.machines.iter().all(is_over));
        let (story, end) = (self.describe(), (Status::Finished, self.server.frame(), self.server.checksum()));
        for Machine { client, .. } in self.machines.iter_mut().filter(|machine| !machine.is_stalled) {
            assert_eq!((client.status(), client.confirmed(), client.checksum()), end, "{story}");
        }
    }

    /// The input that the server used for a seat.
    pub(crate) fn used(&self, frame: u32, seat: usize) -> Option<&[u8]> {
        tickback::Inputs::from_bytes(self.server.sim().layout(), &self.rows[&frame]).unwrap().bytes(seat)
    }

    /// Each change of a seat on the server: the seat, whether it was taken, and the frame.
    pub(crate) fn seat_changes(&self) -> Vec<(usize, bool, u32)> {
        let change = |notice: &Notice| match *notice {
            Notice::SeatTaken { seat, frame, .. } => Some((seat, true, frame)),
            Notice::SeatEmptied { seat, frame, .. } => Some((seat, false, frame)),
            _ => None,
        };
        self.notices.iter().filter_map(change).collect()
    }

    pub(crate) fn describe(&self) -> String {
        let line = |Machine { client, notices, .. }: &Machine<S>| {
            let news: Vec<_> = notices.iter().filter(|notice| !format!("{notice:?}").starts_with("Seat")).collect();
            format!(
                "\nseat {:?}: {:?} at {}..{}: {news:?}",
                client.seat(),
                client.status(),
                client.confirmed(),
                client.frame()
            )
        };
        let (status, frame, lines) = (self.server.status(), self.server.frame(), self.machines.iter().map(line));
        format!("seed {} after {:?}, server {status:?} at {frame}{}", self.seed, self.now, lines.collect::<String>())
    }
}

impl<S: Simulate<'static>> Machine<S> {
    fn update(&mut self, script: fn(usize, u32) -> S::Input, rows: &BTreeMap<u32, Vec<u8>>, is_forgetful: bool) {
        let (shown, told, client) = (self.client.frame(), self.notices.len(), &mut self.client);
        let mut made = Vec::new();
        let mut frame = client.input_frame();
        let sample = |seat, sim: &S| {
            frame = frame.max(sim.frame()) + 1;
            made.push(script(seat, frame - 1));
            script(seat, frame - 1)
        };
        client.update_with(std::mem::take(&mut self.owed), sample).unwrap();
        let bytes = made.into_iter().rev().map(|input| tickback::Input::to_bytes(input).as_ref().to_vec());
        self.made.extend((0..client.input_frame()).rev().zip(bytes));
        self.notices.extend(std::iter::from_fn(|| client.poll_notice()));
        self.events.extend(std::iter::from_fn(|| client.poll_event()));
        for (frame, inputs) in client.confirmed_inputs() {
            let is_true = rows.get(&frame).map_or(is_forgetful, |row| row == inputs.as_bytes());
            assert!(is_true, "frame {frame} was confirmed with inputs that the server did not use");
        }
        let may_go_back = client.sim().finished() || self.notices[told..].iter().any(is_replacement);
        assert!(client.frame() >= shown || may_go_back, "the picture went back from frame {shown}");
        if is_forgetful {
            (self.notices, self.events, self.made) = Default::default();
        }
    }
}

pub(crate) fn is_replacement(notice: &Notice) -> bool {
    matches!(notice, Notice::Replaced { .. })
}
