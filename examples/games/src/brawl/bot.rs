//! A brawl bot. It knows a stage only through queries, so it plays on any that a file describes.
//!
//! It keeps no state. Its whims are drawn from the match's luck, its seat and the clock, and last a third of a second,
//! so it hesitates, favours one attack for a while and sometimes walks into the ball, as a person does.

use tickback::{Filter, Fx, Rng, Stick, Vec2, World, fx, vec2};

use super::{Assets, Brawl, Fighter, Move, Pad, Phase, Piece, layer};
use crate::Bot;

const WHIM_TICKS: u32 = 20;
/// How far down it looks for ground, in metres.
const SOUNDING: Fx = fx!(12);
/// The widest gap that it jumps on purpose, in metres.
const LEAP: Fx = fx!(4);
/// It throws at a rival nearer than this, in metres.
const THROW_RANGE: Fx = fx!(8);
/// It goes for an item nearer than this, in metres.
const ITEM_RANGE: Fx = fx!(5);
const STAGE: Filter = Filter::new().mask(layer::STAGE);

struct Whim {
    /// Whether it takes a chance to attack.
    keen: bool,
    /// Whether it minds the swinging balls.
    wary: bool,
    /// The attack that it tries first.
    favourite: usize,
}

impl Whim {
    fn of(brawl: &Brawl, seat: usize) -> Self {
        // Seats change their minds on different ticks.
        let spell = brawl.clock.wrapping_add(5 * seat as u32) / WHIM_TICKS;
        let mut rng = Rng::new(u64::from(brawl.luck) << 32 ^ u64::from(spell) << 2 ^ seat as u64);
        Self { keen: rng.chance(fx!(0.6)), wary: rng.chance(fx!(0.85)), favourite: rng.below(4) as usize }
    }
}

/// All that one decision rests on.
struct Situation<'a> {
    brawl: &'a Brawl,
    world: &'a World<'a>,
    assets: &'a Assets,
    me: &'a Fighter,
    at: Vec2,
    /// The nearest rival, and where it is.
    rival: Option<(&'a Fighter, Vec2)>,
    whim: Whim,
}

impl Bot for Brawl {
    fn bot(&self, world: &World, assets: &Assets, seat: usize) -> Pad {
        let locate = |fighter: &Fighter| Some(world.body(fighter.body()?).ok()?.position());
        let me = self.fighters.get(seat).filter(|_| self.phase == Phase::Fight);
        let Some((me, at)) = me.and_then(|me| Some((me, locate(me)?))) else { return Pad::default() };
        let others = self.fighters.iter().enumerate().filter(|&(other, _)| other != seat);
        let rivals = others.filter_map(|(_, rival)| Some((rival, locate(rival)?)));
        let rival = rivals.min_by_key(|(rival, there)| (rival.safe > 0, there.distance(at)));
        Situation { brawl: self, world, assets, me, at, rival, whim: Whim::of(self, seat) }.decide()
    }
}

fn lean(toward: Vec2) -> Pad {
    Pad { stick: Stick::from_vec2(toward), ..Pad::default() }
}

impl Situation<'_> {
    fn decide(&self) -> Pad {
        let rising = self.me.held.jump && self.me.velocity().y > Fx::ZERO;
        let landing = self.at + Vec2::X * (self.me.velocity().x / 5);
        let pad = if !self.me.is_grounded() && !self.has_ground_under(landing) {
            self.recover()
        } else {
            self.use_item().or_else(|| self.attack()).unwrap_or_else(|| self.travel())
        };
        // A button counts when it goes down, so one that is down must come up first. A jump is held to its top.
        let pad = pad.pressed_since(self.me.held);
        Pad { jump: pad.jump || rising, ..pad }
    }

    fn has_ground_under(&self, point: Vec2) -> bool {
        let depth = SOUNDING.min(point.y - self.assets.stage.blast_zone.min.y);
        self.world.cast_ray(point, -Vec2::Y * depth, STAGE).is_some()
    }

    /// Heads for the nearest spawn point or rival with ground under it, and saves each jump until it is falling.
    fn recover(&self) -> Pad {
        let rival = self.rival.filter(|(rival, _)| rival.is_grounded()).map(|(_, there)| there);
        let spawns = self.assets.stage.spawns.iter().copied().filter(|&spawn| self.has_ground_under(spawn));
        let home = spawns.chain(rival).min_by_key(|home| home.distance(self.at));
        let way = home.map_or(Vec2::ZERO, |home| home - self.at);
        let mut side = way.x.signum();
        let headroom = self.assets.fighter.half_height() * 4;
        if let Some(roof) = self.world.cast_ray(self.at, Vec2::Y * headroom, STAGE.without_one_way()) {
            // Under an overhang the way up is outward.
            side = roof.normal.x.signum();
        }
        Pad { jump: self.me.velocity().y < fx!(-2) && way.y > fx!(-1), ..lean(Vec2::X * side) }
    }

    fn use_item(&self) -> Option<Pad> {
        if self.me.carrying.is_none() {
            let item = self.brawl.item_in_reach(self.at, self.world, self.assets);
            return item.filter(|_| self.whim.keen).map(|_| Pad { grab: true, ..Pad::default() });
        }
        let (rival, there) = self.rival?;
        let way = there - self.at;
        let is_clear = || self.world.cast_ray(self.at, way, STAGE).is_none();
        let is_good = self.whim.keen && rival.safe == 0 && way.length() < THROW_RANGE && is_clear();
        is_good.then(|| Pad { grab: true, ..lean(way.normalize()) })
    }

    /// The first attack whose hit box would find the rival, if both kept going until it is out.
    fn attack(&self) -> Option<Pad> {
        let ready = self.whim.keen && self.me.is_free() && self.me.carrying.is_none();
        let (rival, there) = self.rival.filter(|(rival, _)| ready && rival.safe == 0)?;
        let leftward = there.x < self.at.x;
        let side = if leftward { -Vec2::X } else { Vec2::X };
        // A slight lean turns the fighter without making the attack a smash.
        let turn = side * fx!(0.4);
        let sticks =
            [(Move::Smash, side), (Move::Jab, turn), (Move::Uppercut, turn + Vec2::Y), (Move::Stomp, turn - Vec2::Y)];
        let own_drift = if self.me.is_grounded() { Vec2::ZERO } else { self.me.velocity() };
        let lands = |&(which, _): &(Move, Vec2)| {
            let strike = self.assets.moves.get(which);
            let lead = Fx::from_ratio(strike.startup_ticks.into(), 2 * self.world.tick_rate() as i32);
            let there = there + (rival.velocity() - own_drift) * lead;
            strike.shape(leftward).overlaps(self.at, self.assets.fighter.shape(), there) == Ok(true)
        };
        // Only a heavy hit finishes a rival, so one with much damage always gets the smash first.
        let first = if rival.damage > 70 { 0 } else { self.whim.favourite };
        let (_, stick) = sticks.into_iter().cycle().skip(first).take(sticks.len()).find(lands)?;
        Some(Pad { attack: true, ..lean(stick) })
    }

    /// A near item if its hands are empty, and otherwise the rival.
    fn goal(&self) -> Option<Vec2> {
        let items = Filter::new().mask(layer::ITEM);
        let range = self.rival.map_or(ITEM_RANGE, |(_, there)| ITEM_RANGE.min(there.distance(self.at) / 2));
        let item = self.world.nearest(self.at, range, items).filter(|_| self.me.carrying.is_none());
        item.map(|item| item.point).or(self.rival.map(|(_, there)| there))
    }

    fn travel(&self) -> Pad {
        let Some(goal) = self.goal() else { return Pad::default() };
        let (way, build) = (goal - self.at, &self.assets.fighter);
        let side = Vec2::X * way.x.signum();
        let is_near = way.x.abs() < build.radius * 6;
        let on_platform = self.me.character.and_then(|me| me.ground()).is_some_and(|ground| ground.one_way);
        let below_feet = self.at - Vec2::Y * (build.half_height() + Fx::HALF);
        if is_near && way.y < fx!(-1.5) && on_platform && self.has_ground_under(below_feet) {
            return Pad { jump: true, ..lean(-Vec2::Y) };
        }
        let goal_is_safe = || self.has_ground_under(goal);
        let at_edge = !self.has_ground_under(self.at + side * (build.radius + self.me.velocity().x.abs() / 5));
        let landing = self.at + side * LEAP.min(way.x.abs());
        let leaps = at_edge && way.x.abs() > LEAP / 2 && self.has_ground_under(landing) && goal_is_safe();
        let blocked = self.world.cast_ray(self.at, side * (build.radius * 2), STAGE.without_one_way()).is_some();
        let climbs = is_near && way.y > fx!(1.5) && self.whim.keen && goal_is_safe();
        let can_jump = self.me.is_grounded() || self.me.air_jumps > 1 && self.me.velocity().y < Fx::ZERO;
        let waits = at_edge && !leaps || way.x.abs() < build.radius * 2 || self.ball_is_at(self.at + side * fx!(1.5));
        Pad { jump: can_jump && (leaps || blocked || climbs), ..lean(if waits { Vec2::ZERO } else { side }) }
    }

    /// Whether a swinging ball is about to pass a point.
    fn ball_is_at(&self, point: Vec2) -> bool {
        let (reach, balls) = (vec2!(1.2, 1.1), Filter::new().mask(layer::BALL));
        let found = self.world.overlap_box::<1>(point - reach, point + reach, balls);
        self.whim.wary && found.iter().any(|ball| matches!(Piece::from_tag(ball.body_tag), Piece::Hazard(_)))
    }
}
