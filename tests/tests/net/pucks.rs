//! A small game with a fault that can be switched on for one machine.

use serde::{Deserialize, Serialize};
use tickback::*;

/// Left out of the asset hash, as a real fault would be.
#[derive(Clone, Copy, Default, Serialize)]
pub(crate) struct Faults {
    /// Flips the lowest bit of the second puck's charge each time that this frame is played.
    #[serde(skip)]
    pub(crate) flip_charge_on: Option<u32>,
    /// Flips it back.
    #[serde(skip)]
    pub(crate) heal_on: Option<u32>,
    /// Changes the first puck's velocity very slightly.
    #[serde(skip)]
    pub(crate) nudge_on: Option<u32>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Pad {
    pub(crate) stick: Stick,
    pub(crate) tap: bool,
}

impl Input for Pad {
    type Bytes = [u8; 2];

    fn to_bytes(self) -> [u8; 2] {
        [self.stick.to_bits(), self.tap.into()]
    }

    fn from_bytes([stick, tap]: [u8; 2]) -> Self {
        Self { stick: Stick::from_bits(stick), tap: tap != 0 }
    }

    fn predict(self) -> Self {
        Self { tap: false, ..self }
    }

    fn merge(self, later: Self) -> Self {
        Self { tap: self.tap || later.tap, ..later }
    }
}

/// Changes direction every 8 frames, and taps on one frame in 16.
pub(crate) fn scripted(seat: usize, frame: u32) -> Pad {
    let roll = |step| Rng::new(u64::from(step) << 8 | seat as u64).next_u32();
    Pad { stick: Stick::from_bits(roll((frame + seat as u32) / 8) as u8), tap: roll(frame) >> 28 == 0 }
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Puck {
    body: BodyId,
    charge: Fx,
    pub(crate) taps: u32,
    pub(crate) empty_frames: u32,
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Pucks {
    pub(crate) pucks: Vec<Puck>,
    goal: u32,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Rules {
    pub(crate) seats: usize,
    /// The taps that finish the match.
    pub(crate) goal: u32,
}

pub(crate) type PuckSim = Simulation<'static, Pucks>;

pub(crate) fn pucks(seats: usize, faults: Faults) -> PuckSim {
    Simulation::new(faults, Rules { seats, goal: u32::MAX }, 1).unwrap()
}

impl Game for Pucks {
    const NAME: &'static str = "pucks";
    type Assets = Faults;
    type Setup = Rules;
    type Input = Pad;
    type Command = ();
    /// The seat that tapped.
    type Event = usize;

    fn seats(rules: &Rules) -> usize {
        rules.seats
    }

    fn capacity(_: &Rules) -> Capacity {
        Capacity::bodies(16)
    }

    fn settings(_: &Rules) -> Settings {
        Settings::new().gravity(Vec2::ZERO)
    }

    fn start(rules: &Rules, start: &mut Start<Self>) -> Result<Self, Error> {
        let puck = |seat| {
            let at = Vec2::new(Fx::from_int(seat as i32), start.rng.signed());
            let body = start.world.spawn(Body::dynamic().at(at), Shape::circle(fx!(0.5)).restitution(fx!(0.8)))?;
            Ok(Puck { body, charge: Fx::HALF, taps: 0, empty_frames: 0 })
        };
        Ok(Self { pucks: (0..rules.seats).map(puck).collect::<Result<_, Error>>()?, goal: rules.goal })
    }

    fn tick(&mut self, tick: &mut Tick<Self>) {
        let (faults, now) = (*tick.assets, Some(tick.frame()));
        for (seat, puck) in tick.seats().zip(&mut self.pucks) {
            let pad = seat.input.unwrap_or_default();
            let body = tick.world.body(puck.body).unwrap();
            // The pull to the middle keeps the pucks colliding.
            let velocity = body.velocity() * fx!(0.98) + (pad.stick.to_vec2() * 2 - body.position()) / 8;
            tick.world.body_mut(puck.body).unwrap().set_velocity(velocity);
            puck.empty_frames += u32::from(seat.input.is_none());
            puck.taps += u32::from(pad.tap);
            if pad.tap {
                tick.emit(seat.index as u64, seat.index);
            }
            if puck.taps >= self.goal {
                tick.finish();
            }
        }
        tick.world.step();
        if now == faults.flip_charge_on || now == faults.heal_on {
            self.pucks[1].charge = Fx::from_bits(self.pucks[1].charge.to_bits() ^ 1);
        }
        if now == faults.nudge_on {
            let velocity = tick.world.body(self.pucks[0].body).unwrap().velocity();
            tick.world.body_mut(self.pucks[0].body).unwrap().set_velocity(velocity + vec2!(0.0001, 0));
        }
    }
}

impl view::Visible for Pucks {}
