//! What the page draws for one peer, as plain JavaScript objects in metres and radians.

use serde::Serialize;
use tickback::view::{Drawn, View};
use tickback::{Angle, Vec2};
use tickback_games::confirmed_game;
use tickback_games::sumo::{Phase, Piece, Stance, Sumo, Tuning};

use crate::peer::Peer;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Picture {
    status: String,
    /// The round that is being counted down to.
    starting_round: Option<u16>,
    /// Like the scores, it is that of the newest confirmed frame.
    result: Option<RoundResult>,
    scores: Vec<u8>,
    /// The share of this peer's own wait for its next ability that is left.
    cooldown: f32,
    ring: f32,
    full_ring: f32,
    figures: Vec<Figure>,
    corrections: Vec<[[f32; 2]; 2]>,
    frame: u32,
    confirmed: u32,
    rollbacks: u64,
    round_trip_ms: f64,
    loss: f64,
    /// The deepest rollback of each twentieth of a second, the oldest first.
    depths: Vec<u32>,
}

#[derive(Serialize)]
struct RoundResult {
    winner: Option<u8>,
}

#[derive(Serialize)]
struct Figure {
    /// Where to draw it.
    at: [f32; 2],
    /// Where the simulation has it.
    exact: [f32; 2],
    angle: f32,
    /// A wrestler's radius, or half a crate's side.
    size: f32,
    wrestler: Option<Wrestler>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Wrestler {
    seat: usize,
    stance: Stance,
    charge: f32,
    /// Where drag would bring it to rest: a speed `v` that decays at rate `k` covers `v / k`.
    stops_at: [f32; 2],
}

impl Picture {
    pub fn of(peer: &Peer, smoothing: bool) -> Self {
        let (session, exact) = (&peer.session, peer.exact.picture());
        let view = if smoothing { &peer.smooth.picture().view } else { &exact.view };
        let (game, tuning) = (view.game(), session.sim().assets());
        let confirmed = confirmed_game(session.timeline());
        let figure = |(body, exact): (Drawn, Drawn)| Figure::of(body, exact.position, view, tuning);
        Self {
            status: format!("{:?}", session.status()),
            starting_round: (game.phase == Phase::Countdown).then_some(game.round),
            result: match confirmed.phase {
                Phase::RoundOver { winner } => Some(RoundResult { winner }),
                _ => None,
            },
            scores: confirmed.wrestlers.iter().map(|wrestler| wrestler.score).collect(),
            cooldown: f32::from(game.wrestlers[peer.seat].cooldown) / f32::from(tuning.cooldown_ticks),
            ring: view.number(Sumo::RING_VALUE).unwrap_or_default(),
            full_ring: game.full_ring(tuning).to_f32(),
            figures: view.bodies().zip(exact.view.bodies()).map(figure).collect(),
            corrections: peer.corrections.iter().map(|ends| ends.map(Vec2::to_f32)).collect(),
            frame: session.frame(),
            confirmed: session.confirmed(),
            rollbacks: session.stats().rollbacks,
            round_trip_ms: exact.monitor.round_trip().as_secs_f64() * 1000.0,
            loss: exact.monitor.loss(),
            depths: exact.monitor.readings().map(|reading| reading.rollback).collect(),
        }
    }
}

impl Figure {
    fn of(body: Drawn, exact: Vec2, view: &View<Sumo>, tuning: &Tuning) -> Self {
        let radians = |angle: Angle| angle.to_radians().to_f32();
        let stops_at = (exact + body.velocity / tuning.drag).to_f32();
        let (at, exact) = (body.position.to_f32(), exact.to_f32());
        let Piece::Wrestler(seat) = Piece::from_tag(body.tag) else {
            return Self { at, exact, angle: radians(body.angle), size: tuning.crate_half.to_f32(), wrestler: None };
        };
        let seat = usize::from(seat);
        let state = &view.game_of(seat).wrestlers[seat];
        let angle = radians(view.angle(Sumo::facing_value(seat)).unwrap_or(state.facing.angle()));
        let wrestler = Some(Wrestler { seat, stance: state.stance, charge: state.charge(tuning).to_f32(), stops_at });
        Self { at, exact, angle, size: state.radius().to_f32(), wrestler }
    }
}
