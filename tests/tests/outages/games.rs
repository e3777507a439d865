//! The simulations that the rig can run.

use serde::{Deserialize, Serialize};
use tickback::*;
use tickback_net::{Server, ServerSettings};
use xxhash_rust::xxh3::xxh3_64;

use crate::network::Socket;
use crate::tally::*;

pub(crate) trait Playable: Simulate<'static> + Sized {
    fn build(stage: &Stage) -> Self;

    fn input(seat: usize, frame: u32) -> Self::Input;

    fn serve(self, socket: Socket, settings: ServerSettings) -> Server<Self, Socket>;
}

impl<G: Game<Assets = Quirks, Setup = Stage, Input = [u8; 2]>> Playable for Simulation<'static, G> {
    fn build(stage: &Stage) -> Self {
        Simulation::new(Quirks::default(), stage.clone(), 1).unwrap()
    }

    fn input(seat: usize, frame: u32) -> [u8; 2] {
        press(seat, frame)
    }

    fn serve(self, socket: Socket, settings: ServerSettings) -> Server<Self, Socket> {
        Server::new(self, socket, settings).unwrap()
    }
}

/// [`Tally`] with its ballast only in the snapshots that it writes, so that megabytes of it cost nothing on each frame.
pub(crate) struct Padded {
    tally: TallySim<4>,
    padding_bytes: usize,
}

/// The input of [`Padded`] on every other frame. Between those it is zero, so a difference of two inputs is this too.
pub(crate) const MARKED_INPUT: [u8; 4] = [0xd3, 0x9a, 0xe7, 0xb5];

/// Bytes that do not compress.
pub(crate) fn noise(seed: u64) -> impl Iterator<Item = u8> {
    let mut rng = Rng::new(seed);
    std::iter::repeat_with(move || rng.next_u32() as u8)
}

impl Simulate<'static> for Padded {
    type Input = [u8; 4];
    type Event = usize;
    type Saved = (<TallySim<4> as Simulate<'static>>::Saved, usize);

    fn layout(&self) -> InputLayout {
        Simulate::layout(&self.tally)
    }

    fn tick_rate(&self) -> u32 {
        Simulate::tick_rate(&self.tally)
    }

    fn frame(&self) -> u32 {
        self.tally.frame()
    }

    fn finished(&self) -> bool {
        self.tally.finished()
    }

    fn new_saved(&self, memory: &mut Memory<'static>) -> Result<Self::Saved, SimError> {
        Ok((Simulate::new_saved(&self.tally, memory)?, self.padding_bytes))
    }

    fn save(&self, slot: &mut Self::Saved) -> Result<(), SimError> {
        Simulate::save(&self.tally, &mut slot.0)
    }

    fn restore(&mut self, slot: &Self::Saved) -> Result<(), SimError> {
        Simulate::restore(&mut self.tally, &slot.0)
    }

    fn advance(&mut self, inputs: Inputs, events: &mut dyn EventSink<usize>) -> Result<(), SimError> {
        Simulate::advance(&mut self.tally, inputs, events)
    }

    fn saved_checksum(slot: &mut Self::Saved) -> u64 {
        TallySim::<4>::saved_checksum(&mut slot.0)
    }

    fn write_saved((slot, padding_bytes): &Self::Saved, out: &mut [u8]) -> Result<usize, SimError> {
        let (padding, rest) = out.split_at_mut(out.len().min(*padding_bytes));
        padding.iter_mut().zip(noise(0)).for_each(|(byte, value)| *byte = value);
        Ok(padding_bytes + TallySim::<4>::write_saved(slot, rest)?)
    }

    fn load(&mut self, bytes: &[u8]) -> Result<(), SimError> {
        let (padding, rest) = bytes.split_at(self.padding_bytes);
        assert!(padding.iter().copied().eq(noise(0).take(padding.len())), "the snapshot was damaged on its way");
        Simulate::load(&mut self.tally, rest)
    }
}

impl Playable for Padded {
    fn build(stage: &Stage) -> Self {
        let tally = Simulation::new(Quirks::default(), Stage { ballast: 0, ..stage.clone() }, 1).unwrap();
        Self { tally, padding_bytes: stage.ballast }
    }

    fn input(_: usize, frame: u32) -> [u8; 4] {
        if frame.is_multiple_of(2) { MARKED_INPUT } else { [0; 4] }
    }

    fn serve(self, socket: Socket, settings: ServerSettings) -> Server<Self, Socket> {
        Server::with_terms(self, &(), 1, socket, settings).unwrap()
    }
}

pub(crate) type ChatSim = Simulation<'static, Chat>;

/// More than a small datagram can show to a viewer.
pub(crate) const BODIES: i32 = 48;

/// A game of the largest commands.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Chat {
    /// The seat and the hash of every message.
    pub(crate) log: Vec<(usize, u64)>,
}

impl Game for Chat {
    const NAME: &'static str = "chat";
    const COMMAND_BYTES: usize = 4096;
    type Assets = Quirks;
    type Setup = Stage;
    type Input = [u8; 2];
    type Command = Vec<u8>;
    type Event = ();

    fn seats(stage: &Stage) -> usize {
        stage.seats
    }

    fn capacity(_: &Stage) -> Capacity {
        Capacity::bodies(BODIES as _)
    }

    fn settings(_: &Stage) -> Settings {
        Settings::new().gravity(Vec2::ZERO)
    }

    fn start(_: &Stage, start: &mut Start<Self>) -> Result<Self, Error> {
        for nth in 0..BODIES {
            let at = Vec2::new(Fx::from_int(2 * nth), start.rng.signed());
            start.world.spawn(Body::dynamic().at(at), Shape::circle(Fx::HALF))?;
        }
        Ok(Self { log: Vec::new() })
    }

    fn tick(&mut self, tick: &mut Tick<Self>) {
        self.log.extend(tick.commands().map(|(seat, message)| (seat, xxh3_64(&message))));
    }
}
