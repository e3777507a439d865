//! `TickbackArea2D`.

use godot::classes::{IStaticBody2D, StaticBody2D};
use godot::prelude::*;
use godot::register::info::PropertyInfo;

use super::shared;
use crate::stage::{Definition, Link, Physical};

/// A region in a [TickbackMatch] that notices bodies: a goal, a pick-up or a hit box.
///
/// It sees the bodies in the layers of its `collision_mask`, however fast they cross it, and not other areas. Below a body it
/// moves with that body, and does not see it.
#[derive(GodotClass)]
#[class(init, tool, base = StaticBody2D)]
pub struct TickbackArea2D {
    /// Whether it notices bodies.
    #[export]
    #[init(val = true)]
    monitoring: bool,
    /// Its rotation in the match, in radians. Rules use this in place of `rotation`, except below a body.
    #[var(get, set, usage_flags = [NONE])]
    angle: PhantomVar<f64>,
    link: Link,
    base: Base<StaticBody2D>,
}

body_api!(TickbackArea2D {
    /// A body or a tile map has come into it. This is emitted in the tick.
    #[signal]
    fn body_entered(body: Gd<Node2D>);

    /// A body that is still in the match has left it. This is emitted in the tick.
    #[signal]
    fn body_exited(body: Gd<Node2D>);

    /// The bodies that were in it after the last step, oldest first.
    #[func]
    fn get_overlapping_bodies(&self) -> Array<Gd<Node2D>> {
        shared::touching(&self.link)
    }

    /// Whether this body was in it after the last step.
    #[func]
    fn overlaps_body(&self, body: Option<Gd<Node2D>>) -> bool {
        body.is_some_and(|body| shared::touching(&self.link).contains(&body))
    }
});

#[godot_api]
impl IStaticBody2D for TickbackArea2D {
    fn on_validate_property(&self, property: &mut PropertyInfo) {
        shared::hide(property, &["constant_linear_velocity", "physics_material_override", "collision_layer"]);
    }

    fn get_configuration_warnings(&self) -> PackedStringArray {
        shared::warnings(&self.base(), false)
    }
}

#[godot_dyn]
impl Physical for TickbackArea2D {
    fn link(&mut self) -> &mut Link {
        &mut self.link
    }

    fn properties(&self) -> &'static [&'static str] {
        &["monitoring"]
    }

    fn definition(&self) -> Definition {
        Definition::Area { is_monitoring: self.monitoring }
    }
}
