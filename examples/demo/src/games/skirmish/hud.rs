//! The armies' cards, the purse, the buttons and the announcements, in layout units.

use macroquad::prelude::*;
use tickback_games::skirmish::{Army, Outcome, Skirmish};

use super::GOLD;
use super::controls::{BATCH, BUTTONS, Button, Controls, Tool};
use super::sprites::{Sprite, Sprites};
use crate::games::common::acclaim;
use crate::play::Moment;
use crate::play::canvas::{Align, BACKGROUND, FAINT_INK, INK, PANEL, banner, mix, seat_colour, use_layout, write};

pub(super) const MARGIN: f32 = 12.0;
const CARD: Vec2 = vec2(160.0, 52.0);
const BUTTON: Vec2 = vec2(112.0, 52.0);
const GAP: f32 = 6.0;
const PLAYER_HELP: [&str; 7] = [
    "Drag selects, Space takes all",
    "Right click attacks",
    "With Shift it only moves",
    "H holds ground",
    "WASD scrolls, C goes home",
    "The wheel zooms",
    "Wells pay gold",
];
const WATCHER_HELP: [&str; 2] = ["WASD scrolls", "The wheel zooms"];

pub(super) fn layout_pointer() -> Vec2 {
    (mouse_position_local() + 1.0) / 2.0 * use_layout()
}

/// The row at the top has the purse, and then the buttons.
fn box_in_row(index: usize) -> Rect {
    let left = (use_layout().x - (BUTTON.x + GAP) * (BUTTONS.len() + 1) as f32) / 2.0 - MARGIN;
    Rect::new(left + (BUTTON.x + GAP) * index as f32, MARGIN, BUTTON.x, BUTTON.y)
}

pub(super) fn hovered_button() -> Option<Button> {
    (1..).zip(BUTTONS).find(|(index, _)| box_in_row(*index).contains(layout_pointer())).map(|(_, (button, ..))| button)
}

/// `seat` is the local player's, while it can give orders.
pub(super) fn draw(
    moment: &Moment<Skirmish>,
    seat: Option<usize>,
    controls: &Controls,
    news: Option<&str>,
    sprites: &Sprites,
) {
    let (size, armies) = (use_layout(), &moment.confirmed.armies);
    let row = |index: usize| vec2(MARGIN, MARGIN + (CARD.y + GAP) * index as f32);
    armies.iter().enumerate().for_each(|(index, army)| draw_card(moment, army, row(index)));
    let (help, corner) = (if seat.is_some() { &PLAYER_HELP[..] } else { &WATCHER_HELP }, row(armies.len()));
    draw_rectangle(corner.x, corner.y, CARD.x, 10.0 + 16.0 * help.len() as f32, PANEL.with_alpha(0.8));
    for (line, text) in help.iter().enumerate() {
        write(text, corner + vec2(8.0, 17.0 + 16.0 * line as f32), 11.0, Align::Left, mix(FAINT_INK, INK, 0.4));
    }
    if let Some(seat) = seat {
        draw_buttons(moment, &moment.view.game().armies[seat], controls, sprites);
    }
    if let Some(news) = news {
        draw_rectangle(size.x / 2.0 - 220.0, 76.0, 440.0, 32.0, BACKGROUND.with_alpha(0.8));
        write(news, vec2(size.x / 2.0, 98.0), 19.0, Align::Centre, INK);
    }
    match moment.confirmed.outcome {
        Some(Outcome::Won(winner)) => acclaim(moment, winner, "island", moment.what_next),
        Some(Outcome::Drawn) => banner("No keep stands", INK, moment.what_next),
        None => {}
    }
}

fn draw_card(moment: &Moment<Skirmish>, army: &Army, corner: Vec2) {
    let (game, seat) = (moment.confirmed, usize::from(army.seat));
    let (colour, name) = seat_colour(seat);
    let wells = game.wells.iter().filter(|well| well.owner == Some(army.seat)).count();
    let plural = if wells == 1 { "" } else { "s" };
    let status = if army.stands() { format!("{} strong, {wells} well{plural}", army.size) } else { "out".into() };
    let health = army.keep_health as f32 / Army::full_keep_health(&game.rules, moment.sim.assets()) as f32;
    draw_rectangle(corner.x, corner.y, CARD.x, CARD.y, PANEL.with_alpha(0.94));
    draw_rectangle(corner.x, corner.y + CARD.y - 3.0, CARD.x * health, 3.0, colour);
    write(name, corner + vec2(8.0, 21.0), 18.0, Align::Left, if army.stands() { colour } else { FAINT_INK });
    write(moment.who(seat), corner + vec2(CARD.x - 8.0, 20.0), 13.0, Align::Right, FAINT_INK);
    write(&status, corner + vec2(8.0, 41.0), 14.0, Align::Left, INK);
}

fn draw_buttons(moment: &Moment<Skirmish>, army: &Army, controls: &Controls, sprites: &Sprites) {
    let (game, tuning, purse) = (moment.view.game(), moment.sim.assets(), box_in_row(0));
    draw_rectangle(purse.x, purse.y, purse.w, purse.h, PANEL.with_alpha(0.94));
    write(&army.gold.to_string(), purse.point() + vec2(10.0, 26.0), 24.0, Align::Left, GOLD);
    let income = format!("gold, +{} a second", game.income(army.seat, tuning));
    write(&income, purse.point() + vec2(10.0, 44.0), 11.0, Align::Left, FAINT_INK);

    for (index, (button, _, key, name)) in (1..).zip(BUTTONS) {
        let (sprite, half, tint, cost, detail) = match button {
            Button::Train(kind) => {
                let cost = tuning.stats(kind).cost;
                let detail = format!("{} × {cost}", BATCH * game.rules.scale());
                (Sprite::Soldier(army.seat, kind), 20.0, WHITE, cost, detail)
            }
            Button::Take(Tool::Build) => {
                (Sprite::Wall(army.seat), 11.0, WHITE, tuning.wall_cost, format!("{} a cell", tuning.wall_cost))
            }
            Button::Take(_) => (Sprite::Wall(army.seat), 11.0, GRAY, 0, "free".into()),
        };
        let (area, is_affordable) = (box_in_row(index), army.gold >= u32::from(cost));
        let glow =
            if button == Button::Take(controls.tool) { 0.3 } else { 0.1 * f32::from(hovered_button() == Some(button)) };
        draw_rectangle(area.x, area.y, area.w, area.h, mix(PANEL, INK, glow).with_alpha(0.94));
        sprites.draw(sprite, area.point() + vec2(21.0, 27.0), half, -std::f32::consts::FRAC_PI_2, tint);
        write(name, area.point() + vec2(42.0, 23.0), 14.0, Align::Left, if is_affordable { INK } else { FAINT_INK });
        write(
            &detail,
            area.point() + vec2(42.0, 41.0),
            12.0,
            Align::Left,
            if is_affordable { GOLD } else { FAINT_INK },
        );
        write(key, area.point() + vec2(3.0, 11.0), 11.0, Align::Left, FAINT_INK);
        if let Button::Train(kind) = button
            && let queued @ 1.. = army.queued[kind as usize]
        {
            write(&format!("+{queued}"), area.point() + vec2(3.0, 49.0), 11.0, Align::Left, INK);
        }
    }
}
