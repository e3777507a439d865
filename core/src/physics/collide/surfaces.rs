//! Contacts that must not push: those passing through a one-way shape, and ghost collisions on the seams between
//! the shapes of a level or of one body.

use super::active::ActiveSet;
use super::narrow_phase::measure;
use super::proxy::{Proxy, class};
use crate::geometry::SLOP;
use crate::math::{UNIT_BITS, Unit};
use crate::physics::model::contact::{
    Contact, GHOST, ON_FACE_OF_B, PASSING, SPECULATIVE_DISTANCE, TWO_POINTS, to_length,
};
use crate::physics::model::shape_record::{ONE_WAY, SENSOR};
use crate::physics::model::state::State;
use crate::storage::NONE;
use crate::{Fx, Vec2, fx};

/// cos 60°: a one-way shape pushes only within this of its up direction.
const UPWARD: i64 = 1 << (UNIT_BITS - 1);
/// cos 18°.
const STRAIGHT_UP: i64 = (1 << UNIT_BITS) * 95 / 100;
/// cos 45°: a face that turns less than this from another continues it, as a slope does.
const CONTINUES: i64 = (1 << UNIT_BITS) * 707 / 1000;
/// cos 0.1°.
const PARALLEL: i64 = (1 << UNIT_BITS) - 1_635;
/// With more contacts than this, it pays to notice that a face only repeats the last one.
const FEW_CONTACTS: usize = 8;
/// Dynamic shapes that move less than this on each other in a step are not tested for a seam.
const LEAST_TRAVEL: Fx = fx!(0.0005);
/// A face that ends less than this under another only meets it, as the next one up a hollow does.
const LEAST_BURIAL: Fx = fx!(0.0001);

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

/// The plane of a contact's face, which holds shape `a` off whatever lies on or behind it.
#[derive(Clone, Copy)]
struct Plane {
    /// Away from `a`.
    normal: Unit,
    /// From the centre of `a`.
    point: Vec2,
    tolerance: Fx,
}

impl Plane {
    fn of(face: &Contact, proxies: &[Proxy]) -> Self {
        let point = points_on_b(face, proxies)[usize::from(face.separations[1] < face.separations[0])];
        Self { normal: face.normal, point, tolerance: SLOP.min(proxies[face.a as usize].min_extent / 2) }
    }

    fn height_of(&self, point: Vec2) -> Fx {
        self.normal.dot(self.point.minus(point))
    }

    fn covers(&self, contact: &Contact, proxies: &[Proxy]) -> bool {
        // A line lies in the very plane that holds it, so walls would seem covered too.
        self.tolerance > Fx::ZERO
            && points_on_b(contact, proxies).iter().all(|&point| self.height_of(point) <= self.tolerance)
    }

    /// Whether `contact` is with a face that runs from this plane down under `face`, whose plane it is.
    ///
    /// That is a seam which meets the surface at a shallow angle, as those of a terrain do. The far side of a crest has the
    /// same normal, but runs down away from `face`. Only a face that adjoins the seam counts: in a hollow, the plane of a
    /// distant face can pass over a true surface.
    #[inline(never)]
    fn buries(&self, state: &State<'_>, contact: &Contact, face: &Contact, proxies: &[Proxy]) -> bool {
        let Some([one, other]) = ends_of_face(state, contact, proxies) else { return false };
        let (high, low) = if self.height_of(one) > self.height_of(other) { (one, other) } else { (other, one) };
        let aside = |point: Vec2| self.normal.perp().dot(point.minus(high));
        let side = |point: Vec2| aside(point).to_bits().signum();
        let reach = proxies[face.a as usize].min_extent / 2;
        self.height_of(high) <= self.tolerance
            && ends_of_face(state, face, proxies).is_some_and(|[start, end]| {
                let adjoins = aside(start).min(aside(end)) <= reach && aside(start).max(aside(end)) >= -reach;
                adjoins && self.normal.dot(low.minus(start)) > LEAST_BURIAL && side(low) == side((start + end) / 2)
            })
    }

    fn repeats(&self, other: &Self) -> bool {
        self.normal.cosine(other.normal) > PARALLEL && self.height_of(other.point).abs() * 4 <= self.tolerance
    }
}

/// The ends of the face of `b` that is turned most toward `a`, from the centre of `a`, if `b` is a polygon with sharp corners.
fn ends_of_face(state: &State<'_>, contact: &Contact, proxies: &[Proxy]) -> Option<[Vec2; 2]> {
    let (hull, [a, b]) = (&state.shapes[contact.b].hull, [contact.a, contact.b].map(|shape| &proxies[shape as usize]));
    if hull.len() < 3 || hull.radius != Fx::ZERO {
        return None;
    }
    let inward = b.rotation.inverse().turn(contact.normal);
    let edge = (0..hull.len()).min_by_key(|&edge| hull.normals[edge].cosine(inward))?;
    Some([edge, (edge + 1) % hull.len()].map(|end| b.center.minus(a.anchor).plus(b.rotation.rotate(hull.points[end]))))
}

fn points_on_b(contact: &Contact, proxies: &[Proxy]) -> [Vec2; 2] {
    contact.points_on_b(&proxies[contact.a as usize], &proxies[contact.b as usize])
}

/// Whether `contact` would push in another direction than `face` does, and is not with a face that continues it.
#[inline(always)]
fn may_trip(contact: &Contact, face: &Contact) -> bool {
    contact.normal != face.normal && !(contact.has(ON_FACE_OF_B) && contact.normal.cosine(face.normal) > CONTINUES)
}

/// Marks those of one shape's contacts with the level that lie on or behind a face which already holds the shape off.
///
/// Such a contact is with the edge of the next tile or segment, and would only make the shape stumble.
pub(super) fn mark_ghost_contacts(state: &State<'_>, contacts: &mut [Contact], proxies: &[Proxy]) {
    let is_solid_level =
        |contact: &Contact| proxies[contact.b as usize].class != class::AWAKE && !contact.has(PASSING | GHOST);
    let (count, mut last_tried) = (contacts.len(), None::<Plane>);
    // The level's own faces come first. On a crest there are none, and the shape's flat side does as well.
    for (on_level, index) in
        [true, false].into_iter().flat_map(|on_level| (0..count).map(move |index| (on_level, index)))
    {
        let face = contacts[index];
        if face.has(ON_FACE_OF_B) != on_level || !face.has(ON_FACE_OF_B | TWO_POINTS) || !is_solid_level(&face) {
            continue;
        }
        let mut plane = (count > FEW_CONTACTS).then(|| Plane::of(&face, proxies));
        if let Some(plane) = plane {
            if last_tried.is_some_and(|last| last.repeats(&plane)) {
                continue;
            }
            last_tried = Some(plane);
        }
        for other in contacts.iter_mut().filter(|other| other.normal != face.normal && is_solid_level(other)) {
            let plane = plane.get_or_insert_with(|| Plane::of(&face, proxies));
            let is_ghost = match may_trip(other, &face) {
                true => plane.covers(other, proxies),
                false => plane.buries(state, other, &face, proxies),
            };
            if is_ghost {
                other.flags |= GHOST;
            }
        }
    }
}

/// Whether two dynamic shapes meet on a seam between the shapes of one of their bodies.
///
/// The contacts with a dynamic body's shapes are not next to each other in the list, so they are measured here. That is dear,
/// so it is done only for a contact that is about to push, or may be rounding a corner.
#[inline(always)]
pub(super) fn is_on_inner_seam(
    state: &State<'_>,
    active: &ActiveSet<'_>,
    proxies: &[Proxy],
    contact: &Contact,
    separations: [i32; 2],
) -> bool {
    let is_piece = |shape: u32| {
        let links = &state.shapes[shape].links;
        links.previous != NONE || links.next != NONE
    };
    let (a, b) = (contact.a, contact.b);
    if !is_piece(a) && !is_piece(b) {
        return false;
    }
    let [travel_a, travel_b] = [a, b].map(|shape| active.sweep(proxies[shape as usize].slot).travel);
    let travel = travel_a.minus(travel_b);
    let closing = contact.normal.dot(travel);
    // The corner that a round shape has just left would push it on.
    let may_round_a_corner = || {
        !contact.has(ON_FACE_OF_B | TWO_POINTS)
            && [a, b].iter().any(|&shape| state.shapes[shape].hull.radius > Fx::ZERO)
    };
    travel.x.abs() + travel.y.abs() >= LEAST_TRAVEL
        && ((closing > Fx::ZERO && contact.impulses == [0; 3]) || may_round_a_corner())
        && separations[0].min(separations[1]) <= to_length(closing.max(Fx::ZERO) + SLOP)
        && ((is_piece(b) && is_covered_by_sibling(state, active, proxies, (a, b), contact.normal))
            || (is_piece(a) && is_covered_by_sibling(state, active, proxies, (b, a), -contact.normal)))
}

/// `normal` is that of the pair's contact, from `rider` to `piece`.
#[inline(never)]
fn is_covered_by_sibling(
    state: &State<'_>,
    active: &ActiveSet<'_>,
    proxies: &[Proxy],
    (rider, piece): (u32, u32),
    normal: Unit,
) -> bool {
    let (own, other) = (&proxies[rider as usize], &proxies[piece as usize]);
    // With the contact, how far ahead it lies.
    let contact_with = |shape: u32| {
        let contact = measure(state, active, (rider, shape), own, &proxies[shape as usize], Vec2::ZERO)?;
        let [x, y] = contact.shift_since(own, &proxies[shape as usize]);
        Some((contact, x.abs() + y.abs()))
    };
    let is_near = |&shape: &u32| {
        let sibling = &proxies[shape as usize];
        shape != piece && !sibling.has(SENSOR | ONE_WAY) && own.may_meet(sibling)
    };
    let siblings = state.shapes_of(other.body).filter(is_near);
    let mut faces = siblings.filter_map(contact_with).filter(|(face, _)| face.has(ON_FACE_OF_B)).peekable();
    let Some((seam, seam_ahead)) = faces.peek().and_then(|_| contact_with(piece)) else { return false };
    faces.any(|(face, face_ahead)| {
        // Two faces could cover each other. The one that is reached first then stands, and in a tie both do.
        let goes_first = || {
            face_ahead < seam_ahead || (face_ahead == seam_ahead && !Plane::of(&seam, proxies).covers(&face, proxies))
        };
        // Where two corners meet, `seam` can have another face than the contact, whose shapes may be the other way round.
        (may_trip(&seam, &face) || normal.cosine(face.normal) <= CONTINUES)
            && Plane::of(&face, proxies).covers(&seam, proxies)
            && (!seam.has(ON_FACE_OF_B) || goes_first())
    })
}
