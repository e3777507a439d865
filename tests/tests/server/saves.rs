//! Saving a match, and going on with it under a server.

use tickback::{Inputs, Simulation};
use tickback_net::replay::{Header, ReplayError, Save};
use tickback_net::*;

use crate::rig::*;
use crate::tally::*;

fn fresh() -> TallySim {
    Simulation::new(Quirks::default(), Stage { ballast: 20_000, ..Stage::of(3) }, 1).unwrap()
}

fn serving(sim: TallySim, clients: Vec<TallySim>) -> Rig {
    let settings = ServerSettings::new().wait_for(clients.len()).end_at(200);
    let mut rig = Rig::new(sim, press, link(150, 20, 0.05), settings, 0);
    clients.into_iter().enumerate().for_each(|(seat, sim)| _ = rig.join(sim, ClientSettings::new().seat(seat)));
    rig
}

#[test]
fn a_server_goes_on_from_a_clients_save_as_if_the_match_had_never_stopped() {
    let header = || Header::of(&fresh()).unwrap();
    let mut before = serving(fresh(), vec![fresh(), fresh()]);
    assert!(matches!(before.client(1).save(header()), Err(ReplayError::NothingToSave)));
    before.run_to_frame(100);
    let save = Save::from_bytes(&before.client(1).save(header()).unwrap().to_bytes().unwrap()).unwrap();
    assert!(save.frame() > 50 && save.frame() < before.client(1).frame());

    let load = || save.load(Quirks::default()).unwrap();
    let mut after = serving(load(), vec![fresh(), load(), fresh()]);
    after.finish_in_agreement();
    assert_eq!(after.seat_changes(), [0, 1, 2].map(|seat| (seat, true, save.frame())));
    let replaced = after.machines.iter().map(|machine| machine.notices.iter().copied().filter(is_replacement).count());
    assert_eq!(Vec::from_iter(replaced), [1, 0, 1], "a state is sent to those who lack it, and needs no repair");

    let mut unbroken = fresh();
    for (_, row) in before.rows.range(..save.frame()).chain(&after.rows) {
        unbroken.advance(Inputs::from_bytes(unbroken.layout(), row).unwrap(), &mut |_, _| ()).unwrap();
    }
    let last = after.server.save(header()).unwrap();
    assert_eq!((last.frame(), last.checksum()), (200, unbroken.checksum()));
}

#[test]
fn a_client_that_brings_a_save_which_the_server_has_not_loaded_is_refused() {
    let at = |frame| {
        let mut sim = fresh();
        (0..frame).for_each(|_| sim.tick(&[None; 3]).unwrap());
        sim
    };
    for served in [0, 5] {
        let mut rig = serving(at(served), vec![at(9)]);
        assert!(matches!(rig.result(0), Status::Refused { .. }));
        assert_eq!(rig.client(0).refusal().unwrap().what, "starting state");
        assert_eq!(rig.server.refusal().unwrap().what, "starting state");
    }
}
