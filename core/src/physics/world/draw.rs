//! The world as plain lines and circles, for any renderer.

use crate::physics::model::contact::{Contact, GHOST, PASSING, TOUCHING, TWO_POINTS};
use crate::{BodyKind, BodyRef, Fx, Geometry, JointRef, ShapeRef, Vec2, World, fx};

/// The radius of the circle that marks a point.
const MARK: Fx = fx!(0.04);
/// The length of the line that shows a direction.
const POINTER: Fx = fx!(0.25);

/// Something to draw, in the world's coordinates. There will be no other kinds, so a renderer can match on all.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Figure {
    /// A straight line.
    Line {
        /// One end.
        a: Vec2,
        /// The other end.
        b: Vec2,
    },
    /// The rim of a circle.
    Circle {
        /// The middle.
        center: Vec2,
        /// The radius.
        radius: Fx,
    },
}

/// What a [`Figure`] shows, to choose its colour by or to leave it out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Ink {
    /// A shape on a static body.
    Static,
    /// A shape on a kinematic body.
    Kinematic,
    /// A shape on a dynamic body that is awake.
    Awake,
    /// A shape on a sleeping body.
    Asleep,
    /// A sensor, on any body.
    Sensor,
    /// A one-way shape, on any body.
    OneWay,
    /// A joint: its anchors, and a line between them and from each to its moving body's centre.
    Joint,
    /// A point where two shapes touch, and the normal there.
    Contact,
    /// A projectile or a beam.
    Projectile,
    /// A region of water or wind.
    Fluid,
}

impl Ink {
    /// A colour that shows well on a dark background, as red, green and blue.
    pub const fn rgb(self) -> [u8; 3] {
        match self {
            Self::Static => [120, 200, 120],
            Self::Kinematic => [110, 160, 255],
            Self::Awake => [255, 190, 130],
            Self::Asleep => [140, 140, 150],
            Self::Sensor => [240, 230, 90],
            Self::OneWay => [90, 220, 220],
            Self::Joint => [210, 140, 255],
            Self::Contact => [255, 80, 80],
            Self::Projectile => [255, 255, 255],
            Self::Fluid => [60, 130, 230],
        }
    }
}

impl Geometry {
    /// Draws the outline where it is. A capsule is two circles and two lines, and a rounded corner is a few lines.
    pub fn draw(self, mut draw: impl FnMut(Figure)) {
        match self {
            Self::Circle { center, radius } => draw(Figure::Circle { center, radius }),
            Self::Segment { a, b } => draw(Figure::Line { a, b }),
            Self::Capsule { a, b, radius } => {
                let side = (b - a).normalize().perp() * radius;
                for (center, side) in [(a, side), (b, -side)] {
                    draw(Figure::Circle { center, radius });
                    draw(Figure::Line { a: a + side, b: b + side });
                }
            }
            Self::Rect { half } => draw_ring(&crate::geometry::corners(half), draw),
            Self::Polygon { points } => draw_ring(&points, draw),
            Self::RoundedPolygon { points, radius } => draw_rounded(&points, radius, draw),
        }
    }
}

fn draw_ring(points: &[Vec2], draw: impl FnMut(Figure)) {
    points.iter().zip(points.iter().cycle().skip(1)).map(|(&a, &b)| Figure::Line { a, b }).for_each(draw);
}

fn draw_rounded(points: &[Vec2], radius: Fx, mut draw: impl FnMut(Figure)) {
    const LINES_PER_CORNER: i32 = 6;
    let at = |i: usize| points[i % points.len()];
    let area: Fx = (1..points.len()).map(|i| (at(i) - at(0)).cross(at(i + 1) - at(0))).sum();
    let outward = |i: usize| ((at(i + 1) - at(i)).perp() * if area < Fx::ZERO { 1 } else { -1 }).angle();
    for i in 0..points.len() {
        let (from, to) = (outward(i), outward(i + 1));
        let mut a = at(i) + from.direction() * radius;
        for line in 0..=LINES_PER_CORNER {
            let b = at(i + 1) + from.lerp(to, Fx::from_ratio(line, LINES_PER_CORNER)).direction() * radius;
            draw(Figure::Line { a: core::mem::replace(&mut a, b), b });
        }
    }
}

fn draw_shape(body: BodyRef<'_>, shape: ShapeRef<'_>, draw: &mut impl FnMut(Figure, Ink)) {
    let ink = match body.kind() {
        _ if shape.fluid().is_some() => Ink::Fluid,
        _ if shape.is_sensor() => Ink::Sensor,
        _ if shape.is_one_way() => Ink::OneWay,
        BodyKind::Static => Ink::Static,
        BodyKind::Kinematic => Ink::Kinematic,
        BodyKind::Dynamic if body.is_asleep() => Ink::Asleep,
        BodyKind::Dynamic => Ink::Awake,
    };
    let geometry = shape.geometry().transformed(body.position(), body.angle());
    geometry.draw(|figure| draw(figure, ink));
    // A spoke shows how a circle turns.
    if let Geometry::Circle { center, radius } = geometry {
        draw(Figure::Line { a: center, b: center + body.angle().direction() * radius }, ink);
    }
}

impl World<'_> {
    /// Draws every shape, then every joint, then every contact that touches, then every projectile. It leaves
    /// out disabled bodies, and allocates nothing.
    pub fn draw(&self, mut draw: impl FnMut(Figure, Ink)) {
        for body in self.bodies().filter(|body| body.is_enabled()) {
            body.shapes().for_each(|shape| draw_shape(body, shape, &mut draw));
        }
        for joint in self.joints().filter(|joint| self.state.joints[joint.id().index].is_solved()) {
            self.draw_joint(joint, |figure| draw(figure, Ink::Joint));
        }
        for contact in self.state.contacts.iter().chain(self.state.sleeping_contacts.iter()) {
            // That of a shape which was moved or removed since the step no longer says where anything is.
            let is_current = [contact.a, contact.b].iter().all(|&shape| self.state.edit(shape).is_none());
            if is_current && contact.has(TOUCHING) && !contact.has(PASSING | GHOST) {
                self.draw_contact(contact, |figure| draw(figure, Ink::Contact));
            }
        }
        for shot in self.projectiles() {
            let (center, radius) = (shot.position(), shot.radius());
            let outline = if shot.length() == Fx::ZERO {
                Geometry::Circle { center, radius }
            } else {
                Geometry::Capsule { a: center, b: center + shot.facing().direction() * shot.length(), radius }
            };
            outline.draw(|figure| draw(figure, Ink::Projectile));
        }
    }

    fn draw_joint(&self, joint: JointRef<'_>, mut draw: impl FnMut(Figure)) {
        let ((a, b), bodies) = (joint.anchors(), joint.bodies());
        if joint.strength().is_some() && joint.spring().is_none() {
            // Friction has no target.
            return draw(Figure::Circle { center: b, radius: MARK });
        }
        draw(Figure::Line { a, b });
        for (anchor, body) in [(a, bodies.0), (b, bodies.1)] {
            draw(Figure::Circle { center: anchor, radius: MARK });
            if let Some(body) = self.body(body).ok().filter(|body| body.kind() != BodyKind::Static) {
                draw(Figure::Line { a: anchor, b: body.center_of_mass() });
            }
        }
    }

    fn draw_contact(&self, contact: &Contact, mut draw: impl FnMut(Figure)) {
        let proxy = &self.broad_phase.proxies[contact.a as usize];
        for point in 0..=usize::from(contact.has(TWO_POINTS)) {
            let center = proxy.anchor + contact.lever(proxy.spin_exponent, [point == 0, point == 1]);
            draw(Figure::Circle { center, radius: MARK });
            draw(Figure::Line { a: center, b: center - contact.normal.times(POINTER) });
        }
    }
}
