//! A body's contacts, as a game reads them. Nothing is kept for this: it is all worked out from what the solver stores.

use super::Scene;
use super::found::{Ranked, Results};
use crate::math::{Unit, both};
use crate::physics::model::contact::{self as stored, FX_TO_LENGTH, GHOST, PASSING, TOUCHING, TWO_POINTS, pair_key};
use crate::physics::model::formats::SPEED_BITS;
use crate::physics::model::mass::MassData;
use crate::physics::model::state::State;
use crate::{Angle, BodyKind, Error, Event, EventKind, Fx, Party, ShapeId, Vec2, fx};

/// Lets a slope of exactly the limit be ground.
const SLOPE_SLACK: Fx = fx!(0.00001);
/// The fraction bits to which materials are mixed.
const MIX_BITS: u32 = 24;

/// Where a body touches another, as the last step left it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Contact {
    /// The shape on the body that was asked about.
    pub own: Party,
    /// The shape that it touches.
    pub other: Party,
    /// The unit vector out of the other shape. It points up from a floor.
    pub normal: Vec2,
    /// What the other shape did to the body during the step, friction included, in N·s. Times the tick rate, it is a force.
    ///
    /// It is the load that the step ended with, as if that had lasted throughout. In a step with a
    /// [`Hit`](EventKind::Hit) it is worked out from the speed of that blow, as if no support or joint held either body,
    /// unless the load is plainly more.
    pub impulse: Vec2,
    points: [ContactPoint; 2],
    has_two: bool,
}

/// A point of a [`Contact`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct ContactPoint {
    /// In the world.
    pub position: Vec2,
    /// The gap there, in metres. Negative for an overlap.
    pub separation: Fx,
    /// Its part of the contact's impulse along the normal, in N·s.
    pub impulse: Fx,
}

impl Contact {
    /// One point, or two where faces lie together.
    pub fn points(&self) -> &[ContactPoint] {
        &self.points[..1 + usize::from(self.has_two)]
    }
}

impl Ranked for Contact {
    type Rank = (ShapeId, ShapeId);

    fn rank(&self) -> Self::Rank {
        (self.other.shape, self.own.shape)
    }
}

impl Scene<'_> {
    pub(crate) fn contacts<R: Results<Contact>>(&self, body: u32) -> R {
        R::gather(|report| self.for_each_contact(body, report))
    }

    pub(crate) fn ground(&self, body: u32, down: Vec2, max_slope: Angle) -> Result<Option<Contact>, Error> {
        let (x, y) = down.clamp_length(Fx::ONE).bits();
        let (up, _) = Unit::along(-x, -y).ok_or(Error::Invalid("the direction of the ground is the zero vector"))?;
        let (least, mut best) = (max_slope.cos() - SLOPE_SLACK, None::<Contact>);
        let order = |contact: &Contact| (-up.dot(contact.normal), contact.rank());
        self.for_each_contact(body, &mut |contact| {
            if up.dot(contact.normal) >= least && best.is_none_or(|best| order(&contact) < order(&best)) {
                best = Some(contact);
            }
        });
        Ok(best)
    }

    /// Half of what the pushes along the normals lose by cancelling each other.
    pub(crate) fn crush_force(&self, body: u32) -> Fx {
        // Wide, so that no sum depends on the order of the trees.
        let mut sums = [0_i128; 3];
        self.for_each_contact(body, &mut |contact| {
            let size: Fx = contact.points().iter().map(|point| point.impulse).sum();
            let parts = [size, contact.normal.x * size, contact.normal.y * size];
            sums.iter_mut().zip(parts).for_each(|(sum, part)| *sum += i128::from(part.to_bits()));
        });
        let [all, x, y] = sums.map(Fx::saturate);
        // A normal's length is a little off, which must not read as a squeeze.
        let lost = all - Vec2::new(x, y).length();
        if lost * 100_000 <= all { Fx::ZERO } else { lost / 2 * self.state.header.settings.tick_rate as i32 }
    }

    fn for_each_contact(&self, body: u32, visit: &mut dyn FnMut(Contact)) {
        self.for_each_touching(body, &mut |contact| visit(self.describe(contact, self.proxy(contact.a).body == body)));
    }

    /// In no set order. Contacts are listed by one of their shapes alone, so the trees say which pairs to look up. They
    /// are asked along the body's last step, in which it may have slid clean off a tile that bore it.
    fn for_each_touching(&self, body: u32, visit: &mut dyn FnMut(&stored::Contact)) {
        let state = self.state;
        let back = -state.motions[body].velocity / state.header.settings.tick_rate as i32;
        for own in state.shapes_of(body).filter(|&shape| !state.was_removed(shape)) {
            self.for_each_candidate(&self.proxy(own).bounds.swept(back), self.proxy(own).mask, &mut |other| {
                let found = [(own, other), (other, own)].into_iter().find_map(|pair| self.touching(pair));
                found.filter(|_| !state.was_removed(other)).into_iter().for_each(&mut *visit);
            });
        }
    }

    fn touching(&self, (a, b): (u32, u32)) -> Option<&stored::Contact> {
        let state = self.state;
        // One that the game has since made static or kinematic no longer says where anything is.
        let lists = [&state.contacts, &state.sleeping_contacts];
        let mut lists = lists.into_iter().filter(|_| state.bodies[self.proxy(a).body].kind() == BodyKind::Dynamic);
        let place = |list: &[stored::Contact]| list.binary_search_by_key(&pair_key(a, b), stored::Contact::key).ok();
        let contact = lists.find_map(|list| Some(&list[place(list)?]))?;
        (contact.flags & (TOUCHING | PASSING | GHOST) == TOUCHING).then_some(contact)
    }

    fn describe(&self, contact: &stored::Contact, is_own_first: bool) -> Contact {
        let (state, [a, b]) = (self.state, [contact.a, contact.b].map(|shape| self.proxy(shape)));
        let (has_two, (separations, _)) = (contact.has(TWO_POINTS), contact.separations_now(a, b));
        let positions = both!(|i| a.anchor + contact.lever(a.spin_exponent, [i == 0, i == 1]));
        let [mass_a, mass_b] = [a, b].map(|proxy| state.bodies[proxy.body].movable_mass());
        let (light, heavy) = (mass_a.min(mass_b), mass_a.max(mass_b));
        let reduced_mass = if light == Fx::ZERO { heavy } else { light * (heavy / (light + heavy)) };
        let substeps = state.header.settings.substeps as i32;
        let [first, second, mut friction] = contact
            .impulses
            .map(|impulse| Fx::raw(i64::from(impulse) << (Fx::FRACTION_BITS - SPEED_BITS)) * substeps * reduced_mass);
        let mut impulses = [first, second];

        if let Some(hit) = find_hit(state, contact.key()) {
            let mixed = state.shapes[contact.a].mixed_with(&state.shapes[contact.b], MIX_BITS);
            let [grip, restitution] = mixed.map(|ratio| Fx::raw(ratio << (Fx::FRACTION_BITS - MIX_BITS)));
            let bounce = if hit.speed > state.header.settings.bounce_speed { restitution } else { Fx::ZERO };
            let span = positions[1] - positions[0];
            let share = if has_two {
                (hit.point - positions[0]).dot(span) / span.length_squared().max(Fx::EPSILON)
            } else {
                Fx::ZERO
            };
            let share = share.clamp(Fx::ZERO, Fx::ONE);
            let blow = reduced_mass * (Fx::ONE + bounce) * self.stopping_impulse(contact, &hit, reduced_mass);
            // A press that cannot be stopped hits in every step, and one substep's load is then far more than a blow explains.
            if (first + second) * 2 <= blow * (3 * substeps) {
                (impulses, friction) = ([blow - blow * share, blow * share], friction.clamp(-blow * grip, blow * grip));
            }
        }

        let (sign, [own, other]) =
            if is_own_first { (-1, [contact.a, contact.b]) } else { (1, [contact.b, contact.a]) };
        let point = |i: usize| ContactPoint {
            position: positions[i],
            separation: Fx::raw(i64::from(separations[i]) << FX_TO_LENGTH),
            impulse: impulses[i],
        };
        Contact {
            own: state.party(own),
            other: state.party(other),
            normal: contact.normal.to_vec2() * sign,
            impulse: (contact.normal.times(impulses[0] + impulses[1]) + contact.normal.perp().times(friction)) * sign,
            points: [point(0), if has_two { point(1) } else { ContactPoint::default() }],
            has_two,
        }
    }

    /// The impulse that stops a hit's closing, over `mass`.
    ///
    /// A body that lands on two tiles has two hits, and each spares the other some work. Their impulses are taken to be in
    /// proportion to their speeds `v`, so that with the responses `K`, this one is `v_i² / Σ K_ij v_j`.
    fn stopping_impulse(&self, contact: &stored::Contact, hit: &Event, mass: Fx) -> Fx {
        let (state, mut alone, mut together) = (self.state, Fx::ZERO, Fx::ZERO);
        let bodies = [contact.a, contact.b].map(|shape| self.proxy(shape).body);
        for body in bodies.into_iter().filter(|&body| state.bodies[body].movable_mass() != Fx::ZERO) {
            let (record, center) = (&state.bodies[body], state.motions[body].center);
            let MassData { gyration, inverse_inertia, radius, .. } = record.mass_data;
            // The direction of a hit's push on the body, and its lever arm over the radius of gyration.
            let row = |hit: &Event| {
                let normal = hit.normal.clamp_length(Fx::ONE) * if hit.a.body.index == body { -1 } else { 1 };
                let arm = (hit.point - center).cross(normal).clamp(-radius, radius);
                (record.along_free_axes(normal), if inverse_inertia == 0 { Fx::ZERO } else { arm / gyration })
            };
            let (own, share) = (row(hit), mass / record.mass_data.mass);
            let response = |other: &Event| {
                let theirs = row(other);
                share * (own.0.dot(theirs.0) + own.1 * theirs.1) * other.speed
            };
            alone += response(hit);
            self.for_each_touching(body, &mut |other| {
                together += find_hit(state, other.key()).as_ref().map_or(Fx::ZERO, response)
            });
        }
        hit.speed * (hit.speed / together.max(alone / 2).max(hit.speed / 100))
    }
}

/// The last step's hit of a pair. Hits are in order of pair, among other events, so this is a bisection that skips those.
fn find_hit(state: &State<'_>, key: u64) -> Option<Event> {
    let (mut low, mut high) = (0, state.events.len());
    while low < high {
        let middle = low.midpoint(high);
        let mut events = (middle..high).map(|index| (index, Event::from(state.events[index])));
        let next = events.find(|(_, event)| event.kind == EventKind::Hit);
        match next.map(|(index, hit)| (index, hit, pair_key(hit.a.shape.index, hit.b.shape.index))) {
            Some((_, hit, pair)) if pair == key => return Some(hit),
            Some((index, _, pair)) if pair < key => low = index + 1,
            _ => high = middle,
        }
    }
    None
}
