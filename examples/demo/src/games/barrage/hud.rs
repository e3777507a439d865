//! The act, the lives, the ships' tallies and the announcements, in layout units.

use macroquad::prelude::*;
use tickback_games::barrage::{Barrage, Phase, Ship};

use super::ACTS;
use crate::games::common::own_seat;
use crate::play::Moment;
use crate::play::canvas::{Align, BACKGROUND, FAINT_INK, INK, PANEL, banner, disc, seat_colour, use_layout, write};

const MARGIN: f32 = 12.0;
const CARD: Vec2 = vec2(124.0, 82.0);
const CONTROLS: [&str; 4] = ["Arrows or WASD fly", "Space or Z shoots", "Shift slows", "X bombs"];

pub(super) fn draw(moment: &Moment<Barrage>) {
    let (size, game) = (use_layout(), moment.view.game());
    let (act, right) = (game.boss.act as usize, size.x - MARGIN);
    write(ACTS[act].0, vec2(MARGIN, 48.0), 32.0, Align::Left, ACTS[act].1);
    write(&format!("Act {} of {}", act + 1, ACTS.len()), vec2(MARGIN, 74.0), 17.0, Align::Left, FAINT_INK);
    for (seat, ship) in game.ships.iter().enumerate() {
        draw_card(moment, seat, ship, vec2(MARGIN, 96.0 + (CARD.y + 8.0) * seat as f32));
    }
    let lives = if game.rules.lives == 0 { "no end".into() } else { lives(moment).to_string() };
    for (top, figure, name) in [(48.0, lives, "lives"), (120.0, moment.view.projectiles().len().to_string(), "shots")] {
        write(&figure, vec2(right, top), 32.0, Align::Right, INK);
        write(name, vec2(right, top + 24.0), 17.0, Align::Right, FAINT_INK);
    }
    for (row, text) in CONTROLS.into_iter().enumerate().filter(|_| own_seat(moment).is_some()) {
        write(text, vec2(right, 200.0 + 21.0 * row as f32), 14.0, Align::Right, FAINT_INK);
    }
    match result(moment) {
        Some(Phase::Won) => banner("The boss is down", INK, moment.what_next),
        Some(Phase::Lost) => banner("Out of lives", ACTS[act].1, moment.what_next),
        _ if game.phase == Phase::Lull => {
            write(ACTS[act].0, size / 2.0 + vec2(0.0, 70.0), 60.0, Align::Centre, ACTS[act].1)
        }
        _ => {}
    }
}

fn lives(moment: &Moment<Barrage>) -> u16 {
    moment.confirmed.lives
}

/// A ship's grazes, and the hits that it has taken.
fn score(moment: &Moment<Barrage>, seat: usize) -> (u32, u32) {
    let ship = &moment.confirmed.ships[seat];
    (ship.grazes, ship.hits)
}

/// The phase that ended the match, if one has.
fn result(moment: &Moment<Barrage>) -> Option<Phase> {
    Some(moment.confirmed.phase).filter(|phase| matches!(phase, Phase::Won | Phase::Lost))
}

fn draw_card(moment: &Moment<Barrage>, seat: usize, ship: &Ship, corner: Vec2) {
    let ((colour, name), (grazes, hits)) = (seat_colour(seat), score(moment, seat));
    draw_rectangle(corner.x, corner.y, CARD.x, CARD.y, PANEL);
    write(name, corner + vec2(10.0, 24.0), 19.0, Align::Left, colour);
    write(moment.who(seat), corner + vec2(CARD.x - 10.0, 23.0), 14.0, Align::Right, FAINT_INK);
    write(&format!("{grazes} grazes"), corner + vec2(10.0, 46.0), 15.0, Align::Left, INK);
    write(&format!("hit {hits}"), corner + vec2(10.0, 67.0), 15.0, Align::Left, FAINT_INK);
    if moment.sim.game().rules.bombs {
        for bomb in 0..Ship::MAX_BOMBS {
            disc(
                corner + vec2(76.0 + 16.0 * f32::from(bomb), 62.0),
                6.0,
                if bomb < ship.bombs { colour } else { BACKGROUND },
            );
        }
        let charge = f32::from(ship.charge) / f32::from(moment.sim.assets().grazes_per_bomb.max(1));
        draw_rectangle(corner.x, corner.y + CARD.y - 3.0, CARD.x * charge, 3.0, colour);
    }
}

#[test]
fn scores_and_results_come_from_confirmed_frames() {
    crate::play::assert_shows_only_confirmed("--players 2 --goal 1", |moment| {
        (lives(moment), score(moment, 0), score(moment, 1), result(moment))
    });
}
