//! `TickbackKinematicBody2D`.

use godot::classes::{IStaticBody2D, StaticBody2D};
use godot::prelude::*;
use godot::register::info::PropertyInfo;

use super::shared;
use crate::stage::{Definition, Link, Physical};

/// A moving platform or a door in a [TickbackMatch]. It pushes and carries other bodies, and is not pushed back.
///
/// Give it a velocity, or set its `position` and [member angle] in each tick.
#[derive(GodotClass)]
#[class(init, tool, base = StaticBody2D)]
pub struct TickbackKinematicBody2D {
    /// Its velocity, in pixels a second.
    #[export]
    #[var(get, set)]
    linear_velocity: Vector2,
    /// How fast it turns, in radians a second.
    #[export]
    #[var(get, set)]
    angular_velocity: f64,
    /// Its rotation in the match, in radians. Rules use this in place of `rotation`, which differs between machines.
    #[var(get, set, usage_flags = [NONE])]
    angle: PhantomVar<f64>,
    link: Link,
    base: Base<StaticBody2D>,
}

moving_body_api!(TickbackKinematicBody2D {});

#[godot_api]
impl IStaticBody2D for TickbackKinematicBody2D {
    fn on_validate_property(&self, property: &mut PropertyInfo) {
        shared::hide(property, &["collision_mask"]);
    }

    fn get_configuration_warnings(&self) -> PackedStringArray {
        shared::warnings(&self.base(), false)
    }
}

#[godot_dyn]
impl Physical for TickbackKinematicBody2D {
    fn link(&mut self) -> &mut Link {
        &mut self.link
    }

    fn definition(&self) -> Definition {
        Definition::Kinematic
    }

    fn first_motion(&self) -> (Vector2, f64) {
        (self.linear_velocity, self.angular_velocity)
    }
}
