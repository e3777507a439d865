//! The damage cards, the controls and the announcements, in layout units.

use macroquad::prelude::*;
use tickback_games::brawl::{Brawl, Phase};

use crate::games::common::{acclaim, count_down, own_seat};
use crate::play::Moment;
use crate::play::canvas::{
    Align, BACKGROUND, FAINT_INK, INK, PANEL, banner, disc, mix, seat_colour, use_layout, write,
};

const CARD: Vec2 = vec2(176.0, 58.0);
const CARD_PITCH: f32 = 188.0;
/// More stocks than this are shown as a number.
const MAX_PIPS: u16 = 5;
const HURT: Color = Color::from_hex(0xff5a4d);
const CONTROLS: &str =
    "Arrows or WASD move and aim    Space jump    Down + Space drop    J attack    K grab or throw    F1 physics";

pub(super) fn draw(moment: &Moment<Brawl>) {
    let (size, brawl) = (use_layout(), moment.sim.game());
    let left = (size.x - CARD_PITCH * brawl.fighters.len() as f32 + CARD_PITCH - CARD.x) / 2.0;
    for seat in 0..brawl.fighters.len() {
        draw_card(moment, seat, vec2(left + CARD_PITCH * seat as f32, 14.0));
    }
    if own_seat(moment).is_some() {
        write(CONTROLS, vec2(size.x / 2.0, size.y - 52.0), 16.0, Align::Centre, INK.with_alpha(0.8));
    }
    match result(moment) {
        Some(Phase::Over { winner: None }) => banner("A draw", INK, moment.what_next),
        Some(Phase::Over { winner: Some(winner) }) => acclaim(moment, winner, "match", moment.what_next),
        _ if brawl.phase == Phase::Countdown => count_down(brawl.clock, moment.sim.assets().countdown_ticks),
        _ => {}
    }
}

/// A seat's stocks, if the match has any, and its knock-outs.
fn score(moment: &Moment<Brawl>, seat: usize) -> (Option<u16>, u16) {
    (moment.confirmed.stocks_left(seat), moment.confirmed.fighters[seat].knock_outs)
}

/// The phase that ended the match, if one has.
fn result(moment: &Moment<Brawl>) -> Option<Phase> {
    Some(moment.confirmed.phase).filter(|phase| matches!(phase, Phase::Over { .. }))
}

fn draw_card(moment: &Moment<Brawl>, seat: usize, corner: Vec2) {
    let brawl = moment.sim.game();
    let (fighter, (colour, name)) = (&brawl.fighters[seat], seat_colour(seat));
    let dim = |colour| if fighter.body().is_some() { colour } else { mix(colour, BACKGROUND, 0.6) };
    draw_rectangle(corner.x, corner.y, CARD.x, CARD.y, PANEL.with_alpha(0.9));
    draw_rectangle(corner.x, corner.y, 5.0, CARD.y, dim(colour));
    write(name, corner + vec2(15.0, 24.0), 18.0, Align::Left, dim(INK));
    write(moment.who(seat), corner + vec2(CARD.x - 10.0, 17.0), 13.0, Align::Right, dim(FAINT_INK));
    let tally = |text: String| write(&text, corner + vec2(15.0, 47.0), 15.0, Align::Left, FAINT_INK);
    let (stocks, knock_outs) = score(moment, seat);
    match stocks {
        Some(0) => return tally("Out".into()),
        Some(stocks @ ..=MAX_PIPS) => {
            (0..stocks).for_each(|pip| disc(corner + vec2(20.0 + 14.0 * f32::from(pip), 42.0), 5.0, colour));
        }
        Some(stocks) => tally(format!("× {stocks}")),
        None => tally(format!("{knock_outs} KO")),
    }
    let heat = mix(INK, HURT, (f32::from(fighter.damage) / 120.0).min(1.0));
    write(&format!("{}%", fighter.damage), corner + vec2(CARD.x - 10.0, 48.0), 30.0, Align::Right, dim(heat));
}

#[test]
fn scores_and_results_come_from_confirmed_frames() {
    crate::play::assert_shows_only_confirmed("--players 2 --goal 1", |moment| {
        (score(moment, 0), score(moment, 1), result(moment))
    });
}
