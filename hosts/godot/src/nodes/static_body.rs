//! `TickbackStaticBody2D`.

use godot::classes::{IStaticBody2D, StaticBody2D};
use godot::prelude::*;
use godot::register::info::PropertyInfo;

use super::shared;
use crate::stage::{Definition, Link, Physical};

/// A floor or a wall in a [TickbackMatch].
///
/// Give it [CollisionShape2D] or [CollisionPolygon2D] children. The x part of `constant_linear_velocity` makes it a conveyor.
#[derive(GodotClass)]
#[class(init, tool, base = StaticBody2D)]
pub struct TickbackStaticBody2D {
    /// Its rotation in the match, in radians. Rules use this in place of `rotation`, which differs between machines.
    #[var(get, set, usage_flags = [NONE])]
    angle: PhantomVar<f64>,
    link: Link,
    base: Base<StaticBody2D>,
}

body_api!(TickbackStaticBody2D {});

#[godot_api]
impl IStaticBody2D for TickbackStaticBody2D {
    fn on_validate_property(&self, property: &mut PropertyInfo) {
        shared::hide(property, &["collision_mask"]);
    }

    fn get_configuration_warnings(&self) -> PackedStringArray {
        shared::warnings(&self.base(), false)
    }
}

#[godot_dyn]
impl Physical for TickbackStaticBody2D {
    fn link(&mut self) -> &mut Link {
        &mut self.link
    }

    fn definition(&self) -> Definition {
        Definition::Static
    }
}
