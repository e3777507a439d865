//! What a game puts around a client: a presenter on a thread, or a simulation that is no Rust `Game`.

use std::time::Instant;

use tickback::view::Remote;
use tickback::{EventSink, InputLayout, Inputs, Memory, SimError, Simulate, Simulation};
use tickback_games::arena::{Arena, Rules};
use tickback_net::*;

use crate::rig::*;

/// The frame, and the sum of the inputs so far.
struct Adder([u32; 2]);

impl Simulate<'static> for Adder {
    type Input = [u8; 1];
    type Event = ();
    type Saved = [u32; 2];

    fn layout(&self) -> InputLayout {
        InputLayout::new(2, 1).unwrap()
    }

    fn tick_rate(&self) -> u32 {
        50
    }

    fn frame(&self) -> u32 {
        self.0[0]
    }

    fn finished(&self) -> bool {
        self.0[0] == 200
    }

    fn new_saved(&self, _: &mut Memory) -> Result<[u32; 2], SimError> {
        Ok(self.0)
    }

    fn save(&self, slot: &mut [u32; 2]) -> Result<(), SimError> {
        *slot = self.0;
        Ok(())
    }

    fn restore(&mut self, slot: &[u32; 2]) -> Result<(), SimError> {
        self.0 = *slot;
        Ok(())
    }

    fn advance(&mut self, inputs: Inputs, _: &mut dyn EventSink<()>) -> Result<(), SimError> {
        let sum: u32 = (0..2).filter_map(|seat| inputs.get(seat)).map(|[byte]: [u8; 1]| u32::from(byte)).sum();
        self.0 = [self.0[0] + 1, self.0[1] + sum];
        Ok(())
    }

    fn saved_checksum(slot: &mut [u32; 2]) -> u64 {
        slot[1].into()
    }

    fn write_saved(_: &[u32; 2], _: &mut [u8]) -> Result<usize, SimError> {
        Ok(0)
    }
}

#[test]
fn a_simulation_that_is_no_game_and_cannot_load_plays_from_the_start_but_cannot_join_late() {
    let network = MemoryNetwork::new();
    let mut server = Server::with_terms(Adder([0, 7]), &7u32, 0, network.join(), ServerSettings::new()).unwrap();
    let mut connection = Connection::new(network.join(), SERVER, ClientSettings::new()).unwrap();
    let (first, _) = loop {
        server.update(STEP).unwrap();
        connection.update(STEP).unwrap();
        let Some(terms) = connection.terms().unwrap() else { continue };
        break terms;
    };
    let mut client = connection.start(Adder([0, first])).unwrap();
    let mut late = Client::new(Adder([0, first]), network.join(), SERVER, ClientSettings::new()).unwrap();
    let (mut errors, mut made) = (Vec::new(), 0);
    while !client.status().is_over() {
        server.update(STEP).unwrap();
        let hundred_ones = |_, _: &Adder| {
            made += 1;
            [u8::from(made <= 100)]
        };
        client.update_with(STEP, hundred_ones).unwrap();
        errors.extend((server.frame() > 50).then(|| late.update(STEP).err()).flatten());
    }
    assert_eq!((client.status(), client.sim().0, server.sim().0), (Status::Finished, [200, 107], [200, 107]));
    assert!(matches!(errors[..], [NetError::Sim(SimError::CannotLoad)]), "{errors:?}");
    assert_eq!(server.clients().count(), 1, "the seat that it could not take is free");
}

#[test]
fn a_runner_presents_a_client_with_the_others_drawn_from_confirmed_frames() {
    let sim = || Simulation::<Arena>::new(Default::default(), Rules::new(2), 1).unwrap();
    let network = MemoryNetwork::new();
    let mut server = Server::new(sim(), network.join(), ServerSettings::new().end_at(45)).unwrap();
    let mut runner = Runner::spawn(move || {
        let presenter = Presenter::new(&sim(), Arena::feel(0).remote(1, Remote::Confirmed))?;
        Ok((Client::new(sim(), network.join(), SERVER, ClientSettings::new())?, presenter))
    })
    .unwrap();
    let (mut last, mut led) = (Instant::now(), false);
    while !runner.latest().unwrap().status.is_over() {
        std::thread::sleep(STEP);
        server.update(std::mem::replace(&mut last, Instant::now()).elapsed()).unwrap();
        let view = &runner.latest().unwrap().picture.view;
        assert!(view.time(Some(1)) <= f64::from(server.frame()));
        led |= view.time(Some(0)) > view.time(Some(1)) + 3.0;
    }
    assert!(led && runner.latest().unwrap().status == Status::Finished);
    assert!(runner.set_input(0, Default::default()).is_ok() && runner.set_input(1, Default::default()).is_err());
}
