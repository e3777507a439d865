//! Plays whole matches in an app with no window, and checks its entities against the physics after every picture.

use std::collections::{HashMap, HashSet};
use std::time::Duration;

use bevy::prelude::*;
use bevy::time::{TimePlugin, TimeUpdateStrategy};
use tickback::{BodyId, Simulation};
use tickback_net::{LinkConditions, Status};

use super::Mirrors;
use crate::online::{self, Controls, Match};
use crate::rules::{Cannons, Piece};

const GOAL: u8 = 60;

/// How often each hard case came up.
#[derive(Debug, Default)]
struct Cases {
    spawns_undone: u32,
    despawns_undone: u32,
    ids_given_to_another: u32,
    pieces_given_another_id: u32,
}

type Pieces = HashMap<Piece, (Entity, BodyId)>;

fn headless(round_trip_ms: u64) -> App {
    let link = LinkConditions::new().round_trip(Duration::from_millis(round_trip_ms)).loss(0.05);
    let mut app = App::new();
    app.add_plugins((TimePlugin, online::plugin, super::plugin))
        .insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_millis(16)))
        .insert_non_send(Match::against_bot(GOAL, link).unwrap());
    app
}

/// Restores the frame that the picture is heading for. After a stall, that is not the newest.
fn restore_shown(online: &Match, shown: &mut Simulation<Cannons>) {
    let frame = (online.view().time(None) as u32 + 1).min(online.session.frame());
    shown.restore(online.session.timeline().saved(frame).unwrap()).unwrap();
}

/// Pairs each body with its entity, and fails unless they pair off exactly.
fn pair_off(app: &mut App, shown: &Simulation<Cannons>) -> Pieces {
    let mut query = app.world_mut().query::<(Entity, &Mirrors, &Transform)>();
    let online = app.world().non_send::<Match>();
    let (world, frame) = (shown.world(), shown.frame());
    let mut bodies: HashMap<_, _> = world.bodies().map(|body| (body.tag(), body.id())).collect();
    assert_eq!(bodies.len(), world.bodies().count(), "two bodies share a tag on frame {frame}");
    let mut pieces = Pieces::new();
    for (entity, Mirrors(tag), transform) in query.iter(app.world()) {
        let piece = Piece::from_tag(*tag);
        let id = bodies.remove(tag).unwrap_or_else(|| panic!("an entity is left over for {piece:?} on frame {frame}"));
        assert_eq!(transform.translation.truncate().to_array(), online.view().body(id).unwrap().position.to_f32());
        pieces.insert(piece, (entity, id));
    }
    assert!(bodies.is_empty(), "{bodies:?} have no entity on frame {frame}");
    pieces
}

fn play(mut app: App, cases: &mut Cases) {
    let (mut last, mut broken) = (Pieces::new(), HashSet::new());
    let mut shown = Simulation::new((), GOAL, 0).unwrap();
    for _ in 0..20_000 {
        let online = app.world().non_send::<Match>();
        if online.session.status().is_over() {
            break;
        }
        let (sim, frame) = (online.session.sim(), online.session.frame());
        let pad = sim.game().bot(sim.world(), online.seat);
        app.insert_resource(Controls(pad)).update();

        restore_shown(app.world().non_send::<Match>(), &mut shown);
        let (now, game) = (pair_off(&mut app, &shown), shown.game());
        for (piece, &(entity, id)) in &last {
            let never_fired = matches!(*piece, Piece::Ball { seat, number } if number >= game.seats[seat].shots);
            cases.spawns_undone += u32::from(never_fired);
            cases.ids_given_to_another += u32::from(now.iter().any(|(other, now)| other != piece && now.1 == id));
            if let Some(&(entity_now, id_now)) = now.get(piece) {
                assert_eq!(entity, entity_now, "{piece:?} lost its entity after frame {frame}");
                cases.pieces_given_another_id += u32::from(id != id_now);
            } else if matches!(*piece, Piece::Crate { number } if number < game.crates_made) {
                broken.insert(*piece);
            }
        }
        cases.despawns_undone += now.keys().filter(|&piece| broken.remove(piece)).count() as u32;
        last = now;
    }
    assert_eq!(app.world().non_send::<Match>().session.status(), Status::Finished);
}

#[test]
fn entities_match_bodies_while_rollbacks_undo_spawns_and_despawns() {
    let mut cases = Cases::default();
    // A crate comes back only about once a match, so play until one has.
    for round_trip_ms in (400..600).step_by(10) {
        play(headless(round_trip_ms), &mut cases);
        println!("after a match at {round_trip_ms} ms: {cases:?}");
        let Cases { spawns_undone, despawns_undone, ids_given_to_another, pieces_given_another_id } = cases;
        if ![spawns_undone, despawns_undone, ids_given_to_another, pieces_given_another_id].contains(&0) {
            return;
        }
    }
    panic!("the matches were too tame to show anything: {cases:?}");
}
