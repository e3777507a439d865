//! A game around any types, and matches of it.

use std::time::Duration;

use serde::{Deserialize, Serialize, de::DeserializeOwned};
use tickback::view::Visible;
use tickback::*;
use tickback_net::*;

pub(crate) const TICK: Duration = Duration::from_micros(16_667);
pub(crate) const LAST_FRAME: u32 = 60;

pub(crate) trait Data: Clone + Serialize + DeserializeOwned + 'static {}
impl<T: Clone + Serialize + DeserializeOwned + 'static> Data for T {}

/// What a test puts into the state.
pub(crate) trait Piece: Data + Default {
    fn tick(&mut self, _frame: u32) {}
}

impl Piece for () {}

#[derive(Clone, Serialize, Deserialize)]
#[serde(bound = "P: Data, C: Data")]
pub(crate) struct Holder<P, A = (), S = (), C = ()> {
    pub(crate) part: P,
    pub(crate) score: u32,
    pub(crate) command: Option<C>,
    #[serde(skip)]
    types: std::marker::PhantomData<(A, S)>,
}

impl<P: Piece, A: Clone + Serialize + 'static, S: Data, C: Data> Game for Holder<P, A, S, C> {
    const NAME: &'static str = "holder";
    const COMMAND_BYTES: usize = 32;
    type Assets = A;
    type Setup = S;
    type Input = [u8; 1];
    type Command = C;
    type Event = ();

    fn seats(_: &S) -> usize {
        2
    }

    fn capacity(_: &S) -> Capacity {
        Capacity::bodies(1)
    }

    fn start(_: &S, _: &mut Start<Self>) -> Result<Self, Error> {
        Ok(Self { part: P::default(), score: 0, command: None, types: Default::default() })
    }

    fn tick(&mut self, tick: &mut Tick<Self>) {
        self.part.tick(tick.frame());
        self.score += tick.seats().filter_map(|seat| seat.input).map(|[points]| u32::from(points)).sum::<u32>();
        tick.commands().for_each(|(_, command)| self.command = Some(command));
        if tick.frame() + 1 == LAST_FRAME {
            tick.finish();
        }
    }
}

impl<P: Piece, A: Clone + Serialize + 'static, S: Data, C: Data> Visible for Holder<P, A, S, C> {}

/// Something that the state first holds after the tick of frame 20.
pub(crate) trait Sample: Data {
    fn sample() -> Self;
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Late<T> {
    pub(crate) loot: Option<T>,
}

impl<T> Default for Late<T> {
    fn default() -> Self {
        Self { loot: None }
    }
}

impl<T: Sample> Piece for Late<T> {
    fn tick(&mut self, frame: u32) {
        if frame == 20 {
            self.loot = Some(T::sample());
        }
    }
}

pub(crate) fn sim<P: Piece>() -> Simulation<'static, Holder<P>> {
    Simulation::new((), (), 0).unwrap()
}

#[track_caller]
pub(crate) fn assert_names(error: &SimError, path: &str, cause: &str) {
    let SimError::Field(field) = error else { panic!("no field is named: {error}") };
    assert_eq!(field.path(), path, "{error}");
    assert!(error.to_string().contains(path) && error.to_string().contains(cause), "{error}");
}

#[track_caller]
pub(crate) fn sim_error(error: NetError) -> SimError {
    let NetError::Sim(error) = error else { panic!("{error}") };
    error
}

pub(crate) const SEATS: [[Player; 2]; 2] =
    [[Player::Local, Player::Remote(PeerId(1))], [Player::Remote(PeerId(0)), Player::Local]];

pub(crate) type Link = SimulatedLink<MemoryTransport>;

/// Slow enough to cause rollbacks.
pub(crate) fn link(network: &MemoryNetwork) -> Link {
    SimulatedLink::new(network.join(), LinkConditions::new().round_trip(6 * TICK), 1).unwrap()
}

pub(crate) fn peers<G: Game>(build: impl Fn() -> Simulation<'static, G>) -> Vec<Session<Simulation<'static, G>, Link>> {
    let network = MemoryNetwork::new();
    SEATS.iter().map(|seats| Session::new(build(), seats, link(&network), SessionSettings::new()).unwrap()).collect()
}

/// It changes on every frame, so that predictions fail.
pub(crate) fn restless<G: Game>(seat: usize, sim: &Simulation<G>) -> [u8; 1] {
    [(sim.frame() as usize * (seat + 2) % 7) as u8]
}

/// Plays for ten seconds, and gives each peer's last status.
pub(crate) fn play<G: Game<Input = [u8; 1]>>(peers: &mut [Session<Simulation<'static, G>, Link>]) -> Vec<Status> {
    for _ in 0..600 {
        for peer in peers.iter_mut().filter(|peer| !peer.status().is_over()) {
            peer.update_with(TICK, restless).unwrap();
        }
    }
    peers.iter().map(Session::status).collect()
}

/// Game bytes with the game's own state replaced, and lengths and CRC put right. `state` must be how it ends now.
pub(crate) fn forge(bytes: &[u8], state: &[u8], forged: &[u8]) -> Vec<u8> {
    let len = u32::from_le_bytes(bytes[..4].try_into().unwrap()) as usize;
    let (covered, world) = (&bytes[4..len], &bytes[4 + len..]);
    let covered = [covered.strip_suffix(state).unwrap(), forged].concat();
    let crc = crc::Crc::<u32>::new(&crc::CRC_32_ISO_HDLC).checksum(&covered);
    [&(covered.len() as u32 + 4).to_le_bytes()[..], &covered, &crc.to_le_bytes(), world].concat()
}

/// Runs on a stack as large as that of a main thread on Windows.
pub(crate) fn on_a_small_stack(job: fn()) {
    std::thread::Builder::new().stack_size(1 << 20).spawn(job).unwrap().join().unwrap();
}
