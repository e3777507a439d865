//! Several machines on one simulated network, in virtual time.

use std::time::Duration;

use tickback::{Game, Simulation};
use tickback_net::*;

use crate::pucks::{Faults, Pucks, pucks, scripted};

pub(crate) const MS: Duration = Duration::from_millis(1);
/// How often each machine updates.
pub(crate) const STEP: Duration = Duration::from_millis(4);

pub(crate) type Machine<G> = Session<Simulation<'static, G>, SimulatedLink<MemoryTransport>>;

pub(crate) fn link(round_trip_ms: u32, jitter_ms: u32, loss: f64) -> LinkConditions {
    LinkConditions::new().round_trip(round_trip_ms * MS).jitter(jitter_ms * MS).loss(loss)
}

/// One machine for each simulation. `owners` says which machine plays each seat.
pub(crate) fn connect<G: Game>(
    sims: impl IntoIterator<Item = Simulation<'static, G>>,
    owners: &[Option<u64>],
    conditions: LinkConditions,
    settings: SessionSettings,
    seed: u64,
) -> Vec<Machine<G>> {
    let network = MemoryNetwork::new();
    let machine = |sim| {
        let transport = network.join();
        let id = transport.id();
        let player = |owner: &Option<u64>| match *owner {
            None => Player::Empty,
            Some(owner) if owner == id.0 => Player::Local,
            Some(owner) => Player::Remote(PeerId(owner)),
        };
        let link = SimulatedLink::new(transport, conditions, seed * 100 + id.0).unwrap();
        Session::new(sim, &owners.iter().map(player).collect::<Vec<_>>(), link, settings).unwrap()
    };
    sims.into_iter().map(machine).collect()
}

/// One machine and one seat for each set of faults.
pub(crate) fn puck_match(
    faults: &[Faults],
    link: LinkConditions,
    settings: SessionSettings,
    seed: u64,
) -> Vec<Machine<Pucks>> {
    let owners: Vec<_> = (0..faults.len() as u64).map(Some).collect();
    connect(faults.iter().map(|&own| pucks(faults.len(), own)), &owners, link, settings, seed)
}

/// Calls `update` for each machine on each step. As in a real program, one that is over is never updated again.
pub(crate) fn run<G: Game>(machines: &mut [Machine<G>], mut update: impl FnMut(usize, &mut Machine<G>)) {
    for _ in 0..2_000_000 {
        if machines.iter().all(|machine| machine.status().is_over()) {
            return;
        }
        for (index, machine) in machines.iter_mut().enumerate().filter(|(_, machine)| !machine.status().is_over()) {
            update(index, machine);
        }
    }
    panic!("the match froze: {:?}", machines.iter().map(|m| (m.status(), m.frame())).collect::<Vec<_>>());
}

pub(crate) fn update_scripted(machine: &mut Machine<Pucks>, elapsed: Duration) {
    machine.update_with(elapsed, |seat, sim| scripted(seat, sim.frame())).unwrap();
}

pub(crate) fn run_scripted(machines: &mut [Machine<Pucks>]) {
    run(machines, |_, machine| update_scripted(machine, STEP));
}

/// Checks that all machines finished on one frame with one checksum, and returns them.
pub(crate) fn agreed_end<G: Game>(machines: &mut [Machine<G>]) -> (u32, u64) {
    let (frame, checksum) = (machines[0].frame(), machines[0].checksum());
    for machine in machines {
        let end = (machine.status(), machine.frame(), machine.confirmed(), machine.checksum());
        assert_eq!(end, (Status::Finished, frame, frame, checksum));
    }
    (frame, checksum)
}
