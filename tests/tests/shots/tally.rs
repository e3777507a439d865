//! What became of each shot, and the totals.

use tickback::view::Drawn;
use tickback::{EventStatus, Fx, fx};
use tickback_games::arena::{Piece, Shot};

/// A hit-scan shot that a client sent.
pub(crate) struct Claim {
    pub(crate) seat: u8,
    pub(crate) shot: Shot,
    /// Whom it hit on the shooter's screen.
    pub(crate) on_screen: Vec<Drawn>,
    /// What the client was told of its own shot, in order.
    pub(crate) news: Vec<EventStatus>,
    /// `None` unless the server played the input.
    pub(crate) ruling: Option<Ruling>,
}

/// What the server made of a shot.
#[derive(Default)]
pub(crate) struct Ruling {
    /// How far the shooter really was from the muzzle, unless they were dead.
    pub(crate) displaced: Option<Fx>,
    /// How far back the view time was, in ticks.
    pub(crate) rewind: Fx,
    pub(crate) fired: bool,
    pub(crate) victims: Vec<Piece>,
    /// Someone who was hit on the screen, and was still alive, lost no health.
    pub(crate) unharmed: bool,
}

#[derive(Debug, Default)]
pub(crate) struct Tally {
    pub(crate) fired: u32,
    pub(crate) late: u32,
    pub(crate) late_but_not_cancelled: u32,
    shooter_dead: u32,
    /// In time, from a living shooter. The counts below are among these.
    pub(crate) judged: u32,
    pub(crate) hit_on_screen: u32,
    /// The victims differ in any way.
    pub(crate) disagreed: u32,
    pub(crate) hit_on_screen_only: u32,
    hit_on_server_only: u32,
    pub(crate) unharmed: u32,
    pub(crate) refused: u32,
    /// The shooter was really over half a metre from the muzzle, which walking does not explain.
    pub(crate) thrown: u32,
    furthest_thrown: Fx,
    longest_rewind: Fx,
}

impl Tally {
    pub(crate) fn add(&mut self, claim: &Claim) {
        self.fired += 1;
        let Some(ruling) = &claim.ruling else {
            self.late += 1;
            self.late_but_not_cancelled += u32::from(claim.news != [EventStatus::Predicted, EventStatus::Cancelled]);
            return;
        };
        let Some(displaced) = ruling.displaced else { return self.shooter_dead += 1 };
        let on_screen: Vec<_> = claim.on_screen.iter().map(|body| Piece::from_tag(body.tag)).collect();
        self.judged += 1;
        self.hit_on_screen += u32::from(!on_screen.is_empty());
        self.disagreed += u32::from(on_screen != ruling.victims);
        self.hit_on_screen_only += u32::from(on_screen.iter().any(|piece| !ruling.victims.contains(piece)));
        self.hit_on_server_only += u32::from(ruling.victims.iter().any(|piece| !on_screen.contains(piece)));
        self.unharmed += u32::from(ruling.unharmed);
        self.refused += u32::from(!ruling.fired);
        self.thrown += u32::from(displaced > fx!(0.5));
        self.furthest_thrown = self.furthest_thrown.max(displaced);
        self.longest_rewind = self.longest_rewind.max(ruling.rewind);
    }
}
