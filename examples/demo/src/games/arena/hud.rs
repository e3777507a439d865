//! The score, the weapons and the announcements, in layout units.

use macroquad::prelude::*;
use tickback_games::arena::{Arena, Weapon};

use super::{GUNS, colour};
use crate::games::common::{acclaim, own_seat};
use crate::play::Moment;
use crate::play::canvas::{Align, FAINT_INK, INK, PANEL, disc, use_layout, write};

const MARGIN: f32 = 24.0;
/// The scores shown, beside the local player's.
const LEADERS: usize = 10;
const SLOT: Vec2 = vec2(88.0, 28.0);
/// The weapons start to the right of the overlay's hint.
const WEAPONS_LEFT: f32 = 185.0;

pub(super) fn draw(moment: &Moment<Arena>, gun: usize) {
    let size = use_layout();
    draw_scores(moment);
    if let Some(seat) = own_seat(moment) {
        draw_weapons(moment, seat, gun, size.y - SLOT.y - 7.0);
        let life = &moment.sim.game().players[seat].life;
        if life.body.is_none() && winner(moment).is_none() {
            let text = format!("Back in {}", life.absence.div_ceil(60));
            write(&text, size / 2.0, 36.0, Align::Centre, INK);
        }
    }
    if let Some(winner) = winner(moment) {
        acclaim(moment, winner, "match", moment.what_next);
    }
}

fn scores(moment: &Moment<Arena>) -> Vec<u16> {
    moment.confirmed.players.iter().map(|player| player.score).collect()
}

fn winner(moment: &Moment<Arena>) -> Option<u8> {
    moment.confirmed.winner
}

fn draw_scores(moment: &Moment<Arena>) {
    let (arena, own) = (moment.sim.game(), own_seat(moment));
    let goal = if arena.rules.goal > 0 { format!("First to {}", arena.rules.goal) } else { "Endless".into() };
    write(&goal, vec2(MARGIN, 28.0), 20.0, Align::Left, INK);
    let mut ranking: Vec<_> = scores(moment).into_iter().enumerate().collect();
    ranking.sort_by_key(|&(_, score)| std::cmp::Reverse(score));
    let shown = ranking.into_iter().enumerate().filter(|&(rank, (seat, _))| rank < LEADERS || Some(seat) == own);
    for (column, (_, (seat, score))) in shown.enumerate() {
        let at = vec2(170.0 + 62.0 * column as f32, 21.0);
        disc(at, 9.0, colour(seat));
        if Some(seat) == own {
            disc(at, 4.0, INK);
        }
        write(&score.to_string(), at + vec2(14.0, 7.0), 19.0, Align::Left, INK);
    }
}

fn draw_weapons(moment: &Moment<Arena>, seat: usize, gun: usize, top: f32) {
    let player = &moment.sim.game().players[seat];
    let guns = (1..).zip(GUNS).map(|(key, (weapon, name, _))| (weapon, format!("{key}  {name}")));
    for (column, (weapon, label)) in guns.chain([(Weapon::Grenade, "Grenade".into())]).enumerate() {
        let left = WEAPONS_LEFT + (SLOT.x + 6.0) * column as f32;
        draw_rectangle(left, top, SLOT.x, SLOT.y, PANEL);
        if column == gun {
            draw_rectangle(left, top + SLOT.y - 3.0, SLOT.x, 3.0, colour(seat));
        }
        let ink = if player.is_ready(weapon) { INK } else { FAINT_INK.with_alpha(0.6) };
        write(&label, vec2(left + SLOT.x / 2.0, top + 19.0), 16.0, Align::Centre, ink);
    }
    let help = "WASD walks, click fires, right click or Space throws";
    write(help, vec2(WEAPONS_LEFT + 4.0 * (SLOT.x + 6.0) + 10.0, top + 19.0), 15.0, Align::Left, FAINT_INK);
}

#[test]
fn scores_and_results_come_from_confirmed_frames() {
    crate::play::assert_shows_only_confirmed("--goal 1", |moment| (scores(moment), winner(moment)));
}
