//! What an explosion does to a body.
//!
//! Each shape's outline, as seen from the blast, is cut into strips. A strip gives an impulse in proportion to its width,
//! at the shape's surface, unless a ray from the centre meets something else first. All push straight away from the blast,
//! as the shape's nearest point lies, so that one beside a plank does not send it along its length.

use serde::{Deserialize, Serialize};

use super::Scene;
use crate::geometry::{Bounds, Convex, SLOP, Separation};
use crate::math::Unit;
use crate::physics::collide::proxy::class;
use crate::physics::model::limits::{MAX_STATIC_SIZE, check_position};
use crate::{BodyId, Error, Filter, Fx, Vec2, fx};

const STRIPS: i32 = 8;
/// A centre that is up to this deep in a shape is taken to be on its surface, as where a shot has struck.
const MAX_BURIAL: Fx = fx!(0.05);
/// More than the rounding of a point that is on a surface.
const ON_SURFACE: Fx = fx!(0.0001);

/// The definition of an explosion, checked by [`World::explode`](crate::World::explode).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Explosion {
    #[serde(default)]
    center: Vec2,
    radius: Fx,
    impulse: Fx,
    #[serde(default)]
    full_within: Fx,
    #[serde(default)]
    filter: Filter,
    #[serde(default = "all_layers")]
    blocked_by: u32,
    #[serde(default)]
    blocked_by_dynamic: bool,
}

const fn all_layers() -> u32 {
    u32::MAX
}

impl Explosion {
    /// A blast that gives `impulse`, in N·s, for each metre of width that a shape shows to it. That fades evenly to
    /// nothing at `radius`, and a negative one pulls. Static and kinematic shapes give cover, unless they are one-way.
    pub const fn new(center: Vec2, radius: Fx, impulse: Fx) -> Self {
        let (full_within, filter) = (Fx::ZERO, Filter::new());
        Self { center, radius, impulse, full_within, filter, blocked_by: all_layers(), blocked_by_dynamic: false }
    }

    /// The same explosion somewhere else.
    pub const fn at(self, center: Vec2) -> Self {
        Self { center, ..self }
    }

    /// The distance up to which it does not fade, at most its radius.
    pub const fn full_within(self, full_within: Fx) -> Self {
        Self { full_within, ..self }
    }

    /// Which shapes it reaches.
    pub const fn filter(self, filter: Filter) -> Self {
        Self { filter, ..self }
    }

    /// The layers whose shapes give cover. With zero, it passes through everything.
    pub const fn blocked_by(self, mask: u32) -> Self {
        Self { blocked_by: mask, ..self }
    }

    /// Lets dynamic bodies give cover too.
    pub const fn blocked_by_dynamic(self) -> Self {
        Self { blocked_by_dynamic: true, ..self }
    }

    fn strength_at(&self, distance: Fx) -> Fx {
        match distance {
            _ if distance <= self.full_within => Fx::ONE,
            _ if distance >= self.radius => Fx::ZERO,
            _ => (self.radius - distance) / (self.radius - self.full_within),
        }
    }
}

/// What an explosion did to one dynamic or kinematic body.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Blast {
    /// The body.
    pub body: BodyId,
    /// See [`Body::tag`](crate::Body::tag).
    pub tag: u64,
    /// Up to 1, less for distance and for cover, whatever the body's size. Scale damage by it. Of several shapes, the
    /// one that was struck hardest counts.
    pub strength: Fx,
    /// In N·s. A dynamic body has taken it. For a character, add it to the velocity yourself.
    pub impulse: Vec2,
    /// About the centre of mass.
    pub angular_impulse: Fx,
}

impl Scene<'_> {
    /// Checks an explosion, and lifts its centre out of cover that it is only just inside.
    pub(crate) fn place_explosion(&self, explosion: Explosion) -> Result<Explosion, Error> {
        check_position(explosion.center)?;
        Error::check_length("explosion radius", explosion.radius, fx!(0.01)..=MAX_STATIC_SIZE)?;
        Error::check_length(
            "explosion's distance of full strength",
            explosion.full_within,
            Fx::ZERO..=explosion.radius,
        )?;
        let mut shortest = None;
        self.for_each_cover_at(&explosion, explosion.center, &mut |shape, apart| {
            let (proxy, hull) = (self.proxy(shape), &self.state.shapes[shape].hull);
            let faces =
                hull.normals[..hull.len()].iter().filter(|_| hull.len() > 1).map(|&face| proxy.rotation.turn(face));
            for (way, normal) in faces.chain([apart.normal]).enumerate() {
                let depth = self.reach(shape, explosion.center, normal);
                let (lifted, mut is_clear) = (explosion.center + normal.times(depth + SLOP), true);
                if depth <= self.max_burial(shape) && shortest.is_none_or(|(order, _)| (depth, shape, way) < order) {
                    // The way out of one tile may be the way into the next.
                    self.for_each_cover_at(&explosion, lifted, &mut |_, _| is_clear = false);
                    shortest = is_clear.then_some(((depth, shape, way), lifted)).or(shortest);
                }
            }
        });
        Ok(explosion.at(shortest.map_or(explosion.center, |(_, lifted)| lifted)))
    }

    /// Visits the shapes that give cover, have an inside, and hold `point` or all but touch it.
    fn for_each_cover_at(&self, explosion: &Explosion, point: Vec2, visit: &mut dyn FnMut(u32, Separation)) {
        self.for_each_candidate(&Bounds::point(point), explosion.blocked_by, &mut |shape| {
            let apart = self.separation(shape, point);
            if self.gives_cover(explosion, shape)
                && self.proxy(shape).min_extent > Fx::ZERO
                && apart.distance < ON_SURFACE
            {
                visit(shape, apart);
            }
        });
    }

    /// From a shape to a point.
    fn separation(&self, shape: u32, point: Vec2) -> Separation {
        self.state.convex(shape, point).separation(&Convex::POINT)
    }

    /// How far a shape reaches from `origin` along `direction`.
    fn reach(&self, shape: u32, origin: Vec2, direction: Unit) -> Fx {
        let (proxy, hull) = (self.proxy(shape), &self.state.shapes[shape].hull);
        direction.dot(proxy.center - origin) + hull.support(proxy.rotation.inverse().turn(direction))
    }

    /// The centre of a small bomb is not near its surface.
    fn max_burial(&self, shape: u32) -> Fx {
        MAX_BURIAL.min(self.proxy(shape).min_extent / 2)
    }

    /// Visits, in no set order and perhaps again, the bodies that can move and may be in reach.
    pub(crate) fn for_each_body_near(&self, explosion: &Explosion, visit: &mut dyn FnMut(u32)) {
        let area = Bounds::point(explosion.center).grown(explosion.radius);
        self.for_each_candidate(&area, explosion.filter.layers(), &mut |shape| {
            if self.proxy(shape).class != class::STATIC {
                visit(self.proxy(shape).body);
            }
        });
    }

    pub(crate) fn blast(&self, explosion: &Explosion, body: u32) -> Option<Blast> {
        let (state, (impulse, angular_impulse, strength)) = (self.state, Default::default());
        let mut blast =
            Blast { body: state.body_id(body), tag: state.bodies[body].tag, strength, impulse, angular_impulse };
        for shape in state.shapes_of(body).filter(|&shape| explosion.filter.sees(self, shape)) {
            self.add_shape(explosion, shape, &mut blast);
        }
        (blast.strength > Fx::ZERO).then_some(blast)
    }

    fn add_shape(&self, explosion: &Explosion, shape: u32, blast: &mut Blast) {
        let (proxy, center) = (self.proxy(shape), explosion.center);
        if !proxy.bounds.overlaps(&Bounds::point(center).grown(explosion.radius)) {
            return;
        }
        let (apart, middle) = (self.separation(shape, center), proxy.center - center);
        let is_inside = apart.distance < -self.max_burial(shape);
        let outward = Unit::along(middle.x.to_bits(), middle.y.to_bits()).map(|(direction, _)| direction);
        let ahead = if is_inside { outward.unwrap_or(Unit::Y) } else { -apart.normal };
        let edge = |side: Unit| self.reach(shape, center, side).min(explosion.radius);
        let (low, high) = (-edge(-ahead.perp()), edge(ahead.perp()));
        let push = explosion.impulse * ((high - low) / STRIPS);
        if is_inside {
            // A shape that is centred on the blast is pushed equally every way.
            blast.impulse += outward.map_or(Vec2::ZERO, |outward| outward.times(push * STRIPS));
            blast.strength = Fx::ONE;
            return;
        }
        let center = center - ahead.times((SLOP - apart.distance).max(Fx::ZERO));
        let mut sum = Fx::ZERO;
        for strip in 0..STRIPS {
            let start = center + ahead.perp().times(low.lerp(high, Fx::from_ratio(2 * strip + 1, 2 * STRIPS)));
            let Some(hit) = self.cast_ray_at(shape, start, ahead.times(explosion.radius)) else { continue };
            let (travel, strength) = (hit.point - center, explosion.strength_at(hit.point.distance(center)));
            if strength > Fx::ZERO && !self.is_covered(&explosion.at(center), shape, travel) {
                let impulse = ahead.times(push * strength);
                blast.impulse += impulse;
                blast.angular_impulse += (hit.point - proxy.anchor).cross(impulse);
                sum += strength;
            }
        }
        blast.strength = blast.strength.max(sum / STRIPS);
    }

    fn gives_cover(&self, explosion: &Explosion, shape: u32) -> bool {
        Filter::new().mask(explosion.blocked_by).without_one_way().sees(self, shape)
            && (explosion.blocked_by_dynamic || self.proxy(shape).is_level())
    }

    /// Whether something lies between the centre and the point of `target` at `travel` from it. The rest of the target's
    /// own body counts, if it is in reach itself. The bomb does not: a moving shape that holds the centre. Nor does
    /// a segment that the centre is on, since it is on neither side.
    fn is_covered(&self, explosion: &Explosion, target: u32, travel: Vec2) -> bool {
        let is_bomb = |shape: u32| {
            let may_be = self.proxy(shape).class != class::STATIC || self.proxy(shape).min_extent == Fx::ZERO;
            may_be && self.distance(shape, explosion.center, ON_SURFACE).is_some_and(|distance| distance < ON_SURFACE)
        };
        let is_in_the_way = |shape: u32| {
            let is_own = self.proxy(shape).body == self.proxy(target).body;
            let counts = if is_own { explosion.filter.sees(self, shape) } else { self.gives_cover(explosion, shape) };
            shape != target && counts && !is_bomb(shape)
        };
        let short = travel.clamp_length((travel.length() - SLOP).max(Fx::ZERO));
        self.cast_ray_where(explosion.center, short, Filter::new(), &is_in_the_way).is_some()
    }
}
