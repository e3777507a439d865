//! Any fragments give the same commands however often their frames are played, and no datagram panics the socket.

use arbitrary::Arbitrary;
use serde::{Deserialize, Serialize};
use tickback::{Error, Game, Simulation, Start, Tick, Timeline, TimelineSettings};
use tickback_net::ggrs_0_13::ggrs::{NonBlockingSocket, SessionBuilder};
use tickback_net::ggrs_0_13::{Adapter, Config, Socket};
use tickback_net::{MemoryNetwork, Transport};

/// What another machine might send to the GGRS adapter.
#[derive(Arbitrary, Debug)]
pub struct Traffic {
    /// For each frame: a step from the last fragment's number, and the rest of the fragment.
    fragments: [(u8, [u8; 31]); 24],
    datagram: Vec<u8>,
}

/// Takes commands and ignores them. The timeline's inputs show what it was given.
#[derive(Clone, Serialize, Deserialize)]
struct Listener;

impl Game for Listener {
    const NAME: &'static str = "listener";
    const COMMAND_BYTES: usize = 70;
    type Assets = ();
    type Setup = ();
    type Input = [u8; 0];
    type Command = u8;
    type Event = ();

    fn seats(_: &()) -> usize {
        1
    }

    fn start(_: &(), _: &mut Start<Self>) -> Result<Self, Error> {
        Ok(Self)
    }

    fn tick(&mut self, _: &mut Tick<Self>) {}
}

impl Traffic {
    /// Panics if rollbacks change the commands. Returns how many commands there were.
    pub fn check(&self) -> usize {
        let network = MemoryNetwork::new();
        let (mut sender, receiver) = (network.join(), network.join());
        sender.send(receiver.id(), &self.datagram).unwrap();
        Socket::new(receiver).receive_all_messages();

        let straight = self.commands(0);
        assert_eq!(straight, self.commands(7));
        straight.iter().flatten().count()
    }

    fn commands(&self, check_distance: usize) -> Vec<Option<Vec<u8>>> {
        let builder = SessionBuilder::<Config<[u8; 0], ()>>::new().with_num_players(1).unwrap();
        let mut ggrs = builder.with_check_distance(check_distance).start_synctest_session().unwrap();
        let sim = Simulation::<Listener>::new((), (), 0).unwrap();
        let mut timeline = Timeline::new(sim, TimelineSettings::new().evidence_frames(24)).unwrap();
        let (adapter, mut number) = (Adapter::new(0, [0]), 0u8);
        for (step, rest) in &self.fragments {
            // Mostly in order, or few fragments would be accepted.
            number = number.wrapping_add([1, 1, 1, 1, 0, 2, 255, 254][usize::from(step % 8)]);
            ggrs.add_local_input(0, postcard::from_bytes(&[&[number], &rest[..]].concat()).unwrap()).unwrap();
            adapter.advance(&mut ggrs, &mut timeline).unwrap();
        }
        (0..timeline.frame()).map(|frame| timeline.inputs(frame).unwrap().command_bytes(0).map(Vec::from)).collect()
    }
}
