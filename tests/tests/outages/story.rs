//! A random match and its faults, drawn from a seed.

use std::fmt;
use std::ops::RangeInclusive;
use std::time::Duration;

use tickback::Rng;

use crate::machine::Sleep;
use crate::network::*;
use crate::rig::*;
use crate::tally::Stage;

/// What a machine is like throughout.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Hardware {
    pub(crate) period: Duration,
    pub(crate) clock_rate: f64,
    /// Wide enough for the match, if not for a snapshot sent at once.
    pub(crate) uplink: Option<Bottleneck>,
    pub(crate) downlink: Option<Bottleneck>,
    pub(crate) socket_bytes: usize,
    pub(crate) errors_per_datagram: u32,
}

#[derive(Clone, Debug)]
pub(crate) enum Happening {
    /// The machine starts, as a late player or a spectator.
    Join(Option<usize>),
    Move,
    /// Pairs of sender and receiver.
    Cut(Vec<(usize, usize)>),
    Sleep(Sleep),
    /// Its link is too narrow for the match.
    Choke(Way, Bottleneck),
    /// It updates once a second, and passes at most this much time.
    Slow(Option<Duration>),
}

#[derive(Clone, Debug)]
pub(crate) struct Incident {
    pub(crate) machine: usize,
    pub(crate) what: Happening,
    /// It begins `delay` after this many frames have been played, and the machine has started.
    pub(crate) frame: u32,
    pub(crate) delay: Duration,
    /// `None` if it never heals.
    pub(crate) lasts: Option<Duration>,
}

pub(crate) struct Story {
    pub(crate) plan: Plan,
    /// The match's length. A game that ends by itself counts it from the last pick.
    pub(crate) frames: u32,
    pub(crate) hardware: Vec<Hardware>,
    pub(crate) incidents: Vec<Incident>,
}

/// Where a story's faults fall.
#[derive(Clone, Copy, PartialEq)]
enum Aim {
    /// They are short, and leave the time to recover.
    Early,
    End,
    Anywhere,
}

struct Dice(Rng);

impl Dice {
    fn within(&mut self, range: RangeInclusive<u32>) -> u32 {
        range.start() + self.0.next_u32() % (range.end() - range.start() + 1)
    }

    fn index(&mut self, len: usize) -> usize {
        self.0.next_u32() as usize % len
    }

    fn one_in(&mut self, odds: usize) -> bool {
        self.index(odds) == 0
    }

    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.index(choices.len())]
    }

    fn bottleneck(&mut self, kbit_per_s: &[usize], queue_bytes: &[usize]) -> Bottleneck {
        Bottleneck { kbit_per_s: self.pick(kbit_per_s), queue_bytes: self.pick(queue_bytes) }
    }

    fn hardware(&mut self, tick_rate: u32, is_server: bool) -> Hardware {
        let mut narrow = || self.one_in(3).then(|| self.bottleneck(&[500, 1000, 4000], &[8_000, 64_000, 256_000]));
        let (uplink, downlink) = (narrow(), narrow());
        Hardware {
            period: SECOND / if is_server { 2 * tick_rate } else { self.pick(&[30, 60, 60, 144]) },
            clock_rate: self.pick(&[1.0, 1.0, 0.9999, 1.0001, 0.99, 1.01]),
            uplink,
            downlink,
            socket_bytes: self.pick(&[16_384, 65_536, 212_992]),
            errors_per_datagram: u32::from(self.one_in(10)),
        }
    }

    fn fault(&mut self, machine: usize, machines: usize, is_server: bool) -> Happening {
        match self.index(10) {
            // Clients know a server by one address, and its program does not run in a hidden tab.
            0 | 1 if !is_server => Happening::Move,
            2 if !is_server => Happening::Slow(self.pick(&[None, Some(250 * MS)])),
            3 | 4 => Happening::Sleep(self.pick(&Sleep::KINDS)),
            5 => Happening::Choke(self.pick(&WAYS), self.bottleneck(&[8, 16, 64], &[2_000, 8_000, 32_000])),
            6 => {
                let other = (machine + 1 + self.index(machines - 1)) % machines;
                Happening::Cut(self.pick(&WAYS).paths(&[machine], &[other]))
            }
            _ => {
                let (group, others): (Vec<_>, Vec<_>) =
                    (0..machines).partition(|&index| index == machine || self.one_in(5));
                Happening::Cut(self.pick(&[Way::Both, Way::Both, Way::Up, Way::Down]).paths(&group, &others))
            }
        }
    }
}

impl Story {
    pub(crate) fn new(seed: u64) -> Self {
        let dice = &mut Dice(Rng::new(seed));
        let (mode, players) = (dice.pick(&[Mode::Peers, Mode::Peers, Mode::Server]), dice.within(2..=5) as usize);
        let aim = dice.pick(&[Aim::Early, Aim::Early, Aim::End, Aim::End, Aim::End, Aim::Anywhere]);
        let tick_rate = dice.pick(&[30, 60, 60, 60, 60, 120]);
        let frames = tick_rate
            * dice.within(match aim {
                Aim::Early => 42..=45,
                Aim::End => 5..=12,
                Aim::Anywhere => 10..=40,
            });
        let (has_joiner, has_spectator, ends_itself) = (players < 5 && dice.one_in(4), dice.one_in(4), dice.one_in(3));
        let (seats, ballast) = (players + usize::from(has_joiner), dice.pick(&[0, 0, 0, 0, 1_500, 5_000]));
        let plan = Plan {
            stage: Stage { seats, tick_rate, ballast, rounds: ends_itself.then_some(frames) },
            link: link(dice.within(10..=180), dice.within(0..=20), dice.pick(&[0.0, 0.0, 0.01, 0.05, 0.1])),
            end_at: (!ends_itself).then_some(frames),
            seed,
            ..Plan::new(mode, players, 0)
        };

        let server = (mode == Mode::Server).then_some(players);
        let newcomers = [has_joiner.then_some(Some(players)), has_spectator.then_some(None)].into_iter().flatten();
        let (mut machines, mut frame, mut incidents) = (players + server.iter().len(), 1, Vec::new());
        for seat in newcomers {
            frame = dice.within(frame..=if aim == Aim::Early { 8 * tick_rate } else { frames });
            let (what, lasts) = (Happening::Join(seat), Some(Duration::ZERO));
            incidents.push(Incident { machine: machines, what, frame, delay: Duration::ZERO, lasts });
            machines += 1;
        }
        for _ in 0..dice.pick(&[0, 1, 1, 1, 2, 2, 2, 3, 3, 4, 6]) {
            let machine = dice.index(machines);
            let what = dice.fault(machine, machines, server == Some(machine));
            let (frame, delay_ms) = match (aim, dice.index(8)) {
                // During the handshake. A game that waits for picks could then wait for ever.
                (_, 0) if !ends_itself => (0, dice.within(0..=600)),
                (Aim::Early, _) => (dice.within(1..=8 * tick_rate), 0),
                (Aim::End, 1 | 2) => (frames - dice.within(0..=4 * tick_rate), 0),
                (Aim::End, 3..=5) => (frames - dice.within(0..=tick_rate / 4), dice.within(0..=100)),
                (Aim::End, 6) => (frames, dice.within(0..=400)),
                (Aim::End, 7) => (frames, dice.within(0..=12_000)),
                _ => (dice.within(1..=frames), 0),
            };
            let lasts_ms = match (aim, dice.index(8)) {
                _ if matches!(what, Happening::Move) => Some(0),
                (_, 0 | 1) => Some(dice.within(50..=1_500)),
                (Aim::Early, _) | (_, 2..=4) => Some(dice.within(1_500..=7_000)),
                (_, 5) => Some(dice.pick(&[10_000, 12_000, 30_000, 60_000]) - 2_000 + dice.within(0..=4_000)),
                _ => None,
            };
            incidents.push(Incident { machine, what, frame, delay: delay_ms * MS, lasts: lasts_ms.map(|ms| ms * MS) });
        }
        let hardware = (0..machines).map(|index| dice.hardware(tick_rate, server == Some(index))).collect();
        Self { plan, frames, hardware, incidents }
    }

    pub(crate) fn length(&self) -> Duration {
        SECOND * self.frames / self.plan.stage.tick_rate
    }
}

impl fmt::Display for Story {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Plan { mode, players, stage, link, end_at, .. } = &self.plan;
        write!(f, "{mode:?}, {players} players, end_at {end_at:?}, {stage:?}\n{link:?}")?;
        self.hardware.iter().enumerate().try_for_each(|(index, hardware)| write!(f, "\nmachine {index}: {hardware:?}"))
    }
}
