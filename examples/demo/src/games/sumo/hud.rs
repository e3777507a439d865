//! The score, the controls and the announcements, in layout units.

use macroquad::prelude::*;
use tickback_games::sumo::{Phase, Sumo};

use super::ABILITIES;
use crate::games::common::{acclaim, count_down, own_seat};
use crate::play::Moment;
use crate::play::canvas::{
    Align, BACKGROUND, FAINT_INK, INK, PANEL, banner, disc, mix, seat_colour, use_layout, write,
};

const MARGIN: f32 = 24.0;
const ROW: Vec2 = vec2(190.0, 38.0);
const ROW_PITCH: f32 = 44.0;

pub(super) fn draw(moment: &Moment<Sumo>) {
    let size = use_layout();
    draw_scores(moment);
    if own_seat(moment).is_some() {
        draw_controls(moment, size.x - MARGIN - ROW.x);
    }
    announce(moment);
}

fn scores(moment: &Moment<Sumo>) -> Vec<u8> {
    moment.confirmed.wrestlers.iter().map(|wrestler| wrestler.score).collect()
}

/// The phase that ended the round or the match, if one has.
fn result(moment: &Moment<Sumo>) -> Option<Phase> {
    Some(moment.confirmed.phase).filter(|phase| !matches!(phase, Phase::Countdown | Phase::Fight))
}

fn row_corner(left: f32, row: usize) -> Vec2 {
    vec2(left, 96.0 + ROW_PITCH * row as f32)
}

fn draw_scores(moment: &Moment<Sumo>) {
    let sumo = moment.sim.game();
    let title = if sumo.rules.rounds { format!("Round {}", sumo.round) } else { "Free-for-all".into() };
    let goal = if sumo.rules.goal > 0 { format!("First to {}", sumo.rules.goal) } else { "Endless".into() };
    write(&title, vec2(MARGIN, 52.0), 32.0, Align::Left, INK);
    write(&goal, vec2(MARGIN, 78.0), 17.0, Align::Left, FAINT_INK);
    for (seat, (wrestler, score)) in sumo.wrestlers.iter().zip(scores(moment)).enumerate() {
        let (corner, (colour, name)) = (row_corner(MARGIN, seat), seat_colour(seat));
        let dim = |colour| if wrestler.body.is_some() { colour } else { mix(colour, BACKGROUND, 0.65) };
        draw_rectangle(corner.x, corner.y, ROW.x, ROW.y, dim(PANEL));
        disc(corner + vec2(20.0, 19.0), 9.0, dim(colour));
        write(name, corner + vec2(38.0, 26.0), 19.0, Align::Left, dim(INK));
        write(moment.who(seat), corner + vec2(112.0, 25.0), 14.0, Align::Left, dim(FAINT_INK));
        write(&score.to_string(), corner + vec2(ROW.x - 12.0, 27.0), 22.0, Align::Right, INK);
    }
}

fn draw_controls(moment: &Moment<Sumo>, left: f32) {
    let sumo = moment.sim.game();
    let right = left + ROW.x;
    write("Arrows or WASD steer", vec2(right, 36.0), 16.0, Align::Right, FAINT_INK);
    write("Hold Space or click to charge", vec2(right, 57.0), 16.0, Align::Right, FAINT_INK);
    write("Let go to launch", vec2(right, 78.0), 16.0, Align::Right, FAINT_INK);
    let cooldown = moment.view.game_of(moment.seat).wrestlers[moment.seat].cooldown;
    let readiness = 1.0 - f32::from(cooldown) / f32::from(moment.sim.assets().cooldown_ticks.max(1));
    for (row, (_, name, colour, keys)) in ABILITIES.into_iter().enumerate().filter(|_| sumo.rules.abilities) {
        let corner = row_corner(left, row);
        let lit = if cooldown == 0 { colour } else { mix(colour, PANEL, 0.6) };
        draw_rectangle(corner.x, corner.y, ROW.x, ROW.y, PANEL);
        draw_rectangle(corner.x, corner.y + ROW.y - 3.0, ROW.x * readiness, 3.0, lit);
        write(name, corner + vec2(12.0, 25.0), 19.0, Align::Left, lit);
        write(
            &format!("{} or {:?}", row + 1, keys[1]),
            corner + vec2(ROW.x - 12.0, 24.0),
            15.0,
            Align::Right,
            FAINT_INK,
        );
    }
}

fn announce(moment: &Moment<Sumo>) {
    let sumo = moment.sim.game();
    match result(moment) {
        Some(Phase::RoundOver { winner: None }) => banner("A draw", INK, "The last ones fell together"),
        Some(Phase::RoundOver { winner: Some(winner) }) => acclaim(moment, winner, "round", "Get ready for the next"),
        Some(Phase::MatchOver { winner }) => acclaim(moment, winner, "match", moment.what_next),
        _ if sumo.phase == Phase::Countdown => count_down(sumo.clock, moment.sim.assets().countdown_ticks),
        _ => {}
    }
}

#[test]
fn scores_and_results_come_from_confirmed_frames() {
    crate::play::assert_shows_only_confirmed("--players 2 --goal 2", |moment| (scores(moment), result(moment)));
}
