//! Definitions of worlds, bodies and shapes. Each is a plain one with a few changes, so most are valid.

use arbitrary::Arbitrary;
use tickback::{Angle, Body, BodyKind, Capacity, Fluid, Fx, Geometry, Mix, Settings, Shape, Vec2, vec2};

use crate::values::{Bearing, Few, Point, Push, Scale, Share, Signed, Size};

/// Small pools, so that they fill. The largest still span several of the chunks in which changes are tracked.
#[derive(Arbitrary, Debug)]
pub(super) struct Room(u8, Few<Squeeze, 2>);

#[derive(Arbitrary, Debug)]
enum Squeeze {
    Shapes(u8),
    Contacts(u8),
    Events(u8),
    Joints(u8),
    Overlaps(u8),
    History(u8),
}

impl Room {
    /// The limits are beyond the `scenery`, which has a body and a shape each.
    pub(super) fn get(&self, scenery: u32) -> Capacity {
        let bodies = [16, 40, 24, 8, 20, 4, 12, 2][usize::from(self.0 % 8)];
        let roomy = Capacity::bodies(scenery + bodies).shapes(scenery + 2 * bodies).joints(bodies).history(10, 12);
        let roomy = roomy.contacts((4 * bodies).max(64)).overlaps(2 * bodies);
        // From 512 on there are grids, which are slow to set up.
        let roomy = roomy.projectiles([48, 48, 48, 48, 0, 2, 512, 512][usize::from(self.0 / 32)]);
        self.1.0.iter().fold(roomy, |capacity, squeeze| match *squeeze {
            Squeeze::Shapes(count) => capacity.shapes(scenery + u32::from(count % 32) + 1),
            Squeeze::Contacts(count) => capacity.contacts(u32::from(count % 32)),
            Squeeze::Events(count) => capacity.events(u32::from(count % 4)),
            Squeeze::Joints(count) => capacity.joints(u32::from(count % 8)),
            Squeeze::Overlaps(count) => capacity.overlaps(u32::from(count % 8)),
            Squeeze::History(count) => capacity.history(u32::from(count % 4), u32::from(count / 4 % 8)),
        })
    }

    /// No limits, and a history as long as that of `get`, since its length is a rule of the game.
    pub(super) fn unlimited(&self) -> Capacity {
        let steps = self.1.0.iter().fold(12, |steps, squeeze| match *squeeze {
            Squeeze::History(count) => u32::from(count / 4 % 8),
            _ => steps,
        });
        Capacity::new().history(4_096, steps)
    }
}

#[derive(Arbitrary, Debug)]
pub(super) struct Rules(Few<Rule, 2>);

#[derive(Arbitrary, Debug)]
enum Rule {
    Gravity(Push),
    TickRate(u8),
    MinSubsteps(u8),
    Sleep(bool),
    HitSpeed(Share),
    BounceSpeed(Share),
}

impl Rules {
    pub(super) fn get(&self) -> Settings {
        self.0.0.iter().fold(Settings::new(), |settings, rule| match *rule {
            Rule::Gravity(gravity) => settings.gravity(gravity.get()),
            Rule::TickRate(rate) => settings.tick_rate(rate.into()),
            Rule::MinSubsteps(count) => settings.min_substeps(u32::from(count % 18)),
            Rule::Sleep(sleep) => settings.sleep(sleep),
            Rule::HitSpeed(speed) => settings.hit_speed(speed.0),
            Rule::BounceSpeed(speed) => settings.bounce_speed(speed.0),
        })
    }
}

#[derive(Arbitrary, Clone, Copy, Debug)]
pub(super) struct Kind(u8);

impl Kind {
    pub(super) fn get(self) -> BodyKind {
        [BodyKind::Dynamic, BodyKind::Dynamic, BodyKind::Static, BodyKind::Kinematic][usize::from(self.0 % 4)]
    }
}

#[derive(Arbitrary, Debug)]
pub(super) struct BodyDef(Kind, Point, Few<BodyTrait, 3>);

#[derive(Arbitrary, Debug)]
pub(super) enum BodyTrait {
    Angle(Bearing),
    Velocity(Push),
    Spin(Signed),
    Damping(Share, Share),
    GravityScale(Signed),
    Mass(Scale),
    LockRotation,
    Fast,
    Rewindable,
    Tag(u8),
    LockX,
    LockY,
    Disabled,
    CenterOfMass(Point),
    GyrationRadius(Size),
}

impl BodyDef {
    pub(super) fn get(&self, origin: Vec2) -> Body {
        self.2.0.iter().fold(Body::new(self.0.get()).at(origin + self.1.get()), |body, change| change.on(body))
    }
}

impl BodyTrait {
    pub(super) fn on(&self, body: Body) -> Body {
        match *self {
            Self::Angle(angle) => body.angle(angle.get()),
            Self::Velocity(velocity) => body.velocity(velocity.get()),
            Self::Spin(spin) => body.spin(spin.0),
            Self::Damping(linear, angular) => body.damping(linear.0, angular.0),
            Self::GravityScale(scale) => body.gravity_scale(scale.0),
            Self::Mass(mass) => body.mass(mass.0),
            Self::LockRotation => body.lock_rotation(),
            Self::Fast => body.fast(),
            Self::Rewindable => body.rewindable(),
            Self::Tag(tag) => body.tag(wide(tag)),
            Self::LockX => body.lock_x(),
            Self::LockY => body.lock_y(),
            Self::Disabled => body.disabled(),
            Self::CenterOfMass(center) => body.center_of_mass(center.get()),
            Self::GyrationRadius(radius) => body.gyration_radius(radius.0),
        }
    }
}

/// A tag that uses both halves of its 64 bits.
pub(super) fn wide(tag: u8) -> u64 {
    u64::from(tag) * 0x0101_0101_0101_0101
}

#[derive(Arbitrary, Debug)]
pub(super) enum Outline {
    Circle(Size),
    Rect(Size, Size),
    Capsule(Point, Size),
    Segment(Point, Point),
    Regular(u8, Size),
    Polygon(Few<Point, 9>),
    Plank(Scale),
    RoundedRect(Size, Size, Size),
    RoundedPolygon(Few<Point, 4>, Size),
}

impl Outline {
    pub(super) fn get(&self) -> Shape {
        match *self {
            Self::Circle(radius) => Shape::circle(radius.0),
            Self::Rect(width, height) => Shape::rect(width.0, height.0),
            Self::Capsule(end, radius) => Shape::capsule(Vec2::ZERO, end.get() * Fx::HALF, radius.0),
            Self::Segment(a, b) => Shape::segment(a.get(), b.get()),
            Self::Regular(sides, radius) => {
                let sides = i32::from(sides % 6) + 3;
                let corner = |index| Angle::from_ratio(index, sides).direction() * radius.0;
                Shape::new(Geometry::Polygon { points: (0..sides).map(corner).collect() })
            }
            Self::Polygon(ref points) => Shape::polygon(&points.0.iter().map(|point| point.get()).collect::<Vec<_>>()),
            Self::Plank(length) => Shape::rect(length.0, Fx::from_ratio(1, 16)).at(vec2!(0, 0.25)),
            Self::RoundedRect(width, height, radius) => Shape::rounded_rect(width.0, height.0, radius.0 / 4),
            Self::RoundedPolygon(ref points, radius) => {
                Shape::rounded_polygon(&points.0.iter().map(|point| point.get()).collect::<Vec<_>>(), radius.0)
            }
        }
    }
}

#[derive(Arbitrary, Debug)]
pub(super) struct ShapeDef(Outline, Few<ShapeTrait, 3>);

#[derive(Arbitrary, Debug)]
pub(super) enum ShapeTrait {
    At(Point),
    Rotated(Bearing),
    Outline(Outline),
    Mirrored,
    Density(Scale),
    Friction(Share),
    Restitution(Share),
    Layers(u8),
    Sensor,
    OneWay,
    SurfaceSpeed(Signed),
    Tag(u8),
    Group(u8),
    Mixes(MixRule, MixRule),
    RollingResistance(Share),
    Fluid(FluidDef),
}

#[derive(Arbitrary, Clone, Copy, Debug)]
pub(super) struct MixRule(u8);

impl MixRule {
    pub(super) fn get(self) -> Mix {
        [Mix::GeometricMean, Mix::Average, Mix::Min, Mix::Multiply, Mix::Max][usize::from(self.0 % 5)]
    }
}

#[derive(Arbitrary, Clone, Copy, Debug)]
pub(super) enum FluidDef {
    Water(Scale),
    River(Scale, Push),
    Wind(Push, Scale),
}

impl FluidDef {
    pub(super) fn get(self) -> Fluid {
        match self {
            Self::Water(density) => Fluid::water(density.0),
            Self::River(density, flow) => Fluid::water(density.0).flow(flow.get()),
            Self::Wind(velocity, drag) => Fluid::wind(velocity.get()).drag(drag.0),
        }
    }
}

/// Few, so that shapes share them, and using all 16 bits.
pub(super) fn group(choice: u8) -> u16 {
    [0, 1, 1, u16::MAX][usize::from(choice % 4)]
}

impl ShapeDef {
    pub(super) fn get(&self) -> Shape {
        self.1.0.iter().fold(self.0.get(), |shape, change| change.on(shape))
    }
}

impl ShapeTrait {
    pub(super) fn on(&self, shape: Shape) -> Shape {
        match *self {
            Self::At(offset) => shape.at(offset.get()),
            Self::Rotated(angle) => shape.rotated(angle.get()),
            Self::Outline(ref outline) => shape.with_geometry(outline.get().geometry()),
            Self::Mirrored => shape.with_geometry(shape.geometry().mirrored()),
            Self::Density(density) => shape.density(density.0),
            Self::Friction(friction) => shape.friction(friction.0),
            Self::Restitution(restitution) => shape.restitution(restitution.0),
            Self::Layers(bits) => shape.layers(u32::from(bits & 3), u32::from(bits >> 2 & 3)),
            Self::Sensor => shape.sensor(),
            Self::OneWay => shape.one_way(),
            Self::SurfaceSpeed(speed) => shape.surface_speed(speed.0),
            Self::Tag(tag) => shape.tag(wide(tag)),
            Self::Group(choice) => shape.group(group(choice)),
            Self::Mixes(friction, restitution) => shape.friction_mix(friction.get()).restitution_mix(restitution.get()),
            Self::RollingResistance(resistance) => shape.rolling_resistance(resistance.0),
            Self::Fluid(fluid) => shape.fluid(fluid.get()),
        }
    }
}
