//! Pixels with y down and angles clockwise, to metres with y up and angles anticlockwise.
//!
//! Godot builds a node's matrix with the system's sine, which differs between machines. So whatever reaches the physics is
//! worked out here, from the node's position, rotation, scale and skew, with the `libm` crate.

use std::f64::consts::TAU;
use std::ops::Mul;

use godot::prelude::*;
use tickback::{Angle, Fx, Vec2};

#[derive(Clone, Copy, Debug)]
pub struct Units {
    pub pixels_per_meter: f64,
}

/// Where a body is, in the engine's units.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Pose {
    pub position: Vec2,
    pub angle: Angle,
}

impl Units {
    pub fn length(self, pixels: f64) -> Fx {
        Fx::from_f64(pixels / self.pixels_per_meter)
    }

    pub fn pixels(self, length: Fx) -> f64 {
        length.to_f64() * self.pixels_per_meter
    }

    /// The size of a torque or an angular impulse, which has a length squared in it.
    pub fn moment(self, moment: f64) -> Fx {
        self.length(moment / self.pixels_per_meter)
    }

    pub fn point(self, [x, y]: [f64; 2]) -> Vec2 {
        Vec2::new(self.length(x), self.length(-y))
    }

    pub fn vector(self, vector: Vector2) -> Vec2 {
        self.point([vector.x.into(), vector.y.into()])
    }

    pub fn on_screen(self, vector: Vec2) -> Vector2 {
        Vector2::new(self.pixels(vector.x) as f32, self.pixels(-vector.y) as f32)
    }

    pub fn pose(self, placement: Placement) -> Pose {
        Pose { position: self.point(placement.origin), angle: angle(placement.rotation()) }
    }

    pub fn placement(self, pose: Pose) -> Placement {
        let Vec2 { x, y } = pose.angle.direction();
        let (cos, sin) = (x.to_f64(), (-y).to_f64());
        Placement {
            x: [cos, sin],
            y: [y.to_f64(), cos],
            origin: [self.pixels(pose.position.x), self.pixels(-pose.position.y)],
        }
    }
}

pub fn direction(normal: Vec2) -> Vector2 {
    Units { pixels_per_meter: 1.0 }.on_screen(normal)
}

pub fn angle(clockwise_radians: f64) -> Angle {
    Angle::from_turns(Fx::from_f64(-clockwise_radians / TAU))
}

pub fn radians(angle: Angle) -> f64 {
    (-angle.to_turns()).to_f64() * TAU
}

/// An affine transform in pixels: the images of the two axes and of the origin.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Placement {
    pub x: [f64; 2],
    pub y: [f64; 2],
    pub origin: [f64; 2],
}

impl Placement {
    pub const IDENTITY: Self = Self { x: [1.0, 0.0], y: [0.0, 1.0], origin: [0.0; 2] };

    /// A node's place in its parent.
    pub fn of(node: &Node2D) -> Self {
        let (rotation, scale) = (f64::from(node.get_rotation()), node.get_scale());
        let ((sin, cos), (skewed_sin, skewed_cos)) =
            (libm::sincos(rotation), libm::sincos(rotation + f64::from(node.get_skew())));
        let (width, height) = (f64::from(scale.x), f64::from(scale.y));
        Self {
            x: [cos * width, sin * width],
            y: [-skewed_sin * height, skewed_cos * height],
            ..Self::at(node.get_position())
        }
    }

    pub fn at(origin: Vector2) -> Self {
        Self { origin: [origin.x.into(), origin.y.into()], ..Self::IDENTITY }
    }

    pub fn turn(self, [x, y]: [f64; 2]) -> [f64; 2] {
        [0, 1].map(|axis| self.x[axis] * x + self.y[axis] * y)
    }

    pub fn apply(self, point: [f64; 2]) -> [f64; 2] {
        let turned = self.turn(point);
        [turned[0] + self.origin[0], turned[1] + self.origin[1]]
    }

    pub fn inverse(self) -> Self {
        let ([a, b], [c, d]) = (self.x, self.y);
        let determinant = a * d - b * c;
        let basis =
            Self { x: [d / determinant, -b / determinant], y: [-c / determinant, a / determinant], origin: [0.0; 2] };
        Self { origin: basis.turn(self.origin.map(|part| -part)), ..basis }
    }

    /// By the y axis, so that a node which is mirrored left to right still counts as upright.
    pub fn rotation(self) -> f64 {
        libm::atan2(-self.y[0], self.y[1])
    }

    /// The lengths of the two axes.
    pub fn scale(self) -> [f64; 2] {
        [self.x, self.y].map(|[x, y]| (x * x + y * y).sqrt())
    }

    pub fn to_transform(self) -> Transform2D {
        let [a, b, origin] = [self.x, self.y, self.origin].map(|[x, y]| Vector2::new(x as f32, y as f32));
        Transform2D::from_cols(a, b, origin)
    }
}

impl Mul for Placement {
    type Output = Self;

    fn mul(self, inner: Self) -> Self {
        Self { x: self.turn(inner.x), y: self.turn(inner.y), origin: self.apply(inner.origin) }
    }
}
