//! A game that emits many events and can be made to panic, and matches of it on virtual time.

use std::cell::Cell;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use tickback::*;
use tickback_net::*;

pub(crate) const STEP: Duration = Duration::from_millis(4);
/// Seat 1 presses from this frame on. It is in mid-second, so that some confirmed inputs are not yet written.
pub(crate) const PRESS_FRAME: u32 = 100;

thread_local! {
    /// Whether mines go off. It changes no state, so machines that differ in it stay in sync.
    pub(crate) static IS_ARMED: Cell<bool> = const { Cell::new(true) };
}

/// What makes a tick panic.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) enum Mine {
    #[default]
    None,
    /// Seat 1's press.
    Press,
    /// The lack of that press, some frames after it has come: only a wrong prediction gets there.
    LatePress,
}

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub(crate) struct Field {
    pub(crate) mine: Mine,
    pub(crate) events_per_tick: u32,
    pub(crate) one_key: bool,
}

/// A fault of one machine: its sum is wrong from this frame on.
#[derive(Clone, Default, Serialize)]
pub(crate) struct Miscount {
    #[serde(skip)]
    pub(crate) on: Option<u32>,
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Minefield {
    field: Field,
    /// Depends on every input so far.
    sum: u64,
}

pub(crate) type Sim = Simulation<'static, Minefield>;
pub(crate) type Link = SimulatedLink<MemoryTransport>;

impl Game for Minefield {
    const NAME: &'static str = "minefield";
    type Assets = Miscount;
    type Setup = Field;
    /// A byte that keeps changing, and the press.
    type Input = [u8; 2];
    type Command = ();
    type Event = u32;

    fn seats(_: &Field) -> usize {
        2
    }

    fn capacity(_: &Field) -> Capacity {
        Capacity::bodies(1)
    }

    fn start(field: &Field, _: &mut Start<Self>) -> Result<Self, Error> {
        Ok(Self { field: *field, sum: 0 })
    }

    fn tick(&mut self, tick: &mut Tick<Self>) {
        let (frame, Field { mine, events_per_tick, one_key }) = (tick.frame(), self.field);
        for [byte, _] in tick.seats().filter_map(|seat| seat.input) {
            self.sum = self.sum.wrapping_mul(31).wrapping_add(byte.into());
        }
        self.sum ^= u64::from(tick.assets.on == Some(frame));
        (0..events_per_tick).for_each(|index| tick.emit(if one_key { 0 } else { index.into() }, index));
        let is_pressed = tick.input(1).is_some_and(|[_, press]| press == 1);
        let goes_off = match mine {
            Mine::None => false,
            Mine::Press => is_pressed,
            Mine::LatePress => frame == PRESS_FRAME + 1 && !is_pressed,
        };
        assert!(!(goes_off && IS_ARMED.get()), "a mine on frame {frame}, with sum {}", self.sum);
    }
}

impl view::Visible for Minefield {}

pub(crate) fn sim(field: Field) -> Sim {
    Simulation::new(Miscount::default(), field, 1).unwrap()
}

pub(crate) fn minefield(mine: Mine) -> Sim {
    sim(Field { mine, ..Field::default() })
}

pub(crate) fn script(seat: usize, frame: u32) -> [u8; 2] {
    [(frame / 3 + seat as u32) as u8, u8::from(seat == 1 && frame >= PRESS_FRAME)]
}

/// Machines with the ids 0, 1 and 2, at 100 ms and 5% loss.
fn links() -> [Link; 3] {
    let (network, conditions) = (MemoryNetwork::new(), LinkConditions::new().round_trip(25 * STEP).loss(0.05));
    [1, 2, 3].map(|seed| SimulatedLink::new(network.join(), conditions, seed).unwrap())
}

/// Two players, and a spectator of the first.
pub(crate) fn peers<S: Simulate<'static>>(
    mut sim: impl FnMut(usize) -> S,
    settings: SessionSettings,
) -> [Session<S, Link>; 3] {
    let ([a, b, c], [first, second]) = (links(), [0, 1].map(|id| Player::Remote(PeerId(id))));
    let mut host = Session::new(sim(0), &[Player::Local, second], a, settings).unwrap();
    host.add_spectator(PeerId(2)).unwrap();
    let guest = Session::new(sim(1), &[first, Player::Local], b, settings).unwrap();
    [host, guest, Session::spectate(sim(2), &[first, second], c, settings).unwrap()]
}

/// The server has `sim(2)`.
pub(crate) fn served<S: Simulate<'static>>(
    mut sim: impl FnMut(usize) -> S,
    end: u32,
) -> (Server<S, Link>, [Client<S, Link>; 2]) {
    let [own, a, b] = links();
    let server = Server::with_terms(sim(2), &(), 1, own, ServerSettings::new().wait_for(2).end_at(end)).unwrap();
    let client = |(seat, link)| Client::new(sim(seat), link, PeerId(0), ClientSettings::new().seat(seat)).unwrap();
    (server, [(0, a), (1, b)].map(client))
}

pub(crate) fn update<P: Participant<Sim: Simulate<'static, Input = [u8; 2]>>>(
    machine: &mut P,
) -> Result<Status, NetError> {
    machine.update_with(STEP, &mut |seat, sim| script(seat, sim.frame()))
}

/// Calls `step` until it says that it is done, for up to a minute of virtual time.
#[track_caller]
pub(crate) fn run_until(mut step: impl FnMut() -> bool) {
    assert!((0..15_000).any(|_| step()), "it never happened");
}
