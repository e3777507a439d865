//! How a [`Body`] is written and read.
#![expect(non_camel_case_types, reason = "see `binary_form`")]

use serde::{Deserialize, Serialize};

use super::binary_form::{binary_form, is_default, text_or_binary};
use crate::{Angle, Body, BodyKind, Fx, Vec2};

#[derive(Serialize, Deserialize)]
#[serde(remote = "Body", rename = "Body", default = "Body::fixed", deny_unknown_fields)]
struct Text {
    kind: BodyKind,
    position: Vec2,
    angle: Angle,
    velocity: Vec2,
    spin: Fx,
    linear_damping: Fx,
    angular_damping: Fx,
    gravity_scale: Fx,
    mass: Option<Fx>,
    lock_rotation: bool,
    fast: bool,
    frozen: bool,
    rewindable: bool,
    tag: u64,
    #[serde(skip_serializing_if = "is_default")]
    lock_x: bool,
    #[serde(skip_serializing_if = "is_default")]
    lock_y: bool,
    #[serde(skip_serializing_if = "is_default")]
    disabled: bool,
    #[serde(skip_serializing_if = "is_default")]
    center_of_mass: Option<Vec2>,
    #[serde(skip_serializing_if = "is_default")]
    gyration_radius: Option<Fx>,
}

binary_form! {
    Body as "Body",
    released: [
        kind, position, angle, velocity, spin, linear_damping, angular_damping, gravity_scale, mass, lock_rotation, fast, frozen
    ] rewindable [tag],
    added: [lock_x, lock_y, disabled, center_of_mass, gyration_radius]
}

text_or_binary!(Body, Text);
