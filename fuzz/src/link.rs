//! Three players and a spectator, on a network in memory. Chosen datagrams are edited inside the encryption,
//! so the edits reach the decoders and the protocol behind them. Cuts and a desync bring about changes of
//! roster, snapshots and evidence, so that there are such datagrams to edit. The match may be a saved one, which one
//! player offers in a lobby and then hands out.

use std::cell::{Cell, RefCell};
use std::collections::{BTreeMap, VecDeque};
use std::io;
use std::rc::Rc;
use std::time::Duration;

use arbitrary::Arbitrary;
use serde::{Deserialize, Serialize};
use tickback::{Capacity, Error, Game, Simulation, Start, Tick};
use tickback_net::replay::Save;
use tickback_net::*;

use crate::decode::edit::Edits;
use crate::tap::Middle;
use crate::values::Few;

const STEP: Duration = Duration::from_millis(50);
const STEPS: u8 = 64;
/// A saved match spends this many of them in the lobby.
const LOBBY_STEPS: u8 = 12;

/// What goes wrong in one match.
#[derive(Arbitrary, Debug)]
pub struct Plot {
    lockstep: bool,
    repair: bool,
    end: u8,
    /// The last player's state goes wrong on this frame.
    fault: Option<u8>,
    /// The steps during which the second player is cut off.
    cut: (u8, u8),
    forgeries: Few<Forgery, 8>,
    /// The player who brings a saved match.
    holder: Option<u8>,
}

#[derive(Arbitrary, Debug)]
struct Forgery {
    from: u8,
    step: u8,
    steps: u8,
    edits: Edits,
}

#[derive(Clone, Serialize, Deserialize)]
struct Sum(u64);

#[derive(Clone, Serialize)]
struct Fault(#[serde(skip)] Option<u8>);

impl Game for Sum {
    const NAME: &'static str = "sum";
    const COMMAND_BYTES: usize = 4;
    type Assets = Fault;
    type Setup = ();
    type Input = [u8; 2];
    type Command = u16;
    type Event = ();

    fn seats((): &()) -> usize {
        3
    }

    fn capacity((): &()) -> Capacity {
        Capacity::bodies(1)
    }

    fn start((): &(), _: &mut Start<Self>) -> Result<Self, Error> {
        Ok(Self(0))
    }

    fn tick(&mut self, tick: &mut Tick<Self>) {
        let inputs = tick.seats().filter_map(|seat| seat.input).map(u16::from_le_bytes);
        let fault = u16::from(tick.assets.0.map(u32::from) == Some(tick.frame()));
        for value in inputs.chain(tick.commands().map(|(_, command)| command)).chain([fault]) {
            self.0 = self.0.wrapping_mul(31).wrapping_add(value.into());
        }
    }
}

#[derive(Default)]
struct Network {
    inboxes: [VecDeque<(PeerId, Vec<u8>)>; 4],
    /// By the pair's lower and higher id. The higher is the one whose call goes through.
    middles: BTreeMap<(u64, u64), Middle>,
}

/// Edits what the machines send.
struct Forger {
    plot: Plot,
    step: Cell<u8>,
    forged: Cell<u64>,
}

impl Forger {
    fn is_during(&self, first: u8, steps: u8) -> bool {
        (first % STEPS..first % STEPS + steps).contains(&self.step.get())
    }

    fn forge(&self, from: u64, plain: Vec<u8>) -> Vec<Vec<u8>> {
        let applies = |it: &&Forgery| u64::from(it.from % 4) == from && self.is_during(it.step, 1 + it.steps % 8);
        let edited =
            self.plot.forgeries.0.iter().filter(applies).fold(plain.clone(), |bytes, it| it.edits.apply(&bytes));
        self.forged.set(self.forged.get() + u64::from(edited != plain));
        vec![edited]
    }
}

struct Port<'a> {
    id: u64,
    forger: Rc<Forger>,
    network: &'a RefCell<Network>,
}

impl Transport for Port<'_> {
    fn send(&mut self, PeerId(to): PeerId, datagram: &[u8]) -> io::Result<()> {
        assert!(datagram.len() <= MAX_DATAGRAM_BYTES);
        let (forger, (first, steps)) = (self.forger.clone(), self.forger.plot.cut);
        if forger.is_during(first, steps % 32) && (self.id == 1 || to == 1) {
            return Ok(());
        }
        let (Network { inboxes, middles }, lower, higher) =
            (&mut *self.network.borrow_mut(), self.id.min(to), self.id.max(to));
        let edit = move |upward, plain| forger.forge(if upward { higher } else { lower }, plain);
        let middle = middles.entry((lower, higher)).or_insert_with(|| Middle::new(Rc::new(RefCell::new(edit))));
        inboxes[to as usize]
            .extend(middle.pass(self.id == higher, datagram).into_iter().map(|it| (PeerId(self.id), it)));
        Ok(())
    }

    fn receive(&mut self, buffer: &mut [u8]) -> io::Result<Option<(PeerId, usize)>> {
        Ok(self.network.borrow_mut().inboxes[self.id as usize].pop_front().map(|(from, datagram)| {
            let len = datagram.len().min(buffer.len());
            buffer[..len].copy_from_slice(&datagram[..len]);
            (from, len)
        }))
    }
}

/// Plays the match. It returns how many datagrams were forged, and how many were rejected.
pub fn check(plot: Plot) -> (u64, u64) {
    let (network, forger) = (RefCell::default(), Rc::new(Forger { plot, step: Cell::new(0), forged: Cell::new(0) }));
    let plot = &forger.plot;
    let preset = if plot.lockstep { SessionSettings::lockstep() } else { SessionSettings::new().window(8) };
    let on_desync = if plot.repair { OnDesync::Repair } else { OnDesync::Stop };
    let settings = preset.timeout(10 * STEP).evidence_frames(4).events(0).on_desync(on_desync);
    let (holder, mut saved) =
        (plot.holder.map(|id| usize::from(id % 3)), Simulation::<Sum>::new(Fault(None), (), 0).unwrap());
    saved.tick(&[Some([1, 2]); 3]).unwrap();
    let (save, first_step) = (Save::of(&saved).unwrap(), holder.map_or(0, |_| LOBBY_STEPS));
    let settings = settings.end_at(u32::from(plot.end) + holder.map_or(0, |_| save.frame()));
    let mut lobbies = [0, 1, 2, 3].map(|id| {
        let players = [0, 1, 2].map(|seat| if seat == id { Player::Local } else { Player::Remote(PeerId(seat)) });
        let open = if id < 3 { Lobby::new } else { Lobby::spectate };
        open(&players, Port { id, forger: forger.clone(), network: &network }, settings).unwrap()
    });
    lobbies[..3].iter_mut().for_each(|player| player.add_spectator(PeerId(3)).unwrap());
    holder.into_iter().for_each(|id| lobbies[id].resume(&save).unwrap());
    for step in 0..first_step {
        forger.step.set(step);
        lobbies.iter_mut().for_each(|lobby| lobby.update(STEP).unwrap());
    }
    let start = |(id, lobby): (usize, Lobby<_>)| {
        let fault = Fault(plot.fault.filter(|_| id == 2));
        let sim = if holder == Some(id) {
            save.load(Fault(None)).unwrap()
        } else {
            Simulation::<Sum>::new(fault, (), 0).unwrap()
        };
        lobby.start(sim)
    };
    // Forged terms may name seats that the game lacks.
    let Ok(mut sessions) = lobbies.into_iter().enumerate().map(start).collect::<Result<Vec<_>, _>>() else {
        return (forger.forged.get(), 0);
    };
    for step in first_step..STEPS {
        forger.step.set(step);
        sessions[0].send_command(0, &step.into()).unwrap();
        for session in &mut sessions {
            session.update_with(STEP, |seat, sim| [(sim.frame() / 4) as u8, seat as u8]).unwrap();
            session.confirmed_inputs().for_each(drop);
        }
    }
    (forger.forged.get(), sessions.iter().map(|session| session.stats().rejected).sum())
}
