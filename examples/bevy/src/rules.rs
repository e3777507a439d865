//! The game, which knows nothing of Bevy: two cannons race to shoot crates.
#![deny(clippy::float_arithmetic)]

use serde::{Deserialize, Serialize};
use tickback::view::{Value, Visible};
use tickback::*;

pub const HALF_FIELD: Vec2 = vec2!(8, 4.5);
pub const CANNON_RADIUS: Fx = fx!(0.45);
pub const BALL_RADIUS: Fx = fx!(0.14);
pub const HALF_CRATE: Fx = fx!(0.35);

const CRATES: usize = 8;
const RESTOCK_TICKS: u32 = 30;
const RELOAD_TICKS: u32 = 15;
const BALL_TICKS: u32 = 75;
const MAX_BALLS: usize = 2 * (BALL_TICKS / RELOAD_TICKS + 1) as usize;

/// What a body is. It is kept in the body's tag, and no two bodies of a match have the same.
///
/// Pieces are numbered in order of making, not by frame, so a shot that a rollback moves by a tick is the same piece.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Piece {
    Wall,
    Cannon { seat: usize },
    Ball { seat: usize, number: u32 },
    Crate { number: u32 },
}

impl Piece {
    pub fn tag(self) -> u64 {
        let (kind, seat, number) = match self {
            Self::Wall => (0, 0, 0),
            Self::Cannon { seat } => (1, seat, 0),
            Self::Ball { seat, number } => (2, seat, number),
            Self::Crate { number } => (3, 0, number),
        };
        kind << 40 | (seat as u64) << 32 | u64::from(number)
    }

    pub fn from_tag(tag: u64) -> Self {
        let (seat, number) = ((tag >> 32 & 1) as usize, tag as u32);
        match tag >> 40 {
            1 => Self::Cannon { seat },
            2 => Self::Ball { seat, number },
            3 => Self::Crate { number },
            _ => Self::Wall,
        }
    }
}

/// What a player does in one tick.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Pad {
    /// Drives and aims.
    pub stick: Stick,
    /// Held, so it is predicted to stay held: the other machine fires shots that it later takes back.
    pub fire: bool,
}

impl Input for Pad {
    type Bytes = [u8; 2];

    fn to_bytes(self) -> [u8; 2] {
        [self.stick.to_bits(), self.fire.into()]
    }

    fn from_bytes([stick, fire]: [u8; 2]) -> Self {
        Self { stick: Stick::from_bits(stick), fire: fire != 0 }
    }

    fn merge(self, later: Self) -> Self {
        Self { fire: self.fire || later.fire, ..later }
    }
}

/// A crate was shot.
#[derive(Clone, Copy, Debug)]
pub struct Burst {
    pub seat: usize,
    pub at: Vec2,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Cannon {
    body: BodyId,
    aim: Angle,
    loaded_at: u32,
    pub shots: u32,
    pub score: u8,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Cannons {
    pub seats: [Cannon; 2],
    pub goal: u8,
    /// The frame on which each ball vanishes.
    balls: BodyMap<u32, MAX_BALLS>,
    pub crates_made: u32,
}

impl Game for Cannons {
    const NAME: &'static str = "cannons";
    type Assets = ();
    /// The score that wins.
    type Setup = u8;
    type Input = Pad;
    type Command = ();
    type Event = Burst;

    fn seats(_: &u8) -> usize {
        2
    }

    fn capacity(_: &u8) -> Capacity {
        Capacity::bodies(32)
    }

    fn settings(_: &u8) -> Settings {
        Settings::new().gravity(Vec2::ZERO)
    }

    fn start(&goal: &u8, start: &mut Start<Self>) -> Result<Self, Error> {
        let Vec2 { x, y } = HALF_FIELD * 2;
        let walls = [(x, Fx::ZERO), (-x, Fx::ZERO), (Fx::ZERO, y), (Fx::ZERO, -y)]
            .map(|(x, y)| Shape::rect(HALF_FIELD.x, HALF_FIELD.y).at(Vec2::new(x, y)));
        start.world.spawn_compound(Body::fixed().tag(Piece::Wall.tag()), &walls)?;
        let mut cannon = |seat, aim: Angle| {
            let body = Body::dynamic().at(aim.direction() * -7).mass(fx!(1)).damping(fx!(4), Fx::ZERO).lock_rotation();
            let body = start.world.spawn(body.tag(Piece::Cannon { seat }.tag()), Shape::circle(CANNON_RADIUS))?;
            Ok::<_, Error>(Cannon { body, aim, loaded_at: 0, shots: 0, score: 0 })
        };
        let seats = [cannon(0, Angle::ZERO)?, cannon(1, Angle::HALF)?];
        let mut game = Self { seats, goal, balls: BodyMap::new(), crates_made: 0 };
        (0..CRATES).try_for_each(|_| game.drop_crate(start.world, start.rng))?;
        Ok(game)
    }

    fn tick(&mut self, tick: &mut Tick<Self>) {
        // The world has room for every piece, so only a forged state is refused, and then on both machines alike.
        if self.play(tick).is_err() || self.winner().is_some() {
            tick.finish();
        }
    }
}

impl Cannons {
    pub fn winner(&self) -> Option<usize> {
        self.seats.iter().position(|cannon| cannon.score >= self.goal)
    }

    /// Drives at the nearest crate, and fires when it is in range.
    pub fn bot(&self, world: &World, seat: usize) -> Pad {
        let Ok(cannon) = world.body(self.seats[seat].body) else { return Pad::default() };
        let nearest = crates(world).map(|at| at - cannon.position()).min_by_key(|way| way.length_squared());
        let way = nearest.unwrap_or(Vec2::ZERO);
        Pad { stick: Stick::from_vec2(way.normalize() / 3), fire: nearest.is_some() && way.length() < fx!(3) }
    }

    fn play(&mut self, tick: &mut Tick<Self>) -> Result<(), Error> {
        for seat in tick.seats() {
            let pad = seat.input.unwrap_or_else(|| self.bot(tick.world, seat.index));
            self.drive(seat.index, pad, tick)?;
        }
        tick.world.step();
        self.break_crates(tick)?;
        self.balls.prune(tick.world);
        let frame = tick.frame();
        for (ball, _) in self.balls.iter().filter(|&(_, &end)| end <= frame) {
            tick.world.despawn(ball)?;
        }
        self.balls.retain(|_, &mut end| end > frame);
        if tick.frame().is_multiple_of(RESTOCK_TICKS) && crates(tick.world).count() < CRATES {
            self.drop_crate(tick.world, tick.rng)?;
        }
        Ok(())
    }

    fn drive(&mut self, seat: usize, pad: Pad, tick: &mut Tick<Self>) -> Result<(), Error> {
        let (cannon, push) = (&mut self.seats[seat], pad.stick.to_vec2());
        tick.world.body_mut(cannon.body)?.apply_force(push * 22);
        if push != Vec2::ZERO {
            cannon.aim = cannon.aim.lerp(push.angle(), fx!(0.2));
        }
        if pad.fire && tick.frame() >= cannon.loaded_at {
            let (aim, tag) = (cannon.aim.direction(), Piece::Ball { seat, number: cannon.shots }.tag());
            let muzzle = tick.world.body(cannon.body)?.position() + aim * (CANNON_RADIUS + BALL_RADIUS * 2);
            let ball = Body::dynamic().at(muzzle).velocity(aim * 14).mass(fx!(0.2)).tag(tag);
            let ball = tick.world.spawn(ball, Shape::circle(BALL_RADIUS).restitution(fx!(0.9)))?;
            self.balls.insert(ball, tick.frame() + BALL_TICKS)?;
            (cannon.shots, cannon.loaded_at) = (cannon.shots + 1, tick.frame() + RELOAD_TICKS);
        }
        Ok(())
    }

    fn break_crates(&mut self, tick: &mut Tick<Self>) -> Result<(), Error> {
        for index in 0..tick.world.event_count() {
            let Some(Event { kind: EventKind::Hit, a, b, .. }) = tick.world.event(index) else { continue };
            let (seat, ball, target) = match (Piece::from_tag(a.body_tag), Piece::from_tag(b.body_tag)) {
                (Piece::Ball { seat, .. }, Piece::Crate { .. }) => (seat, a, b),
                (Piece::Crate { .. }, Piece::Ball { seat, .. }) => (seat, b, a),
                _ => continue,
            };
            // An earlier hit of this step may have used up either of them.
            let (Ok(_), Ok(at)) = (tick.world.body(ball.body), tick.world.body(target.body).map(|it| it.position()))
            else {
                continue;
            };
            tick.world.despawn(ball.body)?;
            tick.world.despawn(target.body)?;
            self.seats[seat].score = self.seats[seat].score.saturating_add(1);
            tick.emit(target.body_tag, Burst { seat, at });
        }
        Ok(())
    }

    /// Drops none if the spot that it draws is taken.
    fn drop_crate(&mut self, world: &mut World, rng: &mut Rng) -> Result<(), Error> {
        let at = Vec2::new(rng.signed() * (HALF_FIELD.x - fx!(2)), rng.signed() * (HALF_FIELD.y - fx!(1)));
        if world.bodies().any(|body| body.position().distance(at) < Fx::ONE) {
            return Ok(());
        }
        let body = Body::dynamic().at(at).angle(rng.angle()).spin(rng.signed() * 6).damping(fx!(2), fx!(2));
        world.spawn(body.tag(Piece::Crate { number: self.crates_made }.tag()), Shape::rect(HALF_CRATE, HALF_CRATE))?;
        self.crates_made += 1;
        Ok(())
    }
}

fn crates(world: &World) -> impl Iterator<Item = Vec2> {
    world.bodies().filter(|body| matches!(Piece::from_tag(body.tag()), Piece::Crate { .. })).map(|body| body.position())
}

/// Each seat's aim is smoothed like a body, as the value with the seat's index.
impl Visible for Cannons {
    const VALUES: usize = 2;

    fn value(&self, seat: usize) -> Option<Value> {
        Some(Value::angle(self.seats.get(seat)?.aim))
    }
}
