//! Contacts that must not push: those passing through a one-way shape, and those on the seams of a level.

use super::active::ActiveSet;
use super::proxy::{Proxy, class};
use crate::geometry::SLOP;
use crate::math::{UNIT_BITS, Unit};
use crate::physics::model::contact::{
    Contact, GHOST, ON_FACE_OF_B, PASSING, SPECULATIVE_DISTANCE, TWO_POINTS, to_length,
};
use crate::physics::model::shape::ONE_WAY;
use crate::physics::model::state::State;
use crate::{Fx, Vec2};

/// cos 60°: a one-way shape pushes only within this of its up direction.
const UPWARD: i64 = 1 << (UNIT_BITS - 1);
/// cos 18°.
const STRAIGHT_UP: i64 = (1 << UNIT_BITS) * 95 / 100;
/// cos 45°: a face that turns less than this from another continues it, as a slope does.
const CONTINUES: i64 = (1 << UNIT_BITS) * 707 / 1000;
/// The most faces, each with its own normal, that can bury a shape's other contacts.
const MAX_FACES: usize = 8;

/// Whether a one-way shape with this rotation pushes in the direction of `normal` at all.
pub(crate) fn faces_up(rotation: Unit, normal: Unit) -> bool {
    rotation.perp().cosine(normal) > UPWARD
}

/// Whether a new measurement of a pair that has a one-way shape must let the other through.
pub(super) fn passes(
    state: &State<'_>,
    active: &ActiveSet<'_>,
    sides: [&Proxy; 2],
    contact: &Contact,
    separations: [i32; 2],
    old: Option<&Contact>,
) -> bool {
    let (separation, margin) = (separations[0].min(separations[1]), const { to_length(SPECULATIVE_DISTANCE) });
    let was_solid = old.is_some_and(|old| !old.has(PASSING));
    [(sides[0], sides[1], contact.normal, false), (sides[1], sides[0], -contact.normal, contact.has(ON_FACE_OF_B))]
        .into_iter()
        .filter(|(platform, ..)| platform.has(ONE_WAY))
        .any(|(platform, rider, normal, on_face)| {
            let drop_steps = state.motions[rider.body].drop_steps;
            let dropping = drop_steps > 0 && (!was_solid || drop_steps == state.header.settings.steps_to_drop());
            if (dropping && separation <= margin) || !faces_up(platform.rotation, normal) {
                return true;
            }
            // A corner catches what falls on it, and not what comes at it from the side.
            let (up, travel) =
                (platform.rotation.perp(), active.sweep(rider.slot).travel - active.sweep(platform.slot).travel);
            let lands = on_face || up.cosine(normal) > STRAIGHT_UP || -up.dot(travel) >= up.perp().dot(travel).abs();
            // What has come up from below must clear the top first.
            !(was_solid || (lands && (old.is_none() || separation >= -margin)))
        })
}

/// Marks those of one shape's contacts with the level that lie on or behind a face which already holds the shape off.
///
/// Such a contact is with the edge of the next tile or segment, and would only make the shape stumble.
pub(super) fn mark_ghost_contacts(contacts: &mut [Contact], proxies: &[Proxy]) {
    let is_solid_level =
        |contact: &Contact| proxies[contact.b as usize].class != class::AWAKE && !contact.has(PASSING | GHOST);
    let points = |contact: &Contact| contact.points_on_b(&proxies[contact.a as usize], &proxies[contact.b as usize]);
    let mut tried = heapless::Vec::<Unit, MAX_FACES>::new();
    // The level's own faces come first. On a crest there are none, and the shape's flat side does as well.
    let count = contacts.len();
    for (kind, index) in
        [ON_FACE_OF_B, TWO_POINTS].into_iter().flat_map(|kind| (0..count).map(move |index| (kind, index)))
    {
        let face = contacts[index];
        // A line lies in the very plane that holds it, so walls would seem buried too.
        let tolerance = SLOP.min(proxies[face.a as usize].min_extent / 2);
        if !is_solid_level(&face) || !face.has(kind) || tried.contains(&face.normal) || tolerance == Fx::ZERO {
            continue;
        }
        if tried.push(face.normal).is_err() {
            return;
        }
        let mut plane: Option<Vec2> = None;
        for other in contacts.iter_mut().filter(|other| is_solid_level(other) && other.normal != face.normal) {
            if other.has(ON_FACE_OF_B) && other.normal.cosine(face.normal) > CONTINUES {
                continue;
            }
            let plane =
                *plane.get_or_insert_with(|| points(&face)[usize::from(face.separations[1] < face.separations[0])]);
            if points(other).iter().all(|&point| face.normal.dot(plane.minus(point)) <= tolerance) {
                other.flags |= GHOST;
            }
        }
    }
}
