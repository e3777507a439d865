//! Draws the fighters, in metres. A pose comes from the game's state alone, so it is right after any rollback or seek.

use macroquad::prelude::*;
use tickback::Angle;
use tickback::view::Drawn;
use tickback_games::brawl::{Action, Assets, Brawl, Fighter, Piece};

use super::stage::draw_item;
use crate::games::common::own_seat;
use crate::play::Moment;
use crate::play::canvas::{INK, disc, floats, line, mix, seat_colour};
use crate::play::solids::capsule;

const PUPIL: Color = Color::from_hex(0x22202e);

pub(super) fn draw_all(moment: &Moment<Brawl>) {
    let assets = moment.sim.assets();
    for body in moment.view.bodies() {
        let Piece::Fighter(seat) = Piece::from_tag(body.tag) else { continue };
        let (seat, brawl) = (usize::from(seat), moment.view.game_of(seat.into()));
        let Some(fighter) = brawl.fighters.get(seat) else { continue };
        Pose::new(fighter, &body, brawl.clock, seat_colour(seat).0, assets).draw();
        let mut top = body.position + tickback::Vec2::Y * (assets.fighter.half_height() + tickback::fx!(0.35));
        if let Some(kind) = fighter.carrying {
            draw_item(moment, kind, top, Angle::ZERO);
            top.y += tickback::fx!(0.6);
        }
        if own_seat(moment) == Some(seat) {
            let tip = floats(top);
            draw_triangle(tip, tip + vec2(-0.22, 0.32), tip + vec2(0.22, 0.32), INK);
        }
    }
}

struct Pose<'a> {
    fighter: &'a Fighter,
    assets: &'a Assets,
    at: Vec2,
    /// From the middle to the middle of the head.
    spine: Vec2,
    /// Mirrors what is given for a fighter who faces right.
    flip: Vec2,
    radius: f32,
    colour: Color,
    stunned: bool,
}

impl<'a> Pose<'a> {
    fn new(fighter: &'a Fighter, body: &Drawn, clock: u32, colour: Color, assets: &'a Assets) -> Self {
        let (stunned, velocity) = (matches!(fighter.action, Action::Stunned { .. }), floats(fighter.velocity()));
        let (reeling, flickers) = (stunned && fighter.stopped > 0, fighter.safe > 0 && clock % 10 < 5);
        let shudder = if reeling { 0.08 * (f32::from(fighter.stopped % 2) * 2.0 - 1.0) } else { 0.0 };
        let tilt = if stunned { 0.05 } else { 0.025 } * -velocity.x.clamp(-20.0, 20.0);
        Self {
            fighter,
            assets,
            at: floats(body.position) + Vec2::X * shudder,
            spine: Vec2::from_angle(tilt).perp() * assets.fighter.trunk.to_f32() / 2.0,
            flip: floats(fighter.facing()).with_y(1.0),
            radius: assets.fighter.radius.to_f32(),
            colour: if reeling || flickers { mix(colour, WHITE, 0.65) } else { colour },
            stunned,
        }
    }

    /// A point given in radii from `origin`.
    fn point(&self, origin: Vec2, x: f32, y: f32) -> Vec2 {
        origin + vec2(x, y) * self.flip * self.radius
    }

    fn draw(&self) {
        let Self { at, spine, radius, colour, .. } = *self;
        if self.stunned && self.fighter.stopped == 0 {
            for puff in (1..6).map(|puff| puff as f32) {
                let behind = at - floats(self.fighter.velocity()) * 0.025 * puff;
                disc(behind, radius * (1.0 - 0.13 * puff), WHITE.with_alpha(0.3 - 0.05 * puff));
            }
        }
        let (hips, dark) = (at - spine * 0.5, mix(colour, BLACK, 0.45));
        self.draw_feet(dark);
        capsule(hips, at + spine, radius + 0.04, dark);
        capsule(hips, at + spine, radius - 0.01, colour);
        disc(self.point(hips, 0.2, -0.15), radius * 0.55, mix(colour, WHITE, 0.3));
        self.draw_face();
        self.draw_fist(dark);
    }

    fn draw_feet(&self, colour: Color) {
        let running = self.fighter.is_grounded() && self.fighter.velocity().x.to_f32().abs() > 0.5;
        let stride = if running { Vec2::from_angle(-self.at.x * 3.5) * vec2(0.55, 0.25) } else { vec2(0.45, 0.0) };
        for step in [stride, -stride] {
            let foot = self.at - self.spine + vec2(step.x, step.y.max(0.0) - 0.72) * self.radius;
            capsule(foot, self.point(foot, 0.25, 0.0), self.radius * 0.3, colour);
        }
    }

    fn draw_face(&self) {
        let (head, size) = (self.at + self.spine, self.radius);
        line(self.point(head, -0.88, 0.48), self.point(head, 0.88, 0.48), size * 0.22, INK);
        for droop in [0.55, 0.1] {
            line(self.point(head, -0.85, 0.48), self.point(head, -1.5, droop), size * 0.16, INK);
        }
        for eye in [0.05, 0.6].map(|x| self.point(head, x, 0.0)) {
            disc(eye, size * 0.25, WHITE);
            if self.stunned {
                for slant in [-0.17, 0.17] {
                    line(self.point(eye, -0.17, slant), self.point(eye, 0.17, -slant), size * 0.09, PUPIL);
                }
            } else {
                disc(self.point(eye, 0.07, 0.0), size * 0.13, PUPIL);
            }
        }
    }

    /// It draws back during an attack's startup, is at the end of the hit box while that is out, and then returns.
    fn draw_fist(&self, rim: Color) {
        let rest = self.point(self.at, 0.95, if self.fighter.carrying.is_some() { 1.7 } else { -0.25 });
        let (mut fist, mut size) = (rest, self.radius * 0.33);
        if let Action::Striking { which, age, .. } = self.fighter.action {
            let strike = self.assets.moves.get(which);
            let [from, to] = [strike.hit_box.from, strike.hit_box.to].map(|end| self.at + floats(end) * self.flip);
            let (age, startup, reach) =
                (f32::from(age), f32::from(strike.startup_ticks), strike.hit_box.radius.to_f32());
            let returned = (age - startup - f32::from(strike.active_ticks)) / f32::from(strike.recovery_ticks);
            if age < startup {
                fist = rest.lerp(self.at - (to - self.at) * 0.5, age / startup);
                size = size.lerp(reach * 0.6, age / startup);
            } else {
                (fist, size) = (to.lerp(rest, returned.max(0.0)), (reach * 0.8).lerp(size, returned.max(0.0)));
                line(from, fist, self.radius * 0.35, rim);
            }
            if self.fighter.active_strike(&self.assets.moves).is_some() {
                disc(to, reach * 1.25, WHITE.with_alpha(0.3));
            }
        }
        disc(fist, size + 0.04, rim);
        disc(fist, size, INK);
    }
}
