//! What all the physical nodes do alike. A Rust class cannot extend another, so a macro gives each the same methods.

use godot::classes::{CollisionPolygon2D, CollisionShape2D};
use godot::prelude::*;
use godot::register::info::{PropertyInfo, PropertyUsageFlags};
use tickback::{BodyMut, Fx};

use crate::stage::{Actor, Link, Turn, with_turn};
use crate::units::{self, Units};
use tickback_hosting::{Fallible, Fault};

/// A class's one `#[godot_api]` block: its own items, after those that every body has.
macro_rules! body_api {
    ($class:ident { $($own:tt)* }) => {
        #[godot_api]
        impl $class {
            /// Returns [member angle].
            #[func]
            fn get_angle(&self) -> f64 {
                shared::angle(&self.link).unwrap_or_else(|| self.base().get_rotation().into())
            }

            /// Sets [member angle].
            #[func]
            fn set_angle(&mut self, radians: f64) {
                let link = self.link.clone();
                let mut base = self.base_mut();
                match link.actor() {
                    Some(_) => shared::set_angle(&link, radians),
                    None => base.set_rotation(radians as f32),
                }
            }

            /// Puts it at a position in its parent at once, crossing nothing on the way. It is drawn there with no glide.
            #[func(gd_self)]
            fn teleport(this: Gd<Self>, position: Vector2) {
                let link = this.bind().link.clone();
                shared::teleport(&link, position);
            }

            /// Switches collision with one other body off or on, as for a thrown item and its thrower.
            #[func(gd_self)]
            fn set_collision_with(this: Gd<Self>, body: Option<Gd<Node>>, enabled: bool) {
                let link = this.bind().link.clone();
                shared::set_collision_with(&link, body, enabled);
            }

            $($own)*
        }
    };
}

/// [`body_api`] for a class with the properties `linear_velocity` and `angular_velocity`.
macro_rules! moving_body_api {
    ($class:ident { $($own:tt)* }) => {
        body_api!($class {
            /// Returns [member linear_velocity].
            #[func]
            fn get_linear_velocity(&self) -> Vector2 {
                shared::motion(&self.link).map_or(self.linear_velocity, |(velocity, _)| velocity)
            }

            /// Sets [member linear_velocity].
            #[func]
            fn set_linear_velocity(&mut self, velocity: Vector2) {
                let link = self.link.clone();
                if link.actor().is_none() {
                    return self.linear_velocity = velocity;
                }
                let _scripts_may_run = self.base_mut();
                shared::push(&link, "linear_velocity", &[velocity], |body, units| body.set_velocity(units.vector(velocity)));
            }

            /// Returns [member angular_velocity].
            #[func]
            fn get_angular_velocity(&self) -> f64 {
                shared::motion(&self.link).map_or(self.angular_velocity, |(_, spin)| spin)
            }

            /// Sets [member angular_velocity].
            #[func]
            fn set_angular_velocity(&mut self, spin: f64) {
                let link = self.link.clone();
                if link.actor().is_none() {
                    return self.angular_velocity = spin;
                }
                let _scripts_may_run = self.base_mut();
                shared::push(&link, "angular_velocity", &[], |body, _| body.set_spin(tickback::Fx::from_f64(-spin)));
            }

            $($own)*
        });
    };
}

pub fn body_of(actor: &Actor) -> Fallible<&crate::stage::Body> {
    actor.body.as_ref().ok_or_else(|| Fault::new("it is no body"))
}

pub fn angle(link: &Link) -> Option<f64> {
    Some(units::radians(link.actor()?.body.as_ref()?.shown.get()?.angle))
}

pub fn set_angle(link: &Link, radians: f64) {
    link.in_tick("angle", |turn, actor| body_of(actor)?.take_pose(actor, turn, Some(units::angle(radians))));
}

pub fn teleport(link: &Link, position: Vector2) {
    link.in_tick("teleport", |turn, actor| {
        let body = body_of(actor)?;
        body.teleport(actor, turn, body.target(Some(position), None, turn.units())?)
    });
}

pub fn set_collision_with(link: &Link, other: Option<Gd<Node>>, is_enabled: bool) {
    link.in_tick("set_collision_with", |turn, actor| {
        let (own, other) = (body_of(actor)?.id(actor)?, turn.body_of(&crate::api::given(other, "body")?)?);
        Ok(turn.world().set_collision(own, other, is_enabled)?)
    });
}

/// The velocity and the spin, if the node is in a match.
pub fn motion(link: &Link) -> Option<(Vector2, f64)> {
    let actor = link.actor()?;
    let in_tick = |turn: &Turn| {
        let world = turn.world();
        let body = world.body(actor.record().body.filter(|_| actor.is_live())?).ok()?;
        Some((body.velocity(), body.spin()))
    };
    let (velocity, spin) = with_turn(|turn| turn.map(|turn| in_tick(turn).unwrap_or_default()))
        .or(Some(actor.body.as_ref()?.motion.get()))?;
    Some((actor.units.on_screen(velocity), (Fx::ZERO - spin).to_f64()))
}

/// Changes a body's motion, once the physics has what the script has assigned so far, such as a new mass.
pub fn push(link: &Link, call: &str, vectors: &[Vector2], push: impl FnOnce(&mut BodyMut, Units)) {
    link.in_tick(call, |turn, actor| {
        if !vectors.iter().all(|vector| vector.is_finite()) {
            return Err(Fault::new("it was given a vector that is not a number"));
        }
        turn.take_changes(actor)?;
        if actor.record().steered_step.is_some() {
            actor.change(|record| record.steered_step = None);
        }
        push(&mut turn.world().body_mut(body_of(actor)?.id(actor)?)?, turn.units());
        Ok(())
    });
}

/// The bodies in an area, or touching a body.
pub fn touching(link: &Link) -> Array<Gd<Node2D>> {
    let Some(actor) = link.actor() else { return Array::new() };
    let (ids, stage) = (actor.record().touching.clone(), actor.stage.upgrade());
    ids.into_iter().filter_map(|id| stage.as_ref()?.node(id.into())?.try_cast().ok()).collect()
}

/// Takes out of the inspector what belongs to Godot's own physics, and `also`.
pub fn hide(property: &mut PropertyInfo, also: &[&str]) {
    let name = property.property_name.to_string();
    if ["constant_angular_velocity", "collision_priority", "disable_mode"]
        .iter()
        .chain(also)
        .any(|&hidden| hidden == name)
    {
        property.usage = PropertyUsageFlags::NONE;
    }
}

/// A node that is the root of its own scene may be meant for `Tickback.spawn`.
pub fn placement_warning(node: &Node) -> Option<&'static str> {
    let is_under_match = std::iter::successors(node.get_parent(), |parent| parent.get_parent())
        .any(|above| above.is_class("TickbackMatch"));
    let has_match = |owner: Gd<Node>| !owner.find_children_ex("*").type_("TickbackMatch").done().is_empty();
    (!is_under_match && node.get_owner().is_some_and(has_match))
        .then_some("It is not below the scene's TickbackMatch, so it takes no part in the match.")
}

/// `is_single` is for a character, which moves as one shape.
pub fn warnings(node: &Node, is_single: bool) -> PackedStringArray {
    let mut warnings: Vec<String> = placement_warning(node).into_iter().map(String::from).collect();
    let is_on = |child: &Gd<Node>| {
        child.clone().try_cast::<CollisionShape2D>().is_ok_and(|shape| !shape.is_disabled())
            || child.clone().try_cast::<CollisionPolygon2D>().is_ok_and(|polygon| !polygon.is_disabled())
    };
    if is_single && node.get_children().iter_shared().filter(is_on).count() > 1 {
        warnings.push(
            "A character moves as one convex shape. Disable the others, or put them in a TickbackArea2D child.".into(),
        );
    }
    if let Err(fault) = crate::level::ShapeNode::children_of(node, Units { pixels_per_meter: 64.0 }) {
        warnings.push(format!("{fault}."));
    }
    if node.get("collision_layer").to::<u32>() & crate::level::AREA_LAYER != 0 {
        warnings.push("Tickback keeps collision layer 32 for areas, and ignores it here.".into());
    }
    if node.has_method("_physics_process") {
        warnings.push("Its script has _physics_process, which does not roll back. Put the rules in _tick.".into());
    }
    warnings.iter().map(GString::from).collect()
}
