//! A player's controls, in eleven bytes a tick. All but two are zero unless the player fires.

use tickback::{Angle, Fx, Input, Stick, Vec2};

/// A muzzle is sent in 512ths of a metre, which reaches ±64 m.
const MUZZLE_STEPS: i32 = 512;
/// A view time is sent in 65,536ths of a tick, in which a target moves a few micrometres.
const TIME_FRACTION_BITS: u32 = 16;
/// It wraps after 256 ticks.
const TIME_BITS: u32 = TIME_FRACTION_BITS + 8;

/// Something to fight with.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Weapon {
    /// Hit-scan: quick and light.
    Rifle = 1,
    /// Hit-scan: slow and heavy, and goes through everyone up to the first wall.
    Lance = 2,
    /// A slow arrow.
    Bow = 3,
    /// A grenade that rolls until it comes near someone or its fuse ends.
    Grenade = 4,
}

/// One use of a weapon, with what the shooter's screen showed. It holds its numbers as they are sent, so a client that
/// draws the shot from them draws exactly the line that the server tests.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shot {
    /// What was used.
    pub weapon: Weapon,
    aim: u16,
    seen: u32,
    muzzle: [i16; 2],
}

impl Shot {
    /// A shot from `muzzle` along `aim`, at targets drawn as they were at frame `seen`.
    pub fn new(weapon: Weapon, muzzle: Vec2, aim: Angle, seen: Fx) -> Self {
        // Rounded up, because a view shows the bodies of the next frame as soon as it has left one.
        let seen = (seen.to_bits() as u64).div_ceil(1 << (Fx::FRACTION_BITS - TIME_FRACTION_BITS));
        let steps = |part: Fx| (part * MUZZLE_STEPS).round_to_int().clamp(i16::MIN.into(), i16::MAX.into()) as i16;
        let aim = (aim.to_bits().wrapping_add(1 << 15) >> 16) as u16;
        Self { weapon, aim, seen: seen as u32 % (1 << TIME_BITS), muzzle: [muzzle.x, muzzle.y].map(steps) }
    }

    /// Where it starts.
    pub fn muzzle(&self) -> Vec2 {
        let [x, y] = self.muzzle.map(|steps| Fx::from_ratio(steps.into(), MUZZLE_STEPS));
        Vec2::new(x, y)
    }

    /// Which way it goes.
    pub fn aim(&self) -> Angle {
        Angle::from_bits(u32::from(self.aim) << 16)
    }

    /// The view time as a step and a fraction: the latest that fits and is not after step `now`. So a claim to have
    /// seen the future reads as one about the distant past.
    pub fn seen(&self, now: u64) -> Option<(u64, Fx)> {
        let now = now << TIME_FRACTION_BITS;
        let time = now.checked_sub(now.wrapping_sub(self.seen.into()) % (1 << TIME_BITS))?;
        Some((time >> TIME_FRACTION_BITS, Fx::from_ratio((time as u16).into(), 1 << TIME_FRACTION_BITS)))
    }

    /// Tells it from the same player's other shots.
    pub(super) fn mark(&self) -> u32 {
        self.seen
    }
}

/// What a player does in one tick.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Pad {
    /// Walks.
    pub stick: Stick,
    /// Which way the player faces, to a 256th of a turn. It is only for show, and a shot's aim replaces it.
    pub facing: Angle,
    /// A weapon used on this tick.
    pub shot: Option<Shot>,
}

impl Input for Pad {
    type Bytes = [u8; 11];

    fn to_bytes(self) -> [u8; 11] {
        let Some(Shot { weapon, aim, seen, muzzle }) = self.shot else {
            return [self.stick.to_bits(), (self.facing.to_bits() >> 24) as u8, 0, 0, 0, 0, 0, 0, 0, 0, 0];
        };
        let ([facing, fine], [t0, t1, t2, _]) = (aim.to_be_bytes(), seen.to_le_bytes());
        let [[x0, x1], [y0, y1]] = muzzle.map(i16::to_le_bytes);
        [self.stick.to_bits(), facing, fine, weapon as u8, t0, t1, t2, x0, x1, y0, y1]
    }

    fn from_bytes([stick, facing, fine, weapon, t0, t1, t2, x0, x1, y0, y1]: [u8; 11]) -> Self {
        let weapons = [Weapon::Rifle, Weapon::Lance, Weapon::Bow, Weapon::Grenade];
        let shot = weapons.into_iter().find(|&known| known as u8 == weapon % 8).map(|weapon| Shot {
            weapon,
            aim: u16::from_be_bytes([facing, fine]),
            seen: u32::from_le_bytes([t0, t1, t2, 0]),
            muzzle: [[x0, x1], [y0, y1]].map(i16::from_le_bytes),
        });
        Self { stick: Stick::from_bits(stick), facing: Angle::from_bits(u32::from(facing) << 24), shot }
    }

    fn predict(self) -> Self {
        Self { shot: None, ..self }
    }

    fn merge(self, later: Self) -> Self {
        Self { shot: self.shot.or(later.shot), ..later }
    }
}
