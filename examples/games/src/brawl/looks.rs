//! What a view needs to know to show a match smoothly.

use tickback::BodyRef;
use tickback::view::Visible;

use super::{Brawl, Piece};

impl Visible for Brawl {
    fn owner(&self, body: BodyRef) -> Option<usize> {
        match Piece::from_tag(body.tag()) {
            Piece::Fighter(seat) => Some(seat.into()),
            _ => None,
        }
    }
}
