//! How a [`Shape`] is written and read.
#![expect(non_camel_case_types, reason = "see `binary_form`")]

use serde::{Deserialize, Serialize};

use super::binary_form::{binary_form, is_default, text_or_binary};
use crate::{Angle, Fluid, Fx, Geometry, Mix, Shape, Vec2};

const PLAIN: Shape = Shape::circle(Fx::ONE);

#[derive(Serialize, Deserialize)]
#[serde(remote = "Shape", rename = "Shape", deny_unknown_fields)]
struct Text {
    geometry: Geometry,
    #[serde(default)]
    offset: Vec2,
    #[serde(default)]
    angle: Angle,
    #[serde(default = "density")]
    density: Fx,
    #[serde(default = "friction")]
    friction: Fx,
    #[serde(default)]
    restitution: Fx,
    #[serde(default = "layers")]
    layers: u32,
    #[serde(default = "mask")]
    mask: u32,
    #[serde(default)]
    sensor: bool,
    #[serde(default)]
    one_way: bool,
    #[serde(default)]
    surface_speed: Fx,
    #[serde(default)]
    tag: u64,
    #[serde(default, skip_serializing_if = "is_default")]
    group: u16,
    #[serde(default, skip_serializing_if = "is_default")]
    friction_mix: Option<Mix>,
    #[serde(default, skip_serializing_if = "is_default")]
    restitution_mix: Option<Mix>,
    #[serde(default, skip_serializing_if = "is_default")]
    rolling_resistance: Fx,
    #[serde(default, skip_serializing_if = "is_default")]
    fluid: Option<Fluid>,
}

const fn density() -> Fx {
    PLAIN.density
}

const fn friction() -> Fx {
    PLAIN.friction
}

const fn layers() -> u32 {
    PLAIN.layers
}

const fn mask() -> u32 {
    PLAIN.mask
}

binary_form! {
    Shape as "Shape",
    released: [geometry, offset, angle, density, friction, restitution, layers, mask, sensor] one_way [surface_speed, tag],
    added: [group, friction_mix, restitution_mix, rolling_resistance, fluid]
}

text_or_binary!(Shape, Text);
