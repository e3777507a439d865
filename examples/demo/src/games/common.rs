//! Controls and announcements that the games share.

use macroquad::prelude::*;
use tickback::{Fx, Game, Stick};
use tickback_net::Player;

use crate::play::Moment;
use crate::play::canvas::{Align, BACKGROUND, INK, banner, disc, seat_colour, use_layout, write};

/// Whether any of the keys is down, or was tapped since the last picture.
pub(crate) fn is_held(keys: &[KeyCode]) -> bool {
    keys.iter().any(|&key| is_key_down(key) || is_key_pressed(key))
}

/// Where the arrows or WASD point.
pub(crate) fn keyboard_heading() -> Vec2 {
    use KeyCode::*;
    let axis = |more: [KeyCode; 2], less: [KeyCode; 2]| f32::from(is_held(&more)) - f32::from(is_held(&less));
    vec2(axis([Right, D], [Left, A]), axis([Up, W], [Down, S]))
}

/// The stick pushed all the way toward `heading`.
pub(crate) fn stick(heading: Vec2) -> Stick {
    let heading = heading.normalize_or_zero();
    Stick::from_vec2(tickback::Vec2::new(Fx::from_f32(heading.x), Fx::from_f32(heading.y)))
}

/// The seat of the person at the keyboard. Someone who only watches has none.
pub(super) fn own_seat<G: Game>(moment: &Moment<G>) -> Option<usize> {
    Some(moment.seat).filter(|&seat| moment.players.get(seat) == Some(&Player::Local))
}

/// Counts 3, 2, 1 over `ticks`.
pub(super) fn count_down(clock: u32, ticks: u16) {
    let (count, middle) = (3 - (clock.saturating_mul(3) / u32::from(ticks).max(1)).min(2), use_layout() / 2.0);
    disc(middle, 46.0, BACKGROUND.with_alpha(0.85));
    write(&count.to_string(), middle + vec2(0.0, 21.0), 60.0, Align::Centre, INK);
}

/// Announces who has won a round or the match.
pub(super) fn acclaim<G: Game>(moment: &Moment<G>, winner: u8, prize: &str, detail: &str) {
    let (colour, name) = seat_colour(winner.into());
    let subject = if own_seat(moment) == Some(winner.into()) { "You win".into() } else { format!("{name} wins") };
    banner(&format!("{subject} the {prize}"), colour, detail);
}
