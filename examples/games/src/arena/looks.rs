//! What a view needs to know to show a match, and how a picture becomes a shot.

use tickback::view::{Feel, Remote, Value, View, Visible};
use tickback::{Angle, BodyRef, Fx, MAX_SEATS, Vec2};

use super::{Arena, MAX_PLAYERS, Piece, Shot, Weapon};

impl Arena {
    /// Nobody can sit in this seat. The monsters belong to it, so that they can be drawn from confirmed ticks too.
    pub const MONSTER_SEAT: usize = MAX_SEATS - 1;

    /// Draws all that the player of `seat` can shoot from confirmed ticks, which no rollback can change.
    pub fn feel(seat: usize) -> Feel {
        let others = (0..MAX_SEATS).filter(|&other| other != seat);
        others.fold(Feel::new(), |feel, other| feel.remote(other, Remote::Confirmed))
    }

    /// Where a seat's player is drawn, if it is.
    pub fn drawn_place(view: &View<Self>, seat: usize) -> Option<Vec2> {
        Some(view.body(view.game_of(seat).players.get(seat)?.life.body?)?.position)
    }

    /// A shot from where the player of `seat` is drawn, at the other players as they are drawn.
    pub fn drawn_shot(view: &View<Self>, seat: usize, weapon: Weapon, aim: Angle) -> Option<Shot> {
        let rival = usize::from(seat == 0);
        let time = Fx::from_f64(view.time(Some(rival)));
        // Without interpolation, a view shows the later of its two frames.
        let blends = view.feel() == view.feel().interpolate(true);
        let seen = if blends { time } else { Fx::from_int(-(-time).floor_to_int()) };
        Some(Shot::new(weapon, Self::drawn_place(view, seat)?, aim, seen))
    }
}

impl Visible for Arena {
    /// The angle that each seat's player faces.
    const VALUES: usize = MAX_PLAYERS;

    fn owner(&self, body: BodyRef) -> Option<usize> {
        match Piece::from_tag(body.tag()) {
            Piece::Player(seat) => Some(seat.into()),
            Piece::Monster(_) => Some(Self::MONSTER_SEAT),
            Piece::Grenade(_) | Piece::Wall => None,
        }
    }

    fn value(&self, seat: usize) -> Option<Value> {
        let player = self.players.get(seat)?;
        Some(Value::angle(player.facing).tag(player.life.body?.to_bits()).owner(seat))
    }
}
