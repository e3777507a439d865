//! A server with an honest player, and two clients whose traffic is edited in both directions: inside the encryption, in
//! the handshake with a true CRC, and on the wire. A late join, a desync and a rematch bring about snapshots, evidence and
//! terms, so that there are such datagrams to edit. Whatever the two send, the honest player must not notice.

#[path = "../../tests/tests/net/tally.rs"]
#[allow(dead_code, reason = "the tests use the rest")]
mod tally;

use std::cell::{Cell, RefCell};
use std::io;
use std::rc::Rc;
use std::time::Duration;

use arbitrary::Arbitrary;
use tickback::Simulation;
use tickback_net::*;

use crate::decode::edit::Edits;
use crate::tap::{self, Tap};
use crate::values::Few;
use tally::{Quirks, Stage, TallySim, press};

const STEP: Duration = Duration::from_millis(50);
const STEPS: u8 = 64;
const SERVER: PeerId = PeerId(0);
/// The honest player has its seat by this step, when the others call.
const OTHERS_COME: u8 = 4;

/// What goes wrong in one match.
#[derive(Arbitrary, Debug)]
pub struct Plot {
    end: u8,
    /// The edited clients' states go wrong on this frame.
    fault: Option<u8>,
    /// The step on which the server begins another match.
    rematch: Option<u8>,
    forgeries: Few<Forgery, 8>,
}

#[derive(Arbitrary, Debug)]
struct Forgery {
    of_spectator: bool,
    upward: bool,
    /// Edits what is on the wire, and not the plain text.
    outside: bool,
    /// Sends the true datagram as well.
    extra: bool,
    step: u8,
    steps: u8,
    edits: Edits,
}

/// Edits one client's traffic.
#[derive(Clone)]
struct Forger {
    plot: Rc<Plot>,
    of_spectator: bool,
    step: Rc<Cell<u8>>,
    forged: Rc<Cell<u64>>,
}

impl Forger {
    fn forge(&self, upward: bool, outside: bool, bytes: Vec<u8>) -> Vec<Vec<u8>> {
        let applies = |forgery: &&Forgery| {
            let first = forgery.step % STEPS;
            (forgery.of_spectator, forgery.upward, forgery.outside) == (self.of_spectator, upward, outside)
                && (first..=first + forgery.steps % 8).contains(&self.step.get())
        };
        let forgeries = self.plot.forgeries.0.iter().filter(applies);
        let edit = |bytes: &[u8]| forgeries.clone().fold(bytes.to_vec(), |bytes, forgery| forgery.edits.apply(&bytes));
        let edited = match &bytes[..] {
            [0, body @ .., _, _, _, _] if outside => tap::step(&edit(body)),
            whole => edit(whole),
        };
        self.forged.set(self.forged.get() + u64::from(edited != bytes && !outside));
        if forgeries.clone().any(|forgery| forgery.extra) { vec![bytes, edited] } else { vec![edited] }
    }
}

/// The wire below a tap.
struct Wire {
    inner: MemoryTransport,
    forger: Forger,
    arrived: Vec<Vec<u8>>,
}

impl Transport for Wire {
    fn send(&mut self, to: PeerId, datagram: &[u8]) -> io::Result<()> {
        assert!(datagram.len() <= MAX_DATAGRAM_BYTES);
        self.forger.forge(true, true, datagram.to_vec()).iter().try_for_each(|datagram| self.inner.send(to, datagram))
    }

    fn receive(&mut self, buffer: &mut [u8]) -> io::Result<Option<(PeerId, usize)>> {
        if self.arrived.is_empty()
            && let Some((_, len)) = self.inner.receive(buffer)?
        {
            assert!(len <= MAX_DATAGRAM_BYTES);
            self.arrived = self.forger.forge(false, true, buffer[..len].to_vec());
        }
        Ok(self.arrived.pop().map(|datagram| {
            let len = datagram.len().min(buffer.len());
            buffer[..len].copy_from_slice(&datagram[..len]);
            (SERVER, len)
        }))
    }
}

fn sim(fault: Option<u8>) -> TallySim {
    let quirks = Quirks { tuning: 0, miscount_on: fault.map(u32::from) };
    Simulation::new(quirks, Stage { ballast: 100, ..Stage::of(3) }, 1).unwrap()
}

/// One step of a client, which follows the server into a rematch.
fn update<T: Transport>(client: Client<TallySim, T>, fault: Option<u8>) -> Result<Client<TallySim, T>, NetError> {
    let mut client = if client.has_next_match() { client.into_connection().start(sim(fault))? } else { client };
    client.seat().map_or(Ok(()), |seat| client.send_command(seat, &7))?;
    client.update_with(STEP, |seat, sim| press(seat, sim.frame()))?;
    client.confirmed_inputs().for_each(drop);
    assert!((0.0..=1.0).contains(&client.tick_fraction()));
    Ok(client)
}

/// Plays the match. It returns how many datagrams were forged inside the encryption, and how many were rejected.
pub fn check(plot: Plot) -> (u64, u64) {
    let (plot, network, step, forged) = (Rc::new(plot), MemoryNetwork::new(), Rc::default(), Rc::default());
    let settings = ServerSettings::new().evidence_frames(4).events(0).end_at(plot.end.into());
    let mut server = Server::new(sim(None), network.join(), settings).unwrap();
    let settings = ClientSettings::new().window(16).evidence_frames(4).events(0);
    let mut honest = Client::new(sim(None), network.join(), SERVER, settings).unwrap();
    let mut others = [Role::Player, Role::Spectator].map(|role| {
        let (step, forged) = (Rc::clone(&step), Rc::clone(&forged));
        let forger = Forger { plot: plot.clone(), of_spectator: role != Role::Player, step, forged };
        let wire = Wire { inner: network.join(), forger: forger.clone(), arrived: Vec::new() };
        let tap = Tap::new(wire, Rc::new(RefCell::new(move |upward, plain| forger.forge(upward, false, plain))));
        Client::new(sim(plot.fault), tap, SERVER, settings.role(role)).ok()
    });
    for now in 0..STEPS {
        step.set(now);
        if plot.rematch == Some(now) && now > OTHERS_COME {
            server.rematch(sim(None)).unwrap();
        }
        server.update(STEP).unwrap();
        honest = update(honest, None).unwrap();
        let is_repair = |notice| matches!(notice, Notice::Desync { .. });
        assert!(!std::iter::from_fn(|| honest.poll_notice()).any(is_repair) && honest.late_inputs() == 0);
        assert!(honest.has_next_match() || !honest.status().is_over() || honest.status() == Status::Finished);
        // A client may fail on what a lying server sends, but not panic.
        for other in others.iter_mut().filter(|_| now >= OTHERS_COME) {
            *other = other.take().and_then(|client| update(client, plot.fault).ok());
        }
    }
    let rejected = others.iter().flatten().map(|client| client.stats().rejected).sum::<u64>();
    (forged.get(), rejected + server.stats().rejected)
}
